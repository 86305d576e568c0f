"""The three products of a convolution, on (N, C, D, H, W) arrays and (groups, filters, channels, D, H, W) weights.

How the work is cut depends on the shapes alone, so no sum depends on the number of threads.
"""

from __future__ import annotations

import functools
import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from engine import _dtypes, _memory
from engine._ops.nn import checks
from engine._ops.nn.checks import WIDEST, DType, Sizes, ceiling
from engine._registry import ops

# nn.Convolution in the benchmarks measures these.
_POSITIONS, _ROWS, _FILTERS = 192, 288, 256  # the largest tile; its im2col part stays in the second-level cache
_ITEMS = 16  # as many as this are made where the shapes allow, for the threads to share
_SMALLEST_PART = 1 << 22  # multiply-adds
_PARTIAL_BYTES = 16 << 20  # of partial sums of the weights' gradient
_INTERLEAVED_CHANNELS = 8  # with fewer, the runs of a channels-last tile are too short to copy well
_DIRECT_FILTERS = 4  # per channel; with more, GEMM beats the depthwise kernel
_DIRECT_TILE_BYTES, _DIRECT_SCRATCH_BYTES = 64 << 10, 2 << 20

_ONES, _ZEROS = (1, 1, 1), (0, 0, 0)


class Window(NamedTuple):
    """Tap k at position o meets the element o * stride + k * dilation - padding."""

    stride: Sizes
    dilation: Sizes
    padding: Sizes


POINTWISE = Window(_ONES, _ONES, _ZEROS)


def grid(extent: Sizes, kernel: Sizes, window: Window) -> Sizes:
    """The kernels' struct Grid."""
    return (*extent, *kernel, *window.stride, *window.dilation, *window.padding)


def _even_part(total: int, most: int, multiple: int = 1) -> int:
    """The size of the fewest, nearly equal, parts of at most about `most`."""
    return max(ceiling(ceiling(total, max(ceiling(total, most), 1)), multiple) * multiple, 1)


def _is_interleaved(array: np.ndarray, channels: int) -> bool:
    return array.strides[1] == array.itemsize and channels >= _INTERLEAVED_CHANNELS


class _Direct(NamedTuple):
    """A plan for the depthwise kernels; see Note [Depthwise] beside them."""

    integers: Sizes
    offsets: np.ndarray
    lanes: int
    tiles: int
    cost: int
    scratch: int


@functools.lru_cache(64)
def _plan_direct(batch: int, lengths: Sizes, kernel: Sizes, window: Window, dtype: DType, last: bool) -> _Direct | None:
    phases, steps, extent, taps = [], [], [], []
    for axis, (length, k, s, d) in enumerate(zip(lengths, kernel, window.stride, window.dilation, strict=True)):
        # An axis that would gain nothing, or need too wide a margin, has a buffer per tap instead.
        split = axis > 0 and k > s and (k - 1) * d // s <= 2 * length
        taps.append(np.divmod(np.arange(k) * d, s) if split else (np.zeros(k, np.intp), np.arange(k)))
        phases.append(s if split else k)
        steps.append(1 if split else d)
        extent.append(length + int(taps[-1][0][-1]))
    lanes = WIDEST // dtype.itemsize if last else 1
    unit, positions = lanes * dtype.itemsize, batch * math.prod(extent)
    reach = (extent[1] - lengths[1]) * extent[2] + extent[2] - lengths[2]
    tile = _even_part(positions, max(_DIRECT_TILE_BYTES // unit, 4 * reach), 4 * WIDEST // unit)
    scratch = (math.prod(phases) * (tile + reach) + tile) * unit + (math.prod(kernel) + 1) * WIDEST
    if scratch > _DIRECT_SCRATCH_BYTES:
        return _plan_direct(batch, lengths, kernel, window, dtype, False) if last else None
    shifts, buffers = (np.ix_(*(each[part] for each in taps)) for part in (0, 1))
    offsets = np.ravel_multi_index(buffers, phases) * (tile + reach) + shifts[1] * extent[2] + shifts[2]
    grids = grid(tuple(extent), tuple(phases), window._replace(dilation=tuple(steps)))
    grids += grid(tuple(extent), _ONES, POINTWISE)
    integers = (*grids, _dtypes.code(dtype), positions, tile, last, 0, 0, 0, 0, reach)
    cost = tile * lanes * (2 + offsets.size // 8)
    return _Direct(integers, offsets.ravel() * unit, lanes, ceiling(positions, tile), cost, scratch)


def _direct(result: np.ndarray, x: np.ndarray, shape: Sizes, window: Window, dtype: DType) -> _Direct | None:
    groups, filters, channels, *kernel = shape
    if channels != 1 or filters > _DIRECT_FILTERS:
        return None
    return _plan_direct(len(x), result.shape[2:], tuple(kernel), window, dtype, _is_interleaved(x, groups))


def _run_gemm(
    op: str, kernel: str, items: int, arrays: tuple[Any, ...], shape: Sizes, window: Window, blocks: Sizes, last: bool
) -> None:
    extent, dtype, positions = arrays[0].shape[2:], arrays[2].dtype, arrays[0].size // arrays[0].shape[1]
    tile, rows, filters = blocks
    grids = grid(extent, shape[3:], window) + grid(extent, _ONES, POINTWISE)
    integers = (*grids, _dtypes.code(dtype), positions, tile, last, rows, filters, math.prod(shape[2:]), shape[1], 0)
    cost = positions * math.prod(shape) // (16 * items) + tile * (rows + filters)
    scratch = tile * (rows + filters) * dtype.itemsize + (2 * tile + rows + filters) * (WIDEST + 64)
    checks.run(op, f"nn_convolution.{kernel}", items, cost, arrays, integers, scratch=scratch)


def _with_room(shape: Sizes, dtype: DType) -> np.ndarray:
    """Zeros whose last axis is lengthened as the kernels' `spaced` lengthens a tile's."""
    padded = _memory.empty(
        (*shape[:-1], (ceiling(shape[-1] * dtype.itemsize, WIDEST) * WIDEST + 64) // dtype.itemsize), dtype
    )
    padded.fill(0)
    return padded


def _by_rows(weights: np.ndarray, last: bool) -> np.ndarray:
    """A view with the filters last, and the other axes in the order of the rows of the im2col matrix."""
    return weights.transpose(0, 3, 4, 5, 2, 1) if last else weights.transpose(0, 2, 3, 4, 5, 1)


def _correlate_direct(
    op: str, out: np.ndarray, x: np.ndarray, weights: np.ndarray, bias: np.ndarray, plan: _Direct
) -> None:
    (groups, filters), dtype = weights.shape[:2], bias.dtype
    blocks = ceiling(groups, plan.lanes)
    table = np.zeros((blocks * plan.lanes, len(plan.offsets) + 1), dtype)
    for index in range(filters):
        table[:groups, :-1], table[:groups, -1] = weights[:, index].reshape(groups, -1), bias[index::filters]
        by_block = np.ascontiguousarray(table.reshape(blocks, plan.lanes, -1).transpose(0, 2, 1))
        arrays = (out[:, index::filters], x, by_block, None, plan.offsets)
        checks.run(
            op,
            "nn_convolution.depthwise",
            plan.tiles * blocks,
            plan.cost,
            arrays,
            plan.integers,
            scratch=plan.scratch,
        )


def correlate(op: str, out: np.ndarray, x: np.ndarray, weights: np.ndarray, bias: Any, window: Window) -> None:
    """`out` may have any strides, and its shape says how many positions there are."""
    if not out.size:
        return
    dtype, (groups, filters, channels) = checks.compute_dtype(out.dtype), weights.shape[:3]
    bias = np.zeros(groups * filters, dtype) if bias is None else checks.dense(bias, dtype)
    if plan := _direct(out, x, weights.shape, window, dtype):
        _correlate_direct(op, out, x, weights, bias, plan)
        return
    rows, positions = math.prod(weights.shape[2:]), out.size // out.shape[1]
    # Interleaved tiles need the weights transposed, which one tap repays only over many positions.
    last = _is_interleaved(x, min(channels, filters)) and (rows > channels or positions >= _POSITIONS)
    if last:
        ordered = _by_rows(weights, True)
        matrices = _with_room(ordered.shape, dtype)
        ops.copyto(matrices[..., :filters], ordered, "unsafe")
        matrices = matrices.reshape(groups, rows, matrices.shape[-1])
    else:
        matrices = checks.dense(weights, dtype).reshape(groups, filters, rows)
    lanes = WIDEST // dtype.itemsize
    tile = _even_part(positions, _POSITIONS, 6 if last else lanes // 2)
    others = groups * ceiling(positions, tile)
    block = _even_part(filters, min(max(4 * filters * others // _ITEMS, 64), _FILTERS), lanes if last else 6)
    arrays, blocks = (out, x, matrices, bias), (tile, _even_part(rows, _ROWS), block)
    _run_gemm(op, "by_gemm", others * ceiling(filters, block), arrays, weights.shape, window, blocks, last)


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
        correlate(op, out[(..., *places)], x, chosen, bias, Window(_ONES, dilation, padding))


def weights_gradient(op: str, out: np.ndarray, gradient: np.ndarray, x: np.ndarray, window: Window) -> None:
    """`out` has the shape of `correlate`'s weights, and `gradient` that of its result."""
    if not (out.size and gradient.size):
        out[...] = 0
        return
    dtype, (groups, filters, channels) = checks.compute_dtype(out.dtype), out.shape[:3]
    if plan := _direct(gradient, x, out.shape, window, dtype):
        blocks = ceiling(groups, plan.lanes)
        parts = min(plan.tiles, ceiling(_ITEMS, blocks))
        for index in range(filters):
            sums = np.zeros((parts, blocks, len(plan.offsets), WIDEST // dtype.itemsize), dtype)
            arrays = (gradient[:, index::filters], x, sums, None, plan.offsets)
            cost = plan.cost * plan.tiles // parts
            checks.run(
                op,
                "nn_convolution.weights_depthwise",
                parts * blocks,
                cost,
                arrays,
                plan.integers,
                scratch=plan.scratch,
            )
            total = ops.sum(sums, (0, 3) if plan.lanes == 1 else 0, keepdims=True)[0].transpose(0, 2, 1)
            ops.copyto(out[:, index], total.reshape(-1, *out.shape[2:])[:groups], "unsafe")
        return
    rows, positions, last = math.prod(out.shape[2:]), gradient.size // gradient.shape[1], _is_interleaved(x, channels)
    tile, row_block = _even_part(positions, _POSITIONS), _even_part(rows, _ROWS, 6)
    block = _even_part(filters, _FILTERS, WIDEST // dtype.itemsize)
    blocks = groups * ceiling(rows, row_block) * ceiling(filters, block)
    worthwhile = min(ceiling(_ITEMS, blocks), max(positions * out.size // _SMALLEST_PART, 2))
    room = _PARTIAL_BYTES // (groups * rows * (filters * dtype.itemsize + 2 * WIDEST))
    parts, ordered = max(min(ceiling(positions, tile), worthwhile, room), 1), _by_rows(out, last)
    sums = _with_room((parts, groups, rows, filters), dtype)
    _run_gemm(
        op, "weights_by_gemm", parts * blocks, (gradient, x, sums), out.shape, window, (tile, row_block, block), last
    )
    total = ops.sum(sums, 0) if parts > 1 else sums[0]
    ops.copyto(ordered, total[..., :filters].reshape(ordered.shape), "unsafe")
