"""Structured ops in Python: a meta that checks and declares, and an impl that fills.

The functional, `out=`, in-place and meta calls differ only in where the outputs come from, so every check runs in
all of them, and before anything is written.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from engine._core import allocator, meta_array, overlap
from engine._core.arguments import is_writeable
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._dispatch import describe


class Output(NamedTuple):
    """What a meta declares of one output."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    dense: bool = False  # the impl needs a new array's layout and alignment, so another `out` is filled through a copy
    order: tuple[int, ...] | None = None  # a new array's axes from the outermost in memory on; C order by default

    def new(self, empty: Callable[..., Any]) -> Any:
        if self.order is None:
            return empty(self.shape, self.dtype)
        made = empty(tuple(self.shape[axis] for axis in self.order), self.dtype)
        return made.transpose([self.order.index(axis) for axis in range(len(self.shape))])

    def is_laid_out(self, array: np.ndarray) -> bool:
        return array.transpose(self.order).flags.carray if self.order else array.flags.carray


def memory_order(shape: tuple[int, ...], strides: tuple[int, ...]) -> tuple[int, ...] | None:
    """The axes from the outermost in memory on, or None for C order."""
    steps = [abs(stride) for length, stride in zip(shape, strides, strict=True) if length > 1]
    if 0 in steps or steps == sorted(steps, reverse=True):
        return None
    return tuple(sorted(range(len(shape)), key=lambda axis: -abs(strides[axis])))


class Declaration(NamedTuple):
    """A meta's answer. The impl is called as `impl(*outputs, *arguments)`."""

    outputs: list[Output]
    arguments: tuple[Any, ...]
    casting: Any = "same_kind"  # the rule for casting a result to `out`
    pack: Callable[..., Any] | None = None  # makes the op's result from the outputs, as a named tuple does


def _arrays_in(values: Any) -> Iterator[Any]:
    for value in values:
        if isinstance(value, np.ndarray):
            yield value
        elif isinstance(value, (list, tuple, dict)):
            yield from _arrays_in(value.values() if isinstance(value, dict) else value)


def given_outputs(name: str, out: Any, outputs: list[Output], casting: Any) -> list[Any]:
    given = [None] * len(outputs) if out is None else list(out) if isinstance(out, tuple) else [out]
    if len(given) != len(outputs):
        raise ValueError(f"{name}: out must have {len(outputs)} entries, one per output, not {len(given)}")
    for array, output in zip(given, outputs, strict=True):
        if array is None:
            continue
        if not isinstance(array, np.ndarray | MetaArray):
            raise TypeError(f"{name}: out must be an ndarray, not {type(array).__name__}")
        if not is_writeable(array):
            raise ValueError(f"{name}: output array is read-only")
        if array.shape != output.shape:
            raise ValueError(f"{name}: out has shape {array.shape}, but the result has shape {output.shape}")
        if not np.can_cast(output.dtype, array.dtype, casting):
            raise TypeError(f"{name}: cannot cast the result from {output.dtype} to the output's {array.dtype}")
    return given


def _can_fill(array: Any, output: Output, others: list[Any]) -> bool:
    return (
        array is not None
        and array.dtype == output.dtype
        and (not output.dense or output.is_laid_out(array))
        and not overlap.may_overlap_itself(array)
        and not any(overlap.may_overlap(array, other) for other in others)
    )


def _fill_given(name: str, impl: Callable[..., None], declaration: Declaration, out: Any) -> list[Any]:
    outputs, arguments, casting, _ = declaration
    given = given_outputs(name, out, outputs, casting)
    made: list[Any] = []
    if meta_array.holds_meta((arguments, given)):
        made += [output.new(meta_array.from_layout) for output in outputs]
    else:
        inputs = list(_arrays_in(arguments))
        for array, output in zip(given, outputs, strict=True):
            made.append(np.asarray(array) if _can_fill(array, output, inputs + made) else output.new(allocator.empty))
        impl(*made, *arguments)
        for index, array in enumerate(given):
            if array is None:
                made[index] = made[index] if made[index].ndim else made[index][()]
            elif not overlap.may_overlap(array, made[index]):
                ops.copyto(np.asarray(array), made[index], casting)
    return [new if array is None else array for array, new in zip(given, made, strict=True)]


def structured(
    name: str, meta: Callable[..., Declaration], impl: Callable[..., None], signature: inspect.Signature
) -> Callable[..., Any]:
    """The op's function. `meta` gets the parameters of `signature` in order: `out` only if it names it."""
    bind, sees_out = describe.binder(name, signature), "out" in inspect.signature(meta).parameters

    def call(*args: Any, **kwargs: Any) -> Any:
        bound = bind(*args, **kwargs)
        out = bound["out"] if sees_out else bound.pop("out")
        outputs, arguments, _, pack = declaration = meta(*bound.values())
        if out is not None or meta_array.holds_meta(arguments):
            results = _fill_given(name, impl, declaration, out)
        else:
            results = [output.new(allocator.empty) for output in outputs]
            impl(*results, *arguments)
            results = [result if result.ndim else result[()] for result in results]
        if pack:
            return pack(*results)
        return results[0] if len(results) == 1 else tuple(results)

    return call
