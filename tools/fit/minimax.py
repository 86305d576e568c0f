"""Weighted minimax polynomials whose coefficients are floats."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import mpmath as mp
import numpy as np

Function = Callable[[Any], Any]

_POINTS = 400
_LAWSON_STEPS = 80


def rounded(value: Any, digits: int) -> Any:
    """`value` to the nearest number of that many binary digits."""
    with mp.workprec(digits):
        return +mp.mpf(value)


def _chebyshev_basis(count: int, low: Any, high: Any) -> list[list[Any]]:
    """The monomial coefficients of the first Chebyshev polynomials on [low, high]."""
    offset, slope = -(high + low) / (high - low), 2 / (high - low)
    basis = [[mp.mpf(1)], [offset, slope]]
    while len(basis) < count:
        last, before = basis[-1], basis[-2]
        terms = zip([*last, 0], [0, *last], [*before, 0, 0], strict=True)
        basis.append([2 * (offset * same + slope * lower) - old for same, lower, old in terms])
    return basis[:count]


def _lawson(design: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Least squares, with weights that move to wherever the error is largest."""
    weights = np.ones(len(target))
    for _ in range(_LAWSON_STEPS):
        root = np.sqrt(weights)
        solution = np.linalg.lstsq(design * root[:, None], target * root, rcond=None)[0]
        error = np.abs(design @ solution - target)
        if not error.any():
            break
        weights = np.maximum(weights * error / (weights * error).max(), 1e-12)
    return solution


def fit(target: Function, weight: Function, low: Any, high: Any, terms: int, digits: int) -> tuple[list[Any], Any]:
    """Coefficients, lowest order first, that minimise max |weight * (p - target)|, and that maximum.

    Residuals are exact and corrections are solved in float64, so each round gains about 13 digits. Coefficients
    are then rounded one at a time, and those above are refitted to make up for it.
    """
    low, high = mp.mpf(low), mp.mpf(high)
    nodes = np.cos(np.pi * (np.arange(_POINTS) + 0.5) / _POINTS)
    xs = [(high + low + (high - low) * mp.mpf(node)) / 2 for node in nodes]
    wanted, weights = [target(x) for x in xs], [abs(weight(x)) for x in xs]
    basis = _chebyshev_basis(terms, low, high)
    coefficients = [mp.mpf(0)] * terms

    def errors() -> list[Any]:
        return [w * (y - mp.fdot(coefficients, row)) for y, w, row in zip(wanted, weights, powers, strict=True)]

    def refit(first: int) -> None:
        scales = np.array([float(w * row[first]) for w, row in zip(weights, powers, strict=True)])
        design = np.polynomial.chebyshev.chebvander(nodes, terms - first - 1) * scales[:, None]
        for amount, polynomial in zip(_lawson(design, np.array(errors(), float)), basis, strict=False):
            for order, coefficient in enumerate(polynomial):
                coefficients[first + order] += mp.mpf(amount) * coefficient

    powers = [[x**order for order in range(terms)] for x in xs]
    refit(0)
    refit(0)
    for first in range(terms):
        refit(first)
        coefficients[first] = rounded(coefficients[first], digits)
    return coefficients, max(map(abs, errors()))
