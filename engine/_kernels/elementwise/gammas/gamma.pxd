"""gamma and its logarithm. Negative arguments use gamma(x) gamma(1 - x) = pi / sin(pi x)."""
from engine._kernels.elementwise.elementary.extended cimport extended_product, ordered_sum
from engine._kernels.elementwise.elementary.logarithm cimport log
from engine._kernels.elementwise.elementary.long_series cimport long_series
from engine._kernels.elementwise.elementary.scaled cimport scaled_exp
from engine._kernels.elementwise.gammas._coefficients cimport *
from engine._kernels.elementwise.gammas.circular cimport sign_of_parity, sine_over_pi
from engine._kernels.elementwise.gammas.stirling cimport log_of_parts, stirling_exponent
from engine._kernels.vec cimport *
from engine._kernels.vec.piecewise cimport entries, piecewise
from engine._kernels.vec.wide cimport in_float64


cdef inline real gamma(real x) noexcept nogil:
    """|x|! by Stirling's form. From 256 on, every result is out of range.

    The factorials come from a table, so those that a float can hold are exact.
    """
    cdef real size = larger(smaller(abs(x), 256.), TABLES_FROM), low, exponent = stirling_exponent(size, &low)
    cdef real top = piecewise(size, STIRLING), bottom = size, n = rint(x), sign = full_like(x, 0.), sine, flip
    cdef Mask negative = x < 0., small = abs(x) < TABLES_FROM, whole = x == n
    if any_lane(negative):
        sine, flip = sine_over_pi(x - n), sign_of(x)
        sign = keep(negative, sign_of(sine) ^ sign_of_parity(n))
        bottom = select(negative, abs(sine) * top, bottom)
        top = select(negative, 1., top)
        exponent, low = exponent ^ flip, low ^ flip
    cdef real result = scaled_exp(exponent, low, top / bottom) | sign
    if any_lane(whole):
        result = select(whole & (x < 32.), select(negative, QUIET_NAN, lookup(x + ROUNDER, FACTORIALS)), result)
    if any_lane(small):
        return select(small, 1. / x + polynomial(x, GAMMA_SMALL), result)
    return result


cdef inline real log_gamma_unreflected(real x) noexcept nogil:
    """For x > -1/16: a table, with a logarithm below it and Stirling's series above."""
    cdef Mask small = x < TABLES_FROM, large = x > TABLES_TO
    cdef real logarithm, result = x
    if not all_lanes(small | large):
        result = piecewise(x, LOG_GAMMA)
    if any_lane(small | large):
        logarithm = log(abs(x))
        if any_lane(small):
            result = select(small, fma(x, polynomial(x, LOG_GAMMA_SMALL), -logarithm), result)
        if any_lane(large):
            result = select(large, fma(x - 0.5, logarithm - 1., polynomial(1. / x, LOG_GAMMA_FAR)), result)
    return result


cdef inline f64 log_gamma_by_recurrence(f64 x, Mask active) noexcept nogil:
    """log gamma(x + n) - log |x (x + 1) ... (x + n - 1)|, with x + n in [1, 2) and the product in two parts.

    Right beside a zero, 1 / gamma(x + n) joins the product instead, to 100 bits, and nothing is subtracted.
    """
    cdef f64 product = full_like(x, 1.), zero = full_like(x, 0.), low = zero
    cdef Mask going = active & (x < 1.)
    while any_lane(going):
        product = extended_product(product, low, select(going, x, 1.), zero, &low)
        x = select(going, x + 1., x)
        going = going & (x < 1.)
    product, low = abs(product), low ^ sign_of(product)
    cdef f64 more, logarithm = log_of_parts(product, low, &more), result = (piecewise(x, LOG_GAMMA) - logarithm) - more
    cdef Mask beside_zero = active & (abs(result) < 0.125)
    if any_lane(beside_zero):
        x = long_series(x - 1.5, zero, entries(RECIPROCAL_GAMMA), 28, 17, False, &more)
        product = extended_product(product, low, x, more, &low)
        product = ordered_sum(product, low, &low)
        logarithm = log_of_parts(product, low, &low)
        return select(beside_zero, -(logarithm + low), result)
    return result


cdef inline f64 log_gamma_reflected(f64 x, bint for_float32) noexcept nogil:
    """For x <= -1/16. The two terms cancel beside the poles above -40, and the recurrence is used there."""
    cdef f64 r = x - rint(x), mirrored = out_of_line(-x, log_gamma_unreflected[f64])
    cdef f64 result = select(r == 0., INF, -log(abs(x * sine_over_pi(r))) - mirrored)
    cdef Mask cancels = (abs(result) < fma(mirrored, 0.6, 1.) * (1e-5 if for_float32 else 1.)) & (x > -40.)
    if any_lane(cancels):
        return select(cancels, log_gamma_by_recurrence(x, cancels), result)
    return result


cdef inline real log_gamma(real x, double at_minus_infinity) noexcept nogil:
    """The zeros at 1 and 2 are centres of the table's pieces."""
    if all_lanes((x >= TABLES_FROM) & (x <= TABLES_TO)):
        return piecewise(x, LOG_GAMMA)
    cdef Mask negative = x <= -TABLES_FROM
    cdef real result = out_of_line(select(negative, 1., x), log_gamma_unreflected[real])
    if any_lane(negative):
        result = select(negative, in_float64(select(negative, x, -0.5), log_gamma_reflected, real is f32), result)
        return select(x == -INF, at_minus_infinity, result)
    return result


cdef inline real lgamma(real x) noexcept nogil:
    """C99's and ATen's."""
    return log_gamma(x, INF)


cdef inline real gammaln(real x) noexcept nogil:
    """SciPy's, which differs at -inf."""
    return log_gamma(x, -INF)
