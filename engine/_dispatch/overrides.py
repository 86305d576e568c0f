"""Where an elementwise call goes when the compiled path cannot take it as it stands."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np

from engine import _iterator
from engine._core import arguments
from engine._core.arguments import as_array, as_operand
from engine._core.meta_array import MetaArray
from engine._interop.containers import handler_among


def as_any_array(value: Any) -> Any:
    """Like `as_array`, but subclasses, and arrays that have their own way with NumPy's functions, stay."""
    return value if isinstance(value, np.ndarray) or overrides_numpy(value) else as_array(value)


def overrides_ufuncs(value: Any) -> bool:
    method = getattr(type(value), "__array_ufunc__", np.ndarray.__array_ufunc__)
    return method is not np.ndarray.__array_ufunc__ and not isinstance(value, MetaArray)


def overrides_numpy(value: Any) -> bool:
    """Whether `value` takes over NumPy's ufuncs or its other functions."""
    method = getattr(type(value), "__array_function__", np.ndarray.__array_function__)
    return (method is not np.ndarray.__array_function__ and not isinstance(value, MetaArray)) or overrides_ufuncs(value)


def own_kind_among(values: Any) -> Any | None:
    """A Tensor or a traced value, whose `__array_ufunc__` takes an op as it takes a ufunc."""
    return next((value for value in values if hasattr(type(value), "_engine_call")), None)


def _given_outputs(op: Any, keywords: dict[str, Any]) -> tuple[Any, ...]:
    out = keywords.get("out")
    return arguments.outputs(op._spec, None if out is ... else out)


def _defer(op: Any, overriders: list[Any], inputs: list[Any], keywords: dict[str, Any]) -> Any:
    """NumPy's `__array_ufunc__` protocol. Other libraries know an op by NumPy's function for it, if there is one."""
    if op._spec.fallback:
        return op._spec.fallback_function()(*inputs, **keywords)
    if "out" in keywords:
        keywords = {**keywords, "out": _given_outputs(op, keywords)}
    # A subclass is asked before its base.
    overriders.sort(key=lambda x: any(type(y) is not type(x) and isinstance(y, type(x)) for y in inputs))
    for value in overriders:
        method = type(value).__array_ufunc__
        result = NotImplemented if method is None else method(value, op, "__call__", *inputs, **keywords)
        if result is not NotImplemented:
            return result
    raise TypeError(f"{op.__name__}: operands of type {type(overriders[0]).__name__} do not support this op")


def _wrapper_among(inputs: list[Any]) -> Any | None:
    """The input whose `__array_wrap__` shapes the result: the first of the highest priority, a subclass at a tie."""
    candidates = [
        value
        for value in inputs
        if isinstance(value, np.ndarray)
        or (hasattr(value, "__array_wrap__") and not isinstance(value, np.generic) and not hasattr(value, "__dlpack__"))
    ]
    best = max(candidates, key=lambda x: (getattr(x, "__array_priority__", 0), type(x) is not np.ndarray), default=None)
    return None if type(best) is np.ndarray else best


def _wrap(wrapper: Any, array: Any, context: tuple[Any, ...], as_scalar: bool) -> Any:
    for more in ((context, as_scalar), (context,)):  # the shorter signatures are from before NumPy 2
        with contextlib.suppress(TypeError):
            return wrapper.__array_wrap__(array, *more)
    return wrapper.__array_wrap__(array)


def call_with_foreign_operands(op: Any, inputs: list[Any], keywords: dict[str, Any]) -> Any:
    """Compute on plain arrays, and let subclasses wrap the results as they do for a ufunc."""
    outs = _given_outputs(op, keywords)
    if handler := handler_among((*inputs, *outs, keywords.get("where"))):
        result = handler(op, tuple(inputs), keywords)
        if result is not NotImplemented:
            return result
    twin = op._spec.fallback_function()
    overrides = overrides_ufuncs if twin is None or isinstance(twin, np.ufunc) else overrides_numpy
    if overriders := [value for value in (*inputs, *outs, keywords.get("where")) if overrides(value)]:
        return _defer(op, overriders, inputs, keywords)
    for out in outs:
        if out is not None and not isinstance(out, np.ndarray | MetaArray):
            raise TypeError(f"{op.__name__}: out must be an ndarray, not {type(out).__name__}")

    plain = {**keywords, "out": tuple(None if out is None else as_operand(out) for out in outs)}
    if all(out is None for out in outs):
        plain["out"] = ...
    where = keywords.get("where", True)
    is_array = isinstance(where, np.ndarray | MetaArray) or hasattr(where, "__dlpack__")
    if where is not True:
        plain["where"] = as_operand(where) if is_array else np.asarray(where, bool)
    results = op(*map(as_operand, inputs), **plain)

    wrapper = _wrapper_among(inputs) if op._spec.subok and keywords.get("subok", True) else None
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


def call_fallback(op: Any, inputs: list[Any], keywords: dict[str, Any]) -> Any:
    """Hand dtypes without a kernel to the function that the op's entry names."""
    outs = _given_outputs(op, keywords)
    if any(isinstance(value, MetaArray) for value in (*inputs, *outs, keywords.get("where"))):
        return _describe_fallback(op, inputs, outs, keywords)
    function = op._spec.fallback_function()
    if keywords.get("where", True) is not True and op._spec.fallback.startswith("scipy."):
        return _call_unmasked(function, inputs, outs[0], keywords)
    if isinstance(outs[0], np.ndarray) and set(keywords) == {"out"} and not isinstance(function, np.ufunc):
        np.copyto(outs[0], function(*inputs))  # not every function has an `out`
        return outs[0]
    if keywords.get("out") is not ...:
        return function(*inputs, **keywords)
    # Not every NumPy has `out=...`, so results that come back as scalars are put in arrays here.
    results = function(*inputs, **{key: value for key, value in keywords.items() if key != "out"})
    return tuple(map(_boxed, results)) if op.nout > 1 else _boxed(results)


def _call_unmasked(function: Any, inputs: list[Any], out: Any, keywords: dict[str, Any]) -> Any:
    """SciPy's loops move the pointers that NumPy lends them, so under a mask they run out of the arrays."""
    mask, made = keywords["where"], out
    others = {key: value for key, value in keywords.items() if key not in ("out", "where")}
    if out is None:
        values = np.asarray(function(*inputs, **others))
        made = np.empty(np.broadcast_shapes(values.shape, np.shape(mask)), values.dtype)
    else:
        values = function(*inputs, out=np.empty_like(out), **others)
    np.copyto(made, values, where=mask)
    return made if made.ndim or keywords.get("out") is not None else made[()]


def _boxed(result: Any) -> Any:
    if isinstance(result, np.ndarray | np.generic):
        return np.asarray(result)
    boxed = np.empty((), object)
    boxed[()] = result
    return boxed


def _describe_fallback(op: Any, inputs: list[Any], outs: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """The meta call: the fallback gives the dtypes, from empty arrays, and the iterator gives the layout."""

    def emptied(value: Any) -> Any:
        return value if value is None or type(value) in arguments.SCALARS else np.empty(0, as_operand(value).dtype)

    dry = {key: value for key, value in keywords.items() if key not in ("out", "where")}
    if any(out is not None for out in outs):
        dry["out"] = tuple(map(emptied, outs)) if op.nout > 1 else emptied(outs[0])
    results = op._spec.fallback_function()(*map(emptied, inputs), **dry)
    dtypes = tuple(np.asarray(result).dtype for result in (results if op.nout > 1 else [results]))
    operands = [*inputs, keywords.get("where", True)]
    made = _iterator.describe_outputs(op.__name__, operands, outs, dtypes, keywords.get("order"))
    described = tuple(new if out is None else out for new, out in zip(made, outs, strict=True))
    return described if op.nout > 1 else described[0]
