"""Find the private names of NumPy and SciPy that the engine uses. Each is tried first, and has a public substitute."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np


def _no_value() -> Any:
    """Return the marker that NumPy's wrappers pass on for an omitted argument. It is a default in public signatures."""
    default = inspect.signature(np.sum).parameters["keepdims"].default
    return object() if default is None or isinstance(default, bool) else default


NO_VALUE = _no_value()
