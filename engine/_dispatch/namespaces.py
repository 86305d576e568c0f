"""Create the callables of the ops in the generated table, and put them in the public namespaces.

Nothing is made, and no kernel module or Python implementation is imported, before it is first asked for.
"""

from __future__ import annotations

import importlib
from typing import Any

from engine._core import registry
from engine._core.schema import OpSpec, Overload
from engine._dispatch.structured_op import StructuredOp
from engine._dispatch.ufunc import Op
from engine._generated.table import OPS

_ARRAY_API = ("__array_api_version__", "__array_namespace_info__")
_made: dict[int, dict[str, Any]] = {}


def _make(row: int, name: str) -> Any:
    """Return the overload `name` of a table row. All the row's overloads are created once, even if threads race."""
    spec, by_name = OpSpec(*OPS[row]), {}
    kind = Op if spec.kind == "elementwise" else StructuredOp
    functional: Any = None
    for overload in map(Overload.from_row, () if row in _made else spec.overloads):
        op = kind(spec, overload, functional)
        functional = op if functional is None else functional
        by_name.update(dict.fromkeys(overload.names, op))
    return _made.setdefault(row, by_name)[name]


def assemble() -> None:
    registry.declare({name: row for row, fields in enumerate(OPS) for names, *_ in fields[-1] for name in names}, _make)


def publish(module: dict[str, Any], prefix: str, borrow_from: str = "", later: dict[str, str] | None = None) -> None:
    """Make the ops under `prefix` attributes of a module, given its globals, and borrow all others from `borrow_from`.

    `later` maps more public names to the modules that define them, which are imported at first use. A submodule maps to
    its own path. A namespace keeps that dict as `_LATER`, where codegen reads it to write the stub.
    """
    later, own = later or {}, module.pop("__all__", [])

    def all_names() -> list[str]:
        lent = importlib.import_module(borrow_from).__all__ if borrow_from else []
        # A star import must not replace Python's own `complex`.
        ops = [name for name in registry.names_in(prefix) if name != "complex" or prefix]
        return sorted({*own, *later, *ops, *(name for name in lent if not name.startswith("_"))})

    def find(name: str) -> Any:
        if name == "__all__":
            return all_names()
        if name in later:
            source = importlib.import_module(later[name])
            return module.setdefault(name, source if later[name] == f"engine.{name}" else getattr(source, name))
        if (prefix or not name.startswith("_")) and (op := registry.get(f"{prefix}.{name}".lstrip("."))):
            return module.setdefault(name, op)
        try:
            if borrow_from and (not name.startswith("_") or name in _ARRAY_API):
                return module.setdefault(name, getattr(importlib.import_module(borrow_from), name))
        except AttributeError:
            pass
        raise AttributeError(f"module {module['__name__']!r} has no attribute {name!r}")

    module["__getattr__"] = find
    module["__dir__"] = lambda: sorted({*module, *all_names(), *registry.names_in(prefix)})
