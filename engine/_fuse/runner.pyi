from typing import Any

class Schedule:
    graph: Any
    def __init__(
        self, graph: Any, steps: list[tuple[Any, ...]], values: list[Any], results: list[int], writes_out: bool
    ) -> None: ...
    def run(self, arguments: tuple[Any, ...], out: Any = None) -> Any: ...

def key_of(arguments: tuple[Any, ...]) -> bytes | None: ...

class Caller:
    _schedules: dict[Any, tuple[Schedule, ...]]
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...
