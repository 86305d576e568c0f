"""Provide meta arrays, which have a shape and a dtype but no data, and a parallel loop on the engine's threads.

Every op accepts meta arrays. It then returns meta arrays with the shapes, dtypes and strides that the real call
would give, or raises the error that the real call would raise, and allocates no data.
"""

from __future__ import annotations

import contextvars
import operator
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from engine._core import meta_array
from engine._core.arguments import as_array
from engine._core.meta_array import MetaArray
from engine._parallel import pool

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = ["MetaArray", "empty", "like", "parallel_for"]


def empty(shape: SupportsIndex | Iterable[SupportsIndex], dtype: DTypeLike = float, order: str = "C") -> MetaArray:
    """Return a meta array with the shape, dtype and strides that `numpy.empty(shape, dtype, order)` would have."""
    if order not in ("C", "F"):
        raise ValueError(f"meta.empty: order must be 'C' or 'F', not {order!r}")
    extents = [operator.index(extent) for extent in (shape if np.iterable(shape) else [shape])]
    model = np.empty(0, dtype)  # NumPy gives a length to an unsized dtype, and axes to a subarray one
    extents += model.shape[1:]
    if order == "F":
        return meta_array.from_layout(extents[::-1], model.dtype).T
    return meta_array.from_layout(extents, model.dtype)


def like(array: Any) -> MetaArray:
    """Return a meta array with the shape, dtype and strides of `array`. It is read-only if `array` is."""
    if isinstance(array, MetaArray):
        return array
    array = as_array(array)
    return meta_array.from_layout(array.shape, array.dtype, array.strides, array.flags.writeable)


def parallel_for(begin: int, end: int, grain: int, body: Callable[[int, int], object]) -> None:
    """Call `body(start, stop)` on the engine's threads, for pieces that together cover `range(begin, end)` once.

    A thread takes part only if it gets about `grain` items. `body` holds the GIL, so pieces overlap in time only
    where it calls something that releases it. Engine calls inside it run serially. The first exception is raised
    here, and pieces that have not started by then never do.
    """
    context = contextvars.copy_context()  # it holds np.errstate
    pool.python_parallel_for(begin, end, grain, lambda start, stop: context.copy().run(body, start, stop))
