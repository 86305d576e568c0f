"""logit and the logarithm of its inverse."""
from engine._kernels.elementwise.basic.floats cimport exponent_of, subtract_bits
from engine._kernels.elementwise.elementary._coefficients cimport LN2_FULL_1
from engine._kernels.elementwise.elementary.exponential cimport exp
from engine._kernels.elementwise.elementary.logarithm cimport log, log_extended
from engine._kernels.elementwise.probability._coefficients cimport *
from engine._kernels.vec cimport *


cdef inline real logit(real p) noexcept nogil:
    """log(p / q) = k ln 2 + 2 atanh((m - q) / (m + q)), where q = 1 - p and m = p / 2^k.

    The difference of the two numbers' bits gives a k that puts m / q in [2/3, 3/2]. So m - q is exact, and with
    what the rounding of q lost it stays accurate through the zero at 1/2.
    """
    cdef real q = 1. - p, lost = (1. - q) - p
    cdef real gap = subtract_bits(p, subtract_bits(q, full_like(p, 1.5)))  # its exponent is k
    cdef real m = subtract_bits(p, subtract_bits(gap & full_like(p, INF), full_like(p, 1.)))
    cdef real k = exponent_of(gap), s = ((m - q) - lost) / (m + q), z = s * s
    cdef real result = fma(k, LN2_FULL_1, s * fma(z, polynomial(z, LOG_RATIO), 2.))
    cdef Mask ordinary = smaller(p, q) >= SMALLEST_NORMAL
    if all_lanes(ordinary):
        return result
    return select(ordinary, result, out_of_line(p / q, log[real]))


cdef inline real logit_clamped(real p, real eps) noexcept nogil:
    """ATen's: the lower bound wins where the two cross, and a negative eps clamps nothing."""
    return logit(select(eps >= 0., select(p < eps, eps, smaller(p, 1. - eps)), p))


cdef inline real log_expit(real x) noexcept nogil:
    """min(x, 0) - log1p(exp(-|x|)): two terms of one sign."""
    cdef real decay = exp(-abs(x)), total = decay + 1.
    return -(larger(-x, 0.) + log_extended(total, decay - (total - 1.), full_like(x, -0.)))
