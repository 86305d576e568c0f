"""Tabulate the inputs that each output takes along one axis, for every pool and resampler and their gradients."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from engine._core.planning import constant, empty
from engine._core.registry import ops

_CACHED_ROWS = 1 << 20  # of all tables together; one row is 8 to 32 bytes
_CUBIC, _ANTIALIASED_CUBIC = -0.75, -0.5  # the free parameter of Keys' kernel, as in OpenCV and in Pillow


class Taps:
    """Give output o the ascending inputs bases[o] + sources[t], with weights[t], for t in [begins[o], ends[o]).

    Windows share their `sources`, so a table is small however wide they are. A mean divides by divisors[o].
    `regular` is a stride and a range of outputs whose windows are alike, and that far apart.
    """

    def __init__(
        self, begins: Any, ends: Any, bases: Any, sources: Any, weights: Any = None, divisors: Any = None
    ) -> None:
        self.entries = np.empty((np.broadcast(begins, ends, bases).size, 3), np.intp)
        self.entries[:, 0], self.entries[:, 1], self.entries[:, 2] = begins, ends, bases
        constant(self.entries)
        self.sources = constant(np.ascontiguousarray(sources, np.intp))
        self.weights = constant(np.ones(len(sources)) if weights is None else np.ascontiguousarray(weights, float))
        self.divisors = None if divisors is None else constant(np.full(len(self.entries), divisors, float))
        self.widest = int((self.entries[:, 1] - self.entries[:, 0]).max())
        self.regular = (0, 0, 0)
        self._spans: dict[int, tuple[np.ndarray, int]] = {}

    @property
    def arrays(self) -> tuple[Any, ...]:
        return self.entries, self.sources, self.weights, self.divisors

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each output's first input and one past its last; an output without inputs has them crossed."""
        begins, ends, bases = self.entries.T
        padded, idle = np.append(self.sources, 0), begins >= ends
        return np.where(idle, 2**62, bases + padded[begins]), np.where(idle, 0, bases + padded[ends - 1] + 1)

    def spans(self, tile: int) -> tuple[np.ndarray, int]:
        """Return the range of inputs of each tile of outputs, and the longest of them."""
        if tile not in self._spans:
            (lows, highs), starts = self.bounds(), np.arange(0, len(self.entries), tile)
            highs = np.maximum.reduceat(highs, starts)
            lows = np.minimum(np.minimum.reduceat(lows, starts), highs)
            self._spans[tile] = constant(np.stack([lows, highs], axis=-1)), int((highs - lows).max())
        return self._spans[tile]

    def transposed(self, size: int) -> Taps:
        """Return the table of the gradient. It gathers too, so no two threads ever add to one element."""
        inputs = np.arange(size)
        if self.divisors is not None:  # windows without gaps, in ascending order
            lows, highs = self.bounds()
            begins, ends = np.searchsorted(highs, inputs, "right"), np.searchsorted(lows, inputs, "right")
            return Taps(begins, ends, 0, np.arange(len(lows)), 1 / self.divisors)
        order = np.argsort(self.sources, kind="stable")
        outputs = np.repeat(np.arange(len(self.entries)), self.entries[:, 1] - self.entries[:, 0])
        counts = np.bincount(self.sources, minlength=size)
        return Taps(counts.cumsum() - counts, counts.cumsum(), 0, outputs[order], self.weights[order])


class Axis(NamedTuple):
    """Describe a table from `size` inputs to `length` outputs. A meta call never builds it."""

    build: Callable[..., Taps]
    size: int
    length: int
    options: tuple[Any, ...] = ()


_cache: dict[tuple[Axis, bool], Taps] = {}


def table(axis: Axis, backward: bool = False) -> Taps:
    taps = _cache.get((axis, backward))
    if taps is None:
        taps = axis.build(axis.size, axis.length, *axis.options)
        taps = _cache[axis, backward] = taps.transposed(axis.size) if backward else taps
        if sum(len(each.entries) + len(each.sources) + 256 for each in list(_cache.values())) > _CACHED_ROWS:
            _cache.clear()
    return taps


def sliding(size: int, length: int, kernel: int, stride: int, padding: int, dilation: int, divisor: Any) -> Taps:
    """Tabulate a sliding window. A mean's `divisor` is a number, or counts the "padded" or the "inside" elements."""
    starts = np.arange(length) * stride - padding
    skipped = np.maximum(-(starts // dilation), 0)
    counts = np.minimum(-((starts - size) // dilation), kernel) - skipped
    if isinstance(divisor, str):
        divisor = counts if divisor == "inside" else np.minimum(kernel, size + padding - starts)
    taps = Taps(0, counts, starts + skipped * dilation, np.arange(counts.max()) * dilation, None, divisor)
    if len(whole := np.flatnonzero(counts == kernel)):
        taps.regular = (stride, int(whole[0]), int(whole[-1]) + 1)
    return taps


def adaptive(size: int, length: int) -> Taps:
    if not size % length:
        return sliding(size, length, size // length, size // length, 0, 1, "inside")
    edges = np.arange(length + 1) * size
    starts = edges[:-1] // length
    counts = -(-edges[1:] // length) - starts
    return Taps(0, counts, starts, np.arange(counts.max()), None, counts)


def fractional(size: int, length: int, kernel: int, samples: np.ndarray) -> Taps:
    """Make a table per row of samples at each call, end to end. Arithmetic in their dtype rounds where ATen does."""
    step = samples.dtype.type(size - kernel) / samples.dtype.type(max(length - 1, 1))
    starts = (ops.add(samples, np.arange(length, dtype=samples.dtype)) * step).astype(np.intp)
    entries, taps = empty((*starts.shape, 3), starts.dtype), Taps(0, kernel, 0, np.arange(kernel))
    entries[...] = np.array([0, kernel, size - kernel])
    ops.minimum(starts[:, :-1] - starts[:, :1], size - kernel, out=entries[:, :-1, 2])
    taps.entries = entries.reshape(-1, 3)
    return taps


def listed(sources: np.ndarray, weights: Any, size: int) -> Taps:
    """Tabulate a row of taps per output. Those past an edge repeat it; zero weights go, lest an infinity give NaN."""
    weights = np.broadcast_to(weights, sources.shape)
    used = weights != 0
    ends = used.sum(axis=1).cumsum()
    return Taps(ends - used.sum(axis=1), ends, 0, sources[used].clip(0, size - 1), weights[used])


def nearest(size: int, length: int, scale: Any, centred: bool) -> Taps:
    """Tabulate the pixel under each output's start or centre. `scale` is a Fraction; a tie goes to the later pixel."""
    scale = Fraction(size, length) if not centred and length in (size, 2 * size) else scale
    wide: Any = np.intp if 2 * max(length * scale.numerator, scale.denominator) < 2**63 else object
    places = np.arange(int(centred), 2 * length, 2).astype(wide) * scale.numerator // (2 * scale.denominator)
    return listed(np.minimum(places, size - 1).astype(np.intp)[:, None], 1.0, size)


def _filter(distances: np.ndarray, radius: int, a: float) -> np.ndarray:
    """Evaluate the triangle for radius 1, Keys' cubic for 2, and Lanczos's windowed sinc for 3."""
    x = np.abs(distances)
    if radius == 1:
        return np.maximum(1 - x, 0)
    if radius == 3:
        return np.where(x < 3, np.sinc(x) * np.sinc(x / 3), 0)
    return np.where(x < 1, ((a + 2) * x - (a + 3)) * x * x + 1, np.where(x < 2, (((x - 5) * x + 8) * x - 4) * a, 0))


def interpolating(size: int, length: int, scale: float, radius: int, align_corners: bool) -> Taps:
    places = np.arange(length) * scale if align_corners else (np.arange(length) + 0.5) * scale - 0.5
    if radius == 1:
        places = np.arange(length, dtype=float) if length == size else places.clip(0, size - 1)
    places = np.minimum(places, size + 1)
    sources = np.floor(places).astype(np.intp)[:, None] + np.arange(1 - radius, 1 + radius)
    return listed(sources, _filter(sources - places[:, None], radius, _CUBIC), size)


def antialiased(size: int, length: int, scale: float, radius: int, align_corners: bool) -> Taps:
    """Tabulate a filter that widens with the reduction, stops at the edges, and is normalised."""
    if length == size:
        return nearest(size, length, 1.0, False)
    stretch, centres = max(scale, 1.0), (np.arange(length) + 0.5) * scale
    firsts = np.maximum(centres - radius * stretch + 0.5, 0).astype(np.intp)
    sources = firsts[:, None] + np.arange(min(int(2 * radius * stretch) + 2, size))
    weights = _filter((sources + 0.5 - centres[:, None]) / stretch, radius, _ANTIALIASED_CUBIC) * (sources < size)
    return listed(sources, weights / weights.sum(axis=1, keepdims=True), size)
