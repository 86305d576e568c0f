"""Check a call of einsum, declare its result as NumPy would lay it out, and align its operands for contracting.py."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine._core import arguments, planning, silence
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray, holds_meta
from engine._core.registry import ops
from engine._dispatch.structured import Output
from engine._ops.linalg import contracting, subscripts
from engine._ops.linalg.diagonals import diagonal
from engine._ops.linalg.operands import Dtype, is_contiguous, iteration_order, numbers
from engine._ops.linalg.subscripts import Labels

MAX_OPERANDS = 31  # NumPy 2 takes at least so many


def _aligned(array: Any, labels: Labels, every: Labels) -> Any:
    """View an operand with an axis for each label of `every`. See Note [Aligned arrays] in contracting.py."""
    own = list(labels)
    for label in labels:
        if own.count(label) > 1:
            first, second = [axis for axis, each in enumerate(own) if each == label][:2]
            if array.shape[first] != array.shape[second]:
                raise ValueError(
                    f"einsum: the axes {chr(label)!r} of an operand of shape {array.shape} differ in length"
                )
            array = diagonal(array, 0, first, second, writeable=True)
            own = [each for axis, each in enumerate(own) if axis not in (first, second)] + [label]
    moved = array.transpose([own.index(label) for label in every if label in own])
    return moved[(*[slice(None) if label in own else None for label in every], ...)]


def _computed_in(arrays: list[Any], out: Any, dtype: Any, casting: str) -> Dtype:
    """Return the dtype of the products. `out` takes part in promotion, and as it is also read, must cast both ways."""
    given = [array.dtype for array in (*arrays, *[out] * (out is not None))]
    found = arguments.native(np.result_type(*given)) if dtype is None else np.dtype(dtype)
    if found.char not in "?bBhHiIlLqQefdFD" or not found.isnative:
        raise NoKernel(f"einsum: no kernel computes in {found}")
    for source, target in [(each, found) for each in given] + [(found, each) for each in given[len(arrays) :]]:
        if not np.can_cast(source, target, casting):  # type: ignore[arg-type]
            raise TypeError(f"einsum: cannot cast {source} to {target} according to the rule {casting!r}")
        if (source.kind == "c" and target.kind != "c") or (source.kind == "f" and target.kind in "iu"):
            raise NoKernel(f"einsum: no kernel casts {source} to {target}, which may warn")
    return found


def _memory_order(order: int, factors: list[Any], operands: list[Any], ndim: int) -> tuple[int, ...]:
    if order == ord("K"):
        return tuple([axis for axis in iteration_order(factors) if axis < ndim])
    is_fortran = order == ord("F") or (order == ord("A") and all(is_contiguous(x.T) for x in operands))
    return tuple(range(ndim))[:: -1 if is_fortran else 1]


def _miniature(array: Any, lengths: list[int]) -> np.ndarray:
    """Return zeros with the array's order and gaps in memory. Each length becomes its rank in `lengths`."""
    shape, strides = [*map(lengths.index, array.shape)], list(array.strides)
    step, end = array.itemsize, array.itemsize
    for axis in sorted(range(array.ndim), key=lambda axis: abs(array.strides[axis])):
        if shape[axis] > 1 and strides[axis]:
            step *= 1 if strides[axis] == end else 2
            end, strides[axis], step = strides[axis] * array.shape[axis], step, step * shape[axis]
    return np.ndarray(shape, array.dtype, bytearray(step), 0, strides)


def _optimized(text: str, arrays: list[Any], dtype: Dtype, optimize: Any, options: Any) -> tuple[Any, np.ndarray]:
    """Return NumPy's path for a call with `optimize`, and its result for miniatures of the operands.

    The layout of that result follows from the path, in a way that changes between versions of NumPy.
    """
    if len({array.dtype for array in arrays} | {dtype}) > 1 and not all(
        array.dtype.char in "fdFD" and np.can_cast(array.dtype, dtype) for array in arrays
    ):
        raise NoKernel("einsum: with optimize, NumPy's partial products have dtypes of their own")
    try:
        with silence.ignored():
            shapes = [np.broadcast_to(False, array.shape) for array in arrays]
            path = np.einsum_path(text, *shapes, optimize=optimize)[0]
            lengths = sorted({0, 1}.union(*[array.shape for array in arrays]))
            return path[1:], np.einsum(text, *[_miniature(x, lengths) for x in arrays], optimize=path, **options)
    except (IndexError, KeyError, TypeError, ValueError) as error:
        raise NoKernel(f"einsum: {error}") from None


def _fill(result: Any, factors: list[Any], path: Any) -> None:
    """Fill `result`, or leave the call to NumPy where it would find other infinities and NaN, or warn of them."""
    if not all(factor.size for factor in factors):
        result[...] = 0
        return
    dtype, aligned = result.dtype, result[(..., *[None] * (factors[0].ndim - result.ndim))]
    factors = [x if np.can_cast(x.dtype, dtype) else ops.astype(x, dtype) for x in factors]
    with planning.ignoring("all"):
        contracting.contract("einsum", aligned, factors, [*itertools.takewhile(lambda step: len(step) == 2, path)])
        if dtype.kind in "fc" and (path or contracting.is_regrouped(aligned, factors)):
            is_special = ops.logical_not(ops.all(ops.isfinite(result)))
            planning.call_if(is_special, arguments.refuse, "einsum: the result is not finite", NoKernel)


def _checked_out(out: Any, shape: tuple[int, ...]) -> None:
    if not arguments.is_writeable(out):
        raise ValueError("einsum: output array is read-only")
    if out.shape != shape:
        if out.ndim == len(shape) and all(n in (1, m) for n, m in zip(shape, out.shape, strict=True)):
            raise NoKernel(f"einsum: no kernel broadcasts a result of shape {shape} to out")
        raise ValueError(f"einsum: out has shape {out.shape}, but the result has shape {shape}")


@contextlib.contextmanager
def _left_to_numpy(optimize: Any, refusal: type[Exception]) -> Iterator[None]:
    try:
        yield
    except refusal as error:
        if optimize is False:
            raise
        raise NoKernel(str(error)) from None


def einsum(operands: tuple[Any, ...], *, out: Any, optimize: Any, dtype: Any, order: Any, casting: Any) -> Any:
    text, given = subscripts.split_arguments(operands)
    arrays, layout = [numbers("einsum", x) for x in given], arguments.order("einsum", order)
    if not (out is None or isinstance(out, np.ndarray | MetaArray)):
        raise TypeError(f"einsum: out must be an ndarray, not {out.__class__.__name__}")
    casting = arguments.casting("einsum", casting)
    with _left_to_numpy(optimize, ValueError):  # with `optimize`, NumPy has another parser, which takes more
        inputs, output = subscripts.parse(text, [array.shape for array in arrays])
    every = (*output, *sorted({label for labels in inputs for label in labels} - {*output}))
    if len(arrays) > MAX_OPERANDS or len(every) > contracting.MAX_AXES:
        raise NoKernel(f"einsum: no kernel takes {len(arrays)} operands with {len(every)} subscripts")
    factors = [_aligned(array, labels, every) for array, labels in zip(arrays, inputs, strict=True)]
    shape = arguments.broadcast_shapes("einsum", *[factor.shape for factor in factors])[: len(output)]
    dtype = None if dtype is None else arguments.as_dtype(dtype)
    if len(arrays) == 1 and out is None and every == output:
        if optimize is not False or dtype is not None:
            raise NoKernel("einsum: with optimize or dtype, only NumPy knows whether it returns a view")
        return factors[0] if output else factors[0][()]

    target = None if out is None else numbers("einsum", out)
    with _left_to_numpy(optimize, TypeError):  # with `optimize`, only some steps check their casts
        computed, path, is_scalar = _computed_in(arrays, target, dtype, casting), (), not shape
    if optimize is False:
        diagonals = [
            x if len({*own}) == len(own) else _aligned(x, own, (*dict.fromkeys(own),))
            for x, own in zip(arrays, inputs, strict=True)
        ]
        declared = Output(shape, computed, order=_memory_order(layout, factors, diagonals, len(shape)))
    else:
        options = {"dtype": dtype, "order": order} | ({} if casting == "safe" else {"casting": casting})
        path, example = _optimized(text, arrays, computed, optimize, options)
        if target is not None and (target.dtype, target.shape) != (example.dtype, shape):
            raise NoKernel("einsum: with optimize, no kernel casts or broadcasts the result to out")
        declared, is_scalar = Output(shape, computed, order=iteration_order([example])), isinstance(example, np.generic)
    if target is not None:
        _checked_out(target, shape)
    if holds_meta((arrays, target)):
        return declared.new_meta() if out is None else out

    result = declared.new() if target is None else _place_for(target, declared, arrays)
    _fill(result, factors, path)
    if target is None:
        return result[()] if is_scalar else result
    if result is not target:
        with planning.ignoring("all"):
            ops.copyto(target, result, "unsafe")
    return out


def _place_for(out: Any, declared: Output, arrays: list[Any]) -> Any:
    """Return `out` if the result may be computed there, and else a new array.

    A call that goes to NumPy after all fills `out` again, so it is enough that no operand has been overwritten.
    """
    overlaps = planning.may_overlap_itself(out) or any(planning.may_overlap(out, array) for array in arrays)
    return out if out.dtype == declared.dtype and not overlaps else declared.new()
