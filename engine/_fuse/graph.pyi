from typing import Any

class Limits:
    min_size: int
    copied_bytes: int
    strip_bytes: int

LIMITS: Limits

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
