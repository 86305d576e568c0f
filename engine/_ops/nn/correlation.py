"""Compute the three products of a convolution. Arrays are (N, C, D, H, W), weights (groups, filters, C, D, H, W)."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from engine._core import allocator, arguments, planning
from engine._core.registry import ops
from engine._generated.nn_parameters import WIDEST
from engine._ops.nn import checks, tiling
from engine._ops.nn.checks import DType, Sizes, ceiling
from engine._ops.nn.tiling import Problem, Schedule, Window


def _problem(result: np.ndarray, x: np.ndarray, weights: np.ndarray, window: Window, dtype: DType) -> Problem:
    (groups, filters, channels), kernel = weights.shape[:3], weights.shape[3:]
    last = x.strides[1] == x.itemsize
    return Problem(len(x), x.shape[2:], result.shape[2:], groups, filters, channels, kernel, window, dtype, last)


def _with_room(shape: Sizes, dtype: DType) -> np.ndarray:
    """Return an array whose last axis is lengthened as a tile's is, with zeros in the added part."""
    whole = (*shape[:-1], tiling.spaced(shape[-1], dtype) // dtype.itemsize)
    size = max(math.prod(whole), allocator.PAGE_ALIGNED_BYTES // dtype.itemsize)  # so that lines start on cache lines
    padded = planning.empty((size,), dtype)[: math.prod(whole)].reshape(whole)
    padded[..., shape[-1] :] = 0
    return padded


def _by_rows(weights: np.ndarray, last: bool = False) -> np.ndarray:
    """Return a view with the filters last, and the other axes in the order of the rows of the im2col matrix."""
    return weights.transpose(0, 3, 4, 5, 2, 1) if last else weights.transpose(0, 2, 3, 4, 5, 1)


def _depthwise(op: str, out: np.ndarray, x: np.ndarray, weights: np.ndarray, bias: Any, schedule: Schedule) -> None:
    (groups, filters), lanes = weights.shape[:2], schedule.lanes
    table = planning.empty((ceiling(groups, lanes) * lanes, math.prod(weights.shape[3:]) + 1), bias.dtype)
    if groups % lanes:
        table[groups:] = 0
    for index in range(filters):
        table[:groups, :-1], table[:groups, -1] = weights[:, index].reshape(groups, -1), bias[index::filters]
        by_block = table.reshape(-1, lanes, table.shape[1]).transpose(0, 2, 1)
        schedule.run(op, out[:, index::filters], x, arguments.contiguous(by_block, bias.dtype))


def correlate(op: str, out: np.ndarray, x: np.ndarray, weights: np.ndarray, bias: Any, window: Window) -> None:
    """Correlate `x` with the weights. `out` may have any strides, and its shape says how many positions there are."""
    if not out.size:
        return
    dtype, (groups, filters) = checks.compute_dtype(out.dtype), weights.shape[:2]
    bias = planning.constant(np.zeros(groups * filters, dtype)) if bias is None else arguments.contiguous(bias, dtype)
    schedule, rows = tiling.forward(_problem(out, x, weights, window, dtype)), math.prod(weights.shape[2:])
    if schedule.kernel == "depthwise":
        _depthwise(op, out, x, weights, bias, schedule)
    elif schedule.kernel == "by_filters":
        ordered = _by_rows(weights)
        matrices = _with_room(ordered.shape, dtype)
        ops.copyto(matrices[..., :filters], ordered, "unsafe")
        schedule.run(op, out, x, matrices.reshape(groups, rows, -1), bias)
    else:
        schedule.run(op, out, x, arguments.contiguous(weights, dtype).reshape(groups, filters, rows), bias)


def _phases(size: int, kernel: int, stride: int, dilation: int, padding: int) -> list[tuple[slice, slice, int, int]]:
    """List each phase that meets a tap: its outputs, its taps from the last one back, their dilation and padding."""
    period, phases = stride // math.gcd(stride, dilation), []
    for last in range(max(kernel - period, 0), kernel):
        shift, phase = divmod(last * dilation - padding, stride)
        if phase < size:
            phases.append((slice(phase, None, stride), slice(last, None, -period), dilation * period // stride, shift))
    return phases


def correlate_transposed(
    op: str, out: np.ndarray, x: np.ndarray, weights: np.ndarray, bias: Any, window: Window
) -> None:
    """Apply the adjoint of `correlate`. Outputs whose indices agree modulo the stride meet the same taps, so each
    phase is a plain correlation with those taps reversed: no product with a zero is made, and nothing is scattered."""
    choices = [_phases(*axis) for axis in zip(out.shape[2:], weights.shape[3:], *window, strict=True)]
    if any(len(phases) < min(s, size) for phases, s, size in zip(choices, window.stride, out.shape[2:], strict=True)):
        ops.copyto(out, 0 if bias is None else bias[:, None, None, None], "unsafe")
    for combination in itertools.product(*choices):
        places, taps_of, dilation, padding = zip(*combination, strict=True)
        chosen = weights.swapaxes(1, 2)[(..., *taps_of)]
        correlate(op, out[(..., *places)], x, chosen, bias, Window(tiling.ONES, dilation, padding))


def _depthwise_gradient(op: str, out: np.ndarray, gradient: np.ndarray, x: np.ndarray, schedule: Schedule) -> None:
    dtype, (groups, filters) = checks.compute_dtype(out.dtype), out.shape[:2]
    shape = (schedule.parts, schedule.items // schedule.parts, math.prod(out.shape[3:]), WIDEST // dtype.itemsize)
    for index in range(filters):
        sums = planning.empty(shape, dtype)
        sums[...] = 0
        schedule.run(op, gradient[:, index::filters], x, sums)
        total = ops.sum(sums, (0, 3) if schedule.lanes == 1 else 0, keepdims=True)[0].transpose(0, 2, 1)
        ops.copyto(out[:, index], total.reshape(-1, *out.shape[2:])[:groups], "unsafe")


def weights_gradient(op: str, out: np.ndarray, gradient: np.ndarray, x: np.ndarray, window: Window) -> None:
    """Fill `out` with the gradient of `correlate`'s weights, from the gradient of its result."""
    if not (out.size and gradient.size):
        out[...] = 0
        return
    problem = _problem(gradient, x, out, window, checks.compute_dtype(out.dtype))
    if direct := tiling.weights_depthwise(problem):
        _depthwise_gradient(op, out, gradient, x, direct)
        # The margin of the direct kernel may have made a NaN of a source that is not finite.
        checks.call_if_nan(out, _gradient_by_gemm, op, out, gradient, x, problem)
    else:
        _gradient_by_gemm(op, out, gradient, x, problem)


@checks.quietly
def _gradient_by_gemm(op: str, out: np.ndarray, gradient: np.ndarray, x: np.ndarray, problem: Problem) -> None:
    schedule, ordered = tiling.weights_by_gemm(problem), _by_rows(out, problem.interleaves(problem.channels))
    sums = _with_room((schedule.parts, problem.groups, problem.rows, problem.filters), problem.dtype)
    sums[...] = 0
    schedule.run(op, gradient, x, sums)
    total = ops.sum(sums, 0) if schedule.parts > 1 else sums[0]
    ops.copyto(ordered, total[..., : problem.filters].reshape(ordered.shape), "unsafe")
