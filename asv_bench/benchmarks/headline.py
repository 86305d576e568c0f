"""A cross-section of the engine, weak spots included. `tools/chart.py` draws it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .common import LIBRARIES, Timed, bind, values

_SQUARE = (2048, 2048)
_CASES: dict[str, Callable[[], tuple[Any, ...]]] = {
    "add, 8 items": lambda: ("add", values(8), values(8)),
    "add, 8M items": lambda: ("add", values(2**23), values(2**23)),
    "add, one transposed": lambda: ("add", values(_SQUARE).T, values(_SQUARE)),
    "exp, float32": lambda: ("exp", values(2**20, "float32")),
    "sin": lambda: ("sin", values(2**20, high=50)),
    "erf": lambda: ("special.erf", values(2**20, low=-3, high=3)),
    "sum, 8M items": lambda: ("sum", values(2**23)),
    "sum of rows, float32": lambda: ("sum", values(_SQUARE, "float32"), 1),
    "argmin of columns": lambda: ("argmin", values(_SQUARE), 0),
    "cumsum": lambda: ("cumsum", values(2**22), 0),
    "sort": lambda: ("sort", values(2**21)),
    "nonzero, 16 items": lambda: ("nonzero", values(16) < 0.5),
    "matmul, 1024 x 1024": lambda: ("matmul", values((1024, 1024)), values((1024, 1024))),
    "inv, 3 x 3 batch": lambda: ("linalg.inv", values((30000, 3, 3)) + 3 * np.eye(3)),
    "solve, one 4 x 4": lambda: ("linalg.solve", values((4, 4)) + 4 * np.eye(4), values(4)),
    "fft2": lambda: ("fft.fft2", values((1024, 1024), "complex128")),
}


class Headline(Timed):
    params = (list(_CASES), LIBRARIES)
    param_names = ("case", "library")

    def setup(self, case: str, library: str) -> None:
        self.call = bind(library, *_CASES[case]())

    def time_call(self, case: str, library: str) -> None:
        self.call()
