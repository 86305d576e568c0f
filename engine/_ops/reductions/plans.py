"""Choose the reduction plan of an op for a dtype, from the reducers that ops.yaml declares."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import numpy as np

from engine._core import promotion
from engine._core.registry import lookup
from engine._dispatch.reduction import ReductionPlan
from engine._generated.reducers import REDUCERS

BOOL, INTP, FLOAT64 = map(np.dtype, (bool, np.intp, np.float64))


def is_inexact(dtype: np.dtype[Any]) -> bool:
    return promotion.category(dtype) >= promotion.FLOAT


def floating(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype if is_inexact(dtype) else FLOAT64


def real_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype(f"f{dtype.itemsize // 2}") if dtype.kind == "c" else dtype


def wide_dtype(*dtypes: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype(complex) if any(dtype.kind == "c" for dtype in dtypes) else FLOAT64


class Reducer(NamedTuple):
    """An op's `reducer`, `reduce` or `accumulate` in ops.yaml. docs/internals/adding-an-op.md describes the fields."""

    elements: str
    results: tuple[str, ...]
    combine: str
    like: str
    skips_nan: bool
    bools: str
    cost: int
    suspect: tuple[str, ...]
    kernels: dict[str, tuple[Any, str]]  # by dtype: a module and a symbol, and the op of a fold

    def element_dtype(self, source: np.dtype[Any]) -> np.dtype[Any]:
        """Return the dtype that elements are cast to if the call asks for none."""
        if self.elements == "total" and not is_inexact(source):
            return np.dtype(np.uintp) if source.kind == "u" else INTP
        return BOOL if self.elements == "bool" else floating(source) if self.elements == "floating" else source


@functools.cache
def reducer_of(name: str) -> Any:
    """Return the Reducer of an op's short name or of a method such as "add.reduce", or None."""
    return Reducer(*REDUCERS[name]) if name in REDUCERS else None


@functools.cache
def plan_for(name: str, source: np.dtype[Any], element: Any = None, results: Any = None) -> Any:
    """Return the plan of the reducer `name` for an array of dtype `source`, or None if it has no kernel for that."""
    reducer = reducer_of(name)
    element = reducer.element_dtype(source) if element is None else element
    results = results or tuple([{"T": element, "index": INTP}.get(each) for each in reducer.results])
    if source == BOOL and reducer.bools and element.kind not in "bc":
        return plan_for(reducer.bools, BOOL, BOOL, results)
    if element.name not in reducer.kernels:
        return plan_for(reducer.like, source, element, results) if reducer.like else None
    kernel, op = reducer.kernels[element.name]
    plan: Any = ReductionPlan(kernel, element, results, reducer.cost)
    if op:
        plan = ReductionPlan.fold(lookup(op), element, True, kernel is not None and plan.scans, scaled=kernel)
    plan.skips_nan = reducer.skips_nan and (source.kind != "c" or element.kind == "c")
    return plan


def one_pass_plan(name: str, source: np.dtype[Any]) -> ReductionPlan | None:
    """Return the plan that by itself gives the op's one result for default options, or None."""
    plan, reducer = plan_for(name, source), reducer_of(name)
    if plan is None or sum(dtype is not None for dtype in plan.results) > 1:
        return None
    # A fold does not tell of slices that hold only NaN.
    return None if reducer.skips_nan and is_inexact(source) and (source.kind == "c" or not plan.skips_nan) else plan
