"""Give an op its name, docstring and signature, and the attributes of NumPy's ufunc for it."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np

from engine._core.compat import UFUNC_LOOP_ACCESS
from engine._core.schema import UFUNC_KEYWORDS, OpSpec, Overload, Parameter

# NumPy's ufunc serves these for the elementwise op that stands for it.
_BORROWED = frozenset(["identity", "types", "ntypes", "resolve_dtypes", "signature", *UFUNC_LOOP_ACCESS])
_UFUNC_KEYWORDS = frozenset(each.name for each in UFUNC_KEYWORDS)


def attributes(spec: OpSpec, overload: Overload) -> dict[str, str]:
    """Return the op's names. Pickle finds an op again by its module and name."""
    namespace, _, name = overload.names[0].rpartition(".")
    return {"__name__": name, "__qualname__": name, "__module__": f"engine.{namespace}".rstrip(".")}


class Docstring:
    """Stand for `__doc__` in an op's class, and write an op's docstring when it is asked for."""

    def __get__(self, op: Any, kind: Any = None) -> str:
        if op is None:
            return "An op of the engine."
        note = "\n\nThe result is written into the first argument, which is returned." * op._overload.inplace
        head, twin = f"{op.__name__}{op.__signature__}", getattr(np, op.__name__, None)
        if op == twin and twin.__name__ == op.__name__:
            # NumPy's line also shows the positional outputs. The op's own options follow it.
            own = [p.name for p in op._overload.parameters[op.nin :] if p.name not in _UFUNC_KEYWORDS]
            head = str(twin.__doc__).partition("\n")[0] + f"\nIt also takes {', '.join(own)}." * bool(own)
        return f"{head}\n\n{op._spec.summary}{note}"


def signature(parameters: tuple[Parameter, ...]) -> inspect.Signature:
    return inspect.Signature([inspect.Parameter(p.name, p.kind, default=p.default) for p in parameters])  # type: ignore[arg-type]


def as_ufunc_s(spec: OpSpec, own: inspect.Signature) -> inspect.Signature:
    """Return the signature of the generalised ufunc that an op stands for, if the op takes all its parameters."""
    twin = spec.fallback_function() if spec.fallback.startswith("numpy.") else None
    theirs = getattr(twin, "__signature__", own) if isinstance(twin, np.ufunc) else own
    return theirs if theirs.parameters.keys() <= own.parameters.keys() else own


def ufunc_attribute(spec: OpSpec, name: str) -> Any:
    """Return an attribute of the op's fallback. An op that stands for a generalised ufunc has all public ones."""
    twin = None if name.startswith("_") and name not in _BORROWED else spec.fallback_function()
    if (name in _BORROWED if spec.kind == "elementwise" else isinstance(twin, np.ufunc)) and hasattr(twin, name):
        return getattr(twin, name)
    raise AttributeError(f"the op {spec.short_name!r} has no attribute {name!r}")
