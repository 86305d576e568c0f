"""Make the methods of an elementwise op, such as `add.reduce`, from the entries `_reduce`, `_at` and so on."""

from __future__ import annotations

import functools
from typing import Any

from engine._core import registry
from engine._core.schema import OpSpec
from engine._dispatch import fallback, overrides
from engine._dispatch.structured_op import StructuredOp


class _MethodSpec(OpSpec):
    """The entry of a method, with its op bound as the first argument of each function."""

    op: Any
    method: str

    @property
    def short_name(self) -> str:
        return f"{self.op.__name__}.{self.method}"

    def function(self, role: str) -> Any:
        function = super().function(role)
        return functools.partial(function, self.op) if role in ("meta", "composite", "reducer") else function

    def fallback_function(self) -> Any | None:
        return getattr(self.op._spec.fallback_function(), self.method, None)


def _is_lazy(value: Any) -> bool:
    return getattr(value, "__dask_graph__", type(None))() is not None


def _call_with_foreign_arrays(method: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    spec, foreign = method._spec, overrides.foreign_among((*args, *kwargs.values()))
    is_composite = spec.kind == "composite"
    if (own := overrides.own_kind_among(args)) is not None and (is_composite or not spec.fallback):
        return own.__array_ufunc__(spec.op, spec.method, *args, **kwargs)
    if spec.method == "reduce" and any(map(_is_lazy, foreign)):
        result = overrides.call_container(method, foreign, args, kwargs)
        if result is not NotImplemented:
            return result
    if spec.fallback and (any(map(overrides.overrides_ufuncs, args)) if is_composite else foreign):
        refuse_scipy_mask(spec.op, spec.method, (args[6:] or [kwargs.get("where", True)])[0])
        return fallback.fallback_for(spec, fallback.FOREIGN_ARRAY)(*args, **kwargs)
    return NotImplemented


def refuse_scipy_mask(op: Any, method: str, where: Any) -> None:
    """Raise for a call with `where` that would fall back to a SciPy ufunc, whose masked loops overrun their arrays."""
    if where is not True and op._spec.fallback.startswith("scipy."):
        raise TypeError(f"{op.__name__}.{method}: no kernel takes this call, and SciPy's loops mishandle where=")


def method_of(op: Any, method: str) -> StructuredOp:
    template = registry.lookup(f"_{method}")
    twin = f"{op._spec.fallback}.{method}" if hasattr(op._spec.fallback_function(), method) else ""
    functions = {**template._spec.functions}
    if method == "reduce" and not op._spec.fallback:
        functions["reducer"] = "reductions.methods.one_pass_plan"
    spec = _MethodSpec(*template._spec._replace(name=f"{op._spec.name}.{method}", fallback=twin, functions=functions))
    spec.op, spec.method = op, method
    made = StructuredOp(spec, template._overload._replace(names=(method,)), None, _call_with_foreign_arrays)
    vars(made).update(__self__=op, __qualname__=spec.short_name)
    return made
