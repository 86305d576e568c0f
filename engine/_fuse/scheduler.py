"""Cut a graph into steps, for the shapes of one call.

Whatever is not elementwise is a step of its own. The elementwise nodes that it needs are computed in one stage
before it or, for a reduction, within it. The shapes steer only what is quicker, so a schedule is right for all.
"""

from __future__ import annotations

import bisect
import collections
import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from engine._fuse.ir import Graph, Kind, Node, Shape, ancestry, evaluate
from engine._fuse.lowering import Stage, inputs_of, is_embedded
from engine._fuse.runner import Schedule
from engine._ops.reductions.mapped import mapped_reduction

MAX_INPUTS = 24  # of a stage; with MAX_OUTPUTS they fit an iterator
MAX_OUTPUTS = 6
MAX_NODES = 2000  # of a stage, which a Program's statuses must tell apart
MAX_REPEATS = 2  # a node is computed for so many reductions before it is stored instead
# A smaller operand's nodes are computed beforehand if that saves work, and takes little memory.
HOISTED_BYTES = 1 << 18
SAVED_ITEMS = 1024


class Step(NamedTuple):
    function: Callable[..., Any]
    inputs: list[Node]
    outputs: list[Node]
    stage: Stage | None = None
    fallback: Callable[..., Any] | None = None  # for values that the stage was not made for


def broadcast(shapes: list[Shape]) -> Shape:
    """Return the broadcast shape. Shapes that do not fit are left for the op to refuse."""
    result = max(shapes, key=len)
    for shape in shapes:
        if shape and shape != result:
            padded = (1,) * (len(result) - len(shape)) + shape
            result = tuple([n if m == 1 else m for m, n in zip(result, padded, strict=True)])
    return result


def _eagerly(stage: Stage, last: Node | None, *values: Any) -> Any:
    results = evaluate([last] if last else stage.outputs, dict(zip(stage.inputs, values, strict=True)))
    return results[0] if len(results) == 1 else tuple(results)


class Planner:
    def __init__(self, graph: Graph, shapes: list[Shape]) -> None:
        self.graph = graph
        self.steps: list[Step] = []
        self._ready = {node for node in graph.nodes if node.kind in (Kind.ARGUMENT, Kind.CONSTANT)}
        self._repeats: collections.Counter[Node] = collections.Counter()
        self._room = HOISTED_BYTES
        self._shapes = dict(zip(graph.arguments, shapes, strict=True))
        guards = [node for node in graph.nodes if node.kind is Kind.GUARD]
        needed, constants = ancestry(guards + graph.results, self._ready.__contains__)
        for node in constants + needed:
            self._shapes[node] = self._shape_of(node)
        for node in needed:
            if node.kind is not Kind.ELEMENTWISE:
                self._call(node)
        self._store(graph.results)

    def _shape_of(self, node: Node) -> Shape:
        """Return a node's shape: exact if it follows elementwise from the arguments, and else a guess."""
        if node.kind is Kind.ELEMENTWISE:
            return broadcast([self._shapes[each] for each in node.inputs])
        return self._shapes.get(node, node.shape)

    def _call(self, node: Node) -> None:
        source = node.inputs[0] if node.kind is Kind.REDUCTION else None
        if source and source not in self._ready and self._can_repeat(source):
            stage = self._stage([source])
            fallback = functools.partial(_eagerly, stage, node)
            self.steps.append(Step(mapped_reduction(stage.op, *node.call), stage.inputs, [node], stage, fallback))
        else:
            self._store(node.inputs)
            self.steps.append(Step(node.compute if node.errstate else node.function, [*node.inputs], [node]))
        self._ready.add(node)

    def _can_repeat(self, node: Node) -> bool:
        return all(self._repeats[each] < MAX_REPEATS for each in self._between([node])[0])

    def _between(self, nodes: list[Node]) -> tuple[list[Node], list[Node]]:
        return ancestry(nodes, self._ready.__contains__)

    def _store(self, nodes: Any) -> None:
        """Compute elementwise nodes into arrays; in one pass, as far as they are sure to have one shape."""
        pending = [node for node in dict.fromkeys(nodes) if node not in self._ready]
        while pending:
            group = pending[:1]
            for node in pending[1:]:
                if len(group) < MAX_OUTPUTS and self._same_shape(group[0], node) and self._fits([*group, node]):
                    group.append(node)
            stage = self._stage(group)
            fallback = functools.partial(_eagerly, stage, None)
            self.steps.append(Step(stage.op, stage.inputs, stage.outputs, stage, fallback))
            self._ready.update(group)
            pending = [node for node in pending if node not in self._ready]

    def _same_shape(self, first: Node, second: Node) -> bool:
        """Return whether two nodes have one shape in every call whose arguments have the same axes of length 1."""
        mine, theirs = ({leaf for leaf in self._between([node])[1] if not leaf.is_weak} for node in (first, second))
        if any(leaf.kind not in (Kind.ARGUMENT, Kind.CONSTANT) for leaf in mine ^ theirs):
            return False
        shared = [self._shapes[leaf] for leaf in mine & theirs if leaf.kind in (Kind.ARGUMENT, Kind.CONSTANT)]
        shape = broadcast([(), *shared])
        return all(broadcast([shape, self._shapes[leaf]]) == shape for leaf in mine ^ theirs)

    def _operands(self, node: Node) -> list[tuple[Node, int]]:
        return [inputs_of(node, place) for place, each in enumerate(node.inputs) if not is_embedded(each)]

    def _fits(self, outputs: list[Node]) -> bool:
        nodes, _ = self._between(outputs)
        inputs = {pair for node in nodes for pair in self._operands(node) if pair[0] in self._ready}
        return len(inputs) <= MAX_INPUTS and len(nodes) <= MAX_NODES

    def _stage(self, outputs: list[Node]) -> Stage:
        self._hoist(outputs)
        while not self._fits(outputs):
            self._store([self._part_that_fits(outputs)])
        nodes, _ = self._between(outputs)
        self._repeats.update(nodes)
        return Stage(self.graph.name, nodes, outputs)

    def _part_that_fits(self, outputs: list[Node]) -> Node:
        """Return a late node, on the way to the outputs, that fits one stage. The first node always does."""
        nodes = [node for node in self._between(outputs)[0] if node not in outputs]
        return nodes[max(bisect.bisect(nodes, False, key=lambda node: not self._fits([node])) - 1, 0)]

    def _hoist(self, outputs: list[Node]) -> None:
        size = math.prod(self._shapes[outputs[0]])
        hoisted, pending, seen = [], list(outputs), set(outputs)
        while pending:
            for node in pending.pop().inputs:
                if node in self._ready or node in seen:
                    continue
                seen.add(node)
                own = math.prod(self._shapes[node])
                if size - own >= SAVED_ITEMS and own * node.dtype.itemsize <= self._room:
                    self._room -= own * node.dtype.itemsize
                    hoisted.append(node)
                else:
                    pending.append(node)
        self._store(hoisted)

    def schedule(self) -> Schedule:
        """Return the steps over numbered slots: the arguments, the constants, and then the steps' results."""
        graph = self.graph
        steps = self.steps
        used = dict.fromkeys([node for step in steps for node in step.inputs] + graph.results)
        constants = [node for node in used if node.kind is Kind.CONSTANT]
        made = [node for step in steps for node in step.outputs]
        slots = {node: slot for slot, node in enumerate(graph.arguments + constants + made)}
        last_use = {node: index for index, step in enumerate(steps) for node in step.outputs + step.inputs}
        rows = []
        for index, step in enumerate(steps):
            spent = {node for node in step.inputs + step.outputs if last_use[node] == index} - {*graph.results}
            rows.append(
                (step.function, step.fallback, *([slots[n] for n in x] for x in (step.inputs, step.outputs, spent)))
            )
        last = steps[-1] if steps else None
        writes_out = bool(
            last and last.stage and last.function is last.stage.op and last.outputs == graph.results
            and not last.stage.may_fail
        )  # fmt: skip
        values = [node.value for node in constants] + [None] * len(made)
        return Schedule(graph, rows, values, [slots[node] for node in graph.results], writes_out)

    def describe(self) -> str:
        names = {node: node.label for node in self.graph.nodes if node.kind in (Kind.ARGUMENT, Kind.CONSTANT)}
        lines = []
        for number, step in enumerate(self.steps, 1):
            for node in [*step.outputs, *(step.stage.outputs if step.stage else [])]:
                names.setdefault(node, f"t{node.index}")
            results, first = ", ".join(names[node] for node in step.outputs), step.outputs[0]
            if step.stage is None:
                call = f"{first.label}({', '.join(names[node] for node in step.inputs)})"
                lines.append(f"stage {number}: {call if first.kind is Kind.GUARD else f'{results} = {call}'}")
                continue
            shape = self._shapes[step.stage.outputs[0]]
            lines.append(f"stage {number}: {results} in one pass over {shape}")
            lines += [f"    {line}" for line in step.stage.describe(names)]
            if first.kind is Kind.REDUCTION:
                lines.append(
                    f"    {results} = {first.label}({names[first.inputs[0]]}, axis={first.call[1]}), tile by tile"
                )
        return "\n".join([*lines, f"return {', '.join(names[node] for node in self.graph.results)}"])
