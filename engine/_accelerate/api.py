"""Define `engine.accelerate`, within which NumPy's own functions, operators and methods run on the engine."""

from __future__ import annotations

import atexit
import contextlib
import operator
import os
import sys
import threading
from collections.abc import Iterator

from engine._accelerate import hooks, targets
from engine._core import allocator

_lock = threading.RLock()
# A child must inherit neither a held lock nor half of a change.
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
_blocks: list[list[int | None]] = []  # the min_size of each open block
_lasting: dict[str, contextlib.AbstractContextManager[None]] = {}


def _apply() -> None:
    """Turn the hooks on or off to match the open blocks.

    Nothing may be imported while the lock is held, because importing SciPy calls this function.
    """
    with _lock:
        is_waiting = bool(_blocks) and not targets.hook_scipy()
        if is_waiting != (_watcher in sys.meta_path):  # a new list, since an import may be going through the old one
            others = [finder for finder in sys.meta_path if finder is not _watcher]
            sys.meta_path = [_watcher, *others] if is_waiting else others
        targets.forward_python_functions(bool(_blocks))
        hooks.set_blocks(len(_blocks), _blocks[-1][0] if _blocks else None)


_watcher = targets.ImportWatcher(_apply)


def prepare_hooks() -> None:
    """Make the hooks for NumPy, and for SciPy if it has been imported, so that `fuse` can turn them on."""
    targets.hook_numpy()
    with _lock:
        targets.hook_scipy()


@contextlib.contextmanager
def _block(min_size: int | None) -> Iterator[None]:
    targets.hook_numpy()
    own, is_caching = [min_size], allocator.serve_numpy()
    try:
        with _lock:
            _blocks.append(own)
            _apply()
        yield
    finally:
        with _lock:
            _blocks[:] = [block for block in _blocks if block is not own]
            _apply()
        if is_caching:
            allocator.stop_serving_numpy()


def accelerate(min_size: int | None = None) -> contextlib.AbstractContextManager[None]:
    """Return a context manager within which unchanged NumPy code runs on the engine, in every thread.

    Results may differ from NumPy's in their rounding only. A call on fewer than `min_size` elements stays with NumPy.
    By default each op has its own threshold, which is the size from which the engine is faster.
    """
    if min_size is not None and operator.index(min_size) < 0:
        raise ValueError(f"accelerate: min_size must not be negative, but is {min_size}")
    return _block(None if min_size is None else min(min_size, sys.maxsize))


def enter_lasting(name: str, min_size: int | None = None) -> None:
    """Turn `accelerate` on until `exit_lasting(name)` is called. A second call with the same name does nothing."""
    if _lasting.setdefault(name, block := accelerate(min_size)) is block:
        block.__enter__()
        atexit.register(exit_lasting, name)  # or it would close while Python is taken apart


def exit_lasting(name: str) -> None:
    if block := _lasting.pop(name, None):
        block.__exit__(None, None, None)


def accelerate_process(min_size: int | None = None) -> None:
    """Turn `accelerate` on until this process ends. Give it to Dask or joblib as their workers' initializer."""
    enter_lasting("process", min_size)


accelerate.__module__ = accelerate_process.__module__ = "engine"
