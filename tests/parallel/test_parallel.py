"""Threads: their number, parallel_for, Python threads, the GIL and fork."""

import asyncio
import contextvars
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import threadpoolctl

import engine
from engine._core import system
from engine._generated import build
from engine._parallel import pool as _parallel
from engine.meta import parallel_for
from tests.checks import assert_same
from tests.conftest import SANITIZED

needs_openmp = pytest.mark.skipif(not _parallel.HAS_OPENMP, reason="a serial build")
needs_libgomp = pytest.mark.skipif(
    not any(each["prefix"] == "libgomp" for each in threadpoolctl.threadpool_info()), reason="needs GNU OpenMP"
)
shares_libgomp = pytest.mark.skipif(
    any("ndarray_engine.libs" in each["filepath"] for each in threadpoolctl.threadpool_info()),
    reason="this wheel has its own copy of GNU OpenMP",
)


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize(
    ("begin", "end", "grain"), [(0, 0, 1), (5, 2, 1), (0, 1, 1), (-7, 93, 1), (0, 1001, 10), (3, 20, 9)]
)
def test_pieces_cover_the_range_once(begin, end, grain, threads):
    seen = []
    with engine.threads(threads):
        parallel_for(begin, end, grain, lambda start, stop: seen.extend(range(start, stop)))
    assert sorted(seen) == list(range(begin, end))


@needs_openmp
def test_all_threads_run_at_once_and_nested_calls_stay_serial():
    barrier, nested = threading.Barrier(3, timeout=30), []

    def body(start, stop):
        barrier.wait()
        assert np.geterr()["over"] == "raise"
        parallel_for(0, 100, 1, lambda *piece: nested.append(piece))

    with engine.threads(3), np.errstate(over="raise"):
        parallel_for(0, 3, 1, body)
    assert nested == [(0, 100)] * 3


def test_under_two_grains_no_thread_wakes():
    pieces = []
    with engine.threads(4):
        parallel_for(0, 199, 100, lambda *piece: pieces.append((*piece, threading.get_ident())))
    assert pieces == [(0, 199, threading.get_ident())]


def test_an_exception_in_a_piece_reaches_the_caller():
    with engine.threads(3), pytest.raises(ZeroDivisionError):
        parallel_for(0, 100, 1, lambda start, stop: 1 / (100 - stop))
    with pytest.raises(ValueError, match="grain"):
        parallel_for(0, 10, 0, print)


@needs_openmp
def test_a_threads_block_holds_for_its_own_thread_only():
    default = engine.get_num_threads()
    with engine.threads(7), ThreadPoolExecutor(1) as pool:
        with engine.threads(3):
            assert engine.get_num_threads() == 3
        assert engine.get_num_threads() == 7
        assert pool.submit(engine.get_num_threads).result() == default
        engine.set_num_threads(5)
        assert pool.submit(engine.get_num_threads).result() == 5
    assert engine.get_num_threads() == 5
    engine.set_num_threads(default)


@needs_openmp
def test_overlapping_tasks_each_have_their_own_count():
    default, shared = engine.get_num_threads(), engine.threads(9)

    async def counts(turns):
        seen = set()
        for _ in range(turns):
            await asyncio.sleep(0)
            seen.add(engine.get_num_threads())
        return seen

    async def job(block, turns):
        with block:
            inside = await counts(turns) | await asyncio.create_task(counts(1))
            elsewhere = await asyncio.to_thread(engine.get_num_threads)
        return inside, elsewhere, await counts(3)

    async def main():
        blocks = [engine.threads(7), shared, engine.threads(8), shared]
        return await asyncio.gather(counts(9), *map(job, blocks, [1, 2, 20, 200]))

    with engine.threads(5):
        assert asyncio.run(main()) == [{5}, *[({count}, default, {5}) for count in (7, 9, 8, 9)]]
    assert engine.get_num_threads() == default


@needs_openmp
def test_blocks_may_end_out_of_order_and_in_another_context():
    def hold(count):
        with engine.threads(count):
            yield

    default, first, second = engine.get_num_threads(), hold(7), hold(8)
    next(first), next(second)
    copied = contextvars.copy_context()
    first.close()
    assert engine.get_num_threads() == copied.run(engine.get_num_threads) == 8
    contextvars.Context().run(second.close)
    assert engine.get_num_threads() == copied.run(engine.get_num_threads) == default


@pytest.mark.parametrize("control", [engine.threads, engine.set_num_threads])
def test_bad_counts_are_refused(control):
    for count, exception in [(0, ValueError), (-1, ValueError), (10**30, ValueError), (2.0, TypeError)]:
        with pytest.raises(exception):
            control(count)


@needs_openmp
def test_the_environment_sets_the_default(run_python):
    program = "import engine; print(engine.get_num_threads())"
    assert run_python(program, ENGINE_NUM_THREADS="5", OMP_NUM_THREADS="1") == "5"
    assert run_python(program, OMP_NUM_THREADS="1,4") == "1"
    with pytest.raises(AssertionError, match="ENGINE_NUM_THREADS must be an integer of at least 1, not 'many'"):
        run_python(program, ENGINE_NUM_THREADS="many")


@needs_libgomp
@shares_libgomp
def test_a_limit_set_before_the_import_holds_until_it_is_lifted(run_python):
    program = """
        import ctypes, threadpoolctl
        ctypes.CDLL("libgomp.so.1")
        with threadpoolctl.threadpool_limits(1):
            import engine
            print(engine.get_num_threads())
        print(engine.get_num_threads())
    """
    assert run_python(program, ENGINE_NUM_THREADS="5", OMP_NUM_THREADS="3").split() == ["1", "5"]


@needs_libgomp
@pytest.mark.skipif(sys.platform != "linux" or "clang" in build.COMPILER, reason="only GCC's builds look for another")
def test_the_limit_of_another_copy_of_libgomp_holds_too(run_python, tmp_path):
    """As PyTorch's does beside a wheel's: it is loaded among the global symbols, here after the engine."""
    program = f"""
        import ctypes, shutil, engine, threadpoolctl
        own = next(each for each in threadpoolctl.ThreadpoolController().lib_controllers if each.prefix == "libgomp")
        counts = [engine.get_num_threads()]
        other = ctypes.CDLL(shutil.copy(own.filepath, "{tmp_path}/other.so"), ctypes.RTLD_GLOBAL)
        import colorsys
        for theirs, ours in (3, 3), (2, 3), (4, 3), (4, 1), (1, 2), (3, 3):
            other.omp_set_num_threads(theirs), own.set_num_threads(ours)
            counts.append(engine.get_num_threads())
        print(*counts)
    """
    assert run_python(program, ENGINE_NUM_THREADS="5", OMP_NUM_THREADS="3") == "5 5 2 4 1 1 5"


@pytest.mark.parametrize(
    ("membership", "mounts", "files"),
    [
        (
            "0::/outer/inner",
            ["/ /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw"],
            {"/sys/fs/cgroup/outer/cpu.max": "250000 100000", "/sys/fs/cgroup/outer/inner/cpu.max": "max 100000",
             "/sys/fs/cgroup/memory.max": "4096"},
        ),
        (
            "0::/pod/a job",
            [r"/pod /my\040groups rw - cgroup2 none rw", "/other /unrelated rw - cgroup2 none rw"],
            {"/my groups/a job/cpu.max": "250000 100000", "/my groups/memory.max": "4096",
             "/unrelated/cpu.max": "1 1", "/sys/fs/cgroup/cpu.max": "1 1"},
        ),
        (
            "4:cpuset:/small\n3:cpu,cpuacct:/job\n2:memory:/box",
            ["/ /c rw - cgroup cgroup rw,cpuacct,cpu", "/box /m rw - cgroup cgroup rw,memory",
             "/ /s rw - cgroup cgroup rw,cpuset"],
            {"/c/job/cpu.cfs_quota_us": "250000", "/c/job/cpu.cfs_period_us": "100000", "/c/cpu.cfs_quota_us": "-1",
             "/c/cpu.cfs_period_us": "100000", "/m/memory.limit_in_bytes": "4096", "/c/small/cpu.max": "1 1",
             "/s/job/cpu.max": "1 1"},
        ),
    ],
)  # fmt: skip
def test_container_limits_are_read(membership, mounts, files, monkeypatch):
    mountinfo = "\n".join(f"30 20 0:26 {mount}" for mount in ["/ / rw - ext4 /dev/vda rw", *mounts])
    contents = files | {"/proc/self/cgroup": membership, "/proc/self/mountinfo": mountinfo}
    monkeypatch.setattr(system, "_read", lambda path: contents.get(os.path.normpath(path), ""))
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert (system.usable_cores(64), system.usable_memory()) == (3, 4096)


@needs_libgomp
@pytest.mark.skipif(SANITIZED, reason="ASan cannot run under a memory cap")
@pytest.mark.parametrize(
    ("variable", "size", "team"),
    [("OMP_STACKSIZE", "1G", 1), ("OMP_STACKSIZE", " 1024 m", 1), ("GOMP_STACKSIZE", "1048576", 1),
     ("OMP_STACKSIZE", "1048576B", 4)],
)  # fmt: skip
def test_workers_start_only_if_their_stacks_fit(variable, size, team, run_python):
    program = """
        import os, resource, numpy as np, engine
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        print(engine.add(np.ones(1_000_000), 1).sum(), len(os.listdir("/proc/self/task")))
    """
    printed = run_python(program, ENGINE_NUM_THREADS="4", OPENBLAS_NUM_THREADS="1", **{variable: size})
    assert printed == f"2000000.0 {team}"


def test_many_python_threads_at_once():
    def work(seed):
        a = np.random.default_rng(seed).random((300, 400))
        for _ in range(10):
            assert_same(engine.sqrt(engine.add(a, a.astype("f4")[::-1])), np.sqrt(a + a.astype("f4")[::-1]))
        return seed

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(16))) == list(range(16))


def test_the_gil_is_released_during_a_large_call():
    """With switching off, the other thread can only see a half-written output if the call lets go of the GIL."""
    a, out, seen = np.ones(2_000_000), np.zeros(2_000_000), threading.Event()

    def compute():
        with engine.threads(1):
            for turn in range(300):
                if not seen.is_set():
                    engine.power(a + turn + 1, 1.5, out=out)

    worker, interval = threading.Thread(target=compute), sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        while worker.is_alive():
            if out[0] != out[-1]:
                seen.set()
            worker.join(0.001)
    finally:
        sys.setswitchinterval(interval)
    assert seen.is_set()


FOREIGN_TEAM = 'ctypes.CDLL("libgomp.so.1").GOMP_parallel(ctypes.CDLL(None).getpid, None, 3, 0)'


@needs_libgomp
@pytest.mark.parametrize(
    ("parent", "child", "count"),
    [
        ("pass", "pass", 3),
        ("pass", FOREIGN_TEAM, 3),
        ("import engine", "pass", 3),
        (f"import engine; {FOREIGN_TEAM}", "pass", 3),
        pytest.param(f"{FOREIGN_TEAM}; import engine", FOREIGN_TEAM, 3, marks=shares_libgomp),
        ("import engine; engine.add(a, a)", "pass", 1),
        (FOREIGN_TEAM, "pass", 1),
        (FOREIGN_TEAM, "import engine; os.fork() and (os.wait(), os._exit(0))", 1),
        (FOREIGN_TEAM, "become_orphan()", 1),
    ],
)
def test_a_forked_child_gets_threads_where_it_cannot_hang(parent, child, count, run_python):
    program = f"""
        import ctypes, os, signal, time, numpy as np
        def become_orphan():
            parent = os.getpid()
            os.fork() and os._exit(0)
            signal.alarm(60)
            while os.getppid() == parent:
                time.sleep(0.01)
        a = np.ones(1_000_000)
        {parent}
        if os.fork() == 0:
            signal.alarm(60)
            {child}
            import engine
            print(engine.add(a, a).sum(), engine.get_num_threads())
        else:
            os.wait()
    """
    assert run_python(program, ENGINE_NUM_THREADS="3") == f"2000000.0 {count}"


@pytest.mark.skipif(os.uname().machine != "x86_64" or sys.platform != "linux", reason="uses glibc's FE_UPWARD for x86")
def test_workers_take_the_caller_s_rounding_mode(run_python):
    program = """
        import ctypes, numpy as np, engine
        a = np.ones(1_000_000)
        engine.add(a, 1e-30)
        ctypes.CDLL("libm.so.6").fesetround(0x800)
        print((engine.add(a, 1e-30) > 1).all())
    """
    assert run_python(program, ENGINE_NUM_THREADS="3") == "True"


@needs_openmp
@pytest.mark.parametrize("variables", [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads"}])
def test_binding_threads_to_cores_keeps_their_number(variables, run_python):
    program = "import engine; print(engine.get_num_threads())"
    assert run_python(program, **variables) == run_python(program)
    assert run_python(program, OMP_THREAD_LIMIT="1") == "1"


@needs_openmp
@pytest.mark.skipif(sys.platform != "linux", reason="finds the OpenMP library through the engine's module")
def test_the_workers_hang_no_other_user_of_openmp_in_a_forked_child(run_python):
    program = """
        import ctypes, os, signal, numpy as np, engine
        with engine.threads(2):
            engine.exp(np.ones(1_000_000))
        if os.fork() == 0:
            signal.alarm(20)
            ctypes.CDLL(engine._parallel.pool.__file__).GOMP_parallel(ctypes.CDLL(None).getpid, None, 2, 0)
            os._exit(0)
        with engine.threads(2):
            print(os.wait()[1], engine.add(np.ones(1_000_000), 1).sum())
    """
    assert run_python(program) == "0 2000000.0"


@pytest.mark.parametrize("call", ["partition(a, 5)", "fft.rfft(a)", "meta.parallel_for(0, 64, 1, lambda *_: a.sum())"])
def test_the_interpreter_exits_while_a_daemon_thread_is_in_a_call(call, run_python):
    program = f"""
        import threading, numpy as np, engine
        a, running = np.random.default_rng(0).random((512, 1024)), threading.Event()
        def work():
            with engine.threads(2):
                while True:
                    engine.{call}
                    running.set()
        threading.Thread(target=work, daemon=True).start()
        print(running.wait())
    """
    assert run_python(program) == "True"


@needs_openmp
def test_a_call_that_the_exit_overtakes_loses_its_workers_and_no_piece(run_python):
    program = """
        import atexit, threading
        def after_the_engine():
            released.set()
            thread.join()
            print(sorted(done) == list(range(16)), sum(ident != thread.ident for ident in done.values()))
        atexit.register(after_the_engine)
        import engine
        done, busy, started, released = {}, set(), threading.Barrier(3), threading.Event()
        def body(begin, end):
            if threading.get_ident() not in busy:
                busy.add(threading.get_ident())
                started.wait()
            released.wait()
            done.update(dict.fromkeys(range(begin, end), threading.get_ident()))
        def work():
            with engine.threads(2):
                engine.meta.parallel_for(0, 16, 1, body)
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        started.wait()
    """
    assert run_python(program) == "True 1"


@needs_openmp
def test_the_exit_waits_for_a_call_that_is_about_to_end(run_python):
    program = """
        import atexit, threading, time
        atexit.register(lambda: print(len(done)))
        import engine
        done, started = [], threading.Barrier(3)
        def body(begin, end):
            started.wait()
            while engine.get_num_threads() > 1:
                time.sleep(0.01)
            done.append(begin)
        engine.set_num_threads(2)
        def work():
            with engine.threads(2):
                engine.meta.parallel_for(0, 2, 1, body)
        threading.Thread(target=work, daemon=True).start()
        started.wait()
    """
    assert run_python(program) == "2"
