"""The special functions: the whole range of each, its zeros and poles, and the places where its formula changes."""

from __future__ import annotations

import itertools
from typing import Any

import mpmath as mp
import numpy as np
import scipy.special

from tools.accuracy.measure import Case
from tools.accuracy.points import Sampler, binades, by_dtype, derived, near, together, uniform
from tools.fit.bessel import bessel_y, scaled_bessel_k
from tools.fit.probability import erfcinv_of_exp, erfcx

_ANY = binades(signed=True)
_OUT_OF_RANGE = 5000  # as an exponent. mpmath would spend its time on the digits of a larger one.
_NODES = mp.calculus.quadrature.GaussLegendre(mp.mp).get_nodes(-1, 1, 4, 100)


def _bounded(x: Any, bound: float = _OUT_OF_RANGE) -> Any:
    return max(-bound, min(x, bound))


def _around(*centres: float) -> Sampler:
    """Like `near`, but no further than 1/2 from a centre, however large that is."""

    def sample(rng: np.random.Generator, n: int, dtype: np.dtype[Any]) -> tuple[np.ndarray, ...]:
        offsets = rng.choice([-1, 1], n) * 2 ** rng.uniform(-np.finfo(dtype).nmant - 1, -1, n)
        return ((rng.choice(centres, n) + offsets).astype(dtype),)

    return sample


def _erfcinv(y: Any) -> Any:
    if not 0 < y < 2:
        return {0: mp.inf, 2: -mp.inf}.get(y, mp.nan)
    return mp.sign(1 - y) * erfcinv_of_exp(-mp.log(min(y, 2 - y))) if y != 1 else mp.mpf(0)


def _erfinv(x: Any) -> Any:
    return mp.erfinv(x) if abs(x) < 1e-20 else _erfcinv(1 - x)


def _ndtr(x: Any) -> Any:
    return mp.ncdf(_bounded(x, 100))


def _log_ndtr(x: Any) -> Any:
    return mp.log(erfcx(-x / mp.sqrt(2)) / 2) - x * x / 2 if x < 0 else mp.log1p(-_ndtr(-x))


def _logit(p: Any) -> Any:
    return mp.log(p) - mp.log(1 - p)


def _is_pole(x: Any) -> bool:
    return x <= 0 and mp.isint(x)


def _log_gamma(x: Any) -> Any:
    return mp.inf if _is_pole(x) else mp.loggamma(x).real


def _zeta(s: int, x: Any) -> Any:
    """Hurwitz's, for x > 0. mpmath's stops at an absolute tolerance, and a large s makes every term tiny."""
    steps = max(0, int(s + 60 - x))
    total, x = mp.fsum((x + k) ** -s for k in range(steps)), x + steps
    tail, rising = x / (s - 1) + 0.5, s / x
    for j in range(1, 25):
        tail += mp.bernoulli(2 * j) / mp.factorial(2 * j) * rising
        rising *= (s + 2 * j - 1) * (s + 2 * j) / x**2
    return total + tail * x**-s


def _polygamma(n: Any, x: Any) -> Any:
    s = int(n) + 1
    if _is_pole(x):
        return (-1) ** s * mp.inf
    zeta = _zeta(s, x if x > 0 else x - mp.floor(x))
    if x < 0:
        zeta += (-1) ** s * _zeta(s, mp.ceil(x) - x)  # first, as it may cancel all there is
        zeta -= (-1) ** s * _zeta(s, 1 - x)
    return (-1) ** s * mp.factorial(n) * zeta


def _scipy_polygamma(n: Any, x: Any) -> Any:
    """In the arguments' dtype. Below 0 SciPy adds |x| terms, so the samplers stay above -1000."""
    return scipy.special.polygamma(n, x).astype(x.dtype)


def _incomplete_gamma(a: Any, x: Any, upper: bool) -> Any:
    """P's series up to x = 200, with the digits that 1 - P cancels. Beyond, the smaller tail is integrated over
    u = log(t / x): mpmath's own function is slow for small a and gives up for large a."""
    with mp.workprec(480 if abs(mp.mag(a)) < 60 else 1500):
        exponent = a * mp.log(x) - x - mp.loggamma(a)
        if x <= 200 and exponent > -_OUT_OF_RANGE:
            lower = mp.exp(exponent) / a * mp.hyp1f1(1, a + 1, x)
            return 1 - lower if upper else lower
    tail = mp.exp(-_OUT_OF_RANGE)  # far below any float, so also what the integral may start from
    if exponent > -_OUT_OF_RANGE:
        with mp.workprec(100 + mp.mag(x)):
            width = (1 if x > a else -1) / (abs(x - a) + mp.sqrt(x))
            edges = [width * step for step in (0, 2, 5, 10, 20, 35, 60)]
            for start, stop in itertools.pairwise(edges):
                us = [((start + stop + (stop - start) * node) / 2, weight) for node, weight in _NODES]
                tail += abs(stop - start) / 2 * mp.fsum(w * mp.exp(exponent + a * u - x * mp.expm1(u)) for u, w in us)
    return tail if upper == (x > a) else 1 - tail


def _case(name: str, exact: Any, samplers: list[Sampler], peer: Any = None) -> Case:
    return Case(f"special.{name}", exact, samplers, (8, 8), peer or getattr(scipy.special, name), or_peer=True)


def _orders(low: int, high: int, points: Sampler) -> Sampler:
    return derived(together(uniform(low, high + 0.99), points), lambda n, x: (np.floor(n), x))


def _oscillating(zeros: Any, signed: bool) -> list[Sampler]:
    ranges = [binades(signed=signed), uniform(0, 4), uniform(0, 70), binades(1e-3, 1e7)]
    return [*ranges, _around(*zeros[:19]), _around(*zeros)]


_GAUSSIAN = [_ANY, uniform(-1, 1), uniform(-7, 7), by_dtype(uniform(-15, 15), uniform(-45, 45))]
_PROBABILITIES = [binades(0, 1), uniform(0, 1), near(0.5, 1), binades(1e-6, 1e-2)]
_POLES = _around(*range(-45, 1))
_GAMMA = [_ANY, uniform(0, 4), uniform(-8, 0), binades(1e-3, 1e3, signed=True), _POLES]
_LOG_GAMMA_ZEROS = _around(1, 2, -2.4570247382208006, -2.7476826467274127, -3.14358088834998, -3.955294284858598)
_DIGAMMA_ZEROS = _around(1.4616321449683622, -0.5040830082644554, -1.5734984731623904, -2.6107208684441447)
_INCOMPLETE = [
    together(binades(), binades()),
    together(uniform(0, 2), uniform(0, 2)),
    together(uniform(0, 15), uniform(0, 20)),
    together(binades(1e-9, 3), binades(1e-5, 800)),
    derived(together(binades(5, 3000), uniform(0.1, 3)), lambda a, ratio: (a, a * ratio)),
    derived(together(binades(100, 1e30), uniform(-6, 6)), lambda a, z: (a, a * np.exp(z * abs(z) / np.sqrt(a)))),
]
_POLYGAMMA = [
    _orders(1, 1, binades()),
    _orders(1, 1, binades(1e-3, 1e3, signed=True)),
    _orders(2, 6, binades()),
    _orders(2, 12, uniform(-20, 30)),
    _orders(2, 12, _around(-0.5, -1.5, -7.5, -3)),
    _orders(2, 170, uniform(-5, 300)),
    derived(_orders(171, 1000, uniform(0.3, 0.45)), lambda n, ratio: (n, n * ratio)),
]
_MODIFIED = [uniform(0, 3), uniform(0, 70), binades(1e-3, 1e3), by_dtype(uniform(80, 110), uniform(700, 750))]
_PRODUCTS = [together(_ANY, binades()), together(uniform(-3, 3), uniform(0, 3))]

CASES = [
    _case("expit", lambda x: mp.sigmoid(_bounded(x)), [_ANY, uniform(-40, 40), uniform(-750, 0)]),
    _case("logit", _logit, _PROBABILITIES),
    _case("log_expit", lambda x: min(x, 0) - mp.log1p(mp.exp(_bounded(-abs(x)))), [*_GAUSSIAN, uniform(0, 750)]),
    _case("entr", lambda x: -x * mp.log(x), [binades(), uniform(0, 3), near(1)]),
    _case("xlogy", lambda x, y: x * mp.log(y), _PRODUCTS),
    _case("xlog1py", lambda x, y: x * mp.log1p(y), [*_PRODUCTS, together(_ANY, uniform(-0.999, 1))]),
    _case("erf", lambda x: mp.erf(_bounded(x, 100)), _GAUSSIAN),
    _case("erfc", lambda x: mp.erfc(_bounded(x, 100)), _GAUSSIAN),
    _case("erfcx", lambda x: erfcx(max(x, -100)), [*_GAUSSIAN, binades(1, 1e4)]),
    _case("erfinv", _erfinv, [binades(0, 1, signed=True), uniform(-1, 1), near(1, -1)]),
    _case("erfcinv", _erfcinv, [*_PROBABILITIES, uniform(0, 2), near(2)]),
    _case("ndtr", _ndtr, _GAUSSIAN),
    _case("log_ndtr", _log_ndtr, _GAUSSIAN),
    _case("ndtri", lambda p: -mp.sqrt(2) * _erfcinv(2 * p), _PROBABILITIES),
    _case("sinc", mp.sincpi, [_ANY, uniform(-4, 4), binades(1, 1e16), _POLES]),
    _case(
        "gamma",
        lambda x: mp.nan if _is_pole(x) else mp.gamma(min(x, 500)),
        [*_GAMMA, by_dtype(uniform(-45, 36), uniform(-185, 172))],
    ),
    _case("gammaln", _log_gamma, [*_GAMMA, _LOG_GAMMA_ZEROS, by_dtype(binades(1e36), binades(1e305))]),
    _case("digamma", lambda x: mp.nan if _is_pole(x) else mp.digamma(x), [*_GAMMA, _DIGAMMA_ZEROS]),
    _case("polygamma", _polygamma, _POLYGAMMA, _scipy_polygamma),
    _case("gammainc", lambda a, x: _incomplete_gamma(a, x, False), _INCOMPLETE),
    _case("gammaincc", lambda a, x: _incomplete_gamma(a, x, True), _INCOMPLETE),
    _case("i0", lambda x: mp.besseli(0, _bounded(x)), [_ANY, *_MODIFIED]),
    _case("i1", lambda x: mp.besseli(1, _bounded(x)), [_ANY, *_MODIFIED]),
    _case("i0e", lambda x: mp.besseli(0, abs(x)) / mp.exp(abs(x)), [_ANY, *_MODIFIED]),
    _case("i1e", lambda x: mp.sign(x) * mp.besseli(1, abs(x)) / mp.exp(abs(x)), [_ANY, *_MODIFIED]),
    _case("k0", lambda x: scaled_bessel_k(0, x) * mp.exp(_bounded(-x)), [binades(), *_MODIFIED]),
    _case("k1", lambda x: scaled_bessel_k(1, x) * mp.exp(_bounded(-x)), [binades(), *_MODIFIED]),
    _case("k0e", lambda x: scaled_bessel_k(0, x), [binades(), *_MODIFIED]),
    _case("k1e", lambda x: scaled_bessel_k(1, x), [binades(), *_MODIFIED]),
    _case("j0", lambda x: mp.besselj(0, x), _oscillating(scipy.special.jn_zeros(0, 200), True)),
    _case("j1", lambda x: mp.sign(x) * mp.besselj(1, abs(x)), _oscillating(scipy.special.jn_zeros(1, 200), True)),
    _case("y0", lambda x: bessel_y(0, x), _oscillating(scipy.special.yn_zeros(0, 200), False)),
    _case("y1", lambda x: bessel_y(1, x), _oscillating(scipy.special.yn_zeros(1, 200), False)),
]
