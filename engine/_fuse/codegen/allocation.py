"""Assign registers to the instructions of a loop, for any instruction set.

The invariants that the body reads most often are pinned to the registers that its own values leave free, and the others
lie in slots. Within a block, when the registers run out, the value whose next use is furthest off goes to memory
(Belady's rule). An input needs no slot, as it can be loaded again.
"""

from __future__ import annotations

import collections
from collections.abc import Sequence
from typing import Any, NamedTuple

from engine._fuse.codegen.vectors import VECTORS, Builder, Memory, Vector

MIN_UNPINNED = 3  # an instruction has up to three sources
_NO_SOURCES: tuple[Vector, ...] = ()

# What to do, with which value, its register, and where the sources are. "compute" runs the value's instruction, "spill"
# stores it to a slot, and "reload" fetches it from there.
Step = tuple[str, Vector, Any, list[Any]]


class Allocation(NamedTuple):
    prologue: list[Step]
    body: list[Step]
    total: list[Step]  # of a loop that folds: the step before the rows, and the one after them
    slots: int


def _note_uses(block: Sequence[Vector]) -> None:
    """List the positions of each value's uses, the next one last."""
    for position in range(len(block) - 1, -1, -1):
        for source in block[position].sources:
            if source.__class__ is Vector:
                source.uses.append(position)


def _survey(body: list[Vector], banks: int) -> tuple[list[int], collections.Counter[Vector]]:
    """Return each bank's greatest number of live varying values, and how often each invariant is read."""
    invariants: list[Vector] = []
    live: list[set[Vector]] = [set() for _ in range(banks)]
    peaks = [0] * banks
    first_uses = {source: value for value in reversed(body) for source in value.sources}
    for value in reversed(body):
        if value.bank is not None:
            live[value.bank].discard(value)
        for source in value.sources:
            if source.__class__ is not Vector:
                continue
            if source.varies and source.bank is not None:
                live[source.bank].add(source)
                peaks[source.bank] = max(peaks[source.bank], len(live[source.bank]))
            else:
                invariants.append(source)
        for source in value.sources:
            if source.__class__ is Vector and source.home and first_uses[source] is value:
                live[VECTORS].discard(source)  # an input, which is loaded at its first use
    return peaks, collections.Counter(invariants)


class _Allocator:
    def __init__(self, builder: Builder) -> None:
        peaks, self.invariants = _survey(builder.body, len(builder.registers))
        self.unpinned = [list(bank) for bank in builder.registers]
        self.pinned = dict.fromkeys(builder.total[:2], self.unpinned[VECTORS].pop()) if builder.total else {}
        for value, _ in self.invariants.most_common():
            assert value.bank is not None
            if len(self.unpinned[value.bank]) > max(peaks[value.bank] + 1, MIN_UNPINNED):
                self.pinned[value] = self.unpinned[value.bank].pop()
        self.slots = 0
        self.free_slots: list[Memory] = []

    def run(self, block: Sequence[Vector]) -> list[Step]:
        self.free = [bank[::-1] for bank in self.unpinned]
        self.held: list[dict[Vector, None]] = [{} for _ in self.unpinned]
        self.steps: list[Step] = []
        _note_uses(block)
        for value in block:
            self._place(value)
        return self.steps

    def _place(self, value: Vector) -> None:
        places: list[Any] = []
        spent = []
        for position, source in enumerate(value.sources):
            if source.__class__ is not Vector:
                places.append(source)
            elif source.register is not None:
                places.append(source.register)
            elif position == value.reads_memory and source.is_loadable and (len(source.uses) == 1 or not source.varies):
                places.append(source.home)
            else:
                assert source.home is not None
                places.append(self._take_register(source, value.sources))
                action = "reload" if source.home.place == "slot" else "compute"
                self.steps.append((action, source, source.register, [source.home]))
        for source in value.sources:
            if source.__class__ is Vector:
                source.uses.pop()
                if not source.uses:
                    self._release_register(source)
                    spent.append(source)
        if value in self.pinned:
            value.register = self.pinned[value]
        elif value.bank is not None:
            self._take_register(value, _NO_SOURCES)
        self.steps.append(("compute", value, value.register, places))
        if value in self.invariants and value not in self.pinned:
            self._spill(value)
        if not value.uses:
            self._release_register(value)
        # Only now, or a spill that made room for the result could have overwritten a source.
        self.free_slots += [x.home for x in spent if x.home and x.home.place == "slot" and x not in self.invariants]

    def _take_register(self, value: Vector, needed: tuple[Any, ...]) -> int:
        assert value.bank is not None
        if not self.free[value.bank]:
            victim = max((x for x in self.held[value.bank] if x not in needed), key=lambda x: x.uses[-1])
            if victim.home is None:
                self._spill(victim)
            self._release_register(victim)
        self.held[value.bank][value] = None
        value.register = self.free[value.bank].pop()
        return value.register

    def _release_register(self, value: Vector) -> None:
        if value.bank is not None and value.register is not None and value not in self.pinned:
            del self.held[value.bank][value]
            self.free[value.bank].append(value.register)
            value.register = None

    def _spill(self, value: Vector) -> None:
        if not self.free_slots:
            self.free_slots.append(Memory("slot", self.slots))
            self.slots += 1
        value.home = self.free_slots.pop()
        self.steps.append(("spill", value, value.register, [value.home]))


def allocate(builder: Builder) -> Allocation:
    """Return the steps of a builder's loop. The first register of each bank is free between runs of the body."""
    allocator = _Allocator(builder)
    prologue, start, body, store = map(
        allocator.run, (builder.prologue, builder.total[:1], builder.body, builder.total[2:])
    )
    return Allocation(prologue, body, start + store, allocator.slots)
