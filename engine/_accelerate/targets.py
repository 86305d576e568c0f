"""Find the functions and methods of NumPy and `scipy.special` to hook. SciPy is hooked once a program imports it."""

from __future__ import annotations

import functools
import sys
import types
from typing import Any

import numpy as np

from engine._accelerate import hooks, routes
from engine._core import registry

_SPECIAL = "scipy.special"
_DISPATCHER = type(np.sum)
# Built-in functions without an op, which `fuse` watches: it takes over their new arrays, or keeps a proxy as it is.
_CREATORS = (np.zeros, np.empty, np.array, np.asarray, np.asanyarray)

# Without the GIL, swapping a function's code is safe only if Python stops the other threads for it, as 3.14.7 does.
_CAN_SWAP_CODE = sys.version_info >= (3, 14, 7) or "t" not in sys.abiflags
# SciPy's native functions that are written in Python, each with a copy of itself.
_python_functions: dict[Any, Any] = {}


def _hook_ufunc(ufunc: np.ufunc) -> None:
    hooks.hook_function(ufunc, routes.of_function(ufunc))
    if ufunc.signature is None and getattr(np, ufunc.__name__, None) is ufunc:
        for method in routes.UFUNC_METHODS if ufunc.nin == 2 else ["at"]:
            routes.of_ufunc_method(ufunc, method)


@functools.cache
def hook_numpy() -> None:
    """Add the hooks for NumPy. Functions without an op get one too, so that a profile shows them."""
    for module in (np, np.linalg, np.fft):
        for name, value in [*vars(module).items()]:
            if type(value) is np.ufunc:
                _hook_ufunc(value)
            elif type(value) is _DISPATCHER or (isinstance(value, types.BuiltinFunctionType) and registry.has(name)):
                hooks.hook_function(value, routes.of_function(value))
    for function in _CREATORS:
        hooks.hook_function(function, None)
    for name, route in routes.of_methods.items():
        hooks.hook_method(getattr(np.ndarray, name), route)
    for name, by_ufunc in routes.of_ufunc_methods.items():
        hooks.hook_ufunc_method(getattr(np.ufunc, name), by_ufunc)
    hooks.hook_indexing()


@functools.cache
def _hook_special(module: types.ModuleType) -> None:
    for name in registry.names_in("special"):
        function = getattr(module, name, None)
        function = getattr(function, "__wrapped__", function)  # as under SCIPY_ARRAY_API=1
        if type(function) is np.ufunc:
            _hook_ufunc(function)
        elif type(function) is types.FunctionType and not function.__closure__ and registry.for_numpy(function):
            copy = types.FunctionType(function.__code__, function.__globals__, name, function.__defaults__)
            copy.__kwdefaults__ = function.__kwdefaults__
            _python_functions.setdefault(function, copy)


def hook_scipy() -> bool:
    """Add the hooks for `scipy.special` if it has been imported, and return whether it has."""
    module = sys.modules.get(_SPECIAL)
    if module is not None and hasattr(module, "__all__"):  # which its import sets last
        _hook_special(module)
        return True
    return False


def _forward(*args: Any, _engine_forwarder: Any, **kwargs: Any) -> Any:
    return _engine_forwarder(*args, **kwargs)


def forward_python_functions(is_on: bool) -> None:
    """Swap the code of SciPy's Python functions, which the interpreter calls through no pointer."""
    for function, copy in [*_python_functions.items()]:
        if is_on and _CAN_SWAP_CODE and function.__code__ is copy.__code__:
            forwarder = hooks.Forwarder(routes.of_function(function), copy)
            function.__kwdefaults__ = {**(copy.__kwdefaults__ or {}), "_engine_forwarder": forwarder}
            function.__wrapped__, function.__code__ = copy, _forward.__code__  # `inspect` follows `__wrapped__`
        elif not is_on and function.__code__ is _forward.__code__:
            function.__code__, function.__kwdefaults__ = copy.__code__, copy.__kwdefaults__
            del function.__wrapped__


class ImportWatcher:
    """Call a function once `scipy.special` has been imported. Importing it beforehand would slow every start."""

    def __init__(self, callback: Any) -> None:
        self.callback = callback

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name != _SPECIAL:
            return None
        finders = [each for each in sys.meta_path if each is not self and hasattr(each, "find_spec")]
        others = (each.find_spec(name, path, target) for each in finders)
        spec: Any = next(filter(None, others), None)
        if spec is not None:
            spec.loader.exec_module = functools.partial(self._execute, spec.loader)
        return spec

    def _execute(self, loader: Any, module: types.ModuleType) -> None:
        del loader.exec_module
        loader.exec_module(module)
        self.callback()
