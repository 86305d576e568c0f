"""Compute `isin`. `_kernels/sets/_members.pxd` is the other half."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import dtypes, planning
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.sets.hashing import HASHING, MAX_KEYS, new_tables
from engine._ops.shape import arrays
from engine._ops.shape.arrays import FLOAT64, INDEX
from engine._ops.sorting.runs import BOOL, real_array, run

# Membership in asv_bench/benchmarks/sets.py times these.
COMPARED_BYTES = 24  # a set of the elements' dtype that is no larger is compared with them, member by member
LOOKUP_GRAIN = 8192  # the fewest elements that a thread looks up
SPARE_BYTES = 32768  # that a bitmap may take beyond the memory of a hash table, if there are as many elements
FIRST_KEYS = 2**17  # the most that a table has room for at first, since the members may repeat


def compared_as(op: str, a: Any, b: Any) -> np.dtype[Any]:
    """Return the dtype of 8 bytes that compares the elements of two arrays as NumPy's `isin` does."""
    common = np.promote_types(a.dtype, b.dtype)
    if common.kind == "f" and "f" not in (a.dtype.kind, b.dtype.kind):  # NumPy rounds them at some sizes only
        raise NoKernel(f"{op}: no kernel compares {a.dtype} with {b.dtype}")
    return FLOAT64 if common.kind == "f" else common if common == np.uint64 else INDEX


def _as_array(result: Any) -> Any:
    """Turn a scalar result into the 0-d array that NumPy gives."""
    return planning.call(np.asarray, result) if isinstance(result, np.generic) else result


def isin_meta(op: str, element: Any, test_elements: Any, assume_unique: Any, invert: Any, kind: Any) -> Declaration:
    """Declare `isin`. `assume_unique` and `kind="sort"` would only choose NumPy's method, so they change nothing."""
    element, members = real_array(op, element), real_array(op, test_elements)
    if kind not in {None, "sort", "table"}:
        raise ValueError(f"{op}: kind must be None, 'sort' or 'table', not {kind!r}")
    if kind == "table" or members.size > MAX_KEYS:
        raise NoKernel(f"{op}: no kernel takes kind='table', or over {MAX_KEYS} test elements")
    output, given = Output(element.shape, BOOL, contiguous=True), (element, members, compared_as(op, element, members))
    return Declaration([output], (*given, bool(invert)), pack=_as_array)


def _compare_with_each(out: np.ndarray, x: np.ndarray, members: np.ndarray, invert: bool) -> None:
    compare, merge = (ops.not_equal, ops.logical_and) if invert else (ops.equal, ops.logical_or)
    compare(x, members[:1], out=out)
    for index in range(1, len(members)):
        merge(out, compare(x, members[index : index + 1]), out=out)


def isin(out: np.ndarray, element: np.ndarray, members: np.ndarray, dtype: np.dtype[Any], invert: bool) -> None:
    if not out.size or not members.size:
        out[...] = invert
        return
    out, x, members = arrays.reshaped(out), arrays.reshaped(element), members.ravel("K")
    if x.dtype == members.dtype and members.nbytes <= COMPARED_BYTES and x.flags.c_contiguous:
        _compare_with_each(out, x, members, invert)
        return
    table = new_tables(1, len(members), spare_bytes=min(len(x), SPARE_BYTES))
    expected = min(len(members) + min(len(x), 1024), FIRST_KEYS)
    hashing = HASHING._replace(expected=expected, dtype=dtypes.code(dtype), invert=invert)
    run("isin", "make_set", 1, 1, (*table, members), hashing)
    run("isin", "find_members", len(x), LOOKUP_GRAIN, (*table, x, out), hashing)
