"""matmul, dot, and ATen's products of matrices and vectors."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.arguments import NoKernel
from engine._dispatch.structured import Declaration, Output
from engine._ops.linalg import operands
from engine._ops.linalg.multiplying import multiply
from engine._ops.linalg.operands import common_dtype, of_rank


@functools.lru_cache(1024)
def _matmul_shape(op: str, first: tuple[int, ...], second: tuple[int, ...]) -> tuple[int, ...]:
    if not first or not second:
        raise ValueError(f"{op}: operands need at least one dimension, but have shapes {first} and {second}")
    if first[-1] != second[-2 if len(second) > 1 else 0]:
        raise ValueError(f"{op}: shapes {first} and {second} are not aligned: the inner dimensions differ")
    return operands.broadcast(op, first[:-2], second[:-2]) + first[-2:-1] + (second[-1:] if len(second) > 1 else ())


def _declare(op: str, a: Any, b: Any) -> Declaration:
    return Declaration([Output(_matmul_shape(op, a.shape, b.shape), common_dtype(a.dtype, b.dtype))], (op, a, b))


def matmul_meta(x1: Any, x2: Any) -> Declaration:
    return _declare("matmul", arguments.array("matmul", x1), arguments.array("matmul", x2))


def gufunc_meta(
    x1: Any,
    x2: Any,
    out: Any,
    axes: Any = None,
    axis: Any = None,
    keepdims: Any = False,
    casting: Any = "same_kind",
    order: Any = "K",
    dtype: Any = None,
    subok: Any = True,
    signature: Any = None,
) -> Declaration:
    """matmul with the parameters of NumPy's."""
    if not (axes is axis is dtype is signature is None and keepdims is False and subok is True) or out is ...:
        raise NoKernel("matmul: only NumPy's gufunc takes this keyword")
    if casting != "same_kind" or order != "K":
        raise NoKernel("matmul: only NumPy's gufunc takes casting and order")
    declared = matmul_meta(x1, x2)
    if isinstance(out, np.ndarray) and out.shape != declared.outputs[0].shape:
        raise NoKernel(f"matmul: out has shape {out.shape}, which only NumPy's gufunc might broadcast the result to")
    return declared


def product(out: np.ndarray, op: str, a: np.ndarray, b: np.ndarray) -> None:
    if b.ndim == 1:
        out, b = out[..., None], b[:, None]
    if a.ndim == 1:
        out, a = out[..., None, :], a[None]
    multiply(op, out, a, b)


def _factors(op: str, a: Any, b: Any, first_rank: int, second_rank: int) -> tuple[Any, Any]:
    a, b = of_rank(op, "the first factor", a, first_rank), of_rank(op, "the second factor", b, second_rank)
    if a.shape[:-2] != b.shape[:-2]:
        raise ValueError(f"{op}: the batches of shapes {a.shape} and {b.shape} differ in length")
    return a, b


def mm_meta(a: Any, b: Any) -> Declaration:
    return _declare("mm", *_factors("mm", a, b, 2, 2))


def mv_meta(a: Any, b: Any) -> Declaration:
    return _declare("mv", *_factors("mv", a, b, 2, 1))


def bmm_meta(a: Any, b: Any, deterministic: Any = False) -> Declaration:
    return _declare("bmm", *_factors("bmm", a, b, 3, 3))


def aten_dot_meta(a: Any, b: Any) -> Declaration:
    return _declare("dot", *_factors("dot", a, b, 1, 1))


def scalar(op: str, name: str, value: Any) -> Any:
    """As a Python number, which is weak in promotion."""
    if isinstance(value, np.ndarray | np.generic) and not value.ndim:
        value = value.item()
    if isinstance(value, int | complex):
        return value
    return arguments.real(op, name, value)


def scaled_dtype(op: str, arrays: list[Any], beta: Any, alpha: Any) -> Any:
    """That of `beta * x + alpha * y`, but the integers 0 and 1 leave bools as they are."""
    given = [x for x in (beta, alpha) if not (isinstance(x, int) and x in (0, 1))]
    kinds: list[Any] = [next(kind for kind in (int, float, complex) if isinstance(x, kind)) for x in given]
    dtype = common_dtype(*(array.dtype for array in arrays), *kinds)
    if dtype.kind in "iu" and not all(np.iinfo(dtype).min <= x <= np.iinfo(dtype).max for x in (beta, alpha)):
        raise OverflowError(f"{op}: beta={beta} or alpha={alpha} is out of bounds for {dtype}")
    return dtype


def _declare_sum(op: str, shape: tuple[int, ...], addend: Any, a: Any, b: Any, beta: Any, alpha: Any) -> Declaration:
    addend, beta, alpha = arguments.array(op, addend), scalar(op, "beta", beta), scalar(op, "alpha", alpha)
    if addend.ndim > len(shape) or any(x not in (1, y) for x, y in zip(addend.shape[::-1], shape[::-1], strict=False)):
        raise ValueError(f"{op}: an input of shape {addend.shape} cannot be broadcast to the product's shape {shape}")
    addend = addend[(None,) * (len(shape) - addend.ndim) + (...,)]
    return Declaration([Output(shape, scaled_dtype(op, [addend, a, b], beta, alpha))], (op, a, b, addend, alpha, beta))


def _declare_product_sum(op: str, addend: Any, factors: tuple[Any, Any], beta: Any, alpha: Any) -> Declaration:
    shape = _matmul_shape(op, factors[0].shape, factors[1].shape)
    return _declare_sum(op, shape[1:] if op == "addbmm" else shape, addend, *factors, beta, alpha)


def addmm_meta(addend: Any, a: Any, b: Any, beta: Any, alpha: Any) -> Declaration:
    return _declare_product_sum("addmm", addend, _factors("addmm", a, b, 2, 2), beta, alpha)


def addmv_meta(addend: Any, a: Any, b: Any, beta: Any, alpha: Any) -> Declaration:
    return _declare_product_sum("addmv", addend, _factors("addmv", a, b, 2, 1), beta, alpha)


def baddbmm_meta(addend: Any, a: Any, b: Any, beta: Any, alpha: Any) -> Declaration:
    return _declare_product_sum("baddbmm", addend, _factors("baddbmm", a, b, 3, 3), beta, alpha)


def addbmm_meta(addend: Any, a: Any, b: Any, beta: Any, alpha: Any) -> Declaration:
    return _declare_product_sum("addbmm", addend, _factors("addbmm", a, b, 3, 3), beta, alpha)


def addr_meta(addend: Any, x: Any, y: Any, beta: Any, alpha: Any) -> Declaration:
    x, y = _factors("addr", x, y, 1, 1)
    return _declare_product_sum("addr", addend, (x[:, None], y[None]), beta, alpha)


def product_sum(out: Any, op: str, a: Any, b: Any, addend: Any, alpha: Any, beta: Any) -> None:
    if b.ndim == 1:
        out, b, addend = out[:, None], b[:, None], addend[:, None]
    elif a.ndim > out.ndim:  # the sum over the batch is one product with a longer inner dimension
        depth = a.shape[0] * a.shape[2]
        a, b = operands.reshaped(a.swapaxes(0, 1), (len(out), depth)), operands.reshaped(b, (depth, out.shape[1]))
    multiply(op, out, a, b, addend, alpha, beta)
