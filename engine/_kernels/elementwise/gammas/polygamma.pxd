"""polygamma(n, x) = (-1)^(n + 1) n! zeta(n + 1, x), where zeta(s, x) is the sum of (x + k)^-s from k = 0.

A power magnifies the error of its base s times, so the terms have two parts. They are taken relative to the
largest, whose size joins that of n! in one exponent: no intermediate value leaves the range before the result does.
"""
from engine._kernels.elementwise.elementary.exponential cimport exp2
from engine._kernels.elementwise.elementary.extended cimport exact_sum, extended_product, extended_quotient
from engine._kernels.elementwise.elementary.scaled cimport scaled_exp
from engine._kernels.elementwise.gammas._coefficients cimport *
from engine._kernels.elementwise.gammas.circular cimport sign_of_parity
from engine._kernels.elementwise.gammas.digamma cimport digamma, trigamma
from engine._kernels.elementwise.gammas.stirling cimport log_of_ratio, stirling_factor
from engine._kernels.vec cimport *
from engine._kernels.vec.piecewise cimport entries
from engine._kernels.vec.wide cimport in_float64


cdef inline f64 power_by_squaring(f64 base, f64 base_low, u64 exponent, f64* low) noexcept nogil:
    """In two parts."""
    cdef Mask odd = (exponent & 1) != 0.
    cdef f64 result = select(odd, base, 1.), result_low = keep(odd, base_low), product, product_low
    exponent = exponent >> 1
    while not all_lanes(exponent == 0.):
        odd = (exponent & 1) != 0.
        base = extended_product(base, base_low, base, base_low, &base_low)
        if not all_lanes(~odd):
            product = extended_product(result, result_low, base, base_low, &product_low)
            result, result_low = select(odd, product, result), select(odd, product_low, result_low)
        exponent = exponent >> 1
    low[0] = result_low
    return result


cdef inline f64 euler_maclaurin(f64 s, f64 x) noexcept nogil:
    """zeta(s, x) x^s, for x >= 0.85 s + 8, where thirteen of Bernoulli's numbers give 56 bits."""
    cdef f64 v = 1. / x, square = v * v, total = full_like(x, entries(BERNOULLI)[12])
    cdef int j
    for j in range(12, 0, -1):
        total = fma(total, (s + <double>(2 * j - 1)) * (s + <double>(2 * j)) * square, entries(BERNOULLI)[j - 1])
    return x / (s - 1.) + fma(total, s * v, 0.5)


cdef inline f64 relative_zeta(f64 s, f64 unit, f64 x, f64 x_low, f64 bits, f64* low) noexcept nogil:
    """zeta(s, x + x_low) unit^s, for unit <= x.

    Terms are added until they fall below 2^-bits or the expansion holds, which takes at most 60.
    """
    cdef f64 zero = full_like(x, 0.), total = zero, total_low = zero, far = fma(s, 0.85, 8.), term, term_low, lost
    cdef f64 stop = smaller(far, unit * exp2(bits / s))
    cdef u64 exponent = unsigned_bits(s + ROUNDER) - unsigned_bits(full_like(s, ROUNDER))
    cdef Mask going
    while True:
        term = extended_quotient(unit, zero, x, x_low, &term_low)
        term = power_by_squaring(term, term_low, exponent, &term_low)
        going = x < stop
        if not any_lane(going):
            break
        total = exact_sum(total, keep(going, term), &lost)
        total_low = total_low + keep(going, lost + term_low)
        x = exact_sum(x, keep(going, full_like(x, 1.)), &lost)
        x_low = x_low + lost
    total = exact_sum(total, keep(x >= far, (term + term_low) * euler_maclaurin(s, x)), &lost)
    low[0] = total_low + lost
    return total


cdef inline f64 reflected_zeta(f64 s, f64 x, f64 r, f64 bits, f64 near, f64 near_low) noexcept nogil:
    """zeta(s, x) |r|^s for x < 0, with r = x - rint(x) and `near` the same for zeta(s, |r|).

    It is the sum over all the integers, on both sides of r, less the terms before x.
    """
    cdef f64 lost, other_low, before_low, one = full_like(x, 1.), odd = sign_of_parity(s), side = odd & r
    cdef f64 start = exact_sum(one, -abs(r), &lost)
    cdef f64 other = out_of_line(s, relative_zeta, abs(r), start, lost, bits, &other_low)
    start = exact_sum(one, -x, &lost)
    cdef f64 before = out_of_line(s, relative_zeta, abs(r), start, lost, bits, &before_low)
    cdef f64 both = exact_sum(near, other ^ odd, &lost) ^ side
    return (both - (before ^ odd)) + (((lost + (near_low + (other_low ^ odd))) ^ side) - (before_low ^ odd))


cdef inline f64 polygamma_by_zeta(f64 n, f64 x, bint for_float32) noexcept nogil:
    """For whole n in [2, 2^31)."""
    cdef f64 s = n + 1., r = x - rint(x), even_order = sign_of_parity(s), low, lost
    cdef Mask pole = (x <= 0.) & ~(abs(r) > 0.)
    # For even n the two sides of a half-integer cancel exactly, and what is left may be far below either.
    x = select((x < 0.) & (abs(r) == 0.5) & sign_bit(even_order), 1. - x, x)
    cdef Mask negative = (x < 0.) & ~pole
    # Beyond these bounds every result is out of range.
    cdef f64 unit = larger(smaller(select(negative, abs(r), abs(x)), 1e300), 1e-200)
    # Below 0 the sums may cancel, which takes more digits.
    cdef f64 bits = select(negative, 68., full_like(x, 32. if for_float32 else 57.))
    cdef f64 total = out_of_line(s, relative_zeta, unit, unit, full_like(x, 0.), bits, &low), zeta = total + low
    if any_lane(negative):
        r = select(negative, unit | sign_of(r), 0.5)
        total = reflected_zeta(s, select(negative, smaller(x, -unit), -0.5), r, bits, total, low)
        zeta = select(negative, total, zeta)
    cdef f64 exponent = exact_sum(out_of_line(n, log_of_ratio, unit, &low), full_like(x, -1.), &lost)
    exponent = extended_product(exponent, low + lost, n, full_like(x, 0.), &low)
    exponent = exact_sum(exponent, low, &low)
    cdef f64 size = scaled_exp(exponent, low, abs(zeta) / unit * stirling_factor(n))
    return select(x != x, x, select(pole, INF, size | sign_of(zeta)) ^ even_order)


cdef inline real polygamma(real n, real x) noexcept nogil:
    """NaN for an order that is not a whole number in [0, 2^31)."""
    cdef real result = full_like(x, QUIET_NAN)
    cdef Mask high = (n >= 2.) & (n < power_of_two(31)) & (n == rint(n))
    if not all_lanes(n != 0.):
        result = select(n == 0., out_of_line(x, digamma[real]), result)
    if not all_lanes(n != 1.):
        result = select(n == 1., trigamma(x), result)
    if not all_lanes(~high):
        x = in_float64(select(high, n, 2.), polygamma_by_zeta, select(high, x, 16.), real is f32)
        return select(high, x, result)
    return result
