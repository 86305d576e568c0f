"""The constants of the elementary functions. A polynomial's weight makes its error relative to the function."""

from __future__ import annotations

import itertools
from typing import Any

import mpmath as mp

from tools.fit.items import DIGITS, Item, constant, long_series, parts, polynomial, table, words
from tools.fit.minimax import rounded


def _exp_tail(r: Any) -> Any:
    return (mp.expm1(r) - r) / r**2


def _exponential() -> list[Item]:
    reach = mp.ln2 / 2 * 1.002
    return [
        *parts("LN2", "ln 2; an exponent times the first part is exact", mp.ln2, (15, 41)),
        *parts("LN2_FULL", "ln 2", mp.ln2, DIGITS),
        *parts("LN2_LONG", "ln 2, to more than twice the precision", mp.ln2, (15, 41), (15, 41)),
        *parts("LOG2_E", "1 / ln 2", 1 / mp.ln2, DIGITS),
        polynomial("EXP", "exp r = 1 + r + r^2 P(r)", _exp_tail, lambda r: r * r / mp.exp(r), (-reach, reach), (5, 10)),
        polynomial(
            "EXPM1", "expm1 r = r + r^2 P(r)", _exp_tail, lambda r: r * r / mp.expm1(r), (-reach, reach), (6, 11)
        ),
        polynomial(
            "EXP2", "2^r = 1 + r P(r)", lambda r: (2**r - 1) / r, lambda r: r / 2**r, (-0.501, 0.501), (6, 12)
        ),
        polynomial(
            "SINH", "sinh r = r + r^3 P(r^2)", lambda z: (mp.sinh(z**0.5) / z**0.5 - 1) / z, lambda z: z,
            (0, reach**2), (2, 5),
        ),
        polynomial(
            "COSH", "cosh r = 1 + r^2 P(r^2)", lambda z: (mp.cosh(z**0.5) - 1) / z, lambda z: z, (0, reach**2), (3, 5)
        ),
        polynomial(
            "TANH", "tanh r = r + r^3 P(r^2)", lambda z: (mp.tanh(z**0.5) / z**0.5 - 1) / z, lambda z: z,
            (0, reach**2), (4, 0),
        ),
        long_series("EXPM1_SERIES", "expm1(r) / r", [1 / mp.factorial(n) for n in range(1, 24)]),
    ]  # fmt: skip


def _logarithm() -> list[Item]:
    reach = (3 - mp.sqrt(8)) ** 2 * 1.0001  # of s^2, where s = f / (2 + f)

    def series(z: Any) -> Any:
        return 2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z)

    return [
        constant("SQRT_HALF", "The least mantissa that a logarithm is reduced to", mp.sqrt(0.5)),
        *parts("LOG10_E", "1 / ln 10", 1 / mp.ln10, DIGITS),
        *parts("LOG10_2", "log10 2; an exponent times the first part is exact", mp.log10(2), (15, 41)),
        *parts("TWO_THIRDS", "2 / 3", mp.mpf(2) / 3, DIGITS),
        polynomial(
            "LOG_DIRECT", "log1p f = f + f^2 P(f)", lambda f: (mp.log1p(f) - f) / f**2, lambda f: f * f / mp.log1p(f),
            (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1), (9, 0),
        ),
        polynomial(
            "LOG", "log((1 + s) / (1 - s)) = 2 s + s^3 P(s^2)", lambda z: (series(z) - 2) / z, lambda z: z / 2,
            (0, reach), (0, 7),
        ),
        polynomial(
            "LOG_LONG", "The same = 2 s + 2/3 s^3 + s^5 P(s^2)", lambda z: (series(z) - 2 - 2 * z / 3) / z**2,
            lambda z: z * z / 2, (0, reach), (0, 7),
        ),
        polynomial(
            "INVERSE_CBRT", "y^(-1/3) = P(y)", lambda y: 1 / mp.cbrt(y), mp.cbrt, (mp.sqrt(0.125), mp.sqrt(8)), (6, 6)
        ),
    ]  # fmt: skip


def _log_factor(low: Any, high: Any) -> Any:
    """Return the multiple of 1/32 that takes the float32 numbers in [low, high] nearest to 1, with exact products."""

    def reach(factor: Any) -> Any:
        return max(abs(low * factor - 1), abs(high * factor - 1))

    def is_exact(count: int) -> bool:
        last_digit = mp.mpf(count & -count) / 32 * 2 ** (-24 if low < 1 else -23)
        return bool(reach(mp.mpf(count) / 32) <= last_digit * 2**24)

    return min((mp.mpf(count) / 32 for count in range(16, 64) if is_exact(count)), key=reach)


def _power() -> list[Item]:
    ends = [mp.mpf(45 + 2 * i) / 64 for i in range(10)] + [
        mp.mpf(33 + 2 * i) / 32 for i in range(7)
    ]  # 2^19 floats apart
    factors = [_log_factor(low, high) for low, high in itertools.pairwise(ends)]
    logs = [-mp.log(factor, 2) for factor in factors]
    short_logs = [mp.nint(log * 2**16) / 2**16 for log in logs]
    steps = [[mp.power(2, mp.mpf(i) / count) for i in range(count)] for count in (16, 8)]
    rests = [[x - rounded(x, digits) for x in column] for column, digits in zip(steps, DIGITS, strict=True)]
    reach = mp.ln2 / 16 * 1.002
    return [
        constant("POWER_START", "The least mantissa that a power's base is reduced to", ends[0], mp.sqrt(0.5)),
        table("LOG_FACTORS", "For each sixteenth of the mantissas, a short factor to take them near 1", factors, [0]),
        table("LOG2_STEPS", "-log2 of those; adding an exponent is exact", short_logs, [0]),
        table("LOG2_STEPS_LOW", "What they lack", [a - b for a, b in zip(logs, short_logs, strict=True)], [0]),
        polynomial(
            "LOG2_NEAR", "log2(1 + r) = r (LOG2_E_1 (1 - r / 2) + P(r))",
            lambda r: mp.log1p(r) / mp.ln2 / r - rounded(1 / mp.ln2, 24) * (1 - r / 2), lambda r: mp.ln2,
            (-0.0431, 0.0411), (6, 0),
        ),
        *parts("LN2_SHORT", "ln 2; in float64, an exponent in eighths times the first part is exact", mp.ln2, (24, 39)),
        table("EXP2_STEPS", "2^(i / 16) in float32, and 2^(i / 8) in float64", *steps),
        table("EXP2_STEPS_LOW", "What they lack", *rests),
        polynomial(
            "EXP2_NEAR", "2^r = 1 + r P(r)", lambda r: (2**r - 1) / r, lambda r: r / 2**r, (-0.0314, 0.0314), (3, 0)
        ),
        polynomial(
            "EXP_NEAR", "exp r = 1 + r + r^2 P(r)", _exp_tail, lambda r: r * r / mp.exp(r), (-reach, reach), (0, 6)
        ),
    ]  # fmt: skip


def _trigonometric() -> list[Item]:
    reach = (mp.pi / 4 * 1.02) ** 2
    with mp.workprec(1400):
        bits = int(2 / mp.pi * mp.mpf(2) ** (64 * 20))

    def odd_tail(function: Any) -> tuple[Any, Any]:
        """Target and weight of P in function(r) = r + r^3 P(r^2)."""
        return lambda z: (function(z**0.5) / z**0.5 - 1) / z, lambda z: z**1.5 / function(z**0.5)

    first = rounded(mp.pi / 2, 53)
    upper = rounded(first, 32)
    return [
        constant("TWO_OVER_PI", "2 / pi", 2 / mp.pi),
        *parts("HALF_PI", "pi / 2", mp.pi / 2, DIGITS),
        *parts("REDUCER", "pi / 2; in float64, the second part times 2^20 is exact", mp.pi / 2, DIGITS, (24, 32)),
        constant("REDUCER_UPPER", "REDUCER_1 in two halves, for targets without FMA", 0, upper),
        constant("REDUCER_LOWER", "", 0, first - upper),
        words(
            "TWO_OVER_PI_BITS", "The binary digits of 2 / pi, after a word of zeros",
            [bits >> (64 * place) & (2**64 - 1) for place in range(20, -1, -1)],
        ),
        polynomial("SIN", "sin r = r + r^3 P(r^2)", *odd_tail(mp.sin), (0, reach), (3, 6)),
        polynomial(
            "COS", "cos r = 1 - r^2 / 2 + r^4 P(r^2)", lambda z: (mp.cos(z**0.5) - 1 + z / 2) / z**2,
            lambda z: z * z / mp.cos(z**0.5), (0, reach), (3, 6),
        ),
        polynomial(
            "COT", "r cot r = 1 + r^2 P(r^2)", lambda z: (z**0.5 * mp.cot(z**0.5) - 1) / z,
            lambda z: z**0.5 * mp.tan(z**0.5), (0, reach), (4, 9),
        ),
        polynomial("ASIN", "asin r = r + r^3 P(r^2)", *odd_tail(mp.asin), (0, 0.25), (5, 13)),
        polynomial("ATAN_UNIT", "atan r = r + r^3 P(r^2)", *odd_tail(mp.atan), (0, 1), (9, 0)),
        polynomial("ATAN", "atan r = r + r^3 P(r^2)", *odd_tail(mp.atan), (0, 0.25), (0, 12)),
    ]  # fmt: skip


def items() -> list[Item]:
    return _exponential() + _logarithm() + _power() + _trigonometric()
