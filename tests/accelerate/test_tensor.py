"""engine.Tensor."""

import copy
import gc
import operator
import pickle
import tracemalloc
import weakref

import numpy as np
import pytest
import scipy.special

import engine
from engine._core import operators
from engine._generated.table import METHODS
from tests.accelerate.test_accelerate import LEFT, SERVED
from tests.accelerate.test_accelerate import X as FLOATS
from tests.as_numpy import assert_same_behaviour, on_tensors, runners, watch
from tests.checks import assert_same
from tests.conftest import SANITIZED

X = np.arange(1, 13).reshape(3, 4)


def test_it_is_a_view_and_survives_copies():
    tensor = engine.Tensor(X)
    assert isinstance(tensor, np.ndarray) and np.shares_memory(tensor, X)
    for made in (
        tensor[1:],
        tensor.T,
        copy.deepcopy(tensor),
        pickle.loads(pickle.dumps(tensor)),
        engine.Tensor([1], "f4"),
    ):
        assert type(made) is engine.Tensor
    assert b"engine._" not in pickle.dumps(tensor) and repr(tensor).startswith("Tensor([[")
    with pytest.raises(TypeError, match="mask"):
        engine.Tensor(np.ma.array(X))


def test_operators_and_numpy_s_functions_run_on_the_engine(rng):
    x = rng.random(70_000)
    tensor = engine.Tensor(x)
    assert (np.tan(x) != engine.tan(x)).any()
    for got, want in [
        (np.tan(tensor), engine.tan(x)),
        (scipy.special.erf(tensor), engine.erf(x)),
        (tensor**x, engine.power(x, x)),
        (np.cumsum(tensor), engine.cumsum(x)),
        (np.add.accumulate(tensor), engine.cumsum(x)),
        (np.roll(tensor, 1), np.roll(x, 1)),
        (np.concatenate([x, tensor]), np.r_[x, x]),
        (scipy.special.jv(1, tensor), scipy.special.jv(1, x)),
        (engine.fuse(lambda x: x * 2)(tensor), x * 2),
    ]:
        assert type(got) is engine.Tensor
        assert_same(got, want)
    assert engine.Tensor(np.broadcast_to(np.float32(1), (2**25, 2))).sum(0).tolist() == [2**25] * 2
    for function in (operator.add, operator.floordiv, operator.lt, operator.lshift, divmod, lambda a, b: a.T @ b):
        assert_same(function(engine.Tensor(X), X[::-1]), function(X, X[::-1]))
        assert_same(function(X, engine.Tensor(X[::-1])), function(X, X[::-1]))


def test_writing_in_place():
    tensor = alias = engine.Tensor(X.copy())
    tensor += 2
    assert tensor is alias and tensor.gcd_(4) is tensor and np.negative(tensor, out=tensor) is tensor
    np.add.at(tensor, (0, [0, 0]), 1)
    assert tensor[0].tolist() == [1, -4, -1, -2]
    with pytest.raises(TypeError):
        tensor /= 2


def test_methods_come_from_the_declarations():
    assert {"gcd", "gcd_", "sigmoid", "topk"} <= {*METHODS} <= {*dir(engine.Tensor)}
    tensor = engine.Tensor(X)
    assert_same(tensor.gcd(6), np.gcd(X, 6))
    assert_same(tensor.sigmoid(), engine.sigmoid(X))
    best = tensor.topk(1)
    assert type(best.values) is engine.Tensor and best.indices.tolist() == [[3]] * 3


@pytest.mark.parametrize("name", [*operators.METHODS, "sort", "astype", "copy", "reshape"])
def test_ndarray_s_methods_keep_their_meaning(name):
    needs = {"argpartition": (1,), "clip": (3,), "dot": (X.T,), "searchsorted": (5,), "take": ([1],), "astype": ("f4",)}
    arguments = needs.get(name, {"reshape": (-1,), "repeat": (2,)}.get(name, ()))
    plain = X[0, :3].copy() if name in ("searchsorted", "argpartition") else X[:, ::-1].copy()
    tensor = engine.Tensor(plain.copy())
    got, want = getattr(tensor, name)(*arguments), getattr(plain, name)(*arguments)
    assert_same(tensor, plain)
    assert got is want if want is None else np.allclose(got, want) and np.asarray(got).dtype == np.asarray(want).dtype


@pytest.mark.parametrize("call", [*(call for _, call in SERVED), *LEFT.values()])
def test_it_behaves_as_an_ndarray(call):
    assert_same_behaviour(on_tensors(call, [FLOATS.copy()]), watch(call, [FLOATS.copy()]))


@pytest.mark.parametrize("word", [*operators.BINARY, *operators.COMPARISONS])
def test_each_operator_with_each_kind_of_operand(word):
    plain = divmod if word == "divmod" else getattr(operator, f"__{word}__")
    others = [2, 0.5, True, 1j, 300, np.float32(2), np.array(2), X[0], X.T, [1, 2, 3, 4], None, "a"]
    for function in (plain, lambda a, b: plain(b, a), getattr(operator, f"i{word}", plain)):
        for dtype in ("u1", "f4", "?", "m8[s]" if word in operators.BINARY else "i8"):
            for other in others:
                want = watch(function, [X.astype(dtype), copy.copy(other)])
                assert_same_behaviour(on_tensors(function, [X.astype(dtype), copy.copy(other)]), want)


def test_large_and_small_calls_run_on_the_engine():
    def program(x, small):
        x[1:] = x[x >= 0][1:].astype("i8")
        x[x > 2] = x.sum()
        return np.sort(x), -small * small == 1

    ran = runners(program, engine.Tensor(np.ones(70_000)), engine.Tensor(X))
    assert set.union(*ran.values()) == {"engine"}
    assert {"a[index]", "a[index] = value", "a[slice] = value", "ndarray.sum", "sort", "negative", "equal"} <= {*ran}


def test_numpy_s_functions_keep_the_type():
    x = engine.Tensor(X * 1.0)
    made = [np.pad(x, 1), np.unique(x), *np.meshgrid(x[0], x[1]), np.einsum("ij->j", x), np.linalg.qr(x).R, np.copy(x)]
    made += [np.interp(x, [0, 9], [0, 1]), np.zeros_like(x), np.block([[x, x]]), *np.nonzero(x), np.ones(2, like=x)]
    assert {type(each) for each in made} == {engine.Tensor}
    assert type(x.astype("f4", subok=False)) is np.ndarray and type(x.sum()) is np.float64
    assert np.apply_along_axis(lambda row: row.sigmoid(), 0, x).shape == x.shape
    assert runners(np.unwrap, engine.Tensor(np.ones(9))) == {"unwrap": {"NumPy"}}


def test_other_subclasses_keep_their_meaning():
    class Counted(engine.Tensor):
        def __array_ufunc__(self, *args, **kwargs):
            return "mine"

    assert Counted(X) + 1 == -Counted(X) == engine.Tensor(X) * Counted(X) == "mine"
    assert (engine.Tensor(X) + np.ma.masked_less(X, 5)).count() == 8
    square = X[:, :3]
    assert_same(engine.Tensor(square) * square.view(np.matrix), square @ square)


def test_results_own_their_data_and_die_at_once():
    gc.disable()
    try:
        x = engine.Tensor(np.arange(70_000.0))
        for make in (lambda: x + 1, x.copy, lambda: np.sort(x), lambda: divmod(x, 2)[1], lambda: x[x > 9]):
            result = make()
            assert result.base is None and result.flags.owndata
            result.resize(5, refcheck=False)
            alive = weakref.ref(result)
            del result
            assert alive() is None
    finally:
        gc.enable()


def test_temporaries_are_reused():
    a = engine.Tensor(np.full(2**17, 2.0))
    1 - a * a / 2 + a  # the first calls load their ops
    for _ in range(20):  # the interpreter specialises its instructions
        tracemalloc.start()
        total = 1 - a * (a + a + 1) / 2
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert type(total) is engine.Tensor and (total == -4).all() and a.nbytes <= peak < 1.5 * a.nbytes


@pytest.mark.skipif(SANITIZED, reason="NumPy reuses no temporaries under ASan")
def test_only_temporaries_that_suit_are_reused():
    plain = np.full((2**10, 2**7), 2)
    a = engine.Tensor(plain)
    held, boxed, arguments = a + 0, np.empty(1, object), (a + 0, 1)
    boxed[0] = a + 0
    held + 1, 1 + held, a[:] + 1, engine.Tensor(plain) + 1, boxed + 1, operator.add(*arguments)
    only_here = a + 0  # no closure has it, so from Python 3.14 on the stack and a callee borrow its one reference
    only_here + 1, 1 + only_here, a * only_here, (lambda x: x + 1)(only_here), (lambda x: (y := x) + 1 + y)(only_here)
    assert all((each == 2).all() for each in (a, only_here, held, boxed[0], arguments[0]))
    for formula in (
        lambda a: (a + 0) / 4,
        lambda a: (a + 0) * 0.5,
        lambda a: (a + 0) + a[None],
        lambda a: a.copy("F") - (a + 0),
        lambda a: (a > 0) & True,
        lambda a: 7 % (a + 1),
    ):
        assert_same_behaviour(on_tensors(formula, [plain]), watch(formula, [plain]))
