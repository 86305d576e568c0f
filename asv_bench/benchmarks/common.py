"""Seeded data, and one way to reach an op in each library."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

LIBRARIES = ["engine", "numpy", "torch"]
_MODULES = {"numpy.special": "scipy.special", "numpy.agg": "bottleneck", "torch.nn": "torch.nn.functional"}


def values(shape: Any, dtype: str = "float64", low: float = 0.1, high: float = 0.9, seed: int = 0) -> np.ndarray:
    """Uniform floats or complex numbers, or positive integers from the dtype's whole range."""
    rng = np.random.default_rng(seed)
    if np.dtype(dtype).kind in "iu":
        return rng.integers(1, np.iinfo(dtype).max, shape, np.dtype(dtype))
    drawn = rng.uniform(low, high, shape)
    return (drawn + 1j * rng.uniform(low, high, shape) if np.dtype(dtype).kind == "c" else drawn).astype(dtype)


def _native(library: str, value: Any) -> Any:
    is_tensor = library == "torch" and isinstance(value, np.ndarray)
    return importlib.import_module("torch").from_numpy(value) if is_tensor else value


def bind(library: str, name: str, *arguments: Any, **keywords: Any) -> Callable[[], Any]:
    """The call of `name`, such as "add" or "special.expit", on the library's own view of the arrays.

    asv skips a benchmark whose setup raises NotImplementedError, as it does here for what a peer lacks.
    """
    namespace, _, short = name.rpartition(".")
    try:
        module = f"{library}.{namespace}".rstrip(".")
        function = getattr(importlib.import_module(_MODULES.get(module, module)), short)
        native = functools.partial(_native, library)
        call = functools.partial(function, *map(native, arguments), **{key: native(x) for key, x in keywords.items()})
        call()
    except (ImportError, AttributeError, TypeError, ValueError, RuntimeError) as error:
        if library == "engine":
            raise
        raise NotImplementedError(f"{library} cannot run {name}: {error}") from None
    return call


class Timed:
    """A base for benchmarks whose `setup` leaves the work in `call`."""

    call: Callable[[], Any]
    repeat = (3, 10, 1.0)
    rounds = 1
