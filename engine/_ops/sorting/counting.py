"""bincount, histogram and histc. Each block of values has totals of its own, so no sum depends on the threads."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, meta_array, planning
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray
from engine._dispatch.structured import Declaration, Output
from engine._ops.sorting import arrays, drivers
from engine._ops.sorting.arrays import FLOAT64, INDEX

_ITSELF, _SCALED, _EVEN_EDGES, _ANY_EDGES = range(4)  # as in _codes.pxd


def _count(op: str, out: np.ndarray, x: Any, weights: Any, binning: int, edges: Any, low: float, high: float) -> None:
    dtype = INDEX if weights is None else FLOAT64
    totals = out if out.dtype == dtype and out.flags.carray else planning.empty(out.shape, dtype)
    drivers.fill_counts(op, totals, x, weights, binning, edges, low, high)
    if totals is not out:
        with np.errstate(all="ignore"):
            out[...] = totals


def bincount_meta(x: Any, weights: Any, minlength: Any) -> Declaration:
    x, minlength = arguments.array("bincount", x), arguments.integer("bincount", "minlength", minlength)
    if x.dtype.kind not in "biu":
        raise NoKernel(f"bincount: x must hold integers, not {x.dtype}")
    if x.ndim != 1 or minlength < 0:
        raise ValueError(f"bincount: x must be 1-D and minlength not negative; got shape {x.shape} and {minlength}")
    if weights is not None and (weights := arrays.ordered_array("bincount", weights)).shape != x.shape and x.size:
        raise ValueError(f"bincount: the weights have shape {weights.shape}, but x has {x.shape}")
    arguments.need_values("bincount", x)
    signed = x.view(x.dtype.str.replace("u", "i")) if x.itemsize == 8 else x
    low, high = drivers.spans("bincount", signed)[:2] if x.size else (0, -1)
    if low < 0:
        raise ValueError(f"bincount: x must have no negative elements, but holds {low}")
    if max(high, minlength) >= 2**59:
        raise ValueError(f"bincount: {max(high + 1, minlength)} bins are too many")
    dtype = INDEX if weights is None or not x.size else FLOAT64
    return Declaration([Output((max(high + 1, minlength),), dtype, contiguous=True)], (x, weights if x.size else None))


def bincount(out: np.ndarray, x: np.ndarray, weights: np.ndarray | None) -> None:
    _count("bincount", out, x, weights, _ITSELF, None, 0, 0)


def _described_edges(a: Any, bins: Any, bounds: Any) -> Any:
    if isinstance(bins, str):
        arguments.need_values("histogram", a)
    like = bins if isinstance(bins, MetaArray) else np.histogram_bin_edges(np.empty(0, a.dtype), bins, bounds)
    if like.ndim != 1:
        raise ValueError(f"histogram: bins must be a number or 1-D, not of shape {like.shape}")
    return meta_array.from_layout(like.shape, like.dtype)


def histogram_meta(a: Any, bins: Any, range: Any, density: Any, weights: Any) -> Declaration:
    """The edges are NumPy's. Where they depend on values, only a call with data finds them."""
    a = arrays.ordered_array("histogram", a)
    if weights is not None and (weights := arrays.ordered_array("histogram", weights)).shape != a.shape:
        raise ValueError(f"histogram: the weights have shape {weights.shape}, but a has {a.shape}")
    if a.dtype.kind == "b" or (weights is not None and not arrays.is_float(weights.dtype)):
        raise NoKernel("histogram: no kernel takes bool values or integer weights")
    if a.dtype.kind == "V" and isinstance(a, np.ndarray):
        a = arrays.dense_as(a, arrays.FLOAT32)
    if isinstance(a, MetaArray) or isinstance(bins, MetaArray):
        edges = _described_edges(a, bins, range)
    else:
        try:
            edges = np.histogram_bin_edges(a, bins, range, weights if isinstance(bins, str) else None)
        except (TypeError, ValueError) as error:
            raise type(error)(f"histogram: {error}") from None
        edges = arrays.ordered_array("histogram", edges)
        inexact = edges.dtype.kind in "iu" and edges.size and max(-int(edges[0]), int(edges[-1])) >= 2**53
        if edges.size < 2 or inexact or np.isnan(edges).any():
            raise NoKernel("histogram: no kernel takes these edges")
    dtype = FLOAT64 if density else INDEX if weights is None else arguments.native(weights.dtype)
    outputs = [Output((len(edges) - 1,), dtype), Output(edges.shape, edges.dtype)]
    is_even = isinstance(bins, str | int | np.integer)
    return Declaration(outputs, (a, weights, edges, is_even, bool(density)))


def histogram(
    out: np.ndarray, edges_out: np.ndarray, a: Any, weights: Any, edges: Any, even: bool, density: bool
) -> None:
    x, wide = a.ravel("K") if weights is None else arrays.flat(a), arrays.dense_as(edges, FLOAT64)
    weights = None if weights is None else arrays.flat(weights)
    low, high = wide[[0, -1]].tolist()
    even = even and 0 < len(out) / (high - low) < math.inf  # or the first guess at a bin could be far off
    _count("histogram", out, x, weights, _EVEN_EDGES if even else _ANY_EDGES, wide, low, high)
    edges_out[...] = edges
    if density:
        out[...] = out / np.diff(edges).astype(FLOAT64) / out.sum()


def histc_meta(x: Any, bins: Any, min: Any, max: Any) -> Declaration:
    x, bins = arrays.ordered_array("histc", x), arguments.integer("histc", "bins", bins)
    low, high = arguments.real("histc", "min", min), arguments.real("histc", "max", max)
    if bins < 1:
        raise ValueError(f"histc: bins must be positive, not {bins}")
    if not (low <= high and math.isfinite(high - low)):
        raise ValueError(f"histc: the range [{low}, {high}] must be finite and ascending")
    return Declaration(
        [Output((bins,), arguments.native(x.dtype) if arrays.is_float(x.dtype) else INDEX)], (x, low, high)
    )


def histc(out: np.ndarray, x: np.ndarray, low: float, high: float) -> None:
    if low == high and x.size:
        low, high = float(x.min()), float(x.max())
        if not math.isfinite(high - low):
            raise ValueError(f"histc: the range of the values, [{low}, {high}], is not finite")
    if low == high:
        margin = max(1, math.ulp(low))
        low, high = low - margin, high + margin
    _count("histc", out, x.ravel("K"), None, _SCALED, None, low, high)
