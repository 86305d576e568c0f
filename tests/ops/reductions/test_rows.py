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


@pytest.mark.parametrize("shape", [(5, 33), (5, 127), (5, 128), (5, 129), (3, 40_000), (130, 70)])
def test_a_search_of_bools_takes_every_true_byte_as_equal(shape, rng):
    for share in (0, 2 / shape[1], 0.5, 1 - 2 / shape[1], 1):
        raw = rng.integers(1, 256, shape, "u1") * (rng.random(shape) < share)
        for layout, axis in itertools.product((raw, raw.T, raw[::-1, ::2]), (None, 0, 1)):
            assert_same(engine.argmax(layout.view(bool), axis), np.argmax(layout != 0, axis))
            assert_same(engine.argmin(layout.view(bool), axis), np.argmin(layout != 0, axis))


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2"])
def test_every_count_of_rows_in_strips_across(dtype, rng):
    for rows, columns in [*itertools.product(range(1, 42), [40]), (33, 1024), (33, 1025), (65, 2048), (65, 2049)]:
        a = whole(rng, (rows, columns), dtype)
        assert_same(engine.sum(a, 0, dtype), np.sum(a, 0, dtype))
        assert_same(engine.max(a, 0), np.max(a, 0))


@pytest.mark.parametrize("length", [50, 4096, 4097, 8192, 8193])
def test_segments_of_a_row_that_needs_a_buffer(length, rng):
    starts = rng.integers(0, length, 131)
    for dtype, op in itertools.product(["f4", ">f8", "i2"], ["add", "maximum", "bitwise_xor"]):
        if dtype == "i2" or op != "bitwise_xor":
            row = whole(rng, (2 * length,), dtype)[::-2]
            assert_same(getattr(engine, op).reduceat(row, starts), getattr(np, op).reduceat(row, starts))


def test_running_sums_along_rows_have_the_bits_of_those_across(rng):
    a = rng.standard_normal((9, 5000)) * 10.0 ** rng.integers(-9, 9, (9, 5000))
    a[0, 7], a[1, 7], a[2] = np.inf, np.nan, -0.0
    assert_same(engine.cumsum(a, 1), engine.cumsum(a.T.copy(), 0).T.copy())


@pytest.mark.parametrize("shape", [(5, 33), (5, 127), (5, 128), (5, 129), (3, 40_000), (130, 70), (900, 1200)])
def test_any_and_all_find_one_deciding_byte_anywhere_in_a_row(shape, rng):
    raw = np.zeros(shape, "u1")
    raw[np.arange(1, shape[0]), rng.integers(0, shape[1], shape[0] - 1)] = rng.integers(1, 256, shape[0] - 1)
    raw[-1] = np.arange(shape[1]) == shape[1] - 1
    for values, axis in itertools.product((raw, (raw == 0) * np.uint8(6)), (None, 0, 1)):
        for layout in (values, values[:1], values[::-1, ::2], np.stack([values, values[::-1]], 1)):
            assert_same(engine.any(layout.view(bool), axis), np.any(layout != 0, axis))
            assert_same(engine.all(layout.view(bool), axis), np.all(layout != 0, axis))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("extra", [-1, 0, 77])
def test_rows_that_outgrow_a_strip_or_the_cache(dtype, extra):
    for length in (2**14, 2**15, 2**24 // np.dtype(dtype).itemsize, 2**25 // np.dtype(dtype).itemsize):
        a = np.resize(np.array([1, -2, 0, 2, -1, 1, 0], dtype), length + extra)
        a[-1] = 9
        assert (engine.sum(a), engine.max(a), engine.argmax(a)) == (a.sum(dtype="i8"), 9, len(a) - 1)
        assert engine.sum(a[: len(a) // 8 * 8].reshape(8, -1), 1).tolist() == [
            row.sum(dtype="i8") for row in a[: len(a) // 8 * 8].reshape(8, -1)
        ]
