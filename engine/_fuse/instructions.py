"""Define the instructions of a stage, and group the cheap ones into runs that become generated loops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from engine._fuse.codegen import kernels
from engine._fuse.codegen.formulas import Formula, formula_for
from engine._fuse.codegen.selection import X86, Avx512

MAX_RUN_LENGTH = 256  # a longer loop outgrows the CPU's cache of decoded instructions
MAX_RUN_OPERANDS = 32


class Value:
    """Hold elements of one DType, somewhere in a stage's program.

    The place is "output", "input", "constant", "buffer", or "register" for a value that never leaves its run.
    """

    __slots__ = ("code", "constant", "last_use", "number", "place")

    def __init__(self, code: int, place: str = "buffer", number: int = -1, constant: bytes = b"") -> None:
        self.code, self.place, self.number = code, place, number
        self.constant = constant
        self.last_use = -1


class Instruction(NamedTuple):
    what: Any  # a Call, "cast", or the Kernel of a run
    results: list[Value]
    operands: list[Value]
    ignored: tuple[str, ...] = ()
    parts: tuple[Instruction, ...] = ()  # that a run stands for


_Group = list[tuple[Instruction, Any]]  # instructions with their formulas, or one call with None


def note_last_uses(instructions: Sequence[Instruction]) -> None:
    for index, instruction in enumerate(instructions):
        for value in instruction.results + instruction.operands:
            value.last_use = index


def formula_of(instruction: Instruction, target: type[X86] | None) -> Formula | None:
    """Return the formula with which an instruction is generated for a target, or None if it stays a call."""
    what, results, operands, _, _ = instruction
    if target is None or len(results) != 1 or not (what == "cast" or what.is_built_in):
        return None
    types = tuple([kernels.TYPES.get(value.code) for value in results + operands])
    if None in types:
        return None
    return formula_for(target, what if what == "cast" else what.op._spec.name, types, operands[-1].constant)


def are_all_cheap(instructions: list[Instruction]) -> bool:
    """Return whether the instructions could be one generated loop. The answer is the same on every CPU."""
    return all(formula_of(each, Avx512) and not each.ignored for each in instructions)


def _connected(run: _Group, made: set[Value], wanted: list[Value]) -> set[Value]:
    """Return the values of a run that are linked to the wanted ones, by way of other values of that run."""
    links = [made.intersection(part.results + part.operands) for part, _ in run]
    found, count = made.intersection(wanted), 0
    while count < len(found):
        count = len(found)
        for link in links[::-1] + links:
            if not found.isdisjoint(link):
                found |= link
    return found


def _group(instructions: list[Instruction], target: type[X86]) -> list[_Group]:
    """Return runs, and calls by themselves.

    A call goes ahead of the parts of the open run that it is not linked to, which saves them a trip through a buffer.
    """
    groups: list[_Group] = []
    run: _Group = []
    made: set[Value] = set()
    for instruction in instructions:
        if formula := formula_of(instruction, target):
            if run and instruction.ignored != run[0][0].ignored:
                groups.append(run)
                run, made = [], set()
            run.append((instruction, formula))
            made.add(instruction.results[0])
            continue
        if not made.isdisjoint(instruction.operands):
            made -= _connected(run, made, instruction.operands)
            groups.append([each for each in run if each[0].results[0] not in made])
            run = [each for each in run if each[0].results[0] in made]
        groups.append([(instruction, None)])
    return [*groups, run] if run else groups


def _runs(group: _Group, start: int, target: type[X86], calls: list[Instruction]) -> list[Instruction]:
    """Return the instructions for a group that starts at position `start`: one, unless that would be too large."""
    parts = tuple([part for part, _ in group])
    made = [part.results[0] for part in parts]
    taken = dict.fromkeys([value for part in parts for value in part.operands])
    for value in made:
        taken.pop(value, None)
    inputs, constants = [x for x in taken if not x.constant], [x for x in taken if x.constant]
    results = [value for value in made if value.place == "output" or value.last_use >= start + len(parts)] or made[-1:]
    if len(parts) > MAX_RUN_LENGTH or len(results) + len(inputs) > MAX_RUN_OPERANDS:
        half = len(parts) // 2
        return _runs(group[:half], start, target, calls) + _runs(group[half:], start + half, target, calls)
    for value in {*made}.difference(results):
        value.place = "register"
    numbers = {value: number for number, value in enumerate(inputs + constants + made)}
    called = {value for call in calls for value in call.operands}
    kernel = kernels.Kernel(
        target,
        tuple([kernels.TYPES[value.code] for value in numbers]),
        len(inputs),
        tuple([value.constant for value in constants]),
        tuple([(formula, tuple([numbers[value] for value in part.operands])) for part, formula in group]),
        tuple([numbers[value] for value in results]),
        len(calls),
        tuple([numbers[value] for value in inputs if value.place == "input" and value not in called]),
    )
    return [Instruction(kernel, results, inputs, parts[0].ignored, parts)]


def join_runs(instructions: list[Instruction]) -> list[Instruction]:
    """Return the instructions with each run of cheap ones replaced by one."""
    if (target := kernels.target()) is None:
        return instructions
    groups = _group(instructions, target)
    note_last_uses([instruction for group in groups for instruction, _ in group])
    joined, start, calls = [], 0, [group[0][0] for group in groups if not group[0][1]]
    for group in groups:
        joined += _runs(group, start, target, calls) if group[0][1] else [group[0][0]]
        start += len(group)
    return joined
