"""Time whole programs and then single ops beside NumPy, and check each result. `make demo` runs it."""

from __future__ import annotations

import functools
import sys
from typing import Any

import numpy as np

import engine
from asv_bench.benchmarks.common import values
from asv_bench.benchmarks.programs import PROGRAMS
from engine import _bench


def _accelerated(function: Any, *arrays: Any) -> Any:
    with engine.accelerate():
        return function(*arrays)


def run_programs() -> int:
    """Print a row as each program finishes, and return how many gave other results than on NumPy."""
    print(f"{'unchanged program':22}{'NumPy':>10}{'accelerate':>12}{'fuse':>8}  result")
    np.ones(30 << 20, np.uint8)  # once it has freed this, glibc keeps NumPy's temporaries, as in a long run
    failures = 0
    for name, (function, shapes) in PROGRAMS.items():
        arrays = [values(shape, seed=seed) for seed, shape in enumerate(shapes)]
        ways = [function, functools.partial(_accelerated, function), engine.fuse(function)]
        calls = [functools.partial(way, *arrays) for way in ways]
        wanted, *results = (call() for call in calls)
        agrees = all(np.allclose(result, wanted, 1e-9, 1e-12, equal_nan=True) for result in results)
        plain, accelerated, fused = _bench.best_times(calls)
        failures += not agrees
        speed_ups = f"{plain / accelerated:11.1f}x{plain / fused:7.1f}x"
        print(f"{name:22}{plain * 1e3:7.1f} ms{speed_ups}  {'agrees' if agrees else 'DIFFERS'}", flush=True)
    return failures


if __name__ == "__main__":
    failures = run_programs()
    print()
    sys.exit(_bench.run() or bool(failures))
