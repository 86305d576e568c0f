"""einsum, vecdot, matvec, vecmat and trace do what NumPy's do. Small whole numbers make every sum exact."""

import inspect
import itertools

import numpy as np
import pytest

import engine
from engine._ops.linalg import contracting
from tests.checks import python_frames
from tests.matrices import fresh_plans, oracle_on_one_thread  # noqa: F401
from tests.twins import DTYPES, assert_as_numpy, pick, scrambled, whole

pytestmark = pytest.mark.per_target


def random_einsum(rng):
    """Return subscripts and operands, with diagonals, ellipses, broadcast axes, and now and then an empty one."""
    lengths = {x: pick(rng, [1, 2, 2, 3, 3, 4, 5, 9, 17] if rng.random() < 0.99 else [0]) for x in "ijkB"}
    dtype, batch, terms, arrays = pick(rng, DTYPES), (3, 2)[: pick(rng, [0, 0, 0, 1, 2])], [], []
    dtypes = DTYPES if rng.random() < 0.2 else [dtype]
    for _ in range(pick(rng, [1, 2, 2, 2, 3, 3, 4])):
        letters = [*map(str, rng.choice([*lengths], rng.integers(4), replace=rng.random() < 0.2))]
        own = {x: 1 if rng.random() < 0.05 else length for x, length in lengths.items()}
        shape, at = [own[x] for x in letters], rng.integers(len(letters) + 1)
        if batch and rng.random() < 0.7:
            letters.insert(at, "...")
            shape[at:at] = batch[rng.integers(len(batch) + 1) :]
        terms.append("".join(letters))
        arrays.append(scrambled(rng, whole(rng, tuple(shape), pick(rng, [x for x in dtypes if x != "f2"] or ["f4"]))))
    kept = [x for x in rng.permutation([*lengths]) if x in "".join(terms) and rng.random() < 0.55]
    kept.insert(rng.integers(len(kept) + 1), "..." * bool(batch))
    return ",".join(terms) + f"->{''.join(kept)}" * (rng.random() < 0.85), arrays


def test_random_subscripts(rng):
    calls = [random_einsum(rng) for _ in range(500)]
    assert all([assert_as_numpy("einsum", text, *arrays) for text, arrays in calls])


def test_random_options(rng):
    native = 0
    for text, arrays in (random_einsum(rng) for _ in range(400)):
        shape = np.einsum(text, *arrays).shape
        options = {
            "order": pick(rng, "KACF"),
            "dtype": pick(rng, [x for x in DTYPES if x != "f2"]),
            "casting": pick(rng, ["no", "same_kind", "unsafe", "unsafe"]),
            "out": scrambled(rng, whole(rng, shape, pick(rng, [np.result_type(*arrays), float, complex]))),
        }
        native += assert_as_numpy("einsum", text, *arrays, **{k: v for k, v in options.items() if rng.random() < 0.4})
    assert native > 200


def test_optimize_gives_numpy_s_layout(rng):
    native = 0
    for text, arrays in (random_einsum(rng) for _ in range(250)):
        options = {"optimize": pick(rng, [True, "greedy", "optimal"]), "order": pick(rng, "KKKCF")}
        native += assert_as_numpy("einsum", text, *arrays, **options)
    assert native > 150
    chain = [whole(rng, (4, 4), float)] * 3
    assert assert_as_numpy("einsum", "ij,jk,kl", *chain, optimize=["einsum_path", (1, 2), (0, 1)])
    assert not assert_as_numpy("einsum", "ij,jk,kl", *chain, optimize="fastest")


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16", "i4", "i8", "u1", "f2", "?"])
def test_dot_products_of_every_short_length_and_count(dtype, rng):
    for count, length in zip(itertools.cycle([1, 2, 3, 7, 8, 9, 16, 17, 35]), [*range(1, 70), 256, 257, 4096, 4097]):
        a, b = whole(rng, (count, length), dtype), whole(rng, (count, length), dtype)
        assert assert_as_numpy("vecdot", a, b)
        assert_as_numpy("vecdot", a.copy("F"), b.copy("F"))
        assert assert_as_numpy("matmul", a[:, None], b[..., None])
        assert assert_as_numpy("dot", a, b[0])
        assert assert_as_numpy("dot", a[0, ::-1], b[0])


@pytest.mark.parametrize(
    ("text", "shapes"),
    [
        ("ij,ij->i", [(90_000, 3)] * 2),
        ("ij,ij->j", [(300, 700)] * 2),
        ("ij,ji", [(300, 400), (400, 300)]),
        ("ni,ij,nj->n", [(20_000, 8), (8, 8), (20_000, 8)]),
        ("nki,kij,nkj->nk", [(3000, 6, 4), (6, 4, 4), (3000, 6, 4)]),
        ("nk,nki,nkj->kij", [(3000, 6), (3000, 6, 4), (3000, 6, 4)]),
        *[("aib,ij->ajb", [(3, 5, n), (5, 4)]) for n in (15, 16)],
        *[("ijn,jn->in", [(3, 5, n), (5, n)]) for n in (7, 8)],
    ],
)
def test_larger_contractions_on_any_thread_count(text, shapes, rng):
    assert assert_as_numpy("einsum", text, *[whole(rng, shape, "f8") for shape in shapes])
    arrays, results = [rng.normal(size=shape) for shape in shapes], set()
    for count in (1, 2, 3):
        with engine.threads(count):
            results.add(engine.einsum(text, *arrays).tobytes())
    assert len(results) == 1


def test_sublists_and_scalars_are_planned():
    a = np.arange(12.0).reshape(3, 4)
    for args in [(a, [0, 1], a, [2, 1]), (a, [..., 30], a, (..., 30), [...]), (a, [1, 0]), (",ij,", 2, a, a[1, 1])]:
        assert assert_as_numpy("einsum", *args)
        assert not python_frames(engine.einsum, *args)
    assert assert_as_numpy("einsum", b" i , i ", [1, 2], (3.5, 4))
    assert [engine.einsum(",i", x, a[0])[1] for x in (2.0, 3.0)] == [2, 3]


def test_a_diagonal_is_a_view_to_write_through():
    for _ in range(2):
        a = np.zeros((3, 3))
        engine.einsum("ii->i", a)[:] = 1
        assert (a == np.eye(3)).all()
    assert not engine.einsum("ii->i", np.broadcast_to(a, a.shape)).flags.writeable


def test_out_may_be_an_operand(rng):
    a = whole(rng, (20, 20), float)
    want = a @ a @ a
    assert engine.einsum("ij,jk,kl", a, a, a, out=a) is a
    assert (a == want).all()


def test_infinities_zeros_and_warnings_are_numpy_s():
    wild, signs = np.array([np.inf, 1e308]), np.array([1, -0.5])
    for text, optimize in itertools.product(["i,j->", "i,j", "i,i"], [False, True]):
        assert_as_numpy("einsum", text, wild, signs * 4, optimize=optimize)
    assert_as_numpy("einsum", "i,j,j->i", wild, signs, signs[::-1] + 1)
    assert not np.signbit(engine.einsum("i,j", [0.0], [-1.0])).any()
    assert assert_as_numpy("vecdot", wild[1:], wild[1:])


@pytest.mark.usefixtures("fresh_plans")
def test_a_huge_partial_product_is_left_to_numpy(monkeypatch, rng):
    monkeypatch.setattr(contracting, "MAX_PARTIAL", 100)
    assert not assert_as_numpy("einsum", "ij,ik,il->jkl", *[whole(rng, (50, 3), float)] * 3)


_MATRIX = np.ones((2, 3))


@pytest.mark.parametrize(
    "args",
    [
        (), ("i",), (0, 0), ("ij", _MATRIX, _MATRIX), ("ij,", _MATRIX), ("i", _MATRIX), ("ijk", _MATRIX),
        ("i..", _MATRIX), ("......", _MATRIX), ("i$", _MATRIX), ("ij->k", _MATRIX), ("ij->ii", _MATRIX),
        ("...->", _MATRIX), ("ii", _MATRIX), ("ij-", _MATRIX), ("ij->i->", _MATRIX), ("ij,ji", _MATRIX, _MATRIX),
        (_MATRIX, [0, 52]), (_MATRIX, [0, -1]), (_MATRIX, [0, "j"]), (_MATRIX, [..., ...]), (_MATRIX, [0, True]),
        ("ié", _MATRIX),
    ],
)  # fmt: skip
def test_bad_subscripts_are_refused(args):
    with pytest.raises((TypeError, ValueError)) as theirs:
        np.einsum(*args)
    with pytest.raises(ValueError if theirs.errisinstance(ValueError) else TypeError, match="einsum"):
        engine.einsum(*args)


def test_operands_are_gathered_by_position_alone():
    assert str(inspect.signature(engine.einsum)).startswith("(*operands, out=None, optimize=False")
    assert str(inspect.signature(engine.gradient)) == "(f, *varargs, axis=None, edge_order=1)"
    assert engine.gradient._bind(1, 2, 3) == {"f": 1, "varargs": (2, 3), "axis": None, "edge_order": 1}
    assert engine.gradient(f=[1, 3]).tolist() == [2, 2]
    with pytest.raises(TypeError, match="varargs"):
        engine.gradient([1, 3], varargs=(2,))


def test_random_products_of_vectors(rng):
    cores = {"vecdot": ("k", "k"), "linalg.vecdot": ("k", "k"), "matmul": ("mk", "km")}
    cores |= {"matvec": ("mk", "k"), "vecmat": ("k", "km")} if hasattr(np, "matvec") else {}
    native = 0
    for _ in range(400):
        name, dtype = pick(rng, [*cores]), pick(rng, DTYPES)
        lengths = {x: pick(rng, [0, 1, 1, 2, 2, 3, 3, 4, 9, 20]) for x in "abkm"}
        shapes = [[lengths[x] for x in "ab"[rng.integers(3) :] + core] for core in cores[name]]
        arrays = [scrambled(rng, whole(rng, shape, pick(rng, [dtype] * 40 + [*DTYPES]))) for shape in shapes]
        options = {"axis": pick(rng, [0, -1, -2])} if "dot" in name and rng.random() < 0.3 else {}
        native += assert_as_numpy(name, *arrays, **options)
    assert native > 320
    assert not assert_as_numpy("vecdot", _MATRIX, _MATRIX, keepdims=True)


def test_random_traces(rng):
    native = 0
    for _ in range(150):
        a = scrambled(rng, whole(rng, rng.integers(0, 6, rng.integers(1, 5)), pick(rng, DTYPES)))
        offset, dtype = int(rng.integers(-6, 7)), pick(rng, [None, None, complex])
        native += assert_as_numpy("trace", a, offset, *rng.integers(-2, 3, 2).tolist(), dtype)
        native += assert_as_numpy("linalg.trace", a, offset=offset, dtype=dtype)
    assert native > 150


@pytest.mark.parametrize(
    ("args", "is_native"),
    [
        (("ij->j", _MATRIX), True),
        (("...j,...j", _MATRIX, _MATRIX), True),
        (("ij->ji", _MATRIX), False),
        (("ii->", np.eye(3)), False),
        (("ij,ij", *[_MATRIX.astype("f2")] * 2), False),
    ],
)
def test_accelerate_leaves_views_diagonals_and_float16_to_numpy(args, is_native):
    with engine.accelerate(0), engine.profile() as report:
        np.einsum(*args)
    assert [row.ran_on for row in report.rows if row.op == "einsum"] == ["engine" if is_native else "NumPy"]


def test_a_fused_function_may_call_einsum(rng):
    def quadratic(x, q):
        return np.einsum("ni,ij,nj->n", x + 1, q, x) * 2

    x, q = whole(rng, (9, 3), float), whole(rng, (3, 3), float)
    assert (engine.fuse(quadratic)(x, q) == quadratic(x, q)).all()
