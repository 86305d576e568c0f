"""Ranks and modes of long rows, which the threads share."""

import numpy as np
import pytest

import engine
from engine._ops.sorting.ranges import SHARED_ROW
from tests.checks import assert_same
from tests.order_samples import REAL, for_numpy, patterns, with_edges


def check_row(a, ranks):
    """Compare with what follows from a stable sort. Three threads are too many for one row, so they share it."""
    row = for_numpy(a)
    order, nans = np.argsort(row, stable=True), np.isnan(row)
    _, numbers, counts = np.unique(row, return_inverse=True, return_counts=True)
    middle = order[max(len(a) - nans.sum() - 1, 0) // 2]
    pivots = np.unique(numbers[order[ranks]])
    sides = (pivots.searchsorted(numbers) + pivots.searchsorted(numbers, "right")).astype(np.int8)
    with engine.threads(3):
        assert_same(engine.argpartition(a, ranks), np.argsort(sides, stable=True))
        picks = [(engine.kthvalue(a, rank + 1), order[rank]) for rank in ranks]
        picks.append((engine.mode(a), np.flatnonzero(numbers == counts.argmax())[-1]))
        picks.append((engine.aten.median(a, 0), nans.argmax() if nans.any() else middle))
        picks.append((engine.aten.nanmedian(a, 0), middle))
    for got, want in picks:
        assert got.indices == want
        assert_same(got.values, a[want])


@pytest.mark.parametrize("dtype", REAL, ids=str)
def test_every_dtype_with_extremes_and_ties(rng, dtype):
    check_row(with_edges(rng, dtype, SHARED_ROW + 5)[::-1], [0, SHARED_ROW // 3, SHARED_ROW + 4])


def test_hostile_rows(rng):
    for a in [*patterns(rng, SHARED_ROW), np.full(SHARED_ROW, np.nan)]:
        check_row(a, [SHARED_ROW // 2, SHARED_ROW // 2 + 1])


@pytest.mark.per_target
@pytest.mark.parametrize("n", [SHARED_ROW - 1, SHARED_ROW, SHARED_ROW + 1031])
def test_both_sides_of_the_threshold(rng, n):
    check_row(rng.integers(0, 5000, n).astype(">f4"), [7])


def test_the_thread_count_changes_nothing_for_a_few_columns(rng):
    a = rng.integers(0, 999, (SHARED_ROW, 2)).astype(np.float16)
    results = []
    for threads in (1, 2, 3):
        with engine.threads(threads):
            results.append((engine.argpartition(a, (5, -9), 0), *engine.kthvalue(a, 4321, 0), *engine.mode(a, 0)))
    for result in results[1:]:
        assert_same(result, results[0])
