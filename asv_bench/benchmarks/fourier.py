"""Fourier transforms beside the peers."""

from __future__ import annotations

from typing import Any

from .common import LIBRARIES, Timed, bind, values


class Transform(Timed):
    """Threads start between 100 and 128 rows, at twice GRAIN or, for SciPy's length 252, twice MIN_CHUNK."""

    params = (
        LIBRARIES,
        ["fft", "rfft", "fft2", "irfft2"],
        [(1, 64), (100, 256), (128, 256), (100, 252), (131, 252), (512, 4095), (512, 4096), (1024, 1024)],
    )
    param_names = ("library", "op", "shape")

    def setup(self, library: str, op: str, shape: tuple[int, int]) -> None:
        self.call = bind(library, f"fft.{op}", values(shape, "float32" if op == "rfft" else "complex128"))

    def time_transform(self, *parameters: Any) -> None:
        self.call()


class Columns(Timed):
    """Rows of 1024 are whole pages long and those of 1000 are not. SciPy's CROWDED_LENGTHS run from 32 to 4096."""

    params = (LIBRARIES, [31, 33, 1022, 1024, 4095, 4097], [1000, 1024])
    param_names = ("library", "rows", "columns")

    def setup(self, library: str, rows: int, columns: int) -> None:
        self.call = bind(library, "fft.fft", values((rows, columns), "complex128"), None, 0)

    def time_transform(self, *parameters: Any) -> None:
        self.call()


class Lanes(Timed):
    """The engine's kernel takes the LENGTHS from 16 to 16384, and full groups of lines or more than MIN_GROUPS."""

    params = (
        LIBRARIES,
        ["fft", "rfft", "irfft"],
        ["float32", "float64"],
        [(4096, 12), (4096, 16), (16, 1024), (17, 1024), (65, 1024), (200, 300), (32, 16384), (32, 18000)],
    )
    param_names = ("library", "op", "dtype", "shape")

    def setup(self, library: str, op: str, dtype: str, shape: tuple[int, int]) -> None:
        real = values(shape, dtype)
        self.call = bind(library, f"fft.{op}", real if op == "rfft" else real * 1j, shape[1])

    def time_transform(self, *parameters: Any) -> None:
        self.call()
