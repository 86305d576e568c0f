"""Encode the x86-64 instructions that generated loops use. tests/fuse/test_codegen_encoding.py disassembles each."""

from __future__ import annotations

from typing import NamedTuple

RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI = range(8)
ENDBR64, VZEROUPPER, RET = b"\xf3\x0f\x1e\xfa", b"\xc5\xf8\x77", b"\xc3"


class Address(NamedTuple):
    base: int
    offset: int = 0
    scaled: int | None = None  # the register that is multiplied by `scale`
    scale: int = 1


class Form:
    """Describe one vector or mask instruction, in one of the two encodings.

    `layout` has a letter for each operand, in Intel's order: "r" for ModRM.reg, "v" for VEX.vvvv, "m" for ModRM.rm,
    which may be memory, "n" for ModRM.rm as a register only, "x" for a register in the immediate, and "k" for a
    writemask.
    """

    __slots__ = ("digit", "is_evex", "is_silent", "layout", "map", "name", "opcode", "prefix", "wide")

    def __init__(self, name: str, layout: str, code: str, wide: int, is_evex: bool, is_silent: bool = False) -> None:
        prefix, opcode_map, opcode, *digit = code.split(".")
        self.name, self.layout, self.wide, self.is_evex, self.is_silent = name, layout, wide, is_evex, is_silent
        self.prefix, self.map = ("NP", "66", "F3", "F2").index(prefix), ("", "0F", "0F38", "0F3A").index(opcode_map)
        self.opcode, self.digit = int(opcode, 16), int(digit[0]) if digit else 0


# A row has the mnemonic, the layout, the prefix, map, opcode and opcode extension, and the W bit under VEX and under
# EVEX. A dash says that the encoding is not used. What follows a colon tells forms of one mnemonic apart. ":sae" raises
# no floating-point flag, and takes whole registers only. So does ":rn-sae", which rounds to nearest.
_TABLE = """
vmovups rm NP.0F.10 0 0        vmovups:store mr NP.0F.11 0 0    vmovntps:store mr NP.0F.2B 0 0
vmovq rm F3.0F.7E 0 1          vmovq:store mr 66.0F.D6 0 1      vmovq:general rn 66.0F.6E 1 1
vmovd rm 66.0F.6E 0 -          vmovd:store mr 66.0F.7E 0 -
vpbroadcastb rm 66.0F38.78 0 0 vpbroadcastw rm 66.0F38.79 0 0   vpbroadcastd rm 66.0F38.58 0 0
vpbroadcastq rm 66.0F38.59 0 1

vaddps rvm NP.0F.58 0 0        vaddpd rvm 66.0F.58 0 1          vsubps rvm NP.0F.5C 0 0     vsubpd rvm 66.0F.5C 0 1
vmulps rvm NP.0F.59 0 0        vmulpd rvm 66.0F.59 0 1          vdivps rvm NP.0F.5E 0 0     vdivpd rvm 66.0F.5E 0 1
vsqrtps rm NP.0F.51 0 0        vsqrtpd rm 66.0F.51 0 1
vandps rvm NP.0F.54 0 0        vandnps rvm NP.0F.55 0 0         vorps rvm NP.0F.56 0 0      vxorps rvm NP.0F.57 0 0
vroundps rm 66.0F3A.08 0 -     vrndscaleps:sae rn 66.0F3A.08 - 0
vroundpd rm 66.0F3A.09 0 -     vrndscalepd:sae rn 66.0F3A.09 - 1
vcmpps rvm NP.0F.C2 0 0        vcmpps:sae rvn NP.0F.C2 - 0      vcmppd rvm 66.0F.C2 0 1     vcmppd:sae rvn 66.0F.C2 - 1
vminps:sae rvn NP.0F.5D - 0    vminpd:sae rvn 66.0F.5D - 1
vmaxps:sae rvn NP.0F.5F - 0    vmaxpd:sae rvn 66.0F.5F - 1
vaddps:rn-sae rvn NP.0F.58 - 0 vsubps:rn-sae rvn NP.0F.5C - 0   vmulps:rn-sae rvn NP.0F.59 - 0
vaddpd:rn-sae rvn 66.0F.58 - 1 vsubpd:rn-sae rvn 66.0F.5C - 1   vmulpd:rn-sae rvn 66.0F.59 - 1

vpaddb rvm 66.0F.FC 0 0        vpaddw rvm 66.0F.FD 0 0          vpaddd rvm 66.0F.FE 0 0     vpaddq rvm 66.0F.D4 0 1
vpsubb rvm 66.0F.F8 0 0        vpsubw rvm 66.0F.F9 0 0          vpsubd rvm 66.0F.FA 0 0     vpsubq rvm 66.0F.FB 0 1
vpmullw rvm 66.0F.D5 0 0       vpmulld rvm 66.0F38.40 0 0       vpmullq rvm 66.0F38.40 - 1  vpmuludq rvm 66.0F.F4 0 -
vpminsb rvm 66.0F38.38 0 0     vpminsw rvm 66.0F.EA 0 0         vpminsd rvm 66.0F38.39 0 0  vpminsq rvm 66.0F38.39 - 1
vpminub rvm 66.0F.DA 0 0       vpminuw rvm 66.0F38.3A 0 0       vpminud rvm 66.0F38.3B 0 0  vpminuq rvm 66.0F38.3B - 1
vpmaxsb rvm 66.0F38.3C 0 0     vpmaxsw rvm 66.0F.EE 0 0         vpmaxsd rvm 66.0F38.3D 0 0  vpmaxsq rvm 66.0F38.3D - 1
vpmaxub rvm 66.0F.DE 0 0       vpmaxuw rvm 66.0F38.3E 0 0       vpmaxud rvm 66.0F38.3F 0 0  vpmaxuq rvm 66.0F38.3F - 1
vpsllvd rvm 66.0F38.47 0 0     vpsllvq rvm 66.0F38.47 1 1       vpsrlvd rvm 66.0F38.45 0 0  vpsrlvq rvm 66.0F38.45 1 1
vpsrlw vn 66.0F.71.2 0 0       vpsrlq vn 66.0F.73.2 0 -         vpsllq vn 66.0F.73.6 0 -

vpcmpeqb rvm 66.0F.74 0 -      vpcmpeqw rvm 66.0F.75 0 -        vpcmpeqd rvm 66.0F.76 0 -   vpcmpeqq rvm 66.0F38.29 0 -
vpcmpgtb rvm 66.0F.64 0 -      vpcmpgtw rvm 66.0F.65 0 -        vpcmpgtd rvm 66.0F.66 0 -   vpcmpgtq rvm 66.0F38.37 0 -
vpcmpb rvm 66.0F3A.3F - 0      vpcmpw rvm 66.0F3A.3F - 1        vpcmpd rvm 66.0F3A.1F - 0   vpcmpq rvm 66.0F3A.1F - 1
vpcmpub rvm 66.0F3A.3E - 0     vpcmpuw rvm 66.0F3A.3E - 1       vpcmpud rvm 66.0F3A.1E - 0  vpcmpuq rvm 66.0F3A.1E - 1
vpblendvb rvmx 66.0F3A.4C 0 -  vblendvps rvmx 66.0F3A.4A 0 -
vpblendmb rvmk 66.0F38.66 - 0  vpblendmw rvmk 66.0F38.66 - 1
vpblendmd rvmk 66.0F38.64 - 0  vpblendmq rvmk 66.0F38.64 - 1
kandq rvn NP.0F.41 1 -         kandnq rvn NP.0F.42 1 -          korq rvn NP.0F.45 1 -       kxorq rvn NP.0F.47 1 -
knotq rn NP.0F.44 1 -          kmovq rm NP.0F.90 1 -            kmovq:store mr NP.0F.91 1 -

vpmovsxbw rm 66.0F38.20 0 0    vpmovsxbd rm 66.0F38.21 0 0      vpmovsxbq rm 66.0F38.22 0 0
vpmovsxwd rm 66.0F38.23 0 0    vpmovsxwq rm 66.0F38.24 0 0      vpmovsxdq rm 66.0F38.25 0 0
vpmovzxbw rm 66.0F38.30 0 0    vpmovzxbd rm 66.0F38.31 0 0      vpmovzxbq rm 66.0F38.32 0 0
vpmovzxwd rm 66.0F38.33 0 0    vpmovzxwq rm 66.0F38.34 0 0      vpmovzxdq rm 66.0F38.35 0 0
vpmovwb nr F3.0F38.30 - 0      vpmovdb nr F3.0F38.31 - 0        vpmovqb nr F3.0F38.32 - 0
vpmovdw nr F3.0F38.33 - 0      vpmovqw nr F3.0F38.34 - 0        vpmovqd nr F3.0F38.35 - 0
vpackuswb rvm 66.0F.67 0 -     vpackusdw rvm 66.0F38.2B 0 -     vpacksswb rvm 66.0F.63 0 -
vpshufd rm 66.0F.70 0 -        vpermq rm 66.0F3A.00 1 1         vpermq:indexed rvm 66.0F38.36 - 1
vunpcklps rvm NP.0F.14 0 0     vunpckhps rvm NP.0F.15 0 0       vshufps rvm NP.0F.C6 0 0
vunpcklpd rvm 66.0F.14 0 1     vunpckhpd rvm 66.0F.15 0 1
vcvtps2pd rm NP.0F.5A 0 0      vcvtpd2ps rm 66.0F.5A 0 1
vcvtdq2ps rm NP.0F.5B 0 0      vcvtdq2pd rm F3.0F.E6 0 0        vcvtqq2ps rm NP.0F.5B - 1   vcvtqq2pd rm F3.0F.E6 - 1
vcvtudq2ps rm F2.0F.7A - 0     vcvtudq2pd rm F3.0F.7A - 0       vcvtuqq2ps rm F2.0F.7A - 1  vcvtuqq2pd rm F3.0F.7A - 1
vcvttps2dq rm F3.0F.5B 0 0     vcvttpd2dq rm 66.0F.E6 0 1       vcvttps2qq rm 66.0F.7A - 0  vcvttpd2qq rm 66.0F.7A - 1
"""


def _forms(is_evex: bool) -> dict[str, Form]:
    words = _TABLE.split()
    rows = [words[start : start + 5] for start in range(0, len(words), 5)]
    return {
        name: Form(name, layout, code, int(bits[is_evex]), is_evex, name.endswith("sae"))
        for name, layout, code, *bits in rows
        if bits[is_evex] != "-"
    }


VEX, EVEX = _forms(False), _forms(True)


def _modrm(reg: int, rm: int | Address, short_offsets: bool = True) -> tuple[int, int, bytes]:
    """Return the X and B extension bits, and the bytes from ModRM to the displacement."""
    reg = (reg & 7) << 3
    if isinstance(rm, int):
        return rm >> 4, rm >> 3 & 1, bytes([0xC0 | reg | rm & 7])
    base, offset, scaled, scale = rm
    if offset == 0 and base & 7 != RBP:
        mode, displacement = 0x00, b""
    elif offset == 0 or (short_offsets and -128 <= offset < 128):
        mode, displacement = 0x40, offset.to_bytes(1, "little", signed=True)
    else:
        mode, displacement = 0x80, offset.to_bytes(4, "little", signed=True)
    if scaled is None and base & 7 != RSP:
        return 0, base >> 3, bytes([mode | reg | base & 7]) + displacement
    index = RSP if scaled is None else scaled
    sib = (scale.bit_length() - 1) << 6 | (index & 7) << 3 | base & 7
    return index >> 3, base >> 3, bytes([mode | reg | RSP, sib]) + displacement


def vector(form: Form, width: int, operands: list[int | Address], immediate: int | None = None) -> bytes:
    """Encode an instruction whose widest register has `width` bytes. For two source masks that is 32."""
    reg, other, writemask = form.digit, 0, 0
    for letter, operand in zip(form.layout, operands, strict=True):
        if letter in "mn":
            rm = operand
        elif not isinstance(operand, int):
            raise TypeError(f"{form.name} takes no address for its operand {letter!r}")
        elif letter == "r":
            reg = operand
        elif letter == "v":
            other = operand
        elif letter == "k":
            writemask = operand
        else:
            immediate = operand << 4
    x, b, rest = _modrm(reg, rm, not form.is_evex)  # EVEX would scale a short offset, differently for each form
    extensions = ((reg >> 3 & 1) << 7 | x << 6 | b << 5) ^ 0xE0 | form.map
    second = form.wide << 7 | (~other & 15) << 3 | form.prefix
    if form.is_evex:
        length = 0x10 if form.is_silent else width >> 5 << 5
        head = [0x62, extensions | ~reg & 16, second | 4, length | ~other >> 1 & 8 | writemask, form.opcode]
    else:
        head = [0xC4, extensions, second | width >> 5 << 2, form.opcode]
    return bytes(head) + rest if immediate is None else bytes(head) + rest + bytes([immediate])


# The opcodes of 64-bit instructions: on a register and a register or memory, and with an extension and an immediate.
_BINARY = {"mov": 0x8B, "add": 0x03, "sub": 0x2B, "cmp": 0x3B}
_WITH_IMMEDIATE = {"mov": (0xC7, 0), "add": (0x81, 0), "and": (0x81, 4), "sub": (0x81, 5), "cmp": (0x81, 7)}
_INTO_MEMORY = {"mov": 0x89, "add": 0x01, "sub": 0x29}
_CONDITIONS = {"==": 0x4, "!=": 0x5, "<": 0xC, ">=": 0xD, "<=": 0xE, ">": 0xF}


def _general(opcode: int, reg: int, rm: int | Address) -> bytes:
    x, b, rest = _modrm(reg, rm)
    return bytes([0x48 | reg >> 3 << 2 | x << 1 | b, opcode]) + rest


def binary(name: str, target: int | Address, source: int | Address) -> bytes:
    """Encode "mov", "add", "sub" or "cmp" on two general registers, or on one and memory."""
    if isinstance(target, int):
        return _general(_BINARY[name], target, source)
    assert isinstance(source, int)
    return _general(_INTO_MEMORY[name], source, target)


def with_immediate(name: str, target: int | Address, number: int) -> bytes:
    return _general(*_WITH_IMMEDIATE[name], target) + number.to_bytes(4, "little", signed=True)


def load_address(register: int, address: Address) -> bytes:
    return _general(0x8D, register, address)


def shift_right(register: int, count: int) -> bytes:
    return _general(0xC1, 5, register) + bytes([count])


def move_wide(register: int, number: int) -> bytes:
    return bytes([0x48 | register >> 3, 0xB8 | register & 7]) + number.to_bytes(8, "little")


def prefetch(address: Address) -> bytes:
    """Encode a hint that brings a line into the L2 cache. It never faults."""
    x, b, rest = _modrm(2, address)
    return bytes([0x40 | x << 1 | b, 0x0F, 0x18]) + rest


def push(register: int) -> bytes:
    return bytes([0x40 | register >> 3, 0x50 | register & 7])


def pop(register: int) -> bytes:
    return bytes([0x40 | register >> 3, 0x58 | register & 7])


def _jump(relation: str, distance: int) -> bytes:
    return bytes([0x0F, 0x80 | _CONDITIONS[relation]]) + distance.to_bytes(4, "little", signed=True)


def skip_if(relation: str, code: bytes) -> bytes:
    """Return `code` behind a jump over it, which is taken if the last signed comparison found this relation."""
    return _jump(relation, len(code)) + code


def repeat_if(relation: str, code: bytes) -> bytes:
    """Return `code` followed by a jump to its start, which is taken if its last comparison found this relation."""
    return code + _jump(relation, -len(code) - len(_jump(relation, 0)))
