"""Register a reduction from the vector formulas of its identity, step, merge and finish."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from engine._core import promotion
from engine._core.arguments import NoKernel
from engine._core.schema import EITHER, KEYWORD, OUT, Overload, Parameter
from engine._dispatch.reduction import ReductionPlan
from engine._dispatch.structured import Declaration
from engine._dispatch.structured_op import StructuredOp
from engine._generated.table import GRAIN_BYTES
from engine._library.specs import CustomSpec, check_cost, check_name, publish
from engine._library.vector_kernels import UserReducer
from engine._ops.reductions.elements import Elements
from engine._ops.reductions.plans import FLOAT64, floating

_PARAMETERS = (
    Parameter("a", EITHER, "Array"),
    Parameter("axis", EITHER, "Axes", "", None),
    OUT,
    Parameter("keepdims", KEYWORD, "bool", "", False),
)


class _ReductionSpec(CustomSpec):
    reducer: UserReducer

    @property
    def state_dtype(self) -> np.dtype[Any]:
        """Return the dtype of the partial results that Dask's blocks hand on."""
        return np.dtype([("fields", FLOAT64, (len(self.reducer.identity),)), ("count", FLOAT64)])

    def plan(self, source: np.dtype[Any], is_partial: bool = False) -> ReductionPlan:
        """Return the plan that gives the results or, if it `is_partial`, the fields of their states."""
        if promotion.category(source) > promotion.FLOAT:
            raise NoKernel(f"{self.short_name}: no kernel takes {source}")
        element = floating(source)
        results = (FLOAT64,) * len(self.reducer.identity) if is_partial else (element,)
        kernel = "", str(self.reducer.address(element == FLOAT64, is_partial))
        return ReductionPlan(kernel, element, results, GRAIN_BYTES["cheap"] // self.grain_bytes)

    def declare(self, a: Any, axis: Any, keepdims: Any) -> Declaration:
        elements = Elements.of(self.short_name, a, axis, keepdims)
        plan = self.plan(elements.dtype)
        return Declaration([elements.output(plan.results[0])], (elements, plan))

    def fill(self, out: Any, elements: Elements, plan: ReductionPlan) -> None:
        if elements.length:
            elements.apply(plan, [out])
        else:
            out[...] = self.reducer.finish(self.short_name, np.array(self.reducer.identity)[:, None], 0)[0]


def _states(op: Any, block: Any, axis: Any, keepdims: bool) -> np.ndarray:
    """Return the states of a block's reduction."""
    spec, elements = op._spec, Elements.of(op.__name__, block, axis, keepdims)
    states = np.empty(elements.output(FLOAT64).shape, spec.state_dtype)
    states["fields"], states["count"] = spec.reducer.identity, elements.length
    fields = [states["fields"][..., index] for index in range(len(spec.reducer.identity))]
    elements.apply(spec.plan(elements.dtype, True), fields)
    return states


def _merge(op: Any, states: np.ndarray, axis: Any, keepdims: bool) -> np.ndarray:
    """Merge states along axes."""
    merged = np.empty([1 if at in axis else length for at, length in enumerate(states.shape)], states.dtype)
    parts = np.moveaxis(states, axis, range(len(axis))).reshape(math.prod(states.shape[at] for at in axis), merged.size)
    merged["fields"] = op._spec.reducer.merge(parts["fields"].transpose(0, 2, 1)).T.reshape(merged["fields"].shape)
    merged["count"] = states["count"].sum(axis, keepdims=True)
    return merged if keepdims else merged.squeeze(axis)


def _finish(op: Any, dtype: np.dtype[Any], states: np.ndarray) -> np.ndarray:
    """Return the results of states, which all have the same count."""
    flat = states.reshape(-1)
    results = op._spec.reducer.finish(op.__name__, flat["fields"].T, flat["count"].max(initial=0))
    return results.reshape(states.shape).astype(dtype)


def register_reduction(name: str, reducer: Any, *, cost: str = "cheap", doc: str = "") -> Any:
    """Return the op `(a, axis=None, *, out=None, keepdims=False)` for what `reducer` of `engine.vec` returns.

    `name` is "module.attribute", where pickle will look for the op. It computes in float64, and its result has the
    dtype of `a`, or float64 for integers and bools. `cost` is "cheap", "moderate" or "heavy": how early threads start.
    """
    check_name(name)
    check_cost(name, cost)
    functions = dict.fromkeys(("meta", "impl", "reducer"), "")
    spec = _ReductionSpec(f"custom.{name}", doc, "structured", 0, 1, grain_bytes=GRAIN_BYTES[cost])
    spec = spec._replace(functions=functions, tags=("reduction",), merge="states")
    spec.reducer = UserReducer(name, reducer)
    spec.python_functions = {"meta": spec.declare, "impl": spec.fill, "reducer": functools.cache(spec.plan)}
    spec.python_functions |= {"states": _states, "merge": _merge, "finish": _finish}
    return publish(name, StructuredOp(spec, Overload((name.rpartition(".")[2],), _PARAMETERS), None))
