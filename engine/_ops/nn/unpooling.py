"""Follow the indices of a maximum pool, for its gradient, for unpooling, and for the gradient of that."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output, memory_order
from engine._generated.nn_parameters import ADD, FETCH, PLACE, Follow
from engine._ops.nn import checks, images, pooling
from engine._ops.nn.checks import Sizes

_CHANNEL_BLOCK = 64  # channels of an item when they come last


def follow(op: str, mode: int, out: np.ndarray, values: np.ndarray, indices: np.ndarray) -> None:
    """Follow checked indices. All arrays are (N, C, pixels), and `out` is contiguous along one of the last two."""
    if not out.size:
        return
    dtype = checks.compute_dtype(out.dtype)  # so that the sums of reduced floats are rounded once
    result = out if out.dtype == dtype else Output(out.shape, dtype, order=memory_order(out.shape, out.strides)).new()
    values = values if values.dtype == dtype and values.flags.aligned else ops.astype(values, dtype)
    block = 1 if result.strides[2] == result.itemsize or result.strides[1] != result.itemsize else _CHANNEL_BLOCK
    items = out.shape[0] * checks.ceiling(out.shape[1], block)
    cost = (4 * indices.shape[2] + out.shape[2]) * min(block, out.shape[1])
    checks.run(op, "indexed.follow", items, cost, (result, values, indices), Follow(mode, block))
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


def max_pool_backward(op: str, grad_output: Any, input: Any, *rest: Any) -> Declaration:
    x, (*window, indices) = images.real(op, input), rest
    return _gradient(op, grad_output, x, tuple(axis.length for axis in pooling.sliding_axes(op, x, *window)), indices)


def adaptive_backward(op: str, grad_output: Any, input: Any, indices: Any) -> Declaration:
    x, indices = images.real(op, input), checks.index_array(op, "indices", indices)
    if indices.ndim != x.ndim:
        raise ValueError(f"{op}: indices of shape {indices.shape} do not go with an input of {x.shape}")
    return _gradient(op, grad_output, x, indices.shape[-images.rank_of(op) :], indices)


def fractional_backward(op: str, grad_output: Any, input: Any, kernel: Any, lengths: Any, indices: Any) -> Declaration:
    x = images.real(op, input)
    return _gradient(op, grad_output, x, pooling.fractional_sizes(op, x, kernel, lengths)[1], indices)


def unpool(op: str, input: Any, indices: Any, output_size: Any, stride: Any = 1, padding: Any = 0) -> Declaration:
    """Declare ATen's unpooling. Its 3-D form takes a stride and a padding, and only checks them."""
    x, rank = images.real(op, input), images.rank_of(op)
    checks.integers(op, "stride", stride, rank)
    checks.integers(op, "padding", padding, rank, 0)
    shape = images.resized(x, checks.extents(op, "output_size", output_size, rank, 0))
    out = images.output(x, rank, shape, pooling.greatest_dtype(x))
    return Declaration([out], (op, PLACE, rank, x, checks.index_array(op, "indices", indices, x.shape)))


def unpool_by_window(
    op: str, input: Any, indices: Any, kernel_size: Any, stride: Any, padding: Any, output_size: Any
) -> Declaration:
    x, rank = images.real(op, input), images.rank_of(op)
    kernels = checks.integers(op, "kernel_size", kernel_size, rank)
    strides, paddings = pooling.strides(op, stride, kernels), checks.integers(op, "padding", padding, rank, 0)
    axes = zip(x.shape[-rank:], strides, kernels, paddings, strict=True)
    usual = tuple((n - 1) * s + k - 2 * p for n, s, k, p in axes)
    if output_size is None:
        return unpool(op, x, indices, usual)
    given = checks.listed(output_size)
    sizes = checks.extents(op, "output_size", given[-rank:] if len(given) == x.ndim else given, rank, 0)
    if any(abs(size - near) >= s for size, near, s in zip(sizes, usual, strides, strict=True)):
        raise ValueError(f"{op}: output_size {sizes} must be less than the stride {strides} away from {usual}")
    return unpool(op, x, indices, sizes)


def unpool_backward(op: str, grad_output: Any, input: Any, *rest: Any) -> Declaration:
    (result,), (*_, rank, x, indices), *_ = unpool(op, input, *rest)
    gradient = checks.real_array(op, "grad_output", grad_output, result.shape)
    out = images.output(x, rank, x.shape, checks.float_dtype(gradient))
    return Declaration([out], (op, FETCH, rank, gradient, indices))
