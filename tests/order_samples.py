"""Provide values, layouts and checks for the tests of the sorting, indexing, histogram and shape families."""

import numpy as np

import engine
from tests.checks import assert_same, python_frames
from tests.samples import BFLOAT16, BOOL, LAYOUTS, NUMBERS, edge_values, random_values

REAL = BOOL + NUMBERS


def with_edges(rng, dtype, shape):
    """Draw values, a third of them extremes, zeros of both signs, infinities and NaN, so that many are tied."""
    edges = edge_values(dtype)
    edges = edges.view(np.uint8) != 0 if dtype in BOOL else edges
    return np.where(rng.random(shape) < 0.3, rng.choice(edges, shape), random_values(rng, dtype, shape)).astype(dtype)


def for_numpy(array):
    """ml_dtypes does not sort NaN last, so NumPy is asked about the same values as float32."""
    return array.astype(np.float32) if array.dtype == BFLOAT16 else array


def layouts(array):
    """Yield the array in every layout, and then its first slice repeated by a zero stride."""
    yield from (layout(array) for layout in LAYOUTS.values())
    yield np.broadcast_to(array[:1], array.shape)


def patterns(rng, n):
    """Yield inputs that defeat simple pivots, samples and packed keys."""
    up = np.arange(n, dtype=float)
    yield rng.normal(size=n)
    yield from (up, up[::-1].copy(), np.minimum(up, n - up), np.ones(n), up % 2, up % 1024, np.where(up % 2, up, -up))
    yield np.where(rng.random(n) < 0.7, -np.nan, rng.normal(size=n))
    yield np.where(rng.random(n) < 0.8, rng.choice([0.0, -0.0], n), rng.normal(size=n))
    yield np.where(up == 7, -1e300, 1 + rng.integers(0, n, n) * 2.0**-52)  # only the last bits tell these apart


def on_threads(function, *args, **kwargs):
    for count in (1, 2, 3):
        with engine.threads(count):
            result = function(*args, **kwargs)
        yield result


def check(name, *args, **kwargs):
    got, want = getattr(engine, name)(*args, **kwargs), getattr(np, name)(*args, **kwargs)
    assert_same(got, want)
    assert type(got) is type(want)
    return got, want


def check_on_threads(name, *args, **kwargs):
    want = getattr(np, name)(*args, **kwargs)
    for got in on_threads(getattr(engine, name), *args, **kwargs):
        assert_same(got, want)


def check_planned(name, first, *others):
    """Check calls that share a plan against NumPy, and that those after the first enter no Python frame."""
    check(name, *first)
    for arguments in others:
        assert python_frames(getattr(engine, name), *arguments) == []
        check(name, *arguments)
