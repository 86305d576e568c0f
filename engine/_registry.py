"""Ops by name and by NumPy ufunc. It imports nothing of the engine, so every layer may ask it."""

from __future__ import annotations

from typing import Any

_by_name: dict[str, Any] = {}
_by_namespace: dict[str, dict[str, Any]] = {}


def register(name: str, op: Any) -> None:
    """Enter `op` under a name such as "add", "special.expit" or, for the engine's own use, "_copy"."""
    if name in _by_name:
        raise ValueError(f"an op named {name!r} exists already")
    _by_name[name] = op
    namespace, _, short = name.rpartition(".")
    if not short.startswith("_") or namespace:
        _by_namespace.setdefault(namespace, {})[short] = op


def lookup(name: str) -> Any:
    try:
        return _by_name[name]
    except KeyError:
        raise KeyError(f"the engine has no op named {name!r}") from None


def namespace(prefix: str) -> dict[str, Any]:
    """The public ops of "", "special", "aten" and so on, by their short names."""
    return _by_namespace.get(prefix, {})


def names() -> list[str]:
    return sorted(f"{prefix}.{short}".lstrip(".") for prefix, ops in _by_namespace.items() for short in ops)


def for_ufunc(ufunc: Any) -> Any | None:
    """The op that stands for a ufunc of NumPy or SciPy, if there is one."""
    for name in (ufunc.__name__, f"special.{ufunc.__name__}"):
        op = _by_name.get(name)
        if op is not None and op._spec.fallback_function() is ufunc:
            return op
    return None


class _Ops:
    """`ops.add`: how one op's Python code calls another."""

    def __getattr__(self, name: str) -> Any:
        op = _by_name.get(name)
        if op is None:
            raise AttributeError(f"the engine has no op named {name!r}")
        setattr(self, name, op)
        return op


ops = _Ops()
