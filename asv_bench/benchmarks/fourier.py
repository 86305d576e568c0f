"""Fourier transforms beside the peers."""

from __future__ import annotations

from typing import Any

from .common import LIBRARIES, Timed, bind, values


class Transform(Timed):
    """Threads start between 100 and 128 rows of 256, at twice SMALLEST_CHUNK. The larger arrays have full CHUNKs."""

    params = (LIBRARIES, ["fft", "rfft", "fft2", "irfft2"], [(100, 256), (128, 256), (512, 4096), (1024, 1024)])
    param_names = ("library", "op", "shape")

    def setup(self, library: str, op: str, shape: tuple[int, int]) -> None:
        self.call = bind(library, f"fft.{op}", values(shape, "float32" if op == "rfft" else "complex128"))

    def time_transform(self, *parameters: Any) -> None:
        self.call()
