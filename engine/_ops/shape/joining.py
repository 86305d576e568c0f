"""Join arrays: concatenate, and the stack family, which adds axes and calls it."""

from __future__ import annotations

import contextlib
import math
import sys
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core import dtypes as _dtypes
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._generated.shape_parameters import Join, Placement
from engine._ops.shape import arrays
from engine._ops.shape.arrays import INDEX, PASS_GRAIN

# The Joins benchmark in asv_bench/benchmarks/order.py times these.
TILE_BYTES = 32768  # of the output, which the pieces fill together while it is in the cache
MAX_TILE_BYTES = 2**22  # of one piece. The iterator shares a larger one among the threads.
SMALL_COPY = 4096  # elements of a piece, up to which making it contiguous costs less than a launch of its own


def _pieces(op: str, given: Any) -> list[Any]:
    if not isinstance(given, list | tuple):
        raise NoKernel(f"{op}: the arrays must be in a list or a tuple, not a {given.__class__.__name__}")
    if not given:
        raise ValueError(f"{op}: need at least one array")
    return [planning.constant(np.array(x)) if type(x) in arguments.SCALARS else arguments.array(op, x) for x in given]


def _joint_order(pieces: list[Any]) -> tuple[int, ...] | None:
    """Return the result's order of axes. As in NumPy, one moves outwards past another only if no piece objects."""
    order = list(range(pieces[0].ndim))
    layouts = {(each.strides, each.shape) for each in pieces}
    for start in range(1, len(order)):
        axis, place = order[start], start
        for earlier in reversed(range(start)):
            other = order[earlier]
            votes = [abs(steps[axis]) > abs(steps[other]) for steps, n in layouts if n[axis] != 1 != n[other]]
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
    if casting not in arguments.CASTINGS or not _dtypes.has_casts(joint):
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
        axis = arrays.axis(op, axis, len(first))
        for other in {each.shape for each in pieces}:
            if len(other) != len(first) or other[:axis] != first[:axis] or other[axis + 1 :] != first[axis + 1 :]:
                raise ValueError(f"{op}: shapes {first} and {other} must match apart from axis {axis}")
        shape = (*first[:axis], sum(each.shape[axis] for each in pieces), *first[axis + 1 :])
        order = _joint_order(pieces)
    if max(shape) > sys.maxsize:
        raise ValueError(f"{op}: the result's shape {shape} is too large")
    return Declaration([Output(shape, _joint_dtype(op, pieces, dtype, casting), order=order)], (pieces, axis))


def _as_matrix(piece: np.ndarray, rows: int, dtype: np.dtype[Any]) -> np.ndarray | None:
    """Return the piece as a matrix of `dtype`, or None if that takes a costly copy."""
    if piece.dtype == dtype:
        with contextlib.suppress(ValueError):
            return piece.reshape(rows, -1, copy=False)
    is_cheap = piece.size <= SMALL_COPY and np.can_cast(piece.dtype, dtype)
    return arguments.contiguous(piece, dtype).reshape(rows, -1) if is_cheap else None


def join(out: np.ndarray, pieces: list[np.ndarray], axis: int | None) -> None:
    """See the output and the pieces as matrices, for one launch. The iterator copies a piece that does not suit it."""
    if not out.size:
        return
    along, strides, dtype = axis or 0, out.strides, out.dtype
    order = None if out.ndim == 1 or out.flags.c_contiguous else sorted(range(out.ndim), key=lambda dim: -strides[dim])
    whole = out.transpose(order) if order else out
    rows = math.prod(whole.shape[: order.index(along) if order else along])
    pitch, inner = out.nbytes // rows, out.size // rows // out.shape[along]
    tile = min(rows, max(TILE_BYTES // pitch, 1 if pitch > 512 * len(pieces) else 32))
    widest = MAX_TILE_BYTES // (tile * dtype.itemsize) if whole.flags.c_contiguous else 0
    matrices, placements, stop = [], list[int](), 0
    for piece in [piece for piece in pieces if piece.size]:
        columns, moved = piece.size // rows, piece.transpose(order) if order else piece
        start, stop = stop, stop + columns
        if columns <= widest and moved.dtype == dtype and moved.flags.c_contiguous:  # a view would only cost time
            matrices.append(moved)
            placements += Placement(start, columns, columns * dtype.itemsize, dtype.itemsize)
        elif columns <= widest and (matrix := _as_matrix(moved, rows, dtype)) is not None:
            matrices.append(matrix)
            placements += Placement(start, columns, *matrix.strides)
        else:
            target = out[(*[slice(None)] * along, slice(start // inner, stop // inner))]
            ops.copyto(target.reshape(piece.shape), piece, "unsafe")
    if count := len(matrices):
        views = whole.reshape(rows, -1), planning.constant(np.array(placements, INDEX).reshape(count, -1)), *matrices
        grain = 8 * PASS_GRAIN * count // (tile * pitch)
        arrays.move("concatenate", "join", -(-rows // tile) * count, grain, views, Join(tile))


def _join(op: str, pieces: list[Any], axis: Any, out: Any, dtype: Any = None, casting: Any = "same_kind") -> Any:
    """Join the pieces, and cast each straight to the dtype of `out`."""
    if out is not None and dtype is not None:
        raise TypeError(f"{op}: give out or dtype, not both")
    dtype = out.dtype if isinstance(out, np.ndarray | MetaArray) else dtype
    return ops._join(op, pieces, axis, dtype, casting, out=out)


def concatenate(op: str, given: Any, axis: Any, out: Any, *, dtype: Any, casting: Any) -> Any:
    pieces = _pieces(op, given)
    if axis is None and any(each.__class__ in (int, float, complex) for each in given):
        raise NoKernel("concatenate: no kernel takes Python numbers, which promote weakly")
    return _join(op, pieces, axis, out, dtype, casting)


# For each op, the index that gives a piece of 0, 1, ... dimensions the axes that it lacks, and the axis to join along.
_FAMILY: dict[str, tuple[list[Any], int]] = {
    "hstack": ([None], 1),
    "vstack": ([(None, None), None], 0),
    "dstack": ([(None, None, None), (None, ..., None), (..., None)], 2),
    "column_stack": ([(None, None), (..., None)], 1),
}


def _padded(op: str, pieces: list[Any], axis: Any) -> tuple[list[Any], int]:
    """Return the pieces with the axes that an op of the stack family adds, and the axis to join them along."""
    if op != "stack":
        padding, axis = _FAMILY[op]
        pieces = [each[padding[each.ndim]] if each.ndim < len(padding) else each for each in pieces]
        return pieces, min(axis, pieces[0].ndim - 1)
    if len(shapes := {each.shape for each in pieces}) > 1:
        raise ValueError(f"stack: all input arrays must have the same shape, not {sorted(shapes)[:2]}")
    axis = arrays.axis(op, axis, pieces[0].ndim + 1)
    index = (*[slice(None)] * axis, None, ...)
    return [each[index] for each in pieces], axis


def stack(op: str, given: Any, axis: Any = None, out: Any = None, **keywords: Any) -> Any:
    return _join(op, *_padded(op, _pieces(op, given), axis), out, **keywords)


def aten_stack(op: str, tensors: Any, dim: Any = None, *, out: Any) -> Any:
    return _join(op, *_padded(op, _pieces(op, tensors), dim), out)


def aten_cat(op: str, tensors: Any, dim: Any, *, out: Any) -> Any:
    """Join as ATen does: a piece of shape (0,) fits any others, and counts for the dtype alone."""
    pieces = _pieces(op, tensors)
    shaped = [each for each in pieces if each.shape != (0,)]
    dtype = _joint_dtype(op, pieces, None, "same_kind") if out is None else None
    return _join(op, shaped or pieces, arguments.integer(op, "dim", dim) if shaped else 0, out, dtype)
