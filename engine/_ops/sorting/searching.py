"""Search sorted arrays: searchsorted, and bucketize and digitize, which are overloads of it."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, dtypes, planning
from engine._core.arguments import NoKernel
from engine._dispatch.structured import Declaration, Output
from engine._generated.sorting_parameters import Search
from engine._ops.indexing.gathers import find_strays
from engine._ops.shape import arrays
from engine._ops.shape.arrays import FLOAT32, INDEX
from engine._ops.sorting.rows import widened

SEARCH_GRAIN = 1024  # the fewest needles that a thread looks for
CAST_PER_NEEDLE = 64  # a haystack of another dtype is cast whole if it has no more elements than this for each needle
# A sorter with no more entries per needle than this is checked whole. In a longer one, only the entries that a search
# meets are checked, as in NumPy, so that a few needles do not cost a pass over it.
CHECKED_PER_NEEDLE = 2**16


def _declare(op: str, a: Any, v: Any, right: bool, sorter: Any, out_int32: Any = False) -> Declaration:
    if out_int32 and a.shape[-1] >= 2**31:
        raise OverflowError(f"{op}: int32 cannot hold positions among {a.shape[-1]} elements")
    if sorter is not None:
        sorter = arguments.array(op, sorter)
        if sorter.dtype.kind not in "iu" or not sorter.ndim:
            raise TypeError(f"{op}: sorter must be an array of integers, not {sorter.dtype} of shape {sorter.shape}")
        if sorter.shape != a.shape:
            raise ValueError(f"{op}: sorter has shape {sorter.shape}, but the sorted array has {a.shape}")
    output = Output(v.shape, np.dtype(np.int32) if out_int32 else INDEX, contiguous=True, staged=sorter is not None)
    return Declaration([output], (op, a, v, sorter, right))


def _is_right(op: str, side: Any) -> bool:
    if not isinstance(side, str):
        raise NoKernel(f"{op}: side must be a string, not {side.__class__.__name__}")
    if side not in ("left", "right"):
        raise ValueError(f"{op}: side must be 'left' or 'right', not {side!r}")
    return side == "right"


def _one_dimensional(op: str, name: str, value: Any) -> Any:
    array = arrays.ordered_array(op, value)
    if array.ndim != 1:
        raise ValueError(f"{op}: {name} must be 1-D, not of shape {array.shape}")
    return array


def searchsorted_meta(op: str, a: Any, v: Any, side: Any, sorter: Any) -> Declaration:
    v, a = arrays.ordered_array(op, v), _one_dimensional(op, "a", a)
    return _declare(op, a, v, _is_right(op, side), sorter)


def aten_searchsorted_meta(op: str, a: Any, v: Any, out_int32: Any, right: Any, side: Any, sorter: Any) -> Declaration:
    a, v = arrays.ordered_array(op, a), arrays.ordered_array(op, v)
    if a.ndim != 1 and (a.ndim != v.ndim or a.shape[:-1] != v.shape[:-1] or not a.ndim):
        raise ValueError(f"{op}: the sorted shape {a.shape} must be 1-D or lead with the same axes as {v.shape}")
    if side is not None and not _is_right(op, side) and right:
        raise ValueError(f"{op}: side='left' contradicts right=True")
    return _declare(op, a, v, bool(right) or side == "right", sorter, out_int32)


def bucketize_meta(op: str, x: Any, boundaries: Any, out_int32: Any, right: Any) -> Declaration:
    a = _one_dimensional(op, "boundaries", boundaries)
    return _declare(op, a, arrays.ordered_array(op, x), bool(right), None, out_int32)


def digitize_meta(x: Any, bins: Any, right: Any) -> Declaration:
    x, bins = arrays.ordered_array("digitize", x), _one_dimensional("digitize", "bins", bins)
    return _declare("digitize", bins, x, not right, None)


def _compared_as(a: np.dtype[Any], v: np.dtype[Any]) -> np.dtype[Any]:
    """Return the dtype to compare in. Integers of mixed sign have no common one, so the kernel takes the haystack's."""
    common = np.promote_types(*[FLOAT32 if each.kind == "V" else each for each in (a, v)])
    if common.kind == "f" and {a.kind, v.kind} == {"i", "u"}:
        return np.dtype(a.kind + "8")
    return widened(common)


def search(out: np.ndarray, op: str, a: Any, v: Any, sorter: Any, right: bool) -> None:
    descends = planning.empty((1,), np.dtype(bool)) if op == "digitize" else None
    if descends is not None:
        status = arrays.run(op, "find_direction", 1, 1, (descends, a))
        planning.call_if(status, arguments.refuse, "digitize: bins must be monotonically increasing or decreasing")
    if not out.size:
        return
    bad_sorter, common = f"{op}: Sorter index out of range.", _compared_as(a.dtype, v.dtype)
    if a.ndim == 1:
        out, v = arrays.reshaped(out), arrays.reshaped(v)
    if sorter is not None:
        sorter = sorter if sorter.dtype == INDEX else arguments.contiguous(sorter, INDEX)
        if sorter.size <= CHECKED_PER_NEEDLE * v.size:
            planning.call_if(find_strays(op, sorter, 0, a.shape[-1] - 1), arguments.refuse, bad_sorter)
    if (a.dtype != common or not a.flags.aligned) and a.size // CAST_PER_NEEDLE <= v.size:
        a = arguments.contiguous(a, common)
    options = Search(right, dtypes.code(common), a.dtype == common and a.flags.aligned and sorter is None)
    status = arrays.run(op, "search", out.size, SEARCH_GRAIN, (out, v, a, sorter, descends), options)
    if sorter is not None:
        planning.call_if(status, arguments.refuse, bad_sorter)
