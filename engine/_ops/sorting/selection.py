"""Pick values along an axis and say where they were, as ATen does. A kernel finds the indices; a gather follows."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, meta_array, planning
from engine._core.registry import ops
from engine._core.results import ValuesAndIndices
from engine._dispatch.structured import Declaration, Output
from engine._generated import sorting_parameters as codes
from engine._generated.sorting_parameters import ASCENDING, DESCENDING, SLACK
from engine._ops.indexing.gathers import fill_along
from engine._ops.shape import arrays
from engine._ops.shape.arrays import INDEX
from engine._ops.sorting import ranges, sorting
from engine._ops.sorting.rows import OPTIONS, as_rows, for_rows

# LongTopk in asv_bench/benchmarks/order.py times these.
TOPK_PIECE, MAX_TOPK_PIECES = 2**17, 32  # the threads share one row that makes two pieces of this many elements or more
MAX_PIECE_PICKS = 128  # for a greater k, they sift the row instead
TOPK_SAMPLE = 4096


def _along(op: str, x: Any, dim: Any, axis: Any) -> tuple[Any, int, int]:
    """Return the array, the axis and its length. As in ATen, a 0-d array counts as a row of one element."""
    x = arrays.ordered_array(op, x)
    axis = arguments.axis(op, arguments.either(op, -1, dim=dim, axis=axis), max(x.ndim, 1))
    return x, axis, x.shape[axis] if x.ndim else 1


def _declare(x: Any, axis: int, lengths: tuple[int, ...], *more: Any) -> Declaration:
    shape = (*x.shape[:axis], *lengths, *x.shape[axis + 1 :]) if x.ndim else ()
    outputs = [Output(shape, x.dtype, contiguous=True), Output(shape, INDEX)]
    return Declaration(outputs, (x if x.ndim else x.reshape(1), axis, *more), pack=ValuesAndIndices)


def _declare_one(op: str, x: Any, axis: int, keepdim: Any, keepdims: Any, rank: int = 0) -> Declaration:
    if x.ndim and not x.shape[axis]:
        raise ValueError(f"{op}: axis {axis} of shape {x.shape} is empty")
    keep = arguments.either(op, False, keepdim=keepdim, keepdims=keepdims)
    return _declare(x, axis, (1,) if keep else (), op, rank)


def _pick_in_rows(target: np.ndarray, source: np.ndarray, op: str, rank: int) -> None:
    for_rows(op, "mode_row" if op == "mode" else "rank_row", (target, source), rank=rank)


def pick_one(values: np.ndarray, indices: np.ndarray, x: np.ndarray, axis: int, op: str, rank: int) -> None:
    if values.ndim < x.ndim:
        kept = (*[slice(None)] * axis, None, ...)
        values, indices = values[kept], indices[kept]
    shared = ranges.find_mode if op == "mode" else ranges.find_rank
    ranges.select(_pick_in_rows, shared, as_rows(indices, axis), as_rows(x, axis), op, rank)
    fill_along(op, values, x, indices, axis)


def kthvalue_meta(x: Any, k: Any, dim: Any, keepdim: Any, axis: Any, keepdims: Any) -> Declaration:
    x, axis, n = _along("kthvalue", x, dim, axis)
    k = arguments.integer("kthvalue", "k", k)
    if not 1 <= k <= n:
        raise ValueError(f"kthvalue: k must be from 1 to {n}, the length of the axis, not {k}")
    return _declare_one("kthvalue", x, axis, keepdim, keepdims, k - 1)


def mode_meta(x: Any, dim: Any, keepdim: Any, axis: Any, keepdims: Any) -> Declaration:
    return _declare_one("mode", *_along("mode", x, dim, axis)[:2], keepdim, keepdims)


def lower_median_meta(x: Any, dim: Any, keepdim: Any, skip_nan: bool) -> Declaration:
    op, rank = ("nanmedian", codes.LOWER_NANMEDIAN) if skip_nan else ("median", codes.LOWER_MEDIAN)
    return _declare_one(op, *_along(op, x, dim, None)[:2], keepdim, None, rank)


def aten_median(op: str, x: Any, dim: Any, keepdim: Any, *, out: Any) -> Any:
    if dim is not None:
        return ops._lower_median(x, dim, keepdim, op == "nanmedian", out=out)
    x = arrays.reshaped(arrays.ordered_array(op, x))
    if not x.size and arrays.is_float(x.dtype):
        x = np.full(1, np.nan, x.dtype) if isinstance(x, np.ndarray) else meta_array.from_layout((1,), x.dtype)
    return ops._lower_median(x, 0, False, op == "nanmedian", out=(out, None)).values


def topk_meta(x: Any, k: Any, dim: Any, largest: Any, sorted: Any, axis: Any) -> Declaration:
    x, axis, n = _along("topk", x, dim, axis)
    k = arguments.integer("topk", "k", k)
    if not 0 <= k <= n:
        raise ValueError(f"topk: k must be from 0 to {n}, the length of the axis, not {k}")
    return _declare(x, axis, (k,), DESCENDING if largest else ASCENDING)


def aten_sort_meta(x: Any, dim: Any, descending: Any, stable: Any) -> Declaration:
    x, axis, n = _along("sort", x, dim, None)
    return _declare(x, axis, (n,), DESCENDING if descending else ASCENDING)


def _room(k: int, n: int) -> tuple[int, int]:
    """Return the room that `topk_row` needs for candidates, and all the int64 elements that it works in."""
    room = min(2 * k, n) + codes.SORTED_WHOLE + SLACK
    return room, 3 * (room + SLACK)


def _topk_rows(target: np.ndarray, source: np.ndarray, style: int) -> None:
    room, work = _room(target.shape[-1], source.shape[-1])
    for_rows("topk", "topk_row", (target, source), work=work, style=style, room=room)


def _topk_sifted(out: np.ndarray, row: np.ndarray, style: int) -> None:
    """Share one row among the threads: sort what beats a sampled bound, unless that is too little or too much."""
    k, sample = len(out), ops.sort(row[:: len(row) // TOPK_SAMPLE | 1])
    expected = k * len(sample) / len(row)
    place = min(int(expected + 4 * math.sqrt(expected)) + 4, len(sample) - 1)
    kept = ops.logical_not(ops.less(row, sample[~place])) if style == DESCENDING else ops.less_equal(row, sample[place])
    positions = ops.flatnonzero(kept)
    if not k <= len(positions) <= 2 * (place + 1) * len(row) // len(sample):
        _topk_rows(out[None], row[None], style)
        return
    order = planning.empty(positions.shape, INDEX)
    sorting.argsort(order, ops.take(row, positions), 0, style)
    arrays.copy(out, ops.take(positions, order[:k]))


def _topk_in_pieces(out: np.ndarray, row: np.ndarray, style: int) -> None:
    """Share one row among the threads: find the best of each piece, and then the best of those.

    Equal candidates are in the order of their positions, so the earliest still win.
    """
    k, n = len(out), len(row)
    count = min(n // TOPK_PIECE, MAX_TOPK_PIECES)
    row, (room, work) = arguments.contiguous(row, arguments.native(row.dtype)), _room(k, n)
    positions, best = planning.empty((count * k,), INDEX), planning.empty((k,), INDEX)
    candidates, options = planning.empty((count * k,), row.dtype), OPTIONS._replace(style=style, room=room)
    arrays.run("topk", "topk_pieces", count, 1, (positions.reshape(count, k), row), options, 8 * work)
    fill_along("topk", candidates, row, positions, 0)
    _topk_rows(best[None], candidates[None], style)
    arrays.copy(out, ops.take(positions, best))


def pick_first(values: np.ndarray, indices: np.ndarray, x: np.ndarray, axis: int, style: int) -> None:
    """Fill the outputs with as much of the start of each sorted row as they hold."""
    if not values.ndim:
        values, indices = values[None], indices[None]
    if indices.shape[axis] == x.shape[axis]:
        sorting.argsort(indices, x, axis, style)
    elif not indices.size or not x.size == x.shape[axis] >= 2 * TOPK_PIECE:
        _topk_rows(as_rows(indices, axis), as_rows(x, axis), style)
    elif indices.size <= MAX_PIECE_PICKS:
        _topk_in_pieces(as_rows(indices, axis)[0], as_rows(x, axis)[0], style)
    else:
        planning.call(_topk_sifted, as_rows(indices, axis)[0], as_rows(x, axis)[0], style)
    fill_along("topk", values, x, indices, axis)
