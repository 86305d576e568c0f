from typing import Any

import numpy as np

from engine._fuse.codegen.launch import Launcher

class Call:
    op: Any
    dtypes: tuple[np.dtype[Any], ...] | None
    chains: list[tuple[int, int, int]]
    packed: list[bytes | None]
    grain: int
    only_casts: bool
    is_built_in: bool
    guard_error: str
    def __init__(self, op: Any, inputs: list[Any], dtype: Any, signature: Any, casting: Any) -> None: ...
    def error(self, status: int) -> Exception: ...

class Program:
    addresses: tuple[int, int, int]
    instructions: list[tuple[Any, ...]]
    folding: Launcher | None
    tile: int
    buffer_bytes: int
    def __init__(
        self,
        instructions: list[tuple[Any, ...]],
        outputs: int,
        inputs: int,
        constants: list[bytes],
        buffers: int,
        registers: int,
    ) -> None: ...
    def fold_with(self, combine: Call, strip: int, launcher: Launcher | None) -> None: ...
    def error(self, name: str, status: int) -> Exception: ...
