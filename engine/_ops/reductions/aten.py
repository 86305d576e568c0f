"""ATen's overloads of the reductions and scans. In a list of dimensions, none means all."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.arguments import aten_dims
from engine._core.registry import lookup, ops


def sum(self: Any, dim: Any = None, keepdim: bool = False, *, dtype: Any = None, out: Any = None) -> Any:
    return ops.sum(self, aten_dims(dim), dtype, out, keepdim)


def nansum(self: Any, dim: Any = None, keepdim: bool = False, *, dtype: Any = None, out: Any = None) -> Any:
    return ops.nansum(self, aten_dims(dim), dtype, out, keepdim)


def prod(self: Any, dim: Any = None, keepdim: bool = False, *, dtype: Any = None, out: Any = None) -> Any:
    return ops.prod(self, dim, dtype, out, keepdim)


def mean(self: Any, dim: Any = None, keepdim: bool = False, *, dtype: Any = None, out: Any = None) -> Any:
    return ops.mean(self, aten_dims(dim), dtype, out, keepdim)


def _spread(op: Any, x: Any, dim: Any, unbiased: Any, keepdim: bool, correction: Any, out: Any) -> Any:
    if isinstance(dim, bool | np.bool_) and unbiased is None:
        dim, unbiased = None, dim
    ddof = arguments.either(op.__name__, 1, unbiased=unbiased, correction=correction)
    return op(x, aten_dims(dim), None, out, ddof, keepdim)


def var(
    self: Any, dim: Any = None, unbiased: Any = None, keepdim: bool = False, *, correction: Any = None, out: Any = None
) -> Any:
    return _spread(ops.var, self, dim, unbiased, keepdim, correction, out)


def std(
    self: Any, dim: Any = None, unbiased: Any = None, keepdim: bool = False, *, correction: Any = None, out: Any = None
) -> Any:
    return _spread(ops.std, self, dim, unbiased, keepdim, correction, out)


def amax(self: Any, dim: Any = (), keepdim: bool = False, *, out: Any = None) -> Any:
    return ops.max(self, aten_dims(dim), out, keepdim)


def amin(self: Any, dim: Any = (), keepdim: bool = False, *, out: Any = None) -> Any:
    return ops.min(self, aten_dims(dim), out, keepdim)


def _extreme(name: str, x: Any, other: Any, keepdim: bool, dim: Any, out: Any) -> Any:
    """The second argument is a dimension if it is a Python int, and else a second array."""
    other = arguments.either(name, None, other=other, dim=dim)
    if other is None:
        return getattr(ops, name)(x, out=out, keepdims=keepdim)
    if dim is not None or type(other) is int:
        return getattr(ops, f"_{name}")(x, other, keepdim, out=out)
    if keepdim:
        raise TypeError(f"{name}: keepdim needs a dimension, not a second array")
    return getattr(ops, f"{name}imum")(x, other, out=out)


def max(self: Any, other: Any = None, keepdim: bool = False, *, dim: Any = None, out: Any = None) -> Any:
    return _extreme("max", self, other, keepdim, dim, out)


def min(self: Any, other: Any = None, keepdim: bool = False, *, dim: Any = None, out: Any = None) -> Any:
    return _extreme("min", self, other, keepdim, dim, out)


def argmax(self: Any, dim: Any = None, keepdim: bool = False, *, out: Any = None) -> Any:
    return ops.argmax(self, dim, out, keepdims=keepdim)


def argmin(self: Any, dim: Any = None, keepdim: bool = False, *, out: Any = None) -> Any:
    return ops.argmin(self, dim, out, keepdims=keepdim)


def all(self: Any, dim: Any = None, keepdim: bool = False, *, out: Any = None) -> Any:
    return ops.all(self, tuple(dim) if isinstance(dim, list) else dim, out, keepdim)


def any(self: Any, dim: Any = None, keepdim: bool = False, *, out: Any = None) -> Any:
    return ops.any(self, tuple(dim) if isinstance(dim, list) else dim, out, keepdim)


def cumsum(self: Any, dim: Any, *, dtype: Any = None, out: Any = None) -> Any:
    return ops.cumsum(self, dim, dtype, out)


def cumprod(self: Any, dim: Any, *, dtype: Any = None, out: Any = None) -> Any:
    return ops.cumprod(self, dim, dtype, out)


def diff(self: Any, n: int = 1, dim: Any = -1, prepend: Any = None, append: Any = None, *, out: Any = None) -> Any:
    edges = {name: edge for name, edge in (("prepend", prepend), ("append", append), ("out", out)) if edge is not None}
    return ops.diff(self, n, dim, **edges)


def norm(self: Any, p: Any = 2, dim: Any = None, keepdim: bool = False, *, dtype: Any = None, out: Any = None) -> Any:
    return lookup("aten.linalg_vector_norm")(self, p, dim, keepdim, dtype=dtype, out=out)


def frobenius_norm(self: Any, dim: Any, keepdim: bool = False, *, out: Any = None) -> Any:
    if isinstance(dim, list | tuple) and len(dim) > 2:
        raise ValueError(f"frobenius_norm: it takes at most 2 dimensions, not {len(dim)}")
    return norm(self, 2, dim, keepdim, out=out)


def _with_out(name: str, x: Any, out: Any, **keywords: Any) -> Any:
    """SciPy's function, which takes complex numbers, has no `out`."""
    return lookup(name)(x, **keywords, **({} if out is None else {"out": out}))


def logsumexp(
    self: Any, dim: Any = None, keepdim: Any = None, *, axis: Any = None, keepdims: Any = None, out: Any = None
) -> Any:
    axis = aten_dims(arguments.either("logsumexp", None, dim=dim, axis=axis))
    keepdims = arguments.either("logsumexp", False, keepdim=keepdim, keepdims=keepdims)
    return _with_out("special.logsumexp", self, out, axis=axis, keepdims=keepdims)


def softmax(self: Any, dim: Any = None, *, axis: Any = None, out: Any = None) -> Any:
    return _with_out("special.softmax", self, out, axis=arguments.either("softmax", None, dim=dim, axis=axis))


def log_softmax(self: Any, dim: Any = None, *, axis: Any = None, out: Any = None) -> Any:
    return _with_out("special.log_softmax", self, out, axis=arguments.either("log_softmax", None, dim=dim, axis=axis))
