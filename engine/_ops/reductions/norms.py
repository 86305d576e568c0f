"""Compute vector norms."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.registry import lookup, ops
from engine._dispatch.structured import Declaration
from engine._ops.reductions.elements import SAFE_SIZE, Elements, requested_dtype
from engine._ops.reductions.plans import BOOL, FLOAT64, floating, is_inexact, plan_for, real_dtype, wide_dtype


def vector_norm_meta(op: str, x: Any, axis: Any, keepdims: Any, order: Any, dtype: Any = None) -> Declaration:
    elements = Elements.of(op, x, axis, keepdims)
    if isinstance(order, str):
        raise ValueError(f"{op}: invalid norm order {order!r} for vectors")
    order = 2.0 if order is None else arguments.real(op, "ord", order)
    element = elements.dtype if dtype is None else requested_dtype(op, dtype, elements.dtype)
    if order == -math.inf and not elements.length:
        raise ValueError(f"{op}: a zero-size array has no least magnitude")
    return Declaration([elements.output(real_dtype(floating(element)))], (elements, order))


def aten_vector_norm_meta(op: str, x: Any, order: Any, dim: Any, keepdim: Any, dtype: Any) -> Declaration:
    return vector_norm_meta(op, x, arguments.aten_dims(dim), keepdim, order, dtype)


def vector_norm(out: Any, elements: Elements, order: float) -> None:
    if not elements.length:
        out[...] = 0 if order >= 0 else math.inf
    elif order == 0:
        elements.apply(plan_for("count_nonzero", BOOL), [out])
    elif order == 2:
        elements._replace(reducer="vector_norm").keep_in_range(_euclidean_norm, out)
    elif order in (1, math.inf, -math.inf):
        size = FLOAT64 if out.dtype == FLOAT64 else real_dtype(floating(elements.dtype))
        plan = plan_for("sum" if order == 1 else "max" if order > 0 else "min", size)
        elements.apply(plan, [out], ops.absolute if elements.dtype.kind == "c" else ops.fabs, elements.array)
    else:
        _power_norm(out, elements, order)


def _euclidean_norm(out: Any, elements: Elements) -> Any:
    if elements.dtype.kind != "c":
        return elements.apply(plan_for("vector_norm", elements.dtype), [out])
    total, inputs = elements.scratch(FLOAT64), (elements.array, np.complex128(), True, False)
    status = elements.apply(plan_for("sum", FLOAT64), [total], ops._squared_distance, *inputs)
    ops.sqrt(total, out=out)
    return status


def _sum_powers(total: Any, elements: Elements, order: float) -> None:
    elements.apply(plan_for("sum", FLOAT64), [total], ops._magnitude_to_the, elements.array, np.float64(order))


def _root(total: Any, order: float) -> Any:
    """Return total ** (1 / order). Rounding 1 / order costs log(root) ULP, which a second root wins back."""
    root = ops.power(total, 1 / order)
    with planning.ignoring("all"):
        factor = ops.power(total / ops.power(root, order), 1 / order)
        factor = ops.where(abs(factor - 1) < 1e-12, factor, 1.0)
    return root * factor


def _power_norm(out: Any, elements: Elements, order: float) -> None:
    total = elements.scratch(FLOAT64)
    with planning.ignoring("over"):
        _sum_powers(total, elements, order)
    wrong = (total < SAFE_SIZE**2) | (total == math.inf)
    ops.copyto(out, _root(ops.where(wrong, 1.0, total), order))
    planning.call_if(ops.any(wrong), _rescale_power_norm, out, wrong, elements, order)


def _rescale_power_norm(out: np.ndarray, wrong: Any, elements: Elements, order: float) -> None:
    """Divide the elements by the one whose power is greatest, which leaves a sum between 1 and their number."""
    total = elements.scratch(FLOAT64)
    with np.errstate(all="ignore"):
        sizes = ops.absolute(ops.astype(elements.array, wide_dtype(elements.dtype)))
        top = (ops.max if order > 0 else ops.min)(sizes, elements.axes, keepdims=True)
        _sum_powers(total, elements._replace(array=np.asarray(sizes / top)), order)
    top = top.reshape(out.shape)
    total = np.where(wrong & (top > 0) & (top < math.inf), total, 1)
    ops.multiply(_root(total, order), top, out=out, where=wrong)


def renorm_meta(op: str, x: Any, p: Any, dim: Any, maxnorm: Any, axis: Any) -> Declaration:
    x = arguments.array(op, x)
    order, limit = arguments.real(op, "p", p), arguments.real(op, "maxnorm", maxnorm)
    if not (order > 0 and limit >= 0):
        raise ValueError(f"renorm: p must be positive and maxnorm not negative, but they are {p} and {maxnorm}")
    if x.ndim < 2:
        raise ValueError(f"renorm: the array needs at least 2 dimensions, but has shape {x.shape}")
    if not is_inexact(x.dtype):
        raise TypeError(f"renorm: the array must hold floats or complex numbers, not {x.dtype}")
    kept = arguments.axis(op, arguments.either(op, None, dim=dim, axis=axis), x.ndim)
    elements = Elements(op, x, tuple(other for other in range(x.ndim) if other != kept), keepdims=True)
    return Declaration([elements.full_output(elements.dtype)], (elements, order, limit))


def renorm(out: Any, elements: Elements, order: float, limit: float) -> None:
    norms, dtype = elements.scratch(FLOAT64), np.dtype("f8" if real_dtype(out.dtype) == FLOAT64 else "f4")
    with planning.ignoring("over"):
        vector_norm(norms, elements, order)
        # ATen's margin keeps the new norm below the limit in spite of rounding.
        factors = ops.where(norms > limit, limit / (norms + 1e-7), 1.0)
    ops.multiply(elements.array, ops.astype(factors, dtype), out=out, casting="unsafe")
    lost = factors < float(np.finfo(dtype).tiny) * (limit > 0)
    planning.call_if(ops.any(lost), _renorm_in_two_steps, out, lost, elements, order, limit)


def _renorm_in_two_steps(out: np.ndarray, lost: np.ndarray, elements: Elements, order: float, limit: float) -> None:
    """Redo the finite slices whose factor has underflowed: scale them to about 1 first, and then to the limit."""
    x = ops.astype(elements.array, wide_dtype(elements.dtype))
    with np.errstate(all="ignore"):
        top = ops.max(ops.maximum(abs(x.real), abs(x.imag)), elements.axes, keepdims=True)
        norms = lookup("linalg.vector_norm")(x / top, axis=elements.axes, keepdims=True, ord=order)
        ops.copyto(out, x / top * (limit / (norms + 1e-7 / top)), "unsafe", lost & ops.isfinite(top))
