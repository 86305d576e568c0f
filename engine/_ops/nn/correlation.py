"""The three products of a convolution, on (N, C, D, H, W) arrays and (groups, filters, channels, D, H, W) weights."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from engine._core import planning
from engine._core.registry import ops
from engine._ops.nn import checks, tiling
from engine._ops.nn.checks import LINE, WIDEST, DType, Sizes, ceiling
from engine._ops.nn.tiling import Plan, Problem, Window

_BYTE = np.dtype(np.uint8)


def _problem(result: np.ndarray, x: np.ndarray, weights: np.ndarray, window: Window, dtype: DType) -> Problem:
    (groups, filters, channels), kernel = weights.shape[:3], weights.shape[3:]
    last = x.strides[1] == x.itemsize
    return Problem(len(x), x.shape[2:], result.shape[2:], groups, filters, channels, kernel, window, dtype, last)


def _with_room(shape: Sizes, dtype: DType) -> np.ndarray:
    """An empty array whose last axis is lengthened with zeros as a tile's is, and starts on cache lines."""
    pitch = tiling.spaced(shape[-1], dtype)
    memory = planning.empty((math.prod(shape[:-1]) * pitch + LINE,), _BYTE)
    padded: np.ndarray = np.ndarray((*shape[:-1], pitch // dtype.itemsize), dtype, memory, -memory.ctypes.data % LINE)
    padded[..., shape[-1] :] = 0
    return padded


def _by_rows(weights: np.ndarray, last: bool = False) -> np.ndarray:
    """A view with the filters last, and the other axes in the order of the rows of the im2col matrix."""
    return weights.transpose(0, 3, 4, 5, 2, 1) if last else weights.transpose(0, 2, 3, 4, 5, 1)


def _depthwise(op: str, out: np.ndarray, x: np.ndarray, weights: np.ndarray, bias: np.ndarray, plan: Plan) -> None:
    groups, filters = weights.shape[:2]
    blocks = ceiling(groups, plan.lanes)
    table = np.zeros((blocks * plan.lanes, math.prod(weights.shape[3:]) + 1), bias.dtype)
    for index in range(filters):
        table[:groups, :-1], table[:groups, -1] = weights[:, index].reshape(groups, -1), bias[index::filters]
        by_block = np.ascontiguousarray(table.reshape(blocks, plan.lanes, -1).transpose(0, 2, 1))
        plan.run(op, out[:, index::filters], x, by_block)


def correlate(op: str, out: np.ndarray, x: np.ndarray, weights: np.ndarray, bias: Any, window: Window) -> None:
    """`out` may have any strides, and its shape says how many positions there are."""
    if not out.size:
        return
    dtype, (groups, filters) = checks.compute_dtype(out.dtype), weights.shape[:2]
    bias = np.zeros(groups * filters, dtype) if bias is None else checks.dense(bias, dtype)
    plan, rows = tiling.forward(_problem(out, x, weights, window, dtype)), math.prod(weights.shape[2:])
    if plan.kernel == "depthwise":
        _depthwise(op, out, x, weights, bias, plan)
    elif plan.kernel == "by_filters":
        ordered = _by_rows(weights)
        matrices = _with_room(ordered.shape, dtype)
        ops.copyto(matrices[..., :filters], ordered, "unsafe")
        plan.run(op, out, x, matrices.reshape(groups, rows, -1), bias)
    else:
        plan.run(op, out, x, checks.dense(weights, dtype).reshape(groups, filters, rows), bias)


def _phases(size: int, kernel: int, stride: int, dilation: int, padding: int) -> list[tuple[slice, slice, int, int]]:
    """Of each phase that meets a tap: its outputs, its taps from the last one back, their dilation and padding."""
    period, phases = stride // math.gcd(stride, dilation), []
    for last in range(max(kernel - period, 0), kernel):
        shift, phase = divmod(last * dilation - padding, stride)
        if phase < size:
            phases.append((slice(phase, None, stride), slice(last, None, -period), dilation * period // stride, shift))
    return phases


def correlate_transposed(
    op: str, out: np.ndarray, x: np.ndarray, weights: np.ndarray, bias: Any, window: Window
) -> None:
    """The adjoint of `correlate`. Outputs whose indices agree modulo the stride meet the same taps, so each such
    phase is a plain correlation with those taps reversed: no product with a zero is made, and nothing is scattered."""
    choices = [_phases(*axis) for axis in zip(out.shape[2:], weights.shape[3:], *window, strict=True)]
    if any(len(phases) < min(s, size) for phases, s, size in zip(choices, window.stride, out.shape[2:], strict=True)):
        ops.copyto(out, 0 if bias is None else bias[:, None, None, None], "unsafe")
    for combination in itertools.product(*choices):
        places, taps_of, dilation, padding = zip(*combination, strict=True)
        chosen = weights.swapaxes(1, 2)[(..., *taps_of)]
        correlate(op, out[(..., *places)], x, chosen, bias, Window(tiling.ONES, dilation, padding))


def _depthwise_gradient(op: str, out: np.ndarray, gradient: np.ndarray, x: np.ndarray, plan: Plan) -> None:
    dtype, (groups, filters) = checks.compute_dtype(out.dtype), out.shape[:2]
    shape = (plan.parts, plan.items // plan.parts, math.prod(out.shape[3:]), WIDEST // dtype.itemsize)
    for index in range(filters):
        sums = np.zeros(shape, dtype)
        plan.run(op, gradient[:, index::filters], x, sums)
        total = ops.sum(sums, (0, 3) if plan.lanes == 1 else 0, keepdims=True)[0].transpose(0, 2, 1)
        ops.copyto(out[:, index], total.reshape(-1, *out.shape[2:])[:groups], "unsafe")


def weights_gradient(op: str, out: np.ndarray, gradient: np.ndarray, x: np.ndarray, window: Window) -> None:
    """`out` has the shape of `correlate`'s weights, and `gradient` that of its result."""
    if not (out.size and gradient.size):
        out[...] = 0
        return
    problem = _problem(gradient, x, out, window, checks.compute_dtype(out.dtype))
    if direct := tiling.weights_depthwise(problem):
        _depthwise_gradient(op, out, gradient, x, direct)
        if not ops.isnan(out).any():  # its margin may have made one of a source that is not finite
            return
    plan, ordered = tiling.weights_by_gemm(problem), _by_rows(out, problem.interleaves(problem.channels))
    sums = _with_room((plan.parts, problem.groups, problem.rows, problem.filters), problem.dtype)
    sums.fill(0)
    plan.run(op, gradient, x, sums)
    total = ops.sum(sums, 0) if plan.parts > 1 else sums[0]
    ops.copyto(ordered, total[..., : problem.filters].reshape(ordered.shape), "unsafe")
