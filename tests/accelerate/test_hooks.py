"""How `accelerate` enters and leaves a process: hooks, threads, forks, memory, and the ways in."""

import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.special
from numpy._core.multiarray import get_handler_name

import engine
from engine._accelerate import hooks
from engine._core import allocator
from tests.as_numpy import runners
from tests.conftest import ROOT, SANITIZED

MIB = 2**20


def process_state():
    softmax = getattr(scipy.special.softmax, "__wrapped__", None), scipy.special.softmax.__code__
    return hooks.count_installed(), get_handler_name(), [*sys.meta_path], softmax


def test_the_last_exit_restores_everything():
    for _ in range(1001):  # the hooks of an earlier fused call stay for this long
        np.add(1, 1)
    before, first, second = process_state(), engine.accelerate(), engine.accelerate()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert hooks.count_installed() > 300 and not hooks.left_out
    second.__exit__(None, None, None)
    assert process_state() == before and before[0] == 0


def test_functions_keep_their_hashes():
    functions = {np.zeros, np.array, np.add, np.sum, np.ndarray.sum, scipy.special.softmax}
    with engine.accelerate():
        assert all(function in functions for function in [*functions])


def test_a_built_in_function_stays_hooked_in_a_warm_loop(run_python):
    program = """
        import numpy as np, engine
        from engine._accelerate import hooks, routes
        def loop(function=np.asfortranarray):
            for _ in range(200):
                function(1)
        loop()
        hooks.hook_function(np.asfortranarray, routes.of_function(np.asfortranarray))
        with engine.accelerate(), engine.profile() as report:
            loop()
        print(report.rows[0].calls)
    """
    assert run_python(program) == "200"


def test_a_hook_that_fails_its_check_is_left_out(run_python):
    """`dict.get` cannot be called with an array, and `np.lib` is not callable at all."""
    program = """
        import numpy as np, engine
        from engine._accelerate import hooks, routes
        hooks.hook_method(dict.get, routes.of_methods["sum"])
        hooks.hook_function(np.lib, routes.of_function(np.sum))
        for _ in range(2):
            with engine.accelerate(0), engine.profile() as report:
                print({1: 2}.get(1), np.ones(3).sum(), "ndarray.sum" in [row.op for row in report.rows])
        print(hooks.left_out == [dict.get, np.lib], hooks.count_installed())
    """
    assert run_python(program).splitlines() == ["2 3.0 True", "2 3.0 True", "True 0"]


def test_threads_compute_while_others_enter_and_leave():
    x, done = np.arange(70_000), threading.Event()

    def compute(_):
        for _ in range(40):
            y = x * 2
            y[y > 9] = 1
            assert y.sum() == 20 + len(x) - 5

    def toggle():
        while not done.wait(1e-4):
            with engine.accelerate(0):
                shifted = x + 1
            assert shifted[-1] == len(x)

    with ThreadPoolExecutor(5) as pool:
        togglers = [pool.submit(toggle) for _ in range(2)]
        try:
            list(pool.map(compute, range(3)))
        finally:
            done.set()
        assert [each.result() for each in togglers] == [None, None] and hooks.count_installed() == 0
        with engine.accelerate():
            assert pool.submit(runners, np.negative, x).result() == {"negative": {"engine"}}


def test_a_fork_while_another_thread_enters_a_block(run_python):
    program = """
        import os, signal, threading, time, numpy as np, engine
        from engine._accelerate import targets
        forward, inside = targets.forward_python_functions, threading.Event()
        def slowly(is_on):
            targets.forward_python_functions = forward
            inside.set()
            time.sleep(0.2)
            forward(is_on)
        def use():
            with engine.accelerate(0), engine.profile() as report:
                np.sin(np.zeros(9))
            return [(row.op, row.ran_on) for row in report.rows]
        use()
        targets.forward_python_functions = slowly
        threading.Thread(target=use).start()
        inside.wait()
        if os.fork() == 0:
            signal.alarm(30)
            os._exit(use() != [("sin", "engine")])
        print(os.wait()[1])
    """
    assert run_python(program) == "0"


def test_numpy_s_own_arrays_use_the_cache():
    engine.empty_cache()
    with engine.accelerate():
        dirty = np.full(MIB, 7, "u1")
        address = dirty.ctypes.data
        del dirty
        assert allocator.cache_info()[0] == MIB and not np.zeros(MIB, "u1").any()
        kept = np.arange(MIB // 8)
    assert kept.ctypes.data == address
    kept.resize(MIB, refcheck=False)
    assert kept.sum() == sum(range(MIB // 8))


@pytest.mark.skipif(sys.platform != "linux" or SANITIZED, reason="reads the resident size")
def test_zeros_stay_lazy_and_the_cache_bounded(run_python):
    program = """
        import resource, numpy as np, engine
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize() >> 20
        with engine.accelerate():
            start, zeros = resident(), np.zeros(2**29, "u1")
            print(resident() - start < 16)
            for size in range(1, 40):
                np.ones(size << 19, "u1")
            print(resident() - start < 64, 0 < engine.empty_cache() <= 24 << 20)
    """
    assert run_python(program, ENGINE_CACHE_BYTES=str(24 * MIB)).split() == ["True"] * 3


@pytest.mark.parametrize("array_api", ["", "1"])
def test_scipy_is_hooked_when_it_is_imported(array_api, run_python):
    program = """
        import sys, numpy as np, engine
        with engine.accelerate(0):
            assert "scipy.special" not in sys.modules
            from scipy.special import erf, logsumexp
            x = np.arange(9.0)
            with engine.profile() as report:
                erf(x), logsumexp(x)
        print(sorted(row.op for row in report.rows if row.ran_on == "engine"))
    """
    assert run_python(program, SCIPY_ARRAY_API=array_api) == "['erf', 'special.logsumexp']"


def test_products_and_transforms_import_little_of_scipy(run_python):
    """SciPy's packages take a quarter of a second to import, which a short program would never win back."""
    program = """
        import sys, numpy as np, engine
        a = np.eye(200, dtype=complex)
        with engine.accelerate(), engine.profile() as report:
            a @ a, np.linalg.inv(a), np.fft.fft(a)
        print({row.ran_on for row in report.rows}, {"scipy.linalg", "scipy.fft", "scipy.special"} & {*sys.modules})
        import scipy.fft, scipy.linalg.cython_blas
        print(scipy.linalg.det(a), scipy.fft.fft(a)[0, 0].real, "dgemm" in scipy.linalg.cython_blas.__pyx_capi__)
    """
    assert run_python(program).splitlines() == ["{'engine'} set()", "(1+0j) 1.0 True"]


def test_a_process_that_stays_accelerated_ends_quietly():
    command = [sys.executable, "-c", "import engine; engine.accelerate_process()"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_ipython_extension():
    x = np.ones(20_000)
    try:
        engine.load_ipython_extension(None)
        engine.load_ipython_extension(None)
        assert runners(np.sin, x) == {"sin": {"engine"}}
    finally:
        engine.unload_ipython_extension(None)
    assert not runners(np.sin, x) and hooks.count_installed() == 0


@pytest.mark.parametrize("library", ["dask", "joblib"])
def test_workers_are_accelerated_by_the_documented_line(library, run_python):
    program = """
        import numpy as np, engine
        def work():
            with engine.profile() as report:
                np.sin(np.arange(20_000.0))
            return {row.op: row.ran_on for row in report.rows}["sin"]
    """
    starts = {
        "dask": """
        import dask
        with dask.config.set({"multiprocessing.initializer": engine.accelerate_process}):
            print(dask.delayed(work)().compute(scheduler="processes", num_workers=1))
        """,
        "joblib": """
        import joblib
        print(*joblib.Parallel(2, initializer=engine.accelerate_process)([joblib.delayed(work)()]))
        """,
    }
    pytest.importorskip(library, "1.5")
    assert run_python(program + starts[library]) == "engine"


def run_command(*arguments, cwd=ROOT):
    command = [sys.executable, "-m", "engine", "run", *map(str, arguments)]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("as_module", [False, True])
def test_a_script_or_a_module_can_be_run(as_module, tmp_path):
    (tmp_path / "beside.py").write_text("SIZE = 5")
    (tmp_path / "script.py").write_text(
        "import sys, beside, numpy\nnumpy.sin(numpy.arange(beside.SIZE))\nprint(__name__, *sys.argv[1:])\nexit(3)"
    )
    target, folder = (["-m", "script"], tmp_path) if as_module else ([tmp_path / "script.py"], ROOT)
    done = run_command("--report", "--min-size", 5, *target, "--flag", "-m", cwd=folder)
    assert (done.returncode, done.stdout.split()) == (3, ["__main__", "--flag", "-m"]), done.stderr
    assert re.search(r"^sin +1 +[\d.]+  engine$", done.stderr, re.M)
    assert re.search(r"^script.py:2 .* numpy.sin\(", done.stderr, re.M)


def test_a_missing_script_is_named():
    done = run_command("nowhere.py")
    assert done.returncode == 2 and "there is no file 'nowhere.py'" in done.stderr
