"""Apply a table of taps per axis to a batch of images. `_kernels/nn/separable.pyx` says how."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from engine._core import dtypes as _dtypes
from engine._core import planning
from engine._core.registry import ops
from engine._dispatch.structured import Declaration
from engine._generated.nn_parameters import BATCH, GREATEST, LINE, LOCATED, MEAN, WEIGHTED, WIDEST, Separable
from engine._ops.nn import checks, images, taps
from engine._ops.nn.checks import DType, ceiling
from engine._ops.nn.taps import Axis, Taps

_UNIT = Axis(taps.adaptive, 1, 1)

# nn.Pooling and nn.Interpolation in the benchmarks measure these.
_RUN = 32  # values that lie side by side in the pass along W: the rows of a block, times the lanes
_TILE = 1 << 15  # values in a tile's buffer: the buffers stay in the cache, and rows are read in long runs
_SLIDING_EXCESS = 4  # steps per window that `slide` may take beyond those of rows and then columns
_LARGEST_BUFFER = 1 << 17  # values; a block of very wide windows gets fewer rows


def _slides(mode: int, source: np.ndarray, out: np.ndarray, dtype: DType, tables: Sequence[Taps]) -> bool:
    """Return whether the kernel's `slide` can take the regular windows, and would be the faster way."""
    deep, down, across = tables
    rows, columns = deep.widest * down.widest, across.widest
    return (
        mode in (MEAN, GREATEST)
        and 0 < across.regular[0] <= 2
        and source.dtype == out.dtype == dtype
        and (source.shape[5], source.strides[4]) == (1, dtype.itemsize)
        and rows * columns <= BATCH
        and (rows - 1) * (columns - 1) <= _SLIDING_EXCESS
    )


def apply(
    op: str, mode: int, outs: Sequence[np.ndarray], x: np.ndarray, tables: Sequence[Taps], per_plane: bool = False
) -> None:
    """Fill `outs`: the contiguous result and, for LOCATED, the positions in the same layout."""
    out, rank = outs[0], len(tables)
    if not out.size:
        return
    source, result = images.in_five_dimensions(x, rank), images.in_five_dimensions(out, rank)
    last = not result.flags.c_contiguous or (images.is_channels_last(x, rank) and result.shape[2:] == (1, 1, 1))
    source = source.transpose(0, 2, 3, 4, 1)[:, None] if last and not per_plane else source[..., None]
    planes, lanes, extent = source.shape[0] * source.shape[1], source.shape[5], result.shape[2:]
    unit = Taps(0, np.ones(planes), 0, [0]) if per_plane else taps.table(_UNIT)
    deep, down, across = tables = [unit] * (3 - rank) + list(tables)

    if mode == LOCATED:
        wide = math.prod(source.shape[2:5]) > checks.EXACT_IN_FLOAT32
    else:
        wide = mode != GREATEST and max(deep.widest * down.widest, across.widest) > checks.LONG_SUM
    dtype = checks.compute_dtype(out.dtype, wide)

    groups = planes if per_plane else 1
    rows = planes * extent[0] * extent[1] // groups
    block = min(rows, _RUN // lanes if 2 * lanes < _RUN else 1)
    block -= block % 8 if block > 8 else 0
    regular = across.regular if _slides(mode, source, out, dtype, tables) else (0, 0, 0)
    tile = _TILE if regular[0] else max(_TILE // (block * lanes * ceiling(source.shape[4], extent[2])), 1)
    tile = extent[2] if per_plane else ceiling(extent[2], ceiling(extent[2], max(tile, 16)))
    width = source.shape[4]
    spans, longest = (planning.constant(np.array([[0, width]])), width) if per_plane else across.spans(tile)
    block = max(min(block, _LARGEST_BUFFER // (max(longest, 1) * lanes)), 1)
    values = max(longest, tile) * lanes * block
    buffer_bytes = ceiling(values * dtype.itemsize + WIDEST, LINE) * LINE
    cost = (longest * deep.widest * down.widest + tile * across.widest) * lanes * block // 2
    arrays = (out, outs[1] if mode == LOCATED else None, source, spans, *deep.arrays, *down.arrays, *across.arrays)
    given = Separable(mode, _dtypes.code(dtype), extent, block, tile, buffer_bytes, per_plane, *regular)
    scratch = 4 * buffer_bytes + block * lanes * dtype.itemsize + WIDEST
    checks.run(op, "separable.separable", groups * ceiling(rows, block) * len(spans), cost, arrays, given, scratch)


def declare(op: str, mode: int, x: Any, axes: Sequence[Axis], dtype: DType) -> Declaration:
    shape = images.resized(x, tuple(axis.length for axis in axes))
    dtypes = [dtype, checks.INT64] if mode == LOCATED else [dtype]
    return Declaration([images.output(x, len(axes), shape, each) for each in dtypes], (op, mode, x, axes, False))


def declare_backward(
    op: str, grad_output: Any, shape: Sequence[int], axes: Sequence[Axis], like: Any = None
) -> Declaration:
    """Declare the gradient of a mean or weighted sum of an input of `shape`, in the layout of any `like`."""
    gradient = checks.real_array(op, "grad_output", grad_output, (*shape[: -len(axes)], *(a.length for a in axes)))
    out = images.output(gradient if like is None else like, len(axes), tuple(shape), checks.float_dtype(gradient))
    return Declaration([out], (op, WEIGHTED, gradient, axes, True))


def _is_whole_mean(axis: Axis) -> bool:
    return axis.length == 1 and (table := taps.table(axis)).widest == table.arrays[3][0] == axis.size


def impl(*parts: Any) -> None:
    *outs, op, mode, x, axes, backward = parts
    if not x.size:  # the gradient of an empty result
        outs[0][...] = 0
    elif mode == MEAN and x.dtype != np.uint8 and x.flags.c_contiguous and all(map(_is_whole_mean, axes)):
        with planning.ignoring("all"):  # a window over a whole plane is a plain reduction, whose driver is faster
            outs[0][...] = ops.mean(x, tuple(range(-len(axes), 0)), keepdims=True)
    elif outs[0].size:
        apply(op, mode, outs, x, [taps.table(axis, backward) for axis in axes])
