"""Running sums, products and extremes, and differences."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.arguments import NoKernel, given
from engine._core.meta_array import MetaArray, from_layout
from engine._core.registry import ops
from engine._core.results import ValuesAndIndices
from engine._dispatch.reduction import ReductionPlan
from engine._dispatch.structured import Declaration, Output
from engine._ops.reductions.folds import fold_dtype, op_plan, total_dtype, wide_kernel
from engine._ops.reductions.items import BOOL, INTP, Items, is_inexact, recipe
from engine._ops.reductions.log_sums import EXP_COST, float_dtype

SCAN_COST = 4


@functools.cache
def scan_plan(kernel: str, item: np.dtype[Any]) -> ReductionPlan:
    """For "cumsum", "cumprod", "cummin", "cummax", "nancummin", "nancummax" and "logcumsumexp"."""
    if item == BOOL:
        return recipe("cummax uint64" if kernel.endswith(("sum", "max")) else "cummin uint64", item, item)
    if item.kind == "c":
        names = {"cumsum": "add", "cumprod": "multiply", "cummin": "minimum", "cummax": "maximum"}
        return op_plan(getattr(ops, names.get(kernel) or f"f{kernel[-3:]}"), item, True)
    if kernel == "logcumsumexp":
        return recipe("logcumsumexp float64", item, item, cost=SCAN_COST * EXP_COST)
    if kernel.startswith("nan") and is_inexact(item):
        return recipe(f"{kernel} float64", item, item, cost=SCAN_COST)
    return recipe(f"{kernel.removeprefix('nan')} {wide_kernel(item)}", item, item, cost=SCAN_COST)


def cumsum_plan(source: np.dtype[Any]) -> ReductionPlan | None:
    return None if source.kind == "c" else scan_plan("cumsum", total_dtype(source))


def cumprod_plan(source: np.dtype[Any]) -> ReductionPlan:
    return scan_plan("cumprod", total_dtype(source))


def scanned(items: Items, dtype: np.dtype[Any]) -> Output:
    return items._replace(axes=()).output(dtype)


def _total_meta(name: str, a: Any, axis: Any, dtype: Any, out: Any, with_initial: bool = False) -> Declaration:
    """Without an axis, the items are taken in C order."""
    a = arguments.array(name, a)
    a = a if a.ndim else a[None]
    items = Items.of(name, a, None if axis is None else arguments.integer(name, "axis", axis), False)
    items = items._replace(skip_nan=name.startswith("nan") and is_inexact(a.dtype))
    item = fold_dtype(name, items.dtype, dtype, out, total_dtype(items.dtype))
    output = Output((a.size,), item, contiguous=True) if len(items.axes) > 1 else scanned(items, item)
    if with_initial:
        output = output._replace(shape=tuple(n + (dim in items.axes) for dim, n in enumerate(output.shape)))
    return Declaration([output], (items, "cumsum" if name.endswith("sum") else "cumprod"), "unsafe")


def cumsum_meta(a: Any, axis: Any, dtype: Any, out: Any) -> Declaration:
    return _total_meta("cumsum", a, axis, dtype, out)


def cumprod_meta(a: Any, axis: Any, dtype: Any, out: Any) -> Declaration:
    return _total_meta("cumprod", a, axis, dtype, out)


def nancumsum_meta(a: Any, axis: Any, dtype: Any, out: Any) -> Declaration:
    return _total_meta("nancumsum", a, axis, dtype, out)


def nancumprod_meta(a: Any, axis: Any, dtype: Any, out: Any) -> Declaration:
    return _total_meta("nancumprod", a, axis, dtype, out)


def _cumulative_meta(name: str, x: Any, axis: Any, dtype: Any, out: Any, include_initial: Any) -> Declaration:
    x = arguments.array(name, x)
    if axis is None and x.ndim > 1:
        raise ValueError(f"{name}: an array of shape {x.shape} needs an axis")
    return _total_meta(name, x, axis, dtype, out, bool(include_initial))


def cumulative_sum_meta(x: Any, axis: Any, dtype: Any, out: Any, include_initial: Any) -> Declaration:
    return _cumulative_meta("cumulative_sum", x, axis, dtype, out, include_initial)


def cumulative_prod_meta(x: Any, axis: Any, dtype: Any, out: Any, include_initial: Any) -> Declaration:
    return _cumulative_meta("cumulative_prod", x, axis, dtype, out, include_initial)


def running_total(out: np.ndarray, items: Items, kernel: str) -> None:
    identity, array = int(kernel == "cumprod"), items.array
    splits = kernel == "cumsum" and out.dtype.kind == "c"  # the parts of a complex sum are scanned apart
    flattens = len(items.axes) > 1
    if not flattens and out.shape != array.shape:
        before: Any = (slice(None),) * items.axes[0]
        out[(*before, 0)] = identity
        out = out[(*before, slice(1, None))]
    if (flattens and not array.flags.c_contiguous) or (splits and (items.skip_nan or array.dtype.kind != "c")):
        # The items are put in their places first, and scanned there.
        if items.skip_nan:
            ops._fill_skipped(array, identity, True, out=out.reshape(array.shape), casting="unsafe")
        else:
            ops.copyto(out.reshape(array.shape), array, "unsafe")
        items = items._replace(array=out, skip_nan=False)
    if flattens:
        items = items._replace(array=items.array.reshape(-1), axes=(0,))
    if splits:
        how = scan_plan(kernel, out.real.dtype)
        items._replace(array=items.array.real).apply(how, [out.real])
        items._replace(array=items.array.imag).apply(how, [out.imag])
    else:
        items.reduce(scan_plan(kernel, out.dtype), [out], identity)


def _along_one_axis(name: str, x: Any, dim: Any, axis: Any) -> Items:
    return Items.of(name, x, arguments.integer(name, "axis", arguments.either(name, None, dim=dim, axis=axis)), False)


def _running_extreme_meta(name: str, x: Any, dim: Any, axis: Any) -> Declaration:
    items = _along_one_axis(name, x, dim, axis)
    if items.dtype.kind == "c":
        raise NoKernel(f"{name}: no kernel takes {items.dtype}")
    how = recipe(f"{name} {wide_kernel(items.dtype)}", items.dtype, items.dtype, INTP, cost=SCAN_COST)
    outputs = [scanned(items, items.dtype), scanned(items, INTP)]
    return Declaration(outputs, (items, how), pack=ValuesAndIndices)


def cummin_meta(x: Any, dim: Any, axis: Any) -> Declaration:
    return _running_extreme_meta("cummin", x, dim, axis)


def cummax_meta(x: Any, dim: Any, axis: Any) -> Declaration:
    return _running_extreme_meta("cummax", x, dim, axis)


def logcumsumexp_meta(x: Any, dim: Any, axis: Any) -> Declaration:
    items = _along_one_axis("logcumsumexp", x, dim, axis)
    item = float_dtype("logcumsumexp", items.dtype)
    return Declaration([scanned(items, item)], (items, scan_plan("logcumsumexp", item)))


def _edge(value: Any, a: Any, axis: int) -> Any:
    edge = arguments.array("diff", value)
    if edge.ndim:
        return edge
    shape = tuple(1 if dim == axis else length for dim, length in enumerate(a.shape))
    return from_layout(shape, edge.dtype) if isinstance(edge, MetaArray) else np.broadcast_to(edge, shape)


def diff(a: Any, n: Any = 1, axis: Any = -1, prepend: Any = None, append: Any = None, *, out: Any = None) -> Any:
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
