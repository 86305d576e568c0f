from collections.abc import Callable
from typing import Any

ELEMENTWISE_SIZES: dict[int, int]
STRUCTURED_SIZES: dict[int, int]
COPY_SIZE: int

class Route:
    name: str
    op: Any
    def __init__(
        self, name: str, function: Any, find: Callable[[], Any], adapter: Callable[..., Any] | None = None
    ) -> None: ...
