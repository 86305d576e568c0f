"""Make an array that is filled with one value, or with values that broadcast."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray
from engine._ops.shape import layouts


def assigned(value: Any, dtype: np.dtype[Any]) -> Any:
    """Return a scalar as a 0-d array of `dtype`, with the errors of assigning it, such as for an int out of range."""
    cell = planning.empty((), dtype)
    planning.call(operator.setitem, cell, (), layouts.as_given(value))
    return cell


def _filled(op: str, shape: tuple[int, ...], value: Any, dtype: Any, order: layouts.Order, model: Any) -> Any:
    filler = layouts.plain_array(op, value)
    dtype = layouts.dtype_with_kernel(op, filler.dtype if dtype is None else dtype)
    layouts.check_cast(op, filler.dtype, dtype)
    if value.__class__ is int and filler.dtype.kind == "u" != dtype.kind:
        raise NoKernel(f"{op}: no kernel casts an int beyond int64 to {dtype}")
    if any(length != 1 for length in filler.shape[: max(filler.ndim - len(shape), 0)]):
        raise ValueError(f"{op}: fill_value has shape {filler.shape}, which does not broadcast to {shape}")
    filler = filler[(*[0] * (filler.ndim - len(shape)), ...)]
    arguments.check_broadcast(op, "fill_value", filler.shape, shape)
    out = layouts.new(op, shape, dtype, order, filler, model)
    if value.__class__ is int and filler.dtype != dtype:
        filler = assigned(value, dtype)
    if not isinstance(out, MetaArray):
        layouts.copy(out, filler)
    return out


def full(op: str, shape: Any, fill_value: Any, dtype: Any, order: Any, *, device: Any, like: Any) -> Any:
    layouts.check_placement(op, device, like)
    shape = layouts.integers(op, "shape", shape)
    return _filled(op, shape, fill_value, dtype, layouts.memory_order(op, order, len(shape)), like)


def ones(op: str, shape: Any, dtype: Any, order: Any, *, device: Any, like: Any) -> Any:
    return full(op, shape, np.ones((), layouts.dtype_with_kernel(op, dtype)), None, order, device=device, like=like)


def full_like(op: str, a: Any, fill_value: Any, dtype: Any, order: Any, subok: Any, shape: Any, *, device: Any) -> Any:
    layouts.check_placement(op, device)
    if not isinstance(subok, int):
        raise NoKernel(f"{op}: subok must be a bool, not {subok.__class__.__name__}")
    a = layouts.plain_array(op, a)
    shape = a.shape if shape is None else layouts.integers(op, "shape", shape)
    order = layouts.memory_order(op, order, len(shape), a)
    return _filled(op, shape, fill_value, a.dtype if dtype is None else dtype, order, a)


def ones_like(op: str, a: Any, dtype: Any, order: Any, subok: Any, shape: Any, *, device: Any) -> Any:
    a = layouts.plain_array(op, a)
    one = np.ones((), layouts.dtype_with_kernel(op, a.dtype if dtype is None else dtype))
    return full_like(op, a, one, one.dtype, order, subok, shape, device=device)
