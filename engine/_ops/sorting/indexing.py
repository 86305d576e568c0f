"""Moving data by index. All of these are one kernel, a gather over the shape of the output."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.arguments import NoKernel
from engine._dispatch.structured import Declaration, Output
from engine._ops.sorting import arrays, drivers
from engine._ops.sorting.arrays import INDEX

MODES = ("raise", "wrap", "clip")
_RAISE = 0


def _check(op: str, indices: np.ndarray, axis: int, n: int, negative: bool) -> None:
    distinct = indices[(*(slice(None if stride else 1) for stride in indices.strides), ...)].ravel("K")
    if not drivers.in_range(op, distinct, -n if negative else 0, n - 1):
        low, high, *_ = drivers.spans(op, distinct)
        raise IndexError(f"{op}: index {high if high >= n else low} is out of bounds for axis {axis} with size {n}")


def _indices(op: str, value: Any, error: type[Exception] = TypeError) -> Any:
    indices = arguments.array(op, value)
    if indices.dtype.kind not in "iu":
        raise error(f"{op}: the indices must be integers, not {indices.dtype}")
    return indices


def _declare_take(op: str, a: Any, indices: Any, axis: int, mode: int, negative: bool = True) -> Declaration:
    output = Output((*a.shape[:axis], *indices.shape, *a.shape[axis + 1 :]), a.dtype, contiguous=True)
    if len(output.shape) > 64:
        raise ValueError(f"{op}: the result would have {len(output.shape)} dimensions, and 64 is the most")
    if not a.shape[axis] and all(output.shape):
        raise IndexError(f"{op}: cannot do a non-empty take from an empty axis")
    return Declaration([output], (op, a, indices, axis, mode, negative), "unsafe")


def take_meta(a: Any, indices: Any, axis: Any, mode: Any) -> Declaration:
    a, indices = arguments.array("take", a), _indices("take", indices, NoKernel)
    if not isinstance(mode, str) or mode not in MODES:
        raise NoKernel(f"take: mode must be one of {MODES}, not {mode!r}")
    a = arrays.flat(a) if axis is None or not a.ndim else a
    return _declare_take(
        "take", a, indices, 0 if axis is None else arrays.axis("take", axis, a.ndim), MODES.index(mode)
    )


def aten_take_meta(a: Any, index: Any) -> Declaration:
    return _declare_take("take", arrays.flat(arguments.array("take", a)), _indices("take", index), 0, _RAISE)


def _axis_and_index(op: str, x: Any, dim: Any, index: Any, axis: Any) -> tuple[Any, int, Any]:
    x, axis = arguments.array(op, x), arguments.either(op, None, dim=dim, axis=axis)
    if axis is None or index is None:
        raise TypeError(f"{op}: it needs both dim and index")
    return x, arrays.axis(op, axis, max(x.ndim, 1)), _indices(op, index)


def index_select_meta(x: Any, dim: Any, index: Any, axis: Any) -> Declaration:
    x, axis, index = _axis_and_index("index_select", x, dim, index, axis)
    if index.ndim > 1 or (not x.ndim and index.size != 1):
        raise ValueError(f"index_select: an index of shape {index.shape} does not fit shape {x.shape}")
    if not x.ndim:
        return _declare_take("index_select", x.reshape(1), index.reshape(()), 0, _RAISE, negative=False)
    return _declare_take("index_select", x, index.reshape(-1), axis, _RAISE, negative=False)


def take(out: np.ndarray, op: str, a: np.ndarray, indices: np.ndarray, axis: int, mode: int, negative: bool) -> None:
    indices = arrays.dense_as(indices, INDEX)
    if mode == _RAISE and 0 not in a.shape[:axis]:
        _check(op, indices, axis, a.shape[axis], negative)
    drivers.fill_taken(op, out, a, indices, axis, mode)


def _declare_along(op: str, a: Any, indices: Any, axis: Any) -> Declaration:
    axis = arrays.axis(op, axis, a.ndim)
    if a.ndim != indices.ndim:
        raise ValueError(f"{op}: the array has {a.ndim} dimensions, but the indices have {indices.ndim}")
    shape = list(indices.shape)
    for dim, length in enumerate(a.shape):
        if dim != axis and length != 1:
            if shape[dim] not in (1, length):
                raise IndexError(f"{op}: shapes {a.shape} and {indices.shape} do not broadcast apart from axis {axis}")
            shape[dim] = length
    return Declaration([Output(tuple(shape), a.dtype, contiguous=True)], (op, a, indices, axis, True))


def take_along_axis_meta(a: Any, indices: Any, axis: Any) -> Declaration:
    op = "take_along_axis"
    a, indices = arguments.array(op, a), _indices(op, indices, IndexError)
    return _declare_along(op, arrays.flat(a), indices, 0) if axis is None else _declare_along(op, a, indices, axis)


def take_along_dim_meta(a: Any, indices: Any, dim: Any) -> Declaration:
    op = "take_along_dim"
    a, indices = arguments.array(op, a), _indices(op, indices)
    return (
        _declare_along(op, arrays.flat(a), arrays.flat(indices), 0)
        if dim is None
        else _declare_along(op, a, indices, dim)
    )


def gather_meta(x: Any, dim: Any, index: Any, sparse_grad: Any, axis: Any) -> Declaration:
    x, axis, index = _axis_and_index("gather", x, dim, index, axis)
    output = Output(index.shape, x.dtype, contiguous=True)
    x, index = (each if each.ndim else each.reshape(1) for each in (x, index))
    too_long = any(dim != axis and index.shape[dim] > x.shape[dim] for dim in range(min(x.ndim, index.ndim)))
    if index.size and (x.ndim != index.ndim or too_long):
        raise ValueError(f"gather: an index of shape {index.shape} does not fit shape {x.shape} apart from axis {axis}")
    return Declaration([output], ("gather", x, index, axis, False))


def take_along(out: np.ndarray, op: str, a: np.ndarray, indices: np.ndarray, axis: int, negative: bool) -> None:
    if out.size:
        indices = indices if indices.dtype == INDEX else arrays.dense_as(indices, INDEX)
        _check(op, indices, axis, a.shape[axis], negative)
        drivers.fill_along(op, out if out.ndim else out[None], a, indices, axis)
