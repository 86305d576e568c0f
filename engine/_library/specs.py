"""Hold what all kinds of registered op share: their spec, and the checks and uses of their names."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core.arguments import as_array
from engine._core.meta_array import from_layout
from engine._core.schema import LoopSpec, OpSpec
from engine._generated.table import GRAIN_BYTES


class CustomSpec(OpSpec):
    loops: list[LoopSpec]
    python_functions: dict[str, Callable[..., Any]]

    @property
    def can_fail(self) -> bool:
        return self.kind == "elementwise" and any(loop.owner is not None for loop in self.loops)

    @property
    def has_plans(self) -> bool:
        return "reduction" in self.tags  # else a user's meta may read any state, and a user's impl reads data

    def loop_specs(self) -> list[LoopSpec]:
        return self.loops

    def function(self, role: str) -> Any:
        return self.python_functions[role]


def check_name(name: Any) -> None:
    if not (isinstance(name, str) and all(part.isidentifier() for part in name.split("."))):
        raise ValueError(f"an op's name must read like 'huber' or 'my_package.huber', not {name!r}")


def check_cost(name: str, cost: Any) -> None:
    if cost not in GRAIN_BYTES:
        raise ValueError(f"{name}: cost must be one of {', '.join(map(repr, GRAIN_BYTES))}, not {cost!r}")


def publish(name: str, op: Any, inplace: Any = None) -> Any:
    """Give the op the module in its name, of which pickle will take it for an attribute, and return it."""
    module, _, short = name.rpartition(".")
    op.__module__ = module or "__main__"
    if inplace is not None:
        inplace.__module__, inplace.__qualname__ = op.__module__, f"{short}.inplace"
        vars(op)["inplace"] = inplace
    return op


def without_data(value: Any) -> Any:
    """Return a meta array for an array, a list or a tuple, and any other value as it is."""
    if not isinstance(value, np.ndarray | list | tuple):
        return value
    array = as_array(value)
    return from_layout(array.shape, array.dtype, array.strides, array.flags.writeable)
