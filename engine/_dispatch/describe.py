"""What an op says about itself: name, docstring, signature and the attributes of a ufunc."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable
from typing import Any

from engine._core.schema import OpSpec, Overload

# NumPy's ufunc serves these for the op that stands for it.
_BORROWED = frozenset(["identity", "types", "ntypes", "resolve_dtypes", "signature"])


def attributes(spec: OpSpec, overload: Overload) -> dict[str, str]:
    """Pickle finds an op again by its module and name."""
    namespace, _, name = overload.names[0].rpartition(".")
    note = "\n\nThe result is written into the first argument, which is returned." if overload.inplace else ""
    return {
        "__name__": name,
        "__qualname__": name,
        "__module__": f"engine.{namespace}".rstrip("."),
        "__doc__": f"{name}{overload.signature}\n\n{spec.summary}{note}",
    }


def signature(text: str) -> inspect.Signature:
    """The Signature for a parameter list whose defaults are literals."""
    arguments = ast.parse(f"lambda {text[1:-1]}: 0", mode="eval").body.args  # type: ignore[attr-defined]
    kind, empty = inspect.Parameter, inspect.Parameter.empty
    positional = [(arg, kind.POSITIONAL_ONLY) for arg in arguments.posonlyargs]
    positional += [(arg, kind.POSITIONAL_OR_KEYWORD) for arg in arguments.args]  # type: ignore[misc]
    named = [(arg, kind.KEYWORD_ONLY) for arg in arguments.kwonlyargs]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults + arguments.kw_defaults
    return inspect.Signature(
        [
            inspect.Parameter(arg.arg, how, default=empty if default is None else ast.literal_eval(default))
            for (arg, how), default in zip([*positional, *named], defaults, strict=True)
        ]
    )


def parameter_names(text: str) -> frozenset[str]:
    """The parameters that may be given by keyword."""
    parameters = signature(text).parameters
    return frozenset(name for name, parameter in parameters.items() if parameter.kind is not parameter.POSITIONAL_ONLY)


def ufunc_attribute(spec: OpSpec, name: str) -> Any:
    if name in _BORROWED and hasattr(spec.fallback_function(), name):
        return getattr(spec.fallback_function(), name)
    raise AttributeError(f"the op {spec.short_name!r} has no attribute {name!r}")


def binder(name: str, signature: inspect.Signature) -> Callable[..., dict[str, Any]]:
    """A function that gives every parameter's value by name. It is ten times as quick as `Signature.bind`."""
    parameters = signature.parameters.values()
    bare = signature.replace(parameters=[p.replace(default=p.empty) for p in parameters])
    function = eval(f"lambda {str(bare)[1:-1]}: {{{', '.join(f'{p.name!r}: {p.name}' for p in parameters)}}}")
    optional = [p for p in parameters if p.default is not p.empty]
    function.__defaults__ = tuple(p.default for p in optional if p.kind is not p.KEYWORD_ONLY)
    function.__kwdefaults__ = {p.name: p.default for p in optional if p.kind is p.KEYWORD_ONLY}
    function.__qualname__ = name  # for Python's own errors about arguments
    return function
