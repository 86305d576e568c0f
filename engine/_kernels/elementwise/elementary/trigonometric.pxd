"""sin, cos and tan: x = n pi / 2 + r with |r| <= pi / 4, and the polynomials of sin r and cos r.

`rounded` is n + ROUNDER throughout, of which the two lowest bits are the quadrant.
"""
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from engine._kernels.elementwise.elementary._coefficients cimport *
from engine._kernels.elementwise.elementary.extended cimport *
from engine._kernels.vec cimport *


cdef extern from *:
    ctypedef unsigned long long uint128 "unsigned __int128"
    ctypedef long long int128 "__int128"


cdef inline uint64_t window(int position) noexcept nogil:
    cdef uint128 pair = <uint128>TWO_OVER_PI_BITS[position >> 6] << 64 | TWO_OVER_PI_BITS[(position >> 6) + 1]
    return <uint64_t>(pair >> (64 - (position & 63)))


cdef inline double quarter_turns(double x, double* fraction, double* fraction_low) noexcept nogil:
    """x * 2 / pi modulo 4, as a whole number and a fraction, for a finite x >= 1 (Payne and Hanek's method).

    The digits of 2 / pi that would only add multiples of 4 are skipped, and the next 192 are used.
    """
    cdef uint64_t bits
    memcpy(&bits, &x, 8)
    cdef uint64_t mantissa = (bits << 12 >> 12) | (<uint64_t>1 << 52)
    cdef int position = <int>(bits >> 52) - 1075 + 62
    cdef uint128 turns = (
        (<uint128>(mantissa * window(position)) << 64) + <uint128>mantissa * window(position + 64)
        + (<uint128>mantissa * window(position + 128) >> 64)
    )
    cdef int128 rest = <int128>(turns << 2)
    cdef double first = <double><int64_t>(rest >> 75) * power_of_two(-53)
    cdef double second = <double>(<int64_t>(rest >> 22) & ((<int64_t>1 << 53) - 1)) * power_of_two(-106)
    cdef double third = <double>(<int64_t>rest & ((1 << 22) - 1)) * power_of_two(-128)
    fraction[0] = first + second
    fraction_low[0] = ((first - fraction[0]) + second) + third
    return <double>(<int>(turns >> 126) + (rest < 0))


cdef inline f64 reduce_huge(f64 x, f64* rounded, f64* low) noexcept nogil:
    """Lane by lane, for the finite lanes from 2^17 on."""
    cdef f64 n = full_like(x, 0.), turns = n, turns_low = n
    cdef double size, fraction, fraction_low
    cdef int index
    for index in range(lane_count(x)):
        size = lane(x, index)
        if 131072. <= size < INF:
            set_lane(&n, index, quarter_turns(size, &fraction, &fraction_low))
            set_lane(&turns, index, fraction)
            set_lane(&turns_low, index, fraction_low)
    rounded[0] = n + ROUNDER
    return extended_product(turns, turns_low, full_like(x, HALF_PI_1), full_like(x, HALF_PI_2), low)


cdef inline real reduce_moderate(real x, real* rounded, real* low, bint precise) noexcept nogil:
    """Subtracting n times the first part of pi / 2 is exact. float32 needs FMA for it.

    In float32 the low part holds the rounding error of r only if it is to be `precise`.
    """
    rounded[0] = fma(x, TWO_OVER_PI, ROUNDER)
    cdef real n = rounded[0] - ROUNDER
    cdef real near = fma(n, -REDUCER_1, x) if HAS_FMA else (x - n * REDUCER_UPPER) - n * REDUCER_LOWER
    cdef real part_low, r = fma(n, -REDUCER_2, near)
    if real is f32 and precise:
        r = ordered_sum(near, exact_product(n, full_like(x, -REDUCER_2), &part_low), low)
        low[0] = low[0] + fma(n, -REDUCER_3, part_low)
        return r
    low[0] = n * -REDUCER_3 if real is f32 else fma(n, -REDUCER_3, fma(n, -REDUCER_2, near - r))
    return r


cdef inline f32 reduce_in_float64(f32 x, f32* rounded, f32* low, bint huge) noexcept nogil:
    cdef f64 r[2]
    cdef f64 r_low[2]
    cdef f64 n[2]
    cdef f64 half
    cdef int index
    for index in range(2):
        half = widen_high(x) if index else widen_low(x)
        if huge:
            r[index] = out_of_line(half, reduce_huge, &n[index], &r_low[index])
        else:
            r[index] = reduce_moderate(half, &n[index], &r_low[index], True)
    cdef f32 result = narrow(r[0], r[1])
    low[0] = narrow((r[0] - widen_low(result)) + r_low[0], (r[1] - widen_high(result)) + r_low[1])
    rounded[0] = narrow(n[0] - ROUNDER, n[1] - ROUNDER) + ROUNDER
    return result


cdef inline Mask is_moderate_angle(real x) noexcept nogil:
    """Or NaN."""
    return ~(abs(x) >= per_type(131072., 1048576.))


cdef inline real reduce_angle(real x, real* rounded, real* low, bint precise) noexcept nogil:
    """r in two parts, for x >= 0. It is NaN for an infinite x."""
    cdef real r, huge_r, huge_rounded, huge_low
    cdef Mask huge = ~is_moderate_angle(x)
    if real is f32:
        r = reduce_moderate(x, rounded, low, precise) if HAS_FMA else reduce_in_float64(x, rounded, low, False)
    else:
        r = reduce_moderate(x, rounded, low, precise)
    if all_lanes(~huge):
        return r
    if real is f32:
        huge_r = reduce_in_float64(x, &huge_rounded, &huge_low, True)
    else:
        huge_r = out_of_line(x, reduce_huge, &huge_rounded, &huge_low)
    rounded[0] = select(huge, huge_rounded, rounded[0])
    low[0] = select(huge, huge_low, low[0])
    return select(huge, huge_r + (x - x), r)


cdef inline real sin_tail(real r, real low, real z) noexcept nogil:
    """sin(r + low) - r, where z = r^2."""
    return fma(r * z, polynomial(z, SIN), low if real is f32 else fma(z * -0.5, low, low))


cdef inline real cos_parts(real r, real low, real z, real* tail) noexcept nogil:
    """cos(r + low) = result + tail."""
    cdef real head = fma(z, -0.5, 1.)
    tail[0] = fma(z * z, polynomial(z, COS), fma(-r, low, fma(z, -0.5, 1. - head)))
    return head


cdef inline real lowest_bit_as_sign(real rounded) noexcept nogil:
    return bits_as(rounded, unsigned_bits(rounded) << (bit_width(rounded) - 1))


cdef inline Mask is_odd(real rounded) noexcept nogil:
    return sign_bit(lowest_bit_as_sign(rounded))


cdef inline real second_bit_as_sign(real rounded) noexcept nogil:
    return sign_of(bits_as(rounded, unsigned_bits(rounded) << (bit_width(rounded) - 2)))


cdef inline real sin_in_quadrant(real r, real low, real rounded) noexcept nogil:
    cdef real cosine, tail, z = r * r
    if real is f32:
        cosine = fma(fma(polynomial(z, COS), z, -0.5), z, 1.)
    else:
        cosine = cos_parts(r, low, z, &tail)
        cosine = cosine + tail
    return select(is_odd(rounded), cosine, r + sin_tail(r, low, z)) ^ second_bit_as_sign(rounded)


cdef inline real sin(real x) noexcept nogil:
    cdef real rounded, low, r = reduce_angle(abs(x), &rounded, &low, False)
    return sin_in_quadrant(r, low, rounded) ^ sign_of(x)


cdef inline real cos(real x) noexcept nogil:
    cdef real rounded, low, r = reduce_angle(abs(x), &rounded, &low, False)
    return sin_in_quadrant(r, low, rounded + 1.)


cdef inline real sin_and_cos(real x, real* cosine) noexcept nogil:
    cdef real rounded, low, r = reduce_angle(abs(x), &rounded, &low, False)
    cosine[0] = sin_in_quadrant(r, low, rounded + 1.)
    return sin_in_quadrant(r, low, rounded) ^ sign_of(x)


cdef inline real tan(real x) noexcept nogil:
    """Return r / c or -c / r, where c = r cot r has a short series. float32 can afford to round both first."""
    cdef real rounded, low, ratio, c, c_low, r = reduce_angle(abs(x), &rounded, &low, True)
    cdef real z = fma(r, r, (r + r) * low), series = polynomial(r * r, COT)
    cdef Mask odd = is_odd(rounded)
    if real is f32 and HAS_FMA:
        r, c = r + low, fma(z, series, 1.)
        ratio = select(odd, c, r) / select(odd, r, c)
    else:
        r = ordered_sum(r, low, &low)
        c = ordered_fma(z, series, full_like(x, 1.), &c_low)
        ratio = extended_quotient(
            select(odd, c, r), select(odd, c_low, low), select(odd, r, c), select(odd, low, c_low), &low
        )
        ratio = ratio + low
    return ratio ^ (sign_of(x) ^ lowest_bit_as_sign(rounded))
