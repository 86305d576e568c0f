"""Copies, fills, choices and comparisons give NumPy's bytes, strides, warnings and exception types."""

import warnings

import numpy as np
import pytest

import engine
from engine._dispatch import fallback
from tests.calls import each_array
from tests.ops.indexing.test_subscripts import scrambled

DTYPES = ["?", "u1", "i2", "i8", "f2", "f4", "f8", ">f8", "c16"]
SCALARS = [0, 1, -3, 300, 2**63, 2**70, 2.5, -0.0, np.nan, True, 1j, None, np.int16(-7), np.float32(1.5), "3"]


class Draw:
    """Draws the arguments of random calls, valid and not."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def one(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def ints(self, low, high, count=None):
        return tuple(self.rng.integers(low, high, self.rng.integers(4) if count is None else count).tolist())

    def shape(self):
        return self.ints(self.one(0, 1, 1, 1, 2), 5)

    def array(self, shape=None, dtype=None):
        values = self.rng.integers(0, 2 if dtype == "?" else 50, self.shape() if shape is None else shape)
        return scrambled(self.rng, np.array(values).astype(dtype or self.one(*DTYPES)))

    def any_array(self):
        a = self.array()
        return self.one(*[a] * 6, a.tolist(), np.broadcast_to(a, (2, *a.shape)), a[..., None], a[()])

    def value(self, shape):
        return self.one(self.one(*SCALARS), self.array(shape), self.array(shape[1:]), self.array())

    def axis(self):
        return self.one(None, 0, 0, 1, -1, 2)

    def dtype(self):
        return self.one(None, None, *DTYPES)

    def order(self):
        return self.one("C", "F", "A", "K", "K", "f", None)


def _pad(d):
    a, mode = d.array(), d.one("constant", "edge", "wrap", "reflect", "symmetric", "minimum", "mean", "median")
    widths = d.one(d.ints(0, 12, 1), d.ints(-1, 9, 2), [d.ints(0, 4, 2) for _ in a.shape], 1)
    constants = d.one(d.one(*SCALARS), (1, 2.5), [d.ints(0, 200, 2) for _ in a.shape])
    options = {"c": {"constant_values": constants}, "m": {"stat_length": d.ints(1, 4, 2)}}
    return a, widths, mode, d.one({}, options.get(mode[0], {"reflect_type": "odd"}))


def _select(d):
    shape, count = d.shape(), d.one(1, 2, 3)
    conditions = [d.array(d.one(shape, shape[1:]), "?") for _ in range(count)]
    return conditions, [d.value(shape) for _ in range(count)], d.value(shape), {}


def _put_along_axis(d):
    a, axis = d.array(), d.one(0, -1)
    indices = d.array([d.one(n, n, 1) for n in a.shape], "i8") % 4 - 2
    return a, indices, d.value(np.shape(indices)), axis, {}


def _comparison(d):
    a = d.array()
    if a.dtype.kind in "fc":
        a[a == 3] = d.one(np.nan, np.inf)
    return a, d.one(a, scrambled(d.rng, a), a.astype(complex), a + 1e-7, d.value(a.shape)), {"equal_nan": d.one(0, 1)}


def _number(d):
    x = d.rng.normal() * 30
    return d.one(x, round(x), round(x), round(x, 1), np.float64(x), np.int64(x), np.float32(x), 0, -0.0)


CALLS = {
    "copy": lambda d: (d.any_array(), d.order(), {}),
    "ascontiguousarray": lambda d: (d.any_array(), d.dtype(), {}),
    "asfortranarray": lambda d: (d.any_array(), d.dtype(), {}),
    "roll": lambda d: (d.any_array(), d.one(1, -7, d.ints(-9, 9)), d.one(d.axis(), d.ints(-1, 2)), {}),
    "tile": lambda d: (d.any_array(), d.one(2, d.ints(1, 3), d.ints(-1, 4)), {}),
    "repeat": lambda d: (d.any_array(), d.one(0, 1, 2, 5, 40, -1, [2], d.ints(0, 3), np.int8(3), 2.0), d.axis(), {}),
    "pad": _pad,
    "full": lambda d: (shape := d.shape(), d.value(shape), d.dtype(), d.one("C", "F", d.order()), {}),
    "ones": lambda d: (d.one(d.shape(), 3, -1, 2.0), d.dtype(), d.one("C", "F", d.order()), {}),
    "full_like": lambda d: (a := d.any_array(), d.value(np.shape(a)), d.dtype(), d.order(), {}),
    "ones_like": lambda d: (d.any_array(), d.dtype(), d.order(), {"shape": d.one(None, d.shape())}),
    "arange": lambda d: (*[_number(d) for _ in range(d.one(1, 2, 3, 3))], {"dtype": d.dtype()}),
    "linspace": lambda d: (_number(d), _number(d), d.one(0, 1, 2, 7, 50), d.one(0, 1), d.one(0, 1), d.dtype(), {}),
    "select": _select,
    "compress": lambda d: (d.array(d.ints(0, 4, 1), d.one("?", None)), d.any_array(), d.axis(), {}),
    "extract": lambda d: (d.array(shape := d.shape(), d.one("?", None)), d.one(d.array(shape), d.any_array()), {}),
    "putmask": lambda d: (a := d.array(), d.array(d.one(a.shape, a.shape[::-1]), "?"), d.value(a.shape), {}),
    "put_along_axis": _put_along_axis,
    "allclose": _comparison,
    "array_equal": _comparison,
}


def described(value):
    if type(value) is tuple:
        return [*map(described, value)]
    if not isinstance(value, np.ndarray | np.generic):
        return type(value), value
    is_exact = value.dtype.kind in "biufc"
    return type(value), value.dtype, value.shape, value.strides, value.tobytes() if is_exact else repr(value)


def outcome(function, args, kwargs):
    """Return all that a call shows. One that writes gets a copy of its first argument."""
    if function.__name__.startswith("put"):
        args = (args[0].copy("K"), *args[1:])
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            result = function(*args, **kwargs)
        except Exception as error:
            return type(error)
    shared = []
    each_array(args, lambda x: shared.append(isinstance(result, np.ndarray) and np.shares_memory(x, result)))
    return described(args[0] if result is None else result), shared, {each.category for each in caught}


def assert_like_numpy(name, *args, **kwargs):
    assert outcome(getattr(engine, name), args, kwargs) == outcome(getattr(np, name), args, kwargs), (args, kwargs)


def handed_over():
    return sum(fallback.counts().values())


def assert_native(name, *args, **kwargs):
    before = handed_over()
    assert not isinstance(outcome(getattr(np, name), args, kwargs), type)
    assert_like_numpy(name, *args, **kwargs)
    assert handed_over() == before


@pytest.mark.parametrize("name", CALLS)
def test_random_calls(name):
    draw, before = Draw(len(name)), handed_over()
    for _ in range(200):
        *args, kwargs = CALLS[name](draw)
        assert_like_numpy(name, *args, **kwargs)
    assert handed_over() - before < 150


@pytest.mark.per_target
@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8", "c16"])
def test_large_repeats(dtype):
    draw = Draw(0)
    a = draw.array((30_011, 3), dtype)
    for repeats, axis in [
        (2, None),
        (4, 1),
        (7, 0),
        (np.int8(3), 1),
        (draw.array([len(a)], "u1") % 6, 0),
        ([40, 0, 1], 1),
    ]:
        assert_native("repeat", a, repeats, axis)
    assert_native("repeat", a[0], 100_003)
    assert_like_numpy("repeat", a, [1, -1, 1], 1)
    assert_like_numpy("repeat", a, [0, 0, 0], 1)


@pytest.mark.per_target
def test_long_ramps_have_numpy_s_bits():
    for dtype in ("f4", "f8", "i1", "u2", "i4", "i8"):
        assert_native("arange", 3, 900_001, 7, dtype)
        assert_native("arange", 0.3, 30_000.1, 0.1 + 1 * (dtype[0] != "f"), dtype)
    assert_native("arange", 1.1, 3.3, 1e-6)
    for kind in (float, np.float32):
        assert_native("linspace", kind(-0.7), kind(1e5), 200_003, retstep=True)


@pytest.mark.parametrize("ends", [(0, np.inf), (np.nan, 1), (-1e308, 1e308), (0, 5e-324), (1.5, 1.5), ([0, 1], 3)])
def test_linspace_at_the_extremes(ends):
    assert_like_numpy("linspace", *ends, 9)


def test_bools_keep_their_bytes():
    odd = np.array([2, 0, 5], "u1").view(bool)
    for name, *args in [("copy", odd), ("roll", odd, 1), ("tile", odd, 2), ("pad", odd, 2, "wrap"), ("full", 3, odd)]:
        assert_native(name, *args)


def test_a_plan_does_not_keep_a_value():
    for value in (5, 127, 128, -129, 6):
        assert_like_numpy("full", 3, value, "i1")
        assert_like_numpy("putmask", np.zeros(3, "i1"), np.ones(3, bool), value)
        assert_like_numpy("put_along_axis", np.zeros(3, "i1"), np.array([1]), value, 0)
        assert_like_numpy("linspace", 0, value, 3)


@pytest.mark.parametrize("shape", [(16_384,), (16_385,), (700_001,), (2, 3, 50_000), (900, 700)])
@pytest.mark.parametrize("name", ["allclose", "array_equal"])
def test_a_difference_is_found_anywhere(name, shape):
    a = np.random.default_rng(0).random(shape)
    for x, y in [(a, a.copy()), (a.T, a.T.copy())]:
        assert getattr(engine, name)(x, y) is True
        for place in (0, 16_383, 16_384 % a.size, a.size // 2, a.size - 1):
            y.flat[place] += 1
            assert getattr(engine, name)(x, y) is False
            y.flat[place] = x.flat[place]


def test_a_comparison_stops_at_the_first_difference():
    endless = np.broadcast_to(np.arange(3.0), (10**14, 3))
    assert engine.allclose(endless, 0.0) is False
    assert engine.array_equal(endless, endless[:, ::-1]) is False


def test_large_choices_and_overlap():
    draw = Draw(1)
    a, mask = draw.array((400, 300), "f8"), draw.array((400, 300), "?")
    assert_native("compress", mask[0], a, 1)
    assert_native("compress", mask[:, 0], a.T, 1)
    assert_native("put_along_axis", a, np.ascontiguousarray(a, "i8"), a, 1)
    ours, theirs = a.copy(), a.copy()
    engine.putmask(ours, mask, ours[::-1])
    np.putmask(theirs, mask, a[::-1])
    assert (ours == theirs).all()


def test_what_has_no_kernel_stays_numpy_s(tmp_path):
    def stripes(line, widths, axis, options):
        line[: widths[0]] = options["colour"]

    mapped, masked = np.memmap(tmp_path / "a", mode="w+", shape=3), np.ma.array([1, 2], mask=[0, 1])
    for name, *args in [("ones_like", mapped), ("roll", mapped, 1), ("tile", masked, 2), ("repeat", masked, 2)]:
        assert_like_numpy(name, *args)
    assert_like_numpy("pad", np.ones(2), 1, stripes, colour=4)
    assert_like_numpy("pad", np.ones(2), 3, "linear_ramp", end_values=4)
    assert_like_numpy("pad", np.ones(2), 1, constant_values=None)
    assert engine.ones(3, np.dtype("f8", metadata={"unit": "m"})).dtype.metadata == {"unit": "m"}
    assert_like_numpy("ones", 3, "U2")
    assert_like_numpy("ones", 3, "(2,)f4")
    assert_like_numpy("ones", 3, like=[1])
    assert_like_numpy("ones", 2**62)
    assert_like_numpy("arange", "2020-01", "2020-04", dtype="M8[M]")
    for keywords in ({"start": 3}, {"stop": 3}, {"start": 1, "stop": 4}, {}):
        assert_like_numpy("arange", **keywords)


def test_other_libraries_keep_their_types():
    da, pd, xr = map(pytest.importorskip, ["dask.array", "pandas", "xarray"])
    lazy, series = da.arange(6, chunks=2), pd.Series([1.0, 2.0])
    for call in (
        lambda xp, x: xp.ones(3, like=x),
        lambda xp, x: xp.arange(3, like=x),
        lambda xp, x: xp.full_like(x, 2),
        lambda xp, x: xp.roll(x, 1),
        lambda xp, x: xp.repeat(x, 2, axis=0),
        lambda xp, x: xp.pad(x, 1),
        lambda xp, x: xp.select([x > 1], [x]),
        lambda xp, x: xp.allclose(x, x),
    ):
        for x in (lazy, series, xr.DataArray([1.0, 2.0])):
            if x is lazy or not isinstance(outcome(call, (np, x), {}), type):
                ours, theirs = call(engine, x), call(np, x)
                assert type(ours) is type(theirs)
                assert np.array_equal(np.asarray(ours), np.asarray(theirs))
