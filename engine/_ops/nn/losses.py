"""Losses that are a sum of elementwise terms, made and reduced in one pass, and their gradients."""

from __future__ import annotations

import math
import warnings
from functools import partial
from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.registry import lookup, ops
from engine._dispatch.structured import Output, given_outputs
from engine._ops.nn import checks
from engine._ops.reductions.mapped import reduce_mapped

REDUCTIONS = ("none", "mean", "sum")  # in the order of ATen's numbers


def reduction_of(op: str, reduction: Any, size_average: Any = None, reduce: Any = None) -> str:
    """Either of PyTorch's two older switches overrides `reduction`."""
    if size_average is None and reduce is None:
        return checks.numbered_choice(op, "reduction", reduction, REDUCTIONS)
    return "none" if reduce is not None and not reduce else "mean" if size_average is None or size_average else "sum"


def _deliver(op: str, result: Any, out: Any) -> Any:
    if out is None:
        return result
    (given,) = given_outputs(op, out, [Output(result.shape, result.dtype)], "same_kind")
    ops.copyto(given, result)
    return given


def _loss(op: str, inputs: list[Any], reduction: Any, out: Any = None, by_weights: bool = False) -> Any:
    """The third input is a weight. With `by_weights` a mean divides by their sum, and not by their number."""
    kernel, reduction = lookup(f"_{op}"), reduction_of(op, reduction)
    if reduction == "none":
        return kernel(*inputs) if out is None else kernel(*inputs, out=out)
    x, y, weight, *more = (_operand(op, value) for value in inputs)
    dtype = checks.float_dtype(*(value for value in (x, y, weight, *more) if hasattr(value, "dtype")))
    if dtype.itemsize < 4:  # a float32 weight keeps the terms from being rounded, or overflowing, before their sum
        weight = ops.multiply(weight, np.float32(1))
    is_empty_mean = reduction == "mean" and 0 in (*_shape(x), *_shape(y))  # NaN, without NumPy's warning
    with np.errstate(all="ignore"):
        loss = reduce_mapped(kernel, [x, y, weight, *more], "sum" if is_empty_mean else reduction)
        if is_empty_mean or (by_weights and reduction == "mean"):
            loss = ops.divide(loss, 0 if is_empty_mean else ops.mean(weight))
    return _deliver(op, loss if loss.dtype == dtype else ops.astype(loss, dtype), out)


def _operand(op: str, value: Any) -> Any:
    checks.refuse_masked(op, "an argument", value)
    return value if type(value) in (int, float) else checks.with_shape(value)


def _shape(value: Any) -> tuple[int, ...]:
    return () if type(value) in (int, float) else checks.with_shape(value).shape


def _same_shape(op: str, input: Any, **others: Any) -> None:
    for name, value in others.items():
        if value is not None and _shape(value) != _shape(input):
            raise ValueError(f"{op}: {name} has shape {_shape(value)}, but input has shape {_shape(input)}")


def _broadcast_shape(op: str, *values: Any) -> tuple[int, ...]:
    shapes = [_shape(value) for value in values]
    try:
        return shapes[0] if len(set(shapes)) == 1 else np.broadcast_shapes(*shapes)
    except ValueError:
        raise ValueError(f"{op}: shapes {' and '.join(map(str, shapes))} do not broadcast") from None


def _weight(op: str, input: Any, weight: Any, name: str = "weight") -> Any:
    if weight is not None and not checks.broadcasts(_shape(weight), _shape(input)):
        raise ValueError(f"{op}: {name} of shape {_shape(weight)} does not broadcast to the input's {_shape(input)}")
    return 1.0 if weight is None else weight


def _regression(op: str, input: Any, target: Any, reduction: Any, *more: Any, by_weights: bool = False) -> Any:
    shapes = _shape(input), _shape(target)
    if shapes[0] != shapes[1]:
        _broadcast_shape(op, input, target)
        warnings.warn(
            f"{op}: input {shapes[0]} and target {shapes[1]} differ in shape, and are broadcast", stacklevel=4
        )
    return _loss(op, [input, target, *more], reduction, None, by_weights)


def _backward(op: str, grad_output: Any, input: Any, target: Any, reduction: Any, out: Any, *more: Any) -> Any:
    reduction, shape = reduction_of(op, reduction), _broadcast_shape(op, input, target)
    expected = shape if reduction == "none" else ()
    if _shape(grad_output) not in (expected, ()) and (reduction == "none" or math.prod(_shape(grad_output)) != 1):
        raise ValueError(f"{op}: grad_output must have shape {expected}, not {_shape(grad_output)}")
    scale = 1 / max(math.prod(shape), 1) if reduction == "mean" else 1.0
    return lookup(f"_{op}")(grad_output, input, target, *more, scale, out=out)


def _positive(op: str, name: str, value: Any, or_zero: bool = False) -> float:
    number = arguments.real(op, name, value)
    if not (number > 0 or (or_zero and number == 0)):
        raise ValueError(f"{op}: {name} must {'not be negative' if or_zero else 'be positive'}, but is {value}")
    return number


def _norm_loss(
    op: str,
    input: Any,
    target: Any,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
    weight: Any = None,
) -> Any:
    _same_shape(op, input, weight=weight)
    reduction = reduction_of(op, reduction, size_average, reduce)
    return _regression(op, input, target, reduction, 1.0 if weight is None else weight, by_weights=weight is not None)


def _aten_norm_loss(op: str, self: Any, target: Any, reduction: Any = 1, *, out: Any = None) -> Any:
    return _loss(op, [self, target, 1.0], reduction, out)


def _plain_backward(op: str, grad_output: Any, self: Any, target: Any, reduction: Any, *, out: Any = None) -> Any:
    return _backward(op, grad_output, self, target, reduction, out)


mse_loss = partial(_norm_loss, "mse_loss")
l1_loss = partial(_norm_loss, "l1_loss")
aten_mse_loss = partial(_aten_norm_loss, "mse_loss")
aten_l1_loss = partial(_aten_norm_loss, "l1_loss")
mse_loss_backward = partial(_plain_backward, "mse_loss_backward")
l1_loss_backward = partial(_plain_backward, "l1_loss_backward")
soft_margin_loss_backward = partial(_plain_backward, "soft_margin_loss_backward")


def huber_loss(input: Any, target: Any, reduction: str = "mean", delta: float = 1.0, weight: Any = None) -> Any:
    op = "huber_loss"
    _same_shape(op, input, weight=weight)
    return _regression(op, input, target, reduction, 1.0 if weight is None else weight, _positive(op, "delta", delta))


def aten_huber_loss(self: Any, target: Any, reduction: Any = 1, delta: float = 1.0, *, out: Any = None) -> Any:
    return _loss("huber_loss", [self, target, 1.0, _positive("huber_loss", "delta", delta)], reduction, out)


def huber_loss_backward(
    grad_output: Any, self: Any, target: Any, reduction: Any, delta: float, *, out: Any = None
) -> Any:
    op = "huber_loss_backward"
    return _backward(op, grad_output, self, target, reduction, out, _positive(op, "delta", delta))


def smooth_l1_loss(
    input: Any, target: Any, size_average: Any = None, reduce: Any = None, reduction: str = "mean", beta: float = 1.0
) -> Any:
    op = "smooth_l1_loss"
    return _regression(
        op, input, target, reduction_of(op, reduction, size_average, reduce), 1.0, _positive(op, "beta", beta, True)
    )


def aten_smooth_l1_loss(self: Any, target: Any, reduction: Any = 1, beta: float = 1.0, *, out: Any = None) -> Any:
    return _loss("smooth_l1_loss", [self, target, 1.0, _positive("smooth_l1_loss", "beta", beta, True)], reduction, out)


def smooth_l1_loss_backward(
    grad_output: Any, self: Any, target: Any, reduction: Any, beta: float, *, out: Any = None
) -> Any:
    op = "smooth_l1_loss_backward"
    return _backward(op, grad_output, self, target, reduction, out, _positive(op, "beta", beta, True))


def soft_margin_loss(
    input: Any, target: Any, size_average: Any = None, reduce: Any = None, reduction: str = "mean"
) -> Any:
    return aten_soft_margin_loss(input, target, reduction_of("soft_margin_loss", reduction, size_average, reduce))


def aten_soft_margin_loss(self: Any, target: Any, reduction: Any = 1, *, out: Any = None) -> Any:
    return _loss("soft_margin_loss", [self, target, 1.0], reduction, out)


def binary_cross_entropy(
    input: Any, target: Any, weight: Any = None, size_average: Any = None, reduce: Any = None, reduction: str = "mean"
) -> Any:
    return aten_binary_cross_entropy(
        input, target, weight, reduction_of("binary_cross_entropy", reduction, size_average, reduce)
    )


def aten_binary_cross_entropy(
    self: Any, target: Any, weight: Any = None, reduction: Any = 1, *, out: Any = None
) -> Any:
    """A value out of range makes the loss NaN, so the inputs need a pass of their own only then."""
    op = "binary_cross_entropy"
    _same_shape(op, self, target=target)
    loss = _loss(op, [self, target, _weight(op, self, weight)], reduction)
    if isinstance(loss, np.ndarray | np.generic) and loss.size and ops.isnan(ops.max(loss) if loss.ndim else loss):
        for name, value in (("input", self), ("target", target)):
            if not ops.all(ops.logical_and(ops.greater_equal(value, 0), ops.less_equal(value, 1))):
                raise ValueError(f"{op}: every element of {name} must lie between 0 and 1")
    return _deliver(op, loss, out)


def binary_cross_entropy_backward(
    grad_output: Any, self: Any, target: Any, weight: Any = None, reduction: Any = 1, *, out: Any = None
) -> Any:
    op = "binary_cross_entropy_backward"
    _same_shape(op, self, target=target)
    return _backward(op, grad_output, self, target, reduction, out, _weight(op, self, weight))


def binary_cross_entropy_with_logits(
    input: Any,
    target: Any,
    weight: Any = None,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
    pos_weight: Any = None,
) -> Any:
    op = "binary_cross_entropy_with_logits"
    _same_shape(op, input, target=target)
    inputs = [input, target, _weight(op, input, weight), _weight(op, input, pos_weight, "pos_weight")]
    return _loss(op, inputs, reduction_of(op, reduction, size_average, reduce))
