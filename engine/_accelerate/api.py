"""`engine.accelerate`: the engine's loops inside the ufuncs of NumPy and `scipy.special`."""

from __future__ import annotations

import contextlib
import functools
import operator
import os
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine._accelerate import loops
from engine._core import registry
from engine._generated.table import GRAIN_BYTES

_lock = threading.RLock()
# A child must inherit neither a held lock nor half of a change.
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
_blocks: list[list[int]] = []  # the min_size of each open block
_replaced: list[tuple[np.ufunc, tuple[np.dtype[Any], ...]]] = []


@functools.cache
def candidates() -> list[tuple[np.ufunc, Any, tuple[np.dtype[Any], ...]]]:
    """Return the loops that win, as asv_bench/benchmarks/accelerate.py measures: those that approximate a function.

    Cheap or exact arithmetic is bound by memory or by one instruction in both libraries.
    """
    import scipy.special

    found = []
    for ufunc in dict.fromkeys(x for x in (*vars(np).values(), *vars(scipy.special).values()) if type(x) is np.ufunc):
        op = registry.for_numpy(ufunc)
        if op is not None and 0 < op._spec.grain_bytes < GRAIN_BYTES["cheap"] and "exact" not in op._spec.tags:
            codes = [code for code in "fd" if f"{code * ufunc.nin}->{code * ufunc.nout}" in ufunc.types]
            found += [(ufunc, op, (np.dtype(code),) * ufunc.nargs) for code in codes]
    return found


def _apply() -> None:
    """Bring the ufuncs in line with the newest open block."""
    while _replaced:
        loops.restore(*_replaced.pop())
    for ufunc, op, dtypes in candidates() if _blocks else ():
        if loops.replace(ufunc, op, dtypes, _blocks[-1][0]):
            _replaced.append((ufunc, dtypes))


@contextlib.contextmanager
def _block(min_size: int) -> Iterator[None]:
    own = [min_size]
    try:
        with _lock:
            _blocks.append(own)
            _apply()
        yield
    finally:
        with _lock:
            _blocks[:] = [block for block in _blocks if block is not own]
            _apply()


def accelerate(min_size: int = 128) -> contextlib.AbstractContextManager[None]:
    """`with accelerate():` makes NumPy's and SciPy's own ufuncs use the engine's loops, in the whole process.

    Runs of fewer than `min_size` elements stay with the original loops. Results can change in the last bit.
    """
    if operator.index(min_size) < 0:
        raise ValueError(f"accelerate: min_size must not be negative, but is {min_size}")
    return _block(min(min_size, np.iinfo(np.intp).max))
