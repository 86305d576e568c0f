"""Exact sums and products: the rounded result and, beside it, what the rounding lost."""
from engine._kernels.vec cimport *


cdef inline real ordered_sum(real large, real small, real* lost) noexcept nogil:
    """For |large| >= |small|, or large = 0."""
    cdef real total = large + small
    lost[0] = (large - total) + small
    return total


cdef inline real exact_sum(real a, real b, real* lost) noexcept nogil:
    cdef real total = a + b, from_b = total - a
    lost[0] = (a - (total - from_b)) + (b - from_b)
    return total


cdef inline real upper_half(real x) noexcept nogil:
    """x rounded to half its digits, so that products of halves are exact."""
    cdef int dropped = (fraction_bits(x) + 2) // 2
    return bits_as(x, ((unsigned_bits(x) + <double>(1 << (dropped - 1))) >> dropped) << dropped)


cdef inline real product_error(real a, real b, real product) noexcept nogil:
    """a * b - product, exactly, where product is the rounded a * b and nothing overflows or underflows."""
    if HAS_FMA:
        return fma(a, b, -product)
    cdef real a_high = upper_half(a), b_high = upper_half(b), a_low = a - a_high, b_low = b - b_high
    return ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


cdef inline real exact_product(real a, real b, real* lost) noexcept nogil:
    cdef real product = a * b
    lost[0] = product_error(a, b, product)
    return product


cdef inline real residual(real target, real a, real b) noexcept nogil:
    """target - a * b, without the product's rounding, where the two nearly cancel."""
    if HAS_FMA:
        return fma(-a, b, target)
    return (target - a * b) - product_error(a, b, a * b)


cdef inline real product_plus(real a, real b, real small) noexcept nogil:
    """a * b + small, without the product's rounding, where the product is much the larger."""
    if HAS_FMA:
        return fma(a, b, small)
    return a * b + (product_error(a, b, a * b) + small)


cdef inline real ordered_fma(real a, real b, real large, real* lost) noexcept nogil:
    """Return a * b + large, to twice the precision, where the product is no larger than the result."""
    cdef real product_low, total
    if HAS_FMA:
        total = fma(a, b, large)
        lost[0] = fma(a, b, large - total)
    else:
        total = ordered_sum(large, exact_product(a, b, &product_low), lost)
        lost[0] = lost[0] + product_low
    return total


cdef inline real extended_product(real a, real a_low, real b, real b_low, real* low) noexcept nogil:
    """(a + a_low) * (b + b_low), to twice the precision."""
    cdef real product = a * b
    low[0] = fma(a, b_low, fma(a_low, b, product_error(a, b, product)))
    return product


cdef inline real extended_quotient(real a, real a_low, real b, real b_low, real* low) noexcept nogil:
    """(a + a_low) / (b + b_low), to twice the precision, with one division. 1 / b must be a normal number."""
    cdef real inverse = 1. / b, ratio = a * inverse
    low[0] = fma(-ratio, b_low, residual(a, ratio, b) + a_low) * inverse
    return ratio


cdef inline real extended_root(real x, real x_low, real* low) noexcept nogil:
    """sqrt(x + x_low), to twice the precision."""
    cdef real root = sqrt(x)
    low[0] = (residual(x, root, root) + x_low) / larger(root + root, SMALLEST_NORMAL)
    return root
