"""Fused stages as generated code, beside the interpreter and NumPy."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable
from typing import Any

import numpy as np

import engine

from .common import Timed, values

RUNNERS = ["generated", "interpreted", "numpy"]


class _Stage(Timed):
    def prepare(self, runner: str, formula: Callable[..., Any], *arrays: Any) -> None:
        """Set `call`. asv gives each case a new process, so the switch is read afresh."""
        os.environ["ENGINE_JIT"] = str(int(runner == "generated"))
        function = formula if runner == "numpy" else engine.fuse(formula)
        self.call = lambda: function(*arrays)
        self.call()

    def time_call(self, *parameters: Any) -> None:
        self.call()


def _heat(middle: Any, south: Any, north: Any, east: Any, west: Any) -> Any:
    return middle + 0.2 * (south + north + east + west - 4 * middle)


class Stencil(_Stage):
    """Rows on both sides of one vector, and of the length from which stores are aligned; sizes around the grain."""

    params = (RUNNERS, [3, 7, 8, 100, 135, 136, 1200], [2**10, 2**14, 2**16, 2**20])
    param_names = ("runner", "columns", "size")

    def setup(self, runner: str, columns: int, size: int) -> None:
        u = values((size // columns + 3, columns + 2))
        self.prepare(runner, _heat, u[1:-1, 1:-1], u[2:, 1:-1], u[:-2, 1:-1], u[1:-1, 2:], u[1:-1, :-2])


class Layout(_Stage):
    params = (RUNNERS, ["contiguous", "row", "column", "strided", "transposed"], ["uint8", "float32", "float64"])
    param_names = ("runner", "layout", "dtype")

    def setup(self, runner: str, layout: str, dtype: str) -> None:
        x, wide = values((500, 500), dtype), values((500, 1500), dtype)
        others = {"contiguous": x.copy(), "row": x[0], "column": x[:, :1], "strided": wide[:, ::3], "transposed": x.T}
        self.prepare(runner, lambda a, b: np.where(a < b, a * b + 3, a - b), x, others[layout])


class ClosingSum(_Stage):
    """Rows that are summed: very short ones, and those on both sides of the length that is folded."""

    params = (RUNNERS, [3, 12, 63, 64, 511, 512, 2**18], [0, 1, None])
    param_names = ("runner", "columns", "axis")

    def setup(self, runner: str, columns: int, axis: int | None) -> None:
        x = values((2**19 // columns, columns))
        self.prepare(runner, lambda a, b: ((a - b) ** 2).sum(axis=axis), x, x[0])


class FirstCall(Timed):
    """Twenty cheap ops with a new constant each time, so that no code is found in the cache."""

    params = (RUNNERS[:2],)
    param_names = ("runner",)

    def setup(self, runner: str) -> None:
        os.environ["ENGINE_JIT"] = str(int(runner == "generated"))
        self.x, self.constants = values(100), itertools.count(0.5)
        self.time_call(runner)

    def time_call(self, runner: str) -> None:
        constant = next(self.constants)
        engine.fuse(lambda x: sum((x * (constant + k) for k in range(10)), x))(self.x)
