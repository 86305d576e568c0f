"""Results that fit their dtype although a plain pass would overflow or underflow on the way to them."""

import itertools
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import engine
from tests.checks import assert_same, flags_of

pytestmark = pytest.mark.per_target


def quietly(function, *args, **kwargs):
    """Call twice and on two thread counts, and demand the same bits and no floating-point error."""
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        with engine.threads(1):
            alone = function(*args, **kwargs)
        with engine.threads(3):
            assert_same(function(*args, **kwargs), alone)
    return alone


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
def test_products_of_powers_of_two_are_exact(dtype):
    for half in (1500, 70_000):
        for x in (np.tile([2, 0.5], half), np.repeat([4, 0.25], half), np.repeat([0.25, -4], half)):
            x = (x * 1j if dtype[0] == "c" else x).astype(dtype)
            assert quietly(engine.prod, x) == quietly(engine.multiply.reduce, x[::-1]) == 1
            assert quietly(engine.nanprod, np.insert(x, 7, np.nan)) == 1
            assert quietly(engine.prod, np.append(x, x[:9]), where=np.arange(len(x) + 9) < len(x)) == 1
            assert quietly(engine.multiply.reduceat, np.tile(x, 2), [0, len(x)]).tolist() == [1, 1]
            assert quietly(engine.prod, np.repeat(x[:, None], 9, 1), 0).tolist() == [1] * 9
            assert quietly(engine.fuse(lambda x: engine.prod(-x)), x) == 1
    assert quietly(engine.prod, np.arange(1000).astype(dtype)) == 0


def test_a_scaled_product_is_accurate_and_reports_true_errors(rng):
    x = rng.uniform(1, 2, 200) * 2.0 ** np.repeat([900, -901], 100)
    assert quietly(engine.prod, x) == pytest.approx(float(math.prod(map(Fraction, x))), 1e-14, 0)
    assert quietly(engine.prod, [5e-324, 0.5, 2.0**1000, 2.0**75]) == 1
    for one in (1, 1 + 0j):
        assert quietly(engine.prod, np.array([2.0**900] * 2) * one, initial=2.0**-900) == 2.0**900
        assert quietly(engine.prod, np.array([[1e200, 2], [1e200, 3]]) * one, 0, initial=0).tolist() == [0, 0]
        assert flags_of(engine.prod, np.full(40, 1e200) * one) == {"overflow"}
    assert np.isnan(quietly(engine.prod, [1e200, 1e200, np.nan]))
    assert quietly(engine.prod, [1e-200, 1e-200, -np.inf]) == -np.inf
    assert flags_of(engine.prod, np.array([1e200, 1e200, np.inf, 0])) == {"invalid value"}


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
def test_running_products_come_back_into_range(dtype):
    for sign in (1, -1):
        steps = np.repeat([sign * 3, sign * -3], 3000)
        with np.errstate(over="ignore"):
            x, want = np.ldexp(1.0, steps).astype(dtype), np.ldexp(1.0, steps.cumsum()).astype(dtype)
            assert_same(engine.cumprod(x), want)
            assert_same(engine.nancumprod(np.repeat(x[:, None], 20, 1), 0)[:, -1], want)
            assert_same(engine.cumprod(np.asfortranarray(x.reshape(2, -1))), want)
        assert flags_of(engine.cumprod, x) == ({"overflow"} if sign > 0 else set())


@pytest.mark.parametrize("order", [2, 1, 3, 0.5, 40, 2000, -1, -2, -30, np.inf])
def test_norms_of_very_large_and_very_small_elements(order, rng):
    scales = np.array([1e180, 1e-190, 1, 1e300, 1e-300, 1e-158])[:, None]
    for is_complex, length in itertools.product([False, True], [2, 70]):
        x = (rng.uniform(1, 9, (6, length)) + (1j * rng.uniform(1, 9, (6, length)) if is_complex else 0)) * scales
        with mpmath.workprec(100):
            sizes = [[abs(mpmath.mpc(each)) for each in row] for row in x]
            power = mpmath.mpf(order)
            want = [float(max(row) if order == np.inf else sum(a**power for a in row) ** (1 / power)) for row in sizes]
        norm = engine.linalg.vector_norm
        np.testing.assert_allclose(quietly(norm, x, axis=1, ord=order), want, 2e-15)
        np.testing.assert_allclose(quietly(norm, x.T.copy(), axis=0, ord=order), want, 2e-15)
        np.testing.assert_allclose([quietly(norm, row, ord=order) for row in x], want, 2e-15)


def test_special_values_beside_a_norm_that_needs_scaling():
    x = np.array([[3e180, 4e180], [0, 0], [np.inf, 1e200], [np.nan, 1e200]])
    for order in (2, 3):
        got = quietly(engine.linalg.vector_norm, x, axis=1, ord=order)
        np.testing.assert_allclose(got, [(3**order + 4**order) ** (1 / order) * 1e180, 0, np.inf, np.nan], 1e-15)
        assert flags_of(engine.linalg.vector_norm, np.full(9, 1.5e308), ord=order) == {"overflow"}
    fused = engine.fuse(lambda x, scale: engine.linalg.vector_norm(x * scale))
    assert [quietly(fused, np.array([3.0, 4]), 2.0**n) for n in (0, 600, -600)] == [5, 5 * 2.0**600, 5 * 2.0**-600]


@pytest.mark.parametrize("unit", [1, 1j])
def test_renorm_of_large_slices(unit):
    x = np.array([[3e180, 4e180], [1.2e308, 1.6e308], [0, 0]]) * unit
    for limit in (5, 5e-200):
        want = np.array([[0.6, 0.8], [0.6, 0.8], [0, 0]]) * limit * unit
        np.testing.assert_allclose(quietly(engine.renorm, x, 2, 0, limit), want, 1e-15)
    np.testing.assert_allclose(quietly(engine.renorm, np.float32([[3e37, 4e37]]), 2, 0, 5e-20), [[3e-20, 4e-20]], 1e-6)


@pytest.mark.parametrize("name", ["sum", "nansum", "mean", "nanmean", "var", "nanvar", "std", "nanstd"])
def test_moments_scale_with_their_elements(name, rng):
    exponents, degree = ([508, -510, 0], 2) if "var" in name else ([1019, -1000, 0], 1)
    function, exponents = getattr(engine, name), np.array(exponents)
    for unit, masked in itertools.product([1, 1 + 1j], [False, True]):
        x = rng.integers(1, 9, (3, 400)).astype(float) * unit
        if "sum" in name:  # the terms cancel, but not within a lane
            x[:, 1::2] = unit / 64 - x[:, ::2]
        x[:, 4:6] *= np.nan if "nan" in name else 1
        options = {"where": np.arange(400) < 398} if masked else {}
        want = getattr(np, name)(x, 1, **options) * 2.0 ** (degree * exponents)
        np.testing.assert_allclose(quietly(function, x * 2.0 ** exponents[:, None], 1, **options), want, 1e-14)


def test_moments_at_the_edge_of_the_range():
    assert quietly(engine.var, np.full(50, 2.0**1023)) == 0
    assert quietly(engine.std, np.zeros(2), mean=np.array([2.0**600])) == 2.0**600
    assert quietly(engine.sum, np.tile(np.float32([3e38, -3e38]), 500)) == 0
    assert quietly(engine.mean, np.array([[1e308, 1e308], [1e-320, 1e-320]]), 1).tolist() == [1e308, 1e-320]
    with pytest.warns(RuntimeWarning, match="overflow encountered in var") as caught:
        assert engine.var([1e200, -1e200]) == np.inf
    assert len(caught) == 1
    with pytest.warns(RuntimeWarning, match="Mean of empty slice") as caught:
        assert_same(engine.nanmean([[1e308, 1e308], [np.nan, np.nan]], 1), np.array([1e308, np.nan]))
    assert len(caught) == 1


@pytest.mark.parametrize("scale", [1, 2.0**-700, 2.0**700])
def test_a_large_mean_costs_no_digits_in_two_passes(scale):
    small = np.tile([0, 0.25, 0.5, 1.25], 4).reshape(2, 8)[:, :7]
    x, mask = (small + np.array([[2.0**50], [0]])) * scale, np.arange(7) != 2
    for got, want in [
        (quietly(engine.std, x + 1j * x, 1), small.std(1) * math.sqrt(2)),
        (quietly(engine.std, x, 1, where=mask, ddof=1), small.std(1, where=mask, ddof=1)),
        (quietly(engine.nanstd, np.where(mask, x, np.nan) + 0j, 1), small.std(1, where=mask)),
    ]:
        np.testing.assert_allclose(got, want * scale, rtol=1e-15)
    assert quietly(engine.var, 2.0**50 + small[0] + 0j) == pytest.approx(small[0].var(), rel=1e-15)


@pytest.mark.parametrize("op", [engine.sum, engine.nansum, engine.add.reduce])
def test_initial_is_added_before_the_sum_is_rounded(op):
    assert quietly(op, np.float16([2048, 1]), initial=-2048) == 1
    for dtype in ("f2", "f4", "f8", "c8", "c16"):
        top = np.finfo(dtype).max
        x = np.array([[top, 0], [top, 0]], dtype)
        assert_same(quietly(op, x, 0, initial=-top), np.array([top, -top], dtype))
        assert_same(
            quietly(op, x.T, 1, initial=-top, where=[True, True], keepdims=True), np.array([[top], [-top]], dtype)
        )
        with pytest.warns(RuntimeWarning, match="overflow"):
            assert np.isinf(op(x[:, 0], initial=top))


@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
def test_segments_that_overflow_on_the_way(dtype):
    top = 2.0 ** (np.finfo(dtype).maxexp - 1)
    x = np.array([*[top, -top] * 8, 1, 2, top, top, -top], dtype)
    want = np.array([0, 3, top, top], dtype)
    assert_same(quietly(engine.add.reduceat, x, [0, 16, 18, 18]), want)
    assert_same(quietly(engine.add.reduceat, np.stack([x, x]), [0, 16, 18, 18], 1), np.stack([want, want]))
    with pytest.warns(RuntimeWarning, match="overflow"):
        assert engine.add.reduceat(x, [18, 20]).tolist() == [np.inf, -top]


def test_logsumexp_with_extreme_weights():
    a = np.array([[0, -800], [0, -800], [0, -750], [1, 1], [1, 2], [-np.inf, -np.inf]])
    b = np.array([[1e-300, 1e300], [1e-300, -1e300], [1e-300, 1e100], [1e308, 1e308], [3, 4], [1, 1]])
    with mpmath.workdps(40):
        sums = [sum(w * mpmath.exp(x) for x, w in zip(*row, strict=True)) for row in zip(a, b, strict=True)]
    want = np.array([[float(mpmath.log(abs(total))), float(mpmath.sign(total))] for total in sums])
    np.testing.assert_allclose(np.transpose(quietly(engine.special.logsumexp, a, 1, b, False, True)), want, rtol=2e-15)
    for x, weights, (size, _) in zip(a, b, want, strict=True):
        assert quietly(engine.special.logsumexp, x, b=abs(weights)) == pytest.approx(size, rel=2e-15)
