"""Maximum and average pools over sliding, adaptive and fractional windows."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from engine._core import arguments
from engine._dispatch.structured import Declaration, Output
from engine._ops.nn import checks, images, separable, taps
from engine._ops.nn.checks import DType, Sizes
from engine._ops.nn.separable import GREATEST, LOCATED, MEAN
from engine._ops.nn.taps import Axis


def strides(op: str, stride: Any, kernel: Sizes) -> Sizes:
    """None, or ATen's empty list, stands for the kernel's size."""
    return kernel if stride is None or not checks.listed(stride) else checks.integers(op, "stride", stride, len(kernel))


def sliding_axes(
    op: str,
    rank: int,
    x: Any,
    kernel_size: Any,
    stride: Any,
    padding: Any,
    dilation: Any,
    ceil_mode: Any,
    divisors: Any,
) -> list[Axis]:
    kernels = checks.integers(op, "kernel_size", kernel_size, rank)
    paddings, dilations = (
        checks.integers(op, "padding", padding, rank, 0),
        checks.integers(op, "dilation", dilation, rank),
    )
    axes = []
    for size, k, s, p, d, divisor in zip(
        x.shape[-rank:], kernels, strides(op, stride, kernels), paddings, dilations, divisors, strict=False
    ):
        if p > k // 2:
            raise ValueError(f"{op}: padding {paddings} must be at most half of kernel_size {kernels}")
        length = (size + 2 * p - d * (k - 1) - 1 + (s - 1 if ceil_mode else 0)) // s + 1
        length -= (length - 1) * s >= size + p  # a window that would start in the padding behind the input
        if length < 1:
            raise ValueError(
                f"{op}: a window of {kernels} with dilation {dilations} does not fit an input of {x.shape}"
            )
        # Only a dilation above the size lets a window step over the whole input, and then one of the first does.
        if d > size and any((o * s - p) % d >= size for o in range(min(length, checks.ceiling(p, s), size + 1))):
            raise ValueError(f"{op}: with dilation {dilations}, a window on an input of {x.shape} holds only padding")
        axes.append(Axis(taps.sliding, size, length, (k, s, p, d, divisor)))
    return axes


def adaptive_axes(op: str, rank: int, x: Any, output_size: Any) -> list[Axis]:
    sizes, given = x.shape[-rank:], checks.listed(output_size)
    if len(given) == rank:
        given = [size if each is None else each for size, each in zip(sizes, given, strict=True)]
    lengths = checks.extents(op, "output_size", given, rank, 0)
    return [Axis(taps.adaptive, size, length) for size, length in zip(sizes, lengths, strict=True)]


def greatest_dtype(x: Any) -> DType:
    """Integers stay where a float holds them all."""
    return arguments.native(x.dtype) if x.dtype.kind in "biu" and x.itemsize <= 4 else checks.float_dtype(x)


def _max_pool(
    op: str,
    rank: int,
    input: Any,
    kernel: Any,
    stride: Any,
    padding: Any,
    dilation: Any,
    ceil_mode: Any,
    indices: Any = True,
) -> Declaration:
    x = images.real(op, "input", input, rank)
    axes = sliding_axes(op, rank, x, kernel, stride, padding, dilation, ceil_mode, [None] * rank)
    return separable.declare(op, LOCATED if indices else GREATEST, x, axes, greatest_dtype(x))


def _average_axes(
    op: str,
    rank: int,
    x: Any,
    kernel: Any,
    stride: Any,
    padding: Any,
    ceil_mode: Any,
    with_padding: Any,
    divisor: Any = None,
) -> list[Axis]:
    divisors: list[Any] = ["padded" if with_padding else "inside"] * rank
    if divisor is not None:
        divisors = [arguments.integer(op, "divisor_override", divisor), 1, 1]
        if not divisors[0]:
            raise ValueError(f"{op}: divisor_override must not be zero")
    return sliding_axes(op, rank, x, kernel, stride, padding, 1, ceil_mode, divisors)


def _avg_pool(op: str, rank: int, input: Any, *window: Any) -> Declaration:
    x = images.real(op, "input", input, rank)
    return separable.declare(op, MEAN, x, _average_axes(op, rank, x, *window), checks.float_dtype(x))


def _avg_pool_backward(op: str, rank: int, grad_output: Any, input: Any, *window: Any) -> Declaration:
    x = images.real(op, "input", input, rank)
    return separable.declare_backward(op, grad_output, x.shape, _average_axes(op, rank, x, *window), x)


def _adaptive_max_pool(op: str, rank: int, input: Any, output_size: Any, indices: Any = True) -> Declaration:
    x = images.real(op, "input", input, rank)
    axes = adaptive_axes(op, rank, x, output_size)
    return separable.declare(op, LOCATED if indices else GREATEST, x, axes, greatest_dtype(x))


def _adaptive_avg_pool(op: str, rank: int, input: Any, output_size: Any) -> Declaration:
    x = images.real(op, "input", input, rank)
    return separable.declare(op, MEAN, x, adaptive_axes(op, rank, x, output_size), checks.float_dtype(x))


def _adaptive_avg_pool_backward(op: str, rank: int, grad_output: Any, input: Any) -> Declaration:
    x, gradient = images.real(op, "input", input, rank), checks.real_array(op, "grad_output", grad_output)
    if gradient.ndim != x.ndim:
        raise ValueError(f"{op}: grad_output of shape {gradient.shape} does not go with an input of {x.shape}")
    return separable.declare_backward(op, gradient, x.shape, adaptive_axes(op, rank, x, gradient.shape[-rank:]), x)


def fractional_sizes(op: str, rank: int, x: Any, kernel_size: Any, output_size: Any) -> tuple[Sizes, Sizes]:
    kernels = checks.integers(op, "kernel_size", kernel_size, rank)
    lengths = checks.extents(op, "output_size", output_size, rank)
    if any(k + length - 1 > size for k, length, size in zip(kernels, lengths, x.shape[-rank:], strict=True)):
        raise ValueError(f"{op}: {lengths} distinct windows of {kernels} do not fit an input of {x.shape}")
    return kernels, lengths


def _fractional(
    op: str,
    rank: int,
    input: Any,
    kernel_size: Any,
    output_size: Any,
    samples: Any,
    indices: Any = True,
    rng: Any = None,
) -> Declaration:
    x = images.real(op, "input", input, rank)
    kernels, lengths = fractional_sizes(op, rank, x, kernel_size, output_size)
    planes = (x.shape[0] if x.ndim == rank + 2 else 1, x.shape[-rank - 1])
    samples = checks.optional_array(op, "random_samples", samples, (*planes, rank))
    dtypes = [greatest_dtype(x), checks.INT64][: 2 if indices else 1]
    outputs = [Output(images.resized(x, lengths), dtype, contiguous=True) for dtype in dtypes]
    return Declaration(outputs, (op, x, kernels, samples, rng))


def _fractional_by_ratio(
    op: str, rank: int, input: Any, kernel_size: Any, output_size: Any, ratio: Any, indices: Any, samples: Any, rng: Any
) -> Declaration:
    x = images.real(op, "input", input, rank)
    if output_size is None:
        ratios = [] if ratio is None else [arguments.real(op, "output_ratio", each) for each in checks.listed(ratio)]
        if len(ratios) not in (1, rank) or not all(0 < each <= 1 for each in ratios):
            raise ValueError(f"{op}: give an output_size, or an output_ratio of 1 or {rank} numbers in (0, 1]")
        output_size = [int(size * each) for size, each in zip(x.shape[-rank:], ratios * rank, strict=False)]
    return _fractional(op, rank, x, kernel_size, output_size, samples, indices, rng)


def fractional(*parts: Any) -> None:
    *outs, op, x, kernels, samples, rng = parts
    rank, dtype = len(kernels), checks.compute_dtype(checks.float_dtype(x))
    if not x.size:
        return
    if samples is None:
        samples = np.random.default_rng(rng).random((math.prod(x.shape[:-rank]), rank))
    samples = samples.astype(float)  # a copy, which no other thread can change once it is checked
    if not ((samples >= 0) & (samples <= 1)).all():
        raise ValueError(f"{op}: random_samples must lie between 0 and 1")
    columns = samples.reshape(-1, rank).astype(dtype).T[:: -1 if rank == 2 else 1]  # ATen's order: W, H, but D, H, W
    windows = zip(x.shape[-rank:], outs[0].shape[-rank:], kernels, columns, strict=True)
    tables = [taps.fractional(*window) for window in windows]
    separable.apply(op, LOCATED if len(outs) == 2 else GREATEST, outs, x, tables, per_plane=True)


max_pool1d = partial(_max_pool, "max_pool1d", 1)
max_pool1d_with_indices = partial(_max_pool, "max_pool1d_with_indices", 1)
max_pool2d = partial(_max_pool, "max_pool2d", 2)
max_pool2d_with_indices = partial(_max_pool, "max_pool2d_with_indices", 2)
max_pool3d = partial(_max_pool, "max_pool3d", 3)
max_pool3d_with_indices = partial(_max_pool, "max_pool3d_with_indices", 3)
avg_pool1d = partial(_avg_pool, "avg_pool1d", 1)
avg_pool1d_backward = partial(_avg_pool_backward, "avg_pool1d_backward", 1)
avg_pool2d = partial(_avg_pool, "avg_pool2d", 2)
avg_pool2d_backward = partial(_avg_pool_backward, "avg_pool2d_backward", 2)
avg_pool3d = partial(_avg_pool, "avg_pool3d", 3)
avg_pool3d_backward = partial(_avg_pool_backward, "avg_pool3d_backward", 3)
adaptive_max_pool1d = partial(_adaptive_max_pool, "adaptive_max_pool1d", 1)
aten_adaptive_max_pool1d = partial(_adaptive_max_pool, "adaptive_max_pool1d", 1)
adaptive_max_pool2d = partial(_adaptive_max_pool, "adaptive_max_pool2d", 2)
aten_adaptive_max_pool2d = partial(_adaptive_max_pool, "adaptive_max_pool2d", 2)
adaptive_max_pool3d = partial(_adaptive_max_pool, "adaptive_max_pool3d", 3)
aten_adaptive_max_pool3d = partial(_adaptive_max_pool, "adaptive_max_pool3d", 3)
adaptive_avg_pool1d = partial(_adaptive_avg_pool, "adaptive_avg_pool1d", 1)
adaptive_avg_pool1d_backward = partial(_adaptive_avg_pool_backward, "adaptive_avg_pool1d_backward", 1)
adaptive_avg_pool2d = partial(_adaptive_avg_pool, "adaptive_avg_pool2d", 2)
adaptive_avg_pool2d_backward = partial(_adaptive_avg_pool_backward, "adaptive_avg_pool2d_backward", 2)
adaptive_avg_pool3d = partial(_adaptive_avg_pool, "adaptive_avg_pool3d", 3)
adaptive_avg_pool3d_backward = partial(_adaptive_avg_pool_backward, "adaptive_avg_pool3d_backward", 3)
fractional_max_pool2d = partial(_fractional_by_ratio, "fractional_max_pool2d", 2)
aten_fractional_max_pool2d = partial(_fractional, "fractional_max_pool2d", 2)
fractional_max_pool3d = partial(_fractional_by_ratio, "fractional_max_pool3d", 3)
aten_fractional_max_pool3d = partial(_fractional, "fractional_max_pool3d", 3)
