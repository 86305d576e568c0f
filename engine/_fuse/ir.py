"""Define the nodes from which a stage is lowered. They hold dtypes and ops, and no arrays or shapes."""

from __future__ import annotations

import enum
from typing import Any


class Kind(enum.Enum):
    ARGUMENT = enum.auto()
    CONSTANT = enum.auto()
    ELEMENTWISE = enum.auto()


class Node:
    """Hold one value of a stage. `dtype` is int, float or complex for a Python scalar."""

    __slots__ = ("call", "dtype", "errstate", "inputs", "kind", "port", "value")

    def __init__(self, kind: Kind, dtype: Any, value: Any = None, inputs: tuple[Node, ...] = ()) -> None:
        self.kind, self.dtype, self.value, self.inputs = kind, dtype, value, inputs
        self.call: Any = None  # an elementwise node's interpreter.Call
        self.port = 0  # which of that op's outputs
        self.errstate: tuple[tuple[str, str], ...] = ()  # the floating-point errors that it ignores

    @property
    def is_weak(self) -> bool:
        return isinstance(self.dtype, type)
