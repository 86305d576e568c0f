"""Compute QR, products of Householder reflectors, and least squares."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from engine._core import arguments, compat, planning
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._generated.linalg_parameters import ANY_FAILS, NONE_FAILS
from engine._ops.linalg import batches, operands
from engine._ops.linalg.operands import DOUBLE, INT32, Dtype, check_size, floating_dtype, in_double, matrices, staged
from engine._ops.linalg.programs import INFO, Program, Workspace


@functools.lru_cache(256)
def _qr_finder(dtype: Dtype, m: int, n: int, inner: int, mode: str) -> Program:
    """Write the program for the arrays R, a and Q, which share `inner`. In raw mode they are the factors, a and tau."""
    program = Program(dtype, m * max(n, inner) * min(m, n))
    a, tau = program.load(1, program.place(m, max(n, inner))), program.place(min(m, n))
    program.call("geqrf", m, n, a, a.leading, tau, Workspace(dtype), INFO)
    if mode == "raw":
        program.store(0, a)
        program.store(2, tau)
        return program
    r = program.place(inner, n)
    program.call("lacpy", "U", inner, n, a, a.leading, r, r.leading)
    program.clear("L", r, inner, n)
    program.store(0, r)
    if mode != "r":
        program.call("orgqr/ungqr", m, inner, min(m, n), a, a.leading, tau, Workspace(dtype), INFO)
        program.store(2, a)
    return program


def _qr_outputs(op: str, a: Any, complete: bool) -> list[Output]:
    """Return the outputs for Q, R and tau."""
    *batch, m, n = a.shape
    inner, dtype = m if complete else min(m, n), floating_dtype(op, a.dtype)
    check_size(op, m, max(n, inner))
    return [Output((*batch, *shape), dtype) for shape in ((m, inner), (inner, n), (inner,))]


def geqrf_meta(a: Any) -> Declaration:
    a = matrices("geqrf", a)
    tau = _qr_outputs("geqrf", a, False)[2]
    return Declaration([Output(a.shape, tau.dtype), tau], (a,))


def geqrf(out: np.ndarray, tau: np.ndarray, a: np.ndarray) -> None:
    _qr_finder(in_double(out.dtype), *a.shape[-2:], 0, "raw").run("geqrf", out, a, tau[..., None])


def qr_meta(op: str, a: Any, mode: Any) -> Declaration:
    """Declare NumPy's qr, or ATen's linalg_qr, which lacks the raw mode and gives an empty Q in mode "r"."""
    a, modes = matrices("qr", a), ("reduced", "complete", "r", "raw")[: 4 if op == "qr" else 3]
    if op == "qr" and mode in ("f", "full", "e", "economic"):
        raise NoKernel(f"qr: no kernel takes the deprecated mode {mode!r}")
    if mode not in modes:
        raise ValueError(f"qr: mode must be one of {', '.join(map(repr, modes))}, not {mode!r}")
    q, r, tau = _qr_outputs("qr", a, mode == "complete")
    if mode == "raw" or (mode == "r" and op == "qr"):
        return Declaration([r] if mode == "r" else [Output(operands.transposed(a).shape, q.dtype), tau], (a, mode))
    return Declaration([Output((0,), q.dtype) if mode == "r" else q, r], (a, mode), pack=compat.linalg_result("qr"))


def aten_qr_meta(a: Any, some: Any) -> Declaration:
    return qr_meta("qr", a, "reduced" if some else "complete")


def qr(*everything: Any) -> None:
    *outputs, a, mode = everything
    if mode == "raw":
        geqrf(outputs[0].mT, outputs[1], a)
    else:
        r = outputs[-1]
        _qr_finder(in_double(r.dtype), *a.shape[-2:], r.shape[-2], mode).run("qr", r, a, outputs[0])


def _reflectors(op: str, a: Any, tau: Any) -> tuple[Any, Any]:
    a, tau = matrices(op, a), arguments.array(op, tau)
    if tau.ndim != a.ndim - 1 or tau.shape[:-1] != a.shape[:-2] or tau.shape[-1] > min(a.shape[-2:]):
        raise ValueError(f"{op}: tau of shape {tau.shape} does not fit reflectors of shape {a.shape}")
    check_size(op, *a.shape[-2:])
    return a, tau[..., None]


def householder_product_meta(op: str, a: Any, tau: Any) -> Declaration:
    a, tau = _reflectors(op, a, tau)
    if a.shape[-2] < a.shape[-1]:
        raise ValueError(f"{op}: reflectors of shape {a.shape} have more columns than rows")
    return Declaration([Output(a.shape, floating_dtype(op, a.dtype, tau.dtype))], (a, tau))


@functools.lru_cache(256)
def _reflector_multiplier(dtype: Dtype, m: int, n: int, k: int) -> Program:
    program = Program(dtype, m * n * k)
    a, tau = program.load(1, program.place(m, n)), program.load(2, program.place(k))
    program.call("orgqr/ungqr", m, n, k, a, a.leading, tau, Workspace(dtype), INFO)
    program.store(0, a)
    return program


def householder_product(out: np.ndarray, a: np.ndarray, tau: np.ndarray) -> None:
    _reflector_multiplier(in_double(out.dtype), *a.shape[-2:], tau.shape[-2]).run("householder_product", out, a, tau)


def ormqr_meta(a: Any, tau: Any, other: Any, left: Any, transpose: Any) -> Declaration:
    (a, tau), other = _reflectors("ormqr", a, tau), matrices("ormqr", other)
    if other.shape[:-2] != a.shape[:-2] or other.shape[-2 if left else -1] != a.shape[-2]:
        raise ValueError(f"ormqr: reflectors of shape {a.shape} do not fit a matrix of shape {other.shape}")
    check_size("ormqr", *other.shape[-2:])
    output = Output(other.shape, floating_dtype("ormqr", a.dtype, tau.dtype, other.dtype))
    return Declaration([output], (a[..., : tau.shape[-2]], tau, other, bool(left), bool(transpose)))


@functools.lru_cache(256)
def _reflector_applier(dtype: Dtype, m: int, n: int, k: int, left: bool, transpose: bool) -> Program:
    program = Program(dtype, 2 * m * n * k)
    a, tau = program.load(1, program.place(m if left else n, k)), program.load(2, program.place(k))
    c = program.load(3, program.place(m, n))
    side, how = "L" if left else "R", "N" if not transpose else "C" if program.is_complex else "T"
    program.call("ormqr/unmqr", side, how, m, n, k, a, a.leading, tau, c, c.leading, Workspace(dtype), INFO)
    program.store(0, c)
    return program


def ormqr(out: np.ndarray, a: np.ndarray, tau: np.ndarray, other: np.ndarray, left: bool, transpose: bool) -> None:
    program = _reflector_applier(in_double(out.dtype), *out.shape[-2:], a.shape[-1], left, transpose)
    program.run("ormqr", out, a, tau, other)


def _without_spoilt_columns(b: np.ndarray) -> tuple[np.ndarray, Any]:
    """Zero the columns that are not finite, and return their mask too. In LAPACK they would spoil the others."""
    spoilt = ~ops.all(ops.isfinite(b), 0)
    return ops.where(spoilt, 0, b), spoilt


def aten_lstsq_meta(b: Any, a: Any) -> Declaration:
    a, b = operands.of_rank("lstsq", "A", a, 2), arguments.array("lstsq", b)
    b = b[:, None] if b.ndim == 1 else operands.of_rank("lstsq", "the right-hand side", b, 2)
    shape = (max(a.shape), operands.solution_shape("lstsq", a, b)[-1])
    if not a.size:
        raise ValueError(f"lstsq: A must not be empty, but has shape {a.shape}")
    check_size("lstsq", shape[0], max(min(a.shape), shape[1]))
    dtype = floating_dtype("lstsq", a.dtype, b.dtype)
    return Declaration([staged(shape, dtype), staged(a.shape, dtype)], (a, b))


@functools.lru_cache(256)
def _least_squares_solver(dtype: Dtype, m: int, n: int, columns: int) -> Program:
    """Write the program for the arrays x, a, b and the factors."""
    program = Program(dtype, m * n * (min(m, n) + columns))
    a, x = program.load(1, program.place(m, n)), program.load(2, program.place(max(m, n), columns))
    program.need_finite(a, n, NONE_FAILS)
    if not columns:  # gels would return without factoring a
        program.call("laset", "A", m, 1, 0.0, 0.0, x, x.leading)
    program.call("gels", "N", m, n, max(columns, 1), a, m, x, x.leading, Workspace(dtype), INFO)
    program.store(0, x)
    program.store(3, a)
    return program


def aten_lstsq(out: np.ndarray, factors: np.ndarray, a: np.ndarray, b: np.ndarray) -> None:
    problem = "Matrix does not have full rank"
    planning.call_if(~ops.any(a), batches.refuse, "lstsq", problem)  # for which LAPACK reports nothing
    b, spoilt = _without_spoilt_columns(b)
    _least_squares_solver(in_double(out.dtype), *a.shape, b.shape[1]).run("lstsq", out, a, b, factors, problem=problem)
    ops.copyto(out, np.nan, where=spoilt)


def lstsq_meta(a: Any, b: Any, rcond: Any) -> Declaration:
    """Declare lstsq. Like NumPy's, it returns no residuals if the rank is less than the number of columns."""
    a, b = matrices("lstsq", a), arguments.array("lstsq", b)
    if a.ndim != 2 or b.ndim not in (1, 2) or len(a) != len(b):
        raise LinAlgError(f"lstsq: the shapes {a.shape} and {b.shape} are not those of a system of equations")
    if not (a.size and b.size):
        raise NoKernel(f"lstsq: no kernel takes the empty shapes {a.shape} and {b.shape}")
    (m, n), columns, dtype = a.shape, b.size // len(b), floating_dtype("lstsq", a.dtype, b.dtype)
    check_size("lstsq", max(m, n), max(min(m, n), columns))
    cutoff = max(m, n) * float(np.finfo(DOUBLE).eps) if rcond is None else arguments.real("lstsq", "rcond", rcond)

    def pack(x: Any, residuals: Any, rank: Any, values: Any) -> Any:
        if m > n and not isinstance(rank, MetaArray):
            residuals = batches.choose(rank == n, residuals, residuals[:0])
        return x, residuals, rank, values

    real = operands.real_dtype(dtype)
    outputs = [((n, *b.shape[1:]), dtype), ((columns if m > n else 0,), real), ((), INT32), ((min(m, n),), real)]
    return Declaration([staged(*output) for output in outputs], (a, b, cutoff), pack=pack)


@functools.lru_cache(256)
def _least_norm_solver(dtype: Dtype, m: int, n: int, columns: int, cutoff: float) -> Program:
    """Write the program for the arrays x above the residuals, a, b, the rank and the singular values."""
    k, program = min(m, n), Program(dtype, 2 * m * n * (min(m, n) + columns))
    a, x = program.load(1, program.place(m, n)), program.load(2, program.place(max(m, n), columns))
    values, rank, levels = program.place(k, 1, DOUBLE), program.place(1, 1, INT32), k.bit_length()
    # Upper bounds of the lengths that LAPACK documents.
    reals = (64 + 8 * levels) * k + (max(m, n) + 80) * (columns + 1) + 700
    more = [*[program.place(reals, 1, DOUBLE)] * program.is_complex, program.place((3 * levels + 11) * k, 1, INT32)]
    program.need_finite(a, n, ANY_FAILS)
    program.call("gelsd", m, n, columns, a, m, x, x.leading, values, cutoff, rank, Workspace(dtype), *more, INFO)
    for array, place in ((0, x), (3, rank), (4, values)):
        program.store(array, place)
    return program


def lstsq(x: Any, residuals: Any, rank: Any, values: Any, a: np.ndarray, b: np.ndarray, cutoff: float) -> None:
    (m, n), b, dtype = a.shape, b if b.ndim == 2 else b[:, None], in_double(x.dtype)
    both = planning.empty((b.shape[1], max(m, n)), dtype).T
    program = _least_norm_solver(dtype, m, n, b.shape[1], cutoff)
    b, spoilt = _without_spoilt_columns(b)
    program.run("lstsq", both, a, b, rank[None, None], values[:, None], problem="SVD did not converge")
    ops.copyto(both, np.nan, where=spoilt)
    with planning.ignoring("all"):
        x[...] = both[:n].reshape(x.shape)
        if m > n:
            residuals[...] = ops.sum(ops.square(abs(both[n:])), 0)
