"""Run the passes that make up a transform. The thresholds are measured by asv_bench/benchmarks/fourier.py.

A step that does not suit the engine's kernel goes to SciPy. Its own workers would be one more pool to spin against the
engine's, so the engine's threads take chunks.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from engine._core import compat, planning
from engine._core.registry import ops
from engine._ops.fft import _shutdown, lanes  # type: ignore[attr-defined]  # noqa: F401
from engine._ops.fft.steps import FROM_REAL, TO_REAL, Step, other_axes
from engine._parallel import pool

CHUNK, MIN_CHUNK = 1 << 17, 1 << 14  # elements of a chunk, and of the smallest one that is worth a thread
CHUNK_LINES = 8  # at least, as SciPy vectorises across lines, and as neighbouring columns share lines of the cache
CROWDED_LENGTHS = range(32, 4097)  # of the columns that gain from a buffer: the others fit the cache anyway, or never

_CACHE_LINE, _CACHE_WAY = 64, 4096  # bytes; addresses that are whole ways apart compete for one set of the cache


def _transform_publicly(step: Step, source: np.ndarray, target: np.ndarray) -> None:
    import scipy.fft

    np.copyto(target, getattr(scipy.fft, step.function)(source, step.length, step.axis, step.norm, workers=1))


def _transform_lines(step: Step, source: np.ndarray, target: np.ndarray) -> None:
    """Transform on this thread. The arrays, which may be one, suit the step and have the lengths that it needs."""
    module, forward, roots = compat.fft_module(), step.is_forward, step.normalization
    if module is None:
        planning.call(_transform_publicly, step, source, target)
    elif step.function in TO_REAL:
        planning.call(module.c2r, source, (step.axis,), step.length, forward, roots, target, 1)
    else:
        function = module.r2c if step.function in FROM_REAL else module.c2c
        planning.call(function, source, (step.axis,), forward, roots, target, 1)


def _part(array: np.ndarray, axis: int, start: int, stop: int) -> np.ndarray:
    return array[(slice(None),) * axis + (slice(start, stop),)]


def _chunks(array: np.ndarray, axis: int) -> list[tuple[slice, ...]]:
    """Return the index of each chunk. Chunks hold whole lines, and do not depend on the thread count."""
    wanted = max(min(max(CHUNK, CHUNK_LINES * array.shape[axis]), array.size // 4), MIN_CHUNK)
    cuts, size = [[slice(None)]] * array.ndim, array.size
    for other in other_axes(array, axis):
        if size > wanted:
            size //= array.shape[other]
            step = max(1, wanted // size)
            cuts[other] = [slice(start, start + step) for start in range(0, array.shape[other], step)]
    return list(itertools.product(*cuts))


def _is_crowded(array: np.ndarray, axis: int) -> bool:
    """Return whether the elements of a column evict each other before pocketfft comes back for their neighbours."""
    stride, length = array.strides[axis], array.shape[axis]
    is_pocketfft = "pocketfft" in getattr(compat.fft_module(), "__name__", "")  # its successor reads whole cache lines
    return stride % _CACHE_WAY == 0 != stride and length in CROWDED_LENGTHS and is_pocketfft


def _suits(array: np.ndarray, axis: int, dtype: np.dtype[Any]) -> bool:
    """Return whether SciPy can take the array itself, and would gain nothing from a copy."""
    if array.dtype != dtype or not array.flags.aligned or math.gcd(dtype.itemsize, *array.strides) != dtype.itemsize:
        return False
    return array.size == array.shape[axis] or not _is_crowded(array, axis)


def _buffer(like: np.ndarray, axis: int, length: int, dtype: np.dtype[Any]) -> np.ndarray:
    """Return room for the lines of `like`. Columns stay columns, with rows an odd number of cache lines apart."""
    others = other_axes(like, axis)
    shape = [like.shape[other] for other in others]
    count, per_line = math.prod(shape), _CACHE_LINE // dtype.itemsize
    if count < per_line or abs(like.strides[axis]) <= abs(like.strides[others[-1]]):
        return planning.empty((*like.shape[:axis], length, *like.shape[axis + 1 :]), dtype)
    columns = planning.empty((length, (-(-count // per_line) | 1) * per_line), dtype)[:, :count]
    order = [axis, *others]
    return columns.reshape(length, *shape).transpose([order.index(each) for each in range(like.ndim)])


def _run_chunk(step: Step, target: np.ndarray, source: np.ndarray) -> None:
    _, _, axis, _, reads, source_dtype, target_dtype = step
    length, result = source.shape[axis], target
    if length > reads:
        source = _part(source, axis, 0, reads)
    if buffered := length < reads or not _suits(source, axis, source_dtype):
        given, source = source, _buffer(source, axis, reads, source_dtype)
        _part(source, axis, 0, length)[...] = given
        if length < reads:
            _part(source, axis, length, reads)[...] = 0
    if not _suits(target, axis, target_dtype):
        in_place = buffered and source_dtype == target_dtype
        result = source if in_place else _buffer(target, axis, target.shape[axis], target_dtype)
    _transform_lines(step, source, result)
    if result is not target:
        target[...] = result


def _run_chunks(step: Step, target: np.ndarray, source: np.ndarray, chunks: Sequence[tuple[slice, ...]]) -> None:
    def body(start: int, stop: int) -> None:
        for chunk in chunks[start:stop]:
            _run_chunk(step, target[chunk], source[chunk])

    pool.python_parallel_for(0, len(chunks), 1, body)


def _run(step: Step, target: np.ndarray, source: np.ndarray) -> None:
    """Run one step from `source`, which may be `target` itself."""
    if lanes.suits(step, target, source):
        lanes.run(step, target, source)
    elif target.size < 2 * MIN_CHUNK or len(chunks := _chunks(target, step.axis)) == 1:
        _run_chunk(step, target, source)
    else:
        compat.fft_module()  # loaded here, or the workers would race to load it
        planning.call(_run_chunks, step, target, source, tuple(chunks))


def _run_steps(out: np.ndarray, x: np.ndarray, steps: Sequence[Step]) -> None:
    """Run the first step on x, cut to the lengths of the later ones, and then run those in place."""
    first, *later = steps
    kept = [slice(None)] * x.ndim
    for step in later:
        kept[step.axis] = slice(min(step.reads, x.shape[step.axis]))
    if any(step.reads > x.shape[step.axis] for step in later):
        ops.copyto(out, 0)
    _run(first, out[tuple(kept)], x[tuple(kept)])
    for step in later:
        kept[step.axis] = slice(None)
        lines = out[tuple(kept)]
        _run(step, lines, lines)


def transform(out: np.ndarray, x: np.ndarray, steps: Sequence[Step]) -> None:
    if not (steps and out.size and x.size):
        ops.copyto(out, x if x.size and out.size else 0)
    elif out.dtype != steps[-1].target_dtype:  # rounded on this thread, whose `np.errstate` the others lack
        wide = planning.empty(out.shape, steps[-1].target_dtype)
        transform(wide, x, steps)
        ops.copyto(out, wide)
    elif len(steps) == 1:
        _run(steps[0], out, x)
    elif out.dtype.kind == "c":
        _run_steps(out, x, steps)
    else:
        *earlier, last = steps
        x = _part(x, last.axis, 0, last.reads)
        shape = tuple(x.shape[axis] if axis == last.axis else extent for axis, extent in enumerate(out.shape))
        spectrum = planning.empty(shape, last.source_dtype)
        _run_steps(spectrum, x, earlier)
        _run(last, out, spectrum)
