"""Rows that are merged in groups, searched in pieces or folded in turn, on both sides of each threshold."""

import itertools

import numpy as np
import pytest

import engine
from engine._dispatch import fallback
from tests.checks import assert_same
from tests.twins import whole

pytestmark = pytest.mark.per_target


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16", "i1", "i4", "u8"])
def test_every_count_of_rows_and_of_segments(dtype, rng):
    for rows in (*range(1, 35), 65):
        a = whole(rng, (rows, 33 + rows), dtype)
        assert_same(engine.sum(a, 1, dtype), np.sum(a, 1, dtype))
        starts = rng.integers(0, a.size, rows)  # out of order, so that some segments have one element
        assert_same(
            engine.add.reduceat(a.ravel(), starts, dtype=dtype), np.add.reduceat(a.ravel(), starts, dtype=dtype)
        )


@pytest.mark.parametrize("dtype", ["f4", "f8", "u1", "i8"])
def test_a_search_finds_the_first_of_equals_in_any_piece_of_a_row(dtype):
    piece = 16384 // np.dtype(dtype).itemsize
    places = [0, piece - 1, piece, 2 * piece - 1, 2 * piece]
    pairs = [*itertools.combinations_with_replacement(places, 2)]
    for best in (1, np.nan) if dtype[0] == "f" else (1,):
        a = np.zeros((len(pairs), 2 * piece + 1), dtype)
        for row, pair in zip(a, pairs, strict=True):
            row[[*pair]] = best
        assert engine.argmax(a, 1).tolist() == [first for first, _ in pairs]


@pytest.mark.parametrize("dtype", ["i1", "u4", "i8", "f8"])
def test_few_long_folds_go_to_numpy(dtype, rng):
    for rows, length in itertools.product((1, 15, 16, 31, 32), (2, 255, 256)):
        a = whole(rng, (rows, length), dtype)
        for method, few in (("reduce", 32 * (dtype == "f8")), ("accumulate", 16)):
            before = fallback.counts()
            assert_same(getattr(engine.subtract, method)(a, 1), getattr(np.subtract, method)(a, 1))
            assert (fallback.counts() != before) == (rows < few and length >= 256)
        options = {"axis": 1, "keepdims": True, "initial": 5}
        assert_same(engine.subtract.reduce(a, **options), np.subtract.reduce(a, **options))
