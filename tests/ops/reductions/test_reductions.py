"""Reductions against NumPy: every dtype, layout and way of cutting the work."""

import itertools
import math
import tracemalloc
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from tests.checks import assert_same, flags_of
from tests.samples import ALL, BFLOAT16, COMPLEX, FLOATS, INEXACT, INTEGERS, LAYOUTS, edge_values, random_values

pytestmark = pytest.mark.per_target

SELECTING = ["min", "max", "nanmin", "nanmax", "any", "all", "count_nonzero"]
SEARCHES = ["argmin", "argmax", "nanargmin", "nanargmax"]
TOTALS = ["sum", "nansum", "mean", "nanmean", "var", "nanvar", "std", "nanstd", "prod", "nanprod"]
# Each lies beside a threshold of engine/_loops/grid.pxd: short rows, vector tails, tiles, columns and blocks.
SHAPES = [
    (1,), (7,), (65,), (4097,), (65535,), (131073,), (1, 9), (9, 1), (700, 3), (3, 700), (70, 31), (70, 32), (90, 7),
    (90, 8), (9, 1025), (17, 4099), (40001, 2), (2, 40001), (300, 300), (5, 6, 7), (33, 2, 65), (2, 3, 2, 3, 41),
]  # fmt: skip


def sample(rng, name, dtype, shape):
    x = random_values(rng, dtype, shape)
    if "prod" in name and dtype in INEXACT:
        x = (1 + x.astype(complex if dtype in COMPLEX else float) / 64 / math.sqrt(x.size)).astype(dtype)
    if name in SEARCHES and dtype in FLOATS:
        x = np.round(x.astype(float)).astype(dtype)  # ties
    if name.startswith("nan") and dtype in INEXACT:
        x[rng.random(shape) < 0.1] = np.nan
    return x


def axes_of(name, ndim):
    pairs = [] if name in SEARCHES else [(), *itertools.combinations(range(ndim), 2)][:5]
    return [None, *range(ndim), *pairs]


def observed(function, *args, **kwargs):
    """The result or the type of the exception, and the warnings."""
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="ignore"):
        warnings.simplefilter("always")
        try:
            result = function(*args, **kwargs)
        except (TypeError, ValueError, OverflowError) as error:
            return type(error), set()
    return result, {str(warning.message).replace("empty slice.", "empty slice") for warning in caught}  # NumPy 2.1


def check(name, x, *args, **options):
    """NumPy gives the dtype and, computing in its widest, the values."""
    got, got_warnings = observed(getattr(engine, name), x, *args, **options)
    plain = x.astype("f2" if x.dtype == BFLOAT16 else x.dtype.newbyteorder("="))
    want, want_warnings = observed(getattr(np, name), plain, *args, **options)
    assert got_warnings == want_warnings
    if isinstance(want, type):
        assert got is want
        return
    dtype = BFLOAT16 if x.dtype == BFLOAT16 and want.dtype == "f2" else np.asarray(want).dtype
    assert (type(got) is np.ndarray, got.dtype, got.shape) == (type(want) is np.ndarray, dtype, np.shape(want))
    if x.dtype == BFLOAT16 or (name in TOTALS and dtype in INEXACT):
        wide = x.astype(complex if x.dtype.kind == "c" else float).astype("G" if x.dtype.kind == "c" else "g")
        name = name if x.dtype.newbyteorder("=") in INEXACT else name.removeprefix("nan")
        exact = observed(getattr(np, name), wide, *args, **{k: v for k, v in options.items() if k != "dtype"})[0]
        if name not in TOTALS:
            return assert_same(got, np.asarray(exact).astype(float).astype(dtype))
        eps = 2.0**-7 if dtype == BFLOAT16 else np.finfo(dtype).eps
        scale = abs(exact)
        if "sum" in name or "mean" in name:  # a sum's error is relative to its terms
            # Fours of float32 are added pairwise before they are widened: two roundings.
            per_term = 2**-23 if name == "sum" and dtype.itemsize <= 4 else 2**-50
            scale = (
                eps * scale + per_term * observed(getattr(np, name), abs(wide), *args, **options | {"dtype": None})[0]
            )
        else:
            rounds = x.size / max(got.size, 1) if "prod" in name else 8
            scale = scale * (eps + rounds * (eps if dtype in COMPLEX else 2**-52))
        with np.errstate(all="ignore"):
            wrong = ~(abs(np.asarray(got).astype(complex) - exact) <= scale + 6e-8 * (dtype == "f2"))
            assert_same(
                np.asarray(got)[wrong],
                np.asarray(exact).astype(complex if dtype in COMPLEX else float)[wrong].astype(dtype),
            )
    else:
        assert_same(got, want, zero_signs=False)


@pytest.mark.parametrize("name", SELECTING + SEARCHES + TOTALS + ["ptp"])
def test_every_dtype_and_axis(name, rng):
    for dtype in ALL:
        if (name == "ptp" and dtype == BFLOAT16) or (name in SEARCHES and dtype in COMPLEX):
            continue
        for shape in [(131,), (9, 70), (70, 3)]:
            x = sample(rng, name, dtype, shape)
            for axis in axes_of(name, len(shape)):
                check(name, x, axis, keepdims=bool(rng.integers(2)))


@pytest.mark.parametrize(
    "name", ["sum", "nanmean", "var", "max", "argmin", "nanargmax", "any", "count_nonzero", "prod"]
)
def test_every_way_of_cutting_the_work_on_any_number_of_threads(name, rng):
    for shape, dtype in zip(SHAPES * 2, itertools.cycle(map(np.dtype, ["f8", "f4", "i2", "?", "c8", "u8", "f4"]))):
        x = sample(rng, name, dtype, shape)
        x = x if dtype.kind != "b" else rng.random(shape) < 2 / x.size
        for axis in axes_of(name, len(shape)):
            with engine.threads(1):
                check(name, x, axis)
                alone = observed(getattr(engine, name), x, axis)[0]
            with engine.threads(3):
                shared = observed(getattr(engine, name), x, axis)[0]
            assert shared is alone or np.asarray(shared).tobytes() == np.asarray(alone).tobytes()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout(layout, rng):
    for name, dtype in itertools.product(["sum", "std", "min", "argmax", "all"], map(np.dtype, ["f8", "f2", "i4"])):
        for shape in [(6, 5, 40), (4500, 3)]:
            x = LAYOUTS[layout](sample(rng, name, dtype, shape))
            for axis in axes_of(name, len(shape)):
                check(name, x, axis)


@given(st.data())
def test_random_views(data):
    shape = data.draw(st.lists(st.sampled_from([0, 1, 1, 2, 3, 9, 40]), max_size=4))
    name = data.draw(st.sampled_from(SELECTING + SEARCHES + TOTALS))
    rng = np.random.default_rng(data.draw(st.integers(0, 99)))
    x = sample(rng, name, np.dtype(data.draw(st.sampled_from(["f8", "f4", "i1"]))), math.prod(shape) or 1)
    x = x[: math.prod(shape)].reshape(shape).transpose(data.draw(st.permutations(range(len(shape)))))
    steps = [
        data.draw(st.sampled_from([slice(None), slice(None, None, -1), slice(None, None, 2), slice(1)])) for _ in shape
    ]
    x = x[(*steps, ...)]
    x = np.broadcast_to(x, [data.draw(st.sampled_from([1, 5])) if n == 1 else n for n in x.shape])
    check(name, x, data.draw(st.sampled_from(axes_of(name, x.ndim))))


@pytest.mark.parametrize("name", ["sum", "nansum", "prod", "mean", "nanmean", "var", "nanstd", "min", "nanmax", "all"])
def test_where_and_initial(name, rng):
    for dtype, mask_shape in itertools.product(
        map(np.dtype, ["f8", "f4", "i2", "c16"]), [(20, 50), (50,), (20, 1), ()]
    ):
        x, where = sample(rng, name, dtype, (20, 50)), rng.random(mask_shape) < 0.6
        for axis in (None, 0, 1):
            check(name, x, axis, where=where)
            if name in ("prod", "min", "nanmax"):
                check(name, x, axis, where=where, initial=2)
                check(name, x[:0], axis, initial=2)
    assert engine.sum([1, 2], initial=5, where=[True, False]) == 6


def test_variance_options(rng):
    for name, dtype in itertools.product(["var", "std", "nanvar", "nanstd"], map(np.dtype, ["f8", "f4", "c16", "i4"])):
        x = sample(rng, name, dtype, (5, 40))
        for options in [{"ddof": 1}, {"correction": 2.5}, {"ddof": 5}, {"ddof": 7}, {"ddof": 1, "correction": 1}]:
            check(name, x, 0, **options)
        if dtype.itemsize > 4:
            check(name, x, 1, mean=np.nanmean(x, 1, keepdims=True) + 1)


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "var", "max", "nansum", "argmax", "any", "ptp"])
def test_dtype_and_out_follow_numpy(name):
    kinds = list(map(np.dtype, ["?", "i1", "u2", "i8", "f2", "f4", "f8"]))
    for source, target in itertools.product(kinds, kinds):
        x = np.array([[1, 3], [2, 1], [3, 2]]).astype(source)
        calls = [lambda: {"out": np.zeros(2, target)}] + [lambda: {"dtype": target}] * (name in TOTALS)  # noqa: B023
        for options in calls:
            got, want = (observed(getattr(xp, name), x, 0, **options())[0] for xp in (engine, np))
            if isinstance(want, type):
                assert isinstance(got, type) and issubclass(want, got), (source, target)
            else:
                assert got.dtype == want.dtype
                np.testing.assert_allclose(got, want, 2e-3, err_msg=f"{source} {target} {options()}")


def test_edge_values_are_no_identities(rng):
    for dtype in [np.dtype(bool), *INTEGERS, *FLOATS[1:]]:
        for value, shape in itertools.product(edge_values(dtype)[:, None], [(3,), (70,), (3, 70), (70, 9)]):
            x = np.resize(value, shape)
            for name in ("min", "max", "argmin", "argmax", "nanmin", "nanargmax"):
                check(name, x != 0 if dtype.kind == "b" else x, 0)
    odd = np.array([0, 1, 2, 255] * 40, np.uint8).view(bool)
    assert (engine.argmax(odd), engine.sum(odd), engine.max(odd).view("u1"), engine.mean(odd)) == (1, 120, 1, 0.75)


@pytest.mark.parametrize("size", [5, 4097, 200_001])
def test_one_special_item_is_found_anywhere(size, rng):
    for place in {0, size // 2, size - 1, int(rng.integers(size))}:
        x, flags = np.zeros(size), np.zeros(size, bool)
        x[place:], flags[place:] = 1, True
        assert engine.argmax(x) == engine.argmax(flags) == engine.argmin(~flags) == place
        flags[place + 1 :], x[place] = False, np.nan
        assert engine.any(flags) and not engine.all(~flags)
        assert engine.argmin(x) == engine.argmax(x) == place
        assert np.isnan([*engine.aminmax(x), engine.max(x), engine.sum(x), engine.var(x)]).all()


def test_a_search_across_few_bytes_has_room_for_a_vector_of_indices(rng):
    for dtype, width in itertools.product(["i1", "?", "u2"], range(2, 9)):
        x = rng.integers(0, 2, (2, width)).astype(dtype)
        assert_same(engine.aten.max(x, 0), (x.max(0), x.argmax(0)))


def test_sums_do_not_drift():
    ones = np.broadcast_to(np.ones(2, np.float32), (2**25, 2))
    assert engine.sum(ones, axis=0).tolist() == [2**25] * 2
    tenths = np.full((300_000, 9), 0.1)
    exact = math.fsum(tenths[:, 0])
    assert abs(engine.sum(tenths, axis=0) - exact).max() <= 2 * np.spacing(exact)
    assert abs(engine.sum(tenths.T.copy(), axis=1) - exact).max() <= 2 * np.spacing(exact)
    assert engine.sum(np.ones((5000, 9), "f2"), axis=0).tolist() == [5000] * 9
    assert engine.mean(np.full(1000, 60000, "f2")) == 60000


@pytest.mark.parametrize("shape", [(100_001, 1), (3001, 20)])
def test_variance_is_stable_for_a_large_mean(shape, rng):
    small = rng.integers(-100, 100, shape) / 8
    for name in ("var", "nanvar"):
        np.testing.assert_allclose(getattr(engine, name)(small + 1e13, 0), small.astype("g").var(0), 1e-14)
    assert not engine.var(np.full(shape, 0.1), 0).any()


def test_floating_point_errors():
    for size in (2, 100):
        ones = np.ones(size)
        assert flags_of(engine.sum, ones * 1e308) == flags_of(engine.prod, ones * 1e200) == {"overflow"}
        assert flags_of(engine.sum, ones.astype("f4") * 3e38) == {"overflow"}
        assert flags_of(engine.sum, np.r_[np.inf, ones, -np.inf]) == {"invalid value"}
        assert flags_of(engine.var, np.r_[np.inf, ones]) == {"invalid value"}
        for name, value in itertools.product(["sum", "mean", "prod", "max", "argmin", "cumsum"], [np.inf, np.nan]):
            assert flags_of(getattr(engine, name), np.r_[ones, value, ones]) == set()
        assert flags_of(engine.var, np.r_[ones, np.nan]) == flags_of(engine.nanvar, np.r_[ones, np.nan]) == set()


@pytest.mark.parametrize("kept", [3, 16384, 16385])
@pytest.mark.parametrize("name", ["sum", "mean", "max", "std", "argmin", "any", "cumsum"])
def test_an_out_of_the_result_s_own_dtype(name, kept, rng):
    x, op = rng.integers(-9, 9, (2, kept)).astype(float), getattr(engine, name)
    want = getattr(np, name)(x, axis=0)
    for out in (np.empty_like(want), np.empty_like(want)[::-1], np.empty_like(want, order="F")):
        assert op(x, axis=0, out=out) is out
        assert_same(out, want)
    out.flags.writeable = False
    for refused in (out, np.empty((1, *want.shape), want.dtype)):
        with pytest.raises(ValueError, match=name):
            op(x, axis=0, out=refused)
    if want.dtype == x.dtype:
        assert_same(op(x, axis=0, out=x[::-1] if name == "cumsum" else x[1, ::-1]), want)


@pytest.mark.parametrize("items", [[1, 2, 3], [1, 2.5], [2**63, 1], [2**70, 1], [-1, 2**63], [True, 2], [0.5] * 16385])
def test_lists_are_taken_as_numpy_takes_them(items):
    for name in ("sum", "max", "mean", "argmax"):
        got, want = getattr(engine, name)(items), getattr(np, name)(items)
        assert (got, type(got)) == (want, type(want))


def test_results_follow_the_order_of_the_array():
    x = np.ones((3, 4, 5), order="F")
    for name in ("sum", "max", "mean", "argmax", "cumsum"):
        assert getattr(engine, name)(x, 1).strides == getattr(np, name)(x, 1).strides


def test_no_temporary_grows_with_the_array():
    x = np.ones((500, 1000), ">f4")[:, ::2]
    calls = [engine.nanvar, engine.nanprod, engine.special.logsumexp, engine.linalg.vector_norm, engine.argmax]
    for call in [*calls, lambda x: engine.var(x, where=np.ones(500, bool))]:
        call(x)
        tracemalloc.start()
        call(x)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 20_000


def test_other_arrays_keep_numpy_s_meaning():
    masked = np.ma.masked_greater([[1.0, 2], [3, 9]], 5)
    assert engine.sum(masked) == 6 and engine.mean(masked, axis=1).tolist() == [1.5, 3]
    assert engine.max(np.array(["2001", "2003"], "M8[Y]")) == np.datetime64("2003")
    assert engine.sum([10**30, 1]) == 10**30 + 1
    assert engine.argmax([1j, 2j]) == 1
    assert engine.sum(np.ones(3), keepdims=np._NoValue, initial=np._NoValue, where=np._NoValue).shape == ()


def test_a_refused_search_leaves_out_alone():
    out = np.full(2, 7)
    with pytest.raises(ValueError, match="nanargmax: All-NaN"):
        engine.nanargmax([[1, 2], [np.nan, np.nan]], 1, out)
    assert out.tolist() == [7, 7]


@pytest.mark.parametrize("dim", [0, -1])
def test_aten_takes_a_scalar_as_one_element_along_a_dimension(dim):
    x = np.array(2.0)
    for name in ("sum", "mean", "nansum", "prod", "amax", "amin", "frobenius_norm"):
        assert getattr(engine.aten, name)(x, [dim], True).tolist() == 2
    assert engine.aten.all(x, [dim]).tolist() is engine.aten.any(x, [dim]).tolist() is True
    assert engine.aten.var(x, [dim], False).tolist() == engine.aten.std(x, [dim], False).tolist() == 0
    assert engine.aten.linalg_vector_norm(x, 2, [dim], True).tolist() == 2
    assert engine.aten.cumsum(x, dim).tolist() == engine.aten.cumprod(x, dim).tolist() == 2
    assert engine.aten.cumsum_(x, dim) is x
    for op in (engine.aten.sum, engine.aten.cumsum):
        with pytest.raises(np.exceptions.AxisError):
            op(x, 1)
