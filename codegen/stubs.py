"""Compose the type stubs of the namespaces, from the ops' signatures and codegen/result_types.yaml.

Names that start with `t.` are those of engine/_typing.pyi, which says why the overloads have this form.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from codegen import signatures
from codegen.errors import mapping, require
from codegen.schema import Entry, parse_yaml
from codegen.signatures import EITHER, GATHERED, KEYWORD, POSITIONAL, Parameter, Signature

_ANNOTATIONS = {
    "Array": "t.Input", "Operand": "t.Input", "Operands": "t.Input", "Arrays": "t.Inputs",
    "Out": "t.Out", "Axis": "t.Axis", "Axes": "t.Axes", "Ints": "t.Ints", "DType": "t.DType", "Scalar": "t.Input",
    "int": "t.Int", "float": "t.Float", "bool": "t.Bool", "str": "str",
}  # fmt: skip
_ARRAY = re.compile(r"\bA\b")
_RECEIVER = Parameter("op", POSITIONAL)
_INPUT_TYPES = ("Array", "Operand", "Arrays")


class Case(NamedTuple):
    """Hold the result type of the calls whose parameters have the annotations in `when`."""

    when: dict[str, str]
    returns: str


class OpClass(NamedTuple):
    """Hold the class of some ops, as its base and the overloads of its `__call__`."""

    base: str
    calls: tuple[str, ...]


def read_cases(path: Path) -> dict[str, list[Case]]:
    """Return the cases of each listed entry. The last has no condition."""
    found: dict[str, list[Case]] = {}
    for item in parse_yaml(path.read_text(encoding="utf-8"), path.name):
        group = mapping(item, f"an item of {path.name}", ("ops", "returns"), ("cases",))
        cases = [
            Case({name: text for names, text in case["when"].items() for name in names.split()}, case["returns"])
            for case in group.get("cases", [])
        ]
        for name in group["ops"].split():
            require(name not in found, f"{path.name} lists {name} twice")
            found[name] = [*cases, Case({}, group["returns"])]
    return found


def cases_of(entry: Entry, listed: dict[str, list[Case]]) -> list[Case]:
    return listed.get(entry.name) or [Case({}, "A" if entry.nout == 1 else f"tuple[{', '.join('A' * entry.nout)}]")]


def deciding(required: list[Any]) -> list[Any]:
    """Return the parameters whose types decide the result's: the first two arrays, since more slow the checker."""
    return [parameter for parameter in required if parameter.type in _INPUT_TYPES][:2]


def _annotations(entry: Entry, signature: Signature) -> dict[str, str]:
    """Return each parameter's type. ATen's signatures have no default for most of the arguments that may be None."""
    found = {}
    for position, parameter in enumerate(signature):
        is_optional = parameter.default is None and position > 0 and entry.name.startswith(("aten.", "nn."))
        allows_none = parameter.default == "None" or parameter.type in ("Axis", "Axes") or is_optional
        if parameter.type in _ANNOTATIONS:
            found[parameter.name] = _ANNOTATIONS[parameter.type] + " | None" * allows_none
    return found


def _forms(signature: Signature, when: dict[str, str]) -> Iterator[Signature]:
    """Yield the signatures of the calls that fit `when`, in which a parameter whose default does not fit is required.

    Python allows no required positional parameter after an optional one. So either those before it are required too,
    or it is given by keyword.
    """
    if when and not any(parameter.name in when for parameter in signature):
        return
    at = next((i for i, p in enumerate(signature) if p.name in when and (p.default or "") not in when[p.name]), None)
    if at is None:
        yield signature
        return
    before, rest = signature[:at], (replace(signature[at], default=None), *signature[at + 1 :])
    if rest[0].kind <= EITHER:
        yield (*(replace(parameter, default=None) for parameter in before), *rest)
    if rest[0].kind == KEYWORD or any(parameter.default for parameter in before):
        yield (*before, *(replace(p, kind=KEYWORD) if p.kind < GATHERED else p for p in rest))


def _calls(entry: Entry, signature: Signature, cases: list[Case]) -> Iterator[str]:
    """Yield the overloads of `__call__`: for foreign arrays, Tensors and meta arrays, scalars, and then all others."""
    usual = _annotations(entry, signature)

    def overloads(case: Case, array: str, special: dict[str, str]) -> Iterator[str]:
        for form in _forms(signature, case.when):
            text = signatures.render((_RECEIVER, *form), usual | case.when | special).replace("op: Any", "op", 1)
            yield f"{text} -> {_ARRAY.sub(array, case.returns)}"

    anything = Case({}, "Any")
    arrays = [p for p in signature if p.type in _INPUT_TYPES and p.default is None]
    if any(case.returns not in ("Any", "None", "bool") for case in cases):
        is_kept = bool(_ARRAY.search(cases[-1].returns))
        with_arrays = [case for case in cases if _ARRAY.search(case.returns)]
        shapes = {p.name: "Sequence[{}]" if p.type == "Arrays" else "{}" for p in deciding(arrays)}
        for name, shape in shapes.items():
            yield from overloads(anything, "", {name: shape.format("t.Foreign")})
        for name, shape in shapes.items():
            for case in with_arrays:
                yield from overloads(case, "t.Kept", {name: shape.format("t.Kept")})
            if not is_kept:
                yield from overloads(anything, "", {name: shape.format("t.Special")})
        if arrays and ("pointwise" in entry.tags or arrays[0].type == "Operand") and len(cases) == 1:
            yield from overloads(cases[0], "Any", {parameter.name: "t.Scalar" for parameter in arrays})
    for case in cases:
        yield from overloads(case, "t.Array", {})


def _in_place_calls(entry: Entry, signature: Signature) -> Iterator[str]:
    annotations = _annotations(entry, signature) | {signature[0].name: "Target"}
    yield signatures.render((_RECEIVER, *signature), annotations).replace("op: Any", "op", 1) + " -> Target"


def op_classes(entries: list[Entry], listed: dict[str, list[Case]]) -> dict[str, OpClass]:
    """Return the class of each public name, but for those that have their twin's type."""
    classes: dict[str, OpClass] = {}
    for entry in entries:
        cases = cases_of(entry, listed)
        if cases[-1].returns == "twin":
            continue
        is_gufunc = {"axes", "subok"} <= {parameter.name for parameter in entry.overloads[0].signature}
        base = "t.Ufunc" if entry.kind == "elementwise" else "t.GeneralisedUfunc" if is_gufunc else "StructuredOp"
        for overload in (each for each in entry.overloads if not each.is_private):
            signature = overload.signature
            calls = _in_place_calls(entry, signature) if overload.inplace else _calls(entry, signature, cases)
            classes |= dict.fromkeys(overload.names, OpClass(base, tuple(calls)))
    return classes


def _assigned(module: ast.Module, name: str) -> Any:
    """Evaluate the module's assignment to `name`, which must use no other variable. Return None if it has none."""
    values = [n.value for n in module.body if isinstance(n, ast.Assign) and ast.unparse(n.targets[0]) == name]
    return eval(ast.unparse(values[0]), {}) if values else None


def own_names(source: Path) -> list[str]:
    """Return a stub's lines for what a namespace has beside its ops: its functions, `__all__` and `_LATER`."""
    module = ast.parse(source.read_text(encoding="utf-8"))
    lines, public = [], _assigned(module, "__all__") or []
    for node in module.body:
        if isinstance(node, ast.ImportFrom):
            lines += [f"from {node.module} import {x.name} as {x.name}" for x in node.names if x.name in public]
        elif isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            node.body = node.body[:1] if ast.get_docstring(node) else [ast.Expr(ast.Constant(...))]
            lines.append(ast.unparse(node))
    for name, path in (_assigned(module, "_LATER") or {}).items():
        lines.append(f"from {'engine' if path == f'engine.{name}' else path} import {name} as {name}")
    return lines + ["__version__: str"] * ("__version__" in public)
