"""Compute batch normalisation and its gradient: a pass for the sums of each channel, and an elementwise pass."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._generated.nn_parameters import CHUNK, WIDEST, Moments, Normalisation
from engine._ops.nn import checks, images
from engine._ops.nn.checks import FLOAT64, DType

_PARTS = 16  # the sums are cut into about this many items, whatever the number of threads
_CHANNEL_BLOCK = 64  # channels of an item when they come last
_CHANNEL_COST = 32  # of finding a channel's terms, in elements


def _moments(op: str, centres: np.ndarray, a: np.ndarray, b: np.ndarray | None = None) -> np.ndarray:
    """Sum a and a * (b - centres) or, without b, a - centres and its square, into float64 of (2, parts, C)."""
    channels, count = a.shape[1], a.size // a.shape[1]
    arrays = [images.flattened(each, each.ndim - 2) for each in ((a,) if b is None else (a, b))]
    pixels = arrays[0].shape[2]
    last = pixels == 1 or all(images.is_channels_last(x, 1) and x.strides[0] == pixels * x.strides[2] for x in arrays)
    kernel, block = ("statistics.interleaved_moments", _CHANNEL_BLOCK) if last else ("statistics.planar_moments", 1)
    blocks = checks.ceiling(channels, block)
    parts = max(min(checks.ceiling(_PARTS, blocks), a.size // blocks // checks.GRAIN), 1)
    sums, items, scratch = planning.empty((2, parts, channels), FLOAT64), parts * blocks, 2 * 8 * (CHUNK + WIDEST)
    if last:
        sums[...], arrays = 0, [each.transpose(0, 2, 1).reshape(count, channels) for each in arrays]
    checks.run(op, kernel, items, a.size // items, (sums, centres, *arrays, None), Moments(block), scratch)
    return sums


def channel_sums(op: str, x: np.ndarray) -> Any:
    return ops.sum(_moments(op, planning.constant(np.zeros(x.shape[1])), x)[0], 0) if x.size else 0


def _terms(op: str, out: np.ndarray, inputs: tuple[Any, ...], given: Normalisation) -> tuple[np.ndarray, np.ndarray]:
    """Return the terms and the statistics of each channel. The kernel `channel_terms` describes them and `inputs`."""
    channels = out.shape[1]
    made = planning.empty((3, channels), checks.compute_dtype(out.dtype)), planning.empty((4, channels), FLOAT64)
    checks.run(op, "statistics.channel_terms", channels, _CHANNEL_COST, (*made, *inputs, None), given)
    return made


def _by_channel(kernel: Any, out: np.ndarray, terms: np.ndarray, *arrays: np.ndarray) -> None:
    shaped = terms.reshape(*terms.shape, *[1] * (out.ndim - 2))
    kernel(*arrays, *[shaped[row] for row in range(len(terms))], out=out, dtype=out.dtype)


def _arrays(op: str, input: Any, **per_channel: Any) -> list[Any]:
    """Check the input and the arrays with a value per channel. As in ATen, an empty vector goes with any channels."""
    x = checks.real_array(op, "input", input)
    if x.ndim < 2 and x.size:
        raise ValueError(f"{op}: input must have a batch and a channel dimension, but has shape {x.shape}")
    return [x, *(checks.optional_array(op, name, value, x.shape[1:2] or None) for name, value in per_channel.items())]


def _channels(x: Any, *per_channel: Any) -> int:
    return int(x.shape[1] if x.ndim > 1 else next((each.size for each in per_channel if each is not None), 0))


def _like(x: Any, dtype: DType) -> Output:
    return images.output(x, x.ndim - 2, x.shape, dtype, contiguous=False)


def _epsilon(op: str, eps: Any) -> float:
    if not arguments.real(op, "eps", eps) >= 0:
        raise ValueError(f"{op}: eps must not be negative, but is {eps}")
    return float(eps)


def native_batch_norm(
    op: str, input: Any, weight: Any, bias: Any, mean: Any, var: Any, training: Any, momentum: Any, eps: Any
) -> Declaration:
    x, weight, bias, *running = _arrays(op, input, weight=weight, bias=bias, running_mean=mean, running_var=var)
    if (mean is None) != (var is None) or (mean is None and not training):
        raise ValueError(f"{op}: give both running_mean and running_var or, in training only, neither")
    if training and mean is not None:
        checks.updated_array(op, "running_mean", mean)
        checks.updated_array(op, "running_var", var)
    dtype, count = checks.float_dtype(x, weight, bias), x.shape[0] * math.prod(x.shape[2:])
    given = Normalisation(count, False, _epsilon(op, eps), arguments.real(op, "momentum", momentum))
    saved = Output((_channels(x, weight, bias, *running) if training else 0,), checks.compute_dtype(dtype))
    return Declaration([_like(x, dtype), saved, saved], (op, x, *running, weight, bias, bool(training), given))


def batch_norm(
    op: str, input: Any, mean: Any, var: Any, weight: Any, bias: Any, training: Any, *rest: Any
) -> Declaration:
    declared = native_batch_norm(op, input, weight, bias, mean, var, training, *rest)
    shape, given = declared.outputs[0].shape, declared.arguments[-1]
    if training and given.count == 1:
        raise ValueError(f"batch_norm: training needs more than one value per channel, but input has shape {shape}")
    return declared._replace(outputs=declared.outputs[:1])


def batch_norm_elemt(op: str, input: Any, weight: Any, bias: Any, mean: Any, invstd: Any, eps: Any) -> Declaration:
    x, mean, invstd, weight, bias = _arrays(op, input, mean=mean, invstd=invstd, weight=weight, bias=bias)
    if mean is None or invstd is None:
        raise TypeError(f"{op}: mean and invstd must be arrays, not None")
    out = _like(x, checks.float_dtype(x, weight, bias))
    return Declaration([out], (op, x, mean, invstd, weight, bias, False, Normalisation(0, True, 0, 0)))


def _mend_statistics(op: str, out: Any, terms: Any, statistics: Any, x: Any, inputs: Any, given: Normalisation) -> None:
    """Replace the terms and statistics of channels whose variance is out of range, though their deviation is not."""
    axes, (mean, var, *affine), rate = (0, *range(2, x.ndim)), inputs, np.float64(given.momentum)
    with np.errstate(all="ignore"):
        centre, deviation = ops.mean(x, axes, FLOAT64), ops.std(x, axes, FLOAT64)
        rows = [centre, 1 / np.hypot(deviation, math.sqrt(given.eps)), centre, deviation**2 * given.count]
        if mean is not None:
            rows[2:] = (1 - rate) * mean + rate * centre, (1 - rate) * var + rate * rows[3] / (given.count - 1)
        np.copyto(statistics, rows, where=np.isfinite(deviation) & ~(abs(np.log2(statistics[1])) < 450))
        terms[...] = _terms(op, out, (*statistics[:2], *affine, None), Normalisation(0, True, 0, 0))[0]


@checks.quietly
def impl(out: np.ndarray, *parts: Any) -> None:
    *saved, op, x, mean, spread, weight, bias, training, given = parts
    if not x.size:
        for each in saved:
            each[...] = 0
        return
    if not training:
        _by_channel(ops._normalise, out, _terms(op, out, (mean, spread, weight, bias, None), given)[0], x)
        return
    # Sums about a channel's first value lose at most a factor of its length to cancellation. float64 has those digits
    # to spare for a narrower result; otherwise a second pass goes about the mean.
    guess = x[(0, slice(None), *[0] * (x.ndim - 2))].astype(FLOAT64)
    for _ in range(2 if out.dtype == FLOAT64 else 1):
        centres = ops.where(ops.isfinite(guess), guess, 0.0)
        terms, statistics = _terms(op, out, (mean, spread, weight, bias, _moments(op, centres, x), centres), given)
        guess = statistics[0]
    if out.dtype == FLOAT64:  # an overflow gives 0 or NaN, and an underflow shows only beside a tiny eps
        inputs, least = (mean, spread, weight, bias), ops.min(statistics[1])
        fits = least > 0 if given.eps > 2.0**-900 else (least > 0) & (ops.max(statistics[1]) < 2.0**450)
        planning.call_if(ops.logical_not(fits), _mend_statistics, op, out, terms, statistics, x, inputs, given)
    _by_channel(ops._normalise, out, terms, x)
    for row, array in enumerate([*(saved or (None, None)), mean, spread]):
        if array is not None:
            array[...] = statistics[row]


def native_batch_norm_backward(op: str, grad_out: Any, input: Any, weight: Any, *rest: Any) -> Declaration:
    *statistics, train, eps, output_mask = rest
    names = ("save_mean", "save_invstd") if train else ("running_mean", "running_var")
    given = dict(zip(names, statistics[2:] if train else statistics[:2], strict=True))
    x, weight, mean, spread = _arrays(op, input, weight=weight, **given)
    if mean is None or spread is None:
        raise ValueError(f"{op}: with train={bool(train)} it needs {' and '.join(names)}")
    gradient = checks.real_array(op, "grad_out", grad_out, x.shape)
    dtype, settings = checks.float_dtype(gradient, x, weight), Normalisation(0, bool(train), _epsilon(op, eps), 0)
    outputs = [_like(x, dtype), *[Output((_channels(x, mean),), dtype)] * 2]
    return checks.declare_gradients(op, output_mask, outputs, op, gradient, x, weight, mean, spread, settings)


@checks.quietly
def backward(*parts: Any) -> None:
    of_input, of_weight, of_bias, op, gradient, x, weight, mean, spread, given = checks.with_absent_gradients(parts)
    if not x.size:
        for out in parts[: sum(parts[-1])]:
            out[...] = 0
        return
    scaling, statistics = _terms(op, x if of_input is None else of_input, (None, spread, weight, None, None), given)
    sums = ops.sum(_moments(op, arguments.contiguous(mean, FLOAT64), gradient, x), 1)
    total, product, count = sums[0], sums[1] * statistics[1], x.size // x.shape[1]
    if of_weight is not None:
        of_weight[...] = product
    if of_bias is not None:
        of_bias[...] = total
    if of_input is not None and given.has_invstd:  # in training, the statistics depend on the input too
        terms = planning.empty((4, x.shape[1]), scaling.dtype)
        terms[0], terms[1], terms[2], terms[3] = mean, total / count, product * statistics[1] / count, scaling[1]
        _by_channel(ops._normalise_backward, of_input, terms, gradient, x)
    elif of_input is not None:
        _by_channel(ops._normalise, of_input, scaling, gradient)
