"""Scans, and the reduce, accumulate and reduceat methods of binary ops."""

import itertools
import math
import warnings

import numpy as np
import pytest

import engine
from engine._core import registry
from tests.checks import assert_same, flags_of, outcome
from tests.samples import ALL, BFLOAT16, COMPLEX, INEXACT, LAYOUTS, NUMBERS, edge_values, random_values

pytestmark = pytest.mark.per_target

SHAPES = [(1,), (70,), (4097,), (65535,), (70001,), (9, 7), (9, 8), (700, 3), (3, 5000), (20, 513), (4, 5, 33), (0, 3)]
BINARY = sorted(
    name
    for name, op in registry.namespace("").items()
    if isinstance(getattr(np, name, None), np.ufunc) and name == op.__name__ and op._spec.kind == "elementwise"
    if (op.nin, op.nout) == (2, 1)
)


def assert_near(got, exact, roundings=1):
    eps = 2.0**-7 if got.dtype == BFLOAT16 else np.finfo(got.dtype).eps
    np.testing.assert_allclose(got.astype(complex), exact.astype(complex), roundings * eps, 1e-7 * (got.itemsize == 2))


@pytest.mark.parametrize("name", ["cumsum", "cumprod", "nancumsum", "nancumprod"])
def test_running_totals(name, rng):
    for shape, dtype in zip(SHAPES * 5, itertools.cycle([*ALL, np.dtype("f8"), np.dtype("f4")])):
        x = random_values(rng, dtype, shape)
        if dtype in INEXACT:
            noise = x.astype(complex if dtype in COMPLEX else float) / 64
            x = (1 + noise / max(x.size, 1) if "prod" in name else (1 + noise) / 8).astype(dtype)
            x[rng.random(shape) < 0.1 * name.startswith("nan")] = np.nan
        for axis, layout in zip([None, *range(len(shape))] * 2, rng.permutation(list(LAYOUTS)), strict=False):
            with engine.threads(1):
                got = getattr(engine, name)(LAYOUTS[layout](x), axis)
            with engine.threads(3):
                assert_same(getattr(engine, name)(LAYOUTS[layout](x), axis), got)
            if dtype in INEXACT:
                exact = getattr(np, name)(x.astype(complex).astype("G"), axis)
                assert got.dtype == dtype
                assert_near(got, exact, 1 + x.size * (2**-11 if "sum" in name else 1) * (dtype.itemsize >= 8))
            else:
                assert_same(got, getattr(np, name)(x, axis))


def test_running_sums_are_rounded_once_and_never_fall(rng):
    weights = np.where(rng.random(300_000) < 0.9, 0, rng.random(300_000))
    for dtype in ("f8", "f4"):
        sums = engine.cumsum(weights.astype(dtype))
        assert (np.diff(sums) >= 0).all()
        for end in (1000, 123_456, len(weights)):
            assert sums[end - 1] == np.array(math.fsum(weights[:end].astype(dtype)), dtype)
    assert engine.cumsum(np.ones((5000, 9), "f2"), 0)[-1, 0] == 5000


def test_special_values_in_running_sums():
    for values in ([-0.0, -0.0, 0.0], [1, np.inf, 1, -np.inf, 1], [1, np.nan, np.inf], [1e308, -1e308] * 20):
        for x in (np.array(values), np.repeat(np.c_[values], 9, 1), np.r_[values, np.zeros(100_000)]):
            with np.errstate(all="ignore"):
                assert_same(engine.cumsum(x, 0), np.cumsum(x, 0))
            if x.size < 100:
                assert flags_of(engine.cumsum, x, 0) == flags_of(np.cumsum, x, 0)


def test_out_may_overlap_the_items():
    for call in (engine.cumsum, engine.bitwise_xor.accumulate, engine.subtract.accumulate):
        for shift in (0, 1, 3):
            x = np.arange(300)
            want = call(x[: 300 - shift].copy())
            assert_same(call(x[: 300 - shift], out=x[shift:]), want)


def test_the_array_api_s_names_and_dtypes(rng):
    x = rng.integers(1, 4, (3, 4)).astype("i1")
    for name, axis, initial in itertools.product(["cumulative_sum", "cumulative_prod"], [0, -1], [False, True]):
        for dtype in (None, "i1", "f4", "c16", bool):
            got, want = (getattr(xp, name)(x, axis=axis, dtype=dtype, include_initial=initial) for xp in (engine, np))
            assert_same(got, want)
    assert_same(engine.cumsum(np.float32(3)), np.cumsum(np.float32(3)))
    assert_same(engine.cumulative_sum(x[0, :0], include_initial=True), np.zeros(1, int))


@pytest.mark.parametrize("name", ["cummin", "cummax"])
def test_running_extremes_give_the_last_index_among_equals(name, rng):
    better = np.minimum if name == "cummin" else np.maximum
    for dtype, shape in itertools.product([*NUMBERS, np.dtype(bool)], [(5000,), (40, 21)]):
        edges = edge_values(dtype) != 0 if dtype.kind == "b" else edge_values(dtype)
        x = np.where(rng.random(shape) < 0.02, rng.choice(edges, shape), random_values(rng, dtype, shape))
        for axis in range(len(shape)):
            got = getattr(engine, name)(x, axis=axis)
            with np.errstate(invalid="ignore"):
                want = better.accumulate(x.astype("f4") if dtype == BFLOAT16 else x, axis).astype(dtype)
            places = np.where((x == want) | (x != x), np.indices(shape)[axis], 0)
            assert_same(got, (want, np.maximum.accumulate(places, axis)), zero_signs=False)


def test_logcumsumexp(rng):
    for dtype, shape in itertools.product(["f4", "f8"], [(70001,), (30, 20)]):
        x = rng.uniform(2, 700, shape).astype(dtype)
        x[:3] = x[rng.integers(len(x))] = -np.inf
        with np.errstate(divide="ignore"):
            assert_near(engine.logcumsumexp(x, 0), np.log(np.cumsum(np.exp(x.astype("g")), 0)), 2)
    assert_same(engine.logcumsumexp([1, np.inf, np.inf, 2, np.nan, 1], 0), np.array([1, *[np.inf] * 3, np.nan, np.nan]))


def test_diff(rng):
    for dtype, n, axis in itertools.product(map(np.dtype, ["?", "u1", "f4", "c16"]), [0, 1, 3, 9], [0, -1]):
        x = random_values(rng, dtype, (5, 40))
        for edges in [{}, {"prepend": x[0, 0]}, {"append": x, "prepend": 1}]:
            assert_same(engine.diff(x, n, axis, **edges), np.diff(x, n, axis, **edges))


class LeftFold:
    """The methods of a NumPy ufunc whose operands have an order, computed with one plain call per step.

    NumPy's own `power.reduce` and `arctan2.reduce` are wrong along a contiguous axis on a CPU with AVX-512.
    """

    def __init__(self, ufunc):
        self.ufunc = ufunc

    def accumulate(self, x, axis=0):
        return np.stack([self.reduce(x.take(range(stop + 1), axis), axis) for stop in range(x.shape[axis])], axis)

    def reduce(self, x, axis=0, dtype=None, keepdims=False, initial=None, where=True):
        dtype, rows = self.ufunc.reduce(x, axis, dtype).dtype, np.moveaxis(x, axis, 0)
        total, rows = (rows[0].astype(dtype), rows[1:]) if initial is None else (dtype.type(initial), rows)
        for row in rows:
            total = np.where(where, self.ufunc(total, row, dtype=dtype, casting="unsafe"), total)[()]
        return np.expand_dims(total, axis) if keepdims else total

    def reduceat(self, x, starts, axis=0):
        stops = np.maximum([*starts[1:], x.shape[axis]], starts + 1)
        return np.stack(
            [self.reduce(x.take(range(*span), axis), axis) for span in zip(starts, stops, strict=True)], axis
        )


def oracle_for_methods(name):
    ufunc = getattr(np, name)
    is_ordered = outcome(ufunc.reduce, np.ones((2, 2), int), None) is ValueError
    return LeftFold(ufunc) if is_ordered else ufunc


@pytest.mark.parametrize("name", BINARY)
def test_methods_have_numpy_s_dtypes_values_and_errors(name, rng):
    starts, oracle = np.array([0, 2, 2, 7, 1, 10]), oracle_for_methods(name)
    calls = [
        lambda op, x: op.reduce(x),
        lambda op, x: op.reduce(x, 1, keepdims=True),
        lambda op, x: op.reduce(x, None),
        lambda op, x: op.reduce(x[:1]),
        lambda op, x: op.reduce(x[:0]),
        lambda op, x: op.reduce(x[:, 0], initial=2),
        lambda op, x: op.reduce(x, initial=1, where=np.arange(13) % 3 > 0),
        lambda op, x: op.reduce(x, dtype="f8"),
        lambda op, x: op.accumulate(x),
        lambda op, x: op.accumulate(x, 1),
        lambda op, x: op.reduceat(x, starts),
        lambda op, x: op.reduceat(x, starts, 1),
    ]
    for dtype, call in itertools.product(map(np.dtype, ["?", "i1", "u4", "i8", "f4", "f8", "c16"]), calls):
        x = (rng.integers(0 if dtype.kind == "b" else 1, 3, (11, 13)) * rng.choice([1, 1, 1, 1, -1], (11, 13))).astype(
            dtype
        )
        expected = outcome(call, getattr(np, name), x)
        found = outcome(call, getattr(engine, name), x)
        assert issubclass(found, expected.__mro__[-4]) if isinstance(expected, type) else found == expected, dtype
        if not isinstance(expected, type):
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                got, want = call(getattr(engine, name), x), call(oracle, x)
                if want.dtype == "f2" and name not in ("nextafter", "ldexp"):  # NumPy rounds to float16 at every step
                    want = call(oracle, x.astype("f4")).astype("f2")
            if want.dtype not in INEXACT:
                assert_same(got, want)
            elif name != "nextafter" and not (dtype.kind == "c" and "power" in name):  # those are chaotic
                np.testing.assert_allclose(got, want, max(1e-4, np.finfo(want.dtype).eps), 1e-5)


@pytest.mark.parametrize("name", ["bitwise_xor", "gcd", "subtract", "add", "maximum"])
def test_methods_on_large_arrays(name, rng):
    for shape in [(100_003,), (3001, 33), (33, 3001)]:
        x = rng.integers(1, 1000, shape) * 6
        for axis in range(len(shape)):
            starts = np.sort(rng.integers(0, shape[axis], 7))
            for call in ("reduce", "accumulate", "reduceat"):
                arguments = (x, starts, axis) if call == "reduceat" else (x, axis)
                assert_same(*(getattr(getattr(xp, name), call)(*arguments) for xp in (engine, np)))


def test_methods_refuse_bad_input_before_writing():
    x, out = np.array([2, 3, -1, 2]), np.full(2, 7)
    for exception, call in [
        (IndexError, lambda: engine.add.reduceat(x, [0, 4], out=out)),
        (IndexError, lambda: engine.add.reduceat(x, [-1, 2], out=out)),
        (TypeError, lambda: engine.add.reduceat(x, np.zeros(2), out=out)),
        (ValueError, lambda: engine.power.reduceat(x, [0, 3], out=out)),
        (ValueError, lambda: engine.power.accumulate(x[1:3], out=out)),
        (np.exceptions.AxisError, lambda: engine.gcd.reduce(x, 1)),
        (ValueError, lambda: engine.sqrt.reduce(x)),
    ]:
        with pytest.raises(exception, match=r"add|power|gcd|sqrt"):
            call()
    assert out.tolist() == [7, 7]
    assert engine.power.reduceat(x, [0, 2]).tolist() == [8, 1]


def test_methods_take_meta_arrays_and_other_arrays():
    x = engine.meta.empty((10**6, 7), "i1")
    assert (engine.add.reduce(x).shape, engine.add.reduce(x).dtype) == ((7,), np.intp)
    assert engine.hypot.accumulate(x).dtype == np.float16
    assert engine.gcd.reduceat(x, [0, 5], 1).shape == (10**6, 2)
    assert engine.add.reduce(np.array(["a", "b"], object)) == "ab"
    assert type(engine.add.accumulate(np.eye(2).view(np.recarray))) is np.recarray
