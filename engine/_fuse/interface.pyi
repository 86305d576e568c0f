"""Describe a fused function to type checkers. This module does not exist at run time."""

from collections.abc import Callable
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

from engine._core.meta_array import MetaArray

P = ParamSpec("P")
R = TypeVar("R")
_Rest = ParamSpec("_Rest")
_Instance = TypeVar("_Instance")

class _Callable(Generic[P, R]):
    __name__: str
    __qualname__: str
    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...
    # The types of Python cannot add a keyword to P, or put meta arrays in place of its arrays.
    @overload
    def __call__(self, *args: Any, out: Any, **kwargs: Any) -> Any: ...
    @overload
    def __call__(self, first: MetaArray, /, *args: Any, **kwargs: Any) -> Any: ...
    @overload
    def explain(self, *args: P.args, **kwargs: P.kwargs) -> None: ...
    @overload
    def explain(self, first: MetaArray, /, *args: Any, **kwargs: Any) -> None: ...
    def cache_clear(self) -> None: ...

class FusedMethod(_Callable[P, R]):
    function: Callable[..., R]
    explain: Callable[..., None]  # not bound: it takes the instance first

class FusedFunction(_Callable[P, R]):
    function: Callable[P, R]
    __wrapped__: Callable[P, R]
    @overload
    def __get__(self, instance: None, owner: Any = None) -> Self: ...
    @overload
    def __get__(
        self: FusedFunction[Concatenate[_Instance, _Rest], R], instance: _Instance, owner: Any = None
    ) -> FusedMethod[_Rest, R]: ...
