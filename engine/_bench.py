"""A short comparison with NumPy on this machine. asv_bench/ holds the full benchmarks."""

from __future__ import annotations

import functools
import statistics
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

import engine

_ROUNDS = 3
_SECONDS_PER_ROUND = 0.05


def _cases() -> Iterator[tuple[str, str, tuple[Any, ...]]]:
    """A description, the op, and its arguments, which are made only when their turn comes."""
    rng = np.random.default_rng(0)

    def floats(shape: Any, dtype: str = "f8", low: float = 0.1, high: float = 9) -> np.ndarray:
        return rng.uniform(low, high, shape).astype(dtype)

    def integers(size: int, dtype: Any) -> np.ndarray:
        return rng.integers(1, np.iinfo(dtype).max, size, dtype)

    yield "8 float64", "add", (floats(8), floats(8))
    yield "8M float64", "add", (floats(2**23), floats(2**23))
    yield "2048 x 2048, one transposed", "add", (floats((2048, 2048)).T, floats((2048, 2048)))
    yield "RGB image by 3 gains", "multiply", (floats((1080, 1920, 3), "f4"), floats(3, "f4"))
    yield "4M uint8 by float32", "multiply", (integers(2**22, np.uint8), floats(2**22, "f4"))
    yield "4M float64", "clip", (floats(2**22), 2.0, 8.0)
    yield "4M float64", "where", (floats(2**22) < 4, floats(2**22), 0.0)
    yield "2M int64 by 7", "floor_divide", (integers(2**21, np.int64), 7)
    yield "512k int32", "gcd", (integers(2**19, np.int32), integers(2**19, np.int32))
    for name in ("exp", "log", "sin", "tanh"):
        for dtype in ("float32", "float64"):
            yield f"1M {dtype}", name, (floats(2**20, dtype),)
    yield "1M float64", "power", (floats(2**20), floats(2**20, low=-3, high=3))
    yield "1M float16", "tanh", (floats(2**20, "f2"),)
    yield "512k complex128", "exp", (floats(2**19) + 1j * floats(2**19),)


def _agree(got: np.ndarray, want: np.ndarray) -> bool:
    if (got.shape, got.dtype) != (want.shape, want.dtype):
        return False
    if want.dtype.kind not in "fc":
        return bool(np.array_equal(got, want))
    return bool(np.all(np.abs(got - want) <= 8 * np.finfo(want.dtype).eps * np.abs(want)))


def best_times(calls: Sequence[Callable[[], Any]]) -> list[float]:
    """Return the shortest time of each call, over rounds in which they take turns."""
    return [*map(min, zip(*([_best_time(call) for call in calls] for _ in range(_ROUNDS)), strict=True))]


def _best_time(call: Callable[[], Any]) -> float:
    batch = max(1, int(1e-3 / timeit.timeit(call, number=1)))
    times: list[float] = []
    deadline = time.perf_counter() + _SECONDS_PER_ROUND
    while not times or time.perf_counter() < deadline:
        times.append(timeit.timeit(call, number=batch) / batch)
    return min(times)


def _format(seconds: float) -> str:
    return f"{seconds * 1e6:.2f} us" if seconds < 1e-4 else f"{seconds * 1e3:.2f} ms"


def run() -> int:
    """Print a row as each case finishes, and return 1 if any result differs from NumPy's."""
    print(f"engine on {engine.cpu_capability()} with {engine.get_num_threads()} thread(s); NumPy {np.__version__}\n")
    print(f"{'op':14}{'operands':30}{'engine':>10}{'NumPy':>11}{'speed-up':>10}  result")
    ratios, failures = [], 0
    for description, name, arguments in _cases():
        print(f"{name:14}{description:30}", end="", flush=True)
        calls = [functools.partial(getattr(library, name), *arguments) for library in (engine, np)]
        agrees = _agree(*(call() for call in calls))
        ours, theirs = best_times(calls)
        ratios.append(theirs / ours)
        failures += not agrees
        print(f"{_format(ours):>10}{_format(theirs):>11}{ratios[-1]:>9.1f}x  {'agrees' if agrees else 'DIFFERS'}")
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f}x. {failures} of {len(ratios)} results differ.")
    return 1 if failures else 0
