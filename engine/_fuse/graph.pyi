from typing import Any


class KernelFields:
    op: Any
    dtype: Any
    cost: int
    outputs: int
    is_guarded: bool
    can_fail: bool
    is_copy: bool
    least: float
    most: float
