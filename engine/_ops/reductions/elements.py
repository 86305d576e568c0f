"""Describe what every reduction starts from: an array, the axes to reduce, and which of its elements count."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from engine._core import arguments, dtypes, planning
from engine._core.arguments import NoKernel, given
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._dispatch.reduction import SUSPECT, TOO_FEW_ELEMENTS, ReductionPlan
from engine._dispatch.structured import Output, memory_order
from engine._ops.reductions.plans import BOOL, FLOAT64, INTP, is_inexact, plan_for, reducer_of, wide_dtype

SAFE_SIZE = 2.0**-450  # squares that underflow are negligible beside the square of anything larger


def requested_dtype(name: str, dtype: Any, source: np.dtype[Any]) -> np.dtype[Any]:
    """Return `dtype=` as the dtype that elements of dtype `source` are cast to."""
    found = arguments.as_dtype(dtype)
    if not (dtypes.has_casts(found) and found.isnative):
        raise NoKernel(f"{name}: no kernel computes in {found}")
    if source.kind == "c" and found.kind not in "cb":
        arguments.warn(arguments.DISCARDS_IMAGINARY, np.exceptions.ComplexWarning)
    return found


def out_dtype(name: str, out: Any) -> np.dtype[Any] | None:
    """Return the dtype of `out=`, for the ops in which it has a say in the dtype that is computed in."""
    out = out[0] if type(out) is tuple and len(out) == 1 else out
    return arguments.native(arguments.array(name, out).dtype) if isinstance(out, np.ndarray | MetaArray) else None


def _mask(name: str, where: Any, shape: tuple[int, ...]) -> Any:
    if given(where, True) is True:
        return None
    mask = arguments.as_array(where)
    if mask.dtype != bool and isinstance(where, np.ndarray | MetaArray):
        raise TypeError(f"{name}: where must hold bools, not {mask.dtype}")
    arguments.check_broadcast(name, "where", mask.shape, shape)
    return mask if mask.dtype == bool else ops.astype(mask, BOOL)


class Elements(NamedTuple):
    name: str  # of the op
    array: Any
    axes: tuple[int, ...]
    keepdims: bool
    mask: Any = None
    reducer: str = ""  # its name in the schema
    skip_nan: bool = False
    centre: Any = None  # the mean of a variance, if it is known, or the initial value of a sum
    suspect: tuple[str, ...] = ()  # the flags that make a pass return SUSPECT, instead of being reported

    @classmethod
    def of(cls, name: str, a: Any, axis: Any, keepdims: Any, where: Any = True) -> Elements:
        array, reducer = arguments.array(name, a), reducer_of(name)
        if array.ndim == 0 and isinstance(axis, int | np.integer) and axis in (0, -1):  # NumPy allows it
            axis = None
        axes, mask = arguments.axes(name, axis, array.ndim), _mask(name, where, array.shape)
        skips = bool(reducer and reducer.skips_nan)
        chosen = reducer.like if skips and not is_inexact(array.dtype) else name
        return cls(name, array, axes, bool(given(keepdims)), mask, chosen, skips and chosen == name)

    @property
    def dtype(self) -> np.dtype[Any]:
        return arguments.native(self.array.dtype)

    @property
    def length(self) -> int:
        """Return how many elements, skipped ones included, go into each result."""
        return math.prod([self.array.shape[axis] for axis in self.axes])

    @property
    def selected(self) -> Any:
        return True if self.mask is None else self.mask

    def element_dtype(self, dtype: Any, out: Any) -> np.dtype[Any]:
        """Return the dtype that a fold computes in, by NumPy's rules."""
        if dtype is not None:
            return requested_dtype(self.name, dtype, self.dtype)
        if (target := out_dtype(self.name, out)) is not None:
            return np.promote_types(self.dtype, target)
        return reducer_of(self.reducer).element_dtype(self.dtype)

    def output(self, dtype: np.dtype[Any]) -> Output:
        """Declare a reduction's result, laid out in the order of the array."""
        shown = [axis for axis in range(self.array.ndim) if self.keepdims or axis not in self.axes]
        shape = tuple([1 if axis in self.axes else self.array.shape[axis] for axis in shown])
        order = memory_order(shape, tuple([self.array.strides[axis] for axis in shown])) if len(shape) > 1 else None
        return Output(shape, dtype, order=order)

    def full_output(self, dtype: np.dtype[Any]) -> Output:
        """Declare a result with the array's shape and order."""
        return self._replace(axes=()).output(dtype)

    def scratch(self, dtype: np.dtype[Any]) -> Any:
        """Return an array of the result's shape, for a value on the way to it."""
        return self.output(dtype).new()

    def apply(self, plan: ReductionPlan, outputs: list[Any], op: Any = None, *inputs: Any, **options: Any) -> Any:
        """Reduce the array or, with `op`, what that makes of `inputs`. Return the status of `ReductionPlan.run`."""
        inputs = inputs or (self.array,)
        return plan.run(self.name, self.array.shape, self.axes, outputs, inputs, op, suspect=self.suspect, **options)

    def reduce(self, plan: ReductionPlan, out: Any, filler: Any = None, parameter: float = 0) -> Any:
        """Reduce the array with `filler` in the place of the elements that do not count, and return the status."""
        if self.skip_nan and not plan.skips_nan:
            return self.apply(plan, [out], ops._fill_skipped, self.array, filler, self.selected, parameter=parameter)
        if self.mask is not None:
            return self.apply(plan, [out], ops.where, self.mask, self.array, filler, parameter=parameter)
        return self.apply(plan, [out], parameter=parameter)

    def counts(self) -> Any:
        """Return how many elements count towards each result."""
        if not self.length or (self.mask is None and not self.skip_nan):
            return np.intp(self.length)
        found = self.scratch(INTP)
        inputs = (ops._counts, self.array, self.selected, True) if self.skip_nan else (None, self.mask)
        self.apply(plan_for("count_nonzero", BOOL), [found], *inputs)
        return found

    def keep_in_range(
        self, compute: Callable[..., Any], out: Any, *args: Any, degree: int = 1, warning: str = ""
    ) -> None:
        """Run `compute(out, elements, *args)`, and again on scaled elements if its status is SUSPECT.

        Scaling the elements by s must scale the result by s**degree. `warning` is for results with too few elements.
        """
        suspect = reducer_of(self.reducer).suspect if is_inexact(out.dtype) else ()
        status = compute(out, self._replace(suspect=suspect), *args)
        planning.call_if(status, _conclude, status, self, compute, out, args, degree, warning)


def _parts(array: np.ndarray) -> tuple[np.ndarray, ...]:
    return (array.real, array.imag) if array.dtype.kind == "c" else (array,)


def _conclude(status: int, elements: Elements, compute: Any, out: Any, args: Any, degree: int, warning: str) -> None:
    if status & TOO_FEW_ELEMENTS:
        arguments.warn(warning)
    if not status & SUSPECT:
        return
    with np.errstate(all="ignore"):
        size = np.abs(out).astype(float)
        wrong = ~((size > SAFE_SIZE**degree) & (size < math.inf))
        if not wrong.any():
            return
        operands = {"array": elements.array} | ({} if elements.centre is None else {"centre": elements.centre})
        top: Any = 0.0
        for name, operand in operands.items():
            operands[name] = np.array(np.broadcast_to(operand, elements.array.shape), wide_dtype(operand.dtype))
            for part in _parts(operands[name]):
                counted = np.isfinite(part) & elements.selected
                top = np.maximum(top, np.max(np.abs(part), elements.axes, keepdims=True, initial=0, where=counted))
        exponents = np.frexp(top)[1]
        for part in [part for operand in operands.values() for part in _parts(operand)]:
            np.ldexp(part, -exponents, out=part)
    scaled, result = elements.scratch(wide_dtype(out.dtype)), np.empty_like(out)
    with np.errstate(under="ignore"):
        compute(scaled, elements._replace(**operands), *args)
    # A reduction along no axis scales the result back, so that an overflow is reported under the op's name.
    plan, exponents = plan_for("max", FLOAT64), degree * exponents.reshape(out.shape)
    for target, part in zip(_parts(result), _parts(scaled), strict=True):
        plan.run(elements.name, out.shape, (), [target], (part, exponents), ops.ldexp)
    np.copyto(out, result, where=wrong)
