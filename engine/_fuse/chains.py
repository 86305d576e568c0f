"""Join runs of float additions, multiplications and their kin into chains; see `_kernels/fuse/chain.pxd`.

Each of them is quicker than a load and a store, so the gain is in keeping the running value in registers, and in
reading several inputs side by side.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import dtypes
from engine._fuse.interpreter import OPCODES
from engine._fuse.ir import Instruction, Value, note_last_uses

_MAX_PARTS = 10  # of a chain: with three values each, they fit a loop's operands
_FLOATS = {dtypes.code(np.dtype(kind)): kind for kind in (np.float32, np.float64)}
# The opcodes for a running value that is the first operand, and the second.
_OPCODES = {
    "add": ("add", "add"),
    "subtract": ("subtract", "subtract_from"),
    "multiply": ("multiply", "multiply"),
    "divide": ("divide", "divide_into"),
    "square": ("square",),
    "negative": ("negate",),
}


def _simplified(instruction: Instruction) -> tuple[str, list[Value]] | None:
    """Return the name and operands of a plain operation with the same bits, if there is one."""
    what, results, operands, ignored, _ = instruction
    if what == "cast" or ignored or not results or results[0].code not in _FLOATS:
        return None
    name, last = what.op._spec.name, operands[-1]
    if any(value.code != results[0].code for value in operands):
        return None
    if last.place == "constant":
        kind = _FLOATS[last.code]
        number = float(np.frombuffer(last.constant, kind)[0])
        if name == "power" and number == 2:
            return "square", operands[:1]
        if name == "divide" and abs(math.frexp(number)[0]) == 0.5 and 2**-100 < abs(number) < 2**100:
            return "multiply", [operands[0], Value(last.code, "constant", constant=kind(1 / number).tobytes())]
    return (name, operands) if name in _OPCODES else None


def _chain(parts: list[tuple[Instruction, Any]], end: int) -> Instruction:
    """Return one instruction for `parts`, which are the instructions before number `end`."""
    steps: list[tuple[str, Value | None]] = []
    running = None
    for position, (instruction, (name, operands)) in enumerate(parts):
        if running not in operands:
            running = operands[0]
            steps.append(("load", running))
        side = operands.index(running)
        steps.append((_OPCODES[name][side], operands[1 - side] if len(operands) == 2 else None))
        running = instruction.results[0]
        read_by_next = parts[position + 1][1][1].count(running) if position + 1 < len(parts) else 0
        index = end - len(parts) + position
        if running.place == "output" or running.last_use > index + 1 or read_by_next != 1:
            steps.append(("store_last" if running.last_use == index else "store", running))
    results = [value for opcode, value in steps if opcode.startswith("store") and value]
    values = [*dict.fromkeys(results + [value for _, value in steps if value])]
    links = [(OPCODES[opcode], values.index(value) if value else 0) for opcode, value in steps]
    return Instruction(links, results, values[len(results) :], parts=tuple(part for part, _ in parts))


def join_chains(instructions: list[Instruction]) -> list[Instruction]:
    note_last_uses(instructions)
    joined: list[Instruction] = []
    run: list[tuple[Instruction, Any]] = []
    for index, instruction in enumerate([*instructions, None]):
        plain = instruction and _simplified(instruction)
        same_dtype = instruction and plain and run and run[0][0].results[0].code == instruction.results[0].code
        if run and (not same_dtype or len(run) == _MAX_PARTS):
            joined.append(_chain(run, index))
            run = []
        if instruction and plain:
            run.append((instruction, plain))
        elif instruction:
            joined.append(instruction)
    return joined
