"""Programs in which Python threads meet in one of the engine's caches or hooks. Each needs a new process.

`python -m tests.parallel.races NAME [SECONDS]` runs one. Without the GIL the threads truly overlap. With it, they are
switched as often as Python allows.
"""

import collections
import contextlib
import itertools
import sys
import threading
import time
import types
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.testing import assert_allclose

import engine
from engine._accelerate import hooks
from engine._core import allocator, silence
from engine._dispatch import fallback, plan_cache
from engine._fuse.graph import LIMITS

THREADS = 4
RACES = {}
seconds = 0.5


def race(function):
    RACES[function.__name__] = function
    return function


def together(turn):
    """Call `turn(thread, number)` over and over on each thread, and return how many calls that made."""
    barrier = threading.Barrier(THREADS, timeout=60)

    def work(thread):
        barrier.wait()
        turn(thread, 0)
        end = time.monotonic() + seconds
        for number in itertools.count(1):
            turn(thread, number)
            if time.monotonic() > end:
                return number + 1

    with ThreadPoolExecutor(THREADS) as pool:
        return sum(pool.map(work, range(THREADS)))


def check(got, want):
    assert got.dtype == want.dtype and got.tobytes() == want.tobytes(), (got, want)


@race
def shortcuts_and_resolutions():
    """There are more dtypes than an op has shortcuts, so the table never stops changing."""
    arrays = [np.arange(1, 6).astype(code) for code in "bBhHiIlLfdFD"]
    cases = [(x, y, x + y) for x in arrays for y in (x, x[0], x[::-1])]

    def turn(thread, number):
        for x, y, want in cases[9 * thread :] + cases[: 9 * thread]:
            check(engine.add(x, y), want)

    together(turn)


@race
def plans():
    arrays = [np.arange(3 * n).reshape(3, n) for n in range(1, 30)]
    cases = [(x, np.cumsum(x, 1)) for x in arrays]

    def turn(thread, number):
        for x, want in cases:
            check(engine.cumsum(x, 1), want)
        if thread == 0:
            engine.empty_cache()

    together(turn)
    engine.empty_cache()
    assert plan_cache.info() == (0, 0)


@race
def blocks():
    """Two outputs that got one block would overwrite each other. Another thread frees each."""
    arrays, passed = [np.zeros((1 << 14) + 2048 * n) for n in range(4)], collections.deque(maxlen=8)

    def turn(thread, number):
        results = [engine.add(x, thread) for x in arrays * 2]
        assert all(result[0] == result[-1] == thread for result in results)
        passed.extend(results)
        if number % 64 == thread:
            engine.empty_cache()

    together(turn)
    passed.clear()
    engine.empty_cache()
    assert allocator.cache_info()[0] == 0


@race
def counts():
    x = np.ones(2, np.longdouble)
    with engine.profile() as report:
        calls = together(lambda thread, number: (engine.negative(x), engine.positive(x, subok=True)))
    assert sorted((row.op, row.calls) for row in report.rows) == [("negative", calls), ("positive", calls)]
    assert fallback.counts() == {(name, fallback.NO_KERNEL): calls for name in ("negative", "positive")}


@race
def hooks_come_and_go():
    """Blocks and fused calls open and close beside plain calls, each thread under an errstate of its own."""
    import scipy.special

    x = np.linspace(1, 2, 64)
    calls = [np.sum, np.ndarray.cumsum, np.sqrt, np.sort, np.add.reduce, lambda x: x[x > 1.5], scipy.special.softmax]
    cases = [(call, call(x)) for call in calls]
    installed = engine.fuse(lambda: hooks.count_installed())

    def turn(thread, number):
        with np.errstate(under=["ignore", "raise"][thread % 2]):
            with engine.accelerate(0) if thread < 2 else contextlib.nullcontext():
                for call, want in cases:
                    assert np.abs(call(x) - want).max() < 1e-12
                with contextlib.suppress(FloatingPointError):
                    np.multiply(x * 1e-300, 1e-300)
                    assert thread % 2 == 0
            assert thread < 3 or installed() > 300

    together(turn)
    with engine.accelerate():
        pass
    assert hooks.count_installed() == 0 and not hooks.left_out


def _step(u, scale):
    v = np.sqrt(u * scale + 1)
    w = v * v + u
    u[1:] += 0.5 * (v[:-1] - w[1:])
    return (w - w.mean()) * v


@race
def one_fused_function():
    """Its recordings, stages and code are forgotten while other threads use them."""
    LIMITS.min_size = 256
    formula, step = engine.fuse(lambda x, y: x * y + x), engine.fuse(_step)
    arrays = [np.linspace(1, 2, 1000 + 8 * thread).astype("df"[thread % 2]) for thread in range(THREADS)]

    def turn(thread, number):
        x = arrays[thread]
        with np.errstate(divide=["ignore", "warn"][thread // 2]):
            for _ in range(10):
                check(formula(x, x[0] if number % 2 else x), x * (x[0] if number % 2 else x) + x)
            assert_allclose(step(x.copy(), thread), _step(x.copy(), thread), atol=1e-4)
        if number % 16 == thread:
            formula.cache_clear()

    together(turn)


@race
def proxies_in_other_threads():
    """Other threads use and drop a function's proxies while it computes them and turns them into arrays."""
    LIMITS.min_size = 256
    x, shared, changing = np.ones(1000), types.SimpleNamespace(last=np.full(1000, 3.0)), {}

    @engine.fuse
    def publish(x, changing):
        for _ in range(4):
            shared.last = x * 2 + 1
        return shared.last is not None

    uses = [
        lambda a: a[5], lambda a: (a + 0)[0], lambda a: np.sum(a) / len(a), lambda a: a.max(), lambda a: a.T[0],
        lambda a: np.asarray(a)[0], lambda a: engine.sqrt(a * a)[0], lambda a: next(iter(a)), lambda a: a[[1]][0],
    ]  # fmt: skip

    def turn(thread, number):
        if thread < 2:
            assert publish(x, types.SimpleNamespace(changing=changing))
            return
        for key, use in enumerate(uses, 9 * thread):
            assert use(shared.last) == 3
            changing.pop(key) if key in changing else changing.setdefault(key)

    together(turn)
    assert type(shared.last) is np.ndarray


@race
def holds_on_the_blas():
    import threadpoolctl

    a = np.eye(48) * 2
    engine.linalg.solve(a, a)
    before = threadpoolctl.threadpool_info()
    together(lambda thread, number: check(engine.linalg.solve(a, a * thread), np.eye(48) * thread))
    assert threadpoolctl.threadpool_info() == before


@race
def silence_beside_warnings():
    before = [*silence.filters_in_force()]
    sys.setswitchinterval(1e-6)

    def turn(thread, number):
        with silence.ignored():
            warnings.warn("this would be an error", stacklevel=1)

    together(turn)
    assert silence.filters_in_force() == before


if __name__ == "__main__":
    sys.setswitchinterval(1e-5)
    warnings.simplefilter("error")
    seconds = float(sys.argv[2]) if sys.argv[2:] else seconds
    RACES[sys.argv[1]]()
    assert "t" not in sys.abiflags or not sys._is_gil_enabled()
