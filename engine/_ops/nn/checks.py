"""Checks of arguments, and the dtypes that the ops compute in. Each error names the op."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engine._core import arguments, planning, promotion
from engine._core.arguments import is_writeable
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._dispatch import launch
from engine._dispatch.overrides import as_any_array

DType = np.dtype[Any]
Sizes = tuple[int, ...]

FLOAT32, FLOAT64, INT64 = np.dtype(np.float32), np.dtype(np.float64), np.dtype(np.int64)
WIDEST = 128  # bytes in a vector of the widest target, as in _kernels/nn/_items.pxd
LINE = 64  # bytes in a cache line
GRAIN = 1 << 15  # elements, or multiply-adds of a vector, that are worth a thread; see nn.Threads in the benchmarks
LONG_SUM = 512  # float32 sums of more terms in a row than this are made in float64
EXACT_IN_FLOAT32 = 1 << 24
# With kernels, strides and paddings below this, the kernels' products of two of them cannot overflow.
_LARGEST_SETTING = 2**31 - 1


def with_shape(value: Any) -> Any:
    """For a composite: anything with NumPy's `shape` and `dtype` stays as it is, as fusion's proxies must."""
    return value if isinstance(getattr(value, "dtype", None), np.dtype) else as_any_array(value)


def refuse_masked(op: str, name: str, value: Any) -> None:
    if type(value) is not np.ndarray and isinstance(value, np.ndarray) and np.ma.is_masked(value):
        raise TypeError(f"{op}: {name} has masked elements, which this op cannot leave out; fill them first")


def any_array(op: str, name: str, value: Any) -> Any:
    refuse_masked(op, name, value)
    return arguments.array(op, value)


def real_array(op: str, name: str, value: Any, shape: Sequence[int] | None = None) -> Any:
    array = any_array(op, name, value)
    if array.dtype.kind == "c":
        raise TypeError(f"{op}: {name} must be real, not {array.dtype}")
    if shape is not None and array.shape != tuple(shape):
        raise ValueError(f"{op}: {name} must have shape {tuple(shape)}, not {array.shape}")
    return array


def optional_array(op: str, name: str, value: Any, shape: Sequence[int]) -> Any:
    return None if value is None else real_array(op, name, value, shape)


def index_array(op: str, name: str, value: Any, shape: Sequence[int] | None = None) -> Any:
    array = real_array(op, name, value, shape)
    if array.dtype.kind not in "iu" and array.size:
        raise TypeError(f"{op}: {name} must hold integers, not {array.dtype}")
    return array


def updated_array(op: str, name: str, value: Any, shape: Sequence[int]) -> Any:
    """An argument that the op writes into."""
    if not isinstance(value, np.ndarray | MetaArray) or promotion.category(value.dtype) != promotion.FLOAT:
        raise TypeError(f"{op}: {name} is updated in place, so it must be an array of floats")
    if not is_writeable(value):
        raise ValueError(f"{op}: {name} is updated in place, but is read-only")
    return real_array(op, name, value, shape)


def in_range(op: str, name: str, indices: np.ndarray, stop: int, start: int = 0, but: int | None = None) -> np.ndarray:
    """The indices as aligned int64 in their own layout, once all are known to be in [start, stop) or equal `but`."""
    # Read as unsigned, a negative int64 is too large, so one pass clears the usual case.
    unsigned = indices.view(np.uint64) if indices.dtype == INT64 else None
    if indices.size and (unsigned is None or int(ops.max(unsigned)) >= stop):
        wrong = (indices < start) | (indices >= stop)
        outside = indices[wrong if but is None else wrong & (indices != but)]
        if outside.size:
            raise IndexError(f"{op}: {name} holds {outside[0]}, which is outside the range [{start}, {stop})")
    return indices if indices.dtype == INT64 and indices.flags.aligned else indices.astype(INT64)


def integers(op: str, name: str, value: Any, count: int, least: int = 1, most: int = _LARGEST_SETTING) -> Sizes:
    """`count` integers, from as many or from one for all."""
    if type(value) is int and least <= value <= most:
        return (value,) * count
    if type(value) is tuple and len(value) == count and all(type(n) is int and least <= n <= most for n in value):
        return value
    values = [arguments.integer(op, name, each) for each in listed(value)]
    if len(values) not in (1, count):
        raise ValueError(f"{op}: {name} must be one integer or {count}, not {len(values)}")
    if not all(least <= each <= most for each in values):
        bound = f"at least {least}" if min(values) < least else f"at most {most}"
        raise ValueError(f"{op}: {name} must be {bound}, but is {value}")
    return tuple(values * count if len(values) == 1 else values)


def extents(op: str, name: str, value: Any, count: int, least: int = 1) -> Sizes:
    return integers(op, name, value, count, least, 2**62)


def broadcasts(shape: Sizes, to: Sizes) -> bool:
    return len(shape) <= len(to) and all(n in (1, whole) for n, whole in zip(shape[::-1], to[::-1], strict=False))


def is_sequence(value: Any) -> bool:
    return isinstance(value, tuple | list | range) or (isinstance(value, np.ndarray) and value.ndim > 0)


def listed(value: Any) -> list[Any]:
    return list(value) if is_sequence(value) else [value]


def choice(op: str, name: str, value: Any, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{op}: {name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def numbered_choice(op: str, name: str, value: Any, choices: Sequence[str]) -> str:
    """ATen gives such a choice by its number."""
    if isinstance(value, str):
        return choice(op, name, value, choices)
    return choices[integers(op, name, value, 1, 0, len(choices) - 1)[0]]


def wanted(op: str, output_mask: Any) -> tuple[list[bool], Callable[..., tuple[Any, ...]]]:
    """Which of three gradients are wanted, and a `pack` that puts None in place of the others."""
    mask = [bool(each) for each in listed(output_mask)]
    if len(mask) != 3:
        raise ValueError(f"{op}: output_mask must have 3 entries, not {len(mask)}")

    def pack(*outputs: Any) -> tuple[Any, ...]:
        made = iter(outputs)
        return tuple(next(made) if each else None for each in mask)

    return mask, pack


def float_dtype(*arrays: Any) -> DType:
    """The common dtype of the arrays that are not None, and float64 if that is no float."""
    dtypes = {arguments.native(array.dtype) for array in arrays if array is not None}
    if len(dtypes) == 1 and (only := next(iter(dtypes))).kind == "f":
        return only
    return promotion._floating(list(dtypes))[0] if dtypes else FLOAT64


def compute_dtype(dtype: DType, wide: bool = False) -> DType:
    return FLOAT64 if wide or dtype.itemsize > (2 if dtype.kind in "iu" else 4) else FLOAT32


def dense(array: Any, dtype: DType) -> Any:
    """The array in C order, aligned and of `dtype`; a copy only if need be. None stays."""
    if array is None or (array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned):
        return array
    copy = planning.empty(array.shape, dtype)
    ops.copyto(copy, array, "unsafe")
    return copy


@functools.cache
def _kernel(name: str) -> int:
    return launch.kernel(*name.split("."))


def run(op: str, kernel: str, items: int, cost: int, *parts: Any, scratch: int = 0) -> None:
    """Run "module.kernel" on items that cost about `cost` elements each."""
    if items:
        launch.run(op, _kernel(kernel), items, GRAIN // max(cost, 1), *parts, scratch=scratch)


def ceiling(a: int, b: int) -> int:
    return -(-a // b)
