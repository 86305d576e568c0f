"""Makes the callables of every op in the generated table, and puts them in the public namespaces."""

from __future__ import annotations

import importlib
from typing import Any

from engine import _registry
from engine._call import Op
from engine._generated.table import OPS
from engine._python_op import PythonOp
from engine._spec import OpSpec, Spelling


def assemble() -> None:
    """No kernel module and no Python implementation is imported before its op's first call."""
    for fields in OPS:
        spec = OpSpec(*fields)
        kind = Op if spec.kind == "elementwise" else PythonOp
        functional: Any = None
        for spelling in map(Spelling._make, spec.spellings):
            op = kind(spec, spelling, functional)
            functional = op if functional is None else functional
            for name in spelling.names:
                _registry.register(name, op)


def publish(module: dict[str, Any], prefix: str, borrow_from: str = "") -> None:
    """Fill a namespace's globals with its ops; the names that it lacks resolve to those of `borrow_from`."""
    ops = _registry.namespace(prefix)
    module.update(ops)
    # A star import must not replace Python's own `complex`.
    own = [*module.pop("__all__", []), *(name for name in ops if name != "complex")]
    if not borrow_from:
        module["__all__"] = own
        return

    def all_names() -> list[str]:
        lent = importlib.import_module(borrow_from).__all__
        return sorted({*own, *(name for name in lent if not name.startswith("_"))})

    def borrow(name: str) -> Any:
        if name == "__all__":
            return all_names()
        try:
            if not name.startswith("_"):
                return module.setdefault(name, getattr(importlib.import_module(borrow_from), name))
        except AttributeError:
            pass
        raise AttributeError(f"module {module['__name__']!r} has no attribute {name!r}")

    module["__getattr__"] = borrow
    module["__dir__"] = lambda: sorted({*module, *all_names()})
