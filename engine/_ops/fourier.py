"""Discrete Fourier transforms. SciPy transforms; the engine's threads share out the lines, a chunk at a time.

SciPy's own workers would be one more pool to spin against the engine's, and it has no `out`: a chunk's result is
still in the cache when it is copied there.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.fft

from engine import _memory, _parallel
from engine._ops import arguments
from engine._python_op import NoKernel
from engine._registry import ops
from engine._structured import Declaration, Output

# Elements of a chunk, and of the smallest one that is worth a thread; see asv_bench/benchmarks/fourier.py.
CHUNK, SMALLEST_CHUNK = 1 << 17, 1 << 14
CHUNK_LINES = 8  # at least, as SciPy vectorises across lines, and as neighbouring columns share lines of the cache

_TO_REAL, _FROM_REAL = ("irfft", "hfft"), ("rfft", "ihfft")
_NORMS = (None, "backward", "ortho", "forward")


class Step(NamedTuple):
    """The transform of every line along one axis."""

    function: str  # of scipy.fft
    axis: int
    length: int
    norm: str | None


def _chunks(array: np.ndarray, axis: int) -> list[tuple[slice, ...]]:
    """They are cut along the axes that are outermost in memory, and do not depend on the thread count."""
    wanted = max(min(CHUNK, array.size // 4), SMALLEST_CHUNK, min(CHUNK_LINES * array.shape[axis], array.size // 4))
    cuts, size = [[slice(None)]] * array.ndim, array.size
    for other in sorted(range(array.ndim), key=lambda other: -abs(array.strides[other])):
        if other != axis and size > wanted:
            size //= array.shape[other]
            step = max(1, wanted // size)
            cuts[other] = [slice(start, start + step) for start in range(0, array.shape[other], step)]
    return list(itertools.product(*cuts))


def _run(step: Step, target: np.ndarray, source: np.ndarray) -> None:
    """`source` may be `target` itself."""
    function, dtype = getattr(scipy.fft, step.function), _computed_in(source.dtype)
    if target.size < 2 * SMALLEST_CHUNK:
        target[...] = function(source.astype(dtype, copy=False), step.length, step.axis, step.norm, False, 1)
        return

    def transform(target: np.ndarray, source: np.ndarray, in_place: bool) -> None:
        if source.shape == target.shape and source.dtype == target.dtype and source.dtype.kind == "c" and not in_place:
            target[...], source, in_place = source, target, True
        result = function(source.astype(dtype, copy=False), step.length, step.axis, step.norm, in_place, 1)
        if not (in_place and np.may_share_memory(result, target)):
            ops.copyto(target, result)

    if target.size == target.shape[step.axis]:
        transform(target, source, source is target)
        return
    chunks = _chunks(target, step.axis)

    def body(start: int, stop: int) -> None:
        for chunk in chunks[start:stop]:
            transform(target[chunk], source[chunk], source is target)

    _parallel.python_parallel_for(0, len(chunks), 1, body)


@functools.cache
def _computed_in(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.kind in "biu":
        return np.dtype(np.float64)
    return np.dtype(np.float32) if dtype.itemsize == 2 else arguments.native(dtype)


def _run_steps(out: np.ndarray, x: np.ndarray, steps: Sequence[Step]) -> None:
    """The first step reads x, cut to the lengths of the later ones, and those work in place."""
    first, *later = steps
    kept = [slice(None)] * x.ndim
    for step in later:
        kept[step.axis] = slice(min(step.length, x.shape[step.axis]))
    if any(step.length > x.shape[step.axis] for step in later):
        ops.copyto(out, 0)
    _run(first, out[tuple(kept)], x[tuple(kept)])
    for step in later:
        kept[step.axis] = slice(None)
        lines = out[tuple(kept)]
        _run(step, lines, lines)


def transform(out: np.ndarray, x: np.ndarray, steps: Sequence[Step]) -> None:
    if not (steps and out.size and x.size):
        ops.copyto(out, x if x.size and out.size else 0)
    elif len(steps) == 1:
        _run(steps[0], out, x)
    elif steps[-1].function in _TO_REAL:
        *earlier, last = steps
        x = x[(slice(None),) * last.axis + (slice(last.length // 2 + 1),)]
        shape = tuple(x.shape[axis] if axis == last.axis else extent for axis, extent in enumerate(out.shape))
        spectrum = _memory.empty(shape, np.result_type(out.dtype, 1j))
        _run_steps(spectrum, x, earlier)
        _run(last, out, spectrum)
    else:
        _run_steps(out, x, steps)


@functools.lru_cache(1024)
def _plan(
    op: str,
    function: str,
    given: tuple[int, ...],
    dtype: np.dtype[Any],
    lengths: tuple[int | None, ...],
    axes: tuple[int, ...],
    norm: str | None,
) -> tuple[Output, list[Step]]:
    if function in _FROM_REAL and dtype.kind == "c":
        raise TypeError(f"{op}: the input must be real, not {dtype}")
    if not axes and function not in ("fft", "ifft"):
        raise ValueError(f"{op}: at least one axis must be transformed")
    shape, computed = list(given), _computed_in(dtype)
    steps: list[Step] = []
    for axis, length in zip(axes[::-1], lengths[::-1], strict=True):
        own = function if not steps else "fft" if function in ("fft", "rfft") else "ifft"
        if length is None:
            length = 2 * (shape[axis] - 1) if own in _TO_REAL else shape[axis]
        if length < 1:
            raise ValueError(f"{op}: invalid number of data points ({length}) along axis {axis} of shape {given}")
        shape[axis] = length // 2 + 1 if own in _FROM_REAL else length
        steps.append(Step(own, axis, length, norm))
    if function not in _TO_REAL:
        return Output(tuple(shape), np.result_type(computed, 1j)), steps
    keeps_reduced = dtype.itemsize == 2 and computed.itemsize == 4 and len(steps) == 1
    output = Output(tuple(shape), arguments.native(dtype) if keeps_reduced else np.finfo(computed).dtype)
    return output, steps[1:] + steps[:1]


def _declare(op: str, function: str, x: Any, lengths: Sequence[Any], axes: Sequence[int], norm: Any) -> Declaration:
    """`function` is the transform of the last of the axes. A length of None is the default."""
    if not (norm is None or isinstance(norm, str)) or norm not in _NORMS:
        raise ValueError(f'{op}: norm must be "backward", "ortho" or "forward", not {norm!r}')
    lengths = tuple([n if n is None else arguments.integer(op, "the number of points", n) for n in lengths])
    output, steps = _plan(op, function, x.shape, x.dtype, lengths, tuple(axes), norm)
    return Declaration([output], (x, steps))


def _line(op: str, x: Any, n: Any, axis: Any, norm: Any) -> Declaration:
    x = arguments.array(op, x)
    return _declare(op, op, x, [n], [arguments.axis(op, axis, x.ndim)], norm)


def _listed(value: Any) -> list[Any]:
    return list(value) if np.iterable(value) else [value]


def _aten_lines(op: str, x: Any, lengths: Any, axes: Any, norm: Any) -> Declaration:
    x = arguments.array(op, x)
    if axes is None:
        axes = range(x.ndim) if lengths is None else range(-len(_listed(lengths)), 0)
    axes = arguments.axes(op, _listed(axes), x.ndim)
    lengths = [-1] * len(axes) if lengths is None else _listed(lengths)
    if len(lengths) != len(axes):
        raise ValueError(f"{op}: {len(lengths)} lengths do not fit {len(axes)} axes")
    return _declare(op, op[:-1], x, [None if length == -1 else length for length in lengths], axes, norm)


def _lines(op: str, x: Any, lengths: Any, axes: Any, norm: Any) -> Declaration:
    """NumPy keeps the calls that it deprecates, and those with no axis or a repeated one."""
    x = arguments.array(op, x)
    found = list(range(x.ndim)) if axes is None else [arguments.axis(op, axis, x.ndim) for axis in axes]
    if lengths is not None:
        lengths = list(lengths)
        if axes is None or None in lengths:
            raise NoKernel(f"{op}: s needs axes, and a length for each of them")
        if len(lengths) == len(found):  # here -1 is the length of the input for irfftn too
            lengths = [x.shape[axis] if n == -1 else n for axis, n in zip(found, lengths, strict=True)]
    if not found or len(set(found)) < len(found):
        raise NoKernel(f"{op}: no kernel takes the axes {axes} of shape {x.shape}")
    return _aten_lines(op, x, lengths, found, norm)


def _norm_of(op: str, normalization: Any, forward: bool) -> str:
    """ATen's number says whether to divide by nothing, by the root of the length or by the length."""
    if normalization not in (0, 1, 2):
        raise ValueError(f"{op}: normalization must be 0, 1 or 2, not {normalization!r}")
    return ("backward", "ortho", "forward")[int(normalization if forward else 2 - normalization)]


def _aten_primitive(op: str, function: str, x: Any, axes: Any, normalization: Any, last: Any = None) -> Declaration:
    x = arguments.array(op, x)
    axes = arguments.axes(op, _listed(axes), x.ndim)
    lengths = [last if axis == axes[-1] else None for axis in axes]
    return _declare(op, function, x, lengths, axes, _norm_of(op, normalization, function in ("fft", "rfft")))


def c2c_meta(x: Any, axes: Any, normalization: Any, forward: Any) -> Declaration:
    return _aten_primitive("fft_c2c", "fft" if forward else "ifft", x, axes, normalization)


def r2c_meta(x: Any, axes: Any, normalization: Any, onesided: Any) -> Declaration:
    declared = _aten_primitive("fft_r2c", "rfft", x, axes, normalization)
    return declared if onesided else _aten_primitive("fft_r2c", "fft", x, axes, normalization)


def c2r_meta(x: Any, axes: Any, normalization: Any, last_dim_size: Any) -> Declaration:
    return _aten_primitive("fft_c2r", "irfft", x, axes, normalization, last_dim_size)


def fft_meta(*given: Any) -> Declaration:
    return _line("fft", *given)


def ifft_meta(*given: Any) -> Declaration:
    return _line("ifft", *given)


def rfft_meta(*given: Any) -> Declaration:
    return _line("rfft", *given)


def irfft_meta(*given: Any) -> Declaration:
    return _line("irfft", *given)


def hfft_meta(*given: Any) -> Declaration:
    return _line("hfft", *given)


def ihfft_meta(*given: Any) -> Declaration:
    return _line("ihfft", *given)


def fftn_meta(*given: Any) -> Declaration:
    return _lines("fftn", *given)


def ifftn_meta(*given: Any) -> Declaration:
    return _lines("ifftn", *given)


def rfftn_meta(*given: Any) -> Declaration:
    return _lines("rfftn", *given)


def irfftn_meta(*given: Any) -> Declaration:
    return _lines("irfftn", *given)


def aten_fftn_meta(*given: Any) -> Declaration:
    return _aten_lines("fftn", *given)


def aten_ifftn_meta(*given: Any) -> Declaration:
    return _aten_lines("ifftn", *given)


def aten_rfftn_meta(*given: Any) -> Declaration:
    return _aten_lines("rfftn", *given)


def aten_irfftn_meta(*given: Any) -> Declaration:
    return _aten_lines("irfftn", *given)
