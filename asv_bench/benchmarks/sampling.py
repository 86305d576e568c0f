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


class FastGenerator(Timed):
    """The engine draws from MIN_DRAWS on."""

    params = (["engine", "numpy"], ["random", "standard_normal", "exponential", "integers"], [None, 1023, 1024, 2**22])
    param_names = ("library", "method", "size")

    def setup(self, library: str, method: str, size: int | None) -> None:
        rng = engine.random.fast_rng(0) if library == "engine" else np.random.default_rng(0)
        self.call = functools.partial(getattr(rng, method), *[100] * (method == "integers"), size=size)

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
