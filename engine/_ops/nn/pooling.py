"""Declare the maximum and average pools over sliding, adaptive and fractional windows."""

from __future__ import annotations

from typing import Any

from engine._core import arguments
from engine._dispatch.structured import Declaration, Output
from engine._generated.nn_parameters import GREATEST, LOCATED, MEAN
from engine._ops.nn import checks, images, separable, taps
from engine._ops.nn.checks import DType, Sizes
from engine._ops.nn.taps import Axis


def strides(op: str, stride: Any, kernel: Sizes) -> Sizes:
    """Return the strides. None, or ATen's empty list, stands for the kernel's size."""
    return kernel if stride is None or not checks.listed(stride) else checks.integers(op, "stride", stride, len(kernel))


def sliding_axes(
    op: str, x: Any, kernel_size: Any, stride: Any, padding: Any, dilation: Any, ceil_mode: Any, divisors: Any = None
) -> list[Axis]:
    kernels = checks.integers(op, "kernel_size", kernel_size, rank := images.rank_of(op))
    paddings = checks.integers(op, "padding", padding, rank, 0)
    dilations, axes = checks.integers(op, "dilation", dilation, rank), []
    windows = kernels, strides(op, stride, kernels), paddings, dilations, divisors or [None] * rank
    for size, k, s, p, d, divisor in zip(x.shape[-rank:], *windows, strict=False):
        if p > k // 2:
            raise ValueError(f"{op}: padding {paddings} must be at most half of kernel_size {kernels}")
        length = (size + 2 * p - d * (k - 1) - 1 + (s - 1 if ceil_mode else 0)) // s + 1
        length -= (length - 1) * s >= size + p  # a window that would start in the padding behind the input
        if length < 1:
            raise ValueError(f"{op}: a window of {kernels} with dilation {dilations} does not fit an input {x.shape}")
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
    """Return the dtype of a maximum. An integer dtype stays if a float holds all of its values."""
    return arguments.native(x.dtype) if x.dtype.kind in "biu" and x.itemsize <= 4 else checks.float_dtype(x)


def max_pool(
    op: str, input: Any, kernel: Any, stride: Any, padding: Any, dilation: Any, ceil_mode: Any, indices: Any = True
) -> Declaration:
    x = images.real(op, input)
    axes = sliding_axes(op, x, kernel, stride, padding, dilation, ceil_mode)
    return separable.declare(op, LOCATED if indices else GREATEST, x, axes, greatest_dtype(x))


def _average_axes(
    op: str, x: Any, kernel: Any, stride: Any, padding: Any, ceil_mode: Any, with_padding: Any, divisor: Any = None
) -> list[Axis]:
    divisors: list[Any] = ["padded" if with_padding else "inside"] * 3
    if divisor is not None:
        divisors = [arguments.integer(op, "divisor_override", divisor), 1, 1]
        if not divisors[0]:
            raise ValueError(f"{op}: divisor_override must not be zero")
    return sliding_axes(op, x, kernel, stride, padding, 1, ceil_mode, divisors)


def avg_pool(op: str, input: Any, *window: Any) -> Declaration:
    x = images.real(op, input)
    return separable.declare(op, MEAN, x, _average_axes(op, x, *window), checks.float_dtype(x))


def avg_pool_backward(op: str, grad_output: Any, input: Any, *window: Any) -> Declaration:
    x = images.real(op, input)
    return separable.declare_backward(op, grad_output, x.shape, _average_axes(op, x, *window), x)


def adaptive_max_pool(op: str, input: Any, output_size: Any, indices: Any = True) -> Declaration:
    x = images.real(op, input)
    axes = adaptive_axes(op, images.rank_of(op), x, output_size)
    return separable.declare(op, LOCATED if indices else GREATEST, x, axes, greatest_dtype(x))


def adaptive_avg_pool(op: str, input: Any, output_size: Any) -> Declaration:
    x = images.real(op, input)
    return separable.declare(op, MEAN, x, adaptive_axes(op, images.rank_of(op), x, output_size), checks.float_dtype(x))


def adaptive_avg_pool_backward(op: str, grad_output: Any, input: Any) -> Declaration:
    x, gradient, rank = images.real(op, input), checks.real_array(op, "grad_output", grad_output), images.rank_of(op)
    if gradient.ndim != x.ndim:
        raise ValueError(f"{op}: grad_output of shape {gradient.shape} does not go with an input of {x.shape}")
    return separable.declare_backward(op, gradient, x.shape, adaptive_axes(op, rank, x, gradient.shape[-rank:]), x)


def fractional_sizes(op: str, x: Any, kernel_size: Any, output_size: Any) -> tuple[Sizes, Sizes]:
    kernels = checks.integers(op, "kernel_size", kernel_size, rank := images.rank_of(op))
    lengths = checks.extents(op, "output_size", output_size, rank)
    if any(k + length - 1 > size for k, length, size in zip(kernels, lengths, x.shape[-rank:], strict=True)):
        raise ValueError(f"{op}: {lengths} distinct windows of {kernels} do not fit an input of {x.shape}")
    return kernels, lengths


def fractional(
    op: str, input: Any, kernel_size: Any, output_size: Any, samples: Any, indices: Any = True, rng: Any = None
) -> Declaration:
    x, rank = images.real(op, input), images.rank_of(op)
    kernels, lengths = fractional_sizes(op, x, kernel_size, output_size)
    planes = (x.shape[0] if x.ndim == rank + 2 else 1, x.shape[-rank - 1])
    samples = checks.optional_array(op, "random_samples", samples, (*planes, rank))
    dtypes = [greatest_dtype(x), checks.INT64][: 2 if indices else 1]
    outputs = [Output(images.resized(x, lengths), dtype, contiguous=True) for dtype in dtypes]
    return Declaration(outputs, (op, x, kernels, samples, rng))


def fractional_by_ratio(
    op: str, input: Any, kernel_size: Any, output_size: Any, ratio: Any, indices: Any, samples: Any, rng: Any
) -> Declaration:
    x, rank = images.real(op, input), images.rank_of(op)
    if output_size is None:
        ratios = [] if ratio is None else [arguments.real(op, "output_ratio", each) for each in checks.listed(ratio)]
        if len(ratios) not in (1, rank) or not all(0 < each <= 1 for each in ratios):
            raise ValueError(f"{op}: give an output_size, or an output_ratio of 1 or {rank} numbers in (0, 1]")
        output_size = [int(size * each) for size, each in zip(x.shape[-rank:], ratios * rank, strict=False)]
    return fractional(op, x, kernel_size, output_size, samples, indices, rng)


def fractional_impl(*parts: Any) -> None:
    *outs, op, x, kernels, samples, rng = parts
    rank, dtype = len(kernels), checks.compute_dtype(checks.float_dtype(x))
    if not x.size:
        return
    if samples is None:
        samples = checks.generator_samples((*x.shape[:-rank], rank), checks.FLOAT64, rng)
    else:
        samples = samples.copy()  # which no other thread can change once it is checked
        checks.in_unit_interval(op, "random_samples", samples)
    columns = samples.reshape(-1, rank).astype(dtype)[:, :: -1 if rank == 2 else 1]  # ATen's order: W, H, but D, H, W
    windows = enumerate(zip(x.shape[-rank:], outs[0].shape[-rank:], kernels, strict=True))
    tables = [taps.fractional(*window, columns[:, axis, None]) for axis, window in windows]
    separable.apply(op, LOCATED if len(outs) == 2 else GREATEST, outs, x, tables, per_plane=True)
