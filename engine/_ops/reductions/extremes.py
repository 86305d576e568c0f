"""Where the extremes are, and both extremes at once."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._core.results import (
    Bounds,  # released pickles find it here too
    ValuesAndIndices,
)
from engine._dispatch.reduction import ReductionPlan
from engine._dispatch.structured import Declaration, Output
from engine._ops.reductions.folds import fold_dtype, max_plan, min_plan
from engine._ops.reductions.items import INTP, Items, computed_as, is_inexact, out_dtype, recipe


def _search_plan(kernel: str, source: np.dtype[Any], values: np.dtype[Any] | None = None) -> ReductionPlan | None:
    kernel = kernel if is_inexact(source) else kernel.removeprefix("nan")
    return None if source.kind == "c" else recipe(f"{kernel} {computed_as(source)}", source, values, INTP)


def argmin_plan(source: np.dtype[Any]) -> ReductionPlan | None:
    return _search_plan("argmin", source)


def argmax_plan(source: np.dtype[Any]) -> ReductionPlan | None:
    return _search_plan("argmax", source)


def nanargmin_plan(source: np.dtype[Any]) -> ReductionPlan | None:
    return _search_plan("nanargmin", source)


def nanargmax_plan(source: np.dtype[Any]) -> ReductionPlan | None:
    return _search_plan("nanargmax", source)


def _search_meta(name: str, kernel: str, a: Any, axis: Any, keepdims: Any, with_values: bool = False) -> Declaration:
    items = Items.of(name, a, None if axis is None else arguments.integer(name, "axis", axis), keepdims)
    how = _search_plan(kernel, items.dtype, items.dtype if with_values else None)
    if how is None:
        raise NoKernel(f"{name}: no kernel takes {items.dtype}")
    if not items.length:
        raise ValueError(f"{name}: attempt to get {kernel.removeprefix('nan')} of an empty sequence")
    shape = items.output(INTP).shape
    outputs = [Output(shape, dtype) for dtype in how.results if dtype is not None]
    return Declaration(outputs, (items, how), pack=ValuesAndIndices if with_values else None)


def _index_meta(name: str, a: Any, axis: Any, out: Any, keepdims: Any) -> Declaration:
    target = out_dtype(name, out)
    if target is not None and not np.can_cast(target, INTP):
        raise TypeError(f"{name}: out must hold integers that fit an index, not {target}")
    return _search_meta(name, name, a, axis, keepdims)._replace(casting="unsafe")


def argmin_meta(a: Any, axis: Any, out: Any, keepdims: Any) -> Declaration:
    return _index_meta("argmin", a, axis, out, keepdims)


def argmax_meta(a: Any, axis: Any, out: Any, keepdims: Any) -> Declaration:
    return _index_meta("argmax", a, axis, out, keepdims)


def nanargmin_meta(a: Any, axis: Any, out: Any, keepdims: Any) -> Declaration:
    return _index_meta("nanargmin", a, axis, out, keepdims)


def nanargmax_meta(a: Any, axis: Any, out: Any, keepdims: Any) -> Declaration:
    return _index_meta("nanargmax", a, axis, out, keepdims)


def min_with_indices_meta(x: Any, dim: Any, keepdim: Any) -> Declaration:
    return _search_meta("min", "argmin", x, dim, keepdim, with_values=True)


def max_with_indices_meta(x: Any, dim: Any, keepdim: Any) -> Declaration:
    return _search_meta("max", "argmax", x, dim, keepdim, with_values=True)


def search(*outputs_and_arguments: Any) -> None:
    *outputs, items, how = outputs_and_arguments
    items.apply(how, outputs)


def nan_search(out: np.ndarray, items: Items, how: ReductionPlan) -> None:
    """The indices are found apart from `out`, which a refused call leaves alone."""
    found = items.scratch(INTP)
    if items.apply(how, [found]):
        raise ValueError(f"{items.name}: All-NaN slice encountered")
    ops.copyto(out, found)


def _check_not_empty(items: Items) -> None:
    if not items.length:
        raise ValueError(f"{items.name}: zero-size array to reduction operation which has no identity")


def aminmax_meta(a: Any, dim: Any, keepdim: Any, axis: Any, keepdims: Any) -> Declaration:
    axis = arguments.either("aminmax", None, dim=dim, axis=axis)
    items = Items.of("aminmax", a, axis, arguments.either("aminmax", False, keepdim=keepdim, keepdims=keepdims))
    _check_not_empty(items)
    return Declaration([items.output(items.dtype)] * 2, (items,), pack=Bounds)


def aminmax(low: np.ndarray, high: np.ndarray, items: Items) -> None:
    item = low.dtype
    if item.kind in "cb":
        items.apply(min_plan(item), [low])
        items.apply(max_plan(item), [high])
    else:
        items.apply(recipe(f"aminmax {computed_as(item)}", item, item, item), [low, high])


def ptp_meta(a: Any, axis: Any, out: Any, keepdims: Any) -> Declaration:
    items = Items.of("ptp", a, axis, keepdims)
    _check_not_empty(items)
    item = fold_dtype("ptp", items.dtype, None, out, items.dtype)
    if item.kind == "b":
        raise TypeError("ptp: bools cannot be subtracted")
    return Declaration([items.output(item)], (items,))


def ptp(out: np.ndarray, items: Items) -> None:
    low = items.scratch(out.dtype)
    aminmax(low, out, items)
    ops.subtract(out, low, out=out)
