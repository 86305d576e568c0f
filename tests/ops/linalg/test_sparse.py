"""Products of sparse and dense matrices, against dense arithmetic."""

import numpy as np
import pytest
import scipy.sparse

from engine import aten
from tests.checks import assert_same
from tests.matrices import dense


def holey(rng, shape, dtype):
    values = dense(rng, shape, "i4") * (rng.random(shape) < 0.4)
    values[::3] = 0
    return values.astype(dtype)


@pytest.mark.parametrize("form", ["coo_array", "csr_array", "csc_matrix", "lil_array", "bsr_array", "dok_array"])
@pytest.mark.parametrize("dtype", ["i4", "f4", "c16"])
def test_products_are_the_dense_ones(form, dtype, rng):
    addend, a, b = holey(rng, (9, 5), dtype), holey(rng, (9, 7), dtype), dense(rng, (7, 5), "i1")
    sparse = getattr(scipy.sparse, form)
    product = aten.hspmm(sparse(a), b)
    assert isinstance(product, scipy.sparse.csr_array)
    assert product.nnz == 5 * np.count_nonzero(a.any(1))
    assert_same(product.toarray(), a @ b)
    got = aten.sspaddmm(sparse(addend), sparse(a), b, beta=2, alpha=-3)
    assert_same(got.toarray(), 2 * addend - 3 * (a @ b), zero_signs=False)


def test_a_factor_of_zero_ignores_nan():
    nan, eye = scipy.sparse.csr_array(np.full((2, 2), np.nan)), scipy.sparse.eye_array(2)
    assert_same(aten.sspaddmm(nan, eye, np.ones((2, 2)), beta=0).toarray(), np.ones((2, 2)))
    assert_same(aten.sspaddmm(eye, nan, np.ones((2, 2)), alpha=0).toarray(), np.eye(2))


def test_empty_operands():
    assert aten.hspmm(scipy.sparse.coo_array((4, 3)), np.ones((3, 2))).nnz == 0
    assert aten.hspmm(scipy.sparse.eye_array(3), np.ones((3, 0))).shape == (3, 0)


def test_invalid_operands_are_refused_by_name():
    eye = scipy.sparse.eye_array(2, format="csr")
    with pytest.raises(TypeError, match=r"hspmm: mat1 must be a scipy\.sparse array"):
        aten.hspmm(np.eye(2), np.eye(2))
    with pytest.raises(ValueError, match=r"hspmm: .* not aligned"):
        aten.hspmm(eye, np.eye(3))
    with pytest.raises(ValueError, match=r"sspaddmm: .* does not fit"):
        aten.sspaddmm(eye, eye, np.ones((2, 3)))
    broken = scipy.sparse.csr_array(([1.0], [10**6], [0, 1, 1]), (2, 2))
    with pytest.raises(ValueError, match="hspmm: mat1 is malformed"):
        aten.hspmm(broken, np.eye(2))
