"""Factorisations, by reconstruction and residual, on each of the ways that a size leads to."""

import itertools
import threading

import mpmath
import numpy as np
import pytest
import scipy.linalg
from numpy.linalg import LinAlgError

import engine
from engine import aten, linalg
from tests.checks import as_tuple, assert_same, flags_of
from tests.matrices import adjoint, assert_like, assert_near, conditioned, dense, oracle_on_one_thread  # noqa: F401

pytestmark = pytest.mark.per_target
dtypes = pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
doubles = pytest.mark.parametrize("dtype", ["f8", "c16"])
# Across the batch, a LAPACK call for each, and by panels.
SQUARES = [
    (1, 1), (3, 3), (8, 8), (9, 9), (37, 2, 2), (3, 5, 4, 4), (9, 24, 24), (9, 25, 25), (9, 32, 32), (9, 33, 33),
    (100, 100), (191, 191), (192, 192), (289, 289),
]  # fmt: skip
WAYS = [(11, 3, 3), (11, 40, 40), (3, 290, 290)]
OBLONGS = [(1, 1), (5, 3), (3, 5), (2, 3, 7, 7), (6, 40, 9), (9, 140), (150, 131), (0, 3), (3, 0), (0, 2, 2)]


def assert_solves(a, x, b):
    """The backward error, which a stable method keeps small however ill-conditioned a is."""
    assert_near((a @ x).astype(x.dtype), np.broadcast_to(b, x.shape), 20, (abs(a) @ abs(x)).max(initial=0))


def assert_orthonormal(q):
    assert_near(adjoint(q) @ q, np.broadcast_to(np.eye(q.shape[-1]), (*q.shape[:-2], q.shape[-1], q.shape[-1])), 100)


@dtypes
def test_solve_and_inv_have_small_residuals(dtype, rng):
    for shape, condition in zip(SQUARES, itertools.cycle([10, 0.01 / np.finfo(dtype).eps])):
        a = conditioned(rng, shape, dtype, condition)
        assert_solves(a, linalg.inv(a), np.eye(shape[-1]))
        for columns in (1, 33) if shape[-1] > 33 else (1, 32, 33):
            b = dense(rng, (*shape[:-1], columns), dtype)
            assert_solves(a, linalg.solve(a, b), b)


@pytest.mark.parametrize("n", [321, 513, 1537])
def test_wider_panels(n, rng):
    a, b = dense(rng, (n, n)), dense(rng, (n, 2))
    assert_solves(a, linalg.solve(a, b), b)
    a = a + a.T + 4 * n * np.eye(n)
    factor = linalg.cholesky(a)
    assert_near(factor @ (factor.T @ b), a @ b)


@doubles
@pytest.mark.parametrize("n", [192, 193, 199, 200, 263])
def test_a_large_triangle_is_halved_in_every_orientation(n, dtype, rng):
    a, b = dense(rng, (n, n), dtype) / n + 2 * np.eye(n), dense(rng, (n, 3), dtype)
    for upper, transpose, unit in itertools.product([False, True], repeat=3):
        expected = scipy.linalg.solve_triangular(a, b, trans=int(transpose), lower=not upper, unit_diagonal=unit)
        assert_near(aten.triangular_solve(b, a, upper, transpose, unit)[0], expected, 20)
    np.fill_diagonal(a, 2)
    for upper in (False, True):
        assert_near(aten.cholesky_inverse(a, upper) @ b, scipy.linalg.cho_solve((a, not upper), b), 20)


@doubles
def test_pivoting_handles_zeros_and_tiny_entries_on_the_diagonal(dtype, rng):
    for shape in WAYS:
        n = shape[-1]
        permutations = np.array([np.eye(n)[rng.permutation(n)] for _ in range(shape[0])], dtype)
        assert_same(linalg.inv(permutations), permutations.mT, zero_signs=False)
        assert_same(linalg.det(permutations), np.linalg.det(permutations).round(), zero_signs=False)
        nearly = permutations + 1e-18 * dense(rng, shape, dtype)
        assert_near(linalg.inv(nearly), permutations.mT, 2)
        for scale in (1e-300, 1e300):
            assert_near(linalg.inv(permutations * scale) * scale, permutations.mT, 2)


def test_systems_broadcast_as_in_numpy(rng):
    for n in (3, 40):
        for first, second in [
            ((), (n,)),
            ((5,), (n,)),
            ((), (6, n, 2)),
            ((4, 1), (3, n, 1)),
            ((1,), (n, 0)),
            ((0,), (n,)),
        ]:
            a, b = conditioned(rng, (*first, n, n), "f4"), dense(rng, second, "i4")
            assert_like(linalg.solve(a, b), np.linalg.solve(a, b))
    a, b = conditioned(rng, (4, 3, 3), "c16"), dense(rng, (4, 3))
    assert_solves(a, aten.linalg_solve(a, b)[..., None], b[..., None])
    assert_solves(a.mT, aten.linalg_solve(a, b[:2], left=False).mT, b[:2].T)


@dtypes
def test_determinants(dtype, rng):
    for shape in [*SQUARES, (0, 0), (2, 0, 0), (0, 2, 2)]:
        a = conditioned(rng, shape, dtype, 2) * 1.4
        assert_like(linalg.det(a), np.linalg.det(a), 10 * shape[-1] + 10)
        assert_like(linalg.slogdet(a * 3), np.linalg.slogdet(a * 3), 10 * shape[-1] + 10)


@doubles
def test_a_determinant_overflows_only_if_its_value_does(dtype):
    for n in (4, 40):
        a = np.diag(np.repeat([1e300, 1e-300], n // 2)).astype(dtype)
        assert_near(linalg.det(a), 1, n)
        assert_near(linalg.slogdet(a[:2, :2]).logabsdet, 600 * np.log(10))
        assert flags_of(linalg.det, a[:2, :2]) == {"overflow"}
        assert linalg.det(np.ones((n, n), dtype)) == 0
        assert linalg.slogdet(np.ones((n, n), dtype)) == (0, -np.inf)
    assert linalg.det([[1, 2], [3, 4]]) == -2


@doubles
@pytest.mark.parametrize("n", [3, 40, 200])
def test_a_determinant_survives_an_elimination_that_overflows(n, dtype, rng):
    a, huge = np.array([np.eye(n), dense(rng, (n, n))], dtype), 2.0**1023
    other = linalg.slogdet(a).logabsdet[1]
    a[0, :2, :2] = [[huge, huge], [-huge, huge]]
    signs, logarithms = linalg.slogdet(a)
    assert (signs[0], logarithms[1]) == (1, other)
    assert_near(logarithms[0], 2047 * np.log(2))
    assert flags_of(linalg.det, a[0]) == {"overflow"}
    a[0, 2, 2] = 2.0**-1030
    with np.errstate(over="raise", invalid="raise"):
        assert linalg.det(a[0]) == 2.0**1017


@dtypes
def test_norms_ranks_and_condition_numbers_do_not_overflow_on_the_way(dtype, rng):
    a, info = np.array([[3, 2, -3], [3, -1, 2], [3, 3, 3]], dtype), np.finfo(dtype)
    for scale, order in itertools.product(
        (2.0 ** (info.maxexp - 2), float(info.tiny) / 16), ["fro", "nuc", 1, -1, 2, -2]
    ):
        with np.errstate(over="raise", invalid="raise"):
            assert_near(linalg.cond(a * scale, order), np.linalg.cond(a, order).real)
            assert linalg.matrix_rank(a * scale) == 3
            scale = scale / 8 if scale > 1 else scale * 16
            assert_near(linalg.norm(a * scale, order) / scale, np.linalg.norm(a, order))


@dtypes
def test_cholesky_reconstructs_from_one_triangle(dtype, rng):
    for shape, condition in zip(SQUARES, itertools.cycle([1e-3 / np.finfo(dtype).eps, 10])):
        a = conditioned(rng, shape, dtype, condition, definite=True)
        junk = np.where(np.tri(shape[-1], dtype=bool), a, np.nan)
        for lower in (linalg.cholesky(junk), adjoint(linalg.cholesky(adjoint(junk), upper=True))):
            assert_same(lower, np.tril(lower), zero_signs=False)
            assert_near(lower @ adjoint(lower), a, 20)


@doubles
def test_solving_with_given_factors(dtype, rng):
    for shape in WAYS:
        a, b = conditioned(rng, shape, dtype, definite=True), dense(rng, (shape[-1], 2), dtype)
        for upper in (False, True):
            factor = np.linalg.cholesky(a, upper=upper)
            assert_solves(a, aten.cholesky_solve(b, factor, upper), b)
            assert_solves(a, aten.cholesky_solve(b[:, :1], factor, upper), b[:, :1])
            inverse = aten.cholesky_inverse(factor, upper)
            assert_solves(a, inverse, np.eye(shape[-1]))
            assert (inverse == adjoint(inverse)).all()
        for upper, transpose, unit in itertools.product((False, True), repeat=3):
            used = (np.triu if upper else np.tril)(a)
            used = np.where(np.eye(shape[-1], dtype=bool), 1, used) if unit else used
            x, copy = aten.triangular_solve(b, a, upper, transpose, unit)
            assert_solves(used.mT if transpose else used, x, b)
            assert_same(copy, a)
        a = dense(rng, shape, dtype)
        x, factors = aten.solve(b, a)
        assert_solves(a, x, b)
        lu, pivots = map(np.array, zip(*map(scipy.linalg.lu_factor, a), strict=True))
        assert_near(factors, lu, 1e4)
        assert_solves(a, aten.lu_solve(b, lu, pivots + 1), b)


@pytest.mark.parametrize("shape", WAYS)
@doubles
def test_a_failure_names_the_first_bad_matrix_and_leaves_out_alone(shape, dtype, rng):
    a = conditioned(rng, (2, *shape), dtype, definite=True)
    a[1, 1:, -1] = a[1, 1:, :, -1] = 0
    calls = [
        (linalg.inv, [a]), (linalg.solve, [a, a]), (linalg.cholesky, [a]), (aten.cholesky_solve, [a, a]),
        (aten.cholesky_inverse, [a]), (linalg.matrix_power, [a, -2]),
    ]  # fmt: skip
    for op, arguments in calls:
        out = np.ones_like(a)
        with pytest.raises(LinAlgError, match=rf"{op.__name__}: (Singular|.*not positive definite).* at \[1, 1\]"):
            op(*arguments, out=out)
        assert (out == 1).all()
    with pytest.raises(LinAlgError, match=r"^inv: Singular matrix$"):
        linalg.inv(a[1, 1])
    assert np.isinf(linalg.cond(a, 1)).tolist() == [[False] * shape[0], [False] + [True] * (shape[0] - 1)]


@pytest.mark.parametrize("shape", WAYS)
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_matrix_that_is_not_finite_ends_and_leaves_the_others_alone(shape, bad, rng):
    a = conditioned(rng, shape, definite=True)
    spoilt = a.copy()
    spoilt[1] = bad
    spectral = [] if np.isnan(bad) else [linalg.svd, linalg.pinv]
    for op in [linalg.inv, linalg.det, linalg.cholesky, linalg.eigh, linalg.eigvalsh, *spectral]:
        with np.errstate(all="ignore"):
            for got, want in zip(as_tuple(op(spoilt)), as_tuple(op(a)), strict=True):
                assert np.isnan(got[1]).any()
                assert_same(np.delete(got, 1, 0), np.delete(want, 1, 0))
    for op in [linalg.eig, linalg.eigvals, *([linalg.svd, linalg.matrix_rank] if np.isnan(bad) else [])]:
        with pytest.raises(LinAlgError, match=r"NaN.* at \[1\]"):
            op(spoilt)
    assert np.isnan(linalg.qr(spoilt).R[1]).any()


@dtypes
def test_eigh_reconstructs_from_one_triangle(dtype, rng):
    for shape in [*SQUARES[:8], (3, 3, 3), (4, 3, 3), (60, 60)]:
        a = conditioned(rng, shape, dtype, 1e12, definite=True) - np.eye(shape[-1], dtype=dtype) * 1e-3
        junk = np.where(np.tri(shape[-1], dtype=bool), a, np.nan)
        for values, vectors in (linalg.eigh(junk), linalg.eigh(adjoint(junk), "U"), aten.symeig(junk, True, False)):
            assert (np.diff(values) >= 0).all()
            assert_orthonormal(vectors)
            assert_near(vectors * values[..., None, :] @ adjoint(vectors), a)
        assert_like(linalg.eigvalsh(junk), np.linalg.eigvalsh(a), 50)
        assert aten.symeig(a)[1].shape == (0,)


@pytest.mark.parametrize("n", [2, 3, 8, 24])
def test_jacobi_s_method_on_hard_matrices(n, rng):
    noise, graded = dense(rng, (n, n)), np.geomspace(1, 1e-100, n)
    noise += noise.T
    hard = [np.zeros((n, n)), np.eye(n), np.ones((n, n)), 1 - np.eye(n), np.eye(n) + 1e-15 * noise, np.eye(n)[::-1]]
    hard += [noise * 1e-300, noise * 1e305, noise * graded * graded[:, None], np.eye(n, k=1) + np.eye(n, k=-1)]
    for a, values, vectors in zip(hard, *linalg.eigh(hard), strict=True):
        assert_orthonormal(vectors)
        assert_near(values, np.linalg.eigvalsh(a))
        assert_near(vectors * values @ vectors.T, a, scale=abs(values).max())


@pytest.mark.parametrize(("large", "small"), [(1e150, 1), (1e307, 1), (1, 1e-300), (1e300, 1e-300), (1e-300, 1e-308)])
def test_a_batch_keeps_eigenvalues_that_are_small_beside_the_largest(large, small):
    a = scipy.linalg.block_diag(large, np.array([[2, 1], [1, 2]]) * small)
    batch, want = np.tile(a, (4, 1, 1)), np.tile([small, 3 * small, large], (4, 1))
    values, vectors = linalg.eigh(batch)
    for got in (values, linalg.eigvalsh(batch), linalg.svd(batch, hermitian=True).S[:, ::-1]):
        assert_near(got / want, np.ones((4, 3)), 8)
    assert_near(abs(vectors[:, 1:, :2]), np.full((4, 2, 2), 0.5**0.5), 8)


def test_a_batch_keeps_every_eigenvalue_of_a_graded_matrix(rng):
    scales = np.geomspace(1e150, 1e-150, 5)
    batch = conditioned(rng, (4, 5, 5), definite=True) * np.outer(scales, scales)
    with mpmath.workdps(700):
        want = np.array([sorted(map(float, mpmath.eigsy(mpmath.matrix(a.tolist()), True))) for a in batch])
    assert_near(linalg.eigvalsh(batch) / want, np.ones((4, 5)), 100)


@dtypes
def test_eig_has_small_residuals_and_numpy_s_dtypes(dtype, rng):
    for shape in [(1, 1), (2, 2), (7, 5, 5), (40, 40), (0, 0)]:
        for a in (dense(rng, shape, dtype), np.triu(dense(rng, shape, dtype))):
            values, vectors = linalg.eig(a)
            assert [x.dtype for x in (values, vectors)] == [x.dtype for x in np.linalg.eig(a)]
            assert_near(vectors * values[..., None, :], a @ vectors, 200)
            assert_near(np.sort(abs(linalg.eigvals(a))), np.sort(abs(values)), 1000)


def test_aten_eig_splits_complex_numbers_as_lapack_does():
    values, vectors = aten.eig(np.array([[0.0, -2], [2, 0]]), True)
    assert_near(values, [[0, 2], [0, -2]])
    vector = vectors[:, 0] + 1j * vectors[:, 1]
    assert_near(np.array([[0, -2], [2, 0]]) @ vector, 2j * vector)
    assert aten.eig(np.eye(2))[1].shape == (0,)


@dtypes
def test_qr_and_svd_reconstruct(dtype, rng):
    for shape, full in itertools.product(OBLONGS, (False, True)):
        a, k = conditioned(rng, shape, dtype, 1e20), min(shape[-2:])
        q, r = linalg.qr(a, "complete" if full else "reduced")
        assert q.shape[-1] == (shape[-2] if full else k)
        assert_orthonormal(q)
        assert_same(r, np.triu(r))
        assert_near(q @ r, a)
        assert_same(linalg.qr(a, "r"), r[..., :k, :])
        u, s, vh = linalg.svd(a, full)
        assert [x.shape for x in (u, s, vh)] == [x.shape for x in np.linalg.svd(a, full)]
        assert_orthonormal(u)
        assert_orthonormal(adjoint(vh))
        assert_near(u[..., :k] * s[..., None, :] @ vh[..., :k, :], a, 100)
        assert_like(linalg.svdvals(a), np.linalg.svdvals(a))
        assert_same(aten.svd(a, not full), (u, s, adjoint(vh)))


@doubles
def test_reflectors_multiply_to_q(dtype, rng):
    a, c = dense(rng, (2, 7, 4), dtype), dense(rng, (2, 7, 3), dtype)
    reflectors, tau = aten.geqrf(a)
    q = np.linalg.qr(a, "complete").Q
    assert_like(linalg.qr(a, "raw"), np.linalg.qr(a, "raw"))
    assert_near(aten.orgqr(reflectors, tau), q[..., :4])
    for transpose in (False, True):
        used = adjoint(q) if transpose else q
        assert_near(aten.ormqr(reflectors, tau, c, True, transpose), used @ c)
        assert_near(aten.ormqr(reflectors, tau, c.mT, False, transpose), c.mT @ used)


@doubles
def test_aten_lstsq_gives_the_solution_above_the_residuals(dtype, rng):
    for shape in [(9, 4), (4, 9), (5, 5)]:
        a, b = conditioned(rng, shape, dtype), dense(rng, (shape[0], 2), dtype)
        want, residuals, *_ = np.linalg.lstsq(a, b)
        x, factors = aten.lstsq(b, a)
        assert (x.shape, factors.shape) == ((max(shape), 2), shape)
        assert_near(x[: shape[1]], want)
        if shape[0] > shape[1]:
            assert_near((abs(x[shape[1] :]) ** 2).sum(0), residuals)
    for deficient in (np.diag([1.0, 0]), np.zeros((2, 2))):
        with pytest.raises(LinAlgError, match=r"lstsq: .* full rank"):
            aten.lstsq(np.ones(2), deficient)


@dtypes
def test_lstsq_is_numpy_s_at_any_rank(dtype, rng):
    for shape, columns in itertools.product([(9, 4), (4, 9), (5, 5), (120, 70), (30, 200), (3, 0)], [(), (1,), (90,)]):
        a, b = conditioned(rng, shape, dtype), dense(rng, (shape[0], *columns), dtype)
        for rcond in (None, 0.5, -1):
            assert_like(linalg.lstsq(a, b, rcond), np.linalg.lstsq(a, b, rcond), 1000)
    with pytest.raises(LinAlgError, match=r"lstsq: .*infs"):
        linalg.lstsq(np.full((3, 2), np.inf, dtype), np.ones(3))
    assert np.isnan(linalg.lstsq(np.eye(3, 2, dtype=dtype) + 1, np.full(3, np.nan))[0]).all()


@dtypes
def test_pinv_and_rank_cut_off_where_numpy_does(dtype, rng):
    a = conditioned(rng, (3, 6, 4), dtype, 1e3)
    for keywords in [{}, {"rcond": 0.05}, {"rtol": None}, {"rcond": np.array([0, 0.005, 0.5])}]:
        assert_like(linalg.pinv(a, **keywords), np.linalg.pinv(a, **keywords), 5000)
    for keywords in [{}, {"tol": 0.05}, {"rtol": 0.005}, {"tol": np.array([[0.0], [0.5]])}]:
        assert_like(linalg.matrix_rank(a * 3, **keywords), np.linalg.matrix_rank(a * 3, **keywords))
    assert aten.linalg_matrix_rank(a[0] @ adjoint(a[0]), 1e-5, True) == 3
    assert_like(aten.linalg_pinv(a, np.array(0.05)), np.linalg.pinv(a, 0.05))
    hermitian = np.tril(a[:, :4] + adjoint(a[:, :4]))
    assert_like(linalg.pinv(hermitian, 0.1, True), np.linalg.pinv(hermitian, 0.1, True))
    assert_like(linalg.svd(hermitian, hermitian=True).S, np.linalg.svd(hermitian, hermitian=True).S)
    assert linalg.pinv(a[:, :0]).shape == (3, 4, 0)
    assert linalg.matrix_rank(np.zeros(3)) == 0


def test_matrix_power(rng):
    for dtype, n in itertools.product(("?", "i1", "i8", "f4", "c16"), (0, 1, 2, 3, 6, 11)):
        a = dense(rng, (5, 3, 3), dtype)
        assert_like(linalg.matrix_power(a, n), np.linalg.matrix_power(a, n))
    assert_like(linalg.matrix_power([[2, 1], [1, 1]], -5), np.linalg.matrix_power([[2, 1], [1, 1]], -5))


@pytest.mark.parametrize("dtype", ["i4", "f4", "c16"])
def test_norms_and_condition_numbers(dtype, rng):
    x, square = dense(rng, (3, 4, 5), dtype), dense(rng, (3, 4, 4), dtype) + 9 * np.eye(4, dtype=dtype)
    for order, keepdims in itertools.product([None, "fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf], (False, True)):
        for array, axis in [(x[0], None), (x, (2, 0)), (x, (0, 1)), *([] if order in ("fro", "nuc") else [(x, 1)])]:
            with np.errstate(divide="ignore"):
                assert_like(linalg.norm(array, order, axis, keepdims), np.linalg.norm(array, order, axis, keepdims))
        assert_like(linalg.cond(square, order), np.linalg.cond(square, order).real)  # complex in NumPy 2.1
        assert_like(aten.linalg_cond(square[0], order), np.linalg.cond(square[0], order).real)
    assert_like(linalg.norm(x), np.linalg.norm(x))
    assert_like(aten.nuclear_norm(x[0], True), np.linalg.norm(x[0], "nuc", keepdims=True))
    assert_like(aten.nuclear_norm(x, [0, 2]), np.linalg.norm(x, "nuc", (0, 2)))


def test_bits_depend_neither_on_threads_nor_on_other_callers(rng):
    arrays = [conditioned(rng, shape, definite=True) for shape in [(3001, 4, 4), (30, 40, 40), (300, 300)]]

    def everything():
        ops = (linalg.inv, linalg.cholesky, linalg.det, linalg.eigvalsh)
        return tuple(op(a) for op in ops for a in arrays)

    want, found = everything(), []
    for count in (1, 3):
        with engine.threads(count):
            found.append(everything())
    callers = [threading.Thread(target=lambda: found.append(everything())) for _ in range(3)]
    for caller in callers:
        caller.start()
    for caller in callers:
        caller.join()
    assert len(found) == 5
    for got in found:
        assert_same(got, want)


@pytest.mark.parametrize("pivots", [[0, 1], [1, 3], [-1, 2], [2**32 + 1, 2]])
def test_pivots_out_of_range_are_refused(pivots):
    with pytest.raises(ValueError, match="lu_solve: pivots must be from 1 to 2"):
        aten.lu_solve(np.ones((2, 1)), np.eye(2), np.array(pivots))


@pytest.mark.parametrize("op", [linalg.svdvals, linalg.qr, aten.geqrf, linalg.pinv, aten.svd])
def test_sizes_beyond_32_bits_are_refused_first(op):
    with pytest.raises(ValueError, match="32-bit"):
        op(np.broadcast_to(1.0, (2**31, 2)))


_ONES, _SQUARE = np.ones((2, 3)), np.eye(2)


@pytest.mark.parametrize(
    ("op", "arguments", "error"),
    [
        *((op, [_ONES], LinAlgError) for op in (linalg.inv, linalg.det, linalg.cholesky, linalg.eigh, linalg.eig)),
        *((op, [_ONES[0]], LinAlgError) for op in (linalg.inv, linalg.qr, linalg.svd, linalg.cond)),
        (linalg.solve, [_SQUARE, np.ones(3)], ValueError),
        (linalg.solve, [np.ones((3, 2, 2)), np.ones((4, 2, 2))], ValueError),
        (linalg.eigh, [_SQUARE, "X"], ValueError),
        (linalg.qr, [_SQUARE, "thin"], ValueError),
        (linalg.matrix_power, [_SQUARE, 1.5], TypeError),
        (linalg.norm, [_SQUARE, 3], ValueError),
        (linalg.norm, [np.ones((2, 2, 2)), 1], ValueError),
        (linalg.cond, [_ONES, 1], LinAlgError),
        (linalg.cond, [_ONES[:0]], LinAlgError),
        (linalg.tensorinv, [_ONES, 1], LinAlgError),
        (linalg.pinv, [_SQUARE, np.ones(3)], ValueError),
        (aten.lu_solve, [_ONES, _SQUARE, np.ones(2)], TypeError),
        (aten.lu_solve, [_ONES, _SQUARE, np.ones(3, int)], ValueError),
        (aten.ormqr, [_SQUARE, np.ones(3), _ONES], ValueError),
        (aten.ormqr, [_SQUARE, np.ones(2), _ONES.T], ValueError),
        (aten.linalg_householder_product, [_ONES, np.ones(2)], ValueError),
    ],
)
def test_invalid_calls_are_refused_by_name(op, arguments, error):
    for given in (arguments, [engine.meta.like(x) if isinstance(x, np.ndarray) else x for x in arguments]):
        with pytest.raises(error, match=op._spec.short_name.removeprefix("linalg_")):
            op(*given)
