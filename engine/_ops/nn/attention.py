"""Check the arguments of scaled dot-product attention, and choose its kernel."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, planning, promotion
from engine._dispatch import launch
from engine._dispatch.structured import Declaration, Output
from engine._generated.nn_parameters import WIDEST
from engine._generated.transformer_parameters import KEY_TILE, QUERY_BLOCK, ROW_BLOCK, Attention
from engine._ops.nn import checks, dropout
from engine._ops.nn.checks import DType

MIN_BUSY_LANES = 0.7  # the share of a tile's lanes that queries must fill; see nn.Attention in the benchmarks
_PRODUCTS_PER_ELEMENT = 8  # multiply-adds of a tile that take as long as one element of `checks.GRAIN`


def _group(op: str, name: str, query: Any, shared: Any) -> int:
    """Return how many heads of the query share each head of the key or the value."""
    if min(query.ndim, shared.ndim) < 3:
        raise ValueError(f"{op}: enable_gqa needs an axis of heads, but query is {query.shape}, {name} {shared.shape}")
    heads, fewer = query.shape[-3], shared.shape[-3]
    if heads != fewer and (not 0 < fewer < heads or heads % fewer):
        raise ValueError(f"{op}: the {fewer} heads of {name} must divide the {heads} heads of query")
    return heads // fewer if fewer else 1


def _mask(op: str, attn_mask: Any, shape: tuple[int, ...]) -> Any:
    mask = checks.optional_array(op, "attn_mask", attn_mask, None)
    if mask is not None:
        if mask.dtype != bool and promotion.category(mask.dtype) != promotion.FLOAT:
            raise TypeError(f"{op}: attn_mask must hold bools or floats, not {mask.dtype}")
        arguments.check_broadcast(op, "attn_mask", mask.shape, shape)
    return mask


def meta(op: str, query: Any, key: Any, value: Any, attn_mask: Any, dropout_p: Any, *rest: Any) -> Declaration:
    is_causal, scale, enable_gqa, rng = rest
    q, k, v = (checks.real_array(op, *each) for each in (("query", query), ("key", key), ("value", value)))
    if min(q.ndim, k.ndim, v.ndim) < 2 or q.shape[-1] != k.shape[-1] or k.shape[-2] != v.shape[-2]:
        raise ValueError(
            f"{op}: query, key and value must be (..., L, E), (..., S, E) and (..., S, Ev), "
            f"but are {q.shape}, {k.shape} and {v.shape}"
        )
    groups = (_group(op, "key", q, k), _group(op, "value", q, v)) if enable_gqa else (1, 1)
    batch = arguments.broadcast_shapes(
        op, q.shape[:-2], *((*x.shape[:-3], 1) if enable_gqa else x.shape[:-2] for x in (k, v))
    )
    mask = _mask(op, attn_mask, (*batch, q.shape[-2], k.shape[-2]))
    scale = 1 / math.sqrt(q.shape[-1] or 1) if scale is None else arguments.real(op, "scale", scale)
    given = Attention(bool(is_causal), *groups, scale, *dropout.rate_and_boost(op, "dropout_p", dropout_p))
    out = Output((*batch, q.shape[-2], v.shape[-1]), checks.float_dtype(q, k, v), contiguous=True)
    return Declaration([out], (op, q, k, v, mask, given, rng))


def _matrices(x: np.ndarray, dtype: DType, batch: tuple[int, ...], group: int) -> np.ndarray:
    """Return `x` with contiguous rows of `dtype`, and a matrix per group of heads. A slice of a cache is not copied."""
    if x.dtype != dtype or x.strides[-1] != x.itemsize:
        x = arguments.contiguous(x, dtype)
    return np.broadcast_to(x, (*batch[:-1], *[heads // group for heads in batch[-1:]], *x.shape[-2:]))


@checks.quietly
def impl(out: np.ndarray, op: str, q: Any, k: Any, v: Any, mask: Any, given: Attention, rng: Any) -> None:
    if not (out.size and k.shape[-2]):
        out[...] = 0
        return
    dtype, batch, queries, keys = checks.compute_dtype(out.dtype), out.shape[:-2], out.shape[-2], k.shape[-2]
    if not q.shape[-1]:  # every score is an empty sum
        q, k = (np.broadcast_to(planning.constant(np.zeros(1, dtype)), (*x.shape[:-1], 1)) for x in (q, k))
    heads, widths, pairs = math.prod(batch), q.shape[-1] + v.shape[-1], (*batch, queries, keys)
    result = checks.contiguous_result(out, dtype)
    arrays = (
        result,
        *(_matrices(x, dtype, batch, group) for x, group in ((q, 1), (k, given.key_group), (v, given.value_group))),
        None if mask is None else np.broadcast_to(mask, pairs),
        checks.generator_samples((4,), checks.FLOAT64, rng) if given.dropout else None,
    )
    lanes = launch.kernel("attention", "vector_bytes") // dtype.itemsize
    if queries < MIN_BUSY_LANES * lanes * checks.ceiling(queries, lanes):
        rows, items = min(queries, ROW_BLOCK), heads * checks.ceiling(queries, ROW_BLOCK)
        scratch = (rows + 1) * ((keys + KEY_TILE) * dtype.itemsize + 3 * WIDEST)
        cost = checks.ceiling(rows, _PRODUCTS_PER_ELEMENT) * keys * widths
        checks.run(op, "attention.by_rows", items, cost, arrays, given, scratch)
    else:
        cost = min(queries, QUERY_BLOCK) * keys * widths // _PRODUCTS_PER_ELEMENT
        scratch = (2 + widths + 3 * KEY_TILE) * QUERY_BLOCK * dtype.itemsize
        checks.run(op, "attention.by_tiles", heads * checks.ceiling(queries, QUERY_BLOCK), cost, arrays, given, scratch)
    if result is not out:
        out[...] = result
