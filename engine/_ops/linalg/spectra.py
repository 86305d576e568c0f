"""Compute eigenvalues and singular values."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from engine._core import compat
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._generated.linalg_parameters import ANY_FAILS, NAN_FAILS, NONE_FAILS
from engine._ops.linalg import _lapack, batches, operands
from engine._ops.linalg.operands import DOUBLE, INT32, Dtype, check_size, floating_dtype, in_double, real_dtype, staged
from engine._ops.linalg.programs import INFO, Program, Workspace

# A batch of at least so many real matrices, up to this size, is vectorised across; see asv_bench/benchmarks/linalg.py.
ACROSS_EIGH_COUNT, ACROSS_EIGH = 4, 24

_NO_EIGENVALUES, _NO_SVD = "Eigenvalues did not converge", "SVD did not converge"
# Before 2.5, NumPy's eig returns real arrays if the matrix and all its eigenvalues are real.
_EIG_MAY_BE_REAL = np.linalg.eigvals([[1.0]]).dtype.kind == "f"


@functools.lru_cache(256)
def _eigh_finder(dtype: Dtype, n: int, with_vectors: bool, triangle: str) -> Program:
    """Write the program for the arrays rows of eigenvalues, the eigenvectors and a."""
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


def eigh(values: np.ndarray, vectors: Any, op: str, a: np.ndarray, upper: bool) -> None:
    """Fill `values`, and `vectors` unless that is None or 1-D. A matrix that is not finite gives NaN."""
    vectors = vectors if vectors is not None and vectors.ndim > 1 else None
    n, count, rows = a.shape[-1], batches.count_of(a), values[..., None, :]
    if not a.size:
        return
    if a.dtype.kind != "c" and count >= ACROSS_EIGH_COUNT and n <= ACROSS_EIGH:
        batches.across(op, "eigh", DOUBLE, (rows, vectors, a.mT if upper else a), 16 * n**3)
        return
    program = _eigh_finder(in_double(a.dtype), n, vectors is not None, "U" if upper else "L")
    program.run(op, rows, vectors, a, problem=_NO_EIGENVALUES)


def _eigensystem_outputs(op: str, a: Any) -> tuple[Any, Output, Output]:
    a = operands.squares(op, a)
    check_size(op, *a.shape[-2:])
    dtype = floating_dtype(op, a.dtype)
    return a, staged(a.shape[:-1], real_dtype(dtype)), staged(a.shape, dtype)


def eigh_meta(op: str, a: Any, triangle: Any) -> Declaration:
    a, values, vectors = _eigensystem_outputs(op, a)
    if triangle not in ("L", "U", "l", "u"):
        raise ValueError(f"{op}: UPLO must be 'L' or 'U', not {triangle!r}")
    if op == "eigvalsh":
        return Declaration([values], (None, op, a, triangle in "Uu"))
    return Declaration([values, vectors], (op, a, triangle in "Uu"), pack=compat.linalg_result("eigh"))


def symeig_meta(a: Any, eigenvectors: Any, upper: Any) -> Declaration:
    declared = eigh_meta("symeig", a, "U" if upper else "L")
    values, vectors = declared.outputs
    return declared._replace(outputs=[values, vectors if eigenvectors else Output((0,), vectors.dtype)])


@functools.lru_cache(256)
def _eig_finder(dtype: Dtype, n: int, with_vectors: bool, unpacking: bool) -> Program:
    """Write the program for the arrays columns of eigenvalues or of their two parts, the eigenvectors and a.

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
        values, vectors = (program.place(n, cols, operands.COMPLEX_DOUBLE) for cols in (1, columns))
        program.call_at(_lapack.UNPACK_PAIRS, n, *packed, values, vectors, columns)
    program.store(0, values)
    if with_vectors:
        program.store(1, vectors)
    return program


def aten_eig_meta(a: Any, eigenvectors: Any) -> Declaration:
    a, _, vectors = _eigensystem_outputs("eig", operands.of_rank("eig", "self", a, 2))
    values = staged((len(a),) if vectors.dtype.kind == "c" else (len(a), 2), vectors.dtype)
    outputs = [values, vectors if eigenvectors else Output((0,), vectors.dtype)]
    return Declaration(outputs, ("eig", a), pack=compat.linalg_result("eig"))


def eig_meta(op: str, a: Any) -> Declaration:
    """Declare complex outputs for eig or eigvals. The op returns their real parts where NumPy would."""
    a, values, vectors = _eigensystem_outputs(op, a)
    dtype = np.promote_types(vectors.dtype, np.complex64)
    outputs = [staged(values.shape, dtype), staged(vectors.shape, dtype)]
    join: Any = compat.linalg_result("eig") if op == "eig" else lambda values: values

    def pack(*results: Any) -> Any:
        if not _EIG_MAY_BE_REAL or a.dtype.kind == "c" or isinstance(results[0], MetaArray):
            return join(*results)
        return batches.choose(ops.any(results[0].imag), join(*results), join(*[x.real.copy() for x in results]))

    return Declaration(outputs if op == "eig" else outputs[:1], (op, a) if op == "eig" else (None, op, a), pack=pack)


def eig(values: np.ndarray, vectors: Any, op: str, a: np.ndarray) -> None:
    """Fill `values`, and `vectors` unless that is None or 1-D. Real outputs get LAPACK's packed form."""
    vectors = vectors if vectors is not None and vectors.ndim > 1 else None
    if a.size:
        columns = values[..., None] if values.dtype.kind == "c" else values
        unpacking = values.dtype.kind == "c" and a.dtype.kind != "c"
        program = _eig_finder(in_double(a.dtype), a.shape[-1], vectors is not None, unpacking)
        program.run(op, columns, vectors, a, problem=_NO_EIGENVALUES)


@functools.lru_cache(256)
def _svd_finder(dtype: Dtype, m: int, n: int, job: str) -> Program:
    """Write the program for the arrays rows of singular values, U, Vh and a."""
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
    eigh(values, u, op, a, False)
    order = ops.argsort(abs(values), stable=True)[..., ::-1]
    signed = ops.take_along_axis(values, order, -1)
    ops.abs(signed, out=values)
    if u is not None:
        u[...] = ops.take_along_axis(u, order[..., None, :], -1)
        ops.copyto(vh, operands.adjoint(ops.where(signed[..., None, :] < 0, -u, u)))


def singular_system(op: str, u: Any, values: np.ndarray, vh: Any, a: np.ndarray, hermitian: bool = False) -> None:
    """Fill `values`, and u and vh unless both are None. As in NumPy, an infinity gives NaN, and NaN raises."""
    m, n = a.shape[-2:]
    if hermitian:
        _hermitian_singular_system(op, u, values, vh, a)
    elif a.size:
        job = "N" if u is None else "A" if (u.shape[-1], vh.shape[-2]) == (m, n) else "S"
        _svd_finder(in_double(a.dtype), m, n, job).run(op, values[..., None, :], u, vh, a, problem=_NO_SVD)
    elif u is not None:
        batches.fill_identity(u)
        batches.fill_identity(vh)


def svd_outputs(op: str, a: Any, full: Any, hermitian: Any = False) -> tuple[Any, list[Output]]:
    a = operands.squares(op, a) if hermitian else operands.matrices(op, a)
    *batch, m, n = a.shape
    k, dtype = min(m, n), floating_dtype(op, a.dtype)
    check_size(op, max(m, n), max(m, n) if full else k)
    u, vh = staged((*batch, m, m if full else k), dtype), staged((*batch, n if full else k, n), dtype)
    return a, [u, staged((*batch, k), real_dtype(dtype)), vh]


def svd_meta(a: Any, full_matrices: Any = False, compute_uv: Any = False, hermitian: Any = False) -> Declaration:
    a, outputs = svd_outputs("svd", a, full_matrices and compute_uv, hermitian)
    if compute_uv:
        return Declaration(outputs, (a, bool(hermitian)), pack=compat.linalg_result("svd"))
    return Declaration(outputs[1:2], (a, bool(hermitian)))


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
