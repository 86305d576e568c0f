"""Define the run-time records of an entry of ops.yaml: its spec, overloads, parameters and loops."""

from __future__ import annotations

import functools
import importlib
import inspect
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

# The kinds of parameter, numbered as in `inspect`.
POSITIONAL, EITHER, GATHERED, KEYWORD, VARIADIC = range(5)


class LoopSpec(NamedTuple):
    """Describe one typed loop of an elementwise op. Its operands are listed inputs first, as in NumPy's `types`."""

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


class Parameter(NamedTuple):
    name: str
    kind: int
    type: str
    effect: str = ""  # "Written" if the op may write into the argument, "Viewed" if a result may share its memory
    default: Any = inspect.Parameter.empty

    @property
    def takes_position(self) -> bool:
        return self.kind <= GATHERED

    @property
    def takes_keyword(self) -> bool:
        return self.kind not in (POSITIONAL, GATHERED)

    @property
    def is_variadic(self) -> bool:
        return self.kind == VARIADIC

    @property
    def is_required(self) -> bool:
        return self.default is inspect.Parameter.empty and self.kind not in (GATHERED, VARIADIC)

    @property
    def is_written(self) -> bool:
        return self.effect == "Written"


OUT = Parameter("out", KEYWORD, "Out", "Written", None)
UFUNC_KEYWORDS = (
    OUT,
    Parameter("where", KEYWORD, "Operand", "", True),
    Parameter("casting", KEYWORD, "str", "", "same_kind"),
    Parameter("order", KEYWORD, "str", "", "K"),
    Parameter("dtype", KEYWORD, "DType", "", None),
    Parameter("subok", KEYWORD, "bool", "", True),
    Parameter("signature", KEYWORD, "Any", "", None),
)


class Overload(NamedTuple):
    """Describe one callable of an op, such as `add`, `add_` or `aten.add`."""

    names: tuple[str, ...]  # the first is its own, the others are aliases
    parameters: tuple[Parameter, ...]
    inplace: bool = False

    @property
    def is_alias(self) -> bool:
        """Return whether this overload behaves just like the op's main one: it is neither in place nor ATen's."""
        return not (self.inplace or self.names[0].startswith("aten."))

    @classmethod
    def from_row(cls, row: tuple[Any, ...]) -> Overload:
        names, parameters, inplace = row
        return cls(names, tuple([Parameter(*fields) for fields in parameters]), inplace)

    @classmethod
    def of_ufunc(cls, name: str, nin: int, inplace: bool = False) -> Overload:
        """Return the overload of an elementwise op that is made at run time."""
        inputs = [Parameter(f"x{number}", POSITIONAL, "Operand") for number in range(1, nin + 1)]
        return cls((name,), (*inputs, *[OUT._replace(kind=EITHER)] * (not inplace), *UFUNC_KEYWORDS[1:]), inplace)


class OpSpec(NamedTuple):
    name: str
    summary: str
    kind: str  # "elementwise", "structured" or "composite"
    nin: int
    nout: int
    parameters: int = 0  # how many of the last inputs take no part in promotion
    promotion: str = ""
    grain_bytes: int = 0
    # The paths, below engine._ops, of its Python functions by role: "meta", "impl", "composite", "reducer", "size",
    # and the rules "as_numpy" and "as_numpy_complex".
    functions: Mapping[str, str] = MappingProxyType({})
    options: str = ""  # the composite that takes an elementwise op's calls with an option or without an input
    tags: tuple[str, ...] = ()
    identity: Any = None
    fallback: str = ""  # where dtypes without a kernel go, as "module.function"
    subok: bool = True
    # The binary op that merges a reduction's partial results; "mean", "var" or "std" for moments; or "states" if the
    # op has functions for that.
    merge: str = ""
    overloads: tuple[Any, ...] = ()  # the rows of its Overloads

    @property
    def short_name(self) -> str:
        """Return the name that errors and warnings use."""
        return self.name.rpartition(".")[2].lstrip("_")

    @property
    def can_fail(self) -> bool:
        """Return whether a loop may return a status, after it has written some results."""
        return False

    @property
    def has_plans(self) -> bool:
        """Return whether the op's Python functions may run on placeholders."""
        return True

    def loop_specs(self) -> list[LoopSpec]:
        """Return this op's typed loops. The table is large, so it is loaded on first use."""
        return [LoopSpec(*fields) for fields in _load("engine._generated.loops.LOOPS")[self.name]]

    def function(self, role: str) -> Any:
        """Return one of the op's functions. The "reducer" gives its one-pass reduction plan for a dtype, or None."""
        function = _load(f"engine._ops.{self.functions[role]}")
        return functools.partial(function, self.short_name) if role == "reducer" else function

    def fallback_function(self) -> Any | None:
        """Return None if the op has no fallback, or the installed library is too old to have it."""
        try:
            return _load(self.fallback) if self.fallback else None
        except AttributeError:
            return None


def _load(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(module), name)
