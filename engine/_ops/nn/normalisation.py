"""Batch normalisation and its gradient: a pass for the sums of each channel, and an elementwise pass."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.nn import checks, images
from engine._ops.nn.checks import FLOAT64, DType

_PARTS = 16  # the sums are cut into about this many items, whatever the number of threads
_CHANNEL_BLOCK = 64  # channels of an item when they come last
_SCRATCH = 2 * 8 * (1024 + checks.WIDEST)  # two of the kernels' buffers of CHUNK values


def _moments(op: str, centres: np.ndarray, a: np.ndarray, b: np.ndarray | None = None) -> np.ndarray:
    """Per channel and in float64, the sum of a - centres[0], and of that times b - centres[1]. b is a by default."""
    channels, count = a.shape[1], a.size // a.shape[1]
    arrays = [images.flattened(each, each.ndim - 2) for each in ((a,) if b is None else (a, b))]
    pixels = arrays[0].shape[2]
    if pixels == 1 or all(images.is_channels_last(x, 1) and x.strides[0] == pixels * x.strides[2] for x in arrays):
        kernel, block = "statistics.interleaved_moments", _CHANNEL_BLOCK
        arrays = [each.transpose(0, 2, 1).reshape(count, channels) for each in arrays]
    else:
        kernel, block = "statistics.planar_moments", 1
    blocks = checks.ceiling(channels, block)
    parts = max(min(checks.ceiling(_PARTS, blocks), a.size // blocks // checks.GRAIN), 1)
    sums = np.zeros((2, parts, channels))
    checks.run(
        op,
        kernel,
        parts * blocks,
        a.size // (parts * blocks),
        (sums, centres, *arrays, None),
        (block,),
        scratch=_SCRATCH,
    )
    return sums[:, 0] if parts == 1 else sums.sum(axis=1)


def channel_sums(op: str, x: np.ndarray) -> np.ndarray:
    zeros = np.zeros((2, x.shape[1]))
    return _moments(op, zeros, x)[0] if x.size else zeros[0]


def _mean_and_variance(op: str, x: np.ndarray, dtype: DType) -> tuple[np.ndarray, np.ndarray]:
    """Sums about a channel's first value lose at most a factor of its length to cancellation. float64 has those
    digits to spare for a narrower result; otherwise a second pass goes about the mean."""
    mean, count = np.moveaxis(x, 1, -1)[(0,) * (x.ndim - 1)].astype(float), x.size // x.shape[1]
    for _ in range(2 if dtype == FLOAT64 else 1):
        centre = np.where(np.isfinite(mean), mean, 0)
        shift, squares = _moments(op, np.array([centre, centre]), x) / count
        mean = centre + shift
    return mean, np.maximum(squares - shift * shift, 0)


def _per_channel(x: np.ndarray, dtype: DType, *values: Any) -> list[np.ndarray]:
    shape, compute = (-1, *[1] * (x.ndim - 2)), checks.compute_dtype(dtype)
    return [np.asarray(each, compute).reshape(shape) for each in values]


def _normalise(out: np.ndarray, x: np.ndarray, mean: Any, invstd: Any, weight: Any, bias: Any) -> None:
    scale, shift = invstd if weight is None else invstd * weight.astype(float), 0 if bias is None else bias
    if out.dtype != FLOAT64:  # what the mean loses in float32 goes into the bias
        lost = (mean - np.asarray(mean, np.float32).astype(float)) * scale
        shift = shift - np.where(np.isfinite(lost), lost, 0)
    ops._normalise(x, *_per_channel(x, out.dtype, mean, scale, shift), out=out, dtype=out.dtype)


def _arrays(op: str, input: Any, **per_channel: Any) -> list[Any]:
    x = checks.real_array(op, "input", input)
    if x.ndim < 2:
        raise ValueError(f"{op}: input must have a batch and a channel dimension, but has shape {x.shape}")
    return [x, *(checks.optional_array(op, name, value, x.shape[1:2]) for name, value in per_channel.items())]


def _like(x: Any, dtype: DType) -> Output:
    return images.output(x, x.ndim - 2, x.shape, dtype, dense=False)


def _epsilon(op: str, eps: Any) -> float:
    if not arguments.real(op, "eps", eps) >= 0:
        raise ValueError(f"{op}: eps must not be negative, but is {eps}")
    return float(eps)


def _declare(
    op: str, input: Any, weight: Any, bias: Any, mean: Any, var: Any, training: Any, momentum: Any, eps: Any
) -> Declaration:
    x, weight, bias, *running = _arrays(op, input, weight=weight, bias=bias, running_mean=mean, running_var=var)
    if (mean is None) != (var is None) or (mean is None and not training):
        raise ValueError(f"{op}: give both running_mean and running_var or, in training only, neither")
    if training and mean is not None:
        checks.updated_array(op, "running_mean", mean, x.shape[1:2])
        checks.updated_array(op, "running_var", var, x.shape[1:2])
    dtype, rate = checks.float_dtype(x, weight, bias), arguments.real(op, "momentum", momentum)
    saved = Output((x.shape[1] if training else 0,), checks.compute_dtype(dtype))
    return Declaration(
        [_like(x, dtype), saved, saved], (op, x, weight, bias, running, bool(training), rate, _epsilon(op, eps))
    )


def native_batch_norm(*given: Any) -> Declaration:
    return _declare("native_batch_norm", *given)


def batch_norm(input: Any, mean: Any, var: Any, weight: Any, bias: Any, training: Any, *rest: Any) -> Declaration:
    declared = _declare("batch_norm", input, weight, bias, mean, var, training, *rest)
    shape = declared.outputs[0].shape
    if training and shape[0] * math.prod(shape[2:]) == 1:
        raise ValueError(f"batch_norm: training needs more than one value per channel, but input has shape {shape}")
    return declared._replace(outputs=declared.outputs[:1])


@np.errstate(all="ignore")
def impl(out: np.ndarray, *parts: Any) -> None:
    *saved, op, x, weight, bias, running, training, momentum, eps = parts
    if not x.size:
        for each in saved:
            each[...] = 0
        return
    mean, variance = _mean_and_variance(op, x, out.dtype) if training else (each.astype(float) for each in running)
    invstd = 1 / np.sqrt(variance + eps)
    _normalise(out, x, mean, invstd, weight, bias)
    if training and saved:
        saved[0][...], saved[1][...] = mean, invstd
    if training and running[0] is not None:
        count = x.size // x.shape[1]
        for average, value in zip(running, (mean, variance * count / (count - 1)), strict=True):
            average[...] = (1 - momentum) * average.astype(float) + momentum * value


def batch_norm_elemt(input: Any, weight: Any, bias: Any, mean: Any, invstd: Any, eps: Any) -> Declaration:
    op = "batch_norm_elemt"
    x, mean, invstd, weight, bias = _arrays(op, input, mean=mean, invstd=invstd, weight=weight, bias=bias)
    if mean is None or invstd is None:
        raise TypeError(f"{op}: mean and invstd must be arrays, not None")
    return Declaration([_like(x, checks.float_dtype(x, weight, bias))], (x, mean, invstd, weight, bias))


@np.errstate(all="ignore")
def elemt_impl(out: np.ndarray, x: np.ndarray, mean: np.ndarray, invstd: np.ndarray, weight: Any, bias: Any) -> None:
    if x.size:
        _normalise(out, x, mean, invstd.astype(float), weight, bias)


def native_batch_norm_backward(grad_out: Any, input: Any, weight: Any, *rest: Any) -> Declaration:
    op, (running_mean, running_var, mean, invstd, train, eps, output_mask) = "native_batch_norm_backward", rest
    given = (
        {"save_mean": mean, "save_invstd": invstd}
        if train
        else {"running_mean": running_mean, "running_var": running_var}
    )
    x, weight, mean, spread = _arrays(op, input, weight=weight, **given)
    if mean is None or spread is None:
        raise ValueError(f"{op}: with train={bool(train)} it needs {' and '.join(given)}")
    gradient, (mask, pack) = checks.real_array(op, "grad_out", grad_out, x.shape), checks.wanted(op, output_mask)
    dtype = checks.float_dtype(gradient, x, weight)
    outputs = itertools.compress([_like(x, dtype), Output(x.shape[1:2], dtype), Output(x.shape[1:2], dtype)], mask)
    return Declaration(
        list(outputs), (op, pack, gradient, x, weight, mean, spread, bool(train), _epsilon(op, eps)), pack=pack
    )


@np.errstate(all="ignore")
def backward(*parts: Any) -> None:
    *outs, op, pack, gradient, x, weight, mean, spread, training, eps = parts
    if not x.size:
        for out in outs:
            out[...] = 0
        return
    of_input, of_weight, of_bias = pack(*outs)
    mean, invstd = mean.astype(float), spread.astype(float) if training else 1 / np.sqrt(spread.astype(float) + eps)
    total, product = _moments(op, np.array([np.zeros(len(mean)), mean]), gradient, x)
    if of_weight is not None:
        of_weight[...] = product * invstd
    if of_bias is not None:
        of_bias[...] = total
    if of_input is not None and training:
        count, scale = x.size // x.shape[1], invstd if weight is None else invstd * weight.astype(float)
        terms = _per_channel(x, of_input.dtype, mean, total / count, product * invstd * invstd / count, scale)
        ops._normalise_backward(gradient, x, *terms, out=of_input, dtype=of_input.dtype)
    elif of_input is not None:
        _normalise(of_input, gradient, 0, invstd, weight, None)
