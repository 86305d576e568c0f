"""Fused formulas beside the same code in NumPy."""

from __future__ import annotations

import functools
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
# asv repeats `setup`, and counts its time when it chooses how many calls make a sample.
_fused = functools.cache(engine.fuse)


class Formula(Timed):
    params = (["engine", "numpy"], list(_FORMULAS), [8, 2**14, 2**22])
    param_names = ("library", "formula", "size")

    def setup(self, library: str, formula: str, size: int) -> None:
        function = _fused(_FORMULAS[formula]) if library == "engine" else _FORMULAS[formula]
        arrays = [values(size, seed=seed) for seed in range(3)]
        self.call = lambda: function(*arrays)
        self.call()

    def time_call(self, library: str, formula: str, size: int) -> None:
        self.call()

    def peakmem_call(self, library: str, formula: str, size: int) -> None:
        self.call()


def _heat(u: Any) -> None:
    for _ in range(4):
        u[1:-1, 1:-1] += 0.2 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1])


def _periodic(u: Any) -> None:
    for _ in range(4):
        u += 0.2 * (np.roll(u, 1, 0) + np.roll(u, -1, 0) + np.roll(u, 1, 1) + np.roll(u, -1, 1) - 4 * u)


def _softmax(u: Any) -> None:
    e = np.exp(u - u.max(axis=1, keepdims=True))
    u[:] = e / e.sum(axis=1, keepdims=True)


def _masked(u: Any) -> None:
    inside = u > 0.3
    u[inside] = np.sqrt(u[inside]) * 0.5 + 0.3


_UPDATES = {"heat": _heat, "periodic": _periodic, "softmax": _softmax, "masked": _masked}


class Update(Timed):
    """Recorded at each call, on both sides of the sizes from which arrays get proxies and rows run in strips."""

    params = (["engine", "numpy"], list(_UPDATES), [255, 256, 511, 512, 2048])
    param_names = ("library", "update", "side")

    def setup(self, library: str, update: str, side: int) -> None:
        function = engine.fuse(_UPDATES[update]) if library == "engine" else _UPDATES[update]
        grid = values((side, side))
        self.call = lambda: function(grid.copy())
        self.call()

    def time_call(self, library: str, update: str, side: int) -> None:
        self.call()

    def peakmem_call(self, library: str, update: str, side: int) -> None:
        self.call()


def track_first_call() -> float:
    """asv runs it in a new process, so this is the first fused call there."""
    fused, x = engine.fuse(_black_scholes), values(8)
    start = time.perf_counter()
    fused(x, x, x)
    return time.perf_counter() - start


track_first_call.unit = "seconds"  # type: ignore[attr-defined]
