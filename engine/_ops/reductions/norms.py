"""Vector norms."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.registry import ops
from engine._dispatch.reduction import ReductionPlan
from engine._dispatch.structured import Declaration
from engine._ops.reductions.folds import count_plan, max_plan, min_plan, sum_plan
from engine._ops.reductions.items import (
    FLOAT64,
    Items,
    computed_as,
    floating,
    is_inexact,
    real_dtype,
    recipe,
    requested_dtype,
)


def euclidean_plan(source: np.dtype[Any], *, ord: Any = 2) -> ReductionPlan | None:
    size = floating(source)
    return recipe(f"norm {computed_as(size)}", size, size) if ord == 2 and source.kind != "c" else None


def _norm_meta(name: str, x: Any, axis: Any, keepdims: Any, order: Any, dtype: Any = None) -> Declaration:
    items = Items.of(name, x, axis, keepdims)
    if isinstance(order, str):
        raise ValueError(f"{name}: invalid norm order {order!r} for vectors")
    order = 2.0 if order is None else arguments.real(name, "ord", order)
    item = items.dtype if dtype is None else requested_dtype(name, dtype, items.dtype)
    if order == -math.inf and not items.length:
        raise ValueError(f"{name}: a zero-size array has no least magnitude")
    return Declaration([items.output(real_dtype(floating(item)))], (items, order))


def vector_norm_meta(x: Any, axis: Any, keepdims: Any, ord: Any) -> Declaration:
    return _norm_meta("vector_norm", x, axis, keepdims, ord)


def aten_vector_norm_meta(x: Any, ord: Any, dim: Any, keepdim: Any, dtype: Any) -> Declaration:
    return _norm_meta("linalg_vector_norm", x, arguments.aten_dims(dim), keepdim, ord, dtype)


def vector_norm(out: np.ndarray, items: Items, order: float) -> None:
    is_complex = items.dtype.kind == "c"
    size = real_dtype(floating(items.dtype))
    magnitude = ops.absolute if is_complex else ops.fabs
    if not items.length:
        out[...] = 0 if order >= 0 else math.inf
    elif order == 0:
        items.apply(count_plan(items.dtype), [out])
    elif how := euclidean_plan(items.dtype, ord=order):
        items.apply(how, [out])
    elif order in (1, math.inf, -math.inf):
        how = sum_plan(size) if order == 1 else max_plan(size) if order > 0 else min_plan(size)
        items.apply(how, [out], magnitude, items.array)
    else:
        total = items.scratch(FLOAT64)
        if order == 2:
            items.apply(sum_plan(FLOAT64), [total], ops._squared_distance, items.array, np.complex128(), True, False)
        else:
            items.apply(sum_plan(FLOAT64), [total], ops._magnitude_to_the, items.array, np.float64(order))
        _root(out, total, order)


def _root(out: np.ndarray, total: np.ndarray, order: float) -> None:
    """1 / order is rounded, which costs as many ULP as the logarithm of the root. A second root wins them back."""
    root = ops.power(total, 1 / order)
    with planning.ignoring("all"):
        factor = ops.power(total / ops.power(root, order), 1 / order)
        factor = ops.where(abs(factor - 1) < 1e-12, factor, 1.0)
    ops.multiply(root, factor, out=out)


def renorm_meta(x: Any, p: Any, dim: Any, maxnorm: Any, axis: Any) -> Declaration:
    x = arguments.array("renorm", x)
    order, limit = arguments.real("renorm", "p", p), arguments.real("renorm", "maxnorm", maxnorm)
    if not (order > 0 and limit >= 0):
        raise ValueError(f"renorm: p must be positive and maxnorm not negative, but they are {p} and {maxnorm}")
    if x.ndim < 2:
        raise ValueError(f"renorm: the array needs at least 2 dimensions, but has shape {x.shape}")
    if not is_inexact(x.dtype):
        raise TypeError(f"renorm: the array must hold floats or complex numbers, not {x.dtype}")
    kept = arguments.axis("renorm", arguments.either("renorm", None, dim=dim, axis=axis), x.ndim)
    items = Items("renorm", x, tuple(other for other in range(x.ndim) if other != kept), keepdims=True)
    return Declaration([items._replace(axes=()).output(items.dtype)], (items, order, limit))


def renorm(out: np.ndarray, items: Items, order: float, limit: float) -> None:
    norms = items.scratch(FLOAT64)
    vector_norm(norms, items, order)
    # ATen's margin keeps the new norm below the limit in spite of rounding.
    factors = ops.where(norms > limit, limit / (norms + 1e-7), 1.0)
    ops.multiply(items.array, ops.astype(factors, computed_as(real_dtype(out.dtype))), out=out, casting="unsafe")
