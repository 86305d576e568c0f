from collections.abc import Sequence

MAX_CALLERS: int

class Library:
    def __init__(self, process_count: Sequence[int], own_count: Sequence[int], buffers: Sequence[int]) -> None: ...
    def forget_holders(self) -> None: ...

class Hold:
    def __init__(self, op: str, library: Library, max_callers: int, lowers: bool) -> None: ...
