"""Small and repeated calls of products, factorisations and norms, which run from plans."""

import itertools
import operator
import re

import numpy as np
import pytest
from numpy.linalg import LinAlgError

import engine
from engine import aten, linalg
from engine._core import compat
from engine._dispatch import fallback
from tests.checks import as_tuple, assert_same, flags_of, python_frames
from tests.matrices import assert_like, assert_near, conditioned, dense, oracle_on_one_thread  # noqa: F401
from tests.samples import LAYOUTS

pytestmark = pytest.mark.per_target
inexact = pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
SIZES = (1, 2, 7, 48, 49)


def by_definition(a, b):
    """Sum the products of small whole numbers, exactly and without any library's matrix product."""
    return (a * b).sum(-1, a.dtype) if b.ndim == 1 else (a[..., None] * b).sum(-2, a.dtype)


@pytest.mark.parametrize("dtype", ["f4", "f8", "i4", "i8", "c8", "c16"])
def test_the_engine_s_own_products_are_exact_on_every_layout(dtype, rng):
    def draw(shape):
        parts = rng.integers(-9, 9, (2, *shape))
        return (parts[0] + 1j * parts[1] if dtype[0] == "c" else parts[0]).astype(dtype)

    layouts, handed_over = itertools.cycle(itertools.product(LAYOUTS.values(), repeat=2)), fallback.counts()
    pairs = [((m, k), (k, n)) for m, k, n in itertools.product(SIZES, repeat=3)]
    pairs += [pair for m, k in itertools.product(SIZES, repeat=2) for pair in (((m, k), (k,)), ((k,), (k, m)))]
    pairs += [((k,), (k,)) for k in (*SIZES, 10_001)] + [((n, n), (n, n)) for n in (64, 129)]
    for a, b in (map(draw, shapes) for shapes in pairs):
        want = by_definition(a, b)
        for first, second in ((np.asarray, np.asarray), next(layouts), next(layouts)):
            assert_like(engine.matmul(first(a), second(b)), want, 0)
        assert_like(engine.dot(a, b), want, 0)
        assert_like(engine.inner(a, b.T), want, 0)
        if a.ndim == 2:
            assert_like((engine.mm if b.ndim == 2 else engine.mv)(a, b), want, 0)
        elif b.ndim == 1:
            assert_like(engine.vdot(a, b), by_definition(a.conj(), b), 0)
    assert fallback.counts() == handed_over


@inexact
@pytest.mark.parametrize("size", [1, 5, 10_001, 300_001])
def test_vdot_is_as_silent_as_numpy_s(size, dtype):
    huge = np.full(size, np.finfo(dtype).max, dtype)
    for a, b in [(huge, huge), (np.full(size, np.inf, dtype), np.zeros(size, dtype))] * 2:
        assert flags_of(engine.vdot, a, b) == set()
        assert flags_of(engine.dot, a, b) != set()


def test_a_product_is_symmetric_only_while_its_factors_share_memory(rng):
    a, b = dense(rng, (2, 70, 70))
    for second in (a, b, a):
        assert_near(engine.matmul(a, second.T), by_definition(a, second.T))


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
def test_an_unbatched_system_has_the_same_bits_on_every_layout(n, dtype, rng):
    a = conditioned(rng, (n, n), dtype, definite=True) * 3
    calls = [(name, [a]) for name in ("inv", "det", "slogdet", "cholesky")]
    calls += [("solve", [a, dense(rng, (n, *columns), dtype)]) for columns in [(), (1,), (32,), (33,)]]
    for name, arrays in calls:
        op, want = getattr(linalg, name), getattr(np.linalg, name)(*arrays)
        outs = tuple(np.empty_like(x) for x in as_tuple(want))
        op(*arrays, out=outs)
        for layout in LAYOUTS.values():
            got = op(*map(layout, arrays))
            assert_like(got, want)
            assert_same(tuple(map(np.asarray, as_tuple(got))), outs)


def test_an_unbatched_system_is_refused_and_warned_of_by_the_op():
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
        assert_like(linalg.norm(x.T), np.linalg.norm(x.astype(dtype)), 4)
        assert_like(engine.outer(x[0], x[:, 0]), np.outer(x[0], x[:, 0]), 2)
    with pytest.raises(np.exceptions.AxisError, match="norm"):
        linalg.norm(x, axis=2)


# Each call takes a positive definite matrix, a general one of its size, and a tall one.
CALLS = """
    dot(p[0], g[0]); vdot(p, g); inner(p, t); outer(p[0], t); matmul(t, g); matmul(t.T, t); tensordot(p, g); kron(p, t)
    cross(p[:, :3], g[:, :3]); linalg.multi_dot([t, p, g[0]]); linalg.matrix_power(g, 5); linalg.matrix_power(p, -1)
    linalg.matrix_power(p, 0); linalg.solve(p, g); linalg.inv(p); linalg.det(p); linalg.slogdet(g); linalg.cholesky(p)
    linalg.tensorsolve(p, g[0]); linalg.eigh(p); linalg.eigvalsh(p); linalg.eig(g); linalg.eigvals(p); linalg.svd(t)
    linalg.svd(p, hermitian=True); linalg.qr(t); linalg.qr(t, "raw"); linalg.lstsq(t, t[:, ::-1] + 1); linalg.pinv(t)
    linalg.matrix_rank(t); linalg.norm(t); linalg.norm(t, 1); linalg.norm(t, "nuc"); linalg.cond(p); linalg.cond(p, 1)
"""


@pytest.mark.parametrize("dtype", ["f8", "c8"])
@pytest.mark.parametrize("call", re.split(r"; |\n +", CALLS.strip()))
def test_a_repeated_call_reads_new_values_and_enters_no_python(call, dtype, rng):
    name, _, rest = call.partition("(")
    op, theirs = (operator.attrgetter(name)(library) for library in (engine, np))
    for n in (3, 3, 40, 40):
        arrays = {"p": conditioned(rng, (n, n), dtype, definite=True), "g": conditioned(rng, (n, n), dtype)}
        arrays["t"] = conditioned(rng, (n + 2, n), dtype)
        args, keywords = eval(f"collect({rest}", arrays | {"collect": lambda *args, **keywords: (args, keywords)})
        got, want = as_tuple(op(*args, **keywords)), as_tuple(theirs(*args, **keywords))
        assert python_frames(op, *args, **keywords) == []
        if name in ("linalg.eig", "linalg.eigvals"):  # the order depends on the LAPACK's rounding
            got, want = (tuple(x[..., np.argsort(each[0])] for x in each) for each in (got, want))
        if name == "linalg.eig":
            got, want = ((values, abs(vectors)) for values, vectors in (got, want))
        if name in ("linalg.eigh", "linalg.svd"):  # vectors have no fixed phase
            got, want = (tuple(map(abs, each)) for each in (got, want))
        assert_like(
            tuple(got), tuple(x.real if name == "linalg.cond" else x for x in want), 1e5 if dtype == "f8" else 2000
        )


@pytest.mark.parametrize("shape", [(9, 3, 3), (9, 40, 40), (2, 290, 290)])
def test_one_plan_serves_calls_that_fail_and_calls_that_do_not(shape, rng):
    calls = [(linalg.inv, 1), (linalg.cholesky, 1), (aten.cholesky_solve, 2)]
    for (op, count), bad in itertools.product(calls, (None, 1, 0, None)):
        a = conditioned(rng, shape, definite=True)
        if bad is None:
            assert_near(op(*[a] * count)[0], op(*[a[0]] * count), 1e4)
            assert python_frames(op, *[a] * count) == []
        else:
            a[bad:] = 0
            with pytest.raises(LinAlgError, match=rf"at \[{bad}\]"):
                op(*[a] * count)


def test_results_whose_form_depends_on_values_follow_each_call():
    turn, tall = np.array([[0.0, -1], [1, 0]]), np.eye(3, 2)
    for _ in range(2):
        for a in (turn, abs(turn)):
            assert_like(linalg.eigvals(a), np.linalg.eigvals(a))
        for a in (tall, tall * [1, 0]):
            assert_like(linalg.lstsq(a, np.ones(3)), np.linalg.lstsq(a, np.ones(3)))


def test_result_classes_are_found_without_numpy_s_private_module(monkeypatch):
    monkeypatch.setattr(np.linalg, "_linalg", None)
    for name in ("eig", "eigh", "qr", "slogdet", "svd"):
        assert compat.linalg_result.__wrapped__(name) is type(getattr(linalg, name)(np.eye(2)))
