"""Copy a whole array: into another order, rolled, or tiled. The iterator does all the copying."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from engine._core.arguments import NoKernel, TooSmall
from engine._core.meta_array import MetaArray
from engine._ops.shape import arrays, layouts


def _copied(op: str, a: Any, dtype: np.dtype[Any], order: Any) -> Any:
    out = layouts.new(op, a.shape, dtype, layouts.memory_order(op, order, a.ndim, a), a)
    if not isinstance(out, MetaArray):
        layouts.copy(out, a)
    return out


def copy(op: str, a: Any, order: Any, subok: Any) -> Any:
    a = layouts.plain_array(op, a)
    return _copied(op, a, a.dtype, order)


def as_contiguous(op: str, a: Any, dtype: Any, *, like: Any) -> Any:
    layouts.check_placement(op, None, like)
    order, is_array = "C" if op == "ascontiguousarray" else "F", isinstance(a, np.ndarray | MetaArray)
    if dtype is not None and not is_array:
        raise NoKernel(f"{op}: no kernel converts the elements of a {a.__class__.__name__}")
    a = layouts.plain_array(op, a)
    a, dtype = a if a.ndim else a.reshape(1), a.dtype if dtype is None else layouts.dtype_with_kernel(op, dtype)
    if not (is_array and dtype == a.dtype and layouts.is_contiguous(a, order)):
        layouts.check_cast(op, a.dtype, dtype)
        return _copied(op, a, dtype, order)
    if dtype.num != a.dtype.num or dtype.metadata != a.dtype.metadata:
        raise NoKernel(f"{op}: no kernel views {a.dtype} under another name")
    return a


def _leave_empty_to_numpy(op: str, a: Any) -> None:
    """Hand over an empty array that NumPy reshapes, since it then has strides that no new array has."""
    if not (a.size or isinstance(a, MetaArray)):
        raise TooSmall(f"{op}: the result is empty")


def _shifts(op: str, shift: Any, axis: Any, shape: tuple[int, ...]) -> list[int]:
    """Return how far each axis is rolled, from 0 up to its length."""
    amounts = layouts.integers(op, "shift", shift)
    axes = [arrays.axis(op, each, len(shape)) for each in layouts.integers(op, "axis", axis)]
    if not (amounts and axes):
        raise NoKernel(f"{op}: no kernel takes an empty shift or axis")
    if len(amounts) != len(axes) and 1 not in (len(amounts), len(axes)):
        raise ValueError(f"{op}: {len(amounts)} shifts do not fit {len(axes)} axes")
    totals = [0] * len(shape)
    for k in range(max(len(amounts), len(axes))):
        totals[axes[k % len(axes)]] += amounts[k % len(amounts)]
    return [total % (length or 1) for total, length in zip(totals, shape, strict=True)]


def roll(op: str, a: Any, shift: Any, axis: Any) -> Any:
    a = layouts.plain_array(op, a)
    if axis is None:
        _leave_empty_to_numpy(op, a)
    shifts = _shifts(op, shift, 0, (a.size,)) if axis is None else _shifts(op, shift, axis, a.shape)
    out = layouts.new(op, a.shape, a.dtype, None if axis is None else layouts.memory_order(op, "K", a.ndim, a), a)
    if isinstance(out, MetaArray):
        return out
    target, source = (out.reshape(-1), arrays.reshaped(a)) if axis is None else (out, a)
    whole = [(slice(None), slice(None))]
    halves = [[(slice(k, None), slice(-k)), (slice(k), slice(-k, None))] if k else whole for k in shifts]
    for block in itertools.product(*halves):
        into, out_of = zip(*block, strict=True)
        layouts.copy(target[into], source[out_of])
    return out


def tile(op: str, a: Any, reps: Any) -> Any:
    a, reps = layouts.plain_array(op, a), layouts.integers(op, "reps", reps)
    if min(reps, default=1) < 0 or max(a.ndim, len(reps)) > 32:
        raise NoKernel(f"{op}: no kernel tiles shape {a.shape} by {reps}")
    if len(reps) > a.ndim and not layouts.is_contiguous(a, "C") and {*reps} == {1}:
        raise NoKernel(f"{op}: no kernel only adds axes")  # NumPy gives them strides by a rule of its own
    a, reps = a[(*[None] * (len(reps) - a.ndim), ...)], (1,) * (a.ndim - len(reps)) + reps
    order = layouts.memory_order(op, "K", a.ndim, a) if {*reps} <= {1} else None
    out = layouts.new(op, tuple([count * n for count, n in zip(reps, a.shape, strict=True)]), a.dtype, order, a)
    _leave_empty_to_numpy(op, out)
    if not isinstance(out, MetaArray):
        split = [length for pair in zip(reps, a.shape, strict=True) for length in pair]
        layouts.copy(out.reshape(split), a[(*[None, slice(None)] * a.ndim, ...)])
    return out
