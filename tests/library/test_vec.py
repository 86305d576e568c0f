"""Vector formulas and reducers, from a module that is compiled as a user's is. It is built for the running target."""

import ctypes
import importlib
import pickle
import shutil
import sys
from pathlib import Path

import dask
import dask.array as da
import ml_dtypes
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import engine
from tests.checks import assert_same, peak_of
from tests.library.building import run_in
from tests.samples import LAYOUTS

pytestmark = pytest.mark.per_target

SETUP = """
from engine.vec.build import extensions
from setuptools import Extension, setup

# Clang may get the flags of a Python that GCC built.
flags = ["-O1", "-Werror", "-Wno-ignored-optimization-argument", "-Wno-unused-command-line-argument"]
setup(ext_modules=extensions(Extension("vec_probe", ["vec_probe.pyx"], extra_compile_args=flags)))
"""
BUILT_IN = {
    "exponentials": "exp exp2 expm1 sigmoid sinh cosh tanh",
    "logarithms": "log log2 log10 log1p arcsinh arccosh arctanh",
    "angles": "sin cos tan arcsin arccos arctan cbrt",
    "errors": "erf erfc erfinv ndtr ndtri",
    "roundings": "floor ceil rint trunc absolute sqrt",
    "pairs": "arctan2 hypot power logaddexp",
    "choices": "maximum minimum copysign",
}


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vec_probe")
    shutil.copy(Path(__file__).with_name("vec_probe.pyx"), folder)
    (folder / "setup.py").write_text(SETUP)
    run_in(folder, "setup.py", "build_ext", "--inplace", ENGINE_TARGETS=engine.cpu_capability())
    sys.path.append(str(folder))
    yield importlib.import_module("vec_probe")
    sys.path.remove(str(folder))


def registered(probe, name, **options):
    return engine.register_op(name, probe.LOOPS[name], **options)


def morse(r, depth, width):
    decay = 1 - engine.exp(-width * (r - 1))
    return depth * decay * decay


def rms(x, axis=None, keepdims=False):
    return np.sqrt(np.mean(np.square(x, dtype=np.longdouble), axis, keepdims=keepdims)).astype(float)


def log_spread(x, axis=None, keepdims=False):
    logs = np.log(x, dtype=np.longdouble)
    return (np.ptp(logs, axis, keepdims=keepdims) + logs.sum(axis, keepdims=keepdims)).astype(float)


def test_math_has_the_bits_of_the_ops(probe, rng):
    for dtype in ("f4", "f8"):
        x = np.r_[rng.normal(size=999) * 10.0 ** rng.integers(-3, 4, 999), 0, -0.0, 1, -1, 1e30, np.inf, np.nan]
        operands = x.astype(dtype), rng.permutation(x).astype(dtype)
        for name, names in BUILT_IN.items():
            op = registered(probe, name)
            twins = [getattr(engine, each, None) or getattr(engine.special, each) for each in names.split()]
            with np.errstate(all="ignore"):
                assert_same(op(*operands[: op.nin]), tuple(twin(*operands[: op.nin]) for twin in twins))


def test_operators_and_masks(probe, rng):
    for dtype in ("f4", "f8"):
        x, y = (rng.integers(1, 21, (2, 500)) / 20).astype(dtype)
        z = ((2 + x) * (3 - y) / (0.5 * x + 1 / y) - -x / 4 + x - 1) * y / 3
        chosen = ((x < y) & ~(x <= 0.25) | (x > 0.9) ^ (y >= x) | (x == y)) & (x != 0.5)
        chosen ^= y > 0.75
        other = np.where(chosen, x, np.where(y > 0.5, 2, 2 * x + y))
        assert_same(registered(probe, "operators")(x, y), (z, chosen, other))
        assert_same(registered(probe, "is_far")(4 * x - 2), abs(4 * x - 2) > 1)
        assert_same(registered(probe, "from_the_left")(x), (x > 0.5, x >= 0.5, x < 0.5, x <= 0.5, x == 0.5, x != 1))


def test_a_formula_is_a_whole_op(probe, rng):
    for dtype in ("f4", "f8"):
        r, width = rng.uniform(0.5, 3, (310, 211)).astype(dtype), rng.uniform(1, 2, 211).astype(dtype)
        want = morse(r, 2.5, width)
        for layout in LAYOUTS.values():
            assert_same(probe.morse(layout(r), 2.5, layout(width)), want)
        for length in range(70):
            assert_same(probe.morse(r[0, :length], 2.5, width[:length]), want[0, :length])
        with engine.threads(3):
            assert_same(probe.morse.inplace(r.copy(), 2.5, width), want)
        assert_same(probe.morse(r, 2.5, width, out=np.zeros_like(r), where=r > 1), np.where(r > 1, want, 0))
    for dtype in (np.float16, ml_dtypes.bfloat16):
        assert_same(probe.morse(r.astype(dtype), 2.5, 1), morse(r.astype(dtype).astype("f4"), 2.5, 1).astype(dtype))
    kinds = [probe.morse(np.ones(1, dtype), 1, 1).dtype for dtype in ("i1", "i2", "i4")]
    assert kinds == [np.hypot(np.ones(1, dtype), 1).dtype for dtype in ("i1", "i2", "i4")]
    assert probe.morse(engine.meta.empty(10**12, "f4"), 1, 1).dtype == np.float32
    assert probe.morse(pd.Series([1.0], ["a"]), 1, 1).to_dict() == {"a": 0}
    assert pickle.loads(pickle.dumps(probe.morse)) is probe.morse
    assert {"baseline": 16, "avx2": 32, "avx512": 64}[engine.cpu_capability()] == probe.VECTOR_BYTES


def test_errors_follow_from_the_values(probe):
    quotient, many = registered(probe, "quotient"), np.ones(200_000)
    for x, y, message in [(1, 0, "divide by zero"), (0, 0, "invalid value"), (1e300, 1e-300, "overflow")]:
        with np.errstate(all="raise"), pytest.raises(FloatingPointError, match=f"{message} encountered in quotient"):
            quotient(np.r_[many, x], np.r_[many, y])
    with np.errstate(all="raise"):
        assert np.isnan(quotient([np.nan], 1)) and quotient([np.inf], 2) == np.inf
        assert registered(probe, "silent_quotient")([1.0], 0) == np.inf
        assert registered(probe, "root_or_zero")([4.0, -1]).tolist() == [2, 0]


def test_a_formula_fuses(probe, rng):
    r = rng.uniform(0.5, 3, 2**19)

    @engine.fuse(strict=True)
    def total(r):
        energy = probe.morse(r * 2, 2.5, 1.5)
        return np.sum(energy * r)

    np.testing.assert_allclose(total(r), np.sum(morse(r * 2, 2.5, 1.5) * r), 1e-13)
    assert peak_of(lambda: total(r)) < r.nbytes / 8 < peak_of(lambda: total.function(r))
    length = registered(probe, "length", identity=0)
    np.testing.assert_allclose(length.reduce(r), np.linalg.norm(r), 1e-13)
    assert_same(length.reduce([-3.0]), np.float64(3))


def test_reductions(probe, rng):
    for shape in [(1,), (37,), (300_000,), (5, 4000), (4000, 5), (130, 70, 9)]:
        x = rng.uniform(0.5, 3, shape)
        for axis in [None, (), *range(len(shape)), *[(0, 2)] * (len(shape) == 3)]:
            for op, reference in ((probe.rms, rms), (probe.log_spread, log_spread)):
                got = op(x, axis)
                np.testing.assert_allclose(got, reference(x, axis), 1e-14, 1e-15, strict=True)
                with engine.threads(3):
                    assert_same(op(x, axis=axis, keepdims=True), np.reshape(got, x.sum(axis, keepdims=True).shape))
    for layout in LAYOUTS.values():
        np.testing.assert_allclose(probe.rms(layout(x), 1), rms(x, 1), 1e-14)
    for dtype in ("f4", "f2", ml_dtypes.bfloat16, "i1", "u8", "?"):
        y = (x * 9).astype(dtype)
        want = rms(y.astype(float), 0).astype(float if y.dtype.kind in "biu" else dtype)
        np.testing.assert_allclose(probe.rms(y, 0), want, 1e-15, strict=True)
    assert probe.rms(np.float32([1e30, 1e30])) == np.float32(1e30)
    out = np.empty((70, 9), "f4")
    assert probe.rms(x, 0, out=out) is out
    assert_same(out, rms(x, 0).astype("f4"))
    assert probe.rms(engine.meta.empty((10**6, 10**6), "f4"), 1).shape == (10**6,)
    assert_same(probe.log_spread(np.empty((0, 2)), 0), np.full(2, -2e300))
    assert probe.rms(np.empty((0, 2)), 1).shape == (0,) and probe.rms([3, -3]) == probe.rms(-3.0) == 3
    assert "mean square" in probe.rms.__doc__ and pickle.loads(pickle.dumps(probe.rms)) is probe.rms
    labelled = probe.rms(xr.DataArray(x, {"a": np.arange(130)}, ("a", "b", "c")), ("b", "c"))
    assert labelled.dims == ("a",) and np.allclose(labelled, rms(x, (1, 2)))
    assert_same(engine.register_reduction("nanmax", probe.RMS)([np.nan, 1]), np.float64(np.nan))


def test_reductions_report_errors(probe):
    many = np.ones(200_000)
    with np.errstate(all="raise"):
        for op, last, message in [(probe.rms, 1e200, "overflow"), (probe.log_spread, -1, "invalid value")]:
            with pytest.raises(FloatingPointError, match=f"{message} encountered in {op.__name__}"):
                op(np.r_[many, last])
        assert probe.rms(np.r_[many, np.inf]) == np.inf and np.isnan(probe.rms([np.nan, 1]))
        assert probe.log_spread(many[:3]) == 0  # the lanes past the end hold zeros


def test_reductions_fuse(probe, rng):
    a, b = rng.uniform(0.5, 3, (2, 600, 900))
    length = registered(probe, "length", identity=0)
    for function in [
        lambda a, b: probe.rms(a * b - 1),
        lambda a, b: probe.log_spread(probe.morse(a, b, 1.5) + 1, axis=0),
        lambda a, b: probe.rms(a * b, 1, keepdims=True) * 2,
        lambda a, b: length.reduce(a * b - 1, None),
    ]:
        fused = engine.fuse(function)
        np.testing.assert_allclose(fused(a, b), function(a, b), 1e-13, strict=True)
        assert peak_of(lambda: fused(a, b)) < a.nbytes / 8  # noqa: B023


def test_reductions_stay_lazy(probe, rng):
    x = rng.uniform(0.5, 3, (50, 40, 30))
    lazy = da.from_array(x, ((3, 0, 47), 7, 11))
    for axis, keepdims in [(None, False), (0, False), (1, True), ((2, 0), False), ((), False)]:
        for op, reference in ((probe.rms, rms), (probe.log_spread, log_spread)):
            with dask.config.set(scheduler=pytest.fail):
                result = op(lazy, axis, keepdims=keepdims)
            want = reference(x, axis, keepdims)
            assert result.shape == want.shape
            np.testing.assert_allclose(pickle.loads(pickle.dumps(result)).compute(), want, 1e-13, 1e-15, strict=True)
    np.testing.assert_allclose(probe.rms(lazy[lazy > 2]).compute(), rms(x[x > 2]), 1e-14)
    assert type(probe.rms(lazy).compute()) is np.float64
    assert_same(probe.rms(lazy.astype("f4"), 1).compute(), probe.rms(x.astype("f4"), 1))
    assert_same(probe.log_spread(lazy[:0], 0).compute(), probe.log_spread(x[:0], 0))
    fused = engine.fuse(lambda x: probe.rms(x * 2, 0))(lazy)
    np.testing.assert_allclose(fused.compute(), rms(x * 2, 0), 1e-14)


def test_misuse_is_a_clear_error(probe):
    loop = probe.LOOPS["length"]["dd->d"]
    old = ctypes.c_int(0)
    new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)(("PyCapsule_New", ctypes.pythonapi))
    stale = new_capsule(ctypes.addressof(old), b"engine.vec.loop", None)
    for exception, match, call in [
        (TypeError, "for 'ff->f' has the types 'dd->d'", lambda: engine.register_op("f", {"ff->f": loop})),
        (ImportError, "f: .* version 0 .* build the module again", lambda: engine.register_op("f", {"d->d": stale})),
        (TypeError, "f: reducer must come from", lambda: engine.register_reduction("f", loop)),
        (ValueError, "f: cost must be", lambda: engine.register_reduction("f", probe.RMS, cost="free")),
        (TypeError, "rms: no kernel takes complex128", lambda: probe.rms([1j])),
        (np.exceptions.AxisError, "rms", lambda: probe.rms([1.0], 2)),
        (TypeError, "rms: .* no out=", lambda: probe.rms(da.ones(3), out=np.empty(()))),
    ]:
        with pytest.raises(exception, match=match):
            call()
