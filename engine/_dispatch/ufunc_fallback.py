"""Adapt an elementwise call on dtypes without a kernel to the NumPy or SciPy function that takes it."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine import _iterator
from engine._core import arguments
from engine._core.arguments import as_operand
from engine._core.meta_array import MetaArray
from engine._dispatch import fallback
from engine._dispatch.overrides import outputs_among


def call_fallback(op: Any, inputs: list[Any], keywords: dict[str, Any]) -> Any:
    """Hand dtypes without a kernel to the function that the op's entry names."""
    outs = outputs_among(op._spec, keywords)
    if any(isinstance(value, MetaArray) for value in (*inputs, *outs, keywords.get("where"))):
        return _describe_fallback(op, inputs, outs, keywords)
    function = fallback.fallback_for(op._spec, fallback.NO_KERNEL)
    if keywords.get("where", True) is not True and op._spec.fallback.startswith("scipy."):
        return _call_unmasked(function, inputs, outs[0], keywords)
    is_ufunc = isinstance(op._spec.fallback_function(), np.ufunc)
    if isinstance(outs[0], np.ndarray) and set(keywords) == {"out"} and not is_ufunc:
        np.copyto(outs[0], function(*inputs))  # not every function has an `out`
        return outs[0]
    if keywords.get("out") is not ...:
        return function(*inputs, **keywords)
    # Not every NumPy has `out=...`, so results that come back as scalars are put in arrays here.
    results = function(*inputs, **{key: value for key, value in keywords.items() if key != "out"})
    return tuple(map(_boxed, results)) if op.nout > 1 else _boxed(results)


def _call_unmasked(function: Any, inputs: list[Any], out: Any, keywords: dict[str, Any]) -> Any:
    """Call a SciPy ufunc without `where`, under which its loops overrun their arrays, and apply the mask afterwards."""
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
    """Return the fallback's results as meta arrays, with the dtypes of a call on empty arrays and the usual layout."""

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
