"""Run a step on the engine's own kernel, which has a line in each vector lane.

The thresholds are measured by asv_bench/benchmarks/fourier.py.
"""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from engine._core import planning
from engine._dispatch import launch
from engine._generated.fft_parameters import (
    COMPLEX_TO_COMPLEX,
    COMPLEX_TO_REAL,
    REAL_TO_COMPLEX,
    TILE_POINTS,
    Transform,
)
from engine._ops.fft.steps import TO_REAL, Step, other_axes

LENGTHS = range(16, (1 << 14) + 1)  # a thread's scratch space is 2 MiB at most
MIN_GROUPS = 4  # full ones, beside a group that leaves lanes empty
MIN_POINT_BYTES = 64  # with narrower registers, SciPy's transform is as wide as this one
GRAIN = 1 << 14  # elements, the least that a thread transforms

_CASTABLE = "?bBhHiIlLqQefdFD"  # the dtypes that the kernel reads
_PI = np.longdouble("3.14159265358979323846264338327950288")


def _radices(points: int) -> list[int] | None:
    """Return the radix of each stage, or None if `points` has a prime factor above 5.

    The fours come last, since the last stage needs no roots and so saves most where it is long.
    """
    found = []
    for radix in (4, 2, 3, 5):
        while points % radix == 0:
            found.append(radix)
            points //= radix
    return found[::-1] if points == 1 else None


@functools.lru_cache(32)
def _roots(length: int, dtype: np.dtype[Any]) -> np.ndarray:
    """Return exp(-2 pi i k / length) for each k. Whole quarter turns are taken out of the angle, and so are exact."""
    quarters, rest = np.divmod(4 * np.arange(length) + length // 2, length)
    angles = (rest - length // 2) * _PI / (2 * length)
    turns = np.array([1, -1j, -1, 1j])[quarters % 4]
    return planning.constant(((np.cos(angles) - 1j * np.sin(angles)) * turns).astype(dtype))


@functools.lru_cache(32)
def _positions(domains: int, length: int, radices: tuple[int, ...], is_forward: bool, count: int) -> np.ndarray:
    """Return where the kernel finds each of the `count` points of a result."""
    points = math.prod(radices)
    positions = np.append(np.arange(points).reshape(radices).T, points).astype(np.int32)
    k = np.arange(count)
    if domains == REAL_TO_COMPLEX:
        k = np.minimum(k, length - k)
    elif domains == COMPLEX_TO_COMPLEX and not is_forward:
        k = -k % length
    return planning.constant(positions[k])


def _point_bytes() -> int:
    return int(launch.kernel("transforms", "point_bytes"))


def _domains(step: Step) -> int:
    if step.function in TO_REAL:
        return COMPLEX_TO_REAL
    return COMPLEX_TO_COMPLEX if step.source_dtype.kind == "c" else REAL_TO_COMPLEX


def _spectral_dtype(step: Step) -> np.dtype[Any]:
    return step.source_dtype if step.function in TO_REAL else step.target_dtype


def suits(step: Step, target: np.ndarray, source: np.ndarray) -> bool:
    """Return whether the kernel takes this step. It does where it is about 1.5 times as fast as SciPy, or faster."""
    if step.length not in LENGTHS or _radices(step.length) is None or source.dtype.char not in _CASTABLE:
        return False
    if (step.length % 2 and _domains(step) != COMPLEX_TO_COMPLEX) or _point_bytes() < MIN_POINT_BYTES:
        return False
    groups, rest = divmod(target.size // target.shape[step.axis], _point_bytes() // _spectral_dtype(step).itemsize)
    return not rest or groups >= MIN_GROUPS


def run(step: Step, target: np.ndarray, source: np.ndarray) -> None:
    """Run a step that suits the kernel, from `source`, which may be `target` itself."""
    length, axis, domains, spectral = step.length, step.axis, _domains(step), _spectral_dtype(step)
    points = length if domains == COMPLEX_TO_COMPLEX else length // 2
    radices = tuple(_radices(points) or ())
    count = points if domains == COMPLEX_TO_REAL else target.shape[axis]
    # Lines that are not contiguous are read best in groups of neighbours, so their array orders the lines.
    order = (*other_axes(source if target.strides[axis] == target.itemsize else target, axis), axis)
    arrays = (
        target.transpose(order), source.transpose(order), _roots(length, spectral),
        _positions(domains, length, radices, step.is_forward, count),
    )  # fmt: skip
    lines, lanes = target.size // target.shape[axis], _point_bytes() // spectral.itemsize
    scale = length ** (-step.normalization / 2)
    how = Transform(domains, points, step.reads, lines, not step.is_forward, scale, radices)
    kernel, scratch = launch.kernel("transforms", "transform"), (2 * TILE_POINTS + points + 1) * _point_bytes()
    launch.run(step.function, kernel, -(-lines // lanes), GRAIN // (lanes * length), arrays, how, scratch=scratch)
