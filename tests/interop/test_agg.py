"""Windows and groups keep the labels of pandas and xarray, and Dask's arrays lazy."""

import numpy as np
import pytest

from engine import agg

pd, xr, da = map(pytest.importorskip, ["pandas", "xarray", "dask.array"])


@pytest.fixture
def a(rng):
    return np.where(rng.random((24, 3)) < 0.2, np.nan, rng.normal(size=(24, 3)))


def test_pandas_gives_its_own_results(a):
    frame = pd.DataFrame(a, pd.date_range("2020", periods=24, name="day"), [*"xyz"])
    key, same = pd.Series(np.arange(24) % 4, frame.index, name="key"), pd.testing.assert_frame_equal
    for axis in (0, "index", "day"):
        same(agg.move_std(frame, 5, 2, axis), frame.rolling(5, 2).std())
    same(agg.bfill(frame, limit=1, axis=0), frame.bfill(limit=1))
    same(agg.group_nanmean(frame, key, axis="day"), frame.groupby(key).mean().T)
    pd.testing.assert_series_equal(agg.move_max(frame.x.astype("Float64"), 3, 1), frame.x.rolling(3, 1).max())
    pd.testing.assert_series_equal(agg.group_nanvar(frame.x, key), frame.x.groupby(key).var())
    with pytest.raises(ValueError, match="group_nansum: both arguments must have the same index"):
        agg.group_nansum(frame.x, key[::-1])
    with pytest.raises(ValueError, match="ffill: there is no axis 'week'"):
        agg.ffill(frame, axis="week")


@pytest.mark.parametrize("is_lazy", [False, True])
def test_xarray_takes_names_for_axes(a, is_lazy):
    plain = xr.DataArray(a, {"t": np.arange(24), "x": [*"abc"]}, name="rain", attrs={"unit": "mm"})
    month, x = (plain.t % 4).rename("month"), plain.chunk(t=7) if is_lazy else plain
    alpha = plain.t / 30
    for got, want in (
        (agg.move_mean(x, 5, 1, "t"), plain.copy(data=agg.move_mean(a, 5, 1, 0))),
        (agg.ffill(x, axis="t"), plain.copy(data=agg.ffill(a, axis=0))),
        (
            agg.move_exp_nanmean(x, alpha=alpha, axis="t"),
            plain.copy(data=agg.move_exp_nanmean(a, alpha=alpha.data, axis=0)),
        ),
        (agg.group_nanmean(x, month), plain.groupby(month).mean().T),
        (agg.group_nanmax(x, month.data, axis="t"), plain.groupby(month.rename("group")).max().T),
    ):
        assert (got.name, got.attrs, got.chunks is not None) == ("rain", plain.attrs, is_lazy)
        xr.testing.assert_allclose(got, want)
    with pytest.raises(ValueError, match="group_nansum: there is no dimension 'y'"):
        agg.group_nansum(x, month, axis="y")


@pytest.mark.parametrize("is_lazy", [False, True])
def test_a_dataset_is_taken_variable_by_variable(a, is_lazy):
    variables = {"rain": (("t", "x"), a, {"unit": "mm"}), "sun": ("t", a[:, 0]), "height": ("x", [1.0, 2, 3])}
    plain = xr.Dataset(variables, {"t": np.arange(24), "x": [*"abc"], "depth": [5, 6]}, {"source": "gauge"})
    month, x = (plain.t % 4).rename("month"), plain.chunk(t=7) if is_lazy else plain
    means = plain[["rain", "sun"]].groupby(month).mean().transpose(..., "month")
    for got, want in (
        (agg.move_mean(x, 5, 1, "t"), plain.rolling(t=5, min_periods=1).mean()),
        (agg.ffill(x, axis="t"), plain.assign(rain=agg.ffill(plain.rain, axis=0), sun=agg.ffill(plain.sun))),
        (agg.group_nanmean(x, month), plain.drop_dims("t").assign(means)),
    ):
        assert (got.attrs, got.rain.attrs, got.rain.chunks is not None) == (plain.attrs, {"unit": "mm"}, is_lazy)
        xr.testing.assert_allclose(got, want)
    for axis in (-1, "y"):
        with pytest.raises(ValueError, match="ffill: axis must name dimensions among"):
            agg.ffill(x, axis=axis)
    with pytest.raises(TypeError, match="group_nansum: only values may be a Dataset"):
        agg.group_nansum(plain.rain, x)


def test_a_fill_keeps_the_dtype_of_each_column(a):
    frame = pd.DataFrame({"id": 2**60 + np.arange(24), "x": a[:, 0], "y": a[:, 1].astype("f4")})
    pd.testing.assert_frame_equal(agg.ffill(frame, limit=1, axis=0), frame.ffill(limit=1), check_exact=True)


def test_dask_computes_nothing_until_asked(a):
    reads, labels = [], np.arange(24) % 5 - 1
    x = da.from_array(a, (5, 2)).map_blocks(lambda block: reads.append(1) or block, meta=a[:0, :0])
    calls = [
        *[lambda x, window=window: agg.move_median(x, window, 1, 0) for window in (1, 4, 11, 24)],
        lambda x: agg.move_var(x, 2),
        lambda x: agg.bfill(x, axis=0),
        lambda x: agg.move_exp_nanmean(x, alpha=0.3, axis=0),
        lambda x: agg.group_nanstd(x, labels, axis=0),
        lambda x: agg.group_nancount(x, (x > 0).astype(int), num_labels=2),
    ]
    lazy = [call(x) for call in calls]
    assert not reads
    for call, got in zip(calls, lazy, strict=True):
        assert (got.shape, got.dtype) == (call(a).shape, call(a).dtype)
        np.testing.assert_allclose(got.compute(), call(a), rtol=1e-12, strict=True)
    with pytest.raises(ValueError, match="move_sum: window"):
        agg.move_sum(x, 4)
    with pytest.raises(ValueError, match="need num_labels"):
        agg.group_nansum(x, da.from_array(labels), axis=0)
