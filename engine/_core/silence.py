"""Find the warning filters in force, and silence one thread's warnings.

`warnings.catch_warnings` acts on all threads, and two that overlap in it can leave the filters changed for good.
With the context-aware warnings of Python 3.14 it does not, but it still repeats warnings that are due only once.
"""

from __future__ import annotations

import contextlib
import sys
import threading
import warnings
from collections.abc import Iterator
from typing import Any

# With context-aware warnings, `catch_warnings` sets this variable to an object that has the `_filters`.
CONTEXT = vars(warnings)["_warnings_context"] if getattr(sys.flags, "context_aware_warnings", False) else None
_lock = getattr(warnings, "_lock", contextlib.nullcontext())  # Python 3.14 holds it while it goes through the filters


def filters_in_force() -> Any:
    context = None if CONTEXT is None else CONTEXT.get(None)
    return warnings.filters if context is None else context._filters


class _OnThisThread:
    """Take the place of a warning filter's message pattern, and match only on a thread that is silenced."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def match(self, message: str) -> bool:
        return threading.get_ident() == self._thread


@contextlib.contextmanager
def ignored() -> Iterator[None]:
    filters = filters_in_force()
    entry = ("ignore", _OnThisThread(), Warning, None, 0)
    with _lock:
        filters.insert(0, entry)
    try:
        yield
    finally:
        with _lock, contextlib.suppress(ValueError):  # the filters have been reset
            filters.remove(entry)
