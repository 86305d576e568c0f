"""Resolve elementwise calls to kernels, and compile each structure of kernels once.

A structure is a tuple of entries and then the places of the outputs among them. An entry is an input's dtype or Python
type, a literal as `(type, value)`, or a Kernel with the places of its operands.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core import dtypes, promotion
from engine._core.meta_array import from_layout
from engine._core.registry import ops
from engine._fuse.graph import KernelFields
from engine._fuse.interpreter import Call
from engine._fuse.ir import Kind, Node
from engine._fuse.lowering import Stage
from engine._generated.table import GRAIN_BYTES

MAX_KERNELS, MAX_STAGES = 4096, 1024
Keywords = tuple[tuple[str, Any], ...]


def _example(kind: Any) -> Any:
    return kind(1) if isinstance(kind, type) else from_layout((1,), kind)


def _range_of(kind: Any, code: int) -> tuple[float, float]:
    """Return the Python numbers of this type that a loop's dtype takes with no error or warning."""
    dtype = promotion.dtype_named(dtypes.NAMES[code])
    if dtype.kind in "iu":
        return (np.iinfo(dtype).min, np.iinfo(dtype).max) if kind is int else (1, 0)
    largest = float(np.finfo(dtype).max) if dtype.kind in "fc" else 2**63 - 1
    return (-largest, largest) if kind is int or largest < 1e308 else (-math.inf, math.inf)


class Kernel(KernelFields):
    """Hold one output of an elementwise op, resolved for its operands' dtypes and an `errstate`."""

    def __init__(
        self, op: Any, kinds: tuple[Any, ...], keywords: Keywords, ignored: tuple[str, ...], port: int
    ) -> None:
        self.op, self.kinds, self.keywords, self.ignored, self.port = op, kinds, keywords, ignored, port
        call = self.resolve([*map(_example, kinds)])
        self.dtype = None if call.dtypes is None else call.dtypes[port]
        if call.dtypes is not None:
            self.cost = max(GRAIN_BYTES["cheap"] // max(op._spec.grain_bytes, GRAIN_BYTES["heavy"]), 1)
            self.cost *= 4 if any(getattr(kind, "kind", "") == "c" for kind in kinds) else 1
            self.is_guarded, self.can_fail = bool(call.guard_error), op._spec.can_fail
            self.is_copy = call.only_casts and kinds[0] == self.dtype
            chains = zip(kinds, call.chains[op.nout :], strict=True)
            self.ranges = [_range_of(kind, chain[1]) for kind, chain in chains if isinstance(kind, type)]
            self.least, self.most = (
                max([-(2**53), *[x for x, _ in self.ranges]]),
                min([2**53, *[x for _, x in self.ranges]]),
            )
            self.outputs = op.nout

    def resolve(self, examples: list[Any]) -> Call:
        options = dict(self.keywords)
        return Call(self.op, examples, options.get("dtype"), options.get("signature"), options.get("casting"))

    def takes(self, numbers: list[Any]) -> bool:
        """Return whether the Python numbers among the operands fit the loop's dtypes, with no error or warning."""
        return all(
            low <= part <= high or (type(part) is float and low < high and not math.isfinite(part))
            for number, (low, high) in zip(numbers, self.ranges, strict=True)
            for part in ((number.real, number.imag) if type(number) is complex else (number,))
        )

    def accepts(self, last: Any) -> bool:
        """Return whether the guard lets this number pass as the last input."""
        try:
            self.op(*[_example(x) if isinstance(x, type) else np.ones(1, x) for x in self.kinds[:-1]], last)
        except ValueError:
            return False
        return True

    def __reduce__(self) -> Any:
        return kernel_for, (self.op, self.kinds, self.keywords, self.ignored, self.port)


@functools.lru_cache(MAX_KERNELS)
def kernel_for(op: Any, kinds: tuple[Any, ...], keywords: Keywords, ignored: tuple[str, ...], port: int) -> Any:
    """Return a Kernel, or None if the call cannot be part of a stage: the eager call then says why."""
    is_complex = [kind is complex or getattr(kind, "kind", "") == "c" for kind in kinds]
    if keywords and any(is_complex) and np.dtype(dict(keywords).get("dtype", complex)).kind not in "cb":
        return None  # it warns at each call
    try:
        kernel = Kernel(op, kinds, keywords, ignored, port)
    except (TypeError, ValueError, OverflowError):
        return None
    return None if kernel.dtype is None else kernel


@functools.lru_cache(MAX_KERNELS)
def cast_for(source: np.dtype[Any], target: np.dtype[Any], ignored: tuple[str, ...]) -> Any:
    return kernel_for(ops._astype, (source,), (("dtype", target), ("casting", "unsafe")), ignored, 0)


class Compiled:
    """Hold the callable for a structure. It takes the entries whose places are in `order`, and `out=`."""

    def __init__(self, name: str, structure: tuple[Any, ...], is_for_reduction: bool) -> None:
        self.name, self.structure, self.is_for_reduction = name, structure, is_for_reduction
        *entries, outputs = structure
        calls = [entry for entry in entries if type(entry) is tuple and type(entry[0]) is Kernel]
        self.ops, self.reductions = len(calls), dict[Any, Any]()
        kernel, *operands = calls[0]
        self.function: Callable[..., Any]
        if len(calls) == len(outputs) == kernel.op.nout == 1 and not (kernel.ignored or is_for_reduction):
            self.function, self.order = functools.partial(kernel.op, **dict(kernel.keywords)), operands
        else:
            stage, places = self.lowered()
            self.function, self.order = stage.op, [places[node] for node in stage.inputs]

    def lowered(self) -> tuple[Stage, dict[Node, int]]:
        """Return the Stage, in which equal calls are made once, and the place of each of its inputs."""
        *entries, outputs = self.structure
        nodes: list[Node] = []
        made: dict[Any, Any] = {}
        for entry in entries:
            if type(entry) is not tuple:
                nodes.append(Node(Kind.ARGUMENT, entry))
            elif type(entry[0]) is not Kernel:
                nodes.append(made.setdefault(entry, Node(Kind.CONSTANT, *entry)))
            else:
                operands = tuple([nodes[place] for place in entry[1:]])
                nodes.append(operands[0] if entry[0].is_copy else _node_for(entry[0], operands, made))
        results: list[Node] = []
        for node in [nodes[place] for place in outputs]:
            while node in results or node.kind is not Kind.ELEMENTWISE:  # each output needs an instruction of its own
                node = _node_for(cast_for(node.dtype, node.dtype, ()), (node,), made)
            results.append(node)
        inner = [node for node in made.values() if type(node) is Node and node.kind is Kind.ELEMENTWISE]
        places = {node: place for place, node in reversed([*enumerate(nodes)])}
        return Stage(self.name, inner, results), places

    def describe(self, names: dict[int, str], outputs: list[str]) -> list[str]:
        """Return the stage's instructions as lines. `names` has those of the inputs, by place."""
        stage, places = self.lowered()
        return stage.describe(
            {node: names[places[node]] for node in stage.inputs} | dict(zip(stage.outputs, outputs, strict=True))
        )

    def __call__(self, *inputs: Any) -> Any:
        return self.function(*inputs)

    def __reduce__(self) -> Any:
        return compiled_for, (self.name, self.structure, self.is_for_reduction)


def _node_for(kernel: Kernel, operands: tuple[Node, ...], made: dict[Any, Any]) -> Node:
    key = kernel.op, kernel.keywords, kernel.ignored, operands
    if key not in made:
        made[key] = kernel.resolve([x.value if x.kind is Kind.CONSTANT else _example(x.dtype) for x in operands])
    if (key, kernel.port) not in made:
        node = made[key, kernel.port] = Node(Kind.ELEMENTWISE, kernel.dtype, None, operands)
        node.call, node.port, node.errstate = made[key], kernel.port, tuple((name, "ignore") for name in kernel.ignored)
    return made[key, kernel.port]


@functools.lru_cache(MAX_STAGES)
def compiled_for(name: str, structure: tuple[Any, ...], is_for_reduction: bool) -> Compiled:
    return Compiled(name, structure, is_for_reduction)


def warm_up() -> None:
    """Load the kernel modules and the float64 loops that nearly every first call needs."""
    real = np.dtype(float)
    unary = [(kernel_for(op, (real,), (), (), 0), place) for place, op in enumerate([ops.exp, ops.sqrt, ops.erf])]
    binary = [(kernel_for(op, (real, real), (), (), 0), 0, place) for place, op in enumerate([ops.add, ops.divide], 3)]
    Compiled("fuse", (real, *unary, *binary, (5,)), False)(np.ones(1))
