"""Declare the ops whose result has an element for each true one of a mask, so that its size depends on values."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._dispatch.structured import Declaration, Output
from engine._ops.indexing import selected
from engine._ops.shape import arrays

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
    mask = arguments.contiguous(mask, mask.dtype if mask.itemsize == 1 else _BOOL)
    return planning.call_for(1 if order else len(shape) or 1, selected.select, op, mask, shape, order, source)
