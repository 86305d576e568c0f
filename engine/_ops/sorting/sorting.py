"""Sorts and partitions. The threads take whole rows, or pieces of a long one; see Note [NumPy's sorts]."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._core.results import ValuesAndIndices
from engine._dispatch import launch
from engine._dispatch.structured import Declaration, Output
from engine._ops.sorting import arrays, drivers
from engine._ops.sorting.arrays import ASCENDING, DESCENDING, FLOAT64, INDEX, PASS_GRAIN
from engine._parallel import pool

LONG_ROW = drivers.constants["LONG_ROW"]
# Sizes and RowLengths in asv_bench/benchmarks/order.py time these, in items.
SORTED_PARTITION = 128  # up to here, a sort is the quickest partition
PIVOT_SAMPLE = 2048
_COUNTED, _FEW_VALUES, _MERGED_FALLS = (drivers.constants[name] for name in ("COUNTED", "FEW_VALUES", "MERGED_FALLS"))


def _along(op: str, a: Any, axis: Any, order: Any) -> tuple[Any, int]:
    a = arrays.ordered_array(op, a)
    if order is not None:
        raise NoKernel(f"{op}: order needs an array with fields")
    return (arrays.flat(a), 0) if axis is None else (a, arrays.axis(op, axis, a.ndim))


def _check_kind(op: str, kind: Any, stable: Any) -> None:
    """Every sort is stable, so these only have to make sense."""
    if kind is not None and kind not in ("quicksort", "mergesort", "heapsort", "stable"):
        if not isinstance(kind, str | bytes):
            raise TypeError(f"{op}: kind must be a string, not {type(kind).__name__}")
        if kind[:1].lower() not in ("q", "m", "h", "s", b"q", b"m", b"h", b"s"):  # NumPy reads the first letter
            raise ValueError(f"{op}: sort kind must be 'quicksort', 'mergesort', 'heapsort' or 'stable', not {kind!r}")
    if kind is not None and stable is not None:
        raise ValueError(f"{op}: give kind or stable, not both")


def _shares_rows(source: np.ndarray) -> bool:
    n, threads = source.shape[-1], pool.get_num_threads()
    return n >= LONG_ROW and source.size // n < 2 * threads and source.size // n % threads != 0


def _split(source: np.ndarray, target: np.ndarray, fraction: float) -> int:
    """Copy to `target`, with about that fraction of the items, the least, first. Returns how many they are."""
    sample = np.sort(source[:: len(source) // PIVOT_SAMPLE | 1].astype(target.dtype))
    wanted = int(fraction * len(sample))
    first, after = sample.searchsorted(sample[wanted]), sample.searchsorted(sample[wanted], "right")
    # The pivot's ties go to the side that leaves the sizes nearer to those wanted.
    pivot = sample[after if after < len(sample) and after - wanted < wanted - first else wanted :]
    blocks = -(-len(source) // PASS_GRAIN)
    totals, kernel = np.zeros(blocks + 1, INDEX), drivers.address_of("split")
    launch.run("sort", kernel, blocks, 1, (None, source, pivot, totals[1:]), (PASS_GRAIN,), scratch=2**15)
    totals = totals.cumsum()
    if launch.run("sort", kernel, blocks, 1, (target, source, pivot, totals), (PASS_GRAIN,), scratch=2**15):
        raise RuntimeError("sort: the array was changed during the call")
    return int(totals[-1])


def _sort_long(out: np.ndarray, source: np.ndarray) -> None:
    """Rounds of splitting leave a piece for each thread. They alternate between a spare array and the dense `out`."""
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
    integers = (drivers.sort_address(out.dtype), 0, *(stop for _, stop, _ in pieces))
    launch.run("sort", drivers.address_of("sort_pieces"), len(pieces), 1, (out,), integers)


def _argsort_long(out: np.ndarray, source: np.ndarray, style: int) -> None:
    """See Note [Packed argsort]. Keys that need no sort are put in order by one thread."""
    n = len(source)
    keys, words = planning.empty((n,), INDEX), planning.empty((n,), FLOAT64)
    low, high, falls, rises = span = drivers.spans("argsort", source, keys, style)
    has_few_values = len(set(keys[:: n // (8 * _FEW_VALUES) | 1].tolist())) < _FEW_VALUES
    if falls < _MERGED_FALLS or not rises or high - low < _COUNTED or has_few_values:
        launch.run("argsort", drivers.address_of("order_keys"), 1, 1, (out, keys, words), (*drivers.NO_ROWS, *span))
        return
    integers = (*drivers.NO_ROWS, low, high, (n - 1).bit_length())
    launch.run("argsort", drivers.address_of("pack_words"), n, PASS_GRAIN, (out, keys), integers)
    _sort_long(words, out.view(FLOAT64))
    launch.run("argsort", drivers.address_of("unpack_words"), n, PASS_GRAIN, (words, keys, out), integers)


def _in_order(row: np.ndarray) -> np.ndarray | None:
    """The row or its reverse, if either never falls. A few items rule out nearly every other row."""
    if all(drivers.spans("sort", row[:: len(row) // 32])[2:]):
        return None
    _, _, falls, rises = drivers.spans("sort", row)
    return row if not falls else row[::-1] if not rises else None


def _dense_stand_in(row: np.ndarray, dtype: np.dtype[Any]) -> np.ndarray:
    return row if row.dtype == dtype and row.flags.carray else planning.empty(row.shape, dtype)


def sort_meta(a: Any, axis: Any, kind: Any, order: Any, stable: Any) -> Declaration:
    a, axis = _along("sort", a, axis, order)
    _check_kind("sort", kind, stable)
    return Declaration([Output(a.shape, a.dtype, order=arrays.memory_order(a))], (a, axis))


def sort(out: np.ndarray, a: np.ndarray, axis: int) -> None:
    target, source = drivers.as_rows(out.view(arguments.native(out.dtype)), axis), drivers.as_rows(a, axis)
    dtype = drivers.sorted_as(a.dtype, a.shape[axis])
    if dtype.itemsize > 2 and _shares_rows(source):
        for index in np.ndindex(source.shape[:-1]):
            row = target[index]
            made, ordered = _dense_stand_in(row, dtype), _in_order(source[index])
            if ordered is None:
                _sort_long(made, source[index])
            else:
                ops.copyto(made, ordered)
            launch.run("sort", drivers.address_of("sign_zeros"), 1, 1, (made, source[index]))
            if made is not row:
                ops.copyto(row, made, "unsafe")
    else:
        drivers.sort_rows(target, source)
    if not out.dtype.isnative:
        out.byteswap(inplace=True)


def argsort_meta(a: Any, axis: Any, kind: Any, order: Any, stable: Any) -> Declaration:
    a = arrays.ordered_array("argsort", a)
    a, axis = _along("argsort", a if a.ndim else a.reshape(1), axis, order)
    _check_kind("argsort", kind, stable)
    return Declaration([Output(a.shape, INDEX)], (a, axis))


def argsort(out: np.ndarray, a: np.ndarray, axis: int, style: int = ASCENDING) -> None:
    target, source = drivers.as_rows(out, axis), drivers.as_rows(a, axis)
    if (a.itemsize <= 2 and not arrays.is_float(a.dtype)) or not _shares_rows(source):
        drivers.for_rows("argsort", drivers.address_of("argsort_rows"), target, source, INDEX, 2, (style,))
        return
    for index in np.ndindex(source.shape[:-1]):
        row = target[index]
        made = _dense_stand_in(row, INDEX)
        _argsort_long(made, source[index], style)
        if made is not row:
            ops.copyto(row, made)


def aten_sort_meta(a: Any, dim: Any, descending: Any, stable: Any) -> Declaration:
    a = arrays.ordered_array("sort", a)
    outputs = [Output(a.shape, a.dtype, contiguous=True), Output(a.shape, INDEX)]
    axis = arrays.axis("sort", dim, max(a.ndim, 1))
    return Declaration(outputs, (a, axis, bool(descending)), pack=ValuesAndIndices)


def aten_sort(values: np.ndarray, indices: np.ndarray, a: np.ndarray, axis: int, descending: bool) -> None:
    if not a.ndim:
        values, indices, a = values[None], indices[None], a[None]
    argsort(indices, a, axis, DESCENDING if descending else ASCENDING)
    drivers.fill_along("sort", values, a, indices, axis)


def msort(x: Any, *, out: Any = None) -> Any:
    x = arrays.ordered_array("msort", x)
    return ops.sort(x, 0, out=out) if x.ndim else ops.take(x, 0, out=out)


def _ranks(op: str, kth: Any, kind: Any, a: Any, axis: int) -> set[int]:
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
    return {rank % n for rank in ranks} if a.size else set()


def partition_meta(a: Any, kth: Any, axis: Any, kind: Any, order: Any) -> Declaration:
    a, axis = _along("partition", a, axis, order)
    output = Output(a.shape, a.dtype, order=arrays.memory_order(a))
    return Declaration([output], (a, axis, _ranks("partition", kth, kind, a, axis)))


def partition(out: np.ndarray, a: np.ndarray, axis: int, ranks: set[int]) -> None:
    """NumPy's select is vectorised for one rank and items of 4 or 8 bytes; otherwise its sort is quicker."""
    if len(ranks) != 1 or a.itemsize <= 2 or a.shape[axis] <= SORTED_PARTITION:
        sort(out, a, axis)
        return
    ops.copyto(out, a)
    target, (rank,) = drivers.as_rows(out, axis), ranks
    target = target.swapaxes(0, target.shape.index(max(target.shape[:-1])))
    # Its C API needs the GIL, and releases it while it works, so each call gets many rows.
    grain = 4 * PASS_GRAIN * len(target) // target.size + 1
    pool.python_parallel_for(0, len(target), grain, lambda begin, end: target[begin:end].partition(rank))


def argpartition_meta(a: Any, kth: Any, axis: Any, kind: Any, order: Any) -> Declaration:
    a = arrays.ordered_array("argpartition", a)
    a, axis = _along("argpartition", a if a.ndim else a.reshape(1), axis, order)
    return Declaration([Output(a.shape, INDEX)], (a, axis, _ranks("argpartition", kth, kind, a, axis)))


def argpartition(out: np.ndarray, a: np.ndarray, axis: int, ranks: set[int]) -> None:
    if len(ranks) != 1:
        argsort(out, a, axis)
        return
    kernel = drivers.address_of("argpartition_rows")
    drivers.for_rows("argpartition", kernel, drivers.as_rows(out, axis), drivers.as_rows(a, axis), INDEX, 2, (*ranks,))
