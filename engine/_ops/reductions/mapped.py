"""Reductions of what an elementwise op gives, in one pass and with no temporary array."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine import _describe
from engine._interop.calls import as_operand
from engine._meta_array import from_layout
from engine._ops.reductions import folds, moments
from engine._ops.reductions.items import Items
from engine._recipes import Recipe
from engine._registry import ops
from engine._structured import Declaration, structured

RECIPES: dict[str, Any] = {
    "sum": folds.sum_recipe,
    "mean": moments.mean_recipe,
    "prod": folds.prod_recipe,
    "min": folds.min_recipe,
    "max": folds.max_recipe,
    "any": folds.any_recipe,
    "all": folds.all_recipe,
}


def _without_data(value: Any) -> Any:
    return from_layout(value.shape, value.dtype) if isinstance(value, np.ndarray) else value


def _meta(op: Any, inputs: Sequence[Any], reduction: str, axis: Any, keepdims: bool) -> Declaration:
    inputs = tuple(map(as_operand, inputs))
    described = op(*map(_without_data, inputs))
    items = Items.of(reduction, np.broadcast_to(np.empty((), described.dtype), described.shape), axis, keepdims)
    how = RECIPES[reduction](items.dtype)
    if not items.length:
        getattr(ops, reduction)(_without_data(items.array), axis)  # it refuses what has no identity
    return Declaration([items.output(how.results[0])], (items, how, op, inputs), "unsafe")


def _impl(out: np.ndarray, items: Items, how: Recipe, op: Any, inputs: tuple[Any, ...]) -> None:
    if items.length:
        items.apply(how, [out], op, *inputs)
    else:
        getattr(ops, items.name)(items.array, items.axes, out=out, keepdims=items.keepdims)


_SIGNATURE = _describe.signature("(op, inputs, reduction, axis=None, keepdims=False, out=None)")
reduce_mapped = structured("reduce", _meta, _impl, _SIGNATURE)
"""`reduce_mapped(op, inputs, "sum", axis=None, keepdims=False, out=None)` is `sum(op(*inputs), ...)`."""
