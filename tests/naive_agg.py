"""The functions of `engine.agg`, computed anew for each window or group, and in rational numbers where that matters."""

import functools
import math
from fractions import Fraction

import numpy as np


def statistic(name, values, ddof=1):
    """Return a statistic of Python numbers, none of them NaN."""
    if name == "count":
        return len(values)
    if name == "median" and values:
        return statistic("mean", sorted(values)[(len(values) - 1) // 2 : len(values) // 2 + 1])
    if name != "sum" and len(values) <= (max(ddof, 0) if name in ("var", "std") else 0):
        return math.nan
    if name in ("min", "max"):
        return min(values) if name == "min" else max(values)
    if infinite := [x for x in values if math.isinf(x)]:
        return sum(infinite) if name in ("sum", "mean") else math.nan
    total = sum(map(Fraction, values))
    if name in ("sum", "mean"):
        return total if name == "sum" else total / len(values)
    variance = (sum(Fraction(x) ** 2 for x in values) - total**2 / len(values)) / (len(values) - Fraction(float(ddof)))
    return variance if name == "var" else math.sqrt(variance)


def present(values):
    return [x for x in values.tolist() if not math.isnan(x)]


def window_at(name, line, end, window, min_count=None, ddof=1):
    values = present(line[max(end + 1 - window, 0) : end + 1])
    return (
        float(statistic(name, values, ddof)) if len(values) >= (window if min_count is None else min_count) else np.nan
    )


def _float_dtype(a):
    return a.dtype if a.dtype.kind == "f" else np.dtype(float)


def move(name, a, window, min_count=None, axis=-1, ddof=1):
    def along(line):
        return np.array([window_at(name, line, end, window, min_count, ddof) for end in range(len(line))])

    return np.apply_along_axis(along, axis, a).astype(_float_dtype(a))


def move_exp_nanmean(a, *, alpha, min_weight=0, axis=-1):
    """Follow the definition step by step, in the widest floats."""
    x = np.moveaxis(a, axis, 0).astype(np.longdouble)
    alpha = np.moveaxis(alpha, axis, 0) if np.ndim(alpha) > 1 else np.broadcast_to(alpha, len(x))
    total = count = weight = np.zeros_like(x[0])
    for step, share in enumerate(alpha.astype(np.longdouble)):
        is_there = ~np.isnan(x[step])
        total = total * (1 - share) + np.where(is_there, x[step], 0)
        count, weight = count * (1 - share) + is_there, weight * (1 - share) + is_there * share
        with np.errstate(invalid="ignore"):
            x[step] = np.where(weight >= min_weight, total / count, np.nan)
    return np.moveaxis(x, 0, axis).astype(_float_dtype(a))


def ffill(arr, *, limit=None, axis=-1):
    x = np.moveaxis(arr, axis, -1)
    steps = np.arange(x.shape[-1])
    sources = np.maximum.accumulate(np.where(np.isnan(x), 0, steps), -1)
    sources = sources if limit is None else np.where(steps - sources <= limit, sources, steps)
    return np.moveaxis(np.take_along_axis(x, sources, -1), -1, axis)


def bfill(arr, *, limit=None, axis=-1):
    return np.flip(ffill(np.flip(arr, axis), limit=limit, axis=axis), axis)


def group(name, values, labels, *, num_labels=None, axis=None, ddof=1):
    axes = tuple(range(values.ndim)) if axis is None else np.atleast_1d(axis)
    values = np.moveaxis(values, axes, range(-len(axes), 0))
    dtype = {"count": np.dtype(np.int64), "sum": np.sum(values[:0]).dtype, "min": values.dtype, "max": values.dtype}
    kept, groups = values.shape[: -len(axes)], labels.max() + 1 if num_labels is None else num_labels
    out = np.empty((*kept, groups), dtype.get(name, _float_dtype(values)))
    for *line, label in np.ndindex(out.shape):
        found = statistic(name, present(values[tuple(line)][labels == label]), ddof)
        out[*line, label] = float(found) if out.dtype.kind == "f" else 0 if math.isnan(found) else int(found)
    return out


WINDOWS = ["sum", "mean", "var", "std", "min", "max", "median"]
GROUPS = ["sum", "mean", "var", "std", "min", "max", "count"]
FUNCTIONS = {
    **{f"move_{name}": functools.partial(move, name) for name in WINDOWS},
    **{f"group_nan{name}": functools.partial(group, name) for name in GROUPS},
    **{function.__name__: function for function in (move_exp_nanmean, ffill, bfill)},
}
