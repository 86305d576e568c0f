"""Pad in every mode by one index map per axis, and compute the gradients. A negative amount crops."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._dispatch.structured import Declaration
from engine._ops.nn import checks, images, index_maps, separable, taps
from engine._ops.nn.index_maps import IndexMap
from engine._ops.nn.taps import Axis, Taps

_ATEN_MODES = {"reflection": "reflect", "replication": "replicate"}  # by the first word of the op's name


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
    return IndexMap(planning.constant(picks), len(head), max(high - low, 0), low)


def _taps(size: int, length: int, before: int, mode: str) -> Taps:
    return taps.listed(_index_map(size, length, before, mode).indices()[:, None], 1.0, size)


def _axes(op: str, mode: str, x: Any, padding: Any, rank: int | None) -> tuple[Axis, ...]:
    amounts, axes = tuple(checks.listed(padding)), []
    amounts = amounts * 2 * rank if rank and len(amounts) == 1 else amounts
    if len(amounts) % 2 or len(amounts) > 2 * x.ndim or (rank and len(amounts) != 2 * rank):
        needed = rank or f"at most {x.ndim}"
        raise ValueError(f"{op}: an input of {x.shape} takes {needed} pairs of amounts, but got {len(amounts)} amounts")
    amounts = checks.integers(op, "padding", amounts, len(amounts), -(2**60), 2**60)
    for size, before, after in zip(x.shape[::-1], amounts[::2], amounts[1::2], strict=False):
        length, kept = size + before + after, size + min(before, 0) + min(after, 0)
        most = {"reflect": size - 1, "circular": kept, "replicate": 2**60 if size else -1}.get(mode, 2**60)
        if kept < 0 if mode in ("constant", "circular") else length < 1:
            raise ValueError(f"{op}: padding {amounts} crops too much from an input of {x.shape}")
        if max(before, after) > most:
            raise ValueError(f"{op}: padding {amounts} is too large for mode {mode!r} on an input of {x.shape}")
        axes.append(Axis(_taps, size, length, (before, mode)))
    return tuple(axes[::-1])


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


def pad(op: str, input: Any, pad: Any, *options: Any) -> Declaration:
    """Declare `pad`, whose options are a mode and a value, or `constant_pad_nd`, which has only the value."""
    x, (mode, value) = arguments.array(op, input), ("constant", *options)[-2:]
    arguments.choice(op, "mode", mode, ("constant", "reflect", "replicate", "circular"))
    if mode != "constant" and value is not None and value != 0:
        raise ValueError(f"{op}: mode {mode!r} takes no value")
    return _declare(op, x, _axes(op, mode, x, pad, None), 0 if value is None else value)


def aten_pad(op: str, input: Any, padding: Any) -> Declaration:
    x = images.check(op, arguments.array(op, input), rank := images.rank_of(op))
    return _declare(op, x, _axes(op, _ATEN_MODES[op.partition("_")[0]], x, padding, rank))


def pad_backward(op: str, grad_output: Any, input: Any, padding: Any) -> Declaration:
    x, rank = images.real(op, input), images.rank_of(op)
    axes = _axes(op, _ATEN_MODES[op.partition("_")[0]], x, padding, rank)
    return separable.declare_backward(op, grad_output, x.shape, axes, x)


def impl(out: np.ndarray, op: str, x: np.ndarray, axes: tuple[Axis, ...], filler: np.ndarray) -> None:
    if not x.ndim:
        out[...] = x
    elif out.size:
        index_maps.gather(op, out, x, [_index_map(axis.size, axis.length, *axis.options) for axis in axes], filler)
