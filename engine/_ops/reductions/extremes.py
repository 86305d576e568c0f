"""Find where the extremes are, and both extremes at once."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._core.results import Bounds, ValuesAndIndices  # released pickles find Bounds here
from engine._dispatch.structured import Declaration, Output
from engine._ops.reductions.elements import Elements, out_dtype
from engine._ops.reductions.plans import INTP, plan_for


def _search_meta(elements: Elements, reducer: str, values: Any = None) -> Declaration:
    plan = plan_for(reducer, elements.dtype, None, (values, INTP))
    if plan is None:
        raise NoKernel(f"{elements.name}: no kernel takes {elements.dtype}")
    if not elements.length:
        raise ValueError(f"{elements.name}: attempt to get {reducer.removeprefix('nan')} of an empty sequence")
    shape, may_refuse = elements.output(INTP).shape, plan.skips_nan
    outputs = [Output(shape, dtype, staged=may_refuse) for dtype in plan.results if dtype is not None]
    return Declaration(outputs, (elements, plan))


def _along(op: str, a: Any, axis: Any, keepdims: Any) -> Elements:
    return Elements.of(op, a, None if axis is None else arguments.integer(op, "axis", axis), keepdims)


def index_meta(op: str, a: Any, axis: Any, out: Any, keepdims: Any) -> Declaration:
    target = out_dtype(op, out)
    if target is not None and not np.can_cast(target, INTP):
        raise TypeError(f"{op}: out must hold integers that fit an index, not {target}")
    return _search_meta(_along(op, a, axis, keepdims), op)._replace(casting="unsafe")


def with_indices_meta(op: str, x: Any, dim: Any, keepdim: Any) -> Declaration:
    elements = _along(op, x, dim, keepdim)
    return _search_meta(elements, f"arg{op}", elements.dtype)._replace(pack=ValuesAndIndices)


def _refuse_all_nan(name: str) -> None:
    raise ValueError(f"{name}: All-NaN slice encountered")


def fill(*outputs_and_arguments: Any) -> None:
    """Run a plan that gives the results by itself."""
    *outputs, elements, plan = outputs_and_arguments
    status = elements.apply(plan, outputs)
    planning.call_if(plan.skips_nan and status, _refuse_all_nan, elements.name)


def _bounded(op: str, a: Any, axis: Any, keepdims: Any) -> Elements:
    if not (elements := Elements.of(op, a, axis, keepdims)).length:
        raise ValueError(f"{op}: zero-size array to reduction operation which has no identity")
    return elements._replace(reducer="aminmax")


def aminmax_meta(op: str, a: Any, dim: Any, keepdim: Any, axis: Any, keepdims: Any) -> Declaration:
    axis = arguments.either(op, None, dim=dim, axis=axis)
    elements = _bounded(op, a, axis, arguments.either(op, False, keepdim=keepdim, keepdims=keepdims))
    return Declaration([elements.output(elements.dtype)] * 2, (elements,), pack=Bounds)


def aminmax(low: Any, high: Any, elements: Elements) -> None:
    if plan := plan_for("aminmax", low.dtype):
        elements.apply(plan, [low, high])
    else:
        elements.apply(plan_for("min", low.dtype), [low])
        elements.apply(plan_for("max", low.dtype), [high])


def ptp_meta(op: str, a: Any, axis: Any, out: Any, keepdims: Any) -> Declaration:
    elements = _bounded(op, a, axis, keepdims)
    dtype = elements.element_dtype(None, out)
    if dtype.kind == "b":
        raise TypeError("ptp: bools cannot be subtracted")
    return Declaration([elements.output(dtype)], (elements,))


def ptp(out: Any, elements: Elements) -> None:
    low = elements.scratch(out.dtype)
    aminmax(low, out, elements)
    ops.subtract(out, low, out=out)
