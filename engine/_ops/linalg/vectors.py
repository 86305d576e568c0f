"""Declare and compute the generalised ufuncs vecdot, matvec and vecmat."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.linalg.contracting import MAX_AXES, contract_pair
from engine._ops.linalg.operands import batch_order, common_dtype, numbers, transposed
from engine._ops.linalg.products import refuse_gufunc_keywords

_CORE_RANKS = {"vecdot": (1, 1), "matvec": (2, 1), "vecmat": (1, 2)}


def _last(array: Any, axis: Any) -> Any:
    axis = arguments.axis("vecdot", axis, array.ndim)
    return array.transpose(*range(axis), *range(axis + 1, array.ndim), axis)


def _declare(op: str, x1: Any, x2: Any, axis: Any = -1) -> Declaration:
    """Declare the product, and give both factors the result's axes and then the summed one."""
    a, b = numbers(op, x1), numbers(op, x2)
    shapes, ranks = f"{a.shape} and {b.shape}", _CORE_RANKS[op]
    if a.ndim < ranks[0] or b.ndim < ranks[1]:
        raise ValueError(f"{op}: operands of shapes {shapes} need at least {ranks[0]} and {ranks[1]} dimensions")
    if max(a.ndim, b.ndim) >= MAX_AXES:
        raise NoKernel(f"{op}: no kernel takes {max(a.ndim, b.ndim)} dimensions")
    if op == "vecdot":
        a, b = _last(a, axis), _last(b, axis)
    else:
        a, b = (a, b[..., None, :]) if op == "matvec" else (a[..., None, :], transposed(b))
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"{op}: shapes {shapes} are not aligned: the summed dimensions differ")
    shape = arguments.broadcast_shapes(op, a.shape[:-1], b.shape[:-1])
    a, b = (x[(None,) * (len(shape) + 1 - x.ndim)] for x in (a, b))
    order = batch_order(a, b, max(ranks))[:-1]
    return Declaration([Output(shape, common_dtype(a.dtype, b.dtype), order=order)], (op, a, b))


def vecdot_meta(x1: Any, x2: Any, axis: Any) -> Declaration:
    return _declare("vecdot", x1, x2, axis)


def gufunc_meta(op: str, x1: Any, x2: Any, out: Any, axes: Any, axis: Any, *keywords: Any) -> Declaration:
    """Declare a product with the parameters of NumPy's, which gets the calls that set any keyword but vecdot's axis."""
    refuse_gufunc_keywords(op, out, (axes, None if op == "vecdot" else axis, *keywords))
    declared = _declare(op, x1, x2, -1 if axis is None else axis)
    if isinstance(out, np.ndarray) and out.shape != declared.outputs[0].shape:
        raise NoKernel(f"{op}: out has shape {out.shape}, which only NumPy's gufunc might broadcast the result to")
    return declared


def product(out: Any, op: str, a: Any, b: Any) -> None:
    conjugate = op != "matvec" and a.dtype.kind == "c"
    if not (a.size and b.size):
        out[...] = 0
    elif not conjugate or a.shape == b.shape:
        contract_pair(op, out[..., None], a, b, conjugate)
    elif a.size <= b.size:
        contract_pair(op, out[..., None], ops.conjugate(a), b)
    else:
        contract_pair(op, out[..., None], a, ops.conjugate(b) if b.dtype.kind == "c" else b)
        ops.subtract(0, out.imag, out=out.imag)
