"""Pad an array as NumPy does: copy it into the middle, and then extend one axis after another."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._ops.shape import layouts

# The modes that have kernels, with the keyword that each takes and its default.
_MODES: dict[str, tuple[str, Any]] = {
    "constant": ("constant_values", 0),
    **dict.fromkeys(["edge", "wrap", "empty"], ("", None)),
    **dict.fromkeys(["reflect", "symmetric"], ("reflect_type", "even")),
}


def _pairs(op: str, name: str, value: Any, ndim: int, kinds: str) -> Any:
    """Return a pair for each axis. As in NumPy, one or two numbers stay NumPy's scalars, which cast more freely."""
    try:
        given = np.array(value)
        if given.dtype.kind not in kinds:
            raise NoKernel(f"{op}: no kernel takes {name} of {given.dtype}")
        pairs = np.broadcast_to(given, (ndim, 2))
    except ValueError:
        raise ValueError(f"{op}: {name}={value!r} gives no pair to each of {ndim} axes") from None
    return [*map(tuple, pairs)] if given.size <= 2 and given.shape != (2, 1) else pairs.tolist()


def _widths(op: str, value: Any, ndim: int) -> list[tuple[int, int]]:
    pairs = [(int(before), int(after)) for before, after in _pairs(op, "pad_width", value, ndim, "i")]
    if not ndim:
        raise NoKernel(f"{op}: a 0-d array has no axis to pad")
    if min(map(min, pairs)) < 0:
        raise ValueError(f"{op}: pad_width can't contain negative values")
    return pairs


def _constant(op: str, value: Any, dtype: np.dtype[Any]) -> np.ndarray:
    cell = np.empty((), dtype)
    try:
        cell[...] = value
    except (OverflowError, ValueError) as error:
        raise type(error)(f"{op}: {dtype} cannot hold the constant {value}") from None
    return cell


def _settings(op: str, a: Any, widths: list[tuple[int, int]], mode: str, option: Any) -> list[Any]:
    """Check the mode's keyword, and return what it means for each axis."""
    if mode == "constant":
        pairs = _pairs(op, "constant_values", option, a.ndim, "biufc" if a.dtype.kind == "c" else "biuf")
        return [[_constant(op, value, a.dtype) for value in pair] for pair in pairs]
    if mode != "empty" and not a.size:
        if any(any(pair) and not n for n, pair in zip(a.shape, widths, strict=True)):
            raise ValueError(f"{op}: mode {mode!r} cannot extend an empty axis of shape {a.shape}")
        raise NoKernel(f"{op}: no kernel pads an empty array in mode {mode!r}")
    if mode in ("reflect", "symmetric") and not (type(option) is str and option == "even"):
        is_once = all(max(pair) <= n - (mode == "reflect") or n == 1 for n, pair in zip(a.shape, widths, strict=True))
        if not (type(option) is str and option == "odd" and is_once and a.dtype.kind in "iufc"):
            raise NoKernel(f"{op}: no kernel makes this reflection of type {option!r}")
    return [option] * a.ndim


def _extend(line: Any, n: int, mode: str, is_odd: bool) -> None:
    """Fill the first axis of `line` from its first n elements."""
    if mode == "edge" or n == 1:
        layouts.copy(line[n:], line[n - 1 : n])
        return
    known = period = n
    if mode != "wrap":
        mirror = line[n - 1 - (mode == "reflect") :: -1]
        period, mirror = 2 * len(mirror), mirror[: len(line) - n]
        known += len(mirror)
        layouts.copy(line[n:known], ops.subtract(ops.multiply(2, line[n - 1 : n]), mirror) if is_odd else mirror)
    while known < len(line):  # whole periods are copied, so the known part about doubles each time
        span = known // period * period
        count = min(span, len(line) - known)
        layouts.copy(line[known : known + count], line[known - span : known - span + count])
        known += count


def _pad_axis(line: Any, before: int, after: int, mode: str, setting: Any) -> None:
    """Fill both ends of the first axis of `line`."""
    stop = len(line) - after
    if mode == "constant":
        for end, filler in zip((line[:before], line[stop:]), setting, strict=True):
            if end.size:
                layouts.copy(end, filler)
        return
    for width, outwards in ((before, line[stop - 1 :: -1]), (after, line[before:])):
        if width:
            _extend(outwards, stop - before, mode, setting == "odd")


def pad(op: str, array: Any, pad_width: Any, mode: Any, **keywords: Any) -> Any:
    a, given = layouts.plain_array(op, array), {name: value for name, value in keywords.items() if value is not ...}
    if type(mode) is not str or mode not in _MODES or isinstance(pad_width, dict):
        raise NoKernel(f"{op}: no kernel takes mode {mode!r} with these widths")
    widths, (keyword, default) = _widths(op, pad_width, a.ndim), _MODES[mode]
    if unsupported := given.keys() - {keyword}:
        raise ValueError(f"{op}: unsupported keyword arguments for mode {mode!r}: {unsupported}")
    settings = _settings(op, a, widths, mode, given.get(keyword, default))
    shape = tuple([before + n + after for n, (before, after) in zip(a.shape, widths, strict=True)])
    out = layouts.new(op, shape, a.dtype, layouts.memory_order(op, "A", a.ndim, a), a)
    if isinstance(out, MetaArray):
        return out
    middle = [slice(before, before + n) for n, (before, _) in zip(a.shape, widths, strict=True)]
    layouts.copy(out[tuple(middle)], a)
    for axis, (before, after) in enumerate(widths):
        if mode != "empty" and (before or after):
            known = out[(*[slice(None)] * (axis + 1), *middle[axis + 1 :])]
            _pad_axis(known.swapaxes(0, axis), before, after, mode, settings[axis])
    return out
