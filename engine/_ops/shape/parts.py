"""Copy triangles, diagonals and slices of an array."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, meta_array
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._generated.shape_parameters import Band
from engine._ops.shape import arrays
from engine._ops.shape.arrays import PASS_GRAIN


def _offset(op: str, k: Any) -> int:
    if not hasattr(k, "__index__"):
        raise NoKernel(f"{op}: the diagonal must be an integer, not {k.__class__.__name__}")
    return arguments.integer(op, "the diagonal", k)


def triangle_meta(op: str, m: Any, k: Any) -> Declaration:
    m, k = arguments.array(op, m), _offset(op, k)
    if not m.ndim:
        raise TypeError(f"{op}: a 0-d array has no triangle")
    shape = m.shape if m.ndim > 1 else m.shape * 2  # a vector stands for each row of a square
    k, output = max(-shape[-2], min(k, shape[-1])), Output(shape, arguments.native(m.dtype), contiguous=True)
    return Declaration([output], (op, m, *((k, shape[-1]) if op == "triu" else (-shape[-2], k))))


def _fill_band(op: str, out: np.ndarray, source: np.ndarray, band: Band) -> None:
    if out.size:
        arrays.move(op, "band", out.size // out.shape[-1], PASS_GRAIN // out.shape[-1], (out, source), band)


def triangle(out: np.ndarray, op: str, m: np.ndarray, first: int, last: int) -> None:
    down, across = (0, *m.strides)[-2:]
    if m.dtype != out.dtype or (out.size > PASS_GRAIN and abs(across) > abs(down) > 0):
        ops.copyto(out, m)  # in tiles, if it transposes
        m = out
    _fill_band(op, out, m, Band(first, last, *(0, *m.strides)[-2:]))


def _diagonal(matrix: Any, k: int) -> Any:
    """Return a read-only view of the k-th diagonal."""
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
        _fill_band("diag", out, v, Band(k, k, v.strides[0] * (k >= 0), v.strides[0] * (k < 0)))
    else:
        arrays.copy(out, v)


def diag(v: Any, k: Any) -> Any:
    v = arguments.array("diag", v)
    return _diagonal(v, _offset("diag", k)) if v.ndim == 2 else ops._diag(v, k)


def narrow_copy_meta(op: str, x: Any, dim: Any, start: Any, length: Any, axis: Any) -> Declaration:
    x = arguments.array(op, x)
    axis = arguments.axis(op, arguments.either(op, None, dim=dim, axis=axis), x.ndim)
    start, length, n = arguments.integer(op, "start", start), arguments.integer(op, "length", length), x.shape[axis]
    if not -n <= start <= n:
        raise IndexError(f"{op}: start {start} is out of bounds for axis {axis} with size {n}")
    start += n if start < 0 else 0
    if not 0 <= length <= n - start:
        raise ValueError(f"{op}: {length} elements from {start} on do not fit axis {axis} with size {n}")
    part = x[(*[slice(None)] * axis, slice(start, start + length))]
    return Declaration([Output(part.shape, x.dtype)], (part,))
