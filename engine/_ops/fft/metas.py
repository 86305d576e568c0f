"""The checks of a transform's arguments, and the steps that it comes to."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._dispatch.structured import Declaration, Output
from engine._ops.fft import passes
from engine._ops.fft.routines import FROM_REAL, TO_REAL, routine

_NORMS = (None, "backward", "ortho", "forward")


def _precision(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The real dtype that a transform computes in."""
    double = dtype.kind in "biu" or dtype.char in "dD"
    return np.dtype(np.float64 if double else np.float32)


@functools.lru_cache(1024)
def _plan(
    op: str,
    function: str,
    given: tuple[int, ...],
    dtype: np.dtype[Any],
    lengths: tuple[int | None, ...],
    axes: tuple[int, ...],
    norm: str | None,
) -> tuple[Output, list[passes.Step]]:
    if function in FROM_REAL and dtype.kind == "c":
        raise TypeError(f"{op}: the input must be real, not {dtype}")
    if not axes and function not in ("fft", "ifft"):
        raise ValueError(f"{op}: at least one axis must be transformed")
    shape, real = list(given), _precision(dtype)
    spectral = np.result_type(real, 1j)
    steps: list[passes.Step] = []
    for axis, length in zip(axes[::-1], lengths[::-1], strict=True):
        own = function if not steps else "fft" if function in ("fft", "rfft") else "ifft"
        if length is None:
            length = 2 * (shape[axis] - 1) if own in TO_REAL else shape[axis]
        if length < 1:
            raise ValueError(f"{op}: invalid number of data points ({length}) along axis {axis} of shape {given}")
        shape[axis] = length // 2 + 1 if own in FROM_REAL else length
        if own in TO_REAL:
            reads, source, target = length // 2 + 1, spectral, real
        else:
            reads_x = len(steps) == (function in TO_REAL)  # a step to real numbers is moved to the end
            reads, source, target = length, real if reads_x and dtype.kind != "c" else spectral, spectral
        steps.append(passes.Step(routine(own, axis, length, norm), axis, reads, source, target))
    if function not in TO_REAL:
        return Output(tuple(shape), spectral), steps
    keeps_reduced = dtype.itemsize == 2 and real.itemsize == 4 and len(steps) == 1
    return Output(tuple(shape), arguments.native(dtype) if keeps_reduced else real), steps[1:] + steps[:1]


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


fft_meta = functools.partial(_line, "fft")
ifft_meta = functools.partial(_line, "ifft")
rfft_meta = functools.partial(_line, "rfft")
irfft_meta = functools.partial(_line, "irfft")
hfft_meta = functools.partial(_line, "hfft")
ihfft_meta = functools.partial(_line, "ihfft")
fftn_meta = functools.partial(_lines, "fftn")
ifftn_meta = functools.partial(_lines, "ifftn")
rfftn_meta = functools.partial(_lines, "rfftn")
irfftn_meta = functools.partial(_lines, "irfftn")
aten_fftn_meta = functools.partial(_aten_lines, "fftn")
aten_ifftn_meta = functools.partial(_aten_lines, "ifftn")
aten_rfftn_meta = functools.partial(_aten_lines, "rfftn")
aten_irfftn_meta = functools.partial(_aten_lines, "irfftn")


def _direct(op: str) -> Callable[..., Any]:
    """The op's direct function, for which a short transform would otherwise spend most of its time on the checks."""

    def call(a: Any, n: Any = None, axis: Any = -1, norm: Any = None, out: Any = None) -> Any:
        plain = type(a) is np.ndarray and out is None and norm is None and type(axis) is int
        if not (plain and a.dtype.char in "fdFD" and -a.ndim <= axis < a.ndim and (n is None or type(n) is int)):
            return None
        try:
            output, steps = _plan(op, op, a.shape, a.dtype, (n,), (axis % a.ndim,), None)
        except (TypeError, ValueError):
            return None
        result = planning.empty(output.shape, output.dtype)
        passes.transform(result, a, steps)
        return result

    call.__qualname__ = op  # for Python's own errors about arguments
    return call


fft = _direct("fft")
ifft = _direct("ifft")
rfft = _direct("rfft")
irfft = _direct("irfft")
