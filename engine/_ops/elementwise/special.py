"""The special functions that need more than a kernel: options, ATen's checks, and the Kaiser window."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.registry import lookup, ops
from engine._dispatch.structured import Declaration, Output

# Samples of a window per kernel call: enough to share among threads, and their indices still fit the cache.
_WINDOW_BLOCK = 1 << 16


def logit(x: Any, eps: Any, **keywords: Any) -> Any:
    return lookup("special.logit")(x, **keywords) if eps is None else ops.logit(x, eps, **keywords)


def aten_polygamma(n: int, self: Any, *, out: Any) -> Any:
    order = arguments.integer("polygamma", "n", n)
    if order < 0:
        raise ValueError(f"polygamma: n must not be negative, but is {order}")
    return ops.polygamma(order, self, out=out)


def _window(op: str, count: int, last: float, beta: Any, dtype: np.dtype[Any]) -> Declaration:
    if count * dtype.itemsize > np.iinfo(np.intp).max:
        raise ValueError(f"{op}: a window of {count:.3g} samples is too large")
    return Declaration([Output((count,), dtype)], (last, arguments.real(op, "beta", beta)))


def kaiser_meta(M: Any, beta: Any) -> Declaration:
    """As in NumPy, M need not be whole, and a negative one gives an empty window."""
    if np.longdouble in (type(M), type(beta)):
        raise arguments.NoKernel("kaiser: no kernel computes in longdouble")
    length = arguments.real("kaiser", "M", M)
    if not math.isfinite(length):
        raise ValueError(f"kaiser: M must be finite, not {length}")
    return _window("kaiser", max(math.ceil(length), 0), length - 1, beta, np.dtype(float))


def kaiser_window_meta(window_length: int, periodic: bool, beta: float, dtype: Any, device: Any) -> Declaration:
    """A periodic window is the symmetric one of one sample more, without its last."""
    count, dtype = arguments.integer("kaiser_window", "window_length", window_length), np.dtype(dtype)
    if count < 0:
        raise ValueError(f"kaiser_window: window_length must not be negative, but is {count}")
    if dtype.name not in ("bfloat16", "float16", "float32", "float64"):
        raise TypeError(f"kaiser_window: dtype must be bfloat16, float16, float32 or float64, not {dtype}")
    arguments.check_device("kaiser_window", device)
    return _window("kaiser_window", count, count if periodic and count > 1 else count - 1, beta, dtype)


def kaiser(out: np.ndarray, last: float, beta: float) -> None:
    """The window that ends at sample `last`, computed in float64."""
    if last == 0:
        out[...] = 1
    elif len(out) <= _WINDOW_BLOCK:
        _kaiser_by_blocks(out, last, beta)
    else:  # a plan would hold a step for each block, before it is known that the result fits in memory
        planning.call(_kaiser_by_blocks, out, last, beta)


def _kaiser_by_blocks(out: np.ndarray, last: float, beta: float) -> None:
    indices = planning.constant(np.arange(min(len(out), _WINDOW_BLOCK), dtype=float))
    for start in range(0, len(out), _WINDOW_BLOCK):
        block = out[start : start + _WINDOW_BLOCK]
        ops._kaiser(indices[: len(block)], float(start), float(last), beta, out=block)
