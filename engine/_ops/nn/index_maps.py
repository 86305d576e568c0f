"""Copies in which each axis of the output is a map to the input's indices: pads and nearest neighbours."""

from __future__ import annotations

import functools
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


@functools.lru_cache(64)
def _whole(size: int) -> IndexMap:
    return IndexMap(None, 0, size, 0)


def gather(op: str, out: np.ndarray, x: np.ndarray, maps: Sequence[IndexMap], filler: Any = 0) -> None:
    """`maps` are those of the last axes. `out` is dense, and has its channels last only if `x` does."""
    if not x.size:
        out[...] = filler
        return
    if not out.size:
        return
    if not out.flags.c_contiguous:
        order = images.channels_last_order(x.ndim, len(maps))
        out, x, maps = out.transpose(order), x.transpose(order), [*maps, _whole(x.shape[-len(maps) - 1])]
    maps = [*map(_whole, x.shape[: x.ndim - len(maps)]), *maps]
    is_whole = x.ndim > 1 and x.strides[-1] == x.itemsize and maps[-1].run == x.shape[-1] == out.shape[-1]
    lanes = x.shape[-1] if is_whole else 1
    maps = maps[:-1] if is_whole else maps
    while len(maps) < 2:
        out, x, maps = out[None], x[None], [_whole(1), *maps]
    row, unit = out.shape[len(maps) - 1] * lanes, np.empty(lanes, x.dtype)
    unit[...] = filler
    arrays, integers = [out, x, unit], [len(maps) - 1, unit.nbytes]
    for each in maps:
        arrays.append(each.picks)
        integers += each[1:]
    checks.run(op, "indexed.remap", out.size // row, row, arrays, integers)
