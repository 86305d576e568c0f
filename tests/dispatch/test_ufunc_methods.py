"""`outer` and `at`."""

import itertools
import tracemalloc

import numpy as np
import pytest

import engine
from engine._core import compat
from engine._dispatch import plan_cache
from tests.checks import assert_same, outcome
from tests.samples import LAYOUTS

INDICES = [
    np.array([0, 2, 2, -1, 0, 2]),
    [1, 1, 3],
    (np.array([0, 0, 3, -4]), np.array([1, 1, 2, 1], np.int8)),
    (slice(None), [0, 0]),
    (..., 1),
    (2, 1),
    np.array([True, False, True, True]),
    np.array([], int),
]


def test_outer():
    a, b = np.arange(6).reshape(2, 3), np.arange(1.0, 5.0)
    assert_same(engine.subtract.outer(a, b), np.subtract.outer(a, b))
    assert_same(engine.divmod.outer([5, 7], 2), np.divmod.outer([5, 7], 2))
    assert_same(engine.add.outer(2, b, dtype="f4"), np.add.outer(2, b, dtype="f4"))
    assert engine.add.outer(engine.meta.like(a), b).shape == (2, 3, 4)
    assert engine.add.outer(np.ma.array([1, 2], mask=[0, 1]), [1, 2]).tolist() == [[2, 3], [None, None]]
    assert outcome(engine.exp.outer, a, b) is ValueError


@pytest.mark.per_target
@pytest.mark.parametrize("name", ["add", "multiply", "maximum", "power", "negative", "less"])
@pytest.mark.parametrize("dtype", ["i1", "i8", "f2", "f8", "c8"])
def test_at_updates_an_element_each_time_it_is_named(name, dtype, rng):
    for indices, layout in zip(INDICES * 2, [*LAYOUTS.values()] * 2, strict=False):
        want = rng.integers(-1, 3, (4, 3)).astype(dtype)
        got = layout(want)
        values = [rng.integers(1, 3, want[indices].shape[-1:])] * (getattr(np, name).nin - 1)
        getattr(np, name).at(want, indices, *values)
        assert getattr(engine, name).at(got, indices, *values) is None
        assert_same(got, want, zero_signs=False)


def test_at_with_many_repeats_is_serial(rng):
    indices, weights = rng.integers(0, 7, 300_000), rng.random(300_000).astype("f4")
    got, want = np.zeros(7), np.zeros(7)
    engine.add.at(got, indices, weights[::-1])
    np.add.at(want, indices, weights[::-1])
    assert_same(got, want)


@pytest.mark.per_target
@pytest.mark.parametrize("dtype", ["i2", ">i8", "f2", "c16"])
@pytest.mark.parametrize(("bins", "count"), [(1, 300), (7, 300), (5000, 127), (5000, 129), (300, 9000), (10**6, 9000)])
def test_at_in_batches_keeps_the_order_of_repeats(bins, count, dtype, rng):
    indices, values = rng.integers(0, bins, count), rng.integers(-2, 3, count)
    for name, more in [("subtract", [values]), ("negative", []), ("less", [values]), ("floor_divide", [-1])]:
        if (name, dtype) != ("floor_divide", "c16"):
            want = rng.integers(-3, 4, bins).astype(dtype)
            got = want.copy()
            getattr(np, name).at(want, indices, *more)
            getattr(engine, name).at(got, indices, *more)
            np.testing.assert_array_equal(got, want, strict=True)


@pytest.mark.parametrize("dtype", ["c8", "c16", ">c16", "f4", "i8"])
@pytest.mark.parametrize("count", [1, 128, 129, 1000])
def test_at_takes_strided_values_and_complex_parts(count, dtype, rng):
    indices = rng.integers(-9, 9, 2 * count)[::2]
    values = (rng.normal(0, 9, (2 * count, 2)) @ ([1, 1j] if "c" in dtype else [1, 0])).astype(dtype)
    for name, given in itertools.product(["add", "subtract"], [values[::-2], values[:count], values[0]]):
        got, want = np.ones((2, 18), dtype)
        getattr(engine, name).at(got[::-2], indices, given)
        getattr(np, name).at(want[::-2], indices, given)
        assert_same(got, want)


@pytest.mark.parametrize("name", ["maximum", "minimum", "logical_xor", "less", "greater_equal", "add"])
def test_at_on_bools_takes_any_true_byte_and_keeps_the_order_of_repeats(name, rng):
    raw, places = rng.choice(np.uint8([0, 1, 6]), (2, 600)), rng.integers(0, 250, 300)
    for values in (raw[1, :300].view(bool), raw[1, ::2].view(bool), True, rng.integers(0, 2, 300) > 0):
        got, want = raw[0].copy().view(bool), raw[0] != 0
        getattr(engine, name).at(got, places, values)
        getattr(np, name).at(want, places, np.asarray(values).view("u1") != 0)
        assert_same(got.view("u1") != 0, want)


def test_at_reads_overlapping_operands_before_it_writes():
    a = np.arange(1, 6)
    engine.add.at(a, [1, 2, 3, 4], a[:4])
    assert a.tolist() == [1, 3, 5, 7, 9]
    a = np.array([1, 2, 0])
    engine.add.at(a, a, 100)
    assert a.tolist() == [101, 102, 100]


@pytest.mark.parametrize(
    ("exception", "name", "arguments"),
    [
        (IndexError, "add", (np.array([0, 4]), 1)),
        (IndexError, "add", (np.array([0, -5]), 1)),
        (IndexError, "add", ([0, 2**62], 1)),
        (IndexError, "add", (np.array([0.0]), 1)),
        (IndexError, "add", ((0, 0), 1)),
        (ValueError, "add", ([0, 1], [1, 2, 3])),
        (ValueError, "add", ([0, 1],)),
        (ValueError, "negative", ([0, 1], 1)),
        (ValueError, "modf", ([0, 1],)),
        (ValueError, "power", ([0, 1], [2, -1])),
        (TypeError, "gcd", ([0, 1], 1.5)),
    ],
)
def test_a_refused_at_writes_nothing(exception, name, arguments):
    a = np.full(4, 3)
    with pytest.raises(exception):
        getattr(engine, name).at(a, *arguments)
    assert (a == 3).all()


def test_at_checks_its_target_reports_errors_and_falls_back():
    assert outcome(engine.add.at, [1, 2], [0], 1) is TypeError
    assert outcome(engine.add.at, np.broadcast_to(1, 3), [0], 1) is ValueError
    with pytest.warns(RuntimeWarning, match="divide by zero"):
        engine.divide.at(np.ones(3), [1], 0)
    a = np.zeros(2, np.longdouble)
    engine.add.at(a, [1, 1], 1)
    assert a.tolist() == [0, 2]


def test_at_selects_what_numpy_s_indexing_does(rng):
    mask = rng.random((3, 3)) < 0.6
    parts = [slice(None), slice(None, None, -2), -1, None, ..., [0, 2, 0], np.array([[1], [2]], "u1"), mask[0], mask]
    parts += [True, np.False_, [], np.int32(1), [3]]
    for index in itertools.chain(parts, *(itertools.product(parts, repeat=count) for count in (2, 3))):
        want, got = np.zeros((3, 3, 3)), np.zeros((3, 3, 3), order="F")
        try:
            values = rng.integers(1, 99, np.shape(want[index]))
        except IndexError:
            continue
        if values.size:  # some versions of NumPy check no index of an empty selection
            np.add.at(want, index, values)
            engine.add.at(got, index, values)
            assert (got == want).all(), index


def test_at_costs_what_it_touches():
    a = np.zeros((3, 4_000_000))
    tracemalloc.start()
    engine.add.at(a, (slice(None), [1, 2]), 1)
    engine.add.at(a[0], slice(5, 9), 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert a.sum() == 10 and peak < 1 << 20


@pytest.mark.parametrize("weak", [False, True])
def test_python_scalars_follow_the_installed_numpy(weak, monkeypatch):
    assert engine.add.outer(np.ones(1, "f4"), 1.0).dtype == np.add.outer(np.ones(1, "f4"), 1.0).dtype
    plan_cache.clear()
    monkeypatch.setattr(compat, "methods_keep_scalars_weak", lambda: weak)
    assert engine.add.outer(np.ones(1, "f4"), 1.0).dtype == ("f4" if weak else "f8")
    assert (outcome(engine.add.at, np.zeros(2, "u1"), [0], 300) is OverflowError) == weak
    a = np.full(2, 200, "u1")
    engine.floor_divide.at(a, [0, 0], 3)
    assert a.tolist() == [22, 200]
    plan_cache.clear()
