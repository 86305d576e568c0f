"""Windows and groups, on both sides of the thresholds in engine/_ops/agg."""

from __future__ import annotations

from typing import Any

import numpy as np

from .common import Timed, bind, values

# One series below and above the work of two threads, few and many lines, and lines side by side.
_LINES = {
    "short series": ((30_000,), 0), "series": ((2**21,), 0), "7 rows": ((7, 2**18), 1), "8 rows": ((8, 2**18), 1),
    "31 rows": ((31, 2**15), 1), "32 rows": ((32, 2**15), 1),
    "rows": ((1000, 2000), 1), "48 columns": ((40_000, 48), 0), "columns": ((2000, 1000), 0),
}  # fmt: skip


def _with_gaps(shape: tuple[int, ...]) -> np.ndarray:
    return np.where(values(shape, seed=1) < 0.18, np.nan, values(shape))


class Windows(Timed):
    """With AVX-512, medians go into heaps above a window of 192. The others take another pass above 512."""

    params = (["move_mean", "move_std", "move_max", "move_median"], [*_LINES], [3, 30, 192, 193, 512, 513, 2000])
    param_names = ("op", "lines", "window")

    def setup(self, op: str, lines: str, window: int) -> None:
        shape, axis = _LINES[lines]
        self.call = bind("engine", f"agg.{op}", _with_gaps(shape), window, 1, axis)

    def time_call(self, *parameters: Any) -> None:
        self.call()


class LongWindows(Timed):
    """One series that holds many windows, two, or one."""

    params = (["move_mean", "move_std", "move_max", "move_median"], [2**10, 2**19, 2**20])
    param_names = ("op", "window")

    def setup(self, op: str, window: int) -> None:
        self.call = bind("engine", f"agg.{op}", _with_gaps((2**20,)), window, 1)

    def time_call(self, *parameters: Any) -> None:
        self.call()


class RunningStates(Timed):
    params = (["move_exp_nanmean", "ffill", "bfill"], [*_LINES])
    param_names = ("op", "lines")

    def setup(self, op: str, lines: str) -> None:
        shape, axis = _LINES[lines]
        self.call = bind("engine", f"agg.{op}", _with_gaps(shape), axis=axis, **({"alpha": 0.1} if "exp" in op else {}))

    def time_call(self, *parameters: Any) -> None:
        self.call()


class Groups(Timed):
    """Above 2**14 labels, each line has a table of its own. A variance's table of that size is prefetched."""

    params = (["group_nansum", "group_nanstd"], [*_LINES], [12, 1000, 2**14, 2**14 + 1])
    param_names = ("op", "lines", "labels")

    def setup(self, op: str, lines: str, labels: int) -> None:
        shape, axis = _LINES[lines]
        keys = values(shape[axis], "int64") % labels
        self.call = bind("engine", f"agg.{op}", _with_gaps(shape), keys, num_labels=labels, axis=axis)

    def time_call(self, *parameters: Any) -> None:
        self.call()
