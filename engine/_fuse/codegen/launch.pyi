from collections.abc import Callable
from typing import NamedTuple

FRAME: dict[str, int]
SLOT_BYTES: int

class Layout(NamedTuple):
    scalars: int
    powers_of_two: int
    streamed: int
    has_columns: bool
    is_in_place: bool

def mapped_bytes() -> int: ...

class Pages:
    def __init__(self, code: bytes, slots: int, uniform: int) -> None: ...
    def __len__(self) -> int: ...

class Launcher:
    def __init__(
        self, generate: Callable[[Layout], Pages], lanes: int, outputs: int, inputs: int, divisors: list[int]
    ) -> None: ...
    def __len__(self) -> int: ...
