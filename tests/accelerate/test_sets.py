"""Inside `accelerate`, the set ops give NumPy's answer also where its documentation leaves that open."""

import itertools

import numpy as np
import pytest

import engine
from tests.ops.sets.compare import repeating

FORMS = ["unique_values", "unique_counts", "unique_inverse", "unique_all"]
PAIRED = ["isin", "intersect1d", "setdiff1d", "setxor1d"]


def bytes_of(result):
    """Return the bytes of each array, with one NaN for all, since NumPy's sorts make up their own."""
    parts = result if isinstance(result, tuple) else [result]
    return [(np.where(x == x, x, np.nan) if x.dtype.kind == "f" else x).tobytes() for x in parts]


def assert_unchanged(name, *args, **kwargs):
    want = getattr(np, name)(*args, **kwargs)
    with engine.accelerate(0):
        assert bytes_of(getattr(np, name)(*args, **kwargs)) == bytes_of(want), (name, kwargs)


def samples(rng):
    """Yield integers, and floats with zeros of both signs, with NaN, with both and with neither."""
    for size, dtype in itertools.product((50, 3000), ("f2", "f4", "f8")):
        x = repeating(rng, size, dtype, 4)
        yield from (x, x + 0, x[x == x], x[x == x] + 0)
    yield repeating(rng, 3000, "i8", 200)


def test_order_zeros_and_nans_of_unique(rng):
    for x in samples(rng):
        for name in FORMS:
            assert_unchanged(name, x)
        for *flags, equal_nan in itertools.product([False, True], repeat=4):
            assert_unchanged("unique", x, *flags, equal_nan=equal_nan)
            assert_unchanged("unique", x[: len(x) // 2 * 2].reshape(-1, 2), *flags, 0, equal_nan=equal_nan)
        if np.lib.NumpyVersion(np.__version__) >= "2.3.0":
            assert_unchanged("unique", x, sorted=False)


def test_pairs_with_repeats_that_are_assumed_away(rng):
    for x in samples(rng):
        a, b = x[:-20], x[-20:][x[-20:] != x[0]]
        assert_unchanged("union1d", a, b)
        for name, assume_unique in itertools.product(PAIRED, [False, True]):
            assert_unchanged(name, a, b, assume_unique=assume_unique)
        assert_unchanged("intersect1d", a, b, True, True)


@pytest.mark.parametrize("name", ["unique", *FORMS[1:], "union1d", *PAIRED])
def test_ordinary_values_reach_the_engine(name, rng):
    operands = [rng.integers(0, 900, 70_000) / 7] * (1 if "unique" in name else 2)
    with engine.accelerate(), engine.profile() as report:
        getattr(np, name)(*operands)
    assert [row.ran_on for row in report.rows] == ["engine"]
