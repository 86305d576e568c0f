"""Give kernels the addresses of SciPy's BLAS and LAPACK routines, and run the kernels that call them."""

from __future__ import annotations

import ctypes
import functools
import mmap
import os
import sys
from typing import Any

from engine._core import compat
from engine._core.arguments import NoKernel
from engine._dispatch import launch
from engine._ops.linalg._hold import MAX_CALLERS, Hold, Library

_OPENBLAS_PREFIXES = ("scipy_openblas_", "openblas_")
_USES_OPENMP = 2  # as openblas_get_parallel answers

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _routines(kind: str) -> Any:
    return compat.scipy_extension(f"linalg.cython_{kind}", "__pyx_capi__")


@functools.cache
def address(name: str) -> int:
    """Return the function pointer of a routine such as "sgemm". It takes Fortran's arguments, with 32-bit integers."""
    _library()
    capsule = _routines("blas").__pyx_capi__.get(name) or _routines("lapack").__pyx_capi__[name]
    signature = _capsule_name(capsule)
    if b" int *" not in signature:  # from 1.18 on, SciPy can be built so
        raise NoKernel(f"no kernel calls a SciPy whose BLAS takes 64-bit integers, as its {name} does")
    return _capsule_pointer(capsule, signature)


def is_callable() -> bool:
    try:
        address("dgemm")
    except NoKernel:
        return False
    return True


def _controls_of(symbols: Any) -> Library:
    """Find the functions that control a BLAS among the symbols of a shared library."""

    def find(*names: str) -> tuple[int, ...]:
        found = [ctypes.cast(getattr(symbols, name, 0), ctypes.c_void_p).value or 0 for name in names]
        return tuple(found) if all(found) else (0,) * len(names)

    buffers = find("blas_memory_alloc", "blas_memory_free")
    if hasattr(symbols, "MKL_Set_Num_Threads_Local"):
        own_count = (0, *find("MKL_Set_Num_Threads_Local"))
        return Library(find("MKL_Get_Max_Threads", "MKL_Set_Num_Threads"), own_count, buffers)
    if any(getattr(symbols, prefix + "get_parallel", int)() == _USES_OPENMP for prefix in _OPENBLAS_PREFIXES):
        return Library((0, 0), find("omp_get_max_threads", "omp_set_num_threads"), buffers)
    prefixes = ("flexiblas_", *_OPENBLAS_PREFIXES, "bli_thread_")
    counts = [find(prefix + "get_num_threads", prefix + "set_num_threads") for prefix in prefixes]
    return Library(next(filter(all, counts), (0, 0)), (0, 0), buffers)


@functools.cache
def _library() -> Library:
    """Load SciPy's BLAS if it fits. A symbol is looked up in a module and in the libraries that it links to."""
    counts = [os.environ.get(f"{prefix}_NUM_THREADS", "") for prefix in ("OPENBLAS", "GOTO", "OMP")]
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = min(next((int(n) for n in counts if n.isdecimal() and int(n)), cpus), cpus, MAX_CALLERS)
    try:
        if "scipy.linalg" not in sys.modules:  # OpenBLAS would wait for ever for its threads' buffers
            mmap.mmap(-1, (128 + 40 * threads) << 20, mmap.MAP_PRIVATE, prot=0).close()
    except OSError:
        raise MemoryError("no address space is left to load SciPy's BLAS") from None
    library = _controls_of(ctypes.CDLL(_routines("blas").__file__))
    os.register_at_fork(after_in_child=library.forget_holders)
    return vars(_library).setdefault("first", library)  # threads that race here must get one and the same


def run(
    op: str, kernel: int, items: int, grain: int, *rest: Any, tiny: bool = False, threaded: bool = False, **options: Any
) -> Any:
    """Call `launch.run` for a kernel that calls routines, and keep each of those on the thread that calls it.

    `tiny` work, for which no BLAS wakes a thread, is spared the hold. `threaded` work may use the BLAS's own threads.
    """
    grain = max(grain, -(-items // MAX_CALLERS), 1)
    hold: Any = Hold(op, _library(), max(items // grain, 1), not threaded)
    if tiny:
        with hold:  # which secures a buffer for good
            hold = None
    return launch.run(op, kernel, items, grain, *rest, hold=hold, **options)
