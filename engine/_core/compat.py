"""Find the private names of NumPy and SciPy that the engine uses. Each is tried first, and has a public substitute."""

from __future__ import annotations

import functools
import inspect
from typing import Any

import numpy as np


def _no_value() -> Any:
    """Return the marker that NumPy's wrappers pass on for an omitted argument. It is a default in public signatures."""
    default = inspect.signature(np.sum).parameters["keepdims"].default
    return object() if default is None or isinstance(default, bool) else default


NO_VALUE = _no_value()


def bit_generator_of(state: Any) -> Any:
    """Return the bit generator of a RandomState. From NumPy 2.2 on, `default_rng` takes one too."""
    found = getattr(state, "_bit_generator", None)
    return found if isinstance(found, np.random.BitGenerator) else np.random.default_rng(state).bit_generator


@functools.cache
def methods_keep_scalars_weak() -> bool:
    """Return whether the installed NumPy's `ufunc.outer` and `ufunc.at` promote Python scalars by NEP 50."""
    return bool(np.add.outer(np.ones(1, np.float32), 1.0).dtype == np.float32)
