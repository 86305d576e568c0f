"""Matrices to test with, and a measure of agreement that does not depend on their scale."""

import numpy as np
import pytest
import threadpoolctl

from engine._dispatch import plan_cache


@pytest.fixture(autouse=True, scope="module")
def oracle_on_one_thread():
    """For a module to import. Beside other processes, the spinning threads of NumPy's BLAS take ten times as long."""
    controller = threadpoolctl.ThreadpoolController()
    with controller.select(filepath=[x["filepath"] for x in controller.info() if "numpy" in x["filepath"]]).limit(
        limits=1
    ):
        yield


@pytest.fixture
def fresh_plans():
    """Keep a test that patches what plans are made from apart from the plans of other tests."""
    plan_cache.clear()
    yield
    plan_cache.clear()


def dense(rng, shape, dtype=float):
    """Normal entries; for integers, small ones."""
    dtype = np.dtype(dtype)
    if dtype.kind in "biu":
        return rng.integers(0, 2 if dtype.kind == "b" else 9, shape).astype(dtype)
    values = rng.normal(size=shape)
    return np.asarray(values + 1j * rng.normal(size=shape) if dtype.kind == "c" else values).astype(dtype)


def adjoint(a):
    return a.mT.conj()


def conditioned(rng, shape, dtype=float, condition=10.0, definite=False):
    """Singular values that fall evenly, on a log scale, from 1 to 1 / condition."""
    *batch, m, n = shape
    k, wide = min(m, n), np.result_type(dtype, float)
    u = np.linalg.qr(dense(rng, (*batch, m, k), wide)).Q
    v = u if definite else np.linalg.qr(dense(rng, (*batch, n, k), wide)).Q
    a = u * np.geomspace(1, 1 / condition, k) @ adjoint(v)
    return ((a + adjoint(a)) / 2 if definite else a).astype(dtype)


def assert_near(got, want, epsilons=50, scale=None):
    """Within so many epsilons of got's dtype, times the largest entry of `want` or `scale`."""
    got, want = np.asarray(got), np.asarray(want)
    assert got.shape == want.shape
    scale = np.abs(want).max(initial=0) if scale is None else scale
    assert np.abs(got - want).max(initial=0) <= epsilons * np.finfo(got.dtype).eps * scale


def assert_like(got, want, epsilons=200):
    """Of the same types, shapes and dtypes too."""
    assert type(got) is type(want)
    for ours, theirs in zip(*((x if isinstance(x, tuple) else (x,)) for x in (got, want)), strict=True):
        assert type(ours) is type(theirs)
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
        if ours.dtype.kind in "biu":
            assert np.array_equal(ours, theirs)
        else:
            assert_near(ours, theirs, epsilons)
