"""Sorting, selecting, searching and moving data."""

from __future__ import annotations

from typing import Any

import numpy as np

from .common import LIBRARIES, Timed, bind, values


def _arguments(op: str, size: int) -> tuple[Any, ...]:
    a, picks = values(size), np.random.default_rng(1).integers(0, size, size)
    special = {
        "partition": (a, size // 3),
        "argpartition": (a, size // 3),
        "quantile": (a, 0.9),
        "topk": (a, 10),
        "searchsorted": (np.sort(a), a),
        "take": (a, picks),
        "nonzero": (a < 0.34,),
        "masked_select": (a, a < 0.5),
    }
    return special.get(op, (a,))


class Sizes(Timed):
    """One row, on both sides of each size at which threads start or share it."""

    param_names = ("op", "size", "library")
    params = (
        [
            "sort", "argsort", "partition", "argpartition", "median", "quantile", "topk", "searchsorted", "take",
            "nonzero", "masked_select",
        ],
        [16, 2**10, 2**12, 2**15, 2**16, 2**17, 2**19, 2**20, 2**22],
        LIBRARIES,
    )  # fmt: skip

    def setup(self, op: str, size: int, library: str) -> None:
        self.call = bind(library, op, *_arguments(op, size))

    def time_call(self, *_: Any) -> None:
        self.call()


class RowLengths(Timed):
    """2^20 elements in rows on both sides of each length at which the method changes. Axis 0 moves tiles."""

    param_names = ("op", "dtype", "length", "axis", "library")
    params = (
        ["sort", "argsort", "partition", "argpartition", "median"],
        ["float64", "int16"],
        [4, 8, 16, 32, 64, 128, 256, 1024, 2**15, 2**16],
        [0, 1],
        ["engine", "numpy"],
    )

    def setup(self, op: str, dtype: str, length: int, axis: int, library: str) -> None:
        a = values((2**20 // length, length) if axis else (length, 2**20 // length), dtype)
        self.call = bind(library, op, a, *[length // 2] * op.endswith("partition"), axis=axis)

    def time_call(self, *_: Any) -> None:
        self.call()


def _patterned(pattern: str, size: int) -> np.ndarray:
    a = values(size)
    up = np.sort(a)
    patterns = {
        "ascending": up,
        "descending": up[::-1].copy(),
        "few values": np.round(a / a.max() * 5) / 7,
        **{f"{count} runs": np.sort(a.reshape(count, -1)).ravel() for count in (2, 4, 8)},
    }
    return patterns[pattern]


class Patterns(Timed):
    """Stable sorts of rows with a pattern, on both sides of the lengths from which one is looked for."""

    param_names = ("op", "pattern", "size", "library")
    params = (
        ["sort", "argsort"],
        ["ascending", "descending", "few values", "2 runs", "4 runs", "8 runs"],
        [128, 256, 512, 2**12, 2**19],
        ["engine", "numpy"],
    )

    def setup(self, op: str, pattern: str, size: int, library: str) -> None:
        self.call = bind(library, op, _patterned(pattern, size), stable=True)

    def time_call(self, *_: Any) -> None:
        self.call()


class KeyRanges(Timed):
    """Stable sorts of 2^20 integers. A sort counts them up to 10 bits, and an argsort up to 12."""

    param_names = ("op", "bits", "library")
    params = (["sort", "argsort"], [4, 10, 11, 12, 13, 30, 63], ["engine", "numpy"])

    def setup(self, op: str, bits: int, library: str) -> None:
        self.call = bind(library, op, np.random.default_rng(0).integers(0, 2**bits, 2**20), stable=True)

    def time_call(self, *_: Any) -> None:
        self.call()


class ManyRanks(Timed):
    """Each rank of an argpartition costs a pass, until one argsort is cheaper."""

    param_names = ("op", "count", "length", "library")
    params = (["partition", "argpartition"], [1, 2, 4, 5], [2**12, 2**20], ["engine", "numpy"])

    def setup(self, op: str, count: int, length: int, library: str) -> None:
        self.call = bind(library, op, values(length), [length * (rank + 1) // (count + 1) for rank in range(count)])

    def time_call(self, *_: Any) -> None:
        self.call()


class LongTopk(Timed):
    """One row is shared from 2^18 elements on: in pieces, or for a k over 128 by sifting."""

    param_names = ("length", "k")
    params = ([2**18 - 1, 2**18, 2**22], [10, 128, 129, 2**16])

    def setup(self, length: int, k: int) -> None:
        self.call = bind("engine", "topk", values(length), k)

    def time_call(self, *_: Any) -> None:
        self.call()


class LongRanks(Timed):
    """One row is shared from 2^19 elements on."""

    param_names = ("length", "op")
    params = ([2**19 - 1, 2**19, 2**22], ["argpartition", "kthvalue", "mode"])

    def setup(self, length: int, op: str) -> None:
        self.call = bind("engine", op, values(length), 0 if op == "mode" else length // 3)

    def time_call(self, *_: Any) -> None:
        self.call()


class MixedSearch(Timed):
    """float64 needles among 2^16 float32 elements, which are cast either as they are met or all beforehand."""

    param_names = ("needles", "library")
    params = ([1, 2**8, 2**10 - 1, 2**10, 2**14], ["engine", "numpy"])

    def setup(self, needles: int, library: str) -> None:
        self.call = bind(library, "searchsorted", np.sort(values(2**16, "float32")), values(needles))

    def time_call(self, *_: Any) -> None:
        self.call()


class ManyQuantiles(Timed):
    """Each quantile costs a selection, until one sort is cheaper."""

    param_names = ("count", "length", "library")
    params = ([1, 4, 5, 16, 17], [2**12, 2**20], ["engine", "numpy"])

    def setup(self, count: int, length: int, library: str) -> None:
        self.call = bind(library, "quantile", values((2**20 // length, length)), values(count), axis=1)

    def time_call(self, *_: Any) -> None:
        self.call()


class Counting(Timed):
    """With more bins, fewer blocks have totals of their own, and those leave the cache."""

    param_names = ("op", "bins", "library")
    params = (["bincount", "histogram"], [100, 2**14, 2**17, 2**20], ["engine", "numpy"])

    def setup(self, op: str, bins: int, library: str) -> None:
        a = values(2**20, low=0, high=bins)
        self.call = bind(library, op, a.astype(int)) if op == "bincount" else bind(library, op, a, bins)

    def time_call(self, *_: Any) -> None:
        self.call()


class Joins(Timed):
    """Small pieces go to one kernel, or from 65 on to NumPy, and a few large ones to the iterator."""

    param_names = ("op", "pieces", "library")
    params = (
        ["concatenate", "column_stack"],
        [(2, 16), (64, 16), (65, 16), (1024, 16), (1024, 1024), (3, 2**18), (3, 2**20)],
        ["engine", "numpy"],
    )

    def setup(self, op: str, pieces: tuple[int, int], library: str) -> None:
        self.call = bind(library, op, list(values(pieces)))

    def time_call(self, *_: Any) -> None:
        self.call()
