"""Compute the losses that are a sum of elementwise terms in one pass, and their gradients."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.registry import lookup, ops
from engine._dispatch.overrides import as_any_array
from engine._dispatch.structured import deliver
from engine._ops.nn import checks
from engine._ops.reductions.mapped import reduce_mapped

REDUCTIONS = ("none", "mean", "sum")  # in the order of ATen's numbers
_THRESHOLDS = {"huber": "delta", "smooth": "beta"}  # the parameter's name, by the first word of the op's


def reduction_of(op: str, reduction: Any, size_average: Any = None, reduce: Any = None) -> str:
    """Return the reduction's name. Either of PyTorch's two older switches overrides `reduction`."""
    if size_average is None and reduce is None:
        return checks.numbered_choice(op, "reduction", reduction, REDUCTIONS)
    return "none" if reduce is not None and not reduce else "mean" if size_average is None or size_average else "sum"


def _loss(op: str, inputs: list[Any], reduction: Any, out: Any = None, by_weights: bool = False) -> Any:
    """Reduce the kernel's terms. The third input is a weight; with `by_weights`, a mean divides by its sum."""
    kernel, reduction = lookup(f"_{op}"), reduction_of(op, reduction)
    if reduction == "none":
        return kernel(*inputs, out=out)
    if any(hasattr(value, "mask") and np.ma.is_masked(value) for value in inputs):
        raise TypeError(f"{op}: an argument has masked elements, which this op cannot leave out; fill them first")
    x, y, weight, *more = (value if type(value) in (int, float) else as_any_array(value) for value in inputs)
    dtype = checks.float_dtype(*(value for value in (x, y, weight, *more) if hasattr(value, "dtype")))
    if dtype.itemsize < 4:  # a float32 weight keeps the terms from being rounded, or overflowing, before their sum
        weight = ops.multiply(weight, np.float32(1))
    is_empty_mean = reduction == "mean" and 0 in (*_shape(x), *_shape(y))  # NaN, without NumPy's warning
    with planning.ignoring("all"):
        loss = reduce_mapped(kernel, [x, y, weight, *more], "sum" if is_empty_mean else reduction)
        if is_empty_mean or (by_weights and reduction == "mean"):
            loss = ops.divide(loss, 0 if is_empty_mean else ops.mean(weight))
    return _into(op, loss if loss.dtype == dtype else ops._astype(loss, dtype=dtype, casting="unsafe"), out)


def _into(op: str, loss: Any, out: Any) -> Any:
    return loss if out is None else deliver(op, (loss,), out)[0]


def _shape(value: Any) -> tuple[int, ...]:
    return () if type(value) in (int, float) else as_any_array(value).shape


def _same_shape(op: str, input: Any, name: str, value: Any) -> None:
    if value is not None and _shape(value) != _shape(input):
        raise ValueError(f"{op}: {name} has shape {_shape(value)}, but input has shape {_shape(input)}")


def _weight(op: str, input: Any, weight: Any, name: str = "weight") -> Any:
    if weight is not None:
        arguments.check_broadcast(op, name, _shape(weight), _shape(input))
    return 1.0 if weight is None else weight


def _threshold(op: str, value: Any) -> float:
    """Check huber_loss's delta, or smooth_l1_loss's beta, which may be zero."""
    name = _THRESHOLDS[op.partition("_")[0]]
    number = arguments.real(op, name, value)
    if not (number > 0 or (name == "beta" and number == 0)):
        raise ValueError(f"{op}: {name} must {'not be negative' if name == 'beta' else 'be positive'}, but is {value}")
    return number


def _regression(op: str, input: Any, target: Any, reduction: Any, weight: Any, *threshold: Any) -> Any:
    """Compute a loss of `engine.nn`, which warns where it broadcasts. Only a norm's mean divides by the weights."""
    _same_shape(op, input, "weight", weight)
    inputs = [input, target, 1.0 if weight is None else weight, *(_threshold(op, each) for each in threshold)]
    shapes = _shape(input), _shape(target)
    if shapes[0] != shapes[1]:
        arguments.broadcast_shapes(op, *shapes)
        message = f"{op}: input {shapes[0]} and target {shapes[1]} differ in shape, and are broadcast"
        arguments.warn(message, UserWarning)
    return _loss(op, inputs, reduction, by_weights=weight is not None and not threshold)


def norm_loss(op: str, input: Any, target: Any, size_average: Any, reduce: Any, reduction: Any, weight: Any) -> Any:
    return _regression(op, input, target, reduction_of(op, reduction, size_average, reduce), weight)


def huber_loss(op: str, input: Any, target: Any, reduction: Any, delta: Any, weight: Any) -> Any:
    return _regression(op, input, target, reduction, weight, delta)


def smooth_l1_loss(op: str, input: Any, target: Any, size_average: Any, reduce: Any, reduction: Any, beta: Any) -> Any:
    return _regression(op, input, target, reduction_of(op, reduction, size_average, reduce), None, beta)


def soft_margin_loss(op: str, input: Any, target: Any, size_average: Any, reduce: Any, reduction: Any) -> Any:
    return _loss(op, [input, target, 1.0], reduction_of(op, reduction, size_average, reduce))


def aten_loss(op: str, self: Any, target: Any, reduction: Any, *threshold: Any, out: Any) -> Any:
    return _loss(op, [self, target, 1.0, *(_threshold(op, each) for each in threshold)], reduction, out)


def _backward(op: str, grad_output: Any, input: Any, target: Any, reduction: Any, out: Any, *more: Any) -> Any:
    reduction, shape = reduction_of(op, reduction), arguments.broadcast_shapes(op, _shape(input), _shape(target))
    expected = shape if reduction == "none" else ()
    if _shape(grad_output) not in (expected, ()) and (reduction == "none" or math.prod(_shape(grad_output)) != 1):
        raise ValueError(f"{op}: grad_output must have shape {expected}, not {_shape(grad_output)}")
    scale = 1 / max(math.prod(shape), 1) if reduction == "mean" else 1.0
    return lookup(f"_{op}")(grad_output, input, target, *more, scale, out=out)


def backward(op: str, grad_output: Any, self: Any, target: Any, reduction: Any, *threshold: Any, out: Any) -> Any:
    return _backward(op, grad_output, self, target, reduction, out, *(_threshold(op, each) for each in threshold))


def binary_entropy(op: str, input: Any, target: Any, weight: Any, size_average: Any, reduce: Any, how: Any) -> Any:
    return aten_binary_entropy(op, input, target, weight, reduction_of(op, how, size_average, reduce), None)


def aten_binary_entropy(op: str, self: Any, target: Any, weight: Any, reduction: Any, out: Any) -> Any:
    """Check the inputs' range only if the loss is NaN, as a value out of range makes it."""
    _same_shape(op, self, "target", target)
    loss = _loss(op, [self, target, _weight(op, self, weight)], reduction)
    if isinstance(loss, np.ndarray | np.generic):
        checks.call_if_nan(loss, _check_probabilities, op, self, target)
    return _into(op, loss, out)


def _check_probabilities(op: str, input: Any, target: Any) -> None:
    checks.in_unit_interval(op, "input", input)
    checks.in_unit_interval(op, "target", target)


def binary_entropy_backward(op: str, gradient: Any, x: Any, target: Any, weight: Any, reduction: Any, out: Any) -> Any:
    _same_shape(op, x, "target", target)
    return _backward(op, gradient, x, target, reduction, out, _weight(op, x, weight))


def logit_entropy(
    op: str, input: Any, target: Any, weight: Any, size_average: Any, reduce: Any, reduction: Any, pos_weight: Any
) -> Any:
    _same_shape(op, input, "target", target)
    inputs = [input, target, _weight(op, input, weight), _weight(op, input, pos_weight, "pos_weight")]
    return _loss(op, inputs, reduction_of(op, reduction, size_average, reduce))
