"""Sorts, partitions, and the ops that pick values with their indices."""

import numpy as np
import pytest

import engine
from engine._ops.order import drivers, sorting
from tests.checks import assert_same
from tests.order_samples import REAL, both_paths, for_numpy, layouts, on_threads, patterns, with_edges

pytestmark = pytest.mark.per_target
LENGTHS = (
    1,
    2,
    6,
    7,
    12,
    13,
    sorting.SORTED_PARTITION,
    sorting.SORTED_PARTITION + 1,
    drivers.thresholds["RADIX_ROW"],
    1025,
    2500,
)


def stable_order(a, axis=-1, descending=False):
    if not descending:
        return np.argsort(for_numpy(a), axis, stable=True)
    return a.shape[axis] - 1 - np.flip(stable_order(np.flip(a, axis), axis), axis)


def check_sorts(a, axis):
    order = stable_order(a, axis)
    assert_same(engine.argsort(a, axis), order)
    assert_same(engine.sort(a, axis), np.take_along_axis(a, order, axis))
    order = stable_order(a, axis, descending=True)
    assert_same(tuple(engine.aten.sort(a, axis, True)), (np.take_along_axis(a, order, axis), order))


def check_picks(a, k, axis):
    for largest in (False, True):
        order = stable_order(a, axis, largest).take(range(k), axis)
        assert_same(tuple(engine.topk(a, k, axis, largest)), (np.take_along_axis(a, order, axis), order))
    order = stable_order(a, axis).take([k - 1], axis)
    assert_same(tuple(engine.kthvalue(a, k, axis=axis, keepdims=True)), (np.take_along_axis(a, order, axis), order))


def check_partitions(a, kth, axis):
    want, order = np.sort(for_numpy(a), axis), engine.argpartition(a, kth, axis)
    assert_same(np.sort(order, axis), np.argsort(np.zeros(a.shape), axis, stable=True))
    for got in (engine.partition(a, kth, axis), np.take_along_axis(a, order, axis)):
        assert got.dtype == a.dtype
        cuts = sorted({rank % a.shape[axis] + after for rank in np.atleast_1d(kth) for after in (0, 1)})
        pieces = [np.sort(piece, axis) for piece in np.split(for_numpy(got), cuts, axis)]
        assert_same(np.concatenate(pieces, axis), want, zero_signs=False)


@pytest.mark.parametrize("dtype", REAL, ids=str)
@pytest.mark.usefixtures(both_paths.__name__)
def test_every_dtype_and_row_length(rng, dtype):
    for n in LENGTHS:
        a = with_edges(rng, dtype, (3, n))
        check_sorts(a, 1)
        for k in {1, n // 3 + 1, n}:
            check_picks(a, k, 1)
            check_partitions(a, k - 1, 1)
        check_partitions(a, [-1, n // 2], 1)


@pytest.mark.parametrize("dtype", ["f8", "i4", "f2", "u2"])
@pytest.mark.parametrize("shape", [(150, 1, 35), (3, 140, 4)])
def test_every_layout_and_axis(rng, dtype, shape):
    for a in layouts(with_edges(rng, np.dtype(dtype), shape)):
        for axis in range(3):
            check_sorts(a, axis)
            check_picks(a, shape[axis] // 2 + 1, axis)
            check_partitions(a, shape[axis] // 2, axis)
            assert engine.sort(a, axis).dtype == a.dtype
        assert_same(engine.argsort(a, None), stable_order(a.ravel()))
        assert_same(engine.msort(a), np.sort(a, 0, stable=True))


@pytest.mark.parametrize("n", [sorting.LONG_ROW - 1, sorting.LONG_ROW, 2 * sorting.LONG_ROW + 3])
def test_hostile_long_rows_on_any_threads(rng, n):
    for a in patterns(rng, n):
        order = stable_order(a)
        for got, indices in zip(on_threads(engine.sort, a), on_threads(engine.argsort, a), strict=True):
            assert_same((got, indices), (a[order], order))
        assert engine.kthvalue(a, n // 3).indices == order[n // 3 - 1]
        assert_same(engine.topk(a, 70).indices, stable_order(a, descending=True)[:70])


@pytest.mark.parametrize("dtype", REAL, ids=str)
def test_long_strided_rows_of_every_dtype(rng, dtype):
    a = with_edges(rng, dtype, (3 * sorting.LONG_ROW, 1))[::-1]
    order, out = stable_order(a, 0), np.zeros((len(a), 2), dtype)
    with engine.threads(5):
        engine.sort(a, 0, out=out[:, 1:])
        assert_same((out[:, 1:], engine.argsort(a, 0)), (a[order[:, 0]], order))


@pytest.mark.parametrize("count", [2 * drivers.thresholds["GRAIN"] // 200 + 1, 1501])
def test_many_rows_on_any_threads(rng, count):
    a = with_edges(rng, np.dtype("f4"), (200, count))
    for threads in (1, 2, 3):
        with engine.threads(threads):
            check_sorts(a, 0)
            check_picks(a, 5, 0)
            check_partitions(a, 50, 0)


@pytest.mark.parametrize("dtype", REAL, ids=str)
def test_mode_and_lower_medians(rng, dtype):
    for n in (1, 2, 9, 300):
        a = with_edges(rng, dtype, (6, n))
        results = engine.mode(a), engine.aten.median(a, 1), engine.aten.nanmedian(a, 1)
        for index, row in enumerate(for_numpy(a)):
            values, counts = np.unique(row, return_counts=True)
            best, order, nans = values[counts.argmax()], stable_order(row), np.isnan(row)
            middle = order[max(n - nans.sum() - 1, 0) // 2]
            last = np.flatnonzero((row == best) | nans & np.isnan(best))[-1]
            for got, want in zip(results, (last, nans.argmax() if nans.any() else middle, middle), strict=True):
                assert got.indices[index] == want
                assert_same(got.values[index], a[index, want])
    assert engine.aten.median(np.array([[4, 1], [3, 2]])) == 2
    assert np.isnan(engine.aten.nanmedian(np.empty(0)))


def test_sorting_into_the_input(rng):
    a = rng.normal(size=(40, 50))
    want = np.sort(a, 0)
    assert engine.sort(a, 0, out=a) is a
    assert_same(a, want)
