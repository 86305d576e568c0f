"""Fourier transforms beside the peers."""

from __future__ import annotations

from typing import Any

from .common import LIBRARIES, Timed, bind, values


class Transform(Timed):
    """Threads start between 100 and 128 rows of 256, at twice MIN_CHUNK. The larger arrays have full CHUNKs."""

    params = (
        LIBRARIES,
        ["fft", "rfft", "fft2", "irfft2"],
        [(1, 64), (100, 256), (128, 256), (512, 4096), (1024, 1024)],
    )
    param_names = ("library", "op", "shape")

    def setup(self, library: str, op: str, shape: tuple[int, int]) -> None:
        self.call = bind(library, f"fft.{op}", values(shape, "float32" if op == "rfft" else "complex128"))

    def time_transform(self, *parameters: Any) -> None:
        self.call()


class Columns(Timed):
    """Rows of 1024 are whole pages long and those of 1000 are not. CROWDED_LENGTHS run from 32 to 4096."""

    params = (LIBRARIES, [31, 32, 1024, 4096, 4097], [1000, 1024])
    param_names = ("library", "rows", "columns")

    def setup(self, library: str, rows: int, columns: int) -> None:
        self.call = bind(library, "fft.fft", values((rows, columns), "complex128"), None, 0)

    def time_transform(self, *parameters: Any) -> None:
        self.call()
