"""The engine's loops inside NumPy's and SciPy's ufuncs."""

import subprocess
import sys

import numpy as np
import pytest
import scipy.special

import engine
from engine._accelerate import api
from engine._accelerate import loops as _replacing
from tests.checks import assert_same, flags_of
from tests.conftest import ROOT
from tests.samples import LAYOUTS

X = np.linspace(0.1, 0.9, 600).reshape(3, 200)


def is_served(call):
    before = _replacing.calls_served()
    call()
    return _replacing.calls_served() > before


def test_every_replaced_loop_gives_the_engine_s_bits_and_is_restored():
    loops = [(ufunc, op, [X.astype(dtypes[0])] * op.nin) for ufunc, op, dtypes in api.candidates()]
    assert len(loops) > 100
    with np.errstate(invalid="ignore"):
        originals = [ufunc(*arguments) for ufunc, _, arguments in loops]
        with engine.accelerate():
            for ufunc, op, arguments in loops:
                assert is_served(lambda: assert_same(ufunc(*arguments), op(*arguments))), ufunc  # noqa: B023
        for (ufunc, _, arguments), original in zip(loops, originals, strict=True):
            assert not is_served(lambda: assert_same(ufunc(*arguments), original))  # noqa: B023


def test_layouts_casts_and_overlaps():
    large = np.linspace(0, 9, 300_000)
    with engine.accelerate(0):
        for layout in LAYOUTS.values():
            assert_same(np.arctan2(layout(X), layout(X[0])), engine.arctan2(X, X[0]))
        assert_same(scipy.special.erf(np.arange(900)), engine.erf(np.arange(900.0)))
        for source, target in [
            (np.s_[::2], np.s_[:150_000]),
            (np.s_[7:], np.s_[:-7]),
            (np.s_[:-7], np.s_[7:]),
            (..., ...),
        ]:
            x = large.copy()
            assert_same(np.sin(x[source], out=x[target]), engine.sin(large[source]))


def test_reduce_accumulate_and_at_keep_the_original_loop():
    def calls():
        np.exp.at(target := X[0].copy(), [0, 0, 1])
        return np.hypot.reduce(X[0]), np.logaddexp.accumulate(X[0]), np.hypot.reduceat(X[0], [0, 50]), target

    want = calls()
    with engine.accelerate(0):
        assert not is_served(lambda: assert_same(calls(), want))


def test_floating_point_errors():
    with engine.accelerate(0):
        assert flags_of(np.log, np.r_[np.ones(200_000), 0]) == {"divide by zero"}
        assert flags_of(np.exp, np.r_[1, np.inf, np.nan]) == set()
        for ufunc in (np.exp, np.exp2, engine.exp, lambda x: np.power(2, x)):
            with np.errstate(under="raise"):
                assert ufunc(np.array([-np.inf, 0, 1e-300])).tolist() == [0, 1, 1]
                with pytest.raises(FloatingPointError, match="underflow"):
                    ufunc(np.array([0, -2000.0]))


def test_blocks_nest_and_restore_after_an_error():
    def sizes():
        return [is_served(lambda: np.sin(np.ones(size))) for size in (9, 10, 1000)]  # noqa: B023

    with engine.accelerate(1000):
        with pytest.raises(KeyError), engine.accelerate(10):
            assert sizes() == [False, True, True]
            raise KeyError
        assert sizes() == [False, False, True]
    assert sizes() == [False] * 3
    with pytest.raises(ValueError, match="accelerate: min_size"):
        engine.accelerate(-1)


def test_cheap_and_exact_ops_keep_numpy_s_loops():
    with engine.accelerate(0):
        assert is_served(lambda: np.hypot(X, X))
        assert not is_served(lambda: (np.add(X, X), np.sqrt(X), np.fmod(X, X), np.divmod(X, X), X // X, X % X))


def test_a_fork_while_another_thread_enters_a_block(run_python):
    program = """
        import os, signal, threading, time, numpy as np, engine
        from engine._accelerate import api, loops
        restore, inside = loops.restore, threading.Event()
        def slow_restore(*arguments):
            loops.restore = restore
            inside.set()
            time.sleep(0.3)
            restore(*arguments)
        def use():
            with engine.accelerate(0):
                np.sin(np.ones(9))
        loops.restore = slow_restore
        threading.Thread(target=use).start()
        inside.wait()
        if os.fork() == 0:
            signal.alarm(30)
            use()
            np.sin(np.ones(9))
            os._exit(loops.calls_served())
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert run_python(program) == "2"


def test_a_script_can_be_wrapped(tmp_path):
    (tmp_path / "beside.py").write_text("from engine._accelerate.loops import calls_served")
    (tmp_path / "script.py").write_text(
        "import sys, beside, numpy\nnumpy.sin(numpy.ones(5))\n"
        "print(__name__, *sys.argv[1:], beside.calls_served())\nexit(3)"
    )
    command = [sys.executable, "-m", "engine", "run", "--min-size", "5", str(tmp_path / "script.py"), "--flag", "x"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (3, ["__main__", "--flag", "x", "1"]), done.stderr
