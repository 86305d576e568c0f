"""The kernels, on dense arrays small enough for the cache and large enough for every thread."""

from __future__ import annotations

import numpy as np

from .common import LIBRARIES, Timed, bind, values

_SIZE = 2**18
_UNARY = "sqrt exp expm1 log log1p sin tan arcsin arctan sinh tanh arcsinh arctanh"


class Unary(Timed):
    params = (LIBRARIES, _UNARY.split(), ["float16", "float32", "float64", "complex128"])
    param_names = ("library", "op", "dtype")

    def setup(self, library: str, op: str, dtype: str) -> None:
        self.call = bind(library, op, values(_SIZE, dtype))

    def time_call(self, *_: str) -> None:
        self.call()


class Binary(Timed):
    params = (
        LIBRARIES,
        ["add", "divide", "less", "maximum", "remainder", "pow", "arctan2", "hypot", "logaddexp"],
        ["float32", "float64"],
    )
    param_names = ("library", "op", "dtype")

    def setup(self, library: str, op: str, dtype: str) -> None:
        self.call = bind(library, op, values(_SIZE, dtype), values(_SIZE, dtype, seed=1))

    def time_call(self, *_: str) -> None:
        self.call()


class UnusualValues(Timed):
    """Missing values, masked ones, and numbers whose squares are subnormal can take a kernel off its quick path."""

    params = (LIBRARIES, ["exp nan", "exp -inf", "exp -1e9", "log nan", "log1p 1e-20", "tanh 1e-20"])
    param_names = ("library", "case")

    def setup(self, library: str, case: str) -> None:
        op, value = case.split()
        x = values(_SIZE, "float32")
        x[::10] = float(value)
        self.call = bind(library, op, x)

    def time_call(self, *_: object) -> None:
        self.call()


class LogProbabilities(Timed):
    """The two terms of `logaddexp` cancel in a few bits if they are unrelated, and in all if they sum to 1."""

    params = (LIBRARIES, ["float32", "float64"], ["unrelated", "complementary"])
    param_names = ("library", "dtype", "terms")

    def setup(self, library: str, dtype: str, terms: str) -> None:
        p, q = np.random.default_rng(0).uniform(0.01, 0.99, (2, _SIZE)).astype(dtype)
        self.call = bind(library, "logaddexp", np.log(p), np.log(q if terms == "unrelated" else 1 - p))

    def time_call(self, *_: str) -> None:
        self.call()


class Integer(Timed):
    params = (LIBRARIES, ["multiply", "floor_divide", "gcd"], ["int8", "int32", "int64"])
    param_names = ("library", "op", "dtype")

    def setup(self, library: str, op: str, dtype: str) -> None:
        self.call = bind(library, op, values(_SIZE, dtype), values(_SIZE, dtype, seed=1))

    def time_call(self, *_: str) -> None:
        self.call()


class ScalarOperand(Timed):
    """The scalars that have loops of their own, and 1.5, which has none."""

    params = (LIBRARIES, ["pow 2", "pow 0.5", "pow -1", "pow 1.5", "floor_divide 7", "remainder 7"])
    param_names = ("library", "call")

    def setup(self, library: str, call: str) -> None:
        op, scalar = call.split()
        operands = (values(_SIZE), float(scalar)) if op == "pow" else (values(_SIZE, "int64"), int(scalar))
        self.call = bind(library, op, *operands)

    def time_call(self, *_: str) -> None:
        self.call()
