"""Compute median, quantile, percentile and their nan-forms. One impl serves them all."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._generated import sorting_parameters as codes
from engine._generated.sorting_parameters import LINEAR, MEDIAN, NEAREST, SLACK
from engine._ops.shape import arrays
from engine._ops.shape.arrays import FLOAT32, FLOAT64, INDEX, PASS_GRAIN
from engine._ops.sorting.rows import OPTIONS, as_rows, for_rows
from engine._parallel import pool

METHODS = (
    "inverted_cdf", "closest_observation", "lower", "higher", "nearest", "averaged_inverted_cdf", "midpoint", "linear",
    "interpolated_inverted_cdf", "hazen", "weibull", "median_unbiased", "normal_unbiased",
)  # fmt: skip
_ATEN_METHODS = ("linear", "lower", "higher", "midpoint", "nearest")
_HALF, _FALSE = planning.constant(np.array([0.5])), planning.constant(np.zeros(1, bool))

# Sizes in asv_bench/benchmarks/order.py times these.
SIFTED_ROW = 2**17  # from here on, the threads share each of a few rows, and keep no copy of it
MAX_SIFTED = 16  # more quantiles of such a row are read from the sorted row


def _declare(a: Any, axes: tuple[int, ...], keepdims: Any, out: Any, q_shape: Any, dtype: Any) -> Output:
    keeps = arguments.given(keepdims)
    shape = q_shape + tuple(1 if axis in axes else n for axis, n in enumerate(a.shape) if keeps or axis not in axes)
    given = getattr(out, "shape", ())
    if given == (1,) * (len(given) - len(shape)) + shape:  # NumPy's quantiles broadcast to `out`
        shape = given
    return Output(shape, dtype, contiguous=True)


def _axes(op: str, axis: Any, ndim: int) -> tuple[int, ...]:
    return arguments.axes(op, int(axis) if isinstance(axis, bool) else axis, ndim)


def median_meta(op: str, a: Any, axis: Any, out: Any, overwrite_input: Any, keepdims: Any) -> Declaration:
    a, out = arrays.ordered_array(op, a), out if op.startswith("nan") else None  # only those broadcast to `out`
    axes, dtype = _axes(op, axis, a.ndim), arguments.native(a.dtype) if arrays.is_float(a.dtype) else FLOAT64
    return Declaration([_declare(a, axes, keepdims, out, (), dtype)], (op, a, _HALF, None, axes, MEDIAN), "unsafe")


def _fractions(op: str, q: Any) -> Any:
    """Return q as numbers from 0 to 1, in the dtype in which NumPy has them."""
    q, whole = arrays.ordered_array(op, q), 100 if op.endswith("percentile") else 1
    if q.ndim > 2:
        raise ValueError(f"{op}: q must be a scalar or 1-D, not of shape {q.shape}")
    q = q if whole == 1 else ops.divide(q, whole, out=...)
    if isinstance(q, np.ndarray):
        status = arrays.run(op, "check_fractions", q.size, PASS_GRAIN, [arguments.contiguous(q, FLOAT64)])
        message = f"{op}: {'Percentiles' if whole > 1 else 'Quantiles'} must be in the range [0, {whole}]"
        planning.call_if(status, arguments.refuse, message)
    return q


def _weights(op: str, weights: Any, a: Any, axes: tuple[int, ...] | None) -> Any:
    """Give the weights a's number of dimensions. Those along the axes alone come in the order in which `axes` are."""
    weights = arrays.ordered_array(op, weights)
    if weights.shape == a.shape:
        return weights
    if axes is None:
        raise TypeError(f"{op}: axis must be given when a has shape {a.shape} and the weights {weights.shape}")
    if weights.shape != tuple(a.shape[axis] for axis in axes):
        raise ValueError(f"{op}: weights of shape {weights.shape} do not fit axis {axes} of shape {a.shape}")
    ascending = weights.transpose(sorted(range(len(axes)), key=axes.__getitem__))
    return ascending.reshape([length if axis in axes else 1 for axis, length in enumerate(a.shape)])


def _result_dtype(op: str, a: Any, q: Any, weak: bool, method: int) -> np.dtype[Any]:
    own = arguments.native(a.dtype)
    if method <= NEAREST or (method == LINEAR and q.dtype.kind in "iu"):
        return own
    if own.kind == "b" or not (weak or q.dtype.kind == "f"):
        raise NoKernel(f"{op}: no kernel interpolates between {a.dtype} values for q of {q.dtype}")
    if weak:
        return own if arrays.is_float(own) else FLOAT64
    return np.promote_types(FLOAT32 if own.kind == "V" else own, q.dtype)


def quantile_meta(
    op: str, a: Any, q: Any, axis: Any, out: Any, overwrite_input: Any, method: Any, keepdims: Any, weights: Any
) -> Declaration:
    a, weak, q = arrays.ordered_array(op, a), q.__class__ in (int, float), _fractions(op, q)
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"{op}: {method!r} is not a valid method; use one of {', '.join(METHODS)}")
    axes, number = _axes(op, axis, a.ndim), getattr(codes, method.upper())
    if weights is not None:
        if method != "inverted_cdf":
            raise ValueError(f"{op}: only method 'inverted_cdf' supports weights, not {method!r}")
        weights = _weights(op, weights, a, None if axis is None else axes)
    if not a.size and op.startswith("nan"):  # NumPy gives the mean, without the axes of q
        return median_meta(op, a, axes, None, overwrite_input, keepdims)
    if q.size and not all(a.shape[each] for each in axes):
        raise IndexError(f"{op}: shape {a.shape} has no values along axis {axis}")
    output = _declare(a, axes, keepdims, out, q.shape, _result_dtype(op, a, q, weak, number))
    if number == LINEAR and q.dtype.kind in "iu":  # the least or the greatest value, exactly
        number = codes.LOWER
    return Declaration([output._replace(staged=weights is not None)], (op, a, q, weights, axes, number), "unsafe")


def _merged(a: np.ndarray, axes: tuple[int, ...], order: list[int]) -> np.ndarray:
    """Return a row for each result, which holds the axes in `order`."""
    if len(axes) == 1:
        return as_rows(a, axes[0])
    kept = [axis for axis in range(a.ndim) if axis not in axes]
    return as_rows(arrays.reshaped(a.transpose(kept + order), (*(a.shape[axis] for axis in kept), -1)), len(kept))


def _sift(op: str, out: np.ndarray, row: np.ndarray, more: tuple[Any, ...], made: Any, options: Any) -> bool:
    """Find the quantiles of one long row, or return False if a sample misleads or many values are tied."""
    n, count = len(row), len(out)
    sample = int(n ** (2 / 3)) // 4
    room = int(8 * n / math.sqrt(sample))  # twice what the widest bracket should hold
    results, candidates = np.empty(count, made), planning.empty((count, room), INDEX)
    views = (results, row, *more, np.empty((count, 5), INDEX), candidates)
    steps = [("choose_brackets", 1, 1, sample), ("sift", n, PASS_GRAIN, 8192), ("conclude", count, 1, room)]
    for name, items, grain, work in steps:
        if arrays.run(op, name, items, grain, views, OPTIONS._replace(sample=sample, **options), 8 * (work + SLACK)):
            return False
    ops.copyto(out, results, "unsafe")
    return True


def _long_rows(op: str, views: tuple[Any, ...], made: Any, options: Any) -> None:
    """Share each row among the threads, unless there are many of middling length. No plan may hold that choice."""
    target, source, more = views[0], views[1], views[2:]
    if source.shape[-1] < 8 * SIFTED_ROW and source.size // source.shape[-1] >= 2 * pool.get_num_threads():
        for_rows(op, "quantile_row", views, made, **options)
        return
    for index in np.ndindex(source.shape[:-1]):
        if target.shape[-1] > MAX_SIFTED or not _sift(op, target[index], source[index], more, made, options):
            for_rows(op, "quantile_row", (target[index][None], ops.sort(source[index])[None], *more), made, **options)


def _warn_of_nans(rows: np.ndarray) -> None:
    for _ in range(rows[0]):  # once for each, as in NumPy
        arguments.warn("All-NaN slice encountered")


def quantile(out: np.ndarray, op: str, a: Any, q: Any, weights: Any, axes: tuple[int, ...], method: int) -> None:
    skip_nan = op.startswith("nan")
    if not out.size:
        return
    if not a.size:
        arguments.warn("Mean of empty slice")
        ops.divide(np.array(np.nan if skip_nan else 0.0), np.array(0.0), out=out, casting="unsafe")
        return
    order = sorted(axes, key=lambda axis: -abs(a.strides[axis]))
    source = _merged(a, axes, order)
    n, all_nan = source.shape[-1], arguments.contiguous(_FALSE, INDEX) if skip_nan else None
    target = as_rows(out.reshape(q.size, *source.shape[:-1]), 0)
    views = target, source, arrays.reshaped(arguments.contiguous(q, FLOAT64)), all_nan
    is_float32_q = q.dtype == FLOAT32 and (n <= 2**24 or weights is not None)
    options = {"method": method, "skip_nan": skip_nan, "is_float32_q": is_float32_q}
    made = FLOAT64 if method > NEAREST or arrays.is_float(a.dtype) else out.dtype if out.itemsize == 8 else INDEX
    if weights is not None:
        weighted = (*views, _merged(np.broadcast_to(weights, a.shape), axes, order))
        status = for_rows(op, "weighted_row", weighted, made, 3 * (n + SLACK), **options)
        planning.call_if(status, arguments.refuse, f"{op}: weights must be non-negative and finite, and not all zero")
    elif n >= SIFTED_ROW and (source.size == n or abs(source.strides[-1]) <= 4 * source.itemsize):
        planning.call(_long_rows, op, views, made, options)
    else:  # rows that interleave are better read in tiles
        for_rows(op, "quantile_row", views, made, **options)
    planning.call_if(all_nan, _warn_of_nans, all_nan)


def aten_quantile(op: str, x: Any, q: Any, dim: Any, keepdim: Any, *, interpolation: Any, out: Any) -> Any:
    if interpolation not in _ATEN_METHODS:
        raise ValueError(f"{op}: interpolation must be one of {_ATEN_METHODS}, not {interpolation!r}")
    x = arrays.ordered_array(op, x)
    axis = None if not x.ndim and dim in (0, -1) else dim
    return getattr(ops, op)(x, q, axis, out, method=interpolation, keepdims=keepdim)
