"""`engine.accelerate`: the engine's loops inside the ufuncs of NumPy and `scipy.special`."""

from __future__ import annotations

import contextlib
import importlib
import operator
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine._accelerate import loops
from engine._core import registry

# The loops that win, as asv_bench/benchmarks/accelerate.py measures. Plain arithmetic is bound by memory in both
# libraries, and in an unchanged program each result's fresh pages cost more than threads can save.
_ELEMENTARY = """exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan arctan2 sinh cosh tanh arcsinh
    arccosh arctanh cbrt hypot power logaddexp logaddexp2"""
_SPECIAL = """cbrt digamma entr erf erfc erfcinv erfcx erfinv exp2 expit expm1 gamma gammainc gammaincc gammaln i0
    i0e i1 i1e j0 j1 k0 k0e k1 k1e log1p log_expit log_ndtr logit ndtr ndtri xlog1py xlogy y0 y1"""
_REPLACED = [("numpy", _ELEMENTARY, "fd"), ("scipy.special", _SPECIAL, "fd")]

_lock = threading.Lock()
_blocks: list[list[int]] = []  # the min_size of each open block
_replaced: list[tuple[np.ufunc, tuple[np.dtype[Any], ...]]] = []


def candidates() -> Iterator[tuple[np.ufunc, Any, tuple[np.dtype[Any], ...]]]:
    for library, names, codes in _REPLACED:
        for name in names.split():
            ufunc = getattr(importlib.import_module(library), name)
            if isinstance(ufunc, np.ufunc) and (op := registry.for_numpy(ufunc)) is not None:
                yield from ((ufunc, op, (np.dtype(code),) * ufunc.nargs) for code in codes)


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
