"""Copies in which each axis of the output is a map to the input's indices: pads and nearest neighbours."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from engine._ops.nn import checks, images


class IndexMap(NamedTuple):
    """Entries `first` to `first + run` are consecutive from `origin` on; `picks` lists the others, -1 for a filler."""

    picks: Any
    first: int
    run: int
    origin: int

    def indices(self) -> np.ndarray:
        return np.insert(self.picks, self.first, np.arange(self.origin, self.origin + self.run))


def gather(op: str, out: np.ndarray, x: np.ndarray, maps: Sequence[IndexMap], filler: Any = 0) -> None:
    """`maps` are those of the last axes. `out` is dense, and has its channels last only if `x` does."""
    if not x.size:
        out[...] = filler
        return
    if not out.size:
        return
    rank = len(maps)
    maps = [IndexMap(None, 0, size, 0) for size in x.shape[: x.ndim - rank]] + list(maps)
    if not out.flags.c_contiguous:
        order = images.channels_last_order(x.ndim, rank)
        out, x, maps = out.transpose(order), x.transpose(order), [maps[axis] for axis in order]
    is_whole = x.ndim > 1 and x.strides[-1] == x.itemsize and maps[-1].run == x.shape[-1] == out.shape[-1]
    lanes = x.shape[-1] if is_whole else 1
    maps = maps[:-1] if is_whole else maps
    while len(maps) < 2:
        out, x, maps = out[None], x[None], [IndexMap(None, 0, 1, 0), *maps]
    row = out.shape[len(maps) - 1] * lanes
    checks.run(
        op,
        "nn_indexed.remap",
        out.size // row,
        row,
        (out, x, np.full(lanes, filler, x.dtype), *(each.picks for each in maps)),
        (len(maps) - 1, lanes * x.itemsize, *(number for each in maps for number in each[1:])),
    )
