"""View arrays as lines along their last axis, for the kernels of windows and groups."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments
from engine._dispatch import launch
from engine._generated import agg_parameters
from engine._ops.shape import arrays

# asv_bench/benchmarks/agg.py times both sides of these.
THREAD_WORK = 16384  # the fewest values that are worth a thread
TILE = 2048  # values, which fill half of a small L1 cache
MAX_WIDTH = 256  # lanes. Lines that lie side by side are read in runs this long, which the prefetcher can follow.
MIN_LINES = 8  # that are worth a vector's lanes
MIN_BUNDLES = 4  # with fewer, lines are cut into segments for the threads
STATISTICS = {
    name: getattr(agg_parameters, name.upper())
    for name in ("count", "sum", "mean", "var", "std", "min", "max", "median")
}


def kernel(name: str) -> int:
    return launch.kernel("aggregates", name)


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def float_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return arguments.native(dtype) if arrays.is_float(dtype) else arrays.FLOAT64


def as_lines(*views: Any) -> list[Any]:
    """Return arrays that differ only in their last axis with the shape (..., lines, steps), without a copy.

    The other axes are merged where all arrays allow it. `lines` is the innermost in the first array's memory, or the
    longest if that one is short.
    """
    last = views[0].ndim - 1
    order = sorted(range(last), key=lambda axis: -abs(views[0].strides[axis]))
    shape: list[int] = []
    outer = None
    for axis in order:
        if (length := views[0].shape[axis]) > 1:
            merges = outer is not None and all(x.strides[outer] == length * x.strides[axis] for x in views)
            shape.append(shape.pop() * length if merges else length)
            outer = axis
    shape = shape or [1]
    lines = len(shape) - 1 if shape[-1] >= MIN_LINES else shape.index(max(shape))
    moved = [*range(lines), *range(lines + 1, len(shape)), lines, len(shape)]
    return [x.transpose([*order, last]).reshape((*shape, x.shape[-1])).transpose(moved) for x in views]


def lie_side_by_side(values: Any) -> bool:
    return bool(abs(values.strides[-2]) < abs(values.strides[-1]))


def bundle_width(values: Any, widest: int) -> int:
    """Return how many lines to take at once: one vector of them, or up to `widest` if they lie side by side."""
    lanes, lines = kernel("lanes"), values.shape[-2]
    if not lie_side_by_side(values):
        return lanes
    bundles = ceil_div(lines, max(min(widest, MAX_WIDTH), lanes))
    return lanes * ceil_div(lines, lanes * (bundles + (bundles > 1) * (bundles % 2)))


def count_bundles(values: Any, width: int) -> int:
    return int(np.prod(values.shape[:-2])) * ceil_div(values.shape[-2], width)
