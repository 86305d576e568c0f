"""What the ordering ops share: their arguments, and views and copies of them."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._ops.sorting import drivers

INDEX, FLOAT32, FLOAT64 = np.dtype(np.int64), np.dtype(np.float32), np.dtype(np.float64)
ASCENDING, DESCENDING = 0, 1  # styles of keys, as in _codes.pxd
PASS_GRAIN, SLACK = drivers.constants["PASS_GRAIN"], drivers.constants["SLACK"]


def ordered_array(op: str, value: Any) -> Any:
    array = arguments.array(op, value)
    if array.dtype.kind == "c":
        raise NoKernel(f"{op}: no kernel takes {array.dtype}")
    return array


def axis(op: str, value: Any, ndim: int) -> int:
    """Some of NumPy's functions take a bool for an axis and some refuse it, so NumPy decides."""
    if isinstance(value, bool):
        raise NoKernel(f"{op}: axis must be an integer, not bool")
    return arguments.axis(op, value, ndim)


def axes(op: str, value: Any, ndim: int) -> tuple[int, ...]:
    return arguments.axes(op, int(value) if isinstance(value, bool) else value, ndim)


def is_float(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "fV"  # bfloat16 is of kind V


def dense_as(array: np.ndarray, dtype: np.dtype[Any]) -> np.ndarray:
    """The array if it has this dtype and is aligned and in C order, and else such a copy."""
    if array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned:
        return array
    made = planning.empty(array.shape, dtype)
    ops.copyto(made, array, "unsafe")
    return made


def flat(array: Any) -> Any:
    """In C order: a view if there is one, and else a copy made by the engine's threads."""
    if array.ndim > 1 and type(array) is np.ndarray and not array.flags.c_contiguous:
        try:
            return array.reshape(-1, copy=False)
        except ValueError:
            array = dense_as(array, array.dtype)
    return array.reshape(-1)


def memory_order(array: Any) -> tuple[int, ...] | None:
    """The order of axes that NumPy's order "K" gives a copy."""
    if array.ndim < 2 or (type(array) is np.ndarray and array.flags.c_contiguous):
        return None
    steps = [abs(stride) for stride, length in zip(array.strides, array.shape, strict=True) if length > 1]
    if steps == sorted(steps, reverse=True):
        return None
    return tuple(sorted(range(array.ndim), key=lambda dim: -abs(array.strides[dim])))
