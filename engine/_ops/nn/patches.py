"""Lay the patches of an image out as columns (`unfold`), and add them back (`fold`)."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments
from engine._dispatch.structured import Declaration, Output
from engine._generated.nn_parameters import WIDEST, Grid, Unfold
from engine._ops.nn import checks, images
from engine._ops.nn.checks import Sizes


def _grid(op: str, sizes: Sizes, kernel_size: Any, dilation: Any, padding: Any, stride: Any) -> tuple[Grid, int, int]:
    """Return the grid, and how many taps and positions it has."""
    kernel, dilations = checks.integers(op, "kernel_size", kernel_size, 2), checks.integers(op, "dilation", dilation, 2)
    paddings, strides = checks.integers(op, "padding", padding, 2, 0), checks.integers(op, "stride", stride, 2)
    axes = zip(sizes, kernel, dilations, paddings, strides, strict=True)
    extent = tuple((size + 2 * p - d * (k - 1) - 1) // s + 1 for size, k, d, p, s in axes)
    if min(extent) < 1:
        raise ValueError(f"{op}: a kernel of {kernel} with dilation {dilations} does not fit an image of {sizes}")
    grid = Grid((1, *extent), (1, *kernel), (1, *strides), (1, *dilations), (0, *paddings))
    return grid, math.prod(kernel), math.prod(extent)


def unfold(op: str, input: Any, *window: Any) -> Declaration:
    x = images.check(op, arguments.array(op, input), 2)
    grid, taps, positions = _grid(op, x.shape[-2:], *window)
    shape = (*x.shape[:-3], x.shape[-3] * taps, positions)
    return Declaration([Output(shape, arguments.native(x.dtype), contiguous=True)], (op, x, grid))


def unfold_impl(out: np.ndarray, op: str, x: np.ndarray, grid: Grid) -> None:
    if out.size:
        source = images.in_five_dimensions(x, 2)
        columns = out.reshape(*source.shape[:2], -1, out.shape[-1])
        planes, each = math.prod(columns.shape[:2]), math.prod(columns.shape[2:])
        given = Unfold(grid, checks.ceiling(checks.GRAIN, each))  # as many planes at a time as stay in the cache
        checks.run(op, "convolution.unfold", planes, each, (columns, source), given)


def fold(op: str, input: Any, output_size: Any, *window: Any) -> Declaration:
    x, sizes = checks.real_array(op, "input", input), checks.extents(op, "output_size", output_size, 2)
    grid, taps, positions = _grid(op, sizes, *window)
    if x.ndim not in (2, 3) or x.shape[-2] % taps or x.shape[-1] != positions:
        raise ValueError(f"{op}: input must have shape ([N,] C * {taps}, {positions}), not {x.shape}")
    shape = (*x.shape[:-2], x.shape[-2] // taps, *sizes)
    return Declaration([Output(shape, checks.float_dtype(x), contiguous=True)], (op, x, grid))


def fold_impl(out: np.ndarray, op: str, x: np.ndarray, grid: Grid) -> None:
    if out.size:
        result = out if out.ndim == 4 else out[None]
        columns, rows = x.reshape(*result.shape[:2], -1, x.shape[-1]), out.size // out.shape[-1]
        width, stride = out.shape[-1], grid.stride[2]
        scratch = min(stride, width) * (checks.ceiling(width, stride) * 8 + WIDEST) + width * 8
        checks.run(op, "convolution.fold", rows, x.size // rows + width, (result, columns), grid, scratch)
