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


class _Pattern(threading.local):
    """Take the place of a warning filter's message pattern. It matches nothing, unless a thread sets its own `match`.

    Matching must run no Python code. That could let another thread remove a filter, and the next would be skipped.
    """

    match: Any = frozenset().__contains__


@contextlib.contextmanager
def ignored() -> Iterator[None]:
    filters, pattern = filters_in_force(), _Pattern()
    pattern.match = id  # which is true of any message
    entry = ("ignore", pattern, Warning, None, 0)
    with _lock:
        filters.insert(0, entry)
    try:
        yield
    finally:
        with _lock, contextlib.suppress(ValueError):  # the filters have been reset
            filters.remove(entry)
