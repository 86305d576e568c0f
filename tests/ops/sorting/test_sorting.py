"""Sorts, partitions, and the ops that pick values with their indices."""

import numpy as np
import pytest

import engine
from engine._generated.sorting_parameters import FEW_VALUES, MERGED_FALLS
from engine._ops.sorting import sorting
from engine._ops.sorting.rows import GRAIN
from tests.checks import assert_same, python_frames
from tests.order_samples import REAL, for_numpy, layouts, on_threads, patterns, with_edges
from tests.samples import random_values

pytestmark = pytest.mark.per_target
LENGTHS = (1, 2, 8, 9, sorting.SORTED_PARTITION, sorting.SORTED_PARTITION + 1, 129, 255, 256, 1025, 2500)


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
            got, want = engine.sort(a, axis), np.sort(a, axis)
            assert (got.dtype, got.flags.f_contiguous) == (want.dtype, want.flags.f_contiguous)
        assert_same(engine.argsort(a, None), stable_order(a.ravel()))
        assert_same(engine.msort(a), np.sort(a, 0, stable=True))


@pytest.mark.parametrize("n", [sorting.LONG_ROW - 1, sorting.LONG_ROW, 3 * sorting.LONG_ROW // 2 + 3])
def test_hostile_long_rows_on_any_threads(rng, n):
    for a in patterns(rng, n):
        order = stable_order(a)
        for got, indices in zip(on_threads(engine.sort, a), on_threads(engine.argsort, a), strict=True):
            assert_same((got, indices), (a[order], order))
        assert engine.kthvalue(a, n // 3).indices == order[n // 3 - 1]
        assert_same(engine.topk(a, 70).indices, stable_order(a, descending=True)[:70])


@pytest.mark.parametrize("dtype", REAL, ids=str)
def test_long_strided_rows_of_every_dtype(rng, dtype):
    a = with_edges(rng, dtype, (2 * sorting.LONG_ROW, 1))[::-1]
    order, out = stable_order(a, 0), np.zeros((len(a), 2), dtype)
    with engine.threads(5):
        engine.sort(a, 0, out=out[:, 1:])
        assert_same((out[:, 1:], engine.argsort(a, 0)), (a[order[:, 0]], order))


def ordered_rows(rng, dtype, n):
    """Yield rows on both sides of each limit on runs and on distinct values, and rows that are nearly in order."""
    a = with_edges(rng, dtype, n)
    up = a[stable_order(a)]
    yield from (up, up[::-1], np.roll(up, 1), np.roll(up[::-1], -1), np.roll(up[::-1], 1024), np.roll(up, 15))
    for runs in range(2, MERGED_FALLS + 2):
        yield np.concatenate([part[stable_order(part)] for part in np.split(a, np.sort(rng.integers(0, n, runs - 1)))])
    for count in (2, FEW_VALUES - 1, FEW_VALUES):
        yield rng.choice(random_values(rng, dtype, count), n)
    yield np.arange(n, 0, -1).astype(float if dtype.itemsize < 4 else dtype)


@pytest.mark.parametrize("dtype", REAL, ids=str)
def test_rows_with_runs_or_few_values(rng, dtype):
    for n in (13, 255, 256, 511, 512, 2100):
        for a in ordered_rows(rng, dtype, n):
            check_sorts(a, 0)


@pytest.mark.parametrize("dtype", ["f8", "f2", "i8"])
def test_long_rows_with_runs_or_few_values(rng, dtype):
    with engine.threads(2):
        for a in ordered_rows(rng, np.dtype(dtype), sorting.LONG_ROW + 1):
            check_sorts(a, 0)


@pytest.mark.parametrize("bits", [20, 21, 22])
def test_keys_and_positions_that_just_fit_half_a_word(rng, bits):
    a = np.r_[2**bits - 1, rng.integers(0, 2**bits, 1022), 0]
    check_sorts(a + -(2**63), 0)


@pytest.mark.parametrize("dtype", ["i2", "u2"])
@pytest.mark.parametrize("n", [2**16 - 1, 2**16])
def test_counted_rows_of_two_bytes(rng, dtype, n):
    a = with_edges(rng, np.dtype(dtype), (2, n))
    assert_same(engine.sort(a), np.sort(a))


def test_a_0d_array_is_a_row_of_one_element_to_aten():
    x, aten = np.array(2.5, np.float32), engine.aten
    picks = aten.sort(x), aten.topk(x, 1), aten.kthvalue(x, 1, 0, True), aten.mode(x), aten.median(x, -1)
    for got in picks:
        assert_same(tuple(got), (x, np.int64(0)))
    assert_same(engine.msort(x), x)
    assert aten.topk(engine.meta.like(x), 1).indices.shape == ()


@pytest.mark.parametrize("count", [2 * GRAIN // 200 + 1, 1501])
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


@pytest.mark.parametrize("dtype", ["f8", ">f4", "u1"])
def test_a_plan_serves_other_values(rng, dtype):
    for a in with_edges(rng, np.dtype(dtype).newbyteorder("="), (2, 3, 300)).astype(dtype):
        check_sorts(a.T, 0)
        check_picks(a.T, 7, 0)
        check_partitions(a.T, 7, 0)
    for op in (engine.sort, engine.argsort):
        assert python_frames(op, a.T, 0) == []
    for op in (engine.partition, engine.argpartition):
        op(a[::-1].copy(), 7)
        assert python_frames(op, a, 7) == []


def test_a_partition_of_many_rows_on_any_threads(rng):
    a = rng.random((1100, 240))
    for threads in (1, 3):
        with engine.threads(threads):
            check_partitions(a, 50, 1)
