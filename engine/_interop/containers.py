"""Split a call on containers into an elementwise function and its arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core import arguments, trees


class Elementwise:
    """Hold a call that works element by element, as a function of its arrays alone. It pickles if the op does."""

    def __init__(self, op: Any, outline: Any, outputs: int, called: Any) -> None:
        self.op, self.outline, self.outputs = op, outline, outputs
        self.__name__ = op.__name__
        # Libraries align the operands of a ufunc by their labels. NumPy's other functions do not ask them to.
        self.aligns = all(isinstance(fallback_of(each), np.ufunc | None) for each in called)
        self.aligns &= not any("converts_operands" in each._spec.tags for each in called)
        self.divides = any("integer_division" in each._spec.tags for each in called)
        self.names = {each._spec.short_name for each in called}

    def __call__(self, *arrays: Any) -> Any:
        return trees.call_with(self.op, self.outline, *arrays)

    def takes_labels(self, arrays: list[Any], axes: list[list[Any]]) -> bool:
        """Return whether it may pair elements by label. `axes` has a pandas Index per axis of each labelled array."""
        longest = max(axes, key=len, default=[])
        if self.aligns or not longest:
            return True
        is_same = all(a.equals(b) for each in axes for a, b in zip(each[::-1], longest[::-1], strict=False))
        return is_same and arguments.broadcast_shapes(self.__name__, *map(np.shape, arrays)) == (*map(len, longest),)


def is_array(value: Any) -> bool:
    return not isinstance(value, type | np.dtype | np.generic) and any(hasattr(value, x) for x in ("ndim", "data_vars"))


def is_fused(op: Any) -> bool:
    return not hasattr(op, "_spec")


def _outputs(op: Any, outline: Any, layouts: list[tuple[Any, Any]]) -> int:
    """Count a pointwise op's results for read-only operands. Return 0 if it refuses those, as it does to write."""
    try:
        with np.errstate(all="ignore"):
            results = trees.call_with(op, outline, *[np.broadcast_to(np.ones((), t), shape) for shape, t in layouts])
    except (TypeError, ValueError):
        return 0
    return len(results) if isinstance(results, tuple) else 1


def split_elementwise(
    op: Any, args: tuple[Any, ...], kwargs: dict[str, Any], dtype_of: Callable[[Any], Any]
) -> tuple[Elementwise, list[Any]] | None:
    """Return the function and its arrays, or None if the call is not elementwise. `dtype_of` may guess for a table."""
    is_ufunc = not is_fused(op) and op._spec.kind == "elementwise"
    if not (is_fused(op) or is_ufunc or ("pointwise" in op._spec.tags and "random" not in op._spec.tags)):
        return None
    arrays: list[Any] = []
    outline = trees.flatten((args, kwargs), lambda x: is_array(x) or trees.is_numbers(x), arrays)
    if is_ufunc:
        return Elementwise(op, outline, op.nout, [op]), arrays
    examples = [np.asarray(x) if type(x) is list else x for x in arrays]
    layouts = [((1,) * getattr(x, "ndim", 1), dtype_of(x)) for x in examples]
    outputs, called = op._as_elementwise(outline, layouts) if is_fused(op) else (_outputs(op, outline, layouts), [op])
    return (Elementwise(op, outline, outputs, called), arrays) if outputs else None


def fallback_of(op: Any) -> Any | None:
    return None if is_fused(op) else op._spec.fallback_function()


def unless_it_warns(compute: Callable[[], Any], op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Return `compute()` for a pure fused function, or run its own code if that meets a floating-point error.

    The libraries' operators keep such errors quiet, and NumPy's functions on their objects do not.
    """
    try:
        with np.errstate(**{kind: "ignore" if action == "ignore" else "raise" for kind, action in np.geterr().items()}):
            return compute()
    except FloatingPointError:
        pass
    return decline(op, args, kwargs)


def decline(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Leave an op's call to NumPy's protocols, or run a fused function's own code, in which each step is an array's."""
    if not is_fused(op):
        return NotImplemented
    if "out" in kwargs and "out" not in op._parameters:
        raise TypeError(f"{op.__name__}: out= needs plain arrays, unless the function is elementwise")
    return op.function(*args, **kwargs)
