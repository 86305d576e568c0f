"""The `reduce`, `accumulate` and `reduceat` methods of binary elementwise ops."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray, from_layout, holds_meta
from engine._core.registry import ops
from engine._dispatch.methods import refuse_scipy_mask
from engine._dispatch.reduction import ReductionPlan
from engine._dispatch.structured import Declaration
from engine._ops.reductions import folds, scans
from engine._ops.reductions.items import BOOL, INTP, Items, is_inexact, out_dtype, requested_dtype
from engine._ops.reductions.log_sums import logsumexp_plan

# The ops with kernels of their own: the recipe of the reduction, and the name of the scan.
_KERNELS: dict[str, tuple[Callable[..., Any], str]] = {
    "add": (lambda item: folds.sum_plan(item, item), "cumsum"),
    "multiply": (lambda item: folds.prod_plan(item, item), "cumprod"),
    "minimum": (folds.min_plan, "cummin"),
    "maximum": (folds.max_plan, "cummax"),
    "fmin": (folds.fmin_plan, "nancummin"),
    "fmax": (folds.fmax_plan, "nancummax"),
    "logical_and": (folds.all_plan, "cummin"),
    "logical_or": (folds.any_plan, "cummax"),
    "logaddexp": (logsumexp_plan, "logcumsumexp"),
}


def _identity(op: Any) -> Any:
    return getattr(op, "identity", None)


def _is_reorderable(op: Any) -> bool:
    return op._spec.name in _KERNELS or _identity(op) is not None


def _item_dtype(op: Any, items: Items, dtype: Any, out: Any) -> np.dtype[Any]:
    if dtype is not None:
        return requested_dtype(items.name, dtype, items.dtype)
    return _loop_dtype(op, items.dtype, out_dtype(items.name, out))


@functools.lru_cache(256)
def _loop_dtype(op: Any, source: np.dtype[Any], target: np.dtype[Any] | None) -> np.dtype[Any]:
    """By NumPy's rules."""
    if op._spec.promotion == "logical":
        return BOOL
    if target is None and op._spec.name in ("add", "multiply"):
        return folds.total_dtype(source)
    if op._spec.promotion == "comparison" and source != BOOL:
        raise TypeError(f"{op.__name__}: the op gives bools, so it can reduce only those, not {source}")
    return op(from_layout((), source if target is None else target), from_layout((), source)).dtype


@functools.lru_cache(256)
def _recipe(op: Any, item: np.dtype[Any], scanning: bool = False) -> ReductionPlan:
    try:
        how = ReductionPlan.fold(op, item, _is_reorderable(op), scanning)
    except TypeError:
        how = None
    if how is None or (op._spec.promotion == "logical" and item != BOOL):
        raise NoKernel(f"{op.__name__}: the op has no loop that takes and gives {item}, to reduce with")
    if op._spec.name not in _KERNELS:
        return how
    reduction, scan = _KERNELS[op._spec.name]
    return scans.scan_plan(scan, item) if scanning else reduction(item)


@functools.lru_cache(256)
def _is_guarded(op: Any) -> bool:
    return any(loop.guard_error for loop in op._spec.loop_specs())


def _check_values(op: Any, items: Items, item: np.dtype[Any], first: int) -> None:
    """An op that refuses some second operands does so before anything is written."""
    if not is_inexact(item) and _is_guarded(op):
        second = items.array[(slice(None),) * items.axes[0] + (slice(first, None),)] if items.axes else items.array
        if second.size and (items.axes or not first):
            op(item.type(1), ops.min(second).astype(item))


def _check_binary(op: Any, method: str) -> None:
    if op.nin != 2 or op.nout != 1:
        raise ValueError(f"{op.__name__}.{method}: only an op with two inputs and one output has this method")


def reduce_meta(op: Any, a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, initial: Any, where: Any) -> Any:
    _check_binary(op, "reduce")
    try:
        if initial is None and op._spec.fallback and not holds_meta((a,)):
            raise NoKernel(f"{op.__name__}.reduce: no kernel does without the identity, as initial=None asks")
        return _reduce_meta(op, a, axis, dtype, out, keepdims, None if initial is ... else initial, where)
    except NoKernel:
        refuse_scipy_mask(op, "reduce", where)
        raise


def _reduce_meta(op: Any, a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, initial: Any, where: Any) -> Any:
    items = Items.of(f"{op.__name__}.reduce", a, axis, keepdims, where)
    item = _item_dtype(op, items, dtype, out)
    initial = folds.starting_value(items.name, initial, item)
    if _is_reorderable(op):
        identity = None if _identity(op) is None else np.array(_identity(op)).astype(item)
        if initial is None and op._spec.name not in _KERNELS:  # gcd(0, x) is not x
            initial = identity
        return folds.fold_meta(items, _recipe(op, item), op, identity, initial)
    if len(items.axes) > 1:
        raise ValueError(f"{items.name}: the op is not reorderable, so at most one axis may be specified")
    if items.mask is not None and initial is not None:
        raise NoKernel(f"{items.name}: no kernel skips items for an op that is not reorderable")
    how = _recipe(op, item)
    if initial is not None:
        how = ReductionPlan.fold(op, item, False, False, initial) or how
    return folds.fold_meta(items, how, op, None, initial)


def reduce(out: np.ndarray, items: Items, how: ReductionPlan, op: Any, identity: Any, initial: Any) -> None:
    if _is_reorderable(op) or not items.length:
        return folds.fold(out, items, how, op, identity, initial)
    _check_values(op, items, how.item, initial is None)
    items.apply(how, [out])


def _along_one_axis(name: str, a: Any, axis: Any) -> Items:
    array = arguments.array(name, a)
    if array.ndim == 0:
        raise TypeError(f"{name}: a scalar has no axis")
    items = Items.of(name, array, axis, False)
    if len(items.axes) != 1:
        raise ValueError(f"{name}: it takes one axis, not {len(items.axes)}")
    return items


def accumulate_meta(op: Any, a: Any, axis: Any, dtype: Any, out: Any) -> Declaration:
    _check_binary(op, "accumulate")
    items = _along_one_axis(f"{op.__name__}.accumulate", a, axis)
    item = _item_dtype(op, items, dtype, out)
    return Declaration([scans.scanned(items, item)], (items, _recipe(op, item, True), op), "unsafe")


def accumulate(out: np.ndarray, items: Items, how: ReductionPlan, op: Any) -> None:
    _check_values(op, items, how.item, 1)
    items.apply(how, [out])


def reduceat_meta(op: Any, a: Any, indices: Any, axis: Any, dtype: Any, out: Any) -> Declaration:
    _check_binary(op, "reduceat")
    items = _along_one_axis(f"{op.__name__}.reduceat", a, axis)
    item = _item_dtype(op, items, dtype, out)
    starts = indices if isinstance(indices, np.ndarray | MetaArray) else np.array(indices, INTP)
    if not np.can_cast(starts.dtype, INTP):
        raise TypeError(f"{items.name}: indices must be integers that fit an index, not {starts.dtype}")
    if starts.ndim != 1:
        raise ValueError(f"{items.name}: indices must have one dimension, not shape {starts.shape}")
    if isinstance(starts, np.ndarray):
        starts = np.array(starts, INTP)  # a copy, which no other thread can change once it is checked
        for index in ops.aminmax(starts) if starts.size else ():
            if not 0 <= index < items.length:
                raise IndexError(f"{items.name}: index {index} is out of bounds [0, {items.length})")
    output = scans.scanned(items, item)
    shape = tuple(len(starts) if dim in items.axes else length for dim, length in enumerate(output.shape))
    return Declaration([output._replace(shape=shape)], (items, _recipe(op, item), op, starts), "unsafe")


def reduceat(out: np.ndarray, items: Items, how: ReductionPlan, op: Any, starts: np.ndarray) -> None:
    if out.size and _is_guarded(op):
        _check_segments(op, items, how.item, starts)
    how.run(items.name, items.array.shape, items.axes, [out], (items.array,), None, starts)


def _check_segments(op: Any, items: Items, item: np.dtype[Any], starts: np.ndarray) -> None:
    """Only what follows the first item of a segment is a second operand."""
    follows = planning.empty((items.length,), BOOL)
    follows[...] = False
    for start, stop in zip(starts.tolist(), [*starts[1:].tolist(), items.length], strict=True):
        follows[start + 1 : stop] = True
    _check_values(op, items._replace(array=items.array.compress(follows, items.axes[0])), item, 0)
