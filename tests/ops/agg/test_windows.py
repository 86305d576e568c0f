"""Moving windows, exponential means and fills agree with their definitions, however the lines are cut."""

import numpy as np
import pytest

from engine import agg
from engine._ops.agg.lines import kernel
from engine._ops.agg.windows import MAX_SORTED_VECTORS, MAX_TILED_WINDOW, PIECE
from tests import naive_agg as naive
from tests.samples import BFLOAT16, LAYOUTS

pytestmark = pytest.mark.per_target
every_window = pytest.mark.parametrize("name", naive.WINDOWS)
# Lanes are segments of one line, lines side by side, lines one after another, or lines that are cut into segments.
SHAPES = [((70_001,), 0), ((3, 1500), 1), ((1100, 300), 0), ((19, 1100), 1), ((9000, 9), 0), ((9, 1100, 2), 1)]
SHAPES += [((9, 16_000), 1)]  # each of several long lines has the lanes to itself


def with_gaps(rng, shape, share=0.2):
    return np.where(rng.random(shape) < share, np.nan, rng.uniform(1, 2, shape))


def move(name, *args, **kwargs):
    return getattr(agg, f"move_{name}")(*args, **kwargs)


@every_window
def test_random_calls_match_the_definition(name, rng):
    for _ in range(40):
        shape = rng.permutation([rng.integers(1, 40), *rng.choice([1, 2, 3, 9], rng.integers(2))])
        a, axis = with_gaps(rng, shape, rng.choice([0, 0.2, 0.9])), rng.integers(len(shape))
        a = np.where(rng.random(shape) < 0.05, rng.choice([np.inf, -np.inf, 1e100, 1], shape), a)
        window = rng.integers(1, shape[axis] + 1)
        options = {"min_count": rng.integers(window + 1), "axis": axis}
        options |= {"ddof": rng.integers(3)} if name in ("var", "std") else {}
        layout = [*LAYOUTS.values()][rng.integers(len(LAYOUTS))]
        want = naive.move(name, a, window, **options)
        np.testing.assert_allclose(move(name, layout(a), window, **options), want, rtol=1e-13, strict=True)


@every_window
def test_every_way_of_cutting_lines_gives_the_same_right_bits(name, rng):
    limit = MAX_SORTED_VECTORS * kernel("lanes") if name == "median" else MAX_TILED_WINDOW
    for shape, axis in SHAPES:
        a = with_gaps(rng, shape)
        lines = np.moveaxis(a, axis, -1).reshape(-1, shape[axis])
        for window in (1, 7, limit, limit + 1, 1100):
            got = np.moveaxis(move(name, a, window, window // 2, axis), axis, -1).reshape(lines.shape)
            for end in (window // 2, window - 1, rng.integers(shape[axis]), shape[axis] - 1):
                want = naive.window_at(name, lines[-1], end, window, window // 2)
                np.testing.assert_allclose(got[-1, end], want, rtol=1e-12)
            other = np.tile(lines[0], (8, 1)) if len(lines) < 8 else lines[:1]
            np.testing.assert_array_equal(got[0], move(name, other, window, window // 2)[0])


@pytest.mark.parametrize("name", [name for name in naive.WINDOWS if name != "median"])
@pytest.mark.parametrize("window", [MAX_TILED_WINDOW + 1, 5 * PIECE - 1, 5 * PIECE, 5 * PIECE + 1, 2399, 2500])
def test_long_windows_are_right_at_every_step(name, window, rng):
    a = with_gaps(rng, 2500) + np.sin(np.arange(2500) / 300)
    a[1300:1700], a[[700, 1900]] = np.nan, 1e30
    windows = np.lib.stride_tricks.sliding_window_view(np.r_[np.full(window - 1, np.nan), a], window)
    is_enough = (~np.isnan(windows)).sum(1) >= 3
    want = np.full(len(a), np.nan)
    want[is_enough] = getattr(np, f"nan{name}")(
        windows[is_enough], 1, **({"ddof": 1} if name in ("var", "std") else {})
    )
    np.testing.assert_allclose(move(name, a, window, 3), want, rtol=1e-12)


@pytest.mark.parametrize("window", [20, 201])
def test_medians_with_ties_and_long_gaps_are_exact_at_every_step(window, rng):
    a = np.round(20 * with_gaps(rng, 3000, np.repeat([0, 0.5, 1, 0.9, 0.1], 600)))
    want = [naive.window_at("median", a, end, window, 1) for end in range(len(a))]
    np.testing.assert_array_equal(agg.move_median(a, window, 1), want)


@every_window
@pytest.mark.parametrize("intruder", [1e300, np.inf, -np.inf, np.nan])
@pytest.mark.parametrize("window", [10, 777])
def test_a_value_that_has_left_the_window_leaves_no_trace(name, intruder, window, rng):
    a = rng.normal(size=3000)
    want = move(name, a, window)
    a[1003] = intruder
    np.testing.assert_array_equal(move(name, a, window)[1003 + window :], want[1003 + window :])


def test_a_variance_is_zero_for_a_constant_window_and_ignores_an_offset(rng):
    steps = np.repeat(rng.normal(size=50) * 1e9, 13)
    variance = agg.move_var(steps, 5).reshape(50, 13)
    assert (variance[:, 4:] == 0).all() and (variance[1:, :4] > 0).all()
    a = 1e12 + rng.normal(size=200)
    np.testing.assert_allclose(agg.move_var(a, 9), naive.move("var", a, 9), rtol=1e-13)


@every_window
@pytest.mark.parametrize("dtype", ["f4", "f2", BFLOAT16, "i1", "u8", "?"], ids=str)
def test_other_dtypes_are_computed_in_float64_and_rounded_once(name, dtype, rng):
    a = rng.uniform(0, 100, 20_000).astype(dtype)
    want = move(name, a.astype(float), 30).astype(float if a.dtype.kind in "biu" else dtype)
    got = move(name, a, 30)
    assert got.dtype == want.dtype
    np.testing.assert_array_equal(got.astype(float), want.astype(float))


@pytest.mark.parametrize(("shape", "axis"), SHAPES)
def test_fills_cross_segments(shape, axis, rng):
    for share, limit in ((0.3, 0), (0.7, 2), (0.999, None), (0.9995, 1000)):
        a = with_gaps(rng, shape, share).astype("f4")
        for name in ("ffill", "bfill"):
            want = naive.FUNCTIONS[name](a, limit=limit, axis=axis)
            np.testing.assert_array_equal(getattr(agg, name)(a, limit=limit, axis=axis), want, strict=True)


@pytest.mark.parametrize(("shape", "axis"), SHAPES[1:-1])
def test_exponential_means_cross_segments(shape, axis, rng):
    a = with_gaps(rng, shape)
    for alpha in (0.001, 1, rng.random(shape[axis]), rng.random(shape) / 100):
        options = {"alpha": alpha, "min_weight": 0.3, "axis": axis}
        np.testing.assert_allclose(agg.move_exp_nanmean(a, **options), naive.move_exp_nanmean(a, **options), rtol=1e-12)


@pytest.mark.parametrize("shape", [(30_000,), (30_000, 9), (30_000, 70)])
@pytest.mark.parametrize("alpha", [0.1, 0.7])
def test_an_exponential_mean_outlasts_a_gap_in_which_its_weights_underflow(shape, alpha):
    a = np.full(shape, np.nan)
    a[0], a[1], a[-2] = 30, 40, 5
    got = agg.move_exp_nanmean(a, alpha=alpha, axis=0)
    np.testing.assert_allclose(got[1:-2], (30 * (1 - alpha) + 40) / (2 - alpha), rtol=1e-15)
    assert (got[-2:] == 5).all()


def test_an_alpha_of_one_forgets_the_past_in_a_gap_too(rng):
    a, alpha = with_gaps(rng, 3000, 0.99), np.where(rng.random(3000) < 0.01, 1, 0.01)
    np.testing.assert_allclose(agg.move_exp_nanmean(a, alpha=alpha), naive.move_exp_nanmean(a, alpha=alpha), rtol=1e-12)


def test_a_numpy_scalar_for_alpha_is_checked_at_each_call():
    assert agg.move_exp_nanmean([1.0, 4], alpha=np.float32(0.5)).tolist() == [1, 3]
    for wrong in (2, -1, np.nan):
        with pytest.raises(ValueError, match="move_exp_nanmean: alpha must be from 0 to 1"):
            agg.move_exp_nanmean([1.0, 4], alpha=np.float32(wrong))


def test_arrays_without_lines_give_empty_results():
    assert agg.move_mean(np.ones((0, 5)), 2).shape == (0, 5)
    assert agg.ffill(np.ones((5, 0))).shape == agg.move_exp_nanmean(np.ones((5, 0)), alpha=0.5).shape == (5, 0)
