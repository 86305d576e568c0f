"""Allocate hash tables, and find distinct values with them. `_kernels/sets/_table.pxd` describes the tables."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from engine._core import planning
from engine._core.registry import ops
from engine._generated.sets_parameters import BUCKET_WORDS, KEY_COUNT, MAX_LOAD, STATE_WORDS, Hashing
from engine._ops.shape.arrays import INDEX, PASS_GRAIN
from engine._ops.sorting.rows import OPTIONS
from engine._ops.sorting.runs import run
from engine._parallel import pool

# Unique in asv_bench/benchmarks/sets.py times these.
MIN_REPEATS = 8  # values for each distinct one, in the whole array and in each thread's part of it
MIN_PART = 16384  # values that a thread hashes
FEW = 65536  # elements, below which an op that has to plan for a new shape is slower than NumPy's function
HEADROOM = 32  # times the estimated number of keys, which is too low where most of them are rare
MAX_KEYS = 2**30  # in a table, whose numbers are int32

HASHING = Hashing(hash(__name__) % 2**64, 0, 0, 0, 0, 0)  # Python seeds the hash of a string anew in each process


class Wanted(NamedTuple):
    """Say which results of `unique` are to follow the values."""

    indices: bool = False
    inverse: bool = False
    counts: bool = False


def library_for(size: int) -> Any:
    """Return the ops, or NumPy, for a step on so many elements where that number depends on values."""
    return np if size < FEW else ops


def new_tables(count: int, limit: int, has_numbers: bool = False, spare_bytes: int = 0) -> list[Any]:
    """Return the four arrays of `count` tables with room for `limit` keys each. A table touches only what it needs."""
    words = BUCKET_WORDS * (limit // MAX_LOAD + 2 + spare_bytes // 64)
    tables = [planning.empty((count, length), INDEX) for length in (STATE_WORDS, words, limit)]
    return [*tables, planning.empty((count, words), np.dtype(np.int32)) if has_numbers else None]


def _estimate_distinct(op: str, x: np.ndarray) -> int:
    """Estimate from a sample that has about 32 repeats if the values are just few enough to be hashed."""
    sample = planning.empty((math.isqrt(64 * len(x) // MIN_REPEATS),), INDEX)
    run(op, "estimate_distinct", 1, 1, (sample, x), OPTIONS)
    return int(sample[0])


def _rank(op: str, numbers: np.ndarray, order: np.ndarray, tables: list[Any], hashing: Hashing) -> None:
    """Replace the number that each value has in its part's table by its rank, given the order of the merged keys."""
    state, _, rows, _ = tables
    ranks = rows[0]  # the first table's keys are no longer needed, and the others' are now numbers in it
    ranks[order] = np.arange(len(order))
    for row, count in zip(rows[1:], state[1:, KEY_COUNT], strict=True):
        row[:count] = ranks[row[:count]]
    run(op, "renumber", len(numbers), PASS_GRAIN, (numbers, rows), hashing)


def find_distinct(op: str, x: np.ndarray, wanted: Wanted, equal_nan: bool) -> list[np.ndarray] | None:
    """Return the results of `unique` for a long 1-D array, or None if a sort would be quicker."""
    n, expected = len(x), _estimate_distinct(op, x)
    if expected > min(n // MIN_REPEATS, MAX_KEYS):
        return None
    parts = max(1, min(pool.get_num_threads(), n // max(MIN_PART, MIN_REPEATS * expected)))
    limit = min(n // (2 * parts), max(HEADROOM * expected, MIN_PART), MAX_KEYS)
    tables = new_tables(parts, limit, wanted.inverse or wanted.counts)
    firsts = planning.empty((parts, limit), INDEX)
    counts = planning.empty((parts, limit), INDEX) if wanted.counts else None
    inverse = planning.empty((n,), INDEX) if wanted.inverse else None
    views = *tables, firsts, counts, x, inverse
    hashing = HASHING._replace(expected=min(16 * expected, expected + 1024), part_size=-(-n // parts))
    hashing = hashing._replace(equal_nan=equal_nan)
    if run(op, "collect", parts, 1, views, hashing) or run(op, "merge_tables", 1, 1, views, hashing):
        return None
    count = int(tables[0][0, KEY_COUNT])
    library, firsts = library_for(count), firsts[0, :count]
    take = ops.take if library is ops else np.ndarray.__getitem__  # NumPy's `take` would copy a strided array whole
    if not any(wanted):
        return [library.sort(take(x, firsts))]
    order = library.argsort(tables[2][0, :count])
    indices = take(firsts, order)
    if inverse is not None:
        _rank(op, inverse, order, tables, hashing)
    more = indices if wanted.indices else None, inverse, None if counts is None else take(counts[0], order)
    return [take(x, indices), *(each for each in more if each is not None)]
