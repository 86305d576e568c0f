"""Check the operands of products and factorisations. Each error names the op."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from engine._core import arguments, promotion
from engine._core.arguments import NoKernel
from engine._core.meta_array import from_layout
from engine._core.registry import ops
from engine._dispatch.structured import Output

Dtype = np.dtype[Any]
Shape = tuple[int, ...]

SINGLE, DOUBLE, COMPLEX_SINGLE, COMPLEX_DOUBLE, INT32 = map(np.dtype, ("f4", "f8", "c8", "c16", "i4"))
# LAPACK counts its workspace in 32 bits, and asks for up to five times the entries or 64 times the longer axis.
_MAX_ENTRIES, _MAX_LENGTH = 2**28, 2**24


def staged(shape: Shape, dtype: Dtype) -> Output:
    return Output(shape, dtype, contiguous=True, staged=True)


class TooLargeForLapack(NoKernel, ValueError):
    """Send a call to NumPy, whose own LAPACK has 64-bit sizes, if the op has a fallback."""


def check_size(op: str, rows: int, cols: int) -> None:
    if rows * cols > _MAX_ENTRIES or max(rows, cols) > _MAX_LENGTH:
        error = ValueError if max(rows, cols) >= 2**31 else TooLargeForLapack
        raise error(f"{op}: a matrix of shape {(rows, cols)} is too large for LAPACK's 32-bit sizes")


@functools.cache
def common_dtype(*operands: Any) -> Dtype:
    """Promote dtypes, and the types of Python scalars, to a dtype in native byte order."""
    return arguments.native(promotion._common_dtype(operands))


@functools.cache
def floating_dtype(op: str, *dtypes: Dtype) -> Dtype:
    """Promote as numpy.linalg does: to single precision if every operand has it, and else to double."""
    if any(dtype.char == "e" for dtype in dtypes):
        raise NoKernel(f"{op}: no kernel takes float16")
    single = all(dtype.char in "fF" for dtype in dtypes)
    if any(dtype.kind == "c" for dtype in dtypes):
        return COMPLEX_SINGLE if single else COMPLEX_DOUBLE
    return SINGLE if single else DOUBLE


def real_dtype(dtype: Dtype) -> Dtype:
    return {"F": SINGLE, "D": DOUBLE}.get(dtype.char, dtype)


def in_double(dtype: Dtype) -> Dtype:
    """Return the dtype that a factorisation computes in."""
    return COMPLEX_DOUBLE if dtype.kind == "c" else DOUBLE


def of_rank(op: str, name: str, value: Any, ndim: int) -> Any:
    array = arguments.array(op, value)
    if array.ndim != ndim:
        raise ValueError(f"{op}: {name} must be {ndim}-dimensional, but has shape {array.shape}")
    return array


def pair(op: str, a: Any, b: Any) -> tuple[Any, Any]:
    return arguments.array(op, a), arguments.array(op, b)


def numbers(op: str, value: Any) -> Any:
    """Return `value` as an array of one of NumPy's own dtypes that have kernels."""
    array = arguments.array(op, value)
    if array.dtype.kind not in "biufc":
        raise NoKernel(f"{op}: no kernel takes {array.dtype}")
    return array


def plain_axes(op: str, axis: Any, ndim: int) -> tuple[int, ...]:
    """Check None, an int or a sequence of ints as axes. NumPy's Python functions also take bools, ranges and more."""
    listed = axis if type(axis) in (tuple, list) else [axis]
    if not (axis is None or isinstance(axis, np.integer) or all(type(each) is int for each in listed)):
        raise NoKernel(f"{op}: no kernel takes {axis!r} as axis")
    return arguments.axes(op, axis, ndim)


def iteration_order(arrays: Sequence[Any]) -> tuple[int, ...]:
    """Return the axes of arrays of one rank from the outermost on, as NumPy's iterator orders them for a new result.

    An axis moves inwards past another only if every array that moves along both has the shorter stride on it.
    """
    steps = [[abs(stride) * (n != 1) for n, stride in zip(x.shape, x.strides, strict=True)] for x in arrays]
    order: list[int] = []  # from the innermost on
    for axis in reversed(range(arrays[0].ndim)):
        place = len(order)
        for at in reversed(range(len(order))):
            if votes := [each[axis] < each[order[at]] for each in steps if each[axis] and each[order[at]]]:
                if not all(votes):
                    break
                place = at
        order.insert(place, axis)
    return tuple(order[::-1])


def batch_order(a: Any, b: Any, core: int) -> tuple[int, ...]:
    """Return the order of a generalised ufunc's result: that of its factors, with the last `core` axes innermost."""
    ndim = max(a.ndim, b.ndim)
    batches = [
        from_layout(x.shape[:-core], x.dtype, x.strides[:-core])[(None,) * (ndim - x.ndim) + (...,)] for x in (a, b)
    ]
    return (*iteration_order(batches), *range(ndim - core, ndim))


def layout_like(array: Any) -> tuple[int, ...]:
    """Return the order of axes, from the outermost on, that `np.empty_like` gives."""
    for order in (range(array.ndim), range(array.ndim)[::-1]):
        if is_contiguous(array.transpose(order)):
            return tuple(order)
    return tuple(sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis])))


def is_contiguous(array: Any) -> bool:
    """Return `array.flags.c_contiguous`, for meta arrays too."""
    axes = zip(array.shape, array.strides, from_layout(array.shape, array.dtype).strides, strict=True)
    return not array.size or all(length == 1 or stride == packed for length, stride, packed in axes)


def matrices(op: str, value: Any) -> Any:
    array = arguments.array(op, value)
    if array.ndim < 2:
        raise LinAlgError(f"{op}: the array must be at least two-dimensional, but has shape {array.shape}")
    return array


def squares(op: str, value: Any) -> Any:
    array = matrices(op, value)
    if array.shape[-1] != array.shape[-2]:
        raise LinAlgError(f"{op}: the last 2 dimensions of the array must be square, but it has shape {array.shape}")
    return array


def solution_shape(op: str, a: Any, b: Any) -> Shape:
    if a.shape[-2] != b.shape[-2]:
        raise ValueError(f"{op}: a matrix of shape {a.shape} does not fit a right-hand side of shape {b.shape}")
    if b.shape[-1] >= 2**31:
        check_size(op, *b.shape[-2:])
    return (*arguments.broadcast_shapes(op, a.shape[:-2], b.shape[:-2]), a.shape[-1], b.shape[-1])


def transposed(array: Any) -> Any:
    """Return `array.mT`, for meta arrays too."""
    return array.transpose(*range(array.ndim - 2), -1, -2)


def adjoint(array: np.ndarray) -> np.ndarray:
    return ops.conjugate(array).mT if array.dtype.kind == "c" else array.mT
