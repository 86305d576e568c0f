"""Give the activations the signatures of PyTorch and ATen.

Those that are elementwise do nothing to an array but hand it to a kernel, so that they fuse.
"""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.registry import lookup, ops
from engine._dispatch.overrides import as_any_array
from engine._dispatch.structured import Declaration, Output
from engine._ops.nn import checks

# The kernel of any other activation is the private op of its name.
_KERNELS = {name: f"aten.{name}" for name in ("relu", "silu", "hardsigmoid", "hardswish", "threshold", "sigmoid")}
_KERNELS |= {"tanh": "tanh", "logsigmoid": "special.log_expit", "log_sigmoid": "special.log_expit"}
_KERNELS |= {"relu6": "_hardtanh", "rrelu": "_leaky_relu"}


def activation(op: str, *inputs: Any, out: Any = None) -> Any:
    return lookup(_KERNELS.get(op, f"_{op}"))(*inputs, out=out)


def with_inplace(op: str, input: Any, *given: Any) -> Any:
    """Apply an activation whose last parameter is `inplace`."""
    if given[-1] and isinstance(input, (*arguments.SCALARS, np.generic, list, tuple)):
        raise TypeError(f"{op}: with inplace=True, input must be an ndarray, not {input.__class__.__name__}")
    return activation(op, input, *given[:-1], out=input if given[-1] else None)


def _check_order(op: str, claim: str, low: Any, high: Any) -> None:
    if isinstance(low, numbers.Real) and isinstance(high, numbers.Real) and not low <= high:
        raise ValueError(f"{op}: {claim}, but {low} > {high}")


def hardtanh(input: Any, min_val: Any, max_val: Any, inplace: bool) -> Any:
    _check_order("hardtanh", "min_val must not exceed max_val", min_val, max_val)
    return with_inplace("hardtanh", input, min_val, max_val, inplace)


def relu6(input: Any, inplace: bool) -> Any:
    return with_inplace("relu6", input, 0.0, 6.0, inplace)


def elu(input: Any, alpha: Any, inplace: bool) -> Any:
    return with_inplace("elu", input, alpha, 1, 1, inplace)


def elu_backward(grad_output: Any, alpha: Any, scale: Any, input_scale: Any, is_result: bool, x: Any, out: Any) -> Any:
    if is_result:
        _check_order("elu_backward", "the result tells the input's sign only if alpha is not negative", 0, alpha)
    kernel = ops._elu_result_backward if is_result else ops._elu_backward
    return kernel(grad_output, x, alpha, scale, input_scale, out=out)


def leaky_relu_backward(grad_output: Any, self: Any, slope: Any, is_result: bool, out: Any) -> Any:
    if is_result:
        claim = "the result tells the input's sign only if the slope is not negative"
        _check_order("leaky_relu_backward", claim, 0, slope)
    return ops._leaky_relu_backward(grad_output, self, slope, out=out)


def _gelu_kernel(op: str, approximate: str) -> Any:
    is_tanh = arguments.choice(op, "approximate", approximate, ("none", "tanh")) == "tanh"
    return lookup(f"_{op}".replace("gelu", "gelu_tanh") if is_tanh else f"_{op}")


def gelu(input: Any, approximate: str, out: Any = None) -> Any:
    return _gelu_kernel("gelu", approximate)(input, out=out)


def gelu_backward(grad_output: Any, self: Any, approximate: str, out: Any) -> Any:
    return _gelu_kernel("gelu_backward", approximate)(grad_output, self, out=out)


def softshrink(input: Any, lambd: Any, out: Any = None) -> Any:
    _check_order("softshrink", "lambd must not be negative", 0, lambd)
    return ops._softshrink(input, lambd, out=out)


def add_relu(self: Any, other: Any, alpha: Any, out: Any) -> Any:
    return ops._add_relu(self, other, alpha, out=out)


def log_sigmoid_forward(self: Any) -> Any:
    result = activation("log_sigmoid", self)
    with planning.ignoring("all"):
        return result, ops.exp(ops.copysign(self, -1.0, dtype=result.dtype))


def log_sigmoid_backward(grad_output: Any, self: Any, buffer: Any, out: Any) -> Any:
    return ops._log_sigmoid_backward(grad_output, self, out=out)


def logit_backward(grad_output: Any, self: Any, eps: Any, out: Any) -> Any:
    return ops._logit_backward(grad_output, self, -1.0 if eps is None else eps, out=out)


def _slope_bounds(op: str, lower: Any, upper: Any) -> tuple[float, float]:
    bounds = arguments.real(op, "lower", lower), arguments.real(op, "upper", upper)
    _check_order(op, "lower must not exceed upper", *bounds)
    return bounds


def slopes_meta(op: str, input: Any, lower: float, upper: float, rng: Any) -> Declaration:
    x = checks.real_array(op, "input", input)
    return Declaration([Output(x.shape, checks.float_dtype(x))], (x, lower, upper, rng))


def slopes(out: np.ndarray, x: np.ndarray, lower: float, upper: float, rng: Any) -> None:
    """Draw for every element, so that its slope does not depend on the signs of the others."""
    drawn = checks.generator_samples(x.shape, checks.compute_dtype(out.dtype), rng)
    ops.where(ops.less_equal(x, 0), ops.add(lower, drawn, alpha=upper - lower), 1, out=out)


def rrelu(op: str, input: Any, lower: Any, upper: Any, training: bool, inplace: bool, rng: Any) -> Any:
    lower, upper = _slope_bounds(op, lower, upper)
    slope = ops._rrelu_slopes(op, input, lower, upper, rng) if training else (lower + upper) / 2
    return with_inplace(op, input, slope, inplace)


def rrelu_with_noise(op: str, self: Any, noise: Any, lower: Any, upper: Any, training: bool, rng: Any, out: Any) -> Any:
    lower, upper = _slope_bounds(op, lower, upper)
    if not training:
        return ops._leaky_relu(self, (lower + upper) / 2, out=out)
    checks.updated_array(op, "noise", noise, checks.real_array(op, "input", self).shape)
    drawn = ops._rrelu_slopes(op, self, lower, upper, rng)
    result = ops._leaky_relu(self, drawn, out=out)
    ops.copyto(noise, drawn, "unsafe")
    return result


def rrelu_with_noise_backward(
    op: str, grad_output: Any, self: Any, noise: Any, lower: Any, upper: Any, training: bool, is_result: bool, out: Any
) -> Any:
    slope = sum(_slope_bounds(op, lower, upper)) / 2
    saved = checks.real_array(op, "noise", noise) if training else checks.real_array(op, "input", self)
    checks.real_array(op, "grad_output", grad_output, saved.shape)
    if training:
        return ops._leaky_relu_backward(grad_output, 0, noise, out=out)  # at 0 the slope applies
    return leaky_relu_backward(grad_output, self, slope, is_result, out)


def _halves(op: str, x: Any, dim: Any) -> tuple[Any, Any]:
    axis = arguments.axis(op, dim, x.ndim)
    half, odd = divmod(x.shape[axis], 2)
    if odd:
        raise ValueError(f"{op}: axis {axis} of shape {x.shape} cannot be halved")
    return x[(*[slice(None)] * axis, slice(half))], x[(*[slice(None)] * axis, slice(half, None))]


def glu(input: Any, dim: int, out: Any = None) -> Any:
    x, gate = _halves("glu", as_any_array(input), dim)
    if hasattr(out, "shape") and out.shape != x.shape:  # the kernel would broadcast to it
        raise ValueError(f"glu: out has shape {out.shape}, but the result has shape {x.shape}")
    return ops._glu(x, gate, out=out)


def glu_backward(op: str, grad_output: Any, self: Any, dim: Any) -> Declaration:
    x = checks.real_array(op, "input", self)
    gradient = checks.real_array(op, "grad_output", grad_output, _halves(op, x, dim)[0].shape)
    return Declaration([Output(x.shape, checks.float_dtype(gradient, x))], (op, gradient, x, dim))


def glu_backward_impl(out: np.ndarray, op: str, gradient: np.ndarray, x: np.ndarray, dim: int) -> None:
    ops._glu_backward(gradient, *_halves(op, x, dim), out=_halves(op, out, dim))


def softmax(op: str, input: Any, dim: Any, _stacklevel: int, dtype: Any, axis: Any) -> Any:
    x = as_any_array(input)
    axis = arguments.either(op, 0 if x.ndim in (0, 1, 3) else 1, dim=dim, axis=axis)  # the default is PyTorch's
    return lookup(op)(x, arguments.axis(op, axis, x.ndim or 1), dtype=dtype)


def softmax_backward(op: str, grad_output: Any, output: Any, dim: Any, input_dtype: Any) -> Declaration:
    op = f"_{op}"
    y = checks.real_array(op, "output", output)
    gradient = checks.real_array(op, "grad_output", grad_output, y.shape)
    dtype = checks.float_dtype(gradient, y) if input_dtype is None else np.dtype(input_dtype)
    if dtype != checks.float_dtype(np.empty(0, dtype)):
        raise TypeError(f"{op}: input_dtype must be a float, not {dtype}")
    return Declaration([Output(y.shape, dtype)], (op, gradient, y, arguments.axis(op, dim, y.ndim or 1)))


@checks.quietly
def softmax_backward_impl(out: np.ndarray, op: str, gradient: np.ndarray, y: np.ndarray, axis: int) -> None:
    dtype, is_log = checks.compute_dtype(checks.float_dtype(gradient, y)), "log" in op
    terms = gradient if is_log else ops.multiply(gradient, y, out=out if out.dtype == dtype else None, dtype=dtype)
    total = ops.sum(terms, axis, dtype, keepdims=True)
    (ops._log_softmax_backward if is_log else ops._softmax_backward)(gradient, y, total, out=out, casting="unsafe")
