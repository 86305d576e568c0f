"""Define the object that `engine.fuse` makes of a function."""

from __future__ import annotations

import array
import functools
import inspect
import sys
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from engine._core import silence, trees
from engine._core.arguments import as_array
from engine._core.meta_array import MetaArray, from_layout
from engine._core.overlap import may_overlap
from engine._core.registry import ops
from engine._dispatch.overrides import handler_among, overrides_numpy
from engine._dispatch.structured import deliver
from engine._fuse import stages
from engine._fuse.graph import LIMITS
from engine._fuse.lending import replaced
from engine._fuse.lists import Numbers
from engine._fuse.observers import FuseError, LazyObserver, MetaObserver, Observer
from engine._fuse.proxy import Proxy
from engine._fuse.purity import Purity
from engine._fuse.reach import Reach
from engine._fuse.runner import WRITTEN, Caller
from engine._interop.containers import decline

if TYPE_CHECKING:
    from engine._fuse.interface import FusedFunction, P, R


def _is_array(value: Any) -> bool:
    kind = type(value)
    if trees.is_numbers(value) or issubclass(kind, memoryview | array.array):
        return True
    return not issubclass(kind, type | np.generic) and any(hasattr(kind, name) for name in ("__array__", "__dlpack__"))


def _has_its_own_meaning(value: Any) -> bool:
    return overrides_numpy(value) or (isinstance(value, np.ndarray) and type(value) not in (np.ndarray, np.memmap))


class Fused(Caller):
    """A function that does what `function` does, with its array work gathered into few passes over memory."""

    __name__: str
    __qualname__: str

    def __init__(self, function: Callable[..., Any], strict: bool = False) -> None:
        if not callable(function):
            raise TypeError(f"fuse: it takes a function, not {type(function).__name__}")
        self.__name__ = self.__qualname__ = type(function).__name__
        functools.update_wrapper(self, function, updated=())
        self.function, self._name, self._is_strict = function, self.__name__, strict
        try:
            self._parameters = [*inspect.signature(function).parameters]
        except (TypeError, ValueError):
            self._parameters = []

    def _call(self, args: tuple[Any, ...], kwargs: dict[str, Any], lines: list[str] | None = None) -> Any:
        out = None if "out" in self._parameters else kwargs.pop("out", None)
        if out is ... or (type(out) is tuple and all(each is None for each in out)):
            out = None
        leaves = trees.leaves((args, kwargs), _is_array)
        targets = out if type(out) is tuple else (out,)
        if any(type(value) is Proxy for value in (*leaves, *targets)):  # it is part of the fused call that makes it
            return self._deliver(self.function(*args, **kwargs), out)
        if type(out) is tuple and any(each is None for each in out):
            raise TypeError(f"{self.__name__}: out must have an array for every result")
        keywords = kwargs if out is None else {**kwargs, "out": out}
        if handler := handler_among([*leaves, *targets]):
            return handler(self, args, keywords)
        if any(map(_has_its_own_meaning, leaves)):
            return decline(self, args, keywords)
        if out is not None and all(type(x) is np.ndarray and x.size < LIMITS.min_size for x in leaves):
            return self._deliver(self(*args, **kwargs), out)
        converted, is_meta = self._converted(leaves, args, kwargs), MetaArray in map(type, leaves)
        lists = [value for value in converted.values() if type(value) is Numbers]
        observer = None
        if is_meta or self._is_strict or lines is not None:
            observer = (MetaObserver if is_meta else Observer)(self.__name__, self._is_strict and lines is None, lines)
        try:
            args, kwargs = replaced((args, kwargs), converted)
            result = self._run(args, kwargs, None if is_meta else out, observer)
            if observer is not None and observer.refusal:
                raise FuseError(observer.refusal)
        finally:
            for numbers in lists:
                numbers.write_back()
        if result is WRITTEN:
            return targets[0] if len(targets) == 1 else targets
        if lists:
            returned = trees.leaves(result, lambda value: type(value) is Numbers)
            result = replaced(result, {id(x): x.write_back() for x in returned}, True)
        return self._deliver(result, out)

    def _converted(self, leaves: list[Any], args: Any, kwargs: dict[str, Any]) -> dict[int, Any]:
        """Return, by id, ndarrays for foreign arrays and buffers, and Numbers for the lists that may be copied."""
        lists = [value for value in (*args, *kwargs.values()) if trees.is_numbers(value)]
        if lists and (reach := Reach(self.function, (args, kwargs), [])).has_stores | bool(reach.obstacle):
            lists = []  # the function may keep a list, or test its type
        arrays = {id(x): as_array(x) for x in leaves if type(x) not in (list, np.ndarray, MetaArray)}
        return arrays | {id(x): Numbers(x, all(type(leaf) is list for leaf in leaves)) for x in lists}

    def _deliver(self, result: Any, out: Any) -> Any:
        """Write a call's results to `out`, if that is not None, and return them where they then are."""
        if out is None:
            return result
        targets = out if type(out) is tuple else (out,)
        results = trees.leaves(result, lambda value: _is_array(value) or np.isscalar(value))
        if len(results) == len(targets) == 1 and Proxy in map(type, (*results, *targets)):
            return ops._copyto(*results, out=out)
        results = [as_array(each) for each in results]
        for index, each in enumerate(results):  # one may be an argument that an earlier one is written over
            if any(type(x) is type(each) is np.ndarray and may_overlap(x, each) for x in targets[:index]):
                results[index] = each.copy()
        deliver(self.__name__, tuple(results), out)
        return targets[0] if len(targets) == 1 else targets

    def _as_elementwise(self, outline: Any, layouts: list[tuple[Any, Any]]) -> tuple[int, set[Any]]:
        """Return the number of results, or 0 unless each is elementwise in all the arrays, and the ops called.

        This calls the function, so one that may have another effect counts as not elementwise.
        """
        args, kwargs = trees.rebuild(outline, *[from_layout(*layout) for layout in layouts])
        observer = MetaObserver(self.__name__)
        if Purity(self.function, trees.leaves((args, kwargs), _is_other)).is_pure:
            try:
                with np.errstate(all="ignore"):
                    self._run(args, kwargs, None, observer)
            except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
                return 0, set()
        return observer.results, observer.ops

    def _run_lazily(self, args: Any, kwargs: dict[str, Any], kind: type, run_stage: Callable[..., Any]) -> Any:
        """Run on lazy arrays of this kind, with `run_stage(stage, outputs, *inputs)` for the elementwise stages.

        Return NotImplemented if the function must have the arrays themselves.
        """
        observer = LazyObserver(self.__name__, kind, run_stage)
        reach = Reach(self.function, trees.leaves((args, kwargs), _is_other), [])
        arrays = trees.leaves((args, kwargs), lambda value: isinstance(value, kind))
        if reach.obstacle or reach.has_stores or not all(map(observer.is_described, arrays)):
            return NotImplemented
        return self._run(args, kwargs, None, observer)

    def explain(self, *args: Any, **kwargs: Any) -> None:
        """Print the stages of a call, who computes each, and why each window ends.

        The function is called on copies of the arrays among the arguments, which may be meta arrays.
        """
        leaves: list[Any] = []
        outline = trees.flatten((args, kwargs), _is_array, leaves)
        copies = {id(x): x if type(x) is MetaArray else np.array(as_array(x), order="K") for x in leaves}
        lines: list[str] = []
        with silence.ignored():
            args, kwargs = trees.rebuild(outline, *[copies[id(x)] for x in leaves])
            self._call(args, kwargs, lines)
        if all(copy.size < LIMITS.min_size for copy in copies.values()):
            lines.append(f"in a real call, work on fewer than {LIMITS.min_size} elements runs op by op")
        print("\n".join(lines))

    def cache_clear(self) -> None:
        """Forget this function's recordings, and the compiled stages. No result depends on them."""
        self._forget_tapes()
        stages.compiled_for.cache_clear()

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> Any:
        """By name where that is importable. From a script, cloudpickle must find a function that it can copy."""
        named: Any = functools.reduce(
            lambda parent, name: getattr(parent, name, None),
            self.__qualname__.split("."),
            sys.modules.get(self.__module__),
        )
        if named is self and self.__module__ != "__main__":
            return self.__qualname__
        if named is self and isinstance(self.function, types.FunctionType):
            self.function.__qualname__ = f"{self.__qualname__}.function"  # where pickle will look for it
        return functools.partial(fuse, strict=True) if self._is_strict else fuse, (self.function,)

    def __repr__(self) -> str:
        return f"<fused function {self.__qualname__}>"


def _is_other(value: Any) -> bool:
    return not (_is_array(value) or type(value) in (tuple, list, dict))


@overload
def fuse(function: Callable[P, R], *, strict: bool = False) -> FusedFunction[P, R]: ...
@overload
def fuse(*, strict: bool = False) -> Callable[[Callable[P, R]], FusedFunction[P, R]]: ...
def fuse(function: Any = ..., *, strict: bool = False) -> Any:
    """Return a faster version of `function`, whose array operations are combined into few passes over memory.

    Use it as `@fuse` or `@fuse(strict=True)`. The function may write into arrays, branch on their values and call any
    library. Its array work is deferred until a line needs the values. With `strict`, such a line raises FuseError.

    The fused function also takes `out=`. Its `explain(*args)` prints the passes that a call would make, `cache_clear()`
    drops what it has recorded and compiled, and `function` is the original.
    """
    return functools.partial(Fused, strict=strict) if function is ... else Fused(function, strict)


fuse.__module__ = "engine"
stages.warm_up()
