"""Compute matrix norms and condition numbers. A matrix norm is a vector norm of the entries, sums or spectrum."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from engine._core import arguments, planning, registry
from engine._core.registry import ops
from engine._dispatch.structured import Declaration
from engine._ops.linalg import factoring, operands
from engine._ops.linalg.derived import in_safe_range, singular_values
from engine._ops.linalg.spectra import svd_outputs

_FROBENIUS = (None, "fro", "f")
_OF_SPECTRUM = {2: math.inf, -2: -math.inf, "nuc": 1}  # the order of the norm of the singular values
_OF_SUMS = (1, -1, math.inf, -math.inf)


def _vector_norm(x: Any, order: Any, axis: Any, keepdims: Any, out: Any = None) -> Any:
    return registry.lookup("linalg.vector_norm")(x, axis=axis, keepdims=keepdims, ord=order, out=out)


def _matrix_order(op: str, order: Any) -> Any:
    order = order if order is None or isinstance(order, str) else arguments.real(op, "the order", order)
    if order not in (*_FROBENIUS, *_OF_SPECTRUM, *_OF_SUMS):
        raise ValueError(f"{op}: invalid norm order {order!r} for matrices")
    return order


def _matrix_norm(op: str, x: Any, order: Any, axes: tuple[int, ...], keepdims: Any, out: Any = None) -> Any:
    order = _matrix_order(op, order)
    if order in _FROBENIUS:
        order = 2
    elif order in _OF_SPECTRUM:
        moved = (*(axis for axis in range(x.ndim) if axis not in axes), *axes)
        values = registry.lookup("linalg.svdvals")(x.transpose(moved))
        x, order = values[..., None].transpose([moved.index(axis) for axis in range(x.ndim)]), _OF_SPECTRUM[order]
    else:
        x, order = _vector_norm(x, 1, axes[0] if abs(order) == 1 else axes[1], True), math.copysign(math.inf, order)
    return _vector_norm(x, order, axes, keepdims, out)


def norm(x: Any, ord: Any, axis: Any, keepdims: Any, *, out: Any) -> Any:
    x = arguments.array("norm", x)
    if axis is None and ord is None:
        if x.dtype.char in "FD" and isinstance(x, np.ndarray) and x.flags.forc and not keepdims:
            x = x.ravel("K").view(x.real.dtype)  # the real kernel is the faster one
        return _vector_norm(x, 2, None, keepdims, out)
    axes = arguments.axes("norm", int(axis) if isinstance(axis, float) else axis, x.ndim)
    if len(axes) == 1:
        return _vector_norm(x, 2 if ord is None else ord, axes, keepdims, out)
    if len(axes) != 2:
        raise ValueError(f"norm: a norm is over one axis or two, not over {axes} of shape {x.shape}")
    return _matrix_norm("norm", x, ord, axes, keepdims, out)


def matrix_norm(x: Any, /, *, keepdims: Any, ord: Any, out: Any) -> Any:
    x = arguments.array("matrix_norm", x)
    return _matrix_norm("matrix_norm", x, ord, arguments.axes("matrix_norm", (-2, -1), x.ndim), keepdims, out)


def aten_norm(self: Any, ord: Any, dim: Any, keepdim: Any, *, dtype: Any, out: Any) -> Any:
    x = arguments.array("linalg_norm", self)
    if dtype is not None and not (np.dtype(dtype).kind not in "biu" and np.can_cast(x.dtype, dtype)):
        raise TypeError(f"linalg_norm: dtype must be inexact and hold {x.dtype}, which {np.dtype(dtype)} does not")
    return norm(x if dtype is None else ops.astype(x, dtype), ord, arguments.aten_dims(dim), keepdim, out=out)


def nuclear_norm(self: Any, dim: Any, keepdim: Any, *, out: Any) -> Any:
    if isinstance(dim, bool):  # the overload without `dim`
        dim, keepdim = None, dim
    x = arguments.array("nuclear_norm", self)
    axes = arguments.axes("nuclear_norm", dim, x.ndim)
    if len(axes) != 2:
        raise ValueError(f"nuclear_norm: the norm is over two axes, not over {axes} of shape {x.shape}")
    return _matrix_norm("nuclear_norm", x, "nuc", axes, keepdim, out)


def cond_meta(op: str, x: Any, p: Any) -> Declaration:
    order = _matrix_order("cond", 2 if p is None else p)
    x, (_, values, _) = svd_outputs("cond", x if order in (2, -2) else operands.squares("cond", x), False)
    if op == "cond" and 0 in x.shape[-2:]:  # ATen's gives 0
        raise LinAlgError(f"cond: an empty matrix, as in shape {x.shape}, has no condition number")
    return Declaration([operands.staged(x.shape[:-2], values.dtype)], (x, order))


def cond(out: np.ndarray, x: np.ndarray, order: Any) -> None:
    """Fill `out` with infinity for a singular matrix, and with NaN only for one that holds NaN."""
    if not x.size:
        return ops.copyto(out, 0)
    x, axes = in_safe_range(x), (x.ndim - 2, x.ndim - 1)
    with planning.ignoring("all"):
        if order in (2, -2):
            values = singular_values("cond", x)
            ratio = values[..., 0] / values[..., -1] if order > 0 else values[..., -1] / values[..., 0]
        elif order == "nuc":
            values = singular_values("cond", x)
            ratio = ops.sum(values, -1) * ops.sum(1 / values, -1)
        else:
            factoring.solve(inverse := planning.empty(x.shape, x.dtype), None, "cond", x, problem=None)
            ratio = _matrix_norm("cond", x, order, axes, False) * _matrix_norm("cond", inverse, order, axes, False)
        out[...] = ops.where(ops.isnan(ratio) & ~ops.any(ops.isnan(x), axes), math.inf, ratio)
