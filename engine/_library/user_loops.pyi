from collections.abc import Callable
from typing import Any

class UserLoop:
    def __init__(
        self, pointer: Any, dtypes: tuple[Any, ...], outputs: int, error: Callable[[str, int], Exception]
    ) -> None: ...
