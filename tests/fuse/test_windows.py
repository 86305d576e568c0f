"""What is computed together, what memory that takes, and what `explain`, `strict` and the profile say of it."""

import math
import sys
import tracemalloc
import types

import numpy as np
import pytest
import scipy.ndimage

import engine
from engine._accelerate import hooks
from engine._fuse import bytecode, stages
from engine._fuse.graph import LIMITS

READS_LIVENESS = bytecode.KNOWS_BORROWING


def stages_of(function, *args):
    """Return the names of the engine's rows in the profile of a second call, and the call's peak of memory."""
    fused = engine.fuse(function)
    want, copies = function(*[np.copy(x) if type(x) is np.ndarray else x for x in args]), []
    for _ in range(2):
        copies = [np.copy(x) if type(x) is np.ndarray else x for x in args]
        tracemalloc.start()
        with engine.profile() as report, engine.threads(2):
            got = fused(*copies)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        np.testing.assert_allclose(got, want, 1e-12, 1e-13)
    return [row.op for row in report.rows for _ in range(row.calls) if row.op.startswith(function.__name__)], peak


@pytest.fixture
def grid(rng):
    return rng.random((1000, 1000))


def heat(u):
    for _ in range(3):
        u[1:-1, 1:-1] += 0.2 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1])
    return u


def periodic(u):
    for _ in range(3):
        u += 0.2 * (np.roll(u, 1, 0) + np.roll(u, -1, 0) + np.roll(u, (1, -1), (1, 0)) - 3 * u)
    return u


def masked(u):
    for _ in range(3):
        inside = u > 0.3
        u[inside] = np.log(u[inside]) ** 2 + 0.1
    return u


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("function", [heat, periodic, masked])
def test_an_update_in_place_is_one_pass_with_no_temporary(function, order, grid):
    names, peak = stages_of(function, np.asarray(grid, order=order))
    if function is not periodic or order == "C":
        assert sum("for a write" in name for name in names) == 3 and peak < grid.nbytes / 3


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_complex_elements_outside_a_mask_raise_no_error(dtype, grid):
    def update(z, x, c):
        inside = x > 0.3
        z[inside] = z[inside] ** 2 + c[inside]
        c[inside] = x[inside] + 1j - c[inside] - c[inside]
        return z, c

    x = grid.astype(np.finfo(dtype).dtype)
    start = np.where(x > 0.3, np.rint(8 * x) + 0.5j, np.finfo(dtype).max * 1j).astype(dtype)
    with np.errstate(all="raise"):
        want, got = (each(start.copy(), x, start.copy()) for each in (update, engine.fuse(update)))
    np.testing.assert_array_equal(got, want)


def test_a_row_reduction_and_its_use_share_strips(grid):
    def softmax(x):
        e = np.exp(x - x.max(axis=1, keepdims=True))
        return e / e.sum(axis=1)[:, None]

    names, peak = stages_of(softmax, grid)
    assert len(names) == 1 and peak < 1.3 * grid.nbytes


def test_a_row_of_an_argument_may_be_another(grid):
    fused = engine.fuse(lambda x, scale: np.sum((x / scale) ** 2 + np.log(scale), axis=-1))
    fused(grid, grid[0])
    tracemalloc.start()
    fused(grid, grid[0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000


def test_a_gather_is_part_of_its_use(grid, rng):
    def look_up(table, index):
        return table[index] * 2 + table[index]

    names, peak = stages_of(look_up, grid[0], rng.integers(-1000, 1000, grid.shape))
    assert len(names) == 1 and peak < 1.4 * grid.nbytes


@pytest.mark.skipif(not READS_LIVENESS, reason="reference counts do not show a dead variable")
def test_a_variable_that_is_never_read_again_is_never_stored(grid):
    def blur(u):
        rows = u[:-2] + u[1:-1] + u[2:]
        total = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]
        u[1:-1, 1:-1] = total / 9
        return u

    assert stages_of(blur, grid)[0] == ["blur: 10 ops, for a write"]


def test_attributes_and_new_arrays_fuse_within_a_statement(grid):
    state = types.SimpleNamespace(u=grid)

    def smooth(scale):
        out = np.zeros((1000, 1000))
        out[1:-1] = scale * np.sqrt(state.u[2:] + state.u[:-2]) + state.u[1:-1]
        return out

    names, peak = stages_of(smooth, 0.5)
    assert len(names) == 1 and peak < 1.1 * grid.nbytes


def test_a_loop_reuses_its_stages_and_frees_its_temporaries():
    def series(x, steps):
        total, rng = x * 0, np.random.default_rng(0)
        for step in range(steps):
            total += np.sin(x * step) * rng.random(len(x))
        return total

    x = np.linspace(0, 1, LIMITS.min_size)
    stages_of(series, x, 20)
    compiled = stages.compiled_for.cache_info().misses
    assert stages_of(series, x, 200)[1] < 8 * x.nbytes
    assert stages.compiled_for.cache_info().misses <= compiled + 2


@pytest.mark.parametrize("size", [8, LIMITS.min_size - 1, LIMITS.min_size])
def test_a_pure_formula_is_replayed_without_its_python(size):
    def formula(x, y, k):
        return np.where(x > k, np.exp(x) * y, 0), (x * y).sum()

    fused, x, entered = engine.fuse(formula), np.linspace(0, 1, size), []
    fused(x, x + 1, 0.5)
    sys.setprofile(lambda frame, event, _: entered.append(frame.f_code) if event == "call" else None)
    try:
        got = fused(x[::-1].copy(), x, 0.5)
    finally:
        sys.setprofile(None)
    assert formula.__code__ not in entered
    for k in np.linspace(0, 1, 40):
        np.testing.assert_allclose(fused(x, x, float(k))[0], formula(x, x, k)[0], 1e-14)
    np.testing.assert_allclose(got[1], formula(x[::-1], x, 0.5)[1], 1e-14)
    with pytest.raises(ValueError, match="operands could not be broadcast"):
        fused(x, x[1:], 0.5)


def test_the_hooks_leave_soon_after_the_last_call():
    engine.fuse(lambda x: x.__iadd__(1))(np.ones(3))
    assert hooks.count_installed()
    for _ in range(1001):
        np.add(1, 1)
    assert not hooks.count_installed()


def branches(x):
    return x if x.sum() > 0 else -x


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (branches, r"x.sum\(\) > 0.*np.where"),
        (lambda x: max(x[0, 0], 0), "np.maximum"),
        (lambda x: math.sqrt(x.sum()), "np.sqrt"),
        (lambda x: print(x + 1), "printing"),
        (lambda x: scipy.ndimage.laplace(x + 1), "outside"),
        (lambda x: np.apply_along_axis(sum, 0, x), "apply_along_axis"),
    ],
)
def test_strict_names_the_line_that_ends_a_window(function, advice):
    x = np.ones((3, 4))
    with pytest.raises(engine.FuseError, match=rf"test_windows.py, line \d+ .*{advice}"):
        engine.fuse(function, strict=True)(x)


def test_strict_takes_what_needs_no_values(rng):
    @engine.fuse(strict=True)
    def function(x):
        x[1:] -= x.mean() * x[0, 0]
        return np.sort(x @ x.T), (x * x).sum()

    x = rng.random((3, 4))
    got, want = function(x.copy()), function.function(x.copy())
    assert type(got[1]) is np.float64
    np.testing.assert_allclose(np.append(*got), np.append(*want))
    with pytest.raises(engine.FuseError, match="`type`"):
        engine.fuse(lambda x: type(x), strict=True)(x)


def test_explain_shows_who_computes_and_why_a_window_ends(capsys):
    def function(x):
        x += 1
        y = np.kaiser(4, 1) * x
        return np.apply_along_axis(sum, 0, y * 2) if y.max() > 0 else y

    x = np.ones((3, 4))
    engine.fuse(function).explain(x)
    text = capsys.readouterr().out
    assert (x == 1).all() and "on the engine" in text and "apply_along_axis, in NumPy" in text
    assert "the window ends for a write" in text and "(`x += 1`)" in text


def test_meta_arrays_take_views_and_writes():
    def function(u):
        out = np.zeros(u.shape, u.dtype)
        out[1:] = u[1:] - np.roll(u, 1, 0)[1:]
        u *= 2
        return out.T.reshape(-1), np.cumsum(u, 1).mean(axis=0) + np.ones_like(u)[0]

    flat, mean = engine.fuse(function)(engine.meta.empty((3000, 400), "f4"))
    assert (type(flat), flat.shape, mean.shape, mean.dtype) == (engine.meta.MetaArray, (1_200_000,), (400,), "f4")
    with pytest.raises(TypeError, match="meta array has no data"):
        engine.fuse(branches)(engine.meta.empty(3))
