"""Expand the reductions and scans that ops.yaml declares to one kernel per dtype.

docs/internals/adding-an-op.md has the keys.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from codegen.dtypes import COMPUTED_AS, ERRSTATES, ITEMSIZES, REAL_PART
from codegen.errors import choice, listed, mapping, require
from codegen.loops import expand_dtypes

ELEMENT_RULES = ("same", "total", "floating", "bool")
_DEFINITION = re.compile(r"^cdef inline \w+ (\w+)\(\s*(?:const )?(\w+)", re.MULTILINE)
_LANES = {"f64": "float64", "u64": "uint64"}
_FORMULAS = ("identity", "leaf", "merge", "finish", "beats", "step", "along", "across", "stops")
_KERNEL_KEYS = (*_FORMULAS, "fields", "errstate", "finish_errstate", "input", "lanes", "result", "scaled", "totals")
_SETTINGS = {
    "elements": "same", "results": ["T"], "combine": "", "like": "", "skips_nan": False, "bools": "", "cost": 1,
    "suspect": [],
}  # fmt: skip


class Formula(NamedTuple):
    file: str
    first_type: str  # of its first parameter


@dataclass(frozen=True)
class Kernel:
    """One Reducer of a generated module."""

    formulas: tuple[tuple[str, str], ...]  # by role, as Cython names their specialisations
    files: frozenset[str]
    fields: int
    errstate: str
    finish_errstate: str
    input: str
    result: str
    widened: bool  # float32 in memory, float64 in the lanes
    scans: bool
    indexed: bool
    links: tuple[tuple[str, Kernel], ...] = ()  # the fields of the Reducer that point to other ones

    @property
    def parts(self) -> int:
        return 2 if self.input in REAL_PART else 1


class Choice(NamedTuple):
    """What serves one dtype: a kernel, or a fold with an elementwise op, whose kernel is then the scaled one."""

    module: str
    kernel: Kernel | None
    fold: str = ""
    like: str = ""


@dataclass
class Reducer:
    settings: dict[str, Any]
    choices: dict[str, Choice] = field(default_factory=dict)


def find_formulas(kernels: Path) -> dict[str, Formula]:
    """Return every inline function of the reductions' kernel folder, by name."""
    paths = sorted(kernels.glob("reductions/_*.pxd"))
    found = [(path.stem, pair) for path in paths for pair in _DEFINITION.findall(path.read_text(encoding="utf-8"))]
    return {name: Formula(file, first_type) for file, (name, first_type) in found}


def _kernel(raw: dict[str, Any], dtype: str, scans: bool, indexed: bool, formulas: dict[str, Formula]) -> Kernel:
    named = {role: raw[role] for role in _FORMULAS if raw.get(role)}
    for name in named.values():
        require(isinstance(name, str) and name in formulas, f"engine/_kernels/reductions has no formula {name!r}")
    needed = ("across",) if "identity" not in named else ("step",) if scans else ("leaf", "merge")
    require(named.keys() >= set(needed), f"a kernel needs identity and {' and '.join(needed)}")
    source = choice(raw.get("input", COMPUTED_AS.get(dtype, dtype)), ITEMSIZES, "input")
    own = _LANES.get(formulas[named[needed[0]]].first_type, REAL_PART.get(source, source))
    lanes = choice(raw.get("lanes", own), ITEMSIZES, "lanes")
    vector = f"{lanes[0]}{8 * ITEMSIZES[lanes]}"
    widened = lanes == "float64" and source in ("float32", "complex64")
    result = source if scans or source[0] in "iu" else "complex128" if source in REAL_PART else lanes
    kernel = Kernel(
        tuple(
            (role, name + f"[{vector}]" * (formulas[name].first_type in ("number", "real")))
            for role, name in named.items()
        ),
        frozenset(formulas[name].file for name in named.values()),
        raw.get("fields", 1),
        choice(raw.get("errstate", "exact"), ERRSTATES[:2], "errstate"),
        choice(raw.get("finish_errstate", "silent"), ERRSTATES[:2], "finish_errstate"),
        source,
        choice(raw.get("result", result), ITEMSIZES, "result"),
        widened,
        scans,
        indexed,
    )
    links = {}
    if "stops" in named:
        links["context"] = _kernel(raw | {"stops": None}, dtype, scans, indexed, formulas)
    if "totals" in raw:  # a reduction to the same states as the scan's
        shared = {key: raw[key] for key in ("identity", "fields", "errstate") if key in raw}
        links["totals"] = _kernel(shared | _nested(raw, "totals"), source, False, False, formulas)
    if "scaled" in raw:
        links["scaled"] = _kernel(_nested(raw, "scaled"), source, scans, False, formulas)
    return replace(kernel, links=tuple(links.items()))


def _nested(raw: dict[str, Any], key: str) -> dict[str, Any]:
    return mapping(raw[key], key, (), _KERNEL_KEYS)


def parse(raw: Any, scans: bool, formulas: dict[str, Formula]) -> Reducer:
    """Read one declaration. A name alone stands for `{like: name}`, and kernel keys beside `kernels` are defaults."""
    raw = {"like": raw} if isinstance(raw, str) else raw
    raw = mapping(
        raw, "a reducer", (), (*(key for key in _SETTINGS if key != "skips_nan"), *_KERNEL_KEYS, "module", "kernels")
    )
    reducer = Reducer({key: raw[key] for key in _SETTINGS if key in raw})
    choice(raw.get("elements", "same"), ELEMENT_RULES, "rule for elements")
    results = [choice(each, ("T", "index", "unused"), "result") for each in listed(raw.get("results", "T"))]
    for flag in listed(raw.get("suspect", [])):
        choice(flag, ("overflow", "underflow"), "flag")
    require(raw.get("kernels") or raw.get("like"), "a reducer needs `kernels` or `like`")
    require(re.fullmatch(r"\w+", str(raw.get("module", ""))) or "kernels" not in raw, "kernels need a `module`")
    defaults, indexed = {key: raw[key] for key in _KERNEL_KEYS if key in raw}, scans and "index" in results
    for each in listed(raw.get("kernels", [])):
        group = mapping(each, "a kernel", ("dtypes",), (*_KERNEL_KEYS, "fold", "like"))
        for dtype in expand_dtypes(group["dtypes"]):
            require(dtype not in reducer.choices, f"two kernels take {dtype}")
            if "fold" in group or "like" in group:
                kernel = _kernel(_nested(group, "scaled"), dtype, scans, False, formulas) if "scaled" in group else None
            else:
                kernel = _kernel(defaults | group, dtype, scans, indexed, formulas)
            reducer.choices[dtype] = Choice(
                f"reduce_{raw['module']}", kernel, group.get("fold", ""), group.get("like", "")
            )
    return reducer


def link(reducers: dict[str, Reducer], op_names: set[str]) -> None:
    """Check what the reducers refer to, and give each the settings and kernels that it takes from another."""

    def find(name: str, referred: str) -> Reducer:
        require(
            referred in reducers and referred != name, f"ops.yaml: {name} refers to {referred!r}, which is no reducer"
        )
        return reducers[referred]

    for name, reducer in reducers.items():
        chain = [name]
        while like := reducers[chain[-1]].settings.get("like"):
            require(like not in chain, f"ops.yaml: the reducers {' and '.join(chain)} are like each other")
            reducer.settings = find(name, like).settings | reducer.settings
            chain.append(like)
        if bools := reducer.settings.get("bools"):
            find(name, bools)
        for dtype, chosen in reducer.choices.items():
            if chosen.like:
                require(dtype in find(name, chosen.like).choices, f"ops.yaml: {chosen.like} has no kernel for {dtype}")
                reducer.choices[dtype] = reducers[chosen.like].choices[dtype]
        for op in filter(None, [reducer.settings.get("combine"), *(each.fold for each in reducer.choices.values())]):
            require(op in op_names, f"ops.yaml: {name} refers to {op!r}, which is no op")


def name_kernels(reducers: dict[str, Reducer]) -> dict[str, dict[Kernel, str]]:
    """Return each module's kernels with their symbols. A kernel comes after those that it points to."""
    modules: dict[str, dict[Kernel, str]] = {}
    for name, reducer in reducers.items():
        for dtype, (module, kernel, _, _) in reversed(reducer.choices.items()):  # float32 before the reduced floats
            if kernel:
                symbol, symbols = f"{name.replace('.', '_')}_{dtype}", modules.setdefault(module, {})
                for role, linked in kernel.links:
                    symbols.setdefault(linked, f"{symbol}_{role}")
                symbols.setdefault(kernel, symbol)
    return modules


def table_row(reducer: Reducer, modules: dict[str, dict[Kernel, str]]) -> tuple[Any, ...]:
    """Return the fields of engine._ops.reductions.plans.Reducer."""
    settings = _SETTINGS | reducer.settings
    kernels = {
        dtype: ((module, modules[module][kernel]) if kernel else None, fold)
        for dtype, (module, kernel, fold, _) in reducer.choices.items()
    }
    return *(
        tuple(listed(settings[key])) if isinstance(_SETTINGS[key], list) else settings[key] for key in _SETTINGS
    ), kernels
