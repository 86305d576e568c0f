"""Reading and writing by advanced indices, against NumPy's own indexing."""

import numpy as np
import pytest

import engine
from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._ops.indexing import subscripts

DTYPES = ["?", "u1", "i2", "f4", "f8", ">f8", "c16", "M8[s]", "S3"]


def filled(rng, shape, dtype):
    return rng.integers(0, 2 if dtype == "?" else 120, shape).astype(dtype)


def scrambled(rng, array):
    """Return an equal array in a random layout."""
    if not array.ndim or rng.random() < 0.5:
        return array.copy()
    order, steps = rng.permutation(array.ndim), rng.choice([1, 1, -1, 2], array.ndim)
    room = np.zeros([array.shape[axis] * abs(steps[axis]) for axis in order], array.dtype).transpose(order.argsort())
    view = room[tuple(slice(None, None, step) for step in steps)]
    view[...] = array
    return view


def random_index(rng, shape):
    grid, parts, dim = tuple(rng.integers(1, 5, rng.integers(1, 4))), [], 0
    while dim < len(shape):
        n, kind = shape[dim], rng.integers(8)
        if kind < 2:
            own = [length if rng.random() < 0.7 else 1 for length in grid[rng.integers(len(grid)) :]]
            parts.append(scrambled(rng, rng.integers(-n, n, own).astype(rng.choice(["i8", "i8", "i1", ">i4"]))))
        elif kind == 2:
            covered = shape[dim : dim + rng.integers(1, 4)]
            parts.append(scrambled(rng, rng.random(covered) < rng.choice([0.2, 0.6, 1])))
            dim += len(covered) - 1
        elif kind == 3:
            parts.append(int(rng.integers(-n, n)))
        elif kind == 4:
            parts.append(None)
            continue
        elif kind == 5 and not any(part is ... for part in parts):
            parts.append(...)
            dim += rng.integers(len(shape) - dim + 1) - 1
        else:
            parts.append(slice(rng.choice([None, 1]), None, rng.choice([None, None, -1, 2])))
        dim += 1
    return tuple(parts)


def assert_reads(a, index, getitem=subscripts.getitem):
    found, expected = getitem(a, index), a[index]
    assert (found.dtype, found.shape, found.strides) == (expected.dtype, expected.shape, expected.strides)
    assert found.tobytes() == expected.tobytes()


def assert_writes(a, index, value, setitem=subscripts.setitem):
    expected = a.copy()
    expected[index] = value
    assert setitem(a, index, value) is None
    assert a.tobytes() == expected.tobytes()


@pytest.mark.parametrize("seed", range(4))
def test_random_subscripts_match_numpy_or_are_refused_unwritten(seed):
    rng, taken = np.random.default_rng(seed), 0
    for _ in range(600):
        dtype = rng.choice(DTYPES)
        a = scrambled(rng, filled(rng, rng.integers(1, 6, rng.integers(1, 5)), dtype))
        index = random_index(rng, a.shape)
        try:
            shape = a[index].shape
        except IndexError:
            with pytest.raises((NoKernel, IndexError)):
                subscripts.getitem(a, index)
            continue
        if 0 in shape or not any(isinstance(part, np.ndarray) for part in index):
            continue
        assert_reads(a, index)
        own = [n if rng.random() < 0.8 else 1 for n in shape[rng.integers(len(shape) + 1) * rng.integers(2) :]]
        before = a.copy()
        try:
            assert_writes(a, index, scrambled(rng, filled(rng, own, dtype)))
            taken += 1
        except NoKernel:
            assert a.tobytes() == before.tobytes()
    assert taken > 200


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8", "c16"])
@pytest.mark.parametrize("n", [63, 2049, 300_001])
def test_masks_of_every_density(dtype, n):
    rng = np.random.default_rng(n)
    a = filled(rng, n, dtype)
    for mask in [rng.random(n) < p for p in (0, 0.02, 0.5, 1)] + [np.arange(n) % 7000 < 4500]:
        mask = (mask * rng.integers(1, 256, n, np.uint8)).view(bool)
        assert_reads(a, mask, ops._getitem)
        assert_writes(a, mask, filled(rng, np.count_nonzero(mask), dtype), ops._setitem)
        assert_writes(a, mask, 7, ops._setitem)


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("shape", [(200_000,), (60_000, 3), (700, 300), (130, 2500), (40, 50, 90)])
def test_the_last_of_repeated_writes_wins(threads, shape):
    rng = np.random.default_rng(0)
    a, last = rng.random(shape), len(shape) - 1
    picks = [rng.integers(-n, n, n + 3) for n in shape]
    indices = [picks[0], (..., picks[last]), np.ix_(*picks), tuple(rng.integers(0, n, 50_000) for n in shape)]
    indices += [rng.random(shape[0]) < 0.5, (..., rng.random(shape[last]) < 0.5), a > 0.5]
    with engine.threads(threads):
        for index in indices:
            for view in (a, a[::-1]):
                assert_reads(view, index)
                assert_writes(view, index, rng.random(view[index].shape))
            assert_writes(a, index, rng.random(a[index].shape[-1]))


def test_values_and_indices_that_overlap_the_array_are_read_first():
    a = np.random.default_rng(0).permutation(5000)
    expected = a.copy()
    expected[a.copy()] = a[::-1].copy()
    ops._setitem(a, a, a[::-1])
    assert (a == expected).all()
    flags = a % 2 == 0
    ops._setitem(flags, flags, False)
    assert not flags.any()


@pytest.mark.parametrize("value", [2.7, True, np.float32(-3.5), np.array([1.5, 2.5, 9]), np.array([[300]], "i8")])
def test_values_are_cast_as_in_assignment(value):
    assert_writes(np.zeros(5, np.int8), np.array([4, 0, 2]), value, ops._setitem)


@pytest.mark.parametrize(
    ("index", "value"),
    [
        (np.array([0, 5]), 1),
        (np.array([0, -6]), 1),
        (np.array([0, np.iinfo(np.int64).min]), 1),
        (np.array([0.0]), 1),
        (np.array([0, 1]), 300),
        (np.array([0, 1]), [1, 300]),
        (np.array([0, 1]), 1j),
        (np.array([0, 1]), float("nan")),
        (np.array([0, 1]), np.ones(3)),
        (np.ones(4, bool), 1),
        (np.ones(5, bool), np.ones(4)),
        (np.ones(5, bool), np.ones(0)),
        (np.ones(5, bool), np.ones((1, 5))),
        ((np.array([0]), 0), 1),
        ((..., np.array([0]), ...), 1),
    ],
)
def test_what_numpy_refuses_writes_nothing(index, value):
    a = np.zeros(5, np.int8)
    errors = (TypeError, ValueError, IndexError, OverflowError)
    with pytest.raises(errors):
        a.copy()[index] = value
    with pytest.raises(errors):
        ops._setitem(a, index, value)
    assert not a.any()


def test_a_read_only_array_is_refused():
    with pytest.raises(NoKernel):
        ops._setitem(np.frombuffer(bytes(16)), np.array([0]), 1.0)
