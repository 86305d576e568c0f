"""The C API's typed functions, such as `exp_f64`: one per public name of an elementwise op and float dtype."""

from __future__ import annotations

from typing import NamedTuple

from codegen.loops import Kernel
from codegen.schema import Entry

_SUFFIXES = {"float32": "f32", "float64": "f64"}
_C_TYPES = {"float32": "float", "float64": "double", "bool": "unsigned char"}


class Convenience(NamedTuple):
    name: str
    parameters: str  # inputs, outputs and the count
    operands: list[str]  # outputs first
    family: str
    symbol: str


def _short_names(entries: list[Entry]) -> dict[str, Entry]:
    """An entry's own name, and its names in `special` and `nn`. A top-level name wins over those."""
    found: dict[str, Entry] = {}
    for prefix in ("", "special", "nn"):
        for entry in entries:
            is_public = entry.kind == "elementwise" and not entry.is_private
            names = [name for overload in entry.overloads for name in overload.names if is_public]
            for namespace, _, short in (name.rpartition(".") for name in names):
                if namespace == prefix and (prefix or short == entry.name):
                    found.setdefault(short, entry)
    return found


def conveniences(entries: list[Entry], symbols: dict[Kernel, str]) -> list[Convenience]:
    made = []
    for short, entry in sorted(_short_names(entries).items()):
        for loop in entry.loops:
            floats = {*loop.dtypes} - {"bool"}
            if loop.kernel is None or loop.kernel.guard or len(floats) != 1 or not floats <= _SUFFIXES.keys():
                continue
            inputs = [f"x{number}" for number in range(1, entry.nin + 1)]
            outputs = [f"out{number}" for number in range(1, entry.nout + 1)]
            pointers = [f"{_C_TYPES[dtype]}* {name}" for dtype, name in zip(loop.dtypes, inputs + outputs, strict=True)]
            parameters = ", ".join(
                [*(f"const {x}" for x in pointers[: entry.nin]), *pointers[entry.nin :], "Py_ssize_t n"]
            )
            name, kernel = f"{short}_{_SUFFIXES[floats.pop()]}", loop.kernel
            made.append(Convenience(name, parameters, outputs + inputs, kernel.module, symbols[kernel]))
    return made
