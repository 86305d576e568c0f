"""Vector norms, logsumexp and softmax, and reductions of an elementwise op."""

import itertools

import mpmath
import numpy as np
import pytest
import scipy.special

import engine
from engine._ops.reductions.mapped import reduce_mapped
from tests.checks import assert_same
from tests.samples import ALL, BFLOAT16, LAYOUTS, random_values

pytestmark = pytest.mark.per_target


@pytest.mark.parametrize("order", [2, None, 1, 0, 3, 0.5, -1, np.inf, -np.inf])
def test_vector_norms(order, rng):
    for dtype in set(ALL) - {BFLOAT16}:
        x = random_values(rng, dtype, (4, 9, 40))
        x = x if order != -1 else np.where(x == 0, dtype.type(1), x)
        for axis, layout in zip([None, 0, 2, (0, 2)], rng.permutation(list(LAYOUTS)), strict=False):
            if dtype == "f2" and order == 0.5 and axis != 0:
                continue  # it overflows
            got = engine.linalg.vector_norm(LAYOUTS[layout](x), axis=axis, ord=order, keepdims=True)
            exact = np.linalg.vector_norm(x.astype("G"), axis=axis, ord=order, keepdims=True)
            assert got.dtype == np.linalg.vector_norm(np.ones(1, dtype)).dtype
            np.testing.assert_allclose(got, exact, 8 * np.finfo(got.dtype).eps, 1e-7 * (dtype == "f2"))


def test_the_norm_of_float32_does_not_overflow_on_the_way():
    assert engine.linalg.vector_norm(np.float32([3e30, 4e30])) == pytest.approx(5e30)
    assert engine.linalg.vector_norm(np.int8([-128]), ord=1) == 128
    assert engine.linalg.vector_norm(np.zeros((0, 2)), axis=0, ord=np.inf).tolist() == [0, 0]


@pytest.mark.parametrize("name", ["logsumexp", "softmax", "log_softmax"])
def test_log_sums_against_a_wider_dtype(name, rng):
    for dtype, shape in itertools.product(["f2", "f4", "f8"], [(5,), (70001,), (40, 300), (300, 3), (3, 4, 50)]):
        x = rng.uniform(-3, 3, shape).astype(dtype) + 100
        for axis in [None, *range(len(shape))]:
            with engine.threads(1):
                got = getattr(engine.special, name)(x, axis)
            assert_same(getattr(engine.special, name)(x, axis), got)
            exact, info = getattr(scipy.special, name)(x.astype("g"), axis), np.finfo(dtype)
            assert got.dtype == dtype
            np.testing.assert_allclose(got, exact, 6 * info.eps, info.smallest_subnormal)


def test_log_sums_of_special_values():
    values = [-np.inf, -1e308, 0, 1e308, np.inf, np.nan]
    rows = np.array(list(itertools.product(values, repeat=3)))
    for x, axis in [(rows, 1), (rows.T.copy(), 0), (np.pad(rows, [(0, 0), (0, 200)], constant_values=-np.inf), 1)]:
        for name in ("logsumexp", "softmax"):
            got = getattr(engine.special, name)(x, axis)
            with np.errstate(all="ignore"):
                np.testing.assert_allclose(got, getattr(scipy.special, name)(x, axis), 1e-15)
    assert engine.special.logsumexp(np.zeros((0, 2)), 0).tolist() == [-np.inf] * 2
    assert engine.special.logsumexp([0, -40]) == pytest.approx(float(mpmath.log1p(mpmath.exp(-40))), 1e-15, 0)
    assert engine.special.log_softmax([0.0, -40])[0] == pytest.approx(-np.exp(-40), 1e-15, 0)


def test_weights_and_signs(rng):
    a = rng.normal(size=(6, 50)) * 5
    a[0, 0], a[1] = np.inf, -np.inf
    weights = rng.normal(size=(6, 50))
    weights[0, 0] = weights[2] = 0
    for b, axis, keepdims in itertools.product([weights, abs(weights[3]), 2.0, None], [None, 0, 1], [False, True]):
        for return_sign in (False, True):
            arguments = (a[2:] if b is not weights else a, axis, b, keepdims, return_sign)
            np.testing.assert_allclose(engine.special.logsumexp(*arguments), scipy.special.logsumexp(*arguments), 1e-12)
    assert engine.special.logsumexp(np.float32([1, 2]), b=3).dtype == np.float32
    assert engine.special.logsumexp([1j, 2]) == scipy.special.logsumexp([1j, 2])


@pytest.mark.parametrize("reduction", ["sum", "mean", "prod", "min", "max", "any", "all"])
def test_a_mapped_reduction_is_the_reduction_of_the_op(reduction, rng):
    for shapes, dtype in itertools.product([[(300, 301), (301,)], [(5000, 3), (5000, 1)], [(40, 1), (40,)]], "lfe"):
        a, b = (rng.integers(0, 2, shape).astype(dtype) for shape in shapes)
        for axis, inputs in itertools.product([None, 0, 1], [(a, b), (np.asfortranarray(a), 1)]):
            if dtype != "e" or axis is not None:
                want = getattr(engine, reduction)(engine.multiply(*inputs), axis)
                assert_same(reduce_mapped(engine.multiply, inputs, reduction, axis), want)
    described = reduce_mapped(engine.less, (engine.meta.empty((4, 5)), 2), reduction, 0)
    assert (described.shape, described.dtype) == ((5,), getattr(np, reduction)([True]).dtype)


@pytest.mark.parametrize("name", ["softmax", "log_softmax"])
def test_softmax_casts_its_input_to_dtype(name):
    x = np.float16([[1, 2, 4], [0, 0, 9]])
    got = getattr(engine, name)(x, 1, dtype=np.float64)
    np.testing.assert_array_equal(got, getattr(engine.special, name)(x.astype(float), 1), strict=True)
