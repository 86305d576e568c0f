"""The C API, from a module that is compiled as a user's is."""

import importlib.util
import re
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest

import engine
from engine._parallel import pool
from tests.checks import assert_same
from tests.conftest import ROOT
from tests.library.building import run_in
from tests.samples import LAYOUTS, random_values
from tests.test_docs import blocks

SETUP = """
import engine
from Cython.Build import cythonize
from setuptools import Extension, setup

flags = {flags}
module = Extension("capi_probe", ["capi_probe.pyx"], extra_compile_args=["-O0", "-g0", *flags], extra_link_args=flags)
setup(ext_modules=cythonize(module, include_path=[engine.get_include()]))
"""


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    shutil.copy(Path(__file__).with_name("capi_probe.pyx"), folder)
    (folder / "setup.py").write_text(SETUP.format(flags=["-fopenmp"] * pool.HAS_OPENMP))
    run_in(folder, "setup.py", "build_ext", "--inplace")
    spec = importlib.util.spec_from_file_location("capi_probe", next(folder.glob("capi_probe*.so")))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def declarations():
    text = "".join(Path(engine.__file__).with_name(name).read_text() for name in ("capi.pxd", "capi_typed.pxi"))
    text = re.sub(r'""".*?"""|#[^\n]*', "", text, flags=re.DOTALL).replace("(\n    ", "(").replace("\n)", ")")
    lines = {line.strip() for line in text.splitlines()}
    return {line for line in lines if re.match(r"(cdef|ctypedef) .*[^:]$|[A-Z_]+ = -", line)}


def test_released_declarations_only_grow():
    """Add new lines to the file, and raise API_VERSION. Never change one."""
    first, *released = Path(__file__).with_name("capi_released.txt").read_text().splitlines()
    assert declarations() == set(released)
    assert first in (ROOT / "engine/capi.pxd").read_text()
    exported = importlib.import_module("engine.capi").__pyx_capi__
    assert set(exported) == {re.search(r"(\w+)\(", line)[1] for line in released if re.match(r"cdef .*\(", line)}


def test_the_manual_s_op(tmp_path):
    page = ROOT / "docs/guide/embedding.md"
    for name, text in zip(
        ["smooth.pyx", "setup.py", "use.py"], blocks(page, "cython") + blocks(page, "py"), strict=True
    ):
        (tmp_path / name).write_text(text)
    run_in(tmp_path, "setup.py", "build_ext", "--inplace")
    run_in(tmp_path, "use.py")


def test_kernels_and_reductions_give_the_bits_of_the_ops(probe, rng):
    for layout in ["dense", "every third", "reversed", "record field", "unaligned"]:
        for dtype in map(np.dtype, ["f8", "f2", "i2", "c8"]):
            x, y = (LAYOUTS[layout](random_values(rng, dtype, 3001) + dtype.type(9)) for _ in range(2))
            for second in (y, np.broadcast_to(y[0], len(y))):
                for op in (engine.multiply, engine.less):
                    out = LAYOUTS[layout](np.zeros_like(op(x, second)))
                    probe.run_kernel(op.__name__, dtype, out, x, second)
                    assert_same(out, op(x, second))
            for name in ("sum", "mean", "max", "any", *("argmin", "var") * (dtype.kind != "c")):
                got, want = probe.run_reduction(name, x, np.empty), getattr(engine, name)(x)
                # The op walks a reversed array from its other end.
                np.testing.assert_allclose(got, want, 1e-6 * (layout == "reversed"), strict=True)
    long = rng.random(300_000)
    assert probe.run_reduction("sum", long, np.empty) == engine.sum(long)
    assert probe.run_reduction("prod", long[:0], np.empty) == 1
    mantissas, exponents = np.empty(3), np.empty(3, "i4")
    probe.run_kernel(engine.frexp, "f8", mantissas, exponents, np.array([1.0, 6, 0]))
    assert (mantissas.tolist(), exponents.tolist()) == ([0.5, 0.75, 0], [1, 3, 0])


def test_typed_functions_inside_a_prange(probe, rng):
    x, y, below = rng.random((50, 101)), rng.random((50, 101), "f4"), np.empty((50, 101), "u1")
    want = engine.erf(engine.exp(x))
    probe.typed_in_prange(x, y, below)
    assert_same((x, below.view(bool)), (want, y < y[0]))


def test_misuse_is_a_clear_error(probe):
    x, whole = np.zeros(3), np.array([1, -1, 1])
    for exception, match, call in [
        (ValueError, "no op 'expp'", lambda: probe.run_kernel("expp", "f8", x, x)),
        (TypeError, r"exp has no loop for \(int64\), only for .*float64", lambda: probe.run_kernel("exp", "i8", x, x)),
        (TypeError, "sum is not an elementwise", lambda: probe.run_kernel("sum", "f8", x, x)),
        (TypeError, "cumsum is no reduction", lambda: probe.run_reduction("cumsum", x, np.empty)),
        (ValueError, "too few elements", lambda: probe.run_reduction("max", x[:0], np.empty)),
        (ValueError, "too few elements", lambda: probe.run_reduction("mean", x[:0], np.empty)),
        (ValueError, "refuses a value", lambda: probe.run_kernel("power", "i8", whole, whole, whole)),
        (ValueError, "unknown preset", lambda: probe.iterate(x, x, 1, preset="dyadic")),
        (RuntimeError, "status 7", lambda: probe.iterate(np.r_[np.ones(9000), -1], 1, 1)),
        (IndexError, "3 operands", lambda: probe.query(x, x, 3)),
        (TypeError, "build_iterator", lambda: probe.size_of(x)),
        (ImportError, "version 99", lambda: probe.require_version(99)),
    ]:
        with pytest.raises(exception, match=match):
            call()
    assert whole.tolist() == [1, -1, 1]
    assert probe.misuse() == [-2] * 5


def test_the_iterator(probe, rng):
    a, b = rng.integers(0, 9, (70, 90)), rng.random(90)
    for layout in LAYOUTS.values():
        out = layout(np.zeros((70, 90)))
        assert probe.iterate(layout(a * 1.0), layout(b), 2, out) is out
        assert_same(out, a + 2 * b)
    assert probe.iterate(engine.meta.like(a), b, 2).shape == a.shape
    assert probe.query(a.astype("f2"), b.astype("f2"), 2) == (6300, [90, 70], [2, 0], np.float32, True, 1)
    assert probe.query(engine.meta.empty(2**29), 1, 1) == (2**29, [2**29], [8], np.float64, False, 2)
    assert probe.data_of(b) == b.ctypes.data
    with np.errstate(over="raise"), pytest.raises(FloatingPointError):
        probe.iterate(b, 1e308, 10)


def test_the_iterator_without_the_gil(probe, rng):
    a, b = rng.integers(0, 9, (170, 190)), rng.random(190)
    for layout in LAYOUTS.values():
        for holds_gil in (False, True):
            assert_same(probe.iterate_by_handle(layout(a * 1.0), layout(b), 2, holds_gil), a + 2 * b)
    assert probe.iterate_by_handle(engine.meta.like(a), b, 2, False).shape == a.shape
    with np.errstate(over="raise"), pytest.raises(FloatingPointError, match="overflow encountered in by_handle"):
        probe.iterate_by_handle(np.r_[np.ones(99_999), 1e308], 1e308, 1, False)
    with pytest.raises(RuntimeError, match="status 7"):
        probe.iterate_by_handle(np.r_[np.ones(9000), -1], 1, 1, False)
    assert probe.query_by_handle(a.astype("f2"), b, 1, 1) == (3, 1, 2, a.size, 170, 380, 2, True, 1)
    assert probe.query_by_handle(a, b, 3, 2) == (3, 1, 2, a.size, -2, 0, -2, False, 1)
    assert probe.query_by_handle(engine.meta.empty(2**29), 1, 1, 0) == (3, 1, 1, 2**29, 2**29, 8, 8, False, 0)
    assert probe.misuse_handle() == [-2] * 9


def test_the_32_bit_split_without_the_gil(probe):
    """The parts are those of the Python method, and a status ends the walk."""
    far = np.lib.stride_tricks.as_strided(np.zeros(1), (5, 3), (2**30, 8))  # it is never read
    iterator = engine.TensorIteratorBase("unary", far)
    sizes = [part.size for part in iterator.with_32bit_indexing()]
    status, parts = probe.split_by_handle(iterator, 99)
    assert status == 0 and [size for size, _ in parts] == sizes == [6, 3, 6]
    assert [start - far.ctypes.data for _, start in parts] == [0, 2 * 2**30, 3 * 2**30]
    assert probe.split_by_handle(iterator, 2) == (5, parts[:2])


def test_parallel_for(probe):
    seen, idents, inner = np.zeros(1000, int), set(), []
    barrier = threading.Barrier(3 if pool.HAS_OPENMP else 1, timeout=30)

    def body(begin, end):
        if threading.get_ident() not in idents:
            idents.add(threading.get_ident())
            barrier.wait()
        seen[begin:end] += 1
        probe.parallel_for(0, 1000, 1, lambda *piece: inner.append(piece))

    with engine.threads(3):
        assert probe.thread_count() == barrier.parties
        assert probe.parallel_for(5, 1000, 10, body) == 0
        assert probe.parallel_for(0, 1000, 10, lambda begin, end: 5 * (end == 1000)) == 5
    assert seen.tolist() == [0] * 5 + [1] * 995 and set(inner) == {(0, 1000)}


def test_ops_from_cython_pointers(probe, rng):
    x = rng.random((300, 200))
    length = engine.register_op("length", {"dd->d": probe.POINTERS["length"]}, identity=0)
    np.testing.assert_allclose(length.reduce(x, None), np.linalg.norm(x), 1e-14)
    assert_same(engine.register_op("halve", {"f->f": probe.POINTERS["halve"]})(np.int8([3])), np.float32([1.5]))
    scaled = engine.register_op("scaled", {"dd->d": probe.POINTERS["scaled_sum"]})
    assert_same(scaled(LAYOUTS["unaligned"](x), x[0]), x + x[0] * 3)
    out = np.empty(200)
    probe.run_kernel(scaled, "f8", out, x[1], x[:200, 0])
    assert_same(out, x[1] + x[:200, 0] * 3)
