"""The special functions, on each of the ranges that take a path of their own."""

from __future__ import annotations

import numpy as np

from .common import LIBRARIES, Timed, bind, values

_SIZE = 2**18
# Name, least and greatest argument. Ranges after a function's first are off its table or reflected.
_UNARY = [
    "erf -4 4", "erfc -4 4", "erfcx -3 30", "erfinv -1 1", "ndtr -5 5", "ndtri 0 1", "log_ndtr -20 5", "expit -9 9",
    "logit 0 1", "log_expit -9 9", "entr 0 3", "sinc -9 9", "gamma -10 30", "gammaln 0.1 50", "gammaln 0 10000",
    "gammaln -10 0", "digamma 0.1 50", "digamma 0 10000", "digamma -10 0", "i0e -20 20", "i0e 0 10000", "i1 -20 20",
    "j0 0 40", "j0 0 10000", "y1 0.1 40", "y1 0 0.1", "k0 0.1 20",
]  # fmt: skip
_IN_TORCH = {"j0": "bessel_j0", "y1": "bessel_y1", "k0": "modified_bessel_k0"}


class Unary(Timed):
    params = (LIBRARIES, _UNARY, ["float32", "float64"])
    param_names = ("library", "call", "dtype")

    def setup(self, library: str, call: str, dtype: str) -> None:
        op, low, high = call.split()
        op = _IN_TORCH.get(op, op) if library == "torch" else op
        self.call = bind(library, f"special.{op}", values(_SIZE, dtype, float(low), float(high)))

    def time_call(self, *_: str) -> None:
        self.call()


class Order(Timed):
    """Lanes that fall in different pieces of a table should cost no more than lanes that agree."""

    params = (["erf", "gammaln", "y1", "log_ndtr"], ["sorted", "shuffled"])
    param_names = ("op", "order")

    def setup(self, op: str, order: str) -> None:
        x = values(_SIZE, low=-5 if op == "log_ndtr" else 0.1, high=20)
        self.call = bind("engine", f"special.{op}", np.sort(x) if order == "sorted" else x)

    def time_call(self, *_: str) -> None:
        self.call()


class IncompleteGamma(Timed):
    """Up to 2 both series and the longest fractions run; up to 100, mostly the uniform expansion."""

    params = (LIBRARIES, [2, 10, 100], ["float32", "float64"])
    param_names = ("library", "greatest", "dtype")

    def setup(self, library: str, greatest: int, dtype: str) -> None:
        self.call = bind(library, "special.gammainc", *(values(_SIZE, dtype, 0, greatest, seed) for seed in (0, 1)))

    def time_call(self, *_: object) -> None:
        self.call()


class Polygamma(Timed):
    params = (LIBRARIES, [1, 2, 10, 50])
    param_names = ("library", "order")

    def setup(self, library: str, order: int) -> None:
        self.call = bind(library, "special.polygamma", order, values(_SIZE, low=0.1, high=30))

    def time_call(self, *_: object) -> None:
        self.call()
