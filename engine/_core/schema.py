"""What the generator hands to the running engine about each entry of ops.yaml."""

from __future__ import annotations

import importlib
from typing import Any, NamedTuple


class LoopSpec(NamedTuple):
    """One typed loop. Operands come inputs first here, as in NumPy's `types`."""

    dtypes: tuple[str, ...]  # what promotion sees
    computes: tuple[str, ...]  # what the loop reads and writes: float32 for a reduced float
    family: str
    symbol: str
    has_at: bool
    silent: bool
    guard_error: str  # raised as a ValueError if the guard loop rejects the last input; empty if there is none
    # For a loop made at run time, in place of a family and a symbol: an object with the `addresses` of the loop, of its
    # context and of its context for streaming, and a method `error(name, status)` that gives an exception.
    owner: Any = None


class Overload(NamedTuple):
    """One callable made from an op."""

    names: tuple[str, ...]  # the first is its own, the others are aliases
    signature: str
    inputs: tuple[str, ...]  # the names of the array parameters; empty strings for positional-only ones
    required: int
    inplace: bool


class OpSpec(NamedTuple):
    name: str
    summary: str
    kind: str  # "elementwise", "structured" or "composite"
    nin: int
    nout: int
    parameters: int = 0  # how many of the last inputs take no part in promotion
    promotion: str = ""
    grain_bytes: int = 0
    functions: tuple[
        str, ...
    ] = ()  # in _ops: the adapter, the composite, or the meta, the impl and perhaps the shortcut
    direct: str = ""  # in _ops: a function that serves the usual calls, or empty
    fallback: str = ""  # where dtypes without a kernel go, as "module.function"
    subok: bool = True
    overloads: tuple[Any, ...] = ()  # the fields of Overloads

    @property
    def short_name(self) -> str:
        """The name that errors and warnings use."""
        return self.name.rpartition(".")[2].lstrip("_")

    @property
    def can_fail(self) -> bool:
        """Whether a loop may return a status, after it has written some results."""
        return False

    def loop_specs(self) -> list[LoopSpec]:
        """They are most of what is generated, so the first call loads them, and the import does not."""
        return [LoopSpec(*fields) for fields in _load("engine._generated.loops.LOOPS")[self.name]]

    def function(self, index: int) -> Any:
        return _load(f"engine._ops.{self.functions[index]}")

    def direct_function(self) -> Any:
        return _load(f"engine._ops.{self.direct}")

    def fallback_function(self) -> Any | None:
        return _load(self.fallback) if self.fallback else None


def _load(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(module), name)
