"""Reductions of what an elementwise op gives, in one pass and with no temporary array."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from engine._core.arguments import as_operand
from engine._core.registry import ops
from engine._dispatch.reduction import MappedReduction
from engine._dispatch.structured import Output, given_outputs


def mapped_reduction(op: Any, reduction: Any, axis: Any, keepdims: bool) -> Callable[..., Any]:
    """The function `reduction(op(*inputs), axis, keepdims)`, for a reduction whose entry has a `reducer`.

    Meta arrays, errors, and calls with too few items take the two steps one after the other.
    """

    def in_two_steps(*inputs: Any) -> Any:
        return reduction(op(*inputs), axis=axis, keepdims=keepdims)

    return MappedReduction(op, reduction._spec.function("reducer"), axis, keepdims, in_two_steps)


_cached = functools.lru_cache(256)(mapped_reduction)


def reduce_mapped(
    op: Any, inputs: Sequence[Any], reduction: str, axis: Any = None, keepdims: bool = False, out: Any = None
) -> Any:
    """`reduce_mapped(op, inputs, "sum")` is `sum(op(*inputs))`."""
    result = _cached(op, getattr(ops, reduction), axis, keepdims)(*map(as_operand, inputs))
    if out is None:
        return result
    given_outputs(op._spec.short_name, out, [Output(result.shape, result.dtype)], "same_kind")
    ops.copyto(out, result)
    return out
