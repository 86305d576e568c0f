"""Repeat each element or slice of an array, by one count or by a count of its own."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel, TooSmall
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._generated.shape_parameters import Repeat
from engine._ops.shape import arrays, layouts
from engine._ops.shape.arrays import INDEX

# The Repeats benchmark in asv_bench/benchmarks/copies.py times these.
GRAIN_BYTES = 2**18  # the least that a thread writes
MIN_COUNTED = 8192  # elements, from which a count for each is worth the Python that adds them up


def _repeated(op: str, a: Any, axis: int, total: int, ends: np.ndarray | None) -> Any:
    """Stretch an axis to `total`. Its slices end at `ends` there, or are all repeated equally."""
    out = layouts.new(op, (*a.shape[:axis], total, *a.shape[axis + 1 :]), a.dtype, None, a)
    if out.size and not isinstance(out, MetaArray):
        width, n = a.itemsize * math.prod(a.shape[axis + 1 :]), a.shape[axis]
        items = out.nbytes // width
        parameters = Repeat(width, math.prod(a.shape[: axis + 1]), items) if ends is None else Repeat(width, n, total)
        arrays.move(
            op, "repeat", items, GRAIN_BYTES // width, (out, arguments.contiguous(a, a.dtype), ends), parameters
        )
    return out


def _by_counts(op: str, a: np.ndarray, axis: int, counts: np.ndarray) -> Any:
    counts = ops.astype(counts, INDEX)  # a copy, which no other thread can change once it is checked
    if ops.min(counts) < 0:
        raise ValueError(f"{op}: repeats may not contain negative values")
    if ops.max(counts) > sys.maxsize // len(counts) and sum(counts.tolist()) > sys.maxsize:
        raise ValueError(f"{op}: the sum of the repeats is too large")
    ends = ops.cumsum(counts, out=counts)
    return _repeated(op, a, axis, int(ends[-1]), ends)


def repeat(op: str, a: Any, repeats: Any, axis: Any) -> Any:
    a = layouts.plain_array(op, a)
    is_flat = axis is None or not a.ndim
    axis = 0 if axis is None else arrays.axis(op, axis, max(a.ndim, 1))
    n = a.size if is_flat else a.shape[axis]
    counts = layouts.plain_array(op, repeats)
    if counts.dtype.kind not in "iu" or not np.can_cast(counts.dtype, INDEX) or counts.ndim > 1:
        raise NoKernel(f"{op}: no kernel takes repeats of {counts.dtype} and shape {counts.shape}")
    if type(repeats) is int and repeats < 0:
        raise (ValueError if n else NoKernel)(f"{op}: repeats may not be negative, as {repeats} is")
    if type(repeats) is int:
        return _repeated(op, arrays.reshaped(a) if is_flat else a, axis, n * repeats, None)
    if counts.size not in (1, n):
        raise ValueError(f"{op}: {counts.size} repeats do not fit an axis of size {n}")
    arguments.need_values(op, a, counts)
    if a.size < MIN_COUNTED:
        raise TooSmall(f"{op}: the array is small")
    a = arrays.reshaped(a) if is_flat else a
    if counts.size == 1:
        return planning.call(ops.repeat, a, planning.call(np.ndarray.item, counts), axis)
    return planning.call(_by_counts, op, a, axis, counts)
