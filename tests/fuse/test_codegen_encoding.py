"""Every instruction form of the generator, read back by the disassembler of GNU binutils."""

import itertools
import re
import shutil
import subprocess

import numpy as np
import pytest

from engine._fuse.codegen import encoding, kernels
from engine._fuse.codegen.encoding import EVEX, RSP, VEX, Address
from engine._fuse.codegen.launch import Layout
from engine._fuse.codegen.selection import Avx2, Avx512
from tests.fuse.stages import GENERATED, WITH_COMPLEX, random_trace

GENERAL = "rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15".split()  # noqa: SIM905
OFFSETS = [0, 8, 127, 128, -128, -129, 4096]
ADDRESSES = [
    *[Address(base, offset) for base in range(16) for offset in OFFSETS],
    *[Address(base, 0, index, 1 << (base + index) % 4) for base in range(16) for index in range(16) if index != RSP],
]
IMMEDIATE = 0xA7  # no comparison has a mnemonic of its own for it
WITH_IMMEDIATE = re.compile(r"vround|vrndscale|vcmp|vpcmpu?[bwdq]$|vps[lr]l[wq]|vpshuf|vshuf|vpermq$")
MEMORY_ONLY = ("vmovntps:store", "vmovd", "vmovd:store", "kmovq:store")
WIDTHS = {"x": 16, "y": 32, "z": 64}


@pytest.fixture
def disassemble(tmp_path):
    if not shutil.which("objdump") or "x86-64" not in subprocess.check_output(["objdump", "--help"], text=True):
        pytest.skip("there is no objdump for x86-64")

    def disassemble(pieces):
        """Return the offset and the text of each instruction."""
        (tmp_path / "code").write_bytes(b"".join(pieces))
        command = ["objdump", "-D", "-b", "binary", "-m", "i386:x86-64", "-M", "intel", "--no-show-raw-insn", "code"]
        listing = subprocess.check_output(command, cwd=tmp_path, text=True)
        lines = re.findall(r"^ *(\w+):\t(?:\{evex\} |rex )?(.*)$", listing, re.MULTILINE)
        return [(int(offset, 16), " ".join(text.replace("+0x0]", "]").split())) for offset, text in lines]

    return disassemble


def texts_of(disassemble, pieces):
    """Return the text of each piece, which must be exactly one instruction."""
    offsets, texts = zip(*disassemble(pieces), strict=True)
    assert list(offsets) == [0, *itertools.accumulate(map(len, pieces))][:-1]
    return texts


def shown(operand):
    if isinstance(operand, int):
        return GENERAL[operand]
    index = "" if operand.scaled is None else f"+{GENERAL[operand.scaled]}*{operand.scale}"
    return f"[{GENERAL[operand.base]}{index}{f'{operand.offset:+#x}' if operand.offset else ''}]"


def widths_of(form):
    if form.name[0] == "k":
        return [32 if len(form.layout) == 3 else 16]
    if form.name.partition(":")[0] in ("vmovd", "vmovq"):
        return [16]
    if form.is_silent:
        return [64]
    if form.name.startswith("vpermq"):
        return [32, 64] if form.is_evex else [32]
    return [16, 32, 64] if form.is_evex else [16, 32]


def bank_of(form, letter):
    """Return the name and the numbers of the registers that an operand may be."""
    if form.name[0] == "k" or letter == "k" or (letter == "r" and form.is_evex and "cmp" in form.name):
        return "k", range(1, 8)
    if letter == "n" and form.name.endswith(":general"):
        return "general", range(16)
    return "mm", range(32 if form.is_evex else 16)


def cases_of(form, rng):
    """Yield operands that have each register in each place, and then some addresses."""
    banks = [bank_of(form, letter)[1] for letter in form.layout]
    if form.name in MEMORY_ONLY:
        banks[form.layout.index("m")] = ADDRESSES[::20]
    for place, bank in enumerate(banks):
        for operand in bank:
            yield [operand if other == place else each[rng.integers(len(each))] for other, each in enumerate(banks)]
    if "m" in form.layout:
        count = len(ADDRESSES) if form.name == "vmovups" else 6
        for index in rng.choice(len(ADDRESSES), count, replace=False):
            pairs = zip(form.layout, banks, strict=True)
            yield [ADDRESSES[index] if letter == "m" else each[-1] for letter, each in pairs]


def expected_text(form, operands, immediate):
    words = []
    for letter, operand in zip(form.layout, operands, strict=True):
        bank = bank_of(form, letter)[0]
        if letter == "k":
            words[0] += f"{{k{operand}}}"
        else:
            words.append(shown(operand) if bank == "general" or isinstance(operand, Address) else f"{bank}{operand}")
    words[-1] += f"{{{form.name.partition(':')[2]}}}" * form.is_silent
    return f"{form.name.partition(':')[0]} {','.join(words + [hex(IMMEDIATE)] * (immediate is not None))}"


@pytest.mark.parametrize("forms", [VEX, EVEX], ids=["vex", "evex"])
def test_vector_forms(forms, disassemble, rng):
    cases = []
    for form in forms.values():
        immediate = IMMEDIATE if WITH_IMMEDIATE.match(form.name) else None
        widths = itertools.cycle(widths_of(form))
        cases += [(form, next(widths), operands, immediate) for operands in cases_of(form, rng)]
    pieces = [encoding.vector(*case) for case in cases]
    for (form, width, operands, immediate), text in zip(cases, texts_of(disassemble, pieces), strict=True):
        assert re.sub(r"\w+ PTR |[xyz](?=mm)|,(?=\{(rn-)?sae)", "", text) == expected_text(form, operands, immediate)
        if form.name[0] != "k":
            assert max(WIDTHS[letter.lower()] for letter in re.findall(r"(?i)([xyz])mm", text)) == width, text


def test_a_register_form_refuses_an_address():
    with pytest.raises(TypeError, match="vaddpd takes no address"):
        encoding.vector(VEX["vaddpd"], 32, [0, Address(0), 1])


def test_general_forms(disassemble):
    cases = {encoding.ENDBR64: "endbr64", encoding.VZEROUPPER: "vzeroupper", encoding.RET: "ret"}
    for register, name in enumerate(GENERAL):
        cases[encoding.push(register)], cases[encoding.pop(register)] = f"push {name}", f"pop {name}"
        cases[encoding.shift_right(register, 3)] = f"shr {name},0x3"
        cases[encoding.move_wide(register, 2**64 - 2)] = f"movabs {name},{2**64 - 2:#x}"
    for number, other in enumerate([*range(16), *ADDRESSES]):
        register, immediate = number * 7 % 16, [0, 64, -5, 2**31 - 1][number % 4]
        for name in encoding._BINARY:
            cases[encoding.binary(name, register, other)] = f"{name} {GENERAL[register]},{shown(other)}"
        for name in encoding._INTO_MEMORY:
            cases[encoding.binary(name, other, register)] = f"{name} {shown(other)},{GENERAL[register]}"
        for name in encoding._WITH_IMMEDIATE:
            cases[encoding.with_immediate(name, other, immediate)] = f"{name} {shown(other)},{immediate % 2**64:#x}"
    cases |= {encoding.prefetch(address): f"prefetcht1 {shown(address)}" for address in ADDRESSES}
    for register, address in zip(itertools.cycle(range(16)), ADDRESSES):
        cases[encoding.load_address(register, address)] = f"lea {GENERAL[register]},{shown(address)}"
    texts = [re.sub(r"\w+ PTR ", "", text) for text in texts_of(disassemble, list(cases))]
    assert texts == list(cases.values())


def test_jumps(disassemble):
    names = {"==": "je", "!=": "jne", "<": "jl", ">=": "jge", "<=": "jle", ">": "jg"}
    assert names.keys() == encoding._CONDITIONS.keys()
    for relation, name in names.items():
        body = encoding.VZEROUPPER * 100
        listing = disassemble([encoding.RET, encoding.repeat_if(relation, encoding.skip_if(relation, body))])
        assert (listing[1][1], listing[-1][1]) == (f"{name} {listing[-1][0]:#x}", f"{name} 0x1")


@pytest.mark.parametrize("target", [Avx2, Avx512], ids=lambda target: target.name)
def test_whole_loops_are_valid_code_without_fused_multiplies(target, disassemble):
    """Both targets are generated on any CPU."""
    pieces = []
    for seed in range(6):
        trace, outputs = random_trace(np.random.default_rng(seed), (3, 5), 40, [GENERATED, WITH_COMPLEX][seed % 2])
        for run in trace.stage(outputs, target).op._spec.instructions:
            for layout in [Layout(0, 0, 0, False, True), Layout(1 << len(run.results), 0, 1, True, False)]:
                pieces += [kernels.generate(run.what, layout)[0]] if run.parts else []
    listing = dict(disassemble(pieces))
    assert not [text for text in listing.values() if re.search(r"bad|vfn?m(add|sub)|call", text)]
    assert [*listing.values()].count("ret") == len(pieces) > 12
    assert {int(text.split()[1], 16) for text in listing.values() if text[0] == "j"} <= listing.keys()
    assert any("zmm" in text for text in listing.values()) == (target is Avx512)
