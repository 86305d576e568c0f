"""Look up embeddings and one-hot codes, reduce bags of embeddings, and compute the bags' gradients."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.registry import ops
from engine._dispatch.structured import Declaration, Output
from engine._generated.nn_parameters import ADD, BAG_MAX, BAG_SUM, WIDEST, Bags
from engine._ops.nn import checks, unpooling
from engine._ops.nn.checks import FLOAT32, FLOAT64, INT64

_MODES = ("sum", "mean", "max")  # in the order of the kernel's numbers
_ENTRY_COST = 32  # of fetching a row from anywhere in the table, in elements


def _reduce_bags(op: str, outs: Any, table: Any, indices: Any, starts: Any, weights: Any, given: Bags) -> None:
    """Fill `outs`: the contiguous result and, unless they are None, the sizes, rows of maxima and indices' bags."""
    bags, width = outs[0].shape
    if checks.compute_dtype(outs[0].dtype, given.mode == BAG_MAX and len(table) > checks.EXACT_IN_FLOAT32) == FLOAT32:
        given = given._replace(narrow_entries=len(indices) if given.mode == BAG_MAX else checks.LONG_SUM)
    arrays = (*outs[:3], table, indices, starts, arguments.contiguous(weights, FLOAT64), outs[3])
    cost = (len(indices) // max(bags, 1) + 1) * (width + _ENTRY_COST)
    checks.run(op, "indexed.bags", bags, cost, arrays, given, 3 * width * 8 + 4 * WIDEST)


def _parameters(mode: str, skipped: int, by_frequency: Any = False) -> Bags:
    return Bags(_MODES.index(mode), skipped, -1, bool(by_frequency))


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
    """Return ATen's padding_idx, or -1 for a negative one, which means none."""
    return max(min(arguments.integer(op, "padding_idx", value), 2**62), -1)


def _declare(
    op: str, weight: Any, input: Any, offsets: Any, mode: str, weights: Any, has_end: bool, skipped: int, renorm: Any
) -> Declaration:
    table, indices = _matrix(op, "weight", weight), checks.index_array(op, "indices", input)
    offsets = None if offsets is None else checks.index_array(op, "offsets", offsets)
    if indices.ndim not in (1, 2) or (indices.ndim == 1 if offsets is None else offsets.ndim != 1):
        raise ValueError(f"{op}: give 1-D indices and offsets, or 2-D indices alone; indices has shape {indices.shape}")
    bags = len(indices) if offsets is None else len(offsets) - has_end
    if bags < 0:
        raise ValueError(f"{op}: with include_last_offset, offsets must not be empty")
    weights = _sample_weights(op, weights, indices, mode)
    shapes = [(indices.size,), (bags,), (bags, table.shape[1]) if mode == "max" else (bags,)]
    outputs = [Output((bags, table.shape[1]), checks.float_dtype(table, weights), contiguous=True)]
    outputs += [Output(shape, INT64, contiguous=True) for shape in shapes]
    return Declaration(outputs, (op, table, indices, offsets, weights, _parameters(mode, skipped), renorm))


def aten_embedding_bag(
    weight: Any, indices: Any, offsets: Any, by_frequency: Any, mode: Any, sparse: Any, *rest: Any
) -> Declaration:
    op, (weights, has_end, padding_idx) = "_embedding_bag", rest
    mode = checks.numbered_choice(op, "mode", mode, _MODES)
    return _declare(op, weight, indices, offsets, mode, weights, bool(has_end), _padding_index(op, padding_idx), None)


def _table(op: str, weight: Any, padding_idx: Any, max_norm: Any, norm_type: Any) -> tuple[Any, int, Any]:
    """Return the weight, its padding row or -1, and the settings of `_renormalise` or None."""
    table, skipped, renorm = _matrix(op, "weight", weight), -1, None
    if padding_idx is not None:
        skipped = arguments.integer(op, "padding_idx", padding_idx)
        if not -len(table) <= skipped < len(table):
            raise IndexError(f"{op}: padding_idx {skipped} is outside a weight of {len(table)} rows")
        skipped %= len(table)
    if max_norm is not None:
        checks.updated_array(op, "weight", weight, table.shape)
        renorm = arguments.real(op, "max_norm", max_norm), arguments.real(op, "norm_type", norm_type)
    return table, skipped, renorm


def embedding(
    op: str, input: Any, weight: Any, padding_idx: Any, max_norm: Any, norm_type: Any, *_: Any
) -> Declaration:
    table, _skipped, renorm = _table(op, weight, padding_idx, max_norm, norm_type)
    indices = checks.index_array(op, "indices", input)
    out = Output((*indices.shape, table.shape[1]), arguments.native(table.dtype))
    return Declaration([out], (op, table, indices, renorm))


def embedding_impl(out: np.ndarray, op: str, table: np.ndarray, indices: np.ndarray, renorm: Any) -> None:
    indices = checks.in_range(op, "indices", indices, len(table))
    if out.size and len(table):  # no index fits an empty table, which the check above reports
        if renorm:
            planning.call(_renormalise, table, indices, *renorm)
        ops.take(table, indices, 0, out, "clip")


def one_hot(op: str, tensor: Any, num_classes: Any) -> Declaration:
    labels, (classes,) = checks.index_array(op, "tensor", tensor), checks.extents(op, "num_classes", num_classes, 1, -1)
    if classes == 0 or (classes < 0 and not labels.size):
        raise ValueError(f"{op}: num_classes must be positive, or -1 for a tensor that is not empty, but is {classes}")
    if classes < 0:
        arguments.need_values(op, labels)
    return Declaration([Output((*labels.shape, classes) if classes > 0 else None, INT64, True)], (op, labels))


def one_hot_impl(*parts: Any) -> Any:
    *outs, op, labels = parts
    out = outs[0] if outs else planning.empty((*labels.shape, max(int(ops.max(labels)), 0) + 1), INT64)
    labels = checks.in_range(op, "tensor", labels, out.shape[-1])
    if out.size:
        out[...] = 0
        ops.put_along_axis(out, labels[..., None], 1, -1)
    return None if outs else (out,)


def embedding_bag(
    input: Any, weight: Any, offsets: Any, max_norm: Any, norm_type: Any, by_frequency: Any, mode: Any, *rest: Any
) -> Declaration:
    op, (_, weights, has_end, padding_idx) = "embedding_bag", rest
    table, skipped, renorm = _table(op, weight, padding_idx, max_norm, norm_type)
    indices = checks.index_array(op, "indices", input)
    if indices.ndim == 2 and offsets is not None:
        raise ValueError(f"{op}: each row of 2-D indices is a bag, so offsets must be None")
    mode = arguments.choice(op, "mode", mode, _MODES)
    declared = _declare(op, table, indices, offsets, mode, weights, bool(has_end), skipped, renorm)
    return declared._replace(outputs=declared.outputs[:1])


def _starts(op: str, indices: np.ndarray, offsets: Any, bags: int) -> np.ndarray:
    """Return where each bag starts, and where the last one ends."""
    if offsets is None:
        return planning.constant(np.arange(bags + 1) * indices.shape[1])
    starts = planning.empty((len(offsets) + 1,), INT64)
    starts[:-1] = checks.in_range(op, "offsets", offsets.copy(), indices.size + 1)  # no other thread has the copy
    starts[-1] = indices.size
    if bags:
        is_wrong = ops.logical_or(starts[0], ops.any(starts[1:] < starts[:-1]))
        planning.call_if(is_wrong, arguments.refuse, f"{op}: offsets must start at 0 and never decrease")
    return starts


@checks.quietly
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
    *extras, op, table, indices, offsets, weights, given, renorm = parts
    starts = _starts(op, indices, offsets, len(out))
    indices = checks.in_range(op, "indices", indices, len(table)).ravel()
    if renorm and out.size:
        planning.call(_renormalise, table, indices, *renorm)
    bag_of, sizes, winners = extras or [None] * 3
    if extras:
        bag_of[...], winners[...] = -1, 0
    outs = (out, sizes, winners if given.mode == BAG_MAX else None, bag_of)
    _reduce_bags(op, outs, table, indices, starts, weights, given)


def dense_backward(grad: Any, indices: Any, offset2bag: Any, bag_size: Any, winners: Any, *rest: Any) -> Declaration:
    op, (num_weights, by_frequency, mode, weights, padding_idx) = "_embedding_bag_dense_backward", rest
    gradient, indices = _matrix(op, "grad", grad), checks.index_array(op, "indices", indices)
    mode = checks.numbered_choice(op, "mode", mode, _MODES)
    (rows,) = checks.extents(op, "num_weights", num_weights, 1, 0)
    if mode == "max" and by_frequency:
        raise ValueError(f"{op}: mode 'max' cannot scale the gradient by frequency")
    weights = _sample_weights(op, weights, indices, mode)
    saved = (
        checks.index_array(op, "offset2bag", offset2bag, (indices.size,)),
        checks.index_array(op, "bag_size", bag_size, gradient.shape[:1]),
        checks.index_array(op, "maximum_indices", winners, gradient.shape) if mode == "max" else None,
    )
    out = Output((rows, gradient.shape[1]), checks.float_dtype(gradient, weights), contiguous=True)
    given = _parameters(mode, _padding_index(op, padding_idx), by_frequency)
    return Declaration([out], (op, gradient, indices, *saved, weights, given))


@checks.quietly
def dense_backward_impl(out: np.ndarray, op: str, gradient: np.ndarray, indices: np.ndarray, *rest: Any) -> None:
    """Reduce each row of the table as a bag of the gradient's rows: those of the bags that used it."""
    (bag_of, sizes, winners, weights, given), count = rest, indices.size
    if given.mode == BAG_MAX:
        is_filled = sizes[:, None] > 0
        winners = checks.in_range(op, "maximum_indices", ops.where(is_filled, winners, 0), max(len(out), 1))
        unpooling.follow(op, ADD, out.T[None], gradient.T[None], ops.where(is_filled, winners, -1).T[None])
        return
    indices = checks.in_range(op, "indices", indices, len(out)).ravel()
    bag_of = checks.in_range(op, "offset2bag", bag_of, len(gradient), -1).ravel()
    starts = planning.empty((len(out) + 2,), INT64)
    users, scales = planning.empty((count,), INT64), planning.empty((count,), FLOAT64)
    inputs = indices, bag_of, arguments.contiguous(sizes, INT64), arguments.contiguous(weights, FLOAT64)
    checks.run(op, "indexed.invert_bags", 1, 1, (starts, users, scales, *inputs), given, 8 * count)
    _reduce_bags(op, (out, None, None, None), gradient, users, starts, scales, Bags(BAG_SUM, -1, -1, False))


def weights_backward(
    grad: Any, weight: Any, indices: Any, offsets: Any, offset2bag: Any, mode: Any, padding_idx: Any
) -> Declaration:
    op = "_embedding_bag_per_sample_weights_backward"
    table, gradient = _matrix(op, "weight", weight), _matrix(op, "grad", grad)
    indices = checks.index_array(op, "indices", indices)
    if checks.numbered_choice(op, "mode", mode, _MODES) != "sum" or gradient.shape[1] != table.shape[1]:
        raise ValueError(f"{op}: it needs mode 'sum', and a grad {gradient.shape} as wide as the weight {table.shape}")
    bag_of = checks.index_array(op, "offset2bag", offset2bag, (indices.size,))
    out = Output(indices.shape, checks.float_dtype(gradient, table))
    return Declaration([out], (op, gradient, bag_of, table, indices, _padding_index(op, padding_idx)))


@checks.quietly
def weights_backward_impl(out: Any, op: str, gradient: Any, bag_of: Any, table: Any, indices: Any, skip: int) -> None:
    indices = checks.in_range(op, "indices", indices, len(table)).ravel()
    bag_of = checks.in_range(op, "offset2bag", bag_of, len(gradient), -1).ravel()
    dots, width = planning.empty(out.shape, FLOAT64), table.shape[1]
    arrays = (dots, gradient, bag_of, table, indices)
    checks.run(op, "indexed.bag_dots", out.size, 2 * width + _ENTRY_COST, arrays, _parameters("sum", skip), 16 * width)
    out[...] = dots
