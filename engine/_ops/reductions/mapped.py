"""Reduce what an elementwise op gives, in one pass and with no temporary array."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import SCALARS
from engine._core.meta_array import MetaArray, from_layout, holds_meta
from engine._core.registry import lookup
from engine._core.schema import POSITIONAL, OpSpec, Overload, Parameter
from engine._dispatch.structured import deliver, memory_order
from engine._dispatch.structured_op import StructuredOp
from engine._ops.reductions.methods import first_operand
from engine._ops.reductions.plans import plan_for, reducer_of


def _in_two_steps(result: Any, op: Any, reduce: Any, is_weak: list[bool], *inputs: Any) -> None:
    result[...] = reduce(op(*[np.asarray(x).item() if weak else x for x, weak in zip(inputs, is_weak, strict=True)]))


def _layout_of(x: Any, with_strides: bool) -> Any:
    return (
        x.__class__(1) if x.__class__ in SCALARS else from_layout(x.shape, x.dtype, x.strides if with_strides else None)
    )


def _reduce(
    op: Any, reduction: Any, axis: Any, keepdims: bool, *inputs: Any, result: Any = None, in_order: bool = False
) -> Any:
    """Reduce in one pass. Empty arrays, and values that need a warning or scaling, take the two steps in turn."""
    name, reduce = op._spec.short_name, functools.partial(reduction, axis=axis, keepdims=keepdims)
    is_weak = [x.__class__ in SCALARS for x in inputs]
    mapped = op(*[_layout_of(x, in_order) for x in inputs])
    if holds_meta(inputs) or not isinstance(mapped, MetaArray):
        return reduce(op(*inputs))
    declared, plan = reduce(mapped), reduction._spec.function("reducer")(mapped.dtype)
    if result is None:
        result = planning.empty(declared.shape, declared.dtype, memory_order(declared.shape, declared.strides))
    elif result.dtype == mapped.dtype and result.dtype.kind in "iu":  # it wraps anyway, so narrow lanes will do
        plan = plan_for(reduction._spec.short_name, mapped.dtype, mapped.dtype)
    status = True
    if plan and mapped.size:
        axes, reducer = arguments.axes(name, axis, mapped.ndim), reducer_of(reduction._spec.short_name)
        status = plan.run(name, mapped.shape, axes, [result], inputs, op, suspect=reducer.suspect if reducer else ())
    planning.call_if(status, _in_two_steps, result, op, reduce, is_weak, *inputs)
    if (binary := vars(reduction).get("__self__")) and (first := first_operand(binary, result.dtype)) is not None:
        binary(first, result, out=result)
    return result if result.ndim else result[()]


def reduce_mapped(
    op: Any, inputs: Sequence[Any], reduction: str, axis: Any = None, keepdims: bool = False, out: Any = None
) -> Any:
    """Return `sum(op(*inputs))` for the reduction "sum", and so on. On placeholders this records one pass."""
    result = _reduce(op, lookup(reduction), axis, keepdims, *map(arguments.as_operand, inputs))
    return deliver(op._spec.short_name, (result,), out)[0]


def reduce_mapped_in_order(op: Any, inputs: Sequence[Any], reduction: str, axis: Any, keepdims: bool = False) -> Any:
    """Do `reduce_mapped`, but lay the result out as the two steps would, and not in C order."""
    return _reduce(op, lookup(reduction), axis, keepdims, *inputs, in_order=True)


def reduce_mapped_into(result: Any, op: Any, inputs: Sequence[Any], reduction: str, axis: Any, keepdims: bool) -> None:
    """Do `reduce_mapped` into a native array of any dtype, which overlaps no input."""
    _reduce(op, lookup(reduction), axis, keepdims, *inputs, result=result)


class _MappedSpec(OpSpec):
    composite: Callable[..., Any]

    def function(self, role: str) -> Any:
        return self.composite


def mapped_reduction(op: Any, reduction: Any, axis: Any, keepdims: bool) -> StructuredOp:
    """Return an op for `reduction(op(*inputs), axis, keepdims)`. Its plans do not depend on the values of scalars."""
    if closed_by := getattr(op._spec, "closed_by", None):  # a fused stage can begin the reduction in its own loop
        op = closed_by(reduction._spec.short_name) or op
    spec = _MappedSpec(op._spec.name, "", "composite", op.nin, 1)
    spec.composite = functools.partial(_reduce, op, reduction, axis, keepdims)
    parameters = tuple([Parameter(f"x{number}", POSITIONAL, "Array") for number in range(op.nin)])
    return StructuredOp(spec, Overload((op._spec.name,), parameters), None)
