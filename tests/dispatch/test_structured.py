"""Structured ops in Python: all variants from one meta and one impl."""

import numpy as np
import pytest

import engine
from engine._dispatch.structured import Declaration, Output
from tests.checks import assert_same
from tests.dispatch.ops import make_op


def flip_and_count_meta(x, scale):
    if x.ndim != 1:
        raise ValueError("flip_and_count: x must have one dimension")
    return Declaration([Output(x.shape, x.dtype, contiguous=True), Output((), np.dtype(np.int64))], (x, scale))


def flip_and_count_impl(flipped, count, x, scale):
    assert flipped.flags.c_contiguous and flipped.dtype == x.dtype
    for index in range(len(x)):  # wrong if the output is the input
        flipped[index] = x[-1 - index] * scale
    count[...] = len(x)


flip_and_count = make_op(
    "flip_and_count(x: Array, scale: int = 1, *, out=None)", flip_and_count_meta, flip_and_count_impl
)
X = np.arange(5.0)


def test_functional_and_meta_calls():
    flipped, count = flip_and_count(X, scale=2)
    assert_same(flipped, X[::-1] * 2)
    assert type(count) is np.int64 and count == 5
    described = flip_and_count(engine.meta.like(X))
    assert [(x.shape, x.dtype, x.strides) for x in described] == [((5,), float, (8,)), ((), np.int64, ())]


@pytest.mark.parametrize(
    "make", [lambda x: np.empty(5), lambda x: np.empty(10)[::2], lambda x: np.empty(5, "f4"), lambda x: x]
)
def test_any_out_gets_the_result(make):
    x = X.copy()
    out = make(x)
    assert flip_and_count(x, out=(out, None))[0] is out
    assert out.tolist() == [4, 3, 2, 1, 0]


@pytest.mark.parametrize("convert", [np.asarray, engine.meta.like])
def test_every_check_runs_in_every_variant(convert):
    count = np.zeros((), int)
    for exception, x, out in [
        (ValueError, X[None], (None, count)),
        (ValueError, X, (np.empty(4), count)),
        (ValueError, X, (np.broadcast_to(0.0, 5), count)),
        (ValueError, X, np.empty(5)),
        (TypeError, X, (np.empty(5, int), count)),
        (TypeError, X, ([0] * 5, count)),
    ]:
        with pytest.raises(exception, match="flip_and_count"):
            flip_and_count(convert(x), out=out)
    with pytest.raises(TypeError, match=r"flip_and_count\(\).*colour"):
        flip_and_count(X, colour=1)
    assert count == 0


def test_a_parameter_that_only_a_newer_numpy_has_goes_to_it(monkeypatch):
    with pytest.raises(TypeError, match=r"ptp.*unexpected keyword argument 'novel'"):
        engine.ptp(np.ones(3), novel=1)
    monkeypatch.setattr(np, "ptp", lambda a, axis=None, *, novel=0: (axis, novel))
    assert engine.ptp(np.ones(3), axis=0, novel=1) == (0, 1)
    assert engine.ptp(np.ones(3), axis=0) == 0
