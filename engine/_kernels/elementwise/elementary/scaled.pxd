"""A factor times an exponential, for results that are in range although the exponential alone is not."""
from engine._kernels.elementwise.basic.floats cimport add_bits, exponent_bits, scale_moderate
from engine._kernels.elementwise.elementary._coefficients cimport EXP, LN2_1, LN2_2, LOG2_E_1
from engine._kernels.elementwise.elementary.exponential cimport exp_is_normal
from engine._kernels.elementwise.elementary.extended cimport exact_product
from engine._kernels.vec cimport *


cdef inline real scaled_exp(real x, real x_low, real factor) noexcept nogil:
    """factor * exp(x + x_low), for a finite factor >= 0 and an x_low of a few ULPs of x. It adds about 1 ULP.

    Beyond |x| = 138 in float32 and 1100 in float64 the result is 0 or inf, whatever the other two hold.
    """
    cdef real rounded = fma(x, LOG2_E_1, ROUNDER), n = rounded - ROUNDER
    cdef real r = fma(n, -LN2_1, x) + fma(n, -LN2_2, x_low)
    cdef real mantissa = fma(factor * r, fma(polynomial(r, EXP), r, 1.), factor)
    cdef real result = mantissa * add_bits(exponent_bits(rounded), full_like(x, 1.))
    cdef Mask normal = exp_is_normal(x)
    if all_lanes(normal):
        return result
    mantissa = select(x > per_type(138., 1100.), INF, keep(~(x < per_type(-138., -1100.)), mantissa))
    return select(normal, result, scale_moderate(mantissa, n))  # scaling in two steps rounds a tiny factor twice


cdef inline real scaled_gaussian(real x, double scale, real factor) noexcept nogil:
    """factor * exp(scale * x^2), where scale is a signed power of two. Rounding x^2 would cost x^2 ULPs."""
    cdef real low, exponent = exact_product(x * scale, x, &low)
    return scaled_exp(exponent, low, factor)
