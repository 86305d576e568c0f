"""Price a million European calls and puts by the Black-Scholes formula."""

from __future__ import annotations

import numpy as np
from _report import compare
from scipy.special import ndtr


def prices(
    spot: np.ndarray, strike: np.ndarray, years: np.ndarray, rate: float, volatility: float
) -> tuple[np.ndarray, np.ndarray]:
    spread = volatility * np.sqrt(years)
    d1 = (np.log(spot / strike) + (rate + volatility**2 / 2) * years) / spread
    discounted = strike * np.exp(-rate * years)
    call = spot * ndtr(d1) - discounted * ndtr(d1 - spread)
    return call, call - spot + discounted


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    spot, strike = rng.uniform(20, 80, (2, 1_000_000))
    calls, puts = compare(prices, spot, strike, rng.uniform(0.2, 2, len(spot)), 0.02, 0.3)
    print(f"mean call {calls.mean():.3f}, mean put {puts.mean():.3f}")
