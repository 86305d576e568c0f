"""LU and Cholesky, and solving with their factors, each in the way that suits the sizes.

Tiny matrices are vectorised across the batch. Others get LAPACK calls of their own, on the engine's threads, unless
they are large and few: then the threads share the panels of each. The thresholds are measured by
asv_bench/benchmarks/linalg.py.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine._core import planning
from engine._core.registry import ops
from engine._dispatch import launch
from engine._ops.linalg import _lapack, _panels, batches, blas
from engine._ops.linalg.batches import CORES, THREAD_WORK, count_of
from engine._ops.linalg.operands import DOUBLE, INT32, Dtype, in_double
from engine._ops.linalg.programs import IGNORED_INFO, INFO, Program
from engine._parallel import pool

ACROSS_SIDE = 32  # the largest that is vectorised across a batch
LONE_SIDE = 20  # the same for a batch of one; each further matrix adds 4
PANELS_SIDE = 192  # from which the threads share the LU of one matrix; for Cholesky it is half as much again

SINGULAR, INDEFINITE = "Singular matrix", "Matrix is not positive definite"
# A sweep of substitution is trsm's letters for the triangle, the transposition and a diagonal of ones.
Sweeps = tuple[str, ...]
LU_SWEEPS = ("LNU", "UNN")


def _suits_lanes(count: int, n: int) -> bool:
    """Idle lanes cost less than calls of LAPACK do if the matrices are very small."""
    return n <= min(LONE_SIDE + 4 * (count - 1), ACROSS_SIDE)


def _suits_panels(count: int, n: int, columns: int = 0) -> bool:
    return count < 4 * CORES and n * n * (n + 3 * columns) >= PANELS_SIDE**3


def _in_fortran_order(matrix: np.ndarray, dtype: Dtype) -> np.ndarray:
    copy = planning.empty(matrix.shape[::-1], dtype).T
    ops.copyto(copy, matrix)
    return copy


def _each(whole: np.ndarray, *arrays: Any) -> Iterator[tuple[Any, ...]]:
    """The number of each matrix of `whole`, the matrix, and those of the arrays that go with it."""
    batch = whole.shape[:-2]
    spread = [x if x is None or x.shape[:-2] == batch else np.broadcast_to(x, batch + x.shape[-2:]) for x in arrays]
    for number, index in enumerate(np.ndindex(batch)):
        yield number, whole[index], *(None if x is None else x[index] for x in spread)


@functools.cache
def _routines(dtype: Dtype, factor: str) -> list[int]:
    names = (factor, "gemm", "trsm", "trsv", "laswp", "syrk" if dtype == DOUBLE else "herk")
    return [blas.address(("d" if dtype == DOUBLE else "z") + name) for name in names]


def _panel_width(n: int) -> int:
    """Wide panels suit gemm, and narrow ones leave less to the one thread that factors them."""
    return 32 if n < 320 else 48 if n < 512 else 96 if n < 1536 else 192


def _factor_by_panels(op: str, kernel: int, factor: str, a: np.ndarray, exchanges: np.ndarray | None = None) -> int:
    width = _panel_width(len(a))
    panels, plan = -(-len(a) // width), (width, *_routines(a.dtype, factor))
    threads, shared = min(pool.get_num_threads(), max(panels - 2, 1)), np.zeros(2 + panels, np.intp)
    return blas.run(op, kernel, threads, 1, (a, shared, exchanges), plan)


def _lu_by_panels(op: str, a: np.ndarray, dtype: Dtype) -> tuple[np.ndarray, np.ndarray]:
    lu, exchanges, width = _in_fortran_order(a, dtype), np.empty(len(a), INT32), _panel_width(len(a))
    _factor_by_panels(op, _panels.LU, "getrf", lu, exchanges)
    blas.run(op, _panels.LU_FINISH, (len(a) - 1) // width, 1, (lu, exchanges), (width, *_routines(dtype, "getrf")))
    return lu, exchanges


def _substitute_by_panels(op: str, x: np.ndarray, factors: np.ndarray, b: Any, exchanges: Any, sweeps: Sweeps) -> None:
    """All columns of x, which may be a batch, go with the one matrix of `factors`."""
    n, work = len(factors), planning.empty(x.mT.shape, factors.dtype)
    ops.copyto(work, np.identity(n, bool) if b is None else b.mT)
    columns, letters = work.reshape(-1, n).T, np.frombuffer("".join(sweeps).encode(), np.uint8).reshape(-1, 3)
    width = min(-(-columns.shape[1] // (8 * CORES)) * 8, 1024)
    plan, grain = (width, *_routines(factors.dtype, "getrf")), THREAD_WORK // (n * n * width)
    blas.run(op, _panels.SUBSTITUTE, -(-columns.shape[1] // width), grain, (columns, factors, exchanges, letters), plan)
    ops.copyto(x, work.mT)


@functools.lru_cache(256)
def _solver(dtype: Dtype, n: int, columns: int, inverting: bool, keeps_factors: bool) -> Program:
    """Arrays: x, a, b, the factors."""
    program = Program(dtype, n * n * (n // 3 + columns))
    a, exchanges = program.load(1, program.place(n, n)), program.place(n, 1, INT32)
    x = program.identity(n) if inverting else program.load(2, program.place(n, columns))
    program.call("getrf", n, n, a, n, exchanges, INFO)
    program.call("getrs", "N", n, columns, a, n, exchanges, x, n, INFO)
    program.store(0, x)
    if keeps_factors:
        program.store(3, a)
    return program


def solve(op: str, x: np.ndarray, a: np.ndarray, b: Any, factors: Any = None, problem: str | None = SINGULAR) -> None:
    """x = a^-1 b, where None is the identity. Without a `problem` to raise, a singular a gives no finite x."""
    (n, columns), count, dtype = x.shape[-2:], count_of(x), in_double(x.dtype)
    if not (n and count):
        return
    shared = count_of(a) == 1 and factors is None
    if factors is None and 0 < columns <= ACROSS_SIDE and _suits_lanes(count, n):
        failure = batches.new_failure()
        batches.across(op, "solve", dtype, (x, a, b, failure), n * n * (n // 3 + columns))
        if problem:
            batches.check(op, failure, problem, x.shape[:-2])
    elif columns and (_suits_panels(count, n, columns) or (shared and count > 1)):
        systems = [(0, x, a.reshape(n, n), b, None)] if shared else _each(x, a, b, factors)
        for number, solution, matrix, right, kept in systems:
            lu, exchanges = _lu_by_panels(op, matrix, dtype)
            if problem and not lu.diagonal().all():
                raise batches.refusal(op, problem, number, x.shape[:-2])
            _substitute_by_panels(op, solution, lu, right, exchanges, LU_SWEEPS)
            if kept is not None:
                ops.copyto(kept, lu)
    else:
        _solver(dtype, n, columns, b is None, factors is not None).run(op, x, a, b, factors, problem=problem)


@functools.lru_cache(256)
def _substituter(dtype: Dtype, n: int, columns: int, inverting: bool, exchanging: bool, sweeps: Sweeps) -> Program:
    """Arrays: x, the factors, b, the exchanges."""
    program = Program(dtype, n * n * columns)
    factors = program.load(1, program.place(n, n))
    x = program.identity(n) if inverting else program.load(2, program.place(n, columns))
    if exchanging:
        program.call("laswp", columns, x, n, 1, n, program.load(3, program.place(n, 1, INT32)), 1)
    for letters in sweeps:
        program.call("trsm", "L", *letters, n, columns, 1.0, factors, n, x, n)
    program.store(0, x)
    return program


def substitute(op: str, x: np.ndarray, factors: np.ndarray, b: Any, sweeps: Sweeps, exchanges: Any = None) -> None:
    """Solves with triangular factors. `exchanges` are columns of row numbers from 1 to n."""
    (n, columns), dtype = x.shape[-2:], in_double(x.dtype)
    if any(letters[2] == "N" for letters in sweeps):
        batches.refuse_where(op, (factors.diagonal(0, -2, -1) == 0).any(-1), SINGULAR)
    if not x.size:
        return
    if not _suits_panels(count_of(x), n, columns):
        _substituter(dtype, n, columns, b is None, exchanges is not None, sweeps).run(op, x, factors, b, exchanges)
        return
    for _, solution, matrix, right, rows in _each(x, factors, b, exchanges):
        if not (matrix.dtype == dtype and matrix.flags.f_contiguous and matrix.flags.aligned):
            matrix = _in_fortran_order(matrix, dtype)
        _substitute_by_panels(op, solution, matrix, right, None if rows is None else np.array(rows, INT32), sweeps)


@functools.lru_cache(256)
def _pivot_finder(dtype: Dtype, n: int) -> Program:
    """Arrays: rows of pivots, a, columns of exchanges."""
    program = Program(dtype, n**3 // 3)
    a, exchanges = program.load(1, program.place(n, n)), program.place(n, 1, INT32)
    program.call("getrf", n, n, a, n, exchanges, IGNORED_INFO)
    program.store(0, a._replace(leading=n + 1))
    program.store(2, exchanges)
    return program


def determinants(op: str, out: np.ndarray, logarithms: np.ndarray | None, a: np.ndarray) -> None:
    """With `logarithms`, `out` gets the signs."""
    n, count, dtype = a.shape[-1], out.size, in_double(out.dtype)
    pivots, exchanges = planning.empty((*out.shape, 1, n), dtype), None
    if pivots.size and _suits_lanes(count, n):
        batches.across(op, "pivots", dtype, (pivots, a), n**3 // 3)
    elif pivots.size:
        exchanges = np.empty((*out.shape, n, 1), INT32)
        if _suits_panels(count, n):
            for _, row, matrix, column in _each(pivots, a, exchanges):
                lu, column[:, 0] = _lu_by_panels(op, matrix, dtype)
                row[0] = lu.diagonal()
        else:
            _pivot_finder(dtype, n).run(op, pivots, a, exchanges)
    arrays = (out, logarithms, pivots.reshape(count, n), exchanges)
    launch.run(op, _lapack.DETERMINANTS, count, THREAD_WORK // (32 * n + 64), arrays, errstate=logarithms is None)


@functools.lru_cache(256)
def _cholesky_finder(dtype: Dtype, n: int) -> Program:
    program = Program(dtype, n**3 // 6)
    a = program.load(1, program.place(n, n))
    program.call("potrf", "L", n, a, n, INFO)
    program.clear("U", a, n, n)
    program.store(0, a)
    return program


def cholesky(op: str, lower: np.ndarray, a: np.ndarray) -> None:
    """Reads the lower triangle of a."""
    n, count, dtype = a.shape[-1], count_of(a), in_double(lower.dtype)
    if not a.size:
        return
    if _suits_lanes(count, n):
        failure = batches.new_failure()
        batches.across(op, "cholesky", dtype, (lower, a, failure), n**3 // 6)
        batches.check(op, failure, INDEFINITE, a.shape[:-2])
    elif _suits_panels(count, 2 * n // 3):
        for number, factor, matrix in _each(lower, a):
            work = _in_fortran_order(matrix, dtype)
            if _factor_by_panels(op, _panels.CHOLESKY, "potrf", work):
                raise batches.refusal(op, INDEFINITE, number, a.shape[:-2])
            ops.copyto(factor, work)
    else:
        _cholesky_finder(dtype, n).run(op, lower, a, problem=INDEFINITE)
