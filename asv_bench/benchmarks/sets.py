"""The set ops, `lexsort`, `interp` and the histograms of points."""

from __future__ import annotations

from typing import Any

import numpy as np

from .common import LIBRARIES, Timed, bind, values

WITHOUT_TORCH = LIBRARIES[:2]


def _repeating(size: int, distinct: int, seed: int = 0) -> np.ndarray:
    """Return int64 values that are drawn from so many, which lie far apart."""
    return np.random.default_rng(seed).choice(values(max(distinct, 1), "int64"), size)


class Unique(Timed):
    """Both sides of MIN_HASHED, of two MIN_PART and of MIN_REPEATS. The largest size straddles FEW too."""

    param_names = ("size", "repeats", "inverse", "library")
    params = ([16, 2**15 - 1, 2**15, 2**21], [1, 6, 12, 48, 4096], [False, True], LIBRARIES)

    def setup(self, size: int, repeats: int, inverse: bool, library: str) -> None:
        self.call = bind(library, "unique", _repeating(size, size // repeats) / 3, return_inverse=inverse)

    def time_call(self, *_: Any) -> None:
        self.call()


class SkewedCounts(Timed):
    """Zipf's law hides most distinct values from the sample. HEADROOM lets the tables grow for them."""

    param_names = ("exponent", "library")
    params = ([1.1, 1.3, 2.0], LIBRARIES)

    def setup(self, exponent: float, library: str) -> None:
        self.call = bind(library, "unique", np.random.default_rng(0).zipf(exponent, 2**21), return_counts=True)

    def time_call(self, *_: Any) -> None:
        self.call()


class Membership(Timed):
    """Sets on both sides of COMPARED_BYTES and FIRST_KEYS, with ranges on both sides of a bitmap in SPARE_BYTES."""

    param_names = ("size", "members", "width", "library")
    params = ([2**13, 2**14, 2**21], [3, 4, 2**16, 2**19], [2**17, 2**19, 2**60], LIBRARIES)

    def setup(self, size: int, members: int, width: int, library: str) -> None:
        rng = np.random.default_rng(0)
        self.call = bind(library, "isin", rng.integers(0, width, size), rng.integers(0, width, members))

    def time_call(self, *_: Any) -> None:
        self.call()


class TwoSets(Timed):
    """Together, the distinct values lie on both sides of FEW."""

    param_names = ("op", "size", "library")
    params = (["union1d", "intersect1d", "setdiff1d", "setxor1d"], [16, 2**15, 2**16, 2**20], WITHOUT_TORCH)

    def setup(self, op: str, size: int, library: str) -> None:
        self.call = bind(library, op, _repeating(size, size) / 3, _repeating(size, size, 1) / 3)

    def time_call(self, *_: Any) -> None:
        self.call()


class Lexsort(Timed):
    """Both sides of LONG_ROW, with runs of ties that are short and long."""

    param_names = ("size", "ties", "library")
    params = ([16, 2**16 - 1, 2**16, 2**20], [2, 1000], WITHOUT_TORCH)

    def setup(self, size: int, ties: int, library: str) -> None:
        self.call = bind(library, "lexsort", (values(size), _repeating(size, size // ties)))

    def time_call(self, *_: Any) -> None:
        self.call()


class NarrowKeys(Timed):
    """Both sides of MIN_JOINED, and lengths at which NumPy's radix sort is quick."""

    param_names = ("size", "dtype", "library")
    params = ([255, 256, 4096, 2**20], ["uint8", "int16"], WITHOUT_TORCH)

    def setup(self, size: int, dtype: str, library: str) -> None:
        self.call = bind(library, "lexsort", tuple(values((2, size), dtype)))

    def time_call(self, *_: Any) -> None:
        self.call()


class UniqueIntegers(Timed):
    """Both sides of MIN_HASHED_INTEGERS."""

    param_names = ("size", "distinct", "library")
    params = ([6143, 6144], [12, 6000], WITHOUT_TORCH)

    def setup(self, size: int, distinct: int, library: str) -> None:
        self.call = bind(library, "unique", _repeating(size, distinct))

    def time_call(self, *_: Any) -> None:
        self.call()


class Interpolation(Timed):
    """Both sides of two INTERPOLATION_GRAIN, and of POINTS_PER_VALUE."""

    param_names = ("size", "points", "ascending", "library")
    params = ([16, 2**12, 2**13, 2**20], [10, 2**14, 2**15], [False, True], WITHOUT_TORCH)

    def setup(self, size: int, points: int, ascending: bool, library: str) -> None:
        x = np.sort(values(size)) if ascending else values(size)
        self.call = bind(library, "interp", x, np.sort(values(points, seed=1)), values(points, seed=2))

    def time_call(self, *_: Any) -> None:
        self.call()


class Grids(Timed):
    """Bins that are guessed, guessed and then settled because the values lie on edges, and searched for."""

    param_names = ("size", "edges", "library")
    params = ([16, 2**20], ["even", "on values", "uneven"], WITHOUT_TORCH)

    def setup(self, size: int, edges: str, library: str) -> None:
        x, y = (values(size, low=0, high=100, seed=seed) for seed in (0, 1))
        points = (x.round(), y.round()) if edges == "on values" else (x, y)
        bins = np.geomspace(1, 100, 101) if edges == "uneven" else np.arange(101.0)
        self.call = bind(library, "histogram2d", *points, bins)

    def time_call(self, *_: Any) -> None:
        self.call()
