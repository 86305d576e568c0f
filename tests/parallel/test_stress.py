"""Every family among other threads, processes and libraries, short of memory, and over many calls."""

import ctypes
import gc
import importlib.util
import json
import sys

import numpy as np
import pytest

import engine
from engine._parallel import pool
from tests import workload
from tests.conftest import SANITIZED


@pytest.fixture(scope="module")
def expected():
    with engine.threads(1):
        return workload.digests()


def test_sixteen_python_threads_make_the_first_calls_at_once(expected, run_python):
    program = """
        import json, sys, threading
        from concurrent.futures import ThreadPoolExecutor
        from tests import workload
        sys.setswitchinterval(1e-4)
        barrier = threading.Barrier(16, timeout=60)
        def work(first):
            barrier.wait()
            return workload.digests(first=first)
        with ThreadPoolExecutor(16) as pool:
            print(json.dumps(list(pool.map(work, range(16)))))
    """
    assert json.loads(run_python(program, ENGINE_NUM_THREADS="3")) == [expected] * 16


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_after_parallel_work(method, expected, run_python):
    program = f"""
        import json, multiprocessing
        from tests import workload
        before = workload.digests()
        with multiprocessing.get_context("{method}").Pool(2) as pool:
            print(json.dumps([before, *pool.map_async(workload.digests, [320] * 2).get(80), workload.digests()]))
    """
    assert json.loads(run_python(program, ENGINE_NUM_THREADS="3")) == [expected] * 4


@pytest.mark.skipif(not all(map(importlib.util.find_spec, ["torch", "sklearn"])), reason="needs both libraries")
@pytest.mark.parametrize("order", ["others(); ours(); others()", "ours(); others(); ours()"])
def test_beside_the_openmp_of_pytorch_and_scikit_learn(order, expected, run_python):
    program = f"""
        import json, numpy as np
        found = []
        def ours():
            from tests import workload
            found.append(workload.digests())
        def others():
            import torch, sklearn.cluster
            torch.set_num_threads(2)
            assert torch.ones(300_000).exp().gt(2).sum() == 300_000 and torch.get_num_threads() == 2
            labels = sklearn.cluster.KMeans(2, n_init=1).fit_predict(np.repeat([[0.0], [1.0]], 1000, 0))
            assert labels.sum() == 1000
        {order}
        import engine
        print(json.dumps([found[0], found[-1], engine.get_num_threads() == 3 ** engine._parallel.pool.HAS_OPENMP]))
    """
    assert json.loads(run_python(program, ENGINE_NUM_THREADS="3")) == [expected, expected, True]


@pytest.mark.skipif(not (importlib.util.find_spec("torch") and pool.HAS_OPENMP), reason="needs PyTorch and threads")
@pytest.mark.parametrize("order", ["torch, engine", "engine, torch"])
def test_the_limit_of_pytorch_holds(order, run_python):
    program = f"import {order}; torch.set_num_threads(1); print(engine.get_num_threads())"
    assert run_python(program, ENGINE_NUM_THREADS="3", OMP_NUM_THREADS="2") == "1"


@pytest.mark.skipif(sys.platform != "linux" or SANITIZED, reason="needs a limit on the address space")
def test_under_a_memory_cap_a_call_is_right_or_raises(run_python):
    """The cap rises in steps, so that each allocation of a call gets its turn to fail.

    OpenBLAS waits for ever for a buffer that it cannot get, and needs another when two threads first meet in it.
    """
    program = """
        import resource, engine
        from tests import workload
        refused, (_, hard) = set(), resource.getrlimit(resource.RLIMIT_AS)
        for name, (function, *args) in workload.calls(320).items():
            want = workload.digest(function(*args))
            for room in range(0, 32 << 20, 100_000):
                engine.empty_cache()
                used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
                try:
                    resource.setrlimit(resource.RLIMIT_AS, (used + room, hard))
                    with engine.threads(1 if name in ("matmul", "solve", "cholesky", "svd") else 2):
                        result = function(*args)
                    break
                except MemoryError:
                    refused.add(name)
                finally:
                    resource.setrlimit(resource.RLIMIT_AS, (hard, hard))
            assert workload.digest(result) == want, name
            del result
        print(*refused)
    """
    # glibc is told to keep no spare memory, which the cap would not count against a call.
    tuning = {"MALLOC_MMAP_THRESHOLD_": "16384", "MALLOC_TOP_PAD_": "0", "MALLOC_ARENA_MAX": "1"}
    refused = run_python(program, ENGINE_NUM_THREADS="2", **tuning).split()
    assert {"add", "cumsum", "argsort", "solve", "fft", "normal", "batch_norm", "fused"} <= set(refused)


@pytest.mark.skipif(sys.platform != "linux" or SANITIZED, reason="needs a limit on the address space")
def test_a_call_runs_alone_where_no_thread_can_start(run_python):
    """libgomp would end the process."""
    program = """
        import resource, numpy as np, engine
        x = np.ones(1_000_000)
        engine.add(x[:9], 1, out=x[:9])
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**20, -1))
        print(engine.add(x, x, out=x).sum())
    """
    assert run_python(program, ENGINE_NUM_THREADS="8") == "2000018.0"


def test_results_outlive_the_cache_the_module_and_the_interpreter(run_python):
    program = """
        import gc, sys, numpy as np, engine
        from tests import workload
        results = [np.asarray(function(*args)) for function, *args in workload.calls(320).values()]
        copies = [result.copy() for result in results]
        engine.empty_cache()
        workload.digests()
        for name in [name for name in sys.modules if name.startswith(("engine", "tests"))]:
            vars(sys.modules.pop(name)).clear()
        del engine, workload
        gc.collect()
        assert all(map(np.array_equal, results, copies))
        results[0].resize(1_000_000, refcheck=False)
        print(np.array_equal(results[0][: copies[0].size], copies[0].ravel("K")))
        del results[::2]
        sys.kept = cycle = [results]
        cycle.append(cycle)
    """
    assert run_python(program) == "True"


def _failing_calls(x, places):
    """Some fail in their checks, and some in the kernel or after it."""

    def divide(x):
        with np.errstate(all="raise"):
            return engine.divide(x, 0)

    return [
        (engine.add, x, x[:3]), (engine.bitwise_and, x, x), (engine.add, places.astype("i1"), 300), (divide, x),
        (engine.power, places, -places - 1), (engine.sum, x, 5), (engine.max, x[:0]), (engine.take, x, places + 99),
        (engine.add.at, x, places + 99, 1), (engine.concatenate, [x, places]), (engine.linalg.inv, x * 0),
        (engine.matmul, x, x[:3]), (engine.nn.embedding_bag, places[None] + 99, x), (workload.standardised, x, x[:3]),
    ]  # fmt: skip


def _heap_bytes():
    """What glibc's malloc has handed out, or 0 where there is none to ask."""

    class Totals(ctypes.Structure):
        _fields_ = (("counts", ctypes.c_size_t * 10),)

    if not (ask := getattr(ctypes.CDLL(None), "mallinfo2", None)):
        return 0
    ask.restype = Totals
    counts = ask().counts
    return counts[4] + counts[7]  # in mappings of their own, and in the arenas


@pytest.mark.skipif(SANITIZED, reason="ASan has its own allocator")
def test_nothing_grows_over_a_hundred_thousand_calls():
    passing = list(workload.calls(8).values())
    failing = _failing_calls(passing[0][1], np.arange(8))
    x, turns = passing[0][1], 1000
    passing += [
        (engine.add, x, 1.5),
        (engine.exp, x),
        (engine.sum, x),
        (engine.sort, x),
        (engine.add, x, x, x * 0),
    ] * 13
    assert turns * len(passing + failing) >= 100_000
    watched = [each for call in passing + failing for each in call if not isinstance(each, int)]
    watched += [np.dtype(code) for code in "?bBilfdD"]

    def run(turns):
        for _ in range(turns):
            for function, *args in passing:
                function(*args)
            for function, *args in failing:
                with pytest.raises((ValueError, TypeError, IndexError, ArithmeticError)):
                    function(*args)
        gc.collect()
        return [sys.getrefcount(each) for each in watched], sys.getallocatedblocks(), _heap_bytes()

    run(30)
    counts, blocks, heap = run(1)
    later_counts, later_blocks, later_heap = run(turns)
    assert later_counts == counts
    # A leak in just one of the calls would add a block, or 32 bytes of the heap, with each turn.
    assert later_blocks - blocks < turns // 2 and later_heap - heap < 16 * turns
