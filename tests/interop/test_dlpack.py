"""Arrays that export DLPack, and scalars that look as if they did."""

import ml_dtypes
import numpy as np
import pytest

import engine
from engine._core import arguments


class Exporting(np.float64):
    """A scalar as NumPy's main branch has them."""

    def __dlpack__(self, **_):
        raise AssertionError("a scalar was taken for an array")

    __dlpack_device__ = __dlpack__


def test_a_scalar_with_dlpack_is_a_scalar():
    scalar = Exporting(4)
    assert not arguments.exports_dlpack(scalar) and not arguments.exports_dlpack(np.ndarray)
    assert engine.sqrt(scalar) == engine.add(np.ma.array(-2.0), scalar) == engine.sum(scalar) / 2 == 2
    assert engine.fuse(lambda x: x / 2)(scalar) == engine.add(1, 1, where=scalar, out=np.zeros(())) == 2
    assert engine.Tensor(scalar).shape == ()
    seen = []
    op = engine.register_structured_op(
        "scaled", lambda x, by: engine.meta.like(x), lambda out, x, by: seen.append(by) or np.multiply(x, by, out)
    )
    assert op(np.ones(1), scalar) == 4 and seen[0] is scalar


@pytest.mark.parametrize("name", ["bfloat16", "float8_e5m2", "float8_e4m3fn"])
def test_tensors_in_the_dtypes_of_ml_dtypes_come_in_without_a_copy(name):
    torch = pytest.importorskip("torch")
    tensor = torch.tensor([[1.0, 4], [16, -0.5]]).to(getattr(torch, name)).T
    array = engine.Tensor(tensor)
    assert (array.dtype, array.ctypes.data) == (getattr(ml_dtypes, name), tensor.data_ptr())
    assert np.asarray(array).astype(float).tolist() == tensor.float().tolist()
    if name == "bfloat16":
        assert engine.sqrt(tensor[0]).tolist() == engine.fuse(lambda x: np.sqrt(x))(tensor[0]).tolist() == [1, 4]
        assert engine.sum(tensor) == 20.5
        with pytest.raises((RuntimeError, TypeError)):
            engine.sqrt(tensor.requires_grad_())


def test_pinned_memory_is_the_cpus():
    torch = pytest.importorskip("torch")

    class Pinned(torch.Tensor):
        def is_pinned(self, *_):
            return True

    tensor = torch.full((2,), 4.0).as_subclass(Pinned)
    assert tensor.__dlpack_device__()[0] != 1
    assert engine.sqrt(tensor).tolist() == [2, 2] and engine.sum(tensor) == 8
