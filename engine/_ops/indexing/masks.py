"""Declare the ops whose result has an element for each true one of a mask, so that its size depends on values."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.indexing import selected, subscripts
from engine._ops.shape import arrays, layouts

_BOOL, _INDICES = np.dtype(bool), Output(None, arrays.INDEX)


def nonzero_meta(op: str, a: Any) -> Declaration:
    a = arguments.array(op, a)
    if op == "flatnonzero":
        return Declaration([_INDICES], (op, a, (a.size,)))
    if not a.ndim:
        raise ValueError("nonzero: a 0-d array has no indices; use atleast_1d first")
    return Declaration([_INDICES] * a.ndim, (op, a, a.shape), pack=lambda *indices: indices)


def argwhere_meta(op: str, a: Any) -> Declaration:
    """Declare `argwhere`, whose result NumPy lays out in Fortran order, or ATen's `nonzero`."""
    a = arguments.array(op, a)
    return Declaration([_INDICES], (op, a, a.shape, "F" if op == "argwhere" else "C"))


def masked_select_meta(op: str, x: Any, mask: Any) -> Declaration:
    x, mask = arguments.array(op, x), arguments.array(op, mask)
    if mask.dtype != _BOOL:
        raise TypeError(f"{op}: the mask must be bool, not {mask.dtype}")
    arguments.need_values(op, x, mask)
    shape = arguments.broadcast_shapes(op, x.shape, mask.shape)
    x, mask = (each if each.shape == shape else np.broadcast_to(each, shape) for each in (x, mask))
    return Declaration([Output(None, x.dtype)], (op, mask, (), None, arrays.reshaped(x)))


def select(op: str, mask: np.ndarray, shape: tuple[int, ...], order: str | None = None, source: Any = None) -> Any:
    if mask.dtype.kind == "c":  # a plan cannot keep the iterator of a cast from complex numbers
        mask = ops.not_equal(mask, mask.dtype.type(), out=planning.empty(mask.shape, _BOOL))
    mask = arguments.contiguous(mask, mask.dtype if mask.itemsize == 1 else _BOOL)
    return planning.call_for(1 if order else len(shape) or 1, selected.select, op, mask, shape, order, source)


def compress_meta(op: str, condition: Any, a: Any, axis: Any, out: Any) -> Declaration:
    condition, a = layouts.plain_array(op, condition), layouts.plain_array(op, a)
    if condition.ndim != 1:
        raise ValueError(f"{op}: the condition must be 1-D, not of shape {condition.shape}")
    a = arrays.reshaped(a) if axis is None or not a.ndim else a
    axis = 0 if axis is None else arrays.axis(op, axis, a.ndim)
    arguments.need_values(op, condition, a)
    if len(condition) > a.shape[axis] or (out is not None and getattr(out, "dtype", None) != a.dtype):
        raise NoKernel(f"{op}: no kernel takes a condition that is longer than the axis, or an out of another dtype")
    return Declaration(
        [Output(None, a.dtype)], (op, a[(*[slice(None)] * axis, slice(len(condition)))], axis, condition)
    )


def compress(op: str, a: np.ndarray, axis: int, condition: np.ndarray) -> Any:
    mask = condition if condition.dtype == _BOOL else ops.not_equal(condition, 0)
    return planning.call_for(1, subscripts.compress, op, a, axis, arguments.contiguous(mask, _BOOL))


def extract(op: str, condition: Any, arr: Any) -> Any:
    return compress(*compress_meta(op, arrays.reshaped(layouts.plain_array(op, condition)), arr, None, None).arguments)[
        0
    ]
