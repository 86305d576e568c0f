"""Interpolate linearly between sorted points. `_kernels/sorting/_interpolate.pxd` is the other half."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel, TooSmall
from engine._core.meta_array import holds_meta
from engine._dispatch.structured import Declaration, Output
from engine._ops.shape import arrays
from engine._ops.shape.arrays import FLOAT64
from engine._ops.sorting.runs import real_array, run

# Interpolation in asv_bench/benchmarks/sets.py times these.
INTERPOLATION_GRAIN = 4096  # the fewest values that a thread takes
POINTS_PER_VALUE = 4  # with more points than this for each value, checking their order costs more than is gained


def interp_meta(op: str, x: Any, xp: Any, fp: Any, left: Any, right: Any, period: Any, out: Any) -> Declaration:
    if period is not None:
        raise NoKernel(f"{op}: no kernel takes a period")
    x, xp, fp = (real_array(op, each) for each in (x, xp, fp))
    ends = [None if end is None else real_array(op, end) for end in (left, right)]
    if xp.ndim != 1 or xp.shape != fp.shape:
        raise ValueError(f"{op}: xp and fp must be 1-D and of the same length, not of shapes {xp.shape} and {fp.shape}")
    if not xp.size and x.size:
        raise ValueError(f"{op}: the array of sample points is empty")
    if not xp.size or any(end is not None and end.ndim for end in ends):
        raise NoKernel(f"{op}: no kernel takes these arguments")
    if xp.size > POINTS_PER_VALUE * x.size and out is None and not holds_meta((x, xp, fp, ends)):
        raise TooSmall(f"{op}: the values are few")
    return Declaration([Output(x.shape, FLOAT64, contiguous=True)], (x, xp, fp, *ends))


def _by_numpy(out: np.ndarray, *given: Any) -> None:
    """Interpolate between points that are out of order. The result then depends on the path of NumPy's search."""
    out[...] = np.interp(*given)


def interp(out: np.ndarray, x: np.ndarray, *curve: Any) -> None:
    if out.size:
        xp, *rest = [arguments.contiguous(each, FLOAT64) for each in curve]
        views = arrays.reshaped(out), arrays.reshaped(x), xp, *rest
        run("interp", "interpolate", out.size, INTERPOLATION_GRAIN, views)
        planning.call_if(arrays.run("interp", "check_edges", 1, 1, [xp]), _by_numpy, out, x, xp, *rest)
