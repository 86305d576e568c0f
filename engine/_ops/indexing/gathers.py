"""Move data by index. All of these ops are one kernel, a gather over the shape of the output."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._dispatch.structured import Declaration, Output
from engine._generated.indexing_parameters import CLIP, RAISE, WRAP, Bounds, Gather, Step
from engine._ops.shape import arrays
from engine._ops.shape.arrays import INDEX, PASS_GRAIN

MODES = {"raise": RAISE, "wrap": WRAP, "clip": CLIP}
GRAIN_BYTES = 2**19  # the least that a thread gathers, with 32 bytes more for each lookup


def find_strays(op: str, indices: np.ndarray, low: int, high: int) -> Any:
    """Return a status that is true if one of the int64 indices is not from `low` to `high`."""
    if not indices.flags.forc:
        indices = arguments.contiguous(indices[(*(slice(None if step else 1) for step in indices.strides), ...)], INDEX)
    return arrays.move(op, "check_indices", indices.size, 4 * PASS_GRAIN, [indices], Bounds(low, high))


def _refuse(op: str, indices: np.ndarray, axis: int, n: int) -> None:
    stray = indices.max() if indices.max() >= n else indices.min()
    raise IndexError(f"{op}: index {stray} is out of bounds for axis {axis} with size {n}")


def _check(op: str, indices: np.ndarray, axis: int, n: int, negative: bool) -> None:
    planning.call_if(find_strays(op, indices, -n if negative else 0, n - 1), _refuse, op, indices, axis, n)


def _gather(op: str, out: np.ndarray, a: Any, indices: Any, axis: int, mode: int, steps: list[Step]) -> None:
    """Gather along `steps`, which walk the contiguous `out`. Neighbours that make one step or one piece are merged."""
    width, items, merged = a.itemsize, out.size, list[Step]()
    for step in [step for step in reversed(steps) if step.length != 1]:
        if not merged and step.source == width and not step.indices and step.length < items:
            width, items = width * step.length, items // step.length
        elif merged and step[1:] == (merged[-1].length * merged[-1].source, merged[-1].length * merged[-1].indices):
            merged[-1] = merged[-1]._replace(length=merged[-1].length * step.length)
        else:
            merged.append(step)
    parameters = Gather(width, mode, a.shape[axis], a.strides[axis], len(merged) or 1, merged or [Step(1, 0, 0)])
    arrays.move(op, "gather", items, GRAIN_BYTES // (width + 32), (out, a, indices), parameters)


def fill_along(op: str, out: np.ndarray, a: np.ndarray, indices: np.ndarray, axis: int) -> None:
    """Do `take_along_axis` into a contiguous `out`, for int64 indices that are known to be in range."""
    sources = [step * (dim != axis and n != 1) for dim, (n, step) in enumerate(zip(a.shape, a.strides, strict=True))]
    steps = [step * (n != 1) for n, step in zip(indices.shape, indices.strides, strict=True)]
    if out.size:
        _gather(op, out, a, indices, axis, RAISE, list(map(Step, out.shape, sources, steps)))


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


def take_meta(a: Any, indices: Any, axis: Any = None, mode: Any = "raise") -> Declaration:
    a, indices = arguments.array("take", a), _indices("take", indices, NoKernel)
    if not isinstance(mode, str) or mode not in MODES:
        raise NoKernel(f"take: mode must be one of {tuple(MODES)}, not {mode!r}")
    a = arrays.reshaped(a) if axis is None or not a.ndim else a
    return _declare_take("take", a, indices, 0 if axis is None else arrays.axis("take", axis, a.ndim), MODES[mode])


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
        return _declare_take("index_select", x.reshape(1), index.reshape(()), 0, RAISE, negative=False)
    return _declare_take("index_select", x, index.reshape(-1), axis, RAISE, negative=False)


def take(out: np.ndarray, op: str, a: np.ndarray, indices: np.ndarray, axis: int, mode: int, negative: bool) -> None:
    indices = arguments.contiguous(indices, INDEX)
    if mode == RAISE and 0 not in a.shape[:axis]:
        _check(op, indices, axis, a.shape[axis], negative)
    if out.size:
        steps = [Step(n, stride, 0) for n, stride in zip(a.shape, a.strides, strict=True)]
        _gather(op, out, a, indices, axis, mode, [*steps[:axis], Step(indices.size, 0, 8), *steps[axis + 1 :]])


def take_along_axis_meta(op: str, a: Any, indices: Any, axis: Any) -> Declaration:
    a, indices = arguments.array(op, a), _indices(op, indices, IndexError)
    a, axis = (arrays.reshaped(a), 0) if axis is None else (a, arrays.axis(op, axis, a.ndim))
    if a.ndim != indices.ndim:
        raise ValueError(f"{op}: the array has {a.ndim} dimensions, but the indices have {indices.ndim}")
    shape = list(indices.shape)
    for dim, length in enumerate(a.shape):
        if dim != axis and length != 1:
            if shape[dim] not in (1, length):
                raise IndexError(f"{op}: shapes {a.shape} and {indices.shape} do not broadcast apart from axis {axis}")
            shape[dim] = length
    return Declaration([Output(tuple(shape), a.dtype, contiguous=True)], (op, a, indices, axis, True))


def take_along_dim_meta(op: str, x: Any, indices: Any, dim: Any, axis: Any) -> Declaration:
    indices, axis = _indices(op, indices), arguments.either(op, None, dim=dim, axis=axis)
    return take_along_axis_meta(op, x, arrays.reshaped(indices) if axis is None else indices, axis)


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
        indices = indices if indices.dtype == INDEX else arguments.contiguous(indices, INDEX)
        _check(op, indices, axis, a.shape[axis], negative)
        fill_along(op, out if out.ndim else out[None], a, indices, axis)
