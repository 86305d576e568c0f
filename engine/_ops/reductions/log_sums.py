"""logsumexp, softmax and log_softmax."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray, from_layout
from engine._core.registry import ops
from engine._dispatch.reduction import ReductionPlan
from engine._dispatch.structured import Declaration
from engine._ops.reductions.folds import max_plan, sum_plan
from engine._ops.reductions.items import FLOAT64, Items, computed_as, floating, is_inexact, recipe

EXP_COST = 8


def float_dtype(name: str, source: np.dtype[Any]) -> np.dtype[Any]:
    if source.kind == "c":
        raise NoKernel(f"{name}: no kernel takes {source}")
    return floating(source)


def _recipe(kernel: str, item: np.dtype[Any], *results: np.dtype[Any]) -> ReductionPlan:
    return recipe(f"{kernel} {computed_as(item)}", item, *results, cost=EXP_COST)


def logsumexp_plan(source: np.dtype[Any]) -> ReductionPlan | None:
    item = floating(source)
    return None if source.kind == "c" else _recipe("logsumexp", item, item)


def logsumexp_meta(a: Any, axis: Any, b: Any, keepdims: Any, return_sign: Any) -> Declaration:
    """As in SciPy, a scalar counts as an array of one item."""
    operands = [x if type(x) in (int, float) else arguments.array("logsumexp", x) for x in (a, b) if x is not None]
    item = float_dtype("logsumexp", np.result_type(*(getattr(x, "dtype", x) for x in operands)))
    a, *weights = (np.array(x, item) if type(x) in (int, float) else x for x in operands)
    try:
        shape = np.broadcast_shapes((1,), a.shape, *(x.shape for x in weights)) if weights or not a.ndim else a.shape
    except ValueError:
        raise ValueError(f"logsumexp: shapes {a.shape} and {weights[0].shape} do not broadcast") from None
    if shape != a.shape:
        a = from_layout(shape, a.dtype) if isinstance(a, MetaArray) else np.broadcast_to(a, shape)
    items = Items.of("logsumexp", a, axis, keepdims)
    return Declaration([items.output(item)] * (2 if return_sign else 1), (items, weights[0] if weights else None))


def logsumexp(*outputs_and_arguments: Any) -> None:
    out, *signs, items, weights = outputs_and_arguments
    sign = np.array(1.0)
    if not items.length:
        out[...] = -math.inf
    elif weights is None:
        items.apply(_recipe("logsumexp", out.dtype, out.dtype), [out])
    else:
        with planning.ignoring("all"):
            sign = _weighted(out, items, weights)
        if not signs:
            ops.copyto(out, math.nan, where=sign < 0)
    if signs:
        ops.where(ops.isnan(out), math.nan, ops.where(ops.isneginf(out), 0.0, sign), out=signs[0])


def _weighted(out: np.ndarray, items: Items, weights: np.ndarray) -> Any:
    """The greatest terms are summed apart, so that the others keep their digits. Returns the sign of the sum."""
    top, ties, rest = items._replace(keepdims=True).scratch(FLOAT64), items.scratch(FLOAT64), items.scratch(FLOAT64)
    items.apply(max_plan(FLOAT64), [top], ops._weighted_exponent, items.array, weights)
    items.apply(sum_plan(FLOAT64), [ties], ops._weighted_term, items.array, weights, top, True)
    items.apply(sum_plan(FLOAT64), [rest], ops._weighted_term, items.array, weights, top, False)
    ratio, total = ops.divide(rest, ties), ops.add(ties, rest)
    size = ops.where(abs(ratio) < 0.5, ops.log(abs(ties)) + ops.log1p(ratio), ops.log(abs(total)))
    ops.add(top.reshape(out.shape), size, out=out)
    return ops.sign(total)


def _softmax_meta(name: str, x: Any, axis: Any, dtype: Any = None) -> Declaration:
    items = Items.of(name, x, axis, keepdims=True)
    float_dtype(name, items.dtype)
    result = items.dtype if is_inexact(items.dtype) else np.promote_types(items.dtype, np.float16)
    return Declaration([items._replace(axes=()).output(result if dtype is None else np.dtype(dtype))], (items,))


def softmax_meta(x: Any, axis: Any) -> Declaration:
    return _softmax_meta("softmax", x, axis)


def log_softmax_meta(x: Any, axis: Any) -> Declaration:
    return _softmax_meta("log_softmax", x, axis)


def aten_log_softmax_meta(x: Any, dim: Any, half_to_float: Any) -> Declaration:
    if half_to_float and not (is_inexact(dtype := arguments.array("log_softmax", x).dtype) and dtype.itemsize == 2):
        raise TypeError(f"log_softmax: half_to_float needs float16 or bfloat16, not {dtype}")
    return _softmax_meta("log_softmax", x, dim, np.float32 if half_to_float else None)


def _normalise(out: np.ndarray, items: Items, kernel: str, op: Any) -> None:
    item = np.dtype(computed_as(out.dtype))
    top, total = items.scratch(item), items.scratch(item)
    items.apply(_recipe(kernel, item, item, item), [top, total])
    op(items.array, top, total, out=out)


def softmax(out: np.ndarray, items: Items) -> None:
    _normalise(out, items, "softmax", ops._softmax)


def log_softmax(out: np.ndarray, items: Items) -> None:
    _normalise(out, items, "log_softmax", ops._log_softmax)
