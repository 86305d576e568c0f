"""Function pointers from Cython, ctypes, cffi and Numba, and what their declared types say."""

from __future__ import annotations

import ctypes
import sys
from typing import Any, NamedTuple

import numpy as np

_C_SCALARS = {
    "float": "f4",
    "double": "f8",
    "int": "i",
    "int32_t": "i4",
    "int64_t": "i8",
    "long": "l",
    "long long": "q",
}
_LOOP = "int (char**, const ssize_t*, ssize_t, void*)"


class Pointer(NamedTuple):
    address: int
    context: int = 0
    scalars: tuple[np.dtype[Any], ...] = ()  # for a function of scalars: its arguments' dtypes, and then its result's
    keeps_alive: Any = None


def _ctypes_kind(kind: Any) -> Any:
    """A dtype for a number, "*" for a pointer, and else None."""
    if kind in (ctypes.c_void_p, ctypes.c_char_p) or (isinstance(kind, type) and issubclass(kind, ctypes._Pointer)):
        return "*"
    return np.dtype(kind) if isinstance(kind, type) and issubclass(kind, ctypes._SimpleCData) else None


def _cffi_kind(kind: Any) -> Any:
    if kind.kind == "pointer":
        return "*"
    name = "p" if kind.cname in ("ssize_t", "intptr_t", "ptrdiff_t") else _C_SCALARS.get(kind.cname)
    return name and np.dtype(name)


def _declaration(name: str, function: Any) -> tuple[int, list[Any]]:
    """The address, and the kinds of the arguments and of the result."""
    backend = sys.modules.get("_cffi_backend")
    if backend and isinstance(function, backend._CDataBase) and (kind := backend.typeof(function)).kind == "function":
        address = int(backend.cast(backend.new_primitive_type("uintptr_t"), function))
        return address, [_cffi_kind(each) for each in (*kind.args, kind.result)]
    function = getattr(function, "ctypes", function)  # a Numba cfunc has it
    if not isinstance(function, ctypes._CFuncPtr):  # type: ignore[attr-defined]
        raise TypeError(f"{name}: a loop must be a C function pointer, not {type(function).__name__}")
    if function.argtypes is None:
        raise TypeError(f"{name}: the ctypes function has no argtypes, so its signature cannot be checked")
    address = ctypes.cast(function, ctypes.c_void_p).value or 0
    return address, [_ctypes_kind(each) for each in (*function.argtypes, function.restype)]


def pointer_of(name: str, value: Any) -> Pointer:
    """`value` is a function, or a pair of a loop and the address of its context. A bare address is a loop's."""
    if not isinstance(value, Pointer):
        function, context = value if type(value) is tuple and len(value) == 2 else (value, 0)
        if type(context) is not int:
            raise TypeError(f"{name}: a context must be an address, not {type(context).__name__}")
        address, kinds = (function, None) if type(function) is int else _declaration(name, function)
        if kinds is None or [*map(str, kinds)] == ["*", "*", np.dtype(np.intp).name, "*", "int32"]:
            value = Pointer(address, context, (), function)
        elif all(isinstance(kind, np.dtype) for kind in kinds) and not context:
            value = Pointer(address, 0, tuple(kinds), function)
        else:
            raise TypeError(f"{name}: the function must take and give numbers, or have the signature {_LOOP}")
    if value.address <= 0:
        raise ValueError(f"{name}: the function pointer is null")
    return value
