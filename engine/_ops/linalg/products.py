"""Declare and compute matmul, and ATen's products of matrices and vectors."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.arguments import NoKernel
from engine._dispatch.structured import Declaration, Output
from engine._ops.linalg.multiplying import multiply
from engine._ops.linalg.operands import batch_order, common_dtype, of_rank, pair

# The dimensions of each op's two factors.
_RANKS = {"mm": (2, 2), "mv": (2, 1), "bmm": (3, 3), "dot": (1, 1)}
_RANKS |= {"addmm": (2, 2), "addmv": (2, 1), "addbmm": (3, 3), "baddbmm": (3, 3), "addr": (1, 1)}
_GUFUNC_DEFAULTS = (None, None, False, "same_kind", "K", None, True, None, None)


def _matmul_shape(op: str, first: tuple[int, ...], second: tuple[int, ...]) -> tuple[int, ...]:
    if not first or not second:
        raise ValueError(f"{op}: operands need at least one dimension, but have shapes {first} and {second}")
    if first[-1] != second[-2 if len(second) > 1 else 0]:
        raise ValueError(f"{op}: shapes {first} and {second} are not aligned: the inner dimensions differ")
    batch = arguments.broadcast_shapes(op, first[:-2], second[:-2])
    return batch + first[-2:-1] + (second[-1:] if len(second) > 1 else ())


def matmul_meta(op: str, a: Any, b: Any) -> Declaration:
    a, b = pair(op, a, b)
    shape, order = _matmul_shape(op, a.shape, b.shape), None
    if max(a.ndim, b.ndim) > 3:
        order = batch_order(a[None] if a.ndim == 1 else a, b[None] if b.ndim == 1 else b, 2)[: len(shape)]
    return Declaration([Output(shape, common_dtype(a.dtype, b.dtype), order=order)], (op, a, b))


def refuse_gufunc_keywords(op: str, out: Any, keywords: tuple[Any, ...]) -> None:
    pairs = zip(keywords, _GUFUNC_DEFAULTS, strict=False)
    if out is ... or any([type(given) is not type(default) or given != default for given, default in pairs]):
        raise NoKernel(f"{op}: only NumPy's gufunc takes this keyword")


def gufunc_meta(x1: Any, x2: Any, out: Any, *keywords: Any) -> Declaration:
    """Declare matmul with the parameters of NumPy's, which gets the calls that set any of its keywords."""
    refuse_gufunc_keywords("matmul", out, keywords)
    declared = matmul_meta("matmul", x1, x2)
    if isinstance(out, np.ndarray) and out.shape != declared.outputs[0].shape:
        raise NoKernel(f"matmul: out has shape {out.shape}, which only NumPy's gufunc might broadcast the result to")
    return declared


def _factors(op: str, a: Any, b: Any) -> tuple[Any, Any]:
    first_rank, second_rank = _RANKS[op]
    a, b = of_rank(op, "the first factor", a, first_rank), of_rank(op, "the second factor", b, second_rank)
    if a.shape[:-2] != b.shape[:-2]:
        raise ValueError(f"{op}: the batches of shapes {a.shape} and {b.shape} differ in length")
    return a, b


def fixed_rank_meta(op: str, a: Any, b: Any, deterministic: Any = False) -> Declaration:
    return matmul_meta(op, *_factors(op, a, b))


def scalar(op: str, name: str, value: Any) -> Any:
    """Return `value` as a Python number, which is weak in promotion."""
    if isinstance(value, np.ndarray | np.generic) and not value.ndim:
        value = value.item()
    if isinstance(value, int | complex):
        return value
    return arguments.real(op, name, value)


def scaled_dtype(op: str, arrays: list[Any], beta: Any, alpha: Any) -> Any:
    """Return the dtype of `beta * x + alpha * y`, but the integers 0 and 1 leave bools as they are."""
    given = [x for x in (beta, alpha) if not (isinstance(x, int) and x in (0, 1))]
    kinds: list[Any] = [next(kind for kind in (int, float, complex) if isinstance(x, kind)) for x in given]
    dtype = common_dtype(*(array.dtype for array in arrays), *kinds)
    if dtype.kind in "iu" and not all(np.iinfo(dtype).min <= x <= np.iinfo(dtype).max for x in (beta, alpha)):
        raise OverflowError(f"{op}: beta={beta} or alpha={alpha} is out of bounds for {dtype}")
    return dtype


def product_sum_meta(op: str, addend: Any, a: Any, b: Any, beta: Any, alpha: Any) -> Declaration:
    a, b = _factors(op, a, b)
    if op == "addr":
        a, b = a[:, None], b[None]
    shape = _matmul_shape(op, a.shape, b.shape)[op == "addbmm" :]
    addend, beta, alpha = arguments.array(op, addend), scalar(op, "beta", beta), scalar(op, "alpha", alpha)
    arguments.check_broadcast(op, "input", addend.shape, shape)
    addend = addend[(None,) * (len(shape) - addend.ndim) + (...,)]
    return Declaration([Output(shape, scaled_dtype(op, [addend, a, b], beta, alpha))], (op, a, b, addend, alpha, beta))


def product(out: Any, op: str, a: Any, b: Any, addend: Any = None, alpha: Any = 1, beta: Any = 0) -> None:
    if b.ndim == 1:
        out, b, addend = out[..., None], b[:, None], None if addend is None else addend[:, None]
    if a.ndim == 1:
        out, a = out[..., None, :], a[None]
    if op == "addbmm":  # the sum over the batch is one product with a longer inner dimension
        depth = a.shape[0] * a.shape[2]
        a, b = a.swapaxes(0, 1).reshape(len(out), depth), b.reshape(depth, out.shape[1])
    multiply(op, out, a, b, addend, alpha, beta)
