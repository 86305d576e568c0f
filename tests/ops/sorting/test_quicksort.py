"""The quicksort and its networks, the radix pass, and the sharing of long partitions and topk."""

import numpy as np
import pytest

import engine
from engine._ops.sorting import selection, sorting
from engine._ops.sorting.pieces import LONG_PARTITION, LONG_ROW
from engine._ops.sorting.rows import for_rows
from tests.checks import assert_same, python_frames
from tests.ops.sorting.test_sorting import check_partitions, stable_order
from tests.order_samples import on_threads, patterns, with_edges
from tests.samples import BFLOAT16

pytestmark = pytest.mark.per_target
WIDE = ["i4", "u4", "f4", "i8", "u8", "f8"]


def bits(a):
    return a.view(f"u{a.itemsize}")


def random_bits(rng, dtype, shape):
    return rng.integers(0, 256, (*shape[:-1], shape[-1] * int(dtype[1])), np.uint8).view(dtype)


def median_of_three_killer(n):
    """Return Musser's permutation of an even number of elements."""
    first = np.arange(1, n // 2 + 1)
    return np.r_[np.where(first % 2, first, n // 2 + first - 1), 2 * first]


def sample_killer(rng, n):
    """Return a permutation with its least elements wherever a sample of 9, 16 or 64 of the row is taken."""
    places = [np.arange(9) * (n // 9) + n // 18]
    for size in (16, 64):
        numbers, step = np.arange(size), n // size
        places.append(numbers * step + ((numbers * 2654435769 % 2**32 >> 16) * step >> 16))
    weights = rng.random(n)
    weights[np.concatenate(places)] -= 1
    return weights.argsort().argsort()


def hostile(rng, n):
    yield from patterns(rng, n)
    yield from (median_of_three_killer(n), sample_killer(rng, n), -sample_killer(rng, n))
    yield rng.choice([-np.inf, -1.0, 5e-324, np.inf, np.nan], n)
    yield np.ldexp(1.0, rng.geometric(0.5, n))


@pytest.mark.parametrize("dtype", WIDE)
def test_every_length_up_to_two_networks(rng, dtype):
    a = random_bits(rng, dtype, (2, 520))
    a[1] = with_edges(rng, np.dtype(dtype), 520)
    for n in range(1, 520):
        rows = a[:, :n]
        assert_same(bits(engine.sort(rows)), bits(np.sort(rows, stable=True)))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("n", [9, 3000, LONG_ROW + 1])
def test_nans_and_zeros_keep_their_bits_and_order(rng, dtype, n):
    a = random_bits(rng, dtype, (n,))
    bits(a)[::3] |= bits(np.array(np.nan, dtype))
    a[1::5] = rng.choice([0.0, -0.0], len(a[1::5]))
    want = bits(np.sort(a, stable=True))
    for got in on_threads(engine.sort, a):
        assert_same(bits(got), want)
    assert_same(np.sort(bits(engine.partition(a, n // 2))), np.sort(want))


@pytest.mark.parametrize("n", [300, 1022, 1024, 4094, 4096, 20_000])
def test_hostile_rows(rng, n):
    for a in hostile(rng, n):
        with np.errstate(over="ignore"):
            rows = a, a.astype("f4")
        for row in rows:
            assert_same(engine.sort(row), np.sort(row, stable=True))
            for kth in (0, n // 2, n - 3, [2, 5], [0, n // 3, n // 3 + 1, -1], range(0, n, n // 20)):
                check_partitions(row, kth, 0)


@pytest.mark.parametrize("dtype", WIDE)
def test_narrow_ranges_at_each_end_of_a_dtype(rng, dtype):
    """A range of up to 1,024 values is counted, if each comes 16 times on average."""
    top = 1 << 8 * int(dtype[1])
    for width, n in ((2, 300), (256, 4096), (257, 4096), (1024, 17_000), (1025, 17_000)):
        offsets = np.r_[0, width - 1, rng.integers(0, width, n - 2) ** 2 // width].astype(f"u{dtype[1]}")
        for first in (0, top // 2 - width, top // 2, top - width):
            a = (offsets + first).view(dtype)
            assert_same(bits(engine.sort(a)), bits(np.sort(a, stable=True)))


@pytest.mark.parametrize("patience", [0, 1])
def test_halving_the_range_when_samples_mislead(rng, patience):
    n, ranks = 5000, np.array([3, 2500])
    for a in [*hostile(rng, n), *(random_bits(rng, dtype, (n,)) for dtype in WIDE)]:
        out, want = np.empty_like(a), np.sort(a, stable=True)
        for_rows("sort", "sort_row", (out[None], a[None]), a.dtype, patience=patience)
        assert_same(out, want)
        for_rows("partition", "partition_row", (out[None], a[None], ranks), a.dtype, patience=patience)
        assert_same(out[ranks], want[ranks], zero_signs=False)


@pytest.mark.parametrize("width", [2, 2**sorting.WHOLE_KEY_BITS, 2**sorting.WHOLE_KEY_BITS + 1, 2**30, 2**64])
def test_radix_argsort(rng, width):
    a = rng.integers(0, width, LONG_ROW + 5, np.uint64)
    a[:2], a[100::2] = (0, width - 1), a[99:-1:2] ^ (a[100::2] & 1) * (width > 2**20)  # neighbours and ties
    for keys in (a, (a - np.uint64(width // 2)).view("i8")):
        want = stable_order(keys)
        for got in on_threads(engine.argsort, keys):
            assert_same(got, want)
    assert_same(engine.aten.sort(a, 0, True).indices, stable_order(a, descending=True))


def test_sifted_topk_of_hostile_rows(rng):
    n, k = 2 * selection.TOPK_PIECE, 3000
    sampled = np.arange(n) % (n // selection.TOPK_SAMPLE | 1) == 0
    holes = np.where(rng.random(n) < 0.005, np.nan, rng.random(n))
    for a in (rng.random(n) + sampled, np.ones(n), holes, np.where(np.isnan(holes), 1, np.nan)):
        for largest in (False, True):
            assert_same(engine.topk(a, k, 0, largest).indices, stable_order(a, 0, largest)[:k])


def check_long_partition(a, kth):
    got, *others = on_threads(engine.partition, a, kth)
    for other in others:
        assert other.tobytes() == got.tobytes()
    want, cuts = np.sort(a), np.unique(np.add.outer(np.atleast_1d(kth), [0, 1]))
    assert np.array_equal(np.concatenate([np.sort(part) for part in np.split(got, cuts)]), want, equal_nan=True)


def test_long_partitions_do_not_depend_on_threads(rng):
    n = LONG_PARTITION + 7
    ranks = [5, n // 2, n - 1, [1, n // 3, n - 9]]
    for number, a in enumerate(patterns(rng, n)):
        check_long_partition(a if number in (0, 10) else a.astype("f4"), ranks[number % 4])
    check_long_partition(rng.integers(0, 2**32, LONG_PARTITION - 1, "u4"), 9)
    check_long_partition(rng.random(2 * n).astype(">f4")[::-2], range(0, n, 999))
    check_long_partition(rng.random(n).astype("f2"), n // 5)


@pytest.mark.parametrize("dtype", ["f4", ">i8", "?", BFLOAT16], ids=str)
@pytest.mark.parametrize("n", [2 * selection.TOPK_PIECE - 1, 3 * selection.TOPK_PIECE + 2])
def test_long_topk_keeps_the_earliest_ties(rng, dtype, n):
    a = rng.integers(0, 50_000, 2 * n).astype(dtype)[::2]
    a[-1] = 60_000
    for largest in (False, True):
        order = stable_order(a, 0, largest)
        for k in (0, 1, 40, selection.MAX_PIECE_PICKS, selection.MAX_PIECE_PICKS + 1, n - 1):
            with engine.threads(1 + k % 3):
                values, indices = engine.topk(a[:, None], k, 0, largest)
            assert_same(indices[:, 0], order[:k])
            assert np.array_equal(values[:, 0], a[order[:k]])
    engine.topk(a, 9)
    assert python_frames(engine.topk, a, 9) == []
