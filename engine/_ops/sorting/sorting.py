"""Sort and partition. The threads take whole rows, or pieces of a long one; see Note [NumPy's sorts]."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._generated import sorting_parameters as codes
from engine._generated.sorting_parameters import ASCENDING, BLOCK
from engine._ops.shape import arrays
from engine._ops.shape.arrays import FLOAT64, INDEX, PASS_GRAIN
from engine._ops.sorting.rows import OPTIONS, as_rows, for_rows, merged, spans, widened
from engine._parallel import pool

# Sizes and RowLengths in asv_bench/benchmarks/order.py time these, in elements.
LONG_ROW = 65536  # from here on, rows that are too few for the threads are each shared among them
SORTED_PARTITION = 128  # up to here, a sort is the quickest partition
PIVOT_SAMPLE = 2048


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


def _split(source: np.ndarray, target: np.ndarray, fraction: float) -> int:
    """Copy to `target` with the least elements first, about that fraction of all, and return how many those are."""
    sample = np.sort(source[:: len(source) // PIVOT_SAMPLE | 1].astype(target.dtype))
    wanted = int(fraction * len(sample))
    first, after = sample.searchsorted(sample[wanted]), sample.searchsorted(sample[wanted], "right")
    # The pivot's ties go to the side that leaves the sizes nearer to those wanted.
    pivot = sample[after if after < len(sample) and after - wanted < wanted - first else wanted :]
    blocks = -(-len(source) // BLOCK)
    totals = np.zeros(blocks + 1, INDEX)
    arrays.run("sort", "split", blocks, 1, (None, source, pivot, totals[1:]), scratch=2**15)
    totals = totals.cumsum()
    if arrays.run("sort", "split", blocks, 1, (target, source, pivot, totals), scratch=2**15):
        raise RuntimeError("sort: the array was changed during the call")
    return int(totals[-1])


def _sort_long(out: np.ndarray, source: np.ndarray) -> None:
    """Split a row into a piece per thread, and sort those. The rounds alternate between `out` and a spare array."""
    threads = min(pool.get_num_threads(), 2 * len(out) // LONG_ROW)
    rounds = (threads - 1).bit_length()
    buffers = (out, planning.empty(out.shape, out.dtype) if rounds > 1 else out)
    pieces, current = [(0, len(out), threads)], source
    for left in reversed(range(rounds)):
        target, made = buffers[left % 2], []
        for start, stop, count in pieces:
            if count == 1 or stop - start < LONG_ROW // 2:
                ops.copyto(target[start:stop], current[start:stop])
                made.append((start, stop, 1))
            else:
                middle = start + _split(current[start:stop], target[start:stop], count // 2 / count)
                made += [(start, middle, count // 2), (middle, stop, count - count // 2)]
        pieces, current = made, target
    if not rounds:  # another thread has lowered the count
        ops.copyto(out, source)
    arrays.run("sort", "sort_pieces", len(pieces), 1, (out, np.array([0, *(stop for _, stop, _ in pieces)])), OPTIONS)


def _argsort_long(out: np.ndarray, source: np.ndarray, style: int) -> None:
    """Argsort a long row as in Note [Packed argsort]. Keys that need no sort are put in order by one thread."""
    n = len(source)
    keys, words = planning.empty((n,), INDEX), planning.empty((n,), FLOAT64)
    span = merged(spans("argsort", source, style, keys))
    has_few_values = len(set(keys[:: n // (8 * codes.FEW_VALUES) | 1].tolist())) < codes.FEW_VALUES
    if span.falls < codes.MERGED_FALLS or not span.rises or span.high - span.low < codes.COUNTED or has_few_values:
        arrays.run("argsort", "order_keys", 1, 1, (out, keys, words), OPTIONS._replace(span=span))
        return
    arrays.run("argsort", "pack_words", n, PASS_GRAIN, (out, keys), OPTIONS._replace(span=span))
    _sort_long(words, out.view(FLOAT64))
    arrays.run("argsort", "unpack_words", n, PASS_GRAIN, (words, keys, out), OPTIONS._replace(span=span))


def _sort_or_copy_long(out: np.ndarray, row: np.ndarray) -> None:
    """Sort a long row, or copy it if it is in order or reversed. A few elements rule that out for nearly every row."""
    span = merged(spans("sort", row[:: len(row) // 32]))
    span = span if span.falls and span.rises else merged(spans("sort", row))
    if span.falls and span.rises:
        _sort_long(out, row)
    else:
        ops.copyto(out, row[::-1] if span.falls else row)
    arrays.run("sort", "sign_zeros", 1, 1, (out, row))


def _long_rows(op: str, target: np.ndarray, source: np.ndarray, dtype: np.dtype[Any], style: int) -> None:
    """Share each row among the threads if the rows are too few for them. No plan may hold that choice."""
    count, threads = source.size // source.shape[-1], pool.get_num_threads()
    if count >= 2 * threads or count % threads == 0:
        for_rows(op, f"{op}_row", (target, source), dtype, int(op == "sort"), style=style)
        return
    for index in np.ndindex(source.shape[:-1]):
        row = target[index]
        made = row if row.dtype == dtype and row.flags.carray else planning.empty(row.shape, dtype)
        if op == "sort":
            _sort_or_copy_long(made, source[index])
        else:
            _argsort_long(made, source[index], style)
        if made is not row:
            ops.copyto(row, made, "unsafe")


def _order(op: str, out: np.ndarray, a: np.ndarray, axis: int, made: Any, work: int = 0, style: int = 0) -> None:
    """Do `sort` or `argsort`. Long rows of small integers are counted, and so never shared."""
    if a.shape[axis] >= LONG_ROW and (a.itemsize > 2 or arrays.is_float(a.dtype)):
        planning.call(_long_rows, op, as_rows(out, axis), as_rows(a, axis), made, style)
    else:
        for_rows(op, f"{op}_row", (as_rows(out, axis), as_rows(a, axis)), made, work, style=style)


def sort(out: np.ndarray, a: np.ndarray, axis: int) -> None:
    """Sort along an axis. Small integers keep their size, to be counted, if a row is as long as they have values."""
    dtype = arguments.native(a.dtype)
    is_counted = dtype.kind in "biu" and a.shape[axis] >= 1 << 8 * dtype.itemsize and dtype.itemsize <= 2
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
    return Declaration([output], (a, axis, {rank % n for rank in ranks} if a.size else set()))


def _partition_on_threads(target: np.ndarray, rank: int) -> None:
    """Partition rows in place. NumPy's select holds the GIL at its start and end, so each call gets many rows."""
    target = target.swapaxes(0, target.shape.index(max(target.shape[:-1])))
    grain = 4 * PASS_GRAIN * len(target) // target.size + 1
    pool.python_parallel_for(0, len(target), grain, lambda begin, end: target[begin:end].partition(rank))


def partition(out: np.ndarray, a: np.ndarray, axis: int, ranks: set[int]) -> None:
    """Use NumPy's select where it is vectorised, for one rank and elements of 4 or 8 bytes. Else a sort is quicker."""
    if len(ranks) != 1 or a.itemsize <= 2 or a.shape[axis] <= SORTED_PARTITION:
        sort(out, a, axis)
        return
    arrays.copy(out, a)
    if a.size < 8 * PASS_GRAIN or a.size == a.shape[axis]:
        planning.call(np.ndarray.partition, out, *ranks, axis)
    else:
        planning.call(_partition_on_threads, as_rows(out, axis), *ranks)


def argpartition(out: np.ndarray, a: np.ndarray, axis: int, ranks: set[int]) -> None:
    if len(ranks) != 1:
        argsort(out, a, axis)
        return
    for_rows("argpartition", "argpartition_row", (as_rows(out, axis), as_rows(a, axis)), rank=min(ranks))
