"""The direct functions of products, systems, norms and transforms, on both sides of their limits."""

import itertools

import numpy as np
import pytest
from numpy.linalg import LinAlgError

import engine
from engine import linalg
from tests.checks import as_tuple, assert_same, flags_of
from tests.matrices import assert_like, conditioned, dense, oracle_on_one_thread  # noqa: F401
from tests.samples import LAYOUTS

pytestmark = pytest.mark.per_target
inexact = pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
SIDES = (1, 2, 7, 48, 49)


@pytest.mark.parametrize("dtype", ["f4", "f8", "i4", "i8", "c16"])
def test_products_are_numpy_s_on_every_layout(dtype, rng):
    layouts = itertools.cycle(itertools.product(LAYOUTS.values(), repeat=2))
    pairs = [((m, k), (k, n)) for m, k, n in itertools.product(SIDES, repeat=3)]
    pairs += [pair for m, k in itertools.product(SIDES, repeat=2) for pair in (((m, k), (k,)), ((k,), (k, m)))]
    pairs += [((k,), (k,)) for k in (*SIDES, 10_000, 10_001)] + [((n, n), (n, n)) for n in (64, 65, 101, 102, 128, 129)]
    for shapes in pairs:
        a, b = (rng.integers(-9, 9, shape).astype(dtype) for shape in shapes)
        for first, second in ((np.asarray, np.asarray), next(layouts), next(layouts)):
            assert_like(engine.matmul(first(a), second(b)), a @ b, 0)
        assert_like(engine.dot(a, b), a @ b, 0)
        assert_like(engine.inner(a, b.T), a @ b, 0)
        if a.ndim == 2:
            assert_like((engine.mm if b.ndim == 2 else engine.mv)(a, b), a @ b, 0)


def test_broadcast_factors(rng):
    row, column = np.broadcast_to(dense(rng, 5), (4, 5)), np.broadcast_to(dense(rng, (5, 1)), (5, 3))
    for a, b in [(row, column), (column.T, row.T), (column[0], column.T), (column[0], column[1])]:
        assert_like(engine.matmul(a, b), a @ b, 8)


def test_out_of_a_small_product_is_cast_or_refused(rng):
    a = dense(rng, (3, 3))
    want = engine.matmul(a, a)
    assert_same(engine.dot(a, a, np.empty((3, 3), "c8")), want.astype("c8"))
    for out, error in [(np.ones((3, 3), int), TypeError), (np.broadcast_to(1.0, (3, 3)), ValueError)]:
        with pytest.raises(error, match="dot"):
            engine.dot(a, a, out)
        assert (out == 1).all()
    assert engine.matmul(a, a, a) is a
    assert_same(a, want)


@inexact
@pytest.mark.parametrize("n", [1, 2, 5, 20, 21])
def test_a_lone_system_has_the_bits_of_the_general_call(n, dtype, rng):
    a = conditioned(rng, (n, n), dtype, definite=True) * 3
    calls = [(name, [a]) for name in ("inv", "det", "slogdet", "cholesky")]
    calls += [("solve", [a, dense(rng, (n, *columns), dtype)]) for columns in [(), (1,), (20,), (21,)]]
    for name, arrays in calls:
        op, want = getattr(linalg, name), getattr(np.linalg, name)(*arrays)
        assert (getattr(direct, name)(*arrays) is None) == (21 in arrays[-1].shape)
        outs = tuple(np.empty_like(x) for x in as_tuple(want))
        op(*arrays, out=outs)
        for layout in LAYOUTS.values():
            got = op(*map(layout, arrays))
            assert_like(got, want)
            assert_same(tuple(map(np.asarray, as_tuple(got))), outs)


def test_a_lone_system_is_refused_and_warned_of_by_the_op():
    for op, arrays in [(linalg.inv, 1), (linalg.cholesky, 1), (linalg.solve, 2)]:
        with pytest.raises(LinAlgError, match=f"^{op.__name__}: "):
            op(*[np.ones((3, 3))] * arrays)
    huge = np.eye(2, dtype="f4") * np.float32(1e30)
    assert flags_of(linalg.det, huge) == {"overflow"}
    for op in (linalg.slogdet, linalg.det):
        assert flags_of(op, huge * 0) == set()


@inexact
def test_norm_and_outer(dtype, rng):
    for layout in LAYOUTS.values():
        x = layout(dense(rng, (4, 7), dtype))
        for axis in (None, 0, -1):
            assert_like(linalg.norm(x, axis=axis), np.linalg.norm(x.astype(dtype), axis=axis), 4)
        assert_like(engine.outer(x[0], x[:, 0]), np.outer(x[0], x[:, 0]), 2)
    with pytest.raises(np.exceptions.AxisError, match="norm"):
        linalg.norm(x, axis=2)


@inexact
def test_a_short_transform_has_the_bits_of_the_general_call(dtype, rng):
    x = dense(rng, (3, 10), dtype)
    for name, n, axis in itertools.product(("fft", "ifft", "irfft", "rfft"), (None, 4, 13), (0, -1)):
        op, given = getattr(engine.fft, name), x.real if name == "rfft" else x
        assert_same(op(given, n, axis), op(given, n, axis, "backward"))
    with pytest.raises(TypeError, match=r"^rfft\(\)"):
        engine.fft.rfft(x, length=3)
