"""The passes over an array that make up a transform. The thresholds are measured by asv_bench/benchmarks/fourier.py.

SciPy's own workers would be one more pool to spin against the engine's, so the engine's threads take chunks.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from engine import _memory, _parallel
from engine._ops.fourier import routines
from engine._registry import ops

CHUNK, SMALLEST_CHUNK = 1 << 17, 1 << 14  # elements of a chunk, and of the smallest one that is worth a thread
CHUNK_LINES = 8  # at least, as SciPy vectorises across lines, and as neighbouring columns share lines of the cache
CROWDED_LENGTHS = range(32, 4097)  # of the columns that gain from a buffer: the others fit the cache anyway, or never

_CACHE_LINE, _CACHE_WAY = 64, 4096  # bytes; addresses that are whole ways apart compete for one set of the cache


class Step(NamedTuple):
    """The transform of every line along one axis."""

    routine: routines.Routine
    axis: int
    reads: int  # the entries of a line of the source, which is cut to as many or filled up with zeros
    source_dtype: np.dtype[Any]  # that the routine takes
    target_dtype: np.dtype[Any]


Pass = Callable[[Step, np.ndarray, np.ndarray], None]  # takes the target and the source, which may be one array


def _outermost_first(array: np.ndarray, left_out: Sequence[int]) -> list[int]:
    kept = [axis for axis in range(array.ndim) if axis not in left_out]
    return sorted(kept, key=lambda axis: -abs(array.strides[axis]))


def _share(body: Callable[[tuple[slice, ...]], None], array: np.ndarray, whole: Sequence[int], least: int) -> None:
    """Calls `body` with the index of each chunk. The axes in `whole` are not cut, and the threads play no part."""
    wanted = max(min(max(CHUNK, least), array.size // 4), SMALLEST_CHUNK)
    cuts, size = [[slice(None)]] * array.ndim, array.size
    for axis in _outermost_first(array, whole):
        if size > wanted:
            size //= array.shape[axis]
            step = max(1, wanted // size)
            cuts[axis] = [slice(start, start + step) for start in range(0, array.shape[axis], step)]
    chunks = list(itertools.product(*cuts))

    def take(start: int, stop: int) -> None:
        for chunk in chunks[start:stop]:
            body(chunk)

    _parallel.python_parallel_for(0, len(chunks), 1, take)


def _is_crowded(array: np.ndarray, axis: int) -> bool:
    """Whether the entries of a column evict each other before the routine comes back for their neighbours."""
    stride, length = array.strides[axis], array.shape[axis]
    return stride % _CACHE_WAY == 0 != stride and length in CROWDED_LENGTHS and routines.READS_FEW_COLUMNS


def _suits(array: np.ndarray, axis: int, dtype: np.dtype[Any]) -> bool:
    if array.dtype != dtype or not array.flags.aligned or math.gcd(dtype.itemsize, *array.strides) != dtype.itemsize:
        return False
    return array.size == array.shape[axis] or not _is_crowded(array, axis)


def _buffer(like: np.ndarray, axis: int, length: int, dtype: np.dtype[Any]) -> np.ndarray:
    """For the lines of `like`. If those are columns, they stay so, an odd number of lines of the cache apart."""
    others = _outermost_first(like, [axis])
    shape = [like.shape[other] for other in others]
    count, per_line = math.prod(shape), _CACHE_LINE // dtype.itemsize
    if count < per_line or abs(like.strides[axis]) <= abs(like.strides[others[-1]]):
        return _memory.empty((*like.shape[:axis], length, *like.shape[axis + 1 :]), dtype)
    columns = _memory.empty((length, (-(-count // per_line) | 1) * per_line), dtype)[:, :count]
    order = [axis, *others]
    return columns.reshape(length, *shape).transpose([order.index(each) for each in range(like.ndim)])


def _pass_alone(step: Step, target: np.ndarray, source: np.ndarray) -> None:
    routine, axis, reads, source_dtype, target_dtype = step
    length, result = source.shape[axis], target
    if length > reads:
        source = source[(slice(None),) * axis + (slice(reads),)]
    if buffered := length < reads or not _suits(source, axis, source_dtype):
        given, source = source, _buffer(source, axis, reads, source_dtype)
        before = (slice(None),) * axis
        source[(*before, slice(length))] = given
        if length < reads:
            source[(*before, slice(length, None))] = 0
    if not _suits(target, axis, target_dtype):
        in_place = buffered and source_dtype == target_dtype
        result = source if in_place else _buffer(target, axis, target.shape[axis], target_dtype)
    routine(source, result)
    if result is not target:
        target[...] = result


def _pass_shared(step: Step, target: np.ndarray, source: np.ndarray) -> None:
    if target.size < 2 * SMALLEST_CHUNK:
        _pass_alone(step, target, source)
    else:
        least = CHUNK_LINES * target.shape[step.axis]
        _share(lambda chunk: _pass_alone(step, target[chunk], source[chunk]), target, [step.axis], least)


def _complex_passes(run: Pass, out: np.ndarray, x: np.ndarray, steps: Sequence[Step]) -> None:
    """The first step reads x, cut to the lengths of the later ones, and those work in place."""
    first, *later = steps
    kept = [slice(None)] * x.ndim
    for step in later:
        kept[step.axis] = slice(min(step.reads, x.shape[step.axis]))
    if any(step.reads > x.shape[step.axis] for step in later):
        ops.copyto(out, 0)
    run(first, out[tuple(kept)], x[tuple(kept)])
    for step in later:
        kept[step.axis] = slice(None)
        lines = out[tuple(kept)]
        run(step, lines, lines)


def _passes(run: Pass, out: np.ndarray, x: np.ndarray, steps: Sequence[Step]) -> None:
    *earlier, last = steps
    if last.target_dtype.kind == "c":
        _complex_passes(run, out, x, steps)
        return
    x = x[(slice(None),) * last.axis + (slice(last.reads),)]
    shape = tuple(x.shape[axis] if axis == last.axis else extent for axis, extent in enumerate(out.shape))
    spectrum = _memory.empty(shape, last.source_dtype)
    _complex_passes(run, spectrum, x, earlier)
    run(last, out, spectrum)


def transform(out: np.ndarray, x: np.ndarray, steps: Sequence[Step]) -> None:
    if not (steps and out.size and x.size):
        ops.copyto(out, x if x.size and out.size else 0)
    elif out.dtype != steps[-1].target_dtype:  # rounded on this thread, whose `np.errstate` the others lack
        wide = _memory.empty(out.shape, steps[-1].target_dtype)
        transform(wide, x, steps)
        ops.copyto(out, wide)
    elif len(steps) == 1:
        _pass_shared(steps[0], out, x)
    else:
        axes = [step.axis for step in steps]
        grid = math.prod([out.shape[axis] for axis in axes])
        if grid <= min(CHUNK, out.size // 8) and out.size >= 2 * SMALLEST_CHUNK:  # every pass finds it in the cache
            _share(lambda chunk: _passes(_pass_alone, out[chunk], x[chunk], steps), out, axes, 0)
        else:
            _passes(_pass_shared, out, x, steps)
