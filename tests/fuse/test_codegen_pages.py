"""The life of generated code: its pages, the switch, the cache, threads, forks and small stacks."""

import ctypes
import gc
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import engine
from engine._fuse.codegen import kernels, launch
from tests.fuse.stages import TARGETS, Trace, assert_bits, launchers

pytestmark = pytest.mark.skipif(not TARGETS, reason="no code is generated here")
X = np.arange(300.0)
PROGRAM = """
import numpy as np
from engine._fuse.codegen import kernels, launch
from tests.fuse.stages import Trace

def stage_for(number):
    trace = Trace()
    return trace.stage([trace.argument(np.ones(1)) * number + 1], kernels.target())

def check(number, size=300):
    x = np.arange(float(size))
    assert (stage_for(number).op(x) == x * number + 1).all()
"""


def scaled(number):
    """Return a stage for `x * number + 1`. Each number makes other code."""
    trace = Trace()
    return trace.stage([trace.argument(X) * number + 1], TARGETS[-1])


def test_no_page_is_writable_and_executable():
    def anonymous_code():
        rows = [line.split() for line in Path("/proc/self/maps").read_text().splitlines()]
        spans = [(row[1], *[int(each, 16) for each in row[0].split("-")]) for row in rows if len(row) == 5]
        return [sum(end - start for mode, start, end in spans if mode == kind) for kind in ("r-xp", "rwxp")]

    gc.collect()
    kernels.pages_of.cache_clear()
    before, mapped = anonymous_code(), launch.mapped_bytes()
    scaled(0.125).op(X)
    assert launch.mapped_bytes() > mapped
    assert anonymous_code() == [before[0] + launch.mapped_bytes() - mapped, before[1]]


@pytest.mark.parametrize("setting", ["0", "1"])
def test_the_switch(setting, run_python):
    assert run_python(PROGRAM + "check(3); print(int(launch.mapped_bytes() > 0))", ENGINE_JIT=setting) == setting


def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv("ENGINE_JIT", "off")
    with pytest.raises(ValueError, match="ENGINE_JIT must be an integer"):
        kernels.target.__wrapped__()


def test_a_process_that_comes_to_refuse_executable_memory(run_python):
    set_mdwe, get_mdwe = 65, 66  # Linux's "memory deny write execute"
    if ctypes.CDLL(None).prctl(get_mdwe, 0, 0, 0, 0) != 0:
        pytest.skip("this system cannot refuse executable memory")
    program = f"""
        import ctypes
        check(2)
        mapped = launch.mapped_bytes()
        assert ctypes.CDLL(None).prctl({set_mdwe}, 1, 0, 0, 0) == 0
        check(3)
        print(launch.mapped_bytes() == mapped > 0, kernels.target.__wrapped__())
    """
    assert run_python(PROGRAM + textwrap.dedent(program)) == "True None"


@pytest.mark.parametrize("error", [PermissionError, MemoryError])
def test_a_loop_that_gets_no_pages_is_interpreted_and_asks_once(error):
    with mock.patch.object(kernels, "Pages", side_effect=error) as pages:
        stage = scaled(-7.25)
        assert_bits([stage.op(X), stage.op(X)], [X * -7.25 + 1] * 2)
        assert (pages.call_count, len(launchers(stage)[0])) == (1, 0)
        assert kernels.target.__wrapped__() is None


def test_an_exception_from_a_signal_handler_waits_until_the_stage_is_done():
    stage, out = scaled(-9.75), np.zeros_like(X)
    with mock.patch.object(kernels, "generate", side_effect=TimeoutError), pytest.raises(TimeoutError):
        stage.op(X, out=out)
        scaled(-9.75)  # Python 3.14 raises it at a function's start, and not after a call with keywords
    assert_bits([out, stage.op(X)], [X * -9.75 + 1] * 2)
    assert len(launchers(stage)[0]) == 1


def test_all_live_code_is_bounded():
    mapped = launch.mapped_bytes()
    with pytest.raises(MemoryError, match="too much generated code"):
        launch.Pages(bytes(1 << 26), 0, 0)
    assert launch.mapped_bytes() == mapped


def test_equal_stages_share_their_code():
    scaled(11.5).op(X)
    with mock.patch.object(kernels, "generate", side_effect=AssertionError):
        stage = scaled(11.5)
        stage.op(X)
    assert len(launchers(stage)[0]) == 1


def test_the_cache_is_bounded_and_code_dies_with_its_last_stage():
    gc.collect()
    kernels.pages_of.cache_clear()
    mapped, kept = launch.mapped_bytes(), scaled(0.75)
    kept.op(X)
    page = launch.mapped_bytes() - mapped
    for number in range(kernels.MAX_CACHED + 20):
        scaled(number + 0.5).op(X)
    gc.collect()
    assert launch.mapped_bytes() - mapped == (kernels.MAX_CACHED + 1) * page
    kernels.pages_of.cache_clear()
    assert launch.mapped_bytes() - mapped == page
    assert_bits([kept.op(X)], [X * 0.75 + 1])


def test_layouts_beyond_the_last_variant_are_interpreted(rng):
    trace = Trace()
    a, b, c, d, e = (trace.argument(X) for _ in range(5))
    stage = trace.stage([a * b + c * d - e], TARGETS[-1])
    for scalars in range(16):
        a, b, c, d, e = (rng.random(1 if scalars >> place & 1 else 100) for place in range(5))
        assert_bits([stage.op(a, b, c, d, e)], [a * b + c * d - e])
    assert len(launchers(stage)[0]) == 12


def test_code_is_made_and_freed_beside_running_threads():
    x, stages = np.arange(100_000.0), [[number, scaled(number)] for number in range(3)]

    def work(seed):
        with engine.threads(2):
            for turn in range(25):
                number, stage = stages[(seed + turn) % 3]
                assert_bits([stage.op(x)], [x * number + 1])

    with ThreadPoolExecutor(3) as pool:
        jobs, number = [pool.submit(work, seed) for seed in range(3)], 3
        while not all(job.done() for job in jobs):
            stages[number % 3], number = [number, scaled(number)], number + 1
            kernels.pages_of.cache_clear()
        for job in jobs:
            job.result()


def test_forks_and_small_stacks(run_python):
    """Code is generated by whichever thread first needs it, a worker of OpenMP included."""
    program = """
        import os, threading
        import engine
        from engine._ops.reductions.mapped import mapped_reduction

        def wide():
            trace, x = Trace(), np.arange(400.0 * 600).reshape(400, 600) % 16
            terms = [trace.argument(x[:2, :2]) for _ in range(29)]
            squares = [term * term for term in terms]
            stage = trace.stage([sum(squares[::-1] + squares, np.floor(terms[0]))], kernels.target())
            for view in (x, x[:, ::2], x[:, :3], x.T[1:]):
                assert (stage.op(*[view] * 29) == 58 * view * view + view).all()
                total = mapped_reduction(stage.op, engine.sum, None, False)(*[view] * 29)
                assert total == (58 * view * view + view).sum()
            print("done")

        threading.stack_size(128 * 1024)
        with engine.threads(2):
            old = stage_for(2)
            old.op(np.ones(1 << 20))
        if os.fork() == 0:
            check(5, 1 << 20)
            os._exit(int((old.op(np.ones(1 << 20)) != 3).any()))
        print(os.wait()[1], old.op(np.ones(99))[-1])
        thread = threading.Thread(target=wide)
        thread.start()
        thread.join()
    """
    assert run_python(PROGRAM + textwrap.dedent(program), OMP_STACKSIZE="64K").split() == ["0", "3.0", "done"]
