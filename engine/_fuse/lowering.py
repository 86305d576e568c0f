"""Turn elementwise nodes into one op, whose loop is a Program.

Each node keeps the loop and the casts of its eager call, so each value has the same bits.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine._core import dtypes as _dtypes
from engine._core import promotion
from engine._core.registry import lookup
from engine._core.schema import LoopSpec, OpSpec, Overload
from engine._dispatch.ufunc import Op
from engine._fuse.codegen import kernels
from engine._fuse.instructions import Instruction, Value, are_all_cheap, formula_of, join_runs, note_last_uses
from engine._fuse.interpreter import Call, Program
from engine._fuse.ir import Kind, Node

# How many ops of a generated loop cost as much as one call on a tile; see asv_bench/benchmarks/generated_loops.py.
GENERATED_PER_CALL = 4
# By reduction, the op with which a stage of cheap ops folds strips of rows before the reduction's kernel sees them.
_FOLDS = {"sum": "add", "mean": "add", "max": "maximum", "min": "minimum"}
# The rows of a strip. As in the kernels of `sum`, so many elements are added plainly and in their own dtype.
STRIP, FLOAT32_SUM_STRIP = 8, 4


def is_embedded(node: Node) -> bool:
    """Return whether a node is a Python scalar that the program holds itself."""
    return node.kind is Kind.CONSTANT and node.is_weak


def inputs_of(node: Node, position: int) -> tuple[Node, int]:
    """Return an operand and its dtype's code. A Python scalar is one input for each dtype that it is rounded to."""
    operand = node.inputs[position]
    return operand, node.call.chains[node.call.op.nout + position][0]


class _StageSpec(OpSpec):
    loop: LoopSpec
    expected: list[Any]
    program: tuple[Any, ...]  # the arguments of its Program
    instructions: list[Instruction]

    def as_op(self) -> Op:
        return Op(self, Overload.of_ufunc(self.name, self.nin), None)

    def closed_by(self, reduction: str) -> Op | None:
        """Return an equal op whose loop begins this reduction, or None if there is none."""
        dtype, fold = promotion.dtype_named(self.loop.dtypes[-1]), _FOLDS.get(reduction)
        plain = [part for each in self.instructions for part in each.parts or [each]]
        if fold is None or self.nout > 1 or dtype.kind not in "iuf" or not are_all_cheap(plain):
            return None
        program, (first, *others) = Program(*self.program), self.instructions
        program.fold_with(
            Call(lookup(fold), [np.empty(0, dtype)] * 2, None, None, None),
            FLOAT32_SUM_STRIP if fold == "add" and dtype == np.float32 else STRIP,
            first.what._replace(fold=fold).launcher() if first.parts and not others else None,
        )
        spec = _StageSpec(*self)
        vars(spec).update(vars(self), loop=self.loop._replace(owner=program))
        return spec.as_op()

    def resolve(self, operands: tuple[Any, ...], fixed: Any, casting: str) -> LoopSpec:
        for operand, wanted in zip(operands, self.expected, strict=True):
            if operand is not wanted and (isinstance(wanted, type) or _code(operand) != _code(wanted)):
                raise TypeError(f"{self.name}: the stage was planned for {wanted}, not {operand}")
        return self.loop


def _code(operand: Any) -> int:
    return -1 if isinstance(operand, type) else _dtypes.code(operand)


def _number_values(instructions: Sequence[Instruction], place: str) -> int:
    """Number the values of a place, and return how many numbers that takes. Each is reused after its last use."""
    note_last_uses(instructions)
    free: list[int] = []
    count = 0
    for index, instruction in enumerate(instructions):
        for value in instruction.results:
            if value.place == place:
                value.number, count = (free.pop(), count) if free else (count, count + 1)
        values = dict.fromkeys(instruction.results + instruction.operands)
        free += [value.number for value in values if value.place == place and value.last_use == index]
    return count


class Stage:
    """Make the `op` that computes the nodes `outputs` from `inputs`. `nodes` has all that lie between, in order."""

    def __init__(self, name: str, nodes: list[Node], outputs: list[Node]) -> None:
        self.nodes, self.outputs = nodes, outputs
        self.inputs: list[Node] = []
        self._input_codes: list[int] = []
        self._instructions: list[Instruction] = []
        self._values: dict[Any, Any] = {}
        for node in nodes:
            self._emit(node)
        for number, node in enumerate(outputs):
            self._values[node].place, self._values[node].number = "output", number
        self._constants = [*{value: 0 for each in self._instructions for value in each.operands if value.constant}]
        self._instructions = join_runs(self._instructions)
        for number, value in enumerate(self._constants):
            value.number = number
        self._buffers = _number_values(self._instructions, "buffer")
        self._registers = max([_number_values(each.parts, "register") for each in self._instructions], default=0)
        self.op = self._make_op(name)
        self.may_fail = any(node.call.guard_error or node.call.op._spec.can_fail for node in nodes)

    def _cast(self, value: Value, code: int, ignored: tuple[str, ...]) -> Value:
        if value.code == code:
            return value
        if (value, code, ignored) not in self._values:
            self._values[value, code, ignored] = Value(code)
            self._instructions.append(Instruction("cast", [self._values[value, code, ignored]], [value], ignored))
        return self._values[value, code, ignored]

    def _operand(self, node: Node, position: int) -> Value:
        operand, code = key = inputs_of(node, position)
        if operand in self._values:
            return self._values[operand]
        if is_embedded(operand):
            key = node.call.packed[position], code
        if key not in self._values:
            if is_embedded(operand):
                self._values[key] = Value(code, "constant", constant=node.call.packed[position])
            else:
                self._values[key] = Value(code, "input", len(self.inputs))
                self.inputs.append(operand)
                self._input_codes.append(code)
        return self._values[key]

    def _emit(self, node: Node) -> None:
        call, ignored = node.call, tuple(name for name, _ in node.errstate)
        key = (call, *node.inputs) if call.op.nout > 1 else (node,)  # the nodes of several outputs share one call
        if key not in self._values:
            operands = [
                self._cast(self._cast(self._operand(node, position), nominal, ignored), compute, ignored)
                for position, (_, nominal, compute) in enumerate(call.chains[call.op.nout :])
            ]
            if call.only_casts and call.chains[1][0] != call.chains[1][1] and node not in self.outputs:
                self._values[node] = self._cast(operands[0], call.chains[0][1], ignored)
                return
            results = [Value(compute) for _, _, compute in call.chains[: call.op.nout]]
            instruction = Instruction(call, results, operands, ignored)
            # A formula takes no value that a guard refuses.
            if call.guard_error and not formula_of(instruction, kernels.target()):
                self._instructions.append(Instruction(call, [], operands[-1:]))
            self._instructions.append(instruction)
            self._values[key] = results
        self._values[node] = self._cast(self._values[key][node.port], call.chains[node.port][1], ignored)

    def _program_arguments(self) -> tuple[Any, ...]:
        first = {"output": 0, "input": len(self.outputs), "constant": len(self.outputs) + len(self.inputs)}
        first["buffer"] = first["constant"] + len(self._constants)
        first["register"] = first["buffer"] + self._buffers
        rows = []
        for instruction in self._instructions:
            for what, results, operands, ignored, parts in (instruction, *instruction.parts):
                values = results + operands
                slots = tuple([first[value.place] + value.number for value in values])
                codes = tuple([value.code for value in values])
                rows.append((what.launcher() if parts else what, slots, codes, len(results), ignored, len(parts)))
        constants = [value.constant for value in self._constants]
        return rows, len(self.outputs), len(self.inputs), constants, self._buffers, self._registers

    def _make_op(self, name: str) -> Op:
        codes = self._input_codes + [self._values[node].code for node in self.outputs]
        names = tuple([_dtypes.NAMES[code] for code in codes])
        widest = max(promotion.dtype_named(each).itemsize for each in names)
        cheapest = 1 / max([node.call.grain for node in self.nodes])
        calls = [each.what for each in self._instructions if each.results and isinstance(each.what, Call)]
        generated = sum([len(each.parts) for each in self._instructions]) / GENERATED_PER_CALL
        grain = 1 / max(sum([1 / call.grain for call in calls]) + generated * cheapest, cheapest)
        nin, nout = len(self.inputs), len(self.outputs)
        spec = _StageSpec(name, "", "elementwise", nin, nout, grain_bytes=int(grain * widest) + 1)
        spec.expected = [node.dtype for node in self.inputs]
        spec.program, spec.instructions = self._program_arguments(), self._instructions
        self._program = Program(*spec.program)
        spec.loop = LoopSpec(names, names, "", "", False, False, "", self._program)
        return spec.as_op()

    def describe(self, names: dict[Node, str]) -> list[str]:
        """Return a line on the buffers, and a line per instruction. Those of a generated loop stand under a heading."""

        def show(value: Value) -> str:
            if value.place == "constant":
                dtype = promotion.dtype_named(_dtypes.NAMES[value.code])
                return str(np.frombuffer(value.constant, dtype)[0])
            if value.place in ("buffer", "register"):
                return f"{value.place}{value.number}"
            return names[(self.inputs if value.place == "input" else self.outputs)[value.number]]

        def line(instruction: Instruction) -> str:
            what, results, operands, *_ = instruction
            call = f"{'cast' if what == 'cast' else what.op._spec.short_name}({', '.join(map(show, operands))})"
            dtypes = ", ".join(_dtypes.NAMES[value.code] for value in results)
            return f"{', '.join(map(show, results))} = {call}: {dtypes}" if results else f"check for {call}"

        size = self._program.buffer_bytes
        lines = [f"tiles of {self._program.tile} elements; buffers: {self._buffers} of {size} bytes"]
        for each in self._instructions:
            if each.parts:
                lines.append(f"generated {each.what.target.name} loop of {each.what.lanes} lanes:")
            lines += [f"    {line(part)}" for part in each.parts] or [line(each)]
        return lines
