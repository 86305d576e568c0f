"""Test joining, triangles, diagonals and slices."""

import itertools

import numpy as np
import pytest

import engine
from engine._ops.shape import joining
from engine._ops.shape.joining import SMALL_COPY
from tests.checks import assert_same, python_frames
from tests.order_samples import check, check_on_threads, check_planned, layouts
from tests.samples import ALL, LAYOUTS, random_values

pytestmark = pytest.mark.per_target


@pytest.mark.parametrize("dtype", ALL, ids=str)
def test_copying_every_dtype_from_every_layout(rng, dtype):
    values = random_values(rng, dtype, (4, 5, 37))
    for a in layouts(values):
        for axis in (None, 0, 1, -1):
            check("concatenate", [a, a[::-1], values], axis)
        for axis in range(3):
            assert_same(engine.narrow_copy(a, axis, -3, 2), a.take([-3, -2], axis))
        for name, k in itertools.product(("tril", "triu"), (-9, -1, 0, 2, 50)):
            check(name, a, k)
        for k in (-9, -1, 0, 2):
            check("diag", a[0], k)
            check("diag", a[0, :, 0], k)
            check("triu", a[0, 0], k)
            assert_same(engine.aten.diag(a[0], k), np.diag(a[0], k))


def test_large_copies_on_any_threads(rng):
    a = rng.normal(size=(301, 7, 113))
    for axis in range(4):
        check_on_threads("stack", [a, a], axis)
    check_on_threads("tril", a, 3)
    check_on_threads("triu", a.T, -3)
    check_on_threads("diag", a[:, 0, 0], -2)


@pytest.mark.parametrize("name", ["concatenate", "stack", "hstack", "vstack", "dstack", "column_stack"])
def test_joining_gives_numpy_s_dtype_and_layout(rng, name):
    for shape, order in itertools.product([(), (3,), (0,), (2, 3), (1, 3), (2, 3, 4), (2, 1, 3, 2)], "CF"):
        if shape or name != "concatenate":
            for dtypes in (["f4"] * 3, ["i1", "u1", "f2"], [">i4", ">i4"]):
                pieces = [np.array(rng.integers(0, 99, shape), dtype, order=order) for dtype in dtypes]
                got, want = check(name, pieces)
                assert (got.flags.c_contiguous, got.flags.f_contiguous) == (
                    want.flags.c_contiguous,
                    want.flags.f_contiguous,
                )
                assert_same(getattr(engine.aten, name.replace("concatenate", "cat"))(pieces), want)


def test_joining_casts_and_overlaps():
    a = np.arange(6)
    check("concatenate", ([1.5], [2**60 + 1]), dtype=int, casting="unsafe")
    check("concatenate", (np.float32([1]), 2.0), None)
    check("hstack", (1, [2, 3], a))
    assert engine.concatenate(([1.5], [2**60 + 1]), out=a[:2].copy(), casting="unsafe").tolist() == [1, 2**60 + 1]
    assert engine.concatenate((a[3:], a[:3]), out=a).tolist() == [3, 4, 5, 0, 1, 2]
    with pytest.raises(ValueError, match=r"concatenate: .* too large"):
        engine.concatenate([np.empty((2**62, 0), np.int8)] * 4)
    assert engine.aten.cat([np.empty(0), a[None]], 1).shape == (1, 6)


@pytest.mark.parametrize(
    ("name", "shape", "counts"),
    [("tile", (4, 6), 2**62), ("repeat", (4, 6), 2**62), ("repeat", 2**14, np.full(2**14, 2**50))],
)
def test_a_size_that_overflows_is_refused(name, shape, counts):
    with pytest.raises(ValueError, match=rf"{name}: .* too large"):
        getattr(engine, name)(np.ones(shape), counts)


def test_diag_is_a_view_and_aten_s_a_copy():
    a = np.ones((3, 3))
    assert np.shares_memory(engine.diag(a), a) and not engine.diag(a).flags.writeable
    assert not np.shares_memory(engine.aten.diag(a), a)
    assert engine.aten.tril_(a, -1) is a and a.sum() == 3


@pytest.mark.parametrize("n", [SMALL_COPY // 4, SMALL_COPY // 4 + 1])
def test_pieces_for_the_kernel_among_pieces_for_the_iterator(rng, n):
    a = rng.random((2, 2, 2 * n))
    pieces = [a[..., :n], a[..., ::2].copy(), a[..., n:].astype("f4"), a[..., :n].astype(">f8")]
    for axis in (None, 0, 1, 2):
        want, _ = check("concatenate", pieces, axis)
        for layout in LAYOUTS.values():
            assert_same(engine.concatenate(pieces, axis, layout(np.zeros_like(want))), want)


@pytest.mark.parametrize("more", [0, 1])
def test_the_widest_piece_and_the_most_pieces(rng, more):
    wide = rng.integers(0, 255, joining.MAX_TILE_BYTES + more, np.uint8)
    check("concatenate", [wide[:3], wide, wide[5:9]])
    rows = list(wide[: 2 * (64 + more)].reshape(-1, 2))
    check("concatenate", rows)
    assert more or python_frames(engine.concatenate, rows) == []


def test_a_plan_serves_other_values(rng):
    a, b = rng.random((2, 3, 4))
    for name in ("concatenate", "stack", "hstack", "vstack", "dstack", "column_stack"):
        check_planned(name, ([a, b.astype("f4")],), ([b, a.astype("f4")],))
        check_planned(name, (list(a.T),), (list(b.T),))
    for name in ("tril", "triu", "diag"):
        check_planned(name, (a.T, 1), (b.T, 1))
        check_planned(name, (a[0], -1), (b[0], -1))
    check_planned("hstack", ((1.5, a[0]),), ((2.5, b[0]),))


def test_a_subclass_among_the_pieces_decides_the_result_s_type():
    check("vstack", [np.ones(2)] * 40 + [np.ma.ones(2)])
