"""Dask arrays: lazy, and on the engine's kernels."""

import ctypes
import itertools

import dask
import dask.array as da
import numpy as np
import pytest
import xarray as xr

import engine
from tests.checks import as_tuple, assert_same
from tests.conftest import SANITIZED

WITH_NAN_FORMS = ["sum", "prod", "min", "max", "mean", "var", "std"]
X = np.random.default_rng(0).normal(size=(40, 30))


@engine.fuse
def standardised(x, shift):
    centred = np.exp(x) - np.exp(x).mean(0) + shift
    return centred / np.sqrt((centred**2).sum(1, keepdims=True))


def lazily(function, *args, **kwargs):
    def refuse(*_, **__):
        raise AssertionError("something was computed")

    with dask.config.set(scheduler=refuse):
        results = as_tuple(function(*args, **kwargs))
    computed = dask.compute(*results, scheduler="threads")
    assert [(type(x), x.shape, x.dtype) for x in results] == [(da.Array, x.shape, x.dtype) for x in computed]
    return computed


def test_elementwise_ops_and_fused_functions_have_the_bits_of_the_kernels():
    x = X.astype("f4")
    both = engine.fuse(lambda a, b, k: (np.tan(a) * b + k, a > b))
    for op, arguments in [
        (engine.tan, [x]), (engine.rsqrt, [abs(x)]), (engine.special.erf, [x]), (engine.frexp, [x]),
        (engine.multiply, [x, 0.1]), (engine.lerp, [x, x[:, :1], x[0]]), (engine.round, [x, 2]), (engine.nn.gelu, [x]),
        (both, [x, x[0], 2]),
    ]:  # fmt: skip
        for lazy in (1, 2):
            mixed = [da.from_array(v, 7 + k) if k < lazy and np.ndim(v) else v for k, v in enumerate(arguments)]
            assert_same(lazily(op, *mixed), op(*arguments))
    with pytest.raises(ValueError, match=r"add: .*broadcast"):
        engine.add(da.ones(3), np.ones(4))
    chunked = da.from_array(x, 9)
    assert_same(engine.rsqrt(chunked[chunked > 0]).compute(), engine.rsqrt(x[x > 0]))


@pytest.mark.parametrize(
    "name", [*WITH_NAN_FORMS, *(f"nan{name}" for name in WITH_NAN_FORMS), "any", "all", "count_nonzero"]
)
def test_reductions(name):
    holed = np.where(X > 1, np.nan, X + 1e6 * ("prod" not in name))
    holed[:7, :4] = np.nan  # a whole block
    op, samples = (
        getattr(engine, name),
        [holed if "nan" in name else X, (X * 3).astype("i1"), X[:9, :9].astype("f2") / 9],
    )
    for x, axis in itertools.product([*samples, X + 1j * X**2], [None, 0, -1]):
        options = {"keepdims": axis == 0} | ({"ddof": 1} if name[-3:] in ("var", "std") else {})
        (got,), want = lazily(op, da.from_array(x, (7, 4)), axis, **options), op(x, axis, **options)
        np.testing.assert_allclose(got, want, 2e-3 if x.dtype == "f2" else 1e-9, strict=True)


def test_what_else_dask_arrays_get():
    x = da.from_array(X, (7, 11))
    np.testing.assert_allclose(lazily(standardised, x, 0.5)[0], standardised(X, 0.5), 1e-12, 1e-15)
    np.testing.assert_allclose(lazily(engine.fuse(lambda x: np.roll(x, 1, 0) * 2), x)[0], np.roll(X, 1, 0) * 2)
    assert lazily(engine.argmax, x)[0] == X.argmax()
    np.testing.assert_allclose(lazily(engine.aten.var, x, [0])[0], X.var(0, ddof=1))
    labelled = engine.sum(engine.rsqrt(abs(xr.DataArray(x, dims=["a", "b"]))), "a")
    np.testing.assert_allclose(lazily(lambda: labelled.data)[0], (abs(X) ** -0.5).sum(0))
    with pytest.raises(TypeError, match=r"topk: .*compute"):
        engine.topk(x, 1)


def test_a_block_runs_on_one_thread():
    function = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(lambda _: engine.get_num_threads())
    counts = engine.register_op("counts", {"d->d": function})
    with engine.threads(3):
        assert counts(da.ones(3)).compute(scheduler="sync").tolist() == [1] * 3


@pytest.mark.skipif(SANITIZED, reason="ASan holds on to freed memory, beyond the workers' limit")
def test_worker_processes_a_memory_map_and_ten_times_their_memory(tmp_path, run_python):
    np.save(tmp_path / "x.npy", X)
    (tmp_path / "job.py").write_text(f"""
import dask.array as da, numpy as np, engine
from distributed import Client, LocalCluster

@engine.fuse
def energy(x, mass):
    return np.sum(mass * np.sqrt(x * x + 1), axis=0)

if __name__ == "__main__":
    options = dict(n_workers=2, threads_per_worker=1, memory_limit="400MB", host="127.0.0.1", dashboard_address=None)
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        mapped = np.load({str(tmp_path / "x.npy")!r}, mmap_mode="r")
        x = da.from_array(mapped, 16)
        assert np.allclose(energy(x, 2.0).compute(), energy(mapped, 2.0))
        assert (engine.erf(x).compute() == engine.erf(mapped)).all()
        huge = da.full((10**6, 1000), 0.75, chunks=(2000, 1000))
        assert huge.nbytes == 10 * 2 * 400e6
        print(set(energy(huge, 2.0).compute().tolist()), set(client.run(engine.get_num_threads).values()))
""")
    program = f"import runpy; runpy.run_path({str(tmp_path / 'job.py')!r}, run_name='__main__')"
    assert run_python(program) == "{2500000.0} {1}"


@pytest.mark.parametrize("name", ["var", "std", "nanvar", "nanstd"])
@pytest.mark.parametrize("chunks", [1, 7, 120])
def test_the_spread_of_blocks_is_accurate_beside_a_large_mean(name, chunks):
    op, steps = getattr(engine, name), np.tile([0, 0.25, 0.5, 1.25], 30)
    samples = [(2.0**50, steps), (2**50, (steps * 4).astype(int))]
    samples += [
        (2.0**600 / 3, steps * 0),
        (2.0**50, np.where(np.arange(120) % 11 * (name[0] == "n") == 1, np.nan, steps)),
    ]
    for mean, offsets in samples if chunks > 1 else [(2.0**50 * (1 - 1j), steps * (1 + 2j))]:
        got = op(da.from_array(mean + offsets, chunks)).compute(scheduler="sync")
        assert got == pytest.approx(getattr(np, name)(offsets), rel=1e-14, abs=0)


@pytest.mark.parametrize("name", ["var", "nanstd"])
def test_the_spread_is_accurate_with_options_and_with_unknown_or_empty_blocks(name):
    steps = np.tile([0, 0.25, 0.5, 1.25], 30)
    x = da.from_array(2.0**50 + steps, 7)
    for lazy in (x, x[x > 0], da.from_array(2.0**50 + steps, ((7, 0, 113),))):
        for options in ({}, {"dtype": float}, {"correction": 1}):
            got = getattr(engine, name)(lazy, **options).compute(scheduler="sync")
            assert got == pytest.approx(getattr(np, name)(steps, **options), rel=1e-14)


def test_reductions_of_unknown_blocks():
    x = da.arange(12.0, chunks=3)
    for name in [*WITH_NAN_FORMS, "any", "all", "count_nonzero"]:
        got = getattr(engine, name)(x[x > 6]).compute(scheduler="sync")
        assert got == pytest.approx(getattr(np, name)(np.arange(7.0, 12)))


@pytest.mark.parametrize("chunks", [3, 100])
@pytest.mark.parametrize(
    ("op", "x", "want"),
    [
        (engine.prod, np.arange(300.0), 0),
        (engine.prod, np.repeat([-(2.0**700), 3, 2.0**-700], [101, 2, 101]), -9),
        (engine.nanprod, np.repeat([2.0**-700, np.nan, 5, 2.0**700], [99, 3, 1, 99]), 5),
        (engine.prod, np.repeat(np.float32([2**100, 2**-100]), 9), 1),
        (engine.prod, np.repeat([1e-300, np.inf], [9, 1]), np.inf),
        (engine.std, np.tile([3e180, 4e180], 10), 5e179),
        (engine.std, np.tile([3e-190, 4e-190], 10), 5e-191),
        (engine.std, np.repeat([0, 4e-190], 6), 2e-190),
        (engine.nanstd, np.repeat([1.5e308, np.nan, -1.5e308], 6), 1.5e308),
        (engine.var, np.repeat([1e-200, 1, 3e150], 3), 2e300),
        (engine.mean, np.full(20, 1e308), 1e308),
        (engine.var, np.full(20, 2.0**1023), 0),
        (engine.var, np.full(20, 1e308), 0),
        (engine.linalg.norm, np.tile([3e180, 4e180], 4), 1e181),
        (engine.linalg.vector_norm, np.tile([3e-190, 4e-190j], 4), 1e-189),
        (engine.linalg.matrix_norm, np.full((4, 4), 1e180), 4e180),
    ],
)
def test_a_result_that_fits_is_not_lost_between_blocks(op, x, want, chunks):
    assert op(da.from_array(x, chunks)).compute(scheduler="sync") == pytest.approx(want, rel=1e-14, abs=0)


def test_each_result_has_its_own_scale():
    sizes = np.array([2.0**-700, 1, 2.0**700])
    x = da.from_array(X[:, :3] * sizes, (7, 2))
    np.testing.assert_allclose(lazily(engine.std, x, 0)[0], X[:, :3].std(0) * sizes, 1e-14)
    factors = da.from_array(np.repeat([sizes, [3, 2, 1], 1 / sizes], 5, 0), (4, 2))
    assert lazily(engine.prod, factors, 0)[0].tolist() == [243, 32, 1]


@pytest.mark.parametrize(
    ("order", "axis"), [(None, None), ("fro", None), (1, None), (0, 0), (1, 0), (np.inf, 1), (-2, 1), (3, 1)]
)
def test_norms(order, axis):
    (got,) = lazily(engine.linalg.norm, da.from_array(X, (7, 11)), order, axis)
    np.testing.assert_allclose(got, np.linalg.norm(X, order, axis), 1e-14)
