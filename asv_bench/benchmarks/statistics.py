"""Statistics beside NumPy's, and on both sides of the thresholds in engine/_ops/statistics."""

from __future__ import annotations

from typing import Any

from .common import Timed, bind, values

_LIBRARIES = ["engine", "numpy"]


class Table(Timed):
    """The sizes are those of a tiny call, of each `cost` in `accelerate`, and of an array beyond the cache."""

    params = (_LIBRARIES, ["average", "cov", "corrcoef", "gradient", "trapezoid"], [32, 8192, 16384, 65536, 2**22])
    param_names = ("library", "op", "size")

    def setup(self, library: str, op: str, size: int) -> None:
        shape = 8, size // 8
        self.call = bind(library, op, values(shape), *((0, values(shape, seed=1)) if op == "average" else ()))

    def time_call(self, *parameters: Any) -> None:
        self.call()


class Series(Timed):
    """With 8 terms, a second thread starts at 65536 results: twice THREAD_WORK over the terms and RESULT_COST."""

    params = (_LIBRARIES, ["convolve", "polyval"], [1000, 65_000, 66_000, 2**20], [3, 8, 31, 300])
    param_names = ("library", "op", "size", "terms")

    def setup(self, library: str, op: str, size: int, terms: int) -> None:
        self.call = bind(library, op, values(terms), values(size, seed=1))

    def time_call(self, *parameters: Any) -> None:
        self.call()
