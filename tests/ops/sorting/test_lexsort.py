"""lexsort against NumPy's."""

import numpy as np
import pytest

import engine
from engine._ops.sorting.lexical import MAX_UNSTACKED_BITS, MIN_JOINED
from engine._ops.sorting.sorting import LONG_ROW
from tests.checks import python_frames
from tests.ops.sets.compare import assert_like_numpy, repeating

pytestmark = pytest.mark.per_target


@pytest.mark.parametrize("size", [0, 1, 2, 13, 3000, LONG_ROW - 1, LONG_ROW])
def test_keys_of_different_dtypes(size, rng):
    keys = [repeating(rng, size, *how) for how in [("f8", 9999), ("?", 2), (">i2", 2), ("u8", 30), ("f2", 3)]]
    assert_like_numpy("lexsort", keys)
    assert_like_numpy("lexsort", (keys[1][::-1], keys[0]))
    assert_like_numpy("lexsort", keys[2:3])


@pytest.mark.parametrize("threads", [1, 3])
def test_runs_of_any_length_in_a_long_row(threads, rng):
    n = LONG_ROW + 5
    with engine.threads(threads):
        for leading in (np.zeros(n), np.arange(n) == 9, np.arange(n) // 2, rng.permutation(n)):
            assert_like_numpy("lexsort", (rng.integers(0, 999, n), leading))
        for count in (1, 3):
            assert_like_numpy("lexsort", rng.integers(0, 40, (n, count)).T)


@pytest.mark.parametrize("size", [MIN_JOINED - 1, MIN_JOINED, 9000])
def test_narrow_keys_are_joined(size, rng):
    def key(dtype):
        ends = (0, 1) if dtype == "?" else (np.iinfo(dtype).min, 0, 1, np.iinfo(dtype).max)
        return rng.choice(np.array(ends).astype(dtype), size).astype(dtype)

    for dtypes in (
        ["u1"] * 2,
        ["i1"] * 9,
        [">i2"] * 5,
        ["?"] * 64,
        ["u2", "i1", "?", "i8", "i2", "u1", "i2", "u2", "i2"],
    ):
        assert_like_numpy("lexsort", [*map(key, dtypes)])
    for count in (1, MAX_UNSTACKED_BITS // 8, MAX_UNSTACKED_BITS // 8 + 1):
        stack = np.stack([key("i1") for _ in range(count)])
        assert_like_numpy("lexsort", stack)
        assert_like_numpy("lexsort", np.stack([stack, stack[:, ::-1]], -1), 0)


def test_a_list_of_keys_keeps_each_dtype():
    assert_like_numpy("lexsort", [np.array([0.5, 0.25, 0.75]), np.array([2**60 + 1, 2**60 + 2, 2**60])])


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_any_axis_of_a_stack_or_of_separate_keys(axis, rng):
    stack = rng.integers(0, 3, (4, 17, 20, 15)).astype("f4")
    for keys in (stack, np.asfortranarray(stack), tuple(stack[:, ::-2]), stack[:, :0], stack[:2, :2].tolist()):
        assert_like_numpy("lexsort", keys, axis)


def test_a_stack_has_a_plan():
    stack = np.eye(3)
    engine.lexsort(stack)
    assert not python_frames(engine.lexsort, stack)


def test_numpy_takes_other_keys():
    for keys in ([1, 2], np.arange(3), (np.array([*"bab"]), np.ones(3)), [np.array([2j, 1j])], [np.arange(3)] * 99):
        assert_like_numpy("lexsort", keys, is_native=False)
