"""Find the private names of NumPy and SciPy that the engine uses. Each is tried first, and has a public substitute."""

from __future__ import annotations

import contextlib
import contextvars
import functools
import importlib
import importlib.machinery
import importlib.util
import inspect
import os
import sys
from typing import Any

import numpy as np


def _no_value() -> Any:
    """Return the marker that NumPy's wrappers pass on for an omitted argument. It is a default in public signatures."""
    default = inspect.signature(np.sum).parameters["keepdims"].default
    return object() if default is None or isinstance(default, bool) else default


NO_VALUE = _no_value()
# The experimental methods by which compilers get a ufunc's loop. An op lends NumPy's, where that has them.
UFUNC_LOOP_ACCESS = ("_resolve_dtypes_and_context", "_get_strided_loop")
TAKES_ELLIPSIS_AS_OUT = np.lib.NumpyVersion(np.__version__) >= "2.3.0.dev0"  # in a ufunc's call
WARNS_OF_WHERE = np.lib.NumpyVersion(np.__version__) >= "2.4.0.dev0"  # in a ufunc's call without `out`
WARNS_OF_STACKED_DOT = np.lib.NumpyVersion(np.__version__) >= "2.6.0.dev0"  # of a matrix and a stack of matrices
# The casting rules under which a ufunc converts a Python scalar to its default dtype only.
EXACT_SCALAR_RULES = ("no", "equiv") if np.lib.NumpyVersion(np.__version__) >= "2.6.0.dev0" else ("equiv",)
# Functions that gave other results than the engine's before some version of their library: for complex operands,
# NumPy's had other NaNs and dtypes, and SciPy's gamma was infinite at its poles.
_CHANGED_IN = {
    **{(f"numpy.{name}", True): "2.3.0" for name in ("arcsin", "arctan", "arcsinh", "arccosh", "arctanh")},
    ("numpy.linalg.cond", True): "2.3.0",
    ("scipy.special.gamma", False): "1.15.0",
}


def has_old_results(path: str, is_complex: bool) -> bool:
    """Return whether the installed library is so old that its function differs from the engine's op."""
    first = _CHANGED_IN.get((path, is_complex))
    return first is not None and np.lib.NumpyVersion(sys.modules[path.partition(".")[0]].__version__) < first


def errstate_variable() -> contextvars.ContextVar[Any] | None:
    """Return the context variable that `np.errstate` sets, which is quicker to read than `np.geterr`, or None."""
    with np.errstate(all="ignore"):
        before = contextvars.copy_context()
        with np.errstate(all="warn"):
            changed = [name for name, value in contextvars.copy_context().items() if before.get(name) is not value]
    return changed[0] if len(changed) == 1 else None


def bit_generator_of(state: Any) -> Any:
    """Return the bit generator of a RandomState. From NumPy 2.2 on, `default_rng` takes one too."""
    found = getattr(state, "_bit_generator", None)
    return found if isinstance(found, np.random.BitGenerator) else np.random.default_rng(state).bit_generator


@functools.cache
def methods_keep_scalars_weak() -> bool:
    """Return whether the installed NumPy's `ufunc.outer` and `ufunc.at` promote Python scalars by NEP 50."""
    return bool(np.add.outer(np.ones(1, np.float32), 1.0).dtype == np.float32)


@functools.cache
def linalg_result(function: str) -> Any:
    """Return the named tuple class that numpy.linalg's "eig", "eigh", "qr", "slogdet" or "svd" returns."""
    name = (function.upper() if function in ("qr", "svd") else function.title()) + "Result"
    found = getattr(getattr(np.linalg, "_linalg", None), name, None)
    return found if hasattr(found, "_fields") else type(getattr(np.linalg, function)(np.ones((1, 1))))


@functools.cache
def scipy_extension(name: str, attribute: str) -> Any:
    """Return a compiled module of SciPy's, such as "linalg.cython_blas", that has `attribute`.

    It is loaded without its package if it can be, since scipy.linalg or scipy.fft takes 0.25 s to import. A later
    import of the package loads the module again, as if for the first time, from the same shared library.
    """
    parts, full_name = name.split("."), f"scipy.{name}"
    if f"scipy.{parts[0]}" not in sys.modules:
        folders = [os.path.join(folder, *parts[:-1]) for folder in importlib.import_module("scipy").__path__]
        # The lock is the import system's own, as a module must not be initialised on two threads at once.
        lock_for = vars(importlib)["_bootstrap"]._ModuleLockManager
        with contextlib.suppress(ImportError, AttributeError), lock_for(full_name):
            spec: Any = importlib.machinery.PathFinder.find_spec(full_name, folders)
            module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            if f"scipy.{parts[0]}" not in sys.modules:  # or its import would not make the module its attribute
                sys.modules.pop(full_name, None)
            if hasattr(module, attribute):
                return module
    return importlib.import_module(full_name)


@functools.cache
def fft_module() -> Any:
    """Return the compiled module behind scipy.fft, which has an `out` and no slow checks, or None if it has changed."""
    for name in ("_pocketfft.pypocketfft", "_duccfft.pyduccfft"):
        with contextlib.suppress(ImportError, AttributeError, TypeError, ValueError):
            module = scipy_extension(f"fft.{name}", "c2c")
            ramp, spectrum, half, back = np.arange(4.0), np.zeros(4, complex), np.zeros(3, complex), np.zeros(4)
            module.c2c(ramp + 0j, (0,), False, 1, spectrum, 1)
            module.r2c(ramp, (0,), True, 0, half, 1)
            module.c2r(half, (0,), 4, False, 2, back, 1)
            if np.allclose([*spectrum, *half, *back], [3, -1 - 1j, -1, -1 + 1j, 6, -2 + 2j, -2, *ramp]):
                return module
    return None
