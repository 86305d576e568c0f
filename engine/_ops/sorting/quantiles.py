"""median, quantile, percentile and their nan-forms. One impl serves them all."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._dispatch import launch
from engine._dispatch.structured import Declaration, Output
from engine._ops.sorting import arrays, drivers
from engine._ops.sorting.arrays import FLOAT32, FLOAT64, INDEX, PASS_GRAIN, SLACK
from engine._parallel import pool

METHODS = (
    "inverted_cdf", "closest_observation", "lower", "higher", "nearest", "averaged_inverted_cdf", "midpoint", None,
    "linear", "interpolated_inverted_cdf", "hazen", "weibull", "median_unbiased", "normal_unbiased",
)  # fmt: skip
_MEDIAN, _LINEAR, _LAST_DISCRETE = METHODS.index(None), METHODS.index("linear"), METHODS.index("nearest")
_ATEN_METHODS = ("linear", "lower", "higher", "midpoint", "nearest")
_HALF = np.array(0.5)

# Sizes in asv_bench/benchmarks/order.py times these.
SIFTED_ROW = 2**17  # from here on, the threads share each of a few rows, and keep no copy of it
MAX_SIFTED = 16  # more quantiles of such a row are read from the sorted row


class _Plan(NamedTuple):
    op: str
    axes: tuple[int, ...]
    method: int
    skip_nan: bool


def _reduced_shape(a: Any, axes: tuple[int, ...], keepdims: Any) -> tuple[int, ...]:
    if arguments.given(keepdims):
        return tuple(1 if axis in axes else length for axis, length in enumerate(a.shape))
    return tuple(length for axis, length in enumerate(a.shape) if axis not in axes)


def _median(op: str, a: Any, axes: tuple[int, ...], keepdims: Any) -> Declaration:
    dtype = arguments.native(a.dtype) if arrays.is_float(a.dtype) else FLOAT64
    plan = _Plan(op, axes, _MEDIAN, op.startswith("nan"))
    return Declaration(
        [Output(_reduced_shape(a, axes, keepdims), dtype, contiguous=True)], (a, _HALF, None, plan), "unsafe"
    )


def median_meta(a: Any, axis: Any, overwrite_input: Any, keepdims: Any, op: str = "median") -> Declaration:
    a = arrays.ordered_array(op, a)
    return _median(op, a, arrays.axes(op, axis, a.ndim), keepdims)


def nanmedian_meta(a: Any, axis: Any, overwrite_input: Any, keepdims: Any) -> Declaration:
    return median_meta(a, axis, overwrite_input, keepdims, "nanmedian")


def _fractions(op: str, q: Any) -> Any:
    q, whole = arrays.ordered_array(op, q), 100 if op.endswith("percentile") else 1
    if q.ndim > 2:
        raise ValueError(f"{op}: q must be a scalar or 1-D, not of shape {q.shape}")
    if isinstance(q, np.ndarray) and not all(0 <= each <= whole for each in q.ravel().tolist()):
        raise ValueError(f"{op}: {'Percentiles' if whole > 1 else 'Quantiles'} must be in the range [0, {whole}]")
    if whole == 1:
        return q
    return np.asarray(np.true_divide(q, whole)) if isinstance(q, np.ndarray) else ops.divide(q, whole)


def _weights(op: str, weights: Any, a: Any, axes: tuple[int, ...] | None) -> Any:
    """With a's number of dimensions. Weights along the axes alone come in the order in which those are named."""
    weights = arrays.ordered_array(op, weights)
    if weights.shape == a.shape:
        return weights
    if axes is None:
        raise TypeError(
            f"{op}: axis must be given when the shapes of a, {a.shape}, and weights, {weights.shape}, differ"
        )
    if weights.shape != tuple(a.shape[axis] for axis in axes):
        raise ValueError(f"{op}: weights of shape {weights.shape} do not fit axis {axes} of shape {a.shape}")
    ascending = weights.transpose(sorted(range(len(axes)), key=axes.__getitem__))
    return ascending.reshape([length if axis in axes else 1 for axis, length in enumerate(a.shape)])


def _result_dtype(op: str, a: Any, q: Any, weak: bool, method: int) -> np.dtype[Any]:
    own = arguments.native(a.dtype)
    if method <= _LAST_DISCRETE or (method == _LINEAR and q.dtype.kind in "iu"):
        return own
    if own.kind == "b" or not (weak or q.dtype.kind == "f"):
        raise NoKernel(f"{op}: no kernel interpolates between {a.dtype} values for q of {q.dtype}")
    if weak:
        return own if arrays.is_float(own) else FLOAT64
    return np.promote_types(FLOAT32 if own.kind == "V" else own, q.dtype)


def _quantile(op: str, a: Any, q: Any, axis: Any, _: Any, method: Any, keepdims: Any, weights: Any) -> Declaration:
    a, weak, q = arrays.ordered_array(op, a), type(q) in (int, float), _fractions(op, q)
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"{op}: {method!r} is not a valid method; use one of {', '.join(filter(None, METHODS))}")
    axes, number = arrays.axes(op, axis, a.ndim), METHODS.index(method)
    if weights is not None:
        if method != "inverted_cdf":
            raise ValueError(f"{op}: only method 'inverted_cdf' supports weights, not {method!r}")
        weights = _weights(op, weights, a, None if axis is None else axes)
    if not a.size and op.startswith("nan"):  # NumPy gives the mean, without the axes of q
        return _median(op, a, axes, keepdims)
    if q.size and not all(a.shape[each] for each in axes):
        raise IndexError(f"{op}: shape {a.shape} has no values along axis {axis}")
    output = Output(q.shape + _reduced_shape(a, axes, keepdims), _result_dtype(op, a, q, weak, number), contiguous=True)
    if number == _LINEAR and q.dtype.kind in "iu":  # the least or the greatest value, exactly
        number = METHODS.index("lower")
    return Declaration([output], (a, q, weights, _Plan(op, axes, number, op.startswith("nan"))), "unsafe")


def quantile_meta(*given: Any) -> Declaration:
    return _quantile("quantile", *given)


def nanquantile_meta(*given: Any) -> Declaration:
    return _quantile("nanquantile", *given)


def percentile_meta(*given: Any) -> Declaration:
    return _quantile("percentile", *given)


def nanpercentile_meta(*given: Any) -> Declaration:
    return _quantile("nanpercentile", *given)


def _merged(a: np.ndarray, axes: tuple[int, ...], order: list[int]) -> np.ndarray:
    """A row for each result, which holds the axes in `order`."""
    if len(axes) == 1:
        return drivers.as_rows(a, axes[0])
    kept = [axis for axis in range(a.ndim) if axis not in axes]
    merged = a.transpose(kept + order).reshape([*(a.shape[axis] for axis in kept), -1])
    return drivers.as_rows(merged, len(kept))


def _sift(op: str, out: np.ndarray, row: np.ndarray, made: Any, more: tuple[Any, ...], options: Any) -> bool:
    """The quantiles of one long row, unless a sample misleads or many values are tied."""
    n, count = len(row), len(out)
    sample = int(n ** (2 / 3)) // 4
    room = int(8 * n / math.sqrt(sample))  # twice what the widest bracket should hold
    results, candidates = np.empty(count, made), planning.empty((count, room), INDEX)
    views = (results, row, *more, np.empty((count, 5), INDEX), candidates)
    steps = [("choose_brackets", 1, 1, sample), ("sift", n, PASS_GRAIN, 8192), ("conclude", count, 1, room)]
    for name, items, grain, work in steps:
        kernel, integers = drivers.address_of(name), (*drivers.NO_ROWS, *options, sample)
        if launch.run(op, kernel, items, grain, views, integers, scratch=8 * (work + SLACK)):
            return False
    ops.copyto(out, results, "unsafe")
    return True


def _shares_rows(source: np.ndarray) -> bool:
    """Rows that interleave are better read in tiles, and many of middling length are better dealt out whole."""
    n = source.shape[-1]
    few = source.size // n < 2 * pool.get_num_threads()
    return n >= SIFTED_ROW * (1 if few else 8) and (source.size == n or abs(source.strides[-1]) <= 4 * source.itemsize)


def quantile(out: np.ndarray, a: np.ndarray, q: np.ndarray, weights: np.ndarray | None, plan: _Plan) -> None:
    op, axes, method, skip_nan = plan
    if not out.size:
        return
    if not a.size:
        arguments.warn("Mean of empty slice")
        out[...] = np.nan if skip_nan else np.divide(0.0, 0.0)
        return
    order = sorted(axes, key=lambda axis: -abs(a.strides[axis]))
    source, all_nan = _merged(a, axes, order), np.zeros(1, np.uint8)
    target = drivers.as_rows(out.reshape(q.size, *source.shape[:-1]), 0)
    n, more = source.shape[-1], (q.astype(FLOAT64).ravel(), all_nan)
    options = (method, skip_nan, q.dtype == FLOAT32 and (n <= 2**24 or weights is not None))
    is_exact = method <= _LAST_DISCRETE and not arrays.is_float(a.dtype)
    made = FLOAT64 if not is_exact else out.dtype if out.itemsize == 8 else INDEX
    kernel = drivers.address_of("quantile_rows" if weights is None else "weighted_rows")
    work = 2 if weights is None else 3
    if weights is not None:
        if (weights < 0).any():
            raise ValueError(f"{op}: weights must be non-negative")
        spread, staged = _merged(np.broadcast_to(weights, a.shape), axes, order), np.empty_like(target)
        if drivers.for_rows(op, kernel, staged, source, made, work, options, (*more, spread)):
            raise ValueError(f"{op}: weights included NaN, inf or were all zero")
        target[...] = staged
    elif _shares_rows(source):
        for index in np.ndindex(source.shape[:-1]):
            if q.size > MAX_SIFTED or not _sift(op, target[index], source[index], made, more, options):
                drivers.for_rows(
                    op, kernel, target[index][None], ops.sort(source[index])[None], made, work, options, more
                )
    else:
        drivers.for_rows(op, kernel, target, source, made, work, options, more)
    if all_nan[0]:
        arguments.warn("All-NaN slice encountered")


def _aten_quantile(op: Any, x: Any, q: Any, dim: Any, keepdim: Any, interpolation: Any, out: Any) -> Any:
    if interpolation not in _ATEN_METHODS:
        raise ValueError(f"{op.__name__}: interpolation must be one of {_ATEN_METHODS}, not {interpolation!r}")
    x = arrays.ordered_array(op.__name__, x)
    return op(x, q, None if not x.ndim and dim in (0, -1) else dim, out, method=interpolation, keepdims=keepdim)


def aten_quantile(
    self: Any, q: Any, dim: Any = None, keepdim: Any = False, *, interpolation: Any = "linear", out: Any = None
) -> Any:
    return _aten_quantile(ops.quantile, self, q, dim, keepdim, interpolation, out)


def aten_nanquantile(
    self: Any, q: Any, dim: Any = None, keepdim: Any = False, *, interpolation: Any = "linear", out: Any = None
) -> Any:
    return _aten_quantile(ops.nanquantile, self, q, dim, keepdim, interpolation, out)
