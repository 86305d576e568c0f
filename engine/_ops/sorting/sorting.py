"""Sort and partition. The threads take whole rows, or pieces of a long one."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._generated import sorting_parameters as codes
from engine._generated.sorting_parameters import ASCENDING, BLOCK, SLACK, Span
from engine._ops.shape import arrays
from engine._ops.shape.arrays import INDEX, PASS_GRAIN
from engine._ops.sorting import pieces, ranges
from engine._ops.sorting.pieces import LONG_PARTITION, LONG_ROW
from engine._ops.sorting.rows import GRAIN, OPTIONS, as_rows, each_row, for_rows, merged, spans, widened
from engine._parallel import pool

# Sizes, RowLengths, KeyRanges and ManyRanks in asv_bench/benchmarks/order.py time these.
SORTED_PARTITION = 32  # up to this many elements, an argsort is the quickest argpartition,
MAX_RANKS = 4  # and so it is for more ranks than this
RADIX_ROW = 2**19  # from here on, the radix pass pays on one thread too
DIGIT_BITS = 8  # a radix pass deals into so many bits' worth of buckets,
WHOLE_KEY_BITS = 12  # or up to so many, if that leaves nothing to sort


def _declare(op: str, a: Any, axis: Any, order: Any) -> tuple[Output, Any, int]:
    """Return the output, the array and the axis. Values are laid out in NumPy's order "K", and indices in C order."""
    a, gives_indices = arrays.ordered_array(op, a), op.startswith("arg")
    if order is not None:
        raise NoKernel(f"{op}: order needs an array with fields")
    a = arrays.reshaped(a) if axis is None or (gives_indices and not a.ndim) else a
    steps = [abs(stride) for stride, length in zip(a.strides, a.shape, strict=True) if length > 1]
    is_c_order = gives_indices or not a.size or steps == sorted(steps, reverse=True)
    layout = None if is_c_order else tuple(sorted(range(a.ndim), key=lambda dim: -abs(a.strides[dim])))
    output = Output(a.shape, INDEX if gives_indices else a.dtype, order=layout)
    return output, a, 0 if axis is None else arrays.axis(op, axis, a.ndim)


def sort_meta(op: str, a: Any, axis: Any, kind: Any, order: Any, stable: Any) -> Declaration:
    """Declare `sort` or `argsort`. Every sort is stable, so `kind` and `stable` only have to make sense."""
    output, a, axis = _declare(op, a, axis, order)
    if kind is not None and kind not in ("quicksort", "mergesort", "heapsort", "stable"):
        if not isinstance(kind, str | bytes):
            raise TypeError(f"{op}: kind must be a string, not {kind.__class__.__name__}")
        if kind[:1].lower() not in ("q", "m", "h", "s", b"q", b"m", b"h", b"s"):  # NumPy reads the first letter
            raise ValueError(f"{op}: sort kind must be 'quicksort', 'mergesort', 'heapsort' or 'stable', not {kind!r}")
    if kind is not None and stable is not None:
        raise ValueError(f"{op}: give kind or stable, not both")
    return Declaration([output], (a, axis))


def _trend(op: str, row: np.ndarray, style: int = ASCENDING) -> Span:
    """Return a Span that falls, or rises, if the long row does. A few elements do both in nearly every row."""
    span = merged(spans(op, row[:: len(row) // 32], style))
    return span if span.falls and span.rises else merged(spans(op, row, style))


def _fullest_bucket(keys: np.ndarray, span: Span, shift: int) -> int:
    return int(np.bincount(((keys - span.low).view(np.uint64) >> shift).view(INDEX)).max())


def _argsort_by_radix(out: np.ndarray, keys: np.ndarray, span: Span, shift: int) -> None:
    """Deal the keys into buckets by all but their last `shift` bits, and sort each bucket by those."""
    parts = min(2 * pool.get_num_threads(), len(keys) // BLOCK)
    table = np.empty((parts, (span.high - span.low >> shift) + 1), INDEX)
    views, options = (out, keys, table), OPTIONS._replace(span=span, shift=shift)
    arrays.run("argsort", "count_digits", parts, 1, views, options)
    table[:] = table.T.cumsum().reshape(-1, parts).T - table
    arrays.run("argsort", "deal_keys", parts, 1, views, options)
    if shift:
        arrays.run("argsort", "order_buckets", len(keys), GRAIN, views, options)


def _argsort_long(out: np.ndarray, source: np.ndarray, style: int) -> None:
    """Argsort a long row as in Note [Packed argsort]: by radix, unless a sample shows that its keys are bunched."""
    n = len(source)
    if not _trend("argsort", source, style).falls:
        arrays.run("argsort", "number_positions", n, PASS_GRAIN, (out,))
        return
    keys = planning.empty((n,), INDEX)
    span = merged(spans("argsort", source, style, keys))
    options, bits = OPTIONS._replace(span=span), (span.high - span.low).bit_length()
    shift = bits - DIGIT_BITS if bits > WHOLE_KEY_BITS else 0
    sample = keys[:: n // (8 * codes.FEW_VALUES) | 1]
    if span.falls < codes.MERGED_FALLS or not span.rises or (shift and len(set(sample.tolist())) < codes.FEW_VALUES):
        arrays.run("argsort", "order_keys", 1, 1, (out, keys, planning.empty((n,), INDEX)), options)
    elif not shift or _fullest_bucket(sample, span, shift) * max(8, 2 * pool.get_num_threads()) < len(sample):
        _argsort_by_radix(out, keys, span, shift)
    else:
        words = planning.empty((n,), INDEX)
        arrays.run("argsort", "pack_words", n, PASS_GRAIN, (words, keys), options)
        pieces.sort("argsort", words)
        arrays.run("argsort", "unpack_words", n, PASS_GRAIN, (words, keys, out), options)


def _sort_or_copy_long(out: np.ndarray, row: np.ndarray) -> None:
    """Sort a long row, or copy it if it is in order or reversed."""
    span = _trend("sort", row)
    if span.falls and span.rises:
        pieces.sort("sort", out, row)
    else:
        ops.copyto(out, row[::-1] if span.falls else row)
    arrays.run("sort", "order_ties", 1, 1, (out, row))


def _long_rows(op: str, target: np.ndarray, source: np.ndarray, dtype: np.dtype[Any], style: int) -> None:
    """Share each row among the threads if the rows are too few for them. No plan may hold that choice."""
    count, threads = source.size // source.shape[-1], pool.get_num_threads()
    wants_radix = op == "argsort" and count == 1 and source.size >= RADIX_ROW
    if not wants_radix and (count >= 2 * threads or count % threads == 0):
        for_rows(op, f"{op}_row", (target, source), dtype, int(op == "sort"), style=style)
    elif op == "sort":
        each_row(_sort_or_copy_long, target, source, dtype)
    else:
        each_row(_argsort_long, target, source, dtype, style)


def _order(op: str, out: np.ndarray, a: np.ndarray, axis: int, made: Any, work: int = 0, style: int = 0) -> None:
    """Do `sort` or `argsort`. A long row of small integers is sorted by counting, and so not shared."""
    if a.shape[axis] >= LONG_ROW and made.itemsize > 2:
        planning.call(_long_rows, op, as_rows(out, axis), as_rows(a, axis), made, style)
    else:
        for_rows(op, f"{op}_row", (as_rows(out, axis), as_rows(a, axis)), made, work, style=style)


def _is_counted(a: np.ndarray, axis: int) -> bool:
    """Return whether the rows hold small integers, and are as long as those have values."""
    return a.dtype.kind in "biu" and a.itemsize <= 2 and a.shape[axis] >= 1 << 8 * a.itemsize


def sort(out: np.ndarray, a: np.ndarray, axis: int) -> None:
    """Sort along an axis. Small integers keep their size if they are counted."""
    dtype, is_counted = arguments.native(a.dtype), _is_counted(a, axis)
    made = widened(dtype) if not is_counted else np.dtype(np.uint8) if dtype.kind == "b" else dtype
    _order("sort", out if a.dtype.isnative else out.view(dtype), a, axis, made, 1 << 8 * made.itemsize * is_counted)
    if not a.dtype.isnative:
        planning.call(np.ndarray.byteswap, out, True)


def argsort(out: np.ndarray, a: np.ndarray, axis: int, style: int = ASCENDING) -> None:
    _order("argsort", out, a, axis, INDEX, style=style)


def msort(x: Any, *, out: Any) -> Any:
    x = arrays.ordered_array("msort", x)
    return ops.sort(x, 0, out=out) if x.ndim else ops.take(x, planning.constant(np.array(0)), out=out)


def partition_meta(op: str, a: Any, kth: Any, axis: Any, kind: Any, order: Any) -> Declaration:
    output, a, axis = _declare(op, a, axis, order)
    if kind != "introselect":
        raise NoKernel(f"{op}: kind must be 'introselect', not {kind!r}")
    if type(kth) is int:
        ranks = [kth]
    else:
        given = np.asarray(kth)
        if given.dtype.kind == "b" or given.ndim > 1:
            raise ValueError(f"{op}: kth must be an integer or a 1-D array of them, not {given.dtype} {given.shape}")
        if given.dtype.kind not in "iu":
            raise TypeError(f"{op}: kth must hold integers, not {given.dtype}")
        ranks = given.ravel().tolist()
    n = a.shape[axis]
    for rank in ranks if a.size else ():
        if not -n <= rank < n:
            raise ValueError(f"{op}: kth(={rank}) out of bounds ({n})")
    return Declaration([output], (a, axis, sorted({rank % n for rank in ranks}) if a.size else []))


def partition(out: np.ndarray, a: np.ndarray, axis: int, ranks: list[int]) -> None:
    """Partition along an axis. Rows that can be counted are sorted, which is quicker."""
    if not ranks or _is_counted(a, axis):
        sort(out, a, axis)
        return
    dtype, listed = arguments.native(a.dtype), planning.constant(np.array(ranks, INDEX))
    rows = as_rows(out if a.dtype.isnative else out.view(dtype), axis), as_rows(a, axis)
    if a.shape[axis] >= LONG_PARTITION:
        planning.call(each_row, pieces.partition, *rows, widened(dtype), listed)
    else:
        for_rows("partition", "partition_row", (*rows, listed), widened(dtype), 1)
    if not a.dtype.isnative:
        planning.call(np.ndarray.byteswap, out, True)


def _argpartition_rows(target: np.ndarray, source: np.ndarray, ranks: np.ndarray) -> None:
    work = (2 + (len(ranks) > 1)) * (source.shape[-1] + SLACK)
    for_rows("argpartition", "argpartition_row", (target, source, ranks), work=work)


def argpartition(out: np.ndarray, a: np.ndarray, axis: int, ranks: list[int]) -> None:
    if not 0 < len(ranks) <= MAX_RANKS or a.shape[axis] <= SORTED_PARTITION:
        argsort(out, a, axis)
        return
    listed = planning.constant(np.array(ranks, INDEX))
    ranges.select(_argpartition_rows, ranges.argpartition, as_rows(out, axis), as_rows(a, axis), listed)
