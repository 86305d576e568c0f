"""concatenate, and the stack family, which adds axes and calls it."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from engine._core import arguments
from engine._core import dtypes as _dtypes
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.sorting.arrays import axis as checked_axis

_CASTINGS = ("no", "equiv", "safe", "same_kind", "unsafe")
_ASSIGNED = 4096  # a smaller piece is copied before an iterator could be built for it; see the Joins benchmark


def _pieces(op: str, arrays: Any) -> list[Any]:
    if not isinstance(arrays, list | tuple):
        raise NoKernel(f"{op}: the arrays must be in a list or a tuple, not a {type(arrays).__name__}")
    if not arrays:
        raise ValueError(f"{op}: need at least one array")
    if op.startswith("aten."):
        return [arguments.array(op[5:], each) for each in arrays]
    if any(isinstance(each, np.ndarray) and type(each) is not np.ndarray for each in arrays):
        raise NoKernel(f"{op}: no kernel takes a subclass")
    return [arguments.array(op, each) for each in arrays]


def _joint_order(pieces: list[Any]) -> tuple[int, ...] | None:
    """As in NumPy, an axis moves outwards past another only if no piece that is long in both has them the other way."""
    order = list(range(pieces[0].ndim))
    layouts = {(each.strides, tuple(length != 1 for length in each.shape)) for each in pieces}
    for start in range(1, len(order)):
        axis, place = order[start], start
        for earlier in reversed(range(start)):
            other = order[earlier]
            votes = [abs(steps[axis]) > abs(steps[other]) for steps, long in layouts if long[axis] and long[other]]
            if not all(votes):
                break
            place = earlier if votes else place
        order.insert(place, order.pop(start))
    return None if order == sorted(order) else tuple(order)


def _joint_dtype(op: str, pieces: list[Any], dtype: Any, casting: Any) -> np.dtype[Any]:
    dtypes = list(dict.fromkeys(each.dtype for each in pieces))
    try:
        joint = np.result_type(*dtypes) if dtype is None else np.dtype(dtype)
    except np.exceptions.DTypePromotionError:
        raise np.exceptions.DTypePromotionError(f"{op}: {', '.join(map(str, dtypes))} have no common dtype") from None
    if casting not in _CASTINGS or not _dtypes.has_casts(joint):
        raise NoKernel(f"{op}: no kernel casts to {joint} under the rule {casting!r}")
    for each in dtypes:
        if not np.can_cast(each, joint, casting):
            raise TypeError(f"{op}: cannot cast from {each} to {joint} under the rule {casting!r}")
    return joint


def join_meta(op: str, pieces: list[Any], axis: Any, dtype: Any, casting: Any) -> Declaration:
    first = pieces[0].shape
    shape: tuple[int, ...]
    if axis is None:
        shape, order = (sum(each.size for each in pieces),), None
    else:
        if not first:
            raise ValueError(f"{op}: zero-dimensional arrays cannot be concatenated")
        axis = checked_axis(op, axis, len(first))
        for other in {each.shape for each in pieces}:
            if len(other) != len(first) or other[:axis] != first[:axis] or other[axis + 1 :] != first[axis + 1 :]:
                raise ValueError(f"{op}: shapes {first} and {other} must match apart from axis {axis}")
        shape = (*first[:axis], sum(each.shape[axis] for each in pieces), *first[axis + 1 :])
        order = _joint_order(pieces)
    if max(shape) > sys.maxsize:
        raise ValueError(f"{op}: the result's shape {shape} is too large")
    return Declaration([Output(shape, _joint_dtype(op, pieces, dtype, casting), order=order)], (pieces, axis))


def join(out: np.ndarray, pieces: list[np.ndarray], axis: int | None) -> None:
    start, before = 0, (slice(None),) * (axis or 0)
    for piece in pieces:
        stop = start + (piece.size if axis is None else piece.shape[axis])
        target = out[(*before, slice(start, stop))]
        target = target.reshape(piece.shape) if axis is None else target
        if piece.dtype == out.dtype and piece.size < _ASSIGNED:
            target[...] = piece
        else:
            ops.copyto(target, piece, "unsafe")
        start = stop


def _join(op: str, pieces: list[Any], axis: Any, out: Any, dtype: Any = None, casting: Any = "same_kind") -> Any:
    """Each piece is cast straight to the dtype of `out`."""
    if out is not None and dtype is not None:
        raise TypeError(f"{op}: give out or dtype, not both")
    dtype = out.dtype if isinstance(out, np.ndarray | MetaArray) else dtype
    return ops._join(op.removeprefix("aten."), pieces, axis, dtype, casting, out=out)


def concatenate(arrays: Any, axis: Any = 0, out: Any = None, *, dtype: Any = None, casting: Any = "same_kind") -> Any:
    pieces = _pieces("concatenate", arrays)
    if axis is None and any(type(each) in (int, float, complex) for each in arrays):
        raise NoKernel("concatenate: no kernel takes Python numbers, which promote weakly")
    return _join("concatenate", pieces, axis, out, dtype, casting)


def _stacked(op: str, arrays: Any, axis: Any) -> tuple[list[Any], int]:
    pieces = _pieces(op, arrays)
    if len(shapes := {each.shape for each in pieces}) > 1:
        raise ValueError(f"{op}: all input arrays must have the same shape, not {sorted(shapes)[:2]}")
    axis = checked_axis(op, axis, pieces[0].ndim + 1)
    index = (*[slice(None)] * axis, None, ...)
    return [each[index] for each in pieces], axis


def stack(arrays: Any, axis: Any = 0, out: Any = None, *, dtype: Any = None, casting: Any = "same_kind") -> Any:
    return _join("stack", *_stacked("stack", arrays, axis), out, dtype, casting)


# For each op, the index that gives a piece of 0, 1, ... dimensions the axes that it lacks, and the axis to join along.
_FAMILY: dict[str, tuple[list[Any], int]] = {
    "hstack": ([None], 1),
    "vstack": ([(None, None), None], 0),
    "dstack": ([(None, None, None), (None, ..., None), (..., None)], 2),
    "column_stack": ([(None, None), (..., None)], 1),
}


def _stack_like(op: str, arrays: Any, out: Any = None, dtype: Any = None, casting: Any = "same_kind") -> Any:
    padding, axis = _FAMILY[op.removeprefix("aten.")]
    pieces = [each[padding[each.ndim]] if each.ndim < len(padding) else each for each in _pieces(op, arrays)]
    return _join(op, pieces, min(axis, pieces[0].ndim - 1), out, dtype, casting)


def hstack(tup: Any, *, dtype: Any = None, casting: Any = "same_kind") -> Any:
    return _stack_like("hstack", tup, None, dtype, casting)


def vstack(tup: Any, *, dtype: Any = None, casting: Any = "same_kind") -> Any:
    return _stack_like("vstack", tup, None, dtype, casting)


def dstack(tup: Any) -> Any:
    return _stack_like("dstack", tup)


def column_stack(tup: Any) -> Any:
    return _stack_like("column_stack", tup)


def aten_cat(tensors: Any, dim: Any = 0, *, out: Any = None) -> Any:
    """A piece of shape (0,) fits any others, and counts for the dtype alone."""
    pieces = _pieces("aten.cat", tensors)
    shaped = [each for each in pieces if each.shape != (0,)]
    dtype = _joint_dtype("cat", pieces, None, "same_kind") if out is None else None
    return _join("cat", shaped or pieces, arguments.integer("cat", "dim", dim) if shaped else 0, out, dtype)


def aten_stack(tensors: Any, dim: Any = 0, *, out: Any = None) -> Any:
    return _join("stack", *_stacked("aten.stack", tensors, dim), out)


def aten_hstack(tensors: Any, *, out: Any = None) -> Any:
    return _stack_like("aten.hstack", tensors, out)


def aten_vstack(tensors: Any, *, out: Any = None) -> Any:
    return _stack_like("aten.vstack", tensors, out)


def aten_dstack(tensors: Any, *, out: Any = None) -> Any:
    return _stack_like("aten.dstack", tensors, out)


def aten_column_stack(tensors: Any, *, out: Any = None) -> Any:
    return _stack_like("aten.column_stack", tensors, out)
