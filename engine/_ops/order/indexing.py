"""Moving data by index. All of these are one kernel, a gather over the shape of the output."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from engine import _tasks
from engine._ops import arguments
from engine._ops.order import rows
from engine._ops.order.rows import INDEX
from engine._python_op import NoKernel
from engine._structured import Declaration, Output

MODES = ("raise", "wrap", "clip")
_RAISE = 0
# Sizes in asv_bench/benchmarks/order.py times it: the least that a thread moves, with a cache line for each lookup.
GATHER_GRAIN_BYTES = 2**19


def _gather(op: str, out: Any, a: Any, indices: Any, axis: int, dims: Iterable[Any], mode: int = _RAISE) -> None:
    """`dims` has, for each axis of the dense `out`, its length and its strides in `a` and in the int64 indices."""
    if not out.size:
        return
    width, inner_first = a.itemsize, []
    for length, step, index_step in reversed([dim for dim in dims if dim[0] != 1]):
        if not inner_first and (step, index_step) == (width, 0) and length < out.nbytes // width:
            width *= length
        elif inner_first and (step, index_step) == (
            inner_first[-3] * inner_first[-2],
            inner_first[-3] * inner_first[-1],
        ):
            inner_first[-3] *= length
        else:
            inner_first += (length, step, index_step)
    inner_first = inner_first or [1, 0, 0]
    integers = (width, mode, a.shape[axis], a.strides[axis], len(inner_first) // 3, *inner_first)
    kernel, grain = _tasks.kernel("order_lookup", "gather"), GATHER_GRAIN_BYTES // (width + 64)
    _tasks.run(op, kernel, out.nbytes // width, grain, (out, a, indices), integers)


def fill_along(op: str, out: np.ndarray, a: np.ndarray, indices: np.ndarray, axis: int) -> None:
    """`take_along_axis` for int64 indices that are known to be in range."""
    steps = [0 if dim == axis or a.shape[dim] == 1 else stride for dim, stride in enumerate(a.strides)]
    index_steps = [0 if length == 1 else stride for length, stride in zip(indices.shape, indices.strides, strict=True)]
    _gather(op, out, a, indices, axis, zip(out.shape, steps, index_steps, strict=True))


def _checked(op: str, indices: np.ndarray, axis: int, n: int, negative: bool) -> np.ndarray:
    indices = indices if indices.dtype == INDEX else rows.dense_as(indices, INDEX)
    if indices.size:
        distinct = (
            indices[tuple(slice(None if stride else 1) for stride in indices.strides)]
            if 0 in indices.strides
            else indices
        )
        low, high, _ = rows.spans(op, distinct if distinct.ndim == 1 else distinct.ravel("K"))
        if high >= n or low < (-n if negative else 0):
            raise IndexError(f"{op}: index {high if high >= n else low} is out of bounds for axis {axis} with size {n}")
    return indices


def _indices(op: str, value: Any, error: type[Exception] = TypeError) -> Any:
    indices = arguments.array(op, value)
    if indices.dtype.kind not in "iu":
        raise error(f"{op}: the indices must be integers, not {indices.dtype}")
    return indices


def _declare_take(op: str, a: Any, indices: Any, axis: int, mode: int, negative: bool = True) -> Declaration:
    output = Output((*a.shape[:axis], *indices.shape, *a.shape[axis + 1 :]), a.dtype, dense=True)
    if len(output.shape) > 64:
        raise ValueError(f"{op}: the result would have {len(output.shape)} dimensions, and 64 is the most")
    if not a.shape[axis] and math.prod(output.shape):
        raise IndexError(f"{op}: cannot do a non-empty take from an empty axis")
    return Declaration([output], (op, a, indices, axis, mode, negative), "unsafe")


def take_meta(a: Any, indices: Any, axis: Any, mode: Any) -> Declaration:
    a, indices = arguments.array("take", a), _indices("take", indices, NoKernel)
    if not isinstance(mode, str) or mode not in MODES:
        raise NoKernel(f"take: mode must be one of {MODES}, not {mode!r}")
    a = rows.flat(a) if axis is None or not a.ndim else a
    return _declare_take(
        "take", a, indices, 0 if axis is None else arguments.axis("take", axis, a.ndim), MODES.index(mode)
    )


def aten_take_meta(a: Any, index: Any) -> Declaration:
    return _declare_take("take", rows.flat(arguments.array("take", a)), _indices("take", index), 0, _RAISE)


def _axis_and_index(op: str, x: Any, dim: Any, index: Any, axis: Any) -> tuple[Any, int, Any]:
    x, axis = arguments.array(op, x), arguments.either(op, None, dim=dim, axis=axis)
    if axis is None or index is None:
        raise TypeError(f"{op}: it needs both dim and index")
    return x, arguments.axis(op, axis, max(x.ndim, 1)), _indices(op, index)


def index_select_meta(x: Any, dim: Any, index: Any, axis: Any) -> Declaration:
    x, axis, index = _axis_and_index("index_select", x, dim, index, axis)
    if index.ndim > 1 or (not x.ndim and index.size != 1):
        raise ValueError(f"index_select: an index of shape {index.shape} does not fit shape {x.shape}")
    if not x.ndim:
        return _declare_take("index_select", x.reshape(1), index.reshape(()), 0, _RAISE, negative=False)
    return _declare_take("index_select", x, index.reshape(-1), axis, _RAISE, negative=False)


def take(out: np.ndarray, op: str, a: np.ndarray, indices: np.ndarray, axis: int, mode: int, negative: bool) -> None:
    indices = rows.flat(indices)
    if mode == _RAISE and 0 not in a.shape[:axis]:
        indices = _checked(op, indices, axis, a.shape[axis], negative)
    elif indices.dtype != INDEX:
        indices = rows.dense_as(indices, INDEX)
    dims = [(length, stride, 0) for length, stride in zip(a.shape, a.strides, strict=True)]
    dims[axis] = (len(indices), 0, indices.strides[0])
    _gather(op, out, a, indices, axis, dims, mode)


def _declare_along(op: str, a: Any, indices: Any, axis: Any) -> Declaration:
    axis = arguments.axis(op, axis, a.ndim)
    if a.ndim != indices.ndim:
        raise ValueError(f"{op}: the array has {a.ndim} dimensions, but the indices have {indices.ndim}")
    shape = list(indices.shape)
    for dim, length in enumerate(a.shape):
        if dim != axis and length != 1:
            if shape[dim] not in (1, length):
                raise IndexError(f"{op}: shapes {a.shape} and {indices.shape} do not broadcast apart from axis {axis}")
            shape[dim] = length
    return Declaration([Output(tuple(shape), a.dtype, dense=True)], (op, a, indices, axis, True))


def take_along_axis_meta(a: Any, indices: Any, axis: Any) -> Declaration:
    op = "take_along_axis"
    a, indices = arguments.array(op, a), _indices(op, indices, IndexError)
    return _declare_along(op, rows.flat(a), indices, 0) if axis is None else _declare_along(op, a, indices, axis)


def take_along_dim_meta(a: Any, indices: Any, dim: Any) -> Declaration:
    op = "take_along_dim"
    a, indices = arguments.array(op, a), _indices(op, indices)
    return (
        _declare_along(op, rows.flat(a), rows.flat(indices), 0) if dim is None else _declare_along(op, a, indices, dim)
    )


def gather_meta(x: Any, dim: Any, index: Any, sparse_grad: Any, axis: Any) -> Declaration:
    x, axis, index = _axis_and_index("gather", x, dim, index, axis)
    output = Output(index.shape, x.dtype, dense=True)
    x, index = (each if each.ndim else each.reshape(1) for each in (x, index))
    too_long = any(dim != axis and index.shape[dim] > x.shape[dim] for dim in range(min(x.ndim, index.ndim)))
    if index.size and (x.ndim != index.ndim or too_long):
        raise ValueError(f"gather: an index of shape {index.shape} does not fit shape {x.shape} apart from axis {axis}")
    return Declaration([output], ("gather", x, index, axis, False))


def take_along(out: np.ndarray, op: str, a: np.ndarray, indices: np.ndarray, axis: int, negative: bool) -> None:
    if out.size:
        fill_along(op, out if out.ndim else out[None], a, _checked(op, indices, axis, a.shape[axis], negative), axis)
