"""Print the time and the peak memory of a formula, in NumPy and fused."""

from __future__ import annotations

import timeit
import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np

import engine


def compare(formula: Callable[..., Any], *arguments: Any) -> Any:
    """Return the fused result, once it has been checked against NumPy's."""
    results = []
    for name, function in (("NumPy", formula), ("fused", engine.fuse(formula))):
        seconds = min(timeit.repeat(lambda f=function: f(*arguments), number=1, repeat=3))  # type: ignore[misc]
        tracemalloc.start()
        results.append(function(*arguments))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{name}: {seconds * 1e3:7.1f} ms, {peak / 2**20:6.1f} MiB of arrays at the peak")
    tolerance = 1e4 * np.finfo(np.asarray(results[0]).dtype).eps
    np.testing.assert_allclose(results[1], results[0], tolerance, tolerance)
    return results[1]
