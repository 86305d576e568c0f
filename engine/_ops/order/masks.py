"""Ops whose result has an item for each true element. The meta counts them by blocks, so it needs values."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine import _tasks
from engine._ops import arguments
from engine._ops.order import rows
from engine._ops.order.rows import INDEX, PASS_GRAIN
from engine._structured import Declaration, Output

_BOOL = np.dtype(bool)
# The least blocks that a thread counts, and that it fills. Sizes in asv_bench/benchmarks/order.py times them.
COUNT_GRAIN, FILL_GRAIN = 16, 1


def _count(op: str, mask: Any) -> tuple[np.ndarray, np.ndarray]:
    """The mask as dense bytes, and the number of true ones before each block and in all."""
    arguments.need_values(op, mask)
    mask = rows.dense_as(mask, mask.dtype if mask.itemsize == 1 else _BOOL).reshape(-1)
    blocks = -(-len(mask) // PASS_GRAIN)
    totals = np.zeros(blocks + 1, INDEX)
    _tasks.run(
        op, _tasks.kernel("order_lookup", "count_selected"), blocks, COUNT_GRAIN, (totals[1:], mask), (PASS_GRAIN,)
    )
    return mask, totals.cumsum() if blocks > 1 else totals


def _fill(op: str, mask: np.ndarray, totals: np.ndarray, shape: tuple[int, ...], arrays: Any) -> None:
    kernel, integers = _tasks.kernel("order_lookup", "compress"), (PASS_GRAIN, len(shape), *shape)
    if _tasks.run(op, kernel, len(totals) - 1, FILL_GRAIN, (totals, mask, *arrays), integers):
        raise RuntimeError(f"{op}: the array was changed during the call")


def _declare_indices(op: str, a: Any, shape: tuple[int, ...]) -> Declaration:
    mask, totals = _count(op, a)
    outputs = [Output((int(totals[-1]),), INDEX, dense=True)] * len(shape)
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
    _fill(op, mask, totals, shape, outputs)


def argwhere_meta(a: Any, op: str = "argwhere") -> Declaration:
    a = arguments.array(op, a)
    mask, totals = _count(op, a)
    order = (1, 0) if op == "argwhere" else None  # NumPy's is a transposed array
    return Declaration([Output((int(totals[-1]), a.ndim), INDEX, dense=True, order=order)], (op, mask, totals, a.shape))


def aten_nonzero_meta(a: Any) -> Declaration:
    return argwhere_meta(a, "nonzero")


def argwhere(out: np.ndarray, op: str, mask: np.ndarray, totals: np.ndarray, shape: tuple[int, ...]) -> None:
    if shape:
        _fill(op, mask, totals, shape, out.T)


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
    return Declaration([Output((int(totals[-1]),), x.dtype, dense=True)], (x, mask, totals))


def masked_select(out: np.ndarray, x: np.ndarray, mask: np.ndarray, totals: np.ndarray) -> None:
    _fill("masked_select", mask, totals, (), (out, rows.flat(x)))
