"""Prove that a function only computes, so that it may be called once more, or be replayed."""

from __future__ import annotations

import builtins
import types
from collections.abc import Iterable
from typing import Any

import numpy as np

from engine._core import registry
from engine._fuse import bytecode

MISSING = object()  # in a guard, for a global that the builtins supply
_MODULES = {"numpy", "numpy.linalg", "math", "cmath", "scipy", "scipy.special", "scipy.constants", "engine"}
_MODULES |= {f"engine.{name}" for name in ("aten", "linalg", "nn", "special")}
_BUILTINS = (
    "abs all any bool complex divmod enumerate float int len list map max min pow range reversed round sum tuple zip"
)
_CALLABLES = {np.array, np.asarray, np.dtype, np.finfo, np.shape, np.ndim, np.size, np.reshape, np.transpose}
_CALLABLES |= {getattr(builtins, name) for name in _BUILTINS.split()}
_CONSTANTS = {types.NoneType, types.EllipsisType, bool, int, float, complex, str}
_FUNCTION_FIELDS = ("__code__", "__defaults__", "__kwdefaults__")
_MUTATING = {"fill", "sort", "put", "partition", "itemset", "byteswap", "setfield", "tofile", "dump", "at"}


class Purity:
    """Purity(function, others)

    Follow a function, and its arguments that are no arrays. With `is_pure`, a call has no effect but its result. Unless
    it also `reads_state`, such as an outside array, the result follows from the arguments while the `guards` hold.
    Each of those is a dict or an object, a key or an attribute, and its value.
    """

    def __init__(self, function: Any, others: Iterable[Any] = ()) -> None:
        self.guards: list[tuple[Any, str, Any]] = []
        self.reads_state = self._may_write = False
        self._seen: set[int] = set()
        self._names: set[str] = set()
        self._holders: list[Any] = []
        self.is_pure = all(map(self._visit, (function, *others))) and self._follow_names()

    def _follow_names(self) -> bool:
        followed = set()
        while pairs := [(x, name) for x in self._holders for name in self._names if (id(x), name) not in followed]:
            for holder, name in pairs:
                followed.add((id(holder), name))
                is_own = callable(holder) or isinstance(holder, types.ModuleType)
                for owner in [holder] if is_own else [holder, *type(holder).__mro__[:-1]]:
                    if name in vars(owner):
                        self.guards.append((vars(owner), name, vars(owner)[name]))
                        if not self._visit(vars(owner)[name]):
                            return False
        return not (self.reads_state and (self._may_write or self._names & _MUTATING))

    def _visit(self, value: Any) -> bool:
        kind = type(value)
        is_numpy_s = issubclass(kind, (np.number, np.bool_, np.dtype)) and kind.__module__.startswith("numpy")
        if kind in _CONSTANTS or is_numpy_s or id(value) in self._seen:
            return True
        if kind is np.ufunc:
            return not value.__name__.endswith("(vectorized)")  # as `np.frompyfunc` names one of Python code
        self._seen.add(id(value))
        if kind is tuple:
            return all(map(self._visit, value))
        if kind is types.FunctionType:
            return self._visit_function(value)
        if kind is types.MethodType:
            return self._visit(value.__func__) and self._visit(value.__self__)
        if hasattr(kind, "_as_elementwise"):
            self.guards.append((value, "function", value.function))
            self._holders.append(value)
            return self._visit(value.function)
        if issubclass(kind, types.ModuleType):
            self._holders.append(value)
            return value.__name__ in _MODULES
        if callable(value):
            return self._is_pure_callable(value)
        self.reads_state = True
        if kind is np.ndarray:
            return not value.dtype.hasobject
        self._holders.append(value)
        methods = [name for base in kind.__mro__[:-1] for name, each in vars(base).items() if callable(each)]
        is_plain = {name for name in methods if name.startswith("__")} <= {"__init__", "__repr__", "__eq__", "__hash__"}
        return hasattr(value, "__dict__") and is_plain and kind.__module__ != "builtins"

    def _is_pure_callable(self, value: Any) -> bool:
        if isinstance(value, type) and issubclass(value, (np.generic, Exception)):
            return True
        if isinstance(value, (type, types.BuiltinFunctionType, type(np.sum))) and value in _CALLABLES:
            return True
        op = (
            value
            if hasattr(type(value), "_overload")
            else registry.for_numpy(value)
            if type(value) is type(np.sum)
            else None
        )
        if op is not None:
            return "random" not in op._spec.tags and op._spec.fallback != "numpy.copyto" and not op._overload.inplace
        return isinstance(value, types.BuiltinFunctionType) and value.__module__ in ("math", "cmath")

    def _visit_function(self, function: types.FunctionType) -> bool:
        if (function.__module__ or "").partition(".")[0] in ("numpy", "scipy", "engine"):
            return False
        self.guards += [(function, name, getattr(function, name)) for name in _FUNCTION_FIELDS]
        self._holders.append(function)
        keywords = function.__kwdefaults__ or {}
        self.guards += [(keywords, name, value) for name, value in keywords.items()]
        try:
            cells = [(cell, "cell_contents", cell.cell_contents) for cell in function.__closure__ or ()]
        except ValueError:  # one is empty
            return False
        self.guards += cells
        values = [function.__defaults__, *keywords.values(), *[value for _, _, value in cells]]
        return self._visit_code(function.__code__, function.__globals__) and all(map(self._visit, values))

    def _visit_code(self, code: types.CodeType, namespace: dict[str, Any]) -> bool:
        facts = bytecode.facts_of(code, namespace)
        if facts.has_stores or facts.imports or facts.obstacle or facts.catches:
            return False
        self._names |= {*code.co_names}
        self._may_write |= facts.works_in_place
        self.guards += [(namespace, name, namespace.get(name, MISSING)) for name in facts.globals]
        values = [namespace[name] if name in namespace else getattr(builtins, name, print) for name in facts.globals]
        return all(map(self._visit, values)) and all(self._visit_code(nested, namespace) for nested in facts.nested)
