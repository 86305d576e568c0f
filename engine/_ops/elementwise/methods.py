"""Implement the `outer` and `at` methods of elementwise ops."""

from __future__ import annotations

import functools
import operator
from typing import Any

import numpy as np

from engine._core import arguments, compat, planning
from engine._core.arguments import as_array
from engine._core.meta_array import MetaArray, from_layout, holds_meta
from engine._core.registry import ops
from engine._dispatch import ufunc_at

_INTP = np.dtype(np.intp)


def outer(op: Any, first: Any, second: Any, **keywords: Any) -> Any:
    if op.nin != 2:
        raise ValueError(f"{op.__name__}.outer: only an op with two inputs has an outer product")
    if compat.methods_keep_scalars_weak() and {type(first), type(second)} & {*arguments.SCALARS}:
        return op(first, second, **keywords)
    first, second = (
        x if isinstance(x, np.ndarray | MetaArray) and not isinstance(x, np.matrix) else as_array(x)
        for x in (first, second)
    )
    if first.ndim + second.ndim > 64:
        raise ValueError(f"{op.__name__}.outer: the result would have {first.ndim + second.ndim} dimensions, over 64")
    column = first[(..., *[None] * second.ndim)]
    if column.shape != first.shape + (1,) * second.ndim:
        raise TypeError(
            f"{op.__name__}.outer: a {first.__class__.__name__} does not keep the axes that are added to it"
        )
    return op(column, second, **keywords)


def _index_array(name: str, part: Any) -> Any:
    is_integer = hasattr(part, "__index__") and not hasattr(part, "shape") and type(part) is not bool
    array = as_array(operator.index(part) if is_integer else part)
    if array.dtype.kind not in "biu" and (array.size or isinstance(part, np.ndarray)):
        raise IndexError(f"{name}: an index must be an integer, a slice, ..., None, or an array of integers or bools")
    return array


def _select(name: str, a: Any, indices: Any) -> tuple[Any, dict[int, Any], bool]:
    """Apply the basic parts of an index.

    Return the view, an index array for some of its axes, and whether those parts of the index were neighbours.
    """
    given = indices if isinstance(indices, tuple) else (indices,)
    parts: list[Any] = [x if x is None or x is ... or isinstance(x, slice) else _index_array(name, x) for x in given]
    places = [place for place, x in enumerate(parts) if hasattr(x, "dtype")]
    used = sum(x.ndim if hasattr(x, "dtype") and x.dtype == bool else x is not None and x is not ... for x in parts)
    if used > a.ndim or sum(x is ... for x in parts) > 1:
        raise IndexError(f"{name}: the index has too many parts for an array of {a.ndim} dimensions")
    basic: list[Any] = []
    arrays: dict[int, Any] = {}
    masks = []
    for part in parts:
        if not hasattr(part, "dtype"):
            basic += [slice(None)] * (a.ndim - used) if part is ... else [part]
        elif part.dtype == bool:
            masks.append((len(basic), part.shape or (1,)))
            arrays |= enumerate(ops.nonzero(part if part.ndim else part[None]), len(basic))
            basic += [slice(None)] * part.ndim or [None]
        else:
            arrays[len(basic)] = part
            basic.append(slice(None))
    view = a if all(part == slice(None) for part in basic) else a[(*basic, ...)]
    for axis, shape in masks:
        if view.shape[axis : axis + len(shape)] != shape:
            raise IndexError(f"{name}: a mask of shape {shape} does not fit axis {axis} of shape {view.shape}")
    return view, arrays, not places or places[-1] - places[0] < len(places)


def _byte_offsets(name: str, view: Any, arrays: dict[int, Any], are_neighbours: bool) -> Any:
    """Return the distance of each selected element from the start of `view`, in the shape that NumPy's indexing gives.

    Every index is checked, and the cost follows the selection's size.
    """
    indexed = arguments.broadcast_shapes(name, *(x.shape for x in arrays.values()), error=IndexError)
    sliced = [axis for axis in range(view.ndim) if axis not in arrays]
    before = min(arrays, default=0) if are_neighbours else 0  # the sliced axes that precede the indexed ones
    terms: list[Any] = []
    for axis, index in arrays.items():
        shape = (*index.shape, *[1] * (len(sliced) - before))
        if isinstance(index, MetaArray):
            terms.append(from_layout(shape, _INTP))
            continue
        terms.append(term := planning.empty(shape, _INTP))
        flat = ops.astype(index, _INTP, copy=False).reshape(-1) if index.ndim != 1 or index.dtype != _INTP else index
        planning.call(ufunc_at.scale_indices, name, term, flat, axis, view.shape[axis], view.strides[axis])
    for place, axis in enumerate(sliced):
        later = len(sliced) - place - 1 + len(indexed) * (place < before)
        terms.append(planning.constant(np.arange(view.shape[axis]) * view.strides[axis]).reshape(-1, *[1] * later))
    return as_array(functools.reduce(ops.add, terms or [planning.constant(np.zeros((), _INTP))]))


def _in_c_order(x: Any, shape: tuple[int, ...]) -> Any:
    return x if x.shape == shape and x.flags.c_contiguous else np.broadcast_to(x, shape).copy()


def at(op: Any, a: Any, indices: Any, b: Any) -> None:
    name = f"{op.__name__}.at"
    if op.nin > 2 or op.nout != 1:
        raise ValueError(f"{name}: only an op with one or two inputs and one output has this method")
    if (b is None) != (op.nin == 1):
        raise ValueError(f"{name}: this op {'takes no' if op.nin == 1 else 'needs a'} second operand")
    if not isinstance(a, np.ndarray | MetaArray):
        raise TypeError(f"{name}: the first operand must be an ndarray, not {a.__class__.__name__}")
    if not arguments.is_writeable(a := as_array(a)):
        raise ValueError(f"{name}: the array is read-only")
    is_weak = type(b) in arguments.SCALARS and compat.methods_keep_scalars_weak()
    values = [] if b is None else [b if is_weak else as_array(b)]
    update = ufunc_at.Update(op._table, a.dtype, *(x if is_weak else np.empty(0, x.dtype) for x in values))
    view, arrays, are_neighbours = _select(name, a, indices)
    offsets = _byte_offsets(name, view, arrays, are_neighbours)
    for x in values:
        arguments.check_broadcast(name, "the second operand", getattr(x, "shape", ()), offsets.shape)
    if holds_meta((a, indices, b)) or not offsets.size:
        return
    for x in values:
        x = np.array(x, update.value_dtypes[0]) if is_weak else x
        with planning.ignoring("all"):  # NumPy reports the op's own errors only
            for dtype in update.value_dtypes:
                x = ops.astype(x, dtype, copy=planning.may_overlap(x, a))
            if update.is_guarded:  # the op refuses some values, and must do so before anything is written
                op(x.dtype.type(1), x)
        if x.dtype.kind == "c" and a.dtype.kind not in "cb" and planning.is_recording():  # else `Update` has warned
            arguments.warn(arguments.DISCARDS_IMAGINARY, np.exceptions.ComplexWarning)
        if by_parts := op in (ops.add, ops.subtract) and x.dtype == a.dtype and a.dtype.char in "FD":
            update = ufunc_at.Update(op._table, part := np.dtype(a.dtype.char.lower()), np.empty(0, part))
        is_usable = x.size == 1 or (update.takes_strides and x.shape == offsets.shape == (x.size,))
        values = [x if is_usable else _in_c_order(x, offsets.shape), by_parts]
    planning.call(update.apply, view, _in_c_order(offsets, offsets.shape), *values)
