"""Test searchsorted, digitize and bucketize."""

import bisect
import itertools

import numpy as np
import pytest

import engine
from engine._ops.sorting import searching
from tests.checks import assert_same
from tests.order_samples import REAL, check, check_on_threads, check_planned, for_numpy, layouts, with_edges
from tests.samples import random_values

pytestmark = pytest.mark.per_target


def exact_places(a, v, side):
    find, row = getattr(bisect, f"bisect_{side}"), a.tolist()
    return np.array([find(row, each) for each in v.ravel().tolist()], np.int64).reshape(v.shape)


@pytest.mark.parametrize("dtype", REAL, ids=str)
def test_searchsorted_for_every_pair_of_dtypes(rng, dtype):
    for other, n, side in itertools.product(REAL, (0, 1, 2, 100), ("left", "right")):
        a, v = with_edges(rng, dtype, n), with_edges(rng, other, (2, 70))
        v[0] = random_values(rng, other, 70)
        order = np.argsort(for_numpy(a))
        want = np.searchsorted(for_numpy(a[order]), for_numpy(v), side)
        if {dtype.kind, other.kind} == {"i", "u"}:  # NumPy may compare these in float64
            want = exact_places(a[order], v, side)
        assert_same(engine.searchsorted(a[order], v, side), want)
        assert_same(engine.searchsorted(a, v, side, order.astype("i2")), want)


def test_searches_on_every_layout_and_any_threads(rng):
    a, v = np.sort(rng.integers(0, 40, (3, 50))), rng.integers(-1, 41, (3, searching.SEARCH_GRAIN + 9))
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
    a = with_edges(rng, dtype, 9 * searching.CAST_PER_NEEDLE)
    a = a[np.argsort(for_numpy(a))]
    for other, side, count in itertools.product(("f8", "i8", "f2", "u1"), ("left", "right"), (8, 9)):
        v = with_edges(rng, np.dtype(other), count)
        for hay in layouts(a):
            is_mixed = {dtype.kind, v.dtype.kind} == {"i", "u"}
            assert_same(
                engine.searchsorted(hay, v, side),
                (exact_places if is_mixed else np.searchsorted)(for_numpy(hay), v, side),
            )


@pytest.mark.parametrize("n", [5, searching.CHECKED_PER_NEEDLE + 1])
@pytest.mark.parametrize("bad", [-1, 2**40, -(2**63)])
def test_a_bad_sorter_is_never_read_through(n, bad):
    with pytest.raises(ValueError, match="searchsorted: Sorter index out of range"):
        engine.searchsorted(np.ones(n), 1.0, sorter=np.full(n, bad))


@pytest.mark.parametrize(("ours", "theirs"), [("u8", "i8"), ("i8", "u8"), (">u8", "i1"), ("i2", ">u8")])
def test_integers_of_mixed_sign_are_compared_exactly(ours, theirs):
    wanted = [-(2**63), -3, 0, 5, *range(2**60, 2**60 + 9), 2**63 - 1, 2**63, 2**64 - 1]
    a, v = (np.array([x for x in wanted if np.iinfo(t).min <= x <= np.iinfo(t).max], t) for t in (ours, theirs))
    for side in ("left", "right"):
        want = exact_places(a, v, side)
        assert_same(engine.searchsorted(a, v, side), want)
        assert_same(engine.searchsorted(a[::-1], v, side, np.arange(len(a))[::-1]), want)
        assert_same(engine.bucketize(v, a, right=side == "right"), want)
        assert_same(engine.digitize(v, a, side == "left"), want)
        assert_same(engine.digitize(v, a[::-1], side == "left"), len(a) - want)


def test_a_plan_serves_other_values(rng):
    a, v = np.sort(rng.random((2, 30))), rng.random((2, 3, 4))
    check_planned("searchsorted", (a[0], 0.5), (a[1], 0.25))
    check_planned("searchsorted", *[(x.astype("f4"), y.T, "right") for x, y in zip(a, v, strict=True)])
    check_planned("searchsorted", *[(x, v[0], "left", np.argsort(x)) for x in rng.random((2, 30))])
    check_planned("digitize", (v[0], a[0]), (v[1], a[1, ::-1].copy()), (v[1], a[1]))
    with pytest.raises(ValueError, match="digitize: bins must be monoton"):
        engine.digitize(v[0], np.roll(a[0], 1))


def test_a_bad_sorter_leaves_out_alone():
    n, out = 100 * searching.CHECKED_PER_NEEDLE + 1, np.full(100, -1)
    sorter = np.arange(n)
    sorter[-1] = n
    with pytest.raises(ValueError, match="Sorter index"):
        engine.searchsorted(np.broadcast_to(0.0, n), np.arange(-98.0, 2), sorter=sorter, out=out)
    assert (out == -1).all()


@pytest.mark.parametrize("dtype", ["f8", "i4", "?"])
@pytest.mark.parametrize("n", [64, 65, 1000])
def test_needles_that_ascend_or_nearly_do(rng, dtype, n):
    a, v = (np.sort(with_edges(rng, np.dtype(dtype), size)) for size in (n, 500))
    for needles, side in itertools.product((v, a, np.roll(v, 1), np.roll(v, 63), v[:63]), ("left", "right")):
        check("searchsorted", a, needles, side)


@pytest.mark.parametrize("dtype", ["i4", "u4", "f4", "i8", "u8", "f8"])
def test_haystacks_around_each_number_of_windows(rng, dtype):
    for n in (*range(1, 36), 255, 256, 257, 272, 273, 289, 1000):
        a = np.sort(with_edges(rng, np.dtype(dtype), n))
        needles = np.r_[with_edges(rng, a.dtype, 70), a]
        for hay, v in ((a, needles), (a, needles[:15]), (a.repeat(2)[::2], needles)):
            for side in ("left", "right"):
                check("searchsorted", hay, v, side)
