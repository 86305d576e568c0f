"""What the records cannot say of the special functions: error bounds, exact values, seams, and the namespaces."""

import math
from concurrent.futures import ThreadPoolExecutor

import mpmath as mp
import numpy as np
import pytest
import scipy.special

import engine
from engine import special
from tests.checks import assert_close, assert_same, flags_of, python_frames
from tests.samples import BFLOAT16, edge_values
from tools.accuracy.measure import DTYPES, Case, Effort, ulp_error, worst_error
from tools.accuracy.points import uniform
from tools.accuracy.special import CASES

EXACT = {case.name.removeprefix("special."): case.exact for case in CASES}
UNARY = [name for name in EXACT if getattr(special, name).nin == 1]
each_dtype = pytest.mark.parametrize("dtype", [np.dtype(name) for name in DTYPES], ids=str)


def assert_accurate(name, *arrays, ulps=8):
    arrays = np.broadcast_arrays(*arrays)
    with mp.workprec(256):
        for got, *point in zip(getattr(special, name)(*arrays).flat, *(x.flat for x in arrays), strict=True):
            exact = EXACT[name](*(mp.mpf(float(x)) for x in point))
            assert ulp_error(float(got), exact, got.dtype) < ulps, (name, point)


def with_neighbours(points, dtype):
    points = np.array(points, dtype)
    return np.concatenate([np.nextafter(points, -np.inf), points, np.nextafter(points, np.inf)])


@pytest.mark.per_target
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_worst_error_is_under_the_bound_or_scipy_s(case):
    for dtype, bound in zip(DTYPES, case.bounds, strict=True):
        worst = worst_error(case, dtype, Effort(5_000, 10))
        assert worst.ulp < bound, (dtype, worst)


def test_an_error_is_excused_only_where_the_peer_s_is_larger():
    def measure(peer_error):
        def peer(x):
            return scipy.special.erf(x) + 1e-9 + peer_error

        case = Case("erf", lambda x: mp.erf(x) + 1e-9, [uniform(1, 2)], (8, 8), peer, or_peer=True)
        return worst_error(case, "float64", Effort(100, 5))

    assert measure(2e-9).ulp < 8 and measure(2e-9).excused >= 5
    assert measure(5e-10).ulp > 1e6 and not measure(5e-10).excused


@pytest.mark.per_target
@pytest.mark.parametrize("name", [name for name in UNARY if name != "sinc"])
def test_every_piece_of_the_tables(name):
    """A sweep finer than any piece, through the seams. SciPy's float64 is exact for float32, and close for float64."""
    x = np.concatenate([np.arange(-64 * 64, 260 * 64) / 64, 2 ** np.arange(-17, 0, 1 / 64)]).astype("f4")
    x = with_neighbours(x[x != 0], "f4")
    want = getattr(scipy.special, name)(x.astype(float))
    assert_close(getattr(special, name)(x), want, 8, [x], zero_signs=False)
    if name == "digamma":  # SciPy's loses digits beside the poles
        x, want = (array[abs(x - np.rint(x)) > 0.01] for array in (x, want))
    near_zeros = 1e-14 if name[0] in "jy" or name in ("gammaln", "digamma") else 1e-300
    np.testing.assert_allclose(getattr(special, name)(x.astype(float)), want, rtol=3e-13, atol=near_zeros)


@pytest.mark.per_target
@each_dtype
def test_the_error_stays_relative_at_the_floats_nearest_to_zeros(dtype):
    for name, order in [("j0", 0), ("j1", 1), ("y0", 0), ("y1", 1)]:
        zeros = (scipy.special.jn_zeros if name[0] == "j" else scipy.special.yn_zeros)(order, 18)
        assert_accurate(name, with_neighbours(zeros, dtype))
    assert_accurate("gammaln", with_neighbours([1, 2], dtype))
    assert_accurate("gammaln", np.array([-2.45702473822, -2.74768264673, -3.14358088835, -3.95529428486], dtype))
    assert_accurate("digamma", with_neighbours([1.4616321449683622, -0.5040830082644554], dtype))
    for name in ("logit", "ndtri"):
        assert_accurate(name, with_neighbours([0.5], dtype))
    assert_accurate("sinc", with_neighbours([1, -2, 1001], dtype))


@pytest.mark.per_target
@pytest.mark.parametrize(
    ("name", "for_float32", "for_float64"),
    [
        ("i0", 91.9, 713.98), ("i1", -91.9, -713.98), ("erfcx", -9.382, -26.628), ("gamma", 35.04, 171.624),
        ("gamma", 3e-39, 5.6e-309), ("gammaln", 4.08e36, 2.559e305), ("k1", 3e-39, 5.6e-309),
        ("log_ndtr", -2.6e19, -1.89e154), ("erfc", 10.0, 27.2), ("ndtr", -14.0, -38.4), ("k0", 101.0, 741.0),
        ("gamma", -38.5, -177.5), ("erfcx", 3e38, 1.7e308), ("log_expit", 103.0, 744.0), ("y1", 1.9e-39, 3.6e-309),
    ],
)  # fmt: skip
def test_results_at_the_ends_of_the_range(name, for_float32, for_float64):
    for x in (np.float32(for_float32), np.float64(for_float64)):
        assert 0 < abs(getattr(special, name)(x)) < np.inf
        assert_accurate(name, x)


@pytest.mark.per_target
@each_dtype
def test_exact_values(dtype):
    count = 14 if dtype == np.float32 else 23
    factorials = np.array([float(math.factorial(n)) for n in range(count)], dtype)
    assert_same(special.gamma(np.arange(1, count + 1, dtype=dtype)), factorials)
    for name, x, want in [
        ("gammaln", 1, 0), ("gammaln", 2, 0), ("i0", 0, 1), ("i0e", 0, 1), ("j0", 0, 1), ("erfc", 0, 1),
        ("ndtr", 0, 0.5), ("ndtri", 0.5, 0), ("logit", 0.5, 0), ("sinc", 1e-30, 1), ("sinc", -7, 0), ("erf", 6, 1),
        ("erfcx", 0, 1),
    ]:  # fmt: skip
        assert_same(getattr(special, name)(dtype.type(x)), dtype.type(want))


@pytest.mark.per_target
@each_dtype
def test_results_stay_in_the_function_s_range(dtype):
    x = np.concatenate([np.linspace(0, 7, 200_001), np.geomspace(1e-30, 0.1, 100_000)]).astype(dtype)
    for name in ("erf", "erfc", "erfcx", "ndtr", "j0", "i0e", "sinc"):
        assert getattr(special, name)(x).max() <= 1, name
    assert special.i0(x).min() == 1


@pytest.mark.per_target
def test_incomplete_gamma_along_the_borders_of_its_methods():
    a = np.array([1e-300, 1e-9, 0.3, 1.1249, 1.125, 3.5, 11.99, 12, 70, 2000])[:, None]
    for x in (np.array([0.7499, 0.75]), abs(a - [0.33, 0.34]), a * [0.3, 0.305, 2.355, 2.36]):
        assert_accurate("gammainc", a, x)
        assert_accurate("gammaincc", a, x)
    a = np.array([1e13, 1e25, 1.7e308])
    assert_accurate("gammainc", a[:2], a[:2] - 3 * np.sqrt(a[:2]))
    assert special.gammainc(a[2], a[2]) == 0.5


@pytest.mark.per_target
@each_dtype
def test_polygamma_of_mixed_high_and_invalid_orders(dtype):
    x = np.array([0.3, 7.5, -2.25, -30.5, 80], dtype)
    assert_same(special.polygamma(0, x), special.digamma(x))
    assert_accurate("polygamma", np.array([[1], [2], [3], [30], [200]], dtype), x)
    assert np.isnan(special.polygamma(np.array([-1, 1.5, np.inf, np.nan, 2.0**31], dtype), x)).all()
    assert special.polygamma(2, x).dtype == dtype


@pytest.mark.per_target
def test_complex_sinc_near_the_origin_the_axes_and_overflow():
    z = np.array([1e-9 + 1e-9j, 1e-200j, 0.3 - 0.2j, 3 + 1e-20j, 2.5 + 0j, 227.9j, 1e10 + 0.25 + 230j])
    with mp.workprec(1000):
        for got, point in zip(engine.sinc(z), z, strict=True):
            exact = mp.sincpi(mp.mpc(point))
            assert ulp_error(got.real, exact.real, z.real.dtype) < 8, point
            assert ulp_error(got.imag, exact.imag, z.real.dtype) < 8, point
    assert engine.sinc(0j) == 1
    assert engine.sinc(500j) == np.inf
    assert np.isnan(engine.sinc(np.array([complex(np.nan, 1), complex(1, np.nan), np.inf]))).all()


@pytest.mark.parametrize("name", [*EXACT, "expm1", "log1p", "exp2", "cbrt"])
def test_no_warnings_and_float64_for_integers(name):
    op = getattr(special, name)
    for dtype in map(np.dtype, DTYPES):
        assert flags_of(op, *np.ix_(*[edge_values(dtype)] * op.nin)) == set()
    assert_same(op(*[np.arange(4, dtype=np.int8)] * op.nin), op(*[np.arange(4.0)] * op.nin))


def test_what_has_no_kernel_goes_to_scipy():
    z = np.array([0.5 + 2j, -1 - 0.25j])
    for name in ("erf", "erfc", "erfcx", "ndtr", "log_ndtr", "gamma", "psi", "expm1", "log1p"):
        assert_same(getattr(special, name)(z), getattr(scipy.special, name)(z))
    assert_same(special.xlogy(2.0, z), scipy.special.xlogy(2.0, z))
    wide = np.array([0.25], np.longdouble)
    for op, peer in [(engine.logit, scipy.special.logit), (engine.i0, np.i0), (engine.sinc, np.sinc)]:
        assert op(wide) == peer(wide)
    assert special.beta is scipy.special.beta


@pytest.mark.parametrize("name", ["i0", "lgamma", "erfinv", "special.j0", "special.gammaln", "special.entr"])
def test_complex_input_is_refused_where_scipy_refuses_it(name):
    namespace, _, short = name.rpartition(".")
    with pytest.raises(TypeError, match=short):
        getattr(special if namespace else engine, short)(np.array([1j]))


def test_every_overload_of_logit_s_eps():
    x = np.array([0, 0.05, 0.5, 1, np.nan], np.float32)
    want = special.logit(np.clip(x, 0.1, 0.9))
    for got in (
        engine.logit(x, 0.1),
        special.logit(x, eps=0.1),
        engine.aten.logit(x, 0.1),
        engine.logit_(x.copy(), 0.1),
    ):
        assert_same(got, want)
    for got in (engine.logit(x), engine.aten.logit(x, None), engine.logit(x, -1.0), engine.aten.logit_(x.copy())):
        assert_same(got, special.logit(x))
    out = np.empty_like(x)
    assert special.logit(x, out) is out


@pytest.mark.parametrize("length", [-3, 0, 1, 2, 3, 4.0, np.uint8(12), 70_001])
def test_kaiser_is_numpy_s(length):
    for beta in (0, -3, 14.0):
        window = engine.kaiser(length, beta)
        np.testing.assert_allclose(window, np.kaiser(length, beta), rtol=1e-12, strict=True)
        assert_same(window, window[::-1])


@pytest.mark.per_target
@pytest.mark.parametrize("beta", [0.5, 14, 720])
def test_kaiser_is_accurate_and_does_not_overflow(beta):
    window = engine.kaiser(21, beta)
    assert window[10] == 1
    with mp.workprec(100):
        for n, got in enumerate(window):
            exact = mp.besseli(0, beta * mp.sqrt(n * (20 - n)) / 10) / mp.besseli(0, beta)
            assert ulp_error(got, exact, window.dtype) < 8 - 4 * mp.log(exact)


def test_kaiser_window_is_periodic_and_takes_a_dtype():
    assert_same(engine.aten.kaiser_window(8), engine.kaiser(9, 12)[:8])
    assert_same(engine.aten.kaiser_window(1), np.ones(1))
    assert_same(engine.aten.kaiser_window(0), np.ones(0))
    for dtype in (np.float32, np.float16, BFLOAT16):
        assert_same(engine.aten.kaiser_window(8, False, 3.0, dtype=dtype), engine.kaiser(8, 3).astype(dtype))


def test_scipy_s_errstate_is_honoured_by_this_thread_alone():
    special, x = engine.special, np.array([0.5, 2.0])
    special.ndtri(x)
    with special.errstate(domain="raise"):
        for call in (lambda: special.ndtri(x), lambda: special.ndtri(2.0), lambda: special.ndtri(x, out=x)):
            with pytest.raises(special.SpecialFunctionError):
                call()
        assert special.ndtri(x, out=np.ones(2), where=x < 1).tolist() == [0, 1]
        assert special.expit(np.zeros(1, complex)) == 0.5  # a dtype that SciPy lacks
        with ThreadPoolExecutor(1) as pool:
            assert np.isnan(pool.submit(special.ndtri, 2.0).result())
    previous = special.seterr(singular="warn")
    try:
        with pytest.warns(special.SpecialFunctionWarning):
            assert special.gammaln(0.0) == np.inf
    finally:
        special.seterr(**previous)
    assert x.tolist() == [0.5, 2] and np.isnan(special.ndtri(2.0))
    assert python_frames(special.ndtri, x) == []


def test_a_window_that_exceeds_any_memory_is_refused_at_once():
    with pytest.raises(MemoryError):
        engine.kaiser(2**56, 5)
