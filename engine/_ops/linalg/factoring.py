"""Factor by LU or Cholesky, and solve with the factors, each in the way that suits the sizes.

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
from engine._generated.linalg_parameters import PROGRESS, Panels
from engine._ops.linalg import _lapack, _panels, batches, blas
from engine._ops.linalg.batches import CORES, THREAD_WORK, count_of
from engine._ops.linalg.operands import DOUBLE, INT32, Dtype, in_double
from engine._ops.linalg.programs import IGNORED_INFO, INFO, Program

ACROSS_SIZE = 32  # the largest matrix size that is vectorised across a batch
UNBATCHED_SIZE = 20  # the same for a batch of one; each further matrix adds 4
PANELS_SIZE = 192  # from which the threads share the LU of one matrix; for Cholesky it is half as much again
_SAFE_EXPONENT = 900  # of a column's largest entry, which leaves it room to grow in an elimination

SINGULAR, INDEFINITE = "Singular matrix", "Matrix is not positive definite"
# A sweep of substitution is trsm's letters for the triangle, the transposition and a diagonal of ones.
Sweeps = tuple[str, ...]
LU_SWEEPS = ("LNU", "UNN")


def _suits_lanes(count: int, n: int) -> bool:
    """Return whether to vectorise across the batch. For very small matrices, idle lanes cost less than LAPACK."""
    return n <= min(UNBATCHED_SIZE + 4 * (count - 1), ACROSS_SIZE)


def _suits_panels(count: int, n: int, columns: int = 0) -> bool:
    return count < 4 * CORES and n * n * (n + 3 * columns) >= PANELS_SIZE**3


def _in_fortran_order(matrix: np.ndarray, dtype: Dtype) -> np.ndarray:
    copy = planning.empty(matrix.shape[::-1], dtype).T
    ops.copyto(copy, matrix)
    return copy


def _each(whole: np.ndarray, *arrays: Any) -> Iterator[tuple[Any, ...]]:
    """Yield the number of each matrix of `whole`, the matrix, and those of the arrays that go with it."""
    batch = whole.shape[:-2]
    spread = [x if x is None or x.shape[:-2] == batch else np.broadcast_to(x, batch + x.shape[-2:]) for x in arrays]
    for number, index in enumerate(np.ndindex(batch)):
        yield number, whole[index], *(None if x is None else x[index] for x in spread)


def _setup(dtype: Dtype, width: int, factor: str = "getrf") -> Panels:
    names = (factor, "gemm", "trsm", "trsv", "laswp", "syrk" if dtype == DOUBLE else "herk")
    return Panels(width, *[blas.address(("d" if dtype == DOUBLE else "z") + name) for name in names])


def _factor_by_panels(op: str, a: np.ndarray, exchanges: np.ndarray | None = None) -> Any:
    """Factor a in place: by LU if there is an array for the exchanges, and else by Cholesky. Return the status."""
    # Wide panels suit gemm, and narrow ones leave less to the one thread that factors them.
    width = 32 if len(a) < 320 else 48 if len(a) < 512 else 96 if len(a) < 1536 else 192
    panels, setup = -(-len(a) // width), _setup(a.dtype, width, "potrf" if exchanges is None else "getrf")
    shared = planning.empty((PROGRESS + panels,), np.dtype(np.intp))
    shared[...] = 0
    status = blas.run(op, _panels.FACTOR, max(panels - 2, 1), 1, (a, shared, exchanges), setup)  # an item is a thread
    if exchanges is not None:
        blas.run(op, _panels.LU_FINISH, panels - 1, 1, (a, exchanges), setup)
    return status


def _substitute_by_panels(op: str, x: np.ndarray, factors: np.ndarray, b: Any, exchanges: Any, sweeps: Sweeps) -> None:
    """Solve for all columns of x, which may be a batch, with the one matrix of `factors`."""
    n, work = len(factors), planning.empty(x.mT.shape, factors.dtype)
    if b is None:
        batches.fill_identity(work)
    else:
        ops.copyto(work, b.mT)
    columns, letters = work.reshape(-1, n).T, np.frombuffer("".join(sweeps).encode(), np.uint8).reshape(-1, 3)
    width = min(-(-columns.shape[1] // (8 * CORES)) * 8, 1024)
    items, grain = -(-columns.shape[1] // width), THREAD_WORK // (n * n * width)
    blas.run(op, _panels.SUBSTITUTE, items, grain, (columns, factors, exchanges, letters), _setup(factors.dtype, width))
    ops.copyto(x, work.mT)


@functools.lru_cache(256)
def _solver(dtype: Dtype, n: int, columns: int, inverting: bool, keeps_factors: bool) -> Program:
    """Write the program for the arrays x, a, b and the factors."""
    program = Program(dtype, n * n * (n // 3 + columns))
    a, exchanges = program.load(1, program.place(n, n)), program.place(n, 1, INT32)
    x = program.identity(n) if inverting else program.load(2, program.place(n, columns))
    program.call("getrf", n, n, a, n, exchanges, INFO)
    program.call("getrs", "N", n, columns, a, n, exchanges, x, n, INFO)
    program.store(0, x)
    if keeps_factors:
        program.store(3, a)
    return program


def solve(x: Any, factors: Any, op: str, a: Any, b: Any = None, problem: str | None = SINGULAR) -> None:
    """Fill x with a^-1 b, or a^-1, and `factors` unless None. Without a `problem`, a singular a gives inf or NaN."""
    (n, columns), count, dtype = x.shape[-2:], count_of(x), in_double(x.dtype)
    if not (n and count):
        return
    shared = count_of(a) == 1 and factors is None
    if factors is None and 0 < columns <= ACROSS_SIZE and _suits_lanes(count, n):
        batches.across(op, "solve", dtype, (x, a, b), n * n * (n // 3 + columns), problem)
    elif columns and (_suits_panels(count, n, columns) or (shared and count > 1)):
        systems = [(0, x, a.reshape(n, n), b, None)] if shared else _each(x, a, b, factors)
        for number, solution, matrix, right, kept in systems:
            lu, exchanges = _in_fortran_order(matrix, dtype), planning.empty((n,), INT32)
            _factor_by_panels(op, lu, exchanges)
            if problem:
                planning.call_if(ops.any(lu.diagonal() == 0), batches.refuse, op, problem, number, x.shape[:-2])
            _substitute_by_panels(op, solution, lu, right, exchanges, LU_SWEEPS)
            if kept is not None:
                ops.copyto(kept, lu)
    else:
        _solver(dtype, n, columns, b is None, factors is not None).run(op, x, a, b, factors, problem=problem)


@functools.lru_cache(256)
def _substituter(dtype: Dtype, n: int, columns: int, inverting: bool, exchanging: bool, sweeps: Sweeps) -> Program:
    """Write the program for the arrays x, the factors, b and the exchanges."""
    program = Program(dtype, n * n * columns)
    factors = program.load(1, program.place(n, n))
    x = program.identity(n) if inverting else program.load(2, program.place(n, columns))
    if exchanging:
        program.call("laswp", columns, x, n, 1, n, program.load(3, program.place(n, 1, INT32)), 1)
    for letters in sweeps:
        program.call("trsm", "L", *letters, n, columns, 1.0, factors, n, x, n)
    program.store(0, x)
    return program


def _refuse_zeros(op: str, zeros: np.ndarray) -> None:
    batches.refuse(op, SINGULAR, int(zeros.any(-1).argmax()), zeros.shape[:-1])


def substitute(x: np.ndarray, op: str, factors: np.ndarray, b: Any, sweeps: Sweeps, exchanges: Any = None) -> None:
    """Solve with triangular factors. `exchanges` are contiguous int32 columns of row numbers from 1 to n."""
    (n, columns), dtype = x.shape[-2:], in_double(x.dtype)
    if any(letters[2] == "N" for letters in sweeps):
        zeros = factors.diagonal(0, -2, -1) == 0
        planning.call_if(ops.any(zeros), _refuse_zeros, op, zeros)
    if not x.size:
        return
    if not _suits_panels(count_of(x), n, columns):
        _substituter(dtype, n, columns, b is None, exchanges is not None, sweeps).run(op, x, factors, b, exchanges)
        return
    for _, solution, matrix, right, rows in _each(x, factors, b, exchanges):
        if not (matrix.dtype == dtype and matrix.flags.f_contiguous and matrix.flags.aligned):
            matrix = _in_fortran_order(matrix, dtype)
        _substitute_by_panels(op, solution, matrix, right, rows, sweeps)


@functools.lru_cache(256)
def _pivot_finder(dtype: Dtype, n: int) -> Program:
    """Write the program for the arrays rows of pivots, a, and columns of exchanges."""
    program = Program(dtype, n**3 // 3)
    a, exchanges = program.load(1, program.place(n, n)), program.place(n, 1, INT32)
    program.call("getrf", n, n, a, n, exchanges, IGNORED_INFO)
    program.store(0, a._replace(leading=n + 1))
    program.store(2, exchanges)
    return program


def _rescale_determinants(out: np.ndarray, logarithms: Any, op: str, a: np.ndarray) -> None:
    """Start again with huge columns scaled down by powers of two, which changes no choice of a pivot."""
    with np.errstate(all="ignore"):
        scaled = a.astype(in_double(a.dtype), order="C")
        shifts = np.maximum(np.frexp(np.maximum(abs(scaled.real), abs(scaled.imag)).max(-2))[1] - _SAFE_EXPONENT, 0)
        scaled.view(DOUBLE)[...] *= np.ldexp(1.0, -shifts).repeat(scaled.itemsize // 8, -1)[..., None, :]
    determinants(out, logarithms, op, scaled, shifts.sum(-1, np.intp).reshape(-1))


def determinants(out: np.ndarray, logarithms: Any, op: str, a: np.ndarray, shifts: Any = None) -> None:
    """Fill `out` with the determinants times 2 to the `shifts`, or with their signs if there are `logarithms`."""
    n, count, dtype = a.shape[-1], out.size, in_double(out.dtype)
    pivots, exchanges = planning.empty((*out.shape, 1, n), dtype), None
    if pivots.size and _suits_lanes(count, n):
        batches.across(op, "pivots", dtype, (pivots, a), n**3 // 3)
    elif pivots.size:
        exchanges = planning.empty((*out.shape, n, 1), INT32)
        if _suits_panels(count, n):
            for _, row, matrix, column in _each(pivots, a, exchanges):
                _factor_by_panels(op, lu := _in_fortran_order(matrix, dtype), column)
                row[0] = lu.diagonal()
        else:
            _pivot_finder(dtype, n).run(op, pivots, a, exchanges)
    arrays, grain = (out, logarithms, pivots.reshape(count, n), exchanges, shifts), THREAD_WORK // (32 * n + 64)
    status = launch.run(op, _lapack.DETERMINANTS, count, grain, arrays, errstate=logarithms is None)
    planning.call_if(status, _rescale_determinants, out, logarithms, op, a)


@functools.lru_cache(256)
def _cholesky_finder(dtype: Dtype, n: int) -> Program:
    program = Program(dtype, n**3 // 6)
    a = program.load(1, program.place(n, n))
    program.call("potrf", "L", n, a, n, INFO)
    program.clear("U", a, n, n)
    program.store(0, a)
    return program


def cholesky(out: np.ndarray, op: str, a: np.ndarray, upper: bool) -> None:
    """Factor one triangle of a. If a is U^H U, then its transpose is L L^H, where L is the transpose of U."""
    lower, a = (out.mT, a.mT) if upper else (out, a)
    n, count, dtype = a.shape[-1], count_of(a), in_double(lower.dtype)
    if not a.size:
        return
    if _suits_lanes(count, n):
        batches.across(op, "cholesky", dtype, (lower, a), n**3 // 6, INDEFINITE)
    elif _suits_panels(count, 2 * n // 3):
        for number, factor, matrix in _each(lower, a):
            work = _in_fortran_order(matrix, dtype)
            planning.call_if(_factor_by_panels(op, work), batches.refuse, op, INDEFINITE, number, a.shape[:-2])
            ops.copyto(factor, work)
    else:
        _cholesky_finder(dtype, n).run(op, lower, a, problem=INDEFINITE)
