from collections.abc import Iterable
from typing import Any

class Reach:
    obstacle: str
    has_stores: bool
    def __init__(self, function: Any, others: Iterable[Any], arrays: list[Any]) -> None: ...
