"""What follows the indices of a maximum pool: its gradient, unpooling, and the gradient of that."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from engine._core.registry import ops
from engine._dispatch.structured import Declaration
from engine._ops.nn import checks, images, pooling
from engine._ops.nn.checks import Sizes

ADD, PLACE, FETCH = range(3)
_CHANNEL_BLOCK = 64  # channels of an item when they come last


def follow(op: str, mode: int, out: np.ndarray, values: np.ndarray, indices: np.ndarray) -> None:
    """All are (N, C, pixels), and `out` is dense along one of the last two. The indices have been checked."""
    if not out.size:
        return
    dtype = checks.compute_dtype(out.dtype)  # so that the sums of reduced floats are rounded once
    result = out if out.dtype == dtype else np.empty_like(out, dtype)
    values = values if values.dtype == dtype and values.flags.aligned else ops.astype(values, dtype)
    block = 1 if result.strides[2] == result.itemsize or result.strides[1] != result.itemsize else _CHANNEL_BLOCK
    items = out.shape[0] * checks.ceiling(out.shape[1], block)
    cost = (4 * indices.shape[2] + out.shape[2]) * min(block, out.shape[1])
    checks.run(op, "indexed.follow", items, cost, (result, values, indices), (mode, block))
    if result is not out:
        ops.copyto(out, result, "unsafe")


def impl(out: np.ndarray, op: str, mode: int, rank: int, values: np.ndarray, indices: np.ndarray) -> None:
    indices = checks.in_range(op, "indices", indices, math.prod((values if mode == FETCH else out).shape[-rank:]))
    follow(op, mode, *(images.flattened(array, rank) for array in (out, values, indices)))


def _gradient(op: str, grad_output: Any, x: Any, lengths: Sizes, indices: Any) -> Declaration:
    shape, rank = images.resized(x, lengths), len(lengths)
    gradient = checks.real_array(op, "grad_output", grad_output, shape)
    out = images.output(x, rank, x.shape, checks.float_dtype(gradient))
    return Declaration([out], (op, ADD, rank, gradient, checks.index_array(op, "indices", indices, shape)))


def _max_pool_backward(op: str, rank: int, grad_output: Any, input: Any, *rest: Any) -> Declaration:
    x, (kernel, stride, padding, dilation, ceil_mode, indices) = images.real(op, "input", input, rank), rest
    axes = pooling.sliding_axes(op, rank, x, kernel, stride, padding, dilation, ceil_mode, [None] * rank)
    return _gradient(op, grad_output, x, tuple(axis.length for axis in axes), indices)


def _adaptive_backward(op: str, rank: int, grad_output: Any, input: Any, indices: Any) -> Declaration:
    x, indices = images.real(op, "input", input, rank), checks.index_array(op, "indices", indices)
    if indices.ndim != x.ndim:
        raise ValueError(f"{op}: indices of shape {indices.shape} do not go with an input of {x.shape}")
    return _gradient(op, grad_output, x, indices.shape[-rank:], indices)


def _fractional_backward(
    op: str, rank: int, grad_output: Any, input: Any, kernel_size: Any, output_size: Any, indices: Any
) -> Declaration:
    x = images.real(op, "input", input, rank)
    return _gradient(op, grad_output, x, pooling.fractional_sizes(op, rank, x, kernel_size, output_size)[1], indices)


def _unpool(
    op: str, rank: int, input: Any, indices: Any, output_size: Any, stride: Any = 1, padding: Any = 0
) -> Declaration:
    """ATen's 3-D form takes a stride and a padding, and only checks them."""
    x = images.real(op, "input", input, rank)
    checks.integers(op, "stride", stride, rank)
    checks.integers(op, "padding", padding, rank, 0)
    shape = images.resized(x, checks.extents(op, "output_size", output_size, rank, 0))
    out = images.output(x, rank, shape, pooling.greatest_dtype(x))
    return Declaration([out], (op, PLACE, rank, x, checks.index_array(op, "indices", indices, x.shape)))


def _unpool_by_window(
    op: str, rank: int, input: Any, indices: Any, kernel_size: Any, stride: Any, padding: Any, output_size: Any
) -> Declaration:
    x, kernels = images.real(op, "input", input, rank), checks.integers(op, "kernel_size", kernel_size, rank)
    strides, paddings = pooling.strides(op, stride, kernels), checks.integers(op, "padding", padding, rank, 0)
    usual = tuple(
        (n - 1) * s + k - 2 * p for n, s, k, p in zip(x.shape[-rank:], strides, kernels, paddings, strict=True)
    )
    if output_size is None:
        return _unpool(op, rank, x, indices, usual)
    given = checks.listed(output_size)
    sizes = checks.extents(op, "output_size", given[-rank:] if len(given) == x.ndim else given, rank, 0)
    if any(abs(size - near) >= s for size, near, s in zip(sizes, usual, strides, strict=True)):
        raise ValueError(f"{op}: output_size {sizes} must be less than the stride {strides} away from {usual}")
    return _unpool(op, rank, x, indices, sizes)


def _unpool_backward(op: str, rank: int, grad_output: Any, input: Any, *rest: Any) -> Declaration:
    (result,), (*_, x, indices), *_ = _unpool(op, rank, input, *rest)
    gradient = checks.real_array(op, "grad_output", grad_output, result.shape)
    out = images.output(x, rank, x.shape, checks.float_dtype(gradient))
    return Declaration([out], (op, FETCH, rank, gradient, indices))


max_pool1d_with_indices_backward = partial(_max_pool_backward, "max_pool1d_with_indices_backward", 1)
max_pool2d_with_indices_backward = partial(_max_pool_backward, "max_pool2d_with_indices_backward", 2)
max_pool3d_with_indices_backward = partial(_max_pool_backward, "max_pool3d_with_indices_backward", 3)
adaptive_max_pool1d_backward = partial(_adaptive_backward, "adaptive_max_pool1d_backward", 1)
adaptive_max_pool2d_backward = partial(_adaptive_backward, "adaptive_max_pool2d_backward", 2)
adaptive_max_pool3d_backward = partial(_adaptive_backward, "adaptive_max_pool3d_backward", 3)
fractional_max_pool2d_backward = partial(_fractional_backward, "fractional_max_pool2d_backward", 2)
fractional_max_pool3d_backward = partial(_fractional_backward, "fractional_max_pool3d_backward", 3)
max_unpool1d = partial(_unpool_by_window, "max_unpool1d", 1)
max_unpool2d = partial(_unpool_by_window, "max_unpool2d", 2)
aten_max_unpool2d = partial(_unpool, "max_unpool2d", 2)
max_unpool2d_backward = partial(_unpool_backward, "max_unpool2d_backward", 2)
max_unpool3d = partial(_unpool_by_window, "max_unpool3d", 3)
aten_max_unpool3d = partial(_unpool, "max_unpool3d", 3)
max_unpool3d_backward = partial(_unpool_backward, "max_unpool3d_backward", 3)
