"""Each term takes a weight, and each derivative a scale, so that neither costs a pass of its own."""
from engine._kernels.elementwise.elementary.exponential cimport sigmoid
from engine._kernels.elementwise.elementary.logarithm cimport log, log1p
from engine._kernels.elementwise.probability.logistic cimport log_expit
from engine._kernels.vec cimport *


cdef inline real squared_error(real x, real y, real weight) noexcept nogil:
    return (x - y) * (x - y) * weight


cdef inline real squared_error_backward(real gradient, real x, real y, real scale) noexcept nogil:
    return (x - y) * (scale + scale) * gradient


cdef inline real absolute_error(real x, real y, real weight) noexcept nogil:
    return abs(x - y) * weight


cdef inline real absolute_error_backward(real gradient, real x, real y, real scale) noexcept nogil:
    cdef real gap = x - y
    return select(abs(gap) > 0., scale ^ sign_of(gap), gap) * gradient


cdef inline real huber(real x, real y, real weight, real delta) noexcept nogil:
    cdef real gap = abs(x - y), inner = smaller(gap, delta)
    return inner * weight * fma(inner, -0.5, gap)


cdef inline real huber_backward(real gradient, real x, real y, real delta, real scale) noexcept nogil:
    return smaller(larger(x - y, -delta), delta) * scale * gradient


cdef inline real smooth_absolute_error(real x, real y, real weight, real beta) noexcept nogil:
    cdef real gap = abs(x - y)
    return select(gap < beta, gap / beta * gap * 0.5, fma(beta, -0.5, gap)) * weight


cdef inline real smooth_absolute_error_backward(real gradient, real x, real y, real beta, real scale) noexcept nogil:
    cdef real gap = x - y
    return select(abs(gap) < beta, gap / beta * scale * gradient, absolute_error_backward(gradient, x, y, scale))


cdef inline real soft_margin(real x, real y, real weight) noexcept nogil:
    return -log_expit(x * y) * weight


cdef inline real soft_margin_backward(real gradient, real x, real y, real scale) noexcept nogil:
    return sigmoid(-x * y) * -y * scale * gradient


cdef inline real binary_entropy(real p, real y, real weight) noexcept nogil:
    """Logarithms stop at -100, as in ATen. A p or y outside [0, 1] gives NaN, by which the op finds it."""
    cdef real loss = fma(y - 1., larger(log1p(-p), -100.), -y * larger(log(p), -100.))
    return select((y >= 0.) & (y <= 1.), loss * weight, QUIET_NAN)


cdef inline real binary_entropy_backward(real gradient, real p, real y, real weight, real scale) noexcept nogil:
    return (p - y) / larger((1. - p) * p, 1e-12) * weight * scale * gradient


cdef inline real logit_entropy(real x, real y, real weight, real positive) noexcept nogil:
    """-log sigmoid(x) and -log sigmoid(-x) are the same small term plus max(-x, 0) and max(x, 0)."""
    cdef real small = -log_expit(abs(x))
    return fma(y * positive, small + larger(-x, 0.), (1. - y) * (small + larger(x, 0.))) * weight
