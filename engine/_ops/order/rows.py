"""What the ordering ops share: their arguments, and the Python half of the driver in `_kernels/order/_rows.pxd`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from engine import _memory, _tasks
from engine._ops import arguments
from engine._ops.order import numpy_sorts
from engine._python_op import NoKernel
from engine._registry import ops

INDEX, FLOAT32, FLOAT64 = np.dtype(np.int64), np.dtype(np.float32), np.dtype(np.float64)
ASCENDING, DESCENDING = 0, 1  # styles of keys, as in _keys.pxd
SLACK = 32  # as in _rows.pxd

# Sizes and RowLengths in asv_bench/benchmarks/order.py time these, in items.
GRAIN = 4096  # the least that a thread sorts or selects from
PASS_GRAIN = 32768  # the least that a thread copies or scans, and the block of a pass that is split by blocks
TILE_ITEMS = 4096  # rows that are not dense move this many at a time,
LINE_TILE_ITEMS = 2**17  # or up to this many, if it takes more to use whole cache lines

# The first integers of every task that sorts keys; the others up to OPTIONS belong to the row driver.
SORTS = (numpy_sorts.address(INDEX), numpy_sorts.address(FLOAT64))
NO_ROWS = (*SORTS, 0, 0, 0, 0)


class ValuesIndices(NamedTuple):
    values: Any
    indices: Any


def ordered_array(op: str, value: Any) -> Any:
    array = arguments.array(op, value)
    if array.dtype.kind == "c":
        raise NoKernel(f"{op}: no kernel takes {array.dtype}")
    return array


def is_float(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "fV"  # bfloat16 is of kind V


def dense_as(array: np.ndarray, dtype: np.dtype[Any]) -> np.ndarray:
    """The array if it has this dtype and is aligned and in C order, and else such a copy."""
    if array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned:
        return array
    made = _memory.empty(array.shape, dtype)
    ops.copyto(made, array, "unsafe")
    return made


def flat(array: Any) -> Any:
    """In C order: a view if there is one, and else a copy made by the engine's threads."""
    if array.ndim > 1 and type(array) is np.ndarray and not array.flags.c_contiguous:
        try:
            return array.reshape(-1, copy=False)
        except ValueError:
            array = dense_as(array, array.dtype)
    return array.reshape(-1)


def as_rows(array: np.ndarray, axis: int) -> np.ndarray:
    """A view with the axis last, and no axis of length 1 before it unless there is no other."""
    if axis != array.ndim - 1:
        array = array.transpose([*range(axis), *range(axis + 1, array.ndim), axis])
    if array.ndim > 2 and 1 in array.shape[:-1]:
        array = array.reshape([*(length for length in array.shape[:-1] if length != 1), array.shape[-1]])
    return array[None] if array.ndim == 1 else array


def memory_order(array: Any) -> tuple[int, ...] | None:
    """The order of axes that NumPy's order "K" gives a copy."""
    if array.ndim < 2 or (type(array) is np.ndarray and array.flags.c_contiguous):
        return None
    steps = [abs(stride) for stride, length in zip(array.strides, array.shape, strict=True) if length > 1]
    if steps == sorted(steps, reverse=True):
        return None
    return tuple(sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis])))


def for_rows(
    op: str,
    kernel: int,
    out: np.ndarray,
    rows: np.ndarray,
    made: np.dtype[Any],
    work_items: int,
    options: Sequence[int] = (),
    more: Sequence[np.ndarray | None] = (),
) -> int:
    """Run a row kernel, which makes results of dtype `made` with `work_items` int64 of room. Returns its status."""
    if not out.size:
        return 0
    n, results = rows.shape[-1], out.shape[-1]
    longest = max(n, results)
    tile = min(rows.shape[-2], max(1, TILE_ITEMS // longest, min(64 // rows.itemsize, LINE_TILE_ITEMS // longest)))
    made_offset = (
        0 if rows.strides[-1] == rows.itemsize and rows.dtype.isnative else tile * n * rows.itemsize + 63 & -64
    )
    work_offset = made_offset + (tile * results * made.itemsize + 63 & -64)
    return _tasks.run(
        op,
        kernel,
        math.prod(rows.shape[:-1]),
        GRAIN // longest,
        (out, rows, *more),
        (*SORTS, tile, _tasks.code(made), made_offset, work_offset, *options),
        scratch=work_offset + 8 * work_items,
    )


def spans(op: str, row: np.ndarray, keys: np.ndarray | None = None, style: int = ASCENDING) -> tuple[int, int, bool]:
    """The least and the greatest key of a 1-D array that is not empty, and whether the keys ascend."""
    blocks = -(-len(row) // PASS_GRAIN)
    found, kernel = np.empty((blocks, 3), INDEX), _tasks.kernel("order_sort", "spans")
    _tasks.run(op, kernel, blocks, 1, (found, row, keys), (PASS_GRAIN, style), scratch=8 * min(PASS_GRAIN, len(row)))
    lows, highs, ascending = found.T.tolist()
    return min(lows), max(highs), all(ascending) and all(map(int.__le__, highs, lows[1:]))
