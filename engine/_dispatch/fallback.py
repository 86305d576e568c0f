"""Where the call of an op written in Python goes when its arrays are not plain, or have no kernel."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray, holds_meta
from engine._core.schema import OpSpec
from engine._dispatch.overrides import overrides_numpy
from engine._interop.containers import handler_among

_PLAIN = frozenset([np.ndarray, np.memmap, MetaArray, type(None), bool, int, float, complex, str])
_FEW = 8  # a longer list that starts with a number is taken to hold only those


def _foreign(values: Iterable[Any]) -> list[Any]:
    """The subclasses of ndarray, and the objects that take over NumPy's functions, among values and their lists."""
    found = []
    for value in values:
        if type(value) in _PLAIN:
            continue
        if isinstance(value, (list, tuple)):
            if value and not (len(value) > _FEW and type(value[0]) in (int, float)):
                found += _foreign(value)
        elif isinstance(value, (np.ndarray, MetaArray)) or (not isinstance(value, type) and overrides_numpy(value)):
            found.append(value)
    return found


def has_foreign_arrays(args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    return bool(_foreign((*args, *kwargs.values())))


def _is_unknown(value: Any) -> bool:
    """Whether it would lose a meaning, or leave its device, if it were taken as a plain array."""
    return isinstance(value, np.ma.MaskedArray) or (overrides_numpy(value) and not handler_among([value]))


def _defer(op: Any, others: list[Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """NumPy's `__array_function__` protocol, for an op that NumPy lacks."""
    kinds = tuple(dict.fromkeys(map(type, others)))
    for value in others:
        method = getattr(type(value), "__array_function__", np.ndarray.__array_function__)
        result = NotImplemented if method is np.ndarray.__array_function__ else method(value, op, kinds, args, kwargs)
        if result is not NotImplemented:
            return result
    raise TypeError(f"{op.__name__}: operands of type {kinds[0].__name__} do not support this op")


def _has_meta(args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    return holds_meta((*args, *kwargs.values()))


def _only_the_fallback_takes(spec: OpSpec, keywords: Iterable[str]) -> bool:
    """A newer NumPy or SciPy may have given a function more parameters."""
    fallback = spec.fallback_function()
    try:
        return fallback is not None and inspect.signature(fallback).parameters.keys() >= {*keywords}
    except ValueError:  # it has no signature
        return False


def with_foreign_arrays(op: Any, function: Callable[..., Any]) -> Callable[..., Any]:
    spec, known = op._spec, frozenset(op.__signature__.parameters)

    def call(*args: Any, **kwargs: Any) -> Any:
        if foreign := _foreign((*args, *kwargs.values())):
            handler = handler_among(foreign)
            if handler and (result := handler(op, args, kwargs)) is not NotImplemented:
                return result
            if spec.fallback and not spec.subok:
                return spec.fallback_function()(*args, **kwargs)
            if spec.kind == "structured" and (others := [x for x in foreign if _is_unknown(x)]):
                return _defer(op, others, args, kwargs)
        if not known.issuperset(kwargs) and _only_the_fallback_takes(spec, kwargs) and not _has_meta(args, kwargs):
            return spec.fallback_function()(*args, **kwargs)
        try:
            return function(*args, **kwargs)
        except NoKernel:
            if not spec.fallback or _has_meta(args, kwargs):
                raise
        return spec.fallback_function()(*args, **kwargs)

    return call
