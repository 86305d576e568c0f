"""histogram2d and histogramdd against NumPy's."""

import numpy as np
import pytest

import engine
from tests.ops.sets.compare import assert_like_numpy
from tests.records.record import each_within

pytestmark = pytest.mark.per_target


@pytest.mark.parametrize("dtypes", ["f8 f8", "f4 f4", "f2 f2", "f4 i8", "u1 u1", "i2 >f4", "i8 u8"])
def test_every_form_of_bins(dtypes, rng):
    x, y = (rng.uniform(0, 50, 700).astype(dtype) for dtype in dtypes.split())
    uneven = np.array([-np.inf, 3, 3, 20.5, 49, 49])
    for bins in (7, np.int64(7), (3, 49), [3, 49], uneven, [uneven, 4], (np.arange(51.0), uneven), ([1.0, 9], 2)):
        assert_like_numpy("histogram2d", x, y, bins)
    for bounds in ([(0, 50), (10, 10)], (None, (0.1, 33.3)), np.array([[0, 9], [1, 40]], "f4")):
        assert_like_numpy("histogram2d", x, y, 25, bounds)
    assert_like_numpy("histogram2d", x[:0], y[:0])
    assert_like_numpy("histogram2d", x[:1], y[:1], 2)


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-1e-3, 0.7), (1e15, 1e15 + 30), (1e15, 1e15 + 1), (0, 1e-320)])
def test_values_on_and_beside_each_edge(low, high, rng):
    even = np.linspace(low, high, 98)
    for edges in (even, even + rng.uniform(-0.2, 0.2, 98) * (even[1] - even[0]), np.sort(rng.uniform(low, high, 98))):
        near = [edges, np.nextafter(edges, np.inf), np.nextafter(edges, -np.inf), [np.nan, np.inf, -np.inf]]
        x = rng.permutation(np.concatenate([*near, rng.uniform(low, high, 9000)]))
        assert_like_numpy("histogram2d", x, x[::-1], (np.sort(edges), 97), [None, (low, high)])


def test_weights_and_density_over_several_blocks(rng):
    sample, weights = rng.normal(size=(100_000, 3)), rng.random(100_000)
    assert_like_numpy("histogramdd", sample, (4, 5, 6), weights=(9 * weights).astype("i1"))
    for more in ({"weights": weights}, {"density": True}, {"weights": weights, "density": True}):
        assert_like_numpy("histogramdd", sample, (4, [-1, 0, 0.5], 6), **more, agree=each_within(1e-12))


def test_every_form_of_sample(rng):
    sample = rng.random((40, 4))
    for form in (sample, sample[:, :1], sample[:, 0], [*sample.T], (*sample.T,), sample.T.tolist(), (0.5, 2, 1)):
        assert_like_numpy("histogramdd", form, 3)
    assert_like_numpy("histogramdd", sample[:, :2], np.array([3, 4]))
    assert_like_numpy("histogramdd", sample[:, :2], np.array([[0, 0.5, 1], [0, 0.1, 1]]))
    if np.lib.NumpyVersion(np.__version__) < "2.6.0.dev0":  # which refuses it
        assert_like_numpy("histogramdd", sample[:0], 2, weights=[1.0], is_native=False)
    assert_like_numpy("histogramdd", sample > 0.5, 2, is_native=False)
    with pytest.raises(TypeError):
        engine.histogramdd(0.5)


def test_edges_keep_their_dtype_and_identity():
    x = 2**60 + np.arange(9)
    bins = [2**60 + np.array([0, 3, 7]), np.array([0, 0.5, 2.0**61])]
    assert_like_numpy("histogram2d", x, x, bins)
    assert_like_numpy("histogram2d", x, x / 1, bins)
    assert_like_numpy("histogram2d", x.astype("u8"), x.astype("u8"), bins, is_native=False)
    assert_like_numpy("histogram2d", x, x, [0, 1, np.nan], is_native=False)
    for given in (bins, tuple(bins)):
        assert all(a is b for a, b in zip(engine.histogramdd((x, x), given)[1], bins, strict=True))
    engine.histogram2d(x, x, 2, [(0, 1)] * 2)[1][:] = 7
    assert engine.histogram2d(x, x, 2, [(0, 1)] * 2)[1].tolist() == [0, 0.5, 1]


def test_pandas_columns(rng):
    frame = pytest.importorskip("pandas").DataFrame(rng.random((50, 3)))
    assert_like_numpy("histogram2d", frame[0], frame[1], weights=frame[2])
    assert_like_numpy("histogramdd", [frame[0], frame[1]], is_native=False)
