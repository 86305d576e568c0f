import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import robust
import scipy.special
from scipy.spatial.distance import cdist

import engine

RNG = np.random.default_rng(0)


def test_huber_is_a_whole_op():
    residual, delta = RNG.normal(size=(300, 500)), RNG.uniform(0.1, 2, 500)
    want = scipy.special.huber(delta, residual)
    np.testing.assert_allclose(robust.huber(residual[::-1].astype(">f8"), delta), want[::-1], 1e-15)
    np.testing.assert_allclose(robust.mean_loss(residual, 0, delta), want.mean())
    kept = robust.huber(residual, delta, out=np.zeros_like(want), where=residual > 0)
    np.testing.assert_allclose(kept, want * (residual > 0), 1e-15)
    assert robust.huber.inplace(residual, delta) is residual
    np.testing.assert_allclose(residual, want, 1e-15)
    assert robust.huber(engine.meta.empty((10**6, 10**6), "f4"), 1.0).dtype == np.float32
    assert robust.huber(np.int8([3]), 1).dtype == np.float64
    assert pickle.loads(pickle.dumps(robust.huber)) is robust.huber


def test_a_status_becomes_an_exception():
    for call in (robust.huber, lambda x, delta: robust.mean_loss(x, 0, delta)):
        with pytest.raises(ValueError, match="huber: delta must be positive"):
            call(np.ones(100_000), np.r_[np.ones(99_999), 0])


def test_cauchy_is_a_whole_op():
    residual = RNG.normal(size=(300, 501))
    for dtype, tolerance in [("f8", 1e-15), ("f4", 1e-6), ("f2", 1e-3)]:
        square = (residual.astype(dtype).astype(float) / 2) ** 2
        loss, weight = robust.cauchy(residual.astype(dtype).T, 2)
        assert loss.dtype == weight.dtype == dtype
        np.testing.assert_allclose(loss.T, 2 * np.log1p(square), tolerance, np.finfo(dtype).tiny)
        np.testing.assert_allclose(weight.T, 1 / (1 + square), tolerance)
    with pytest.warns(RuntimeWarning, match="invalid value encountered in cauchy"):
        robust.cauchy([0.0], 0)


def test_the_formulas_follow_the_engine_s_instruction_set(tmp_path):
    program = "import robust; print(robust.rms([3, -3]), open('/proc/self/maps').read())"
    for target in {"baseline", engine.cpu_capability()}:
        environment = os.environ | {"ENGINE_CPU_CAPABILITY": target}
        printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=environment, text=True)
        assert printed.startswith("3.0") and f"_formulas_{target}." in printed


def test_rms_fuses_and_stays_lazy():
    da = pytest.importorskip("dask.array")
    predicted, y = RNG.normal(size=(2, 400, 500))
    want = np.sqrt(np.mean(((predicted - y) / (1 + (predicted - y) ** 2)) ** 2))
    np.testing.assert_allclose(robust.error(predicted, y, 1.0), want, 1e-14)
    lazy = robust.rms(da.from_array(y, 150), axis=0)
    np.testing.assert_allclose(lazy.compute(scheduler="processes"), np.sqrt(np.mean(y**2, 0)), 1e-14)


def test_outliers_are_replaced_in_place():
    y = np.array([1.0, 9, 3])
    assert robust.replace_outliers(y, [1.5, 2, 3], 1).tolist() == [False, True, False]
    assert y.tolist() == [1, 2, 3]


def test_weights():
    residual = RNG.integers(-9, 9, (200, 300)).T
    np.testing.assert_allclose(robust.huber_weights(residual, 2), 2 / np.maximum(abs(residual), 2), 1e-15)


def test_rbf_kernel_on_any_number_of_threads():
    x, y = RNG.normal(size=(400, 5)), RNG.normal(size=(333, 5))
    want = np.exp(-0.3 * cdist(x, y, "sqeuclidean"))
    np.testing.assert_allclose(robust.rbf_kernel(x, y, 0.3), want, 1e-13)
    shared = robust.rbf_kernel(x, y, 0.3, normalise=True)
    np.testing.assert_allclose(shared, want / want.sum(1, keepdims=True), 1e-13)
    with engine.threads(1):
        assert (robust.rbf_kernel(x, y, 0.3, normalise=True) == shared).all()


def test_the_fit_shrugs_off_outliers():
    x = np.linspace(-3, 3, 200)[:, None]
    y = np.sin(x[:, 0]) + 20 * (np.arange(200) % 25 == 12)
    predicted = robust.rbf_kernel(x, x, 0.5) @ robust.fit(x, y, 0.5)
    assert abs(predicted - np.sin(x[:, 0])).max() < 0.05
