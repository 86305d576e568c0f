"""Test bincount, histogram and histc."""

import itertools

import numpy as np
import pytest

import engine
from engine._ops.shape.arrays import PASS_GRAIN
from tests.checks import assert_same
from tests.order_samples import check, check_on_threads, check_planned, layouts, on_threads, with_edges
from tests.samples import INTEGERS, random_values

pytestmark = pytest.mark.per_target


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


@pytest.mark.parametrize("n", [32_767, 32_768, 70_001])
@pytest.mark.parametrize("bins", [1023, 1024, 20_000])
def test_many_uneven_bins_on_any_threads(rng, n, bins):
    a, edges = rng.normal(size=n), np.sort(rng.normal(size=bins + 1))
    check_on_threads("histogram", a, edges)
    check_on_threads("histogram", a, edges, weights=rng.integers(-9, 9, n) / 4)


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


@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", ">f4", "i8", "u1"])
def test_edges_from_values_have_numpy_s_bits(rng, dtype):
    for bins, scale in itertools.product((1, 3, 10, 97), (1, 7, 250)):
        check("histogram", (rng.random(50) * scale * (1 if dtype != "u1" else 0.9)).astype(dtype), bins)


@pytest.mark.parametrize(("ours", "theirs"), list(itertools.product(["i8", "u8"], repeat=2)))
def test_integers_are_compared_with_integer_edges_exactly(ours, theirs):
    wanted = [-(2**63), -3, 0, 5, *range(2**60, 2**60 + 9), 2**63 - 1, 2**63, 2**64 - 1]
    a, every = (np.array([x for x in wanted if np.iinfo(t).min <= x <= np.iinfo(t).max], t) for t in (ours, theirs))
    for edges in (every[::2], every[1::3], every[:3]):
        ends = edges.tolist()
        want = [sum(low <= x < high for x in a.tolist()) for low, high in itertools.pairwise(ends)]
        want[-1] += a.tolist().count(ends[-1])
        assert engine.histogram(a, edges)[0].tolist() == want


def test_an_integer_just_outside_a_large_range_is_not_counted():
    assert engine.histogram(np.array([2**60, 2**60 + 1]), 2, (0, 2**60))[0].tolist() == [0, 1]


def test_a_plan_serves_other_values(rng):
    a, weights = rng.normal(size=(2, 5, 8)), rng.integers(1, 9, (2, 5, 8)) / np.float32(4)
    check_planned("bincount", (np.array([0, 1, 1]),), (np.array([9, 2, 9]),))
    check_planned("bincount", ([0, 1], a[0, 0, :2], 4), ([7, 7], a[1, 0, :2], 4))
    check_planned("histogram", (a[0].T,), (a[1].T,))
    check_planned("histogram", *[(x, 4, (-1, 1), None, w.astype("f4")) for x, w in zip(a, weights, strict=True)])
    check_planned("histogram", (a[0], [-1.0, 0.0, 2.0]), (a[1], [0.0, 0.5, 1.0]))


def test_rare_values_are_handled_at_every_run_of_a_plan():
    for _ in range(2):
        check("histogram", np.array([1.0, 2.0]))
        check("histogram", np.array([3.0, 3.0]))
        check("histogram", np.ones(2), np.array([0.0, 1, 2]))
        assert engine.histc(np.array([1.0, 2.0]), 3).tolist() == [1, 0, 1]
        assert engine.histc(np.array([1.0, 1.0]), 3).tolist() == [0, 2, 0]
        for op, *arguments in [
            (engine.histogram, np.array([1.0, np.nan])),
            (engine.histogram, np.array([1.0, 1 + 2**-52])),
            (engine.histogram, np.ones(2), np.array([0.0, 2, 1])),
            (engine.histc, np.array([1.0, np.inf]), 3),
            (engine.bincount, np.array([1, -1])),
        ]:
            with pytest.raises(ValueError, match=op.__name__):
                op(*arguments)


@pytest.mark.parametrize(("values", "edges"), [("u8", "i8"), ("i8", "u8")])
def test_integer_weights_with_values_and_edges_of_either_sign(values, edges):
    x, bins = (2**60 + np.arange(-1, 51)).astype(values), (2**60 + np.array([0, 31, 31, 49])).astype(edges)
    for weight in (1, 2**55 + 1):
        counts, found = engine.histogram(x, bins, weights=np.full(52, weight))
        assert_same(counts, np.array([31, 0, 19]) * weight)
        assert_same(found, bins)
