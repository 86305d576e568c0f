"""Compute running sums, products and extremes, and differences."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel, given
from engine._core.meta_array import MetaArray, from_layout
from engine._core.registry import lookup, ops
from engine._core.results import ValuesAndIndices
from engine._dispatch.structured import Declaration, Output
from engine._ops.reductions.elements import Elements
from engine._ops.reductions.plans import plan_for, reducer_of


def total_meta(op: str, a: Any, axis: Any, dtype: Any, out: Any, include_initial: Any = False) -> Declaration:
    """Declare a running sum or product. Without an axis, the elements are taken in C order."""
    a = arguments.array(op, a)
    axis = None if axis is None else arguments.integer(op, "axis", axis)
    elements = Elements.of(op, a if a.ndim else a[None], axis, False)
    result = elements.element_dtype(dtype, out)
    output = Output((a.size,), result, contiguous=True) if len(elements.axes) > 1 else elements.full_output(result)
    if include_initial:
        output = output._replace(shape=tuple(n + (dim in elements.axes) for dim, n in enumerate(output.shape)))
    return Declaration([output], (elements,), "unsafe")


def cumulative_meta(op: str, x: Any, axis: Any, dtype: Any, out: Any, include_initial: Any) -> Declaration:
    x = arguments.array(op, x)
    if axis is None and x.ndim > 1:
        raise ValueError(f"{op}: an array of shape {x.shape} needs an axis")
    return total_meta(op, x, axis, dtype, out, include_initial)


def running_total(out: Any, elements: Elements) -> None:
    op, array = lookup(reducer_of(elements.reducer).combine), elements.array
    identity, flattens = op._spec.identity, len(elements.axes) > 1
    splits = op is ops.add and out.dtype.kind == "c"  # the parts of a complex sum are scanned apart
    if not flattens and out.shape != array.shape:
        before: Any = (slice(None),) * elements.axes[0]
        out[(*before, 0)] = identity
        out = out[(*before, slice(1, None))]
    if (flattens and not array.flags.c_contiguous) or (splits and (elements.skip_nan or array.dtype.kind != "c")):
        # The elements are put in order first. A sum is then scanned in place, but a product may have to start again.
        ordered = out.reshape(array.shape) if op is ops.add else planning.empty(array.shape, out.dtype)
        if elements.skip_nan:
            ops._fill_skipped(array, identity, True, out=ordered, casting="unsafe")
        else:
            ops.copyto(ordered, array, "unsafe")
        elements = elements._replace(array=ordered, skip_nan=False)
    if flattens:
        elements = elements._replace(array=elements.array.reshape(-1), axes=(0,))
    if splits:
        plan = plan_for(elements.reducer, out.real.dtype)
        elements._replace(array=elements.array.real).apply(plan, [out.real])
        elements._replace(array=elements.array.imag).apply(plan, [out.imag])
    else:
        elements.reduce(plan_for(elements.reducer, elements.dtype, out.dtype), out, identity)


def scan_meta(op: str, x: Any, dim: Any, axis: Any) -> Declaration:
    """Declare a scan along one axis whose kernel gives all of its results."""
    elements = Elements.of(op, x, arguments.integer(op, "axis", arguments.either(op, None, dim=dim, axis=axis)), False)
    plan = plan_for(op, elements.dtype)
    if plan is None:
        raise NoKernel(f"{op}: no kernel takes {elements.dtype}")
    outputs = [elements.full_output(dtype) for dtype in plan.results]
    return Declaration(outputs, (elements, plan), pack=ValuesAndIndices if len(outputs) == 2 else None)


def _edge(value: Any, a: Any, axis: int) -> Any:
    edge = arguments.array("diff", value)
    if edge.ndim:
        return edge
    shape = tuple(1 if dim == axis else length for dim, length in enumerate(a.shape))
    return from_layout(shape, edge.dtype) if isinstance(edge, MetaArray) else np.broadcast_to(edge, shape)


def diff(a: Any, n: Any, axis: Any, prepend: Any, append: Any, *, out: Any) -> Any:
    order = arguments.integer("diff", "n", n)
    if order < 0:
        raise ValueError(f"diff: order must be non-negative but got {order}")
    if order == 0:
        return a if out is None else ops._copyto(a, out=out)
    a = arguments.array("diff", a)
    if a.ndim == 0:
        raise ValueError("diff requires input that is at least one dimensional")
    axis = arguments.axis("diff", axis, a.ndim)
    if given(prepend) is not None or given(append) is not None:
        a = ops.concatenate([_edge(x, a, axis) for x in (prepend, a, append) if given(x) is not None], axis)
    op, before = ops.not_equal if a.dtype == bool else ops.subtract, (slice(None),) * axis
    for left in reversed(range(min(order, a.shape[axis] + 1))):
        a = op(a[(*before, slice(1, None))], a[(*before, slice(-1))], out=None if left else out)
    return a
