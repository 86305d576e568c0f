"""Simulate a drop that falls into a tank with an island, by the shallow-water equations. The code is plain NumPy."""

from __future__ import annotations

import numpy as np
from _report import compare

GRAVITY, DEPTH, CELL = 9.81, 1.0, 0.05


def simulate(surface: np.ndarray, island: np.ndarray, seconds: float) -> np.ndarray:
    """Return the water's height above its level at rest, after `seconds`. Velocities lie between the cells."""
    height = surface.copy()
    rows, columns = height.shape
    east, north = np.zeros((rows, columns + 1)), np.zeros((rows + 1, columns))
    open_east, open_north = ~(island[:, 1:] | island[:, :-1]), ~(island[1:] | island[:-1])
    time = 0.0
    while time < seconds:
        step = 0.4 * CELL / float(np.sqrt(GRAVITY * (DEPTH + np.abs(height).max())))  # the fastest wave sets it
        east[:, 1:-1] -= GRAVITY * step / CELL * (height[:, 1:] - height[:, :-1]) * open_east
        north[1:-1] -= GRAVITY * step / CELL * (height[1:] - height[:-1]) * open_north
        outflow = east[:, 1:] - east[:, :-1] + north[1:] - north[:-1]
        height -= DEPTH * step / CELL * outflow
        time += step
    return height


if __name__ == "__main__":
    y, x = np.ogrid[:600, :800]
    drop = 0.1 * np.exp(-((x - 350) ** 2 + (y - 300) ** 2) / 200)
    waves = compare(simulate, drop, np.hypot(x - 400, y - 300) < 20, 0.25)
    print(
        f"the highest wave is {waves.max() * 100:.1f} cm, and the volume is off by {waves.sum() / drop.sum() - 1:.0e}"
    )
