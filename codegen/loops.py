"""Expands the loops of an elementwise entry to one per dtype, each bound to its formula."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codegen.dtypes import COMPLEX_OF, COMPUTED_AS, ERRSTATES, GROUPS, ITEMSIZES, REAL_PART
from codegen.errors import choice, listed, mapping, require
from codegen.targets import TARGETS
from codegen.targets import parse as parse_targets

_DEFINITION = re.compile(r"^cdef inline \w+ (\w+)\(([^)]*)\)", re.MULTILINE)


@dataclass(frozen=True)
class Formula:
    name: str
    family: str
    module: str
    arity: int
    expression: str = ""  # Cython, over the inputs in0, in1 and so on; such a formula has no function

    def __str__(self) -> str:
        return f"{self.family}_{self.module}.{self.name}"


@dataclass(frozen=True)
class Slot:
    """An operand as the formula sees it (`lane`, a Cython type), and the dtype that it is stored as."""

    lane: str
    stored: str

    @property
    def is_complex(self) -> bool:
        return "Complex" in self.lane


@dataclass(frozen=True)
class Kernel:
    """What gets compiled. Loops that need the same one share it."""

    formula: Formula
    inputs: tuple[Slot, ...]
    outputs: tuple[Slot, ...]
    lane_bytes: int
    errstate: str
    scalar_cases: tuple[tuple[Formula, Formula], ...]  # condition, formula
    guard: Formula | None
    ordinary: Formula | None
    has_at: bool
    targets: tuple[str, ...] = TARGETS

    @property
    def module(self) -> str:
        """Return the name of its module. Kernels with fewer targets share one, whatever their families."""
        return self.formula.family if self.targets == TARGETS else f"up_to_{self.targets[-1]}"


@dataclass(frozen=True)
class Loop:
    dtypes: tuple[str, ...]  # inputs first
    computes: tuple[str, ...]
    nin: int
    kernel: Kernel | None  # a preset has none
    guard_error: str = ""


def find_formulas(kernels: Path) -> dict[str, Formula]:
    """Every inline function in a family's folder, by name."""
    formulas: dict[str, Formula] = {}
    for path in sorted(kernels.glob("elementwise/*/[!_]*.pxd")):
        for name, parameters in _DEFINITION.findall(path.read_text(encoding="utf-8")):
            require(name not in formulas, f"{path}: {name!r} is defined in {formulas.get(name)} too")
            formulas[name] = Formula(name, path.parent.name, path.stem, parameters.count(",") + 1)
    return formulas


def expand_dtypes(names: Any) -> list[str]:
    return [dtype for name in listed(names) for dtype in GROUPS.get(choice(name, GROUPS | ITEMSIZES, "dtype"), [name])]


def split_types(types: Any) -> tuple[list[str], list[str]]:
    require(isinstance(types, str) and types.count("->") == 1, f"types must read like 'T, T -> bool', not {types!r}")
    inputs, outputs = ([name.strip() for name in side.split(",")] for side in types.split("->"))
    return inputs, outputs


def typed_loop(types: str, dtype: str, as_bits: bool = False) -> Loop:
    """The dtypes of `types` for T = dtype. A loop that works on the bits of T gets them unconverted."""
    real = REAL_PART.get(dtype, dtype)
    meanings = {"T": dtype, "real": real, "parameter": COMPUTED_AS.get(real, real)}
    meanings |= {"complex": COMPLEX_OF[dtype]} if dtype in COMPLEX_OF else {}
    inputs, outputs = split_types(types)
    dtypes = tuple(meanings.get(choice(name, meanings | ITEMSIZES, "type"), name) for name in inputs + outputs)
    computes = dtypes if as_bits else tuple(COMPUTED_AS.get(name, name) for name in dtypes)
    return Loop(dtypes, computes, len(inputs), None)


def _slot(dtype: str, lane_bytes: int) -> Slot:
    if dtype == "bool":
        return Slot("Mask", dtype)
    if dtype in REAL_PART:
        return Slot(f"Complex[{'float' if dtype == 'complex64' else 'double'}]", dtype)
    require(dtype[0] in "iu" or dtype in ("float32", "float64"), f"{dtype} has no vector type; give `lanes: unsigned`")
    return Slot(f"{dtype[0]}{8 * lane_bytes}", dtype)


def _slots(loop: Loop, dtype: str, lanes: str | None) -> tuple[list[Slot], int]:
    """All operands have as many lanes as T, so an integer of another size is converted as it is loaded or stored."""
    main = dtype if lanes else COMPUTED_AS.get(dtype, dtype)
    lane_bytes = ITEMSIZES[main if lanes == "unsigned" else lanes or REAL_PART.get(main, main)]
    require(lane_bytes <= 8, f"{dtype} is too wide for `lanes: unsigned`")
    own = _slot(f"uint{8 * lane_bytes}" if lanes == "unsigned" else lanes or main, lane_bytes)
    if lanes not in (None, "unsigned"):
        own = Slot(own.lane, dtype)
    slots = [own if name == main else _slot(name, lane_bytes) for name in loop.computes]
    if all(slot.is_complex for slot in slots):
        slots = [Slot(f"Shuffled{slot.lane}", slot.stored) for slot in slots]
    return slots, lane_bytes


def _formula(name: Any, formulas: dict[str, Formula], *arities: int) -> Formula:
    require(isinstance(name, str) and name in formulas, f"no family in engine/_kernels has a formula {name!r}")
    formula = formulas[name]
    require(formula.arity in arities, f"formula {name!r} takes {formula.arity} arguments, but gets {arities[0]}")
    return formula


def _expression(text: Any, inputs: tuple[Slot, ...], outputs: tuple[Slot, ...]) -> Formula:
    """Return the formula for an expression in the inputs a, b, c and d. Its loops are in the module `basic`."""
    letters = "abcd"[: len(inputs)]
    used = {*re.findall(r"\b[a-d]\b", str(text))}
    require(used == {*letters}, f"the expression {text!r} must use {', '.join(letters)}, and no other input")
    is_real = not any(slot.is_complex for slot in inputs + outputs)
    require(is_real and len(outputs) == 1, "an expression is for real loops with one output")
    return Formula("", "basic", "", len(inputs), re.sub(r"\b[a-d]\b", lambda x: f"in{letters.index(x[0])}", text))


def _kernel(group: dict[str, Any], loop: Loop, dtype: str, errstate: str, formulas: dict[str, Formula]) -> Kernel:
    lanes = choice(group["lanes"], ("unsigned", "int32"), "lanes") if "lanes" in group else None
    slots, lane_bytes = _slots(loop, dtype, lanes)
    inputs, outputs = tuple(slots[: loop.nin]), tuple(slots[loop.nin :])
    # A complex operand is two arguments; a first output that is not complex is returned.
    arity = sum(1 + slot.is_complex for slot in slots) - (not outputs[0].is_complex)
    cases = [mapping(case, "a scalar case", ("when", "formula")) for case in listed(group.get("scalar_cases", []))]
    guard = mapping(group["guard"], "guard", ("formula", "error")) if "guard" in group else None
    errstate = choice(group.get("errstate", errstate), ERRSTATES, "errstate")
    has_floats = any(slot.lane[0] == "f" or slot.is_complex for slot in slots)
    kernel = Kernel(
        _formula(group["formula"], formulas, arity)
        if "formula" in group
        else _expression(group["expression"], inputs, outputs),
        inputs,
        outputs,
        lane_bytes,
        errstate if has_floats or errstate == "silent" else "exact",  # integer formulas raise their own flags
        # With one argument more, a case's formula also gets the scalar's Divisor.
        tuple((_formula(c["when"], formulas, 1), _formula(c["formula"], formulas, arity, arity + 1)) for c in cases),
        (guard and _formula(guard["formula"], formulas, 1)) or None,
        _formula(group["ordinary"], formulas, arity) if "ordinary" in group else None,
        bool(group.get("at")),
        parse_targets(group.get("targets", [*TARGETS])),
    )
    derived = len(slots) == arity + 1 and {slot.lane[0] for slot in slots} == {"f"} and errstate in ERRSTATES[2:]
    require(
        derived or not kernel.ordinary, "`ordinary` is for real loops of one output whose errors follow from values"
    )
    plain = len(slots) == 3 and len(set(slots)) == 1 and slots[0].lane[0] in "fiu" and errstate in ERRSTATES[:2]
    require(plain or not group.get("at"), "`at` is for real loops T, T -> T whose errstate is exact or silent")
    return kernel


def expand_loops(groups: Any, types: str, errstate: str, formulas: dict[str, Formula]) -> list[Loop]:
    require(isinstance(groups, list) and groups, "dispatch.CPU must be a list of loops")
    loops = []
    for raw in groups:
        optional = ("formula", "expression", "types", "lanes", "errstate", "scalar_cases", "guard", "ordinary", "at")
        group = mapping(raw, "a loop", ("dtypes",), (*optional, "targets"))
        require(("formula" in group) != ("expression" in group), "a loop needs either a formula or an expression")
        for dtype in expand_dtypes(group["dtypes"]):
            loop = typed_loop(group.get("types", types), dtype, as_bits=group.get("lanes") == "unsigned")
            kernel = _kernel(group, loop, dtype, errstate, formulas)
            error = group["guard"]["error"] if kernel.guard else ""
            loops.append(Loop(loop.dtypes, loop.computes, loop.nin, kernel, error))
    require(len({(loop.nin, len(loop.dtypes)) for loop in loops}) == 1, "its loops differ in their number of operands")
    return in_promotion_order(loops)


def in_promotion_order(loops: list[Loop]) -> list[Loop]:
    seen = set()
    for loop in loops:
        inputs = loop.dtypes[: loop.nin]
        require(inputs not in seen, f"two loops take ({', '.join(inputs)})")
        seen.add(inputs)
    rank = list(ITEMSIZES).index
    return sorted(loops, key=lambda loop: (max(map(rank, loop.dtypes[: loop.nin])), [*map(rank, loop.dtypes)]))
