"""View diagonals, and sum along them."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray, from_layout
from engine._core.registry import ops

_MAX_OFFSET = 2**31 - 1  # NumPy parses it as a C int


def diagonal(array: Any, offset: int, first: int, second: int, writeable: bool = False) -> Any:
    """Return `array.diagonal(offset, first, second)`, for meta arrays too. `writeable` keeps the array's flag."""
    writeable = writeable and arguments.is_writeable(array)
    if isinstance(array, MetaArray):
        shape = np.broadcast_to(False, array.shape).diagonal(offset, first, second).shape
        strides = [stride for axis, stride in enumerate(array.strides) if axis not in (first, second)]
        return from_layout(shape, array.dtype, (*strides, array.strides[first] + array.strides[second]), writeable)
    view = array.diagonal(offset, first, second)
    if writeable:
        view.flags.writeable = True
    return view


def trace(a: Any, offset: Any, axis1: Any, axis2: Any, dtype: Any, out: Any) -> Any:
    a, offset = arguments.array("trace", a), arguments.integer("trace", "offset", offset)
    if a.ndim < 2:
        raise ValueError(f"trace: the array must be at least two-dimensional, but has shape {a.shape}")
    if abs(offset) > _MAX_OFFSET or not (out is None or isinstance(out, np.ndarray | MetaArray)):
        raise NoKernel("trace: offset must fit 32 bits, and out must be an array")
    first, second = (arguments.axis("trace", arguments.integer("trace", "axis", x), a.ndim) for x in (axis1, axis2))
    if first == second:
        raise ValueError(f"trace: axis1 and axis2 cannot be the same, but both are {first}")
    with arguments.errors_named("trace"):
        return ops.sum(diagonal(a, offset, first, second), -1, dtype, out)


def matrix_trace(x: Any, *, offset: Any, dtype: Any, out: Any) -> Any:
    return trace(x, offset, -2, -1, dtype, out)
