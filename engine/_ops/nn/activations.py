"""Activations with the signatures of PyTorch and ATen. Those that are elementwise do nothing to an array but hand
it to a kernel, so that they fuse."""

from __future__ import annotations

import numbers
from functools import partial
from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.registry import lookup, ops
from engine._dispatch.structured import Declaration, Output
from engine._ops.nn import checks


def _call(name: str, out: Any, *inputs: Any) -> Any:
    """A call without keywords takes the short cut for small arrays."""
    return lookup(name)(*inputs) if out is None else lookup(name)(*inputs, out=out)


def _plain(name: str, input: Any, inplace: bool = False) -> Any:
    return _call(name, input if inplace else None, input)


def _forward(name: str, input: Any) -> Any:
    return lookup(name)(input)


relu = partial(_plain, "aten.relu")
silu = partial(_plain, "aten.silu")
hardsigmoid = partial(_plain, "aten.hardsigmoid")
hardswish = partial(_plain, "aten.hardswish")
sigmoid = partial(_forward, "aten.sigmoid")
tanh = partial(_forward, "tanh")
logsigmoid = partial(_forward, "special.log_expit")


def _check_order(op: str, claim: str, low: Any, high: Any) -> None:
    if isinstance(low, numbers.Real) and isinstance(high, numbers.Real) and not low <= high:
        raise ValueError(f"{op}: {claim}, but {low} > {high}")


def threshold(input: Any, threshold: Any, value: Any, inplace: bool = False) -> Any:
    return _call("aten.threshold", input if inplace else None, input, threshold, value)


def hardtanh(input: Any, min_val: Any = -1.0, max_val: Any = 1.0, inplace: bool = False) -> Any:
    _check_order("hardtanh", "min_val must not exceed max_val", min_val, max_val)
    return aten_hardtanh(input, min_val, max_val, out=input if inplace else None)


def aten_hardtanh(self: Any, min_val: Any = -1, max_val: Any = 1, *, out: Any = None) -> Any:
    return _call("_hardtanh", out, self, min_val, max_val)


def relu6(input: Any, inplace: bool = False) -> Any:
    return hardtanh(input, 0.0, 6.0, inplace)


def elu(input: Any, alpha: Any = 1.0, inplace: bool = False) -> Any:
    return aten_elu(input, alpha, out=input if inplace else None)


def aten_elu(self: Any, alpha: Any = 1, scale: Any = 1, input_scale: Any = 1, *, out: Any = None) -> Any:
    return _call("_elu", out, self, alpha, scale, input_scale)


def elu_backward(
    grad_output: Any, alpha: Any, scale: Any, input_scale: Any, is_result: bool, self_or_result: Any, *, out: Any = None
) -> Any:
    if is_result:
        _check_order("elu_backward", "the result tells the input's sign only if alpha is not negative", 0, alpha)
    name = "_elu_result_backward" if is_result else "_elu_backward"
    return _call(name, out, grad_output, self_or_result, alpha, scale, input_scale)


def leaky_relu(input: Any, negative_slope: Any = 0.01, inplace: bool = False) -> Any:
    return aten_leaky_relu(input, negative_slope, out=input if inplace else None)


def aten_leaky_relu(self: Any, negative_slope: Any = 0.01, *, out: Any = None) -> Any:
    return _call("_leaky_relu", out, self, negative_slope)


def leaky_relu_backward(
    grad_output: Any, self: Any, negative_slope: Any, self_is_result: bool, *, out: Any = None
) -> Any:
    if self_is_result:
        _check_order(
            "leaky_relu_backward",
            "the result tells the input's sign only if the slope is not negative",
            0,
            negative_slope,
        )
    return _call("_leaky_relu_backward", out, grad_output, self, negative_slope)


def _gelu_kernel(op: str, approximate: str) -> str:
    return "_gelu_tanh" if checks.choice(op, "approximate", approximate, ("none", "tanh")) == "tanh" else "_gelu"


def gelu(input: Any, approximate: str = "none") -> Any:
    return aten_gelu(input, approximate=approximate)


def aten_gelu(self: Any, *, approximate: str = "none", out: Any = None) -> Any:
    return _call(_gelu_kernel("gelu", approximate), out, self)


def gelu_backward(grad_output: Any, self: Any, *, approximate: str = "none", out: Any = None) -> Any:
    return _call(_gelu_kernel("gelu_backward", approximate) + "_backward", out, grad_output, self)


def softplus(input: Any, beta: Any = 1.0, threshold: Any = 20.0) -> Any:
    return aten_softplus(input, beta, threshold)


def aten_softplus(self: Any, beta: Any = 1, threshold: Any = 20, *, out: Any = None) -> Any:
    return _call("_softplus", out, self, beta, threshold)


def softshrink(input: Any, lambd: Any = 0.5) -> Any:
    return aten_softshrink(input, lambd)


def aten_softshrink(self: Any, lambd: Any = 0.5, *, out: Any = None) -> Any:
    _check_order("softshrink", "lambd must not be negative", 0, lambd)
    return _call("_softshrink", out, self, lambd)


def add_relu(self: Any, other: Any, *, alpha: Any = 1, out: Any = None) -> Any:
    return _call("_add_relu", out, self, other, alpha)


def log_sigmoid(self: Any, *, out: Any = None) -> Any:
    return _call("special.log_expit", out, self)


def log_sigmoid_forward(self: Any) -> Any:
    result = log_sigmoid(self)
    with np.errstate(under="ignore"):
        return result, ops.exp(ops.copysign(self, -1.0, dtype=result.dtype))


def log_sigmoid_backward(grad_output: Any, self: Any, buffer: Any = None, *, out: Any = None) -> Any:
    return _call("_log_sigmoid_backward", out, grad_output, self)


def logit_backward(grad_output: Any, self: Any, eps: Any = None, *, out: Any = None) -> Any:
    return _call("_logit_backward", out, grad_output, self, -1.0 if eps is None else eps)


def _slope_bounds(op: str, lower: Any, upper: Any) -> tuple[float, float]:
    bounds = arguments.real(op, "lower", lower), arguments.real(op, "upper", upper)
    _check_order(op, "lower must not exceed upper", *bounds)
    return bounds


def slopes_meta(op: str, input: Any, lower: float, upper: float, rng: Any) -> Declaration:
    x = checks.real_array(op, "input", input)
    return Declaration([Output(x.shape, checks.float_dtype(x))], (x, lower, upper, rng))


def slopes(out: np.ndarray, x: np.ndarray, lower: float, upper: float, rng: Any) -> None:
    """Every element draws, so that its slope does not depend on the signs of the others."""
    drawn = np.random.default_rng(rng).random(x.shape, checks.compute_dtype(out.dtype))
    ops.where(ops.less_equal(x, 0), ops.add(lower, drawn, alpha=upper - lower), 1, out=out)


def rrelu(
    input: Any,
    lower: Any = 0.125,
    upper: Any = 1 / 3,
    training: bool = False,
    inplace: bool = False,
    *,
    rng: Any = None,
) -> Any:
    lower, upper = _slope_bounds("rrelu", lower, upper)
    return leaky_relu(
        input, ops._rrelu_slopes("rrelu", input, lower, upper, rng) if training else (lower + upper) / 2, inplace
    )


def rrelu_with_noise(
    self: Any,
    noise: Any,
    lower: Any = 0.125,
    upper: Any = 1 / 3,
    training: bool = False,
    generator: Any = None,
    *,
    out: Any = None,
) -> Any:
    op = "rrelu_with_noise"
    lower, upper = _slope_bounds(op, lower, upper)
    if not training:
        return aten_leaky_relu(self, (lower + upper) / 2, out=out)
    checks.updated_array(op, "noise", noise, checks.real_array(op, "input", self).shape)
    drawn = ops._rrelu_slopes(op, self, lower, upper, generator)
    result = aten_leaky_relu(self, drawn, out=out)
    ops.copyto(noise, drawn, "unsafe")
    return result


def rrelu_with_noise_backward(
    grad_output: Any,
    self: Any,
    noise: Any,
    lower: Any,
    upper: Any,
    training: bool,
    self_is_result: bool,
    *,
    out: Any = None,
) -> Any:
    op = "rrelu_with_noise_backward"
    slope = sum(_slope_bounds(op, lower, upper)) / 2
    checks.real_array(
        op,
        "grad_output",
        grad_output,
        checks.real_array(op, "noise" if training else "input", noise if training else self).shape,
    )
    if training:
        return _call("_leaky_relu_backward", out, grad_output, 0, noise)  # at 0 the slope applies
    return leaky_relu_backward(grad_output, self, slope, self_is_result, out=out)


def _halves(op: str, x: Any, dim: Any) -> tuple[Any, Any]:
    axis = arguments.axis(op, dim, x.ndim)
    half, odd = divmod(x.shape[axis], 2)
    if odd:
        raise ValueError(f"{op}: axis {axis} of shape {x.shape} cannot be halved")
    return x[(*[slice(None)] * axis, slice(half))], x[(*[slice(None)] * axis, slice(half, None))]


def glu(input: Any, dim: int = -1) -> Any:
    return aten_glu(input, dim)


def aten_glu(self: Any, dim: int = -1, *, out: Any = None) -> Any:
    return _call("_glu", out, *_halves("glu", checks.with_shape(self), dim))


def glu_backward(grad_output: Any, self: Any, dim: Any) -> Declaration:
    op = "glu_backward"
    x = checks.real_array(op, "input", self)
    gradient = checks.real_array(op, "grad_output", grad_output, _halves(op, x, dim)[0].shape)
    return Declaration([Output(x.shape, checks.float_dtype(gradient, x))], (op, gradient, x, dim))


def glu_backward_impl(out: np.ndarray, op: str, gradient: np.ndarray, x: np.ndarray, dim: int) -> None:
    ops._glu_backward(gradient, *_halves(op, x, dim), out=_halves(op, out, dim))


def _softmax_axis(op: str, dim: Any, ndim: int) -> int | None:
    """As in ATen, a scalar counts as one element along axis 0."""
    return arguments.axis(op, dim, ndim) if ndim or dim not in (0, -1) else None


def _softmax(op: str, input: Any, dim: Any = None, _stacklevel: int = 3, dtype: Any = None) -> Any:
    x = checks.with_shape(input)
    x = x if dtype is None else ops.astype(x, dtype, copy=False)
    axis = (0 if x.ndim in (0, 1, 3) else 1) if dim is None else dim  # PyTorch's old rule
    return lookup(f"special.{op}")(x, _softmax_axis(op, axis, x.ndim))


softmax = partial(_softmax, "softmax")
log_softmax = partial(_softmax, "log_softmax")


def _softmax_backward(op: str, grad_output: Any, output: Any, dim: Any, input_dtype: Any) -> Declaration:
    y = checks.real_array(op, "output", output)
    gradient = checks.real_array(op, "grad_output", grad_output, y.shape)
    dtype = checks.float_dtype(gradient, y) if input_dtype is None else np.dtype(input_dtype)
    if dtype != checks.float_dtype(np.empty(0, dtype)):
        raise TypeError(f"{op}: input_dtype must be a float, not {dtype}")
    return Declaration([Output(y.shape, dtype)], (op, gradient, y, _softmax_axis(op, dim, y.ndim)))


@np.errstate(all="ignore")
def softmax_backward_impl(out: np.ndarray, op: str, gradient: np.ndarray, y: np.ndarray, axis: int | None) -> None:
    dtype, is_log = checks.compute_dtype(checks.float_dtype(gradient, y)), "log" in op
    terms = gradient if is_log else ops.multiply(gradient, y, out=out if out.dtype == dtype else None, dtype=dtype)
    total = ops.sum(terms, axis, dtype, keepdims=True)
    (ops._log_softmax_backward if is_log else ops._softmax_backward)(gradient, y, total, out=out, casting="unsafe")


softmax_backward_data = partial(_softmax_backward, "_softmax_backward_data")
log_softmax_backward_data = partial(_softmax_backward, "_log_softmax_backward_data")
