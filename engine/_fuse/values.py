"""The instructions of a stage, on their way to becoming a Program."""

from __future__ import annotations

from typing import Any, NamedTuple


class Value:
    """Items of one DType, somewhere in the program."""

    def __init__(self, code: int, place: str = "buffer", number: int = -1, constant: bytes = b"") -> None:
        self.code, self.place, self.number = code, place, number  # the place is "output", "input" or "constant" too
        self.constant = constant
        self.last_use = -1


class Instruction(NamedTuple):
    what: Any  # a Call, "cast", or the list of a chain's links
    results: list[Value]
    operands: list[Value]
    ignored: tuple[str, ...] = ()
    parts: tuple[Instruction, ...] = ()  # that a chain stands for


def note_last_uses(instructions: list[Instruction]) -> None:
    for index, instruction in enumerate(instructions):
        for value in instruction.results + instruction.operands:
            value.last_use = index
