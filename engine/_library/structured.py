"""Register an op that is not elementwise, from a meta and an impl in Python."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from engine._core import planning, trees
from engine._core.arguments import as_array, exports_dlpack, is_writeable
from engine._core.meta_array import MetaArray
from engine._core.schema import OUT, Overload, Parameter
from engine._dispatch.structured import Declaration, Output, memory_order
from engine._dispatch.structured_op import StructuredOp
from engine._library.specs import CustomSpec, check_name, publish, without_data

_ARRAY_PROTOCOLS = ("__array__", "__array_interface__")


def _is_array_of_another_kind(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic | type):
        return False
    return isinstance(value, memoryview) or exports_dlpack(value) or any(hasattr(value, x) for x in _ARRAY_PROTOCOLS)


class _Functions:
    """Hold a user's meta and impl, and call them with each argument in the form that they are promised."""

    def __init__(
        self, name: str, meta: Any, impl: Any, arrays: Collection[str], writes: Collection[str] | None
    ) -> None:
        self.name, self.meta, self.impl, self.arrays, self.writes = name, meta, impl, {*arrays}, writes
        self.parameters = inspect.signature(meta).parameters
        self.keywords = [key for key, each in self.parameters.items() if each.kind is each.KEYWORD_ONLY]

    def _call(self, function: Any, values: Any) -> Any:
        count = len(values) - len(self.keywords)
        return function(*values[:count], **dict(zip(self.keywords, values[count:], strict=True)))

    def _converted(self, key: str, value: Any) -> Any:
        if value is None or isinstance(value, MetaArray):
            return value
        if key in (self.writes or ()):
            if not (isinstance(value, np.ndarray | memoryview) or exports_dlpack(value)):
                raise TypeError(f"{self.name}: {key} is written, so it must be an array, not {type(value).__name__}")
            return as_array(value)
        is_first_list = key == next(iter(self.parameters)) and trees.is_numbers(value)
        is_array = key in self.arrays or is_first_list or _is_array_of_another_kind(value)
        return as_array(value) if is_array and not isinstance(value, np.ndarray) else value

    def _describe(self, values: list[Any]) -> Any:
        """Return the meta's answer. A list or a number may be an option, until the meta takes it for an array."""
        while True:
            try:
                return self._call(self.meta, [without_data(x) if isinstance(x, np.ndarray) else x for x in values])
            except AttributeError as error:
                places = [at for at, x in enumerate(values) if x is error.obj and hasattr(np.ndarray, error.name or "")]
                if not (places and isinstance(error.obj, list | tuple | range | int | float | complex)):
                    raise
                # One small int can be several arguments. The meta asks again if it has meant a later one.
                values[places[0]] = as_array(error.obj)

    def declare(self, *given: Any) -> Declaration:
        values = [self._converted(*pair) for pair in zip(self.parameters, given, strict=True)]
        for key, value in zip(self.parameters, values, strict=True):
            if key in (self.writes or ()) and value is not None and not is_writeable(value):
                raise ValueError(f"{self.name}: {key} is written, but the array is read-only")
        results = self._describe(values)
        if results is None and self.writes:
            return Declaration([], tuple(values), pack=lambda: None)
        results = results if isinstance(results, tuple) else (results,)
        if not (results and all(isinstance(result, MetaArray) for result in results)):
            raise TypeError(f"{self.name}: meta must return a meta array, or a tuple of those")
        outputs = [Output(x.shape, x.dtype, True, memory_order(x.shape, x.strides)) for x in results]
        return Declaration(outputs, tuple(values))

    def fill(self, *given: Any) -> None:
        count = len(given) - len(self.parameters)
        values = dict(zip(self.parameters, given[count:], strict=True))
        self._call(self.impl, [*given[:count], *(values if self.writes is None else self._isolated(values)).values()])

    def _isolated(self, values: dict[str, Any]) -> dict[str, Any]:
        """Make the arrays that are only read read-only, and copy those of them that overlap a written one."""
        written = {key: values[key] for key in self.writes or () if values[key] is not None}
        for key, value in values.items():
            if not isinstance(value, np.ndarray):
                continue
            overlaps = [other for other, x in written.items() if other != key and planning.may_overlap(value, x)]
            if key not in written:
                values[key] = value.copy("K") if overlaps else value.view()
                values[key].flags.writeable = False
            elif overlaps:
                raise ValueError(f"{self.name}: {key} and {overlaps[0]} are both written, and they share memory")
        return values


def register_structured_op(
    name: str,
    meta: Callable[..., Any],
    impl: Callable[..., None],
    *,
    inplace: bool = False,
    arrays: Collection[str] = (),
    writes: Collection[str] | None = None,
) -> Any:
    """Return an op made from a meta, which checks and describes, and an impl, which fills.

    The op has the parameters of `meta`, and `out`. `meta` gets meta arrays for the arrays among them, and returns a
    meta array for the result, or a tuple of those. `impl(*results, *arguments)` fills results that have exactly those
    shapes, dtypes and orders in memory, and overlap nothing. With `inplace`, `.inplace` writes to the first argument.

    Other libraries' arrays become ndarrays. So do lists and numbers, for the parameters named in `arrays` and for those
    whose shape, dtype or the like `meta` reads. `writes` names the parameters that `impl` writes into; it then gets the
    others read-only, and `meta` may return None for no result. Without `writes`, any array is taken to be written.
    """
    check_name(name)
    if not (callable(meta) and callable(impl)):
        raise TypeError(f"{name}: meta and impl must be functions")
    own = inspect.signature(meta).parameters
    if not own or any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) or p.name == "out" for p in own.values()):
        raise TypeError(f"{name}: meta must name each of its parameters, and none of them `out`")
    for option, names in (("arrays", arrays), ("writes", writes or ())):
        if isinstance(names, str) or not {*names} <= own.keys():
            raise ValueError(f"{name}: {option} must list some of the parameters {', '.join(own)}, not {names!r}")
    short, functions = name.rpartition(".")[2], _Functions(name, meta, impl, arrays, writes and (*writes,))
    spec = CustomSpec(f"custom.{name}", inspect.getdoc(meta) or "", "structured", 0, 1)
    spec.python_functions = {"meta": functions.declare, "impl": functions.fill}
    types = dict.fromkeys(("axis", "axes", "dim"), "Axes")
    parameters = tuple(
        Parameter(key, p.kind, types.get(key, "Any"), "Written" * (writes is None or key in writes), p.default)
        for key, p in own.items()
    )
    op = StructuredOp(spec, Overload((short,), (*parameters, OUT)), None)
    variant = StructuredOp(spec, Overload((f"{short}_",), parameters, True), op)
    return publish(name, op, variant if inplace else None)
