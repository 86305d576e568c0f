"""Searching, counting, and moving data."""

import itertools

import numpy as np
import pytest

import engine
from engine._ops.sorting import drivers, searching
from engine._ops.sorting.arrays import PASS_GRAIN
from tests.checks import assert_same
from tests.order_samples import REAL, for_numpy, layouts, on_threads, with_edges
from tests.samples import ALL, INTEGERS, LAYOUTS, random_values

pytestmark = pytest.mark.per_target


def check(name, *args, **kwargs):
    got, want = getattr(engine, name)(*args, **kwargs), getattr(np, name)(*args, **kwargs)
    assert_same(got, want)
    assert type(got) is type(want)
    return got, want


def check_on_threads(name, *args, **kwargs):
    want = getattr(np, name)(*args, **kwargs)
    for got in on_threads(getattr(engine, name), *args, **kwargs):
        assert_same(got, want)


@pytest.mark.parametrize("dtype", REAL, ids=str)
def test_searchsorted_for_every_pair_of_dtypes(rng, dtype):
    for other, n, side in itertools.product(REAL, (0, 1, 2, 100), ("left", "right")):
        a, v = with_edges(rng, dtype, n), with_edges(rng, other, (2, 70))
        v[0] = random_values(rng, other, 70)
        order = np.argsort(for_numpy(a))
        want = np.searchsorted(for_numpy(a[order]), for_numpy(v), side)
        assert_same(engine.searchsorted(a[order], v, side), want)
        assert_same(engine.searchsorted(a, v, side, order.astype("i2")), want)


def test_searches_on_every_layout_and_any_threads(rng):
    a, v = np.sort(rng.integers(0, 40, (3, 50))), rng.integers(-1, 41, (3, drivers.constants["SEARCH_GRAIN"] + 9))
    for hay, needles in zip(layouts(a), reversed([*layouts(v)]), strict=True):
        check_on_threads("searchsorted", hay[1], needles)
        want = np.array([np.searchsorted(*pair, "right") for pair in zip(hay, needles, strict=True)], np.int32)
        assert_same(engine.aten.searchsorted(hay, needles, right=True, out_int32=True), want)
        for right in (False, True):
            check("digitize", needles, hay[0], right)
            check("digitize", needles, hay[0, ::-1], right)
            assert_same(engine.bucketize(needles, hay[0], right=right), np.digitize(needles, hay[0], not right))
    check("searchsorted", a[0], 7)
    check("digitize", 7, [])


@pytest.mark.parametrize("dtype", REAL, ids=str)
def test_few_needles_in_a_haystack_that_is_not_cast(rng, dtype):
    a = with_edges(rng, dtype, 9 * drivers.constants["CAST_PER_NEEDLE"])
    a = a[np.argsort(for_numpy(a))]
    for other, side, count in itertools.product(("f8", "i8", "f2", "u1"), ("left", "right"), (8, 9)):
        v = with_edges(rng, np.dtype(other), count)
        for hay in layouts(a):
            assert_same(engine.searchsorted(hay, v, side), np.searchsorted(for_numpy(hay), v, side))


@pytest.mark.parametrize("n", [5, searching.CHECKED_PER_NEEDLE + 1])
@pytest.mark.parametrize("bad", [-1, 2**40, -(2**63)])
def test_a_bad_sorter_is_never_read_through(n, bad):
    with pytest.raises(ValueError, match="searchsorted: Sorter index out of range"):
        engine.searchsorted(np.ones(n), 1.0, sorter=np.full(n, bad))


@pytest.mark.parametrize("n", [0, 1, 700, 2 * PASS_GRAIN - 1, 2 * PASS_GRAIN + 1, 5 * PASS_GRAIN + 1])
def test_counts_on_any_threads(rng, n):
    whole, weights = rng.integers(0, 100, n), rng.integers(-9, 9, n) / 4  # their sums are exact
    check_on_threads("bincount", whole, minlength=3)
    check_on_threads("bincount", whole[::-1], weights, 120)
    for a in (whole, whole / 10, np.float32(whole / 10)):
        check_on_threads("histogram", a, 33)
        check_on_threads("histogram", a, 70, (0.1, 7.1), weights=weights)
        check_on_threads("histogram", a, [-np.inf, 1, 2.5, 2.5, 9, 9])
    inexact = list(on_threads(engine.bincount, whole, rng.normal(size=n)))
    assert_same(tuple(inexact[1:]), (inexact[0], inexact[0]))


def test_counts_of_every_dtype_and_layout(rng):
    for dtype in INTEGERS:
        check("bincount", rng.integers(0, 127, 50).astype(dtype))
        check("histogram", random_values(rng, dtype, 500), 7)
    check("bincount", np.array([True, False, True]))
    for a in layouts(rng.integers(0, 30, (9, 40))):
        check("bincount", a[0], a[1])
        check("histogram", a, "auto", density=True)
        check("histogram", a.T, 5, weights=a.T / 2)
        assert_same(engine.histc(a, 8, 2, 18), np.histogram(a, 8, (2, 18))[0])
    check("histogram", with_edges(rng, np.dtype(float), 500), 10, (-2, 3))
    check("histogram", [1.0, 2.0], [0, np.nan, 3])
    assert engine.histogram(np.arange(100) * 5e-324, 9)[0].tolist() == [11] * 8 + [12]
    check("histogram", np.float16(rng.random(500)), 10)
    assert_same(engine.histc(np.float32([1, 2, 1, np.nan]), 4, 0, 3), np.float32([0, 2, 1, 0]))
    assert_same(engine.histc(np.full(3, 5.0), 3), np.array([0.0, 3, 0]))
    assert engine.histc(np.full(3, 1e300), 3).tolist() == [0, 3, 0]
    assert engine.histc(np.array([-8e307, 1e307, 1e307, 8e307]), 4).tolist() == [1, 0, 2, 1]


@pytest.mark.parametrize("dtype", ALL, ids=str)
def test_moving_every_dtype_from_every_layout(rng, dtype):
    values = random_values(rng, dtype, (4, 5, 37))
    values[rng.random(values.shape) < 0.4] = 0
    for a in layouts(values):
        for axis in (None, 0, 1, -1):
            check("take", a, rng.integers(-4, 4, (2, 3)).T, axis)
            check("concatenate", [a, a[::-1], values], axis)
        for axis in range(3):
            indices = rng.integers(0, 4, (4, 5, 37))
            check("take_along_axis", a, indices[:, :1] - 4, axis)
            check("take_along_axis", a[:1], indices if axis else indices * 0, axis)
            assert_same(engine.gather(a, axis, indices[:3, :2]), np.take_along_axis(a, indices, axis)[:3, :2])
            assert_same(engine.index_select(a, axis=axis, index=[3, 0]), a.take([3, 0], axis))
            assert_same(engine.narrow_copy(a, axis, -3, 2), a.take([-3, -2], axis))
        for name in ("nonzero", "flatnonzero", "argwhere", "where"):
            check(name, a)
        assert_same(engine.aten.nonzero(a), np.argwhere(a))
        assert_same(engine.masked_select(a, values[0] != 0), a[:, values[0] != 0].ravel())
        for name, k in itertools.product(("tril", "triu"), (-9, -1, 0, 2, 50)):
            check(name, a, k)
        for k in (-9, -1, 0, 2):
            check("diag", a[0], k)
            check("diag", a[0, :, 0], k)
            check("triu", a[0, 0], k)
            assert_same(engine.aten.diag(a[0], k), np.diag(a[0], k))


def test_take_modes_and_index_dtypes(rng):
    a, extremes = rng.normal(size=(7, 3)), np.array([-(2**63), 2**63 - 1])
    for dtype, layout in zip(itertools.cycle(INTEGERS), LAYOUTS.values()):
        indices = layout(rng.integers(-30 * (dtype.kind == "i"), 30, 50).astype(dtype))
        for mode in ("wrap", "clip"):
            check("take", a, indices, 0, mode=mode)
        check("take", a, indices % 3, 1)
    assert_same(engine.take(a, extremes, 0, mode="wrap"), a[extremes % 7])
    for arguments in [(a, 4), (a, 4, 0), (a, []), (a, [True]), (a[:0], [9], 1, None, "clip"), (3.0, 0, 0)]:
        check("take", *arguments)


@pytest.mark.parametrize("bad", [7, -8, 2**63 - 1, -(2**63)])
def test_a_bad_index_is_refused_before_anything_is_written(bad):
    a, indices, out = np.zeros(7), np.zeros(3 * PASS_GRAIN, int), np.ones(3 * PASS_GRAIN)
    indices[-1] = bad
    for op, *rest in [(engine.take, indices), (engine.take_along_axis, indices), (engine.gather, 0, indices)]:
        for count in (2, len(out)):
            with pytest.raises(IndexError, match=f"{op.__name__}: index {bad} is out of bounds"):
                op(a, *rest[:-1], indices[-count:], out=out[-count:])
    assert (out == 1).all()


def test_large_moves_on_any_threads(rng):
    a = rng.normal(size=(301, 7, 113))
    for axis, n in enumerate(a.shape):
        check_on_threads("take", a, rng.integers(-n, n, 2 * n), axis)
        check_on_threads("take_along_axis", a, rng.integers(0, n, a.shape), axis)
        check_on_threads("stack", [a, a], axis + 1)
    check_on_threads("take", a, rng.integers(0, a.size, 50_001))
    check_on_threads("tril", a, 3)
    check_on_threads("triu", a.T, -3)


@pytest.mark.parametrize(
    "n", [0, 31, 33, 2049, PASS_GRAIN, (2 * drivers.constants["COUNT_GRAIN_BLOCKS"] + 1) * PASS_GRAIN + 3]
)
@pytest.mark.parametrize("density", [0, 0.001, 0.5, 1])
def test_masks_of_any_bytes_on_any_threads(rng, n, density):
    mask = rng.random(n) < density
    raw, values = (mask * rng.integers(1, 256, n, np.uint8)).view(bool), np.arange(n, dtype=np.int32)
    for indices, picked in zip(
        on_threads(engine.nonzero, raw), on_threads(engine.masked_select, values, raw), strict=True
    ):
        assert_same((*indices, picked), (np.flatnonzero(mask), values[mask]))
    check("argwhere", mask[: n // 15 * 15].reshape(n // 15, 3, 1, 5))


@pytest.mark.parametrize("name", ["concatenate", "stack", "hstack", "vstack", "dstack", "column_stack"])
def test_joining_gives_numpy_s_dtype_and_layout(rng, name):
    for shape, order in itertools.product([(), (3,), (0,), (2, 3), (1, 3), (2, 3, 4), (2, 1, 3, 2)], "CF"):
        if shape or name != "concatenate":
            for dtypes in (["f4"] * 3, ["i1", "u1", "f2"], [">i4", ">i4"]):
                pieces = [np.array(rng.integers(0, 99, shape), dtype, order=order) for dtype in dtypes]
                got, want = check(name, pieces)
                assert (got.flags.c_contiguous, got.flags.f_contiguous) == (
                    want.flags.c_contiguous,
                    want.flags.f_contiguous,
                )
                assert_same(getattr(engine.aten, name.replace("concatenate", "cat"))(pieces), want)


def test_joining_casts_and_overlaps():
    a = np.arange(6)
    check("concatenate", ([1.5], [2**60 + 1]), dtype=int, casting="unsafe")
    check("concatenate", (np.float32([1]), 2.0), None)
    check("hstack", (1, [2, 3], a))
    assert engine.concatenate(([1.5], [2**60 + 1]), out=a[:2].copy(), casting="unsafe").tolist() == [1, 2**60 + 1]
    assert engine.concatenate((a[3:], a[:3]), out=a).tolist() == [3, 4, 5, 0, 1, 2]
    with pytest.raises(ValueError, match=r"concatenate: .* too large"):
        engine.concatenate([np.empty((2**62, 0), np.int8)] * 4)
    assert engine.aten.cat([np.empty(0), a[None]], 1).shape == (1, 6)


def test_diag_is_a_view_and_aten_s_a_copy():
    a = np.ones((3, 3))
    assert np.shares_memory(engine.diag(a), a) and not engine.diag(a).flags.writeable
    assert not np.shares_memory(engine.aten.diag(a), a)
    assert engine.aten.tril_(a, -1) is a and a.sum() == 3
