"""Compute moving windows, exponential means and fills. `_kernels/agg/windows.h` has the method."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.registry import ops
from engine._dispatch import launch
from engine._dispatch.structured import Declaration, Output, memory_order
from engine._generated.agg_parameters import EXP_MEAN, FILL, MAX_FIELDS, MEDIAN, Sweep
from engine._ops.agg import lines
from engine._ops.agg.lines import MIN_BUNDLES, MIN_LINES, THREAD_WORK, TILE, ceil_div, kernel
from engine._ops.shape import arrays

# asv_bench/benchmarks/agg.py times both sides of these.
MAX_TILED_WINDOW = 512  # a longer window takes one more pass, over pieces of the lines
PIECE = 120  # steps; a power of two would put the lanes in few sets of the cache
MAX_SORTED_VECTORS = 12  # a median's window goes into heaps if it is longer than this many vectors
SEGMENT, SEGMENT_WINDOWS = 4096, 8  # a segment's least steps and windows, since it reads one more window first
MIN_LONG_VECTORS = 2  # fewer vectors of long lines than this are cut into segments, as one series is
MIN_ROWS = 16  # of a tile


def _one_axis(op: str, axis: Any, ndim: int) -> int:
    if isinstance(axis, tuple | list):
        if len(axis) != 1:
            raise ValueError(f"{op}: give exactly one axis, not {axis}")
        (axis,) = axis
    return arguments.axis(op, axis, ndim)


def _like(a: Any, dtype: np.dtype[Any]) -> list[Output]:
    return [Output(a.shape, dtype, order=memory_order(a.shape, a.strides))]


def _is_in_pieces(statistic: int, window: int) -> bool:
    return statistic != MEDIAN and window > MAX_TILED_WINDOW


def _are_few(values: Any, block: int) -> bool:
    """Return whether segments of whole blocks would fill the lanes better than the lines do."""
    lanes, (count, steps) = kernel("lanes"), values.shape[-2:]
    if count < MIN_LINES:
        return bool(count < ceil_div(steps, block) and steps > MIN_ROWS)
    is_long = steps >= lanes * SEGMENT_WINDOWS * max(block, PIECE)
    return bool(is_long and count < MIN_LONG_VECTORS * lanes and not lines.lie_side_by_side(values))


def _cut(values: Any, statistic: int, window: int) -> tuple[int, bool, int]:
    """Return a bundle's width, whether its lanes are segments of one line, and the steps in a segment."""
    lanes, blocks = kernel("lanes"), ceil_div(values.shape[-1], window)
    least = max(ceil_div(SEGMENT, window), SEGMENT_WINDOWS)
    if _is_in_pieces(statistic, window):
        along = _are_few(values, PIECE)
        return lanes if along else lines.bundle_width(values, 8 * TILE // PIECE), along, PIECE
    if statistic == MEDIAN and window > MAX_SORTED_VECTORS * lanes:
        width = 1
    elif _are_few(values, window):
        segments = lanes * ceil_div(blocks, lanes * least)
        return lanes, True, window * (ceil_div(blocks, segments) | 1)  # an odd number spreads the lanes over the cache
    else:
        width = lanes if statistic == MEDIAN else lines.bundle_width(values, 8 * TILE // window)
    is_shared = lines.count_bundles(values, width) >= MIN_BUNDLES
    return width, False, window * ceil_div(blocks, 1 if is_shared else max(blocks // least, 1))


def _sweep(
    op: str, statistic: int, axis: int, views: list[Any], window: int, least: float, ddof: float = 0, alpha: float = 0
) -> None:
    """Fill the first view from the values in the second, and from the smoothing factors in a third."""
    if not views[0].size:
        return
    order = [*range(axis), *range(axis + 1, views[0].ndim), axis]
    out, values, factors, *_ = *lines.as_lines(*[x.transpose(order) for x in views]), None
    width, along, segment = _cut(values, statistic, window)
    steps = values.shape[-1]
    count, segments = values.size // steps, ceil_div(steps, segment)
    items = count * ceil_div(segments, width) if along else lines.count_bundles(values, width) * segments
    is_in_pieces = _is_in_pieces(statistic, window)
    rows = PIECE if is_in_pieces else min(max(TILE // width, MIN_ROWS), segment)
    if width == 1:
        state_bytes = 8 * (3 * window + 4)
    else:
        rows = rows if is_in_pieces else window * ceil_div(rows, window)
        state_bytes = 8 * MAX_FIELDS * (kernel("lanes") * min(rows, window) + width)
    sweep = Sweep(statistic, width, along, segment, segments, rows, window, least, ddof, alpha)

    def run(target: Any, carries: Any) -> None:
        grain, scratch = THREAD_WORK // (width * segment), 3 * 8 * rows * width + state_bytes
        launch.run(op, kernel("windows"), items, grain, (target, values, factors, carries), sweep, scratch=scratch)

    carries = None
    if is_in_pieces or (statistic in (EXP_MEAN, FILL) and segments > 1):
        carries = planning.empty((count, segments, MAX_FIELDS), arrays.FLOAT64)
        run(None, carries)
        launch.run(op, kernel("link_lines"), count, THREAD_WORK // segments, (carries,), sweep)
    run(out, carries)


def move_meta(op: str, a: Any, window: Any, min_count: Any, axis: Any, ddof: Any = 0) -> Declaration:
    a, window = arrays.ordered_array(op, a), arguments.integer(op, "window", window)
    axis = _one_axis(op, axis, a.ndim)
    if not 0 < window <= a.shape[axis]:
        raise ValueError(f"{op}: window must be from 1 to the axis' length, {a.shape[axis]}, not {window}")
    least = window if min_count is None else arguments.integer(op, "min_count", min_count)
    if not 0 <= least <= window:
        raise ValueError(f"{op}: min_count must be from 0 to the window, {window}, not {least}")
    return Declaration(
        _like(a, lines.float_dtype(a.dtype)), (op, a, axis, window, least, arguments.real(op, "ddof", ddof))
    )


def move(out: Any, op: str, a: Any, axis: int, window: int, least: int, ddof: float) -> None:
    _sweep(op, lines.STATISTICS[op.removeprefix("move_")], axis, [out, a], window, least, ddof)


def _check_alpha(op: str, alpha: Any) -> None:
    if not 0 <= alpha <= 1:
        raise ValueError(f"{op}: alpha must be from 0 to 1, not {alpha}")


def exp_mean_meta(op: str, a: Any, alpha: Any, min_weight: Any, axis: Any) -> Declaration:
    a, least = arrays.ordered_array(op, a), arguments.real(op, "min_weight", min_weight)
    axis = _one_axis(op, axis, a.ndim)
    if type(alpha) in arguments.SCALARS:
        _check_alpha(op, alpha := arguments.real(op, "alpha", alpha))
    else:
        alpha = arrays.ordered_array(op, alpha)
        if alpha.shape not in ((), (a.shape[axis],), a.shape):
            raise ValueError(f"{op}: alpha has shape {alpha.shape}, which is neither {a.shape} nor that of axis {axis}")
    return Declaration(_like(a, lines.float_dtype(a.dtype)), (op, a, axis, alpha, least))


def exp_mean(out: Any, op: str, a: Any, axis: int, alpha: Any, least: float) -> None:
    if isinstance(alpha, float):
        _sweep(op, EXP_MEAN, axis, [out, a], 1, least, alpha=alpha)
        return
    if not alpha.ndim:  # such as a NumPy scalar, whose value no plan depends on
        planning.call_if(ops.not_equal(ops.clip(alpha, 0, 1), alpha), _check_alpha, op, alpha)
    elif alpha.ndim == 1:
        alpha = alpha[(slice(None), *[None] * (a.ndim - 1 - axis))]
    _sweep(op, EXP_MEAN, axis, [out, a, np.broadcast_to(alpha, a.shape)], 1, least)


def fill_meta(op: str, arr: Any, limit: Any, axis: Any) -> Declaration:
    arr = arrays.ordered_array(op, arr)
    axis = _one_axis(op, axis, arr.ndim)
    limit = arr.shape[axis] if limit is None else arguments.integer(op, "limit", limit)
    if limit < 0:
        raise ValueError(f"{op}: limit must not be negative, but is {limit}")
    return Declaration(_like(arr, arguments.native(arr.dtype)), (op, arr, axis, min(limit, arr.shape[axis])))


def fill(out: Any, op: str, arr: Any, axis: int, limit: int) -> None:
    if not arrays.is_float(arr.dtype):
        arrays.copy(out, arr)
        return
    direction = (*[slice(None)] * axis, slice(None, None, -1 if op == "bfill" else 1))
    _sweep(op, FILL, axis, [out[direction], arr[direction]], 1, limit)
