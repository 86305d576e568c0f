"""SciPy's BLAS and LAPACK for kernels: the addresses of routines, and a hold on the library's own threads."""

from __future__ import annotations

import ctypes
import functools
import os
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from engine._core.arguments import NoKernel
from engine._dispatch import launch
from engine._parallel import pool

# The OpenBLAS of SciPy's wheels has buffers for twice as many. Beyond those it prints, and then ends the process.
MAX_CALLERS = 64

Swap = Callable[[int], int]  # sets a thread count, and returns the one that it replaced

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
    signature = _capsule_name(capsule)
    if b" int *" not in signature:  # from 1.18 on, SciPy can be built so
        raise NoKernel(f"no kernel calls a SciPy whose BLAS takes 64-bit integers, as its {name} does")
    return _capsule_pointer(capsule, signature)


class Counts(NamedTuple):
    """The thread counts of the BLAS libraries."""

    of_process: list[Swap]
    of_thread: list[Swap]


def _swap(getter: Callable[[], int | None], setter: Callable[[int], object]) -> Swap:
    def swap(count: int) -> int:
        if (before := getter() or 1) != count:
            setter(count)
        return before

    return swap


def _add_library(counts: Counts, library: Any) -> None:
    """Which threads threadpoolctl's own setters reach, and which may call them, varies with its version."""
    api, dynlib = library.internal_api, library.dynlib
    if api == "mkl":

        def count_of_process() -> int:
            own = dynlib.MKL_Set_Num_Threads_Local(0)
            count: int = dynlib.MKL_Get_Max_Threads()
            dynlib.MKL_Set_Num_Threads_Local(own)
            return count

        counts.of_process.append(_swap(count_of_process, dynlib.MKL_Set_Num_Threads))
        counts.of_thread.append(dynlib.MKL_Set_Num_Threads_Local)
    elif api == "openblas" and library.threading_layer == "openmp":
        counts.of_thread.append(_swap(dynlib.omp_get_max_threads, dynlib.omp_set_num_threads))
    elif api == "openblas":
        for name in ("openblas_{}_num_threads", "scipy_openblas_{}_num_threads"):  # not those with 64-bit integers
            if hasattr(dynlib, name.format("set")):
                counts.of_process.append(_swap(dynlib[name.format("get")], dynlib[name.format("set")]))
                return
    else:
        counts.of_process.append(_swap(library.get_num_threads, library.set_num_threads))


@functools.cache
def _counts() -> Counts:
    import threadpoolctl

    _capsules()
    counts = Counts([], [])
    for library in threadpoolctl.ThreadpoolController().select(user_api="blas").lib_controllers:
        _add_library(counts, library)
    return counts


def _lower(swaps: list[Swap]) -> list[tuple[Swap, int]]:
    return [(swap, swap(1)) for swap in swaps]


def _restore(lowered: list[tuple[Swap, int]]) -> None:
    """Backwards, as two libraries may share a count."""
    while lowered:
        swap, count = lowered.pop()
        swap(count)


class _Hold:
    """On the counts of the whole process: the first holder lowers them, and the last one restores them."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holders = 0
        self.lowered: list[tuple[Swap, int]] = []

    def __enter__(self) -> None:
        with self.lock:
            if not self.holders:
                self.lowered = _lower(_counts().of_process)
            self.holders += 1

    def __exit__(self, *exception: object) -> None:
        with self.lock:
            self.holders -= 1
            if not self.holders:
                _restore(self.lowered)

    def forget_other_threads(self) -> None:
        self.lock, self.holders = threading.Lock(), 0
        _restore(self.lowered)


_hold = _Hold()
os.register_at_fork(after_in_child=_hold.forget_other_threads)


def run(
    op: str, kernel: int, items: int, grain: int, arrays: Any, integers: Any, scratch: int = 0, errstate: bool = False
) -> int:
    """`launch.run` for a kernel that calls routines. Each of those stays on the thread that calls it."""
    grain = max(grain, -(-items // MAX_CALLERS))
    with _hold:
        if not (swaps := _counts().of_thread):
            return launch.run(op, kernel, items, grain, arrays, integers, scratch=scratch, errstate=errstate)
        with pool.threads(pool.get_num_threads()):  # or the engine would follow OpenMP's count down
            lowered = _lower(swaps)
            try:
                return launch.run(op, kernel, items, grain, arrays, integers, scratch=scratch, errstate=errstate)
            finally:
                _restore(lowered)
