"""Check the arguments that describe a new array, and give it the order in memory that NumPy would."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np

from engine._core import arguments, dtypes, planning
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray, holds_meta
from engine._dispatch.structured import Output
from engine._ops.shape import arrays

Order = tuple[int, ...] | None  # the axes from the outermost in memory on, or None for C order
_PLAIN = (np.ndarray, MetaArray, list, tuple, *arguments.SCALARS)


def plain_array(op: str, value: Any) -> Any:
    """Return `value` as `arguments.array` does. A container that NumPy can convert is left to it, to keep its type."""
    is_plain = value.__class__ in _PLAIN or isinstance(value, np.generic)
    if not is_plain and (hasattr(value, "__array__") or not arguments.exports_dlpack(value)):
        raise NoKernel(f"{op}: no kernel takes a {value.__class__.__name__}")
    try:
        return arguments.array(op, value)
    except ValueError as error:
        raise NoKernel(f"{op}: {error}") from None


def integers(op: str, name: str, value: Any) -> tuple[int, ...]:
    """Return an integer, or a sequence of them, as a tuple of ints."""
    items = value.tolist() if type(value) is np.ndarray else value
    items = items if type(items) in (tuple, list) else (items,)
    if not all((type(x) is int or isinstance(x, np.integer)) and abs(int(x)) <= sys.maxsize for x in items):
        raise NoKernel(f"{op}: {name} must be an integer or a sequence of integers, not {value!r}")
    return tuple(map(int, items))


def dtype_with_kernel(op: str, value: Any) -> np.dtype[Any]:
    try:
        dtype: np.dtype[Any] = np.dtype(value)
    except (TypeError, ValueError) as error:
        raise NoKernel(f"{op}: {error}") from None
    if not dtypes.has_casts(dtype) or dtype.metadata:
        raise NoKernel(f"{op}: no kernel takes {dtype}")
    return dtype


def check_cast(op: str, source: np.dtype[Any], target: np.dtype[Any]) -> None:
    """Leave the cast that discards an imaginary part to NumPy, which warns of it."""
    if source.kind == "c" != target.kind:
        raise NoKernel(f"{op}: no kernel casts {source} to {target}")


def check_placement(op: str, device: Any, like: Any = None) -> None:
    """Take only the `device` and `like` that ask for an ndarray or a meta array."""
    is_own = like is None or like.__class__ is np.ndarray or type(like) is MetaArray
    if not is_own or not (device is None or (type(device) is str and device == "cpu")):
        raise NoKernel(f"{op}: no kernel makes an array like a {like.__class__.__name__} on the device {device!r}")


def is_contiguous(a: Any, order: str) -> bool:
    """Return the flag for C or Fortran order, which a meta array lacks."""
    if not isinstance(a, MetaArray):
        return bool(a.flags[order])
    step = a.itemsize
    for length, stride in [*zip(a.shape, a.strides, strict=True)][:: -1 if order == "C" else 1]:
        if length != 1 and stride != step:
            return not a.size
        step *= length
    return True


def memory_order(op: str, order: Any, ndim: int, model: Any = None) -> Order:
    """Return the axes that `order` asks for. "A" and "K" need a `model` to follow."""
    letter = order.upper() if type(order) is str else order
    if order is None:
        letter = "C" if model is None else "K"
    elif type(order) is not str or letter not in ("C", "F", *("AK" if model is not None else "")):
        raise NoKernel(f"{op}: no kernel takes order={order!r}")
    if letter == "C" or (letter != "F" and is_contiguous(model, "C")) or (letter == "K" and model.ndim != ndim):
        return None
    if letter == "F" or is_contiguous(model, "F"):
        return tuple(reversed(range(ndim)))
    strides = model.strides
    return tuple(sorted(range(ndim), key=lambda axis: -abs(strides[axis]))) if letter == "K" else None


def new(op: str, shape: tuple[int, ...], dtype: np.dtype[Any], order: Order, *inputs: Any) -> Any:
    """Return an uninitialised array, or a meta array if there is one among `inputs`."""
    if min(shape, default=0) < 0:
        raise ValueError(f"{op}: negative dimensions are not allowed, as in {shape}")
    if len(shape) > 64 or math.prod(filter(None, shape)) * dtype.itemsize > sys.maxsize:
        raise ValueError(f"{op}: an array of shape {shape} is too large")  # NumPy's `repeat` would overflow, and crash
    return Output(shape, dtype, order=order).new_meta() if holds_meta(inputs) else planning.empty(shape, dtype, order)


def copy(out: np.ndarray, source: np.ndarray) -> None:
    """Cast `source` into `out`. As in NumPy, bools keep their bytes."""
    arrays.copy(*[x.view(np.uint8) if out.dtype == source.dtype == bool else x for x in (out, source)])


def as_given(value: Any) -> Any:
    """Return a Python number as itself, for `planning.call`, after the parser has converted it to an array."""
    is_converted = value.__class__ in arguments.SCALARS and type(value) is not value.__class__
    return planning.call(np.ndarray.item, value) if is_converted else value
