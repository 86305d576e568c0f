"""Describe the body of a vector loop as instructions in single-assignment form, for any instruction set."""

from __future__ import annotations

import abc
import struct
from collections.abc import Callable
from typing import Any, NamedTuple

VECTORS, MASKS = range(2)  # the banks of registers


class Type(NamedTuple):
    kind: str  # as in NumPy: "b", "i", "u", "f" or "c"
    size: int

    @property
    def part(self) -> Type:
        """The type of a lane: that of a complex number's parts, or else this one."""
        return Type("f", self.size // 2) if self.kind == "c" else self

    def pack(self, number: float) -> bytes:
        if self.kind == "f":
            return struct.pack("<f" if self.size == 4 else "<d", number)
        return (int(number) % (1 << 8 * self.size)).to_bytes(self.size, "little")


BOOL, BYTE, INT32, FLOAT32, FLOAT64 = Type("b", 1), Type("u", 1), Type("i", 4), Type("f", 4), Type("f", 8)


class Memory(NamedTuple):
    """Name the current vector of an operand, the one element of a scalar operand, or a spill slot."""

    place: str  # "vector", "scalar" or "slot"
    number: int
    offset: int = 0  # in bytes


class Vector:
    """Stand for one instruction and for its result.

    If `home` is set from the start, the value lies in memory, and the instruction loads it on demand.
    """

    __slots__ = (
        "bank", "form", "home", "immediate", "is_loadable", "is_power_of_two", "lane", "may_signal", "reads_memory",
        "register", "sources", "uses", "varies", "width",
    )  # fmt: skip

    def __init__(
        self, form: Any, width: int, sources: tuple[Any, ...], immediate: int | None, bank: int | None, varies: bool
    ) -> None:
        self.form, self.width, self.immediate = form, width, immediate  # only the target looks at these
        self.sources = sources  # Vectors, and Memory that the instruction addresses itself
        self.bank = bank  # None if there is no result
        self.varies = varies  # along a row; what does not is computed before the loop
        self.reads_memory = -1  # the position of the source that may stay in memory
        self.is_loadable = True  # other instructions may read it at its home
        self.may_signal = False  # it may hold a signalling NaN
        self.is_power_of_two = False  # it is a float with an exact reciprocal
        self.lane = 0  # the bytes per lane of a mask that lies in a vector register
        self.home: Memory | None = None
        self.register: int | None = None
        self.uses: list[int] = []


class Pair(NamedTuple):
    """Hold complex numbers as a vector of real parts and one of imaginary parts."""

    re: Vector
    im: Vector

    @property
    def varies(self) -> bool:
        return self.re.varies or self.im.varies


class Builder(abc.ABC):
    """Collect a loop's instructions. Equal ones are shared, and invariant ones go to the prologue.

    Every value has `lanes` elements, so a narrower type fills only part of a register. A bool is a mask. The operations
    raise exactly the floating-point flags of their IEEE counterparts, unless they are said to be silent.
    """

    name: str
    vector_bytes: int
    registers: tuple[range, ...]  # by bank
    has_silent_arithmetic = False

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.prologue: list[Vector] = []
        self.body: list[Vector] = []
        # Of a loop that folds its rows: the instruction that starts the total, the one that updates it, and the store.
        self.total: tuple[Vector, ...] = ()
        self._shared: dict[tuple[Any, ...], Vector] = {}

    def append(
        self, form: Any, width: int, sources: tuple[Any, ...], immediate: int | None = None, bank: int = VECTORS
    ) -> Vector:
        """Return the result of an instruction, which is added unless the loop has it already."""
        key = (form, width, sources, immediate)
        if (value := self._shared.get(key)) is None:
            varies = False
            for source in sources:
                varies |= source.__class__ is Vector and source.varies
            value = self._shared[key] = Vector(form, width, sources, immediate, bank, varies)
            (self.body if varies else self.prologue).append(value)
        return value

    def constant(self, kind: Type, number: float) -> Vector:
        return self.pattern(kind, kind.pack(number))

    def sign_bit(self, kind: Type) -> Vector:
        return self.constant(Type("u", kind.size), 1 << 8 * kind.size - 1)

    def flip_sign(self, kind: Type, x: Vector) -> Vector:
        return self.bitwise("xor", kind, x, self.sign_bit(kind))

    def magnitude(self, kind: Type, x: Vector) -> Vector:
        """Return `x` with the top bit of each lane cleared."""
        return self.bitwise("and", kind, x, self.constant(Type("i", kind.size), (1 << 8 * kind.size - 1) - 1))

    def is_nonzero(self, kind: Type, x: Vector) -> Vector:
        return x if kind is BOOL else self.compare("!=", kind, x, self.constant(kind, 0), silent=False)

    def pattern_pair(self, kind: Type, element: bytes) -> Pair:
        part = kind.part
        return Pair(self.pattern(part, element[: part.size]), self.pattern(part, element[part.size :]))

    def silent_arithmetic(self, operator: str, kind: Type, a: Vector, b: Vector) -> Vector:
        """Apply "+", "-" or "*" to floats silently, if the target `has_silent_arithmetic`."""
        raise NotImplementedError(f"{self.name} has no silent arithmetic")

    @classmethod
    @abc.abstractmethod
    def converts(cls, source: Type, target: Type) -> bool:
        """Return whether `convert` takes these types."""

    @abc.abstractmethod
    def pattern(self, kind: Type, element: bytes) -> Vector:
        """Return a vector with these bytes in each lane."""

    @abc.abstractmethod
    def load(self, kind: Type, operand: int, is_scalar: bool) -> Vector: ...

    @abc.abstractmethod
    def load_pair(self, kind: Type, operand: int, is_scalar: bool) -> Pair: ...

    @abc.abstractmethod
    def store(self, results: list[tuple[Type, Vector | Pair]]) -> None:
        """End the body by writing the first operands. No input is read afterwards, so an output may be an input."""

    @abc.abstractmethod
    def fold(self, kind: Type, identity: float, combine: Callable[[Vector], Vector]) -> None:
        """End the body by combining this row's value with the total, which goes to the first operand."""

    @abc.abstractmethod
    def arithmetic(self, operator: str, kind: Type, a: Vector, b: Vector) -> Vector:
        """Apply "+", "-", "*" or, to floats, "/". Integers wrap."""

    @abc.abstractmethod
    def sqrt(self, kind: Type, x: Vector) -> Vector: ...

    @abc.abstractmethod
    def round(self, mode: str, kind: Type, x: Vector) -> Vector:
        """Round floats silently, as "rint", "floor", "ceil" or "trunc" does."""

    @abc.abstractmethod
    def bitwise(self, operator: str, kind: Type, a: Vector, b: Vector) -> Vector:
        """Apply "and", "or", "xor" or "andn", which is ~a & b, to bits or to bools."""

    @abc.abstractmethod
    def invert(self, kind: Type, x: Vector) -> Vector: ...

    @abc.abstractmethod
    def shift(self, operator: str, kind: Type, x: Vector, count: Vector) -> Vector:
        """Shift integers of 4 or 8 bytes by "<<" or ">>". Zeros move in, however large the unsigned count is."""

    @abc.abstractmethod
    def compare(self, relation: str, kind: Type, a: Vector, b: Vector, silent: bool = True) -> Vector:
        """Apply "==", "!=", "<", "<=" or, to floats, "unordered". Unless `silent`, a signalling NaN is invalid."""

    @abc.abstractmethod
    def select(self, kind: Type, mask: Vector, yes: Vector, no: Vector) -> Vector:
        """Choose between two numbers."""

    @abc.abstractmethod
    def extreme(self, which: str, kind: Type, a: Vector, b: Vector) -> Vector:
        """Return the "max" or "min" of two numbers silently. For a tie or a NaN that is `b`."""

    @abc.abstractmethod
    def convert(self, source: Type, target: Type, x: Vector) -> Vector:
        """Cast between numbers as C does. A float that is out of range becomes what `vec/convert.h` makes of it."""
