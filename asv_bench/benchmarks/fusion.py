"""Fused formulas beside the same code in NumPy."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.special

import engine

from .common import Timed, values


def _black_scholes(s: Any, k: Any, t: Any) -> Any:
    """Twenty ops."""
    d1 = (np.log(s / k) + 0.065 * t) / (0.3 * np.sqrt(t))
    d2 = d1 - 0.3 * np.sqrt(t)
    return s * (1 + scipy.special.erf(d1)) / 2 - k * np.exp(-0.02 * t) * (1 + scipy.special.erf(d2)) / 2


_FORMULAS: dict[str, Callable[..., Any]] = {
    "linear": lambda a, b, c: 2 * a + 3 * b * c - a / 4,
    "black-scholes": _black_scholes,
    "log-likelihood": lambda x, mu, sigma: np.sum(((x - mu) / sigma) ** 2 / 2 + np.log(sigma)),
    # So many values are alive at once that the tiles must shrink.
    "many buffers": lambda a, b, c: sum(reversed([np.abs(a - k) for k in range(24)])) * b + c,
}


class Formula(Timed):
    params = (["engine", "numpy"], list(_FORMULAS), [8, 2**14, 2**22])
    param_names = ("library", "formula", "size")

    def setup(self, library: str, formula: str, size: int) -> None:
        function = engine.fuse(_FORMULAS[formula]) if library == "engine" else _FORMULAS[formula]
        arrays = [values(size, seed=seed) for seed in range(3)]
        self.call = lambda: function(*arrays)
        self.call()

    def time_call(self, library: str, formula: str, size: int) -> None:
        self.call()

    def peakmem_call(self, library: str, formula: str, size: int) -> None:
        self.call()


class Broadcast(Timed):
    """On both sides of the size up to which a smaller operand's work is done beforehand."""

    params = (["engine", "numpy"], [2**15, 2**15 + 1])
    param_names = ("library", "columns")

    def setup(self, library: str, columns: int) -> None:
        def formula(x: Any, scale: Any) -> Any:
            return x * np.exp(np.sin(scale))

        function, x = engine.fuse(formula) if library == "engine" else formula, values((64, columns))
        self.call = lambda: function(x, x[0])

    def time_call(self, library: str, columns: int) -> None:
        self.call()


def track_first_call() -> float:
    """asv runs it in a new process, so this is the first trace there."""
    fused, x = engine.fuse(_black_scholes), values(8)
    start = time.perf_counter()
    fused(x, x, x)
    return time.perf_counter() - start


track_first_call.unit = "seconds"  # type: ignore[attr-defined]
