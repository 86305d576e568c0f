"""interp against NumPy's, whose build may fuse the product and the sum."""

import itertools

import numpy as np
import pytest

import engine
from engine._ops.sorting.interpolation import POINTS_PER_VALUE
from tests.checks import assert_same, flags_of
from tests.ops.sets.compare import assert_like_numpy

pytestmark = pytest.mark.per_target


def to_rounding(got, want):
    np.testing.assert_allclose(got[0], want[0], rtol=4e-16, atol=4e-16, strict=True)


@pytest.mark.parametrize("points", [1, 2, 5, 70, 9000])
def test_values_in_any_order(points, rng):
    xp, fp = np.sort(rng.random(points).round(4)), rng.random(points)
    x = np.concatenate([rng.uniform(-0.1, 1.1, 20_000), xp, [np.nan, np.inf, -np.inf]])
    for values in (x, np.sort(x), np.sort(x)[::-1], np.sort(x[:3000]), x[:20_000].reshape(100, 200).T.astype(">f4")):
        assert_like_numpy("interp", values, xp, fp, agree=to_rounding)
    assert_like_numpy("interp", x, xp, fp, -1, np.float32(7), agree=to_rounding)


def test_infinities_and_nan_among_the_points():
    x = np.array([-np.inf, -1e308, -1, 0, 0.5, 1, 1.5, 2, 1e308, np.inf, np.nan])
    for xp in ([0, 1, 2], [-np.inf, 1, np.inf], [0, 1, 1], [-np.inf, -np.inf, np.inf], [-1e308, 1e308, np.inf]):
        for fp in itertools.product([3.0, np.inf, -np.inf, np.nan], repeat=3):
            assert_like_numpy("interp", x, xp, fp, agree=to_rounding)
        assert not flags_of(engine.interp, x, xp, [np.inf, 1e308, -1e308])


def test_points_out_of_order_give_numpy_s_result(rng):
    x, fp = rng.random(300), rng.random(40)
    for xp in (rng.random(40), np.linspace(1, 0, 40), np.append(np.linspace(0, 1, 39), np.nan)):
        assert_like_numpy("interp", x, xp, fp)
        assert_same(engine.interp(x, xp, fp, out=np.empty(300)), np.interp(x, xp, fp))


def test_scalars_and_the_calls_that_numpy_takes():
    assert_like_numpy("interp", 0.5, [0, 1], [True, False])
    assert_like_numpy("interp", 0.5, *[np.arange(POINTS_PER_VALUE + 1)] * 2, is_native=False)
    assert engine.interp(0.5, *[np.arange(99)] * 2, out=np.empty(())) == 0.5
    assert_like_numpy("interp", [0.5], [0, 1], [1j, 2], is_native=False)
    assert_like_numpy("interp", [0.5, 9], [0, 1], [1, 2], period=2, is_native=False)
