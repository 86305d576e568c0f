"""Seeded samplers. Each takes a generator, a count and a dtype, and gives one array per argument."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

Sampler = Callable[[np.random.Generator, int, np.dtype[Any]], tuple[np.ndarray, ...]]


def uniform(low: float, high: float) -> Sampler:
    return lambda rng, n, dtype: (rng.uniform(low, high, n).astype(dtype),)


def binades(low: float = 0, high: float = np.inf, signed: bool = False) -> Sampler:
    """Every float from low to high is as likely as any other, subnormals included."""

    def sample(rng: np.random.Generator, n: int, dtype: np.dtype[Any]) -> tuple[np.ndarray, ...]:
        ends = np.array([low, min(high, float(np.finfo(dtype).max))], dtype).view(f"u{dtype.itemsize}")
        values = rng.integers(ends[0], ends[1], n, ends.dtype, endpoint=True).view(dtype)
        return (values * rng.choice(np.array([-1, 1], dtype), n) if signed else values,)

    return sample


def near(*centres: float) -> Sampler:
    """At every distance from the centres, from one ULP to a quarter of their size."""

    def sample(rng: np.random.Generator, n: int, dtype: np.dtype[Any]) -> tuple[np.ndarray, ...]:
        offsets = rng.choice([-1, 1], n) * 2 ** rng.uniform(-np.finfo(dtype).nmant - 1, -2, n)
        return ((rng.choice(centres, n) * (1 + offsets)).astype(dtype),)

    return sample


def by_dtype(for_float32: Sampler, for_float64: Sampler) -> Sampler:
    return lambda rng, n, dtype: (for_float32 if dtype == np.float32 else for_float64)(rng, n, dtype)


def together(*samplers: Sampler) -> Sampler:
    """One independent sampler per argument."""
    return lambda rng, n, dtype: tuple(sampler(rng, n, dtype)[0] for sampler in samplers)


def derived(sampler: Sampler, function: Callable[..., tuple[np.ndarray, ...]]) -> Sampler:
    """The arguments that `function` makes, in float64, from those of `sampler`."""

    def sample(rng: np.random.Generator, n: int, dtype: np.dtype[Any]) -> tuple[np.ndarray, ...]:
        return tuple(x.astype(dtype) for x in function(*(x.astype(float) for x in sampler(rng, n, dtype))))

    return sample
