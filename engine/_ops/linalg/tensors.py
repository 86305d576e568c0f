"""Compute the products that rearrange axes: tensordot, dot, inner, vdot, multi_dot, outer, kron and cross."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray, from_layout
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.linalg import batches
from engine._ops.linalg.multiplying import computed_in, multiply
from engine._ops.linalg.operands import common_dtype, of_rank, pair


def _contraction(op: str, a: Any, b: Any, summed_a: Sequence[int], summed_b: Sequence[int]) -> Declaration:
    if [a.shape[axis] for axis in summed_a] != [b.shape[axis] for axis in summed_b]:
        raise ValueError(
            f"{op}: shapes {a.shape} and {b.shape} are not aligned along axes {tuple(summed_a)} and {tuple(summed_b)}"
        )
    kept_a = [axis for axis in range(a.ndim) if axis not in summed_a]
    kept_b = [axis for axis in range(b.ndim) if axis not in summed_b]
    a, b = a.transpose(*kept_a, *summed_a) if a.ndim else a, b.transpose(*summed_b, *kept_b) if b.ndim else b
    shape = a.shape[: len(kept_a)] + b.shape[len(summed_b) :]
    return Declaration([Output(shape, common_dtype(a.dtype, b.dtype), contiguous=True)], (op, a, b, len(summed_a)))


def contract(out: np.ndarray, op: str, a: np.ndarray, b: np.ndarray, summed: int) -> None:
    """Sum the products over the last axes of a and the first of b."""
    if not summed:
        ops.multiply(a[(..., *[None] * b.ndim)], b, out=out)
        return
    m, k, n = math.prod(a.shape[:-summed]), math.prod(b.shape[:summed]), math.prod(b.shape[summed:])
    multiply(op, out.reshape(m, n), a.reshape(m, k), b.reshape(k, n))


def as_array(result: Any) -> Any:
    """Turn a scalar into the 0-d array that NumPy's tensordot gives."""
    return result[...] if isinstance(result, np.generic) else result  # type: ignore[index]


def tensordot_meta(a: Any, b: Any, axes: Any) -> Declaration:
    if np.iterable(axes):
        sides = list(axes)
        if len(sides) != 2:
            raise ValueError(f"tensordot: axes must be a number or a pair, not {axes}")
    else:
        count = arguments.integer("tensordot", "axes", axes)
        sides = [range(-count, 0), range(count)]
    a, b = pair("tensordot", a, b)
    return _contraction("tensordot", a, b, _summed(a, sides[0]), _summed(b, sides[1]))._replace(pack=as_array)


def _summed(array: Any, axes: Any) -> tuple[int, ...]:
    return arguments.axes("tensordot", list(axes) if np.iterable(axes) else [axes], array.ndim)


def _stretched(array: Any, axes: Sequence[int], other: Any, other_axes: Sequence[int]) -> Any:
    lengths = {axis: other.shape[theirs] for axis, theirs in zip(axes, other_axes, strict=False)}
    shape = [lengths.get(axis, 1) if length == 1 else length for axis, length in enumerate(array.shape)]
    return from_layout(shape, array.dtype) if isinstance(array, MetaArray) else np.broadcast_to(array, shape)


def aten_tensordot_meta(a: Any, b: Any, dims_a: Any, dims_b: Any) -> Declaration:
    """Declare ATen's tensordot, which broadcasts a summed axis of length 1."""
    a, b = pair("tensordot", a, b)
    dims_a, dims_b = _summed(a, dims_a), _summed(b, dims_b)
    return _contraction("tensordot", _stretched(a, dims_a, b, dims_b), _stretched(b, dims_b, a, dims_a), dims_a, dims_b)


def linear_combination_meta(values: Any, coefficients: Any) -> Declaration:
    op = "compute_linear_combination"
    coefficients, values = of_rank(op, "coefficients", coefficients, 2), arguments.array(op, values)
    return _contraction(op, coefficients, values, [1], [arguments.axis(op, 0, values.ndim)])


def dot_meta(op: str, a: Any, b: Any) -> Declaration:
    """Declare dot or inner, which sums over the last axis of b too."""
    a, b = pair(op, a, b)
    summed = max(b.ndim - (2 if op == "dot" else 1), 0)
    return _contraction(op, a, b, *(([a.ndim - 1], [summed]) if a.ndim and b.ndim else ([], [])))


def vdot_meta(a: Any, b: Any) -> Declaration:
    a, b = pair("vdot", a, b)
    if a.size != b.size:
        raise ValueError(f"vdot: arrays of shapes {a.shape} and {b.shape} differ in size")
    return Declaration([Output((), common_dtype(a.dtype, b.dtype))], (a, b))


def aten_vdot_meta(a: Any, b: Any) -> Declaration:
    return vdot_meta(of_rank("vdot", "self", a, 1), of_rank("vdot", "other", b, 1))


def conjugate_dot(out: np.ndarray, a: np.ndarray, b: np.ndarray) -> None:
    with planning.ignoring("all"):  # as NumPy's vdot does
        multiply("vdot", out[None, None], a.reshape(1, a.size), b.reshape(b.size, 1), conjugate=True)


def _cheapest_order(sizes: Sequence[int]) -> dict[tuple[int, int], int]:
    """Return where to split the run of matrices from each `start` to `stop`. Matrix i is sizes[i] by sizes[i + 1]."""
    costs, splits = {(start, start + 1): 0 for start in range(len(sizes) - 1)}, {}
    for length in range(2, len(sizes)):
        for start, stop in enumerate(range(length, len(sizes))):
            costs[start, stop], splits[start, stop] = min(
                (costs[start, at] + costs[at, stop] + sizes[start] * sizes[at] * sizes[stop], at)
                for at in range(start + 1, stop)
            )
    return splits


def _chain(factors: list[Any], splits: dict[tuple[int, int], int], start: int, stop: int, out: Any = None) -> Any:
    if stop == start + 1:
        return factors[start]
    at = splits[start, stop]
    return ops.dot(_chain(factors, splits, start, at), _chain(factors, splits, at, stop), out)


def multi_dot(arrays: Any, *, out: Any) -> Any:
    factors = [arguments.array("multi_dot", array) for array in arrays]
    if len(factors) < 2:
        raise ValueError(f"multi_dot: at least two arrays are needed, not {len(factors)}")
    if len(factors) == 2:
        return ops.dot(factors[0], factors[1], out)
    shapes = [factor.shape for factor in factors]
    if {len(shapes[0]), len(shapes[-1])} - {1, 2} or any(len(shape) != 2 for shape in shapes[1:-1]):
        raise LinAlgError(f"multi_dot: all but the first and the last must be matrices, but the shapes are {shapes}")
    if any(left[-1] != right[0] for left, right in itertools.pairwise(shapes)):
        raise ValueError(f"multi_dot: the shapes {shapes} are not aligned")
    sizes = [math.prod(shapes[0][:-1]), *(shape[0] for shape in shapes[1:]), math.prod(shapes[-1][1:])]
    return _chain(factors, _cheapest_order(sizes), 0, len(factors), out)


def outer_meta(a: Any, b: Any) -> Declaration:
    a, b = pair("outer", a, b)
    return Declaration([Output((a.size, b.size), common_dtype(a.dtype, b.dtype))], (a, b))


def vector_outer_meta(op: str, a: Any, b: Any) -> Declaration:
    return outer_meta(of_rank(op, "the first factor", a, 1), of_rank(op, "the second factor", b, 1))


def outer(out: np.ndarray, a: np.ndarray, b: np.ndarray) -> None:
    ops.multiply(a.reshape(-1, 1), b.reshape(-1), out=out)


def kron_meta(a: Any, b: Any) -> Declaration:
    a, b = pair("kron", a, b)
    a, b = (x[(None,) * (max(a.ndim, b.ndim) - x.ndim) + (...,)] for x in (a, b))
    shape = tuple(x * y for x, y in zip(a.shape, b.shape, strict=True))
    return Declaration([Output(shape, common_dtype(a.dtype, b.dtype), contiguous=True)], (a, b))


def kron(out: np.ndarray, a: np.ndarray, b: np.ndarray) -> None:
    if out.size:
        # Each axis of out is one of a and one of b. Those of length 1 are left out, to stay within 64.
        split = [two for x, y in zip(a.shape, b.shape, strict=True) for two in ((x, 1), (1, y)) if two != (1, 1)]
        a, b = a.reshape([x for x, _ in split]), b.reshape([y for _, y in split])
        ops.multiply(a, b, out=out.reshape([x * y for x, y in split]))


def _vectors(array: Any, axis: Any) -> Any:
    axis = arguments.axis("cross", axis, array.ndim)
    return array.transpose(*range(axis), *range(axis + 1, array.ndim), axis)


def _declare_cross(a: Any, b: Any, axis: Any) -> Declaration:
    """Declare the cross product of vectors along the last axis of a and b, and along `axis` of the result."""
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        raise ValueError(f"cross: vectors must have 3 components, not {a.shape[-1]} and {b.shape[-1]}")
    batch, dtype = arguments.broadcast_shapes("cross", a.shape[:-1], b.shape[:-1]), common_dtype(a.dtype, b.dtype)
    if dtype.kind == "b" or len(batch) > 62:
        raise NoKernel(f"cross: no kernel takes {dtype} in {len(batch) + 1} dimensions")
    axis = arguments.axis("cross", axis, len(batch) + 1)
    order = (*range(axis), *range(axis + 1, len(batch) + 1), axis)
    return Declaration([Output((*batch[:axis], 3, *batch[axis:]), dtype, order=order)], (a, b, order))


def cross_meta(a: Any, b: Any, axisa: Any, axisb: Any, axisc: Any, axis: Any) -> Declaration:
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = pair("cross", a, b)
    if not (a.ndim and b.ndim):
        raise ValueError("cross: At least one array has zero dimension")
    a, b = _vectors(a, axisa), _vectors(b, axisb)
    if {a.shape[-1], b.shape[-1]} in ({2}, {2, 3}):
        raise NoKernel("cross: no kernel takes vectors of 2 components")
    return _declare_cross(a, b, axisc)


def linalg_cross_meta(a: Any, b: Any, axis: Any) -> Declaration:
    a, b = pair("cross", a, b)
    return _declare_cross(_vectors(a, axis), _vectors(b, axis), axis)


def aten_cross_meta(a: Any, b: Any, dim: Any) -> Declaration:
    a, b = pair("cross", a, b)
    if a.ndim != b.ndim or (dim is None and 3 not in a.shape):
        raise ValueError(f"cross: shapes {a.shape} and {b.shape} must be of one rank, with an axis of length 3")
    return linalg_cross_meta(a, b, a.shape.index(3) if dim is None else dim)


def cross(out: np.ndarray, a: np.ndarray, b: np.ndarray, order: tuple[int, ...]) -> None:
    rows = [array[..., None, :] for array in (out.transpose(order), a, b)]
    batches.across("cross", "combine", computed_in(out.dtype), (*rows, None, None), 6, errstate=True)
