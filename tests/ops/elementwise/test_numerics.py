"""Faults of particular formulas: overflow on the way, integer extremes, and the loops for scalar operands."""

import math

import mpmath as mp
import numpy as np
import pytest

import engine
from engine._core import registry
from tests.checks import as_tuple, assert_close, assert_same, flags_of, outcome
from tests.records.record import widened
from tests.samples import COMPLEX, INTEGERS, WIDE_FLOATS, edge_values, operands, random_values
from tools.accuracy.points import binades

pytestmark = pytest.mark.per_target


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_division_by_every_kind_of_scalar(dtype, rng):
    (a,) = operands(rng, [dtype])
    info = np.iinfo(dtype)
    powers = [sign * 2**bit + step for bit in range(info.bits) for step in (-1, 0, 1) for sign in (1, -1)]
    divisors = {*(x for x in powers if info.min <= x <= info.max), *edge_values(dtype), *random_values(rng, dtype, 40)}
    for divisor in map(int, divisors):
        for name in ("floor_divide", "remainder", "fmod", "divmod"):
            with np.errstate(all="ignore"):
                assert_same(getattr(engine, name)(a, divisor), getattr(np, name)(a, divisor), [a])
        assert flags_of(engine.floor_divide, a, divisor) == flags_of(np.floor_divide, a, divisor)


@pytest.mark.parametrize("dtype", ["i1", "u1"])
@pytest.mark.parametrize("name", ["floor_divide", "remainder", "gcd", "lcm", "left_shift", "right_shift", "multiply"])
def test_every_pair_of_bytes(name, dtype):
    a = np.arange(256).astype(dtype)
    with np.errstate(all="ignore"):
        assert_same(getattr(engine, name).outer(a, a), getattr(np, name).outer(a, a))


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_gcd_of_numbers_with_a_common_factor(dtype, rng):
    factor, a, b = rng.integers(0, math.isqrt(np.iinfo(dtype).max), (3, 2000), dtype)
    assert engine.gcd(a * factor, b * factor).tolist() == [*map(math.gcd, (a * factor).tolist(), (b * factor).tolist())]


@pytest.mark.parametrize("dtype", WIDE_FLOATS, ids=str)
def test_remainders_and_scaling_are_exact_over_the_whole_range(dtype, rng):
    a, b = (binades(signed=True)(rng, 20_000, dtype)[0] for _ in range(2))
    steps = rng.integers(-2200, 2200, a.size)
    with np.errstate(all="ignore"):
        multiples = b * np.rint(2 ** rng.uniform(0, 56, a.size)).astype(dtype)
        for x in (a, multiples, np.nextafter(multiples, 0), b * rng.uniform(-9, 9, a.size).astype(dtype)):
            assert_same(engine.fmod(x, b), np.fmod(x, b), [x, b])
            assert_same(engine.divmod(x, b), np.divmod(x, b), [x, b])
        assert_same(engine.ldexp(a, steps), np.ldexp(a, steps), [a, steps])
        for name in ("frexp", "modf", "rint", "floor", "ceil", "trunc", "spacing", "sqrt"):
            assert_same(getattr(engine, name)(a), getattr(np, name)(a), [a])


@pytest.mark.parametrize("dtype", WIDE_FLOATS, ids=str)
def test_the_plain_exponents_give_the_plain_operations(dtype, rng):
    (x,) = operands(rng, [dtype])
    with np.errstate(all="ignore"):
        for exponent, want in [(2, x * x), (-1, 1 / x), (0.5, np.where(np.isinf(x), np.inf, np.sqrt(x + 0)))]:
            assert_same(engine.power(x, exponent), want)
            assert_same(engine.power(x, np.full_like(x, exponent)), want)


@pytest.mark.parametrize("dtype", WIDE_FLOATS, ids=str)
def test_no_overflow_on_the_way_to_a_result_that_fits(dtype):
    top = np.finfo(dtype).max
    big, edge = np.array([top], dtype), np.array([np.log(top) + 0.5], dtype)
    assert_same(engine.lerp(-big, big, 0.75), big / 2)
    assert_same(engine.round(big, 3), big)
    assert_same(engine.round(big * 0 + 1.5, 400), big * 0 + 1.5)
    assert_same(engine.round(big, -400), big * 0)
    assert_same(engine.logaddexp(big, -big), big)
    assert_same(
        engine.aten.ldexp(1 / big, edge * 0 + np.finfo(dtype).maxexp + 2), np.ldexp(1 / big, np.finfo(dtype).maxexp + 2)
    )
    for name, arguments in [("cosh", [edge]), ("sinh", [-edge]), ("arcsinh", [big]), ("hypot", [big / 2, big / 2])]:
        assert_close(getattr(engine, name)(*arguments), getattr(np, name)(*map(widened, arguments)), 2.5)
    assert engine.round(np.float16(1000.5), 3) == 1000.5


def complex_values(rng, dtype, sampler):
    real = np.empty(0, dtype).real.dtype
    return np.stack([sampler(rng, 4000, real)[0] for _ in range(2)], axis=-1).view(dtype)[:, 0]


_ANALYTIC = "absolute sign sqrt exp log sin cos tan sinh cosh tanh arcsin arccos arctan arcsinh arccosh arctanh"


@pytest.mark.parametrize("dtype", COMPLEX, ids=str)
@pytest.mark.parametrize("name", _ANALYTIC.split())
def test_each_part_of_a_complex_function_over_the_whole_plane(name, dtype, rng):
    """Huge and tiny parts, and the neighbourhoods of the unit circle and the branch points."""
    small = complex_values(rng, dtype, binades(1e-12, 1, signed=True))
    circle = np.exp(1j * rng.uniform(-4, 4, 4000)).astype(dtype) * (1 + small.real)
    spread = [
        complex_values(rng, dtype, binades(*ends, signed=True)) for ends in [(0, np.inf), (1e-20, 1e20), (0.1, 750)]
    ]
    z = np.concatenate([*spread, circle, *(small + point for point in (1, -1, 1j, -1j))])
    with np.errstate(all="ignore"):
        got, want = getattr(engine, name)(z), getattr(np, name)(widened(z))
    assert_close(got.real, want.real, 12, [z])
    assert_close(got.imag, want.imag, 12, [z])


@pytest.mark.parametrize("dtype", COMPLEX, ids=str)
@pytest.mark.parametrize("name", ["multiply", "divide"])
def test_complex_arithmetic_up_to_the_ends_of_the_range(name, dtype, rng):
    info = np.finfo(dtype)
    top = complex_values(rng, dtype, binades(float(info.max) / 4, signed=True))
    bottom = complex_values(rng, dtype, binades(0, float(info.smallest_normal) * 4, signed=True))
    middle = complex_values(rng, dtype, binades(0.2, 2, signed=True))
    for a, b in [(top, middle), (top, top[::-1]), (bottom, bottom[::-1]), (bottom, middle), (middle, top)]:
        with np.errstate(all="ignore"):
            got, want = getattr(engine, name)(a, b), getattr(np, name)(widened(a), widened(b))
        fits = (np.maximum(abs(want.real), abs(want.imag)) < info.max) & (abs(want) > info.smallest_subnormal)
        assert_close(got[fits], want[fits], 4, [a[fits], b[fits]])


@pytest.mark.parametrize("name", ["multiply", "divide", "power"])
def test_complex_arithmetic_on_infinities_is_numpy_s(name):
    z = edge_values(np.dtype(complex))
    a, b = (x.ravel() for x in np.meshgrid(z, z))
    with np.errstate(all="ignore"):
        got, want = getattr(engine, name)(a, b), getattr(np, name)(a, b)
    special = ~np.isfinite(want) | (a == 0) | (b == 0)
    if name == "power":  # NumPy's inf**-1 is NaN, although its 1 / inf is 0
        assert engine.power(complex(0, np.inf), -1) == 0
        special &= b != -1
    assert_same(got[special], want[special], [a[special], b[special]], zero_signs=False)


def test_complex_log1p_and_expm1_near_zero(rng):
    z = complex_values(rng, np.dtype(complex), binades(1e-30, 0.1, signed=True))[:200]
    with mp.workprec(300):
        for name in ("log1p", "expm1"):
            exact = np.array([complex(getattr(mp, name)(mp.mpc(x))) for x in z])
            assert_close(getattr(engine, name)(z), exact, 4, [z])


def test_complex_reciprocal_has_numpy_s_signs_of_zero():
    z = edge_values(np.dtype(complex))
    z = z[(z.real == 0) | (z.imag == 0)]
    with np.errstate(all="ignore"):
        assert_same(engine.reciprocal(z), np.reciprocal(z), [z])


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("exp", 1e4, "overflow"), ("exp2", 1e4, "overflow"), ("log", 0, "divide by zero"),
        ("log2", -1, "invalid value"), ("log10", 0, "divide by zero"), ("sin", np.inf, "invalid value"),
        ("cos", -np.inf, "invalid value"), ("tan", np.inf, "invalid value"),
    ],
)  # fmt: skip
def test_one_error_is_found_in_any_lane_among_ordinary_values(name, value, error, dtype):
    for position in range(70):
        x = np.full(70, 1.5, dtype)
        x[position] = value
        assert flags_of(getattr(engine, name), x) == {error}


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("name", ["exp", "exp2"])
@pytest.mark.parametrize(
    ("value", "answer", "errors"),
    [(-np.inf, 0, []), (np.inf, np.inf, []), (np.nan, np.nan, []), (-1e9, 0, ["underflow"]), (-2e3, 0, ["underflow"])],
)
def test_masked_scores_change_neither_their_neighbours_nor_the_errors(name, value, answer, errors, dtype, rng):
    op, scores, masked = getattr(engine, name), rng.uniform(-80, 80, 300).astype(dtype), rng.random(300) < 0.2
    expected, seen = np.where(masked, answer, op(scores)), []
    with np.errstate(all="call", call=lambda kind, _: seen.append(kind)):
        got = op(np.where(masked, value, scores))
    assert_same(got, expected)
    assert not np.signbit(got[got == 0]).any()
    assert seen == errors


@pytest.mark.per_target
@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
def test_no_special_value_depends_on_its_neighbours(dtype, rng):
    """Which NaN comes out is left open, so no formula may pass a NaN's sign on to a number."""
    limits = np.finfo(dtype)
    edges = np.array(
        [np.nan, np.inf, -np.inf, 1e12, -1e12, 0.0, -0.0, 1, -2.5, 300, limits.max, -limits.tiny], limits.dtype
    )
    for op in {registry.lookup(op._spec.name) for op in map(registry.lookup, engine.ops()) if hasattr(op, "_table")}:
        operands = [
            rng.choice(edges, 400 * np.dtype(dtype).itemsize // edges.itemsize).view(dtype) for _ in range(op.nin)
        ]
        if not isinstance(outcome(op, *operands), type):
            with np.errstate(all="ignore"):
                together, shifted = as_tuple(op(*operands))[0][3:], as_tuple(op(*(x[3:] for x in operands)))[0]
                alone = np.concatenate([as_tuple(op(*(x[i : i + 1] for x in operands)))[0] for i in range(3, 60)])
            for got in (shifted, alone):
                np.testing.assert_array_equal(*(x.view(x.real.dtype) for x in (got, together[: len(got)])), op.__name__)
