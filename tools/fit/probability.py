"""The constants of the error functions, their inverses and logit."""

from __future__ import annotations

from typing import Any

import mpmath as mp

from tools.fit.items import Item, constant, polynomial
from tools.fit.pieces import Shape, pieces


def erfcx(x: Any) -> Any:
    if x > 30:  # the asymptotic series, whose smallest term is below e^-900
        return mp.hyper([0.5, 1], [], -1 / x**2) / (x * mp.sqrt(mp.pi))
    return mp.exp(x * x) * mp.erfc(x)


def erfcinv_of_exp(w: Any) -> Any:
    """The y >= 0 with erfc y = e^-w, by Newton's method on the logarithm, which is concave."""
    y = mp.sqrt(w)
    while True:
        scaled = erfcx(y)
        step = (mp.log(scaled) - y * y + w) * scaled * mp.sqrt(mp.pi) / 2
        y += step
        if abs(step) <= y * 1e-25:
            return y


def _erfinv_ratio(q: Any) -> Any:
    return mp.sqrt(mp.pi) / 2 if q == 1 else erfcinv_of_exp(-mp.log(q)) / (1 - q)


def items() -> list[Item]:
    return [
        constant("SQRT_TWO", "sqrt 2", mp.sqrt(2)),
        pieces("ERF", "erf x", mp.erf, (0, 6), [None, Shape(5, 12)], offset=8),
        pieces("ERF_SHORT", "erf x", mp.erf, (0, 4), [Shape(2, 8), None], offset=2),
        pieces("ERFCX", "erfcx x", erfcx, (0, 30), [Shape(2, 8), Shape(3, 12)], offset=2),
        polynomial(
            "ERFCX_FAR", "x erfcx x = P(1 / x^2)", lambda z: erfcx(z**-0.5) * z**-0.5, lambda z: 2, (0, 1 / 900), (3, 6)
        ),
        pieces(
            "LOG_NDTR_LEFT", "log ndtr(-x)", lambda x: mp.log(mp.ncdf(-x)), (0, 62), [Shape(4, 4), Shape(2, 12)],
            offset=2,
        ),
        pieces(
            "LOG_NDTR_RIGHT", "-exp(x^2 / 2) log ndtr(x)", lambda x: -mp.exp(x * x / 2) * mp.log1p(-mp.ncdf(-x)),
            (0, 46), [Shape(2, 8), Shape(3, 12)], offset=2,
        ),
        pieces("ERFINV", "erfinv(x) / x at x = 1 - q", _erfinv_ratio, (2**-14, 1), [Shape(1, 8), Shape(2, 12)]),
        pieces("ERFCINV_FAR", "erfcinv(e^-w)", erfcinv_of_exp, (8, 768), [Shape(1, 8), Shape(2, 12)]),
        polynomial(
            "LOG_RATIO", "log((1 + s) / (1 - s)) = s (2 + s^2 P(s^2))",
            lambda z: (2 * mp.atanh(z**0.5) / z**0.5 - 2) / z, lambda z: z / 2, (0, 0.0401), (3, 7),
        ),
    ]  # fmt: skip
