"""Declare `interpolate` and ATen's upsampling ops: each mode is a table of taps per axis."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from engine._core import arguments
from engine._dispatch.structured import Declaration
from engine._generated.nn_parameters import MEAN, WEIGHTED
from engine._ops.nn import checks, images, index_maps, pooling, separable, taps
from engine._ops.nn.checks import Sizes
from engine._ops.nn.index_maps import IndexMap
from engine._ops.nn.taps import Axis

_RANKS = {"linear": 1, "bilinear": 2, "bicubic": 2, "lanczos": 2, "trilinear": 3}
_RADII = {"bicubic": 2, "lanczos": 3}
_MODES = ("nearest", "nearest-exact", *_RANKS, "area")


def _axes(
    mode: str, sizes: Sizes, lengths: Sizes, factors: Sequence[float | None], align_corners: bool, antialias: bool
) -> list[Axis]:
    """Describe the tables. A factor fixes the spacing of the samples, even though the length was rounded down."""
    axes = []
    for size, length, factor in zip(sizes, lengths, factors, strict=True):
        scale = min(1 / factor, 2.0**62) if factor and factor > 0 else size / length
        if align_corners:
            scale = (size - 1) / (length - 1) if length > 1 else 0.0
        if mode in _RANKS:
            build = taps.antialiased if antialias else taps.interpolating
            axes.append(Axis(build, size, length, (scale, _RADII.get(mode, 1), align_corners)))
        else:
            ratio = 1 / _meant(factor) if factor and 0 < factor < math.inf else Fraction(size, length)
            axes.append(Axis(taps.nearest, size, length, (ratio, mode != "nearest")))
    return axes


def _meant(factor: float) -> Fraction:
    """Return the simple fraction that rounds to `factor`, such as 11/10 for 1.1, or else its exact value."""
    simple = Fraction(factor).limit_denominator(1 << 20)
    return simple if float(simple) == factor else Fraction(factor)


def _declare(op: str, x: Any, axes: list[Axis]) -> Declaration:
    """Keep any dtype for nearest neighbours, which only copy, and uint8, the dtype of images, in every mode."""
    if axes[0].build is taps.nearest:
        return separable.declare(op, WEIGHTED, x, axes, arguments.native(x.dtype))
    checks.real_array(op, "input", x)
    mode = MEAN if axes[0].build is taps.adaptive else WEIGHTED
    return separable.declare(op, mode, x, axes, x.dtype if x.dtype == np.uint8 else checks.float_dtype(x))


def _factors(op: str, scale_factor: Any, rank: int) -> list[float]:
    factors = [arguments.real(op, "scale_factor", each) for each in checks.listed(scale_factor)]
    if len(factors) not in (1, rank) or not all(0 < each < math.inf for each in factors):
        raise ValueError(f"{op}: scale_factor must be one positive number or {rank}, not {scale_factor}")
    return (factors * rank)[:rank]


def _lengths(op: str, sizes: Sizes, size: Any, scale_factor: Any) -> tuple[Sizes, Sequence[float | None]]:
    rank = len(sizes)
    if (size is None) == (scale_factor is None):
        raise ValueError(f"{op}: give either a size or a scale_factor")
    if size is not None:
        return checks.extents(op, "size", size, rank), [None] * rank
    factors = _factors(op, scale_factor, rank)
    lengths = [math.floor(min(n * factor, 2**63)) for n, factor in zip(sizes, factors, strict=True)]
    return checks.extents(op, "the scaled size", lengths, rank), factors


def _interpolation_axes(
    op: str, x: Any, size: Any, scale_factor: Any, mode: Any, align_corners: Any, recompute: Any, antialias: Any
) -> list[Axis]:
    rank = x.ndim - 2
    if arguments.choice(op, "mode", mode, _MODES) not in _RANKS and (align_corners is not None or antialias):
        raise ValueError(f"{op}: mode {mode!r} takes neither align_corners nor antialias")
    if not 1 <= rank <= 3 or rank != _RANKS.get(mode, rank):
        needed = _RANKS[mode] + 2 if mode in _RANKS else "3 to 5"
        raise ValueError(f"{op}: mode {mode!r} needs an input of {needed} dimensions, not one of shape {x.shape}")
    if mode == "lanczos" and (align_corners or not antialias):
        raise ValueError(f"{op}: mode 'lanczos' needs antialias=True, and does not take align_corners=True")
    if recompute and size is not None:
        raise ValueError(f"{op}: recompute_scale_factor has no meaning beside a size")
    sizes = images.check(op, x, rank).shape[2:]
    lengths, factors = _lengths(op, sizes, size, scale_factor)
    if mode == "area":
        return pooling.adaptive_axes(op, rank, x, lengths)
    return _axes(mode, sizes, lengths, [None] * rank if recompute else factors, bool(align_corners), bool(antialias))


def interpolate(input: Any, *options: Any) -> Declaration:
    x = arguments.array("interpolate", input)
    return _declare("interpolate", x, _interpolation_axes("interpolate", x, *options))


def interpolate_backward(op: str, grad_output: Any, input: Any, *options: Any) -> Declaration:
    x = checks.real_array(op, "input", input)
    return separable.declare_backward(op, grad_output, x.shape, _interpolation_axes(op, x, *options), x)


def _aten_axes(op: str, sizes: Sizes, output_size: Any, options: Sequence[Any]) -> list[Axis]:
    """Read `options`: align_corners, but for "nearest", and a scale per axis or, in ATen's `vec` overload, a list."""
    mode = op.split("_")[1][:-2]  # as in "upsample_bilinear2d"
    align_corners, scales = (False, options) if mode == "nearest" else (bool(options[0]), options[1:])
    if output_size is None or checks.is_sequence(scales[0]):
        return _axes(mode, sizes, *_lengths(op, sizes, output_size, scales[0]), align_corners, False)
    factors = [None if scale is None else arguments.real(op, "a scale", scale) for scale in scales]
    return _axes(mode, sizes, checks.extents(op, "output_size", output_size, len(sizes)), factors, align_corners, False)


def upsample(op: str, input: Any, output_size: Any, *options: Any) -> Declaration:
    x = images.check(op, arguments.array(op, input), rank := images.rank_of(op))
    return _declare(op, x, _aten_axes(op, x.shape[-rank:], output_size, options))


def upsample_backward(op: str, grad_output: Any, output_size: Any, input_size: Any, *options: Any) -> Declaration:
    given, rank = checks.listed(input_size), images.rank_of(op)
    if len(given) not in (rank + 1, rank + 2):
        raise ValueError(f"{op}: input_size must be the input's whole shape, not {input_size}")
    shape = checks.extents(op, "input_size", given, len(given), 0)
    sizes = checks.extents(op, "input_size", shape[-rank:], rank)
    return separable.declare_backward(op, grad_output, shape, _aten_axes(op, sizes, output_size, options))


def impl(out: np.ndarray, op: str, mode: int, x: np.ndarray, axes: list[Axis], backward: bool) -> None:
    if axes[0].build is not taps.nearest:
        separable.impl(out, op, mode, x, axes, backward)
    elif out.size:
        index_maps.gather(op, out, x, [IndexMap(taps.table(axis).sources, axis.length, 0, 0) for axis in axes])
