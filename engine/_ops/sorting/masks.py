"""Ops whose result has an item for each true element. The meta counts them by blocks, so it needs values."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments
from engine._dispatch.structured import Declaration, Output
from engine._ops.sorting import arrays, drivers
from engine._ops.sorting.arrays import INDEX

_BOOL = np.dtype(bool)


def _count(op: str, mask: Any) -> tuple[np.ndarray, np.ndarray]:
    """The mask as dense bytes, and the number of true ones before each block and in all."""
    arguments.need_values(op, mask)
    mask = arrays.dense_as(mask, mask.dtype if mask.itemsize == 1 else _BOOL).reshape(-1)
    return mask, drivers.count_selected(op, mask)


def _declare_indices(op: str, a: Any, shape: tuple[int, ...]) -> Declaration:
    mask, totals = _count(op, a)
    outputs = [Output((int(totals[-1]),), INDEX, contiguous=True)] * len(shape)
    return Declaration(outputs, (op, mask, totals, shape))


def nonzero_meta(a: Any) -> Declaration:
    a = arguments.array("nonzero", a)
    if not a.ndim:
        raise ValueError("nonzero: a 0-d array has no indices; use atleast_1d first")
    return _declare_indices("nonzero", a, a.shape)._replace(pack=lambda *indices: indices)


def flatnonzero_meta(a: Any) -> Declaration:
    a = arguments.array("flatnonzero", a)
    return _declare_indices("flatnonzero", a, (a.size,))


def nonzero(*given: Any) -> None:
    *outputs, op, mask, totals, shape = given
    drivers.fill_selected(op, mask, totals, shape, tuple(outputs))


def argwhere_meta(a: Any, op: str = "argwhere") -> Declaration:
    a = arguments.array(op, a)
    mask, totals = _count(op, a)
    order = (1, 0) if op == "argwhere" else None  # NumPy's is a transposed array
    return Declaration(
        [Output((int(totals[-1]), a.ndim), INDEX, contiguous=True, order=order)], (op, mask, totals, a.shape)
    )


def aten_nonzero_meta(a: Any) -> Declaration:
    return argwhere_meta(a, "nonzero")


def argwhere(out: np.ndarray, op: str, mask: np.ndarray, totals: np.ndarray, shape: tuple[int, ...]) -> None:
    if shape:
        drivers.fill_selected(op, mask, totals, shape, tuple(out.T))


def masked_select_meta(x: Any, mask: Any) -> Declaration:
    op = "masked_select"
    x, mask = arguments.array(op, x), arguments.array(op, mask)
    if mask.dtype != _BOOL:
        raise TypeError(f"{op}: the mask must be bool, not {mask.dtype}")
    arguments.need_values(op, x, mask)
    if x.shape != mask.shape:
        try:
            x, mask = np.broadcast_arrays(x, mask)
        except ValueError:
            raise ValueError(f"{op}: shapes {x.shape} and {mask.shape} do not broadcast") from None
    mask, totals = _count(op, mask)
    return Declaration([Output((int(totals[-1]),), x.dtype, contiguous=True)], (x, mask, totals))


def masked_select(out: np.ndarray, x: np.ndarray, mask: np.ndarray, totals: np.ndarray) -> None:
    drivers.fill_selected("masked_select", mask, totals, (), (out, arrays.flat(x)))
