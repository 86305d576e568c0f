from collections.abc import Callable
from typing import Any

WRITTEN: object

class Caller:
    function: Callable[..., Any]
    _name: str
    _parameters: list[str]
    _is_strict: bool
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...
    def _forget_tapes(self) -> None: ...
    def _run(self, args: tuple[Any, ...], kwargs: dict[str, Any], out: Any, observer: Any) -> Any: ...
