"""The statistics do what NumPy's do, on random dtypes, layouts and options."""

import itertools

import numpy as np
import pytest

import engine
from tests.as_numpy import assert_same_behaviour, watch
from tests.checks import assert_same
from tests.matrices import dense, oracle_on_one_thread  # noqa: F401
from tests.twins import DTYPES, assert_as_numpy, pick, scrambled, whole

pytestmark = pytest.mark.per_target
WIDE = [dtype for dtype in DTYPES if dtype != "f2"]


def sample(rng, shape, dtypes=DTYPES):
    return scrambled(rng, whole(rng, shape, pick(rng, dtypes)))


def some_shape(rng):
    return tuple(pick(rng, [1, 2, 3, 3, 4, 4, 7, 7, 19]) for _ in range(pick(rng, [0, 1, 1, 2, 2, 2, 3, 3])))


def some_axes(rng, ndim):
    axes = tuple(rng.permutation(ndim)[: rng.integers(ndim + 1)].tolist())
    return pick(rng, [None, axes, axes[0] - ndim if axes else 0])


def test_average(rng):
    native = 0
    for _ in range(300):
        a = sample(rng, some_shape(rng))
        axis = some_axes(rng, a.ndim)
        along = a.shape if axis is None or not a.ndim else [a.shape[x] for x in np.ravel(axis).astype(int)]
        weights = pick(rng, [None, sample(rng, a.shape), sample(rng, along), sample(rng, along)])
        options = {"returned": rng.random() < 0.5, "keepdims": rng.random() < 0.3}
        native += assert_as_numpy("average", a, axis, weights, epsilons=4, **options)
    assert native > 170


def test_cov_and_corrcoef(rng):
    native = 0
    for _ in range(250):
        count, rowvar = pick(rng, [1, 2, 5, 5, 40, 40]), rng.random() < 0.6
        shapes = [(*pick(rng, [(), (1,), (2,), (9,)]), count) for _ in range(2)]
        x, y = (scrambled(rng, dense(rng, shape[:: 1 if rowvar else -1], pick(rng, DTYPES))) for shape in shapes)
        if 0 in x.strides + y.strides or (count == 2 and any(each.dtype.kind in "biu" for each in (x, y))):
            continue  # for a constant variable, the rounding of its mean decides between NaN and a number
        args, dtype = (x, pick(rng, [None, y]), rowvar), pick(rng, [None, None, None, "f4", "c16"])
        options = {
            "bias": True,
            "ddof": pick(rng, [0, 2, 3.0, 0.5]),
            "fweights": rng.integers(-1 if rng.random() < 0.1 else 1, 4, count),
            "aweights": rng.integers(1, 4, count) / 4,
        }
        options = {key: value for key, value in options.items() if rng.random() < 0.3}
        epsilons = 2**33 if dtype == "f4" and options.keys() & {"fweights", "aweights"} else 40
        if count > 2:  # else rounding decides between 0 / 0 and 1 / 0
            native += assert_as_numpy("cov", *args, dtype=dtype, epsilons=epsilons, **options)
        native += assert_as_numpy("corrcoef", *args, dtype=dtype, epsilons=40)
    assert native > 220


def test_cov_warns_and_refuses_at_every_call():
    x = np.array([[1.0, 3], [2, 8]])
    for weights in ([1, 1], [1, 0], [0, 0], [1, -1], [1, 0.5], [2, 1]):
        assert_as_numpy("cov", x, fweights=np.array(weights, float), epsilons=4)
    assert assert_as_numpy("cov", x, ddof=2)


def test_gradient(rng):
    def spacing(length):
        coordinates = np.cumsum(rng.integers(1, pick(rng, [2, 4]), length)).astype(pick(rng, ["f8", "u1", "f4"]))
        return pick(rng, [2, 0.3, np.float64(0.7), np.float32(0.5), np.int16(3), coordinates, coordinates])

    native = 0
    for _ in range(350):
        f = sample(rng, some_shape(rng))
        axis = some_axes(rng, f.ndim)
        lengths = f.shape if axis is None or not f.ndim else [f.shape[x] for x in np.ravel(axis).astype(int)]
        varargs = pick(rng, [[], [0.25], [*map(spacing, lengths)], [*map(spacing, lengths)]])
        native += assert_as_numpy("gradient", f, *varargs, axis=axis, edge_order=pick(rng, [1, 1, 2]), epsilons=8)
    assert native > 170


def test_even_coordinates_keep_a_nan_from_its_own_slope():
    f = np.array([1, 2, np.nan, 4, 8])
    for coordinates in (np.arange(5.0), np.arange(5.0) ** 2):  # of one layout, and so of one plan
        assert assert_as_numpy("gradient", f, coordinates, epsilons=4)


def test_trapezoid(rng):
    native = 0
    for _ in range(300):
        y = sample(rng, some_shape(rng), WIDE)
        axis = int(rng.integers(-y.ndim, y.ndim + 1))
        x = pick(rng, [None, None, sample(rng, y.shape, WIDE), sample(rng, y.shape[axis:][:1], WIDE)])
        native += assert_as_numpy("trapezoid", y, x, pick(rng, [1.0, 2, np.float32(0.5), 1j]), axis, epsilons=4)
    assert native > 170


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16", "i4", "i8", "u1", "f2"])
def test_convolve_and_correlate_are_exact_at_every_edge(dtype, rng):
    lengths = [(1, 1), (5, 2), (4, 4), (64, 1), (129, 4), (140, 9), (300, 131), (420, 256), (600, 257), (530, 530)]
    for (long, short), name, mode in itertools.product(lengths, ["convolve", "correlate"], ["full", "same", "valid"]):
        a, v = sample(rng, long, [dtype]), sample(rng, short, [dtype])
        assert assert_as_numpy(name, a, v, mode) or (dtype == "u1" and long * short < 600)
        assert assert_as_numpy(name, v, a, mode) or (dtype == "u1" and long * short < 600)


def test_an_infinite_tap_touches_only_its_own_results(rng):
    a, v = rng.uniform(1, 2, 400), np.array([np.inf, 1, 2, 3, 1e308])
    for taps in (v, v[::-1]):
        assert assert_as_numpy("convolve", a, taps, epsilons=4)


def test_long_sums_of_taps_stay_accurate():
    ones = np.full(2**17, 0.1, np.float32)
    np.testing.assert_allclose(engine.correlate(ones, ones[255:]), (2**17 - 255) * float(ones[0]) ** 2, 2e-5)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_polyval_has_numpy_s_bits(dtype, rng):
    p = dense(rng, 7, dtype)
    for size in (0, 1, 15, 16, 17, 63, 64, 65, 127, 128, 129, 100_000):
        x = dense(rng, size, dtype)
        assert_same(engine.polyval(p, x), np.polyval(p, x))
    for x in (np.inf, np.finfo(dtype).max):
        assert assert_as_numpy("polyval", p[:2] + 9, np.array([1, x], dtype))


def test_polyval(rng):
    calls = [(sample(rng, rng.integers(0, 5)), sample(rng, some_shape(rng))) for _ in range(200)]
    assert sum([assert_as_numpy("polyval", *arrays) for arrays in calls]) > 120


def test_what_only_numpy_takes_still_works():
    pandas = pytest.importorskip("pandas")
    line, series = np.poly1d([2, 1]), pandas.Series([1.0, 4, 9], [3, 2, 1])
    assert engine.polyval([1, 0, 0], line) == np.poly1d([4, 4, 1])
    assert engine.polyval(line, 3) == 7
    assert engine.convolve(line, line).tolist() == [4, 4, 1]
    assert engine.average(np.ma.array([1, 2, 9], mask=[0, 0, 1])) == 1.5
    assert engine.average(series, weights=series) == 7
    assert engine.gradient(series, series.index).tolist() == [-3, -4, -5]
    assert engine.gradient(np.array([0, 2], "M8[D]")).dtype == "m8[D]"
    assert engine.einsum("i,i", *[np.array([2**70], object)] * 2) == 2**140


@pytest.mark.parametrize("name", ["convolve", "correlate", "vecdot", "average"])
def test_accelerate_keeps_numpy_s_complex_infinities(name):
    args = [np.array([1, complex(np.inf, 1), 2j, 4]), np.array([1 + 0j, 3, 5, 9])][: 1 if name == "average" else 2]
    want = watch(getattr(np, name), args)
    with engine.accelerate(0):
        assert_same_behaviour(watch(getattr(np, name), args), want)
