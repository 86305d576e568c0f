"""Run a function on proxies, and return the graph of what it did."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core import trees
from engine._fuse import proxy, recording
from engine._fuse.ir import Graph, Kind
from engine._fuse.recording import is_proxy


def trace(
    name: str, function: Callable[..., Any], parameters: list[str], outline: Any, values: tuple[Any, ...]
) -> Graph:
    graph = Graph(name, proxy.make_proxy)
    proxies: list[Any] = []
    for value in values:
        node = graph.add(recording.described(Kind.ARGUMENT, f"argument{len(proxies)}", None, (), value))
        node.value = value
        graph.arguments.append(node)
        proxies.append(proxy.make_proxy(graph, node))
        proxies[-1]._is_argument = True
    args, kwargs = trees.rebuild(outline, *proxies)
    for label, value in [*zip(parameters, args, strict=False), *kwargs.items()]:
        if is_proxy(value):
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
    """Note the graph's results, with copies of those that separate results or calls would otherwise share."""
    results: list[Any] = []
    outline = trees.flatten(returned, lambda x: is_proxy(x) or isinstance(x, np.ndarray), results)
    for other in trees.leaves(returned, lambda x: hasattr(x, "__dict__") or hasattr(x, "__slots__") or type(x) is set):
        if not (is_proxy(other) or isinstance(other, tuple | type | np.ndarray)):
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
