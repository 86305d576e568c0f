"""The definitions, one window or one tap at a time."""

import itertools
import math
from fractions import Fraction

import numpy as np


def sliding_windows(size, kernel, stride, padding, dilation, ceil_mode):
    """Each window's indices, with those in the padding."""
    windows = []
    for start in itertools.count(-padding, stride):
        overhang = start + (kernel - 1) * dilation + 1 - (size + padding)
        if start >= size or overhang >= (stride if ceil_mode else 1):
            return windows
        windows.append([i for i in range(start, start + kernel * dilation, dilation) if i < size + padding])


def adaptive_windows(size, length):
    return [list(range(o * size // length, math.ceil((o + 1) * size / length))) for o in range(length)]


def _each_window(x, windows):
    sizes = x.shape[-len(windows) :]
    for position in np.ndindex(*map(len, windows)):
        chosen = [axis[o] for axis, o in zip(windows, position, strict=True)]
        inside = [[i for i in indices if 0 <= i < size] for indices, size in zip(chosen, sizes, strict=True)]
        flat = np.ravel_multi_index(np.ix_(*inside), sizes).ravel()
        yield (..., *position), x.reshape(*x.shape[: -len(sizes)], -1)[..., flat], flat, math.prod(map(len, chosen))


def max_pool(x, windows):
    """The first of the greatest, or the last NaN."""
    shape = (*x.shape[: -len(windows)], *map(len, windows))
    values, indices = np.empty(shape, x.dtype), np.empty(shape, np.int64)
    for position, window, flat, _ in _each_window(x, windows):
        nan = np.isnan(window)
        values[position] = window.max(-1)
        indices[position] = np.where(nan.any(-1), flat[::-1][nan[..., ::-1].argmax(-1)], flat[window.argmax(-1)])
    return values, indices


def avg_pool(x, windows, with_padding=False, divisor=None):
    values = np.empty((*x.shape[: -len(windows)], *map(len, windows)))
    for position, window, flat, padded in _each_window(x, windows):
        values[position] = window.sum(-1) / (divisor or (padded if with_padding else len(flat)))
    return values


def pad(x, amounts, mode, value=0):
    for axis, before, after in zip(range(x.ndim - 1, -1, -1), amounts[::2], amounts[1::2], strict=False):
        x, size = np.moveaxis(x, axis, 0), x.shape[axis]
        if mode == "circular":
            x, before, after = x[max(-before, 0) : size + min(after, 0)], max(before, 0), max(after, 0)
        widths = [(max(before, 0), max(after, 0))] + [(0, 0)] * (x.ndim - 1)
        options = {"constant_values": value} if mode == "constant" else {}
        x = np.pad(x, widths, {"replicate": "edge", "circular": "wrap"}.get(mode, mode), **options)
        x = np.moveaxis(x[max(-before, 0) : len(x) + min(after, 0)], 0, axis)
    return x


def _keys(x, a):
    x = abs(x)
    return (a + 2) * x**3 - (a + 3) * x**2 + 1 if x < 1 else a * (x**3 - 5 * x**2 + 8 * x - 4) if x < 2 else 0


_ANTIALIASING = {
    "bilinear": lambda x: max(1 - abs(x), 0),
    "bicubic": lambda x: _keys(x, -0.5),
    "lanczos": lambda x: np.sinc(x) * np.sinc(x / 3) * (abs(x) < 3),
}


def _resampling_row(o, size, length, factor, mode, align_corners, antialias):
    row, scale = np.zeros(size), 1 / factor if factor else size / length
    place = o * (size - 1) / max(length - 1, 1) if align_corners else (o + 0.5) * scale - 0.5
    if mode == "area":
        window = adaptive_windows(size, length)[o]
        row[window] = 1 / len(window)
    elif mode == "nearest" and length in (size, 2 * size):
        row[o * size // length] = 1
    elif mode == "nearest":
        row[min(int(np.float32(o) * np.float32(scale)), size - 1)] = 1
    elif mode == "nearest-exact":
        ratio = 1 / Fraction(str(factor)) if factor else Fraction(size, length)
        row[min(int(Fraction(2 * o + 1, 2) * ratio), size - 1)] = 1
    elif length == size and (antialias or mode != "bicubic"):
        row[o] = 1
    elif antialias:
        distances = [(i - place) / max(scale, 1) for i in range(size)]
        row[:] = list(map(_ANTIALIASING[mode], distances))
        row /= row.sum()
    else:
        for i in range(math.floor(place) - 1, math.floor(place) + 3):
            row[min(max(i, 0), size - 1)] += (
                _keys(i - place, -0.75) if mode == "bicubic" else max(1 - abs(i - place), 0)
            )
    return row


def interpolate(x, lengths, factors, mode, align_corners=False, antialias=False):
    for axis, length, factor in zip(range(-len(lengths), 0), lengths, factors, strict=True):
        rows = [
            _resampling_row(o, x.shape[axis], length, factor, mode, align_corners, antialias) for o in range(length)
        ]
        x = np.moveaxis(np.moveaxis(x, axis, -1) @ np.transpose(rows), -1, axis)
    return x


def _tap_slices(tap, lengths, stride, dilation):
    axes = zip(tap, lengths, stride, dilation, strict=True)
    return (..., *(slice(k * d, k * d + (n - 1) * s + 1, s) for k, n, s, d in axes))


def patches(x, kernel, stride, padding, dilation):
    """(..., taps, *positions)"""
    rank = len(kernel)
    padded = np.pad(x, [(0, 0)] * (x.ndim - rank) + [(p, p) for p in padding])
    axes = zip(padded.shape[-rank:], kernel, stride, dilation, strict=True)
    lengths = [len(range(0, size - (k - 1) * d, s)) for size, k, s, d in axes]
    return np.stack([padded[_tap_slices(tap, lengths, stride, dilation)] for tap in np.ndindex(kernel)], -rank - 1)


def overlap_add(columns, sizes, kernel, stride, padding, dilation):
    """The adjoint of `patches`."""
    rank = len(kernel)
    padded = np.zeros((*columns.shape[: -rank - 1], *np.add(sizes, np.multiply(padding, 2))))
    for tap, part in zip(np.ndindex(kernel), np.moveaxis(columns, -rank - 1, 0), strict=True):
        padded[_tap_slices(tap, columns.shape[-rank:], stride, dilation)] += part
    return padded[(..., *(slice(p, p + size) for p, size in zip(padding, sizes, strict=True)))]


def _add_bias(y, bias, rank):
    return y if bias is None else y + bias.reshape(-1, *[1] * rank)


def conv(x, w, bias, stride, padding, dilation, groups):
    rank, batch = w.ndim - 2, x.shape[: x.ndim - w.ndim + 1]
    columns = patches(x, w.shape[2:], stride, padding, dilation)
    lengths = columns.shape[-rank:]
    y = w.reshape(groups, len(w) // groups, -1) @ columns.reshape(*batch, groups, -1, math.prod(lengths))
    return _add_bias(y.reshape(*batch, len(w), *lengths), bias, rank)


def conv_transpose(x, w, bias, stride, padding, output_padding, groups, dilation):
    rank, batch, kernel = w.ndim - 2, x.shape[: x.ndim - w.ndim + 1], w.shape[2:]
    columns = w.reshape(groups, len(w) // groups, -1).mT @ x.reshape(*batch, groups, len(w) // groups, -1)
    columns = columns.reshape(*batch, -1, math.prod(kernel), *x.shape[-rank:])
    axes = zip(x.shape[-rank:], kernel, stride, padding, dilation, output_padding, strict=True)
    sizes = [(n - 1) * s + (k - 1) * d + 1 - 2 * p + e for n, k, s, p, d, e in axes]
    return _add_bias(overlap_add(columns, sizes, kernel, stride, padding, dilation), bias, rank)
