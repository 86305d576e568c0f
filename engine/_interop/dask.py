"""Calls on Dask arrays. They stay lazy, and each block runs the engine's kernels on the one thread that has it."""

from __future__ import annotations

import math
import operator
from typing import Any

import dask.array as da
import numpy as np

from engine._core import arguments, dtypes
from engine._core.meta_array import from_layout
from engine._core.registry import lookup, ops
from engine._interop.containers import fallback_of, split_elementwise, unfused
from engine._ops.reductions.items import is_inexact
from engine._parallel.pool import threads

# For each reduction, the op for the blocks, and the op for their results.
_FOLDS = {
    **{name: (name, name) for name in ("sum", "prod", "min", "max", "any", "all")},
    **{"nansum": ("nansum", "sum"), "nanprod": ("nanprod", "prod"), "count_nonzero": ("count_nonzero", "sum")},
    **{"nanmin": ("fmin", "nanmin"), "nanmax": ("fmax", "nanmax")},
}
_MOMENTS = ("mean", "var", "std", "nanmean", "nanvar", "nanstd")


class _OnOneThread:
    """Dask runs a task on every core already."""

    def __init__(self, function: Any, *args: Any) -> None:
        self.function, self.args = function, args

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with threads(1):
            return self.function(*self.args, *args, **kwargs)


def _holds_ndarrays(value: Any) -> bool:
    return not isinstance(value, da.Array) or (type(value._meta) is np.ndarray and dtypes.has_casts(value.dtype))


def _blockwise(function: Any, outputs: int, name: str, values: list[Any]) -> Any:
    values = [x if isinstance(x, da.Array) or not np.ndim(x) else da.asarray(x) for x in values]
    arrays = [x for x in values if isinstance(x, da.Array)]
    # Lengths that Dask does not know yet are left to it.
    known = [from_layout([1 if math.isnan(n) else n for n in x.shape], x.dtype) for x in arrays]
    described = function(*(known.pop(0) if isinstance(x, da.Array) else x for x in values))
    described = described if outputs > 1 else [described]
    ndim = described[0].ndim
    pairs = [
        part for x in values for part in (x, tuple(range(ndim - x.ndim, ndim)) if isinstance(x, da.Array) else None)
    ]
    metas = [np.empty((0,) * ndim, each.dtype) for each in described]
    blocks = da.blockwise(_OnOneThread(function), tuple(range(ndim)), *pairs, meta=metas[0], token=name)
    if outputs == 1:
        return blocks
    return tuple(blocks.map_blocks(operator.getitem, port, meta=meta) for port, meta in enumerate(metas))


def _fold(name: str, dtype: Any, block: Any, axis: Any, keepdims: bool) -> Any:
    op = lookup(name)
    return (op.reduce if name in ("fmin", "fmax") else op)(block, axis=axis, keepdims=keepdims, **dtype)


def _state_dtype(source: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype([("count", float), ("total", complex if source.kind == "c" else float), ("squares", float)])


def _moments(name: str, block: Any, axis: Any, keepdims: bool) -> np.ndarray:
    """A block's counts, sums, and sums of squared distances from the mean."""
    skips = name.startswith("nan") and is_inexact(block.dtype)
    count = math.prod(block.shape[each] for each in axis) - (skips and ops.sum(ops.isnan(block), axis, keepdims=True))
    total = (ops.nansum if skips else ops.sum)(block, axis, _state_dtype(block.dtype)["total"], keepdims=True)
    states = np.zeros(total.shape, _state_dtype(block.dtype))
    states["count"], states["total"] = count, total
    if not name.endswith("mean") and block.size:  # a ddof of -1 leaves no slice with too few items
        spread = (ops.nanvar if skips else ops.var)(block, axis, float, ddof=-1, keepdims=True)
        states["squares"] = spread * (count + 1)
    return states


def _merged(states: np.ndarray, axis: Any, keepdims: bool) -> np.ndarray:
    count = ops.sum(states["count"], axis, keepdims=True)
    merged = np.zeros(count.shape, states.dtype)
    merged["count"] = count
    merged["total"] = ops.sum(states["total"], axis, keepdims=True)
    with np.errstate(invalid="ignore"):  # of blocks without items, and of infinite means
        gaps = np.where(states["count"] > 0, abs(states["total"] / states["count"] - merged["total"] / count), 0)
    merged["squares"] = ops.sum(states["squares"] + states["count"] * gaps**2, axis, keepdims=True)
    return merged if keepdims else merged.squeeze(axis)


def _finished(name: str, ddof: float, dtype: Any, merged: np.ndarray) -> Any:
    freedom = merged["count"] - ddof
    if (freedom <= 0).any():
        arguments.warn("Mean of empty slice" if name.endswith("mean") else "Degrees of freedom <= 0 for slice")
    with np.errstate(invalid="ignore", divide="ignore"):
        result = merged["total" if name.endswith("mean") else "squares"] / np.maximum(freedom, 0)
    if name.startswith("nan"):
        result = np.where(freedom > 0, result, np.nan)
    return (np.sqrt(result) if name.endswith("std") else result).astype(dtype)


def _reduction(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """NotImplemented for the options that are left to Dask's own reduction."""
    name, parameters = op._spec.name, op.__signature__.parameters
    x, *_ = (bound := op._bind(*args, **kwargs)).values()
    given = {key: value for key, value in [*bound.items()][1:] if value is not parameters[key].default}
    if given.keys() - {"axis", "keepdims", "ddof", *["dtype"] * (name in _FOLDS)} or not isinstance(x, da.Array):
        return NotImplemented
    if not (x.ndim and _holds_ndarrays(x) and all(length > 0 for chunks in x.chunks for length in chunks)):
        return NotImplemented
    dtype = op(from_layout(x.shape, x.dtype), **given).dtype
    axes, keepdims = arguments.axes(name, bound["axis"], x.ndim), bool(bound["keepdims"])
    meta = np.empty((0,) * (x.ndim if keepdims else x.ndim - len(axes)), dtype)
    if name in _MOMENTS:
        chunk, merge, states = _OnOneThread(_moments, name), _OnOneThread(_merged), _state_dtype(x.dtype)
        merged = da.reduction(x, chunk, merge, axes, keepdims, states, name=name, meta=np.empty(meta.shape, states))
        return merged.map_blocks(_OnOneThread(_finished, name, bound.get("ddof", 0), dtype), meta=meta)
    first, last = _FOLDS[name]
    # Reduced floats are rounded once, at the end.
    wide = {"dtype": float if is_inexact(dtype) and dtype.itemsize == 2 else dtype} if "dtype" in parameters else {}
    chunk, finish = _OnOneThread(_fold, first, wide), _OnOneThread(_fold_last, last, dtype)
    combine = _OnOneThread(_fold, first if first.startswith("f") else last, wide)
    return da.reduction(x, chunk, finish, axes, keepdims, dtype, combine=combine, name=name, meta=meta)


def _fold_last(name: str, dtype: Any, block: Any, axis: Any, keepdims: bool) -> Any:
    return _fold(name, {}, block, axis, keepdims).astype(dtype)


def _staged(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """A fused function, stage by stage."""

    def run_stage(stage: Any, outputs: int, *values: Any) -> Any:
        lazy = any(isinstance(value, da.Array) for value in values)
        return _blockwise(stage, outputs, op.__name__, [*values]) if lazy else stage(*values)

    result = NotImplemented if "out" in kwargs else op._run_stages(args, kwargs, run_stage)
    return unfused(op, args, kwargs) if result is NotImplemented else result


def call(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    is_fused = not hasattr(op, "_spec")
    if found := split_elementwise(op, args, kwargs, operator.attrgetter("dtype")):
        function, values = found
        if kwargs.get("out") is None and "where" not in kwargs and all(map(_holds_ndarrays, values)):
            return _blockwise(function, function.outputs, op.__name__, values)
    elif is_fused:
        return _staged(op, args, kwargs)
    elif op._spec.name in _FOLDS or op._spec.name in _MOMENTS:
        return _reduction(op, args, kwargs)
    if is_fused:
        return unfused(op, args, kwargs)
    if fallback_of(op) or op._spec.kind == "composite":
        return NotImplemented
    raise TypeError(f"{op.__name__}: this call has no lazy form; give it `array.compute()`, or use `map_blocks`")
