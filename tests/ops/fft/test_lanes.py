"""The engine's own transform, against the definition in long doubles and against NumPy's."""

import itertools

import numpy as np
import pytest
import scipy.fft

import engine
from engine._ops.fft import lanes
from tests.checks import assert_same, python_frames
from tests.matrices import assert_like, assert_near, dense, fresh_plans  # noqa: F401
from tests.samples import LAYOUTS

pytestmark = [pytest.mark.per_target, pytest.mark.usefixtures("fresh_plans")]

CALLS = [("fft", 1j), ("ifft", 1j), ("fft", 1), ("ifft", 1), ("rfft", 1), ("ihfft", 1), ("irfft", 1j), ("hfft", 1j)]
each_call = pytest.mark.parametrize(("name", "unit"), CALLS)
each_dtype = pytest.mark.parametrize("dtype", ["f4", "f8"])


@pytest.fixture(autouse=True)
def lengths_run(monkeypatch):
    """List the lengths that the kernel is planned for. Here it runs on the baseline too, where it gains little."""
    lengths, run = [], lanes.run
    monkeypatch.setattr(lanes, "MIN_POINT_BYTES", 0)
    monkeypatch.setattr(lanes, "run", lambda step, *arrays: (lengths.append(step.length), run(step, *arrays)))
    return lengths


def definition(name, x, n):
    """Return the transform of each row as a sum of n terms, in long doubles."""
    x, k = x.astype(np.clongdouble), np.arange(n)
    if name in ("irfft", "hfft"):
        x = np.where(k <= n // 2, x[:, np.minimum(k, n - k)], x[:, np.minimum(k, n - k)].conj())
    roots = np.exp(-8j * np.arctan(np.longdouble(1)) * k / n)[np.outer(k, k) % n]
    full = x @ roots.conj() / n if name[0] == "i" else x @ roots
    return full.real if name in ("irfft", "hfft") else full[:, : n // 2 + 1] if name in ("rfft", "ihfft") else full


@pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="needs a long double")
@each_call
@each_dtype
def test_errors_are_as_small_as_scipy_s(name, unit, dtype, rng, lengths_run):
    lengths = [16, 18, 20, 30, 32, 50, 54, 64, 128, 250, 360] + [25, 27, 135] * (name in ("fft", "ifft") and unit == 1j)
    ratios = []
    for n in lengths:
        x = dense(rng, (16, n), np.result_type(dtype, unit))
        exact = definition(name, x, n)
        ours, theirs = (np.linalg.norm(getattr(fft, name)(x, n) - exact) for fft in (engine.fft, scipy.fft))
        assert ours < 1.5 * np.finfo(dtype).eps * np.linalg.norm(exact)
        ratios.append(ours / theirs)
    assert lengths_run == lengths
    assert np.mean(ratios) < 1.15


@each_call
@each_dtype
def test_long_cut_and_padded_lines_with_each_norm(name, unit, dtype, rng, lengths_run):
    x = dense(rng, (16, 1001), np.result_type(dtype, unit))
    lengths = [96, 1000, 1458, 2560, 6250, 1 << 14]
    for n, norm in zip(lengths, itertools.cycle(["ortho", "forward", "backward"])):
        assert_like(getattr(engine.fft, name)(x, n, norm=norm), getattr(np.fft, name)(x, n, norm=norm), 20)
    assert lengths_run == lengths


@each_call
@each_dtype
def test_a_line_has_the_same_bits_in_any_place_and_layout_and_on_any_threads(name, unit, dtype, rng):
    op, x = getattr(engine.fft, name), dense(rng, (333, 150), np.result_type(dtype, unit))
    x[5, 7], x[6, 0] = np.nan, np.inf  # which must stay in their own lines
    want = op(x, 150)
    assert np.isfinite(np.delete(want, [5, 6], 0)).all()
    assert_same(op(x[3:70], 150), want[3:70])
    for count, layout in zip(itertools.cycle([1, 3]), LAYOUTS.values()):
        with engine.threads(count):
            assert_same(op(layout(x), 150), want)
            assert_same(op(layout(x.T), 150, 0).T, want)
            assert_same(op(layout(x.reshape(9, 37, 150).mT), 150, 1).mT.reshape(want.shape), want)
            if (out := layout(np.zeros_like(want))).flags.writeable:
                assert_same(op(x, 150, out=out), want)


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn"])
def test_several_axes_and_other_dtypes(name, rng, lengths_run):
    for dtype, lengths in [("f8", (20, 18, 32)), ("u1", (16, 30, 48)), ("?", (25, 16, 16)), ("f4", (27, 24, 40))]:
        x = dense(rng, (20, 18, 32), dtype)
        want = getattr(np.fft, name)(x, lengths, (0, 1, 2))
        assert_like(getattr(engine.fft, name)(x, lengths, (0, 1, 2)), want, 20)
        assert sorted(lengths_run[-3:]) == sorted(lengths)


def test_the_input_may_be_the_output(rng):
    x = dense(rng, (80, 72), complex)
    want = np.fft.fft2(x)
    assert_near(engine.fft.fft2(x, out=x), want, 20)


@pytest.mark.parametrize("name", ["rfft", "ihfft"])
def test_the_real_frequencies_have_numpy_s_zeros(name, rng):
    """The sign of that zero decides whether a negative number's angle is pi or -pi."""
    x = dense(rng, (16, 60))
    assert_same(getattr(engine.fft, name)(x)[:, ::30].imag, getattr(np.fft, name)(x)[:, ::30].imag)


@pytest.mark.parametrize(
    ("name", "lines", "length", "is_ours"),
    [
        ("fft", 16, 15, False), ("fft", 16, 16, True), ("fft", 16, 16384, True), ("fft", 16, 16875, False),
        ("fft", 16, 28, False), ("fft", 16, 45, True), ("rfft", 16, 45, False), ("irfft", 16, 45, False),
        ("fft", 1, 64, False), ("fft", 15, 64, False), ("fft", 65, 64, True),
    ],
)  # fmt: skip
def test_other_lengths_and_few_lines_are_scipy_s(name, lines, length, is_ours, rng, lengths_run):
    op, x = getattr(engine.fft, name), dense(rng, (lines, 32), "f4")
    x = x + 0j if name == "fft" else x
    assert_like(op(x, length), getattr(np.fft, name)(x, length), 20)
    assert lengths_run == [length] * is_ours
    assert not is_ours or python_frames(op, x, length) == []
