"""Fourier transforms, against NumPy's and against the definition."""

import itertools
import warnings

import numpy as np
import pytest

import engine
from engine import aten
from engine._core import compat
from tests.checks import assert_same, flags_of, python_frames
from tests.matrices import assert_like, assert_near, dense, fresh_plans  # noqa: F401
from tests.samples import BFLOAT16, LAYOUTS

LINES = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
GRIDS = ["fftn", "ifftn", "rfftn", "irfftn"]
NORMS = [None, "backward", "ortho", "forward"]


def signal(rng, name, shape, dtype="f8"):
    return dense(rng, shape, dtype if name in ("rfft", "ihfft", "rfftn") else np.result_type(dtype, 1j))


def test_fft_is_the_definition(rng):
    x, k = dense(rng, (3, 17), complex), np.arange(17)
    assert_near(engine.fft.fft(x), x @ np.exp(-2j * np.pi * (np.outer(k, k) % 17) / 17))


@pytest.mark.parametrize("name", LINES)
def test_lengths_axes_and_norms_along_one_axis(name, rng):
    x = signal(rng, name, (5, 6, 7))
    for n, axis, norm in itertools.product((None, 1, 4, 13), (0, -1), NORMS):
        want = getattr(np.fft, name)(x, n, axis, norm)
        assert_like(getattr(engine.fft, name)(x, n, axis, norm), want, 20)
        assert_like(getattr(aten, f"fft_{name}")(x, n, axis, norm), want, 20)


@pytest.mark.parametrize("name", GRIDS)
def test_lengths_axes_and_norms_along_several_axes(name, rng):
    x = signal(rng, name, (5, 6, 7))
    choices = [(None, None), (None, (2, 0)), ((3, 9), (1, 2)), ((9, 4, 8), (2, 0, 1)), ((-1, -1), (0, 1)), ((4,), (1,))]
    for (s, axes), norm in itertools.product(choices, NORMS):
        assert_like(getattr(engine.fft, name)(x, s, axes, norm), getattr(np.fft, name)(x, s, axes, norm), 20)
    assert_like(getattr(aten, f"fft_{name}")(x, (3, 9)), getattr(np.fft, name)(x, (3, 9), (1, 2)), 20)
    assert_like(getattr(engine.fft, name)(x, axes=(1, 1)), getattr(np.fft, name)(x, axes=(1, 1)), 0)


@pytest.mark.parametrize("name", LINES + GRIDS)
def test_dtypes_are_numpy_s(name, rng):
    for dtype in ("?", "i1", "u8", "f2", "f4", "f8"):
        x = dense(rng, (4, 6), dtype)
        assert_like(getattr(engine.fft, name)(x), getattr(np.fft, name)(x), 20 if dtype != "f2" else 2e4)
    x = dense(rng, 6, BFLOAT16)
    assert_near(getattr(engine.fft, name)(x).astype("c8"), getattr(np.fft, name)(x.astype(float)), 2**16)


@pytest.mark.parametrize("name", ["fft", "rfft", "irfft", "fftn", "rfftn", "irfftn"])
def test_chunks_cover_the_array_with_the_same_bits_on_any_threads(name, rng):
    for shape, dtype in [((127, 256), "f8"), ((301, 130), "f4"), ((3, 70, 5, 64), "f8"), ((2, 40_000), "f4")]:
        x = signal(rng, name, shape, dtype)
        for given, keywords in [
            (x, {}),
            (x.T, {}),
            (x, {"axis": 0} if name in LINES else {"s": (9, 300), "axes": (0, 1)}),
        ]:
            got = getattr(engine.fft, name)(given, **keywords)
            assert_like(got, getattr(np.fft, name)(given, **keywords), 20)
            for count in (1, 3):
                with engine.threads(count):
                    assert_same(getattr(engine.fft, name)(given, **keywords), got)


def test_aten_s_primitives_scale_by_their_normalization(rng):
    x = dense(rng, (4, 3, 9))
    spectrum = np.fft.rfftn(x, axes=(0, 2))
    for normalization, divisor in enumerate((1, 6, 36)):
        assert_near(aten._fft_r2c(x, [0, 2], normalization, True), spectrum / divisor)
        assert_near(aten._fft_r2c(x, [0, 2], normalization, False), np.fft.fftn(x, axes=(0, 2)) / divisor)
        assert_near(aten._fft_c2r(spectrum, [0, 2], normalization, 9), x * 36 / divisor)
        assert_near(aten._fft_c2c(x + 0j, [0, 2], normalization, False), np.fft.ifftn(x, axes=(0, 2)) * 36 / divisor)


def test_empty_input():
    assert_same(engine.fft.fft(np.ones((2, 0)), 3), np.zeros((2, 3), complex))
    assert engine.fft.rfft(np.ones((0, 4))).shape == (0, 3)


@pytest.mark.parametrize(
    ("name", "arguments", "error"),
    [
        ("fft", [0], ValueError), ("fft", [2.5], TypeError), ("fft", [None, 2], IndexError), ("rfft", [], TypeError),
        ("fft", [None, 0, "unit"], ValueError), ("irfft", [], ValueError), ("fftn", [(2, 2), (0,)], ValueError),
    ],
)  # fmt: skip
def test_invalid_calls_are_refused_by_name(name, arguments, error):
    for x in (np.ones((3, 1), complex), engine.meta.empty((3, 1), complex)):
        with pytest.raises(error, match=name):
            getattr(engine.fft, name)(x, *arguments)


@pytest.mark.parametrize("name", LINES)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_columns_that_are_whole_pages_apart(name, dtype, rng):
    """From 32 to 4096 of them go through a buffer, on the way in or out or both."""
    op, theirs = getattr(engine.fft, name), getattr(np.fft, name)
    for rows in (31, 32, 100, 4096, 4097):
        x = np.zeros((rows, 1024), signal(rng, name, 1, dtype).dtype)[:, : 11 if rows > 100 else None]
        x[...] = signal(rng, name, x.shape, dtype)
        for given, n, axis in [(x, rows, 0), (x.T, rows + 5, 1), (x[::-1, :3], 40, 0), (x[:, None, :8], rows, 0)]:
            assert_like(op(given, n, axis), theirs(given, n, axis), 20)
    x = signal(rng, name, (3, 40, 32, 32), dtype).transpose(0, 3, 1, 2)
    assert_like(op(x, axis=2), theirs(x, axis=2), 20)


@pytest.mark.parametrize("name", ["fft", "rfft", "irfft", "fftn", "irfftn"])
def test_any_layout_is_read_and_written_in_chunks(name, rng):
    x, op = signal(rng, name, (300, 256)), getattr(engine.fft, name)
    want = getattr(np.fft, name)(x)
    for layout in LAYOUTS.values():
        assert_like(op(layout(x)), want, 20)
        if (out := layout(np.zeros_like(want))).flags.writeable:
            assert_near(op(x, out=out), want, 20)


def test_strides_that_are_not_whole_items(rng):
    records = np.zeros((2, 9), [("z", "c16"), ("other", "f8")])["z"]
    records[0] = dense(rng, 9, complex)
    assert_near(engine.fft.fft(records[0], out=records[1]), np.fft.fft(records[0]))


def test_rounding_to_float16_honours_errstate_on_any_threads():
    x = np.full((300, 256), 6e4, "f2")
    with engine.threads(3):
        assert flags_of(engine.fft.hfft, x) == {"overflow"}
        with warnings.catch_warnings(action="error"), np.errstate(over="ignore"):
            assert np.isinf(engine.fft.hfft(x)[:, 0]).all()


@pytest.mark.parametrize("name", LINES + GRIDS)
def test_a_repeated_call_reads_new_values_and_enters_no_python(name, rng):
    op = getattr(engine.fft, name)
    for layout, size in itertools.product(LAYOUTS.values(), (None, 4, 13)):
        rest = (size, 0) if name in LINES else (size and (size, 9), (0, 1))
        for _ in range(2):
            x = layout(signal(rng, name, (6, 10)))
            assert_like(op(x, *rest), getattr(np.fft, name)(x.astype(x.dtype.char), *rest), 20)
        assert python_frames(op, x, *rest) == []


@pytest.mark.parametrize("shape", [(600, 600), (1 << 16,)])
def test_a_daemon_thread_in_a_transform_lets_the_process_exit(shape, run_python):
    """The finaliser waits, so that the thread asks for the GIL while Python is shutting down."""
    program = f"""
        import threading, time, numpy as np, engine
        class Slow:
            def __del__(self, sleep=time.sleep):
                sleep(0.2)
        x, started, time.slow = np.ones({shape}), threading.Event(), Slow()
        def spin():
            while True:
                engine.fft.fft(x)
                started.set()
        threading.Thread(target=spin, daemon=True).start()
        print(started.wait())
    """
    assert run_python(program).strip() == "True"


@pytest.mark.usefixtures("fresh_plans")
def test_scipy_s_public_functions_serve_if_its_compiled_module_changes(monkeypatch, rng):
    with monkeypatch.context() as patch:
        patch.setattr(compat.fft_module(), "c2r", lambda *arguments: None)
        assert compat.fft_module.__wrapped__() is None
    monkeypatch.setattr(compat, "fft_module", lambda: None)
    for name, norm in itertools.product(LINES + GRIDS, NORMS):
        x = signal(rng, name, (5, 6))
        assert_like(getattr(engine.fft, name)(x, norm=norm), getattr(np.fft, name)(x, norm=norm), 20)
