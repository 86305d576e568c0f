"""Declare the convolutions, plain and transposed, `linear`, and their gradients, with ATen's many overloads."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.linalg.multiplying import multiply
from engine._ops.nn import checks, correlation, images, normalisation
from engine._ops.nn.checks import Sizes
from engine._ops.nn.tiling import POINTWISE, Window


@dataclass(slots=True)
class Layer:
    op: str
    rank: int
    window: Window
    groups: int
    transposed: bool
    shape: Sizes  # of the result

    def images(self, *arrays: np.ndarray) -> list[np.ndarray]:
        return [images.in_five_dimensions(array, self.rank) for array in arrays]

    def grouped(self, weight: np.ndarray) -> np.ndarray:
        (whole,) = self.images(weight)
        return whole.reshape(self.groups, len(whole) // self.groups, *whole.shape[1:])


def _paddings(op: str, padding: Any, reaches: list[int], strides: Sizes) -> tuple[Sizes, Sizes]:
    """Return what goes before each axis, and on both of its sides together."""
    if not isinstance(padding, str):
        before = checks.integers(op, "padding", padding, len(strides), 0)
        return before, tuple(2 * each for each in before)
    if arguments.choice(op, "padding", padding, ("valid", "same")) == "valid":
        return (0,) * len(strides), (0,) * len(strides)
    if max(strides) > 1:
        raise ValueError(f"{op}: padding 'same' needs a stride of 1, not {strides}")
    return tuple(reach // 2 for reach in reaches), tuple(reaches)


def _layer(
    op: str, x: Any, w: Any, stride: Any, padding: Any, dilation: Any, transposed: Any, output_padding: Any, groups: Any
) -> Layer:
    rank, (groups,) = w.ndim - 2, checks.integers(op, "groups", groups, 1)
    if not 1 <= rank <= 3 or 0 in w.shape[2:]:
        raise ValueError(f"{op}: weight must have 3 to 5 dimensions and at least one tap, but has shape {w.shape}")
    sizes = images.check(op, x, rank).shape[-rank:]
    inputs, outputs = (len(w), w.shape[1] * groups) if transposed else (w.shape[1] * groups, len(w))
    if len(w) % groups or x.shape[-rank - 1] != inputs:
        raise ValueError(f"{op}: a weight of shape {w.shape} in {groups} groups does not fit an input of {x.shape}")
    strides, dilations = checks.integers(op, "stride", stride, rank), checks.integers(op, "dilation", dilation, rank)
    reaches = [d * (k - 1) for d, k in zip(dilations, w.shape[2:], strict=True)]
    if transposed:
        padding = checks.integers(op, "padding", padding, rank, 0)
        extra = checks.integers(op, "output_padding", output_padding, rank, 0)
        if any(e >= max(s, d) for e, s, d in zip(extra, strides, dilations, strict=True)):
            raise ValueError(f"{op}: output_padding {extra} must be below the stride {strides} or the dilation")
    before, both = _paddings(op, padding, reaches, strides)
    axes = list(zip(sizes, reaches, strides, both, strict=True))
    if transposed:
        lengths = [(n - 1) * s + reach + 1 - p + e for (n, reach, s, p), e in zip(axes, extra, strict=True)]
    else:
        lengths = [(n + p - reach - 1) // s + 1 for n, reach, s, p in axes]
    if min(lengths) < 1:
        raise ValueError(
            f"{op}: a kernel of {w.shape[2:]} with dilation {dilations} and padding {before} leaves no output from an "
            f"input of {x.shape}"
        )
    ones, zeros = (1,) * (3 - rank), (0,) * (3 - rank)
    shape = (*x.shape[: -rank - 1], outputs, *lengths)
    return Layer(op, rank, Window(ones + strides, ones + dilations, zeros + before), groups, bool(transposed), shape)


def convolution(op: str, input: Any, weight: Any, bias: Any, *options: Any) -> Declaration:
    x, w = checks.real_array(op, "input", input), checks.real_array(op, "weight", weight)
    if op != "convolution" and w.ndim != (rank := images.rank_of(op)) + 2:
        raise ValueError(f"{op}: weight must have {rank + 2} dimensions, but has shape {w.shape}")
    layer = _layer(op, x, w, *options)
    bias = checks.optional_array(op, "bias", bias, (layer.shape[-layer.rank - 1],))
    out = images.output(x, layer.rank, layer.shape, checks.float_dtype(x, w, bias), contiguous=False)
    return Declaration([out], (layer, x, w, bias))


def impl(out: np.ndarray, *parts: Any) -> None:
    *_buffers, layer, x, w, bias = parts
    product = correlation.correlate_transposed if layer.transposed else correlation.correlate
    result, source = layer.images(out, x)
    product(layer.op, result, source, layer.grouped(w), bias, layer.window)


def conv(op: str, input: Any, weight: Any, bias: Any, *options: Any) -> Declaration:
    stride, padding, dilation, groups = options
    return convolution(op, input, weight, bias, stride, padding, dilation, False, 0, groups)


def conv_transpose(op: str, input: Any, weight: Any, bias: Any, *options: Any) -> Declaration:
    stride, padding, output_padding, groups, dilation = options
    return convolution(op, input, weight, bias, stride, padding, dilation, True, output_padding, groups)


def with_kernel_size(op: str, input: Any, weight: Any, kernel_size: Any, bias: Any, *options: Any) -> Declaration:
    """Declare one of ATen's older overloads, which repeat the kernel's size and take only some of the options."""
    (stride, padding, *more), rank, transposed = options, images.rank_of(op), "transpose" in op
    groups = images.real(op, input).shape[-rank - 1] if "depthwise" in op else 1
    dilation, extra = more[-1] if more else 1, more[0] if transposed else 0
    (out,), given, *_ = convolution(op, input, weight, bias, stride, padding, dilation, transposed, extra, groups)
    if checks.integers(op, "kernel_size", kernel_size, rank) != given[2].shape[2:]:
        raise ValueError(f"{op}: kernel_size {kernel_size} is not that of a weight of shape {given[2].shape}")
    buffers = [Output((0,), out.dtype)] * 2 if op == "thnn_conv2d_forward" else []  # ATen kept the im2col matrix there
    return Declaration([out, *buffers], given)


def gradients(op: str, grad_output: Any, input: Any, weight: Any, bias_sizes: Any, *options: Any) -> Declaration:
    x, w = checks.real_array(op, "input", input), checks.real_array(op, "weight", weight)
    layer = _layer(op, x, w, *options[:-1])
    gradient = checks.real_array(op, "grad_output", grad_output, layer.shape)
    dtype = checks.float_dtype(gradient, x, w)
    outputs = [
        images.output(x, layer.rank, x.shape, dtype, contiguous=False),
        Output(w.shape, dtype, contiguous=True),
        Output((layer.shape[-layer.rank - 1],), dtype),
    ]
    return checks.declare_gradients(op, options[-1], outputs, layer, gradient, x, w)


@checks.quietly
def backward(*parts: Any) -> None:
    of_input, of_weight, of_bias, layer, gradient, x, w = checks.with_absent_gradients(parts)
    gradient, x = layer.images(gradient, x)
    if of_input is not None:
        product = correlation.correlate if layer.transposed else correlation.correlate_transposed
        product(layer.op, layer.images(of_input)[0], gradient, layer.grouped(w), None, layer.window)
    if of_weight is not None:
        result, source = (x, gradient) if layer.transposed else (gradient, x)
        correlation.weights_gradient(layer.op, layer.grouped(of_weight), result, source, layer.window)
    if of_bias is not None:
        ops.copyto(of_bias, normalisation.channel_sums(layer.op, gradient), "unsafe")


def _linear_arrays(op: str, input: Any, weight: Any) -> tuple[Any, Any, Sizes]:
    x, w = checks.real_array(op, "input", input), checks.real_array(op, "weight", weight)
    if not x.ndim or w.ndim not in (1, 2) or x.shape[-1] != w.shape[-1]:
        raise ValueError(f"{op}: a weight of shape {w.shape} does not fit an input of {x.shape}")
    return x, w, (*x.shape[:-1], *w.shape[:-1])


def linear(input: Any, weight: Any, bias: Any) -> Declaration:
    x, w, shape = _linear_arrays("linear", input, weight)
    bias = checks.optional_array("linear", "bias", bias, None)
    arguments.check_broadcast("linear", "bias", () if bias is None else bias.shape, shape)
    return Declaration([Output(shape, checks.float_dtype(x, w, bias), contiguous=True)], (x, w, bias))


def linear_backward(op: str, self: Any, grad_output: Any, weight: Any, output_mask: Any) -> Declaration:
    x, w, shape = _linear_arrays(op, self, weight)
    gradient = checks.real_array(op, "grad_output", grad_output, shape)
    dtype = checks.float_dtype(gradient, x, w)
    outputs = [Output(each, dtype, contiguous=True) for each in (x.shape, w.shape, w.shape[:-1])]
    return checks.declare_gradients(op, output_mask, outputs, gradient, x, w)


def _as_signal(array: Any, x: np.ndarray, channels: int) -> Any:
    """View an array as a signal with a sample per row of `x`, along which `linear` is a convolution of one tap."""
    return None if array is None else array.reshape(math.prod(x.shape[:-1]), channels).T


def _as_filters(w: Any) -> Any:
    return None if w is None else w[..., None] if w.ndim == 2 else w[None, :, None]


@checks.quietly
def linear_impl(out: np.ndarray, x: np.ndarray, w: np.ndarray, bias: Any) -> None:
    rows, matrix = math.prod(x.shape[:-1]), w if w.ndim == 2 else w[None]
    shape = (rows, len(matrix))
    addend = None if bias is None else np.broadcast_to(bias, out.shape).reshape(shape)
    multiply("linear", out.reshape(shape), x.reshape(rows, x.shape[-1]), matrix.T, addend, 1, int(bias is not None))


def linear_backward_impl(*parts: Any) -> None:
    of_input, of_weight, of_bias, gradient, x, w = checks.with_absent_gradients(parts)
    filters = _as_filters(w)
    of_bias = None if of_bias is None else of_bias.reshape(len(filters))
    wanted = _as_signal(of_input, x, x.shape[-1]), _as_filters(of_weight), of_bias
    signals = _as_signal(gradient, x, len(filters)), _as_signal(x, x, x.shape[-1])
    backward(*wanted, Layer("linear_backward", 1, POINTWISE, 1, False, ()), *signals, filters, [True] * 3)
