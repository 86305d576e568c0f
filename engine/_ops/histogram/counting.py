"""Compute bincount, histogram and histc. Each block of values has its own totals, so no sum depends on the threads."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, meta_array, planning
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._generated.histogram_parameters import EDGES, SCALED
from engine._generated.sorting_parameters import REVERSIBLE
from engine._ops.histogram import totals
from engine._ops.shape import arrays
from engine._ops.shape.arrays import FLOAT64, INDEX
from engine._ops.sorting import rows


def bincount_meta(op: str, x: Any, weights: Any, minlength: Any) -> Declaration:
    x, minlength = arguments.array(op, x), arguments.integer(op, "minlength", minlength)
    if x.dtype.kind not in "biu":
        raise NoKernel(f"bincount: x must hold integers, not {x.dtype}")
    if x.ndim != 1 or minlength < 0:
        raise ValueError(f"bincount: x must be 1-D and minlength not negative; got shape {x.shape} and {minlength}")
    if weights is not None and (weights := arrays.ordered_array(op, weights)).shape != x.shape and x.size:
        raise ValueError(f"bincount: the weights have shape {weights.shape}, but x has {x.shape}")
    if minlength >= 2**59:
        raise ValueError(f"bincount: {minlength} bins are too many")
    weights, dtype = (None, INDEX) if weights is None or not x.size else (weights, FLOAT64)
    return Declaration([Output(None, dtype)], (x, weights, minlength, dtype))


def bincount(x: np.ndarray, weights: np.ndarray | None, minlength: int, dtype: np.dtype[Any]) -> Any:
    return planning.call_for(1, totals.bincount, x, weights, minlength, dtype)


def count(op: str, out: np.ndarray, weights: Any, method: int, *axes: np.ndarray) -> None:
    """Fill `out` with totals by bin, given 1-D values and then their edges for each of its axes."""
    dtype = INDEX if weights is None else FLOAT64
    made = out if out.dtype == dtype and out.flags.c_contiguous else planning.empty(out.shape, dtype)
    planning.call(totals.fill, op, made, weights, method, axes)
    if made is not out:
        with planning.ignoring("all"):
            arrays.copy(out, made)


def span_values(op: str, edges: np.ndarray, x: np.ndarray) -> Any:
    """Space `edges` evenly over the range of a 1-D array. The status is true if that needs more care."""
    return arrays.run(op, "even_edges", 1, 1, (edges, rows.spans(op, x, REVERSIBLE), x))


def _numpy_edges(a: np.ndarray, bins: Any, bounds: Any, weights: Any = None) -> np.ndarray:
    try:
        edges = arrays.ordered_array("histogram", np.histogram_bin_edges(a, bins, bounds, weights))
    except (TypeError, ValueError) as error:
        raise type(error)(f"histogram: {error}") from None
    if np.isnan(edges).any():
        raise NoKernel("histogram: no kernel takes edges that are NaN")
    return edges


def _redo_edges(edges: np.ndarray, x: np.ndarray) -> None:
    edges[...] = _numpy_edges(x, len(edges) - 1, None)


def _even_edges(x: Any, bins: Any, bounds: Any) -> Any:
    """Return NumPy's edges for a number of bins, or a meta array for them."""
    if bounds is not None or not x.size:
        return planning.constant(_numpy_edges(np.empty(0, x.dtype), bins, bounds))
    if (number := arguments.integer("histogram", "bins", bins)) < 1:
        raise ValueError(f"histogram: `bins` must be positive, not {number}")
    dtype = arguments.native(x.dtype) if x.dtype.kind == "f" else FLOAT64
    if isinstance(x, MetaArray):
        return meta_array.from_layout((number + 1,), dtype)
    edges = planning.empty((number + 1,), dtype)
    planning.call_if(span_values("histogram", edges, x), _redo_edges, edges, x)
    return edges


def _given_edges(bins: Any) -> Any:
    if (edges := arrays.ordered_array("histogram", bins)).ndim != 1:
        raise ValueError(f"histogram: bins must be a number or 1-D, not of shape {edges.shape}")
    if edges.size < 2 or edges.dtype.kind == "b":
        raise NoKernel("histogram: no kernel takes these edges")
    if not isinstance(edges, MetaArray):
        planning.call_if(arrays.run("histogram", "check_edges", 1, 1, [edges]), _numpy_edges, np.empty(0), edges, None)
    return edges


def histogram_meta(op: str, a: Any, bins: Any, range: Any, density: Any, weights: Any) -> Declaration:
    a = arrays.ordered_array(op, a)
    if weights is not None and (weights := arrays.ordered_array(op, weights)).shape != a.shape:
        raise ValueError(f"histogram: the weights have shape {weights.shape}, but a has {a.shape}")
    is_mixed = np.ndim(bins) and {a.dtype.kind, arguments.as_array(bins).dtype.kind} == {"i", "u"}  # NumPy would round
    if a.dtype.kind == "b" or (weights is not None and weights.dtype.kind in ("b" if is_mixed else "biu")):
        raise NoKernel("histogram: no kernel takes bool values or integer weights")
    if a.dtype.kind == "V" and isinstance(a, np.ndarray):
        a = arguments.contiguous(a, arrays.FLOAT32)
    x = a.ravel("K") if weights is None and isinstance(a, np.ndarray) and a.ndim > 1 else arrays.reshaped(a)
    if isinstance(bins, str):
        arguments.need_values(op, x)
        edges = _numpy_edges(x, bins, range, weights)
    else:
        edges = _given_edges(bins) if np.ndim(bins) else _even_edges(x, bins, range)
    if not np.ndim(bins) and range is not None and x.dtype.kind in "iu" and np.abs(edges[[0, -1]]).max() >= 2**53:
        raise NoKernel("histogram: no kernel compares integers with a range that float64 rounds")
    dtype = FLOAT64 if density else INDEX if weights is None else arguments.native(weights.dtype)
    outputs = [Output((len(edges) - 1,), dtype, contiguous=True), Output(edges.shape, edges.dtype)]
    return Declaration(outputs, (x, weights, edges, bool(density)))


def _add_integer_weights(out: np.ndarray, x: np.ndarray, weights: np.ndarray, edges: np.ndarray) -> None:
    """Give NumPy the exact ranks among the edges, in the place of the values and of the edges."""
    ranks = [ops.searchsorted(edges, each) + ops.searchsorted(edges, each, "right") for each in (x, edges)]
    out[...] = np.histogram(ranks[0], ranks[1], weights=weights.ravel())[0]


def histogram(out: Any, edges_out: Any, x: Any, weights: Any, edges: Any, density: bool) -> None:
    """Count the values. Integers are compared with integer edges exactly, and all else in float64."""
    is_exact = x.dtype.kind in "iu" and edges.dtype.kind in "iu"
    wide = arguments.contiguous(edges, np.dtype(edges.dtype.kind + "8") if is_exact else FLOAT64)
    if weights is not None and weights.dtype.kind in "iu":
        planning.call(_add_integer_weights, out, x, weights, wide)
    else:
        count("histogram", out, None if weights is None else arrays.reshaped(weights), EDGES, x, wide)
    arrays.copy(edges_out, edges)
    if density:
        total = ops.sum(out)
        ops.divide(out, ops.subtract(edges_out[1:], edges_out[:-1]), out=out)
        ops.divide(out, total, out=out)


def histc_meta(op: str, x: Any, bins: Any, min: Any, max: Any) -> Declaration:
    x, bins = arrays.ordered_array(op, x), arguments.integer(op, "bins", bins)
    low, high = arguments.real(op, "min", min), arguments.real(op, "max", max)
    if bins < 1:
        raise ValueError(f"histc: bins must be positive, not {bins}")
    if not (low <= high and math.isfinite(high - low)):
        raise ValueError(f"histc: the range [{low}, {high}] must be finite and ascending")
    dtype = arguments.native(x.dtype) if arrays.is_float(x.dtype) else INDEX
    return Declaration([Output((bins,), dtype, contiguous=True)], (x, low, high))


def _widen_range(ends: np.ndarray, x: np.ndarray) -> None:
    """Put a range around values that are all equal, and refuse those whose range is not finite."""
    low, high = float(x.min()), float(x.max())
    if not math.isfinite(high - low):
        raise ValueError(f"histc: the range of the values, [{low}, {high}], is not finite")
    ends[:] = low - max(1, math.ulp(low)), high + max(1, math.ulp(low))


def histc(out: np.ndarray, x: np.ndarray, low: float, high: float) -> None:
    x, ends = x.ravel("K"), planning.constant(np.array([low, high + (low == high)]))
    if low == high and x.size:
        ends = planning.empty((2,), FLOAT64)
        planning.call_if(span_values("histc", ends, x), _widen_range, ends, x)
    count("histc", out, None, SCALED, x, ends)
