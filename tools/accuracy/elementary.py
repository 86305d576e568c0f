"""The elementary functions: the whole range of each, and the places where its formula changes or cancels."""

from __future__ import annotations

from typing import Any

import mpmath as mp
import numpy as np

from tools.accuracy.measure import Case
from tools.accuracy.points import Sampler, binades, by_dtype, derived, near, together, uniform

_ANY = binades(signed=True)
_EXP = [_ANY, uniform(-2, 2), uniform(-40, 40), by_dtype(uniform(-105, 90), uniform(-746, 711)), near(0.3466, -0.3466)]
_LOG = [binades(), uniform(0, 4), near(1, 0.7071, 1.4142)]
_QUARTER_TURNS = derived(binades(1, 1e7), lambda x: (np.rint(x) * (np.pi / 2),))
_ANGLES = [_ANY, uniform(-7, 7), uniform(-2e6, 2e6), uniform(-1.4e5, 1.4e5), _QUARTER_TURNS]
_UNIT = [binades(0, 1, signed=True), uniform(-1, 1), near(0.5, -0.5, 1, -1), binades(1e-9, 1)]
_SIMILAR = derived(together(_ANY, uniform(-4, 4)), lambda x, ratio: (x, x * ratio))
_PLANE = [together(_ANY, _ANY), together(uniform(-3, 3), uniform(-3, 3)), _SIMILAR]
_POWERS = [
    together(uniform(0, 10), uniform(-10, 10)),
    together(binades(), _ANY),
    derived(together(uniform(-9, 0), uniform(-30, 30)), lambda x, y: (x, np.rint(y))),
    # Results over the whole range, from bases whose logarithms are hardest and from all others.
    *(
        derived(together(base, by_dtype(uniform(-104, 89), uniform(-745, 710))), lambda x, z: (x, z / np.log(x)))
        for base in (uniform(0.6, 1.5), near(1), binades())
    ),
]


def _log_sums(log_of_base: float) -> list[Sampler]:
    def cancelling(a: np.ndarray, offset: np.ndarray) -> tuple[np.ndarray, ...]:
        """The two exponentials sum to nearly 1."""
        return -a, np.log(-np.expm1(-a * log_of_base)) / log_of_base * (1 + offset)

    apart = binades(1e-11, 0.5, signed=True)
    return [
        *_PLANE,
        together(uniform(-3, 0), uniform(-3, 0)),  # logarithms of probabilities
        together(binades(0, 1, signed=True), by_dtype(uniform(-150, 0), uniform(-1080, 0))),
        derived(together(uniform(0, 1), apart), cancelling),
        derived(together(binades(0, 1), apart), cancelling),
    ]


def _log_sum(base: Any) -> Any:
    def exact(a: Any, b: Any) -> Any:
        gap = min(abs(a - b), 5000)
        return max(a, b) + mp.log1p(mp.power(base, -gap)) / mp.log(base)

    return exact


def _bounded(function: Any) -> Any:
    """mpmath would spend its time on the digits of an exponent far beyond any float's."""
    return lambda x: function(max(-5000, min(x, 5000)))


def _power(x: Any, y: Any) -> Any:
    if x > 0 and abs(y * mp.log(x)) > 5000:
        return mp.inf if y * mp.log(x) > 0 else mp.mpf(0)
    return mp.inf if x == 0 and y < 0 else mp.power(x, y)


def _case(name: str, exact: Any, samplers: list[Sampler], bounds: tuple[float, float] = (2.5, 1.5)) -> Case:
    return Case(name, exact, samplers, bounds, getattr(np, name))


CASES = [
    _case("exp", _bounded(mp.exp), _EXP, (1.5, 1.5)),
    _case("exp2", _bounded(lambda x: mp.power(2, x)), [*_EXP, by_dtype(uniform(-151, 129), uniform(-1076, 1025))]),
    _case("expm1", _bounded(mp.expm1), _EXP),
    _case("log", mp.log, _LOG, (1.5, 1.5)),
    _case("log2", lambda x: mp.log(x, 2), _LOG),
    _case("log10", mp.log10, _LOG),
    _case("log1p", mp.log1p, [_ANY, uniform(-1, 4), near(-1, -0.2929, 0.4142), binades(1e-18, 1e18)]),
    _case("logaddexp", _log_sum(mp.e), _log_sums(1)),
    _case("logaddexp2", _log_sum(2), _log_sums(np.log(2))),
    _case("power", _power, _POWERS),
    _case("cbrt", lambda x: mp.sign(x) * mp.cbrt(abs(x)), [_ANY, uniform(0, 16)], (2.5, 2.5)),
    _case("hypot", mp.hypot, _PLANE),
    _case("sin", mp.sin, _ANGLES),
    _case("cos", mp.cos, _ANGLES),
    _case("tan", mp.tan, _ANGLES),
    _case("arcsin", mp.asin, _UNIT),
    _case("arccos", mp.acos, _UNIT),
    _case("arctan", mp.atan, [_ANY, uniform(-4, 4), near(0.5, 1, 2)]),
    _case("arctan2", mp.atan2, [*_PLANE, by_dtype(_PLANE[1], together(binades(0, 1e-300), uniform(0, 2)))]),
    _case("sinh", _bounded(mp.sinh), _EXP),
    _case("cosh", _bounded(mp.cosh), _EXP),
    _case("tanh", _bounded(mp.tanh), [*_EXP, uniform(0, 0.6)], (2.5, 2.5)),
    _case("arcsinh", mp.asinh, [_ANY, uniform(-4, 4), binades(1e-9, 1e18)]),
    _case("arccosh", mp.acosh, [binades(1), uniform(1, 4), near(1), binades(1, 1e18)]),
    _case("arctanh", mp.atanh, _UNIT),
    Case("rsqrt", lambda x: 1 / mp.sqrt(x) if x else mp.inf, _LOG, (2.5, 1.5), lambda x: x**-0.5),
    Case("sigmoid", _bounded(mp.sigmoid), _EXP, (8, 8), lambda x: 1 / (1 + np.exp(-x))),
]
