"""Compute the terms of losses with a weight, and their derivatives with a scale, so that neither costs a pass."""
from engine._kernels.elementwise.elementary.exponential cimport sigmoid
from engine._kernels.elementwise.elementary.logarithm cimport log, log1p
from engine._kernels.elementwise.losses.products cimport product_or_zero
from engine._kernels.elementwise.probability.logistic cimport log_expit
from engine._kernels.vec cimport *


cdef inline real squared_error(real x, real y, real weight) noexcept nogil:
    return product_or_zero((x - y) * (x - y), weight)


cdef inline real squared_error_backward(real gradient, real x, real y, real scale) noexcept nogil:
    return product_or_zero((x - y) * (scale + scale), gradient)


cdef inline real absolute_error(real x, real y, real weight) noexcept nogil:
    return product_or_zero(abs(x - y), weight)


cdef inline real absolute_error_backward(real gradient, real x, real y, real scale) noexcept nogil:
    cdef real gap = x - y
    return product_or_zero(select(abs(gap) > 0., scale ^ sign_of(gap), gap), gradient)


cdef inline real huber(real x, real y, real weight, real delta) noexcept nogil:
    cdef real gap = abs(x - y), inner = smaller(gap, delta)
    return product_or_zero(product_or_zero(inner, weight), fma(inner, -0.5, gap))


cdef inline real huber_backward(real gradient, real x, real y, real delta, real scale) noexcept nogil:
    return product_or_zero(smaller(larger(x - y, -delta), delta) * scale, gradient)


cdef inline real smooth_absolute_error(real x, real y, real weight, real beta) noexcept nogil:
    cdef real gap = abs(x - y)
    return product_or_zero(select(gap < beta, gap / beta * gap * 0.5, fma(beta, -0.5, gap)), weight)


cdef inline real smooth_absolute_error_backward(real gradient, real x, real y, real beta, real scale) noexcept nogil:
    cdef real gap = x - y, outer = select(abs(gap) > 0., scale ^ sign_of(gap), gap)
    return product_or_zero(select(abs(gap) < beta, gap / beta * scale, outer), gradient)


cdef inline real soft_margin(real x, real y, real weight) noexcept nogil:
    return product_or_zero(-log_expit(product_or_zero(x, y)), weight)


cdef inline real soft_margin_backward(real gradient, real x, real y, real scale) noexcept nogil:
    return product_or_zero(product_or_zero(sigmoid(product_or_zero(-x, y)), -y) * scale, gradient)


cdef inline real binary_entropy(real p, real y, real weight) noexcept nogil:
    """Stop the logarithms at -100, as ATen does. A p or y outside [0, 1] gives NaN, by which the op finds it."""
    cdef real loss = fma(y - 1., larger(log1p(-p), -100.), -y * larger(log(p), -100.))
    return select((y >= 0.) & (y <= 1.), product_or_zero(loss, weight), QUIET_NAN)


cdef inline real binary_entropy_backward(real gradient, real p, real y, real weight, real scale) noexcept nogil:
    return product_or_zero(product_or_zero((p - y) / larger((1. - p) * p, 1e-12), weight) * scale, gradient)


cdef inline real logit_entropy(real x, real y, real weight, real positive) noexcept nogil:
    """Take -log sigmoid(x) and -log sigmoid(-x) as the same small term plus max(-x, 0) and max(x, 0)."""
    cdef real small = -log_expit(abs(x)), if_true = small + larger(-x, 0.), if_false = small + larger(x, 0.)
    cdef real loss = fma(y * positive, if_true, (1. - y) * if_false) * weight
    if all_lanes(loss == loss):  # one test spares those of four products
        return loss
    if_true, if_false = product_or_zero(product_or_zero(y, positive), if_true), product_or_zero(1. - y, if_false)
    return select(loss == loss, loss, product_or_zero(if_true + if_false, weight))
