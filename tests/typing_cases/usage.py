"""Calls whose types mypy must infer. A line that must be refused has a `type: ignore`, which mypy reports if unused.

tests/test_types.py checks this file, and does not run it.
"""

from typing import Any, assert_type

import numpy as np
import numpy.typing as npt

import engine
from engine import agg, aten, nn
from engine.meta import MetaArray

Array = npt.NDArray[Any]


class Series:
    """Stands in for pandas' class, which has types only where pandas-stubs is installed."""

    iloc: object

    def __array__(self) -> Array:
        raise NotImplementedError


def arrays(x: npt.NDArray[np.float64], flag: bool) -> None:
    assert_type(engine.exp(x), Array)
    assert_type(engine.add([1, 2], 3, alpha=2), Array)
    assert_type(engine.multiply(2.0, x, out=x, where=x > 0), Array)
    assert_type(engine.special.erf(x), Array)
    assert_type(engine.fft.rfft(x, norm="ortho"), Array)
    assert_type(engine.concatenate([x, x], axis=None), Array)
    assert_type(engine.add.accumulate(x), Array)
    assert_type(nn.conv2d(x, x, padding="same"), Array)
    assert_type(agg.move_mean(x, window=3), Array)
    assert_type(aten._log_softmax(x, 0, False), Array)
    assert_type(engine.sqrt_(x), npt.NDArray[np.float64])
    assert_type(engine.sum(x, 0, keepdims=True), Array)
    assert_type(engine.random.normal(0, 1, 10), Array)
    assert_type(engine.random.normal(size=(2, 3), rng=7), Array)
    assert_type(engine.linspace(0, 1, 5), Array)
    assert_type(engine.where(x > 0, x, 0), Array)
    assert_type(nn.max_pool2d(x, 2), Array)
    assert_type(nn.max_pool2d(x, 2, return_indices=flag), Any)


def mixed_lists(x: npt.NDArray[np.float64]) -> None:
    engine.concatenate([[0.0], x])
    engine.hstack([0.0, x])
    engine.column_stack([x, [1, 2, 3]])
    engine.select([x > 0, x < 0], [x, 0])
    engine.linalg.multi_dot([x, [[1.0]]])
    engine.pad(x, 1, mode=lambda *_: None)
    engine.add.reduce(x, axis=(0, 1), initial=1)
    engine.add.reduce(x, axsi=0)  # type: ignore[call-arg]


def scalars(x: npt.NDArray[np.float64]) -> None:
    assert_type(engine.exp(1.0), Any)
    assert_type(engine.add(1, np.float32(2)), Any)
    assert_type(engine.sum(x, axis=0), Any)
    assert_type(engine.mean(x), np.float64)
    assert_type(engine.mean([1, 2]), Any)
    assert_type(engine.random.normal(), Any)
    assert_type(engine.argmax(x), np.intp)
    assert_type(engine.any(x), np.bool)
    assert_type(engine.allclose(x, x), bool)
    assert_type(engine.copyto(x, x), None)


def several_results(x: npt.NDArray[np.float64]) -> None:
    assert_type(engine.divmod(x, 2), tuple[Array, Array])
    assert_type(engine.where(x > 0), tuple[Array, ...])
    assert_type(engine.histogram(x, bins="auto"), tuple[Array, Array])
    assert_type(nn.max_pool2d(x, 2, return_indices=True), tuple[Array, Array])
    assert_type(engine.topk(x, 2).indices, Array)
    assert_type(aten.max(x, 1), engine.ValuesAndIndices[Any])
    assert_type(engine.linalg.eigh(x).eigenvectors, Array)
    assert_type(engine.linalg.svd(x).Vh, Array)
    assert_type(engine.linalg.svd(x, compute_uv=False), Array)
    assert_type(engine.linalg.qr(x, "r"), Array)


def other_arrays(x: npt.NDArray[np.float64], tensor: engine.Tensor, meta: MetaArray, series: Series) -> None:
    assert_type(engine.exp(tensor), engine.Tensor)
    assert_type(engine.add(x, tensor), engine.Tensor)
    assert_type((tensor + 1).sigmoid(), engine.Tensor)
    assert_type(engine.hypot(meta, x), MetaArray)
    assert_type(engine.stack([meta, meta]), MetaArray)
    assert_type(engine.topk(meta, 2).values, MetaArray)
    assert_type(engine.argmax(meta), Any)
    assert_type(engine.exp(series), Any)
    assert_type(engine.add(x, series), Any)


def other_names(x: npt.NDArray[np.float64]) -> None:
    assert_type(engine.zeros(3).dtype, np.dtype[np.float64])
    assert_type(engine.ones(3, engine.float32).dtype, np.dtype[np.float32])
    assert_type(engine.pi, float)
    assert_type(engine.random.default_rng(0), np.random.Generator)
    assert_type(engine.random.fast_rng(0), np.random.Generator)
    assert_type(engine.linalg.LinAlgError(), np.linalg.LinAlgError)
    assert_type(engine.get_num_threads(), int)
    assert_type(engine.ops(), list[str])
    assert_type(engine.add.nin, int)
    assert_type(engine.matmul.signature, str)
    engine.fft.fftshift(x)
    engine.special.jv(1, x)
    with engine.accelerate(), engine.threads(1), engine.special.errstate(all="raise"):
        pass


@engine.fuse
def scaled(x: Array, factor: float = 2.0) -> Array:
    return x * factor


class Model:
    @engine.fuse(strict=True)
    def step(self, x: Array) -> tuple[Array, int]:
        return x + 1, 0


def fused(x: npt.NDArray[np.float64], meta: MetaArray) -> None:
    assert_type(scaled(x, factor=3), Array)
    assert_type(scaled.function(x), Array)
    assert_type(Model().step(x), tuple[Array, int])
    Model.step(Model(), x)
    scaled(x, out=x)
    scaled.explain(x)
    scaled.explain(meta)
    Model().step.explain(x)
    Model().step.cache_clear()
    scaled(x, "3")  # type: ignore[call-overload]
    scaled(x, facter=3)  # type: ignore[call-overload]
    scaled.explain()  # type: ignore[call-overload]
    scaled.explane(x)  # type: ignore[attr-defined]
    Model().step(x, x)  # type: ignore[call-overload]


def mistakes(x: npt.NDArray[np.float64]) -> None:
    engine.sume(x)  # type: ignore[attr-defined]
    engine.linalg.invv(x)  # type: ignore[attr-defined]
    engine.fft.fftt(x)  # type: ignore[attr-defined]
    engine.random.normall()  # type: ignore[attr-defined]
    engine.special.erff(x)  # type: ignore[attr-defined]
    nn.reluu(x)  # type: ignore[attr-defined]
    aten.addd(x)  # type: ignore[attr-defined]
    agg.move_summ(x)  # type: ignore[attr-defined]
    engine.add.reduse(x)  # type: ignore[attr-defined]
    engine.Tensor(x).sigmoyd()  # type: ignore[attr-defined]
    engine.sum(x, axes=0)  # type: ignore[call-overload]
    engine.sum(x, axis=0.5)  # type: ignore[call-overload]
    engine.add(x)  # type: ignore[call-overload]
    engine.exp(None)  # type: ignore[call-overload]
