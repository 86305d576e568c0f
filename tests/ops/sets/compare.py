"""Hold a call to NumPy's, in values, types, dtypes and strides."""

import numpy as np

import engine
from engine._dispatch import fallback
from tests.checks import assert_same


def _flat(result):
    return [each for part in result for each in _flat(part)] if isinstance(result, tuple | list) else [result]


def _layout(x):
    return (
        type(x),
        x.dtype,
        [stride for stride, length in zip(x.strides, x.shape, strict=True) if length > 1 and x.size],
    )


def assert_like_numpy(name, *args, is_native=True, agree=assert_same, **kwargs):
    """Check a call as it is planned and as it is repeated, and whether the fallback takes it."""
    want, before = getattr(np, name)(*args, **kwargs), fallback.counts()
    for _ in range(2):
        got = getattr(engine, name)(*args, **kwargs)
        assert type(got) is type(want)
        assert [*map(_layout, _flat(got))] == [*map(_layout, _flat(want))]
        agree(tuple(_flat(got)), tuple(_flat(want)))
    assert (fallback.counts() == before) == is_native


def equal_values(got, want):
    """Compare results of any dtype, and leave the sign of a zero open, as NumPy's unstable sorts do."""
    for ours, theirs in zip(got, want, strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)


def repeating(rng, size, dtype, distinct):
    """Return values drawn from so many, which include the ends of the dtype's range, and NaN and zeros for floats."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(size) < 0.5
    if dtype.kind == "f":
        pool = np.array([np.nan, -0.0, 0.0, np.inf, -np.inf, *rng.normal(size=distinct)], dtype)
    else:
        info = np.iinfo(dtype)
        pool = rng.integers(info.min, info.max, distinct + 3, dtype.newbyteorder("=")).astype(dtype)
        pool[:3] = info.min, info.max, 0
    return rng.choice(pool, size)
