"""Compute logsumexp, softmax and log_softmax."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray, from_layout
from engine._core.registry import lookup, ops
from engine._dispatch.structured import Declaration
from engine._ops.reductions.elements import Elements
from engine._ops.reductions.plans import FLOAT64, floating, is_inexact, plan_for


def _refuse_complex(op: str, dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.kind == "c":
        raise NoKernel(f"{op}: no kernel takes {dtype}")
    return dtype


def logsumexp_meta(op: str, a: Any, axis: Any, b: Any, keepdims: Any, return_sign: Any) -> Declaration:
    """Declare the result and its sign. As in SciPy, a scalar counts as an array of one element."""
    operands = [x if type(x) in (int, float) else arguments.array(op, x) for x in (a, b) if x is not None]
    dtype = floating(_refuse_complex(op, np.result_type(*(getattr(x, "dtype", x) for x in operands))))
    a, *weights = (np.array(x, dtype) if type(x) in (int, float) else x for x in operands)
    shape = arguments.broadcast_shapes(op, a.shape, *(x.shape for x in weights)) or (1,)
    if shape != a.shape:
        a = from_layout(shape, a.dtype) if isinstance(a, MetaArray) else np.broadcast_to(a, shape)
    elements = Elements.of(op, a, axis, keepdims)
    outputs = [elements.output(dtype)] * (2 if return_sign else 1)
    return Declaration(outputs, (elements, weights[0] if weights else None))


def logsumexp(*outputs_and_arguments: Any) -> None:
    out, *signs, elements, weights = outputs_and_arguments
    sign = np.array(1.0)
    if not elements.length:
        out[...] = -math.inf
    elif weights is None:
        elements.apply(plan_for("logsumexp", out.dtype), [out])
    else:
        with planning.ignoring("all"):
            top = _weighted(out, sign := elements.scratch(FLOAT64), elements, weights)
        if arguments.native(weights.dtype) == FLOAT64:  # a weight is extreme if its square is out of range
            probe = Elements.of(elements.name, weights, None, False)._replace(suspect=("overflow", "underflow"))
            status = probe.apply(plan_for("max", FLOAT64), [probe.scratch(FLOAT64)], ops.square)
            planning.call_if(status, _with_extreme_weights, out, sign, elements, weights, top)
        if not signs:
            ops.copyto(out, math.nan, where=sign < 0)
    if signs:
        ops.where(ops.isnan(out), math.nan, ops.where(ops.isneginf(out), 0.0, sign), out=signs[0])


def _with_extreme_weights(out: Any, sign: Any, elements: Elements, weights: np.ndarray, top: np.ndarray) -> None:
    """Start again, with multiples of 512 moved from the weights' binary exponents into the elements."""
    with np.errstate(all="ignore"):
        top, moved = np.where(np.isfinite(top), top, 0), (np.frexp(weights)[1] + 256) // 512 * 512
        shifted = elements._replace(array=elements.array - top + moved * math.log(2))
        _weighted(rest := elements.scratch(FLOAT64), sign, shifted, np.ldexp(weights, -moved))
        out[...] = top.reshape(out.shape) + rest


def _weighted(out: np.ndarray, sign: np.ndarray, elements: Elements, weights: np.ndarray) -> Any:
    """Sum the greatest terms apart, so that the others keep their digits. Return the greatest elements."""
    top = elements._replace(keepdims=True).scratch(FLOAT64)
    ties, rest = elements.scratch(FLOAT64), elements.scratch(FLOAT64)
    elements.apply(plan_for("max", FLOAT64), [top], ops._weighted_exponent, elements.array, weights)
    elements.apply(plan_for("sum", FLOAT64), [ties], ops._weighted_term, elements.array, weights, top, True)
    elements.apply(plan_for("sum", FLOAT64), [rest], ops._weighted_term, elements.array, weights, top, False)
    ratio, total = ops.divide(rest, ties), ops.add(ties, rest)
    size = ops.where(abs(ratio) < 0.5, ops.log(abs(ties)) + ops.log1p(ratio), ops.log(abs(total)))
    ops.add(top.reshape(out.shape), size, out=out)
    ops.sign(total, out=sign)
    return top


def softmax_meta(op: str, x: Any, axis: Any, dtype: Any = None) -> Declaration:
    elements = Elements.of(op, x, axis, keepdims=True)
    source = _refuse_complex(op, elements.dtype)
    result = source if is_inexact(source) else np.promote_types(source, np.float16)
    return Declaration([elements.full_output(result if dtype is None else np.dtype(dtype))], (elements,))


def aten_log_softmax_meta(op: str, x: Any, dim: Any, half_to_float: Any) -> Declaration:
    if half_to_float and not (is_inexact(dtype := arguments.array(op, x).dtype) and dtype.itemsize == 2):
        raise TypeError(f"{op}: half_to_float needs float16 or bfloat16, not {dtype}")
    return softmax_meta(op, x, dim, np.float32 if half_to_float else None)


def softmax(out: Any, elements: Elements) -> None:
    """Fill `out` with the softmax or its logarithm, whichever the reducer and its private op compute."""
    dtype = FLOAT64 if out.dtype == FLOAT64 else np.dtype(np.float32)
    top, total = elements.scratch(dtype), elements.scratch(dtype)
    elements.apply(plan_for(elements.reducer, dtype), [top, total])
    lookup(f"_{elements.reducer}")(elements.array, top, total, out=out)
