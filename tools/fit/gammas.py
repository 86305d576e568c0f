"""The constants of the gamma function, its relatives, and the functions of pi x that reflect them."""

from __future__ import annotations

from typing import Any

import mpmath as mp

from tools.fit.items import DIGITS, Item, constant, long_series, parts, polynomial, table
from tools.fit.pieces import Shape, pieces

_SMALL, _LARGE = 1 / 16, 64
_USUAL = [Shape(2, 8), Shape(3, 12)]


def _circular() -> list[Item]:
    return [
        *parts("PI", "pi", mp.pi, DIGITS),
        polynomial(
            "SINC", "sinc r = 1 + r^2 P(r^2)", lambda z: (mp.sincpi(z**0.5) - 1) / z, lambda z: z / mp.sincpi(z**0.5),
            (0, 0.25), (4, 8),
        ),
        long_series("SINC_SERIES", "sinc z in z^2", [(-mp.pi**2) ** k / mp.factorial(2 * k + 1) for k in range(12)]),
        polynomial(
            "COSECANT_SQUARED", "(pi / sin(pi r))^2 = 1 / r^2 + P(r^2)",
            lambda z: (mp.pi / mp.sinpi(z**0.5)) ** 2 - 1 / z, lambda z: z**0 / 8, (0, 0.25), (8, 16),
        ),
    ]  # fmt: skip


def _stirling_factor(x: Any) -> Any:
    return mp.exp(mp.loggamma(x + 1) + x - x * mp.log(x))


def _gamma() -> list[Item]:
    factorials = [mp.factorial(max(n - 1, 0)) for n in range(32)]

    def stirling_rest(v: Any) -> Any:
        return mp.loggamma(1 / v) - (1 / v - 0.5) * (-mp.log(v) - 1)

    return [
        table("FACTORIALS", "gamma n, from n = 0, which is not used", factorials, factorials),
        pieces("STIRLING", "x! e^x / x^x", _stirling_factor, (_SMALL, 256), [Shape(1, 8), Shape(2, 12)]),
        polynomial(
            "STIRLING_FAR", "The same = sqrt(x) P(1 / x)", lambda v: _stirling_factor(1 / v) * mp.sqrt(v),
            lambda v: 0.4, (0, 1 / 256), (0, 6),
        ),
        polynomial(
            "GAMMA_SMALL", "gamma x = 1 / x + P(x)", lambda x: mp.gamma(x) - 1 / x, lambda x: _SMALL,
            (-_SMALL, _SMALL), (5, 11),
        ),
        long_series("RECIPROCAL_GAMMA", "1 / gamma(3/2 + t)", mp.taylor(mp.rgamma, 1.5, 27)),
        pieces("LOG_GAMMA", "log gamma x", mp.loggamma, (_SMALL, _LARGE), _USUAL),
        polynomial(
            "LOG_GAMMA_SMALL", "log |gamma x| = x P(x) - log |x|", lambda x: mp.loggamma(1 + x) / x,
            lambda x: _SMALL / 2, (-_SMALL, _SMALL), (4, 10),
        ),
        polynomial(
            "LOG_GAMMA_FAR", "log gamma x = (x - 1/2)(log x - 1) + P(1 / x)", stirling_rest, lambda v: 1 / 200,
            (0, 1 / _LARGE), (2, 6),
        ),
        pieces(
            "LOG_FACTORIAL", "log a!", lambda a: mp.loggamma(1 + a), (0, 1.25), [None, Shape(3, 12)], offset=1
        ),
    ]  # fmt: skip


def _polygamma() -> list[Item]:
    root, negative_root = mp.findroot(mp.digamma, 1.46), mp.findroot(mp.digamma, -0.504)

    def over_log(v: Any) -> Any:
        return (mp.digamma(1 / v + 0.5) + mp.log(v) - v**2 / 24) / v**4 if v else mp.mpf(-7) / 960

    def between_poles(y: Any) -> Any:
        return (mp.digamma(2 - y) * y * (1 - y) + 1 - 2 * y) / (y + negative_root)

    return [
        *parts("DIGAMMA_ROOT", "The positive zero of digamma", root, DIGITS),
        *parts("NEGATIVE_ROOT", "Its zero between -1 and 0", negative_root, DIGITS),
        pieces("DIGAMMA", "digamma(x) / (x - root)", lambda x: mp.digamma(x) / (x - root), (_SMALL, _LARGE), _USUAL),
        polynomial(
            "DIGAMMA_SMALL", "digamma x = P(x) - 1 / x", lambda x: mp.digamma(1 + x), lambda x: _SMALL, (0, _SMALL),
            (4, 9),
        ),
        polynomial(
            "DIGAMMA_FAR", "digamma x = log x + P(1 / x) / x", lambda v: (mp.digamma(1 / v) + mp.log(v)) / v,
            lambda v: 1 / 256, (0, 1 / _LARGE), (2, 6),
        ),
        pieces(
            "DIGAMMA_OVER_LOG", "(digamma(1 / v + 1/2) + log v - v^2 / 24) / v^4", over_log, (0, 0.75),
            [None, Shape(2, 12)], offset=0.25,
        ),
        pieces(
            "DIGAMMA_BETWEEN_POLES", "digamma(-y) y (1 - y) / (y + negative root)", between_poles, (0, 1),
            [None, Shape(3, 12)], offset=1,
        ),
        pieces(
            "TRIGAMMA", "trigamma(1 / v) / v", lambda v: mp.psi(1, 1 / v) / v if v else mp.mpf(1), (0, 1),
            [Shape(4, 4), Shape(2, 12)], offset=0.5,
        ),
        table(
            "BERNOULLI", "B(2j) / (2j)!, from j = 1", [0],
            [mp.bernoulli(2 * j) / mp.factorial(2 * j) for j in range(1, 14)],
        ),
    ]  # fmt: skip


def _uniform_expansion(count: int) -> list[Any]:
    """The Taylor coefficients of eta / mu, where eta^2 / 2 = mu - log(1 + mu).

    Those of mu follow from mu mu' = eta (1 + mu), and the quotient's by long division.
    """
    mu = [mp.mpf(0), mp.mpf(1)]
    for n in range(2, count + 1):
        mu.append((mu[n - 1] - sum(k * mu[k] * mu[n + 1 - k] for k in range(2, n))) / (n + 1))
    quotient = [mp.mpf(1)]
    for n in range(1, count):
        quotient.append(-sum(mu[k + 1] * quotient[n - k] for k in range(1, n + 1)))
    return quotient


def items() -> list[Item]:
    return [
        constant("TABLES_FROM", "Where the tables of this family start", _SMALL),
        constant("TABLES_TO", "Where those of log gamma and digamma end", _LARGE),
        *_circular(),
        *_gamma(),
        *_polygamma(),
        table("TEMME", "eta / mu in powers of eta, where eta^2 / 2 = mu - log(1 + mu)", [0], _uniform_expansion(37)),
    ]
