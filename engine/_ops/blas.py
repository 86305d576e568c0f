"""SciPy's BLAS and LAPACK for kernels: the addresses of routines, and a hold on the library's own threads."""

from __future__ import annotations

import ctypes
import functools
import os
import threading
from collections.abc import Callable
from typing import Any

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@functools.cache
def _capsules() -> dict[str, Any]:
    from scipy.linalg import cython_blas, cython_lapack

    return cython_blas.__pyx_capi__ | cython_lapack.__pyx_capi__


@functools.cache
def address(name: str) -> int:
    """The function pointer of a routine such as "sgemm". It takes Fortran's arguments, with 32-bit integers."""
    capsule = _capsules()[name]
    return _capsule_pointer(capsule, _capsule_name(capsule))


def _controls(library: Any) -> tuple[Callable[[], Any], Callable[[int], Any]]:
    """The getter and the setter of its thread count. threadpoolctl lets only one Python thread set OpenBLAS's."""
    for name in ("openblas_{}_num_threads", "scipy_openblas_{}_num_threads"):
        if hasattr(library.dynlib, name.format("set")):
            return getattr(library.dynlib, name.format("get")), getattr(library.dynlib, name.format("set"))
    return library.get_num_threads, library.set_num_threads


@functools.cache
def _libraries() -> list[tuple[Callable[[], Any], Callable[[int], Any]]]:
    """NumPy's wheels have a BLAS of their own, which no kernel calls and which is therefore left alone."""
    import threadpoolctl

    _capsules()
    found = threadpoolctl.ThreadpoolController().select(user_api="blas").lib_controllers
    return [_controls(each) for each in found if os.path.basename(os.path.dirname(each.filepath)) != "numpy.libs"]


class _Hold:
    """The thread count of a BLAS is global, so the first holder lowers it and the last one restores it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holders = 0
        self.counts: list[tuple[Callable[[int], Any], int]] = []

    def __enter__(self) -> None:
        with self.lock:
            if not self.holders:
                for getter, setter in _libraries():
                    if (count := getter() or 1) > 1:
                        self.counts.append((setter, count))
                        setter(1)
            self.holders += 1

    def __exit__(self, *exception: object) -> None:
        with self.lock:
            self.holders -= 1
            if not self.holders:
                self.restore()

    def restore(self) -> None:
        while self.counts:
            setter, count = self.counts.pop()
            setter(count)

    def forget_other_threads(self) -> None:
        self.lock, self.holders = threading.Lock(), 0
        self.restore()


_hold = _Hold()
os.register_at_fork(after_in_child=_hold.forget_other_threads)


def one_thread() -> _Hold:
    """`with one_thread():` keeps the routines of `address` on their caller's thread. It nests, from any thread."""
    return _hold
