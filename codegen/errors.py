"""The checks that validation is made of."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any


class SchemaError(Exception):
    """A fault in ops.yaml. It fails the build."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise SchemaError(message)


def choice(value: Any, allowed: Collection[str], what: str) -> str:
    require(isinstance(value, str) and value in allowed, f"unknown {what} {value!r}; known: {', '.join(allowed)}")
    return str(value)


def mapping(value: Any, what: str, required: Collection[str], optional: Collection[str] = ()) -> dict[str, Any]:
    require(isinstance(value, dict), f"{what} must be a mapping, not {value!r}")
    for key in value:
        choice(key, [*required, *optional], f"key in {what}")
    for key in required:
        require(key in value, f"{what} lacks the key {key!r}")
    return dict(value)


def listed(value: Any) -> list[Any]:
    """A list of one may be written without brackets."""
    return value if isinstance(value, list) else [value]
