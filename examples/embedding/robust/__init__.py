"""Robust kernel regression on the engine."""

from __future__ import annotations

import numpy as np

import engine
from robust.cleaning import replace_outliers
from robust.formulas import cauchy, rms
from robust.losses import huber, huber_weights
from robust.rbf import rbf_kernel

__all__ = ["cauchy", "error", "fit", "huber", "huber_weights", "mean_loss", "rbf_kernel", "replace_outliers", "rms"]


@engine.fuse
def mean_loss(predicted: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    return np.mean(huber(predicted - y, delta))


@engine.fuse
def error(predicted: np.ndarray, y: np.ndarray, scale: float) -> np.ndarray:
    """Return the root mean square of the residuals under their Cauchy weights, in one pass."""
    _, weight = cauchy(predicted - y, scale)
    return rms((predicted - y) * weight)


def fit(x: np.ndarray, y: np.ndarray, gamma: float, delta: float = 0.1, ridge: float = 0.01) -> np.ndarray:
    """Coefficients for `rbf_kernel(new, x, gamma) @ coefficients`, by iteratively reweighted least squares."""
    kernel, weights, loss = rbf_kernel(x, x, gamma), np.ones(len(y)), np.inf
    for _ in range(100):
        coefficients = engine.linalg.solve(kernel + np.diag(ridge / weights), y)
        predicted = kernel @ coefficients
        loss, before = mean_loss(predicted, y, delta), loss
        if abs(before - loss) < 1e-6 * loss:
            break
        weights = huber_weights(predicted - y, delta)
    return coefficients
