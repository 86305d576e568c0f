"""Whole programs, written as for NumPy alone, on NumPy and through each way into the engine."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

import numpy as np

import engine

from .common import Timed, values


def reaction_diffusion(u: Any, v: Any) -> Any:
    """Step the Gray-Scott model: stencils, and assignment to slices."""
    u, v = u.copy(), v.copy()
    for _ in range(10):
        growth = u[1:-1, 1:-1] * v[1:-1, 1:-1] ** 2
        for field, rate, source in (
            (u, 0.16, 0.035 * (1 - u[1:-1, 1:-1]) - growth),
            (v, 0.08, growth - 0.1 * v[1:-1, 1:-1]),
        ):
            around = field[:-2, 1:-1] + field[2:, 1:-1] + field[1:-1, :-2] + field[1:-1, 2:]
            field[1:-1, 1:-1] += rate * (around - 4 * field[1:-1, 1:-1]) + source
    return v


def clipped_statistics(frames: Any) -> Any:
    """Stack a telescope's frames without their outliers: medians, masks and reductions that skip NaN."""
    frames = frames.copy()
    for _ in range(2):
        frames[np.abs(frames - np.nanmedian(frames, axis=0)) > 1.5 * np.nanstd(frames, axis=0)] = np.nan
    return np.nanmean(frames, axis=0)


def perceptron(x: Any, first: Any, second: Any) -> Any:
    """Train a network of two layers: products, broadcasting and a softmax."""
    labels = x[:, :10].argmax(axis=1)
    for _ in range(5):
        hidden = np.tanh(x @ first / 64)
        odds = np.exp(hidden @ second / 64)
        error = odds / odds.sum(axis=1, keepdims=True)
        error[np.arange(len(x)), labels] -= 1
        first = first - 1e-3 * x.T @ (error @ second.T * (1 - hidden**2))
        second = second - 1e-3 * hidden.T @ error
    return first


def page_rank(sources: Any, targets: Any) -> Any:
    """Rank the nodes of a random graph: casts, gathers and weighted counts."""
    nodes = 50_000
    sources, targets = (sources * nodes).astype(int), (targets * nodes).astype(int)
    degree, rank = np.maximum(np.bincount(sources, minlength=nodes), 1), np.full(nodes, 1 / nodes)
    for _ in range(10):
        rank = 0.15 / nodes + 0.85 * np.bincount(targets, (rank / degree)[sources], nodes)
    return rank


def spectrogram(signal: Any) -> Any:
    """Find the loudest band of each window of a signal: transforms and elementary functions."""
    windows = signal.reshape(-1, 512)
    power = np.abs(np.fft.rfft((windows - windows.mean(axis=1, keepdims=True)) * np.hanning(512))) ** 2
    return (10 * np.log10(power + 1e-12)).argmax(axis=1)


def nearest_station(latitude: Any, longitude: Any) -> Any:
    """Find the distance from each place to the nearest station: broadcasting, trigonometry and a minimum."""
    north, east = latitude[:, None] - latitude[:800], longitude[:, None] - longitude[:800] - 0.01
    across = np.cos(latitude)[:, None] * np.cos(latitude[:800]) * np.sin(east / 2) ** 2
    return np.min(2 * np.arcsin(np.sqrt(np.sin(north / 2) ** 2 + across)), axis=1)


def running_level(readings: Any) -> Any:
    """Filter readings one by one: a Python loop over the elements of a large array, which cannot gain."""
    level, levels = 0.0, np.zeros(len(readings))
    for index in range(0, len(readings), 8):
        level += 0.1 * (readings[index] - level)
        levels[index] = level
    return levels


def pendulums(angle: Any, speed: Any) -> Any:
    """Step a dozen pendulums: arrays that are too small to gain."""
    for _ in range(2000):
        speed = speed - 0.01 * np.sin(angle) - 1e-3 * (speed - speed.mean())
        angle = angle + 0.01 * speed
    return angle


PROGRAMS: dict[str, tuple[Any, list[Any]]] = {
    "reaction_diffusion": (reaction_diffusion, [(700, 700)] * 2),
    "clipped_statistics": (clipped_statistics, [(15, 250, 250)]),
    "perceptron": (perceptron, [(4000, 64), (64, 256), (256, 10)]),
    "page_rank": (page_rank, [10**6] * 2),
    "spectrogram": (spectrogram, [2**21]),
    "nearest_station": (nearest_station, [3000] * 2),
    "running_level": (running_level, [2**18]),
    "pendulums": (pendulums, [12] * 2),
}


class Program(Timed):
    params = (["numpy", "accelerate", "tensor", "fuse"], list(PROGRAMS))
    param_names = ("mode", "program")

    def setup(self, mode: str, program: str) -> None:
        np.ones(30 << 20, np.uint8)  # once it has freed this, glibc keeps NumPy's temporaries, as in a long run
        function, shapes = PROGRAMS[program]
        arrays = [values(shape, seed=seed) for seed, shape in enumerate(shapes)]
        function = engine.fuse(function) if mode == "fuse" else function
        self.call = functools.partial(function, *map(engine.Tensor, arrays) if mode == "tensor" else arrays)
        self.stack = contextlib.ExitStack()
        if mode == "accelerate":
            self.stack.enter_context(engine.accelerate())

    def teardown(self, mode: str, program: str) -> None:
        self.stack.close()

    def time_program(self, mode: str, program: str) -> None:
        self.call()

    def peakmem_program(self, mode: str, program: str) -> None:
        self.call()
