"""The `outer` and `at` methods of elementwise ops."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine import _indexed, _overlap
from engine._interop.calls import as_operand, overrides_ufuncs
from engine._meta_array import MetaArray, from_layout
from engine._registry import ops


def outer(op: Any, first: Any, second: Any, keywords: dict[str, Any]) -> Any:
    if op.nin != 2:
        raise ValueError(f"{op.__name__}.outer: only an op with two inputs has an outer product")
    if any(map(overrides_ufuncs, (first, second))) and op._spec.fallback:
        return op._spec.fallback_function().outer(first, second, **keywords)
    first, second = (
        x if isinstance(x, np.ndarray | MetaArray) and not isinstance(x, np.matrix) else np.asarray(as_operand(x))
        for x in (first, second)
    )
    if isinstance(first, MetaArray):
        first = from_layout(first.shape + (1,) * second.ndim, first.dtype, first.strides + (0,) * second.ndim)
    else:
        first = first[(..., *[None] * second.ndim)]
    return op(first, second, **keywords)


def _byte_offsets(name: str, a: np.ndarray, indices: Any) -> np.ndarray:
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


def at(op: Any, a: Any, indices: Any, b: Any) -> None:
    name = op.__name__
    if op.nin > 2 or op.nout != 1:
        raise ValueError(f"{name}.at: only an op with one or two inputs and one output has this method")
    if (b is None) != (op.nin == 1):
        raise ValueError(f"{name}.at: this op {'takes no' if op.nin == 1 else 'needs a'} second operand")
    if not isinstance(a, np.ndarray):
        raise TypeError(f"{name}.at: the first operand must be an ndarray, not {type(a).__name__}")
    values = [] if b is None else [b if overrides_ufuncs(b) else np.asarray(as_operand(b))]
    if not any(map(overrides_ufuncs, (a, b))):
        target = np.asarray(a)
        if not target.flags.writeable:
            raise ValueError(f"{name}.at: the array is read-only")
        offsets = _byte_offsets(name, target, indices)
        values = [_overlap.compact_copy(x) if _overlap.may_overlap(x, target) else x for x in values]
        try:
            spread = [np.broadcast_to(x, offsets.shape) for x in values]
        except ValueError:
            raise ValueError(
                f"{name}.at: values of shape {values[0].shape} do not fit the selection's shape {offsets.shape}"
            ) from None
        if _indexed.apply_at(op._table, target, offsets, *spread):
            return
    if not op._spec.fallback:
        raise TypeError(f"{name}.at: no kernel takes an array of dtype {a.dtype}")
    op._spec.fallback_function().at(a, indices, *values)
