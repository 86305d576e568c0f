"""Compute out = alpha a b + beta addend: choose the kernel, and cut the product up for the threads.

The thresholds are measured by asv_bench/benchmarks/linalg.py.
"""

from __future__ import annotations

import contextlib
import functools
from typing import Any

import numpy as np

from engine._core import dtypes, planning
from engine._core.registry import ops
from engine._dispatch import launch
from engine._generated.linalg_parameters import BLAS, BLOCK_DEPTH, BOOL_ROWS, DOTS, FEW_ROWS, PAIRS, STRIPS, Tiling
from engine._ops.linalg import batches, blas
from engine._ops.linalg.batches import CORES, ENTRY_COST, THREAD_WORK
from engine._ops.linalg.operands import SINGLE, Dtype

ACROSS_ENTRIES = 100  # in a, b and out together, up to which a batch is vectorised across; twice that if complex
# Up to these depths, a batch of dot products is taken as one column, and not as a work item each. The second is for
# factors that must be packed, which are then read in pieces of rows.
PAIRS_DEPTH, PACKED_PAIRS_DEPTH = 4096, 256
TINY_WORK = 4096  # multiply-adds, below which OpenBLAS runs even gemv on one thread
MAX_TILE, MIN_ROWS, MIN_COLUMNS = 2048, 32, 64  # threads that share short rows would share cache lines
CACHED_TILE, CACHED_ENTRIES = 128, 1 << 15  # for blocks that are read back from the cache after packing
DIRECT_ENTRIES = 1 << 22  # for the blocks of other products; this bounds the scratch space
MAX_DEPTH = 1 << 15  # a longer sum is taken in blocks, which bounds its rounding error
# _strips.pxd beats BLAS until both axes of the result reach these sizes: a then leaves the last cache; BLAS spares half
# of a symmetric result; or the engine has only the baseline's instructions, and BLAS may have better ones.
STRIPS_SIZE, SYMMETRIC_SIZE, BASELINE_SIZE = 2048, 97, 49
STRIPS_TILE, STRIPS_BYTES = 1024, 1 << 18  # the rows of its tiles, and the bytes of b at a time
# A few rows of a pass b once, so b is read along its rows, so many at a time, if they have more than so many bytes.
STREAMED_DEPTH, STREAMED_BYTES = 16, 256
STREAMED_PART = 256  # rows of b, from which a thread takes whole rows of it, and so makes a partial sum
# The CPU does not follow short rows that are read side by side, so a matrix of them that outgrows the cache is
# fetched ahead, by so many rows and by a page at least.
UNCACHED_BYTES, SHORT_ROW_BYTES, ROWS_AHEAD = 1 << 24, 2048, 16
TURNED_ROWS = 64  # up to which transposing the result costs less than transposing b

_PREFIXES = {"f": "s", "d": "d", "F": "c", "D": "z"}


@functools.cache
def computed_in(dtype: Dtype) -> Dtype:
    """Return the dtype that a product is summed in. Bools take float32: their sum is not 0, however it rounds."""
    if dtype.kind in "iu":
        return np.dtype(np.uint64 if dtype.itemsize == 8 else np.uint32)
    return dtype if dtype.char in _PREFIXES else SINGLE


def _evenly(length: int, parts: int, multiple: int) -> int:
    return min(length, -(-length // (parts * multiple)) * multiple)


def _cuts(pieces: int, m: int, n: int, tallest: int, widest: int, square: bool = False) -> tuple[int, int]:
    """Return the fewest tiles, down and across, that share out evenly. Each packs its part of a and of b anew."""
    down, across = -(-m // tallest), -(-n // widest)
    while down * across < 8 * pieces and (down * across) % pieces:
        is_wide = n // across >= 2 * MIN_COLUMNS
        if not is_wide and m // down < 2 * MIN_ROWS:
            break
        taller = m // down > n // across or not is_wide
        down, across = down + (taller or square), across + (square or not taller)
    return down, across


def _tile(method: int, pieces: int, m: int, n: int, k: int, size: int, packs: bool, symmetric: bool) -> tuple[int, ...]:
    """Return the rows, the columns and the depth of a tile."""
    if method == STRIPS:
        streams = m <= FEW_ROWS and n * size > STREAMED_BYTES
        depth = _evenly(k, -(-k // (STREAMED_DEPTH if streams else BLOCK_DEPTH)), 1)
        down, across = _cuts(pieces, m, n, STRIPS_TILE, min(STRIPS_BYTES // (depth * size), MAX_TILE))
        return _evenly(m, down, launch.kernel("matrices", "band_rows")), _evenly(n, across, 16), depth
    cached = packs and min(m, n) < 16
    longest = CACHED_TILE if cached else MAX_TILE
    down, across = _cuts(pieces, m, n, longest, longest, symmetric)
    rows, cols = _evenly(m, down, 16), _evenly(n, across, 16)
    deepest = BLOCK_DEPTH if min(rows, cols) >= BLOCK_DEPTH else MAX_DEPTH
    return rows, cols, min(k, (CACHED_ENTRIES if cached else DIRECT_ENTRIES) // (rows + cols), deepest)


def _method(dtype: Dtype, m: int, n: int, symmetric: bool) -> int:
    """Choose between BLAS and _strips.pxd."""
    if dtype.kind != "f":
        return BLAS if dtype.kind == "c" else STRIPS
    is_baseline = launch.kernel("matrices", "vector_bytes") <= 32
    limit = BASELINE_SIZE if is_baseline else SYMMETRIC_SIZE if symmetric else STRIPS_SIZE
    return BLAS if min(m, n) >= limit and blas.is_callable() else STRIPS


def _is_by_rows(matrix: Any) -> bool:
    return bool(abs(matrix.strides[-1]) <= abs(matrix.strides[-2]))


def _is_better_turned(a: Any, b: Any) -> bool:
    """Return whether _strips.pxd, whose vectors run along the rows of b, is faster on the transposed product."""
    (m, k), n = a.shape[-2:], b.shape[-1]
    if not _is_by_rows(b) and m < min(n, k) and m <= TURNED_ROWS:
        return True
    return not _is_by_rows(a) and n <= FEW_ROWS < min(m, k)


def _tiling(
    out: Any, method: int, dtype: Dtype, k: int, packs: bool, conjugate: bool, symmetric: bool
) -> tuple[Tiling, int, int, int]:
    """Return the kernel's parameters, the number of its work items, their grain and their scratch bytes."""
    (m, n), count, logical = out.shape[-2:], batches.count_of(out), out.dtype.kind == "b"
    size, symmetric = dtype.itemsize, symmetric and method == BLAS
    work = (m * n * k + ENTRY_COST * (m * k + k * (m if method == PAIRS else n) + m * n)) * size // 8
    pieces = max(1, min(work // THREAD_WORK, 1 if count >= 4 * CORES else CORES))
    shortest_part = 4 * max(m, n)
    if method != DOTS and m <= FEW_ROWS:
        shortest_part = min(shortest_part, STREAMED_PART)
    parts = pieces if count == 1 and k >= pieces * shortest_part and not logical and method != PAIRS else 1
    is_uncached = method == DOTS and not packs and count * m * k * size >= UNCACHED_BYTES
    ahead = max(ROWS_AHEAD * k * size, 4096) if is_uncached and k * size <= SHORT_ROW_BYTES else 0
    rows, cols, depth = _tile(method, pieces // parts, m, n, k, size, packs, symmetric)
    down, across = -(-m // rows), -(-n // cols)
    tiles = (down * down + 1) // 2 if symmetric else down * across
    names = ("gemm", "gemv", "syrk")
    gemm, gemv, syrk = (blas.address(_PREFIXES[dtype.char] + name) if method == BLAS else 0 for name in names)
    tiling = Tiling(
        dtypes.code(dtype), method, rows, cols, across, tiles, depth, parts, conjugate, symmetric, logical, ahead,
        gemm, gemv, syrk,
    )  # fmt: skip
    more = {STRIPS: (cols * size + 64) * depth, PAIRS: rows * size * depth}.get(method, 0)  # of b
    scratch = (rows * cols + (rows + cols) * depth) * size + more + 3 * 64  # each part starts a cache line
    return tiling, count * parts * tiles, THREAD_WORK * parts * tiles // work, scratch


def _as_unsigned(array: Any, dtype: Dtype) -> Any:
    """View signed integers as `dtype` if they have its size, which saves a cast."""
    same = array is not None and array.dtype.kind == "i" and array.itemsize == dtype.itemsize and array.dtype.isnative
    return array.view(dtype) if same else array


def _is_transpose(a: np.ndarray, b: np.ndarray) -> bool:
    mirrored = a.ndim == b.ndim == 2 and a.shape == b.shape[::-1] and a.strides == b.strides[::-1]
    return mirrored and a.dtype == b.dtype and planning.same_start(a, b)


def _by_tiles(op: str, dtype: Dtype, out: Any, a: Any, b: Any, addend: Any, scalars: Any, conjugate: bool) -> None:
    (m, n), k = out.shape[-2:], a.shape[-1]
    is_paired = b.shape[-1] != n  # see _as_pairs
    by_dots = is_paired or (m == n == 1 and (dtype.kind != "c" or len(scalars) == 2))
    if not by_dots and 1 in (m, n):
        by_dots = _is_by_rows(a if n == 1 else b.mT) and (dtype.kind != "c" or len(scalars) == 2)
        turns = by_dots != (n == 1)
    else:
        turns = not by_dots and dtype.kind != "c" and _is_better_turned(a, b)
    if turns:
        out, a, b, addend, m, n = out.mT, b.mT, a.mT, None if addend is None else addend.mT, n, m
    size = dtype.itemsize
    packs = not (a.dtype == b.dtype == dtype and size in a.strides[-2:] and size in b.strides[-2:])
    symmetric = m == n and addend is None and _is_transpose(a, b)
    method = DOTS if by_dots else _method(dtype, m, n, symmetric)
    tiling, items, grain, scratch = _tiling(out, PAIRS if is_paired else method, dtype, k, packs, conjugate, symmetric)
    arrays = [out, a, b, addend, scalars]
    if tiling.parts > 1:
        arrays = [planning.empty((tiling.parts, m, n), dtype), a.reshape(m, k), b.reshape(k, n), None, scalars[:2]]
    run: Any = functools.partial(blas.run, tiny=out.size * k < TINY_WORK) if method == BLAS else launch.run
    run(op, launch.kernel("matrices", "multiply"), items, grain, arrays, tiling, scratch=scratch, errstate=True)
    if tiling.parts > 1:
        *others, last = (arrays[0][part] for part in range(tiling.parts))
        total = functools.reduce(ops.add, others)
        if len(scalars) == 2:
            ops.add(total, last, out=out, casting="unsafe")
            return
        total = ops.multiply(ops.add(total, last), scalars[2])
        out[...] = total if addend is None else ops.add(total, ops.multiply(addend.astype(dtype), scalars[3]))


def _as_pairs(out: Any, a: Any, b: Any) -> tuple[Any, Any, Any]:
    """View a batch of dot products so that entry i of a column of out is row i of a times column i of b."""
    batch, k = out.shape[:-2], a.shape[-1]
    views = out[..., 0], np.broadcast_to(a[..., 0, :], (*batch, k)), np.broadcast_to(b[..., 0], (*batch, k))
    try:
        out, a, b = (view.reshape(-1, view.shape[-1], copy=False) for view in views)
    except ValueError:
        out, a, b = (view.swapaxes(batch.index(max(batch)), -2) for view in views)
    return out, a, b.mT


def _by_bools(op: str, out: Any, a: Any, b: Any) -> None:
    """Multiply bools where a is a row or b a column. Most sums end early, so only the result's size counts as work."""
    if out.shape[-2:] == (1, 1) and out.size > 1:
        out, a, b = _as_pairs(out, a, b)
    elif out.shape[-1] > 1:
        out, a, b = out.mT, b.mT, a.mT
    items = batches.count_of(out) * -(-out.shape[-2] // BOOL_ROWS)
    grain = THREAD_WORK * items // (out.size * 4 * ENTRY_COST)
    launch.run(op, launch.kernel("matrices", "multiply_bools"), items, grain, [out, a, b])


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
    """Fill `out` from arrays of two axes or more. A term whose factor is 0 is not read. Only vectors `conjugate`."""
    if not out.size:
        return
    dtype, (m, n), k = computed_in(out.dtype), out.shape[-2:], a.shape[-1]
    if not k or alpha == 0:
        zero, k, alpha = dtype.type(0), 1, 1
        a, b = np.broadcast_to(zero, (*out.shape[:-1], 1)), np.broadcast_to(zero, (1, n))
    if beta == 0:
        addend = None
    factors = [1, 0] if alpha == 1 and addend is None else [1, 0, alpha, beta]
    if 1 in (m, n) and len(factors) == 2 and out.dtype == a.dtype == b.dtype == bool:
        _by_bools(op, out, a, b)
        return
    scalars = planning.constant(np.array(factors, out.dtype if dtype.kind == "u" else dtype).astype(dtype))
    if dtype.kind == "u":
        out, a, b, addend = (_as_unsigned(array, dtype) for array in (out, a, b, addend))
    entries = m * k + k * n + m * n
    are_direct = a.dtype == b.dtype == dtype and a.strides[-1] == b.strides[-2] == dtype.itemsize
    if m == n == 1 < out.size and k <= (PAIRS_DEPTH if are_direct else PACKED_PAIRS_DEPTH) and len(factors) == 2:
        out, a, b = _as_pairs(out, a, b)
    elif out.size >= 4 * m * n and entries <= ACROSS_ENTRIES * (2 if dtype.kind == "c" else 1):
        batches.across(op, "combine", dtype, (out, a, b, addend, scalars), m * n * k, errstate=True)
        return
    elif out.ndim > 2 and b.size == k * n and addend is None and not conjugate:
        with contextlib.suppress(ValueError):  # one tall matrix in place of a batch, where that takes no copy
            out, a, b = out.reshape(-1, n, copy=False), a.reshape(-1, k, copy=False), b.reshape(k, n)
    _by_tiles(op, dtype, out, a, b, addend, scalars, conjugate and dtype.kind == "c")
