"""Define the `reduce`, `accumulate` and `reduceat` methods of binary elementwise ops."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel, TooSmall
from engine._core.meta_array import MetaArray, from_layout, holds_meta
from engine._core.registry import ops
from engine._dispatch.methods import refuse_scipy_mask
from engine._dispatch.reduction import ReductionPlan, checked_starts
from engine._dispatch.structured import Declaration
from engine._ops.reductions import folds
from engine._ops.reductions.elements import Elements, out_dtype, requested_dtype
from engine._ops.reductions.plans import BOOL, INTP, is_inexact, plan_for, reducer_of

# With fewer results than this at a time, and from this length on, a fold in order leaves the vectors idle for long.
# NumPy's scans are slower than its reductions, so a scan needs half as many.
# asv_bench/benchmarks/reductions.py measures both sides.
MIN_CHAINS, LONG_CHAIN = 32, 256
_EXTREMES = ("maximum", "minimum", "fmax", "fmin")


def _elements(op: Any, method: str, a: Any, axis: Any, keepdims: Any = False, where: Any = True) -> Elements:
    name = f"{op.__name__}.{method}"
    if op.nin != 2 or op.nout != 1:
        raise ValueError(f"{name}: only an op with two inputs and one output has this method")
    array = arguments.array(name, a)
    if method != "reduce" and array.ndim == 0:
        raise TypeError(f"{name}: a scalar has no axis")
    elements = Elements.of(name, array, axis, keepdims, where)._replace(reducer=name, skip_nan=False)
    if method != "reduce" and len(elements.axes) != 1:
        raise ValueError(f"{name}: it takes one axis, not {len(elements.axes)}")
    return elements


def _plan(op: Any, method: str, elements: Elements, dtype: Any, out: Any) -> ReductionPlan:
    requested = None if dtype is None else requested_dtype(elements.name, dtype, elements.dtype)
    return _choose_plan(op, method, elements.dtype, requested, out_dtype(elements.name, out) if dtype is None else None)


@functools.lru_cache(256)
def _choose_plan(op: Any, method: str, source: np.dtype[Any], element: Any, target: Any) -> ReductionPlan:
    """Return the plan of the method's kernel, or else a fold with the op's loop, in the dtype that NumPy picks."""
    name, promotion = f"{op._spec.name}.{method}", op._spec.promotion
    reducer = reducer_of(name)
    if element is None and promotion == "comparison" and source != BOOL:
        raise TypeError(f"{op.__name__}: the op gives bools, so it can reduce only those, not {source}")
    if element is None and target is None and reducer and reducer.elements == "total":
        element = reducer.element_dtype(source)
    elif element is None:
        element = op(from_layout((), source if target is None else target), from_layout((), source)).dtype
    try:
        plan = ReductionPlan.fold(op, element, folds.is_commutative(op), method == "accumulate")
    except TypeError:
        plan = None
    if plan is None or (promotion == "logical" and element != BOOL):
        raise NoKernel(f"{op.__name__}: the op has no loop that takes and gives {element}, to reduce with")
    return (reducer and plan_for(name, source, element, (element,))) or plan


def one_pass_plan(name: str, op: Any, source: np.dtype[Any]) -> ReductionPlan | None:
    """Return the plan of `op.reduce` for default options, or None. The caller applies `first_operand` afterwards."""
    plan = _choose_plan(op, "reduce", source, None, None)
    return None if plan.is_guarded else plan


def first_operand(op: Any, dtype: np.dtype[Any]) -> np.ndarray | None:
    """Return the identity if a fold by the op's loop must meet it, since gcd(0, x) is not x. Else return None."""
    if folds.identity_of(op) is None or reducer_of(f"{op._spec.name}.reduce"):
        return None
    return np.array(folds.identity_of(op)).astype(dtype)


def _hand_over_chains(op: Any, elements: Elements, plan: ReductionPlan) -> None:
    """Leave a few long chains of dependent steps to NumPy's scalar loop, for the ops that give its very bits."""
    dtype, name = plan.results[0], op._spec.name
    if elements.length < LONG_CHAIN or elements.array.size >= MIN_CHAINS // (1 + plan.scans) * elements.length:
        return
    if folds.is_commutative(op):
        is_chain = plan.scans and dtype.kind == "c" and name in _EXTREMES
    elif dtype.kind in "biu":
        is_chain = not plan.is_guarded and (plan.scans or name != "subtract")
    else:
        is_chain = dtype.char in {"subtract": "fdFD", "divide": "fd"}.get(name, "")
    if is_chain and op._spec.fallback.startswith("numpy.") and not holds_meta((elements.array,)):
        raise TooSmall(f"{elements.name}: each step waits for the one before it")


def reduce_meta(op: Any, a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, initial: Any, where: Any) -> Any:
    try:
        elements = _elements(op, "reduce", a, axis, keepdims, where)
        if initial is None and op._spec.fallback and not holds_meta((a,)):
            raise NoKernel(f"{elements.name}: no kernel does without the identity, as initial=None asks")
        plan = _plan(op, "reduce", elements, dtype, out)
        _hand_over_chains(op, elements, plan)
        initial = folds.starting_value(elements.name, None if initial is ... else initial, plan.results[0])
        if not folds.is_commutative(op):
            if len(elements.axes) > 1:
                raise ValueError(f"{elements.name}: the op is not reorderable, so at most one axis may be specified")
            if initial is not None and elements.mask is not None:
                raise NoKernel(f"{elements.name}: no kernel skips elements for an op that is not reorderable")
            if initial is not None:
                plan = ReductionPlan.fold(op, plan.results[0], False, False, initial) or plan
        elif initial is None:
            initial = first_operand(op, plan.results[0])
        return folds.declare_fold(elements, plan, op, initial)
    except NoKernel:
        refuse_scipy_mask(op, "reduce", where)
        raise


def accumulate_meta(op: Any, a: Any, axis: Any, dtype: Any, out: Any) -> Declaration:
    elements = _elements(op, "accumulate", a, axis)
    plan = _plan(op, "accumulate", elements, dtype, out)
    _hand_over_chains(op, elements, plan)
    output = elements.full_output(plan.results[0])._replace(staged=plan.is_guarded)
    return Declaration([output], (elements, plan), "unsafe")


def reduceat_meta(op: Any, a: Any, indices: Any, axis: Any, dtype: Any, out: Any) -> Declaration:
    elements = _elements(op, "reduceat", a, axis)
    plan = _plan(op, "reduce", elements, dtype, out)
    starts = arguments.as_array(indices)
    if isinstance(indices, np.ndarray | MetaArray) and not np.can_cast(starts.dtype, INTP):
        raise TypeError(f"{elements.name}: indices must be integers that fit an index, not {starts.dtype}")
    if starts.ndim != 1:
        raise ValueError(f"{elements.name}: indices must have one dimension, not shape {starts.shape}")
    output = elements.full_output(plan.results[0])
    shape = tuple(starts.shape[0] if dim in elements.axes else length for dim, length in enumerate(output.shape))
    if not isinstance(starts, MetaArray):
        starts = planning.call(checked_starts, elements.name, starts, elements.length)
    elements = elements._replace(suspect=("overflow",) if op is ops.add and is_inexact(output.dtype) else ())
    return Declaration([output._replace(shape=shape, staged=plan.is_guarded)], (elements, plan, starts), "unsafe")


def _add_segments_again(out: np.ndarray, elements: Elements, starts: bytes) -> None:
    array, sums = np.moveaxis(elements.array, elements.axes, 0), np.moveaxis(out, elements.axes, 0)
    bounds = np.append(np.frombuffer(starts, INTP), len(array))
    for at in np.unique(np.nonzero(~np.isfinite(sums))[0]):
        segment = Elements(elements.name, array[bounds[at] : max(bounds[at + 1], bounds[at] + 1)], (0,), False)
        segment._replace(reducer="sum").keep_in_range(folds.add_up, sums[at, ...], -0.0)


def reduceat(out: Any, elements: Elements, plan: ReductionPlan, starts: Any) -> None:
    status = elements.apply(plan, [out], starts=starts, parameter=-0.0)  # a sum starts from its first element
    planning.call_if(elements.suspect and status, _add_segments_again, out, elements, starts)
