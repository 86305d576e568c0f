"""Turn an elementwise op's own options, or an omitted input, into a plain call of some kernel."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.arguments import as_array
from engine._core.registry import ops
from engine._dispatch.overrides import (
    as_any_array,
    handler_among,
    is_wrapping_array_like,
    overrides_numpy,
    own_kind_among,
)


def _is_one(scale: Any) -> bool:
    return type(scale) is int and scale == 1


def add(x1: Any, x2: Any, alpha: Any, **keywords: Any) -> Any:
    return ops.add(x1, x2, **keywords) if _is_one(alpha) else ops._add(x1, x2, alpha, **keywords)


def subtract(x1: Any, x2: Any, alpha: Any, **keywords: Any) -> Any:
    return ops.subtract(x1, x2, **keywords) if _is_one(alpha) else ops._subtract(x1, x2, alpha, **keywords)


def addcmul(x: Any, tensor1: Any, tensor2: Any, value: Any, **keywords: Any) -> Any:
    return ops._addcmul(x, tensor1, tensor2, value, **keywords)


def addcdiv(x: Any, tensor1: Any, tensor2: Any, value: Any, **keywords: Any) -> Any:
    return ops._addcdiv(x, tensor1, tensor2, value, **keywords)


def divide(x1: Any, x2: Any, rounding_mode: str | None, **keywords: Any) -> Any:
    if rounding_mode not in (None, "trunc", "floor"):
        raise ValueError(f"divide: rounding_mode must be None, 'trunc' or 'floor', not {rounding_mode!r}")
    return {None: ops.divide, "trunc": ops._divide, "floor": ops.floor_divide}[rounding_mode](x1, x2, **keywords)


def clip(a: Any, a_min: Any, a_max: Any, *, min: Any, max: Any, **keywords: Any) -> Any:
    if min is not None or max is not None:
        if a_min is not None or a_max is not None:
            raise ValueError("clip: give the bounds as a_min and a_max or as min and max, not both")
        a_min, a_max = min, max
    if a_min is not None and a_max is not None:
        return ops.clip(a, a_min, a_max, **keywords)
    handler = handler_among([a])
    if handler and not keywords and own_kind_among([a]) is None:  # labels are paired as for `clip`, not for `maximum`
        result = handler(ops.clip, (a, a_min, a_max), {})
        return np.clip(a, a_min, a_max) if result is NotImplemented else result
    if not handler and (overrides_numpy(a) or is_wrapping_array_like(a)):
        return np.clip(a, a_min, a_max, **keywords)
    a = as_any_array(a)
    # A Python int beyond the dtype's range is no bound.
    if isinstance(getattr(a, "dtype", None), np.dtype) and a.dtype.kind in "iu":
        limits = np.iinfo(a.dtype)
        a_min = None if type(a_min) is int and a_min < limits.min else a_min
        a_max = None if type(a_max) is int and a_max > limits.max else a_max
    with arguments.errors_named("clip"):
        if a_min is not None:
            return ops.maximum(a, a_min, **keywords)
        return ops.positive(a, **keywords) if a_max is None else ops.minimum(a, a_max, **keywords)


def where(condition: Any, x: Any, y: Any, **keywords: Any) -> Any:
    """Without x and y this is `nonzero`; None beside a value is an element of an object array, as in NumPy."""
    choices = [value for value in (x, y) if value is not ...]
    if len(choices) == 2:
        return ops.where(condition, *(np.array(None) if value is None else value for value in choices), **keywords)
    if choices:
        raise ValueError("where: give both x and y, or neither")
    if keywords:
        raise TypeError(f"where: without x and y it takes no keywords, but got {', '.join(keywords)}")
    if type(condition) is np.ndarray:
        return ops.nonzero(condition)
    arguments.need_values("where", condition)
    return np.where(condition) if overrides_numpy(condition) else ops.nonzero(as_array(condition))
