"""Compose each op's help from its entry, the texts in codegen/help/, and the manual's tables of differences.

docs/internals/adding-an-op.md describes the sources. A gap in them does not stop a build; tests/test_help.py finds it.
"""

from __future__ import annotations

import ast
import doctest
import fnmatch
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from codegen import signatures
from codegen.errors import mapping, require
from codegen.schema import NAMESPACES, Entry, Overload, parse_yaml

# The module whose names each namespace follows, if the engine depends on it.
TWINS = {
    "": "numpy", "linalg": "numpy.linalg", "fft": "numpy.fft", "random": "numpy.random", "special": "scipy.special",
}  # fmt: skip

_WIDTH = 100
_IMPORTS = {"np": "import numpy as np", "engine": "import engine"}
_IMPORTS |= {name: f"from engine import {name}" for name in NAMESPACES if name}
_TYPE_WORDS = {
    "Array": "array_like", "Operand": "array_like", "Arrays": "sequence of array_like", "Out": "ndarray", "Axis": "int",
    "Axes": "int or sequence of ints", "Ints": "int or sequence of ints", "DType": "dtype", "Scalar": "scalar",
    "Generator": "int or Generator", "Any": "",
}  # fmt: skip
_UFUNC_KEYWORDS = [parameter.name for parameter in signatures.UFUNC_KEYWORDS]
_TABLE = re.compile(r"<!-- help: (.+?) -->\n\n?\|.*?\| (.*?) \|.*\n\|.*\n((?:\|.*\n)+)")
_LISTED_OPS = re.compile(r" *<!-- ops:(.*?)-->")


@dataclass(frozen=True)
class Text:
    """Hold what codegen/help/ says about one entry."""

    parameters: dict[str, str]
    returns: str  # empty for an op with a twin, whose text only covers the parameters that the twin lacks
    example: str


class Difference(NamedTuple):
    """Hold one row of a table of differences, and the names of the entries that it is about."""

    call: str
    theirs: str  # after the name of the other library, or empty
    ours: str
    entries: frozenset[str]


class Page(NamedTuple):
    """Hold the help of one overload: what follows its summary, and the paths at which its twin may be found."""

    body: str
    twins: tuple[str, ...]


def _by_name(texts: dict[str, str]) -> dict[str, str]:
    return {name: text for names, text in texts.items() for name in names.split()}


def _names_in(source: str, context: type) -> set[str]:
    """Return the variables that a statement reads (`ast.Load`) or sets (`ast.Store`, which includes imports)."""
    nodes = list(ast.walk(ast.parse(source)))
    imported = {node.name for node in nodes if isinstance(node, ast.alias) and context is ast.Store}
    return imported | {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, context)}


def _whole_example(example: doctest.Example, setup: list[str]) -> str:
    """Return the example after the imports and the statements of `setup` that it needs."""
    lines, needed = [example.source], _names_in(example.source, ast.Load)
    for statement in reversed(setup):
        if needed & _names_in(statement, ast.Store):
            lines.insert(0, statement)
            needed |= _names_in(statement, ast.Load)
    imports = [f"{statement}\n" for name, statement in _IMPORTS.items() if name in needed]
    return ("".join(f">>> {line}" for line in imports + lines) + example.want).rstrip()


def read_texts(folder: Path) -> dict[str, Text]:
    """Return the texts by the name of the op that each example calls."""
    files = {path.name: parse_yaml(path.read_text(encoding="utf-8"), path.name) for path in folder.glob("*.yaml")}
    glossary, examples_in = _by_name(files.pop("glossary.yaml")), doctest.DocTestParser().get_examples
    texts: dict[str, Text] = {}
    for file, raw in sorted(files.items()):
        family = mapping(raw, file, ("groups",), ("setup", "parameters"))
        setup = [statement.source for statement in examples_in(family.get("setup", ""))]
        for item in family["groups"]:
            group = mapping(item, f"a group in {file}", ("examples",), ("parameters", "returns"))
            inherited = glossary | _by_name(family.get("parameters", {})) if "returns" in group else {}
            parameters = inherited | _by_name(group.get("parameters", {}))
            for example in examples_in(group["examples"]):
                name = example.source.partition("(")[0].removeprefix("engine.")
                require(name not in texts, f"{file}: {name} has an example already")
                texts[name] = Text(parameters, group.get("returns", ""), _whole_example(example, setup))
    return texts


def text_of(entry: Entry, texts: dict[str, Text]) -> Text:
    """Return the entry's text, whichever of its names the example calls, or an empty one."""
    names = (name for overload in entry.overloads for name in overload.names)
    return next((texts[name] for name in names if name in texts), Text({}, "", ""))


def read_differences(docs: Path, entries: list[Entry]) -> Iterator[Difference]:
    """Yield the rows of each table that follows a comment such as `<!-- help: engine linalg -->`.

    A row is about the ops of those namespaces that its first cell quotes. A comment in that cell, such as
    `<!-- ops: median *quantile -->`, lists patterns instead, and `<!-- ops: none -->` keeps the row out of the help.
    """
    owners = {name: entry.name for entry in entries for overload in entry.overloads for name in overload.names}
    for path in sorted(docs.rglob("*.md")):
        for namespaces, library, rows in _TABLE.findall(path.read_text(encoding="utf-8")):
            spaces = [space.removeprefix("engine") for space in namespaces.split()]
            known = [name for name in owners if name.rpartition(".")[0] in spaces]
            for row in rows.splitlines():
                call, *theirs, ours = (cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1])
                listed = _LISTED_OPS.search(call)
                names = listed[1].split() if listed else re.findall(r"`([\w.]+)[^`]*`", call)
                patterns = [f"{space}.{name}".lstrip(".") for space in spaces for name in names]
                found = frozenset(owners[name] for pattern in patterns for name in fnmatch.filter(known, pattern))
                elsewhere = "".join(f"{library}: {cell}" for cell in theirs if cell)
                if names != ["none"]:
                    yield Difference(_LISTED_OPS.sub("", call), elsewhere, ours, found)


def _wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)


def _section(title: str, items: list[str]) -> list[str]:
    return ["\n".join([title, "-" * len(title), *items])] if items else []


def _parameters(entry: Entry, overload: Overload, text: Text) -> Iterator[tuple[str, str, str]]:
    """Yield the name, the type in words and the meaning of each parameter that has a text."""
    own = entry.overloads[0].signature
    for position, parameter in enumerate(overload.signature):
        # ATen's overloads rename the op's inputs.
        name = own[position].name if position < max(entry.nin, 1) else parameter.name
        if name in text.parameters and not (entry.kind == "elementwise" and name in _UFUNC_KEYWORDS):
            words = [_TYPE_WORDS.get(parameter.type, parameter.type), "optional" * (parameter.default is not None)]
            yield parameter.name, ", ".join(filter(None, words)), text.parameters[name]
    if entry.kind == "elementwise" and text.returns:
        yield ", ".join(_UFUNC_KEYWORDS), "", "These are the keywords of a NumPy ufunc."


def _difference(row: Difference) -> str:
    ours = re.sub(r"\[([^]]+)\]\([^)]+\.md[^)]*\)", r"\1", row.ours)  # a link's text alone
    return "\n".join(filter(None, [_wrap(row.call), _wrap(row.theirs, "    "), _wrap(f"The engine: {ours}", "    ")]))


def _twins(entry: Entry, overload: Overload) -> tuple[str, ...]:
    """Return where the function that an overload stands for may be. The installed library decides at run time."""
    names = [name.rpartition(".") for each in (overload, *entry.overloads) if not each.inplace for name in each.names]
    paths = [f"{TWINS[namespace]}.{name}" for namespace, _, name in names if namespace in TWINS]
    return tuple(dict.fromkeys(paths + [entry.fallback] * bool(entry.fallback)))


def _page(entry: Entry, overload: Overload, text: Text, differences: list[Difference]) -> Page:
    name, paragraphs = overload.names[0], []
    if overload.inplace or (name.startswith("aten.") and name != entry.name and not entry.is_private):
        base = name[:-1] if overload.inplace else entry.name
        relation = "the in-place form of" if overload.inplace else "ATen's overload of"
        inputs = zip(overload.signature, entry.overloads[0].signature[: max(entry.nin, 1)], strict=False)
        renamed = ", ".join(f"`{new.name}` for `{old.name}`" for new, old in inputs if new.name != old.name)
        paragraphs.append(_wrap(f"This is {relation} `engine.{base}`{f', with {renamed}' * bool(renamed)}."))
        if overload.inplace or not text.returns:
            return Page(f"{paragraphs[0]} See `help(engine.{base})`.", ())
    parameters = [
        f"{label} : {kind}".rstrip(" :") + "\n" + _wrap(meaning, "    ")
        for label, kind, meaning in _parameters(entry, overload, text)
    ]
    paragraphs += _section("Parameters" if text.returns else "Additional parameters", parameters)
    paragraphs += _section("Returns", [_wrap(text.returns)] * bool(text.returns))
    paragraphs += _section("Differences", [*map(_difference, differences)])
    paragraphs += _section("Examples", [text.example] * bool(text.example))
    return Page("\n\n".join(paragraphs), () if text.returns else _twins(entry, overload))


def pages(entries: list[Entry], root: Path) -> dict[str, Any]:
    """Return the fields of the Page of each public overload, by its first name."""
    texts, differences = read_texts(root / "codegen" / "help"), defaultdict(list)
    for row in read_differences(root / "docs", entries):
        for name in row.entries:
            differences[name].append(row)
    return {
        overload.names[0]: (*_page(entry, overload, text_of(entry, texts), differences[entry.name]),)
        for entry in entries
        for overload in entry.overloads
        if not overload.is_private
    }
