"""Declare the ops that read and write by an advanced index. `subscripts.pyx` does their work at each call."""

from __future__ import annotations

from typing import Any

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._ops.indexing import subscripts
from engine._ops.shape import layouts


def getitem(op: str, a: Any, index: Any) -> Any:
    arguments.need_values(op, a, *(index if type(index) is tuple else [index]))
    return planning.call(subscripts.getitem, a, index)


def setitem(op: str, a: Any, index: Any, value: Any) -> None:
    if value.__class__ in (list, tuple):
        raise NoKernel(f"{op}: no kernel takes a sequence, whose elements NumPy converts one by one")
    planning.call(subscripts.setitem, a, index, layouts.as_given(value))
