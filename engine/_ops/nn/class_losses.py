"""Losses whose targets are classes: the negative log-likelihood, cross entropy, and the two margin losses."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.registry import lookup, ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.nn import checks
from engine._ops.nn.checks import FLOAT64, INT64, Sizes
from engine._ops.nn.losses import reduction_of

_TARGET_BLOCK = 2048  # targets whose losses are summed as one item
_TARGET_COST = 8  # in elements


def _classified(op: str, input: Any, target: Any, weight: Any, ranks: Sizes) -> tuple[Any, Any, Any]:
    """Scores as (C) or (N, C, ...), targets without the axis C, and a weight per class."""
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


def _targets(op: str, targets: np.ndarray, classes: int, ignored: int | None = None) -> np.ndarray:
    return checks.dense(checks.in_range(op, "target", targets, classes, but=ignored), INT64).reshape(-1)


def _ignored(op: str, ignore_index: Any) -> int:
    return checks.integers(op, "ignore_index", ignore_index, 1, -(2**63), 2**63 - 1)[0]


def likelihood(
    op: str, ranks: Sizes, outputs: int, input: Any, target: Any, weight: Any, reduction: Any, ignore_index: Any
) -> Declaration:
    """The loss and, as a second output, the total weight of the targets."""
    (x, targets, weight), reduction = _classified(op, input, target, weight, ranks), reduction_of(op, reduction)
    shapes = [_loss_shape(x, targets, reduction), ()][:outputs]
    declared = [Output(shape, checks.float_dtype(x, weight), contiguous=True) for shape in shapes]
    return Declaration(declared, (op, x, targets, weight, reduction, _ignored(op, ignore_index)))


def nll_loss(
    input: Any, target: Any, weight: Any, size_average: Any, ignore_index: Any, reduce: Any, reduction: Any
) -> Declaration:
    reduction = reduction_of("nll_loss", reduction, size_average, reduce)
    return likelihood("nll_loss", (), 1, input, target, weight, reduction, ignore_index)


@np.errstate(all="ignore")
def likelihood_impl(out: np.ndarray, *parts: Any) -> None:
    *total_weight, op, x, targets, weight, reduction, ignored = parts
    scores = _by_class(x)
    targets = _targets(op, targets, scores.shape[1], ignored)
    sums = np.empty((2, checks.ceiling(len(targets), _TARGET_BLOCK)))
    arrays = (out if out.ndim else None, sums, scores, targets, checks.dense(weight, FLOAT64))
    checks.run(
        op, "statistics.likelihood", sums.shape[1], _TARGET_BLOCK * _TARGET_COST, arrays, (ignored, _TARGET_BLOCK)
    )
    loss, total = sums.sum(axis=1)
    if not out.ndim:
        out[...] = loss / total if reduction == "mean" else loss
    for each in total_weight:
        each[...] = 0 if out.ndim else total


def _likelihood_backward(
    op: str, ranks: Sizes, grad_output: Any, input: Any, target: Any, weight: Any, *rest: Any
) -> Declaration:
    reduction, ignored, total = (
        reduction_of(op, rest[0]),
        _ignored(op, rest[1]),
        checks.real_array(op, "total_weight", rest[2]),
    )
    if total.size != 1:
        raise ValueError(f"{op}: total_weight must be one number, but has shape {total.shape}")
    x, targets, weight = _classified(op, input, target, weight, ranks)
    gradient = _gradient(op, grad_output, _loss_shape(x, targets, reduction))
    out = Output(x.shape, _gradient_dtype(grad_output, gradient, x, weight), contiguous=True)
    return Declaration([out], (op, gradient, x, targets, weight, ignored, total if reduction == "mean" else None))


def _gradient_dtype(grad_output: Any, gradient: Any, *others: Any) -> checks.DType:
    """A Python number is weak."""
    return checks.float_dtype(None if type(grad_output) in (int, float) else gradient, *others)


def likelihood_backward_impl(
    out: np.ndarray, op: str, gradient: np.ndarray, x: np.ndarray, targets: np.ndarray, *rest: Any
) -> None:
    (weight, ignored, total), result = rest, _by_class(out)
    images, classes, length = result.shape
    gradient = (
        np.broadcast_to(gradient.reshape(()), (images, length))
        if gradient.size == 1
        else gradient.reshape(images, length)
    )
    arrays = (result, gradient, _targets(op, targets, classes, ignored), checks.dense(weight, FLOAT64))
    divisor = 1.0 if total is None else float(total.reshape(()))
    checks.run(
        op,
        "statistics.likelihood_backward",
        images,
        (classes // 4 + _TARGET_COST) * length,
        arrays,
        (ignored,),
        (divisor,),
    )


aten_nll_loss = partial(likelihood, "nll_loss", (1, 2), 1)
nll_loss_forward = partial(likelihood, "nll_loss_forward", (1, 2), 2)
nll_loss_backward = partial(_likelihood_backward, "nll_loss_backward", (1, 2))
nll_loss2d = partial(likelihood, "nll_loss2d", (4,), 1)
nll_loss2d_forward = partial(likelihood, "nll_loss2d_forward", (4,), 2)
nll_loss2d_backward = partial(_likelihood_backward, "nll_loss2d_backward", (4,))


def cross_entropy(
    input: Any, target: Any, weight: Any, size_average: Any, ignore_index: Any, reduce: Any, *rest: Any
) -> Declaration:
    op = "cross_entropy"
    reduction, smoothing = (
        reduction_of(op, rest[0], size_average, reduce),
        arguments.real(op, "label_smoothing", rest[1]),
    )
    if not 0 <= smoothing <= 1:
        raise ValueError(f"{op}: label_smoothing must lie between 0 and 1, but is {smoothing}")
    x, targets, ignored = (
        checks.real_array(op, "input", input),
        checks.real_array(op, "target", target),
        _ignored(op, ignore_index),
    )
    if not (x.ndim and targets.shape == x.shape and checks.float_dtype(targets) == arguments.native(targets.dtype)):
        declared = likelihood(op, (), 1, x, targets, weight, reduction, ignored)
        return declared._replace(arguments=(*declared.arguments, smoothing))
    if ignored >= 0:
        raise ValueError(f"{op}: ignore_index needs targets that are classes, not probabilities")
    axis = min(x.ndim - 1, 1)
    weight = checks.optional_array(op, "weight", weight, x.shape[axis : axis + 1])
    shape = x.shape[:axis] + x.shape[axis + 1 :] if reduction == "none" else ()
    return Declaration(
        [Output(shape, checks.float_dtype(x, targets, weight))], (op, x, targets, weight, reduction, None, smoothing)
    )


@np.errstate(all="ignore")
def cross_entropy_impl(out: np.ndarray, op: str, x: np.ndarray, targets: np.ndarray, weight: Any, *rest: Any) -> None:
    """`ignored` is None for targets that are probabilities."""
    (reduction, ignored, smoothing), axis = rest, min(x.ndim - 1, 1)
    dtype, classes = checks.compute_dtype(out.dtype), x.shape[axis]
    logs = lookup("special.log_softmax")(ops.astype(x, dtype, copy=False), axis) if x.size else x.astype(dtype)
    if ignored is not None and not smoothing:
        likelihood_impl(out, op, logs, targets, weight, reduction, ignored)
        return
    if weight is not None:
        ops.multiply(logs, weight.reshape(-1, *[1] * (x.ndim - axis - 1)), out=logs)
    if ignored is None:
        mixed = (
            ops.lerp(ops.astype(targets, dtype, copy=False), 1 / max(classes, 1), smoothing) if smoothing else targets
        )
        losses = ops.negative(ops.sum(ops.multiply(logs, mixed, out=logs), axis))
        count = losses.size
    else:
        plain = np.empty(_loss_shape(x, targets, "none"), dtype)
        likelihood_impl(plain, op, logs, targets, None, "none", ignored)
        counted = (targets != ignored).reshape(plain.shape)
        losses = ops.where(counted, ops.multiply(ops.sum(logs, axis), -smoothing / max(classes, 1)), 0)
        if smoothing < 1:  # not by `lerp`, which would subtract the infinite losses of classes that are ruled out
            losses = ops.add(losses, plain, alpha=1 - smoothing)
        count = ops.sum(counted) if weight is None else ops.sum(weight[targets[targets != ignored]], dtype=FLOAT64)
    out[...] = losses if reduction == "none" else ops.sum(losses, dtype=FLOAT64) / (count if reduction == "mean" else 1)


def _margin_arrays(op: str, input: Any, target: Any, weight: Any, labelled: bool) -> tuple[Any, Any, Any]:
    x = checks.real_array(op, "input", input)
    if x.ndim > 2 or (x.ndim and not x.shape[-1]):
        raise ValueError(f"{op}: input must have shape (C) or (N, C) with C > 0, not {x.shape}")
    if labelled:
        return x, checks.index_array(op, "target", target, x.shape), None
    return _classified(op, x if x.ndim else x.reshape(1), target, weight, ())


def _margin_settings(op: str, p: Any, margin: Any) -> tuple[int, float]:
    if arguments.real(op, "p", p) not in (1, 2):
        raise ValueError(f"{op}: p must be 1 or 2, not {p}")
    return int(p), arguments.real(op, "margin", margin)


def _margin(
    op: str,
    input: Any,
    target: Any,
    p: Any,
    margin: Any,
    weight: Any,
    reduction: Any,
    labelled: bool = False,
    marks: bool = False,
) -> Declaration:
    (x, targets, weight), reduction = _margin_arrays(op, input, target, weight, labelled), reduction_of(op, reduction)
    is_batch = x.ndim == 2 if labelled else targets.ndim == 1
    shapes = [targets.shape[:1] if reduction == "none" and is_batch else (), x.shape][: 1 + marks]
    outputs = [Output(shape, checks.float_dtype(x, weight), contiguous=True) for shape in shapes]
    return Declaration(outputs, (op, x, targets, weight, labelled, *_margin_settings(op, p, margin), reduction))


def _margin_backward(op: str, grad_output: Any, input: Any, *rest: Any) -> Declaration:
    (loss,), given, *_ = _margin(op, input, *rest)
    gradient, x = _gradient(op, grad_output, loss.shape), checks.real_array(op, "input", input)
    out = Output(x.shape, _gradient_dtype(grad_output, gradient, x, given[3]), contiguous=True)
    return Declaration([out], (gradient, *given))


def _run_margins(
    outs: tuple[Any, ...],
    gradient: Any,
    op: str,
    x: np.ndarray,
    targets: np.ndarray,
    weight: Any,
    labelled: bool,
    p: int,
    margin: float,
) -> None:
    scores = np.atleast_2d(x)
    rows, classes = scores.shape
    targets = checks.in_range(op, "target", targets, classes, -1 if labelled else 0)
    labels = checks.dense(targets, INT64).reshape(rows, classes if labelled else 1)
    arrays = (*outs, scores, labels, checks.dense(weight, FLOAT64), gradient)
    checks.run(
        op,
        "statistics.margins",
        rows,
        8 * classes,
        arrays,
        (p,),
        (margin,),
        scratch=4 * (8 * classes + checks.WIDEST),
    )


@np.errstate(all="ignore")
def margin_impl(out: np.ndarray, *parts: Any) -> None:
    marks, (*given, reduction) = parts[:-8], parts[-8:]
    losses = np.empty(len(np.atleast_2d(given[1])))
    _run_margins((losses, None, marks[0] if marks else None), None, *given)
    out[...] = losses if out.ndim else losses.sum() / (len(losses) if reduction == "mean" else 1)


def margin_backward_impl(out: np.ndarray, gradient: np.ndarray, *parts: Any) -> None:
    *given, reduction = parts
    rows = len(np.atleast_2d(out))
    scaled = gradient.astype(float).ravel() / (max(rows, 1) if reduction == "mean" else 1)
    _run_margins((None, out, None), np.full(rows, scaled), *given)


aten_multi_margin_loss = partial(_margin, "multi_margin_loss")
multi_margin_loss_backward = partial(_margin_backward, "multi_margin_loss_backward")


def multi_margin_loss(input: Any, target: Any, p: Any, margin: Any, weight: Any, *rest: Any) -> Declaration:
    size_average, reduce, reduction = rest
    return aten_multi_margin_loss(
        input, target, p, margin, weight, reduction_of("multi_margin_loss", reduction, size_average, reduce)
    )


def aten_multilabel_margin_loss(self: Any, target: Any, reduction: Any) -> Declaration:
    return _margin("multilabel_margin_loss", self, target, 1, 1, None, reduction, labelled=True)


def multilabel_margin_loss(input: Any, target: Any, size_average: Any, reduce: Any, reduction: Any) -> Declaration:
    return aten_multilabel_margin_loss(
        input, target, reduction_of("multilabel_margin_loss", reduction, size_average, reduce)
    )


def multilabel_margin_loss_forward(self: Any, target: Any, reduction: Any) -> Declaration:
    return _margin("multilabel_margin_loss_forward", self, target, 1, 1, None, reduction, labelled=True, marks=True)


def multilabel_margin_loss_backward(
    grad_output: Any, self: Any, target: Any, reduction: Any, is_target: Any
) -> Declaration:
    """The marks are made again from the targets, which costs less than checking them."""
    op = "multilabel_margin_loss_backward"
    declared = _margin_backward(op, grad_output, self, target, 1, 1, None, reduction, True)
    checks.real_array(op, "is_target", is_target, declared.outputs[0].shape)
    return declared
