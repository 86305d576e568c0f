"""Make evenly spaced numbers, by the same roundings as NumPy."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._generated.shape_parameters import Spacing
from engine._ops.shape import arrays, layouts
from engine._ops.shape.arrays import FLOAT32, FLOAT64, INDEX, PASS_GRAIN

_MAX_BOUND = 2**61  # below it, no sum or difference of two overflows int64


def count_from(op: str, out: np.ndarray, first: Any, second: Any) -> None:
    """Fill a contiguous `out` with the numbers that start so."""
    head = planning.constant(np.array([first, second], out.dtype))
    arrays.move(op, "arange", out.size, 2 * PASS_GRAIN, (out, head))


def _number(op: str, value: Any) -> Any:
    if type(value) not in (int, float, np.int64, np.float64) or not -_MAX_BOUND < value < _MAX_BOUND:
        raise NoKernel(f"{op}: no kernel takes a bound or a step of {value!r}")
    return value


def arange(op: str, first: Any, stop: Any, step: Any, dtype: Any, *, start: Any, device: Any, like: Any) -> Any:
    layouts.check_placement(op, device, like)
    if start is not ... and (first is not ... or stop is None):
        raise NoKernel(f"{op}: start needs stop, and no first argument")
    start = first if start is ... else start
    start, stop = (0, start) if stop is None else (0 if start is ... else start, stop)
    start, stop, step = (_number(op, x) for x in (start, stop, 1 if step is None else step))
    natural = FLOAT64 if any(isinstance(x, float) for x in (start, stop, step)) else INDEX
    dtype = natural if dtype is None else layouts.dtype_with_kernel(op, dtype)
    if not (dtype.isnative and (dtype in (FLOAT32, FLOAT64) or dtype.kind in "iu")) or abs(step) < 1 / _MAX_BOUND:
        raise NoKernel(f"{op}: no kernel counts in {dtype} by {step}")
    if dtype.kind != "f" and not all(np.iinfo(dtype).min <= x <= np.iinfo(dtype).max for x in (start, start + step)):
        raise NoKernel(f"{op}: the range starts outside {dtype}")
    length = max(math.ceil((stop - start) / step), int(stop > start if step > 0 else stop < start))
    out = layouts.new(op, (length,), dtype, None, like)
    if not isinstance(out, MetaArray):
        count_from(op, out, *[x.item() if isinstance(x, np.generic) else x for x in (start, start + step)])
    return out


def _end(op: str, value: Any) -> Any:
    end = layouts.plain_array(op, value)
    if end.ndim or not (end.dtype.kind in "iu" or end.dtype in (FLOAT32, FLOAT64)):
        raise NoKernel(f"{op}: no kernel takes an end of {end.dtype} and shape {end.shape}")
    return end


def linspace(
    op: str, start: Any, stop: Any, num: Any, endpoint: Any, retstep: Any, dtype: Any, axis: Any, *, device: Any
) -> Any:
    layouts.check_placement(op, device)
    num, start, stop = arguments.integer(op, "num", num), _end(op, start), _end(op, stop)
    if num < 0:
        raise ValueError(f"{op}: the number of samples, {num}, must be non-negative")
    steps = num - 1 if endpoint else num
    if steps < 1 or type(axis) is not int or axis not in (0, -1) or (start.dtype == FLOAT32) != (stop.dtype == FLOAT32):
        raise NoKernel(f"{op}: no kernel makes {num} samples from {start.dtype} to {stop.dtype} along axis {axis}")
    computed = FLOAT32 if start.dtype == FLOAT32 else FLOAT64
    dtype = computed if dtype is None else layouts.dtype_with_kernel(op, dtype)
    out, step = (layouts.new(op, shape, computed, None, start, stop) for shape in [(num,), ()])
    if isinstance(out, MetaArray):
        out = layouts.new(op, (num,), dtype, None, out)
    else:
        ends = [arguments.contiguous(end, computed) for end in (start, stop)]
        failed = arrays.move(op, "linspace", num, 2 * PASS_GRAIN, (out, *ends, step), Spacing(steps))
        planning.call_if(failed, arguments.refuse, f"{op}: no kernel takes such extreme ends", NoKernel)
        if dtype is not computed:
            samples, out = ops.floor(out, out=out) if dtype.kind in "iu" else out, planning.empty((num,), dtype)
            arrays.copy(out, samples)
    return (out, step[()]) if retstep else out
