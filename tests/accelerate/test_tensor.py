"""engine.Tensor."""

import copy
import operator
import pickle

import numpy as np
import pytest
import scipy.special

import engine
from engine._core import operators
from engine._generated.table import METHODS
from tests.checks import assert_same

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
    arguments = needs.get(name, (-1,) * (name == "reshape"))
    plain = X[0, :3].copy() if name in ("searchsorted", "argpartition") else X[:, ::-1].copy()
    tensor = engine.Tensor(plain.copy())
    got, want = getattr(tensor, name)(*arguments), getattr(plain, name)(*arguments)
    assert_same(tensor, plain)
    assert got is want if want is None else np.allclose(got, want) and np.asarray(got).dtype == np.asarray(want).dtype
