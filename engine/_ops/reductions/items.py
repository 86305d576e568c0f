"""What every reduction starts from: an array, the axes to reduce, and which of its items count."""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from engine._core import arguments, dtypes, promotion
from engine._core.arguments import NoKernel, given
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._dispatch.reduction import ReductionPlan
from engine._dispatch.structured import Output, memory_order

BOOL, INTP, FLOAT64, COMPLEX128 = map(np.dtype, (bool, np.intp, np.float64, np.complex128))


@functools.cache
def recipe(kernel: str, item: np.dtype[Any], *results: np.dtype[Any] | None, cost: int = 1) -> ReductionPlan:
    return ReductionPlan(kernel, item, results, 0, cost)


def is_inexact(dtype: np.dtype[Any]) -> bool:
    return promotion.category(dtype) >= promotion.FLOAT


def floating(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype if is_inexact(dtype) else FLOAT64


def real_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype(f"f{dtype.itemsize // 2}") if dtype.kind == "c" else dtype


@functools.cache
def computed_as(dtype: np.dtype[Any]) -> str:
    """The dtype in a kernel's name: reduced floats use the kernels of float32."""
    return "float32" if is_inexact(dtype) and dtype.itemsize == 2 else dtype.name


def requested_dtype(name: str, dtype: Any, source: np.dtype[Any]) -> np.dtype[Any]:
    """`dtype=`, which items of dtype `source` are cast to."""
    found = arguments.as_dtype(dtype)
    if not (dtypes.has_casts(found) and found.isnative):
        raise NoKernel(f"{name}: no kernel computes in {found}")
    if source.kind == "c" and found.kind not in "cb":
        arguments.warn("Casting complex values to real discards the imaginary part", np.exceptions.ComplexWarning)
    return found


def plain_dtype(source: np.dtype[Any], dtype: Any) -> np.dtype[Any] | None:
    """As `requested_dtype`, but None where that would raise or warn."""
    try:
        return None if source.kind == "c" else requested_dtype("", dtype, source)
    except TypeError:
        return None


def out_dtype(name: str, out: Any) -> np.dtype[Any] | None:
    """The dtype of `out=`, for the ops in which it has a say in the dtype that is computed in."""
    out = out[0] if type(out) is tuple and len(out) == 1 else out
    if not isinstance(out, np.ndarray | MetaArray):
        return None
    return arguments.native(arguments.array(name, out).dtype)


def _mask(name: str, where: Any, shape: tuple[int, ...]) -> Any:
    if given(where, True) is True:
        return None
    mask = arguments.array(name, where) if isinstance(where, np.ndarray | MetaArray) else np.asarray(where, bool)
    if mask.dtype != bool:
        raise TypeError(f"{name}: where must hold bools, not {mask.dtype}")
    check_broadcast(name, "where", mask.shape, shape)
    return mask


def check_broadcast(name: str, what: str, small: tuple[int, ...], shape: tuple[int, ...]) -> None:
    if len(small) > len(shape) or any(m not in (1, n) for m, n in zip(small[::-1], shape[::-1], strict=False)):
        raise ValueError(f"{name}: {what} has shape {small}, which does not broadcast to {shape}")


class Items(NamedTuple):
    name: str  # of the op
    array: Any
    axes: tuple[int, ...]
    keepdims: bool
    mask: Any = None
    skip_nan: bool = False

    @classmethod
    def of(cls, name: str, a: Any, axis: Any, keepdims: Any, where: Any = True, skip_nan: bool = False) -> Items:
        array = arguments.array(name, a)
        if array.ndim == 0 and isinstance(axis, int | np.integer) and axis in (0, -1):  # NumPy allows it
            axis = None
        axes, mask = arguments.axes(name, axis, array.ndim), _mask(name, where, array.shape)
        return cls(name, array, axes, bool(given(keepdims)), mask, skip_nan and is_inexact(array.dtype))

    @property
    def dtype(self) -> np.dtype[Any]:
        return arguments.native(self.array.dtype)

    @property
    def length(self) -> int:
        """How many items, skipped ones included, go into each result."""
        return math.prod([self.array.shape[axis] for axis in self.axes])

    def output(self, dtype: np.dtype[Any]) -> Output:
        """A result, laid out in the order of the array."""
        shown = [axis for axis in range(self.array.ndim) if self.keepdims or axis not in self.axes]
        shape = tuple([1 if axis in self.axes else self.array.shape[axis] for axis in shown])
        order = memory_order(shape, tuple([self.array.strides[axis] for axis in shown])) if len(shape) > 1 else None
        return Output(shape, dtype, order=order)

    def scratch(self, dtype: np.dtype[Any]) -> np.ndarray:
        """An array of the result's shape, for a value on the way to it."""
        return self.output(dtype).new()

    def apply(self, how: ReductionPlan, outputs: list[np.ndarray], op: Any = None, *inputs: Any) -> bool:
        """Reduce the array or, with `op`, what that makes of `inputs`. Whether some result had too few items."""
        return how.run(self.name, self.array.shape, self.axes, outputs, inputs or (self.array,), op)

    def reduce(self, how: ReductionPlan, outputs: list[np.ndarray], filler: Any = None) -> bool:
        """As `apply`, with `filler` in the place of the items that do not count."""
        if self.skip_nan:
            return self.apply(how, outputs, ops._fill_skipped, self.array, filler, self.selected)
        if self.mask is not None:
            return self.apply(how, outputs, ops.where, self.mask, self.array, filler)
        return self.apply(how, outputs)

    @property
    def selected(self) -> Any:
        return True if self.mask is None else self.mask

    def counts(self) -> Any:
        """How many items count towards each result."""
        if not self.length or (self.mask is None and not self.skip_nan):
            return np.intp(self.length)
        found, how = self.scratch(INTP), recipe("count bool", BOOL, INTP)
        if self.skip_nan:
            self.apply(how, [found], ops._counts, self.array, self.selected, True)
        else:
            self.apply(how, [found], None, self.mask)
        return found
