"""Provide the checks, copies and kernel launches that the shape, indexing, sorting and histogram families share."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._dispatch import launch

INDEX, FLOAT32, FLOAT64 = np.dtype(np.int64), np.dtype(np.float32), np.dtype(np.float64)
# asv_bench/benchmarks/order.py times these, in elements.
PASS_GRAIN = 32768  # the least that a thread copies or scans


def run(op: str, kernel: str, items: int, grain: int, arrays: Any, parameters: Any = None, scratch: int = 0) -> Any:
    """Launch a kernel of `_kernels/sorting/order.pyx`, and return its status."""
    return launch.run(op, launch.kernel("order", kernel), items, grain, arrays, parameters, scratch=scratch)


def move(op: str, kernel: str, items: int, grain: int, arrays: Any, parameters: Any = None) -> Any:
    """Launch a kernel of `_kernels/indexing/moves.pyx`, and return its status."""
    return launch.run(op, launch.kernel("moves", kernel), items, grain, arrays, parameters)


def ordered_array(op: str, value: Any) -> Any:
    """Return `value` as an array of a real dtype with kernels."""
    array = arguments.array(op, value)
    if array.dtype.kind == "c":
        raise NoKernel(f"{op}: no kernel takes {array.dtype}")
    return array


def axis(op: str, value: Any, ndim: int) -> int:
    """Check an axis. Some of NumPy's functions take a bool for one and some refuse it, so NumPy decides."""
    if isinstance(value, bool):
        raise NoKernel(f"{op}: axis must be an integer, not bool")
    return arguments.axis(op, value, ndim)


def is_float(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "fV"  # bfloat16 is of kind V


def copy(out: np.ndarray, source: np.ndarray) -> None:
    """Cast `source` into `out`."""
    ops._copyto(source, out=out, casting="unsafe")


def reshaped(array: Any, shape: tuple[int, ...] = (-1,)) -> Any:
    """Reshape an array, by default to 1-D. If that takes a copy, the engine makes it."""
    if array.ndim > 1 and isinstance(array, np.ndarray) and not array.flags.c_contiguous:
        try:
            return array.reshape(shape, copy=False)
        except ValueError:
            array = arguments.contiguous(array, array.dtype)
    return array if array.ndim == len(shape) == 1 else array.reshape(shape)
