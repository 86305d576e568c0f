"""The constants of the Bessel functions of orders 0 and 1."""

from __future__ import annotations

from typing import Any

import mpmath as mp

from tools.fit.items import Item, constant, polynomial
from tools.fit.pieces import Shape, pieces, rooted_pieces

_SMALL, _LARGE = 1 / 16, 60


def _series(order: int, z: Any) -> tuple[Any, Any]:
    """A and B such that I(x) = x^order A and K(x) = order / x - (-x)^order (A log x + B), at z = x^2.

    At z = -x^2, J(x) = x^order A and pi / 2 Y(x) = x^order (A log x + B) - order / x. These sums are many times
    quicker than mpmath's Y and K, which take a limit in the order.
    """
    term, digammas = mp.mpf(0.5) ** order, order - 2 * mp.euler
    first, second, k = 0, 0, 0
    while abs(term) > mp.eps:
        first, second, k = first + term, second + term * digammas, k + 1
        term *= z / (4 * k * (k + order))
        digammas += mp.mpf(2 * k + order) / (k * (k + order))
    return first, -first * mp.ln2 - second / 2


def _second_kind(order: int, x: Any, sign: int) -> Any:
    with mp.workprec(120 + int(3 * x)):  # the terms cancel, by up to e^2x
        first, second = _series(order, sign * x * x)
        logarithmic = x**order * (first * mp.log(x) + second)
        return order / x - (-1) ** order * logarithmic if sign > 0 else (logarithmic - order / x) * 2 / mp.pi


def _hankel(order: int, v: Any) -> Any:
    """The series in sqrt(2 x / pi) e^x K(x), at v = 1 / x. From x = 60 on, forty terms give 36 digits."""
    term = total = mp.mpf(1)
    for k in range(1, 40):
        term *= (4 * order**2 - (2 * k - 1) ** 2) * v / (8 * k)
        total += term
    return total


def bessel_y(order: int, x: Any) -> Any:
    """To 36 digits, as is the next."""
    if x <= _LARGE:
        return _second_kind(order, x, -1)
    return (_hankel(order, 1j / x) * mp.expj(x) * mp.expjpi(-0.25 - order / 2)).imag * mp.sqrt(2 / (mp.pi * x))


def scaled_bessel_k(order: int, x: Any) -> Any:
    return _second_kind(order, x, 1) * mp.exp(x) if x <= _LARGE else _hankel(order, 1 / x) * mp.sqrt(mp.pi / (2 * x))


def _oscillating(order: int) -> list[Item]:
    shapes, far = [Shape(2, 8), Shape(2, 16)], (0, 1 / _LARGE**2)
    lead = mp.mpf(4 * order**2 - 1) / 8

    def first(x: Any) -> Any:
        return mp.besselj(order, x)

    def second(x: Any) -> Any:
        return bessel_y(order, x)

    def zeros(function: Any, phase: float) -> list[Any]:
        return [mp.findroot(function, ((k + phase) * mp.pi, (k + phase) * mp.pi + 0.01), tol=1e-60) for k in range(20)]

    def wave(z: Any) -> Any:
        return _hankel(order, 1j * mp.sqrt(z))

    return [
        rooted_pieces(f"J{order}", f"J{order}(x)", first, (0, _LARGE), shapes, zeros(first, 0.75 + order / 2)),
        rooted_pieces(f"Y{order}", f"Y{order}(x)", second, (_SMALL, _LARGE), shapes, zeros(second, 0.25 + order / 2)),
        polynomial(
            f"MODULUS{order}", f"|J{order} + i Y{order}| = P(1 / x^2) / sqrt x",
            lambda z: abs(wave(z)) * mp.sqrt(2 / mp.pi), lambda z: 1.25, far, (0, 5),
        ),
        polynomial(
            f"PHASE{order}", f"Its argument = x - {2 * order + 1} pi / 4 + ({lead}) / x + P(1 / x^2) / x^3",
            lambda z: (mp.arg(wave(z)) / mp.sqrt(z) - lead) / z, lambda z: _LARGE**-3, far, (0, 6),
        ),
    ]  # fmt: skip


def _modified(order: int) -> list[Item]:
    shapes, far, near = [Shape(2, 8), Shape(3, 12)], (0, 1 / _LARGE), (-(_SMALL**2), _SMALL**2)
    return [
        pieces(
            f"I{order}E", f"e^-x I{order}(x)", lambda x: mp.besseli(order, x) / mp.exp(x), (0, 62), shapes, offset=2
        ),
        pieces(f"K{order}E", f"e^x K{order}(x)", lambda x: scaled_bessel_k(order, x), (_SMALL, 64), shapes),
        polynomial(
            f"I{order}E_FAR", f"e^-x I{order}(x) = P(1 / x) / sqrt x",
            lambda v: _hankel(order, -v) / mp.sqrt(2 * mp.pi), lambda v: 2.5, far, (4, 8),
        ),
        polynomial(
            f"K{order}E_FAR", f"e^x K{order}(x) = P(1 / x) / sqrt x", lambda v: _hankel(order, v) * mp.sqrt(mp.pi / 2),
            lambda v: 0.8, far, (4, 8),
        ),
        polynomial(
            f"BESIDE_LOG{order}", f"A(z) in the series A log x + B of Y{order} (z = -x^2) and K{order} (z = x^2)",
            lambda z: _series(order, z)[0], lambda z: 1, near, (3, 5),
        ),
        polynomial(f"AFTER_LOG{order}", "B(z)", lambda z: _series(order, z)[1], lambda z: 1, near, (3, 5)),
    ]  # fmt: skip


def items() -> list[Item]:
    return [
        constant("SERIES_TO", "Below this, Y and K are series with a logarithm", _SMALL),
        constant("ASYMPTOTIC_FROM", "Above this, every function is an expansion in 1 / x", _LARGE),
        polynomial("EXP_SMALL", "exp x = P(x)", mp.exp, lambda x: 1, (0, _SMALL), (5, 9)),
        *(item for order in (0, 1) for item in _oscillating(order) + _modified(order)),
    ]
