"""Choose the AVX2 or AVX-512 instructions for a Builder's operations."""

from __future__ import annotations

import abc
from collections.abc import Callable
from typing import ClassVar

from engine._fuse.codegen.encoding import EVEX, VEX, Form
from engine._fuse.codegen.vectors import BOOL, BYTE, INT32, MASKS, VECTORS, Builder, Memory, Pair, Type, Vector

CONSTANT = "constant"  # the form of a vector that repeats its immediate, which has 8 bytes
_INTEGERS = {1: "b", 2: "w", 4: "d", 8: "q"}
_FLOATS = {4: "ps", 8: "pd"}
_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div"}
_ROUNDINGS = {"rint": 8, "floor": 9, "ceil": 10, "trunc": 11}
_FLOAT_RELATIONS = {"==": 0x00, "!=": 0x04, "<": 0x11, "<=": 0x12, "unordered": 0x03}  # no quiet NaN is invalid
_INTEGER_RELATIONS = {"==": 0, "<": 1, "<=": 2, "!=": 4}
_WORD, _QUADWORD = Type("u", 2), Type("u", 8)
# Orders of a register's eight quadwords: the even ones first, and the way back.
_UNZIPPED, _ZIPPED = bytes([0, 2, 4, 6, 1, 3, 5, 7]), bytes([0, 4, 1, 5, 2, 6, 3, 7])


def move_for(size: int) -> str:
    """Return the instruction that moves exactly `size` bytes."""
    return {4: "vmovd", 8: "vmovq"}.get(size, "vmovups")


class X86(Builder):
    """Hold what both targets share. An instruction is as wide as its lanes need, so no float lane is stale."""

    forms: ClassVar[dict[str, Form]]

    def _emit(
        self, name: str, size: int, *sources: Vector, immediate: int | None = None, bank: int = VECTORS
    ) -> Vector:
        """Add an instruction whose widest lanes have `size` bytes."""
        form = self.forms[name]
        value = self.append(form, max(16, size * self.lanes), sources, immediate, bank)
        value.reads_memory = form.layout.find("m") - 1
        return value

    def _pass_on(self, result: Vector, *sources: Vector) -> Vector:
        """Return `result`, which is made of the bits of `sources`."""
        for source in sources:
            result.may_signal |= source.may_signal
        return result

    def pattern(self, kind: Type, element: bytes) -> Vector:
        bits = int.from_bytes(element * (8 // kind.size), "little")
        value = self.append(CONSTANT, self.vector_bytes, (), bits)
        if kind.kind == "f":
            infinity, quiet = (0x7F800000, 1 << 22) if kind.size == 4 else (0x7FF << 52, 1 << 51)
            value.may_signal |= infinity < bits % (1 << 8 * kind.size - 1) < infinity | quiet
        return self.is_nonzero(BYTE, value) if kind is BOOL else value

    def load(self, kind: Type, operand: int, is_scalar: bool, offset: int = 0) -> Vector:
        size = kind.size * self.lanes
        if is_scalar:
            form = self.forms[f"vpbroadcast{_INTEGERS[kind.size]}"]
            value = self.append(form, self.vector_bytes, (Memory("scalar", operand, offset),))
        else:
            value = Vector(self.forms[move_for(size)], max(16, size), (), None, VECTORS, True)
            value.home, value.is_loadable = Memory("vector", operand, offset), size >= 16
        value.may_signal = True
        return self.is_nonzero(BYTE, value) if kind is BOOL else value

    def load_pair(self, kind: Type, operand: int, is_scalar: bool) -> Pair:
        size = kind.part.size
        step = size if is_scalar else size * self.lanes
        low, high = (self.load(kind.part, operand, is_scalar, offset) for offset in (0, step))
        if is_scalar:
            return Pair(low, high)
        if size == 4:
            parts = [self._emit("vshufps", 4, low, high, immediate=chosen) for chosen in (0b10001000, 0b11011101)]
        else:
            parts = [self._emit(f"vunpck{half}pd", 8, low, high) for half in "lh"]
        return Pair(*[self._pass_on(self._reorder(_UNZIPPED, size, x), low) for x in parts])

    def _interleave(self, size: int, z: Pair) -> list[Vector]:
        """Return the two vectors that hold complex numbers in memory. Their parts have `size` bytes."""
        re, im = (self._reorder(_ZIPPED, size, x) for x in z)
        return [self._emit(f"vunpck{half}{_FLOATS[size]}", size, re, im) for half in "lh"]

    def _reorder(self, order: bytes, size: int, x: Vector) -> Vector:
        """Move quadwords between the blocks of 16 bytes, which the other shuffles do not leave."""
        if size * self.lanes == 64:
            places = self._emit("vpmovzxbq", size, self.pattern(_QUADWORD, order))
            return self._emit("vpermq:indexed", size, places, x)
        return self._emit("vpermq", size, x, immediate=0b11011000) if size * self.lanes == 32 else x

    def store(self, results: list[tuple[Type, Vector | Pair]]) -> None:
        stores = []
        for operand, (kind, value) in enumerate(results):
            if isinstance(value, Pair):
                for half, x in enumerate(self._interleave(kind.part.size, value)):
                    stores.append(self._store_of(kind.part, operand, x, half * kind.part.size * self.lanes))
                continue
            if kind is BOOL:
                value = self.select(BYTE, value, self.constant(BYTE, 1), self.constant(BYTE, 0))
            elif value.home:
                value = self._emit("vmovups", kind.size, value)
            stores.append(self._store_of(kind, operand, value))
        self.body += stores

    def _store_of(self, kind: Type, operand: int, value: Vector, offset: int = 0) -> Vector:
        size = kind.size * self.lanes
        form = self.forms[f"{move_for(size)}:store"]
        return Vector(form, max(16, size), (Memory("vector", operand, offset), value), None, None, True)

    def fold(self, kind: Type, identity: float, combine: Callable[[Vector], Vector]) -> None:
        bits = int.from_bytes(kind.pack(identity) * (8 // kind.size), "little")
        start = Vector(CONSTANT, self.vector_bytes, (), bits, VECTORS, True)
        start.may_signal = True
        updated = combine(start)  # the last instruction of the body
        self.total = start, updated, self._store_of(kind, 0, updated)

    def arithmetic(self, operator: str, kind: Type, a: Vector, b: Vector) -> Vector:
        if kind.kind == "f":
            return self._emit(f"v{_ARITHMETIC[operator]}{_FLOATS[kind.size]}", kind.size, a, b)
        if operator != "*":
            return self._emit(f"vp{_ARITHMETIC[operator]}{_INTEGERS[kind.size]}", kind.size, a, b)
        if kind.size > 1:
            return self._emit(f"vpmull{_INTEGERS[kind.size]}", kind.size, a, b)
        # Bytes are multiplied as the low and the high halves of words.
        low = self.constant(_WORD, 0xFF)
        even = self._emit("vandps", 1, self._emit("vpmullw", 1, a, b), low)
        odd = self._emit("vpmullw", 1, self._emit("vpsrlw", 1, a, immediate=8), self._emit("vandnps", 1, low, b))
        return self._emit("vorps", 1, even, odd)

    def sqrt(self, kind: Type, x: Vector) -> Vector:
        return self._emit(f"vsqrt{_FLOATS[kind.size]}", kind.size, x)

    def bitwise(self, operator: str, kind: Type, a: Vector, b: Vector) -> Vector:
        if kind is BOOL:
            return self._combine_masks(operator, a, b)
        return self._pass_on(self._emit(f"v{operator}ps", kind.size, a, b), a, b)

    def shift(self, operator: str, kind: Type, x: Vector, count: Vector) -> Vector:
        return self._emit(f"vps{'l' if operator == '<<' else 'r'}lv{_INTEGERS[kind.size]}", kind.size, x, count)

    def _integer_extreme(self, which: str, kind: Type, a: Vector, b: Vector) -> Vector:
        return self._emit(f"vp{which}{'s' if kind.kind == 'i' else 'u'}{_INTEGERS[kind.size]}", kind.size, a, b)

    def convert(self, source: Type, target: Type, x: Vector) -> Vector:
        widest = max(source.size, target.size)
        if source.kind != "f" and target.kind != "f":
            return self._resize(source, target.size, x)
        if source.kind != "f":
            if source.size < 4:
                source, x = INT32, self._resize(source, 4, x)
            name = f"vcvt{'u' * (source.kind == 'u')}{_INTEGERS[source.size]}q2{_FLOATS[target.size]}"
            return self._emit(name, widest, x)
        if target.kind == "f":
            return self._emit(f"vcvt{_FLOATS[source.size]}2{_FLOATS[target.size]}", widest, x)
        if target.kind == "u" and target.size >= 4:
            return self._to_unsigned(source, target, x)
        signed = Type("i", max(target.size, 4))
        truncated = self._emit(f"vcvtt{_FLOATS[source.size]}2{_INTEGERS[signed.size]}q", widest, x)
        return self._resize(signed, target.size, truncated)

    def _to_unsigned(self, source: Type, target: Type, x: Vector) -> Vector:
        """Move the upper half of the range into the signed one, and back after the conversion."""
        middle = self.constant(source, 2.0 ** (8 * target.size - 1))
        is_high = self.compare("<=", Type("i", source.size), middle, x)
        lowered = self.arithmetic("-", source, x, self.select(source, is_high, middle, self.constant(source, 0)))
        top = self.select(target, is_high, self.sign_bit(target), self.constant(target, 0))
        return self.bitwise("xor", target, self.convert(source, Type("i", target.size), lowered), top)

    def _resize(self, source: Type, size: int, x: Vector) -> Vector:
        """Extend or truncate integers."""
        if size <= source.size:
            return x if size == source.size else self._truncate(source.size, size, x)
        extension = "sx" if source.kind == "i" else "zx"
        return self._emit(f"vpmov{extension}{_INTEGERS[source.size]}{_INTEGERS[size]}", size, x)

    @abc.abstractmethod
    def _truncate(self, source: int, target: int, x: Vector) -> Vector: ...

    @abc.abstractmethod
    def _combine_masks(self, operator: str, a: Vector, b: Vector) -> Vector: ...


class Avx512(X86):
    """Keep masks in their own registers, and silence an instruction with a bit of its encoding."""

    name, vector_bytes, registers = "avx512", 64, (range(32), range(1, 8))
    forms: ClassVar[dict[str, Form]] = EVEX | {name: form for name, form in VEX.items() if name[0] == "k"}
    has_silent_arithmetic = True

    @classmethod
    def converts(cls, source: Type, target: Type) -> bool:
        return True

    def silent_arithmetic(self, operator: str, kind: Type, a: Vector, b: Vector) -> Vector:
        return self._emit(f"v{_ARITHMETIC[operator]}{_FLOATS[kind.size]}:rn-sae", kind.size, a, b)

    def round(self, mode: str, kind: Type, x: Vector) -> Vector:
        return self._emit(f"vrndscale{_FLOATS[kind.size]}:sae", kind.size, x, immediate=_ROUNDINGS[mode])

    def invert(self, kind: Type, x: Vector) -> Vector:
        if kind is BOOL:
            return self.append(self.forms["knotq"], 16, (x,), None, MASKS)
        return self.bitwise("xor", kind, x, self.constant(kind, -1))

    def compare(self, relation: str, kind: Type, a: Vector, b: Vector, silent: bool = True) -> Vector:
        if kind.kind == "f":
            name = f"vcmp{_FLOATS[kind.size]}{':sae' * (silent and (a.may_signal or b.may_signal))}"
            return self._emit(name, kind.size, a, b, immediate=_FLOAT_RELATIONS[relation], bank=MASKS)
        name = f"vpcmp{'u' * (kind.kind == 'u')}{_INTEGERS[kind.size]}"
        return self._emit(name, kind.size, a, b, immediate=_INTEGER_RELATIONS[relation], bank=MASKS)

    def select(self, kind: Type, mask: Vector, yes: Vector, no: Vector) -> Vector:
        return self._pass_on(self._emit(f"vpblendm{_INTEGERS[kind.size]}", kind.size, no, yes, mask), yes, no)

    def extreme(self, which: str, kind: Type, a: Vector, b: Vector) -> Vector:
        if kind.kind != "f":
            return self._integer_extreme(which, kind, a, b)
        return self._pass_on(self._emit(f"v{which}{_FLOATS[kind.size]}:sae", kind.size, a, b), b)

    def _truncate(self, source: int, target: int, x: Vector) -> Vector:
        return self._emit(f"vpmov{_INTEGERS[source]}{_INTEGERS[target]}", source, x)

    def _combine_masks(self, operator: str, a: Vector, b: Vector) -> Vector:
        return self.append(self.forms[f"k{operator}q"], 32, (a, b), None, MASKS)


class Avx2(X86):
    """Keep a mask as lanes of all ones or zeros, and silence an instruction by first quieting its signalling NaNs."""

    name, vector_bytes, registers = "avx2", 32, (range(16),)
    forms = VEX

    @classmethod
    def converts(cls, source: Type, target: Type) -> bool:
        if (source.kind == "f") == (target.kind == "f"):
            return True
        return target.size < 8 if source.kind == "f" else source.size < 4 or source == INT32

    def _mask(self, value: Vector, lane: int) -> Vector:
        value.lane = lane
        return value

    def _with_lanes(self, lane: int, mask: Vector) -> Vector:
        """Return a mask with lanes of `lane` bytes."""
        if mask.lane < lane:
            return self._mask(self._resize(Type("i", mask.lane), lane, mask), lane)
        while mask.lane > lane:
            mask = self._mask(self._close_up(mask.lane, self._emit("vpacksswb", mask.lane, mask, mask)), mask.lane // 2)
        return mask

    def _close_up(self, size: int, packed: Vector) -> Vector:
        """Join the two halves of a register, whose lanes of `size` bytes have been packed within each."""
        return self._emit("vpermq", size, packed, immediate=0b1000) if size * self.lanes > 16 else packed

    def _quiet(self, kind: Type, x: Vector) -> Vector:
        if not x.may_signal:
            return x
        bits = Type("i", kind.size)
        is_nan = self.compare("<", bits, self.constant(kind, float("inf")), self.magnitude(kind, x))
        quiet_bit = self._emit("vandps", kind.size, is_nan, self.constant(bits, 1 << (22 if kind.size == 4 else 51)))
        return self._emit("vorps", kind.size, quiet_bit, x)

    def arithmetic(self, operator: str, kind: Type, a: Vector, b: Vector) -> Vector:
        if operator != "*" or kind.kind == "f" or kind.size < 8:
            return super().arithmetic(operator, kind, a, b)
        high_a, high_b = self._emit("vpsrlq", 8, a, immediate=32), self._emit("vpsrlq", 8, b, immediate=32)
        cross = self._emit("vpaddq", 8, self._emit("vpmuludq", 8, high_a, b), self._emit("vpmuludq", 8, a, high_b))
        return self._emit("vpaddq", 8, self._emit("vpsllq", 8, cross, immediate=32), self._emit("vpmuludq", 8, a, b))

    def round(self, mode: str, kind: Type, x: Vector) -> Vector:
        return self._emit(f"vround{_FLOATS[kind.size]}", kind.size, self._quiet(kind, x), immediate=_ROUNDINGS[mode])

    def invert(self, kind: Type, x: Vector) -> Vector:
        if kind is BOOL:
            return self._mask(self._emit("vxorps", x.lane, x, self.constant(BYTE, -1)), x.lane)
        return self.bitwise("xor", kind, x, self.constant(kind, -1))

    def compare(self, relation: str, kind: Type, a: Vector, b: Vector, silent: bool = True) -> Vector:
        size = kind.size
        if kind.kind == "f":
            if silent:
                a, b = self._quiet(kind, a), self._quiet(kind, b)
            return self._mask(
                self._emit(f"vcmp{_FLOATS[size]}", size, a, b, immediate=_FLOAT_RELATIONS[relation]), size
            )
        if relation == "==":
            return self._mask(self._emit(f"vpcmpeq{_INTEGERS[size]}", size, a, b), size)
        if relation != "<":
            return self.invert(BOOL, self.compare("==" if relation == "!=" else "<", kind, b, a))
        if kind.kind == "u":
            a, b = (self.bitwise("xor", kind, x, self.sign_bit(kind)) for x in (a, b))
        return self._mask(self._emit(f"vpcmpgt{_INTEGERS[size]}", size, b, a), size)

    def select(self, kind: Type, mask: Vector, yes: Vector, no: Vector) -> Vector:
        mask = self._with_lanes(kind.size, mask)
        if no.form is CONSTANT and no.immediate == 0 and not no.varies:
            return self._pass_on(self._emit("vandps", kind.size, mask, yes), yes)
        name = "vblendvps" if kind.size >= 4 else "vpblendvb"
        return self._pass_on(self._emit(name, kind.size, no, yes, mask), yes, no)

    def extreme(self, which: str, kind: Type, a: Vector, b: Vector) -> Vector:
        if kind.kind != "f" and kind.size < 8:
            return self._integer_extreme(which, kind, a, b)
        return self.select(kind, self.compare("<", kind, *((b, a) if which == "max" else (a, b))), a, b)

    def _truncate(self, source: int, target: int, x: Vector) -> Vector:
        while source > target:
            if source == 8:
                packed = self._emit("vpshufd", 8, x, immediate=0b1000)
            else:
                low = self._emit("vandps", source, x, self.constant(Type("u", source), (1 << 4 * source) - 1))
                packed = self._emit("vpackusdw" if source == 4 else "vpackuswb", source, low, low)
            source, x = source // 2, self._close_up(source, packed)
        return x

    def _combine_masks(self, operator: str, a: Vector, b: Vector) -> Vector:
        lane = max(a.lane, b.lane)
        return self._mask(
            self._emit(f"v{operator}ps", lane, self._with_lanes(lane, a), self._with_lanes(lane, b)), lane
        )
