"""Which elements of labelled operands are paired, and what results keep. NumPy, pandas and xarray are the oracles."""

import numpy as np
import pandas as pd
import pytest
import scipy.special
import xarray as xr

import engine
from engine._core import registry
from tests.interop.test_containers import CUBE

PRICE = pd.Series([30.0, 10.0, 20.0, 5.0], name="price")
FRAME = pd.DataFrame(np.arange(16.0).reshape(4, 4) * [1, -1, 2, 3])
SQUARE = xr.DataArray(FRAME.to_numpy(), {"x": [0, 1, 2, 3], "y": [0, 1, 2, 3]})

# NumPy's functions that are no ufuncs, and take two arrays.
PAIRINGS = {
    "where": lambda module, a, b: module.where(a > 8, b, 0),
    "isclose": lambda module, a, b: module.isclose(a, b, atol=6),
    "tolerance": lambda module, a, b: module.isclose(a, 10, atol=b),
    "clip": lambda module, a, b: module.clip(a, b, 25),
    "lower bound": lambda module, a, b: module.clip(a, b, None),
    "upper bound": lambda module, a, b: module.clip(a, None, b),
    "nan_to_num": lambda module, a, b: module.nan_to_num(a.where(a > 8), nan=b),
}
OTHER_LABELS = {
    "neighbours": (PRICE[1:], PRICE[:-1]),
    "sorted": (PRICE.sort_values(), PRICE),
    "one element": (PRICE, PRICE[2:3]),
    "more axes": (PRICE, FRAME.to_numpy()),
    "rows": (FRAME[::-1], FRAME),
    "columns": (FRAME, FRAME.iloc[:, ::-1]),
    "series beside a frame": (FRAME, PRICE[::-1]),
    "coordinates": (SQUARE, SQUARE[::-1]),
    "shifted coordinates": (SQUARE[1:], SQUARE[:-1]),
    "transposed": (SQUARE, SQUARE.T),
    "leading dimension": (SQUARE, SQUARE.isel(y=3, drop=True)),
    "two libraries": (SQUARE[0], PRICE[::-1]),
    "unnamed axis": (SQUARE[0], FRAME.to_numpy()),
}


def assert_identical(got, want):
    assert type(got) is type(want)
    if isinstance(want, xr.DataArray):
        xr.testing.assert_identical(got, want)
    elif isinstance(want, np.ndarray):
        np.testing.assert_array_equal(got, want, strict=True)
    else:
        (pd.testing.assert_series_equal if want.ndim == 1 else pd.testing.assert_frame_equal)(got, want)
        assert got.attrs == want.attrs


@pytest.mark.parametrize("operands", OTHER_LABELS)
@pytest.mark.parametrize("name", PAIRINGS)
def test_where_labels_differ_the_answer_is_numpys(name, operands):
    function, (a, b) = PAIRINGS[name], OTHER_LABELS[operands]
    calls = [lambda: function(engine, a, b)]
    if name in ("where", "isclose", "clip"):
        calls.append(lambda: engine.fuse(lambda a, b: function(np, a, b))(a, b))
    try:
        want = function(np, a, b)
    except ValueError:
        for call in calls:
            with pytest.raises(ValueError):
                call()
    else:
        for call in calls:
            assert_identical(call(), want)


@pytest.mark.parametrize("name", PAIRINGS)
def test_where_labels_agree_the_result_keeps_them(name):
    function, series = PAIRINGS[name], PRICE[::-1]
    for a, b in [(series, series / 2 + 4), (series, np.arange(4.0)), (FRAME, FRAME + 1), (SQUARE, SQUARE.y + 7)]:
        got = function(engine, a, b)
        assert type(got) is type(a)
        assert got.coords.equals(a.coords) if a is SQUARE else got.index.equals(a.index)
        np.testing.assert_array_equal(got, function(np, a, np.asarray(b)))


def test_a_tensor_does_not_change_numpys_pairing():
    got = np.where(engine.Tensor([True, False]), pd.Series([1.0, 2.0], index=[1, 0]), 0)
    assert isinstance(got, np.ndarray) and got.tolist() == [1, 0]


def test_pandas_takes_nan_for_no_bound():
    for bounds in [(PRICE.shift(), 25), (PRICE.shift(), None), (np.nan, 25), (None, np.nan)]:
        assert_identical(engine.clip(PRICE, *bounds), np.clip(PRICE, *bounds))


@pytest.mark.parametrize(
    "function",
    [engine.real, engine.imag, engine.round, engine.nan_to_num, engine.fuse(lambda x: x), engine.nn.relu],
    ids=repr,
)
def test_results_obey_copy_on_write(function):
    for original in (PRICE, PRICE.astype(int), PRICE.astype("Float64"), FRAME, FRAME.astype({0: int})):
        source = original.copy()
        result = function(source)
        if result is source or type(result) is np.ndarray:  # NumPy or the plain function had the call
            is_mixed = original.ndim == 2 and original.dtypes.nunique() > 1
            assert hasattr(function, "explain") if is_mixed else original.dtype == "Float64"
            continue
        before = np.array(result)
        source.iloc[:] = 99
        np.testing.assert_array_equal(result, before)
        result.iloc[:] = 7
        result.index.name = "renamed"
        assert (source == 99).all(axis=None) and source.index.name is None


def test_an_op_that_writes_is_not_taken_for_a_function_of_its_operands():
    series = PRICE - 15
    view = series[:]
    assert engine.nn.relu(series, inplace=True) is series and series.tolist() == [15, 0, 5, 0]
    assert view.tolist() == [15, -5, 5, -10]
    holed = SQUARE.where(SQUARE > 0)
    engine.nan_to_num(holed, copy=False)
    assert holed.equals(SQUARE.clip(min=0))


def test_attrs_flags_and_names_are_those_of_pandas_operators():
    for plain in (PRICE, FRAME, FRAME.astype({0: int})):
        metres, seconds = plain.set_flags(allows_duplicate_labels=False), plain[::-1].copy()
        metres.attrs["unit"], seconds.attrs["unit"] = "m", "s"
        for a, b in [(metres, metres), (metres, plain), (plain, metres), (metres, seconds), (2, metres)]:
            assert_identical(engine.add(a, b), a + b)
            assert_identical(engine.fuse(lambda a, b: a + b)(a, b), a + b)
        assert engine.rsqrt(abs(metres) + 1).attrs == {"unit": "m"}
    assert_identical(engine.add(PRICE, PRICE.rename("cost")), PRICE + PRICE.rename("cost"))
    with xr.set_options(keep_attrs=False):
        assert engine.sum(CUBE, "x").attrs == engine.negative(CUBE).attrs == {}


def test_nan_and_na_are_treated_as_pandas_treats_them():
    with np.errstate(invalid="ignore"):
        for dtype in ("Float64", "Float32", "Int64"):
            series = pd.Series([-1, 4, None], dtype=dtype)
            assert_identical(engine.rsqrt(series), 1 / np.sqrt(series))
            assert_identical(engine.rsqrt(series.to_frame()), 1 / np.sqrt(series.to_frame()))
            assert_identical(engine.addcmul(PRICE[:3], series.array, 2.0), PRICE[:3] + series.array * 2.0)
    assert engine.complex(series * 1.0, 1.0).isna().tolist() == [False, False, True]
    assert_identical(engine.add(PRICE, pd.NA), np.add(PRICE, pd.NA))


@pytest.mark.parametrize(
    ("function", "a", "b"),
    [
        (np.floor_divide, pd.Series([-7, 5, 0]), pd.Series([4, 0, 0])),
        (np.remainder, pd.DataFrame({"a": [1.5, 2], "b": [3, 4]}), 0),
        (np.floor_divide, pd.Series([-7, 5]), 2),
        (np.bitwise_or, pd.Series([True, None], dtype="boolean"), pd.Series([False, True])),
        (np.bitwise_and, pd.Series([True, True]), pd.Series([True, True], [1, 2])),
        (np.power, pd.Series([2, None], dtype="Int64"), 0),
    ],
)
def test_pandas_own_meanings_hold_in_ops_and_fused_functions(function, a, b):
    assert_identical(getattr(engine, function.__name__)(a, b), function(a, b))
    assert_identical(engine.fuse(lambda a, b: function(a, b))(a, b), function(a, b))


def shuffled(array):
    """Return the same labelled values, with the dimensions and every coordinate in reverse."""
    return array.isel(dict.fromkeys(array.dims, slice(None, None, -1))).transpose()


@pytest.mark.parametrize("arrange", [lambda side: side, shuffled], ids=["as the array", "shuffled"])
@pytest.mark.parametrize("dims", ["x", "t", "xy", "xyt"])
def test_side_arguments_are_matched_by_name_and_coordinate(dims, arrange):
    cube = CUBE.isel(y=slice(3), t=slice(3)).drop_vars("height")  # no shape tells its dimensions apart
    side = (cube * 3 % 1).isel({dim: 0 for dim in cube.dims if dim not in dims}, drop=True)
    given, mean = arrange(side), cube.mean("x") + 1
    weights = side.broadcast_like(cube).data
    first = cube.isel(x=0, drop=True) * 2
    order = cube.argsort(0)
    for got, want in [
        (engine.special.logsumexp(cube, "x", b=given), np.log((np.exp(cube) * side).sum("x"))),
        (engine.sum(cube, "x", where=given > 0.5), cube.where(side > 0.5).sum("x")),
        (engine.var(cube, "x", mean=arrange(mean)), ((cube - mean) ** 2).mean("x")),
        (
            engine.quantile(cube, 0.4, "x", method="inverted_cdf", weights=given),
            mean.copy(data=np.quantile(cube.data, 0.4, 0, method="inverted_cdf", weights=weights)),
        ),
        (
            engine.diff(cube, axis="x", prepend=arrange(first)),
            cube.copy(data=np.diff(cube.data, axis=0, prepend=first.data[None])).drop_vars("x"),
        ),
        (engine.take_along_axis(cube, arrange(order[0]), "x"), cube.min("x").expand_dims("x")),
        (engine.gather(cube, "x", arrange(order[:1]).drop_vars("x").rename(x="rank")), cube.min("x").expand_dims("x")),
    ]:
        xr.testing.assert_allclose(got, want)


def test_side_arguments_with_other_labels():
    mask = (CUBE.t > 1)[1:4]
    xr.testing.assert_allclose(engine.sum(CUBE, "x", where=mask), CUBE.where(mask).sum("x"))
    with pytest.raises(ValueError, match=r"logsumexp: b has the dimensions \('z',\)"):
        engine.special.logsumexp(CUBE, "x", b=xr.DataArray(np.ones(5), dims="z"))
    picks = xr.DataArray([2, 0, 5], {"x": [30, 20, 10]})
    xr.testing.assert_identical(engine.take(CUBE, picks, "x", mode="wrap"), CUBE.isel(x=[2, 0, 2]))
    assert engine.quantile(CUBE, xr.DataArray([0.1, 0.2], dims="t"), "x").sizes == {"quantile": 2, "y": 4, "t": 5}
    xr.testing.assert_identical(engine.concatenate([CUBE[:2], CUBE[2]], "x"), CUBE)
    assert type(engine.aten.tensordot(SQUARE, SQUARE.T, [0], [0])) is np.ndarray


def test_a_labelled_output_is_filled_by_name():
    cube = CUBE.isel(y=slice(3), t=slice(3))
    out = xr.zeros_like(cube.sum("x")).transpose()
    assert engine.sum(cube, "x", out=out) is out
    xr.testing.assert_allclose(out, cube.sum("x").transpose())
    with pytest.raises(ValueError, match="align"):
        engine.sum(cube, "x", out=out[::-1])


def test_a_registered_op_takes_a_name_for_its_axis():
    flip = engine.register_structured_op(
        "flip_along", lambda x, axis: engine.meta.like(x), lambda out, x, axis: np.copyto(out, np.flip(x, axis))
    )
    xr.testing.assert_equal(flip(SQUARE, "y"), SQUARE[:, ::-1].drop_vars("y"))


class Wrapping:
    """An array-like that has `__array__` and `__array_wrap__`, and takes over no call."""

    def __init__(self, data):
        self.data = data

    def __array__(self, dtype=None, copy=None):
        return np.asarray(self.data)

    def __array_wrap__(self, array, context=None, return_scalar=False):
        return Wrapping(array)

    def __invert__(self):  # for NumPy's `isposinf`
        return Wrapping(~self.data)


@pytest.mark.parametrize(
    ("name", "more"),
    [
        *((name, ()) for name in ["sum", "prod", "max", "any", "argmax", "ptp", "mean", "var", "cumsum", "cumprod"]),
        *((name, ()) for name in ["round", "sort", "argsort", "median", "nansum", "nancumsum", "diff", "nan_to_num"]),
        *((name, ()) for name in ["sqrt", "nonzero", "linalg.inv", "linalg.cholesky", "linalg.pinv", "linalg.det"]),
        ("i0", ()), ("sinc", ()), ("isneginf", ()), ("isposinf", ()),
        ("add.reduce", ()), ("add.accumulate", ()), ("add.reduceat", ([0],)), ("add.outer", (1,)), ("take", ([0],)),
        ("clip", (1, 2)), ("clip", (2, None)), ("matmul", (np.eye(2),)), ("isclose", (1,)), ("where", (1, 2)),
    ],
    ids=str,
)  # fmt: skip
def test_an_array_like_wraps_the_results_that_it_wraps_in_numpy(name, more):
    def result(module):
        for part in name.split("."):
            module = getattr(module, part)
        return module(Wrapping(np.array([[2.5, 1.25], [1.25, 3.5]])), *more)

    got, want = result(engine), result(np)
    assert type(got) is type(want)
    np.testing.assert_allclose(np.asarray(got), np.asarray(want))


def test_the_tags_that_containers_read_are_true():
    specs = {registry.lookup(name)._spec.name: registry.lookup(name) for name in registry.names()}
    x = np.random.default_rng(0).random((2, 6))
    for name, op in specs.items():
        if op._spec.merge and registry.lookup(op._spec.merge)._spec.kind == "elementwise":
            parts = [op(x[:, :2] > 0.3, 1), op(x[:, 2:] > 0.3, 1)]
            assert (registry.lookup(op._spec.merge)(*parts) == op(x > 0.3, 1)).all(), name
        if op._spec.merge:
            assert ("skips_nan" in op._spec.tags) == (op([2, np.nan]) == op([2.0]) and name not in ("any", "all")), name


@pytest.mark.parametrize("make", [pd.Series, lambda x, index: xr.DataArray(x, {"t": index})], ids=["pandas", "xarray"])
def test_polygamma_and_the_losses_pair_by_position(make):
    n, x = make([1, 2], [1, 0]), make([1.0, 2.0], [0, 1])
    np.testing.assert_allclose(engine.special.polygamma(n, x), scipy.special.polygamma(n, x), strict=True)
    p, q = make([0.9, 0.1, 0.2], [0, 1, 2]), make([0.1, 0.2, 0.9], [1, 2, 0])
    names = ["mse_loss", "l1_loss", "huber_loss", "smooth_l1_loss", "soft_margin_loss", "binary_cross_entropy"]
    for loss in (getattr(engine.nn, name) for name in [*names, "binary_cross_entropy_with_logits"]):
        for reduction in ("none", "mean"):
            want = loss(p.values, q.values, reduction=reduction)
            np.testing.assert_array_equal(loss(p, q, reduction=reduction), want, strict=True)
        assert type(loss(p, p, reduction="none")) is type(p)
    np.testing.assert_allclose(engine.aten.mse_loss_backward(1.0, p, q, 0), 2 * (p.values - q.values))


def test_datasets_with_other_labels_are_refused_by_a_function_that_does_not_align():
    data = SQUARE.to_dataset(name="v")
    with pytest.raises(ValueError, match="align"):
        engine.isclose(data.isel(x=[1]), data.isel(x=[0]))
    with pytest.raises(ValueError, match="align"):
        engine.where(data > 0, data.isel(x=[3, 2, 1, 0]), 0)
    assert engine.where(data > 0, data, 0).equals(data.clip(min=0))


@pytest.mark.parametrize("make", [pd.Series, pd.Index, xr.DataArray])
def test_large_integers_in_containers_are_compared_exactly(make):
    unsigned = np.uint64(2**60) + np.arange(50, dtype="u8")
    needle = np.array([2**60 + 31])
    assert engine.searchsorted(unsigned, make(needle)).tolist() == [31]
    assert engine.searchsorted(make(unsigned), v=needle).tolist() == [31]
    assert engine.digitize(make(needle), unsigned).tolist() == [32]
    assert engine.histogram(make(unsigned), [2**60, 2**60 + 31, 2**60 + 49])[0].tolist() == [31, 19]


def test_an_extension_dtype_keeps_its_own_order_in_a_search():
    sizes = pd.Series(pd.Categorical(["small", "large"], ["small", "large"], ordered=True))
    assert engine.searchsorted(sizes, "large") == 1


def test_a_series_as_a_side_argument_is_taken_by_position():
    mask = pd.Series([True, False, False, True], [3, 2, 1, 0])
    want = SQUARE.values.sum(0, where=mask.values)
    assert_identical(engine.sum(SQUARE, "x", where=mask), SQUARE.sum("x").copy(data=want))
    assert_identical(engine.sum(SQUARE.values, 0, where=mask), want)
    np.testing.assert_allclose(engine.var(SQUARE, "x", mean=FRAME.mean()), SQUARE.var("x"))


@pytest.mark.parametrize("dtype", ["Float64", "float64"])
def test_na_as_an_operand_gives_missing_values(dtype):
    want = pd.Series(pd.NA, PRICE.index, "Float64", "price")
    for x, missing in [(PRICE.astype(dtype), want), (PRICE.astype(dtype).to_frame(), want.to_frame())]:
        assert_identical(engine.lerp(x, x, pd.NA), missing)
        assert_identical(engine.clamp_min(x, pd.NA), missing)
        assert_identical(engine.clamp_max(x, max=pd.NA), missing)


def test_attrs_that_conflict_are_kept_as_xarray_keeps_them():
    a, b = SQUARE.assign_attrs(unit="m"), SQUARE.assign_attrs(unit="s", source="clock")
    for name in ("add", "maximum"):
        assert_identical(getattr(engine, name)(a, b), getattr(np, name)(a, b))
