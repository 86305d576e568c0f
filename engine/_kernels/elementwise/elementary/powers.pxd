"""Powers and roots."""
from engine._kernels.elementwise.basic.floats cimport (
    add_bits, biased_rounder, exponent_bits, scale_moderate, split_any, split_normal, split_positive, subtract_bits,
)
from engine._kernels.elementwise.elementary._coefficients cimport *
from engine._kernels.elementwise.elementary.exponential cimport exp2, finish_exp
from engine._kernels.elementwise.elementary.extended cimport *
from engine._kernels.vec cimport *


cdef inline f64 log_by_series(f64 k, f64 f, f64* rest) noexcept nogil:
    """Return k ln 2 + log(1 + f) to about 64 bits, as a leading part and a rest of up to 2^-12 of it.

    The series is in s = f / (2 + f), and its terms 2 s and 2/3 s^3 are kept in two parts. The rounding of s leaves a
    residual of f - s (2 + f), and that over 1 + s is what the whole series lacks.
    """
    cdef f64 z_low, cube_low, lost, more, s = f / (f + 2.), twice = s + s, lack = residual(f - twice, s, f)
    cdef f64 z = exact_product(s, s, &z_low), cube = exact_product(z, s, &cube_low)
    cdef f64 high = ordered_sum(k * LN2_1, ordered_fma(cube, full_like(f, TWO_THIRDS_1), twice, &lost), &more)
    lack = fma(-s, lack, lack)
    lack = fma(fma(z_low, s, cube_low), fma(z, 0.4, 2. / 3.), fma(lack, fma(z, z, z), lack))
    rest[0] = fma(cube, fma(z, polynomial(z, LOG_LONG), TWO_THIRDS_2), fma(k, LN2_2, lack + lost) + more)
    return high


cdef inline f64 log_long(f64 k, f64 f, f64* low) noexcept nogil:
    """Return k ln 2 + log(1 + f) to about 64 bits, as the rounded value and what that lacks."""
    cdef f64 rest, high = log_by_series(k, f, &rest)
    return ordered_sum(high, rest, low)


cdef inline f32 log2_by_table(f32 k, f32 m, f32* rest) noexcept nogil:
    """Return k + log2 m to about 32 bits, as a leading part and a rest of up to 2^-10 of it.

    A table has a factor that takes m to 1 + r, with so few digits that r is exact. The first two terms of
    log2(1 + r) are kept in two parts.
    """
    cdef f32 index = bits_as(m, unsigned_bits(subtract_bits(m, full_like(m, POWER_START))) >> 19)
    cdef f32 r = residual(full_like(m, -1.), -m, lookup(index, LOG_FACTORS)), slope_low, lost
    cdef f32 slope = ordered_fma(r, full_like(m, LOG2_E_1 * -0.5), full_like(m, LOG2_E_1), &slope_low)
    cdef f32 high = ordered_fma(r, slope, k + lookup(index, LOG2_STEPS), &lost)
    rest[0] = fma(r, polynomial(r, LOG2_NEAR) + slope_low, lost + lookup(index, LOG2_STEPS_LOW))
    return high


cdef inline real power_mantissa(real k, real m, real y, real* n, real* whole_bits) noexcept nogil:
    """Return (m 2^k)^y / 2^floor(n), and the bits that add floor(n) to an exponent, for an m from POWER_START on.

    The power is 2^n (1 + growth), where n is in sixteenths (float64: eighths), whose powers are in a table. The growth
    is so small that only the last sum rounds much, and so a result that a float can hold comes out exactly.
    """
    cdef int index_bits = 4 if real is f32 else 3
    cdef real high, rest, rounded, r, growth, step, rounder = full_like(y, ROUNDER) * power_of_two(-index_bits)
    if real is f32:
        high = log2_by_table(k, m, &rest)
        rounded = fma(high + rest, y, rounder)
        n[0] = rounded - rounder
        r = fma(y, rest, residual(-n[0], -y, high))
        growth = r * polynomial(r, EXP2_NEAR)
    else:
        high = log_by_series(k, m - 1., &rest)
        rounded = fma(high + rest, y * LOG2_E_1, rounder)
        n[0] = rounded - rounder
        r = fma(n[0], -LN2_SHORT_2, y * rest) - residual(n[0] * LN2_SHORT_1, y, high)
        growth = fma(r * r, polynomial(r, EXP_NEAR), r)
    whole_bits[0] = exponent_bits(bits_as(y, unsigned_bits(rounded) >> index_bits))
    step = lookup(rounded, EXP2_STEPS)
    return step + fma(step, growth, lookup(rounded, EXP2_STEPS_LOW))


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


cdef inline real any_power(real x, real y) noexcept nogil:
    cdef real k, n, whole_bits, m = split_positive(abs(x), full_like(x, POWER_START), &k)
    cdef real bounded = larger(smaller(y, power_of_two(70)), -power_of_two(70))  # beyond, a power is 0, 1 or inf
    cdef real mantissa = power_mantissa(k, m, bounded, &n, &whole_bits)
    return power_special_cases(finish_exp(n * LN2_FULL_1, mantissa, floor(n) + biased_rounder(n)), x, y)


cdef inline Mask power_is_plain(real x, real y) noexcept nogil:
    """Return where x and the result are surely positive and normal, and the exponent is not -1, 0.5 or 2.

    |log2 x| is at most |k| + 0.51, and a base that is not positive and normal has a k out of range.
    """
    cdef real k, centred = y - 0.5
    split_normal(x, full_like(x, POWER_START), &k)
    cdef real room = fma(-larger(abs(y), 1.), abs(k) + 0.51, per_type(125., 1021.))
    return room * abs(fma(centred, centred, -2.25) * centred) > 0.


cdef inline real power(real x, real y) noexcept nogil:
    cdef real k, n, whole_bits, mantissa, m = split_normal(x, full_like(x, POWER_START), &k)
    if all_lanes(power_is_plain(x, y)):
        mantissa = power_mantissa(k, m, y, &n, &whole_bits)
        return add_bits(mantissa, whole_bits)
    return out_of_line(x, any_power[real], y)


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
