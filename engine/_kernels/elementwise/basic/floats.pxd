"""A float as sign, exponent and fraction: rounding, splitting, scaling and stepping."""
from engine._kernels.vec cimport *

ctypedef fused exponents:
    i32
    i64


cdef inline real round_to_fraction(real x, real scale) noexcept nogil:
    """To a multiple of 1 / scale. Where x * scale overflows, x has no digits that fine."""
    cdef real scaled = x * scale
    return select(abs(scaled) < INF, rint(scaled) / scale, x)


cdef inline real round_to_multiple(real x, real step) noexcept nogil:
    cdef real steps = rint(x / step)
    return select(abs(x) < INF, select(steps == 0., steps, steps * step), x)


cdef inline real fraction(real x) noexcept nogil:
    return x - trunc(x)


cdef inline real split_fraction(real x, real* whole) noexcept nogil:
    whole[0] = trunc(x)
    return keep(abs(x) != INF, abs(x - whole[0])) | sign_of(x)


cdef inline real copysign(real x, real sign) noexcept nogil:
    return abs(x) | sign_of(sign)


cdef inline real exponent_bits(real rounded) noexcept nogil:
    """From n + ROUNDER, the bits that multiply a number by 2^n when they are added to its own."""
    return bits_as(rounded, unsigned_bits(rounded) << fraction_bits(rounded))


cdef inline real biased_rounder(real like) noexcept nogil:
    """Return ROUNDER plus the exponent's bias. For an integer n, `exponent_bits` of n plus this is the number 2^n."""
    return full_like(like, ROUNDER) + per_type(127., 1023.)


cdef inline real add_bits(real a, real b) noexcept nogil:
    return bits_as(a, unsigned_bits(a) + unsigned_bits(b))


cdef inline real subtract_bits(real a, real b) noexcept nogil:
    return bits_as(a, unsigned_bits(a) - unsigned_bits(b))


cdef inline real two_to_the(real n) noexcept nogil:
    """For an integer n that is the exponent of a normal number."""
    return add_bits(exponent_bits(n + ROUNDER), full_like(n, 1.))


cdef inline real scale_moderate(real x, real n) noexcept nogil:
    """x * 2^n, rounded once, for x near 1 and any integer n."""
    n = larger(smaller(n, per_type(200., 1600.)), per_type(-200., -1600.))
    cdef real half = fma(n, 0.5, ROUNDER) - ROUNDER
    return x * two_to_the(half) * two_to_the(n - half)


cdef inline real exponent_of(real x) noexcept nogil:
    """floor(log2 x), for a positive normal x."""
    cdef real field = bits_as(x, unsigned_bits(x) >> fraction_bits(x))
    return (field | full_like(x, ROUNDER)) - biased_rounder(x)


cdef inline real split_normal(real x, real start, real* exponent) noexcept nogil:
    """m and k with x = m * 2^k and m in [start, 2 * start), for a positive normal x and start in [1/2, 1]."""
    cdef real moved = add_bits(x, subtract_bits(full_like(x, 1.), start))
    exponent[0] = exponent_of(moved)
    return add_bits(moved & ~full_like(x, -INF), start)


cdef inline real split_positive(real x, real start, real* exponent) noexcept nogil:
    """`split_normal` for subnormal x too."""
    cdef Mask tiny = x < SMALLEST_NORMAL
    cdef real mantissa = split_normal(select(tiny, x * power_of_two(54), x), start, exponent)
    exponent[0] = exponent[0] - keep(tiny, full_like(x, 54.))
    return mantissa


cdef inline real split_any(real x, real* exponent) noexcept nogil:
    """frexp, with the exponent as a float."""
    cdef Mask ordinary = (abs(x) < INF) & (x != 0.)
    cdef real mantissa = split_positive(abs(x), full_like(x, 0.5), exponent)
    exponent[0] = keep(ordinary, exponent[0])
    return select(ordinary, mantissa | sign_of(x), x)


cdef inline real frexp(real x, exponents* exponent) noexcept nogil:
    cdef real k, mantissa = split_any(x, &k)
    if (real is f32 and exponents is i32) or (real is f64 and exponents is i64):
        exponent[0] = signed_bits(k + ROUNDER) - signed_bits(full_like(x, ROUNDER))
    return mantissa


cdef inline real scale(real x, real n) noexcept nogil:
    """x * 2^n, rounded once, for any x and any integer n."""
    cdef real own
    if all_lanes(abs(n) <= per_type(126., 1022.)):
        return x * two_to_the(n)
    x = split_any(x, &own)
    return scale_moderate(x, n + own)


cdef inline real ldexp(real x, exponents n) noexcept nogil:
    if (real is f32 and exponents is i32) or (real is f64 and exponents is i64):
        n = larger(smaller(n, 9999), -9999)
        return scale(x, add_bits(bits_as(x, n), full_like(x, ROUNDER)) - ROUNDER)
    else:
        return x


cdef inline natural step_towards(natural x, natural y, natural infinity) noexcept nogil:
    """nextafter on the bits of any IEEE format, given those of its infinity."""
    cdef natural sign = full_like(x, 1) << (bit_width(x) - 1)
    cdef natural x_size = x & ~sign, y_size = y & ~sign
    cdef Mask outwards = (((x ^ y) & sign) == 0.) & (y_size > x_size)
    cdef natural result = select(x_size == 0., (y & sign) | 1, select(outwards, x + 1., x - 1.))
    result = select((x == y) | ((x_size | y_size) == 0.), y, result)
    result = select(x_size > infinity, x, select(y_size > infinity, y, result))
    if any_lane(((result & ~sign) == infinity) & (x_size < infinity)):
        raise_flags(FE_OVERFLOW)
    return result


cdef inline natural next_after(natural x, natural y) noexcept nogil:
    if natural is u64:
        return step_towards(x, y, full_like(x, 0x7ff0000000000000ULL))
    else:
        return step_towards(x, y, full_like(x, 0x7f800000 if natural is u32 else 0x7c00))


cdef inline u16 next_after_bfloat16(u16 x, u16 y) noexcept nogil:
    return step_towards(x, y, full_like(x, 0x7f80))


cdef inline real spacing_by(real x, int dropped_bits) noexcept nogil:
    """The step away from zero, in a format that lacks the lowest bits of this one. Both zeros step upwards."""
    cdef Mask finite = (x == x) & (abs(x) != INF)  # unlike <, these raise no flag for a NaN
    x = keep(finite, x) + 0.
    cdef real step = bits_as(x, unsigned_bits(x) + <double>(1 << dropped_bits)) - x
    if any_lane(abs(step) == INF):
        raise_flags(FE_OVERFLOW)
    return select(finite, step, QUIET_NAN)


cdef inline real spacing(real x) noexcept nogil:
    return spacing_by(x, 0)


cdef inline f32 spacing_bfloat16(f32 x) noexcept nogil:
    return select(x == 0., full_like(x, power_of_two(-133)) | sign_of(x), spacing_by(x, 16))


cdef inline f32 spacing_float16(f32 x) noexcept nogil:
    """NumPy's float16 always steps towards +inf, so below a negative power of two the step is the smaller one."""
    cdef f32 binade = select(x < 0., x * -0.99999, x) & full_like(x, INF)
    cdef f32 step = larger(binade * power_of_two(-10), power_of_two(-24))
    return select(abs(x) < INF, select(x == 65504., INF, step), QUIET_NAN)
