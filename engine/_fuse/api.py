"""Define the object that `engine.fuse` makes of a function."""

from __future__ import annotations

import array
import functools
import inspect
import sys
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core import trees
from engine._core.arguments import as_array
from engine._core.meta_array import MetaArray, from_layout
from engine._core.overlap import may_overlap
from engine._core.registry import ops
from engine._dispatch.overrides import handler_among, overrides_numpy
from engine._dispatch.structured import deliver
from engine._fuse import recording
from engine._fuse.ir import Graph, Kind, Retrace
from engine._fuse.recording import WEAK, is_proxy
from engine._fuse.runner import Caller, Schedule, key_of
from engine._fuse.scheduler import Planner
from engine._fuse.tracing import trace
from engine._interop.containers import decline

MAX_KEYS = 64  # in each cache
MAX_VARIANTS = 16  # per key: plans that differ in a shape or a scalar which the function has read


def _is_array(value: Any) -> bool:
    if trees.is_numbers(value) or isinstance(value, memoryview | array.array):
        return True
    if isinstance(value, np.generic):
        return not isinstance(value, np.bool_ | np.flexible)
    return not isinstance(value, type) and any(hasattr(value, name) for name in ("__array__", "__dlpack__"))


def _flatten(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[Any]]:
    """Split a call into its arrays and numbers, and an outline of the rest, which selects a plan by its value."""
    leaves: list[Any] = []
    return trees.flatten((args, kwargs), lambda x: type(x) in WEAK or is_proxy(x) or _is_array(x), leaves), leaves


def _remember(cache: dict[Any, tuple[Any, ...]], key: Any, value: Any) -> None:
    """Put `value` first under `key`. Each step is atomic, so threads can lose an entry but break nothing."""
    cache[key] = (value, *[other for other in cache.pop(key, ()) if other is not value][: MAX_VARIANTS - 1])
    for oldest in [*cache][:-MAX_KEYS]:
        cache.pop(oldest, None)


def _has_its_own_meaning(value: Any) -> bool:
    return overrides_numpy(value) or (isinstance(value, np.ndarray) and type(value) not in (np.ndarray, np.memmap))


class Fused(Caller):
    """A function that is traced once per kind of arguments, and then runs as a few passes over its arrays."""

    __name__: str
    __qualname__: str

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise TypeError(f"fuse: it takes a function, not {type(function).__name__}")
        self.__name__ = self.__qualname__ = type(function).__name__
        functools.update_wrapper(self, function, updated=())
        self.function = function
        self._graphs: dict[Any, tuple[Graph, ...]] = {}
        try:
            self._parameters = [*inspect.signature(function).parameters]
        except (TypeError, ValueError):
            self._parameters = []

    def _call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        out = None if "out" in self._parameters else kwargs.pop("out", None)
        outline, leaves = _flatten(args, kwargs)
        if out is ... or (type(out) is tuple and all(each is None for each in out)):
            out = None
        if any(map(is_proxy, [*leaves, out])):  # it becomes part of the trace that calls it
            result = self.function(*args, **kwargs)
            return result if out is None else ops._copyto(result, out=out)
        if type(out) is tuple and any(each is None for each in out):
            raise TypeError(f"{self.__name__}: out must have an array for every result")
        if handler := handler_among([*leaves, *(out if type(out) is tuple else [out])]):
            return handler(self, args, kwargs if out is None else {**kwargs, "out": out})
        if any(map(_has_its_own_meaning, leaves)):
            return decline(self, args, kwargs if out is None else {**kwargs, "out": out})
        values = tuple([x if type(x) in WEAK or isinstance(x, np.generic) else as_array(x) for x in leaves])
        is_flat = not kwargs and len(args) == len(leaves) and all(x is y for x, y in zip(args, leaves, strict=True))
        try:
            _, results = self._run(outline, values, is_flat, out)
        except recording.UpdatesState:
            results = self.function(*args, **kwargs)
            results = results if out is None else list(results) if type(results) is tuple else [results]
        return results if out is None else self._deliver(results, out)

    def _run(self, outline: Any, values: tuple[Any, ...], is_flat: bool, out: Any) -> tuple[Schedule, Any]:
        kinds = tuple([type(x) if type(x) in WEAK else (x.dtype, x.ndim) for x in values])
        key: Any = key_of(values)
        key = key if is_flat and key is not None else (outline, key or (kinds, *map(np.shape, values)))
        try:
            schedules = self._schedules.get(key, ())
        except TypeError as error:
            raise TypeError(
                f"{self.__name__}: an argument is no array or number, and cannot be hashed: {error}"
            ) from None

        def candidates() -> Any:
            yield from schedules
            for graph in self._graphs.get((outline, kinds), ()):
                if not any(graph is known.graph for known in schedules):
                    yield self._plan(graph, values).schedule()
            graph = self._trace(outline, values)
            if graph.is_general:
                _remember(self._graphs, (outline, kinds), graph)
            yield self._plan(graph, values).schedule()

        for schedule in candidates():
            try:
                results = schedule.run(values, out)
            except Retrace:
                continue
            if schedule.graph.is_general:
                _remember(self._schedules, key, schedule)
            return schedule, results
        raise recording.FuseError(f"{self.__name__}: a shape or a value that it reads differs from one run to the next")

    def _plan(self, graph: Graph, values: tuple[Any, ...]) -> Planner:
        return Planner(graph, [getattr(value, "shape", ()) for value in values])

    def _trace(self, outline: Any, values: tuple[Any, ...]) -> Graph:
        return trace(self.__name__, self.function, self._parameters, outline, values)

    def _deliver(self, results: list[Any] | None, out: Any) -> Any:
        """Write results to `out`, unless the last stage has."""
        targets = out if type(out) is tuple else (out,)
        if results is not None:
            results = [as_array(result) for result in results]
            for index, result in enumerate(results):  # one may be an argument that an earlier one is written over
                if any(type(x) is type(result) is np.ndarray and may_overlap(x, result) for x in targets[:index]):
                    results[index] = result.copy()
            deliver(self.__name__, tuple(results), out)
        return targets[0] if len(targets) == 1 else targets

    def _as_elementwise(self, outline: Any, layouts: list[tuple[Any, Any]]) -> tuple[int, set[Any]]:
        """Return the number of results, or 0 unless each is elementwise in all the arrays, and the ops called."""
        try:
            outline, leaves = _flatten(*trees.rebuild(outline, *[from_layout(*layout) for layout in layouts]))
            with np.errstate(all="ignore"):
                schedule, results = self._run(outline, tuple(leaves), False, None)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            return 0, set()
        graph: Graph = schedule.graph
        wanted = {node for node, leaf in zip(graph.arguments, leaves, strict=True) if isinstance(leaf, MetaArray)}
        is_flat = graph.pack is None or (type(results) is tuple and len(results) == len(graph.results) > 1)
        return len(graph.results) if is_flat and graph.is_elementwise_in(wanted) else 0, graph.ops

    def _run_stages(self, args: Any, kwargs: dict[str, Any], run_stage: Callable[..., Any]) -> Any:
        """Run the plan on arrays of another kind, with `run_stage(stage, outputs, *inputs)` for its elementwise stages.

        Return NotImplemented if there is no plan without the arrays' values.
        """
        outline, leaves = _flatten(args, kwargs)
        values = [x if type(x) in WEAK or hasattr(x, "dtype") else np.asarray(x) for x in leaves]
        layouts = tuple(x if type(x) in WEAK else (x.shape, x.dtype) for x in values)
        try:
            planner = _planned(self, outline, layouts)
        except (AttributeError, TypeError, ValueError):
            return NotImplemented
        graph = planner.graph
        known = {node: node.value for node in graph.nodes if node.kind is Kind.CONSTANT}
        known.update(zip(graph.arguments, values, strict=True))
        for number, step in enumerate(planner.steps):
            inputs = [known[node] for node in step.inputs]
            if step.stage:
                stage = _PortableStage(self, outline, layouts, number, step.stage.op)
                result = run_stage(stage, len(step.stage.outputs), *inputs)
                result = step.outputs[0].function(result) if step.outputs[0].kind is Kind.REDUCTION else result
            else:
                result = step.function(*inputs)
            known.update(zip(step.outputs, result if len(step.outputs) > 1 else [result], strict=True))
        results = [known[node] for node in graph.results]
        return graph.pack(*results) if graph.pack else results[0]

    def explain(self, *args: Any, **kwargs: Any) -> None:
        """Print the stages and buffers of a call with these arguments, which may be meta arrays."""
        outline, leaves = _flatten(args, kwargs)
        values = tuple([x if type(x) in WEAK else as_array(x) for x in leaves])
        print(self._plan(self._trace(outline, values), values).describe())

    def cache_clear(self) -> None:
        """Forget every plan, so that the next call reads globals and closures anew."""
        self._schedules.clear()
        self._graphs.clear()

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> Any:
        """By name where that is importable. From a script, cloudpickle must find a function that it can copy."""
        named: Any = functools.reduce(
            lambda parent, name: getattr(parent, name, None),
            self.__qualname__.split("."),
            sys.modules.get(self.__module__),
        )
        if named is self and self.__module__ != "__main__":
            return self.__qualname__
        if named is self and isinstance(self.function, types.FunctionType):
            self.function.__qualname__ = f"{self.__qualname__}.function"  # where pickle will look for it
        return fuse, (self.function,)

    def __repr__(self) -> str:
        return f"<fused function {self.__qualname__}>"


def _planned(fused: Fused, outline: Any, layouts: tuple[Any, ...]) -> Planner:
    values = tuple(x if type(x) in WEAK else from_layout(*x) for x in layouts)
    return fused._plan(fused._trace(outline, values), values)


class _PortableStage:
    """Call a stage's op. Another process gets the op by tracing the function again."""

    def __init__(self, fused: Fused, outline: Any, layouts: tuple[Any, ...], number: int, op: Any = None) -> None:
        self._origin, self._op = (fused, outline, layouts, number), op

    def __call__(self, *inputs: Any) -> Any:
        if self._op is None:
            *call, number = self._origin
            self._op = _planned(*call).steps[number].stage.op  # type: ignore[arg-type, union-attr]
        return self._op(*inputs)

    def __reduce__(self) -> Any:
        return type(self), self._origin


def fuse(function: Callable[..., Any]) -> Fused:
    """Make a function of arrays run as one pass over them, or a few, with no temporary per operator.

    The function is traced at its first call with each combination of dtypes and ranks, which is also when it reads
    globals and closures. The result takes `out=`, and has `explain(*args)` and `cache_clear()`.
    """
    return Fused(function)


fuse.__module__ = "engine"
# The kernel modules and float64 loops that nearly every first call needs are loaded with this module instead.
fuse(lambda x: ops.erf(np.exp(x) * 2 - np.sqrt(np.log(x) + x / 3)))(np.ones(1))
