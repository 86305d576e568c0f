"""Keep calls on Dask arrays lazy. Each block runs the engine's kernels on the one thread that has it."""

from __future__ import annotations

import functools
import math
import operator
from typing import Any

import dask.array as da
import numpy as np

from engine._core import arguments, dtypes, promotion, trees
from engine._core.meta_array import from_layout
from engine._core.registry import lookup, ops
from engine._interop.containers import decline, fallback_of, is_array, is_fused, split_elementwise
from engine._ops.reductions.folds import identity_of, is_commutative
from engine._ops.reductions.mapped import reduce_mapped
from engine._parallel.pool import threads

# Up to this ratio, the rounding of a block's mean changes the merged variance by a few ULP at most.
MAX_MEAN_OVER_DEVIATION = 4
# Moments are rescaled outside these sizes, so that their squares stay in range while they are merged.
SMALL, LARGE, SCALE = 1e-120, 1e140, 2.0**600
# Of the scaled elements, `excess` sums the distances from the rounded mean, and `squares` the squared deviations.
FIELDS = ("count", "scale", "squares", "total", "excess")
MOMENTS = [np.dtype([*zip(FIELDS, types, strict=True)]) for types in ("ddddd", "dddDD")]  # real and complex


def _on_one_thread(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Call `function` with no more threads, since Dask runs a task on every core already."""
    with threads(1):
        return function(*args, **kwargs)


_task = functools.partial(functools.partial, _on_one_thread)


def _holds_ndarrays(value: Any) -> bool:
    return not isinstance(value, da.Array) or (type(value._meta) is np.ndarray and dtypes.has_casts(value.dtype))


def _described(x: Any) -> Any:
    return from_layout([1 if math.isnan(n) else n for n in x.shape], x.dtype)  # unknown lengths are left to Dask


def _blockwise(function: Any, outputs: int, name: str, values: list[Any]) -> Any:
    values = [x if isinstance(x, da.Array) or not np.ndim(x) else da.asarray(x) for x in values]
    described = function(*(_described(x) if isinstance(x, da.Array) else x for x in values))
    described = described if outputs > 1 else [described]
    ndim = described[0].ndim
    indices = [tuple(range(ndim - x.ndim, ndim)) if isinstance(x, da.Array) else None for x in values]
    pairs = [part for pair in zip(values, indices, strict=True) for part in pair]
    metas = [np.empty((0,) * ndim, each.dtype) for each in described]
    blocks = da.blockwise(_task(function), tuple(range(ndim)), *pairs, meta=metas[0], token=name)
    if outputs == 1:
        return blocks
    return tuple(blocks.map_blocks(operator.getitem, port, meta=meta) for port, meta in enumerate(metas))


def _fold(function: Any, options: dict[str, Any], dtype: Any, block: Any, axis: Any, keepdims: bool) -> Any:
    return function(block, axis=axis, keepdims=keepdims, **options).astype(dtype, copy=False)


def _moments(statistic: str, skips_nan: bool, block: Any, axis: Any, keepdims: bool, scale: Any = None) -> np.ndarray:
    """Return a block's moments. If they are close to the ends of the range, start again with scaled elements."""
    skips = skips_nan and promotion.category(block.dtype) >= promotion.FLOAT
    count = math.prod(block.shape[each] for each in axis) - (skips and ops.sum(ops.isnan(block), axis, keepdims=True))
    add, var = (ops.nansum, ops.nanvar) if skips else (ops.sum, ops.var)
    with np.errstate(all="ignore"):
        block = block if scale is None else block * scale
        total = add(block, axis, complex if block.dtype.kind == "c" else float, keepdims=True)
        states = np.zeros(total.shape, MOMENTS[block.dtype.kind == "c"])
        states["count"], states["total"], states["scale"] = count, total, 1 if scale is None else scale
        if statistic != "mean" and block.size:
            spread = var(block, axis, float, ddof=-1, keepdims=True)  # with this ddof, no slice has too few elements
            states["squares"], mean = spread * (count + 1), total / np.maximum(count, 1)
            if (abs(mean) > MAX_MEAN_OVER_DEVIATION * np.sqrt(spread)).any():
                states["excess"] = reduce_mapped(ops.subtract, [block, mean], add.__name__, axis, True)
        size = np.maximum(abs(total), np.sqrt(states["squares"]))
    small, large = (0, LARGE**2) if statistic == "mean" else (SMALL, LARGE)
    needed = np.where(size < small, SCALE, np.where(size < large, 1, 1 / SCALE))
    is_final = scale is not None or (needed == 1).all()
    return states if is_final else _moments(statistic, skips_nan, block, axis, keepdims, needed)


def _merged(states: np.ndarray, axis: Any, keepdims: bool) -> np.ndarray:
    """Merge moments as Chan, Golub and LeVeque do. Where the means are large, `excess` has the digits of their gaps."""
    counts, count = states["count"], ops.sum(states["count"], axis, keepdims=True)
    merged = np.zeros(count.shape, states.dtype)
    with np.errstate(all="ignore"):  # of parts without elements, of infinite means, and of a mean's unused squares
        merged["scale"] = states["scale"].min(axis, keepdims=True)
        totals = states["total"] * (ratio := merged["scale"] / states["scale"])
        merged["count"], merged["total"] = count, ops.sum(totals, axis, keepdims=True)
        gaps = np.where(counts > 0, totals / counts - merged["total"] / count + states["excess"] * ratio / counts, 0)
        merged["excess"] = ops.sum(counts * gaps, axis, keepdims=True)
        gaps = abs(gaps - merged["excess"] / np.maximum(count, 1))
        merged["squares"] = ops.sum(states["squares"] * ratio * ratio + counts * gaps * gaps, axis, keepdims=True)
    return merged if keepdims else merged.squeeze(axis)


def _finished(statistic: str, skips_nan: bool, ddof: float, dtype: Any, merged: np.ndarray) -> Any:
    freedom = merged["count"] - ddof
    if (freedom <= 0).any():
        arguments.warn("Mean of empty slice" if statistic == "mean" else "Degrees of freedom <= 0 for slice")
    with np.errstate(invalid="ignore", divide="ignore"):
        result = merged["total" if statistic == "mean" else "squares"] / np.maximum(freedom, 0)
    if skips_nan:
        result = np.where(freedom > 0, result, np.nan)
    result = np.sqrt(result) if statistic == "std" else result / merged["scale"] if statistic == "var" else result
    return (result / merged["scale"]).astype(dtype)


def _product(skips_nan: bool, block: Any, axis: Any, keepdims: bool) -> np.ndarray:
    """Multiply real elements, or earlier results, into `complex(fraction, exponent)`, which cannot leave the range."""
    factors, is_merge = np.where(np.isnan(block), 1, block) if skips_nan else block.real, block.dtype.kind == "c"
    with np.errstate(all="ignore"):
        product, shift = ops.prod(factors, axis, float, keepdims=True), is_merge and block.imag.sum(axis, keepdims=True)
        if (np.isinf(product) | (abs(product) < np.finfo(float).tiny)).any():
            # Each fraction is from 0.5 to 1, so doubling the right number of them brings their product close to 1.
            fractions, exponents = np.frexp(factors.astype(float))
            places = np.arange(block.size // product.size).reshape(np.floor_divide(block.shape, product.shape))
            is_doubled = places < -ops.sum(ops.log2(abs(fractions)), axis, keepdims=True)
            product = ops.prod(fractions * (1 + is_doubled), axis, keepdims=True)
            shift = shift + ops.sum(exponents - is_doubled, axis, keepdims=True)
    fraction, exponent = np.frexp(product)
    return ops.complex(fraction, 1.0 * exponent + shift).squeeze(() if keepdims else axis)


def _reduction(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Reduce block by block. Return NotImplemented for the options that are left to Dask's own reduction."""
    name, how, parameters = op._spec.name, op._spec.merge, op.__signature__.parameters
    x, *_ = (bound := op._bind(*args, **kwargs)).values()
    given = {key: value for key, value in [*bound.items()][1:] if value is not parameters[key].default}
    is_served = given.keys() <= {"axis", "keepdims", "dtype", "ddof", "correction", "ord"} and isinstance(x, da.Array)
    if not (is_served and x.ndim and _holds_ndarrays(x)):
        return NotImplemented
    dtype, skips_nan = op(_described(x), **given).dtype, "skips_nan" in op._spec.tags
    axes, keepdims = arguments.axes(name, bound.get("axis", (-2, -1)), x.ndim), bool(bound["keepdims"])
    meta = np.empty((0,) * (x.ndim if keepdims else x.ndim - len(axes)), dtype)
    kind, source_kind = promotion.category(dtype), promotion.category(x.dtype)
    reduce = functools.partial(da.reduction, x, axis=axes, keepdims=keepdims, name=op.__name__, meta=meta)
    if not how:  # a vector norm is the norm of its parts' norms
        norm, is_euclidean = lookup("linalg.vector_norm"), bound["ord"] in (None, "fro")
        step = _task(_fold, norm, {"ord": 2 if is_euclidean else bound["ord"]}, dtype)
        is_vector = is_euclidean or op is norm or len(axes) == 1
        return reduce(step, step, dtype=dtype) if is_vector and bound["ord"] not in (0, -math.inf) else NotImplemented
    if how == "multiply" and kind == promotion.FLOAT >= source_kind:
        merged = reduce(_task(_product, skips_nan), _task(_product, False), dtype=complex, meta=meta.astype(complex))
        return da.ldexp(merged.real, merged.imag.astype(np.int64)).astype(dtype)
    if (merge := lookup(how))._spec.kind != "elementwise":
        if "dtype" in given and kind < max(promotion.FLOAT, source_kind):
            return NotImplemented
        states, ddof = MOMENTS[x.dtype.kind == "c"], bound.get("correction") or bound.get("ddof", 0)
        merged = reduce(_task(_moments, how, skips_nan), _task(_merged), dtype=states, meta=np.empty_like(meta, states))
        return merged.map_blocks(_task(_finished, how, skips_nan, ddof, dtype), meta=meta)
    if merge.identity is None and not all(length > 0 for chunks in x.chunks for length in chunks):
        return NotImplemented
    # An extreme is the extreme of its parts. Only the last step is the op itself, which warns of a slice of NaN.
    first, last = (merge.reduce, op) if merge.identity is None else (op, merge.reduce)
    # Reduced floats are rounded once, at the end.
    wide = float if "dtype" in bound and dtype.itemsize == 2 and kind == promotion.FLOAT else dtype
    options = {"dtype": wide} if "dtype" in bound else {}
    steps = ((first, wide), (merge.reduce, wide), (last, dtype))
    chunk, combine, finish = (_task(_fold, function, options, result) for function, result in steps)
    return reduce(chunk, finish, dtype=dtype, combine=combine)


def _by_states(op: Any, bound: dict[str, Any]) -> Any:
    """Run a registered reduction: each block gives its states, which are merged and then finished."""
    x, keepdims = bound["a"], bool(bound["keepdims"])
    if bound["out"] is not None or not _holds_ndarrays(x):
        raise TypeError(f"{op.__name__}: a Dask array must hold ndarrays of numbers, and takes no out=")
    dtype, axes = op(_described(x), bound["axis"]).dtype, arguments.axes(op.__name__, bound["axis"], x.ndim)
    if not axes:
        return x.map_blocks(_task(op), (), meta=x._meta.astype(dtype))
    meta = np.empty((0,) * (x.ndim if keepdims else x.ndim - len(axes)), op._spec.state_dtype)
    steps = [_task(op._spec.function(role), op) for role in ("states", "merge")]
    merged = da.reduction(x, *steps, axis=axes, keepdims=keepdims, dtype=meta.dtype, name=op.__name__, meta=meta)
    return merged.map_blocks(_task(op._spec.function("finish"), op, dtype), meta=np.empty_like(meta, dtype))


def _folded(method: Any, bound: dict[str, Any]) -> Any:
    """Run `op.reduce`: block by block if the order is free, and else on blocks that span the reduced axes."""
    x, keepdims, op = da.asarray(bound.pop("array")), bool(bound.pop("keepdims")), method.__self__
    where, axes = bound.pop("where"), arguments.axes(method.__qualname__, bound.pop("axis"), x.ndim)
    if bound.pop("out") is not None or not _holds_ndarrays(x):
        return NotImplemented
    options = {key: value for key, value in bound.items() if value is not method.__signature__.parameters[key].default}
    masks = [] if where is True else [da.broadcast_to(da.asarray(where), x.shape)]
    whole = _task(_on_blocks, method, ["array", "where"][: 1 + len(masks)], {"axis": axes, **options})
    described = whole(*map(_described, (x, *masks)))
    meta = np.empty((0,) * (x.ndim if keepdims else described.ndim), described.dtype)
    may_be_empty = not all(length > 0 for axis in axes for length in x.chunks[axis])
    if axes and is_commutative(op) and not (masks or (may_be_empty and identity_of(op) is None)):
        step, last = (_task(_fold, method, each, meta.dtype) for each in ({"dtype": bound["dtype"]}, options))
        return da.reduction(x, step, last, axes, keepdims, meta.dtype, combine=step, name=op.__name__, meta=meta)
    every = tuple(range(x.ndim))
    kept, pairs = tuple(axis for axis in every if axis not in axes), [part for y in (x, *masks) for part in (y, every)]
    meta = np.empty((0,) * len(kept), meta.dtype)
    result = da.blockwise(whole, kept, *pairs, concatenate=True, meta=meta, token=op.__name__)
    return da.expand_dims(result, axes) if keepdims else result


def _on_blocks(op: Any, names: list[str], options: dict[str, Any], *blocks: Any) -> Any:
    return op(**dict(zip(names, blocks, strict=True)), **options)


def _aggregated(op: Any, bound: dict[str, Any]) -> Any:
    """Run an op of `engine.agg`. Windows overlap their blocks; the others join the blocks along their axes."""
    name, is_grouped = op.__name__, "grouped" in op._spec.tags
    if bound.pop("out") is not None:
        raise TypeError(f"{name}: a Dask array takes no out=")
    first, *_ = bound
    names = [
        first,
        *(key for key in ("labels", "alpha") if key in bound and (is_array(bound[key]) or np.ndim(bound[key]))),
    ]
    if is_grouped and bound["num_labels"] is None:
        if isinstance(bound["labels"], da.Array):
            raise ValueError(f"{name}: labels in a Dask array need num_labels")
        bound["num_labels"] = max(int(np.max(bound["labels"])) + 1, 0) if np.size(bound["labels"]) else 0
    x, *others = (da.asarray(bound.pop(key)) for key in names)
    if not all(_holds_ndarrays(each) and not math.isnan(each.size) for each in (x, *others)):
        raise TypeError(f"{name}: a Dask array must have known chunk sizes, and hold ndarrays of numbers")
    described = _on_blocks(op, names, bound, *map(_described, (x, *others)))
    function, meta = _task(_on_blocks, op, names, bound), np.empty((0,) * described.ndim, described.dtype)
    axes, every = arguments.axes(name, bound["axis"], x.ndim), tuple(range(x.ndim))
    if "window" in bound:  # with this depth, the first block too is as long as a window
        return da.map_overlap(function, x, depth={axes[0]: (bound["window"], 0)}, boundary="none", meta=meta)
    x = x.rechunk(dict.fromkeys(axes, -1))
    pairs = [x, every]
    for other in others:
        index = axes if other.ndim == len(axes) else every[: other.ndim]
        pairs += [other.rechunk(tuple(x.chunks[axis] for axis in index)), index]
    index = (*(axis for axis in every if axis not in axes), x.ndim) if is_grouped else every
    new_axes = {x.ndim: described.shape[-1]} if is_grouped else None
    return da.blockwise(function, index, *pairs, new_axes=new_axes, concatenate=True, meta=meta, token=name)


def _staged(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Run a fused function stage by stage."""

    def run_stage(stage: Any, outputs: int, *values: Any) -> Any:
        lazy = any(isinstance(value, da.Array) for value in values)
        return _blockwise(stage, outputs, op.__name__, [*values]) if lazy else stage(*values)

    is_staged = "out" not in kwargs and all(map(_holds_ndarrays, trees.leaves((args, kwargs), is_array)))
    result = op._run_lazily(args, kwargs, da.Array, run_stage) if is_staged else NotImplemented
    return decline(op, args, kwargs) if result is NotImplemented else result


def call(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if is_fused(op):
        return _staged(op, args, kwargs)
    if {"window", "grouped"} & {*op._spec.tags}:
        return _aggregated(op, op._bind(*args, **kwargs))
    if op._spec.merge == "states":
        return _by_states(op, op._bind(*args, **kwargs))
    if "__self__" in vars(op):
        return _folded(op, op._bind(*args, **kwargs))
    if found := split_elementwise(op, args, kwargs, operator.attrgetter("dtype")):
        function, values = found
        if kwargs.get("out") is None and "where" not in kwargs and all(map(_holds_ndarrays, values)):
            return _blockwise(function, function.outputs, op.__name__, values)
    elif op._spec.merge or op._spec.name in ("linalg.norm", "linalg.vector_norm", "linalg.matrix_norm"):
        return _reduction(op, args, kwargs)
    if fallback_of(op) or op._spec.kind == "composite":
        return decline(op, args, kwargs)
    raise TypeError(f"{op.__name__}: this call has no lazy form; give it `array.compute()`, or use `map_blocks`")
