"""Reads ops.yaml into validated entries. docs/internals/adding-an-op.md describes the keys."""

from __future__ import annotations

import ast
import functools
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from codegen import reducers, signatures
from codegen.dtypes import GRAIN_BYTES, PRESETS, PROMOTIONS
from codegen.errors import SchemaError, choice, listed, mapping, require
from codegen.loops import Formula, Loop, expand_dtypes, expand_loops, find_formulas, in_promotion_order, typed_loop
from codegen.signatures import Signature

__all__ = ["NAMESPACES", "Entry", "Overload", "SchemaError", "load"]

NAMESPACES = ("", "special", "aten", "linalg", "fft", "random", "nn", "agg")
VARIANTS = ("inplace", "method")
KINDS = ("elementwise", "structured", "composite")
TAGS: tuple[str, ...] = (
    "pointwise",
    "reduction",
    "scan",
    "commutative",
    "random",
    "dynamic_shape",
    "exact",
    "passes_foreign",
)
# docs/internals/adding-an-op.md says what these mean. Dask, pandas and xarray need them.
TAGS += ("skips_nan", "integer_division", "normalization", "selection", "gather", "join", "new_axis", "contraction")
TAGS += ("converts_operands", "lookup", "tests_floats", "window", "grouped")
_REQUIRED_KEYS = {
    "elementwise": ("meta", "dispatch"),
    "structured": ("signature", "meta", "dispatch"),
    "composite": ("signature", "composite"),
}
_METHODS = ("reduce", "accumulate")
_SHARED_KEYS = ["signature", "tags", "variants", "aliases", "overloads", "aten", "fallback", "subok", "merge"]
_RULES = ("as_numpy", "as_numpy_complex")
_SHARED_KEYS += ["cost", *_RULES]
_OPTIONAL_KEYS = {
    "elementwise": (
        *_SHARED_KEYS,
        "types",
        "promotion",
        "parameters",
        "errstate",
        "options",
        "identity",
        *_METHODS,
    ),
    "structured": (*_SHARED_KEYS, "size", "reducer"),
    "composite": (*_SHARED_KEYS, "size"),
}
_NAME = re.compile(rf"(({'|'.join(NAMESPACES[1:])})\.)?[a-z_][a-z0-9_]*")


@dataclass(frozen=True)
class Overload:
    names: tuple[str, ...]
    signature: Signature
    inplace: bool = False

    @property
    def is_private(self) -> bool:
        """Return whether only other ops call it. A private entry may still have a public overload in `aten`."""
        return self.names[0].startswith("_")


@dataclass
class Entry:
    name: str
    summary: str
    kind: str
    nin: int = 0
    nout: int = 1
    parameters: int = 0
    promotion: str = ""
    grain_bytes: int = 0
    loops: list[Loop] = field(default_factory=list)
    functions: dict[str, str] = field(default_factory=dict)
    options: str = ""
    tags: tuple[str, ...] = ()
    identity: Any = None
    fallback: str = ""
    subok: bool = True
    merge: str = ""
    variants: tuple[str, ...] = ()
    overloads: list[Overload] = field(default_factory=list)
    reducers: dict[str, reducers.Reducer] = field(default_factory=dict)  # by the op's short name, or as "add.reduce"

    @property
    def is_private(self) -> bool:
        return self.name.startswith("_")


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Refuses repeated keys, of which YAML would keep the last in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            require(key.value not in seen, f"line {key.start_mark.line + 1}: {key.value!r} is given twice")
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def parse_yaml(text: str, file: str) -> Any:
    """Return the document in `text`. Errors name `file`."""
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, SchemaError) as error:
        raise SchemaError(f"{file}, {error}") from None


@functools.cache
def _functions_in(path: Path) -> set[str]:
    """The functions that a module defines, or makes by a call such as `functools.partial`."""
    body = ast.parse(path.read_text(encoding="utf-8")).body if path.is_file() else []
    made = [node.targets[0] for node in body if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call)]
    return {node.name for node in body if isinstance(node, ast.FunctionDef)} | set(map(ast.unparse, made))


def _function(package: Path, reference: Any) -> str:
    """The stub of a compiled module stands for it."""
    module, _, name = str(reference).rpartition(".")
    paths = [package / "_ops" / f"{module.replace('.', '/')}.{suffix}" for suffix in ("py", "pyi")]
    require(any(name in _functions_in(path) for path in paths), f"engine/_ops has no function {reference!r}")
    return str(reference)


def _device(raw: dict[str, Any]) -> Any:
    """Meta needs no dispatch entry: its implementation is the meta alone."""
    return mapping(raw["dispatch"], "dispatch", ("CPU",))["CPU"]


def _elementwise(entry: Entry, raw: dict[str, Any], formulas: dict[str, Formula]) -> Signature:
    preset = PRESETS[choice(raw["meta"], PRESETS, "preset")]
    entry.loops = expand_loops(_device(raw), raw.get("types", preset.types), raw.get("errstate", "exact"), formulas)
    entry.nin = entry.loops[0].nin
    entry.nout = len(entry.loops[0].dtypes) - entry.nin
    entry.promotion = choice(raw.get("promotion", preset.promotion), PROMOTIONS, "promotion")
    entry.parameters = raw.get("parameters", 0)
    require(entry.parameters in range(entry.nin), f"parameters must be a count below {entry.nin}")
    entry.options, entry.identity = raw.get("options", ""), raw.get("identity")
    entry.tags += ("pointwise",)
    return _with_input_types(signatures.parse(raw.get("signature", preset.signature)), entry.nin)


def _with_input_types(signature: Signature, nin: int) -> Signature:
    """Give an elementwise op's inputs their type, which is always Operand."""
    return (*(replace(parameter, type="Operand") for parameter in signature[:nin]), *signature[nin:])


def _complete(entry: Entry, signature: Signature, like_numpy: bool) -> Signature:
    """Add the parameters that the call path itself serves."""
    if entry.kind == "composite":
        return signature
    if entry.kind == "structured":
        return signatures.with_out(signature, positional=False)
    inputs, options = signature[: entry.nin], signature[entry.nin :]
    text = signatures.render(signature)
    require(
        [parameter.kind == signatures.KEYWORD for parameter in signature]
        == [False] * entry.nin + [True] * len(options),
        f"{text} must have {entry.nin} positional inputs, and then keyword-only options",
    )
    require(all(parameter.default in (None, "None") for parameter in inputs), f"an input in {text} has a default")
    require(entry.options or not (options or inputs[-1].default), f"{text} needs the key `options`")
    return signatures.with_out(signature, positional=like_numpy) + signatures.UFUNC_KEYWORDS


def _aten_overloads(entry: Entry, raw: Any, own: Signature) -> list[Overload]:
    """Names alone take the usual parameters: ATen's `self` and `other`, or a Python op's own."""
    if not isinstance(raw, dict):
        usual = {1: "(self)", 2: "(self, other)"}.get(entry.nin) if entry.kind == "elementwise" else None
        raw = dict.fromkeys(listed(raw), usual or signatures.render(own))
    overloads, by_name = [], {parameter.name: parameter for parameter in own}
    for name, text in raw.items():
        signature = signatures.parse(text)
        unknown = {p.name for p in signature[max(entry.nin, 1) :]} - by_name.keys()
        require(not unknown, f"aten.{name} has parameters that the op lacks: {', '.join(sorted(unknown))}")
        # The parameters have the types of the op's own: its first ones by position, and the others by name.
        twins = [*own[: max(entry.nin, 1)], *(by_name[p.name] for p in signature[max(entry.nin, 1) :])]
        signature = tuple(
            replace(p, type=twin.type, effect=twin.effect) for p, twin in zip(signature, twins, strict=False)
        )
        overloads.append(Overload((f"aten.{name}",), _complete(entry, signature, like_numpy=False)))
    return overloads


def _add_overloads(entry: Entry, raw: dict[str, Any], signature: Signature) -> None:
    own = _complete(entry, signature, like_numpy=not entry.name.startswith("aten."))
    entry.overloads = [Overload((entry.name, *listed(raw.get("aliases", []))), own)]
    more = raw.get("overloads", [])
    for names, text in (more if isinstance(more, dict) else dict.fromkeys(listed(more))).items():
        other = _complete(entry, _with_input_types(signatures.parse(text), entry.nin), True) if text else own
        entry.overloads.append(Overload(tuple(str(names).split()), other))
    entry.overloads += _aten_overloads(entry, raw.get("aten", []), signature)
    usual = VARIANTS if entry.kind == "elementwise" and entry.nout == 1 and not entry.is_private else ()
    entry.variants = tuple(choice(name, VARIANTS, "variant") for name in listed(raw.get("variants", [*usual])))
    if "inplace" in entry.variants:
        require(entry.nout == 1, "an op with several outputs has no in-place variant")
        for overload in [*entry.overloads]:
            require(any(p.name == "out" for p in overload.signature), "the in-place variant needs an `out` parameter")
            # The other namespaces have the names of SciPy, NumPy or PyTorch, and no more.
            if names := tuple(f"{name}_" for name in overload.names if name.rpartition(".")[0] in ("", "aten")):
                entry.overloads.append(Overload(names, signatures.without_out(overload.signature), inplace=True))


def _entry(name: str, raw: Any, package: Path, formulas: dict[str, Formula]) -> Entry:
    require(isinstance(raw, dict), "an entry must be a mapping")
    kind = choice(raw.get("kind"), KINDS, "kind")
    raw = mapping(raw, f"the {kind} entry", ("kind", "summary", *_REQUIRED_KEYS[kind]), _OPTIONAL_KEYS[kind])
    entry = Entry(
        name, raw["summary"], kind, tags=tuple(choice(tag, TAGS, "tag") for tag in listed(raw.get("tags", [])))
    )
    if kind == "elementwise":
        signature = _elementwise(entry, raw, formulas)
    else:
        paths = {role: raw[role] for role in ("meta", "composite") if role in raw}
        paths |= {"impl": _device(raw)} if kind == "structured" else {}
        paths |= {"reducer": "reductions.plans.one_pass_plan"} if "reducer" in raw else {}
        if "size" in raw:
            require("fallback" in raw, "an op with a size needs a fallback for its small calls")
            paths["size"] = f"sizes.{raw['size']}"
        entry.functions = {role: _function(package, path) for role, path in paths.items()}
        signature = signatures.parse(raw["signature"])
    entry.functions |= {role: _function(package, f"differences.{raw[role]}") for role in _RULES if role in raw}
    entry.grain_bytes = GRAIN_BYTES[choice(raw.get("cost", "cheap"), GRAIN_BYTES, "cost")]
    untyped = [parameter.name for parameter in signature if not parameter.type]
    require(not untyped, f"these parameters lack a type: {', '.join(untyped)}")
    require(kind == "composite" or signature[-1].kind != signatures.VARIADIC, "only a composite takes **keywords")
    require(isinstance(entry.summary, str) and entry.summary.strip(), "summary must be a sentence")
    entry.summary = entry.summary.strip()
    entry.fallback, entry.subok = raw.get("fallback", ""), raw.get("subok", entry.kind == "elementwise")
    require(isinstance(entry.subok, bool), "subok must be true or false")
    require(
        re.fullmatch(r"((numpy|scipy)(\.\w+)+)?", str(entry.fallback)), "fallback must name a NumPy or SciPy function"
    )
    entry.merge = raw.get("merge", "")
    _add_overloads(entry, raw, signature)
    return entry


def _add_reducers(entry: Entry, raw: dict[str, Any], formulas: dict[str, reducers.Formula]) -> None:
    if "reducer" in raw:
        reducer = reducers.parse(raw["reducer"], "scan" in entry.tags, formulas)
        reducer.settings |= {"skips_nan": "skips_nan" in entry.tags} | ({"combine": entry.merge} if entry.merge else {})
        require("like" in reducer.settings or "skips_nan" not in entry.tags, "`like` must serve the dtypes without NaN")
        entry.reducers[entry.name.rpartition(".")[2]] = reducer
    for method in (each for each in _METHODS if each in raw):
        entry.reducers[f"{entry.name}.{method}"] = reducers.parse(raw[method], method == "accumulate", formulas)
    if entry.kind == "elementwise" and (entry.reducers or entry.identity is not None):
        require("commutative" in entry.tags, "an op with an identity or a reduction kernel must be tagged commutative")


def reducers_of(entries: list[Entry]) -> dict[str, reducers.Reducer]:
    found = [pair for entry in entries for pair in entry.reducers.items()]
    require(len(dict(found)) == len(found), "ops.yaml: two ops with a reducer have the same short name")
    return dict(found)


def preset_entries() -> list[Entry]:
    """An entry without kernels for each preset, for TensorIteratorBase."""
    entries = []
    for name, preset in PRESETS.items():
        loops = in_promotion_order([typed_loop(preset.types, dtype) for dtype in expand_dtypes([*preset.dtypes])])
        if preset.promotion == "comparison":
            loops += [typed_loop(f"{pair} -> bool", "bool") for pair in ("int64, uint64", "uint64, int64")]
        entry = Entry(f"_preset_{name}", "", "elementwise", loops[0].nin, promotion=preset.promotion, loops=loops)
        entry.grain_bytes = GRAIN_BYTES["cheap"]
        _add_overloads(entry, {}, _with_input_types(signatures.parse(preset.signature), entry.nin))
        entries.append(entry)
    return entries


def load(text: str, package: Path) -> list[Entry]:
    """The entries of ops.yaml's `text`, checked against the formulas and functions in the folder `package`."""
    document = parse_yaml(text, "ops.yaml")
    require(isinstance(document, dict), "ops.yaml must map names to entries")
    formulas = find_formulas(package / "_kernels")
    reducer_formulas = reducers.find_formulas(package / "_kernels")
    entries = []
    owners: dict[str, str] = {}
    for name, raw in document.items():
        try:
            entries.append(_entry(str(name), raw, package, formulas))
            _add_reducers(entries[-1], raw, reducer_formulas)
            for spelled in (n for overload in entries[-1].overloads for n in overload.names):
                require(isinstance(spelled, str) and _NAME.fullmatch(spelled), f"{spelled!r} is not a valid name")
                require(spelled not in owners, f"the name {spelled!r} belongs to {owners.get(spelled)!r} already")
                owners[spelled] = name
        except SchemaError as error:
            raise SchemaError(f"ops.yaml, entry {name!r}: {error}") from None
    reducers.link(reducers_of(entries), set(owners))
    composites = {entry.name for entry in entries if entry.kind == "composite"}
    merges = {"", "mean", "var", "std", *(entry.name for entry in entries if entry.nin == 2)}
    for entry in entries:
        require(entry.merge in merges, f"ops.yaml, entry {entry.name!r}: {entry.merge!r} cannot merge partial results")
        require(
            entry.options in {"", *composites},
            f"ops.yaml, entry {entry.name!r}: no composite is named {entry.options!r}",
        )
    return entries
