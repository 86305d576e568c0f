"""searchsorted, and the two ops that are other overloads of it."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.arguments import NoKernel
from engine._dispatch.structured import Declaration, Output
from engine._ops.sorting import arrays, drivers
from engine._ops.sorting.arrays import INDEX

# A sorter with no more entries per needle than this is checked whole. In a longer one, only the entries that a search
# meets are checked, as in NumPy, so that a few needles do not cost a pass over it.
CHECKED_PER_NEEDLE = 2**16


def _declare(op: str, a: Any, v: Any, right: bool, sorter: Any, dtype: Any = INDEX) -> Declaration:
    if sorter is not None:
        sorter = arguments.array(op, sorter)
        if sorter.dtype.kind not in "iu" or not sorter.ndim:
            raise TypeError(f"{op}: sorter must be an array of integers, not {sorter.dtype} of shape {sorter.shape}")
        if sorter.shape != a.shape:
            raise ValueError(f"{op}: sorter has shape {sorter.shape}, but the sorted array has {a.shape}")
    return Declaration([Output(v.shape, np.dtype(dtype), contiguous=True)], (op, a, v, sorter, right))


def _is_right(op: str, side: Any) -> bool:
    if not isinstance(side, str):
        raise NoKernel(f"{op}: side must be a string, not {type(side).__name__}")
    if side not in ("left", "right"):
        raise ValueError(f"{op}: side must be 'left' or 'right', not {side!r}")
    return side == "right"


def _one_dimensional(op: str, name: str, value: Any) -> Any:
    array = arrays.ordered_array(op, value)
    if array.ndim != 1:
        raise ValueError(f"{op}: {name} must be 1-D, not of shape {array.shape}")
    return array


def _index_dtype(op: str, a: Any, out_int32: Any) -> Any:
    if out_int32 and a.shape[-1] >= 2**31:
        raise OverflowError(f"{op}: int32 cannot hold positions among {a.shape[-1]} items")
    return np.int32 if out_int32 else INDEX


def searchsorted_meta(a: Any, v: Any, side: Any, sorter: Any) -> Declaration:
    op = "searchsorted"
    v, a = arrays.ordered_array(op, v), _one_dimensional(op, "a", a)
    return _declare(op, a, v, _is_right(op, side), sorter)


def aten_searchsorted_meta(a: Any, v: Any, out_int32: Any, right: Any, side: Any, sorter: Any) -> Declaration:
    op = "searchsorted"
    a, v = arrays.ordered_array(op, a), arrays.ordered_array(op, v)
    if a.ndim != 1 and (a.ndim != v.ndim or a.shape[:-1] != v.shape[:-1] or not a.ndim):
        raise ValueError(f"{op}: the sorted shape {a.shape} must be 1-D or lead with the same axes as {v.shape}")
    if side is not None and not _is_right(op, side) and right:
        raise ValueError(f"{op}: side='left' contradicts right=True")
    return _declare(op, a, v, bool(right) or side == "right", sorter, _index_dtype(op, a, out_int32))


def bucketize_meta(x: Any, boundaries: Any, out_int32: Any, right: Any) -> Declaration:
    op = "bucketize"
    a = _one_dimensional(op, "boundaries", boundaries)
    return _declare(op, a, arrays.ordered_array(op, x), bool(right), None, _index_dtype(op, a, out_int32))


def digitize_meta(x: Any, bins: Any, right: Any) -> Declaration:
    x, bins = arrays.ordered_array("digitize", x), _one_dimensional("digitize", "bins", bins)
    return _declare("digitize", bins, x, not right, None)


def digitize(out: np.ndarray, op: str, bins: np.ndarray, x: np.ndarray, _: None, right: bool) -> None:
    falls, rises = drivers.spans(op, bins)[2:] if len(bins) else (0, 0)
    if falls and rises:
        raise ValueError("digitize: bins must be monotonically increasing or decreasing")
    search(out, op, bins[::-1] if falls else bins, x, None, right, falls > 0)


def search(out: np.ndarray, op: str, a: Any, v: Any, sorter: Any, right: bool, flipped: bool = False) -> None:
    if not out.size:
        return
    bad_sorter = f"{op}: Sorter index out of range."
    if a.ndim == 1:
        out, v = out.reshape(-1), arrays.flat(v)
    if sorter is not None:
        sorter = sorter if sorter.dtype == INDEX else arrays.dense_as(sorter, INDEX)
        if sorter.size <= CHECKED_PER_NEEDLE * v.size and not drivers.in_range(
            op, arrays.dense_as(sorter, INDEX), 0, a.shape[-1] - 1
        ):
            raise ValueError(bad_sorter)
    if drivers.fill_searched(op, out, a, v, sorter, right, flipped):
        raise ValueError(bad_sorter)
