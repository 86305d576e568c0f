"""Compute the norms that take their statistics from each sample alone, and their gradients.

Layer, RMS and group norms all see the input as (samples, groups, channels, pixels). Statistics are taken over the last
two axes, and the weight and the bias vary along the middle two.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.registry import lookup, ops
from engine._dispatch.structured import Declaration, Output
from engine._generated.transformer_parameters import RowNorm
from engine._ops.nn import checks, images
from engine._ops.nn.checks import FLOAT64, Sizes


def _layers(op: str, x: Any, normalized_shape: Any) -> tuple[Sizes, Sizes, Sizes]:
    """Return the four sizes of a layer or RMS norm, the shape of its weight, and that of its statistics."""
    last = tuple(arguments.integer(op, "normalized_shape", each) for each in checks.listed(normalized_shape))
    if not last or x.shape[-len(last) :] != last:
        raise ValueError(f"{op}: normalized_shape {last} must be one or more of the last sizes of input {x.shape}")
    first = x.shape[: -len(last)]
    return (math.prod(first), 1, math.prod(last), 1), last, (*first, *[1] * len(last))


def _groups(op: str, x: Any, num_groups: Any, stated: tuple[Any, ...] = ()) -> Sizes:
    """Return the four sizes of a group norm. ATen's callers also state the input's N, C and HxW."""
    (groups,) = checks.integers(op, "num_groups", num_groups, 1)
    if x.ndim < 2 or x.shape[1] % groups:
        raise ValueError(f"{op}: input must be (N, C, ...) with C a multiple of {groups} groups, but is {x.shape}")
    sizes = (*x.shape[:2], math.prod(x.shape[2:]))
    if stated and tuple(arguments.integer(op, "each of N, C and HxW", each) for each in stated) != sizes:
        raise ValueError(f"{op}: N, C and HxW are {stated}, but input has shape {x.shape}")
    return sizes[0], groups, sizes[1] // groups, sizes[2]


def layer_norm(op: str, input: Any, normalized_shape: Any, weight: Any, bias: Any, eps: Any) -> Declaration:
    x, is_centred = checks.real_array(op, "input", input), "rms" not in op
    sizes, affine, statistics = _layers(op, x, normalized_shape)
    weight, bias = checks.optional_array(op, "weight", weight, affine), checks.optional_array(op, "bias", bias, affine)
    dtype = checks.float_dtype(x, weight, bias)
    saved = Output(statistics, checks.compute_dtype(dtype))
    given = RowNorm(
        is_centred, arguments.real(op, "eps", np.finfo(saved.dtype).eps if eps is None and not is_centred else eps)
    )
    outputs = [Output(x.shape, dtype, contiguous=True), *[saved] * (2 * ("native" in op) + ("fused" in op))]
    return Declaration(outputs, (op, x, weight, bias, sizes, given))


def rms_norm(op: str, input: Any, normalized_shape: Any, weight: Any, eps: Any) -> Declaration:
    return layer_norm(op, input, normalized_shape, weight, None, eps)


def group_norm(op: str, input: Any, num_groups: Any, weight: Any, bias: Any, eps: Any) -> Declaration:
    x = checks.real_array(op, "input", input)
    sizes, affine = _groups(op, x, num_groups), x.shape[1:2]
    weight, bias = checks.optional_array(op, "weight", weight, affine), checks.optional_array(op, "bias", bias, affine)
    out = images.output(x, x.ndim - 2, x.shape, checks.float_dtype(x, weight, bias))
    return Declaration([out], (op, x, weight, bias, sizes, RowNorm(True, arguments.real(op, "eps", eps))))


def native_group_norm(op: str, input: Any, weight: Any, bias: Any, *rest: Any) -> Declaration:
    *stated, group, eps = rest
    sizes = _groups(op, checks.real_array(op, "input", input), group, tuple(stated))
    declared = group_norm(op, input, group, weight, bias, eps)
    saved = Output(sizes[:2], checks.compute_dtype(declared.outputs[0].dtype))
    return declared._replace(outputs=[*declared.outputs, saved, saved])


@checks.quietly
def impl(out: np.ndarray, *parts: Any) -> None:
    *saved, op, x, weight, bias, sizes, given = parts
    if not x.size:
        for each, value in zip(saved[::-1], (np.nan, 0), strict=False):  # as in ATen
            each[...] = value
        return
    dtype, rows = checks.compute_dtype(out.dtype), sizes[0] * sizes[1]
    result, statistics = checks.contiguous_result(out, dtype), planning.empty((2, rows), FLOAT64) if saved else None
    x, weight, bias = (arguments.contiguous(each, dtype) for each in (x, weight, bias))
    checks.run(
        op, "row_norms.normalise", rows, x.size // rows, (result, statistics, x.reshape(sizes), weight, bias), given
    )
    if result is not out:
        out[...] = result
    if statistics is not None:
        for row, each in enumerate(saved, 2 - len(saved)):
            each[...] = statistics[row].reshape(each.shape)


def _declare_backward(op: str, x: Any, shapes: tuple[Sizes, ...], output_mask: Any, *given: Any) -> Declaration:
    (sizes, affine, statistics), (grad_out, mean, rstd, weight) = shapes, given
    gradient = checks.real_array(op, "grad_out", grad_out, x.shape)
    mean = None if "rms" in op else checks.real_array(op, "mean", mean, statistics)
    rstd, weight = checks.real_array(op, "rstd", rstd, statistics), checks.optional_array(op, "weight", weight, affine)
    dtype = checks.float_dtype(gradient, x, weight)
    outputs = [Output(shape, dtype) for shape in (x.shape, affine, affine)]
    return checks.declare_gradients(op, output_mask, outputs, gradient, x, mean, rstd, weight, sizes)


def layer_norm_backward(op: str, grad_out: Any, input: Any, normalized_shape: Any, *rest: Any) -> Declaration:
    x, (mean, rstd, weight, bias, output_mask) = checks.real_array(op, "input", input), rest
    shapes = _layers(op, x, normalized_shape)
    checks.optional_array(op, "bias", bias, shapes[1])
    return _declare_backward(op, x, shapes, output_mask, grad_out, mean, rstd, weight)


def rms_norm_backward(op: str, grad_out: Any, input: Any, normalized_shape: Any, *rest: Any) -> Declaration:
    rstd, weight, output_mask = rest
    if len(mask := checks.listed(output_mask)) != 2:
        raise ValueError(f"{op}: output_mask must have 2 entries, not {len(mask)}")
    declared = layer_norm_backward(op, grad_out, input, normalized_shape, None, rstd, weight, None, [*mask, False])
    return declared._replace(pack=lambda *made: checks.with_absent_gradients((*made, mask)))


def group_norm_backward(op: str, grad_out: Any, input: Any, *rest: Any) -> Declaration:
    mean, rstd, weight, *stated, group, output_mask = rest
    x = checks.real_array(op, "input", input)
    sizes = _groups(op, x, group, tuple(stated))
    return _declare_backward(op, x, (sizes, x.shape[1:2], sizes[:2]), output_mask, grad_out, mean, rstd, weight)


@checks.quietly
def backward(*parts: Any) -> None:
    of_input, of_weight, of_bias, gradient, x, mean, rstd, weight, sizes = checks.with_absent_gradients(parts)
    if not x.size:
        for out in parts[: sum(parts[-1])]:
            out[...] = 0
        return
    dtype, per_row = checks.compute_dtype(checks.float_dtype(gradient, x, weight)), (*sizes[:2], 1, 1)
    gradient, x = (arguments.contiguous(each, dtype).reshape(sizes) for each in (gradient, x))
    rstd, unit, terms = rstd.reshape(per_row), planning.empty(sizes, dtype), planning.empty(sizes, dtype)
    ops.multiply(x if mean is None else ops.subtract(x, mean.reshape(per_row), out=unit), rstd, out=unit)
    ops.multiply(gradient, unit, out=terms)
    for out, summed in ((of_weight, terms), (of_bias, gradient)):
        if out is not None:
            out[...] = ops.sum(summed, (0, 3)).reshape(out.shape)
    if of_input is None:
        return
    if weight is not None:
        gradient = ops.multiply(gradient, weight.reshape(*sizes[1:3], 1), dtype=dtype)
        ops.multiply(gradient, unit, out=terms)
    ops.subtract(gradient, ops.multiply(unit, ops.mean(terms, (2, 3), keepdims=True), out=unit), out=terms)
    if mean is not None:
        ops.subtract(terms, ops.mean(gradient, (2, 3), keepdims=True), out=terms)
    of_input[...] = ops.multiply(terms, rstd, out=terms).reshape(of_input.shape)


def normalize(op: str, input: Any, p: Any, dim: Any, eps: Any) -> Declaration:
    x = checks.real_array(op, "input", input)
    given = arguments.real(op, "p", p), arguments.axes(op, dim, x.ndim or 1), arguments.real(op, "eps", eps)
    return Declaration([Output(x.shape, checks.float_dtype(x))], (x, *given))


@checks.quietly
def normalize_impl(out: np.ndarray, x: np.ndarray, p: float, axes: Sizes, eps: float) -> None:
    if x.size:
        dtype = checks.compute_dtype(out.dtype)
        x, out = (x, out) if x.ndim else (x[None], out[None])
        x = x if x.dtype == dtype else x.astype(dtype)
        norms = lookup("linalg.vector_norm")(x, axis=axes or None, keepdims=True, ord=p)
        ops.divide(x, ops.maximum(norms, eps), out=out, casting="unsafe")
