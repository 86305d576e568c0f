"""Test the ops that move data by index or by mask."""

import itertools

import numpy as np
import pytest

import engine
from engine._generated.indexing_parameters import COUNT_GRAIN, MASK_BLOCK
from engine._ops.shape.arrays import PASS_GRAIN
from tests.checks import assert_same
from tests.order_samples import check, check_on_threads, check_planned, layouts, on_threads
from tests.samples import ALL, INTEGERS, LAYOUTS, random_values

pytestmark = pytest.mark.per_target


@pytest.mark.parametrize("dtype", ALL, ids=str)
def test_moving_every_dtype_from_every_layout(rng, dtype):
    values = random_values(rng, dtype, (4, 5, 37))
    values[rng.random(values.shape) < 0.4] = 0
    for a in layouts(values):
        for axis in (None, 0, 1, -1):
            check("take", a, rng.integers(-4, 4, (2, 3)).T, axis)
        for axis in range(3):
            indices = rng.integers(0, 4, (4, 5, 37))
            check("take_along_axis", a, indices[:, :1] - 4, axis)
            check("take_along_axis", a[:1], indices if axis else indices * 0, axis)
            assert_same(engine.gather(a, axis, indices[:3, :2]), np.take_along_axis(a, indices, axis)[:3, :2])
            assert_same(engine.index_select(a, axis=axis, index=[3, 0]), a.take([3, 0], axis))
        for name in ("nonzero", "flatnonzero", "argwhere", "where"):
            check(name, a)
        assert_same(engine.aten.nonzero(a), np.argwhere(a))
        assert_same(engine.masked_select(a, values[0] != 0), a[:, values[0] != 0].ravel())


def test_take_modes_and_index_dtypes(rng):
    a, extremes = rng.normal(size=(7, 3)), np.array([-(2**63), 2**63 - 1])
    for dtype, layout in zip(itertools.cycle(INTEGERS), LAYOUTS.values()):
        indices = layout(rng.integers(-30 * (dtype.kind == "i"), 30, 50).astype(dtype))
        for mode in ("wrap", "clip"):
            check("take", a, indices, 0, mode=mode)
        check("take", a, indices % 3, 1)
    assert_same(engine.take(a, extremes, 0, mode="wrap"), a[extremes % 7])
    for arguments in [(a, 4), (a, 4, 0), (a, []), (a, [True]), (a[:0], [9], 1, None, "clip"), (3.0, 0, 0)]:
        check("take", *arguments)


@pytest.mark.parametrize("bad", [7, -8, 2**63 - 1, -(2**63)])
def test_a_bad_index_is_refused_before_anything_is_written(bad):
    a, indices, out = np.zeros(7), np.zeros(3 * PASS_GRAIN, int), np.ones(3 * PASS_GRAIN)
    indices[-1] = bad
    for op, *rest in [(engine.take, indices), (engine.take_along_axis, indices), (engine.gather, 0, indices)]:
        for count in (2, len(out)):
            with pytest.raises(IndexError, match=f"{op.__name__}: index {bad} is out of bounds"):
                op(a, *rest[:-1], indices[-count:], out=out[-count:])
    assert (out == 1).all()


@pytest.mark.parametrize("columns", [2, 7, 8])
def test_short_rows_of_indices_are_taken_in_bands(rng, columns):
    for shape in [(columns, 9), (columns + 1, 9), (3, 65, 9), (5, 2, 9), (3, 7001, 9)]:
        a = rng.normal(size=shape)[..., ::-1, :]
        check_on_threads("take", a, rng.integers(-9, 9, columns), -1)
        check_on_threads("take", a.astype("f2"), rng.integers(-30, 30, columns), -1, mode="wrap")
        check_on_threads("take_along_axis", a, rng.integers(0, 9, (*shape[:-1], columns)), -1)
    check_on_threads("take", rng.normal(size=(200, 9, 3)), rng.integers(0, 9, columns), 1)


def test_large_moves_on_any_threads(rng):
    a = rng.normal(size=(301, 7, 113))
    for axis, n in enumerate(a.shape):
        check_on_threads("take", a, rng.integers(-n, n, 2 * n), axis)
        check_on_threads("take_along_axis", a, rng.integers(0, n, a.shape), axis)
    check_on_threads("take", a, rng.integers(0, a.size, 50_001))


@pytest.mark.parametrize("n", [0, 31, 33, 2049, MASK_BLOCK, (2 * COUNT_GRAIN + 1) * MASK_BLOCK + 3])
@pytest.mark.parametrize("density", [0, 0.001, 0.5, 1])
def test_masks_of_any_bytes_on_any_threads(rng, n, density):
    mask = rng.random(n) < density
    raw, values = (mask * rng.integers(1, 256, n, np.uint8)).view(bool), np.arange(n, dtype=np.int32)
    for indices, picked in zip(
        on_threads(engine.nonzero, raw), on_threads(engine.masked_select, values, raw), strict=True
    ):
        assert_same((*indices, picked), (np.flatnonzero(mask), values[mask]))
    check("argwhere", mask[: n // 15 * 15].reshape(n // 15, 3, 1, 5))


def test_take_along_dim(rng):
    a, indices = rng.random((3, 4)), rng.integers(0, 3, (3, 2))
    for got in (engine.take_along_dim(a, indices, 1), engine.take_along_dim(a, indices, axis=1)):
        assert_same(got, np.take_along_axis(a, indices, 1))
    assert_same(engine.aten.take_along_dim(a.T, indices), a.T.ravel()[indices.ravel()])


def test_a_plan_serves_other_values(rng):
    a, indices = rng.integers(0, 2, (2, 4, 5)) * rng.random((2, 4, 5)), rng.integers(-4, 4, (2, 4, 3), np.int32)
    check_planned("take", *[(x.T, picks) for x, picks in zip(a, indices, strict=True)])
    check_planned("take", (a[0], 1, 1), (a[1], -2, 1))
    check_planned("take_along_axis", *[(x, picks, 1) for x, picks in zip(a, indices, strict=True)])
    for name in ("nonzero", "flatnonzero", "argwhere"):
        check_planned(name, (a[0].T,), (a[1].T,))
        check_planned(name, (a[0] > 0,), (a[1] > 0,))
    with pytest.raises(IndexError, match="take: index 5 is out of bounds"):
        engine.take(a[0], 5, 1)
