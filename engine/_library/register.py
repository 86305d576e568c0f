"""Register an elementwise op from C loops, C functions of scalars, or vector formulas."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from engine._core import dtypes as _dtypes
from engine._core import promotion as _promotion
from engine._core.schema import LoopSpec, Overload
from engine._dispatch.ufunc import Op
from engine._generated.table import GRAIN_BYTES
from engine._library.pointers import pointer_of
from engine._library.specs import CustomSpec, check_cost, check_name, publish, without_data
from engine._library.user_loops import UserLoop
from engine._library.vector_kernels import vector_loop

_MAX_OPERANDS = 16
_SCALAR_DTYPES = ("float32", "float64", "int32", "int64")


def get_include() -> str:
    """Return the include path in which Cython and the C++ compiler find `engine.capi` and `engine.vec`."""
    return str(Path(__file__).resolve().parents[2])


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
    inputs, outputs = _parse_types(name, types)
    names = tuple(dtype.name for dtype in inputs + outputs)
    if found := vector_loop(name, function):
        if _parse_types(name, found[0]) != (inputs, outputs):
            raise TypeError(f"{name}: the formula for {types!r} has the types {found[0]!r}")
        return len(inputs), LoopSpec(names, names, "", str(found[1]), False, False, "")
    pointer = pointer_of(name, function)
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
    owner = UserLoop(pointer, (*outputs, *inputs), len(outputs), error)
    return len(inputs), LoopSpec(names, names, "", "", False, False, "", owner)


def _with_reduced_floats(loops: list[LoopSpec], nin: int) -> list[LoopSpec]:
    """Let a float32 formula serve float16 and bfloat16 too, as a built-in op's does, unless those have loops."""
    taken = {loop.dtypes[:nin] for loop in loops}
    return loops + [
        loop._replace(dtypes=tuple([reduced if each == "float32" else each for each in loop.dtypes]))
        for loop in loops
        for reduced in ("float16", "bfloat16")
        if loop.symbol and loop.dtypes[0] == "float32" and (reduced,) * nin not in taken
    ]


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
    """Return an elementwise op made from vector formulas, C loops, or C functions of scalars.

    `name` is "module.attribute", where pickle will look for the op. `loops` is what `loops` of `engine.vec` returns,
    or maps types such as "float64, float64 -> float64" to function pointers. `meta(*inputs)` is called first in every
    call, with meta arrays; it may raise, and may return the dtype of the result. An `identity` says that `reduce` may
    take the elements in any order. `errors` maps a loop's statuses to exceptions. `cost` is "cheap", "moderate" or
    "heavy": how early threads start. An op with one output has its in-place variant as `.inplace`.
    """
    check_name(name)
    check_cost(name, cost)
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

    spec = CustomSpec(f"custom.{name}", doc, "elementwise", nin, nout, promotion="safe", grain_bytes=GRAIN_BYTES[cost])
    rank = {name: code for code, name in _dtypes.NAMES.items()}
    spec.loops = _with_reduced_floats([*specs], nin)
    spec.loops.sort(key=lambda loop: sorted([rank[each] for each in loop.dtypes[:nin]], reverse=True))
    op = Op(spec, Overload.of_ufunc(short, nin), None)
    vars(op)["identity"] = identity
    op._meta = meta and (lambda *values: meta(*map(without_data, values)))
    return publish(name, op, Op(spec, Overload.of_ufunc(f"{short}_", nin, True), op) if nout == 1 else None)
