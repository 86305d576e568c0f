"""Ops that users register: elementwise ones from C loops, and structured ones from two Python functions."""

from __future__ import annotations

import copy
import functools
import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from engine._core import dtypes as _dtypes
from engine._core import promotion as _promotion
from engine._core import trees
from engine._core.arguments import as_array, exports_dlpack
from engine._core.meta_array import MetaArray, from_layout
from engine._core.schema import OUT, LoopSpec, OpSpec, Overload, Parameter
from engine._dispatch.structured import Declaration, Output, memory_order
from engine._dispatch.structured_op import StructuredOp
from engine._dispatch.ufunc import Op
from engine._generated.table import GRAIN_BYTES
from engine._library.pointers import pointer_of
from engine._library.user_loops import UserLoop

_MAX_OPERANDS = 16
_SCALAR_DTYPES = ("float32", "float64", "int32", "int64")


def get_include() -> str:
    """The folder to give Cython as an include path, so that it finds `engine/capi.pxd`."""
    return str(Path(__file__).resolve().parents[2])


class _CustomSpec(OpSpec):
    loops: list[LoopSpec]
    python_functions: dict[str, Callable[..., Any]]

    @property
    def can_fail(self) -> bool:
        return True

    @property
    def has_plans(self) -> bool:
        return False  # a user's meta may read any state, and a user's impl reads data

    def loop_specs(self) -> list[LoopSpec]:
        return self.loops

    def function(self, role: str) -> Any:
        return self.python_functions[role]


def _check_name(name: Any) -> None:
    if not (isinstance(name, str) and all(part.isidentifier() for part in name.split("."))):
        raise ValueError(f"an op's name must read like 'huber' or 'my_package.huber', not {name!r}")


def _publish(name: str, op: Any, inplace: Any) -> Any:
    """Pickle finds the op as the attribute of the module that its name gives."""
    module, _, short = name.rpartition(".")
    op.__module__ = module or "__main__"
    if inplace is not None:
        inplace.__module__, inplace.__qualname__ = op.__module__, f"{short}.inplace"
        vars(op)["inplace"] = inplace
    return op


def _parse_types(name: str, text: Any) -> tuple[list[np.dtype[Any]], list[np.dtype[Any]]]:
    def side(part: str) -> list[np.dtype[Any]]:
        words = [word.strip() for word in part.split(",")]
        if {"float", "int"} & {*words}:  # C and NumPy mean different things by them
            raise TypeError
        is_codes = len(words) == 1 and words[0].isalpha() and words[0] not in np.sctypeDict.keys() - np.typecodes["All"]
        return [_promotion.dtype_named(word) for word in (words[0] if is_codes or "?" in part else words)]

    try:
        inputs, outputs = map(side, text.split("->"))
    except (AttributeError, TypeError, ValueError):
        raise TypeError(
            f"{name}: types must read like 'float64, float64 -> float64' or 'dd->d', not {text!r}"
        ) from None
    if unfit := [dtype for dtype in inputs + outputs if not (_dtypes.has_casts(dtype) and dtype.isnative)]:
        raise TypeError(f"{name}: the engine has no loops of {unfit[0]}")
    return inputs, outputs


def _error(errors: Mapping[int, BaseException], name: str, status: int) -> BaseException:
    if status not in errors:
        return RuntimeError(f"{name}: the loop failed with status {status}")
    error = copy.copy(errors[status])
    if error.args and isinstance(error.args[0], str):
        error.args = (f"{name}: {error.args[0]}", *error.args[1:])
    return error


def _loop_spec(name: str, types: Any, function: Any, error: Any) -> tuple[int, LoopSpec]:
    (inputs, outputs), pointer = _parse_types(name, types), pointer_of(name, function)
    if len(inputs + outputs) > _MAX_OPERANDS:
        raise ValueError(f"{name}: an op has at most {_MAX_OPERANDS} operands")
    if pointer.scalars and [*pointer.scalars] != inputs + outputs:
        *arguments, result = pointer.scalars
        raise TypeError(
            f"{name}: the function for {types!r} takes ({', '.join(map(str, arguments))}) and gives {result}"
        )
    if pointer.scalars and (len({*pointer.scalars}) > 1 or inputs[0].name not in _SCALAR_DTYPES or len(inputs) > 4):
        raise TypeError(
            f"{name}: a function of scalars has 1 to 4 arguments and a result, all of one of {_SCALAR_DTYPES}"
        )
    names = tuple(dtype.name for dtype in inputs + outputs)
    owner = UserLoop(pointer, (*outputs, *inputs), len(outputs), error)
    return len(inputs), LoopSpec(names, names, "", "", False, False, "", owner)


def _without_data(value: Any) -> Any:
    if not isinstance(value, np.ndarray | list | tuple):
        return value
    array = as_array(value)
    return from_layout(array.shape, array.dtype, array.strides, array.flags.writeable)


def register_op(
    name: str,
    loops: Mapping[str, Any],
    *,
    meta: Callable[..., Any] | None = None,
    identity: Any = None,
    errors: Mapping[int, BaseException] | None = None,
    cost: str = "moderate",
    doc: str = "",
) -> Any:
    """An elementwise op made from C loops, or from C functions of scalars.

    `name` is "module.attribute", where pickle will look for the op. `loops` maps types such as
    "float64, float64 -> float64" to function pointers. `meta(*inputs)` is called first in every call, with meta
    arrays; it may raise, and may return the dtype of the result. An `identity` says that `reduce` may take the items
    in any order. `errors` maps a loop's statuses to exceptions. `cost` is "cheap", "moderate" or "heavy": how early
    threads start. An op with one output has its in-place variant as `.inplace`.
    """
    _check_name(name)
    if cost not in GRAIN_BYTES:
        raise ValueError(f"{name}: cost must be one of {', '.join(map(repr, GRAIN_BYTES))}, not {cost!r}")
    if not (isinstance(loops, Mapping) and loops):
        raise TypeError(f"{name}: loops must map types to function pointers")
    if not all(isinstance(error, BaseException) for error in (errors or {}).values()):
        raise TypeError(f"{name}: errors must map statuses to exceptions, such as ValueError('x must be positive')")
    error = functools.partial(_error, dict(errors or {}))
    counts, specs = zip(*(_loop_spec(name, *item, error) for item in loops.items()), strict=True)
    if len({(count, len(spec.dtypes)) for count, spec in zip(counts, specs, strict=True)}) > 1:
        raise ValueError(f"{name}: the loops differ in their numbers of inputs and outputs")
    if len({spec.dtypes[: counts[0]] for spec in specs}) < len(specs):
        raise ValueError(f"{name}: two loops take the same dtypes")
    nin, nout, short = counts[0], len(specs[0].dtypes) - counts[0], name.rpartition(".")[2]
    if identity is not None and (nin, nout) != (2, 1):
        raise ValueError(f"{name}: only an op with two inputs and one output has an identity")

    spec = _CustomSpec(f"custom.{name}", doc, "elementwise", nin, nout, promotion="safe", grain_bytes=GRAIN_BYTES[cost])
    rank = {name: code for code, name in _dtypes.NAMES.items()}
    spec.loops = sorted(specs, key=lambda loop: sorted([rank[each] for each in loop.dtypes[:nin]], reverse=True))
    op = Op(spec, Overload.of_ufunc(short, nin), None)
    vars(op)["identity"] = identity
    op._meta = meta and (lambda *values: meta(*map(_without_data, values)))
    return _publish(name, op, Op(spec, Overload.of_ufunc(f"{short}_", nin, True), op) if nout == 1 else None)


def register_structured_op(
    name: str, meta: Callable[..., Any], impl: Callable[..., None], *, inplace: bool = False
) -> Any:
    """An op made from a meta, which checks and describes, and an impl, which fills.

    The op has the parameters of `meta`, and `out`. `meta` gets meta arrays for the arrays among them, and returns a
    meta array for the result, or a tuple of those. `impl(*results, *arguments)` fills results that have exactly those
    shapes, dtypes and orders in memory, and overlap nothing. With `inplace`, `.inplace` writes to the first argument.
    """
    _check_name(name)
    if not (callable(meta) and callable(impl)):
        raise TypeError(f"{name}: meta and impl must be functions")
    own = [p.replace(annotation=p.empty) for p in inspect.signature(meta).parameters.values()]
    if not own or any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) or p.name == "out" for p in own):
        raise TypeError(f"{name}: meta must name each of its parameters, and none of them `out`")
    short, keywords = name.rpartition(".")[2], [p.name for p in own if p.kind is p.KEYWORD_ONLY]

    def split(values: Any) -> tuple[Any, dict[str, Any]]:
        count = len(values) - len(keywords)
        return values[:count], dict(zip(keywords, values[count:], strict=True))

    def declare(*values: Any) -> Declaration:
        first = as_array(values[0]) if isinstance(values[0], memoryview) or trees.is_numbers(values[0]) else values[0]
        values = tuple(as_array(x) if exports_dlpack(x) else x for x in (first, *values[1:]))
        args, kwargs = split([_without_data(x) if isinstance(x, np.ndarray) else x for x in values])
        results = meta(*args, **kwargs)
        results = results if isinstance(results, tuple) else (results,)
        if not (results and all(isinstance(result, MetaArray) for result in results)):
            raise TypeError(f"{name}: meta must return a meta array, or a tuple of those")
        return Declaration([Output(x.shape, x.dtype, True, memory_order(x.shape, x.strides)) for x in results], values)

    def fill(*values: Any) -> None:
        args, kwargs = split(values)
        impl(*args, **kwargs)

    spec = _CustomSpec(f"custom.{name}", inspect.getdoc(meta) or "", "structured", 0, 1)
    spec.python_functions = {"meta": declare, "impl": fill}
    types = dict.fromkeys(("axis", "axes", "dim"), "Axes")
    parameters = tuple(Parameter(p.name, p.kind, types.get(p.name, "Any"), "", p.default) for p in own)
    op = StructuredOp(spec, Overload((short,), (*parameters, OUT)), None)
    variant = StructuredOp(spec, Overload((f"{short}_",), parameters, True), op)
    return _publish(name, op, variant if inplace else None)
