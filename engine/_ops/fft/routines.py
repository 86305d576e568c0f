"""SciPy's transforms of the lines of one array into another, on the calling thread.

`scipy.fft` has no `out`, and spends ten microseconds on its checks. The compiled module behind it has an `out`, and
the same three functions in every SciPy from 1.14 to 1.18. It is private, so it is tried before it is trusted.
"""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.fft

# Takes the source and the target, which may be one array. They are native and aligned, have the same precision and
# the lengths that the transform reads and writes, and their strides are whole items.
Routine = Callable[[np.ndarray, np.ndarray], object]

TO_REAL, FROM_REAL = ("irfft", "hfft"), ("rfft", "ihfft")
_POCKETFFT, _DUCC = "scipy.fft._pocketfft.pypocketfft", "scipy.fft._duccfft.pyduccfft"


def _public(function: str, axis: int, length: int, norm: str | None) -> Routine:
    transform = getattr(scipy.fft, function)
    return lambda source, target: np.copyto(target, transform(source, length, axis, norm, workers=1))


def _private(module: Any, function: str, axis: int, length: int, norm: str | None) -> Routine:
    forward, axes = function[0] != "i", (axis,)
    roots = 1 if norm == "ortho" else 2 * (forward == (norm == "forward"))  # of the length, to divide by
    if function in TO_REAL:
        return lambda source, target: module.c2r(source, axes, length, forward, roots, target, 1)
    transform = module.r2c if function in FROM_REAL else module.c2c
    return lambda source, target: transform(source, axes, forward, roots, target, 1)


def _works(module: Any) -> bool:
    ramp = np.arange(1.0, 5.0)
    for function, source in (("ifft", ramp * 1j), ("rfft", ramp), ("irfft", ramp[:3] * 1j)):
        want = getattr(scipy.fft, function)(source, 4)
        got = np.zeros_like(want)
        _private(module, function, 0, 4, None)(source, got)
        if not np.allclose(got, want):
            return False
    return True


def _find_module() -> Any:
    for name in (_POCKETFFT, _DUCC):
        with contextlib.suppress(ImportError, AttributeError, TypeError):
            if _works(module := importlib.import_module(name)):
                return module
    return None


_module = _find_module()
# pocketfft reads two or four columns at a time. Its successor reads whole lines of the cache.
READS_FEW_COLUMNS = _module is not None and _module.__name__ == _POCKETFFT


def routine(function: str, axis: int, length: int, norm: str | None) -> Routine:
    """For a function of `scipy.fft` with these arguments."""
    return _private(_module, function, axis, length, norm) if _module else _public(function, axis, length, norm)
