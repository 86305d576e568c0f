"""Define `engine.Tensor`, an ndarray whose operators, NumPy calls, methods and indexing run on the engine."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from engine._accelerate import routes, subclass
from engine._accelerate.temporaries import Reuse
from engine._core import operators, registry
from engine._core.arguments import as_array
from engine._dispatch.describe import brief
from engine._generated.table import METHODS

# The operators that may write over a temporary, as they are written in an expression.
_REUSING = {
    "add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "and": "&", "or": "|", "xor": "^",
}  # fmt: skip


class Tensor(subclass.TensorBase, np.ndarray):  # type: ignore[misc]  # its operators return Tensors
    """Tensor(array, dtype=None)

    View `array` as an ndarray subclass whose operators, methods and NumPy calls run on the engine. The data is copied
    only if `dtype` differs from the array's. Results are Tensors too, and are those that `accelerate` would give.

    A Tensor also has many of the engine's ops as methods: `x.sigmoid()`, `x.gcd(y)`, or `x.gcd_(y)` in place.
    """

    __module__ = "engine"
    __hash__ = None
    _engine_rank = 9  # after every container
    _engine_call = staticmethod(subclass.call_op)

    def __new__(cls, array: Any, dtype: Any = None) -> Self:
        if isinstance(array, np.ma.MaskedArray):
            raise TypeError("Tensor: it has no mask; give it `array.filled(value)`")
        return np.asarray(as_array(array), dtype).view(cls)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return type(self), (np.asarray(self),)


def _op_method(name: str) -> Callable[..., Any]:
    return lambda *args, **kwargs: subclass.call_op(registry.lookup(name), args, kwargs)


def _add(name: str, method: Callable[..., Any], doc: str | None) -> None:
    method.__name__, method.__qualname__, method.__doc__ = name, f"Tensor.{name}", doc
    setattr(Tensor, name, method)


def _add_operator(word: str, ufunc: np.ufunc, form: str) -> None:
    """Add `__add__`, `__radd__` or `__iadd__`, for the forms "", "r" and "i", if ndarray has it."""
    if inherited := vars(np.ndarray).get(f"__{form}{word}__"):
        function = getattr(operator, f"__{word}__", divmod)
        reuse = Reuse(ufunc, form == "r") if word in _REUSING and form != "i" else None
        method = subclass.operator(ufunc, inherited, function, form == "r", form == "i", reuse)
        _add(inherited.__name__, method, inherited.__doc__)
        if reuse is not None:
            names = {"new": _EMPTY.view, "function": function}
            for a, b in [("1", "new()")] if form else [("new()", "new()"), ("new()", "1")]:
                reuse.learn(*eval(f"lambda: {a} {_REUSING[word]} {b}, lambda: function({a}, {b})", names))


_EMPTY = Tensor(np.empty(0, int))
for _name in {*METHODS} - {*dir(np.ndarray)}:
    _add(_name, _op_method(_name), f"{brief(registry.lookup(_name))}\n\nSee also `help(engine.{_name})`.")
for _name, _route in routes.of_methods.items():
    _add(_name, subclass.method(_route, getattr(np.ndarray, _name)), getattr(np.ndarray, _name).__doc__)
for _word, _name in operators.UNARY.items():
    if _word != "pos":
        _add(f"__{_word}__", subclass.unary_operator(getattr(np, _name)), getattr(np.ndarray, f"__{_word}__").__doc__)
# ndarray's `+x`, `**` and `@=` do more than call a ufunc, so they come through `__array_ufunc__`.
for _word, _name in (operators.BINARY | operators.COMPARISONS).items():
    for _form in ("", "r", "i") if _word not in ("pow", "matmul") else ():
        _add_operator(_word, getattr(np, _name), _form)
