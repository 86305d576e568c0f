"""Copy an array through a map of indices per axis, as pads and nearest neighbours do."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from engine._core import planning
from engine._generated.nn_parameters import Remap
from engine._ops.nn import checks, images


class IndexMap(NamedTuple):
    """Map entries `first` to `first + run` to indices from `origin` on. `picks` has the others, -1 for a filler."""

    picks: Any
    first: int
    run: int
    origin: int

    def indices(self) -> np.ndarray:
        return np.insert(self.picks, self.first, np.arange(self.origin, self.origin + self.run))


def _whole(size: int) -> IndexMap:
    return IndexMap(None, 0, size, 0)


def gather(op: str, out: np.ndarray, x: np.ndarray, maps: Sequence[IndexMap], filler: Any = 0) -> None:
    """Fill `out` by the maps of the last axes. It is contiguous, and has its channels last only if `x` does."""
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
    row, unit = out.shape[len(maps) - 1] * lanes, planning.constant(np.full(lanes, filler, x.dtype))
    picks, *runs = zip(*maps, strict=True)
    given = Remap(len(maps) - 1, unit.nbytes, *runs)
    checks.run(op, "indexed.remap", out.size // row, row, (out, x, unit, *picks), given)
