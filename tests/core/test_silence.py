"""Silencing one thread's warnings."""

import threading
import warnings

from engine._core.silence import ignored


def test_other_threads_still_warn_and_overlapping_blocks_leave_the_filters_alone():
    with warnings.catch_warnings(record=True, action="always") as caught:
        before, first, second = [*warnings.filters], ignored(), ignored()
        first.__enter__()
        second.__enter__()
        warnings.warn("mine", stacklevel=1)
        other = threading.Thread(target=warnings.warn, args=["theirs"])
        other.start()
        other.join()
        first.__exit__(None, None, None)
        second.__exit__(None, None, None)
        assert warnings.filters == before
    assert [str(warning.message) for warning in caught] == ["theirs"]
