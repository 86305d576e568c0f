"""Reduce values by label. Each segment of a line has a table of its own, so no result depends on the threads."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.registry import ops
from engine._dispatch import launch
from engine._dispatch.structured import Declaration, Output
from engine._generated.agg_parameters import COUNT, MAX, MEAN, MIN, STD, SUM, VAR, Sweep
from engine._ops.agg import lines
from engine._ops.agg.lines import MIN_LINES, THREAD_WORK, TILE, ceil_div, kernel
from engine._ops.shape import arrays

# asv_bench/benchmarks/agg.py times both sides of these.
STEPS_PER_LABEL = 8  # the least in a segment, so that merging the tables costs little
MAX_TABLES = 32
CACHED_TABLE = 1 << 17  # bytes, up to which a bundle is wider than one vector
MAX_VECTOR_LABELS = 1 << 14  # with more, the table of one line at a time stays in the cache
MAX_LABELS = 1 << 48  # far beyond any memory, and small enough that no size overflows
_FIELDS = {COUNT: 1, SUM: 1, MEAN: 2, MIN: 2, MAX: 2, VAR: 3, STD: 3}  # of the states in _kernels/agg/statistics.h


def _result_dtype(statistic: int, dtype: np.dtype[Any]) -> np.dtype[Any]:
    if statistic == COUNT:
        return arrays.INDEX
    if arrays.is_float(dtype) or statistic in (MEAN, VAR, STD):
        return lines.float_dtype(dtype)
    if statistic == SUM:
        return np.dtype(np.uint64) if dtype.kind == "u" else arrays.INDEX
    return np.dtype(np.int32) if dtype.kind == "b" else arguments.native(dtype)


def group_meta(op: str, values: Any, labels: Any, num_labels: Any, axis: Any, ddof: Any = 0) -> Declaration:
    values, labels = arrays.ordered_array(op, values), arguments.array(op, labels)
    if labels.dtype.kind not in "iu" or not np.can_cast(labels.dtype, arrays.INDEX):
        raise TypeError(f"{op}: labels must be integers that fit int64, not {labels.dtype}")
    axes = arguments.axes(op, axis, values.ndim)
    if labels.shape != (reduced := tuple(values.shape[each] for each in axes)):
        raise ValueError(f"{op}: the labels have shape {labels.shape}, but the axes to reduce have {reduced}")
    if num_labels is None:
        arguments.need_values(op, labels)
        num_labels = max(int(ops.max(labels)) + 1, 0) if labels.size else 0
    groups = arguments.integer(op, "num_labels", num_labels)
    if not 0 <= groups < MAX_LABELS:
        raise ValueError(f"{op}: the number of labels must be from 0 to {MAX_LABELS - 1}, not {groups}")
    kept = [each for each in range(values.ndim) if each not in axes]
    statistic, values = lines.STATISTICS[op.removeprefix("group_nan")], values.transpose([*kept, *axes])
    shape, dtype = (*values.shape[: len(kept)], groups), _result_dtype(statistic, values.dtype)
    output = Output(shape, dtype, staged=True)
    return Declaration([output], (op, statistic, values, labels, arguments.real(op, "ddof", ddof)))


def _refuse_labels(op: str, labels: np.ndarray, groups: int) -> None:
    raise ValueError(f"{op}: num_labels is {groups}, so the label {labels.max()} is out of range")


def group(out: Any, op: str, statistic: int, values: Any, labels: Any, ddof: float) -> None:
    *kept, groups = out.shape
    if not math.prod(kept):
        return
    steps, flat = labels.size, arrays.reshaped(labels)
    values = arrays.reshaped(values, (*kept, steps))
    values, out, spread = lines.as_lines(values, out, np.broadcast_to(flat, values.shape))
    lane_bytes = 8 * _FIELDS[statistic] * (groups + 1)
    is_exact = statistic != COUNT and out.dtype.kind in "iu"
    is_scalar = is_exact or values.shape[-2] < MIN_LINES or groups > MAX_VECTOR_LABELS
    width = 1 if is_scalar else lines.bundle_width(values, CACHED_TABLE // lane_bytes)
    bundles, rows = lines.count_bundles(values, width), TILE // width
    most = min(steps // max(THREAD_WORK // width, STEPS_PER_LABEL * groups), MAX_TABLES // bundles)
    segments = 1 << max(most.bit_length() - 1, 0)  # a power of two, which the usual thread counts share evenly
    segment, items = ceil_div(steps, segments), bundles * segments
    sweep = Sweep(statistic, width, False, segment, segments, rows, groups, 0, ddof, 0)

    table_bytes, scratch = lane_bytes * width, 3 * 8 * rows * width
    tables = planning.empty((items, 8 * ceil_div(table_bytes, 64) + 8), arrays.FLOAT64) if segments > 1 else None
    views, grain = (out, values, spread, tables), THREAD_WORK // (width * (segment + groups + 1))
    status = launch.run(
        op, kernel("groups"), items, grain, views, sweep, scratch=scratch + table_bytes * (segments == 1)
    )
    planning.call_if(status, _refuse_labels, op, flat, groups)
    if segments > 1:
        launch.run(
            op, kernel("merge_groups"), items, THREAD_WORK // (width * (groups + 1)), views, sweep, scratch=scratch
        )
