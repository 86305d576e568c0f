"""The pieces of x! = exp(x log x - x) * factor. An exponent near 700 needs ten more bits than a float has."""
from engine._kernels.elementwise.basic.floats cimport split_normal, split_positive
from engine._kernels.elementwise.elementary._coefficients cimport SQRT_HALF
from engine._kernels.elementwise.elementary.extended cimport exact_sum, extended_product, extended_quotient
from engine._kernels.elementwise.elementary.logarithm cimport log
from engine._kernels.elementwise.elementary.powers cimport log_long
from engine._kernels.elementwise.gammas._coefficients cimport *
from engine._kernels.vec cimport *
from engine._kernels.vec.piecewise cimport piecewise


cdef inline f64 log_parts(f64 x, f64* low) noexcept nogil:
    """log x to about 64 bits, for a positive normal x."""
    cdef f64 k, f = split_normal(x, full_like(x, SQRT_HALF), &k) - 1.
    return log_long(k, f, low)


cdef inline f64 log_of_parts(f64 x, f64 x_low, f64* low) noexcept nogil:
    cdef f64 high = out_of_line(x, log_parts, low)
    low[0] = low[0] + x_low / x
    return high


cdef inline f64 log_of_ratio(f64 a, f64 b, f64* low) noexcept nogil:
    """log(a / b) to about 64 bits, for any positive finite numbers: only their mantissas are divided."""
    cdef f64 a_exponent, b_exponent, k, ratio_low, zero = full_like(a, 0.), one = full_like(a, 1.)
    cdef f64 ratio = extended_quotient(
        split_positive(a, one, &a_exponent), zero, split_positive(b, one, &b_exponent), zero, &ratio_low
    )
    cdef f64 f = split_normal(ratio, full_like(a, SQRT_HALF), &k) - 1.
    cdef f64 high = log_long(k + (a_exponent - b_exponent), f, low)
    return exact_sum(high, low[0] + ratio_low / ratio, low)


cdef inline f64 plain_stirling_exponent(f64 x) noexcept nogil:
    return x * (log(x) - 1.)


cdef inline real stirling_exponent(real x, real* low) noexcept nogil:
    """x log x - x in two parts, for x in [1/16, 256]."""
    cdef f64 first, second, lost
    cdef real high
    if real is f32:
        first, second = plain_stirling_exponent(widen_low(x)), plain_stirling_exponent(widen_high(x))
        high = narrow(first, second)
        low[0] = narrow(first - widen_low(high), second - widen_high(high))
        return high
    else:
        high = exact_sum(log_parts(x, &first), full_like(x, -1.), &lost)
        return extended_product(high, first + lost, x, full_like(x, -0.), low)


cdef inline f64 stirling_factor(f64 x) noexcept nogil:
    """x! e^x / x^x, which tends to sqrt(2 pi x), for x >= 1/16."""
    cdef f64 result = piecewise(x, STIRLING)
    cdef Mask far = x > 256.
    if any_lane(far):
        return select(far, sqrt(x) * polynomial(1. / x, STIRLING_FAR), result)
    return result
