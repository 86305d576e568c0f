"""Pass a list of numbers to a fused function, which may use it as a list or as an array."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core import operators


class Numbers(list[Any]):
    """Be a copy of a list, and do as its array does whatever a list cannot do.

    With `is_array`, which holds where no other argument is an array, `+`, `*` and comparisons are the array's too,
    but for a sum with a plain list.
    """

    def __init__(self, original: list[Any], is_array: bool) -> None:
        super().__init__(original)
        self.original, self._is_array = original, is_array

    def write_back(self) -> list[Any]:
        self.original[:] = list.copy(self)
        return self.original

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"'list' object has no attribute {name!r}")
        return getattr(np.array(self), name)

    def __getitem__(self, index: Any) -> Any:
        if type(index) is slice:
            return Numbers(super().__getitem__(index), True) if self._is_array else super().__getitem__(index)
        is_position = hasattr(index, "__index__") and not np.ndim(index)
        return super().__getitem__(index) if is_position else np.array(self)[index]


def _method(symbol: str, is_reflected: bool) -> Callable[..., Any]:
    name = f"__{'r' * is_reflected}{symbol}__"
    function: Any = getattr(operator, f"__{symbol}__", divmod)
    own = getattr(list, name, None)

    def method(self: Numbers, *others: Any) -> Any:
        kinds = (int,) if symbol == "mul" else (list, Numbers)
        is_list_s = not self._is_array or (symbol == "add" and type(others[0]) is list)
        if own and (others[0] is None or (is_list_s and type(others[0]) in kinds)):
            return own(self, *others)
        return function(*others, np.array(self)) if is_reflected else function(np.array(self), *others)

    return method


for _symbol in operators.BINARY | operators.COMPARISONS | operators.UNARY:
    setattr(Numbers, f"__{_symbol}__", _method(_symbol, False))
for _symbol in operators.BINARY.keys() - {"add"}:
    setattr(Numbers, f"__r{_symbol}__", _method(_symbol, True))
Numbers.__radd__ = lambda self, other: other + (list.copy(self) if type(other) is list else np.array(self))  # type: ignore[attr-defined]
