"""Find ops by name or by NumPy function. This module imports nothing of the engine, so every layer may use it."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

_by_name: dict[str, Any] = {}
_declared: dict[str, int] = {}
_make: Callable[[int, str], Any]


def declare(rows: dict[str, int], make: Callable[[int, str], Any]) -> None:
    """Register op names, each with its row in the op table. `make(row, name)` creates an op at its first use."""
    global _make
    _declared.update(rows)
    _make = make


def get(name: str) -> Any | None:
    if name not in _by_name and name in _declared:
        _by_name[name] = _make(_declared[name], name)
    return _by_name.get(name)


def has(name: str) -> bool:
    return name in _declared


def lookup(name: str) -> Any:
    if (op := get(name)) is None:
        raise KeyError(f"the engine has no op named {name!r}")
    return op


def names() -> list[str]:
    return sorted(name for name in _declared if not name.startswith("_"))


def names_in(prefix: str) -> list[str]:
    """Return the short names of the public ops in a namespace, such as "", "special" or "aten"."""
    return [name.rpartition(".")[2] for name in names() if name.rpartition(".")[0] == prefix]


def namespace(prefix: str) -> dict[str, Any]:
    return {name: lookup(f"{prefix}.{name}".lstrip(".")) for name in names_in(prefix)}


def for_numpy(function: Any) -> Any | None:
    """Return the op that stands for a ufunc or another function of NumPy or SciPy, or None."""
    for prefix in ("", "special.", "linalg.", "fft."):
        op = get(prefix + function.__name__)
        if op is None or not op._spec.fallback:
            continue
        library = sys.modules.get(op._spec.fallback.rpartition(".")[0])  # if it is not imported, this is not its
        # With SCIPY_ARRAY_API=1, SciPy's names stand for wrappers of its ufuncs.
        if function in (found := getattr(library, function.__name__, None), getattr(found, "__wrapped__", None)):
            return op
    return None


class _Ops:
    """Give each op as an attribute, so that one op's Python code can call another as `ops.add(x, y)`."""

    def __getattr__(self, name: str) -> Any:
        op = get(name)
        if op is None:
            raise AttributeError(f"the engine has no op named {name!r}")
        setattr(self, name, op)
        return op


ops = _Ops()
