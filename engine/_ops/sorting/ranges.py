"""Share `argpartition`, `kthvalue`, `mode` or a lower median of a few long rows among the threads.

The keys at the wanted ranks are found first. `_kernels/sorting/_ranges.pxd` then counts, block by block, the keys
below, at and above them, which tells where each block's positions belong. The results are those of the row functions in
`_kernels/sorting/_select.pxd`, so the choice between the two may follow the thread count.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core import planning
from engine._core.registry import ops
from engine._generated.sorting_parameters import ASCENDING, BLOCK, LOWER_MEDIAN
from engine._ops.shape import arrays
from engine._ops.shape.arrays import INDEX
from engine._ops.sorting import pieces
from engine._ops.sorting.rows import each_row, spans
from engine._ops.sorting.runs import find_starts
from engine._parallel import pool

SHARED_ROW = 2**19  # elements; LongRanks in asv_bench/benchmarks/order.py times it
_LEAST_KEY, _GREATEST_KEY = -(2**63), 2**63 - 1


def _keys_of(op: str, row: np.ndarray) -> np.ndarray:
    keys = planning.empty(row.shape, INDEX)
    spans(op, row, ASCENDING, keys)
    return keys


def _keys_at(op: str, row: np.ndarray, ranks: np.ndarray) -> list[int]:
    """Return the keys of those ranks. A quantile needs no copy of the row, but any NaN makes it NaN."""
    keys = _keys_of(op, ops.quantile(row, ranks / (len(row) - 1), method="nearest"))
    if arrays.is_float(row.dtype) and keys[0] == _GREATEST_KEY:
        keys = _keys_of(op, ops.partition(row, tuple(ranks.tolist()))[ranks])
    return keys.tolist()


def _count_ranges(op: str, row: np.ndarray, pivots: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Cut the keys just before and after each pivot. Return each range's greatest key, and its count in each block."""
    limits = np.array(sorted({*pivots, *(key - 1 for key in pivots if key > _LEAST_KEY), _GREATEST_KEY}), INDEX)
    table = np.empty((-(-len(row) // BLOCK), len(limits)), INDEX)
    arrays.run(op, "count_up_to_limits", len(table), 1, (table, row, limits))
    table[:, 1:] -= table[:, :-1].copy()
    return limits, table


def _position_of(op: str, row: np.ndarray, key: int, rank: int) -> int:
    """Return the position that a stable sort would put at `rank`, given the key there."""
    limits, counts = _count_ranges(op, row, [key])
    own = int(limits.searchsorted(key))
    stops = counts[:, :own].sum() + counts[:, own].cumsum()
    block = int(stops[:-1].searchsorted(rank, "right"))
    ties = (_keys_of(op, row[block * BLOCK : (block + 1) * BLOCK]) == key).nonzero()[0]
    if not -len(ties) <= rank - stops[block] < 0:
        raise RuntimeError(f"{op}: the array was changed during the call")
    return block * BLOCK + int(ties[rank - stops[block]])


def find_rank(out: np.ndarray, row: np.ndarray, op: str, rank: int) -> None:
    """Find the position of a rank, or of the median that a negative one stands for."""
    if rank < 0:
        nans = int(ops.count_nonzero(ops.isnan(row))) if arrays.is_float(row.dtype) else 0
        rank = len(row) - nans if nans and rank == LOWER_MEDIAN else max(len(row) - nans - 1, 0) // 2
    out[0] = _position_of(op, row, _keys_at(op, row, np.array([rank]))[0], rank)


def find_mode(out: np.ndarray, row: np.ndarray, op: str, _rank: int) -> None:
    """Find the last position of the least of the most frequent values."""
    keys = _keys_of(op, row)
    pieces.sort(op, keys)
    starts = ops.flatnonzero(find_starts(op, keys))
    last = int(starts[ops.argmax(ops.diff(starts)) + 1]) - 1
    out[0] = _position_of(op, row, int(keys[last]), last)


def argpartition(out: np.ndarray, row: np.ndarray, ranks: np.ndarray) -> None:
    """List the positions range by range, and in order within each."""
    limits, counts = _count_ranges("argpartition", row, _keys_at("argpartition", row, ranks))
    rooms = np.empty((*counts.shape, 2), INDEX)
    rooms[..., 1] = counts.T.cumsum().reshape(len(limits), -1).T
    rooms[..., 0] = rooms[..., 1] - counts
    arrays.run("argpartition", "place_by_range", len(rooms), 1, (rooms, row, limits, out))
    if (rooms[..., 0] != rooms[..., 1]).any():
        raise RuntimeError("argpartition: the array was changed during the call")


def _choose(whole: Callable[..., Any], shared: Callable[..., None], target: Any, source: Any, *more: Any) -> None:
    count, threads = source.size // source.shape[-1], pool.get_num_threads()
    if count >= 2 * threads or count % threads == 0:
        whole(target, source, *more)
    else:
        each_row(shared, target, source, INDEX, *more)


def select(whole: Callable[..., Any], shared: Callable[..., None], target: Any, source: Any, *more: Any) -> None:
    """Call `whole` on all the rows or, if they are long and too few for the threads, `shared` on each."""
    if source.shape[-1] < SHARED_ROW:
        whole(target, source, *more)
    else:
        planning.call(_choose, whole, shared, target, source, *more)  # no plan may hold that choice
