from collections.abc import Callable
from typing import Any

ADAPTERS: dict[str, tuple[str, Callable[..., Any]]]
