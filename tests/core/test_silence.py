"""Silencing one thread's warnings."""

import sys
import threading
import warnings

import pytest

from engine._core.silence import filters_in_force, ignored


def test_other_threads_still_warn_and_overlapping_blocks_leave_the_filters_alone():
    with warnings.catch_warnings(record=True, action="always") as caught:
        before, first, second = [*filters_in_force()], ignored(), ignored()
        first.__enter__()
        second.__enter__()
        warnings.warn("mine", stacklevel=1)
        other = threading.Thread(target=warnings.warn, args=["theirs"])
        other.start()
        other.join()
        first.__exit__(None, None, None)
        second.__exit__(None, None, None)
        assert filters_in_force() == before
    assert [str(warning.message) for warning in caught] == ["theirs"]


@pytest.mark.skipif(sys.version_info < (3, 14), reason="has no context-aware warnings")
@pytest.mark.parametrize("is_aware", ["0", "1"])
def test_silence_and_fused_functions_follow_the_filters_of_a_context(is_aware, run_python):
    program = """
        import sys, warnings, numpy as np, engine
        from engine._core.silence import ignored
        @engine.fuse
        def quiet_then_loud(x):
            with warnings.catch_warnings(action="ignore"):
                y = np.log(x)
            return y + np.sqrt(x - 1)
        with warnings.catch_warnings(record=True, action="always") as caught:
            with ignored():
                warnings.warn("silenced")
            quiet_then_loud(np.zeros(100_000))
        print(sys.flags.context_aware_warnings, *[str(each.message).split()[0] for each in caught])
    """
    assert run_python(program, PYTHON_CONTEXT_AWARE_WARNINGS=is_aware) == f"{is_aware} invalid"
