"""Means, variances and standard deviations.

The usual calls take one pass. With `where=`, `mean=`, complex items or no items, a sum is divided by a count.
"""

from __future__ import annotations

import contextlib
import functools
from typing import Any, NamedTuple

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel, given
from engine._core.registry import ops
from engine._dispatch.reduction import ReductionPlan
from engine._dispatch.structured import Declaration
from engine._ops.reductions.folds import fold, sum_plan
from engine._ops.reductions.items import (
    COMPLEX128,
    FLOAT64,
    Items,
    check_broadcast,
    computed_as,
    floating,
    is_inexact,
    out_dtype,
    real_dtype,
    recipe,
    requested_dtype,
)

_MOMENTS_COST = 2


def _item_dtype(items: Items, dtype: Any, out: Any) -> np.dtype[Any]:
    target = out_dtype(items.name, out)
    item = floating(items.dtype) if dtype is None else requested_dtype(items.name, dtype, items.dtype)
    if items.skip_nan and not (is_inexact(item) and (target is None or is_inexact(target))):
        raise TypeError(f"{items.name}: if the array is inexact, then dtype and out must be inexact")
    return item if dtype is not None or target is None else np.promote_types(item, target)


def _quietly(items: Items) -> contextlib.AbstractContextManager[Any]:
    """The nan-forms warn of too few items once, and not again as a floating-point error."""
    return planning.ignoring("invalid", "divide") if items.skip_nan else contextlib.nullcontext()


def _divided_sum(out: np.ndarray, items: Items, item: np.dtype[Any], counts: Any) -> None:
    total = items.scratch(item if not is_inexact(item) else COMPLEX128 if item.kind == "c" else FLOAT64)
    how = sum_plan(items.dtype, total.dtype)
    fold(total, items, how, None, items.dtype.type(0), None)
    with _quietly(items):
        ops.divide(total, counts, out=out, casting="unsafe")


def mean_plan(source: np.dtype[Any]) -> ReductionPlan:
    return sum_plan(source, floating(source), "mean")


def nanmean_plan(source: np.dtype[Any]) -> ReductionPlan | None:
    return None if source.kind == "c" else sum_plan(source, floating(source), "nanmean")


def _mean_meta(items: Items, dtype: Any, out: Any) -> Declaration:
    item = _item_dtype(items, dtype, out)
    return Declaration([items.output(item)], (items,), "unsafe")


def mean_meta(a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, where: Any) -> Declaration:
    return _mean_meta(Items.of("mean", a, axis, keepdims, where), dtype, out)


def nanmean_meta(a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, where: Any) -> Declaration:
    return _mean_meta(Items.of("nanmean", a, axis, keepdims, where, True), dtype, out)


def mean(out: np.ndarray, items: Items) -> None:
    is_complex = "c" in (items.dtype.kind, out.dtype.kind)
    if items.length and is_inexact(out.dtype) and (not is_complex if items.skip_nan else items.mask is None):
        how = sum_plan(items.dtype, out.dtype, "nanmean" if items.skip_nan else "mean")
        if items._replace(skip_nan=False).reduce(how, [out], np.nan):
            arguments.warn("Mean of empty slice")
        return
    counts = items.counts()
    if not ops.all(counts):
        arguments.warn("Mean of empty slice")
    _divided_sum(out, items, out.dtype, counts)


class Spread(NamedTuple):
    """How the squared distances from the mean become the result."""

    ddof: float
    root: bool
    centre: Any  # the mean, if the caller has given it


@functools.lru_cache(64)
def _spread_plan(kernel: str, source: np.dtype[Any], ddof: float = 0) -> ReductionPlan:
    item = floating(source)
    return ReductionPlan(f"{kernel} {computed_as(item)}", item, (item,), ddof, _MOMENTS_COST)


def _spread_shortcut(kernel: str, source: np.dtype[Any], ddof: Any) -> ReductionPlan | None:
    return _spread_plan(kernel, source, ddof) if source.kind != "c" and ddof in (0, 1) else None


def var_plan(source: np.dtype[Any], *, ddof: Any = 0) -> ReductionPlan | None:
    return _spread_shortcut("var", source, ddof)


def std_plan(source: np.dtype[Any], *, ddof: Any = 0) -> ReductionPlan | None:
    return _spread_shortcut("std", source, ddof)


def nanvar_plan(source: np.dtype[Any], *, ddof: Any = 0) -> ReductionPlan | None:
    return _spread_shortcut("nanvar", source, ddof)


def nanstd_plan(source: np.dtype[Any], *, ddof: Any = 0) -> ReductionPlan | None:
    return _spread_shortcut("nanstd", source, ddof)


def _spread_meta(
    name: str,
    a: Any,
    axis: Any,
    dtype: Any,
    out: Any,
    ddof: Any,
    keepdims: Any,
    where: Any,
    centre: Any,
    correction: Any,
) -> Declaration:
    items = Items.of(name, a, axis, keepdims, where, name.startswith("nan"))
    if given(correction) is not None:
        if np.ndim(ddof) or ddof != 0:
            raise ValueError(f"{name}: ddof and correction can't be provided simultaneously")
        ddof = correction
    result = _item_dtype(items, None if dtype is None or items.dtype.kind == "c" else dtype, out)
    if dtype is None:
        result = real_dtype(result)
    elif items.dtype.kind == "c":
        result = requested_dtype(name, dtype, FLOAT64)
    if not is_inexact(result) or np.ndim(ddof):
        raise NoKernel(f"{name}: no kernel takes an integer dtype, or an array as ddof")
    if (centre := given(centre)) is not None:
        centre = arguments.array(name, centre)
        check_broadcast(name, "mean", centre.shape, items.array.shape)
    how = Spread(arguments.real(name, "ddof", ddof), name.endswith("std"), centre)
    return Declaration([items.output(result)], (items, how), "unsafe")


def var_meta(a: Any, axis: Any, dtype: Any, out: Any, *more: Any) -> Declaration:
    return _spread_meta("var", a, axis, dtype, out, *more)


def std_meta(a: Any, axis: Any, dtype: Any, out: Any, *more: Any) -> Declaration:
    return _spread_meta("std", a, axis, dtype, out, *more)


def nanvar_meta(a: Any, axis: Any, dtype: Any, out: Any, *more: Any) -> Declaration:
    return _spread_meta("nanvar", a, axis, dtype, out, *more)


def nanstd_meta(a: Any, axis: Any, dtype: Any, out: Any, *more: Any) -> Declaration:
    return _spread_meta("nanstd", a, axis, dtype, out, *more)


def _warn_of_freedom(items: Items) -> None:
    arguments.warn("Degrees of freedom <= 0 for slice" + "." * items.skip_nan)


def spread(out: np.ndarray, items: Items, how: Spread) -> None:
    one_pass = items.skip_nan or (items.mask is None and items.length > how.ddof)
    if not (one_pass and items.length and how.centre is None and items.dtype.kind != "c"):
        return _spread_in_two_passes(out, items, how)
    kernel = "nan" * items.skip_nan + ("std" if how.root else "var")
    if items._replace(skip_nan=False).reduce(_spread_plan(kernel, items.dtype, how.ddof), [out], np.nan):
        _warn_of_freedom(items)


def _spread_in_two_passes(out: np.ndarray, items: Items, how: Spread) -> None:
    counts, centre = items.counts(), how.centre
    freedom = ops.maximum(ops.subtract(counts, how.ddof), 0)
    if not ops.all(freedom):
        _warn_of_freedom(items)
    wide = COMPLEX128 if "c" in (items.dtype.kind, getattr(centre, "dtype", FLOAT64).kind) else FLOAT64
    if centre is None:
        kept = items._replace(keepdims=True)
        centre = kept.scratch(wide)
        _divided_sum(centre, kept, wide, counts.reshape(centre.shape) if counts.ndim else counts)
    squares = items.scratch(FLOAT64)
    squares[...] = 0
    inputs = items.array, ops.astype(centre, wide, copy=False), items.selected, items.skip_nan
    items.apply(recipe("sum float64", FLOAT64, FLOAT64), [squares], ops._squared_distance, *inputs)
    with _quietly(items):
        ops.divide(squares, ops.where(freedom == 0, np.nan, freedom) if items.skip_nan else freedom, out=squares)
    ops.copyto(out, ops.sqrt(squares, out=squares) if how.root else squares)
