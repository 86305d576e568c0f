"""Compute weighted means, covariances and correlation coefficients."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray, holds_meta
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.linalg.multiplying import multiply
from engine._ops.linalg.operands import DOUBLE, adjoint, common_dtype, numbers, plain_axes
from engine._ops.linalg.tensors import as_array
from engine._ops.reductions.mapped import reduce_mapped_in_order


def _weights_for(op: str, a: Any, weights: Any, axes: tuple[int, ...] | None) -> Any:
    """Return the weights with the dimensions of `a`."""
    if weights.shape == a.shape:
        return weights
    if axes is None:
        raise TypeError(f"{op}: axis must be given, as the array has shape {a.shape} and the weights {weights.shape}")
    if weights.shape != tuple([a.shape[axis] for axis in axes]):
        raise ValueError(f"{op}: weights of shape {weights.shape} do not fit axes {axes} of shape {a.shape}")
    ordered = weights.transpose([axes.index(axis) for axis in sorted(axes)])
    return ordered[(*[slice(None) if axis in axes else None for axis in range(a.ndim)], ...)]


def _refuse_if(condition: Any, message: str, error: type[Exception]) -> None:
    if not isinstance(condition, MetaArray):
        planning.call_if(condition, arguments.refuse, message, error)


def _weighted_mean(op: str, a: Any, weights: Any, axes: Any, keepdims: Any) -> tuple[Any, Any]:
    """Return the mean and the sum of the weights."""
    dtype = common_dtype(a.dtype, weights.dtype, *[DOUBLE] * (a.dtype.kind in "biu"))
    if common_dtype(a.dtype, weights.dtype) != dtype:
        weights = ops.astype(weights, dtype)
    total = ops.sum(weights, axes, dtype, keepdims=keepdims)
    _refuse_if(ops.any(ops.equal(total, 0)), f"{op}: the weights sum to zero", ZeroDivisionError)
    return ops.divide(reduce_mapped_in_order(ops.multiply, (a, weights), "sum", axes, keepdims), total), total


def average(a: Any, axis: Any, weights: Any, returned: Any, *, keepdims: Any) -> Any:
    a, keepdims = numbers("average", a), arguments.given(keepdims, False)
    axes = None if axis is None else plain_axes("average", axis, a.ndim)
    if weights is not None:
        weights = _weights_for("average", a, numbers("average", weights), axes)
    elif axes is not None and any(not length and axis not in axes for axis, length in enumerate(a.shape)):
        raise ZeroDivisionError(f"average: an array of shape {a.shape} has no slice along the axes {axes}")
    if not a.size or type(keepdims) is not bool:
        raise NoKernel("average: no kernel takes an empty array, or a keepdims that is no bool")
    if weights is None:
        mean = ops.mean(a, axes, keepdims=keepdims)
        total: Any = a.size / mean.size
        if mean.dtype == np.float16 and total > np.finfo(np.float16).max:
            raise NoKernel("average: the number of elements overflows float16")
    else:
        mean, total = _weighted_mean("average", a, weights, axes, keepdims)
    if not returned:
        return mean
    if weights is None or total.shape != mean.shape:
        spread = Output(mean.shape, mean.dtype)
        if holds_meta((mean,)):
            return mean, spread.new_meta()
        total = ops._copyto(total, out=spread.new(), casting="unsafe")
    return mean, total if total.ndim else total[()]


class Samples(NamedTuple):
    """Hold the checked arguments of cov."""

    op: str
    parts: list[Any]  # matrices with a variable in each row
    dtype: np.dtype[Any]
    ddof: int
    frequencies: Any
    reliabilities: Any


def _observation_weights(name: str, value: Any, count: int) -> Any:
    if value is None:
        return None
    weights = numbers("cov", value)
    if weights.dtype.kind == "c":
        raise NoKernel(f"cov: no kernel takes complex {name}")
    if weights.shape != (count,):
        raise RuntimeError(f"cov: {name} has shape {weights.shape}, but there are {count} observations")
    return weights


def _declare(op: str, m: Any, y: Any, rowvar: Any, dtype: Any, ddof: int = 1, weights: Any = (None, None)) -> Any:
    given = [numbers(op, each) for each in (m, *[y] * (y is not None))]
    if any(each.ndim > 2 for each in given):
        raise ValueError(f"{op}: the arrays have at most 2 dimensions, not {[each.shape for each in given]}")
    promoted = common_dtype(*[each.dtype for each in given], DOUBLE)
    dtype = promoted if dtype is None else np.dtype(dtype)
    if dtype.char not in ("FD" if promoted.kind == "c" else "fdFD") or not dtype.isnative:
        raise NoKernel(f"{op}: no kernel computes in {dtype}")
    parts = [each[(None,) * (2 - each.ndim)] for each in given]
    if not rowvar and given[0].ndim == 2 and len(parts[0]) == 1:
        raise NoKernel(f"{op}: no kernel takes one row of observations, which versions of NumPy read differently")
    parts = [part if rowvar or len(part) == 1 else part.T for part in parts]
    count, variables = parts[0].shape[1], sum(map(len, parts))
    if not parts[0].shape[0]:
        raise NoKernel(f"{op}: no kernel takes an array without variables")
    if parts[-1].shape[1] != count:
        raise ValueError(f"{op}: the arrays have {count} and {parts[-1].shape[1]} observations")
    weights = [_observation_weights(*pair, count) for pair in zip(("fweights", "aweights"), weights, strict=True)]
    if not all(part.size for part in parts):
        raise NoKernel(f"{op}: no kernel takes an empty array")
    result = dtype if all(each is None for each in weights) else common_dtype(dtype, DOUBLE)
    output = Output((variables, variables) if variables > 1 else (), result)
    return Declaration([output], (Samples(op, parts, dtype, ddof, *weights),))


def cov_meta(m: Any, y: Any, rowvar: Any, bias: Any, ddof: Any, fweights: Any, aweights: Any, dtype: Any) -> Any:
    if ddof is not None and ddof != int(ddof):
        raise ValueError(f"cov: ddof must be integer, not {ddof}")
    ddof = int(bias == 0) if ddof is None else int(ddof)
    return _declare("cov", m, y, rowvar, dtype, ddof, (fweights, aweights))._replace(pack=as_array)


def corrcoef_meta(x: Any, y: Any, rowvar: Any, dtype: Any) -> Any:
    return _declare("corrcoef", x, y, rowvar, dtype)


def _combined_weights(samples: Samples) -> Any:
    """Check the weights' values, and return their product or None."""
    combined = None
    for name, given in (("fweights", samples.frequencies), ("aweights", samples.reliabilities)):
        if given is not None:
            weights = ops.astype(given, DOUBLE, copy=False)
            if name == "fweights":
                _refuse_if(ops.any(weights != ops.rint(weights)), "cov: fweights must be integer", TypeError)
            _refuse_if(ops.any(weights < 0), f"cov: {name} cannot be negative", ValueError)
            combined = weights if combined is None else combined * weights
    return combined


def _centred(samples: Samples, weights: Any) -> Any:
    """Return all the variables less their means, in the rows of one matrix that is laid out like the first part."""
    first, dtype, start = samples.parts[0], samples.dtype, 0
    by_columns = len(first) > 1 and abs(first.strides[0]) < abs(first.strides[1])
    centred = planning.empty((sum(map(len, samples.parts)), first.shape[1]), dtype, (1, 0) if by_columns else None)
    for part in samples.parts:
        rows, start = centred[start : start + len(part)], start + len(part)
        if part.dtype != dtype:
            rows[...] = part
            part = rows
        if weights is None:
            means = ops.mean(part, 1, keepdims=True)
        else:
            means, _ = _weighted_mean(samples.op, part, weights[None], (1,), True)
        ops.subtract(part, means, out=rows)
    return centred


def _freedom(samples: Samples, weights: Any) -> Any:
    """Return the degrees of freedom, and warn if none is left."""
    warning = "Degrees of freedom <= 0 for slice"
    if weights is None:
        freedom = samples.parts[0].shape[1] - samples.ddof
        planning.call_if(freedom <= 0, arguments.warn, warning)
        return max(freedom, 0)
    freedom = total = ops.sum(weights)
    if samples.ddof:
        has_reliabilities = samples.reliabilities is not None
        freedom = total - samples.ddof * (ops.dot(weights, samples.reliabilities) / total if has_reliabilities else 1)
    planning.call_if(freedom <= 0, arguments.warn, warning)
    return ops.maximum(freedom, 0.0)


def cov(out: Any, samples: Samples) -> None:
    weights = _combined_weights(samples)
    centred, freedom = _centred(samples, weights), _freedom(samples, weights)
    matrix = out if out.ndim else out[None, None]
    multiply(samples.op, matrix, centred, adjoint(centred if weights is None else centred * weights))
    ops.multiply(out, 1 / freedom if weights is None and freedom else ops.divide(1.0, freedom), out=out)


def corrcoef(out: Any, samples: Samples) -> None:
    cov(out, samples)
    if not out.ndim:
        ops.divide(out, out, out=out)
        return
    deviations = ops.sqrt(out.diagonal().real)
    ops.divide(out, deviations[:, None], out=out)
    ops.divide(out, deviations, out=out)
    for part in (out.real, out.imag) if out.dtype.kind == "c" else (out,):
        ops.clip(part, -1, 1, out=part)
