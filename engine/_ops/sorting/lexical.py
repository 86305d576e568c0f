"""Sort by several keys. `_kernels/sorting/_ties.pxd` is the other half."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import planning
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray, holds_meta
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.shape import arrays
from engine._ops.shape.arrays import INDEX
from engine._ops.sorting.rows import GRAIN, OPTIONS
from engine._ops.sorting.runs import find_starts, real_array, run
from engine._ops.sorting.sorting import LONG_ROW

# By the bytes of the widest key, the lengths at which NumPy's radix sort of separate integer keys is quicker.
# NarrowKeys in asv_bench/benchmarks/sets.py times them.
RADIX_LENGTHS = {1: range(256, 2**63), 2: range(256, 12288)}


def _suits_radix_sort(keys: list[Any]) -> bool:
    is_integers = all(key.ndim == 1 and key.dtype.kind in "biu" for key in keys)
    return is_integers and len(keys) > 1 and len(keys[0]) in RADIX_LENGTHS.get(max(key.itemsize for key in keys), ())


def lexsort_meta(op: str, keys: Any, axis: Any, out: Any) -> Declaration:
    """Declare `lexsort`. The impl gets keys, or one stack of them, with the most significant first."""
    if isinstance(keys, list | tuple):
        ranked = [real_array(op, key) for key in reversed(keys)]
        shapes = {key.shape for key in ranked}
    elif isinstance(keys, np.ndarray | MetaArray) and keys.ndim:
        ranked = [real_array(op, keys)[::-1]]
        shapes = {keys.shape[1:]}
    else:
        raise NoKernel(f"{op}: the keys must be in a list, a tuple or an array, not a {keys.__class__.__name__}")
    if not len(keys):
        raise TypeError(f"{op}: need at least one key")
    if len(shapes) > 1:
        raise ValueError(f"{op}: all keys must have the same shape, not {sorted(shapes)[:2]}")
    if not (shape := shapes.pop()):
        raise NoKernel(f"{op}: no kernel takes 0-d keys")
    if _suits_radix_sort(ranked) and out is None and not holds_meta(ranked):
        raise NoKernel(f"{op}: no kernel sorts by radix")
    return Declaration([Output(shape, INDEX, contiguous=True)], (ranked, arrays.axis(op, axis, len(shape))))


def _sort_long(out: np.ndarray, keys: list[np.ndarray]) -> None:
    """Share one row among the threads: first its sort by the leading key, and then its runs of ties."""
    first, rest = (keys[0][0], [keys[0][1:]]) if keys[0].ndim > 1 else (keys[0], keys[1:])
    ops.argsort(first, out=out)
    if rest and len(rest[0]):
        starts, work = find_starts("lexsort", ops.take(first, out)), planning.empty((len(out), 4), INDEX)
        run("lexsort", "break_ties", len(out), GRAIN, (out, starts, work, *rest, None), OPTIONS)


def lexsort(out: np.ndarray, keys: list[np.ndarray], axis: int) -> None:
    n, from_last = out.shape[axis], axis - out.ndim
    if out.ndim == 1 and n >= LONG_ROW:
        _sort_long(out, keys)
    elif out.size:
        out, *keys = [each.swapaxes(from_last, -1) for each in (out, *keys)]
        run("lexsort", "lexsort_rows", out.size // n, GRAIN // n, (out, None, None, *keys, None), OPTIONS, 33 * n)
