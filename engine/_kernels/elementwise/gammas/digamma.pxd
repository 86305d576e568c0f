"""The first two derivatives of log gamma."""
from engine._kernels.elementwise.elementary.extended cimport exact_sum, extended_product, extended_quotient, ordered_sum
from engine._kernels.elementwise.elementary.logarithm cimport log
from engine._kernels.elementwise.gammas._coefficients cimport *
from engine._kernels.elementwise.gammas.circular cimport long_cotangent, sine_over_pi
from engine._kernels.elementwise.gammas.stirling cimport log_of_parts
from engine._kernels.vec cimport *
from engine._kernels.vec.piecewise cimport piecewise
from engine._kernels.vec.wide cimport in_float64


cdef inline real digamma_from_table(real x) noexcept nogil:
    """The table holds digamma x over the distance from its positive zero."""
    return ((x - DIGAMMA_ROOT_1) - DIGAMMA_ROOT_2) * piecewise(x, DIGAMMA)


cdef inline real digamma_unreflected(real x) noexcept nogil:
    """For x >= -0: the table, with the pole below it and the asymptotic series above."""
    cdef Mask small = x < TABLES_FROM, large = x > TABLES_TO
    cdef real v = 1. / x, result = x
    if not all_lanes(small | large):
        result = digamma_from_table(x)
    if any_lane(small):
        result = select(small, polynomial(x, DIGAMMA_SMALL) - v, result)
    if any_lane(large):
        return select(large, fma(v, polynomial(v, DIGAMMA_FAR), log(x)), result)
    return result


cdef inline f64 long_digamma(f64 y, f64* low) noexcept nogil:
    """digamma(1 + y) = log w + 1 / (24 w^2) + a table over 1 / w, where w = y + 1/2. About 63 bits, for y >= 1."""
    cdef f64 w_low, v_low, term_low, lost, zero = full_like(y, 0.), w = exact_sum(y, full_like(y, 0.5), &w_low)
    cdef f64 v = extended_quotient(full_like(y, 1.), zero, w, w_low, &v_low), square = v * v
    cdef f64 term = extended_product(v, v_low, v, v_low, &term_low)
    term = extended_quotient(term, term_low, full_like(y, 24.), zero, &term_low)
    cdef f64 high = ordered_sum(log_of_parts(w, w_low, low), term, &lost)
    low[0] = fma(square * square, piecewise(v, DIGAMMA_OVER_LOG), low[0] + (term_low + lost))
    return high


cdef inline f64 digamma_reflected(f64 x) noexcept nogil:
    """digamma(1 - x) - pi cot(pi x) for x < 0. There is a zero between any two poles, so both have two parts.

    The first zero is divided out of a table of its own.
    """
    cdef f64 r = x - rint(x), sign = sign_of(r), v, lost, low, cotangent_low
    cdef f64 mirrored = long_digamma(-x, &low), cotangent = long_cotangent(abs(r), &cotangent_low)
    cdef f64 result = exact_sum(mirrored, -cotangent ^ sign, &lost)
    result = result + ((low - (cotangent_low ^ sign)) + lost)
    cdef Mask first = x > -1.
    if any_lane(first):
        v = ((x - NEGATIVE_ROOT_1) - NEGATIVE_ROOT_2) * piecewise(-x, DIGAMMA_BETWEEN_POLES) / (x * (x + 1.))
        result = select(first, v, result)
    return select(r == 0., QUIET_NAN, result)


cdef inline f64 digamma_reflected_for_float32(f64 x) noexcept nogil:
    cdef f64 r = x - rint(x), cotangent = sine_over_pi(0.5 - abs(r)) * PI_1 / sine_over_pi(r)
    return select(r == 0., QUIET_NAN, out_of_line(1. - x, digamma_unreflected[f64]) - cotangent)


cdef inline real digamma(real x) noexcept nogil:
    if all_lanes((x >= TABLES_FROM) & (x <= TABLES_TO)):
        return digamma_from_table(x)
    cdef Mask negative = x < 0.
    cdef real result = out_of_line(select(negative, 1., x), digamma_unreflected[real])
    if not any_lane(negative):
        return result
    x = select(negative, x, -1.5)
    if real is f32:
        return select(negative, in_float64(x, digamma_reflected_for_float32), result)
    else:
        return select(negative, out_of_line(x, digamma_reflected), result)


cdef inline real trigamma(real x) noexcept nogil:
    """1 / x^2 + trigamma(1 + x) on the right and (pi / sin(pi x))^2 - trigamma(1 - x) on the left.

    trigamma(1 + |x|) is a table over 1 / (1 + |x|), which reaches to infinity.
    """
    cdef real v = 1. / (abs(x) + 1.), rest = v * piecewise(v, TRIGAMMA), r
    cdef Mask negative = x < 0.
    if any_lane(negative):
        r = keep(x != -INF, x - rint(x))
        rest = select(negative, polynomial(r * r, COSECANT_SQUARED) - rest, rest)
        x = select(negative, r, x)
    return 1. / x / x + rest
