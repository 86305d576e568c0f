"""Where the engine meets SciPy's BLAS and LAPACK: their threads, their integers, and what they do at the extremes."""

import ctypes
import itertools
import sys
import types
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.linalg  # noqa: F401  loads the BLAS whose threads are counted
import threadpoolctl
from numpy.linalg import LinAlgError

import engine
from engine import aten, linalg
from engine._dispatch import launch
from engine._ops.linalg import blas
from tests.checks import as_tuple, assert_same
from tests.conftest import SANITIZED
from tests.matrices import assert_like, assert_near, conditioned, dense, oracle_on_one_thread  # noqa: F401

doubles = pytest.mark.parametrize("dtype", ["f8", "c16"])


def counts():
    return [library["num_threads"] for library in threadpoolctl.threadpool_info() if library["user_api"] == "blas"]


def while_held(function, **options):
    """Return what `function` returns when it is called from a kernel that `blas.run` runs."""
    results = []
    kernel = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: results.append(function()) or 0)
    blas.run("test", ctypes.cast(kernel, ctypes.c_void_p).value, 1, 1, (), **options)
    return results[0]


def test_the_blas_has_one_thread_meanwhile_and_the_engine_keeps_its_own():
    with threadpoolctl.threadpool_limits(2, "blas"):
        before, own = counts(), engine.get_num_threads()
        assert while_held(engine.get_num_threads) == own
        assert 1 in while_held(counts)
        assert while_held(counts, threaded=True) == while_held(counts, tiny=True) == counts() == before


def test_the_hold_lasts_until_its_last_holder_leaves():
    def hold_from_another_thread():
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(while_held, counts).result(), counts()

    with threadpoolctl.threadpool_limits(2, "blas"):
        before = counts()
        theirs, ours = while_held(hold_from_another_thread)
        assert 1 in theirs
        assert 1 in ours
        assert counts() == before


@pytest.mark.parametrize(
    ("functions", "held"),
    [
        ({"MKL_Get_Max_Threads": "process", "MKL_Set_Num_Threads": "process", "MKL_Set_Num_Threads_Local": "own"},
         (1, 0)),
        ({"openblas_get_parallel": "layer", "omp_get_max_threads": "own", "omp_set_num_threads": "own"}, (8, 1)),
        ({"bli_thread_get_num_threads": "process", "bli_thread_set_num_threads": "process"}, (1, 4)),
        ({}, (8, 4)),
    ],
)  # fmt: skip
def test_the_counts_of_other_libraries_are_lowered_and_restored(functions, held, monkeypatch):
    state = {"process": 8, "own": 4, "layer": 2}

    def mock(name, key):
        def swap(count):
            before, state[key] = state[key], count
            return before

        if "get" in name.lower():
            return ctypes.CFUNCTYPE(ctypes.c_int)(lambda: state[key])
        return ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(swap)

    symbols = types.SimpleNamespace(**{name: mock(name, key) for name, key in functions.items()})
    library = blas._controls_of(symbols)
    monkeypatch.setattr(blas, "_library", lambda: library)
    assert while_held(lambda: (state["process"], state["own"])) == held
    assert (state["process"], state["own"]) == (8, 4)


@pytest.mark.parametrize("items", [64, 65, 127, 1000])
def test_no_more_threads_call_the_blas_than_it_has_buffers_for(items, monkeypatch):
    monkeypatch.setattr(launch, "run", lambda op, kernel, items, grain, *rest, **keywords: items // grain)
    assert blas.MAX_CALLERS // 2 <= blas.run("test", 0, items, 1, ()) <= blas.MAX_CALLERS


def test_interrupts_and_forks_leave_the_blas_its_threads(run_python):
    program = """
        import os, signal, threading, warnings, numpy as np, engine, threadpoolctl
        counts = lambda: [each["num_threads"] for each in threadpoolctl.threadpool_info()]
        x, stop = np.random.default_rng(0).normal(size=(60, 60)), threading.Event()
        engine.linalg.svd(x)
        before = counts()
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for turn in range(300):
            try:
                signal.setitimer(signal.ITIMER_REAL, 1e-4 + turn * 1e-6)
                while True:
                    engine.linalg.svd(x[:4, :4])
            except KeyboardInterrupt:
                pass
        print(counts() == before)

        def spin():
            while not stop.is_set():
                engine.linalg.svd(x)
        threading.Thread(target=spin).start()
        warnings.simplefilter("ignore", DeprecationWarning)
        for _ in range(5):
            stop.wait(0.005)
            if not (child := os.fork()):
                os._exit(counts() != before)
            print(os.waitpid(child, 0)[1])
        stop.set()
    """
    assert run_python(program, OPENBLAS_NUM_THREADS="2").split() == ["True", *"00000"]


@pytest.mark.skipif(sys.platform != "linux" or SANITIZED, reason="needs a limit on the address space")
def test_a_call_makes_do_with_the_buffers_that_fit_or_raises(run_python):
    """OpenBLAS would wait for ever for another buffer."""
    program = """
        import resource, numpy as np, engine, scipy.linalg
        a, (_, hard) = np.ones((400, 400), complex), resource.getrlimit(resource.RLIMIT_AS)
        engine.sin(a), engine.matmul(a.real[:2, :2], a.real[:2, :2])
        for _ in range(2):
            used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (used + (24 << 20), hard))
            try:
                print((engine.matmul(a, a) == 400).all())
            except MemoryError as error:
                print(error)
            resource.setrlimit(resource.RLIMIT_AS, (hard, hard))
            with engine.threads(1):
                engine.matmul(a, a)
    """
    first, second = run_python(program, ENGINE_NUM_THREADS="2", OPENBLAS_NUM_THREADS="1").splitlines()
    assert first in ("True", "matmul: no memory is left for the buffers of the BLAS")
    assert second == "True"


@pytest.mark.skipif(sys.platform != "linux" or SANITIZED, reason="needs a limit on the address space")
def test_the_first_call_raises_if_scipy_does_not_fit(run_python):
    program = """
        import resource, signal, numpy as np, engine
        signal.alarm(60)
        a, (_, hard) = np.ones((300, 300), complex), resource.getrlimit(resource.RLIMIT_AS)
        engine.sin(a)
        for room in (16, 48, 80, 1000):
            used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (used + (room << 20), hard))
            try:
                print((engine.matmul(a, a) == 300).all())
            except MemoryError:
                print("refused")
    """
    assert run_python(program, ENGINE_NUM_THREADS="2", OPENBLAS_NUM_THREADS="2").split() == ["refused"] * 3 + ["True"]


def test_a_scipy_with_64_bit_integers_is_never_called(run_python):
    program = """
        import numpy as np, engine, scipy
        from engine._ops.linalg import blas
        signature = blas._capsule_name
        blas._capsule_name = lambda capsule: signature(capsule).replace(b"int *", b"blas_int *")
        a = np.random.default_rng(0).normal(size=(200, 200)) * (1 + 1j)
        print((engine.linalg.inv(a) == np.linalg.inv(a)).all(), (engine.matmul(a, a) == a @ a).all())
        try:
            engine.aten.geqrf(a)
        except TypeError as error:
            print(error)
    """
    assert run_python(program).startswith("True True\nno kernel calls a SciPy whose BLAS takes 64-bit integers")


@doubles
@pytest.mark.parametrize("exponent", [-1000, -461, -68, -60, 60, 68, 150, 300, 461, 1015])
def test_results_scale_with_the_matrix(dtype, exponent, rng):
    def sorted_eigenvalues(a):
        return np.sort(abs(linalg.eigvals(a)))

    scale = 2.0**exponent
    for n in (1, 5, 40):
        a = conditioned(rng, (2, n, n), dtype)
        for op in (sorted_eigenvalues, linalg.eigvalsh, linalg.svdvals, lambda a: linalg.qr(a, "r")):
            assert_near(op(a * scale) / scale, op(a), 500)
        values, vectors = linalg.eig(a * scale)
        assert_near(vectors * (values / scale)[..., None, :], a @ vectors, 500)
        assert_near(linalg.lstsq(a[0] * scale, a[1] * scale)[0], np.linalg.solve(*a), 500)


@doubles
def test_lapack_prints_nothing_for_empty_matrices_or_extreme_values(dtype, rng, capfd):
    def with_reflectors(a):
        return aten.ormqr(*aten.geqrf(a), a), aten.ormqr(*aten.geqrf(a), a.T, False), aten.orgqr(*aten.geqrf(a[:, :2]))

    ops = [linalg.inv, linalg.det, linalg.cholesky, linalg.eigh, linalg.eig, linalg.svd, linalg.pinv, linalg.qr]
    ops += [lambda a: linalg.qr(a, "complete"), lambda a: aten.lstsq(a, a), lambda a: linalg.lstsq(a, a)]
    ops += [lambda a: linalg.lstsq(dense(rng, a.shape), a), lambda a: aten.cholesky_solve(a, a), with_reflectors]
    huge, finished = np.array(1.7e308 + 1.7e308j if dtype == "c16" else 1.7e308), 0
    shapes = [(0, 0), (0, 3), (3, 0), (1, 1), (3, 5), (5, 3), (40, 40), (70, 30)]
    for shape, value, op in itertools.product(shapes, (np.nan, np.inf, huge, 5e-324, 0), ops):
        a = dense(rng, shape, dtype)
        a.flat[::7] = value
        try:
            with np.errstate(all="ignore"):
                finished += len(as_tuple(op(a))) > 0
        except (LinAlgError, ValueError):
            pass
    ctypes.CDLL(None).fflush(None)
    assert capfd.readouterr() == ("", "")
    assert finished > 250


def test_lu_solve_takes_any_order_of_exchanges(rng):
    """Those of a factorisation never name an earlier row, but a caller's may."""
    for n in (1, 2, 3, 4, 5, 9, 200):
        b, pivots = dense(rng, (20, n, 3)), rng.integers(1, n + 1, (20, n))
        want = b.copy()
        for rows, exchanges in zip(want, pivots - 1, strict=True):
            for row, other in enumerate(exchanges):
                rows[[row, other]] = rows[[other, row]]
        identities = np.broadcast_to(np.eye(n), (20, n, n))
        assert_same(aten.lu_solve(b, identities, pivots), want)
        assert_same(aten.lu_solve(b[0], identities[0], pivots[0]), want[0])


def test_lstsq_of_single_precision_cuts_off_as_double_precision_does(rng):
    a, b = conditioned(rng, (200, 5), "f4", 1e6), dense(rng, 200, "f4")
    assert linalg.lstsq(a, b)[2] == 5
    assert_like(linalg.lstsq(a, b), np.linalg.lstsq(a, b))


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_right_hand_side_that_is_not_finite_leaves_the_others_alone(bad, rng):
    a, b = dense(rng, (6, 3)), dense(rng, (6, 3))
    want = np.linalg.lstsq(a, b)
    b[4, 1] = bad
    for got, right in [*zip(linalg.lstsq(a, b)[:2], want, strict=False), (aten.lstsq(b, a)[0][:3], want[0])]:
        assert np.isnan(got[..., 1]).all()
        assert_near(got[..., ::2], right[..., ::2])


def test_aten_lstsq_factors_the_matrix_even_without_a_right_hand_side(rng):
    a = dense(rng, (5, 3))
    assert_same(aten.lstsq(a[:, :0], a)[1], aten.lstsq(a, a)[1])
