"""Reductions and scans, on both sides of the thresholds in engine/_loops/grid.pxd and _dispatch/reduction.pyx."""

from __future__ import annotations

import functools
import importlib

from .common import LIBRARIES, Timed, bind, values

_SIZE = 2**22


class Reduce(Timed):
    params = (
        LIBRARIES,
        ["sum", "nanmean", "var", "amax", "argmax", "cumsum", "special.logsumexp"],
        ["float32", "float64"],
        [0, 1],
    )
    param_names = ("library", "op", "dtype", "axis")

    def setup(self, library: str, op: str, dtype: str, axis: int) -> None:
        self.call = bind(library, op, values((2048, 2048), dtype), axis)

    def time_square(self, library: str, op: str, dtype: str, axis: int) -> None:
        self.call()


class RowLength(Timed):
    """Short reduced rows are transposed, few columns are taken one by one, and many are cut into pieces."""

    params = (LIBRARIES, [3, 7, 8, 31, 32, 1024, 1025, 4095, 4096, 2**16], [0, 1])
    param_names = ("library", "length", "axis")

    def setup(self, library: str, length: int, axis: int) -> None:
        self.call = bind(library, "sum", values((_SIZE // length, length)), axis)

    def time_sum(self, library: str, length: int, axis: int) -> None:
        self.call()


class Size(Timed):
    """From the compiled call path, past where a second thread starts, to beyond the cache, where tiles grow."""

    params = (LIBRARIES, ["sum", "argmax", "cumsum"], [8, 4096, 2**16, 2**17, 2**18, _SIZE, _SIZE + 1, 2**25])
    param_names = ("library", "op", "size")

    def setup(self, library: str, op: str, size: int) -> None:
        self.call = bind(library, op, values(size), 0)

    def time_vector(self, library: str, op: str, size: int) -> None:
        self.call()


class Chains(Timed):
    """MIN_CHAINS of _ops/reductions/methods.py lies between 31 and 32 rows, and LONG_CHAIN after 255 columns."""

    params = (["engine", "numpy"], [1, 31, 32], [255, 256, 2**16])
    param_names = ("library", "rows", "columns")

    def setup(self, library: str, rows: int, columns: int) -> None:
        subtract = importlib.import_module(library).subtract
        self.call = functools.partial(subtract.reduce, values((rows, columns)), 1)

    def time_subtract_reduce(self, library: str, rows: int, columns: int) -> None:
        self.call()
