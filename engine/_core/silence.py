"""Silences one thread's warnings.

`warnings.catch_warnings` acts on all threads, and two that overlap in it can leave the filters changed for good.
"""

from __future__ import annotations

import contextlib
import threading
import warnings
from collections.abc import Iterator
from typing import Any


class _OnThisThread:
    """Take the place of a warning filter's message pattern, and match only on a thread that is silenced."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def match(self, message: str) -> bool:
        return threading.get_ident() == self._thread


@contextlib.contextmanager
def ignored() -> Iterator[None]:
    filters: Any = warnings.filters
    entry = ("ignore", _OnThisThread(), Warning, None, 0)
    filters.insert(0, entry)
    try:
        yield
    finally:
        with contextlib.suppress(ValueError):  # the filters have been reset
            filters.remove(entry)
