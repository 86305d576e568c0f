"""Cut the products of a convolution into items, and fill their kernels' parameters.

A schedule follows from shapes alone, so no sum depends on the number of threads.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine._core import dtypes, planning
from engine._generated.nn_parameters import LINE, PANEL_ROWS, WIDEST, Convolution, Grid
from engine._ops.nn import checks
from engine._ops.nn.checks import DType, Sizes, ceiling

# nn.Convolution and nn.DeepConvolution in the benchmarks measure these.
_POSITIONS, _ROWS, _FILTERS = 192, 288, 256  # the largest tile; its im2col part stays in the second-level cache
_ITEMS = 16  # as many as this are made where the shapes allow, for the threads to share
_SMALLEST_PART = 1 << 22  # multiply-adds
_PARTIAL_BYTES = 16 << 20  # of partial sums of the weights' gradient
_INTERLEAVED_CHANNELS = 8  # with fewer, the runs of a channels-last tile are too short to copy well
_POSITIONS_PER_FILTER = 4  # with fewer, transposing the weights costs more than the im2col copies that it spares
_DIRECT_FILTERS = 4  # per channel; with more, GEMM beats the depthwise kernel
_DIRECT_TILE_BYTES, _DIRECT_SCRATCH_BYTES = 64 << 10, 2 << 20

ONES, _ZEROS = (1, 1, 1), (0, 0, 0)


class Window(NamedTuple):
    """Say where taps lie: tap k at position o meets the element o * stride + k * dilation - padding."""

    stride: Sizes
    dilation: Sizes
    padding: Sizes


POINTWISE = Window(ONES, ONES, _ZEROS)


class Problem(NamedTuple):
    batch: int
    sizes: Sizes  # of the source
    lengths: Sizes  # of the result
    groups: int
    filters: int  # in a group
    channels: int  # likewise
    kernel: Sizes
    window: Window
    dtype: DType  # of the arithmetic
    channels_last: bool  # whether the source's are

    @property
    def positions(self) -> int:
        return self.batch * math.prod(self.lengths)

    @property
    def rows(self) -> int:
        return self.channels * math.prod(self.kernel)

    @property
    def products(self) -> int:
        return self.positions * self.groups * self.filters * self.rows

    def interleaves(self, channels: int) -> bool:
        return self.channels_last and channels >= _INTERLEAVED_CHANNELS


class Schedule(NamedTuple):
    kernel: str
    items: int
    cost: int
    parameters: Convolution
    offsets: np.ndarray | None
    scratch: int
    lanes: int = 1  # channels in a block of the depthwise kernels
    parts: int = 1  # of the sums of the weights' gradient

    def run(self, op: str, result: np.ndarray, source: np.ndarray, weights: np.ndarray, bias: object = None) -> None:
        arrays, kernel = (result, source, weights, bias, self.offsets), f"convolution.{self.kernel}"
        checks.run(op, kernel, self.items, self.cost, arrays, self.parameters, self.scratch)


def spaced(count: int, dtype: DType) -> int:
    """Return the bytes that `spaced` in _kernels/nn/_tiles.pxd gives a tile's line of `count` elements."""
    return ceiling(count * dtype.itemsize, WIDEST) * WIDEST + LINE


def _even_part(total: int, most: int, multiple: int = 1) -> int:
    """Return the size of the fewest, nearly equal, parts of at most about `most`."""
    return max(ceiling(ceiling(total, max(ceiling(total, most), 1)), multiple) * multiple, 1)


def _depthwise(problem: Problem, last: bool) -> Schedule | None:
    """Schedule the direct kernel, unless its buffers would be too large. See Note [Depthwise] beside the kernels."""
    window, dtype = problem.window, problem.dtype
    phases, steps, extent, taps = [], [], [], []
    axes = zip(problem.sizes, problem.lengths, problem.kernel, *window, strict=True)
    for axis, (size, length, k, s, d, p) in enumerate(axes):
        # An axis that would gain nothing, or need too wide a margin, has a buffer per tap instead.
        split = axis > 0 and k > s and (k - 1) * d // s <= 2 * length
        taps.append(np.divmod(np.arange(k) * d, s) if split else (np.zeros(k, np.intp), np.arange(k)))
        phases.append(s if split else k)
        steps.append(1 if split else d)
        # The zeros that start a line also end the one before it.
        reached = length + int(taps[-1][0][-1])
        extent.append(min(reached, max(reached - p // s, ceiling(p + size, s), length)))
    lanes = WIDEST // dtype.itemsize if last else 1
    unit, positions = lanes * dtype.itemsize, problem.batch * math.prod(extent)
    reach = int(taps[1][0][-1]) * extent[2] + int(taps[2][0][-1])
    tile = _even_part(positions, max(_DIRECT_TILE_BYTES // unit, 4 * reach), 4 * WIDEST // unit)
    scratch = (math.prod(phases) * (tile + reach) + tile) * unit + (problem.rows + 1) * WIDEST
    if scratch > _DIRECT_SCRATCH_BYTES:
        return _depthwise(problem, False) if last else None
    shifts, buffers = (np.ix_(*(each[part] for each in taps)) for part in (0, 1))
    offsets = np.ravel_multi_index(buffers, phases) * (tile + reach) + shifts[1] * extent[2] + shifts[2]
    grids = Grid(extent, phases, window.stride, steps, window.padding), Grid(extent, ONES, *POINTWISE)
    parameters = Convolution(*grids, dtypes.code(dtype), positions, tile, last, 0, 0, 0, 0, reach, ())
    items, cost = ceiling(positions, tile) * ceiling(problem.groups, lanes), tile * lanes * (2 + offsets.size // 8)
    return Schedule("depthwise", items, cost, parameters, planning.constant(offsets.ravel() * unit), scratch, lanes)


def _direct(problem: Problem) -> Schedule | None:
    if problem.channels != 1 or problem.filters > _DIRECT_FILTERS:
        return None
    return _depthwise(problem, problem.interleaves(problem.groups))


def _parameters(problem: Problem, source: Grid, last: bool, tile: int, rows: int, filters: int) -> Convolution:
    sizes = (problem.positions, tile, last, rows, filters, problem.rows, problem.filters)
    return Convolution(source, Grid(problem.lengths, ONES, *POINTWISE), dtypes.code(problem.dtype), *sizes, 0, ())


def _on_im2col(kernel: str, items: int, problem: Problem, last: bool, tile: int, rows: int, filters: int) -> Schedule:
    cost = problem.products // (16 * items) + tile * (rows + filters)
    scratch = tile * (rows + filters) * problem.dtype.itemsize + (2 * tile + rows + filters) * (WIDEST + 2 * LINE)
    parameters = _parameters(problem, Grid(problem.lengths, problem.kernel, *problem.window), last, tile, rows, filters)
    return Schedule(kernel, items, cost, parameters, None, scratch)


def _filter_blocks(problem: Problem, tile: int, multiple: int) -> tuple[int, int]:
    """Return the filters in a block, and the number of items."""
    filters, others = problem.filters, problem.groups * ceiling(problem.positions, tile)
    block = _even_part(filters, min(max(4 * filters * others // _ITEMS, 64), _FILTERS), multiple)
    return block, others * ceiling(filters, block)


def _tile(problem: Problem, multiple: int) -> int:
    """Return the positions in a tile. Threads take runs of tiles, which are equal if _ITEMS divides their number."""
    tiles = ceiling(problem.positions, _POSITIONS)
    if tiles > _ITEMS:
        tiles = round(tiles / _ITEMS) * _ITEMS
    return ceiling(problem.positions, tiles * multiple) * multiple


def _by_positions(problem: Problem) -> Schedule:
    tile = _tile(problem, WIDEST // problem.dtype.itemsize // 2)
    block, items = _filter_blocks(problem, tile, PANEL_ROWS)
    return _on_im2col("by_positions", items, problem, False, tile, _even_part(problem.rows, _ROWS), block)


def _flat_windows(problem: Problem) -> Iterator[tuple[Sizes, Sizes, Sizes, Sizes]]:
    """Yield the im2col matrix's window, and then those that cover the padded source with one tap along more axes.

    Each comes as its extent, kernel, stride, and steps from one output to the next.
    """
    extent, kernel, stride, steps = map(list, (problem.lengths, problem.kernel, problem.window.stride, ONES))
    yield tuple(extent), tuple(kernel), tuple(stride), tuple(steps)
    for axis in (2, 1, 0):
        covered = (extent[axis] - 1) * stride[axis] + (kernel[axis] - 1) * problem.window.dilation[axis] + 1
        if covered < extent[axis] * kernel[axis]:
            extent[axis], kernel[axis], stride[axis], steps[axis] = covered, 1, 1, stride[axis]
            yield tuple(extent), tuple(kernel), tuple(stride), tuple(steps)


def _by_filters(problem: Problem) -> Schedule:
    """Schedule `by_filters` on that window, of those it could read, whose tiles are smallest."""
    taps, dtype, last = math.prod(problem.kernel), problem.dtype, problem.interleaves(problem.channels)
    tile, channels = _tile(problem, PANEL_ROWS), _even_part(problem.channels, _ROWS // taps)
    firsts = np.arange(0, problem.positions, tile)
    ends = [firsts, np.minimum(firsts + tile, problem.positions) - 1]
    image, *outputs = np.unravel_index(ends, (problem.batch, *problem.lengths))
    choices = []
    for extent, kernel, stride, steps in _flat_windows(problem):
        places = np.ravel_multi_index((image, *map(np.multiply, outputs, steps)), (problem.batch, *extent))
        axes = list(zip(np.indices(problem.kernel).reshape(3, -1), kernel, problem.window.dilation, strict=True))
        copies = np.ravel_multi_index([tap % k for tap, k, _ in axes], kernel)
        shifts = np.ravel_multi_index([tap * d * (k == 1) for tap, k, d in axes], extent)
        span = int((places[1] - places[0]).max() + shifts[-1] + 1)
        source, rows = Grid(extent, kernel, stride, *problem.window[1:]), math.prod(kernel) * channels
        size = span * spaced(rows, dtype) if last else rows * spaced(span, dtype)
        choices.append((size, source, steps, np.stack([copies, shifts], 1)))
    size, source, steps, offsets = min(choices, key=lambda choice: choice[0])
    block, items = _filter_blocks(problem, tile, WIDEST // dtype.itemsize)
    scratch = size + tile * spaced(block, dtype) + 8 * (tile + channels * taps) + LINE
    parameters = _parameters(problem, source, last, tile, channels * taps, block)
    parameters = parameters._replace(reach=int(offsets[-1, 1]), steps=steps)
    cost = problem.products // (16 * items) + tile * block + size // dtype.itemsize
    return Schedule("by_filters", items, cost, parameters, planning.constant(offsets), scratch)


def _suits_filters(problem: Problem) -> bool:
    """Weigh the im2col copies that `by_filters` spares against transposing the weights and a planar result."""
    filters, rows, taps = problem.filters, problem.rows, math.prod(problem.kernel)
    if not rows or taps > _ROWS:
        return False
    if problem.interleaves(min(problem.channels, filters)):
        return taps > 1 or problem.positions >= _POSITIONS
    idle_lanes = -filters % (WIDEST // 2 // problem.dtype.itemsize)
    return taps > 1 and rows >= filters >= 8 * idle_lanes and problem.positions >= _POSITIONS_PER_FILTER * filters


@functools.lru_cache(256)
def forward(problem: Problem) -> Schedule:
    return _direct(problem) or (_by_filters if _suits_filters(problem) else _by_positions)(problem)


def weights_depthwise(problem: Problem) -> Schedule | None:
    schedule = forward(problem) if problem.channels == 1 else None
    if schedule is None or schedule.kernel != "depthwise":
        return None
    blocks = ceiling(problem.groups, schedule.lanes)
    tiles = schedule.items // blocks
    parts = min(tiles, ceiling(_ITEMS, blocks))
    cost = schedule.cost * tiles // parts
    return schedule._replace(kernel="weights_depthwise", items=parts * blocks, cost=cost, parts=parts)


def weights_by_gemm(problem: Problem) -> Schedule:
    groups, filters, rows, size = problem.groups, problem.filters, problem.rows, problem.dtype.itemsize
    tile, row_block = _even_part(problem.positions, _POSITIONS), _even_part(rows, _ROWS, PANEL_ROWS)
    block = _even_part(filters, _FILTERS, WIDEST // size)
    blocks = groups * ceiling(rows, row_block) * ceiling(filters, block)
    worthwhile = min(ceiling(_ITEMS, blocks), max(problem.products // _SMALLEST_PART, 2))
    room = _PARTIAL_BYTES // (groups * rows * (filters * size + 2 * WIDEST))
    parts, last = max(min(ceiling(problem.positions, tile), worthwhile, room), 1), problem.interleaves(problem.channels)
    return _on_im2col("weights_by_gemm", parts * blocks, problem, last, tile, row_block, block)._replace(parts=parts)
