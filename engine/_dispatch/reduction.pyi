from collections.abc import Sequence
from typing import Any

import numpy as np

TOO_FEW_ELEMENTS: int
SUSPECT: int

class ReductionPlan:
    results: tuple[Any, ...]
    scans: bool
    is_guarded: bool
    skips_nan: bool
    def __init__(self, kernel: Any, element: np.dtype[Any], results: tuple[Any, ...], cost: int = 1) -> None: ...
    @staticmethod
    def fold(
        op: Any, element: np.dtype[Any], commutative: bool, scans: bool, initial: Any = None, scaled: Any = None
    ) -> ReductionPlan | None: ...
    def run(
        self, name: str, shape: Any, axes: Any, outputs: Sequence[Any], inputs: Any, op: Any = None, **options: Any
    ) -> Any: ...

def checked_starts(name: str, indices: Any, length: int) -> bytes: ...
