"""Test whether two arrays are equal or close throughout."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.meta_array import holds_meta
from engine._core.registry import ops
from engine._ops.elementwise import everywhere
from engine._ops.shape import arrays, layouts


def _holds(op: str, test: Any, a: Any, b: Any, *options: Any) -> Any:
    """Return whether `test(a, b, *options)` is true everywhere. Large arrays are tested in parts, in memory order."""
    shape = arguments.broadcast_shapes(op, np.shape(a), np.shape(b))
    if holds_meta((a, b)):
        return ops.all(test(a, b, *options))
    if math.prod(shape) <= everywhere.FIRST_PART:
        return planning.call(everywhere.is_all_true, test(a, b, *options))
    strides = np.broadcast_to(max(a, b, key=lambda x: getattr(x, "size", 0)), shape).strides
    order = sorted(range(len(shape)), key=lambda axis: -abs(strides[axis] or math.inf))  # repeats go outermost
    a, b = (x if type(x) in arguments.SCALARS else np.broadcast_to(x, shape).transpose(order) for x in (a, b))
    return planning.call(everywhere.holds_by_parts, test, a, b, options)


def allclose(op: str, a: Any, b: Any, rtol: Any, atol: Any, equal_nan: Any) -> Any:
    a, b, rtol, atol = (x if type(x) in arguments.SCALARS else layouts.plain_array(op, x) for x in (a, b, rtol, atol))
    if all(type(x) in (int, float) and abs(x) < math.inf for x in (rtol, atol)):
        return _holds(op, ops.isclose, a, b, rtol, atol, bool(equal_nan))
    # Such tolerances have a shape of their own, or a warning that must come once.
    arguments.broadcast_shapes(op, *map(np.shape, (a, b, rtol, atol)))
    close = ops.isclose(a, b, rtol, atol, equal_nan)
    return ops.all(close) if holds_meta([close]) else planning.call(everywhere.is_all_true, close)


def array_equal(op: str, a1: Any, a2: Any, equal_nan: Any) -> Any:
    a, b = layouts.plain_array(op, a1), layouts.plain_array(op, a2)
    if a.shape != b.shape:
        return False
    if equal_nan and all(arrays.is_float(x.dtype) or x.dtype.kind == "c" for x in (a, b)):
        return _holds(op, ops.isclose, a, b, 0.0, 0.0, True)
    return _holds(op, ops.equal, a, b)
