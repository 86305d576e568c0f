"""The `outer` and `at` methods of elementwise ops."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import overlap, planning
from engine._core.arguments import NoKernel, as_array, is_writeable
from engine._core.meta_array import MetaArray, from_layout
from engine._core.plan import NeedsValues
from engine._core.registry import ops
from engine._dispatch import ufunc_at


def outer(op: Any, first: Any, second: Any, **keywords: Any) -> Any:
    if op.nin != 2:
        raise ValueError(f"{op.__name__}.outer: only an op with two inputs has an outer product")
    first, second = (
        x if isinstance(x, np.ndarray | MetaArray) and not isinstance(x, np.matrix) else as_array(x)
        for x in (first, second)
    )
    if first.ndim + second.ndim > 64:
        raise ValueError(f"{op.__name__}.outer: the result would have {first.ndim + second.ndim} dimensions, over 64")
    if isinstance(first, MetaArray):
        first = from_layout(first.shape + (1,) * second.ndim, first.dtype, first.strides + (0,) * second.ndim)
    else:
        first = first[(..., *[None] * second.ndim)]
    return op(first, second, **keywords)


def _byte_offsets(name: str, a: Any, indices: Any) -> np.ndarray:
    """For each element of `a[indices]`, its distance from the start of `a`. Every index is checked."""
    parts = indices if isinstance(indices, tuple) else (indices,)
    terms = []
    if len(parts) == a.ndim and all(type(part) is np.ndarray and part.dtype.kind == "i" for part in parts):
        try:
            np.broadcast_shapes(*(part.shape for part in parts))
        except ValueError as error:
            raise IndexError(f"{name}.at: {error}") from None
        for axis, (part, length, stride) in enumerate(zip(parts, a.shape, a.strides, strict=True)):
            low, high = (int(part.min()), int(part.max())) if part.size else (0, -1)
            if low < -length or high >= length:
                bad = high if high >= length else low
                raise IndexError(f"{name}.at: index {bad} is out of bounds for axis {axis} with size {length}")
            wrapped = ops.remainder(part, length, dtype=np.intp) if low < 0 else part
            terms.append(ops.multiply(wrapped, stride, dtype=np.intp))
    else:  # NumPy applies the index, whatever its kind, to each axis's offsets
        for axis, (length, stride) in enumerate(zip(a.shape, a.strides, strict=True)):
            along = (np.arange(length) * stride).reshape(length, *[1] * (a.ndim - axis - 1))
            terms.append(np.broadcast_to(along, a.shape)[indices])
    total = terms.pop() if terms else np.zeros((), np.intp)[indices]
    for term in terms:
        total = ops.add(total, term)
    return np.asarray(total)


def _apply_natively(op: Any, a: Any, indices: Any, values: list[Any]) -> bool:
    """False if no kernel takes the dtypes."""
    if planning.is_recording():
        raise NeedsValues("at")
    name, is_meta = op.__name__, any(isinstance(x, MetaArray) for x in (a, *values))
    if not is_writeable(a):
        raise ValueError(f"{name}.at: the array is read-only")
    offsets = _byte_offsets(name, a, indices)
    try:
        for x in values:
            np.broadcast_to(np.broadcast_to(0, x.shape), offsets.shape)
    except ValueError:
        raise ValueError(
            f"{name}.at: values of shape {values[0].shape} do not fit the selection's shape {offsets.shape}"
        ) from None
    if is_meta:
        op(*(from_layout((), x.dtype) for x in (a, *values)), out=from_layout((), a.dtype), casting="unsafe")
        return True
    apart = [overlap.compact_copy(x) if overlap.may_overlap(x, a) else x for x in values]
    return ufunc_at.apply_at(op._table, a, offsets, *apart)


def at(op: Any, a: Any, indices: Any, b: Any) -> None:
    name = op.__name__
    if op.nin > 2 or op.nout != 1:
        raise ValueError(f"{name}.at: only an op with one or two inputs and one output has this method")
    if (b is None) != (op.nin == 1):
        raise ValueError(f"{name}.at: this op {'takes no' if op.nin == 1 else 'needs a'} second operand")
    values = [] if b is None else [b]
    if not isinstance(a, np.ndarray | MetaArray):
        raise TypeError(f"{name}.at: the first operand must be an ndarray, not {type(a).__name__}")
    if not _apply_natively(op, as_array(a), indices, [as_array(x) for x in values]):
        kinds = ", ".join(str(getattr(x, "dtype", type(x).__name__)) for x in (a, *values))
        raise NoKernel(f"{name}.at: no kernel takes ({kinds})")
