"""The inverse trigonometric functions."""
from engine._kernels.elementwise.elementary._coefficients cimport *
from engine._kernels.elementwise.elementary.extended cimport extended_quotient, ordered_sum
from engine._kernels.vec cimport *


cdef inline real reduce_asin(real x, Mask outer, real* tail) noexcept nogil:
    """s and asin(s) - s, where s is |x| up to 1/2, and above it half of acos |x| is asin s."""
    cdef real z = select(outer, fma(abs(x), -0.5, 0.5), x * x), s = select(outer, sqrt(z), abs(x))
    tail[0] = s * z * polynomial(z, ASIN)
    return s


cdef inline real asin(real x) noexcept nogil:
    cdef Mask outer = abs(x) > 0.5
    cdef real tail, s = reduce_asin(x, outer, &tail), half = keep(outer, full_like(x, 0.5))
    cdef real factor = fma(half, -6., 1.)
    # pi / 2 - 2 asin s as pi / 4 + (pi / 4 - 2 asin s), so that no partial sum is larger than the result.
    cdef real rest = fma(factor, s, half * HALF_PI_1) + fma(factor, tail, half * (HALF_PI_2 * 2.))
    return (half * HALF_PI_1 + rest) ^ sign_of(x)


cdef inline real acos(real x) noexcept nogil:
    cdef Mask outer = abs(x) > 0.5
    cdef real tail, s = reduce_asin(x, outer, &tail)
    cdef real turns = select(outer, keep(x < 0., full_like(x, 2.)), 1.)
    cdef real factor = select(outer, 2., full_like(x, -1.)) ^ sign_of(x)
    return fma(factor, s, turns * HALF_PI_1) + fma(factor, tail, turns * HALF_PI_2)


cdef inline real angle_in_octant(real y, real x, Mask leftwards) noexcept nogil:
    """The angle of (x, y), or of (-x, y) where `leftwards`. Both are at least 0, and the larger is moderate.

    float64 turns a direction within a factor 2 of the diagonal back by pi / 4; the subtraction is then exact.
    """
    cdef Mask steep = y > x, diagonal
    cdef real small = smaller(y, x), large = larger(x, y), t, z, tail, lost, low
    cdef real sign = keep(steep ^ leftwards, full_like(x, -0.))
    cdef real turns = select(steep, 1., keep(leftwards, full_like(x, 2.)))
    if real is f32:
        t = (small / large) ^ sign
        z = t * t
        return fma(turns, HALF_PI_1, t + fma(t * z, polynomial(z, ATAN_UNIT), turns * HALF_PI_2))
    else:
        diagonal = small + small > large
        z = ordered_sum(large, keep(diagonal, small), &lost)
        t = extended_quotient((small - keep(diagonal, large)) ^ sign, full_like(x, -0.), z, lost, &low)
        turns = turns + (keep(diagonal, full_like(x, 0.5)) ^ sign)
        z = t * t
        tail = fma(z, fma(t, polynomial(z, ATAN), low * -0.8), fma(turns, HALF_PI_2, low))
        t = ordered_sum(turns * HALF_PI_1, t, &lost)  # the product is exact: pi / 2 ends in three zero bits
        return t + (lost + tail)


cdef inline f64 angle_of_slope(f64 x) noexcept nogil:
    """Return `angle_in_octant(x, 1)`. The size of the divisor is known here, so a plain division will do.

    Its rounding error only counts just above x = 1/2, where the angle's derivative by the divisor is about -0.6 t.
    """
    cdef Mask steep = x > 2., diagonal = (x > 0.5) & ~steep
    cdef f64 lost, divisor = ordered_sum(select(steep, x, 1.), keep(diagonal, x), &lost)
    cdef f64 turns = select(steep, 1., keep(diagonal, full_like(x, 0.5)))
    cdef f64 t = select(steep, -1., fma(turns, -2., x)) / divisor, z = t * t
    cdef f64 tail = fma(t * z, polynomial(z, ATAN), fma(t, lost * -0.6, turns * HALF_PI_2))
    t = ordered_sum(turns * HALF_PI_1, t, &lost)
    return t + (lost + tail)


cdef inline real atan(real x) noexcept nogil:
    if real is f32:
        return angle_in_octant(smaller(abs(x), 1e30), full_like(x, 1.), no_lanes()) ^ sign_of(x)
    else:
        return angle_of_slope(smaller(abs(x), 1e30)) ^ sign_of(x)


cdef inline real atan2(real y, real x) noexcept nogil:
    cdef real height = abs(y), width = abs(x), total = height + width, factor, one = full_like(x, 1.)
    cdef Mask infinite, ordinary = (total < per_type(INF, 1e150)) & (smaller(height, width) > per_type(0., 1e-280))
    if not all_lanes(ordinary):
        if real is f64:  # so that neither 1 / large nor the residual of the division leaves the normal range
            factor = select(total < 1e150, power_of_two(200), one * power_of_two(-10))
            height = height * factor
            width = width * factor
        infinite = (height == INF) | (width == INF)
        height = select(infinite, keep(height == INF, one), height)
        width = select(infinite, keep(width == INF, one), select(total == 0., one, width))
        height = select(total != total, total, height)
    return angle_in_octant(height, width, sign_bit(x)) | sign_of(y)
