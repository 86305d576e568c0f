"""Define `engine.Tensor`, an ndarray whose operators, NumPy calls and methods run on the engine."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core import registry, trees
from engine._core.arguments import as_array
from engine._core.operators import METHODS
from engine._dispatch.overrides import foreign_among
from engine._generated.table import METHODS as DECLARED_METHODS


def _wrapped(result: Any, originals: dict[int, Any], kind: type[Tensor]) -> Any:
    """Make Tensors of the new arrays in `result`. As a recursive closure, this would keep them in a reference cycle."""
    if isinstance(result, tuple | list):
        return getattr(type(result), "_make", type(result))([_wrapped(each, originals, kind) for each in result])
    if id(result) in originals:
        return originals[id(result)]
    return result.view(kind) if type(result) is np.ndarray else result


def _on_plain_arrays(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Call with plain views of the Tensors, and make Tensors of the new arrays that come back."""
    given: list[Any] = []
    outline = trees.flatten((args, kwargs), lambda value: isinstance(value, np.ndarray), given)
    plain = [np.asarray(value) if isinstance(value, Tensor) else value for value in given]
    kind = next((type(value) for value in given if isinstance(value, Tensor)), Tensor)
    return _wrapped(trees.call_with(function, outline, *plain), dict(zip(map(id, plain), given, strict=True)), kind)


class Tensor(np.ndarray):
    """Tensor(array, dtype=None)

    A view of `array`, with no copy unless the dtype differs. Beside ndarray's methods, which keep their meaning, it has
    the engine's ops as methods: `x.gcd(y)`, `x.gcd_(y)`, `x.sigmoid()`.
    """

    __module__ = "engine"
    _engine_rank = 9  # after every container
    _engine_call = staticmethod(_on_plain_arrays)

    def __new__(cls, array: Any, dtype: Any = None) -> Any:
        if isinstance(array, np.ma.MaskedArray):
            raise TypeError("Tensor: it has no mask; give it `array.filled(value)`")
        return np.asarray(as_array(array), dtype).view(cls)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        op = registry.for_numpy(ufunc)
        if len(kwargs.get("out", ())) == 1:
            kwargs["out"] = kwargs["out"][0]
        return _on_plain_arrays(
            getattr(op if op is not None and hasattr(op, method) else ufunc, method), inputs, kwargs
        )

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        op = registry.for_numpy(function)
        found = foreign_among((*args, *kwargs.values()))
        # NumPy would find a Tensor again in a container of another kind, and has its own way with other arrays.
        if op is None or not any(isinstance(value, Tensor) for value in found):
            return super().__array_function__(function, types, args, kwargs)
        return _on_plain_arrays(op if all(isinstance(x, Tensor) for x in found) else function, tuple(args), kwargs)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return type(self), (np.asarray(self),)


def _method(name: str) -> Callable[..., Any]:
    op = registry.lookup(name)

    def method(*args: Any, **kwargs: Any) -> Any:
        return _on_plain_arrays(op, args, kwargs)

    method.__name__, method.__qualname__, method.__doc__ = name, f"Tensor.{name}", op.__doc__
    return method


for _name in {*DECLARED_METHODS} - {*dir(np.ndarray)} | {*METHODS}:
    setattr(Tensor, _name, _method(_name))
