"""Random draws beside NumPy's Generator."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

import engine

from .common import Timed, bind, values


class Draws(Timed):
    """Threads start at twice THREAD_DRAWS."""

    params = (["engine", "numpy"], ["normal", "uniform"], [256, 2**13, 2**14, 2**22])
    param_names = ("library", "distribution", "size")

    def setup(self, library: str, distribution: str, size: int) -> None:
        rng = np.random.default_rng(0)
        if library == "engine":
            self.call = functools.partial(getattr(engine.random, distribution), size=size, rng=rng)
        else:
            self.call = functools.partial(getattr(rng, distribution), size=size)
        self.call()

    def time_draw(self, *parameters: Any) -> None:
        self.call()


class Multinomial(Timed):
    params = (["engine", "torch"], [False, True])
    param_names = ("library", "replacement")

    def setup(self, library: str, replacement: bool) -> None:
        name = "aten.multinomial" if library == "engine" else "multinomial"
        self.call = bind(library, name, values((64, 32_000), "float32"), 10, replacement)

    def time_draw(self, *parameters: Any) -> None:
        self.call()
