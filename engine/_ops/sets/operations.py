"""Compute the union, intersection and differences of two sets, from `unique`, `isin` and sorts."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._ops.sets.distinct import distinct, select, with_values
from engine._ops.sets.hashing import Wanted, library_for
from engine._ops.sets.membership import compared_as
from engine._ops.shape import arrays
from engine._ops.sorting.runs import find_starts


def _operands(op: str, *given: Any) -> list[Any]:
    if any(each.__class__ in arguments.SCALARS for each in given):
        raise NoKernel(f"{op}: no kernel takes Python numbers, which may promote weakly")
    return [arrays.reshaped(with_values(op, each)) for each in given]


def union1d(op: str, ar1: Any, ar2: Any) -> Any:
    return distinct(op, ops.concatenate(_operands(op, ar1, ar2)), Wanted())[0]


def setdiff1d(op: str, ar1: Any, ar2: Any, assume_unique: Any) -> Any:
    a, b = _operands(op, ar1, ar2)
    compared_as(op, a, b)
    if assume_unique:
        return select(op, ops.isin(a, b, invert=True), a)
    ordered = ops.sort(a)
    return select(op, ops.logical_and(find_starts(op, ordered)[:-1], ops.isin(ordered, b, invert=True)), ordered)


def _merge(op: str, a: np.ndarray, b: np.ndarray, with_order: bool) -> tuple[Any, Any, Any]:
    """Sort two sets together. Return the values, the starts of their runs, and if it is wanted their stable order."""
    library = library_for(len(a) + len(b))
    both = library.concatenate((a, b))
    order = library.argsort(both, stable=True) if with_order else None
    ordered = library.sort(both) if order is None else library.take(both, order)
    return ordered, find_starts(op, ordered, equal_nan=False), order


def _in_one(op: str, a: np.ndarray, b: np.ndarray) -> Any:
    ordered, starts, _ = _merge(op, a, b, False)
    return select(op, starts[:-1] & starts[1:], ordered)


def setxor1d(op: str, ar1: Any, ar2: Any, assume_unique: Any) -> Any:
    sets = [x if assume_unique else distinct(op, x, Wanted())[0] for x in _operands(op, ar1, ar2)]
    return planning.call(_in_one, op, *sets)


def _in_both(op: str, first: list[np.ndarray], second: list[np.ndarray], with_indices: bool) -> Any:
    """Intersect two sets. Each is given as its values, and then their indices in the argument unless it is that."""
    ordered, starts, order = _merge(op, first[0], second[0], with_indices)
    has_twin = ~starts[1:]
    values = select(op, has_twin, ordered)
    if not with_indices:
        return values
    places = select(op, has_twin, order), select(op, ~starts[:-1], order) - len(first[0])
    return values, *(each[1][at] if each[1:] else at for each, at in zip((first, second), places, strict=True))


def intersect1d(op: str, ar1: Any, ar2: Any, assume_unique: Any, return_indices: Any) -> Any:
    wanted = Wanted(indices=bool(return_indices))
    sets = [[x] if assume_unique else distinct(op, x, wanted) for x in _operands(op, ar1, ar2)]
    return planning.call(_in_both, op, *sets, wanted.indices)
