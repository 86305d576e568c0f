"""Assemble an allocated body into an x86-64 function that takes a `launch.Frame` and loops over its rows and columns.

Note [Overlapping vectors]
A row holds at least one vector, and the body only ever computes whole vectors inside it. The last one overlaps the one
before it, and so does the second of a long row, which makes the stores from there on aligned. So no access leaves an
array, and every lane holds a real element, whose floating-point errors are the eager call's too.

Where an output is also an input, the overlap would be computed from new values. So the outputs' next vector is saved
before the overlapping one is computed, and put back afterwards.
"""

from __future__ import annotations

from collections.abc import Iterable

from engine._fuse.codegen import encoding
from engine._fuse.codegen.allocation import Allocation, Step
from engine._fuse.codegen.encoding import (
    RAX,
    RBP,
    RBX,
    RCX,
    RDI,
    RDX,
    RSI,
    Address,
    binary,
    repeat_if,
    skip_if,
    vector,
    with_immediate,
)
from engine._fuse.codegen.launch import FRAME, SLOT_BYTES, Layout
from engine._fuse.codegen.selection import CONSTANT, X86, move_for
from engine._fuse.codegen.vectors import MASKS, Memory

MIN_ALIGNED_VECTORS = (
    16  # in a row, for which aligning the stores pays for one more; asv_bench/benchmarks/generated_loops.py
)
PREFETCHED_VECTORS = 256  # how far ahead a loop fetches: two of the interpreter's tiles, for AVX-512

_FRAME, _COLUMN, _LIMIT, _SPARE, _ROWS_LEFT = RDI, RCX, RDX, RAX, RSI  # only a loop that folds uses the last
_CALLEE_SAVED = (RBX, RBP, 12, 13, 14, 15)
_POINTERS = (RSI, 8, 9, 10, 11, *_CALLEE_SAVED)
_LAST, _ROWS = Address(_FRAME, FRAME["last"]), Address(_FRAME, FRAME["rows"])


def _data(operand: int) -> Address:
    return Address(_FRAME, FRAME["data"] + 8 * operand)


def _row_stride(operand: int) -> Address:
    return Address(_FRAME, FRAME["row_strides"] + 8 * operand)


def _slot(number: int) -> Address:
    return Address(_FRAME, FRAME["slots"] + SLOT_BYTES * number)


class Function:
    """Make the `code` of a loop, which needs `slots` slots.

    `sizes` has the operands' item sizes, outputs first. The loop reads ahead in the operands `prefetched`.
    """

    def __init__(
        self,
        builder: X86,
        allocation: Allocation,
        sizes: list[int],
        outputs: int,
        layout: Layout,
        prefetched: list[int],
    ) -> None:
        self._builder, self._sizes, self._outputs, self._layout = builder, sizes, outputs, layout
        pieces = map(self._pieces, range(outputs))
        self._first_saved, self.slots = allocation.slots, allocation.slots + sum(map(len, pieces))
        varying = [operand for operand in range(len(sizes)) if not layout.scalars >> operand & 1]
        # The pointers that go from row to row. Those for which no register is left stay in the frame.
        moving = [*dict.fromkeys([*varying, *range(len(sizes))])] if layout.has_columns else varying
        self._pointers = dict(zip(moving, _POINTERS[bool(allocation.total) :], strict=False))
        saved = [register for register in self._pointers.values() if register in _CALLEE_SAVED]
        prologue, body = self._encode(allocation.prologue), self._prefetch(prefetched) + self._encode(allocation.body)
        once, each_row = (b"", prologue) if layout.has_columns else (prologue, b"")
        if allocation.total:
            loops = self._row(self._down_the_rows(allocation.total, each_row + body, moving[1:]), varying[1:2] or [0])
        else:
            row = each_row + self._row(body, range(outputs)) + self._to_next_row(moving)
            loops = repeat_if(">", row + with_immediate("sub", _ROWS, 1))
        self.code = b"".join([
            encoding.ENDBR64,
            *map(encoding.push, saved),
            *[binary("mov", register, _data(operand)) for operand, register in self._pointers.items()],
            once,
            loops,
            *map(encoding.pop, reversed(saved)),
            encoding.VZEROUPPER,
            encoding.RET,
        ])  # fmt: skip

    def _pieces(self, operand: int) -> range:
        """Return the offsets of the registers' worths that hold an operand's lanes. Complex numbers may take two."""
        return range(0, self._sizes[operand] * self._builder.lanes, self._builder.vector_bytes)

    def _address(self, memory: Memory, code: list[bytes], column: int = _COLUMN) -> Address:
        """Return the address of `memory`, after adding to `code` what puts its base in a register."""
        place, number, offset = memory
        if place == "slot":
            return _slot(number)
        if (base := self._pointers.get(number)) is None:
            base = _SPARE
            code.append(binary("mov", base, _data(number)))
        if place == "scalar":
            return Address(base, offset)
        if self._sizes[number] <= 8:
            return Address(base, offset, column, self._sizes[number])
        code.append(encoding.load_address(_SPARE, Address(base, 0, column, 8)))  # no scale is larger
        return Address(_SPARE, offset, column, 8)

    def _encode(self, steps: list[Step]) -> bytes:
        forms, code = self._builder.forms, list[bytes]()
        for action, value, register, sources in steps:
            operands = [self._address(each, code) if each.__class__ is Memory else each for each in sources]
            if action != "compute":
                name, width = ("kmovq", 16) if value.bank == MASKS else ("vmovups", self._builder.vector_bytes)
                if action == "spill":
                    code.append(vector(forms[f"{name}:store"], width, [operands[0], register]))
                else:
                    code.append(vector(forms[name], width, [register, operands[0]]))
            elif value.form is CONSTANT:
                code.append(encoding.move_wide(_SPARE, value.immediate or 0))
                code.append(vector(forms["vmovq:general"], 16, [register, _SPARE]))
                code.append(vector(forms["vpbroadcastq"], value.width, [register, register]))
            elif register is not None:
                code.append(vector(value.form, value.width, [register, *operands], value.immediate))
            else:
                streams = self._layout.streamed >> sources[0].number & 1 and value.form is forms["vmovups:store"]
                code.append(vector(forms["vmovntps:store"] if streams else value.form, value.width, operands))
        return b"".join(code)

    def _prefetch(self, operands: list[int]) -> bytes:
        code: list[bytes] = []
        for operand in operands:
            address = self._address(Memory("vector", operand), code)
            distance = PREFETCHED_VECTORS * self._builder.lanes * self._sizes[operand]
            code += [encoding.prefetch(address._replace(offset=distance + each)) for each in self._pieces(operand)]
        return b"".join(code)

    def _down_the_rows(self, total: list[Step], body: bytes, inputs: list[int]) -> bytes:
        """Return code that folds one vector of every row, and leaves the pointers as it found them."""
        rows = repeat_if(">", body + self._to_next_row(inputs) + with_immediate("sub", _ROWS_LEFT, 1))
        code = [self._encode(total[:1]), binary("mov", _ROWS_LEFT, _ROWS), rows, self._encode(total[1:])]
        for operand in inputs:
            code.append(
                binary("mov", self._pointers.get(operand, _SPARE), Address(_FRAME, FRAME["origins"] + 8 * operand))
            )
            code.append(b"" if operand in self._pointers else binary("mov", _data(operand), _SPARE))
        return b"".join(code)

    def _row(self, body: bytes, aligned: Iterable[int]) -> bytes:
        """Return the loop over one row, which aligns the widest of some operands. See Note [Overlapping vectors]."""
        lanes, in_place = self._builder.lanes, self._layout.is_in_place
        compare, to_last = binary("cmp", _COLUMN, _LIMIT), binary("mov", _LIMIT, _LAST)
        loop = repeat_if("<=", body + with_immediate("add", _COLUMN, lanes) + compare)
        start = with_immediate("mov", _COLUMN, 0)
        if self._layout.streamed:  # the row is aligned, and has whole vectors only
            return start + to_last + loop
        overlap = self._keeping_next(body) if in_place else body
        overlap += binary("mov", _COLUMN, _LIMIT)
        start += with_immediate("cmp", _LAST, MIN_ALIGNED_VECTORS * lanes)
        start += (
            skip_if("<", self._first_aligned(max(aligned, key=self._sizes.__getitem__)) + skip_if("==", overlap))
            + to_last
        )
        if in_place:
            before_last = with_immediate("sub", _LIMIT, lanes) + compare + skip_if(">", loop)
            return start + before_last + to_last + compare + skip_if("==", overlap) + body
        is_done = with_immediate("add", _LIMIT, lanes) + compare
        return start + loop + is_done + skip_if("==", binary("mov", _COLUMN, _LAST) + body)

    def _first_aligned(self, operand: int) -> bytes:
        """Return code that finds an operand's first aligned column, and compares that with 0."""
        size = self._sizes[operand]
        return b"".join([
            with_immediate("mov", _LIMIT, 0),
            binary("sub", _LIMIT, self._pointers.get(operand, _data(operand))),
            with_immediate("and", _LIMIT, size * self._builder.lanes - 1),
            encoding.shift_right(_LIMIT, size.bit_length() - 1),
            with_immediate("cmp", _LIMIT, 0),
        ])  # fmt: skip

    def _keeping_next(self, body: bytes) -> bytes:
        """Return `body` with code around it that preserves the outputs' vectors at the limit."""
        forms, save, restore = self._builder.forms, list[bytes](), list[bytes]()
        pieces = [Memory("vector", each, offset) for each in range(self._outputs) for offset in self._pieces(each)]
        for number, piece in enumerate(pieces, self._first_saved):
            size = min(self._sizes[piece.number] * self._builder.lanes, self._builder.vector_bytes)
            load, store, width = forms[move_for(size)], forms[f"{move_for(size)}:store"], max(size, 16)
            slot, pointer = _slot(number), list[bytes]()
            address = self._address(piece, pointer, _LIMIT)
            save += [*pointer, vector(load, width, [0, address]), vector(store, width, [slot, 0])]
            restore += [*pointer, vector(load, width, [0, slot]), vector(store, width, [address, 0])]
        return b"".join([*save, body, *restore])

    def _to_next_row(self, operands: list[int]) -> bytes:
        code = []
        for operand in operands:
            if operand in self._pointers:
                code.append(binary("add", self._pointers[operand], _row_stride(operand)))
            else:
                code += binary("mov", _SPARE, _row_stride(operand)), binary("add", _data(operand), _SPARE)
        return b"".join(code)
