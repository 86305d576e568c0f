"""Reductions that fold the items with a binary op: sums, products, extremes and truth values."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.arguments import given
from engine._core.registry import ops
from engine._dispatch.reduction import ReductionPlan
from engine._dispatch.structured import Declaration
from engine._ops.reductions.items import (
    BOOL,
    INTP,
    Items,
    computed_as,
    is_inexact,
    out_dtype,
    plain_dtype,
    recipe,
    requested_dtype,
)


def total_dtype(source: np.dtype[Any]) -> np.dtype[Any]:
    """Sums and products of small integers are as wide as an index."""
    return source if is_inexact(source) else np.dtype(np.uintp) if source.kind == "u" else INTP


def fold_dtype(name: str, source: np.dtype[Any], dtype: Any, out: Any, default: np.dtype[Any]) -> np.dtype[Any]:
    if dtype is not None:
        return requested_dtype(name, dtype, source)
    target = out_dtype(name, out)
    return default if target is None else np.promote_types(source, target)


def wide_kernel(item: np.dtype[Any]) -> str:
    """Integers are summed, multiplied and scanned in 64 bits."""
    return computed_as(item) if is_inexact(item) else "int64" if item.kind == "i" else "uint64"


@functools.cache
def op_plan(op: Any, item: np.dtype[Any], scans: bool = False) -> ReductionPlan:
    """For an op that takes its operands in any order, and has a loop for `item`."""
    found = ReductionPlan.fold(op, item, True, scans)
    assert found is not None
    return found


@functools.cache
def sum_plan(source: np.dtype[Any], item: np.dtype[Any] | None = None, kernel: str = "sum") -> ReductionPlan:
    item = total_dtype(source) if item is None else item
    if item == BOOL:
        return any_plan(source)
    if source == BOOL and kernel == "sum" and item.kind != "c":
        return recipe("count bool", BOOL, item)
    return recipe(f"{kernel} {wide_kernel(item)}", item, item)


def sum_shortcut(source: np.dtype[Any], *, dtype: Any = None) -> ReductionPlan | None:
    if dtype is None:
        return sum_plan(source)
    item = plain_dtype(source, dtype)
    return None if item is None else sum_plan(source, item)


def prod_plan(source: np.dtype[Any], item: np.dtype[Any] | None = None) -> ReductionPlan:
    item = total_dtype(source) if item is None else item
    if item == BOOL:
        return all_plan(source)
    return op_plan(ops.multiply, item) if item.kind == "c" else recipe(f"prod {wide_kernel(item)}", item, item)


def any_plan(source: np.dtype[Any]) -> ReductionPlan:
    return recipe("max bool", BOOL, BOOL)


def all_plan(source: np.dtype[Any]) -> ReductionPlan:
    return recipe("min bool", BOOL, BOOL)


def count_plan(source: np.dtype[Any]) -> ReductionPlan:
    return recipe("count bool", BOOL, INTP)


def _extreme_plan(kernel: str, op: Any, item: np.dtype[Any]) -> ReductionPlan:
    if item.kind == "c":
        return op_plan(op, item)
    return recipe(f"{kernel if is_inexact(item) else kernel.removeprefix('nan')} {computed_as(item)}", item, item)


def min_plan(source: np.dtype[Any]) -> ReductionPlan:
    return _extreme_plan("min", ops.minimum, source)


def max_plan(source: np.dtype[Any]) -> ReductionPlan:
    return _extreme_plan("max", ops.maximum, source)


def fmin_plan(source: np.dtype[Any]) -> ReductionPlan:
    return _extreme_plan("nanmin", ops.fmin, source)


def fmax_plan(source: np.dtype[Any]) -> ReductionPlan:
    return _extreme_plan("nanmax", ops.fmax, source)


def nanmin_plan(source: np.dtype[Any]) -> ReductionPlan | None:
    """The fold of complex numbers does not tell of slices that hold only NaN."""
    return None if source.kind == "c" else fmin_plan(source)


def nanmax_plan(source: np.dtype[Any]) -> ReductionPlan | None:
    return None if source.kind == "c" else fmax_plan(source)


def nansum_plan(source: np.dtype[Any]) -> ReductionPlan | None:
    return None if source.kind == "c" else sum_plan(source, None, "nansum" if is_inexact(source) else "sum")


def starting_value(name: str, initial: Any, item: np.dtype[Any]) -> np.ndarray | None:
    if given(initial) is None:
        return None
    try:
        value = np.array(initial, item)
    except (OverflowError, TypeError, ValueError) as error:
        raise type(error)(f"{name}: initial is no {item}: {error}") from None
    if value.ndim:
        raise ValueError(f"{name}: initial must be a scalar, not of shape {value.shape}")
    return value


def fold_meta(items: Items, how: ReductionPlan, op: Any, identity: Any, initial: Any) -> Declaration:
    """`op` takes its operands in any order. One without an identity must not mind meeting `initial` twice."""
    result = how.results[0]
    assert result is not None
    initial = starting_value(items.name, initial, result)
    if identity is None and initial is None:
        if items.mask is not None:
            raise ValueError(f"{items.name}: the op has no identity, so `where` needs an `initial`")
        if not items.length:
            raise ValueError(
                f"{items.name}: zero-size array to reduction operation {op.__name__} which has no identity"
            )
    return Declaration([items.output(result)], (items, how, op, identity, initial), "unsafe")


def fold(out: np.ndarray, items: Items, how: ReductionPlan, op: Any, identity: Any, initial: Any) -> None:
    if not items.length:
        out[...] = np.asarray(identity if initial is None else initial)
        return
    items.reduce(how, [out], initial if identity is None else identity)
    if initial is not None:
        op(initial, out, out=out)


def _sum_meta(items: Items, dtype: Any, out: Any, initial: Any) -> Declaration:
    item, kernel = fold_dtype(items.name, items.dtype, dtype, out, total_dtype(items.dtype)), "sum"
    if items.skip_nan and items.dtype.kind != "c" and item.kind == "f":  # a kernel skips NaN by itself
        items, kernel = items._replace(skip_nan=False), "nansum"
    return fold_meta(items, sum_plan(items.dtype, item, kernel), ops.add, items.dtype.type(0), initial)


def sum_meta(a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, initial: Any, where: Any) -> Declaration:
    return _sum_meta(Items.of("sum", a, axis, keepdims, where), dtype, out, initial)


def nansum_meta(a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, initial: Any, where: Any) -> Declaration:
    return _sum_meta(Items.of("nansum", a, axis, keepdims, where, True), dtype, out, initial)


def _prod_meta(items: Items, dtype: Any, out: Any, initial: Any) -> Declaration:
    item = fold_dtype(items.name, items.dtype, dtype, out, total_dtype(items.dtype))
    return fold_meta(items, prod_plan(items.dtype, item), ops.multiply, items.dtype.type(1), initial)


def prod_meta(a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, initial: Any, where: Any) -> Declaration:
    return _prod_meta(Items.of("prod", a, axis, keepdims, where), dtype, out, initial)


def nanprod_meta(a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, initial: Any, where: Any) -> Declaration:
    return _prod_meta(Items.of("nanprod", a, axis, keepdims, where, True), dtype, out, initial)


def _extreme_meta(items: Items, choose: Any, op: Any, out: Any, initial: Any) -> Declaration:
    return fold_meta(items, choose(fold_dtype(items.name, items.dtype, None, out, items.dtype)), op, None, initial)


def min_meta(a: Any, axis: Any, out: Any, keepdims: Any, initial: Any, where: Any) -> Declaration:
    return _extreme_meta(Items.of("min", a, axis, keepdims, where), min_plan, ops.minimum, out, initial)


def max_meta(a: Any, axis: Any, out: Any, keepdims: Any, initial: Any, where: Any) -> Declaration:
    return _extreme_meta(Items.of("max", a, axis, keepdims, where), max_plan, ops.maximum, out, initial)


def nanmin_meta(a: Any, axis: Any, out: Any, keepdims: Any, initial: Any, where: Any) -> Declaration:
    return _extreme_meta(Items.of("nanmin", a, axis, keepdims, where), fmin_plan, ops.fmin, out, initial)


def nanmax_meta(a: Any, axis: Any, out: Any, keepdims: Any, initial: Any, where: Any) -> Declaration:
    return _extreme_meta(Items.of("nanmax", a, axis, keepdims, where), fmax_plan, ops.fmax, out, initial)


def nan_extreme(out: np.ndarray, *arguments_of_fold: Any) -> None:
    fold(out, *arguments_of_fold)
    if is_inexact(out.dtype) and out.size and ops.isnan(ops.max(out)):
        arguments.warn("All-NaN slice encountered")


def any_meta(a: Any, axis: Any, out: Any, keepdims: Any, where: Any) -> Declaration:
    out_dtype("any", out)
    return fold_meta(Items.of("any", a, axis, keepdims, where), any_plan(BOOL), ops.logical_or, np.False_, None)


def all_meta(a: Any, axis: Any, out: Any, keepdims: Any, where: Any) -> Declaration:
    out_dtype("all", out)
    return fold_meta(Items.of("all", a, axis, keepdims, where), all_plan(BOOL), ops.logical_and, np.True_, None)


def count_nonzero_meta(a: Any, axis: Any, keepdims: Any) -> Declaration:
    return fold_meta(Items.of("count_nonzero", a, axis, keepdims), count_plan(BOOL), ops.add, 0, None)
