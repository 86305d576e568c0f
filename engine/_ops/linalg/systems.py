"""Declare the ops on square systems: solve, inv, det, cholesky, and solving with factors that the caller has."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from engine._core import arguments, compat, planning
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.linalg import factoring, operands
from engine._ops.linalg.operands import floating_dtype, matrices, solution_shape, squares, staged, transposed


def _declare_solve(a: Any, b: Any, is_vector: bool, left: bool = True) -> Declaration:
    columns = b[..., None] if is_vector else matrices("solve", b)
    if not left:
        a, columns = transposed(a), transposed(columns)
    *batch, n, width = solution_shape("solve", a, columns)
    shape = (*batch, n) if is_vector else (*batch, n, width) if left else (*batch, width, n)
    return Declaration([staged(shape, floating_dtype("solve", a.dtype, b.dtype))], (a, columns, is_vector, left))


def solve_meta(a: Any, b: Any) -> Declaration:
    a, b = squares("solve", a), arguments.array("solve", b)
    return _declare_solve(a, b, b.ndim == 1)


def aten_solve_meta(a: Any, b: Any, left: Any) -> Declaration:
    """Declare ATen's solve, which also takes a batch of vectors if that is the batch of the matrices."""
    a, b = squares("solve", a), arguments.array("solve", b)
    is_vector = b.ndim == 1 or b.shape == a.shape[:-1]
    if is_vector and not left:
        raise ValueError(f"solve: left=False needs matrices on the right-hand side, not vectors of shape {b.shape}")
    return _declare_solve(a, b, is_vector, bool(left))


def solve(out: np.ndarray, a: np.ndarray, b: np.ndarray, is_vector: bool, left: bool) -> None:
    factoring.solve(out[..., None] if is_vector else out if left else out.mT, None, "solve", a, b)


def _system(op: str, a: Any, b: Any) -> tuple[Any, Any, Output, Output]:
    """Return the operands, an output for the solutions, and one with a matrix for each system."""
    a, b = squares(op, a), matrices(op, b)
    shape, dtype = solution_shape(op, a, b), floating_dtype(op, a.dtype, b.dtype)
    return a, b, staged(shape, dtype), staged(shape[:-2] + a.shape[-2:], dtype)


def solve_with_factors_meta(b: Any, a: Any) -> Declaration:
    a, b, solution, factors = _system("solve", a, b)
    return Declaration([solution, factors], ("solve", a, b))


def inv_meta(a: Any) -> Declaration:
    a = squares("inv", a)
    return Declaration([staged(a.shape, floating_dtype("inv", a.dtype))], (None, "inv", a))


def tensorinv_meta(a: Any, ind: Any) -> Declaration:
    a, ind = arguments.array("tensorinv", a), arguments.integer("tensorinv", "ind", ind)
    if ind <= 0:
        raise ValueError(f"tensorinv: ind must be positive, not {ind}")
    if math.prod(a.shape[:ind]) != math.prod(a.shape[ind:]):
        raise LinAlgError(f"tensorinv: the first {ind} axes of shape {a.shape} must be as large as the others")
    output = staged(a.shape[ind:] + a.shape[:ind], floating_dtype("tensorinv", a.dtype))
    return Declaration([output], ("tensorinv", a, None, math.prod(a.shape[ind:])))


def tensorsolve_meta(a: Any, b: Any, axes: Any) -> Declaration:
    op = "tensorsolve"
    a, b = operands.pair(op, a, b)
    if axes is not None and (moved := arguments.axes(op, list(axes), a.ndim)):
        a = a.transpose(*(axis for axis in range(a.ndim) if axis not in moved), *moved)
    shape = a.shape[b.ndim - a.ndim :]
    n = math.prod(shape)
    if a.size != n * n:
        raise LinAlgError(f"{op}: the first {b.ndim} axes of shape {a.shape} must be as large as the others")
    if b.size != n:
        raise ValueError(f"{op}: a tensor of shape {a.shape} does not fit a right-hand side of shape {b.shape}")
    return Declaration([staged(shape, floating_dtype(op, a.dtype, b.dtype))], (op, a, b, n))


def solve_flattened(out: np.ndarray, op: str, a: np.ndarray, b: np.ndarray | None, n: int) -> None:
    if n:
        factoring.solve(out.reshape(n, -1), None, op, a.reshape(n, n), None if b is None else b.reshape(n, 1))


def det_meta(op: str, a: Any) -> Declaration:
    a = squares(op, a)
    batch, dtype = a.shape[:-2], floating_dtype(op, a.dtype)
    if op == "det":
        return Declaration([Output(batch, dtype)], (None, op, a))
    outputs = [Output(batch, dtype), Output(batch, operands.real_dtype(dtype))]
    return Declaration(outputs, (op, a), pack=compat.linalg_result(op))


def cholesky_meta(a: Any, upper: Any) -> Declaration:
    a = squares("cholesky", a)
    return Declaration([staged(a.shape, floating_dtype("cholesky", a.dtype))], ("cholesky", a, bool(upper)))


def _cholesky_sweeps(upper: Any) -> factoring.Sweeps:
    return ("UCN", "UNN") if upper else ("LNN", "LCN")


def cholesky_solve_meta(b: Any, factor: Any, upper: Any) -> Declaration:
    factor, b, solution, _ = _system("cholesky_solve", factor, b)
    return Declaration([solution], ("cholesky_solve", factor, b, _cholesky_sweeps(upper)))


def cholesky_inverse_meta(factor: Any, upper: Any) -> Declaration:
    factor = squares("cholesky_inverse", factor)
    output = staged(factor.shape, floating_dtype("cholesky_inverse", factor.dtype))
    return Declaration([output], (factor, _cholesky_sweeps(upper)))


def cholesky_inverse(out: np.ndarray, factor: np.ndarray, sweeps: factoring.Sweeps) -> None:
    factoring.substitute(out, "cholesky_inverse", factor, None, sweeps)
    with planning.ignoring("all"):  # the mean of the two triangles is exactly Hermitian
        ops.add(half := ops.multiply(out, 0.5), operands.adjoint(half), out=out)


def triangular_solve_meta(b: Any, a: Any, upper: Any, transpose: Any, unitriangular: Any) -> Declaration:
    a, b, solution, copy = _system("triangular_solve", a, b)
    letters = ("U" if upper else "L") + ("T" if transpose else "N") + ("U" if unitriangular else "N")
    return Declaration([solution, copy], (a, b, letters))


def triangular_solve(out: np.ndarray, copy: np.ndarray, a: np.ndarray, b: np.ndarray, letters: str) -> None:
    factoring.substitute(out, "triangular_solve", a, b, (letters,))
    ops.copyto(copy, a)


def lu_solve_meta(b: Any, factors: Any, pivots: Any) -> Declaration:
    (factors, b, solution, _), pivots = _system("lu_solve", factors, b), arguments.array("lu_solve", pivots)
    if pivots.dtype.kind not in "iu":
        raise TypeError(f"lu_solve: pivots must be integers, not {pivots.dtype}")
    if pivots.shape != factors.shape[:-1]:
        raise ValueError(f"lu_solve: pivots of shape {pivots.shape} do not fit factors of shape {factors.shape}")
    return Declaration([solution], (factors, b, pivots))


def _refuse_pivots(pivots: np.ndarray, n: int) -> None:
    raise ValueError(f"lu_solve: pivots must be from 1 to {n}, but are from {pivots.min()} to {pivots.max()}")


def lu_solve(out: np.ndarray, factors: np.ndarray, b: np.ndarray, pivots: np.ndarray) -> None:
    pivots, n = pivots.copy(), factors.shape[-1]  # LAPACK trusts them, so nobody else may change them once checked
    planning.call_if(ops.any((pivots < 1) | (pivots > n)), _refuse_pivots, pivots, n)
    factoring.substitute(out, "lu_solve", factors, b, factoring.LU_SWEEPS, pivots.astype(operands.INT32)[..., None])
