"""The object that `engine.fuse` makes of a function."""

from __future__ import annotations

import functools
import inspect
import sys
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from engine import _trees
from engine._fuse import recording, tracers
from engine._fuse.graph import Graph, Kind, Node, Retrace
from engine._fuse.recording import WEAK, is_stand_in
from engine._fuse.runner import Caller, key_of
from engine._fuse.stages import Planner
from engine._interop.calls import as_array, is_writeable
from engine._interop.containers import handler_among
from engine._meta_array import MetaArray
from engine._overlap import may_overlap
from engine._registry import ops

MOST_KEYS = 64  # in each cache
MOST_VARIANTS = 16  # per key: plans that differ in a shape or a scalar which the function has read


def _is_array(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and all(type(x) in (*WEAK, bool) or (type(x) is list and _is_array(x)) for x in value)
    if isinstance(value, np.generic):
        return not isinstance(value, np.bool_ | np.flexible)
    return not isinstance(value, type) and any(hasattr(value, name) for name in ("__array__", "__dlpack__"))


def _flatten(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[Any]]:
    """Arrays and numbers are the leaves; everything else selects a plan by its value."""
    leaves: list[Any] = []
    return _trees.flatten((args, kwargs), lambda x: type(x) in WEAK or is_stand_in(x) or _is_array(x), leaves), leaves


def _remember(cache: dict[Any, tuple[Any, ...]], key: Any, value: Any) -> None:
    """The value goes first among its key's. Each step is atomic, so threads can lose an entry but break nothing."""
    cache[key] = (value, *[other for other in cache.pop(key, ()) if other is not value][: MOST_VARIANTS - 1])
    for oldest in [*cache][:-MOST_KEYS]:
        cache.pop(oldest, None)


def _copy(array: Any) -> Any:
    return ops.astype(array, array.dtype)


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
        if any(map(is_stand_in, leaves)) and out is None:  # it becomes part of the trace that calls it
            return self.function(*args, **kwargs)
        if handler := handler_among([*leaves, *(out if type(out) is tuple else [out])]):
            return handler(self, args, kwargs if out is None else {**kwargs, "out": out})
        values = tuple([x if type(x) in WEAK or isinstance(x, np.generic) else as_array(x) for x in leaves])
        is_flat = not kwargs and len(args) == len(leaves) and all(x is y for x, y in zip(args, leaves, strict=True))
        results = self._run(outline, values, is_flat, out)
        return results if out is None else self._deliver(results, out)

    def _run(self, outline: Any, values: tuple[Any, ...], is_flat: bool, out: Any) -> Any:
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
            _remember(self._graphs, (outline, kinds), graph)
            yield self._plan(graph, values).schedule()

        for schedule in candidates():
            try:
                results = schedule.run(values, out)
            except Retrace:
                continue
            _remember(self._schedules, key, schedule)
            return results
        raise recording.FuseError(f"{self.__name__}: a shape or a value that it reads differs from one run to the next")

    def _plan(self, graph: Graph, values: tuple[Any, ...]) -> Planner:
        return Planner(graph, [getattr(value, "shape", ()) for value in values])

    def _trace(self, outline: Any, values: tuple[Any, ...]) -> Graph:
        graph = Graph(self.__name__)
        stand_ins: list[Any] = []
        for value in values:
            node = graph.add(recording.described(Kind.ARGUMENT, f"argument{len(stand_ins)}", None, (), value))
            node.value = value
            graph.arguments.append(node)
            stand_ins.append(tracers.stand_in(graph, node))
            stand_ins[-1]._is_argument = True
        args, kwargs = _trees.rebuild(outline, *stand_ins)
        for name, value in [*zip(self._parameters, args, strict=False), *kwargs.items()]:
            if is_stand_in(value):
                value._node.label = name
        try:
            with recording.tracing_errstate():
                self._take_results(graph, self.function(*args, **kwargs))
        finally:
            graph.close()
        return graph

    @staticmethod
    def _take_results(graph: Graph, returned: Any) -> None:
        """Arrays that are apart in an eager call are so here too, and no call shares one with another."""
        results: list[Any] = []
        outline = _trees.flatten(returned, lambda x: is_stand_in(x) or isinstance(x, np.ndarray), results)
        owners: dict[Any, Any] = {}
        for result in results:
            node = recording.node_of(graph, result)
            if node.kind is Kind.CONSTANT or (owners.setdefault(node, result) is not result and node.shape):
                node = graph.add(Node(Kind.CALL, "copy", _copy, (node,), node.dtype, node.shape))
            graph.results.append(node)
        graph.pack = (
            None if len(results) == 1 and returned is results[0] else functools.partial(_trees.rebuild, outline)
        )

    def _deliver(self, results: list[Any] | None, out: Any) -> Any:
        """Write results to `out`, unless the last stage has."""
        targets = out if type(out) is tuple else (out,)
        if results is not None:
            if len(targets) != len(results):
                raise ValueError(f"{self.__name__}: out must have {len(results)} entries, not {len(targets)}")
            results = [as_array(result) for result in results]
            for target, result in zip(targets, results, strict=True):
                self._check_out(target, result)
            for index, result in enumerate(results):  # one may be an argument that an earlier one is written over
                if any(type(x) is type(result) is np.ndarray and may_overlap(x, result) for x in targets[:index]):
                    results[index] = result.copy()
            for target, result in zip(targets, results, strict=True):
                ops.copyto(target, result)
        return targets[0] if len(targets) == 1 else targets

    def _check_out(self, target: Any, result: Any) -> None:
        if not isinstance(target, np.ndarray | MetaArray):
            raise TypeError(f"{self.__name__}: out must be an ndarray, not {type(target).__name__}")
        if not is_writeable(target):
            raise ValueError(f"{self.__name__}: output array is read-only")
        if target.shape != result.shape:
            raise ValueError(f"{self.__name__}: out has shape {target.shape}, but the result has shape {result.shape}")
        if not np.can_cast(result.dtype, target.dtype, "same_kind"):
            raise TypeError(
                f"{self.__name__}: cannot cast the result from {result.dtype} to the output's {target.dtype}"
            )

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


def fuse(function: Callable[..., Any]) -> Fused:
    """Make a function of arrays run as one pass over them, or a few, with no temporary per operator.

    The function is traced at its first call with each combination of dtypes and ranks, which is also when it reads
    globals and closures. The result takes `out=`, and has `explain(*args)` and `cache_clear()`.
    """
    return Fused(function)


fuse.__module__ = "engine"
# What nearly every first call needs is loaded with this module instead.
ops.exp(ops.add(np.ones(1), 1))
