"""Keep calls on Dask arrays lazy. Each block runs the engine's kernels on the one thread that has it."""

from __future__ import annotations

import functools
import math
import operator
from typing import Any

import dask.array as da
import numpy as np

from engine._core import arguments, dtypes, promotion
from engine._core.meta_array import from_layout
from engine._core.registry import lookup, ops
from engine._interop.containers import decline, fallback_of, is_fused, split_elementwise
from engine._ops.reductions.mapped import reduce_mapped
from engine._parallel.pool import threads

# Up to this ratio, the rounding of a block's mean changes the merged variance by a few ULP at most.
MAX_MEAN_OVER_DEVIATION = 4


def _on_one_thread(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Call `function` with no more threads, since Dask runs a task on every core already."""
    with threads(1):
        return function(*args, **kwargs)


_task = functools.partial(functools.partial, _on_one_thread)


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
    blocks = da.blockwise(_task(function), tuple(range(ndim)), *pairs, meta=metas[0], token=name)
    if outputs == 1:
        return blocks
    return tuple(blocks.map_blocks(operator.getitem, port, meta=meta) for port, meta in enumerate(metas))


def _fold(function: Any, options: dict[str, Any], dtype: Any, block: Any, axis: Any, keepdims: bool) -> Any:
    return function(block, axis=axis, keepdims=keepdims, **options).astype(dtype, copy=False)


def _state_dtype(source: np.dtype[Any]) -> np.dtype[Any]:
    """Return the dtype of a part's moments. `excess` sums the distances from the rounded mean `total / count`."""
    wide = complex if source.kind == "c" else float
    return np.dtype([("count", float), ("total", wide), ("excess", wide), ("squares", float)])


def _moments(statistic: str, skips_nan: bool, block: Any, axis: Any, keepdims: bool) -> np.ndarray:
    """Return a block's moments. `squares` sums the squared distances from the exact mean."""
    skips = skips_nan and promotion.category(block.dtype) >= promotion.FLOAT
    count = math.prod(block.shape[each] for each in axis) - (skips and ops.sum(ops.isnan(block), axis, keepdims=True))
    add, var = (ops.nansum, ops.nanvar) if skips else (ops.sum, ops.var)
    total = add(block, axis, _state_dtype(block.dtype)["total"], keepdims=True)
    states = np.zeros(total.shape, _state_dtype(block.dtype))
    states["count"], states["total"] = count, total
    if statistic != "mean" and block.size:
        spread = var(block, axis, float, ddof=-1, keepdims=True)  # with this ddof, no slice has too few elements
        states["squares"], mean = spread * (count + 1), total / np.maximum(count, 1)
        if (abs(mean) > MAX_MEAN_OVER_DEVIATION * np.sqrt(spread)).any():
            with np.errstate(invalid="ignore"):
                states["excess"] = reduce_mapped(ops.subtract, [block, mean], add.__name__, axis, True)
    return states


def _merged(states: np.ndarray, axis: Any, keepdims: bool) -> np.ndarray:
    """Merge moments as Chan, Golub and LeVeque do. Where the means are large, `excess` has the digits of their gaps."""
    counts, count = states["count"], ops.sum(states["count"], axis, keepdims=True)
    merged = np.zeros(count.shape, states.dtype)
    merged["count"], merged["total"] = count, ops.sum(states["total"], axis, keepdims=True)
    with np.errstate(invalid="ignore"):  # of parts without elements, and of infinite means
        gaps = np.where(counts > 0, states["total"] / counts - merged["total"] / count + states["excess"] / counts, 0)
        merged["excess"] = ops.sum(counts * gaps, axis, keepdims=True)
        gaps = abs(gaps - merged["excess"] / np.maximum(count, 1))
        merged["squares"] = ops.sum(states["squares"] + counts * gaps * gaps, axis, keepdims=True)
    return merged if keepdims else merged.squeeze(axis)


def _finished(statistic: str, skips_nan: bool, ddof: float, dtype: Any, merged: np.ndarray) -> Any:
    freedom = merged["count"] - ddof
    if (freedom <= 0).any():
        arguments.warn("Mean of empty slice" if statistic == "mean" else "Degrees of freedom <= 0 for slice")
    with np.errstate(invalid="ignore", divide="ignore"):
        result = merged["total" if statistic == "mean" else "squares"] / np.maximum(freedom, 0)
    if skips_nan:
        result = np.where(freedom > 0, result, np.nan)
    return (np.sqrt(result) if statistic == "std" else result).astype(dtype)


def _reduction(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Reduce block by block. Return NotImplemented for the options that are left to Dask's own reduction."""
    name, merge, parameters = op._spec.name, lookup(op._spec.merge), op.__signature__.parameters
    is_fold = merge._spec.kind == "elementwise"
    x, *_ = (bound := op._bind(*args, **kwargs)).values()
    given = {key: value for key, value in [*bound.items()][1:] if value is not parameters[key].default}
    if given.keys() - {"axis", "keepdims", "ddof", *["dtype"] * is_fold} or not isinstance(x, da.Array):
        return NotImplemented
    if not (x.ndim and _holds_ndarrays(x) and all(length > 0 for chunks in x.chunks for length in chunks)):
        return NotImplemented
    dtype = op(from_layout(x.shape, x.dtype), **given).dtype
    axes, keepdims = arguments.axes(name, bound["axis"], x.ndim), bool(bound["keepdims"])
    meta = np.empty((0,) * (x.ndim if keepdims else x.ndim - len(axes)), dtype)
    if not is_fold:
        statistic, states = (op._spec.merge, "skips_nan" in op._spec.tags), _state_dtype(x.dtype)
        chunk, combine = _task(_moments, *statistic), _task(_merged)
        merged = da.reduction(x, chunk, combine, axes, keepdims, states, name=name, meta=np.empty(meta.shape, states))
        return merged.map_blocks(_task(_finished, *statistic, bound.get("ddof", 0), dtype), meta=meta)
    # An extreme is the extreme of its parts. Only the last step is the op itself, which warns of a slice of NaN.
    first, last = (merge.reduce, op) if merge.identity is None else (op, merge.reduce)
    # Reduced floats are rounded once, at the end.
    is_rounded = "dtype" in bound and dtype.itemsize == 2 and promotion.category(dtype) == promotion.FLOAT
    wide = float if is_rounded else dtype
    options = {"dtype": wide} if "dtype" in bound else {}
    steps = ((first, wide), (merge.reduce, wide), (last, dtype))
    chunk, combine, finish = (_task(_fold, function, options, result) for function, result in steps)
    return da.reduction(x, chunk, finish, axes, keepdims, dtype, combine=combine, name=name, meta=meta)


def _staged(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Run a fused function stage by stage."""

    def run_stage(stage: Any, outputs: int, *values: Any) -> Any:
        lazy = any(isinstance(value, da.Array) for value in values)
        return _blockwise(stage, outputs, op.__name__, [*values]) if lazy else stage(*values)

    result = NotImplemented if "out" in kwargs else op._run_stages(args, kwargs, run_stage)
    return decline(op, args, kwargs) if result is NotImplemented else result


def call(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if found := split_elementwise(op, args, kwargs, operator.attrgetter("dtype")):
        function, values = found
        if kwargs.get("out") is None and "where" not in kwargs and all(map(_holds_ndarrays, values)):
            return _blockwise(function, function.outputs, op.__name__, values)
    elif is_fused(op):
        return _staged(op, args, kwargs)
    elif op._spec.merge:
        return _reduction(op, args, kwargs)
    if is_fused(op) or fallback_of(op) or op._spec.kind == "composite":
        return decline(op, args, kwargs)
    raise TypeError(f"{op.__name__}: this call has no lazy form; give it `array.compute()`, or use `map_blocks`")
