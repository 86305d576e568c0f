"""Sum products of aligned arrays, on the matrix products and the fused reductions.

Note [Aligned arrays]
The factors and the result all have one axis for each index of the contraction, of length 1 where they lack that index.
So an index is summed exactly where the result has length 1 and a factor has not, and broadcasting needs no code.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any

from engine._core import planning
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._ops.linalg.multiplying import multiply
from engine._ops.linalg.operands import iteration_order
from engine._ops.reductions.mapped import reduce_mapped_into

# asv_bench/benchmarks/contractions.py measures both sides of these.
MIN_RUN = 16  # rows or columns of a matrix, from which a batch of such matrices beats a copy that joins them
MIN_LANES = 8  # along a kept innermost axis, from which a fused reduction beats gathering the matrices
# Elements of a partial product, unless a factor or the result is as large. NumPy's own loops need no such memory.
MAX_PARTIAL = 1 << 26
MAX_AXES = 62  # a batch of matrices has up to two more

Axes = list[int]


def _axes_of(array: Any) -> set[int]:
    return {axis for axis, length in enumerate(array.shape) if length != 1}


def _joins(array: Any, outer: int, inner: int) -> bool:
    return bool(array.strides[outer] == array.strides[inner] * array.shape[inner])


def _split_run(axes: Axes, *arrays: Any) -> tuple[Axes, Axes]:
    """Split axes that are listed from the outermost on, so that the second part is one axis of a view of each array."""
    start = max(len(axes) - 1, 0)
    while start and all(_joins(array, axes[start - 1], axes[start]) for array in arrays):
        start -= 1
    return axes[:start], axes[start:]


def _grouped(array: Any, groups: Sequence[Axes]) -> tuple[Any, list[int]]:
    """Return the array with its axes in the order of the groups, and the shape that has one axis for each group."""
    listed = [axis for group in groups for axis in group]
    moved = array.transpose(*listed, *[axis for axis in range(array.ndim) if axis not in listed])
    return moved, [math.prod([array.shape[axis] for axis in group]) for group in groups]


def _matrices(array: Any, batch: Axes, rows: Axes, cols: Axes) -> Any:
    """Return a factor as a batch of matrices. A copy, if it takes one, keeps the inner axis inner."""
    if rows and cols and abs(array.strides[rows[-1]]) < abs(array.strides[cols[-1]]):
        return _matrices(array, batch, cols, rows).mT
    moved, shape = _grouped(array, [*([axis] for axis in batch), rows, cols])
    return moved.reshape(shape)


def _by_matrices(op: str, out: Any, a: Any, b: Any, order: Axes, conjugate: bool) -> None:
    in_a, in_b, kept = _axes_of(a), _axes_of(b), _axes_of(out)
    if min(kept - (in_a & in_b), key=lambda axis: abs(out.strides[axis]), default=None) in in_a:
        a, b, in_a, in_b = b, a, in_b, in_a  # the result's rows are then contiguous
    batch, sides = kept & in_a & in_b, []
    for factor, own in ((a, in_a - in_b), (b, in_b - in_a)):
        outer, inner = _split_run([axis for axis in order if axis in own], factor, out)
        is_long = math.prod([out.shape[axis] for axis in inner]) >= MIN_RUN
        batch |= set(outer if is_long else ())
        sides.append(inner if is_long else outer + inner)
    (rows, cols), depth = sides, [axis for axis in order if axis in in_a - kept]
    leading = [axis for axis in order if axis in batch]
    target, shape = _grouped(out, [*([axis] for axis in leading), rows, cols])
    is_staged = _split_run(rows, out)[0] or _split_run(cols, out)[0]
    products = planning.empty(tuple(shape), out.dtype) if is_staged else target.reshape(shape)
    multiply(op, products, _matrices(a, leading, rows, depth), _matrices(b, leading, depth, cols), conjugate=conjugate)
    if is_staged:
        target[...] = products.reshape(target.shape)


def _suits_reduction(out: Any, a: Any, b: Any, order: Axes) -> bool:
    """Return whether no element is used often, and the matrix products would have to copy the factors."""
    in_a, in_b, kept = _axes_of(a), _axes_of(b), _axes_of(out)
    if (in_a - in_b and in_b - in_a) or out.dtype.kind == "b":  # a product of bools ends its sums early
        return False
    if out.dtype.kind in "iu" and out.itemsize < 4:  # the matrix products would widen them
        return True
    larger = max(a, b, key=lambda factor: factor.size)
    inner = min(_axes_of(larger), key=lambda axis: abs(larger.strides[axis]) or math.inf)
    if inner in kept & in_a & in_b and out.shape[inner] >= MIN_LANES:
        return True
    return a.size == b.size and bool(_split_run([axis for axis in order if axis in in_a - kept], a, b)[0])


def contract_pair(op: str, out: Any, a: Any, b: Any, conjugate: bool = False) -> None:
    """Fill `out` with sums of a * b. Both have each summed axis, and neither is empty. Only vectors `conjugate` a."""
    order = [*iteration_order([max(a, b, key=lambda factor: factor.size), out])]
    summed = tuple(_axes_of(a) - _axes_of(out))
    if not summed:  # like any sum it starts from +0
        a = ops.conjugate(a) if conjugate else a
        product = functools.partial(ops.addcmul, 0) if out.dtype.kind in "fc" else ops.multiply
        product(a, b, out=out, dtype=out.dtype, casting="unsafe")
    elif a.dtype == b.dtype == out.dtype and _suits_reduction(out, a, b, order):
        reduce_mapped_into(out, ops._conjugate_product if conjugate else ops.multiply, (a, b), "sum", summed, True)
    else:
        _by_matrices(op, out, a, b, order, conjugate)


def _summed_alone(factor: Any, needed: set[int], dtype: Any) -> Any:
    """Sum a factor along the axes that nothing else has."""
    alone = tuple(_axes_of(factor) - needed)
    return ops.sum(factor, alone, dtype, keepdims=True) if alone else factor


def _partial_shape(factors: list[Any], pair: Sequence[int], out: Any) -> tuple[int, ...]:
    """Return the shape of the product of two of the factors, summed along the axes that only they have."""
    needed = _axes_of(out).union(*[_axes_of(factor) for at, factor in enumerate(factors) if at not in pair])
    lengths = zip(factors[pair[0]].shape, factors[pair[1]].shape, strict=True)
    return tuple([max(two) if axis in needed else 1 for axis, two in enumerate(lengths)])


def _next_pair(factors: list[Any], out: Any) -> Sequence[int]:
    """Return the two factors whose product shrinks the data most, and among equals the one that takes least work."""

    def cost(pair: Sequence[int]) -> tuple[int, int]:
        a, b = factors[pair[0]], factors[pair[1]]
        return math.prod(_partial_shape(factors, pair, out)) - a.size - b.size, math.prod(map(max, a.shape, b.shape))

    return min(itertools.combinations(range(len(factors)), 2), key=cost)


def is_regrouped(out: Any, factors: list[Any]) -> bool:
    """Return whether `contract` takes some sums before their products, which matters to infinities and NaN."""
    return len(factors) > 2 or (
        len(factors) == 2 and bool((_axes_of(factors[0]) ^ _axes_of(factors[1])) - _axes_of(out))
    )


def contract(op: str, out: Any, factors: list[Any], path: Sequence[Sequence[int]] = ()) -> None:
    """Fill `out` with sums of products of factors that are not empty. `path` names the first pairs, as NumPy's does."""
    if len(factors) == 1:
        ops.sum(factors[0], tuple(_axes_of(factors[0]) - _axes_of(out)), out.dtype, out, True)
        return
    limit, steps = max(MAX_PARTIAL, out.size, *[factor.size for factor in factors]), iter(path)
    factors = [
        _summed_alone(factor, _axes_of(out).union(*map(_axes_of, factors[:at] + factors[at + 1 :])), out.dtype)
        for at, factor in enumerate(factors)
    ]
    while len(factors) > 2:
        pair = next(steps, None) or _next_pair(factors, out)
        shape, (a, b) = _partial_shape(factors, pair, out), (factors[at] for at in pair)
        if math.prod(shape) > limit:
            raise NoKernel(f"{op}: a partial product would have {math.prod(shape)} elements")
        partial = planning.empty(shape, out.dtype, _partial_order(a, b))
        contract_pair(op, partial, a, b)
        factors = [factor for at, factor in enumerate(factors) if at not in pair] + [partial]
    contract_pair(op, out, *factors)


def _partial_order(a: Any, b: Any) -> tuple[int, ...]:
    """Lay a partial product out like the larger factor, with the axes that only the smaller one has innermost."""
    larger = max(a, b, key=lambda factor: factor.size)
    return tuple(sorted(iteration_order([larger]), key=lambda axis: larger.shape[axis] == 1))
