"""Matrix products, on both sides of every threshold. Small whole numbers make every sum exact."""

import itertools
import warnings

import numpy as np
import pytest

import engine
from engine._ops.linalg import multiplying
from tests.checks import assert_same, flags_of
from tests.fuzz.guards import guarded
from tests.matrices import assert_like, dense, fresh_plans, oracle_on_one_thread  # noqa: F401
from tests.samples import ALL, BFLOAT16, COMPLEX, INTEGERS, LAYOUTS, REDUCED, random_values

pytestmark = pytest.mark.per_target
KINDS = tuple(map(np.dtype, ("f4", "f8", "c8", "c16", "i4", "i8", "f2")))
matmul = engine.aten.matmul  # which has no fallback to NumPy


def whole(rng, shape, dtype):
    values = rng.integers(-2, 3, shape)
    return (values + 1j * rng.integers(-2, 3, shape) if np.dtype(dtype).kind == "c" else values).astype(dtype)


def exact(a, b):
    wide = complex if a.dtype.kind == "c" else float
    return np.asarray(a.astype(wide) @ b.astype(wide)).astype(a.dtype)


# Batch, rows, inner dimension and columns.
SIZES = [
    *((count, n, n, n) for count in (3, 4, 37) for n in (1, 2, 5, 6, 8, 9)),
    *((2, m, k, n) for m, k, n in itertools.product((1, 3, 49), (1, 7, 48, 49), (1, 4, 5, 17, 48, 49))),
    (1, 8, 8, 2100), (1, 9, 8, 300), (1, 2100, 3, 5), (1, 2, 40_000, 3), (1, 1, 70_001, 1), (1, 300, 500, 1),
    (1, 1, 500, 300), (1, 130, 300, 150), (1, 260, 300, 520), (3, 70, 70, 70),
    *((1, m, k, n) for m, k, n in itertools.product((2, 12, 13), (255, 257), (12, 13, 65))), (1, 1030, 1, 50),
    (1, 64, 70, 80), (1, 65, 70, 80), (1, 300, 20, 70), (1, 3, 511, 300), (1, 3, 512, 300), (1, 3, 63, 9),
]  # fmt: skip


@pytest.mark.parametrize("dtype", KINDS, ids=str)
def test_every_kernel_is_exact_on_every_layout(dtype, rng):
    layouts = itertools.cycle(itertools.product(["dense", "transposed", *LAYOUTS], repeat=2))
    arrange = LAYOUTS | {"transposed": lambda x: x.mT.copy().mT}
    for count, m, k, n in SIZES:
        a, b, addend = (whole(rng, shape, dtype) for shape in ((count, m, k), (count, k, n), (m, n)))
        want = exact(a, b)
        assert_same(matmul(a, b), want, zero_signs=False)
        for first, second in (("transposed", "transposed"), next(layouts), next(layouts)):
            assert_same(matmul(arrange[first](a), arrange[second](b)), want, zero_signs=False)
        out = arrange[first](np.zeros_like(want))
        engine.baddbmm(arrange[second](addend), a, b, beta=3, alpha=-2, out=out)
        assert_same(out, addend * 3 - want * 2, zero_signs=False)


@pytest.mark.parametrize("dtype", ["f4", "f8", "i4", "i8"])
def test_every_band_and_strip_is_exact_and_stays_in_its_arrays(dtype, rng):
    for m, n in itertools.product((1, 2, 3, 4, 5, 6, 13), (*range(2, 35), 47, 48, 49, 63, 64, 65, 79, 80, 81, 129)):
        a, b, addend = (whole(rng, shape, dtype) for shape in ((m, 5), (5, n), (m, n)))
        out = guarded(addend, True)
        engine.addmm(addend, guarded(a, True), guarded(b, True), beta=3, alpha=-2, out=out)
        assert_same(out, addend * 3 - exact(a, b) * 2, zero_signs=False)


@pytest.mark.parametrize("side", [2047, 2048])
def test_the_largest_products_are_exact(side, rng):
    a, b, probe = whole(rng, (side, 3), "f4"), whole(rng, (3, side), "f4"), whole(rng, side, "f4")
    assert_same(matmul(a, b) @ probe, a @ (b @ probe), zero_signs=False)


@pytest.mark.usefixtures("fresh_plans")
@pytest.mark.parametrize("cores", [1, 3, 16])
def test_the_cuts_for_other_machines_are_exact(cores, rng, monkeypatch):
    monkeypatch.setattr(multiplying, "CORES", cores)
    for dtype, (m, k, n) in itertools.product(KINDS[1:5], [(333, 70, 401), (5, 30_001, 4), (700, 90, 700)]):
        a, b = whole(rng, (m, k), dtype), whole(rng, (k, n), dtype)
        assert_same(matmul(a, b), exact(a, b), zero_signs=False)
        assert_same(matmul(a, a.T), exact(a, a.T), zero_signs=False)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c16", "f2"])
def test_a_matrix_times_its_transpose_is_exactly_symmetric(dtype, rng):
    for shape in [(5, 7), (70, 33), (96, 40), (97, 40), (300, 257), (20, 5000)]:
        for a in (dense(rng, shape, dtype), dense(rng, shape[::-1], dtype).T):
            got = matmul(a, a.T)
            assert (got == got.T).all()
            assert_like(got, matmul(a, a.T.copy()), 20)


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_integers_wrap_as_in_numpy(dtype, rng):
    for first, second in [((50, 3, 3), (50, 3, 3)), ((40, 300), (300, 37)), ((9, 300), (300,)), ((300,), (300, 9))]:
        a, b = random_values(rng, dtype, first), random_values(rng, dtype, second)
        assert_same(matmul(a, b), a @ b)


def test_promotion_is_numpy_s(rng):
    for first, second in itertools.product([dtype for dtype in ALL if dtype != BFLOAT16], repeat=2):
        a, b = dense(rng, (5, 4, 3), "u1").astype(first), dense(rng, (3, 3), "u1").astype(second)
        for name in ("matmul", "dot", "inner", "kron", "outer"):
            assert_same(getattr(engine, name)(a, b), getattr(np, name)(a, b))


def test_bools_are_or_of_ands_whatever_their_bytes(rng):
    a = (rng.integers(0, 256, (40, 700)) * (rng.random((40, 700)) < 0.03)).astype(np.uint8)
    assert_same(matmul(a.view(bool), a.T.copy().view(bool)), (a != 0) @ (a != 0).T)
    assert matmul(np.ones(256, bool), np.ones(256, bool)) is np.True_


@pytest.mark.parametrize("size", [1, 5, 70])
def test_a_product_of_bools_goes_on_while_an_entry_is_false(size):
    for term in (0, 31, 32, 63, 64, 999):
        a = np.ones((size, 1000), bool)
        a[size // 2] = np.arange(1000) == term
        for b in (a.T, a.T.copy(), ~a.T):
            assert_same(matmul(a, b), np.matmul(a, b))


@pytest.mark.parametrize("shape", [(1, 1), (3, 15), (40, 16), (7, 100), (1025, 33)])
@pytest.mark.parametrize("share", [0.03, 0.2, 0.9])
def test_bools_times_a_vector(shape, share, rng):
    bytes_ = (rng.integers(1, 256, (2, 2, *shape)) * (rng.random((2, 2, *shape)) < share)).astype(np.uint8)
    for arrange in (lambda x: guarded(x, True), lambda x: x.mT.copy().mT, LAYOUTS["reversed"], LAYOUTS["every second"]):
        a, b = (arrange(each.view(bool)) for each in bytes_)
        first, second = bytes_ != 0
        assert_same(matmul(a, b[0, 0]), (first & second[0, 0]).any(-1))
        assert_same(matmul(b[0, :, 0], a), (first & second[0, :, :1]).any(-2))
        assert_same(engine.vecdot(a, b), (first & second).any(-1))
        assert_same(engine.matvec(a, b[:, 0]), (first & second[:, :1]).any(-1))


@pytest.mark.parametrize("dtype", REDUCED, ids=str)
def test_reduced_floats_are_rounded_once(dtype):
    for shape in [(3000,), (70, 3000), (2, 100_000)]:
        a = np.full(shape, 2.0**-4, dtype)
        want = np.full(shape[:-1] * 2, shape[-1] * 2.0**-8).astype(dtype)
        assert_same(matmul(a, a.T.copy()), want)


def test_shapes_broadcast_as_in_numpy(rng):
    shapes = [
        (3,),
        (0,),
        (2, 3),
        (3, 3),
        (3, 0),
        (0, 3),
        (1, 3, 3),
        (5, 3, 3),
        (4, 1, 3, 2),
        (0, 3, 3),
        (2, 5, 1, 3),
        (),
    ]
    for name, first, second in itertools.product(("matmul", "dot", "inner", "kron", "outer", "vdot"), shapes, shapes):
        a, b = whole(rng, first, "c16"), whole(rng, second, "c8")
        try:
            want = getattr(np, name)(a, b)
        except ValueError:
            with pytest.raises(ValueError, match=name):
                getattr(engine, name)(a, b)
        else:
            assert_like(getattr(engine, name)(a, b), want, 0)


def test_broadcast_operands_and_64_dimensions(rng):
    a, b = np.broadcast_to(whole(rng, 70, float), (80, 70)), np.broadcast_to(whole(rng, (70, 1), float), (70, 90))
    assert_same(matmul(a, b), a @ b, zero_signs=False)
    deep = whole(rng, (5, *[1] * 61, 2, 2), float)
    assert_same(engine.matmul(deep, deep), deep @ deep, zero_signs=False)
    assert_same(engine.kron(deep, deep).squeeze(), np.kron(deep.squeeze(), deep.squeeze()))


def test_bits_do_not_depend_on_threads(rng):
    for first, second in [((300, 200), (200, 310)), ((900_001,),) * 2, ((9001, 4, 4),) * 2, ((7, 60, 60),) * 2]:
        a, b = dense(rng, first, "f4"), dense(rng, second, "f4")
        want = engine.matmul(a, b)
        for count in (1, 2, 3):
            with engine.threads(count):
                assert_same(engine.matmul(a, b), want)


@pytest.mark.parametrize("sizes", [(9, 2, 2, 2), (2, 9, 9, 9), (1, 60, 60, 60), (1, 60, 60, 1), (1, 2, 40_000, 2)])
@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_a_factor_of_zero_ignores_nan(sizes, dtype, rng):
    count, m, k, n = sizes
    a, b, nan = (
        whole(rng, (count, m, k), dtype),
        whole(rng, (count, k, n), dtype),
        np.full((count, m, n), np.nan, dtype),
    )
    assert_same(engine.baddbmm(nan, a, b, beta=0, alpha=2, out=nan.copy()), 2 * (a @ b), zero_signs=False)
    assert_same(engine.baddbmm(a @ b, a * np.nan, b, beta=2, alpha=0), 2 * (a @ b), zero_signs=False)
    assert np.isnan(engine.baddbmm(nan, a, b)).all()


def test_alpha_and_beta_are_weak_scalars():
    ones = np.ones((2, 2), np.int8)
    assert_same(engine.addmm(ones, ones, ones, beta=-1, alpha=100), np.full((2, 2), 199).astype(np.int8))
    assert_same(engine.addmm(ones, ones, ones, alpha=0.25), np.full((2, 2), 1.5))
    assert_same(engine.addmm(ones, ones.astype("f4"), ones, beta=1j), np.full((2, 2), 2 + 1j, "c8"))
    assert_same(engine.addr(np.eye(2, dtype=bool), [True, False], [False, True]), np.array([[1, 1], [0, 1]], bool))
    assert_same(engine.addmm(ones, ones[:, :0], ones[:0], beta=5), ones * 5)
    assert engine.addmm_(ones, ones, ones) is ones
    assert (ones == 3).all()
    with pytest.raises(OverflowError, match="addmm"):
        engine.addmm(ones, ones, ones, alpha=300)


@pytest.mark.parametrize("shape", [(3, 3), (9, 3, 3), (2, 11, 11), (1, 61, 61), (1, 300, 300)])
def test_errstate_is_honoured_without_spurious_errors(shape):
    huge, ones = np.full(shape, 1e30, "f4"), np.ones(shape, "f4")
    assert flags_of(matmul, huge, huge) == {"overflow"}
    assert flags_of(matmul, ones * np.inf, ones * 0) == {"invalid value"}
    assert flags_of(matmul, ones, huge) == set()
    by_blas = multiplying._method(ones.dtype, shape[-1], shape[-1], False) == multiplying.BLAS
    if not by_blas:  # a BLAS may pad with zeros
        assert flags_of(matmul, ones * np.inf, ones) == set()
        assert flags_of(matmul, ones, ones.mT.copy().mT * np.inf) == set()


def test_the_keywords_of_numpy_s_gufunc_keep_working(rng):
    a, b = dense(rng, (3, 4, 5)), dense(rng, (3, 5, 4))
    for keywords in [{"axes": [(2, 1), (2, 1), (0, 1)]}, {"dtype": "f4"}, {"order": "F"}, {"signature": "DD->D"}]:
        assert_like(engine.matmul(a, b, **keywords), np.matmul(a, b, **keywords), 0)
    assert_same(engine.matmul(a, b, np.empty((3, 4, 4), int), casting="unsafe"), (a @ b).astype(int))
    assert_same(engine.matmul(a[0], b[0], out=np.empty((2, 4, 4)))[1], a[0] @ b[0])
    assert type(engine.matmul(np.ma.masked_less(a, 0)[0, :, :4], b[0, :4])) is np.ma.MaskedArray


def test_multi_dot_takes_the_cheapest_order(rng):
    for shapes in [[(3, 4), (4,)], [(5,), (5, 2), (2, 7), (7,)], [(3, 9), (9, 1), (1, 8), (8, 2), (2, 6)]]:
        arrays = [whole(rng, shape, float) for shape in shapes]
        assert_like(engine.linalg.multi_dot(arrays), np.linalg.multi_dot(arrays), 0)
        assert engine.linalg.multi_dot(list(map(engine.meta.like, arrays))).shape == np.linalg.multi_dot(arrays).shape
    column = np.ones((10**6, 1))  # its outer product would not fit any memory
    assert (engine.linalg.multi_dot([column, column.T, column], out=np.empty_like(column)) == 10**6).all()
    with pytest.raises(ValueError, match="multi_dot"):
        engine.linalg.multi_dot([column, column, column])


def test_tensordot_takes_every_form_of_axes(rng):
    a, b = whole(rng, (3, 4, 5), float), whole(rng, (4, 5, 3), float)
    for axes in [0, 2, np.int64(2), (1, 0), [[0, 2], [-1, 1]], np.array([[0, 1, 2], [2, 0, 1]]), ([], [])]:
        assert_like(engine.tensordot(a, b, axes), np.tensordot(a, b, axes), 0)


@pytest.mark.parametrize("dtype", [*INTEGERS, *KINDS[:2], *COMPLEX], ids=str)
def test_cross_is_numpy_s(dtype, rng):
    a, b = whole(rng, (3, 41, 2), dtype), whole(rng, (41, 1, 3), dtype)
    for axisc in (0, 1, -1):
        got, want = engine.cross(a, b, 0, 2, axisc), np.cross(a, b, 0, 2, axisc)
        assert_same(got, want, zero_signs=False)
        assert got.strides == want.strides
    parallel = dense(rng, (50, 3), dtype)
    assert not engine.cross(parallel, parallel).any()
    with warnings.catch_warnings(action="ignore"):
        if np.lib.NumpyVersion(np.__version__) < "2.5.0.dev0":
            assert_same(engine.cross(a[0], a[1]), np.cross(a[0], a[1]))
        else:
            with pytest.raises(ValueError, match="3-dimensional"):
                engine.cross(a[0], a[1])


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_a_dot_of_strided_complex_vectors(dtype, rng):
    for size, step in itertools.product((2, 3, 4, 5, 9, multiplying.MAX_DEPTH + 1, 70_001), (-1, 3)):
        a, b = whole(rng, 3 * size, dtype)[::step][:size], whole(rng, 2 * size, dtype)[::2]
        assert_same(engine.aten.dot(a, b), (a * b).sum(), zero_signs=False)
        assert_same(engine.aten.vdot(a, b), (a.conj() * b).sum(), zero_signs=False)


def test_vdot_conjugates_its_first_argument(rng):
    for size, layout in itertools.product((1, 5, 300_001), ("dense", "reversed", "every second")):
        a, b = whole(rng, size, "c16"), whole(rng, size, "c16")
        assert engine.aten.vdot(LAYOUTS[layout](a), b) == (a.conj() * b).sum()


def test_a_dimension_beyond_32_bits_is_cut_up():
    a = engine.meta.empty((2**31 + 5, 3), "f4")
    assert engine.matmul(a.T, a).shape == (3, 3)
    for shape in ((2**33, 2**20), (2**20, 2**33)):
        out = engine.meta.empty(shape, "f4")
        plan = multiplying._tiling(out, multiplying.BLAS, out.dtype, 2**33, False, False, False)[0]
        assert max(plan.tile_rows, plan.tile_cols, plan.depth) < 2**31


@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        ("mm", [(2, 3), (4, 2)]), ("mm", [(3,), (3, 2)]), ("mv", [(2, 3), (3, 1)]), ("bmm", [(1, 2, 2), (3, 2, 2)]),
        ("addmm", [(3,), (2, 2), (2, 2)]), ("addmm", [(1, 2, 2), (2, 2), (2, 2)]), ("addr", [(2, 3), (3,), (2,)]),
        ("matmul", [(2, 2, 2), (3, 2, 2)]), ("cross", [(4,), (4,)]), ("cross", [(2, 3), (4, 3)]),
        ("tensordot", [(2, 3), (3, 2)]), ("dot", [(3,), (4,)]), ("inner", [(3,), (4,)]), ("vdot", [(3,), (4,)]),
    ],
)  # fmt: skip
def test_wrong_shapes_are_refused_by_name(name, shapes):
    for make in (np.ones, lambda shape: engine.meta.empty(shape, float)):
        with pytest.raises(ValueError, match=name):
            getattr(engine, name)(*map(make, shapes))


def test_matmul_takes_sig_for_signature():
    m = np.arange(4).reshape(2, 2)
    np.testing.assert_array_equal(engine.matmul(m, m, sig="dd->d"), (m @ m).astype(float), strict=True)
