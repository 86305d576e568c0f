"""Pads of every mode as one index map, and their gradients. A negative amount crops."""

from __future__ import annotations

import functools
from functools import partial
from typing import Any

import numpy as np

from engine._core import arguments
from engine._dispatch.structured import Declaration
from engine._ops.nn import checks, images, index_maps, separable, taps
from engine._ops.nn.checks import Sizes
from engine._ops.nn.index_maps import IndexMap
from engine._ops.nn.taps import Axis, Taps

_CACHED_PADDING = 1024  # a map with more picks than this is cheap beside the copy that it directs


def _index_map(size: int, length: int, before: int, mode: str) -> IndexMap:
    end = length - before
    low, high = max(-before, 0), min(size, end)
    head, tail = np.arange(-before, min(0, end)), np.arange(max(size, -before), end)
    picks = np.concatenate([head, tail])
    if mode == "constant":
        picks[:] = -1
    elif mode == "replicate":
        picks = picks.clip(0, size - 1)
    elif mode == "reflect":
        picks = np.where(picks < 0, -picks, 2 * (size - 1) - picks)
    else:  # what is left after cropping goes round
        picks = low + (picks - low) % max(high - low, 1)
    return IndexMap(picks, len(head), max(high - low, 0), low)


_cached_index_map = functools.lru_cache(64)(_index_map)


def _taps(size: int, length: int, before: int, mode: str) -> Taps:
    return taps.listed(_index_map(size, length, before, mode).indices()[:, None], 1.0, size)


@functools.lru_cache(64)
def _padded_axes(op: str, mode: str, shape: Sizes, amounts: Sizes) -> tuple[Axis, ...]:
    axes = []
    for size, before, after in zip(shape[::-1], amounts[::2], amounts[1::2], strict=False):
        length, kept = size + before + after, size + min(before, 0) + min(after, 0)
        most = {"reflect": size - 1, "circular": kept, "replicate": 2**60 if size else -1}.get(mode, 2**60)
        if kept < 0 if mode in ("constant", "circular") else length < 1:
            raise ValueError(f"{op}: padding {amounts} crops too much from an input of {shape}")
        if max(before, after) > most:
            raise ValueError(f"{op}: padding {amounts} is too large for mode {mode!r} on an input of {shape}")
        axes.append(Axis(_taps, size, length, (before, mode)))
    return tuple(axes[::-1])


def _axes(op: str, mode: str, x: Any, padding: Any, rank: int | None) -> tuple[Axis, ...]:
    amounts = tuple(checks.listed(padding))
    amounts = amounts * 2 * rank if rank and len(amounts) == 1 else amounts
    if len(amounts) % 2 or len(amounts) > 2 * x.ndim or (rank and len(amounts) != 2 * rank):
        needed = rank or f"at most {x.ndim}"
        raise ValueError(f"{op}: an input of {x.shape} takes {needed} pairs of amounts, but got {len(amounts)} amounts")
    return _padded_axes(op, mode, x.shape, checks.integers(op, "padding", amounts, len(amounts), -(2**60), 2**60))


def _declare(op: str, x: Any, axes: tuple[Axis, ...], value: Any = 0) -> Declaration:
    dtype = arguments.native(x.dtype)
    if isinstance(value, np.integer) and dtype.kind in "iu":
        value = value.astype(dtype)  # unlike Python's integers, NumPy's wrap round
    if isinstance(value, np.ndarray | np.generic) and not value.ndim:
        value = value.item()
    number = value if isinstance(value, int) or dtype.kind == "c" else arguments.real(op, "value", value)
    try:
        filler = np.array(int(number) if dtype.kind in "iu" else number, dtype).reshape(())
    except (OverflowError, ValueError, TypeError) as error:
        raise type(error)(f"{op}: {dtype} cannot hold the value {value!r}") from None
    shape = images.resized(x, tuple(axis.length for axis in axes))
    return Declaration([images.output(x, len(axes), shape, dtype)], (op, x, axes, filler))


def pad_meta(input: Any, pad: Any, mode: Any, value: Any) -> Declaration:
    x = checks.any_array("pad", "input", input)
    checks.choice("pad", "mode", mode, ("constant", "reflect", "replicate", "circular"))
    if mode != "constant" and value is not None and value != 0:
        raise ValueError(f"pad: mode {mode!r} takes no value")
    return _declare("pad", x, _axes("pad", mode, x, pad, None), 0 if value is None else value)


def constant_pad_nd(self: Any, pad: Any, value: Any) -> Declaration:
    op = "constant_pad_nd"
    x = checks.any_array(op, "input", self)
    return _declare(op, x, _axes(op, "constant", x, pad, None), value)


def _pad(op: str, rank: int, mode: str, input: Any, padding: Any) -> Declaration:
    x = images.check(op, "input", checks.any_array(op, "input", input), rank)
    return _declare(op, x, _axes(op, mode, x, padding, rank))


def _pad_backward(op: str, rank: int, mode: str, grad_output: Any, input: Any, padding: Any) -> Declaration:
    x = images.real(op, "input", input, rank)
    return separable.declare_backward(op, grad_output, x.shape, _axes(op, mode, x, padding, rank), x)


def impl(out: np.ndarray, op: str, x: np.ndarray, axes: tuple[Axis, ...], filler: np.ndarray) -> None:
    if not out.size:
        return
    maps = [
        (_cached_index_map if length - size + abs(options[0]) < _CACHED_PADDING else _index_map)(size, length, *options)
        for _, size, length, options in axes
    ]
    if x.ndim:
        index_maps.gather(op, out, x, maps, filler)
    else:
        out[...] = x


reflection_pad1d = partial(_pad, "reflection_pad1d", 1, "reflect")
reflection_pad1d_backward = partial(_pad_backward, "reflection_pad1d_backward", 1, "reflect")
reflection_pad2d = partial(_pad, "reflection_pad2d", 2, "reflect")
reflection_pad2d_backward = partial(_pad_backward, "reflection_pad2d_backward", 2, "reflect")
reflection_pad3d = partial(_pad, "reflection_pad3d", 3, "reflect")
reflection_pad3d_backward = partial(_pad_backward, "reflection_pad3d_backward", 3, "reflect")
replication_pad1d = partial(_pad, "replication_pad1d", 1, "replicate")
replication_pad1d_backward = partial(_pad_backward, "replication_pad1d_backward", 1, "replicate")
replication_pad2d = partial(_pad, "replication_pad2d", 2, "replicate")
replication_pad2d_backward = partial(_pad_backward, "replication_pad2d_backward", 2, "replicate")
replication_pad3d = partial(_pad, "replication_pad3d", 3, "replicate")
replication_pad3d_backward = partial(_pad_backward, "replication_pad3d_backward", 3, "replicate")
