"""Checks of the arguments that many ops take. Each error names the op."""

from __future__ import annotations

import numbers
import operator
import sys
import warnings
from typing import Any, NamedTuple

import numpy as np

from engine import _dtypes, _promotion
from engine._interop.calls import as_array
from engine._meta_array import MetaArray
from engine._python_op import NoKernel


class ValuesAndIndices(NamedTuple):
    values: Any
    indices: Any


def array(op: str, value: Any) -> Any:
    """`value` as a plain ndarray or a meta array, of a dtype that the engine casts between."""
    if type(value) is not np.ndarray:
        value = as_array(value)
    if not _dtypes.has_casts(value.dtype):
        raise NoKernel(f"{op}: no kernel takes {value.dtype}")
    return value


def native(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype if dtype.isnative else dtype.newbyteorder()


def integer(op: str, name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{op}: {name} must be an integer, not {type(value).__name__}") from None


def real(op: str, name: str, value: Any) -> float:
    is_0d = isinstance(value, np.ndarray | np.generic) and not value.ndim
    is_real_array = is_0d and _promotion.category(value.dtype) < _promotion.COMPLEX
    if not (is_real_array or isinstance(value, numbers.Real)):
        raise TypeError(f"{op}: {name} must be a real number, not {type(value).__name__}")
    return float(value)


def axis(op: str, value: Any, ndim: int) -> int:
    """One axis, counted from the first."""
    if type(value) is int and -ndim <= value < ndim:
        return value % ndim
    if isinstance(value, bool | np.bool_):
        raise TypeError(f"{op}: axis must be an integer, not bool")
    index = integer(op, "axis", value)
    if not -ndim <= index < ndim:
        raise np.exceptions.AxisError(index, ndim, op)
    return index % ndim


def axes(op: str, value: Any, ndim: int) -> tuple[int, ...]:
    """None for all axes, one axis, or a sequence of distinct ones."""
    if value is None:
        return tuple(range(ndim))
    if not isinstance(value, (tuple, list)):
        return (axis(op, value, ndim),)
    found = tuple([axis(op, each, ndim) for each in value])
    if len(set(found)) < len(found):
        raise ValueError(f"{op}: duplicate value in axis {value}")
    return found


def aten_dims(dim: Any) -> Any:
    """ATen's list of dimensions as NumPy's `axis`: an empty one means all."""
    return (tuple(dim) or None) if isinstance(dim, list | tuple) else dim


def either(op: str, default: Any, **spellings: Any) -> Any:
    """The value of a parameter that has several names, such as `dim` and `axis`. None means not given."""
    given = [value for value in spellings.values() if value is not None]
    if len(given) > 1:
        raise TypeError(f"{op}: give {' or '.join(spellings)}, not both")
    return given[0] if given else default


def warn(message: str, category: type[Warning] = RuntimeWarning) -> None:
    """A warning that points at the line which called the engine."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("engine._"):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def need_values(op: str, *arrays: Any) -> None:
    """For an op that cannot tell the size of its result from shapes alone."""
    if any(isinstance(each, MetaArray) for each in arrays):
        raise ValueError(f"{op}: the size of the result depends on values, which a meta array lacks")
