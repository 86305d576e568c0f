"""The iterator's paths, on both sides of the thresholds in engine/_loops/buffering.pyx."""

from __future__ import annotations

import importlib
from collections.abc import Callable

import numpy as np

from .common import LIBRARIES, Timed, bind, values

_SIZE = 2**21
_OPERANDS: dict[str, Callable[[], tuple[object, ...]]] = {
    "transposed, 1024": lambda: (values((1024, 1024)).T, values((1024, 1024))),  # columns share a cache set
    "transposed, 1000": lambda: (values((1000, 1000)).T, values((1000, 1000))),
    "channels first and last": lambda: (values((3, _SIZE // 4), "float32"), values((_SIZE // 4, 3), "float32").T),
    "every second": lambda: (values(2 * _SIZE)[::2], 2.0),
    "reversed": lambda: (values(_SIZE)[::-1], 2.0),
    "byte-swapped": lambda: (values(_SIZE, ">f8"), 2.0),
    "uint8 and float32": lambda: (values(_SIZE, "uint8"), values(_SIZE, "float32")),
    "float32 and float64": lambda: (values(_SIZE, "float32"), values(_SIZE)),
}


class Layout(Timed):
    params = (LIBRARIES, list(_OPERANDS))
    param_names = ("library", "operands")

    def setup(self, library: str, operands: str) -> None:
        self.call = bind(library, "multiply", *_OPERANDS[operands]())

    def time_call(self, *_: str) -> None:
        self.call()

    def peakmem_call(self, *_: str) -> None:
        self.call()


class RowLength(Timed):
    """Rows of under 64 float64 are gathered."""

    params = (LIBRARIES, [3, 16, 63, 64, 300], ["row", "column"])
    param_names = ("library", "length", "broadcast")

    def setup(self, library: str, length: int, broadcast: str) -> None:
        a = values((_SIZE // 8 // length, length))
        self.call = bind(library, "add", a, (a[0] if broadcast == "row" else a[:, :1]).copy())

    def time_call(self, *_: object) -> None:
        self.call()


class ColumnSlice(Timed):
    """From 2**17 elements on, a loop that computes much reads the next row ahead."""

    params = (LIBRARIES, [511, 512, 4096])
    param_names = ("library", "rows")

    def setup(self, library: str, rows: int) -> None:
        self.call = bind(library, "sin", values((rows, 512))[:, :256])

    def time_call(self, *_: object) -> None:
        self.call()


class Misaligned(Timed):
    """From 128 vectors on, operands that start at the same place in a cache line are read from its boundary."""

    params = (LIBRARIES, [1000, 2047, 2048, 16384], [0, 2])
    param_names = ("library", "size", "skipped")

    def setup(self, library: str, size: int, skipped: int) -> None:
        a, b = (x[-x.ctypes.data % 64 // 8 + skipped :][:size] for x in (values(size + 16), values(size + 16, seed=1)))
        self.call = bind(library, "less", a, b)

    def time_call(self, *_: object) -> None:
        self.call()


class BufferedSize(Timed):
    """Strided operands of 2**19 float64 or more get large buffers; those that are only cast do not."""

    params = (LIBRARIES, [2**19 - 1, 2**19, 2**22])
    param_names = ("library", "size")

    def setup(self, library: str, size: int) -> None:
        self.call = bind(library, "add", values(2 * size)[::2], values(2 * size)[::2])
        self.cast = bind(library, "add", values(size, "float32"), values(size))

    def time_add(self, library: str, size: int) -> None:
        self.call()

    def time_cast(self, library: str, size: int) -> None:
        self.cast()


class Where(Timed):
    """Masks are done run by run where the runs, of twice `run`, average 48 elements, or 160 with AVX-512."""

    params = (LIBRARIES, [1, 16, 32, 64, 100, 1000])
    param_names = ("library", "run")

    def setup(self, library: str, run: int) -> None:
        a, mask = values(_SIZE), np.repeat(values(_SIZE // run + 1) < 0.5, run)[:_SIZE]
        self.call = bind(library, "add", a, a, out=np.zeros(_SIZE), where=mask)

    def time_call(self, *_: object) -> None:
        self.call()


class At:
    """`power` has no loop of its own for `at`, so its elements are taken in batches. Few bins cut those short."""

    params = (["engine", "numpy"], ["add", "power"], [10, 100_000])
    param_names = ("library", "op", "bins")

    def setup(self, library: str, op: str, bins: int) -> None:
        self.at = getattr(importlib.import_module(library), op).at
        self.target, self.indices = np.full(bins, 1.5), np.random.default_rng(0).integers(0, bins, 100_000)
        self.values = np.full(len(self.indices), 1.0 if op == "power" else 0.0)  # the target stays as it is

    def time_at(self, library: str, op: str, bins: int) -> None:
        self.at(self.target, self.indices, self.values)
