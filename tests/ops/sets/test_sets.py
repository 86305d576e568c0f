"""The set ops against NumPy's, on both sides of each choice of method."""

import itertools
import threading

import numpy as np
import pytest

import engine
from engine._ops.sets import hashing
from engine._ops.sets.distinct import MIN_HASHED, MIN_HASHED_INTEGERS
from tests.checks import assert_same
from tests.ops.sets.compare import assert_like_numpy, equal_values, repeating
from tests.samples import BFLOAT16, LAYOUTS

DTYPES = ["?", "i1", "u2", "i4", "i8", "u8", "f2", "f4", "f8", ">i4", ">f8"]
EVERYTHING = (True, True, True)
PAIRED = ["union1d", "intersect1d", "setdiff1d", "setxor1d"]


def is_hashed(x):
    return hashing.find_distinct("unique", x, hashing.Wanted(), True) is not None


@pytest.mark.per_target
@pytest.mark.parametrize("dtype", DTYPES)
def test_unique_gives_each_combination_of_results(dtype, rng):
    for size, distinct in [(0, 1), (1, 1), (1500, 90), (MIN_HASHED_INTEGERS, 40), (MIN_HASHED, 300)]:
        x = repeating(rng, size, dtype, distinct)
        for flags in itertools.product([False, True], repeat=3):
            assert_like_numpy("unique", x, *flags, agree=assert_same if flags[0] else equal_values)
        assert_like_numpy("unique", x, *EVERYTHING, equal_nan=False)
    assert is_hashed(x)


@pytest.mark.per_target
@pytest.mark.parametrize("threads", [1, 2, 5])
def test_unique_by_any_method_on_any_threads(threads, rng):
    n = 100_000
    rare, late = rng.integers(0, 50, n), rng.integers(0, 2000, n) + 2000 * (np.arange(n) // 25_000)
    rare[rng.integers(0, n, 600)] = rng.integers(0, 2**62, 600)  # the sample misses most of these, so tables grow
    cases = [(rare, True), (late, True), (repeating(rng, n, "f8", 5000), True), (rng.integers(0, n, n), False)]
    with engine.threads(threads):
        for x, hashed in cases:
            assert is_hashed(x) == hashed
            assert_like_numpy("unique", x, *EVERYTHING)


@pytest.mark.parametrize("threads", [1, 4])
def test_a_table_that_fills_up_leaves_the_call_to_the_sort(threads, rng, monkeypatch):
    monkeypatch.setattr(hashing, "_estimate_distinct", lambda op, x: 1)
    for x in (rng.permutation(80_000), np.arange(80_000) // 4):  # with 4 threads the second fills only when merged
        with engine.threads(threads):
            assert not is_hashed(x)
            assert_like_numpy("unique", x, *EVERYTHING)


def test_many_distinct_values_are_ordered_by_the_ops(rng, monkeypatch):
    monkeypatch.setattr(hashing, "FEW", 10)
    x = repeating(rng, 2 * MIN_HASHED, ">f4", 700)[::-2]
    assert_like_numpy("unique", x, agree=equal_values)
    assert_like_numpy("unique", x, *EVERYTHING)
    assert_like_numpy("intersect1d", x, x[:900], return_indices=True)
    assert_like_numpy("setxor1d", x, x[:900], agree=equal_values)


@pytest.mark.parametrize("size", [6, MIN_HASHED])
def test_the_first_of_equal_values_is_kept(size):
    for first in (0.0, -0.0):
        x = np.resize([first, np.nan, -first], size)
        assert_same(engine.unique(x), np.array([first, np.nan]))
        assert_same(engine.unique_counts(x).values[:2], np.array([first, np.nan]))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_unique_of_a_long_array_in_any_layout(layout, rng):
    x = LAYOUTS[layout](rng.integers(-99, 99, (MIN_HASHED // 100 + 1, 100)).astype("i2"))
    assert_like_numpy("unique", x)
    assert_like_numpy("unique", x, *EVERYTHING)


def test_the_array_api_forms(rng):
    for x in (rng.integers(0, 9, (4, 5)), np.array([2, np.nan, 2, 1]), np.float32(3), [], rng.integers(0, 9, 40_000)):
        for name in ("unique_all", "unique_counts", "unique_inverse"):
            assert_like_numpy(name, x)
        assert_same(engine.unique_values(x), np.sort(np.unique_values(x)))
    assert_same(engine.unique_values([np.nan, 1, np.nan]), np.array([1, np.nan, np.nan]))


@pytest.mark.parametrize("dtype", ["?", "i1", ">u8", "f4"])
def test_unique_slices(dtype, rng):
    for shape, axis in [((200, 3), 0), ((2, 200), 1), ((2, 90, 2), -2), ((2, 1, 70), 2), ((1, 4), 0), ((50, 1), 0)]:
        x = repeating(rng, shape, dtype, 0)
        assert_like_numpy("unique", x, *EVERYTHING, axis)
        assert_like_numpy("unique", np.asfortranarray(x), True, axis=axis)
    assert_like_numpy("unique", x[:, :0], *EVERYTHING, 0, is_native=False)


@pytest.mark.per_target
@pytest.mark.parametrize("dtype", DTYPES)
def test_isin_by_comparison_bitmap_and_hashing(dtype, rng):
    x = repeating(rng, (70, 300), dtype, 4000)
    narrow = rng.integers(0, 120, (70, 300)).astype(dtype)
    for count, invert in itertools.product([0, 1, 3, 4, 25, 3000], [False, True]):
        assert_like_numpy("isin", x, x.ravel()[:count], invert=invert)
        assert_like_numpy("isin", x.T, narrow.ravel()[:count], invert=invert)
        assert_like_numpy("isin", narrow, narrow.ravel()[:count], invert=invert)


@pytest.mark.per_target
def test_isin_at_the_limits_of_its_tables(rng):
    members = rng.integers(-(2**62), 2**62, 200_000)  # the table grows
    assert engine.isin(members, members).all() and not engine.isin(members ^ 2**62, members).any()
    for low, width in itertools.product([-(2**63), -5, 2**63 - 1200], range(1018, 1027)):  # the memory has 1024 bits
        x = np.array([low, low + width, low + width + 1, low + 7, 2**63 - 1, -(2**63)])
        assert_like_numpy("isin", x, x[[0, 1, 1, 1]])
    assert not engine.isin(np.full(9, np.nan), np.full(9, np.nan)).any()


def test_isin_compares_in_the_common_dtype():
    values = np.array([0, 1, -1, 255, 0.1, 2049, 2**24 + 1, 2**53 + 2])
    with np.errstate(all="ignore"):
        arrays = [values.astype(dtype) for dtype in ("?", "i1", "u1", "u4", "i8", "u8", "f2", "f4", "f8")]
    for a, b in itertools.product(arrays, repeat=2):
        is_mixed = np.uint64 in (a.dtype, b.dtype) and "i" in (a.dtype.kind, b.dtype.kind)
        assert_like_numpy("isin", a, b[1:], is_native=not is_mixed)
    assert_like_numpy("isin", 3, [3])
    assert_like_numpy("isin", [1, 2], 2, True, True, kind="sort")
    assert_like_numpy("isin", [1, 2], [2], kind="table", is_native=False)


@pytest.mark.parametrize("name", PAIRED)
def test_operations_on_two_sets(name, rng):
    for first, second in [("?", "?"), ("i1", "u1"), ("f4", "f8"), (">i4", ">i4"), ("i2", "f2"), ("u8", "u8")]:
        for sizes in [(0, 0), (0, 5), (5, 0), ((6, 7), 30), (MIN_HASHED, 900)]:
            a, b = repeating(rng, sizes[0], first, 40), repeating(rng, sizes[1], second, 40)
            assert_like_numpy(name, a, b, agree=equal_values)
            sets = [rng.permutation(np.unique(each)) for each in (a, b)]
            if name != "union1d":
                assert_like_numpy(name, *sets, True, agree=equal_values)
            if name == "intersect1d":
                assert_like_numpy(name, a, b, False, True)
                assert_like_numpy(name, *sets, True, True)
    assert_like_numpy(name, np.ones(2, "f4"), 3.0, is_native=False)


@pytest.mark.parametrize("name", ["unique", "unique_all", "isin", *PAIRED])
def test_other_dtypes_and_containers_give_numpy_s_results(name):
    pd, xr, da = (pytest.importorskip(each) for each in ("pandas", "xarray", "dask.array"))
    x = np.array([3, 1, 3, 2])
    plain = [x.astype(dtype) for dtype in ("U1", "O", "M8[D]", "c8", "g", "i4,f4", BFLOAT16)]
    labelled = [pd.Series(x), pd.Series(x, dtype="Int64"), pd.Series([*"abca"]), pd.Index(x), pd.Categorical(x)]
    labelled += [pd.DataFrame({"a": x, "b": x / 2}), xr.DataArray(x)]
    for value in (*plain, *labelled, np.ma.masked_equal(x, 1), x.view(np.recarray), range(3)):
        args = (value,) if name.startswith("unique") else (value, value[:2])
        got, want = getattr(engine, name)(*args), getattr(np, name)(*args)
        assert type(got) is type(want) and repr(got) == repr(want)
    if name in ("unique", "isin", "union1d"):
        args = [da.from_array(x, 2)] * (1 if name == "unique" else 2)
        assert_same(getattr(engine, name)(*args).compute(), getattr(np, name)(*args).compute())


def test_values_that_change_during_a_call_do_no_harm(rng):
    x, done = rng.integers(0, 99, 70_000), threading.Event()
    versions = [x.copy(), rng.integers(-(2**62), 2**62, len(x))]

    def scribble():
        while not done.is_set():
            for version in versions:
                x[...] = version

    writer = threading.Thread(target=scribble)
    writer.start()
    try:
        for _ in range(8):
            assert engine.isin(x, x).shape == engine.lexsort((x, x)).shape == x.shape
            assert engine.interp(x, x.view("f8"), x).shape == x.shape
            assert engine.histogram2d(x.view("f8"), x, 9, [(0, 1), (0, 99)])[0].sum() <= len(x)
            assert engine.unique_all(x).counts.sum() == len(x)
    finally:
        done.set()
        writer.join()
