"""Bags of embeddings, and their gradients."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, dtypes
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.nn import checks, unpooling
from engine._ops.nn.checks import INT64

_MODES = ("sum", "mean", "max")
_ENTRY_COST = 32  # of fetching a row from anywhere in the table, in elements


def _reduce_bags(
    op: str,
    outs: tuple[Any, ...],
    table: np.ndarray,
    indices: np.ndarray,
    starts: np.ndarray,
    weights: Any,
    mode: str,
    skipped: int,
) -> None:
    """`outs` holds the dense result, and the bags' sizes and the rows of their maxima or None."""
    bags, width = outs[0].shape
    if not bags:
        return
    if mode == "max":
        wide = len(table) > checks.EXACT_IN_FLOAT32
    else:
        wide = len(indices) > checks.LONG_SUM and ops.max(ops.subtract(starts[1:], starts[:-1])) > checks.LONG_SUM
    dtype = checks.compute_dtype(outs[0].dtype, wide)
    checks.run(
        op,
        "indexed.bags",
        bags,
        (len(indices) // bags + 1) * (width + _ENTRY_COST),
        (*outs, table, checks.dense(indices, INT64), starts, checks.dense(weights, dtype)),
        (_MODES.index(mode), skipped, dtypes.code(dtype)),
        scratch=3 * width * dtype.itemsize + 4 * checks.WIDEST,
    )


def _matrix(op: str, name: str, value: Any) -> Any:
    array = checks.real_array(op, name, value)
    if array.ndim != 2:
        raise ValueError(f"{op}: {name} must have 2 dimensions, but has shape {array.shape}")
    return array


def _sample_weights(op: str, value: Any, indices: Any, mode: str) -> Any:
    if value is not None and mode != "sum":
        raise ValueError(f"{op}: per_sample_weights needs mode 'sum', not {mode!r}")
    return checks.optional_array(op, "per_sample_weights", value, indices.shape)


def _padding_index(op: str, value: Any) -> int:
    """ATen's: a negative one is none."""
    return max(min(arguments.integer(op, "padding_idx", value), 2**62), -1)


def _declare(
    op: str,
    weight: Any,
    input: Any,
    offsets: Any,
    mode: str,
    weights: Any,
    has_end: bool,
    skipped: int,
    renorm: Any = None,
) -> Declaration:
    table, indices = _matrix(op, "weight", weight), checks.index_array(op, "indices", input)
    offsets = None if offsets is None else checks.index_array(op, "offsets", offsets)
    if indices.ndim not in (1, 2) or (indices.ndim == 1 if offsets is None else offsets.ndim != 1):
        raise ValueError(
            f"{op}: give 1-D indices and 1-D offsets, or 2-D indices alone; indices has shape {indices.shape}"
        )
    bags = len(indices) if offsets is None else len(offsets) - has_end
    if bags < 0:
        raise ValueError(f"{op}: with include_last_offset, offsets must not be empty")
    weights = _sample_weights(op, weights, indices, mode)
    shapes = [(indices.size,), (bags,), (bags, table.shape[1]) if mode == "max" else (bags,)]
    outputs = [Output((bags, table.shape[1]), checks.float_dtype(table, weights), contiguous=True)]
    outputs += [Output(shape, INT64, contiguous=True) for shape in shapes]
    return Declaration(outputs, (op, table, indices, offsets, weights, mode, skipped, renorm))


def aten_embedding_bag(
    weight: Any, indices: Any, offsets: Any, by_frequency: Any, mode: Any, sparse: Any, *rest: Any
) -> Declaration:
    op, (weights, has_end, padding_idx) = "_embedding_bag", rest
    mode = checks.numbered_choice(op, "mode", mode, _MODES)
    return _declare(op, weight, indices, offsets, mode, weights, bool(has_end), _padding_index(op, padding_idx))


def embedding_bag(
    input: Any, weight: Any, offsets: Any, max_norm: Any, norm_type: Any, by_frequency: Any, mode: Any, *rest: Any
) -> Declaration:
    op, (_, weights, has_end, padding_idx) = "embedding_bag", rest
    table, indices, skipped, renorm = _matrix(op, "weight", weight), checks.index_array(op, "indices", input), -1, None
    if indices.ndim == 2 and offsets is not None:
        raise ValueError(f"{op}: each row of 2-D indices is a bag, so offsets must be None")
    if padding_idx is not None:
        skipped = arguments.integer(op, "padding_idx", padding_idx)
        if not -len(table) <= skipped < len(table):
            raise IndexError(f"{op}: padding_idx {skipped} is outside a weight of {len(table)} rows")
        skipped %= len(table)
    if max_norm is not None:
        checks.updated_array(op, "weight", weight, table.shape)
        renorm = arguments.real(op, "max_norm", max_norm), arguments.real(op, "norm_type", norm_type)
    mode = checks.choice(op, "mode", mode, _MODES)
    declared = _declare(op, table, indices, offsets, mode, weights, bool(has_end), skipped, renorm)
    return declared._replace(outputs=declared.outputs[:1])


def _starts(op: str, indices: np.ndarray, offsets: Any, bags: int) -> np.ndarray:
    """Where each bag starts, and where the last one ends."""
    if offsets is None:
        return np.arange(bags + 1) * indices.shape[1]
    own = offsets.copy()  # which no other thread can change once it is checked
    starts = np.append(checks.in_range(op, "offsets", own, indices.size + 1), indices.size)[: bags + 1]
    if bags and (starts[0] or (starts[1:] < starts[:-1]).any()):
        raise ValueError(f"{op}: offsets must start at 0 and never decrease")
    return starts


@np.errstate(all="ignore")
def _renormalise(table: np.ndarray, indices: np.ndarray, max_norm: float, norm_type: float) -> None:
    used = np.unique(indices)
    rows = table[used].astype(float)
    # Rows are scaled by a power of two, lest their powers overflow. The norm of order 0 is a count.
    exponents = np.frexp(abs(rows).max(1))[1] * (norm_type != 0)
    norms = np.ldexp(np.linalg.norm(np.ldexp(rows, -exponents[:, None]), norm_type, axis=1), exponents)
    long = norms > max_norm
    table[used[long]] = rows[long] * (max_norm / (norms[long, None] + 1e-7))


def impl(out: np.ndarray, *parts: Any) -> None:
    extras: Any
    *extras, op, table, indices, offsets, weights, mode, skipped, renorm = parts
    starts = _starts(op, indices, offsets, len(out))
    indices = checks.in_range(op, "indices", indices, len(table)).ravel()
    if renorm and out.size:
        _renormalise(table, indices, *renorm)
    bag_of, sizes, winners = extras or [None] * 3
    if extras:
        bag_of[:], winners[...] = -1, 0
        bag_of[: starts[-1]] = np.repeat(np.arange(len(out)), np.diff(starts)) if len(out) else -1
    _reduce_bags(op, (out, sizes, winners if mode == "max" else None), table, indices, starts, weights, mode, skipped)


def dense_backward(
    grad: Any, indices: Any, offset2bag: Any, bag_size: Any, maximum_indices: Any, *rest: Any
) -> Declaration:
    op, (num_weights, by_frequency, mode, weights, padding_idx) = "_embedding_bag_dense_backward", rest
    gradient, indices = _matrix(op, "grad", grad), checks.index_array(op, "indices", indices)
    mode, (rows,) = (
        checks.numbered_choice(op, "mode", mode, _MODES),
        checks.extents(op, "num_weights", num_weights, 1, 0),
    )
    if mode == "max" and by_frequency:
        raise ValueError(f"{op}: mode 'max' cannot scale the gradient by frequency")
    weights = _sample_weights(op, weights, indices, mode)
    saved = (
        checks.index_array(op, "offset2bag", offset2bag, (indices.size,)),
        checks.index_array(op, "bag_size", bag_size, gradient.shape[:1]),
        checks.index_array(op, "maximum_indices", maximum_indices, gradient.shape) if mode == "max" else None,
    )
    out = Output((rows, gradient.shape[1]), checks.float_dtype(gradient, weights), contiguous=True)
    return Declaration(
        [out], (op, gradient, indices, *saved, weights, mode, bool(by_frequency), _padding_index(op, padding_idx))
    )


@np.errstate(all="ignore")
def dense_backward_impl(out: np.ndarray, op: str, gradient: np.ndarray, indices: np.ndarray, *rest: Any) -> None:
    """Each row of the table is a bag of the gradient's rows: those of the bags that used it."""
    bag_of, sizes, winners, weights, mode, by_frequency, skipped = rest
    if mode == "max":
        checks.in_range(op, "maximum_indices", winners[sizes > 0], len(out))
        winners = np.where(sizes[:, None] > 0, winners.astype(INT64), -1)
        unpooling.follow(op, unpooling.ADD, out.T[None], gradient.T[None], winners.T[None])
        return
    indices = checks.in_range(op, "indices", indices, len(out)).ravel()
    bag_of = checks.in_range(op, "offset2bag", bag_of, len(gradient), -1)
    used = np.flatnonzero((indices != skipped) & (bag_of >= 0))
    order, counts = used[np.argsort(indices[used], kind="stable")], np.bincount(indices[used], minlength=len(out))
    scales = np.ones(len(order)) if weights is None else weights.ravel()[order].astype(float)
    scales /= np.maximum(sizes[bag_of[order]], 1) if mode == "mean" else 1
    scales /= counts[indices[order]] if by_frequency else 1
    _reduce_bags(op, (out, None, None), gradient, bag_of[order], np.append(0, counts.cumsum()), scales, "sum", -1)


def weights_backward(
    grad: Any, weight: Any, indices: Any, offsets: Any, offset2bag: Any, mode: Any, padding_idx: Any
) -> Declaration:
    op = "_embedding_bag_per_sample_weights_backward"
    table, gradient, indices = (
        _matrix(op, "weight", weight),
        _matrix(op, "grad", grad),
        checks.index_array(op, "indices", indices),
    )
    if checks.numbered_choice(op, "mode", mode, _MODES) != "sum" or gradient.shape[1] != table.shape[1]:
        raise ValueError(f"{op}: it needs mode 'sum', and a grad {gradient.shape} as wide as the weight {table.shape}")
    bag_of = checks.index_array(op, "offset2bag", offset2bag, (indices.size,))
    out = Output(indices.shape, checks.float_dtype(gradient, table), contiguous=True)
    return Declaration([out], (op, gradient, table, indices, bag_of, _padding_index(op, padding_idx)))


@np.errstate(all="ignore")
def weights_backward_impl(out: np.ndarray, op: str, gradient: np.ndarray, table: np.ndarray, *rest: Any) -> None:
    indices, bag_of, skipped = rest
    indices = checks.in_range(op, "indices", indices, len(table)).ravel()
    bag_of = checks.in_range(op, "offset2bag", bag_of, len(gradient), -1)
    used, step = (
        np.flatnonzero((indices != skipped) & (bag_of >= 0)),
        checks.ceiling(8 * checks.GRAIN, table.shape[1] + 1),
    )
    out[...] = 0
    for start in range(0, len(used), step):
        part = used[start : start + step]
        products = ops.multiply(gradient[bag_of[part]], table[indices[part]], dtype=checks.compute_dtype(out.dtype))
        out.reshape(-1)[part] = ops.sum(products, 1)
