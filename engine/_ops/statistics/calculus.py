"""Differentiate and integrate sampled functions."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import SCALARS, NoKernel
from engine._core.meta_array import holds_meta
from engine._core.registry import ops
from engine._dispatch.structured import Output
from engine._ops.linalg.operands import DOUBLE, layout_like, numbers, plain_axes
from engine._ops.reductions.mapped import reduce_mapped_in_order


def _distance(op: str, value: Any) -> Any:
    """Return a Python scalar as it is, so that it stays weak in promotion, and anything else as an array."""
    return value if type(value) in SCALARS else numbers(op, value)


def _slopes(out: Any, after: Any, before: Any, distance: Any) -> None:
    if out.dtype.char in "fd":
        ops._slope(after, before, distance, out=out, dtype=_beside(out.dtype, distance))
    else:
        ops.divide(ops.subtract(after, before, out=out), distance, out=out)


def _beside(dtype: np.dtype[Any], distance: Any) -> np.dtype[Any]:
    return np.result_type(dtype, distance if type(distance) in SCALARS else distance.dtype)


def _weighted(out: Any, weights: tuple[Any, Any, Any], samples: tuple[Any, Any, Any]) -> None:
    """Fill `out` with the sum of three weighted samples, which is rounded to its dtype once."""
    total = ops.multiply(weights[0], samples[0], dtype=_beside(out.dtype, weights[0]))
    ops.addcmul(total, weights[1], samples[1], out=total)
    ops.addcmul(total, weights[2], samples[2], out=out)


def _edge_weights(near: Any, far: Any) -> tuple[Any, Any, Any]:
    """Return the weights of the first three samples in the slope at the first, given the two distances between them."""
    both = near + far
    return -(2.0 * near + far) / (near * both), both / (near * far), -near / (far * both)


def differentiate(result: Any, f: Any, distances: Any, edge_order: int) -> None:
    is_even = not np.ndim(distances)
    if is_even:
        _slopes(result[1:-1], f[2:], f[:-2], 2.0 * distances)
    else:
        distances = distances[(..., *[None] * (f.ndim - 1))]
        before, after = distances[:-1], distances[1:]
        both = before + after
        weights = -after / (before * both), (after - before) / (before * after), before / (after * both)
        _weighted(result[1:-1], weights, (f[:-2], f[1:-1], f[2:]))
    if edge_order == 1:
        _slopes(result[:1], f[1:2], f[:1], distances if is_even else distances[:1])
        _slopes(result[-1:], f[-1:], f[-2:-1], distances if is_even else distances[-1:])
        return
    if is_even:
        first = last = -1.5 / distances, 2.0 / distances, -0.5 / distances
    else:
        first, last = _edge_weights(distances[:1], distances[1:2]), _edge_weights(distances[-1:], distances[-2:-1])
    _weighted(result[:1], first, (f[:1], f[1:2], f[2:3]))
    _weighted(result[-1:], (-last[2], -last[1], -last[0]), (f[-3:-2], f[-2:-1], f[-1:]))


def _spacings(varargs: tuple[Any, ...], lengths: list[int]) -> list[Any]:
    """Return a distance, or an array of coordinates, for each axis."""
    spacings = [_distance("gradient", each) for each in varargs or (1.0,)]
    if len(spacings) == 1 and not getattr(spacings[0], "ndim", 0):
        spacings *= len(lengths)
    if len(spacings) != len(lengths):
        raise TypeError(f"gradient: {len(varargs)} spacings are given for {len(lengths)} axes")
    for spacing, length in zip(spacings, lengths, strict=True):
        if (shape := getattr(spacing, "shape", ())) not in ((), (length,)):
            raise ValueError(f"gradient: a spacing must be a scalar or {length} coordinates, but has shape {shape}")
        if np.dtype(getattr(spacing, "dtype", type(spacing))).kind not in "iuf":
            raise NoKernel("gradient: no kernel takes a spacing that is a bool or complex")
    return spacings


def _along_first_axis(result: Any, f: Any, spacing: Any, edge_order: int) -> None:
    """Differentiate. As in NumPy, coordinates that turn out to be evenly spaced stand for their one distance."""
    if not np.ndim(spacing):
        return differentiate(result, f, spacing, edge_order)
    distances = ops.subtract(spacing[1:], spacing[:-1], dtype=None if spacing.dtype.kind == "f" else DOUBLE)
    is_even = ops.all(distances == distances[:1])
    planning.call_if(is_even, ops._gradient, result, f, distances[0], edge_order)
    planning.call_if(ops.logical_not(is_even), ops._gradient, result, f, distances, edge_order)


def gradient(f: Any, varargs: tuple[Any, ...], *, axis: Any, edge_order: Any) -> Any:
    f = numbers("gradient", f)
    axes = plain_axes("gradient", axis, f.ndim)
    spacings = _spacings(varargs, [f.shape[each] for each in axes])
    if type(edge_order) is int and edge_order > 2:
        raise ValueError(f"gradient: an edge_order greater than 2, such as {edge_order}, is not supported")
    if f.dtype.kind == "b" or not f.dtype.isnative or type(edge_order) is not int or edge_order < 1:
        raise NoKernel(f"gradient: no kernel takes {f.dtype} with an edge_order of {edge_order!r}")
    if any(f.shape[each] <= edge_order for each in axes):
        # NumPy looks for a first distance before it checks this.
        error = IndexError if any(getattr(each, "shape", ()) in ((0,), (1,)) for each in spacings) else ValueError
        raise error(f"gradient: an array of shape {f.shape} is too small for an edge_order of {edge_order}")
    output = Output(f.shape, f.dtype if f.dtype.kind in "fc" else DOUBLE, order=layout_like(f))
    is_meta = holds_meta((f, spacings))
    results: list[Any] = []
    for each, spacing in zip(axes, spacings, strict=True):
        results.append(output.new_meta() if is_meta else output.new())
        if not is_meta:
            _along_first_axis(results[-1].swapaxes(0, each), f.swapaxes(0, each), spacing, edge_order)
    return results[0] if len(results) == 1 else tuple(results)


def _widths(y: Any, x: Any, dx: Any, axis: int) -> Any:
    """Return the distances between the samples, in a shape that broadcasts with their pairs."""
    if x is None and (isinstance(dx, list | tuple) or dx is None):
        raise NoKernel(f"trapezoid: no kernel takes a {dx.__class__.__name__} as dx")
    if x is None:
        widths = _distance("trapezoid", dx)
    else:
        x = numbers("trapezoid", x)
        widths = ops.diff(x, axis=0 if x.ndim == 1 else axis)
    if not -y.ndim <= axis < y.ndim:  # NumPy finds this only now
        raise IndexError(f"trapezoid: an array of shape {y.shape} has no axis {axis}")
    is_shared = x is not None and x.ndim == 1
    return widths[(..., *[None] * (y.ndim - 1 - axis % y.ndim))] if is_shared else widths


def trapezoid(y: Any, x: Any, dx: Any, axis: Any) -> Any:
    y = numbers("trapezoid", y)
    if type(axis) is not int:
        raise NoKernel(f"trapezoid: no kernel takes {axis!r} as axis")
    with arguments.errors_named("trapezoid"):
        distances = _widths(y, x, dx, axis)
        leading = (slice(None),) * (axis % y.ndim)
        after, before = y[(*leading, slice(1, None))], y[(*leading, slice(-1))]
        # The axes of a broadcast array have no order in memory until the first step gives them one.
        if y.dtype.char in "fd" and _beside(y.dtype, distances).kind == "f" and 0 not in y.strides:
            return reduce_mapped_in_order(ops._trapezium, (after, before, distances), "sum", axis)
        doubled = ops.multiply(distances, ops.add(after, before))  # integers wrap in both steps
        return reduce_mapped_in_order(ops.divide, (doubled, 2.0), "sum", axis)
