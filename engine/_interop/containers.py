"""Finds who takes a call whose arguments are no plain arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

Handler = Callable[[Any, tuple[Any, ...], dict[str, Any]], Any]


def handler_among(values: Iterable[Any]) -> Handler | None:
    for value in values:
        if handler := getattr(type(value), "_engine_call", None):
            return handler
    return None
