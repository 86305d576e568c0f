"""Compute means, variances and standard deviations.

The usual calls take one pass. With `where=`, `mean=`, complex elements or no elements, a sum is divided by a count.
"""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel, given
from engine._core.registry import ops
from engine._dispatch.structured import Declaration
from engine._ops.reductions.elements import Elements, out_dtype, requested_dtype
from engine._ops.reductions.folds import add_up
from engine._ops.reductions.plans import FLOAT64, floating, is_inexact, plan_for, real_dtype, wide_dtype


def _result_dtype(elements: Elements, dtype: Any, out: Any) -> np.dtype[Any]:
    target = out_dtype(elements.name, out)
    result = floating(elements.dtype) if dtype is None else requested_dtype(elements.name, dtype, elements.dtype)
    if elements.skip_nan and not (is_inexact(result) and (target is None or is_inexact(target))):
        raise TypeError(f"{elements.name}: if the array is inexact, then dtype and out must be inexact")
    return result if dtype is not None or target is None else np.promote_types(result, target)


def _divide(out: Any, elements: Elements, total: Any, divisor: Any) -> None:
    """Divide quietly for the nan-forms, which have warned of too few elements already."""
    with planning.ignoring(*("invalid", "divide") * elements.skip_nan):
        ops.divide(total, divisor, out=out, casting="unsafe")


def _divided_sum(out: Any, elements: Elements, counts: Any) -> Any:
    total = elements.scratch(wide_dtype(out.dtype) if is_inexact(out.dtype) else out.dtype)
    if not elements.length:
        total[...] = 0
    status = add_up(total, elements)
    if out.dtype.kind == "c":  # a complex division would raise a flag for an infinity that is about to be replaced
        _divide(out.imag, elements, total.imag, counts)
    _divide(out.real, elements, total.real, counts)
    return status


def _in_one_pass(out: Any, elements: Elements, ddof: float | None = None) -> Any:
    """Find a spread, or without `ddof` a mean, whose elements are cast to the result's dtype."""
    plan = plan_for(elements.reducer, elements.dtype, out.dtype if ddof is None else None)
    return elements.reduce(plan, out, np.nan, ddof or 0)


def mean_meta(op: str, a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, where: Any) -> Declaration:
    elements = Elements.of(op, a, axis, keepdims, where)
    return Declaration([elements.output(_result_dtype(elements, dtype, out))], (elements,), "unsafe")


def mean(out: Any, elements: Elements) -> None:
    warning, is_complex = "Mean of empty slice", "c" in (elements.dtype.kind, out.dtype.kind)
    if elements.length and is_inexact(out.dtype) and (not is_complex if elements.skip_nan else elements.mask is None):
        return elements.keep_in_range(_in_one_pass, out, warning=warning)
    counts = elements.counts()
    planning.call_if(ops.logical_not(ops.all(counts)), arguments.warn, warning)
    elements.keep_in_range(_divided_sum, out, counts)


def spread_meta(op: str, a: Any, axis: Any, dtype: Any, out: Any, ddof: Any, *options: Any) -> Declaration:
    keepdims, where, centre, correction = options
    elements = Elements.of(op, a, axis, keepdims, where)
    if given(correction) is not None:
        if np.ndim(ddof) or ddof != 0:
            raise ValueError(f"{op}: ddof and correction can't be provided simultaneously")
        ddof = correction
    result = _result_dtype(elements, None if elements.dtype.kind == "c" else dtype, out)
    if dtype is None:
        result = real_dtype(result)
    elif elements.dtype.kind == "c":
        result = requested_dtype(op, dtype, FLOAT64)
    if not is_inexact(result) or np.ndim(ddof):
        raise NoKernel(f"{op}: no kernel takes an integer dtype, or an array as ddof")
    if (centre := given(centre)) is not None:
        centre = arguments.array(op, centre)
        arguments.check_broadcast(op, "mean", centre.shape, elements.array.shape)
    operands = elements._replace(centre=centre), arguments.real(op, "ddof", ddof)
    return Declaration([elements.output(result)], operands, "unsafe")


def _spread_around_centre(out: Any, elements: Elements, freedom: Any, degree: int) -> Any:
    squares = elements.scratch(FLOAT64)
    if not elements.length:
        squares[...] = 0
    inputs = elements.array, elements.centre, elements.selected, elements.skip_nan
    status = elements.apply(plan_for("sum", FLOAT64), [squares], ops._squared_distance, *inputs)
    _divide(squares, elements, squares, freedom)
    ops.copyto(out, squares if degree == 2 else ops.sqrt(squares, out=squares))
    return status


def _spread_in_two_passes(out: Any, elements: Elements, counts: Any, freedom: Any, degree: int) -> Any:
    """Fill `out`, and return the mean."""
    wide = wide_dtype(elements.dtype, getattr(centre := elements.centre, "dtype", FLOAT64))
    if centre is None:
        kept = elements._replace(keepdims=True)
        centre = kept.scratch(wide)
        kept.keep_in_range(_divided_sum, centre, counts.reshape(centre.shape) if counts.ndim else counts)
    elements = elements._replace(centre=ops.astype(centre, wide, copy=False))
    elements.keep_in_range(_spread_around_centre, out, freedom, degree, degree=degree)
    return centre


def _spread_again(out: Any, where: Any, elements: Elements, centre: Any, *rest: Any) -> None:
    """Start again from the distances to the rounded mean, where the spread is so small that the rounding shows."""
    with np.errstate(all="ignore"):
        _spread_in_two_passes(again := np.empty_like(out), elements._replace(array=elements.array - centre), *rest)
    np.copyto(out, again, where=where)


def _spread(out: Any, elements: Elements, ddof: float, degree: int) -> None:
    warning, centre = "Degrees of freedom <= 0 for slice" + "." * elements.skip_nan, elements.centre
    one_pass = elements.skip_nan or (elements.mask is None and elements.length > ddof)
    if one_pass and elements.length and centre is None and elements.dtype.kind != "c":
        return elements.keep_in_range(_in_one_pass, out, ddof, degree=degree, warning=warning)
    counts = elements.counts()
    freedom = ops.maximum(ops.subtract(counts, ddof), 0)
    planning.call_if(ops.logical_not(ops.all(freedom)), arguments.warn, warning)
    freedom = ops.where(freedom == 0, np.nan, freedom) if elements.skip_nan else freedom
    found = _spread_in_two_passes(out, elements, counts, freedom, degree)
    if centre is None and real_dtype(elements.dtype).itemsize == 8:  # narrower elements leave the mean spare digits
        with planning.ignoring("all"):
            limit = ops.absolute(found).reshape(out.shape) * 2.0**-24
            is_small = ops.logical_and(out, out <= (limit * limit if degree == 2 else limit))
        planning.call_if(ops.any(is_small), _spread_again, out, is_small, elements, found, counts, freedom, degree)


variance = functools.partial(_spread, degree=2)
deviation = functools.partial(_spread, degree=1)
