"""Activations made of exponentials. They take their limits at the infinities, where x times a gate would be NaN."""
from engine._kernels.elementwise.activations._coefficients cimport NORMAL_TAIL, TAIL_SHIFT
from engine._kernels.elementwise.elementary.exponential cimport exp, expm1, sigmoid
from engine._kernels.elementwise.elementary.scaled cimport scaled_gaussian
from engine._kernels.elementwise.probability.error cimport ndtr
from engine._kernels.elementwise.probability.logistic cimport log_expit
from engine._kernels.vec cimport *


cdef inline real saturated(real x) noexcept nogil:
    """Every gate here is exactly 0 or 1 well before these bounds."""
    return smaller(larger(x, -1e4), 1e4)


cdef inline real sigmoid_and_slope(real x, real* slope) noexcept nogil:
    """The slope as s (1 - s) would lose its digits where s is near 1."""
    cdef real decay = exp(-abs(x)), upper = 1. / (decay + 1.), lower = decay * upper
    slope[0] = upper * lower
    return select(x < 0., lower, upper)


cdef inline real elu(real x, real alpha, real scale, real input_scale) noexcept nogil:
    return select(x > 0., x, expm1(smaller(x, 0.) * input_scale) * alpha) * scale


cdef inline real elu_backward(real gradient, real x, real alpha, real scale, real input_scale) noexcept nogil:
    return gradient * scale * select(x > 0., 1., exp(smaller(x, 0.) * input_scale) * (alpha * input_scale))


cdef inline real elu_result_backward(real gradient, real y, real alpha, real scale, real input_scale) noexcept nogil:
    return gradient * select(y > 0., scale, fma(alpha, scale, y) * input_scale)


cdef inline real silu(real x) noexcept nogil:
    return larger(x, -1e4) * sigmoid(x)


cdef inline real silu_backward(real gradient, real x) noexcept nogil:
    cdef real slope, gate = sigmoid_and_slope(x, &slope)
    return gradient * fma(saturated(x), slope, gate)


cdef inline real gelu(real x) noexcept nogil:
    """max(x, 0) - |x| ndtr(-|x|). In float32 one polynomial covers that tail, faster than ndtr's table."""
    cdef real s
    if real is f32:
        s = abs(x) / (abs(x) + TAIL_SHIFT)
        return (larger(x, 0.) - scaled_gaussian(x, -0.5, polynomial(s - 0.5, NORMAL_TAIL) * s)) | sign_of(x)
    else:
        return larger(x, -1e4) * ndtr(x)


cdef inline real gelu_backward(real gradient, real x) noexcept nogil:
    cdef real density = scaled_gaussian(x, -0.5, full_like(x, 0.3989422804014327))
    return gradient * fma(saturated(x), density, ndtr(x))


cdef inline real gelu_argument(real x, double cubic) noexcept nogil:
    """2 sqrt(2 / pi) (x + cubic x^3). As (1 + tanh u) / 2 is sigmoid(2 u), the lower tail keeps its digits."""
    return x * fma(x * x, 1.5957691216057308 * cubic, 1.5957691216057308)


cdef inline real gelu_tanh(real x) noexcept nogil:
    return larger(x, -1e4) * sigmoid(gelu_argument(x, 0.044715))


cdef inline real gelu_tanh_backward(real gradient, real x) noexcept nogil:
    cdef real slope, gate = sigmoid_and_slope(gelu_argument(x, 0.044715), &slope)
    return gradient * fma(gelu_argument(saturated(x), 3 * 0.044715), slope, gate)


cdef inline real softplus(real x, real beta, real limit) noexcept nogil:
    return select(x * beta > limit, x, -log_expit(-x * beta) / beta)


cdef inline real softplus_backward(real gradient, real x, real beta, real limit) noexcept nogil:
    return select(x * beta > limit, gradient, gradient * sigmoid(x * beta))


cdef inline real log_sigmoid_backward(real gradient, real x) noexcept nogil:
    return gradient * sigmoid(-x)


cdef inline real glu(real x, real gate) noexcept nogil:
    return x * sigmoid(gate)


cdef inline real glu_backward(real gradient, real x, real gate, real* of_gate) noexcept nogil:
    cdef real slope, opening = sigmoid_and_slope(gate, &slope)
    of_gate[0] = gradient * x * slope
    return gradient * opening


cdef inline real sigmoid_backward(real gradient, real y) noexcept nogil:
    return gradient * (1. - y) * y


cdef inline real tanh_backward(real gradient, real y) noexcept nogil:
    return gradient * ((1. - y) * (1. + y))


cdef inline real logit_backward(real gradient, real p, real eps) noexcept nogil:
    """A negative eps stands for none; outside the domain the result is then NaN, and otherwise 0."""
    cdef real low = larger(eps, 0.)
    return select((p < low) | (p > 1. - low), keep(eps < 0., full_like(p, QUIET_NAN)), gradient / (p * (1. - p)))


cdef inline real softmax_backward(real gradient, real y, real total) noexcept nogil:
    return y * (gradient - total)


cdef inline real log_softmax_backward(real gradient, real y, real total) noexcept nogil:
    return fma(-exp(y), total, gradient)
