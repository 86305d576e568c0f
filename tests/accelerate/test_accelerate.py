"""Unchanged NumPy calls inside `accelerate`: who runs them, and that a program sees no difference."""

import operator
import tracemalloc
import warnings

import numpy as np
import pytest
import scipy.special
from numpy import hypot
from numpy.lib.stride_tricks import as_strided

import engine
from engine._accelerate import route
from engine._generated.table import GRAIN_BYTES
from tests.as_numpy import assert_same_behaviour, runners, watch
from tests.checks import assert_same, flags_of
from tests.conftest import SANITIZED
from tests.samples import LAYOUTS

X = np.random.default_rng(0).uniform(0.1, 0.9, (12, 50))
BOUND_EARLY = np.add.reduce


def assigned(a, index, value):
    a[index] = value


# For each call, the row that it has in a profile.
SERVED = [
    ("add", lambda a: a + 1),
    ("subtract", lambda a: operator.isub(a, a[0].copy())),
    ("greater", lambda a: a > 0.5),
    ("negative", lambda a: -a),
    ("matmul", lambda a: a @ a.T),
    ("hypot", lambda a: hypot(a, 2)),
    ("add.reduce", lambda a: BOUND_EARLY(a, 1)),
    ("maximum.accumulate", lambda a: np.maximum.accumulate(a)),
    ("add.reduceat", lambda a: np.add.reduceat(a[0], [0, 7])),
    ("multiply.outer", lambda a: np.multiply.outer(a[0], a[1])),
    ("add.at", lambda a: np.add.at(a, ([0, 0], [1, 1]), 2.0)),
    ("median", lambda a: np.median(a, axis=0)),
    ("where", lambda a: np.where(a > 0.5, a, 0)),
    ("linalg.inv", lambda a: np.linalg.inv(a[:, :12] + 9 * np.eye(12))),
    ("fft.rfft", lambda a: np.fft.rfft(a[0])),
    ("erf", lambda a: scipy.special.erf(a)),
    ("special.softmax", lambda a: scipy.special.softmax(a, 1)),
    *[(f"ndarray.{name}", operator.methodcaller(name, axis=1)) for name in "sum mean std max argmin cumsum".split()],  # noqa: SIM905
    ("ndarray.clip", lambda a: a.clip(0.3, max=0.6)),
    ("ndarray.sort", lambda a: a.sort(0)),
    ("ndarray.dot", lambda a: a.dot(a[0])),
    ("ndarray.astype", lambda a: a.astype("f4")),
    ("ndarray.copy", lambda a: a.copy("K")),
    ("ndarray.flatten", lambda a: a.flatten("F")),
    ("ndarray.fill", lambda a: a.fill(3)),
    ("a[index]", lambda a: a[a > 0.5]),
    ("a[index]", lambda a: a[np.array([3, -1, 3])]),
    ("a[index] = value", lambda a: assigned(a, a > 0.5, 0)),
    ("a[index] = value", lambda a: assigned(a, np.array([3, -1, 3]), X[:3])),
    ("a[slice] = value", lambda a: assigned(a, np.s_[1:, ::2], X[0, :25].astype("f4"))),
    ("a[slice] = value", lambda a: assigned(a, np.s_[..., 3], 7)),
]
LEFT = {
    "shapes that do not match": lambda a: a + a[:, :3],
    "an unsafe cast in place": lambda a: operator.iadd(a.astype(int), a),
    "an axis out of range": lambda a: a.sum(2),
    "a misspelt keyword": lambda a: a.sum(dim=0),
    "an index out of range": lambda a: a[np.array([0, 12])],
    "a write that fails part of the way": lambda a: assigned(a, np.array([0, 12]), 1),
    "a mask of another shape": lambda a: a[a[1:] > 0],
    "a value of another shape": lambda a: assigned(a, np.s_[1:], X),
    "a read-only target": lambda a: assigned(np.broadcast_to(a, a.shape), ..., 1),
    "a shift within one array": lambda a: assigned(a, np.s_[1:], a[:-1]),
    "a value that overflows": lambda a: assigned(a.astype("i1"), ..., 300),
    "a lost imaginary part": lambda a: (a * 1j).astype(float),
    "NaN as an integer": lambda a: (a * np.nan).astype(int),
    "no copy": lambda a: a.astype(float, copy=False),
    "a masked array": lambda a: (np.ma.masked_less(a, 0.5) + a).sum(0).filled(0),
    "objects": lambda a: np.asarray((a.astype(object) * 2).sum(0), float),
    "an output that overlaps itself": lambda a: np.cumsum(a, 1, None, as_strided(a.copy(), a.shape, (16, 8))),
    "a scalar that must not be cast": lambda a: np.copyto(a.astype("f4"), 3.0, "equiv"),
    "an empty mean": lambda a: a[:0].mean(0),
    "a sum that overflows": lambda a: (a * 1e308).sum(),
}


@pytest.mark.parametrize("layout", ["dense", "fortran", "reversed"])
@pytest.mark.parametrize(("name", "call"), SERVED, ids=[name for name, _ in SERVED])
def test_the_engine_takes_the_call(name, call, layout):
    want = watch(call, [LAYOUTS[layout](X)])
    with engine.accelerate(0):
        assert_same_behaviour(watch(call, [LAYOUTS[layout](X)]), want)
        assert runners(call, LAYOUTS[layout](X))[name] == {"engine"}
    assert want.error is None and not runners(call, X.copy())


@pytest.mark.parametrize("call", LEFT.values(), ids=LEFT)
def test_errors_warnings_and_odd_operands_are_numpy_s(call):
    want = watch(call, [X.copy()])
    with engine.accelerate(0):
        assert_same_behaviour(watch(call, [X.copy()]), want)


def test_a_ufunc_gives_the_engine_s_bits_for_any_layout_and_overlap():
    large = np.linspace(0, 9, 300_000)
    assert (np.tan(large) != engine.tan(large)).any()
    with engine.accelerate():
        for source, target in [(np.s_[::2], np.s_[:150_000]), (np.s_[7:], np.s_[:-7]), (np.s_[:-7], np.s_[7:])]:
            x = large.copy()
            assert_same(np.tan(x[source], out=x[target]), engine.tan(large[source]))


def test_each_op_has_its_threshold():
    cheap, costly = (route.ELEMENTWISE_SIZES[GRAIN_BYTES[cost]] for cost in ("cheap", "moderate"))
    sums = route.STRUCTURED_SIZES[GRAIN_BYTES["cheap"]]
    with engine.accelerate():
        for function, size in [(np.negative, cheap), (np.tan, costly), (np.ndarray.sum, sums)]:
            assert [*runners(function, np.ones(size - 1)).values()][0] == {"NumPy"}  # noqa: RUF015
            assert [*runners(function, np.ones(size)).values()] == [{"engine"}]
        assert runners(np.add, np.ones((199, 1)), np.ones(199)) == {"add": {"engine"}}
        for dtype, runner in [("f8", "engine"), ("f4", "NumPy")]:  # copies go by their bytes
            assert runners(np.ndarray.copy, np.ones(2**16, dtype)) == {"ndarray.copy": {runner}}


def test_a_lookup_goes_by_the_size_of_its_result():
    table, few, many = np.arange(2.0**18), np.arange(200), np.arange(2**16)
    with engine.accelerate():
        for index, runner in [(3, "NumPy"), (few, "NumPy"), (many, "engine")]:
            for method in ("take", "searchsorted"):
                assert runners(getattr(table, method), index) == {f"ndarray.{method}": {runner}}
        assert runners(table.reshape(512, 512).take, few, 0) == {"ndarray.take": {"engine"}}


def test_a_small_exact_call_goes_to_the_engine_once_it_recurs():
    def stack_often(parts):
        for part in parts:
            np.stack([part, part])

    with engine.accelerate():
        assert runners(stack_often, [X[0, :size] for size in range(1, 50)])["stack"] == {"NumPy"}
        assert runners(stack_often, [X * 1j] * 99)["stack"] == {"NumPy"}
        stack_often([X[0]] * 99)
        assert runners(stack_often, [X[1]]) == {"stack": {"engine"}}


def test_floating_point_errors():
    with engine.accelerate(0):
        assert flags_of(np.log, np.r_[np.ones(200_000), 0]) == {"divide by zero"}
        assert flags_of(np.exp, np.r_[1, np.inf, np.nan]) == set()
        with np.errstate(under="raise"), pytest.raises(FloatingPointError, match="underflow"):
            np.exp(np.array([0, -2000.0]))
        with scipy.special.errstate(singular="raise"), pytest.raises(scipy.special.SpecialFunctionError):
            scipy.special.gammaln(np.zeros(9))
        counts = np.array([1.0, 1e308])
        with np.errstate(over="raise"), pytest.raises(FloatingPointError, match="overflow encountered in multiply"):
            counts *= 2
        assert counts[0] == 2  # it was not made again by NumPy
        with warnings.catch_warnings(record=True, action="always") as caught:
            np.ones(9) / 0
            np.median(np.ones(0))
        assert caught[0].filename == __file__ and len(caught) == 3  # NumPy's two for the median, and not the op's too


def test_random_streams_are_untouched():
    def draws():
        rng, legacy = np.random.default_rng(1), np.random.RandomState(1)
        return rng.normal(X, 2), rng.permutation(X), rng.choice(600, 50, False), legacy.uniform(0, X), rng.random()

    want = draws()
    with engine.accelerate(0):
        assert_same(draws(), want)


@pytest.mark.skipif(SANITIZED, reason="NumPy reuses no temporaries under ASan")
def test_temporaries_are_reused():
    a = np.ones(2**18)
    with engine.accelerate():
        assert runners(operator.add, a, a) == {"add": {"engine"}}
        tracemalloc.start()
        total = a + a + a + a
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert (total == 4).all() and a.nbytes <= peak < 1.5 * a.nbytes


def test_blocks_nest_and_end_after_an_error():
    def sizes():
        return [runners(np.sin, np.ones(size)).get("sin") == {"engine"} for size in (9, 10, 1000)]

    with engine.accelerate(1000):
        with pytest.raises(KeyError), engine.accelerate(min_size=10):
            assert sizes() == [False, True, True]
            raise KeyError
        assert sizes() == [False, False, True]
    assert sizes() == [False] * 3
    with pytest.raises(ValueError, match="accelerate: min_size"):
        engine.accelerate(-1)
