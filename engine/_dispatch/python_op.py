"""Ops that are written in Python: composites of other ops, and structured ops made of a meta and an impl."""

from __future__ import annotations

import functools
import inspect
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core.schema import OpSpec, Overload
from engine._dispatch import describe
from engine._dispatch.ufunc import DirectFirst


class PythonOp:
    """One overload of such an op. Its functions get the parameters of the op's own signature."""

    __name__: str
    __qualname__: str

    def __init__(self, spec: OpSpec, overload: Overload, functional: PythonOp | None) -> None:
        self._spec, self._overload, self._functional = spec, overload, functional
        self.__dict__.update(describe.attributes(spec, overload))

    @functools.cached_property
    def _function(self) -> Callable[..., Any]:
        if self._functional is not None:
            return self._respell(self._functional)
        from engine._dispatch.fallback import with_foreign_arrays
        from engine._dispatch.structured import structured

        function = self._spec.function(0)
        if self._spec.kind == "structured":
            function = structured(self._spec.short_name, function, self._spec.function(1), self.__signature__)
        function = with_foreign_arrays(self, function)
        if len(self._spec.functions) > 2:
            from engine._dispatch.reduction import Shortcut

            return Shortcut(self.__name__, self._spec.function(2), function, self.__signature__)
        return DirectFirst(self._spec.direct_function(), function) if self._spec.direct else function

    @functools.cached_property
    def _bind(self) -> Callable[..., dict[str, Any]]:
        """Gives every parameter's value in a call, by name."""
        return describe.binder(self.__name__, self.__signature__)

    def _respell(self, functional: PythonOp) -> Callable[..., Any]:
        """The first argument is handed on by position, whatever its name here, and the others by name."""
        signature, inplace = self.__signature__, self._overload.inplace
        own = functional.__signature__.parameters.values()
        by_position = [parameter.name for parameter in own if parameter.kind is parameter.POSITIONAL_ONLY][1:]
        bind = self._bind

        def call(*args: Any, **kwargs: Any) -> Any:
            bound = bind(*args, **kwargs)
            first = bound.pop(next(iter(signature.parameters)))
            more = [bound.pop(name) for name in by_position]
            return functional(first, *more, **bound, **({"out": first} if inplace else {}))

        return call

    # Python calls what this gives, so a call passes through no frame of this class.
    __call__: Callable[..., Any] = property(operator.attrgetter("_function"))  # type: ignore[assignment]

    @property
    def __signature__(self) -> inspect.Signature:
        return describe.signature(self._overload.signature)

    def __getattr__(self, name: str) -> Any:
        """An op that stands for one of NumPy's generalised ufuncs has that one's attributes."""
        twin = None if name.startswith("_") else self._spec.fallback_function()
        if isinstance(twin, np.ufunc):
            return getattr(twin, name)
        raise AttributeError(f"the op {vars(self).get('__name__')!r} has no attribute {name!r}")

    def __reduce__(self) -> str:
        return self.__qualname__

    def __repr__(self) -> str:
        return f"<engine op {self._overload.names[0]!r}>"
