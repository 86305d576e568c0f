"""Compute the losses whose targets are classes: the negative log-likelihood, cross entropy, and two margin losses."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.registry import lookup, ops
from engine._dispatch.structured import Declaration, Output
from engine._generated.nn_parameters import WIDEST, Likelihood, Margins
from engine._ops.nn import checks
from engine._ops.nn.checks import FLOAT64, Sizes
from engine._ops.nn.losses import reduction_of
from engine._ops.reductions.mapped import reduce_mapped

_TARGET_BLOCK = 2048  # targets whose losses are summed as one item
_TARGET_COST = 8  # in elements


def _classified(op: str, input: Any, target: Any, weight: Any, ranks: Sizes) -> tuple[Any, Any, Any]:
    """Return the scores as (C) or (N, C, ...), targets without the axis C, and a weight per class."""
    x = checks.real_array(op, "input", input)
    if not x.ndim or (ranks and x.ndim not in ranks):
        needed = " or ".join(map(str, ranks)) or "one or more"
        raise ValueError(f"{op}: input must have {needed} dimensions, but has shape {x.shape}")
    targets, axis = checks.index_array(op, "target", target), min(x.ndim - 1, 1)
    if x.ndim > 1 or targets.shape != (1,):
        checks.index_array(op, "target", targets, x.shape[:axis] + x.shape[axis + 1 :])
    return x, targets, checks.optional_array(op, "weight", weight, x.shape[axis : axis + 1])


def _loss_shape(x: Any, targets: Any, reduction: str) -> Sizes:
    return targets.shape if reduction == "none" and x.ndim > 1 else ()


def _gradient(op: str, grad_output: Any, shape: Sizes) -> Any:
    gradient = checks.real_array(op, "grad_output", grad_output)
    return gradient if not shape and gradient.size == 1 else checks.real_array(op, "grad_output", gradient, shape)


def _by_class(x: np.ndarray) -> np.ndarray:
    return x[None, :, None] if x.ndim == 1 else x.reshape(*x.shape[:2], math.prod(x.shape[2:]))


def _targets(op: str, targets: np.ndarray, classes: int, start: int = 0, ignored: int | None = None) -> np.ndarray:
    return checks.in_range(op, "target", targets, classes, start, ignored).ravel()


def _ignored(op: str, ignore_index: Any) -> int:
    return checks.integers(op, "ignore_index", ignore_index, 1, -(2**63), 2**63 - 1)[0]


def _aten_ranks(op: str) -> Sizes:
    return (4,) if "2d" in op else (1, 2)


def likelihood(
    op: str, input: Any, target: Any, weight: Any, reduction: Any, ignore_index: Any, ranks: Sizes | None = None
) -> Declaration:
    """Declare the loss and, for ATen's forward ops, the total weight of the targets."""
    x, targets, weight = _classified(op, input, target, weight, _aten_ranks(op) if ranks is None else ranks)
    reduction = reduction_of(op, reduction)
    shapes = [_loss_shape(x, targets, reduction), ()][: 1 + op.endswith("forward")]
    declared = [Output(shape, checks.float_dtype(x, weight), contiguous=True) for shape in shapes]
    return Declaration(declared, (op, x, targets, weight, reduction, _ignored(op, ignore_index)))


def nll_loss(
    op: str, input: Any, target: Any, weight: Any, size_average: Any, ignore_index: Any, reduce: Any, reduction: Any
) -> Declaration:
    return likelihood(op, input, target, weight, reduction_of(op, reduction, size_average, reduce), ignore_index, ())


def _pick(op: str, losses: Any, x: np.ndarray, targets: np.ndarray, weight: Any, ignored: int) -> tuple[Any, Any]:
    """Store each target's loss in `losses`, unless that is None. Return their sum and the targets' total weight."""
    scores, blocks = _by_class(x), checks.ceiling(targets.size, _TARGET_BLOCK)
    targets, sums = _targets(op, targets, scores.shape[1], 0, ignored), planning.empty((2, blocks), FLOAT64)
    arrays, cost = (losses, sums, scores, targets, arguments.contiguous(weight, FLOAT64)), _TARGET_BLOCK * _TARGET_COST
    checks.run(op, "statistics.likelihood", blocks, cost, arrays, Likelihood(ignored, _TARGET_BLOCK))
    totals = sums[:, 0] if blocks == 1 else ops.sum(sums, 1)
    return totals[0, ...], totals[1, ...]


@checks.quietly
def likelihood_impl(out: np.ndarray, *parts: Any) -> None:
    *total_weight, op, x, targets, weight, reduction, ignored = parts
    loss, total = _pick(op, out if out.ndim else None, x, targets, weight, ignored)
    if not out.ndim:
        out[...] = loss / total if reduction == "mean" else loss
    for each in total_weight:
        each[...] = 0 if out.ndim else total


def likelihood_backward(
    op: str, grad_output: Any, input: Any, target: Any, weight: Any, reduction: Any, ignore_index: Any, total: Any
) -> Declaration:
    reduction, ignored = reduction_of(op, reduction), _ignored(op, ignore_index)
    if (total := checks.real_array(op, "total_weight", total)).size != 1:
        raise ValueError(f"{op}: total_weight must be one number, but has shape {total.shape}")
    x, targets, weight = _classified(op, input, target, weight, _aten_ranks(op))
    gradient = _gradient(op, grad_output, _loss_shape(x, targets, reduction))
    out = Output(x.shape, _gradient_dtype(grad_output, gradient, x, weight), contiguous=True)
    divisor = total.reshape(1) if reduction == "mean" else None
    return Declaration([out], (op, gradient, x, targets, weight, ignored, divisor))


def _gradient_dtype(grad_output: Any, gradient: Any, *others: Any) -> checks.DType:
    """Return the common dtype, in which a Python number takes no part."""
    return checks.float_dtype(None if grad_output.__class__ in (int, float) else gradient, *others)


def likelihood_backward_impl(
    out: np.ndarray, op: str, gradient: Any, x: Any, targets: Any, weight: Any, ignored: int, divisor: Any
) -> None:
    images, classes, length = (result := _by_class(out)).shape
    gradient = np.broadcast_to(gradient.reshape(() if gradient.size == 1 else (images, length)), (images, length))
    targets, cost = _targets(op, targets, classes, 0, ignored), (classes // 4 + _TARGET_COST) * length
    arrays = (result, gradient, targets, arguments.contiguous(weight, FLOAT64), divisor)
    checks.run(op, "statistics.likelihood_backward", images, cost, arrays, Likelihood(ignored, 0))


def cross_entropy(
    op: str, input: Any, target: Any, weight: Any, size_average: Any, ignore_index: Any, reduce: Any, *rest: Any
) -> Declaration:
    reduction, ignored = reduction_of(op, rest[0], size_average, reduce), _ignored(op, ignore_index)
    if not 0 <= (smoothing := arguments.real(op, "label_smoothing", rest[1])) <= 1:
        raise ValueError(f"{op}: label_smoothing must lie between 0 and 1, but is {smoothing}")
    x, targets = checks.real_array(op, "input", input), checks.real_array(op, "target", target)
    if not (x.ndim and targets.shape == x.shape and checks.float_dtype(targets) == arguments.native(targets.dtype)):
        declared = likelihood(op, x, targets, weight, reduction, ignored, ())
        return declared._replace(arguments=(*declared.arguments, smoothing))
    if ignored >= 0:
        raise ValueError(f"{op}: ignore_index needs targets that are classes, not probabilities")
    axis = min(x.ndim - 1, 1)
    weight = checks.optional_array(op, "weight", weight, x.shape[axis : axis + 1])
    shape = x.shape[:axis] + x.shape[axis + 1 :] if reduction == "none" else ()
    out = Output(shape, checks.float_dtype(x, targets, weight))
    return Declaration([out], (op, x, targets, weight, reduction, None, smoothing))


@checks.quietly
def cross_entropy_impl(out: np.ndarray, op: str, x: np.ndarray, *rest: Any) -> None:
    scores = x.astype(checks.compute_dtype(out.dtype), copy=False)
    logs = lookup("special.log_softmax")(scores, min(x.ndim - 1, 1)) if x.size else scores
    _entropy(out, op, logs, *rest)
    checks.call_if_nan(out, _with_certain_classes, out, op, scores, logs, *rest)


@checks.quietly
def _with_certain_classes(out: np.ndarray, op: str, scores: np.ndarray, logs: np.ndarray, *rest: Any) -> None:
    """Compute the loss again, with a probability of 1 for a class whose score is the only +inf or NaN of its row."""
    is_alone = (~(scores < np.inf)).sum(min(scores.ndim - 1, 1), keepdims=True) == 1
    if (is_certain := is_alone & (scores == np.inf)).any():
        _entropy(out, op, np.where(is_certain, 0, logs), *rest)


def _entropy(
    out: np.ndarray, op: str, logs: Any, targets: Any, weight: Any, reduction: str, ignored: Any, smoothing: float
) -> None:
    """Compute the cross entropy from log-probabilities. `ignored` is None for targets that are probabilities."""
    if ignored is not None and not smoothing:
        likelihood_impl(out, op, logs, targets, weight, reduction, ignored)
        return
    axis, dtype = min(logs.ndim - 1, 1), logs.dtype
    weights = None if weight is None else weight.reshape(*weight.shape, *[1] * (logs.ndim - axis - 1))
    terms, share = logs if weights is None else ops._product_or_zero(logs, weights), 1 / max(logs.shape[axis], 1)
    if ignored is None:
        mixed = ops.lerp(targets.astype(dtype, copy=False), share, smoothing) if smoothing else targets
        losses = ops.negative(reduce_mapped(ops._product_or_zero, [terms, mixed], "sum", axis))
        count = losses.size
    else:
        plain = planning.empty(_loss_shape(logs, targets, "none"), dtype)
        count = _pick(op, plain, logs, targets, weight, ignored)[1]
        losses = ops.where(targets.reshape(plain.shape) != ignored, ops.sum(terms, axis) * (-smoothing * share), 0)
        if smoothing < 1:  # not by `lerp`, which would subtract the infinite losses of classes that are ruled out
            losses = ops.add(losses, plain, alpha=1 - smoothing)
    out[...] = losses if reduction == "none" else ops.sum(losses, dtype=FLOAT64) / (count if reduction == "mean" else 1)


def margin(op: str, input: Any, target: Any, p: Any, margin: Any, weight: Any, reduction: Any) -> Declaration:
    """Declare either margin loss and, for ATen's forward op, the marks of the targets."""
    x, has_labels = checks.real_array(op, "input", input), op.startswith("multilabel")
    if x.ndim > 2 or (x.ndim and not x.shape[-1]):
        raise ValueError(f"{op}: input must have shape (C) or (N, C) with C > 0, not {x.shape}")
    if has_labels:
        targets = checks.index_array(op, "target", target, x.shape)
    else:
        x, targets, weight = _classified(op, x if x.ndim else x.reshape(1), target, weight, ())
    if arguments.real(op, "p", p) not in (1, 2):
        raise ValueError(f"{op}: p must be 1 or 2, not {p}")
    reduction, hinge = reduction_of(op, reduction), Margins(int(p == 2), arguments.real(op, "margin", margin))
    shape = targets.shape[:1] if reduction == "none" and targets.ndim == 1 + has_labels else ()
    shapes, scores = [shape, x.shape][: 1 + op.endswith("forward")], x[(*[None] * (2 - x.ndim), ...)]
    outputs = [Output(each, checks.float_dtype(x, weight), contiguous=True) for each in shapes]
    return Declaration(outputs, (op, scores, targets, weight, hinge, reduction))


def margin_backward(op: str, grad_output: Any, input: Any, *rest: Any) -> Declaration:
    (loss,), given, *_ = margin(op, input, *rest)
    gradient, x = _gradient(op, grad_output, loss.shape), checks.real_array(op, "input", input)
    out = Output(x.shape, _gradient_dtype(grad_output, gradient, x, given[3]), contiguous=True)
    return Declaration([out], (gradient, *given))


def multi_margin_loss(op: str, *given: Any) -> Declaration:
    *first, size_average, reduce, reduction = given
    return margin(op, *first, reduction_of(op, reduction, size_average, reduce))  # type: ignore[call-arg]


def multilabel(op: str, input: Any, target: Any, *switches: Any) -> Declaration:
    """Declare multilabel_margin_loss. `switches` ends with the reduction, after PyTorch's older two if it has them."""
    return margin(op, input, target, 1, 1, None, reduction_of(op, switches[-1], *switches[:-1]))


def multilabel_backward(op: str, grad_output: Any, self: Any, target: Any, reduction: Any, marks: Any) -> Declaration:
    """Check only the shape of the marks. To make them again from the targets costs less than to check them."""
    declared = margin_backward(op, grad_output, self, target, 1, 1, None, reduction)
    checks.real_array(op, "is_target", marks, declared.outputs[0].shape)
    return declared


def _hinges(outs: Any, gradient: Any, op: str, scores: Any, targets: Any, weight: Any, hinge: Margins) -> None:
    (rows, classes), has_labels = scores.shape, op.startswith("multilabel")
    labels = _targets(op, targets, classes, -has_labels).reshape(rows, classes if has_labels else 1)
    arrays = (*outs, scores, labels, arguments.contiguous(weight, FLOAT64), gradient)
    checks.run(op, "statistics.margins", rows, 8 * classes, arrays, hinge, 4 * (8 * classes + WIDEST))


@checks.quietly
def margin_impl(out: np.ndarray, *parts: Any) -> None:
    *marks, op, scores, targets, weight, hinge, reduction = parts
    losses = planning.empty(scores.shape[:1], FLOAT64)
    _hinges((losses, None, marks[0] if marks else None), None, op, scores, targets, weight, hinge)
    out[...] = losses if out.ndim else ops.sum(losses) / (len(losses) if reduction == "mean" else 1)


@checks.quietly
def margin_backward_impl(out: np.ndarray, gradient: np.ndarray, *parts: Any) -> None:
    *given, reduction = parts
    scaled = planning.empty(given[1].shape[:1], FLOAT64)
    ops.divide(gradient.reshape(gradient.size), len(scaled) if reduction == "mean" else 1, out=scaled, dtype=FLOAT64)
    _hinges((None, out, None), scaled, *given)
