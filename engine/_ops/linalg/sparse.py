"""Multiply a scipy.sparse matrix by a dense one. SciPy multiplies; only rows that hold entries take part."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
import scipy.sparse

from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.linalg import products
from engine._ops.linalg.operands import Dtype, of_rank


def _checked(op: str, name: str, matrix: Any) -> Any:
    """Return `matrix` as a CSR array, with its indices checked, since SciPy's own loops trust them."""
    if not scipy.sparse.issparse(matrix):
        raise TypeError(f"{op}: {name} must be a scipy.sparse array, not {matrix.__class__.__name__}")
    if matrix.ndim != 2:
        raise ValueError(f"{op}: {name} must be 2-dimensional, but has shape {matrix.shape}")
    try:
        if matrix.format == "coo":
            matrix = scipy.sparse.coo_array((matrix.data, matrix.coords), matrix.shape)
        elif hasattr(matrix, "check_format"):
            matrix = copy.copy(matrix)  # the check may replace attributes
            matrix.check_format(full_check=True)
    except ValueError as error:
        raise ValueError(f"{op}: {name} is malformed: {error}") from None
    return scipy.sparse.csr_array(matrix)


def _product(addend: Any, a: Any, b: np.ndarray, beta: Any, alpha: Any, dtype: Dtype) -> Any:
    filled = np.diff(a.indptr) > 0
    filled &= alpha != 0
    rows = a[np.flatnonzero(filled)].astype(dtype) @ b.astype(dtype, copy=False)
    if alpha != 1:
        rows *= dtype.type(alpha)
    starts, cols = np.concatenate([[0], np.cumsum(filled)]) * b.shape[1], np.tile(np.arange(b.shape[1]), len(rows))
    result = scipy.sparse.csr_array((rows.ravel(), cols, starts), (a.shape[0], b.shape[1]))
    return result if addend is None or beta == 0 else result + addend.astype(dtype) * dtype.type(beta)


def _evaluate(op: str, addend: Any, a: Any, b: Any, beta: Any, alpha: Any, out: Any) -> Any:
    a, b = _checked(op, "mat1", a), of_rank(op, "mat2", b, 2)
    beta, alpha = products.scalar(op, "beta", beta), products.scalar(op, "alpha", alpha)
    shape = (a.shape[0], b.shape[1])
    if a.shape[1] != b.shape[0]:
        raise ValueError(f"{op}: shapes {a.shape} and {b.shape} are not aligned: the inner dimensions differ")
    if addend is not None and addend.shape != shape:
        raise ValueError(f"{op}: an input of shape {addend.shape} does not fit a product of shape {shape}")
    dtype = products.scaled_dtype(op, [a, b] if addend is None else [addend, a, b], beta, alpha)
    if dtype.kind not in "biu" and dtype.itemsize == 2:  # scipy.sparse has no reduced floats
        dtype = np.dtype(np.float32)
    if out is None and not isinstance(b, MetaArray):
        return _product(addend, a, b, beta, alpha, dtype)
    return ops._sparse_product(addend, a, b, beta, alpha, dtype, out=out)


def hspmm(mat1: Any, mat2: Any, *, out: Any) -> Any:
    return _evaluate("hspmm", None, mat1, mat2, 0, 1, out)


def sspaddmm(self: Any, mat1: Any, mat2: Any, *, beta: Any, alpha: Any, out: Any) -> Any:
    return _evaluate("sspaddmm", _checked("sspaddmm", "self", self), mat1, mat2, beta, alpha, out)


def dense_meta(addend: Any, a: Any, b: Any, beta: Any, alpha: Any, dtype: Dtype) -> Declaration:
    return Declaration([Output((a.shape[0], b.shape[1]), dtype)], (addend, a, b, beta, alpha))


def dense(out: np.ndarray, addend: Any, a: Any, b: np.ndarray, beta: Any, alpha: Any) -> None:
    ops.copyto(out, _product(addend, a, b, beta, alpha, out.dtype).toarray())
