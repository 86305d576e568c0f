"""Map Python's operators and ndarray's methods to ops, for the engine's own kinds of array."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core.registry import ops
from engine._generated import table

BINARY = {
    "add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "floordiv": "floor_divide",
    "mod": "remainder", "pow": "power", "lshift": "left_shift", "rshift": "right_shift", "and": "bitwise_and",
    "or": "bitwise_or", "xor": "bitwise_xor", "matmul": "matmul", "divmod": "divmod",
}  # fmt: skip
COMPARISONS = {
    "lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal", "eq": "equal", "ne": "not_equal",
}  # fmt: skip
UNARY = {"neg": "negative", "pos": "positive", "abs": "absolute", "invert": "invert"}
# Those of ndarray's methods for which `x.name(...)` is `name(x, ...)`. `x.conj()` is `x` itself for a real array.
METHODS = sorted({*table.METHODS} & {*dir(np.ndarray)} - {"conj", "conjugate"})


def _operator(name: str, form: str = "") -> Callable[..., Any]:
    def method(self: Any, *other: Any) -> Any:
        op = getattr(ops, name)
        if form == "i":
            return op(self, *other, out=self)
        return op(*other, self) if form == "r" else op(self, *other)

    return method


def add_operators(kind: type) -> None:
    for symbol, name in (BINARY | COMPARISONS | UNARY).items():
        setattr(kind, f"__{symbol}__", _operator(name))
    for symbol, name in BINARY.items():
        setattr(kind, f"__r{symbol}__", _operator(name, "r"))
        if symbol != "divmod":
            setattr(kind, f"__i{symbol}__", _operator(name, "i"))
