"""pandas, xarray, PyTorch, and other libraries' arrays."""

import numpy as np
import pandas as pd
import pytest
import threadpoolctl
import xarray as xr

import engine
from engine._parallel import pool
from tests.as_numpy import assert_alike, runners
from tests.calls import find_op
from tests.checks import as_tuple, assert_same
from tests.records import RECORDS

ELEMENTWISE = [record for record in RECORDS if record.sample is None and not record.name.endswith("astype")]
SERIES = pd.Series([1.0, 4, 9], ["a", "b", "c"], name="s")
CUBE = xr.DataArray(
    np.random.default_rng(0).random((3, 4, 5)),
    {"x": [10, 20, 30], "y": [*"abcd"], "t": np.arange(5.0), "height": (("x", "y"), np.eye(3, 4)), "run": 7},
    ["x", "y", "t"],
    name="cube",
    attrs={"units": "m"},
)


@engine.fuse
def blend(a, b, weight=0.25):
    return a * weight + b * (1 - weight)


@pytest.mark.parametrize("record", ELEMENTWISE, ids=str)
def test_every_elementwise_op_keeps_labels_and_uses_the_kernels(record, rng):
    dtype = next(dtype for dtype in map(np.dtype, ["f8", "i8", "c16", "?"]) if dtype in record.dtypes)
    arguments, index = [x[-40:] for x in record.arguments(rng, dtype)], np.arange(40)[::-1]
    with np.errstate(all="ignore"):
        want = as_tuple(record.op(*arguments, **record.options[0]))
        for make in (
            lambda x: pd.Series(x, index),
            lambda x: pd.DataFrame({"only": x}, index),
            lambda x: xr.DataArray(x, {"k": index}),
        ):
            for got, values in zip(as_tuple(record.op(*map(make, arguments), **record.options[0])), want, strict=True):
                assert type(got) is type(make(values))
                assert (got.k if isinstance(got, xr.DataArray) else got.index).values.tolist() == index.tolist()
                assert_same(got.to_numpy().reshape(-1), values)


def test_pandas_labels_are_aligned():
    other, third = pd.Series([2.0, 3], ["c", "d"], name="s"), pd.Series([5.0], ["e"])
    frame = pd.DataFrame({"c": [1, 2], "a": np.float32([3, 4]), "z": [True, False]}, [7, 8])
    repeated = pd.Series([1.0, 2], ["a", "a"])
    for a, b in [(SERIES, other), (SERIES, repeated), (SERIES, [1, 2, 3]), (2, SERIES)]:
        pd.testing.assert_series_equal(engine.multiply(a, b), a * b)
        pd.testing.assert_series_equal(
            blend(a, b), blend.function(*(np.array(x) if type(x) is list else x for x in (a, b)))
        )
    pd.testing.assert_series_equal(engine.addcmul(SERIES, other, third), SERIES + other * third)
    for a, b in [
        (frame, 2),
        (frame, np.arange(3)),
        (frame[["c", "a"]], frame.iloc[1:, :1]),
        (frame[["c", "a"]], SERIES),
    ]:
        pd.testing.assert_frame_equal(engine.multiply(a, b), a * b)
    assert engine.clip(SERIES, max=4).tolist() == engine.nn.hardtanh(SERIES, 0, 4).tolist() == [1, 4, 4]
    with pytest.raises(ValueError, match="add: the result would have shape"):
        engine.add(SERIES, np.ones((2, 3)))


def test_pandas_keeps_its_own_meanings():
    missing = pd.Series([4, None], dtype="Int64")
    pd.testing.assert_series_equal(engine.rsqrt(missing), pd.Series([0.5, None], dtype="Float64"))
    pd.testing.assert_series_equal(engine.add(missing, 1), missing + 1)
    assert engine.floor_divide(pd.Series([1]), 0).tolist() == [np.inf]
    assert engine.add(pd.Series(["a"]), "b").tolist() == ["ab"]
    assert engine.sum(pd.Series([1, np.nan])) == engine.fuse(lambda x: np.sum(x * 1))(pd.Series([1, np.nan])) == 1
    assert engine.fuse(lambda x: x - x.mean())(SERIES.to_frame()).equals(SERIES.to_frame() - SERIES.mean())


def test_labelled_arrays_can_be_written_to():
    series, cube = SERIES.copy(), CUBE.copy()
    assert engine.rsqrt_(series) is series and series.tolist() == [1, 1 / 2, 1 / 3]
    assert engine.add_(cube, CUBE.t) is cube and cube.equals(CUBE + CUBE.t)
    with pytest.raises(TypeError, match="rsqrt: cannot cast"):
        engine.rsqrt_(pd.Series([4]))
    with pytest.raises(ValueError, match="labels"):
        engine.rsqrt(SERIES, out=series[::-1])


def test_xarray_broadcasts_by_name():
    part = CUBE.isel(x=[2, 0], y=0, drop=True).transpose()
    xr.testing.assert_allclose(blend(CUBE, part), blend.function(CUBE, part))
    xr.testing.assert_identical(engine.negative(CUBE), (-CUBE).assign_attrs(units="m"))
    xr.testing.assert_allclose(engine.rsqrt(CUBE.to_dataset()), CUBE.to_dataset() ** -0.5)
    xr.testing.assert_allclose(engine.fuse(lambda a: a - a.mean("t"))(CUBE), CUBE - CUBE.mean("t"))
    assert engine.fuse(lambda a, b: (a + 1, b + 1))(CUBE.x, CUBE.t)[1].dims == ("t",)


REDUCING = [
    *[
        "sum",
        "nanmean",
        "var",
        "max",
        "argmin",
        "any",
        "ptp",
        "median",
        "count_nonzero",
        "special.logsumexp",
        "aminmax",
    ],
    *(f"aten.{name}" for name in ["all", "any", "logsumexp", "max", "mean", "median", "min", "mode", "nanmedian"]),
    *(f"aten.{name}" for name in ["prod", "std", "sum", "var"]),
]
ALONG = [
    "cumsum",
    "special.softmax",
    "nn.log_softmax",
    *(f"aten.{x}" for x in ["cummax", "cummin", "cumprod", "logcumsumexp"]),
]


@pytest.mark.parametrize("name", REDUCING + ALONG + ["sort", "aten.sort"])
def test_a_name_stands_for_an_axis(name):
    op = engine._core.registry.lookup(name)
    model = CUBE.sum("y") if name in REDUCING else CUBE if name in ALONG else CUBE.drop_vars(["y", "height"])
    got, want = op(CUBE, "y"), op(CUBE.data, 1)
    assert isinstance(want, np.ndarray) or type(got) is type(want)
    for labelled, values in zip(as_tuple(got), as_tuple(want), strict=True):
        xr.testing.assert_identical(labelled, model.copy(data=values).assign_attrs(CUBE.attrs))
    with pytest.raises(ValueError, match="no dimension 'z'; the array has 'x', 'y', 't'"):
        op(CUBE, "z")


def test_more_ops_with_named_dimensions():
    bare, aten = CUBE.drop_attrs(), engine.aten
    index = CUBE.argsort(2).isel(t=[0, 1]).transpose("t", "x", "y")
    for got, want in [
        (aten.sum(CUBE, ["t", "x"]), bare.sum(["t", "x"])),
        (aten.sum(CUBE, []), bare.sum()),
        (aten.mean(CUBE, 0, True), bare.mean("x", keepdims=True)),
        (aten.norm(CUBE, 1, ["x"], False, dtype=float), bare.sum("x")),
        (aten.kthvalue(CUBE, 1, "t").values, bare.min("t")),
        (aten.max(CUBE, CUBE.t), np.maximum(CUBE, CUBE.t)),
        (engine.sum(CUBE, "x", where=CUBE.t > 1), bare.where(CUBE.t > 1).sum("x")),
        (engine.quantile(CUBE, [0.1, 0.5], ("x", "y")), bare.quantile([0.1, 0.5], ("x", "y")).assign_coords(run=7)),
        (aten.index_select(CUBE, "x", np.array([2, 2, 0])), bare.isel(x=[2, 2, 0])),
        (engine.take(CUBE, 1, "x"), bare.isel(x=1, drop=True).drop_vars("height")),
        (engine.narrow_copy(CUBE, "t", 1, 2), bare.isel(t=[1, 2])),
        (engine.diff(CUBE, axis="x"), bare.diff("x")),
        (aten.gather(CUBE, "t", index), bare.copy(data=np.sort(CUBE.data)).isel(t=[0, 1]).drop_vars("t")),
        (aten.cat([CUBE, CUBE.isel(x=[0]).transpose()], "x"), xr.concat([bare, bare.isel(x=[0])], "x")),
        (engine.stack([CUBE, CUBE], "copy"), xr.concat([bare, bare], "copy")),
    ]:
        xr.testing.assert_allclose(got, want)
    assert engine.fft.rfft(CUBE, axis="t").sizes == {"x": 3, "y": 4, "t": 3}
    assert engine.sum(CUBE.variable, "x").dims == ("y", "t")
    with pytest.raises(ValueError, match="align"):
        aten.cat([CUBE, CUBE.assign_coords(t=CUBE.t + 1)], "x")


class Elsewhere:
    """An array on another device."""

    ndim = 1

    def __dlpack__(self, **_):
        raise AssertionError("it was copied")

    __array__ = __dlpack__

    def __dlpack_device__(self):
        return 2, 0


class Overriding(Elsewhere):
    def __array_ufunc__(self, ufunc, *_, **__):
        return ufunc.__name__

    def __array_function__(self, function, *_):
        return function.__name__


def test_other_arrays_are_deferred_to_and_never_copied():
    calls = {"sin": (), "rsqrt": (), "sum": (), "sort": (), "topk": (1,), "cummax": (0,)}
    for name, more in calls.items():
        assert getattr(engine, name)(Overriding(), *more) == name
        with pytest.raises(TypeError, match="another device"):
            getattr(engine, name)(Elsewhere(), *more)
    assert engine.fuse(lambda x: np.sin(x))(Overriding()) == "sin"
    with pytest.raises(TypeError, match="another device"):
        blend(Elsewhere(), 1)
    masked = np.ma.masked_equal([1.0, 2], 2)
    assert blend(masked, 1).mask.tolist() == [False, True]


@pytest.mark.parametrize("name", ["topk", "msort", "aten.linalg_norm", "aten.quantile", "aten.cat", "aten.vstack"])
def test_an_op_that_would_drop_a_mask_refuses_it(name):
    masked = np.ma.masked_equal([1.0, 2], 2)
    arguments = {"topk": (masked, 1), "aten.quantile": (masked, 0.5)}.get(name, (masked,))
    with pytest.raises(TypeError, match=rf"{name.removeprefix('aten.')}: .*MaskedArray"):
        find_op(name)(*([arguments] if name in ("aten.cat", "aten.vstack") else arguments))


def test_cpu_tensors_come_in_without_a_copy():
    tensor = pytest.importorskip("torch").arange(6.0)
    assert np.shares_memory(engine.Tensor(tensor), tensor.numpy())
    assert np.shares_memory(engine.fuse(lambda x: x)(tensor), tensor.numpy())
    assert (engine.sum(tensor), blend(tensor, 1)[1], engine.rsqrt(tensor[4:])[0]) == (15, 1, 0.5)


def test_no_library_is_imported_that_the_user_has_not(run_python):
    program = """
        import sys, numpy as np, engine
        x = np.ma.ones(3)
        engine.rsqrt(x), engine.sum(x), engine.fuse(lambda x: x + 1)(x), engine.Tensor(x.data).sum()
        print([name for name in ("pandas", "xarray", "dask", "torch", "scipy") if name in sys.modules])
    """
    assert run_python(program) == "[]"


@pytest.mark.skipif(not pool.HAS_OPENMP, reason="there are no threads to limit")
def test_the_limits_of_threadpoolctl_and_joblib_hold(run_python):
    before = engine.get_num_threads()
    with threadpoolctl.threadpool_limits(1):
        assert engine.get_num_threads() == 1
    assert engine.get_num_threads() == before
    program = """
        import engine, joblib
        with joblib.parallel_config("loky", inner_max_num_threads=1):
            print(joblib.Parallel(2)(joblib.delayed(engine.get_num_threads)() for _ in range(2)))
    """
    assert run_python(program) == "[1, 1]"


@pytest.mark.parametrize("name", ["median", "quantile", "nanmedian", "nanstd", "nanargmax", "sort", "count_nonzero"])
def test_what_numpy_does_on_a_container_s_values_is_native(name, rng):
    values, more = np.r_[rng.random(19), np.nan if "nan" in name else 0], [0.3] * (name == "quantile")
    for table in (pd.Series(values), pd.DataFrame({"a": values, "b": np.arange(20)}), xr.DataArray(values)):
        assert runners(getattr(engine, name), table, *more) == {name: {"engine"}}
        assert_alike(getattr(engine, name)(table, *more), getattr(np, name)(table, *more), 8)


@pytest.mark.parametrize("name", ["sum", "mean", "var", "std", "min", "max"])
def test_a_long_series_is_reduced_natively_without_its_nans(name, rng):
    values = rng.random(100_000) * 9
    with_nan = np.where(values > 8, np.nan, values)
    for data in (values, with_nan, values > 4, values.astype("u1"), values[1:], with_nan * np.nan):
        series, is_native = pd.Series(data), len(data) == len(values) and not np.isnan(data).all()
        assert_alike(getattr(engine, name)(series), getattr(np, name)(series), 1000)
        assert not is_native or runners(getattr(engine, name), series) == {name: {"engine"}}
