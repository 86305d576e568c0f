"""Define ATen's overloads of the reductions and scans, by way of NumPy's."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.arguments import aten_dims
from engine._core.registry import lookup, ops


def over_dims(op: str, self: Any, dim: Any, keepdim: bool, **options: Any) -> Any:
    """Reduce along `dim`. An empty list means all dimensions, but none for `prod`, `all` and `any`."""
    axis = () if op in ("prod", "all", "any") and not np.size(dim) else aten_dims(dim)
    with arguments.errors_named(op):
        return lookup(op)(self, axis, keepdims=keepdim, **options)


def spread(op: str, self: Any, dim: Any, unbiased: Any, keepdim: bool, *, correction: Any, out: Any) -> Any:
    if isinstance(dim, bool | np.bool_) and unbiased is None:
        dim, unbiased = None, dim
    ddof = arguments.either(op, 1, unbiased=unbiased, correction=correction)
    return lookup(op)(self, aten_dims(dim), None, out, ddof, keepdim)


def extreme(op: str, self: Any, other: Any, keepdim: bool, *, dim: Any, out: Any) -> Any:
    """Take the second argument as a dimension if it is a Python int, and else as a second array."""
    other = arguments.either(op, None, other=other, dim=dim)
    if other is None:
        return lookup(op)(self, out=out, keepdims=keepdim)
    if dim is not None or type(other) is int:
        return lookup(f"_{op}")(self, other, keepdim, out=out)
    if keepdim:
        raise TypeError(f"{op}: keepdim needs a dimension, not a second array")
    return lookup(f"{op}imum")(self, other, out=out)


def running_total(op: str, self: Any, dim: Any, *, dtype: Any, out: Any) -> Any:
    """Keep the shape of a scalar, whose running total is its total. NumPy's scans would give it an axis."""
    with arguments.errors_named(op):
        return lookup(op if np.ndim(self) else op.removeprefix("cum"))(self, dim, dtype, out)


def _given(**keywords: Any) -> dict[str, Any]:
    """Drop the keywords that are None, which the fallback's function may lack."""
    return {name: value for name, value in keywords.items() if value is not None}


def diff(self: Any, n: int, dim: Any, prepend: Any, append: Any, *, out: Any) -> Any:
    return ops.diff(self, n, dim, **_given(prepend=prepend, append=append, out=out))


def norm(self: Any, p: Any, dim: Any, keepdim: bool, **options: Any) -> Any:
    return lookup("aten.linalg_vector_norm")(self, p, dim, keepdim, **options)


def frobenius_norm(self: Any, dim: Any, keepdim: bool, *, out: Any) -> Any:
    if isinstance(dim, list | tuple) and len(dim) > 2:
        raise ValueError(f"frobenius_norm: it takes at most 2 dimensions, not {len(dim)}")
    with arguments.errors_named("frobenius_norm"):
        return norm(self, 2, dim, keepdim, out=out)


def logsumexp(op: str, self: Any, dim: Any, keepdim: Any, *, axis: Any, keepdims: Any, out: Any) -> Any:
    axis = aten_dims(arguments.either(op, None, dim=dim, axis=axis))
    keepdims = arguments.either(op, False, keepdim=keepdim, keepdims=keepdims)
    # SciPy's function takes a scalar for an array of one element, whose axis it would keep.
    keepdims = keepdims and getattr(self, "ndim", not np.isscalar(self)) > 0
    return lookup("special.logsumexp")(self, axis=axis, keepdims=keepdims, **_given(out=out))


def softmax(op: str, self: Any, dim: Any, *, axis: Any, dtype: Any, out: Any) -> Any:
    self = self if dtype is None else ops.astype(self, dtype, copy=False)
    return lookup(f"special.{op}")(self, axis=arguments.either(op, None, dim=dim, axis=axis), **_given(out=out))
