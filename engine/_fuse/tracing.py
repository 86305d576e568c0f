"""Runs a function on proxies, and gives the graph of what it did."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core import trees
from engine._fuse import proxy, recording
from engine._fuse.ir import Graph, Kind
from engine._fuse.recording import is_stand_in


def trace(
    name: str, function: Callable[..., Any], parameters: list[str], outline: Any, values: tuple[Any, ...]
) -> Graph:
    graph = Graph(name, proxy.stand_in)
    stand_ins: list[Any] = []
    for value in values:
        node = graph.add(recording.described(Kind.ARGUMENT, f"argument{len(stand_ins)}", None, (), value))
        node.value = value
        graph.arguments.append(node)
        stand_ins.append(proxy.stand_in(graph, node))
        stand_ins[-1]._is_argument = True
    args, kwargs = trees.rebuild(outline, *stand_ins)
    for label, value in [*zip(parameters, args, strict=False), *kwargs.items()]:
        if is_stand_in(value):
            value._node.label = label
        elif hasattr(value, "standard_normal") or hasattr(value, "getrandbits"):
            raise recording.FuseError(f"{name}: draws from `{label}` would be made only once. Pass the drawn array.")
    try:
        with recording.tracing_errstate():
            _take_results(graph, function(*args, **kwargs))
    finally:
        graph.close()
    return graph


def _take_results(graph: Graph, returned: Any) -> None:
    """Arrays that are apart in an eager call are so here too, and no call shares one with another."""
    results: list[Any] = []
    outline = trees.flatten(returned, lambda x: is_stand_in(x) or isinstance(x, np.ndarray), results)
    others: list[Any] = []
    trees.flatten(returned, lambda x: hasattr(x, "__dict__") or hasattr(x, "__slots__") or isinstance(x, set), others)
    for other in others:
        if not (is_stand_in(other) or isinstance(other, tuple | type | np.ndarray)):
            raise recording.FuseError(
                f"{graph.name}: it returns a {type(other).__name__}. Return arrays, in tuples, lists or dicts."
            )
    owners: dict[Any, Any] = {}
    for result in results:
        node = recording.node_of(graph, result)
        if node.kind is Kind.CONSTANT or (owners.setdefault(node, result) is not result and node.shape):
            node = graph.add(recording.copy_of(node))
        graph.results.append(node)
    recording.settle_constants(graph)
    graph.pack = None if len(results) == 1 and returned is results[0] else functools.partial(trees.rebuild, outline)
