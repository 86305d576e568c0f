"""A short run of tests/fuzz, and the calls with which it has found faults."""

import warnings

import numpy as np
import pytest
import scipy.special

import engine
from tests.checks import assert_same
from tests.conftest import SANITIZED
from tests.fuzz import seeds
from tests.fuzz.__main__ import fuzz


@pytest.mark.skipif(SANITIZED, reason="`make sanitize` has a longer run")
def test_no_call_crashes_or_hangs():
    targets = seeds.targets()
    accepted, faults = fuzz(targets, range(4))
    assert not faults
    assert accepted.total() > len(targets)  # refused calls reach no kernel


@pytest.mark.parametrize(("at_end", "index"), [(True, 3), (False, -1)])
def test_a_guard_page_ends_the_process(at_end, index, run_python):
    program = f"""
        import ctypes, os, signal, numpy as np
        from tests.fuzz.guards import guarded
        x = guarded(np.arange(3.0)[::-1], {at_end})
        assert x.tolist() == [2, 1, 0] and x.strides == (-8,)
        if not os.fork():
            signal.signal(signal.SIGSEGV, signal.SIG_DFL)
            os._exit(ctypes.c_double.from_address(x[-1:].ctypes.data + 8 * {index}).value is None)
        print(os.WIFSIGNALED(os.wait()[1]))
    """
    assert run_python(program) == "True"


@pytest.mark.per_target
@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "f4"])
def test_a_search_across_few_columns_stays_within_its_states(dtype, rng):
    """It writes an index for each lane of a vector, which overran the heap for bytes."""
    for columns in range(2, 70):
        x = rng.integers(0, 3, (2, columns)).astype(dtype)
        assert engine.argmax(x, 0).tolist() == engine.aten.max(x.T, 1)[1].tolist() == x.argmax(0).tolist()


@pytest.mark.parametrize("name", ["xlogy", "erf"])
def test_scipy_is_never_given_a_mask(name):
    """Its loops would leave the arrays."""
    op, x = getattr(engine.special, name), np.linspace(1, 2, 400) + 1j
    args, mask = [x] * op.nin, np.arange(400) % 4 < 2
    want = getattr(scipy.special, name)(*args)
    assert_same(op(*args, out=np.zeros_like(x), where=mask), np.where(mask, want, 0))
    with warnings.catch_warnings(action="ignore"):  # of items that are left unset
        assert_same(op(*args, where=mask)[mask], want[mask])


def test_a_masked_reduction_is_not_handed_to_scipy():
    with pytest.raises(TypeError, match="mishandle where"):
        engine.special.xlogy.reduce(np.ones((2, 4), complex), where=np.arange(4) > 1, initial=1)
