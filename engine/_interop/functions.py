"""Where the call of an op written in Python goes when its arrays are not plain, or have no kernel."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from engine._interop.calls import overrides_numpy
from engine._meta_array import MetaArray
from engine._python_op import NoKernel

_PLAIN = frozenset([np.ndarray, np.memmap, MetaArray, type(None), bool, int, float, complex, str])


def _has_foreign(values: Iterable[Any]) -> bool:
    for value in values:
        if type(value) in _PLAIN:
            continue
        if isinstance(value, (list, tuple)):
            if value and type(value[0]) not in (int, float) and _has_foreign(value):
                return True
        elif isinstance(value, np.ndarray) or (not isinstance(value, type) and overrides_numpy(value)):
            return True
    return False


def has_foreign_arrays(args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    return _has_foreign((*args, *kwargs.values()))


def with_foreign_arrays(op: Any, function: Callable[..., Any]) -> Callable[..., Any]:
    spec = op._spec
    if not spec.fallback:
        return function

    def call(*args: Any, **kwargs: Any) -> Any:
        if spec.subok or not has_foreign_arrays(args, kwargs):
            try:
                return function(*args, **kwargs)
            except NoKernel:
                if any(isinstance(value, MetaArray) for value in args):
                    raise
        return spec.fallback_function()(*args, **kwargs)

    return call
