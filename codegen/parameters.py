"""Read the enums and structs in a family's `parameters.pxd`, so that Python can fill what its kernels read.

The file may hold only comments, `cdef enum` blocks and `cdef struct` blocks. Each field is 8 bytes wide, or an earlier
struct, or an array of either, so no struct has padding.
"""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from codegen.errors import require

_FORMATS = {"Py_ssize_t": "n", "size_t": "N", "double": "d"}


class Field(NamedTuple):
    name: str
    type: str
    length: int | None  # of an array
    size: int  # in bytes, of one element

    @property
    def element_format(self) -> str:
        """Return the field's letter for the `struct` module, or an empty string for a nested struct."""
        return _FORMATS.get(self.type, "")

    @property
    def format(self) -> str:
        return (self.length is None and self.element_format) or f"{self.size * (self.length or 1)}s"

    @property
    def annotation(self) -> str:
        element = {"n": "int", "N": "int", "d": "float"}.get(self.element_format, self.type)
        return element if self.length is None else f"Sequence[{element}]"


def _number(expression: str, constants: dict[str, int]) -> int:
    return int(eval(expression, {"__builtins__": {}}, constants))


def parse(text: str, source: str) -> dict[str, Any]:
    """Return the file's `constants` by name, and the fields of its `structs` by name."""
    constants: dict[str, int] = {}
    structs: dict[str, list[Field]] = {}
    sizes = dict.fromkeys(_FORMATS, 8)
    for block in re.split(r"^(?=\S)", re.sub(r'(?s:""".*?""")|#.*', "", text), flags=re.MULTILINE):
        if not block.strip():
            continue
        header, *lines = filter(None, map(str.strip, block.splitlines()))
        match = re.fullmatch(r"cdef (?:enum ?\w*|struct (\w+)):", header)
        require(match, f"{source}: {header!r} starts no enum or struct")
        if not (match and match[1]):
            value = -1
            for member in filter(None, map(str.strip, ",".join(lines).split(","))):
                name, _, expression = member.partition(" = ")
                value = constants[name] = _number(expression, constants) if expression else value + 1
            continue
        fields = structs[match[1]] = []
        for line in lines:
            kind, _, names = line.partition(" ")
            require(kind in sizes, f"{source}: a field's type must be one of {', '.join(sizes)}, not {kind!r}")
            for name, length in re.findall(r"(\w+)(?:\[([^]]+)\])?", names):
                fields.append(Field(name, kind, _number(length, constants) if length else None, sizes[kind]))
        sizes[match[1]] = sum(field.size * (field.length or 1) for field in fields)
    return {"constants": constants, "structs": structs}
