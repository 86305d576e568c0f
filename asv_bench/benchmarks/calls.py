"""The fixed cost of a call, and of the import."""

from __future__ import annotations

import importlib

from .common import LIBRARIES, Timed, bind, values

_A, _OUT = values(8), values(8)
_CALLS = {
    "add": ("add", (_A, _A), {}),
    "add with out": ("add", (_A, _A), {"out": _OUT}),
    "multiply by a scalar": ("multiply", (_A, 2.0), {}),
    "add with broadcasting": ("add", (values((4, 8)), _A), {}),
    "add with a cast": ("add", (values(8, "float32"), _A), {}),
    "exp": ("exp", (_A,), {}),
    "clip": ("clip", (_A, 0.2, 0.8), {}),
}


class EightElements(Timed):
    params = (LIBRARIES, list(_CALLS))
    param_names = ("library", "call")

    def setup(self, library: str, call: str) -> None:
        name, arguments, keywords = _CALLS[call]
        self.call = bind(library, name, *arguments, **keywords)

    def time_call(self, *_: str) -> None:
        self.call()


class NewShapes(Timed):
    """A loop over 20,000 lengths, too many for the plan cache, beside one that repeats a length."""

    params = (["engine", "numpy"], ["sum", "sort", "diff"], [False, True])
    param_names = ("library", "op", "repeats")

    def setup(self, library: str, op: str, repeats: bool) -> None:
        rows = values((100, 200))
        self.arrays = [rows[:50, :100] if repeats else rows[: m + 1, : n + 1] for m in range(100) for n in range(200)]
        self.op = getattr(importlib.import_module(library), op)

    def time_loop(self, *_: object) -> None:
        for array in self.arrays:
            self.op(array)


def timeraw_import_after_numpy() -> tuple[str, str]:
    return "import engine", "import numpy"
