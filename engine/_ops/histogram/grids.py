"""Compute histogram2d and histogramdd: find the edges along each axis, and count in the grid of their bins."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from engine._core import arguments, meta_array, planning
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray, holds_meta
from engine._core.registry import ops
from engine._generated.histogram_parameters import EDGES, MAX_AXES
from engine._ops.histogram.counting import count, span_values
from engine._ops.shape import arrays
from engine._ops.shape.arrays import FLOAT64
from engine._ops.sorting.runs import real_array

MAX_CELLS = 2**56  # NumPy refuses a larger grid, in one way or another


def _has_length(value: Any) -> bool:
    return isinstance(value, list | tuple) or bool(getattr(value, "ndim", 0))


def _numpy_edges(op: str, values: np.ndarray, bins: int, bounds: Any = None) -> np.ndarray:
    """Return the edges that NumPy puts over a range, or without one over the range of a few values."""
    with arguments.errors_named(op):
        edges = np.histogramdd(values[:, None], [bins], [bounds])[1][0]
    if not (edges.dtype.kind == "f" and edges.itemsize <= 8 and (edges[:-1] <= edges[1:]).all()):
        raise NoKernel(f"{op}: no kernel takes the edges of this range")
    return edges


def _redo_edges(op: str, edges: np.ndarray, x: np.ndarray, dtype: np.dtype[Any]) -> None:
    edges[...] = _numpy_edges(op, np.array([ops.min(x), ops.max(x)]).astype(dtype), len(edges) - 1)


def _even_edges(op: str, x: Any, dtype: np.dtype[Any], bins: int, bounds: Any) -> Any:
    """Return a new array of edges for a number of bins along an axis, whose values NumPy would cast to `dtype`."""
    is_fixed = bounds is not None or not x.size
    fixed = planning.constant(_numpy_edges(op, np.empty(0, dtype), bins, bounds)) if is_fixed else None
    edges_dtype = fixed.dtype if fixed is not None else dtype if dtype.kind == "f" else FLOAT64
    if isinstance(x, MetaArray):
        return meta_array.from_layout((bins + 1,), edges_dtype)
    edges = planning.empty((bins + 1,), edges_dtype)
    if fixed is None:
        planning.call_if(span_values(op, edges, x), _redo_edges, op, edges, x, dtype)
    else:
        arrays.copy(edges, fixed)
    return edges


def _refuse_edges(op: str, edges: np.ndarray) -> None:
    if np.isnan(edges).any():
        raise NoKernel(f"{op}: no kernel takes edges that are NaN")
    raise ValueError(f"{op}: the edges of bins must be monotonically increasing")


def _given_edges(op: str, bins: Any) -> Any:
    """Return edges as the array that they are, as NumPy does, or as a new one."""
    edges = real_array(op, bins)
    if edges.ndim != 1:
        raise ValueError(f"{op}: the bins of an axis must be a number or 1-D, not of shape {edges.shape}")
    if edges.size < 2 or edges.dtype.kind == "b":
        raise NoKernel(f"{op}: no kernel takes these edges")
    if not isinstance(edges, MetaArray):
        planning.call_if(arrays.run(op, "check_edges", 1, 1, [edges]), _refuse_edges, op, edges)
    return edges


def _edges(op: str, x: Any, dtype: np.dtype[Any], bins: Any, bounds: Any) -> Any:
    if not isinstance(bins, int | np.integer):
        if not _has_length(bins):
            raise NoKernel(f"{op}: the bins of an axis must be an integer or an array")
        return _given_edges(op, bins)
    if (number := operator.index(bins)) < 1:
        raise ValueError(f"{op}: the number of bins must be positive, not {number}")
    return _even_edges(op, x, dtype, number, bounds)


def _rows(value: Any) -> list[Any]:
    """Return the entries of a sequence or the rows of an array. Unlike iteration, this reads no placeholder's data."""
    return [value[index] for index in range(len(value))]


def _per_axis(op: str, name: str, value: Any, axes: int) -> list[Any]:
    if len(value) != axes:
        raise ValueError(f"{op}: {name} must have an entry for each of the {axes} dimensions, not {len(value)}")
    # The parser turns a list into one array, so its entries may have lost their dtypes. Iterating gives up the plan.
    return [*value] if isinstance(value, list) else _rows(value)


def _compared(op: str, dtype: np.dtype[Any], edges: np.ndarray) -> np.ndarray:
    """Return edges in the dtype of 8 bytes in which NumPy would compare them with values of `dtype`."""
    common = np.promote_types(dtype, edges.dtype)
    if common.kind == "f" and "f" not in (dtype.kind, edges.dtype.kind):
        raise NoKernel(f"{op}: no kernel compares {dtype} with {edges.dtype}")
    return arguments.contiguous(edges, np.dtype(common.kind + "8"))


def _histogram(
    op: str, columns: list[Any], bins: Any, bounds: Any, density: Any, weights: Any
) -> tuple[Any, list[Any]]:
    """Count points that have a 1-D array of coordinates for each axis. `bins` has an entry for each axis or for all."""
    axes = len(columns)
    bins = _per_axis(op, "bins", bins, axes) if _has_length(bins) else [bins] * axes
    if not 0 < axes <= MAX_AXES or (dtype := np.result_type(*[x.dtype for x in columns])).kind == "b":
        raise NoKernel(f"{op}: no kernel takes bool values, or {axes} dimensions")
    if weights is not None and (weights := real_array(op, weights)).shape != columns[0].shape:
        error = ValueError if columns[0].size else NoKernel  # without points, NumPy ignores the weights
        raise error(f"{op}: the weights have shape {weights.shape}, but there are {len(columns[0])} points")
    bounds = [None] * axes if bounds is None else _per_axis(op, "range", bounds, axes)
    if is_meta := holds_meta((columns, bins, weights)):
        columns = [meta_array.from_layout(x.shape, x.dtype) for x in columns]
    edges = [_edges(op, x, dtype, *how) for x, *how in zip(columns, bins, bounds, strict=True)]
    # NumPy's result is the inside of an array with a bin for outliers at each end of each axis.
    padded, inside = tuple([len(each) + 1 for each in edges]), (slice(1, -1),) * axes
    if math.prod(padded) > MAX_CELLS:
        raise ValueError(f"{op}: a grid of {[length - 2 for length in padded]} bins is too large")
    if is_meta:
        totals: Any = meta_array.from_layout(padded, FLOAT64)[inside]
    else:
        pairs = [part for x, each in zip(columns, edges, strict=True) for part in (x, _compared(op, dtype, each))]
        whole = planning.empty(padded, FLOAT64)
        whole[...] = 0
        count(op, totals := whole[inside], weights, EDGES, *pairs)
    return _density(totals, edges) if density else totals, edges


def _density(totals: Any, edges: list[Any]) -> Any:
    total = ops.sum(totals)
    for axis, each in enumerate(edges):
        widths = ops.subtract(each[1:], each[:-1])
        totals = ops.divide(totals, widths.reshape(-1, *[1] * (len(edges) - 1 - axis)))
    return ops.divide(totals, total, out=totals)


def histogramdd(op: str, sample: Any, bins: Any, range: Any, density: Any, weights: Any) -> Any:
    """Count the rows of a matrix. A sequence has a row for each dimension instead, and a vector is one dimension."""
    if type(sample) in (list, tuple) and sample and _has_length(sample[0]):
        columns = [real_array(op, each) for each in sample]
    else:
        array = real_array(op, sample)
        if array.ndim > 2:
            raise ValueError(f"{op}: the sample must have 1 or 2 dimensions, not shape {array.shape}")
        if not (hasattr(sample, "shape") or isinstance(sample, list | tuple)):
            raise NoKernel(f"{op}: no kernel takes a {sample.__class__.__name__} as the sample")
        rows = (
            array.reshape(1, array.size) if array.ndim < 2 else array if isinstance(sample, list | tuple) else array.T
        )
        if len(rows) > MAX_AXES:
            raise NoKernel(f"{op}: no kernel takes {len(rows)} dimensions")
        columns = _rows(rows)
    if any(x.ndim != 1 or x.shape != columns[0].shape for x in columns):
        raise NoKernel(f"{op}: the coordinates must be 1-D and of one length")
    return _histogram(op, columns, bins, range, density, weights)


def histogram2d(op: str, x: Any, y: Any, bins: Any, range: Any, density: Any, weights: Any) -> Any:
    x, y = real_array(op, x), real_array(op, y)
    if not x.ndim or not y.ndim:
        raise TypeError(f"{op}: x and y must be 1-D, not 0-d")
    if x.ndim != 1 or x.shape != y.shape:
        raise ValueError(f"{op}: x and y must be 1-D and of the same length, not of shapes {x.shape} and {y.shape}")
    if _has_length(bins) and len(bins) not in (1, 2):  # the edges for both axes
        bins = [arguments.as_array(bins)] * 2
    totals, edges = _histogram(op, [x, y], bins, range, density, weights)
    return totals, *edges
