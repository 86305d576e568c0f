"""Reductions of what an elementwise op gives, in one pass and with no temporary array."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from engine._core import arguments, planning
from engine._core.meta_array import MetaArray, from_layout, holds_meta
from engine._core.registry import ops
from engine._dispatch.reduction import MappedReduction
from engine._dispatch.structured import deliver


def mapped_reduction(op: Any, reduction: Any, axis: Any, keepdims: bool) -> Callable[..., Any]:
    """The function `reduction(op(*inputs), axis, keepdims)`, for a reduction whose entry has a `reducer`.

    Meta arrays, errors, and calls with too few items take the two steps one after the other.
    """

    def in_two_steps(*inputs: Any) -> Any:
        return reduction(op(*inputs), axis=axis, keepdims=keepdims)

    return MappedReduction(op, reduction._spec.function("reducer"), axis, keepdims, in_two_steps)


def _reduce_in_two_steps(result: Any, op: Any, reduction: Any, axis: Any, keepdims: bool, *inputs: Any) -> None:
    result[...] = reduction(op(*inputs), axis=axis, keepdims=keepdims)


def reduce_mapped(
    op: Any, inputs: Sequence[Any], reduction: str, axis: Any = None, keepdims: bool = False, out: Any = None
) -> Any:
    """Return `sum(op(*inputs))` for the reduction "sum", and so on. On placeholders this records one pass."""
    name, reduce, inputs = op._spec.short_name, getattr(ops, reduction), tuple(map(arguments.as_operand, inputs))
    mapped = op(*[x if type(x) in arguments.SCALARS else from_layout(x.shape, x.dtype) for x in inputs])
    plan = reduce._spec.function("reducer")(mapped.dtype)
    if plan is None or holds_meta(inputs) or not isinstance(mapped, MetaArray) or not mapped.size:
        result = reduce(op(*inputs), axis=axis, keepdims=keepdims)
    else:
        declared = reduce(mapped, axis=axis, keepdims=keepdims)
        result, axes = planning.empty(declared.shape, declared.dtype), arguments.axes(name, axis, mapped.ndim)
        status = plan.run(name, mapped.shape, axes, [result], inputs, op)
        planning.call_if(status, _reduce_in_two_steps, result, op, reduce, axis, keepdims, *inputs)
        result = result if result.ndim else result[()]
    return deliver(name, (result,), out)[0]
