"""Split a call on containers into an elementwise function and its arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core import trees

# Ops written in Python that look at their arrays, and yet work element by element.
_ELEMENTWISE = frozenset(["angle", "imag", "isclose", "nan_to_num", "aten.nan_to_num", "real", "round"])


class Elementwise:
    """A call that works element by element, as a function of its arrays alone. It pickles if the op does."""

    def __init__(self, op: Any, outline: Any, outputs: int) -> None:
        self.op, self.outline, self.outputs = op, outline, outputs
        self.__name__ = op.__name__

    def __call__(self, *arrays: Any) -> Any:
        return trees.call_with(self.op, self.outline, *arrays)


def is_array(value: Any) -> bool:
    return not isinstance(value, type | np.dtype | np.generic) and any(hasattr(value, x) for x in ("ndim", "data_vars"))


def split_elementwise(
    op: Any, args: tuple[Any, ...], kwargs: dict[str, Any], dtype_of: Callable[[Any], Any]
) -> tuple[Elementwise, list[Any]] | None:
    """The function and its arrays, or None if the call is not elementwise. `dtype_of` may guess for a mixed table."""
    arrays: list[Any] = []
    outline = trees.flatten((args, kwargs), lambda x: is_array(x) or trees.is_numbers(x), arrays)
    if not hasattr(op, "_spec"):
        outputs = op._elementwise_outputs(outline, arrays, dtype_of)
    elif op._spec.kind == "elementwise":
        outputs = op.nout
    else:
        in_place = op._spec.name == "nan_to_num" and not kwargs.get("copy", args[1] if len(args) > 1 else True)
        outputs = int(
            op._spec.name in _ELEMENTWISE and not in_place and not (op._spec.name == "round" and len(args) > 2)
        )
    return (Elementwise(op, outline, outputs), arrays) if outputs else None


def fallback_of(op: Any) -> Any | None:
    return op._spec.fallback_function() if hasattr(op, "_spec") else None


def unfused(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """A fused function's own code gives labelled arrays their own meaning of reductions and indexing."""
    if "out" in kwargs and "out" not in op._parameters:
        raise TypeError(f"{op.__name__}: out= needs plain arrays, unless the function is elementwise")
    return op.function(*args, **kwargs)
