"""Define the graph that a trace records, in which equal nodes are shared."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

Shape = tuple[int, ...]
Errstate = tuple[tuple[str, Any], ...]  # what `np.errstate` blocks inside the function have set


class Kind(enum.Enum):
    ARGUMENT = enum.auto()
    CONSTANT = enum.auto()
    ELEMENTWISE = enum.auto()
    REDUCTION = enum.auto()  # one that can take its elements straight from elementwise nodes
    CALL = enum.auto()  # of anything else
    GUARD = enum.auto()  # raises Retrace where a value that the trace has relied on differs


class Retrace(Exception):
    """Signal that the plan does not fit this call, before anything has been written."""


class Node:
    """Hold one value of a trace, which `function(*inputs)` computes eagerly.

    `dtype` is None for what is no array or number, and int, float or complex for a Python scalar. `shape` is that of
    the traced call.
    """

    __slots__ = ("call", "dtype", "errstate", "function", "index", "inputs", "kind", "label", "port", "shape", "value")

    index: int
    value: Any  # in the traced call; set where it is known without computing anything

    def __init__(
        self, kind: Kind, label: str, function: Any, inputs: tuple[Node, ...], dtype: Any = None, shape: Shape = ()
    ) -> None:
        self.kind, self.label, self.function, self.inputs = kind, label, function, inputs
        self.dtype, self.shape = dtype, shape
        self.call: Any = None  # an elementwise node's interpreter.Call; a reduction's op, axis and keepdims
        self.port = 0  # which of an elementwise op's outputs
        self.errstate: Errstate = ()

    @property
    def is_weak(self) -> bool:
        return isinstance(self.dtype, type)

    def compute(self, *values: Any) -> Any:
        with np.errstate(**dict(self.errstate)) if self.errstate else contextlib.nullcontext():
            return self.function(*values)


def ancestry(roots: Iterable[Node], is_known: Callable[[Node], bool]) -> tuple[list[Node], list[Node]]:
    """Return the nodes to compute, and the known nodes that they start from, each in the order of the trace."""
    seen, pending = set(), list(roots)
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            pending += () if is_known(node) else node.inputs
    ordered = sorted(seen, key=lambda node: node.index)
    return [node for node in ordered if not is_known(node)], [node for node in ordered if is_known(node)]


def evaluate(roots: list[Node], known: dict[Node, Any]) -> list[Any]:
    """Compute nodes eagerly, one call each."""
    values = dict(known)
    inner, leaves = ancestry(roots, lambda node: node in known or hasattr(node, "value"))
    values.update({node: node.value for node in leaves if node not in known})
    for node in inner:
        values[node] = node.compute(*(values[each] for each in node.inputs))
    return [values[node] for node in roots]


class Graph:
    def __init__(self, name: str, make_proxy: Callable[..., Any]) -> None:
        self.name = name
        self.make_proxy = make_proxy  # makes what the function gets for a node
        self.nodes: list[Node] = []
        self.arguments: list[Node] = []
        self.results: list[Node] = []  # the arrays and numbers in what the function returned
        self.pack: Callable[..., Any] | None = None  # puts them together again, unless that is one array
        self.ops: set[Any] = set()  # the engine's ops that the function has called
        self.open = True
        self.is_general = True  # false if a call raised, so that the path taken may hold for the traced values only
        self.snapshots: dict[Node, Any] = {}  # of constant arrays, which the function may go on to change
        self._shared: dict[Any, Node] = {}

    def add(self, node: Node, key: Any = None) -> Node:
        """Append `node` and return it, or return the earlier node that has the same `key`."""
        if key is not None and (found := self._shared.setdefault(key, node)) is not node:
            return found
        node.index = len(self.nodes)
        self.nodes.append(node)
        return node

    def find(self, key: Any) -> Node | None:
        return self._shared.get(key)

    def forget_from(self, length: int) -> None:
        del self.nodes[length:]
        self._shared = {key: node for key, node in self._shared.items() if node.index < length}

    def is_elementwise_in(self, arrays: set[Node]) -> bool:
        """Return whether every result is elementwise in all these arguments, and no shape has been read."""
        for root in self.results + [node for node in self.nodes if node.kind is Kind.GUARD]:
            inner, leaves = ancestry([root], lambda node: node.kind in (Kind.ARGUMENT, Kind.CONSTANT))
            if {node for node in leaves if node in arrays or node.shape} != (
                set() if root.kind is Kind.GUARD else arrays
            ):
                return False
            varying = set(arrays)
            for node in inner:
                if varying.intersection(node.inputs):
                    varying.add(node)
            if any(node.kind is not Kind.ELEMENTWISE for node in inner if node in varying or node.shape):
                return False
        return True

    def close(self) -> None:
        """Let go of the traced call's values."""
        self.open = False
        self._shared.clear()
        self.snapshots.clear()
        for node in self.nodes:
            if node.kind is not Kind.CONSTANT and hasattr(node, "value"):
                del node.value
