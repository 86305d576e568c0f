"""Powers and roots."""
from engine._kernels.elementwise.basic.floats cimport add_bits, exponent_bits, scale_moderate, split_any, split_positive
from engine._kernels.elementwise.elementary._coefficients cimport *
from engine._kernels.elementwise.elementary.exponential cimport exp2, exp_extended
from engine._kernels.elementwise.elementary.extended cimport *
from engine._kernels.elementwise.elementary.logarithm cimport is_positive_normal, reduce_log
from engine._kernels.vec cimport *


cdef inline f64 log_long(f64 k, f64 f, f64* low) noexcept nogil:
    """k ln 2 + log(1 + f) to about 65 bits: 2 s and 2/3 s^3 in two parts each, where s = f / (2 + f)."""
    cdef f64 sum_low, s_low, z_low, cube_low, lost, more
    cdef f64 denominator = ordered_sum(full_like(f, 2.), f, &sum_low)
    cdef f64 s = extended_quotient(f, full_like(f, -0.), denominator, sum_low, &s_low), z = exact_product(s, s, &z_low)
    cdef f64 cube = exact_product(z, s, &cube_low)
    cdef f64 factor = ordered_sum(full_like(f, TWO_THIRDS_1), fma(z, polynomial(z, LOG_LONG), TWO_THIRDS_2), &more)
    cube = extended_product(cube, fma(z_low, s, cube_low), factor, more, &cube_low)
    cdef f64 high = ordered_sum(ordered_sum(k * LN2_1, s + s, &more), cube, &lost)
    cdef f64 slope = fma(fma(z, 2., 2.), z, 2.)  # of the whole series, which carries s_low
    return ordered_sum(high, fma(k, LN2_2, fma(s_low, slope, cube_low + (more + lost))), low)


cdef inline f64 power_for_float32(f64 k, f64 f, f64 y) noexcept nogil:
    cdef f64 s = f / (f + 2.)
    cdef f64 exponent = larger(smaller(y * fma(s, polynomial(s * s, LOG2_SHORT), k), 300.), -300.)
    cdef f64 rounded = exponent + ROUNDER, r = exponent - (rounded - ROUNDER)
    return add_bits(fma(polynomial(r, EXP2_SHORT), r, 1.), exponent_bits(rounded))


cdef inline real power_of_magnitude(real x, real y) noexcept nogil:
    """x^y for a positive finite x and a y that is not huge."""
    cdef real k, low, logarithm, f = reduce_log(x, &k)
    if real is f32:
        return narrow(
            power_for_float32(widen_low(k), widen_low(f), widen_low(y)),
            power_for_float32(widen_high(k), widen_high(f), widen_high(y)),
        )
    else:
        logarithm = log_long(k, f, &low)
        logarithm = exact_product(logarithm, y, &k)
        return exp_extended(logarithm, fma(low, y, k))


cdef inline Mask is_two(real y) noexcept nogil:
    return y == 2.


cdef inline Mask is_half(real y) noexcept nogil:
    return y == 0.5


cdef inline Mask is_minus_one(real y) noexcept nogil:
    return y == -1.


cdef inline real power_two(real x, real y) noexcept nogil:
    return x * x


cdef inline real power_half(real x, real y) noexcept nogil:
    """Unlike sqrt, pow takes -0 to +0 and -inf to +inf."""
    return sqrt(select(x == -INF, INF, x + 0.))


cdef inline real power_minus_one(real x, real y) noexcept nogil:
    return 1. / x


cdef inline real power_special_cases(real magnitude, real x, real y) noexcept nogil:
    """C99's table. The exponents that have loops of their own get those loops' results."""
    cdef Mask whole = rint(y) == y, odd = whole & (rint(y * 0.5) != y * 0.5)
    cdef Mask extreme = (x == 0.) | (abs(x) == INF)
    cdef real result = select(extreme, keep((x == 0.) ^ (y > 0.), full_like(x, INF)), magnitude)
    result = select((x < 0.) & ~(whole | extreme), QUIET_NAN, result | keep(odd, sign_of(x)))
    result = select((x == 1.) | (y == 0.), 1., select((x != x) | (y != y), x + y, result))
    if any_lane(is_half(y) | is_minus_one(y)):
        result = select(is_half(y), power_half(x, y), select(is_minus_one(y), power_minus_one(x, y), result))
    return select(is_two(y), power_two(x, y), result)


cdef inline real power(real x, real y) noexcept nogil:
    # Beyond 2^70 every power is 0, 1 or inf.
    cdef real magnitude = power_of_magnitude(abs(x), larger(smaller(y, power_of_two(70)), -power_of_two(70)))
    if all_lanes(is_positive_normal(x) & (y == y) & ~(is_two(y) | is_half(y) | is_minus_one(y))):
        return magnitude
    return power_special_cases(magnitude, x, y)


cdef inline real scale_by_power(real x, real exponent) noexcept nogil:
    """x * 2^exponent, for an exponent that need not be whole."""
    cdef real own, whole = keep(abs(exponent) < INF, rint(exponent)), mantissa = split_any(x, &own)
    return scale_moderate(mantissa * exp2(exponent - whole), whole + own)


cdef inline real cbrt(real x) noexcept nogil:
    """With |x| = y * 8^q: the inverse root of y needs no division, and a last step on the root makes cubes exact."""
    cdef real k, lost, mantissa = split_positive(abs(x), full_like(x, SQRT_HALF), &k)
    cdef real rounded = fma(k, (1. / 3.), ROUNDER)
    cdef real y = add_bits(mantissa, exponent_bits(fma(rounded - ROUNDER, -3., k) + ROUNDER))
    cdef real inverse = polynomial(y, INVERSE_CBRT), error = fma(-(y * inverse), inverse * inverse, 1.)
    cdef real series = fma(error, 2. / 9., 1. / 3.)  # of (1 - error)^(-1/3)
    if real is f64:
        series = fma(error * error, fma(error, 35. / 243., 14. / 81.), series)
    inverse = fma(inverse * error, series, inverse)
    cdef real inverse_square = inverse * inverse, root = y * inverse_square, square = exact_product(root, root, &lost)
    root = fma(fma(-lost, root, residual(y, square, root)), inverse_square * (1. / 3.), root)
    return select((abs(x) < INF) & (x != 0.), add_bits(root, exponent_bits(rounded)) | sign_of(x), x)


cdef inline real hypot(real a, real b) noexcept nogil:
    cdef real large = larger(abs(a), abs(b)), small = smaller(abs(b), abs(a)), factor
    cdef Mask huge = ~(large <= per_type(1e18, 1e150)), tiny = large < per_type(1e-12, 1e-140)
    if all_lanes(~(huge | tiny)):
        return sqrt(fma(large, large, small * small))
    factor = select(huge, per_type(power_of_two(-70), power_of_two(-600)), full_like(a, 1.))
    factor = select(tiny, per_type(power_of_two(100), power_of_two(600)), factor)
    large = large * factor
    small = small * factor
    return select((abs(a) == INF) | (abs(b) == INF), INF, sqrt(fma(large, large, small * small)) / factor)
