"""Describe one step of a transform."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

TO_REAL, FROM_REAL = ("irfft", "hfft"), ("rfft", "ihfft")


class Step(NamedTuple):
    """Describe the transform of every line along one axis."""

    function: str  # of scipy.fft, which takes the next three
    length: int
    axis: int
    norm: str | None
    reads: int  # the entries of a line of the source, which is cut to as many or filled up with zeros
    source_dtype: np.dtype[Any]  # that the source is cast to
    target_dtype: np.dtype[Any]

    @property
    def is_forward(self) -> bool:
        return self.function[0] != "i"

    @property
    def normalization(self) -> int:
        """Return how many times the result is divided by the square root of the length."""
        return 1 if self.norm == "ortho" else 2 * (self.is_forward == (self.norm == "forward"))


def other_axes(array: np.ndarray, axis: int) -> list[int]:
    """Return the axes other than `axis`, from the outermost in memory on."""
    return sorted([other for other in range(array.ndim) if other != axis], key=lambda other: -abs(array.strides[other]))
