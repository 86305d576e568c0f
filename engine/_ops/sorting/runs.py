"""Provide what the set ops, `lexsort` and `interp` share: their operands, their kernels, and runs of equal values."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import planning
from engine._core.arguments import NoKernel
from engine._dispatch import launch
from engine._generated.sets_parameters import Runs
from engine._ops.shape import arrays
from engine._ops.shape.arrays import PASS_GRAIN

BOOL = np.dtype(bool)


def run(op: str, kernel: str, items: int, grain: int, arrays: Any, parameters: Any = None, scratch: int = 0) -> Any:
    """Launch a kernel of `_kernels/sets/sets.pyx`, and return its status."""
    return launch.run(op, launch.kernel("sets", kernel), items, grain, arrays, parameters, scratch=scratch)


def real_array(op: str, value: Any) -> Any:
    """Return `value` as an array of one of NumPy's own real dtypes. NumPy orders and promotes bfloat16 differently."""
    array = arrays.ordered_array(op, value)
    if array.dtype.kind == "V":
        raise NoKernel(f"{op}: no kernel takes {array.dtype}")
    return array


def find_starts(op: str, ordered: np.ndarray, equal_nan: bool = True) -> np.ndarray:
    """Return a mask of where runs of equal values start in a sorted 1-D array, with one more True for their end."""
    if not len(ordered):
        return planning.constant(np.ones(1, BOOL))
    starts = planning.empty((len(ordered) + 1,), BOOL)
    run(op, "mark_runs", len(ordered), PASS_GRAIN, (starts, ordered), Runs(equal_nan))
    return starts
