"""Sort by several keys. `_kernels/sorting/_ties.pxd` is the other half."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import planning
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.shape import arrays
from engine._ops.shape.arrays import INDEX
from engine._ops.sorting.pieces import LONG_ROW
from engine._ops.sorting.rows import GRAIN, OPTIONS
from engine._ops.sorting.runs import find_starts, real_array, run

# From this many elements on, narrow integer keys are joined into words. NarrowKeys in asv_bench/benchmarks/sets.py
# times both sides.
MIN_JOINED = 256
MAX_UNSTACKED_BITS = 112  # of all keys in a stack. The later keys of a taller one are seldom read at all.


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
    return Declaration([Output(shape, INDEX, contiguous=True)], (ranked, arrays.axis(op, axis, len(shape))))


def _sort_long(out: np.ndarray, keys: list[np.ndarray]) -> None:
    """Share one row among the threads: first its sort by the leading key, and then its runs of ties."""
    first, rest = (keys[0][0], [keys[0][1:]]) if keys[0].ndim > 1 else (keys[0], keys[1:])
    ops.argsort(first, out=out)
    if rest and len(rest[0]):
        starts, work = find_starts("lexsort", ops.take(first, out)), planning.empty((len(out), 4), INDEX)
        run("lexsort", "break_ties", len(out), GRAIN, (out, starts, work, *rest, None), OPTIONS)


def _width(key: Any) -> int:
    """Return the bits that a key takes in a joined one, or too many if it is not a narrow integer."""
    return 128 if key.dtype.kind not in "biu" or key.itemsize > 2 else 1 if key.dtype == bool else 8 * key.itemsize


def _joined(keys: list[Any]) -> list[Any]:
    """Join neighbouring integer keys of one or two bytes, which tie often, into the digits of int64 keys."""
    words: list[Any] = []
    bits = 64  # of the last word
    for key in keys:
        width = _width(key)
        if bits + width < 63:  # a signed digit may borrow from the one before it
            words[-1], bits = ops.add(ops.multiply(words[-1], 2**width, dtype=INDEX), key), bits + width
        else:
            words, bits = [*words, key], width
    return words


def lexsort(out: np.ndarray, keys: list[np.ndarray], axis: int) -> None:
    n, from_last = out.shape[axis], axis - out.ndim
    is_stack = keys[0].ndim > out.ndim
    if out.size >= MIN_JOINED and not (is_stack and len(keys[0]) * _width(keys[0]) > MAX_UNSTACKED_BITS):
        keys = _joined([keys[0][index] for index in range(len(keys[0]))] if is_stack else keys)
    if len(keys) == 1 and keys[0].ndim == out.ndim:
        ops.argsort(keys[0], axis, out=out)
    elif out.ndim == 1 and n >= LONG_ROW:
        _sort_long(out, keys)
    elif out.size:
        out, *keys = [each.swapaxes(from_last, -1) for each in (out, *keys)]
        run("lexsort", "lexsort_rows", out.size // n, GRAIN // n, (out, None, None, *keys, None), OPTIONS, 33 * n)
