"""Eigenvalues and singular values."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from numpy.linalg._linalg import EighResult, EigResult, SVDResult

from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.linalg import _lapack, batches, operands
from engine._ops.linalg.operands import (
    COMPLEX_DOUBLE,
    COMPLEX_SINGLE,
    DOUBLE,
    INT32,
    Dtype,
    check_size,
    floating_dtype,
    in_double,
    matrices,
    real_dtype,
    squares,
    staged,
)
from engine._ops.linalg.programs import ANY_FAILS, INFO, NAN_FAILS, NONE_FAILS, Program, Workspace

# A batch of at least so many real matrices, up to this side, is vectorised across; see asv_bench/benchmarks/linalg.py.
ACROSS_EIGH_COUNT, ACROSS_EIGH = 4, 24

_NO_EIGENVALUES, _NO_SVD = "Eigenvalues did not converge", "SVD did not converge"
# Before 2.5, NumPy's eig returns real arrays if the matrix and all its eigenvalues are real.
_EIG_MAY_BE_REAL = np.linalg.eigvals([[1.0]]).dtype.kind == "f"


@functools.lru_cache(256)
def _eigh_finder(dtype: Dtype, n: int, with_vectors: bool, triangle: str) -> Program:
    """Arrays: rows of eigenvalues, the eigenvectors, a."""
    program = Program(dtype, (4 if with_vectors else 1) * n**3)
    a, values = program.load(2, program.place(n, n)), program.place(1, n, DOUBLE)
    program.clear("U" if triangle == "L" else "L", a, n, n)
    program.need_finite(a, n, NONE_FAILS)
    workspaces = [Workspace(dtype), *[Workspace(DOUBLE)] * program.is_complex, Workspace(INT32)]
    program.call("syevd/heevd", "V" if with_vectors else "N", triangle, n, a, n, values, *workspaces, INFO)
    program.store(0, values)
    if with_vectors:
        program.store(1, a)
    return program


def hermitian_eigensystem(op: str, values: np.ndarray, vectors: np.ndarray | None, a: np.ndarray, upper: bool) -> None:
    """A matrix that is not finite gives NaN."""
    n, count, rows = a.shape[-1], batches.count_of(a), values[..., None, :]
    if not a.size:
        return
    if a.dtype.kind != "c" and count >= ACROSS_EIGH_COUNT and n <= ACROSS_EIGH:
        batches.across(op, "eigh", DOUBLE, (rows, vectors, a.mT if upper else a), 16 * n**3)
        return
    program = _eigh_finder(in_double(a.dtype), n, vectors is not None, "U" if upper else "L")
    program.run(op, rows, vectors, a, problem=_NO_EIGENVALUES)


def _eigensystem_outputs(op: str, a: Any) -> tuple[Any, Output, Output]:
    a = squares(op, a)
    check_size(op, *a.shape[-2:])
    dtype = floating_dtype(op, a.dtype)
    return a, staged(a.shape[:-1], real_dtype(dtype)), staged(a.shape, dtype)


def _is_upper(op: str, triangle: Any) -> bool:
    if triangle not in ("L", "U", "l", "u"):
        raise ValueError(f"{op}: UPLO must be 'L' or 'U', not {triangle!r}")
    return triangle in "Uu"


def eigh_meta(a: Any, triangle: Any) -> Declaration:
    a, values, vectors = _eigensystem_outputs("eigh", a)
    return Declaration([values, vectors], ("eigh", a, _is_upper("eigh", triangle)), pack=EighResult)


def symeig_meta(a: Any, eigenvectors: Any, upper: Any) -> Declaration:
    a, values, vectors = _eigensystem_outputs("symeig", a)
    vectors = vectors if eigenvectors else Output((0,), vectors.dtype)
    return Declaration([values, vectors], ("symeig", a, bool(upper)), pack=EighResult)


def eigh(values: np.ndarray, vectors: np.ndarray, op: str, a: np.ndarray, upper: bool) -> None:
    hermitian_eigensystem(op, values, vectors if vectors.ndim > 1 else None, a, upper)


def eigvalsh_meta(a: Any, triangle: Any) -> Declaration:
    a, values, _ = _eigensystem_outputs("eigvalsh", a)
    return Declaration([values], (a, _is_upper("eigvalsh", triangle)))


def eigvalsh(values: np.ndarray, a: np.ndarray, upper: bool) -> None:
    hermitian_eigensystem("eigvalsh", values, None, a, upper)


@functools.lru_cache(256)
def _eig_finder(dtype: Dtype, n: int, with_vectors: bool, unpacking: bool) -> Program:
    """Arrays: columns of eigenvalues, or of their two parts; the eigenvectors; a.

    geev gets a matrix of moderate size. That of SciPy 1.17 rescales one beyond 1e138 or below 1e-138, and does not
    scale the eigenvalues back; that of SciPy 1.14 often fails to converge from 1e45 on.
    """
    program, columns = Program(dtype, 10 * n**3), n if with_vectors else 0
    a, values = program.load(2, program.place(n, n)), program.place(n, 2)
    vectors, unused = program.place(n, columns), program.place(2 * n, 1, DOUBLE)
    parts, more = ([values], [unused]) if program.is_complex else ([values, values.at(0, 1)], [])
    job, shift = "V" if with_vectors else "N", program.place(1, 1, INT32)
    program.need_finite(a, n, ANY_FAILS)
    program.call_at(_lapack.SCALE_INTO_RANGE, n * n * dtype.itemsize // 8, a, shift)
    program.call("geev", "N", job, n, a, n, *parts, unused, 1, vectors, n, Workspace(dtype), *more, INFO)
    program.call_at(_lapack.SCALE_BACK, 2 * n, values, shift)
    if unpacking:
        packed = values, vectors
        values, vectors = program.place(n, 1, COMPLEX_DOUBLE), program.place(n, columns, COMPLEX_DOUBLE)
        program.call_at(_lapack.UNPACK_PAIRS, n, *packed, values, vectors, columns)
    program.store(0, values)
    if with_vectors:
        program.store(1, vectors)
    return program


def aten_eig_meta(a: Any, eigenvectors: Any) -> Declaration:
    a, _, vectors = _eigensystem_outputs("eig", operands.of_rank("eig", "self", a, 2))
    values = staged((len(a),) if vectors.dtype.kind == "c" else (len(a), 2), vectors.dtype)
    return Declaration([values, vectors if eigenvectors else Output((0,), vectors.dtype)], (a,), pack=EigResult)


def aten_eig(values: np.ndarray, vectors: np.ndarray, a: np.ndarray) -> None:
    eig(values, vectors if vectors.ndim > 1 else None, "eig", a)


def _declare_eig(op: str, a: Any) -> Declaration:
    """The outputs are complex. It returns their real parts where NumPy would."""
    a, values, vectors = _eigensystem_outputs(op, a)
    dtype = np.promote_types(vectors.dtype, COMPLEX_SINGLE)

    def pack(*results: Any) -> Any:
        if _EIG_MAY_BE_REAL and a.dtype.kind != "c" and not isinstance(a, MetaArray) and not results[0].imag.any():
            results = tuple(result.real.copy() for result in results)
        return EigResult(*results) if op == "eig" else results[0]

    outputs = [staged(values.shape, dtype), staged(vectors.shape, dtype)]
    return Declaration(outputs if op == "eig" else outputs[:1], (op, a), pack=pack)


def eig_meta(a: Any) -> Declaration:
    return _declare_eig("eig", a)


def eigvals_meta(a: Any) -> Declaration:
    return _declare_eig("eigvals", a)


def eigvals(values: np.ndarray, op: str, a: np.ndarray) -> None:
    eig(values, None, op, a)


def eig(values: np.ndarray, vectors: np.ndarray | None, op: str, a: np.ndarray) -> None:
    """If a and the outputs are real, they get LAPACK's packed form, with the two parts of a value in a row."""
    if a.size:
        columns = values[..., None] if values.dtype.kind == "c" else values
        unpacking = values.dtype.kind == "c" and a.dtype.kind != "c"
        program = _eig_finder(in_double(a.dtype), a.shape[-1], vectors is not None, unpacking)
        program.run(op, columns, vectors, a, problem=_NO_EIGENVALUES)


@functools.lru_cache(256)
def _svd_finder(dtype: Dtype, m: int, n: int, job: str) -> Program:
    """Arrays: rows of singular values, U, Vh, a."""
    k = min(m, n)
    program = Program(dtype, (2 if job == "N" else 6) * m * n * k)
    a, values = program.load(3, program.place(m, n)), program.place(1, k, DOUBLE)
    u = program.place(m, {"A": m, "S": k, "N": 0}[job])
    vh = program.place({"A": n, "S": k, "N": 0}[job], n)
    reals = 7 * k if job == "N" else max(5 * k * k + 7 * k, 2 * k * (max(m, n) + k) + k)
    more = [program.place(reals, 1, DOUBLE)] if program.is_complex else []
    program.need_finite(a, n, NAN_FAILS)
    integers = program.place(8 * k, 1, INT32)
    program.call("gesdd", job, m, n, a, m, values, u, m, vh, vh.leading, Workspace(dtype), *more, integers, INFO)
    program.store(0, values)
    if job != "N":
        program.store(1, u)
        program.store(2, vh)
    return program


def _hermitian_singular_system(op: str, u: Any, values: np.ndarray, vh: Any, a: np.ndarray) -> None:
    hermitian_eigensystem(op, values, u, a, False)
    order = np.argsort(abs(values), stable=True)[..., ::-1]
    signed = np.take_along_axis(values, order, -1)
    ops.abs(signed, out=values)
    if u is not None:
        u[...] = np.take_along_axis(u, order[..., None, :], -1)
        ops.copyto(vh, operands.adjoint(ops.where(signed[..., None, :] < 0, -u, u)))


def singular_system(op: str, u: Any, values: np.ndarray, vh: Any, a: np.ndarray, hermitian: bool = False) -> None:
    """u and vh may both be None. A matrix with an infinity gives NaN, and one with NaN raises, as in NumPy."""
    m, n = a.shape[-2:]
    if hermitian:
        _hermitian_singular_system(op, u, values, vh, a)
    elif a.size:
        job = "N" if u is None else "A" if (u.shape[-1], vh.shape[-2]) == (m, n) else "S"
        _svd_finder(in_double(a.dtype), m, n, job).run(op, values[..., None, :], u, vh, a, problem=_NO_SVD)
    elif u is not None:
        u[...], vh[...] = np.eye(*u.shape[-2:]), np.eye(*vh.shape[-2:])


def svd_outputs(op: str, a: Any, full: Any, hermitian: Any = False) -> tuple[Any, list[Output]]:
    a = squares(op, a) if hermitian else matrices(op, a)
    *batch, m, n = a.shape
    k, dtype = min(m, n), floating_dtype(op, a.dtype)
    check_size(op, max(m, n), max(m, n) if full else k)
    u, vh = staged((*batch, m, m if full else k), dtype), staged((*batch, n if full else k, n), dtype)
    return a, [u, staged((*batch, k), real_dtype(dtype)), vh]


def svd_meta(a: Any, full_matrices: Any, compute_uv: Any, hermitian: Any) -> Declaration:
    a, outputs = svd_outputs("svd", a, full_matrices and compute_uv, hermitian)
    if compute_uv:
        return Declaration(outputs, (a, bool(hermitian)), pack=SVDResult)
    return Declaration(outputs[1:2], (a, bool(hermitian)))


def svdvals_meta(a: Any) -> Declaration:
    return svd_meta(a, False, False, False)


def linalg_svd_meta(a: Any, full_matrices: Any, driver: Any) -> Declaration:
    if driver is not None:
        raise ValueError(f"svd: the driver {driver!r} is for CUDA; give None")
    return svd_meta(a, full_matrices, True, False)


def svd(*everything: Any) -> None:
    *outputs, a, hermitian = everything
    u, values, vh = outputs if len(outputs) == 3 else (None, outputs[0], None)
    singular_system("svd", u, values, vh, a, hermitian)


def aten_svd_meta(a: Any, some: Any, compute_uv: Any) -> Declaration:
    a, (u, values, vh) = svd_outputs("svd", a, not (some and compute_uv))
    return Declaration([u, values, staged(vh.shape[:-2] + vh.shape[:-3:-1], vh.dtype)], (a, bool(compute_uv)))


def aten_svd(u: np.ndarray, values: np.ndarray, v: np.ndarray, a: np.ndarray, compute_uv: bool) -> None:
    if compute_uv:
        singular_system("svd", u, values, v.mT, a)
        if v.dtype.kind == "c":
            ops.conjugate(v, out=v)
    else:
        singular_system("svd", None, values, None, a)
        u[...] = v[...] = 0
