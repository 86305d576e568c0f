"""Triangles, diagonals and slices of an array."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, meta_array
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.sorting import drivers


def _offset(op: str, k: Any) -> int:
    if not hasattr(k, "__index__"):
        raise NoKernel(f"{op}: the diagonal must be an integer, not {type(k).__name__}")
    return arguments.integer(op, "the diagonal", k)


def _declare_triangle(op: str, m: Any, k: Any) -> Declaration:
    m, k = arguments.array(op, m), _offset(op, k)
    if not m.ndim:
        raise TypeError(f"{op}: a 0-d array has no triangle")
    shape = m.shape if m.ndim > 1 else m.shape * 2  # a vector stands for each row of a square
    return Declaration(
        [Output(shape, arguments.native(m.dtype), contiguous=True)], (op, m, max(-shape[-2], min(k, shape[-1])))
    )


def tril_meta(m: Any, k: Any) -> Declaration:
    return _declare_triangle("tril", m, k)


def triu_meta(m: Any, k: Any) -> Declaration:
    return _declare_triangle("triu", m, k)


def triangle(out: np.ndarray, op: str, m: np.ndarray, k: int) -> None:
    if not out.size:
        return
    if m.shape != out.shape or m.dtype != out.dtype or abs(m.strides[-1]) > abs(m.strides[-2]):
        ops.copyto(out, m)  # in tiles, if it transposes
        m = out
    drivers.fill_triangle(op, out, m, k, op == "triu")


def _diagonal(matrix: Any, k: int) -> Any:
    """A read-only view."""
    (height, width), (down, across) = matrix.shape, matrix.strides
    if isinstance(matrix, MetaArray):
        length = max(0, min(height + min(k, 0), width - max(k, 0)))
        return meta_array.from_layout((length,), matrix.dtype, (down + across,), False)
    return matrix.diagonal(max(-height, min(k, width)))


def diag_meta(v: Any, k: Any) -> Declaration:
    v, k = arguments.array("diag", v), _offset("diag", k)
    if v.ndim not in (1, 2):
        raise ValueError(f"diag: the input must be 1-D or 2-D, not of shape {v.shape}")
    if v.ndim == 2:
        v = _diagonal(v, k)
        return Declaration([Output(v.shape, v.dtype)], (v, 0))
    return Declaration([Output((len(v) + abs(k),) * 2, v.dtype, contiguous=True)], (v, k))


def fill_diag(out: np.ndarray, v: np.ndarray, k: int) -> None:
    if out.ndim == 2:
        ops.copyto(out, np.zeros((), out.dtype))
        out = out.reshape(-1)[k if k >= 0 else -k * len(out) :: len(out) + 1][: len(v)]
    ops.copyto(out, v)


def diag(v: Any, k: Any = 0) -> Any:
    v = arguments.array("diag", v)
    return _diagonal(v, _offset("diag", k)) if v.ndim == 2 else ops._diag(v, k)


def narrow_copy_meta(x: Any, dim: Any, start: Any, length: Any, axis: Any) -> Declaration:
    op = "narrow_copy"
    x = arguments.array(op, x)
    axis = arguments.axis(op, arguments.either(op, None, dim=dim, axis=axis), x.ndim)
    start, length, n = arguments.integer(op, "start", start), arguments.integer(op, "length", length), x.shape[axis]
    if not -n <= start <= n:
        raise IndexError(f"{op}: start {start} is out of bounds for axis {axis} with size {n}")
    start += n if start < 0 else 0
    if not 0 <= length <= n - start:
        raise ValueError(f"{op}: {length} items from {start} on do not fit axis {axis} with size {n}")
    part = x[(*[slice(None)] * axis, slice(start, start + length))]
    return Declaration([Output(part.shape, x.dtype)], (part,))


def narrow_copy(out: np.ndarray, part: np.ndarray) -> None:
    ops.copyto(out, part)
