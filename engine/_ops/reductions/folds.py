"""Define the reductions that fold the elements with a binary op: sums, products, extremes and truth values."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning, silence
from engine._core.registry import lookup, ops
from engine._dispatch.reduction import ReductionPlan
from engine._dispatch.structured import Declaration
from engine._ops.reductions.elements import Elements, out_dtype
from engine._ops.reductions.plans import BOOL, is_inexact, plan_for, reducer_of, wide_dtype


def identity_of(op: Any) -> Any:
    """Return the identity of a binary op, or None. A registered op has it as an attribute."""
    return vars(op).get("identity", op._spec.identity)


def is_commutative(op: Any) -> bool:
    return "commutative" in op._spec.tags or identity_of(op) is not None


def starting_value(name: str, initial: Any, dtype: np.dtype[Any]) -> np.ndarray | None:
    if arguments.given(initial) is None:
        return None
    try:
        with silence.ignored():
            value = np.array(initial, dtype)
            is_changed = not value.ndim and (value.item() != initial or isinstance(initial, np.complexfloating))
    except (OverflowError, TypeError, ValueError) as error:
        raise type(error)(f"{name}: initial is no {dtype}: {error}") from None
    if value.ndim:
        raise ValueError(f"{name}: initial must be a scalar, not of shape {value.shape}")
    if is_changed:  # NumPy may warn of the conversion, which must happen at every call
        planning.call(np.array, initial, dtype)
    return value


def declare_fold(elements: Elements, plan: ReductionPlan, op: Any, initial: np.ndarray | None) -> Declaration:
    if identity_of(op) is None and initial is None:
        if elements.mask is not None:
            raise ValueError(f"{elements.name}: the op has no identity, so `where` needs an `initial`")
        if not elements.length:
            raise ValueError(
                f"{elements.name}: zero-size array to reduction operation {op.__name__} which has no identity"
            )
    output = elements.output(plan.results[0])._replace(staged=plan.is_guarded)
    return Declaration([output], (elements, plan, op, initial), "unsafe")


def fold_meta(op: str, a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, initial: Any, where: Any) -> Declaration:
    elements = Elements.of(op, a, axis, keepdims, where)
    element = elements.element_dtype(dtype, out)
    plan, combine = plan_for(elements.reducer, elements.dtype, element), lookup(reducer_of(op).combine)
    return declare_fold(elements, plan, combine, starting_value(op, initial, element))


def extreme_meta(op: str, a: Any, axis: Any, out: Any, keepdims: Any, initial: Any, where: Any) -> Declaration:
    return fold_meta(op, a, axis, None, out, keepdims, initial, where)


def truth_meta(op: str, a: Any, axis: Any, out: Any, keepdims: Any, where: Any) -> Declaration:
    out_dtype(op, out)
    return fold_meta(op, a, axis, BOOL, None, keepdims, None, where)


def count_meta(op: str, a: Any, axis: Any, keepdims: Any) -> Declaration:
    return declare_fold(Elements.of(op, a, axis, keepdims), plan_for(op, BOOL), ops.add, None)


def add_up(out: Any, elements: Elements, zero: float = 0.0, dtype: Any = None) -> Any:
    """Sum the elements as `dtype` or else the dtype of `out`, starting from `zero`, and return the status."""
    filler = elements.dtype.type(complex(zero, zero) if elements.dtype.kind == "c" else zero)
    plan = plan_for("nansum" if elements.skip_nan else "sum", elements.dtype, dtype or out.dtype, (out.dtype,))
    return elements.reduce(plan, out, filler, zero)


def _add_to_initial(out: Any, elements: Elements) -> Any:
    """Add `initial` before the sum is rounded. It is the `centre`, which a second pass broadcasts and scales."""
    total, initial = elements.scratch(wide_dtype(out.dtype)), elements.centre
    status = add_up(total, elements, -0.0, out.dtype)
    ops.add(initial.max(elements.axes).reshape(out.shape) if initial.ndim else initial, total, out=out)
    return status


def _multiply_from_initial(out: np.ndarray, elements: Elements, initial: np.ndarray) -> None:
    """Make `initial` one more element, because it may bring a product that is out of range back into it."""
    counted = elements.selected & ~(elements.skip_nan & np.isnan(elements.array))
    factors = np.moveaxis(np.where(counted, elements.array, 1), elements.axes, range(len(elements.axes)))
    rows = [np.broadcast_to(initial, (1, *out.shape)), factors.reshape(-1, *out.shape)]
    elements._replace(array=np.concatenate(rows), axes=(0,)).apply(plan_for("prod", out.dtype), [out])


def _subtract_integers(out: Any, elements: Elements, initial: Any) -> None:
    """Subtract the sum of the later elements from the first. Integers wrap, so their order does not matter."""
    if initial is None:
        leading = (slice(None),) * elements.axes[0]
        initial = elements.array[(*leading, slice(1) if elements.keepdims else 0, ...)]
        elements = elements._replace(array=elements.array[(*leading, slice(1, None))])
    add_up(out, elements)
    ops.subtract(initial, out, out=out, dtype=out.dtype, casting="unsafe")


def fold(out: Any, elements: Elements, plan: ReductionPlan, op: Any, initial: Any) -> None:
    """Fill `out`. A commutative op without an identity must not mind meeting `initial` twice."""
    identity, status = identity_of(op), out.size
    if not elements.length:
        out[...] = np.array(identity) if initial is None else initial
    elif op is ops.subtract and {out.dtype.kind, elements.dtype.kind} <= set("iu") and elements.length > 1:
        _subtract_integers(out, elements, initial)
    elif not is_commutative(op):
        elements.apply(plan, [out])  # the plan starts from `initial`
    elif op is ops.add and is_inexact(out.dtype):
        return elements._replace(centre=initial).keep_in_range(add_up if initial is None else _add_to_initial, out)
    elif op is ops.multiply and is_inexact(out.dtype) and initial is not None:
        status = elements._replace(suspect=("overflow", "underflow")).reduce(plan, out, elements.dtype.type(1))
        with planning.ignoring("invalid"):  # an infinity that is about to be replaced may meet a zero
            op(initial, out, out=out)
        return planning.call_if(status, _multiply_from_initial, out, elements, initial)
    else:
        dtype = elements.dtype if identity in (0, 1) else out.dtype  # the array's own dtype saves a cast
        status = elements.reduce(plan, out, initial if identity is None else np.array(identity).astype(dtype))
    if initial is not None and elements.length and is_commutative(op):
        op(initial, out, out=out)
    if elements.skip_nan and identity is None and (initial is None or initial != initial):
        has_nan = ops.any(ops.isnan(out)) if out.dtype.kind == "c" else status  # a fold's status does not tell
        planning.call_if(has_nan, arguments.warn, "All-NaN slice encountered")
