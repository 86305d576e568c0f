"""out = alpha a b + beta addend: which kernel takes a product, and how it is cut up for the threads.

The thresholds are measured by asv_bench/benchmarks/linalg.py.
"""

from __future__ import annotations

import contextlib
import functools
from typing import Any, NamedTuple

import numpy as np

from engine._core import dtypes, planning
from engine._dispatch import launch
from engine._ops.linalg import batches, blas
from engine._ops.linalg.batches import CORES, ENTRY_COST, THREAD_WORK
from engine._ops.linalg.operands import SINGLE, Dtype

BLAS, ROWS, DOTS, STRIPS = range(4)  # the methods of _kernels/linalg/_plan.pxd

ACROSS_ENTRIES = 100  # in a, b and out together, up to which a batch is vectorised across; twice that if complex
ROWS_SIDE = 48  # up to which the loops of _rows.pxd beat a call of BLAS
LONGEST_TILE, SHORTEST_TILE = 2048, 64
CACHED_TILE, CACHED_ENTRIES = 128, 1 << 15  # for blocks that are read back from the cache after packing
DIRECT_ENTRIES = 1 << 22  # for the blocks of other products; this bounds the scratch space
DEEPEST = 1 << 15  # a longer sum is taken in blocks, which bounds its rounding error
GEMM_DEPTH = 256  # of the blocks of a large tile, so that their packing stays in the cache; _strips.pxd takes no more
# _strips.pxd beats BLAS from so many columns on, until both sides of the result are so long that a no longer stays in
# the last cache. Its tiles have so many rows, and so many bytes of b at a time.
STRIPS_COLUMNS, STRIPS_SIDE = 12, 2048
STRIPS_TILE, STRIPS_BYTES = 1024, 1 << 18

_BAND = 6  # as in _kernels/vec/band.h
_PREFIXES = {"f": "s", "d": "d", "F": "c", "D": "z"}


class Plan(NamedTuple):
    """The integers of the kernel."""

    dtype: int  # to compute in
    method: int
    tile_rows: int
    tile_cols: int
    tiles_across: int
    tiles: int  # the items for one matrix
    depth: int  # how much of the inner dimension is multiplied at a time
    parts: int  # shares of the inner dimension, each with a result of its own
    conjugate: bool  # of a, in a product of two vectors
    symmetric: bool  # b is the transpose of a, so the upper half of the result is computed and mirrored
    gemm: int
    gemv: int
    syrk: int


@functools.cache
def computed_in(dtype: Dtype) -> Dtype:
    """A sum of bools is true where the sum of zeros and ones is not 0, however that rounds."""
    if dtype.kind in "iu":
        return np.dtype(np.uint64 if dtype.itemsize == 8 else np.uint32)
    return dtype if dtype.char in _PREFIXES else SINGLE


@functools.cache
def _plain_scalars(dtype: Dtype) -> np.ndarray:
    return np.array([1, 0], dtype)


def _evenly(length: int, parts: int, multiple: int) -> int:
    return min(length, -(-length // (parts * multiple)) * multiple)


def _cuts(pieces: int, m: int, n: int, tallest: int, widest: int, square: bool = False) -> tuple[int, int]:
    """The fewest tiles, down and across, that share out evenly, as each one packs its part of a and of b anew."""
    down, across = -(-m // tallest), -(-n // widest)
    while down * across < 8 * pieces and (down * across) % pieces and max(m // down, n // across) >= 2 * SHORTEST_TILE:
        taller = m // down > n // across
        down, across = down + (taller or square), across + (square or not taller)
    return down, across


def _tile(method: int, pieces: int, m: int, n: int, k: int, size: int, packs: bool, symmetric: bool) -> tuple[int, ...]:
    """Its rows, its columns and its depth."""
    if method == STRIPS:
        depth = _evenly(k, -(-k // GEMM_DEPTH), 1)
        down, across = _cuts(pieces, m, n, STRIPS_TILE, min(STRIPS_BYTES // (depth * size), LONGEST_TILE))
        return _evenly(m, down, _BAND), _evenly(n, across, 16), depth
    cached = method == ROWS or (packs and min(m, n) < 16)
    flat = method == ROWS and min(m, k) <= 8  # few rows of b are read at a time, so they may be long
    longest = CACHED_TILE if cached and not flat else LONGEST_TILE
    down, across = _cuts(pieces, m, n, longest, longest, symmetric)
    rows, cols = _evenly(m, down, 16), _evenly(n, across, 16)
    deepest = GEMM_DEPTH if min(rows, cols) >= GEMM_DEPTH else DEEPEST
    return rows, cols, min(k, (CACHED_ENTRIES if cached else DIRECT_ENTRIES) // (rows + cols), deepest)


def _suits_rows(m: int, n: int, k: int) -> bool:
    """A row of two, three or four entries leaves most lanes idle."""
    if n <= ROWS_SIDE:
        return k <= ROWS_SIDE and n > (1 if m <= ROWS_SIDE else 4)
    return max(m, k) <= 8


def _method(dtype: Dtype, m: int, n: int, k: int, by_dots: bool, a_by_rows: bool, symmetric: bool) -> int:
    if dtype.kind == "c":
        return BLAS
    if by_dots:
        return DOTS
    if dtype.kind == "u" or (_suits_rows(m, n, k) and not symmetric):
        return ROWS
    suits_strips = m > 1 and n >= STRIPS_COLUMNS and min(m, n) < STRIPS_SIDE and a_by_rows and not symmetric
    return STRIPS if suits_strips and launch.kernel("matrices", "last_method") == STRIPS else BLAS


@functools.lru_cache(1024)
def _plan(
    dtype: Dtype, method: int, count: int, m: int, n: int, k: int, packs: bool, conjugate: bool, symmetric: bool
) -> tuple[Plan, int, int, int]:
    """The plan, its items, their grain and their scratch bytes."""
    size, symmetric = dtype.itemsize, symmetric and method == BLAS
    work = (m * n * k + ENTRY_COST * (m * k + k * n + m * n)) * size // 8
    pieces = max(1, min(work // THREAD_WORK, 1 if count >= 4 * CORES else CORES))
    parts = pieces if count == 1 and k >= 4 * pieces * max(m, n) else 1
    rows, cols, depth = _tile(method, pieces // parts, m, n, k, size, packs, symmetric)
    down, across = -(-m // rows), -(-n // cols)
    tiles = (down * down + 1) // 2 if symmetric else down * across
    names = ("gemm", "gemv", "syrk")
    gemm, gemv, syrk = (blas.address(_PREFIXES[dtype.char] + name) if method == BLAS else 0 for name in names)
    plan = Plan(
        dtypes.code(dtype), method, rows, cols, across, tiles, depth, parts, conjugate, symmetric, gemm, gemv, syrk
    )
    strips = (cols * size + 64) * depth if method == STRIPS else 0
    scratch = (rows * cols + (rows + cols) * depth) * size + strips + 3 * 64  # as `scratch_bytes` in _plan.pxd
    return plan, count * parts * tiles, THREAD_WORK * parts * tiles // work, scratch


def _as_unsigned(array: Any, dtype: Dtype) -> Any:
    """Signed integers of the same size need no cast."""
    same = array is not None and array.dtype.kind == "i" and array.itemsize == dtype.itemsize and array.dtype.isnative
    return array.view(dtype) if same else array


def _is_transpose(a: np.ndarray, b: np.ndarray) -> bool:
    mirrored = a.ndim == b.ndim == 2 and a.shape == b.shape[::-1] and a.strides == b.strides[::-1]
    return mirrored and a.dtype == b.dtype and a.ctypes.data == b.ctypes.data


def _by_tiles(op: str, dtype: Dtype, out: Any, a: Any, b: Any, addend: Any, scalars: Any, conjugate: bool) -> None:
    (m, n), k = out.shape[-2:], a.shape[-1]
    by_dots = m == n == 1
    if dtype.kind == "u" and not by_dots and 1 in (m, n):  # the loops run along the matrix's denser axis
        matrix = a if n == 1 else b.mT
        by_dots = abs(matrix.strides[-1]) <= abs(matrix.strides[-2])
        if by_dots != (n == 1):
            out, a, b, addend, m, n = out.mT, b.mT, a.mT, None if addend is None else addend.mT, n, m
    size = dtype.itemsize
    packs = not (a.dtype == b.dtype == dtype and size in a.strides[-2:] and size in b.strides[-2:])
    symmetric = m == n and addend is None and _is_transpose(a, b)
    method = _method(dtype, m, n, k, by_dots, abs(a.strides[-1]) <= abs(a.strides[-2]), symmetric)
    plan, items, grain, scratch = _plan(dtype, method, out.size // (m * n), m, n, k, packs, conjugate, symmetric)
    arrays = [out, a, b, addend, scalars]
    if plan.parts > 1:
        arrays = [planning.empty((plan.parts, m, n), dtype), a.reshape(m, k), b.reshape(k, n), None, scalars[:2]]
    run = blas.run if method == BLAS else launch.run
    run(op, launch.kernel("matrices", "multiply"), items, grain, arrays, plan, scratch=scratch, errstate=True)
    if plan.parts > 1:
        total = np.add.reduce(arrays[0], 0, dtype)
        if len(scalars) > 2:
            total = total * scalars[2] + (0 if addend is None else addend.astype(dtype) * scalars[3])
        out[...] = total


def multiply(
    op: str,
    out: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    addend: np.ndarray | None = None,
    alpha: Any = 1,
    beta: Any = 0,
    conjugate: bool = False,
) -> None:
    """Every array has two axes at least. A term whose factor is 0 is not read. `conjugate` is for two vectors."""
    if not out.size:
        return
    dtype, (m, n), k = computed_in(out.dtype), out.shape[-2:], a.shape[-1]
    if not k or alpha == 0:
        zero, k, alpha = dtype.type(0), 1, 1
        a, b = np.broadcast_to(zero, (*out.shape[:-1], 1)), np.broadcast_to(zero, (1, n))
    if beta == 0:
        addend = None
    if alpha == 1 and addend is None:
        scalars = _plain_scalars(dtype)
    else:
        scalars = np.array([1, 0, alpha, beta], out.dtype if dtype.kind == "u" else dtype).astype(dtype, copy=False)
    if dtype.kind == "u":
        out, a, b, addend = (_as_unsigned(array, dtype) for array in (out, a, b, addend))
    entries = m * k + k * n + m * n
    if out.size >= 4 * m * n and entries <= ACROSS_ENTRIES * (2 if dtype.kind == "c" else 1):
        batches.across(op, "combine", dtype, (out, a, b, addend, scalars), m * n * k, errstate=True)
        return
    if out.ndim > 2 and b.size == k * n and addend is None:
        with contextlib.suppress(ValueError):  # one tall matrix in place of a batch, where that takes no copy
            out, a, b = out.reshape(-1, n, copy=False), a.reshape(-1, k, copy=False), b.reshape(k, n)
    _by_tiles(op, dtype, out, a, b, addend, scalars, conjugate and dtype.kind == "c")
