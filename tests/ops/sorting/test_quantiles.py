"""median, quantile, percentile and their nan-forms."""

import warnings

import numpy as np
import pytest

import engine
from engine._ops.sorting import quantiles
from tests.checks import assert_same
from tests.order_samples import REAL, check_planned, layouts, on_threads, patterns
from tests.samples import INTEGERS, REDUCED, random_values

pytestmark = pytest.mark.per_target
METHODS = quantiles.METHODS
FRACTIONS = [0, 0.1, 0.25, 1 / 3, 0.5, 0.75, 0.9, 0.999, 1]


def check(name, *args, **kwargs):
    """The same bits and warnings as NumPy."""
    results, messages = [], []
    for library in (engine, np):
        with warnings.catch_warnings(record=True, action="always") as caught:
            results.append(getattr(library, name)(*args, **kwargs))
        messages.append(
            {str(each.message).partition(" in ")[0].replace("empty slice.", "empty slice") for each in caught}
        )
    assert_same(*results, zero_signs=False)
    assert type(results[0]) is type(results[1]) and messages[0] == messages[1]


@pytest.mark.parametrize("method", METHODS)
def test_every_method(rng, method):
    for n in (1, 2, 3, 4, 10, 11, 20, 128, 129, 1000):
        a = rng.normal(size=(3, n))
        check("quantile", a, FRACTIONS, 1, method=method)
        check("percentile", a, [[5, 50]], 1, method=method, keepdims=True)
        check("quantile", a, 0.3, 1, method=method)
        a[rng.random(a.shape) < 0.3] = np.nan
        for name in ("quantile", "nanquantile"):
            check(name, a, [0.2, 1], 1, method=method)
        check("nanpercentile", a, 40, method=method)


@pytest.mark.parametrize("method", METHODS[:5])
def test_a_float32_q_picks_the_rank_that_numpy_picks(method):
    for n in (10, 11, 21, 50):
        check("quantile", np.arange(n), np.float32(np.arange(21) / 20), method=method)


@pytest.mark.parametrize("dtype", REAL, ids=str)
def test_every_dtype_is_interpolated_in_float64_and_rounded_once(rng, dtype):
    a = random_values(rng, dtype, (5, 200))
    wide, result = a.astype(float), float if dtype in INTEGERS or dtype.kind == "b" else dtype
    assert_same(engine.median(a, 1), np.median(wide, 1).astype(result))
    assert_same(engine.quantile(a, [0, 0.5], 1, method="lower"), np.sort(a, 1)[:, [0, 99]].T)
    if dtype.kind != "b":
        assert_same(engine.quantile(a, 0.3, 1), np.quantile(wide, 0.3, 1).astype(result))
        assert_same(engine.quantile(a, 1, 1), a.max(1))
    if dtype.kind != "b" and dtype not in REDUCED:
        for q in (0, 0.5, [0.5], [0, 1], np.float32(0.5), np.float64(0.5)):
            for name in ("quantile", "percentile"):
                for method in ("linear", "midpoint", "hazen", "weibull", "nearest"):
                    got, want = (getattr(lib, name)(a[0, :9] // 4, q, method=method) for lib in (engine, np))
                    assert got.dtype == want.dtype, (name, q, method)


@pytest.mark.parametrize("axis", [None, 0, 1, -1, (0, 2), (2, 1), (0, 1, 2), ()])
def test_every_layout_and_axis(rng, axis):
    values = rng.normal(size=(6, 1, 40))
    values[:, :, 3] = values[2, 0, ::2] = np.nan
    for a in layouts(values):
        for keepdims in (False, True):
            for name in ("median", "nanmedian"):
                check(name, a, axis, keepdims=keepdims)
            check("nanquantile", a, [0.3, 0.6], axis, keepdims=keepdims)
            check("percentile", a, [25, 75], axis, keepdims=keepdims)
            check("quantile", a, 0.3, axis, keepdims=keepdims)


@pytest.mark.parametrize("n", [quantiles.SIFTED_ROW - 1, quantiles.SIFTED_ROW + 1])
def test_hostile_long_rows_on_any_threads(rng, n):
    for a in patterns(rng, n):
        for q in ([0, 0.5, 1], np.linspace(0, 1, quantiles.MAX_SIFTED + 1)):
            want = np.nanquantile(a, q)
            for got in on_threads(engine.nanquantile, a, q):
                assert_same(got, want, zero_signs=False)
        check("median", a[::-1])
    check("nanmedian", np.full((2, n), np.nan), 1)
    check("quantile", rng.integers(2**63, 2**64, n, np.uint64), 0.4, method="lower")


def test_rows_whose_samples_mislead(rng):
    """About one selection in a hundred misses its bracket."""
    a = rng.normal(size=(1500, 600))
    want = np.quantile(a, [0.01, 0.5], 1)
    for got in on_threads(engine.quantile, a, [0.01, 0.5], 1):
        assert_same(got, want)


def test_infinities_and_extremes_do_not_spoil_their_neighbours():
    inf, huge = np.inf, np.finfo(float).max
    assert engine.quantile([-inf, 1, 2, inf, inf], [0, 0.1, 0.25, 0.5, 0.6, 0.9, 1]).tolist() == [
        -inf, -inf, 1, 2, inf, inf, inf,
    ]  # fmt: skip
    assert np.isnan(engine.median([-inf, inf]))
    assert engine.quantile([-huge, huge], 0.5) == 0
    assert engine.median([huge, huge / 2]) == huge * 0.75
    assert engine.quantile(np.int8([-128, 127]), 0.5) == -0.5
    assert engine.median(np.float16([60000, 50000])) == np.float16(54992)


def test_weights(rng):
    a, weights = rng.normal(size=(4, 5, 30)), rng.integers(0, 4, (4, 5, 30)) + np.eye(5, 30)[::-1]
    options = {"method": "inverted_cdf"}
    for axis, given in [(None, weights), (2, weights), (2, weights[0, 0]), ((0, 2), weights), (0, [1, 0, 2, 5])]:
        for q in (FRACTIONS, np.float32(FRACTIONS), [0.5]):
            check("quantile", a, q, axis, weights=given, **options)
    across = weights[0].T
    want = np.quantile(a, 0.4, (1, 2), weights=np.broadcast_to(across.T, a.shape), **options)
    assert_same(engine.quantile(a, 0.4, (2, 1), weights=across, **options), want)
    a[0, 0, 2] = a[1, 1] = np.nan
    for name in ("percentile", "nanpercentile"):
        check(name, a, [10, 100], 2, weights=weights, **options)
    out = np.ones((4, 5))
    for bad in (-1, 0, np.inf, np.nan):
        weights[-1, -1] = bad
        with pytest.raises(ValueError, match="quantile: weights"):
            engine.quantile(a, 0.5, 2, out, weights=weights, **options)
    assert (out == 1).all()


def test_empty_arrays_and_scalars():
    for shape, axis in [((0,), None), ((3, 0), 1), ((0, 3), 1), ((), None)]:
        a = np.ones(shape, np.float32)
        check("median", a, axis)
        check("nanmedian", a, axis)
        check("nanquantile", a, [0.5, 1], axis)
    check("quantile", np.ones((0, 3)), [0.5], 1)


def test_warnings_point_at_the_caller():
    with pytest.warns(RuntimeWarning, match="All-NaN") as caught:
        engine.nanmedian([np.nan])
    assert caught[0].filename == __file__


def test_a_plan_serves_other_values_of_a_and_q(rng):
    a, b = rng.random((2, 5, 6))
    check_planned("median", (a.T,), (b.T,))
    check_planned("quantile", (a, 0.25, 1), (b, 0.5, 1))
    check_planned("nanpercentile", (a, [10, 20], 0), (b, [0, 70], 0))
    with pytest.raises(ValueError, match="quantile: Quantiles must be in the range"):
        engine.quantile(a, 1.5, 1)
    for values in (a, a * np.nan, b):
        check("nanmedian", values, 1)
    for _ in range(2):
        check("median", a[:0])


@pytest.mark.parametrize("name", ["quantile", "percentile", "nanpercentile"])
def test_out_may_have_leading_axes_of_length_one(name):
    a = np.arange(6.0).reshape(2, 3)
    for axis, shape in [(None, (1,)), (1, (1, 1, 2))]:
        out = np.empty(shape)
        assert getattr(engine, name)(a, 0.5, axis, out) is out
        assert_same(out, np.reshape(getattr(np, name)(a, 0.5, axis), shape))


@pytest.mark.parametrize("n", [3, quantiles.SIFTED_ROW])
def test_each_row_of_nans_warns_once(n):
    a = np.full((3, n), np.nan)
    a[1] = 1
    with engine.threads(2), pytest.warns(RuntimeWarning, match="All-NaN") as caught:
        engine.nanquantile(a, [0.2, 0.5], 1)
    assert len(caught) == 2


def test_nanmedian_broadcasts_to_out_as_numpy_does():
    out = np.empty(1)
    assert engine.nanmedian(np.array([1, np.nan, 2]), out=out) is out
    assert out[0] == 1.5
    with pytest.raises(ValueError, match="median"):
        engine.median(np.ones(3), out=out)
