"""Check the arguments of a transform, and list the steps that it comes to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.arguments import NoKernel
from engine._dispatch.structured import Declaration, Output
from engine._ops.fft.steps import FROM_REAL, TO_REAL, Step

_NORMS = (None, "backward", "ortho", "forward")


def _declare(op: str, function: str, x: Any, lengths: Sequence[Any], axes: Sequence[int], norm: Any) -> Declaration:
    """Declare a transform by `function` along the last of the axes. A length of None is the default."""
    if not (norm is None or isinstance(norm, str)) or norm not in _NORMS:
        raise ValueError(f'{op}: norm must be "backward", "ortho" or "forward", not {norm!r}')
    lengths, dtype = [n if n is None else arguments.integer(op, "the number of points", n) for n in lengths], x.dtype
    if function in FROM_REAL and dtype.kind == "c":
        raise TypeError(f"{op}: the input must be real, not {dtype}")
    if not axes and function not in ("fft", "ifft"):
        raise ValueError(f"{op}: at least one axis must be transformed")
    shape, real = list(x.shape), np.dtype(np.float64 if dtype.kind in "biu" or dtype.char in "dD" else np.float32)
    spectral = np.result_type(real, 1j)
    steps: list[Step] = []
    for axis, length in zip(axes[::-1], lengths[::-1], strict=True):
        own = function if not steps else "fft" if function in ("fft", "rfft") else "ifft"
        if length is None:
            length = 2 * (shape[axis] - 1) if own in TO_REAL else shape[axis]
        if length < 1:
            raise ValueError(f"{op}: invalid number of data points ({length}) along axis {axis} of shape {x.shape}")
        shape[axis] = length // 2 + 1 if own in FROM_REAL else length
        if own in TO_REAL:
            reads, source, target = length // 2 + 1, spectral, real
        else:
            reads_x = len(steps) == (function in TO_REAL)  # a step to real numbers is moved to the end
            reads, source, target = length, real if reads_x and dtype.kind != "c" else spectral, spectral
        steps.append(Step(own, length, axis, norm, reads, source, target))
    if function not in TO_REAL:
        return Declaration([Output(tuple(shape), spectral)], (x, steps))
    keeps_reduced = dtype.itemsize == 2 and real.itemsize == 4 and len(steps) == 1
    output = Output(tuple(shape), arguments.native(dtype) if keeps_reduced else real)
    return Declaration([output], (x, steps[1:] + steps[:1]))


def _function_of(op: str) -> str:
    """Return the one-dimensional transform behind an op: "rfft" for rfft, rfft2 and ATen's fft_rfftn."""
    return op.removeprefix("fft_").rstrip("2n")


def line_meta(op: str, x: Any, n: Any, axis: Any, norm: Any) -> Declaration:
    x = arguments.array(op, x)
    return _declare(op, _function_of(op), x, [n], [arguments.axis(op, axis, x.ndim)], norm)


def _listed(value: Any) -> list[Any]:
    return list(value) if np.iterable(value) else [value]


def aten_lines_meta(op: str, x: Any, lengths: Any, axes: Any, norm: Any) -> Declaration:
    x = arguments.array(op, x)
    if axes is None:
        axes = range(x.ndim) if lengths is None else range(-len(_listed(lengths)), 0)
    axes = arguments.axes(op, _listed(axes), x.ndim)
    lengths = [-1] * len(axes) if lengths is None else _listed(lengths)
    if len(lengths) != len(axes):
        raise ValueError(f"{op}: {len(lengths)} lengths do not fit {len(axes)} axes")
    return _declare(op, _function_of(op), x, [None if length == -1 else length for length in lengths], axes, norm)


def lines_meta(op: str, x: Any, lengths: Any, axes: Any, norm: Any) -> Declaration:
    """Declare a transform of NumPy's, which keeps the calls that it deprecates, or with no axis or a repeated one."""
    x = arguments.array(op, x)
    found = list(range(x.ndim)) if axes is None else [arguments.axis(op, axis, x.ndim) for axis in axes]
    if lengths is not None:
        lengths = list(lengths)
        if axes is None or None in lengths:
            raise NoKernel(f"{op}: s needs axes, and a length for each of them")
        if len(lengths) == len(found):  # here -1 is the length of the input for irfftn too
            lengths = [x.shape[axis] if n == -1 else n for axis, n in zip(found, lengths, strict=True)]
    if not found and _function_of(op) in (*FROM_REAL, *TO_REAL):
        raise IndexError(f"{op}: at least one axis of shape {x.shape} must be transformed")
    if not found or len(set(found)) < len(found):
        raise NoKernel(f"{op}: no kernel takes the axes {axes} of shape {x.shape}")
    return aten_lines_meta(op, x, lengths, found, norm)


def _aten_primitive(op: str, function: str, x: Any, axes: Any, normalization: Any, last: Any = None) -> Declaration:
    """Declare a transform that is divided by 1, the root of the length or the length for a normalization of 0 to 2."""
    x = arguments.array(op, x)
    axes = arguments.axes(op, _listed(axes), x.ndim)
    if normalization not in (0, 1, 2):
        raise ValueError(f"{op}: normalization must be 0, 1 or 2, not {normalization!r}")
    norm = _NORMS[1 + int(2 - normalization if function[0] == "i" else normalization)]
    return _declare(op, function, x, [last if axis == axes[-1] else None for axis in axes], axes, norm)


def c2c_meta(x: Any, axes: Any, normalization: Any, forward: Any) -> Declaration:
    return _aten_primitive("fft_c2c", "fft" if forward else "ifft", x, axes, normalization)


def r2c_meta(x: Any, axes: Any, normalization: Any, onesided: Any) -> Declaration:
    declared = _aten_primitive("fft_r2c", "rfft", x, axes, normalization)
    return declared if onesided else _aten_primitive("fft_r2c", "fft", x, axes, normalization)


def c2r_meta(x: Any, axes: Any, normalization: Any, last_dim_size: Any) -> Declaration:
    return _aten_primitive("fft_c2r", "irfft", x, axes, normalization, last_dim_size)
