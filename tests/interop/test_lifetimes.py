"""Calls on Tensors, fused functions and containers free their arrays at once, with no help from the cycle collector."""

import gc
import tracemalloc

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import engine
from tests.interop.test_labels import Wrapping

SIZE = 40_000


def tensor(x):
    return engine.Tensor(x)


def labelled(x):
    return xr.DataArray(x.reshape(-1, 100), dims=["a", "b"])


def writes(x):
    y = x * 2
    y[y > 1] = 0
    y += x
    return np.sort(y)[::2], y.sum() / len(x)


def refused(function, *args):
    try:
        function(*args)
    except (TypeError, ValueError):
        return
    raise AssertionError("the call was not refused")


AFFINE, WRITES = engine.fuse(lambda x, k=0.5: x * k + 1), engine.fuse(writes)
CALLS = {
    "operators": lambda x: tensor(x) * 0.5 + 1,
    "in place": lambda x: tensor(x).__iadd__(1).sqrt_(),
    "two results": lambda x: divmod(tensor(x), 2),
    "named results": lambda x: tensor(x).cummax(0),
    "ufunc methods": lambda x: np.add.accumulate(tensor(x)),
    "functions": lambda x: np.concatenate([tensor(x), x]),
    "functions of NumPy's": lambda x: np.roll(tensor(x), 1),
    "ops": lambda x: engine.nn.gelu(engine.cumsum(tensor(x))),
    "refusals": lambda x: refused(np.add, tensor(x), x[1:]),
    "fused": lambda x: (AFFINE(x), AFFINE(x, k=2), AFFINE(x, out=x.copy()), WRITES(x)),
    "fused on a Tensor": lambda x: AFFINE(tensor(x)),
    "fused refusal": lambda x: refused(engine.fuse(lambda x: x if (x + 1).any() else -x, strict=True), x),
    "first fused call": lambda x: engine.fuse(writes)(x),
    "series": lambda x: (engine.rsqrt(s := pd.Series(x, copy=False)), AFFINE(s), engine.round(s), engine.sum(s)),
    "nullable": lambda x: engine.rsqrt(pd.Series(x, dtype="Float64")),
    "frame": lambda x: engine.rsqrt(pd.DataFrame({"a": x, "b": x.astype("f4")})),
    "data array": lambda x: (engine.rsqrt(y := labelled(x)), AFFINE(y), engine.where(y > 0, y, 0)),
    "dimension": lambda x: engine.special.logsumexp(y := engine.cumsum(labelled(x), "a"), "a", b=y),
    "parts": lambda x: engine.concatenate([labelled(x)] * 2, "a"),
    "dask": lambda x: engine.var(AFFINE(da.from_array(x, SIZE // 2, name=False))),
    "masked": lambda x: (engine.sqrt(np.ma.array(x)), engine.sum(np.ma.array(x))),
    "array-like": lambda x: (engine.sqrt(Wrapping(x)), engine.cumsum(Wrapping(x))),
}


@pytest.fixture
def traced_without_collector():
    gc.disable()
    tracemalloc.start()
    yield tracemalloc.get_traced_memory
    tracemalloc.stop()
    gc.enable()


@pytest.mark.parametrize("name", CALLS)
def test_a_call_leaves_no_array_behind(name, request):
    CALLS[name](np.ones(SIZE))
    memory = request.getfixturevalue("traced_without_collector")
    CALLS[name](np.ones(SIZE))
    assert memory()[0] < 4 * SIZE


def test_a_loop_on_a_tensor_holds_only_its_live_arrays(traced_without_collector):
    x = engine.Tensor(np.ones(SIZE))
    for _ in range(50):
        x = x * 0.5 + 1
    assert 2 * x.nbytes < traced_without_collector()[1] < 4 * x.nbytes
