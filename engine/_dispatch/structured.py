"""Make the Python function of an op that is not elementwise, from its meta and impl or from its composite.

The functional, `out=`, in-place and meta calls differ only in where the outputs come from, so every check runs in
all of them, and before anything is written. The function runs on placeholders, or on the arrays where it has no plan.
"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from engine._core import planning
from engine._core.arguments import as_array, is_writeable, need_values
from engine._core.meta_array import MetaArray, from_layout, holds_meta
from engine._core.registry import ops
from engine._core.schema import KEYWORD, POSITIONAL, OpSpec, Overload


class Output(NamedTuple):
    """Describe one output of a structured op, as its meta declares it."""

    shape: Any  # None if it depends on values; the impl then gets no outputs, and returns a tuple of new ones
    dtype: np.dtype[Any]
    contiguous: bool = False  # the impl needs a new array's layout and alignment, so another `out` gets a copy
    order: tuple[int, ...] | None = None  # a new array's axes from the outermost in memory on; C order by default
    staged: bool = False  # the impl may refuse the values that it finds, so `out` is written only after it

    def new(self) -> Any:
        return planning.empty(self.shape, self.dtype, self.order)

    def new_meta(self) -> MetaArray:
        order = range(len(self.shape)) if self.order is None else self.order
        made = from_layout([self.shape[axis] for axis in order], self.dtype)
        return made.transpose([order.index(axis) for axis in range(len(self.shape))])

    def is_laid_out(self, array: np.ndarray) -> bool:
        return array.transpose(self.order).flags.carray if self.order else array.flags.carray


def memory_order(shape: tuple[int, ...], strides: tuple[int, ...]) -> tuple[int, ...] | None:
    """Return the axes in their order in memory, the outermost first, or None for C order."""
    steps = [abs(stride) for length, stride in zip(shape, strides, strict=True) if length > 1]
    if 0 in steps or steps == sorted(steps, reverse=True):
        return None
    return tuple(sorted(range(len(shape)), key=lambda axis: -abs(strides[axis])))


class Declaration(NamedTuple):
    """Hold what a meta returns: the outputs, and the arguments for the call `impl(*outputs, *arguments)`."""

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
            raise TypeError(f"{name}: out must be an ndarray, not {array.__class__.__name__}")
        if not is_writeable(array):
            raise ValueError(f"{name}: output array is read-only")
        if array.shape != output.shape:
            raise ValueError(f"{name}: out has shape {array.shape}, but the result has shape {output.shape}")
        if not np.can_cast(output.dtype, array.dtype, casting):
            raise TypeError(f"{name}: cannot cast the result from {output.dtype} to the output's {array.dtype}")
    return given


def deliver(name: str, results: tuple[Any, ...], out: Any, casting: Any = "same_kind") -> tuple[Any, ...]:
    """Copy each result into its array in `out`, if it has one, and return the arrays that now hold the results."""
    given = given_outputs(name, out, [Output(result.shape, result.dtype) for result in results], casting)
    for array, result in zip(given, results, strict=True):
        if array is not None:
            ops.copyto(as_array(array), result, casting)
    return tuple([result if array is None else array for array, result in zip(given, results, strict=True)])


def _can_fill(array: Any, output: Output, others: list[Any]) -> bool:
    return (
        array is not None
        and array.dtype == output.dtype
        and not output.staged
        and (not output.contiguous or output.is_laid_out(array))
        and not planning.may_overlap_itself(array)
        and not any(planning.may_overlap(array, other) for other in others)
    )


def _fill_given(name: str, impl: Callable[..., None], declaration: Declaration, out: Any) -> list[Any]:
    outputs, arguments, casting, _ = declaration
    given = given_outputs(name, out, outputs, casting)
    if holds_meta((arguments, given)):
        return [output.new_meta() if x is None else x for x, output in zip(given, outputs, strict=True)]
    inputs = list(_arrays_in(arguments))
    targets = [None if array is None else as_array(array) for array in given]
    made: list[Any] = []
    for target, output in zip(targets, outputs, strict=True):
        made.append(target if _can_fill(target, output, inputs + made) else output.new())
    impl(*made, *arguments)
    for index, target in enumerate(targets):
        if target is None:
            given[index] = made[index] if made[index].ndim else made[index][()]
        elif target is not made[index]:
            ops.copyto(target, made[index], casting)
    return given


def _sized_by_values(name: str, impl: Callable[..., Any], declaration: Declaration, out: Any) -> list[Any]:
    """Run an impl that allocates its outputs itself, and returns them as a tuple."""
    outputs, arguments, casting, _ = declaration
    need_values(name, *arguments, *(out if type(out) is tuple else [out]))
    results = impl(*arguments)
    if out is not None:
        results = planning.call(deliver, name, results, out, casting)
    return [results[index] for index in range(len(outputs))]


def _with_name(function: Callable[..., Any], spec: OpSpec, overload: Overload) -> Callable[..., Any]:
    """Give the op's name to a function whose first parameter is `op`, so that one function serves several ops."""
    wants_name = next(iter(inspect.signature(function).parameters), "") == "op" != overload.parameters[0].name
    return functools.partial(function, spec.short_name) if wants_name else function


def _structured(spec: OpSpec, overload: Overload) -> Callable[..., Any]:
    """Return the op's function. The meta gets the parameters in their order, but `out` only if it names it."""
    name, meta, impl = spec.short_name, _with_name(spec.function("meta"), spec, overload), spec.function("impl")
    place = [parameter.name for parameter in overload.parameters].index("out")
    sees_out = "out" in inspect.signature(meta).parameters

    def call(*values: Any) -> Any:
        out = None if values[place] is ... else values[place]  # `out=...` asks for arrays, even 0-d ones
        declaration = meta(*values) if sees_out else meta(*values[:place], *values[place + 1 :])
        outputs, arguments, _, pack = declaration
        if outputs and outputs[0].shape is None:
            results = _sized_by_values(name, impl, declaration, out)
        elif out is not None or holds_meta(arguments):
            results = _fill_given(name, impl, declaration, out)
        else:
            results = [output.new() for output in outputs]
            impl(*results, *arguments)
            results = [result if result.ndim or values[place] is ... else result[()] for result in results]
        if pack:
            return pack(*results)
        return results[0] if len(results) == 1 else tuple(results)

    return call


def _composite(spec: OpSpec, overload: Overload) -> Callable[..., Any]:
    """Return the op's function. The composite gets each parameter as the signature has it: by position or keyword."""
    function = _with_name(spec.function("composite"), spec, overload)
    names = [parameter.name for parameter in overload.parameters if parameter.kind == KEYWORD]
    count = sum(parameter.takes_position for parameter in overload.parameters)
    if not names:
        return function
    return lambda *values, **more: function(*values[:count], **dict(zip(names, values[count:], strict=True)), **more)


def _forwarding(overload: Overload, functional: Any) -> Callable[..., Any]:
    """Return a function that hands its first value to `functional` by position, and the others by name."""
    names = [parameter.name for parameter in overload.parameters[1:]]
    by_position = [each.name for each in functional._overload.parameters[1:] if each.kind == POSITIONAL]

    def call(first: Any, *values: Any) -> Any:
        named = dict(zip(names, values, strict=True)) | ({"out": first} if overload.inplace else {})
        return functional(first, *[named.pop(name) for name in by_position], **named)

    return call


def function_of(spec: OpSpec, overload: Overload, functional: Any) -> Callable[..., Any]:
    """Return the function that takes a value for each of the overload's parameters, in order."""
    if functional is not None:
        return _forwarding(overload, functional)
    return _structured(spec, overload) if spec.kind == "structured" else _composite(spec, overload)
