"""Compute `unique` and its array-API forms: by hashing if the values repeat often, and else by sorting."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._ops.indexing import selected
from engine._ops.sets.hashing import Wanted, find_distinct
from engine._ops.shape import arrays
from engine._ops.shape.arrays import INDEX, PASS_GRAIN
from engine._ops.sorting.runs import BOOL, find_starts, real_array, run

# In values; Unique in asv_bench/benchmarks/sets.py times both sides of each.
MIN_HASHED = 32768
MIN_HASHED_INTEGERS = 6144  # of over 2 bytes, where only the values are wanted, which NumPy also hashes

_FORMS = {
    "unique_all": Wanted(True, True, True),
    "unique_counts": Wanted(counts=True),
    "unique_inverse": Wanted(inverse=True),
    "unique_values": Wanted(),
}


def with_values(op: str, value: Any) -> Any:
    """Return an operand of an op whose result has a size that depends on values."""
    array = real_array(op, value)
    arguments.need_values(op, array)
    return array


def select(op: str, mask: np.ndarray, source: np.ndarray | None = None) -> Any:
    """Return the elements of a 1-D `source` that a contiguous mask selects, or without a source their positions."""
    return planning.call_for(1, selected.select, op, mask, mask.shape if source is None else (), None, source)[0]


def _describe_runs(op: str, starts: np.ndarray, order: Any, wanted: Wanted) -> list[Any]:
    """Return the results that follow the values, from the starts of runs and the stable order that made the runs."""
    results = [select(op, starts[:-1], order)] if wanted.indices else []
    if wanted.inverse:
        results.append(planning.empty(order.shape, INDEX))
        run(op, "scatter_ranks", len(order), PASS_GRAIN, (results[-1], order, ops.cumsum(starts, dtype=INDEX)))
    if wanted.counts:
        bounds = select(op, starts)
        results.append(planning.call(np.subtract, bounds[1:], bounds[:-1]))
    return results


def _by_sorting(op: str, x: np.ndarray, wanted: Wanted, equal_nan: bool) -> list[Any]:
    order = ops.argsort(x) if wanted.indices or wanted.inverse else None
    ordered = ops.sort(x) if order is None else ops.take(x, order)
    starts = find_starts(op, ordered, equal_nan)
    return [select(op, starts[:-1], ordered), *_describe_runs(op, starts, order, wanted)]


def _by_either(op: str, x: np.ndarray, wanted: Wanted, equal_nan: bool) -> list[Any]:
    """Choose the method from the values and the thread count, which no plan may hold."""
    return find_distinct(op, x, wanted, equal_nan) or _by_sorting(op, x, wanted, equal_nan)


def distinct(op: str, array: np.ndarray, wanted: Wanted, equal_nan: bool = True) -> list[Any]:
    """Return the distinct elements of an array in order, and then the results that are wanted."""
    x = arrays.reshaped(array) if any(wanted) or array.dtype.kind == "f" or array.ndim < 2 else array.ravel("K")
    hashes_early = x.dtype.kind in "iu" and x.itemsize > 2 and not any(wanted)
    if len(x) < (MIN_HASHED_INTEGERS if hashes_early else MIN_HASHED):
        results = _by_sorting(op, x, wanted, equal_nan)
    else:
        results = [*planning.call_for(1 + sum(wanted), _by_either, op, x, wanted, equal_nan)]
    if wanted.inverse and array.ndim != 1:
        results[1 + wanted.indices] = planning.call(np.ndarray.reshape, results[1 + wanted.indices], array.shape)
    return results


def _distinct_slices(op: str, array: np.ndarray, axis: int, wanted: Wanted) -> list[Any]:
    """Do `distinct` for the slices along an axis. As in NumPy, a slice with a NaN equals no other."""
    if not array.size:
        raise NoKernel(f"{op}: no kernel takes an empty array with an axis")
    others = [dim for dim in range(array.ndim) if dim != axis]
    slices = array.transpose(axis, *others)
    rows = arguments.contiguous(slices, array.dtype).reshape(len(slices), -1)
    order = ops.lexsort(rows.T[::-1])
    ordered, starts = ops.take(rows, order, 0), planning.empty((len(rows) + 1,), BOOL)
    starts[:: len(rows)] = True
    ops.any(ops.not_equal(ordered[1:], ordered[:-1]), 1, out=starts[1:-1])
    values = planning.call(np.ndarray.compress, ordered.reshape(slices.shape), starts[:-1], 0)
    values = planning.call(np.ndarray.transpose, values, (*range(1, axis + 1), 0, *range(axis + 1, array.ndim)))
    return [values, *_describe_runs(op, starts, order, wanted)]


def unique(
    op: str,
    ar: Any,
    return_index: Any,
    return_inverse: Any,
    return_counts: Any,
    axis: Any,
    *,
    equal_nan: Any,
    sorted: Any,
) -> Any:
    """Compute `unique`. The values are in order whatever `sorted` says, since `False` allows any order."""
    ar, wanted = with_values(op, ar), Wanted(bool(return_index), bool(return_inverse), bool(return_counts))
    axis = None if axis is None else arrays.axis(op, axis, ar.ndim)
    if axis is None or ar.ndim == 1:
        results = distinct(op, ar, wanted, bool(equal_nan))
    else:
        results = _distinct_slices(op, ar, axis, wanted)
    return tuple(results) if any(wanted) else results[0]


@functools.cache
def _result_type(op: str) -> Any:
    """Return the named tuple class of NumPy's function, which has no public name."""
    return type(getattr(np, op)(np.ones(1)))


def array_api_form(op: str, x: Any) -> Any:
    results = distinct(op, with_values(op, x), _FORMS[op], equal_nan=False)
    return _result_type(op)(*results) if len(results) > 1 else results[0]
