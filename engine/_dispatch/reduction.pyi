from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

class ReductionPlan:
    item: np.dtype[Any]
    results: tuple[np.dtype[Any] | None, ...]
    scans: bool
    def __init__(
        self,
        kernel: str,
        item: np.dtype[Any],
        results: tuple[np.dtype[Any] | None, ...],
        parameter: float = 0,
        cost: int = 1,
    ) -> None: ...
    @staticmethod
    def fold(
        op: Any, item: np.dtype[Any], reorderable: bool, scans: bool, initial: Any = None
    ) -> ReductionPlan | None: ...
    def run(
        self,
        name: str,
        shape: tuple[int, ...],
        axes: tuple[int, ...],
        outputs: Iterable[np.ndarray],
        inputs: tuple[Any, ...],
        op: Any = None,
        starts: np.ndarray | None = None,
    ) -> Any: ...

class MappedReduction:
    def __init__(
        self,
        op: Any,
        choose: Callable[..., ReductionPlan | None],
        axis: Any,
        keepdims: bool,
        otherwise: Callable[..., Any],
    ) -> None: ...
    def __call__(self, *inputs: Any) -> Any: ...
