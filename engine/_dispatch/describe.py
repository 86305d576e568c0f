"""Give an op its name, docstring and signature, and the attributes of NumPy's ufunc for it."""

from __future__ import annotations

import importlib
import inspect
from typing import Any

import numpy as np

from engine._core import registry
from engine._core.compat import UFUNC_LOOP_ACCESS
from engine._core.schema import UFUNC_KEYWORDS, OpSpec, Overload, Parameter

# NumPy's ufunc serves these for the elementwise op that stands for it.
_BORROWED = frozenset(["identity", "types", "ntypes", "resolve_dtypes", "signature", *UFUNC_LOOP_ACCESS])
_UFUNC_KEYWORDS = frozenset(each.name for each in UFUNC_KEYWORDS)


def attributes(spec: OpSpec, overload: Overload) -> dict[str, str]:
    """Return the op's names. Pickle finds an op again by its module and name."""
    namespace, _, name = overload.names[0].rpartition(".")
    return {"__name__": name, "__qualname__": name, "__module__": f"engine.{namespace}".rstrip(".")}


def brief(op: Any) -> str:
    """Return the op's signature and summary. Unlike its whole docstring, this loads nothing."""
    note = "\n\nThe result is written into the first argument, which is returned." * op._overload.inplace
    head, twin = f"{op.__name__}{op.__signature__}", vars(np).get(op.__name__)
    if op == twin and twin.__name__ == op.__name__ and twin.__doc__:
        # NumPy's line also shows the positional outputs. The op's own options follow it.
        own = [p.name for p in op._overload.parameters[op.nin :] if p.name not in _UFUNC_KEYWORDS]
        head = twin.__doc__.partition("\n")[0] + f"\nIt also takes {', '.join(own)}." * bool(own)
    return f"{head}\n\n{op._spec.summary}{note}"


def _twin_section(path: str, twin: Any) -> str:
    library = importlib.import_module(path.partition(".")[0])
    title = f"From {path}, in version {library.__version__}"
    return f"{title}\n{'=' * len(title)}\n{inspect.cleandoc(twin.__doc__ or '')}"


def _details(op: Any) -> list[str]:
    """Return the paragraphs after an op's summary: the engine's own text, and then the docstring of the op's twin."""
    from engine._generated.docstrings import PAGES

    name, spec = op._overload.names[0], op._spec
    if name not in PAGES or registry.get(name) is not op:  # a method such as `add.reduce`, or a registered op
        return [_twin_section(spec.fallback, spec.fallback_function())] if spec.fallback else []
    body, paths = PAGES[name]
    for path in paths:
        module, _, attribute = path.rpartition(".")
        if twin := vars(importlib.import_module(module)).get(attribute):
            return [body, _twin_section(path, twin)]
    return [body, *(f"It follows `{path}`, which the installed version lacks." for path in paths[:1])]


class Docstring:
    """Serve as `__doc__` in an op's class, and compose an op's docstring only when it is asked for."""

    def __get__(self, op: Any, kind: Any = None) -> str:
        return "An op of the engine." if op is None else "\n\n".join(filter(None, [brief(op), *_details(op)]))


def signature(parameters: tuple[Parameter, ...]) -> inspect.Signature:
    return inspect.Signature([inspect.Parameter(p.name, p.kind, default=p.default) for p in parameters])  # type: ignore[arg-type]


def as_ufunc_s(spec: OpSpec, own: inspect.Signature) -> inspect.Signature:
    """Return the signature of the generalised ufunc that an op stands for, if the op takes all its parameters."""
    twin = vars(np).get(spec.fallback.removeprefix("numpy."))  # an older NumPy may lack it
    theirs = getattr(twin, "__signature__", own) if isinstance(twin, np.ufunc) else own
    return theirs if theirs.parameters.keys() <= own.parameters.keys() else own


def ufunc_attribute(spec: OpSpec, name: str) -> Any:
    """Return an attribute of the op's fallback. An op that stands for a generalised ufunc has all public ones."""
    twin = None if name.startswith("_") and name not in _BORROWED else spec.fallback_function()
    if (name in _BORROWED if spec.kind == "elementwise" else isinstance(twin, np.ufunc)) and hasattr(twin, name):
        return getattr(twin, name)
    raise AttributeError(f"the op {spec.short_name!r} has no attribute {name!r}")
