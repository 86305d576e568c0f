"""Compute what follows from the factorisations: pinv, matrix_rank and matrix_power."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.linalg import batches, factoring
from engine._ops.linalg.multiplying import computed_in, multiply
from engine._ops.linalg.operands import DOUBLE, adjoint, floating_dtype, in_double, squares, staged
from engine._ops.linalg.spectra import singular_system, svd_outputs

_NUMPY_RTOL = 1e-15
_SAFE_EXPONENT = 400  # of a matrix's largest entry, up and down, that leaves room for its norms and their inverses


def singular_values(op: str, a: np.ndarray, hermitian: bool = False) -> np.ndarray:
    """Return the singular values in double precision, from the largest down."""
    values = planning.empty((*a.shape[:-2], min(a.shape[-2:])), DOUBLE)
    singular_system(op, None, values, None, a, hermitian)
    return values


def in_safe_range(a: np.ndarray) -> np.ndarray:
    """Return a copy in double precision, in which each huge or tiny matrix is scaled by a power of two."""
    scaled = planning.empty(a.shape, in_double(a.dtype))
    scaled[...] = a
    if a.size and a.dtype.char in "dD":
        parts = scaled.view(DOUBLE)
        exponents = ops.frexp(ops.max(ops.absolute(parts), (-2, -1), keepdims=True))[1]
        with planning.ignoring("all"):
            ops.ldexp(parts, ops.clip(exponents, -_SAFE_EXPONENT, _SAFE_EXPONENT) - exponents, out=parts)
    return scaled


def _tolerance(op: str, value: Any, a: Any) -> Any:
    """Return the tolerance as an array. None stands for what rounding the entries of a could do."""
    if value is None:
        value = max(a.shape[-2:]) * float(np.finfo(floating_dtype(op, a.dtype)).eps)
    tolerance = arguments.array(op, value)
    if tolerance.dtype.kind == "c":
        raise TypeError(f"{op}: a tolerance must be real, not {tolerance.dtype}")
    return tolerance


def pinv_meta(a: Any, rcond: Any, hermitian: Any, rtol: Any) -> Declaration:
    a, (u, _, _) = svd_outputs("pinv", a, False, hermitian)
    if rcond is not None and not (type(rtol) is float and rtol == _NUMPY_RTOL):
        raise ValueError("pinv: give rcond or rtol, not both")
    tolerance, batch = _tolerance("pinv", rtol if rcond is None else rcond, a), a.shape[:-2]
    arguments.check_broadcast("pinv", "the tolerance", tolerance.shape, batch)
    return Declaration([staged(batch + a.shape[:-3:-1], u.dtype)], (a, tolerance, bool(hermitian)))


def pinv(out: np.ndarray, a: np.ndarray, tolerance: np.ndarray, hermitian: bool) -> None:
    (*batch, m, n), k, dtype = a.shape, min(a.shape[-2:]), in_double(out.dtype)
    u, vh = planning.empty((*batch, m, k), dtype), planning.empty((*batch, k, n), dtype)
    singular_system("pinv", u, values := planning.empty((*batch, k), DOUBLE), vh, a, hermitian)
    with planning.ignoring("all"):
        inverses = ops.where(values <= ops.multiply(tolerance[..., None], values[..., :1]), 0.0, 1.0 / values)
    ops.copyto(out, ops.matmul(adjoint(ops.multiply(vh, inverses[..., None], out=vh)), adjoint(u)))


def matrix_rank_meta(a: Any, tol: Any, hermitian: Any, rtol: Any) -> Declaration:
    if tol is not None and rtol is not None:
        raise ValueError("matrix_rank: give tol or rtol, not both")
    a = arguments.array("matrix_rank", a)
    if a.ndim < 2:
        raise NoKernel(f"matrix_rank: no kernel takes an array of shape {a.shape}")
    svd_outputs("matrix_rank", a, False, hermitian)
    tolerance = _tolerance("matrix_rank", rtol if tol is None else tol, a)
    output = Output(arguments.broadcast_shapes("matrix_rank", a.shape[:-2], tolerance.shape), np.dtype(np.intp))
    return Declaration([output], (a, tolerance, tol is None, bool(hermitian)))


def matrix_rank(out: np.ndarray, a: np.ndarray, tolerance: np.ndarray, relative: bool, hermitian: bool) -> None:
    values = singular_values("matrix_rank", in_safe_range(a) if relative and not hermitian else a, hermitian)
    limits = ops.multiply(tolerance[..., None], values[..., :1]) if relative else tolerance[..., None]
    out[...] = ops.sum(values > limits, -1)


def matrix_power_meta(a: Any, n: Any) -> Declaration:
    a, n = squares("matrix_power", a), arguments.integer("matrix_power", "the exponent", n)
    dtype = floating_dtype("matrix_power", a.dtype) if n < 0 else arguments.native(a.dtype)
    return Declaration([staged(a.shape, dtype)], (a, n))


def matrix_power(out: np.ndarray, a: np.ndarray, n: int) -> None:
    """Raise a to the power n by squaring, from the highest bit of n down. Reduced floats are rounded only once."""
    dtype = out.dtype if out.dtype.kind in "biu" else computed_in(out.dtype)
    if n < 0:
        inverse = planning.empty(a.shape, dtype)
        factoring.solve(inverse, None, "matrix_power", a)
        a = inverse
    if n == 0:
        return batches.fill_identity(out)
    if abs(n) == 1:
        return ops.copyto(out, a)
    squarings = [step for bit in f"{abs(n):b}"[1:] for step in ([True, False] if bit == "1" else [True])]
    power = a
    for left, squaring in zip(range(len(squarings) - 1, -1, -1), squarings, strict=True):
        target = planning.empty(a.shape, dtype) if left else out
        multiply("matrix_power", target, power, power if squaring else a)
        power = target
