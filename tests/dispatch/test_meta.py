"""Meta arrays. tests/ops/test_ops.py compares every op's meta call with its real one."""

import tracemalloc

import numpy as np
import pytest

import engine
from engine import meta


@pytest.mark.parametrize("shape", [(), 5, (2, 3, 4), (3, 0, 2), (1, 4)])
@pytest.mark.parametrize("order", "CF")
def test_empty_and_like_describe_numpy_s_array(shape, order):
    real = np.empty(shape, "c8", order)
    for ours, theirs in [
        (meta.empty(shape, "c8", order), real),
        (meta.like(real).T, real.T),
        (meta.like(real).imag, real.imag),
    ]:
        for name in ("shape", "strides", "dtype", "ndim", "size", "itemsize", "nbytes"):
            assert getattr(ours, name) == getattr(theirs, name)


def test_a_meta_call_allocates_no_data():
    column = meta.empty((10**7, 1), "f4")
    tracemalloc.start()
    try:
        result = engine.exp(engine.add(column, column.T))
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()
    assert (result.shape, result.dtype, result.strides) == ((10**7, 10**7), np.float32, (4 * 10**7, 4))


def test_real_operands_beside_a_meta_array_are_left_alone():
    out = np.zeros(3)
    assert engine.add(meta.empty(3), np.ones(3), out=out) is out
    assert engine.add(out, 1, where=meta.empty(3, bool), out=out) is out
    assert engine.add(out, 1, out=meta.empty(3)).shape == (3,)
    assert not out.any()


def test_numpy_s_ufuncs_reach_the_ops():
    assert np.hypot(meta.empty((2, 1), "i2"), np.ones(3, "f2")).dtype == np.float32
    with pytest.raises(TypeError):
        np.isnat(meta.empty(3, "M8[D]"))


def test_a_meta_array_never_poses_as_data():
    for use in (np.asarray, bool, list, memoryview, lambda x: engine.add([x], 1), lambda _: meta.MetaArray()):
        with pytest.raises(TypeError):
            use(meta.empty(3))
    with pytest.raises(ValueError, match="depends on values"):
        engine.where(meta.empty(3, bool))


@pytest.mark.parametrize("shape", [-1, (2**40, 2**40), (1,) * 65])
def test_impossible_shapes_are_refused(shape):
    with pytest.raises(ValueError):
        meta.empty(shape)
