"""Route a call whose arrays are not plain: to a container's handler, to NumPy's protocols, or to the fallback."""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from engine._core import arguments, dtypes
from engine._core.arguments import as_array, as_operand, exports_dlpack
from engine._core.meta_array import MetaArray
from engine._core.planning import Placeholder
from engine._core.schema import OpSpec
from engine._dispatch import fallback

# Called with the op, its arguments and its keywords. NotImplemented leaves the call to NumPy's protocols.
Handler = Callable[[Any, tuple[Any, ...], dict[str, Any]], Any]

# Filled by engine._interop: a library, the names of its array types, and the module whose `call` is their handler.
CONTAINERS: list[tuple[str, tuple[str, ...], str]] = []
_PLAIN = frozenset([np.ndarray, np.memmap, MetaArray, type(None), bool, int, float, complex, str])
_FEW = 8  # a longer list that starts with a number is taken to hold only those


@functools.lru_cache(256)
def _ranked_handler(kind: type) -> tuple[int, Handler] | None:
    if hasattr(kind, "_engine_call"):
        return kind._engine_rank, kind._engine_call  # type: ignore[attr-defined]
    for rank, (library, names, module) in enumerate(CONTAINERS):
        if issubclass(kind, tuple(getattr(sys.modules.get(library), name, ()) for name in names)):
            return rank, importlib.import_module(module).call
    return None


def handler_among(values: Iterable[Any]) -> Handler | None:
    found = [ranked for value in values if (ranked := _ranked_handler(type(value)))]  # type: ignore[arg-type]
    return min(found, key=lambda ranked: ranked[0])[1] if found else None


def as_any_array(value: Any) -> Any:
    """Convert as `as_array` does, but keep subclasses, and arrays that take over NumPy's functions."""
    return value if isinstance(value, np.ndarray) or overrides_numpy(value) else as_array(value)


def _stands_for_array(value: Any) -> bool:
    """Return whether `value` is a meta array, a placeholder or a proxy, which an op's code takes as an ndarray."""
    return getattr(type(value), "_engine_rank", 0) < 0 or isinstance(value, (MetaArray, Placeholder))


def overrides_ufuncs(value: Any) -> bool:
    method = getattr(type(value), "__array_ufunc__", np.ndarray.__array_ufunc__)
    return method is not np.ndarray.__array_ufunc__ and not _stands_for_array(value)


def overrides_numpy(value: Any) -> bool:
    """Return whether `value` takes over NumPy's ufuncs or its other functions."""
    method = getattr(type(value), "__array_function__", np.ndarray.__array_function__)
    return (method is not np.ndarray.__array_function__ and not _stands_for_array(value)) or overrides_ufuncs(value)


def own_kind_among(values: Any) -> Any | None:
    """Return the first Tensor or proxy, whose `__array_ufunc__` takes an op as it takes a ufunc."""
    return next((value for value in values if hasattr(type(value), "_engine_call")), None)


def outputs_among(spec: OpSpec, keywords: dict[str, Any]) -> tuple[Any, ...]:
    out = keywords.get("out")
    return arguments.outputs(spec, None if out is ... else out)


def _defer(op: Any, overriders: list[Any], inputs: list[Any], keywords: dict[str, Any]) -> Any:
    """Follow NumPy's `__array_ufunc__` protocol. Other libraries know an op by NumPy's function, if it has one."""
    if op._spec.fallback:
        return fallback.fallback_for(op._spec, fallback.FOREIGN_ARRAY)(*inputs, **keywords)
    if "out" in keywords:
        keywords = {**keywords, "out": outputs_among(op._spec, keywords)}
    # A subclass is asked before its base.
    overriders.sort(key=lambda x: any(type(y) is not type(x) and isinstance(y, type(x)) for y in inputs))
    for value in overriders:
        method = type(value).__array_ufunc__
        result = NotImplemented if method is None else method(value, op, "__call__", *inputs, **keywords)
        if result is not NotImplemented:
            return result
    raise TypeError(f"{op.__name__}: operands of type {type(overriders[0]).__name__} do not support this op")


def is_wrapping_array_like(value: Any) -> bool:
    """Return whether `value` is no array, yet asks for results through `__array_wrap__`. DLPack arrays get ndarrays."""
    return hasattr(type(value), "__array_wrap__") and not (
        isinstance(value, np.ndarray | np.generic) or exports_dlpack(value)
    )


def _wrapper_among(inputs: list[Any]) -> Any | None:
    """Return the input that wraps the result: the first of the highest priority, and a subclass at a tie."""
    candidates = [value for value in inputs if isinstance(value, np.ndarray) or is_wrapping_array_like(value)]
    best = max(candidates, key=lambda x: (getattr(x, "__array_priority__", 0), type(x) is not np.ndarray), default=None)
    return None if type(best) is np.ndarray else best


def _wrap(wrapper: Any, array: Any, context: tuple[Any, ...], as_scalar: bool) -> Any:
    for more in ((context, as_scalar), (context,)):  # the shorter signatures are from before NumPy 2
        with contextlib.suppress(TypeError):
            return wrapper.__array_wrap__(array, *more)
    return wrapper.__array_wrap__(array)


def _converted(spec: OpSpec, name: str, value: Any) -> Any:
    """Return a container as a plain array if the op takes it as one. As `where`, pandas' would recurse for ever."""
    kind, converts = type(value), "converts_operands" in spec.tags or (name == "where" and hasattr(value, "iloc"))
    if not converts or name == "out" or not overrides_ufuncs(value) or hasattr(kind, "__array_function__"):
        return value
    return value if spec.fallback and hasattr(kind, "dtype") and not dtypes.has_casts(value.dtype) else as_array(value)


def call_container(op: Any, values: Iterable[Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Offer a call to the handler of a container among `values`, and then repeat it if operands can be converted."""
    if (handler := handler_among(values)) and (result := handler(op, args, kwargs)) is not NotImplemented:
        return result
    plain = [_converted(op._spec, "", value) for value in args]
    keywords = {name: _converted(op._spec, name, value) for name, value in kwargs.items()}
    is_same = all(a is b for a, b in zip((*plain, *keywords.values()), (*args, *kwargs.values()), strict=True))
    return NotImplemented if is_same else op(*plain, **keywords)


def call_with_foreign_operands(op: Any, inputs: list[Any], keywords: dict[str, Any]) -> Any:
    """Compute on plain arrays, and let subclasses wrap the results as they do for a ufunc."""
    outs = outputs_among(op._spec, keywords)
    values = (*inputs, *outs, keywords.get("where"))
    if (result := call_container(op, values, tuple(inputs), keywords)) is not NotImplemented:
        return result
    twin = op._spec.fallback_function()
    overrides = overrides_ufuncs if twin is None or isinstance(twin, np.ufunc) else overrides_numpy
    if overriders := [value for value in values if overrides(value)]:
        return _defer(op, overriders, inputs, keywords)
    for out in outs:
        if out is not None and not isinstance(out, np.ndarray | MetaArray):
            raise TypeError(f"{op.__name__}: out must be an ndarray, not {type(out).__name__}")

    plain = {**keywords, "out": tuple(None if out is None else as_operand(out) for out in outs)}
    if all(out is None for out in outs):
        plain["out"] = ...
    where = keywords.get("where", True)
    is_array = isinstance(where, np.ndarray | MetaArray) or exports_dlpack(where)
    if where is not True:
        plain["where"] = as_operand(where) if is_array else np.asarray(where, bool)
    results = op(*map(as_operand, inputs), **plain)

    wrapper = _wrapper_among(inputs) if op._spec.subok and keywords.get("subok", True) else None
    if "converts_operands" in op._spec.tags and not isinstance(wrapper, np.ndarray):
        wrapper = None
    operands = (*inputs, *(out for out in outs if out is not None))
    wrapped: list[Any] = []
    for index, (result, out) in enumerate(zip(results if op.nout > 1 else [results], outs, strict=True)):
        context = (twin if isinstance(twin, np.ufunc) else op, operands, index)
        as_scalar = result.ndim == 0 and keywords.get("out") is not ...
        if isinstance(result, MetaArray):
            wrapped.append(result)
        elif out is not None:
            wrapped.append(out if type(out) is np.ndarray else _wrap(out, out, context, False))
        elif wrapper is not None:
            wrapped.append(_wrap(wrapper, result, context, as_scalar))
        else:
            wrapped.append(result[()] if as_scalar else result)
    return tuple(wrapped) if op.nout > 1 else wrapped[0]


def foreign_among(values: Iterable[Any]) -> list[Any]:
    """Return the subclasses of ndarray, and the objects that take over or wrap NumPy's calls, in lists too."""
    found = []
    for value in values:
        if type(value) in _PLAIN:
            continue
        if isinstance(value, (list, tuple)):
            if value and not (len(value) > _FEW and type(value[0]) in (int, float)):
                found += foreign_among(value)
        elif isinstance(value, (np.ndarray, MetaArray)) or overrides_numpy(value) or is_wrapping_array_like(value):
            found.append(value)
    return found


def _defer_function(op: Any, others: list[Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Follow NumPy's `__array_function__` protocol, for an op that NumPy lacks."""
    kinds = tuple(dict.fromkeys(map(type, others)))
    for value in others:
        method = getattr(type(value), "__array_function__", np.ndarray.__array_function__)
        result = NotImplemented if method is np.ndarray.__array_function__ else method(value, op, kinds, args, kwargs)
        if result is not NotImplemented:
            return result
    raise TypeError(f"{op.__name__}: operands of type {kinds[0].__name__} do not support this op")


def call_with_foreign_arrays(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Route a structured or composite op's call. Return NotImplemented if its Python code is to take the arrays."""
    spec = op._spec
    if op._functional is not None or "passes_foreign" in spec.tags:
        return NotImplemented
    foreign = foreign_among((*args, *kwargs.values()))
    if foreign and (result := call_container(op, foreign, args, kwargs)) is not NotImplemented:
        return result
    # With `subok`, the op's own code serves subclasses. Only NumPy knows which of its functions wrap an array-like.
    if spec.fallback and any(not spec.subok or is_wrapping_array_like(value) for value in foreign):
        return fallback.fallback_for(spec, fallback.FOREIGN_ARRAY)(*args, **kwargs)
    # These would lose a meaning, or leave their device, if they were taken as plain arrays.
    others = [x for x in foreign if isinstance(x, np.ma.MaskedArray) or (overrides_numpy(x) and not handler_among([x]))]
    return _defer_function(op, others, args, kwargs) if spec.kind == "structured" and others else NotImplemented


def fallback_takes(spec: OpSpec, keywords: Iterable[str]) -> bool:
    """Return whether the installed NumPy or SciPy has these keywords, of which a newer one may have more."""
    try:
        return inspect.signature(spec.fallback_function()).parameters.keys() >= {*keywords}  # type: ignore[arg-type]
    except ValueError:  # it has no signature
        return False
