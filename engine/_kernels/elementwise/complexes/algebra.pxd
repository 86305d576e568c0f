"""Complex arithmetic. The first operand is a + bi and the second c + di."""
from engine._kernels.elementwise.basic.floats cimport round_to_fraction, round_to_multiple
from engine._kernels.elementwise.basic.selection cimport replace_non_finite
from engine._kernels.elementwise.elementary.powers cimport hypot
from engine._kernels.vec cimport *


cdef inline real larger_part(real x, real y) noexcept nogil:
    return larger(abs(x), abs(y))


cdef inline Mask complex_is_finite(real x, real y) noexcept nogil:
    return (abs(x) < INF) & (abs(y) < INF)


cdef inline void complex_identity(real x, real y, real* re, real* im) noexcept nogil:
    re[0] = x
    im[0] = y


cdef inline void conjugate(real x, real y, real* re, real* im) noexcept nogil:
    complex_identity(x, -y, re, im)


cdef inline void complex_negative(real x, real y, real* re, real* im) noexcept nogil:
    complex_identity(-x, -y, re, im)


cdef inline void complex_add(real a, real b, real c, real d, real* re, real* im) noexcept nogil:
    complex_identity(a + c, b + d, re, im)


cdef inline void complex_subtract(real a, real b, real c, real d, real* re, real* im) noexcept nogil:
    complex_identity(a - c, b - d, re, im)


cdef inline void plain_product(real a, real b, real c, real d, real* re, real* im) noexcept nogil:
    """Without FMA, so that the product commutes and z * conj(z) is real."""
    complex_identity(a * c - b * d, a * d + b * c, re, im)


cdef inline void conjugate_product(real a, real b, real c, real d, real* re, real* im) noexcept nogil:
    plain_product(a, -b, c, d, re, im)


cdef inline void plain_square(real x, real y, real* re, real* im) noexcept nogil:
    plain_product(x, y, x, y, re, im)


cdef inline void complex_multiply(real a, real b, real c, real d, real* re, real* im) noexcept nogil:
    cdef real shrink = full_like(a, per_type(power_of_two(-65), power_of_two(-513))), small_re, small_im
    cdef Mask finite
    plain_product(a, b, c, d, re, im)
    if any_lane(~complex_is_finite(re[0], im[0])):  # a term may have overflowed although the part fits
        plain_product(a * shrink, b * shrink, c * shrink, d * shrink, &small_re, &small_im)
        finite = complex_is_finite(a, b) & complex_is_finite(c, d)
        re[0] = select(finite & ~(abs(re[0]) < INF), small_re / shrink / shrink, re[0])
        im[0] = select(finite & ~(abs(im[0]) < INF), small_im / shrink / shrink, im[0])


cdef inline void complex_square(real x, real y, real* re, real* im) noexcept nogil:
    complex_multiply(x, y, x, y, re, im)


cdef inline void smith_quotient(real a, real b, real c, real d, real* re, real* im) noexcept nogil:
    """Smith's method divides through by the divisor's larger part, and so never squares it."""
    cdef Mask flat = abs(c) >= abs(d)
    cdef real large = select(flat, c, d), small = select(flat, d, c)
    cdef real ratio = small / large, denominator = large + small * ratio
    cdef real a_scaled = a * ratio, b_scaled = b * ratio
    re[0] = select(flat, a + b_scaled, a_scaled + b) / denominator
    im[0] = select(flat, b - a_scaled, b_scaled - a) / denominator


cdef inline void plain_quotient(real a, real b, real c, real d, real* re, real* im) noexcept nogil:
    cdef Mask by_zero = (c == 0.) & (d == 0.)
    smith_quotient(a, b, c, d, re, im)
    complex_identity(select(by_zero, a * INF, re[0]), select(by_zero, b * INF, im[0]), re, im)


cdef inline real moderating_factor(real size) noexcept nogil:
    """A power of two that takes a number away from both ends of the range."""
    cdef real factor = select(size > per_type(1e37, 1e307), 0.25, full_like(size, 1.))
    return select(size < per_type(1e-30, 1e-290), per_type(power_of_two(48), power_of_two(106)), factor)


cdef inline void complex_divide(real a, real b, real c, real d, real* re, real* im) noexcept nogil:
    cdef real top = moderating_factor(larger_part(a, b)), bottom = moderating_factor(larger_part(c, d))
    cdef Mask by_zero
    if all_lanes((top == 1.) & (bottom == 1.)):
        smith_quotient(a, b, c, d, re, im)
        return
    smith_quotient(a * top, b * top, c * bottom, d * bottom, re, im)
    by_zero = (c == 0.) & (d == 0.)
    re[0] = select(by_zero, a * INF, re[0] * (bottom / top))
    im[0] = select(by_zero, b * INF, im[0] * (bottom / top))


cdef inline void one_over(real x, real y, real* re, real* im) noexcept nogil:
    complex_divide(full_like(x, 1.), full_like(x, 0.), x, y, re, im)


cdef inline void complex_reciprocal(real x, real y, real* re, real* im) noexcept nogil:
    """NumPy's reciprocal is not its 1 / z: it has the signs of conj(z), at zero too, and is NaN for z = 0."""
    complex_divide(select((x == 0.) & (y == 0.), QUIET_NAN, full_like(x, 1.)), full_like(x, 0.), x, y, re, im)
    complex_identity(abs(re[0]) | sign_of(x), abs(im[0]) | sign_of(-y), re, im)


cdef inline void complex_sign(real x, real y, real* re, real* im) noexcept nogil:
    """z / |z|. As in NumPy, one infinite part gives the direction, and two give NaN."""
    cdef real factor = moderating_factor(larger_part(x, y)), size = hypot(x * factor, y * factor)
    cdef Mask x_infinite = abs(x) == INF, y_infinite = abs(y) == INF, one_infinite = x_infinite ^ y_infinite
    re[0] = select(one_infinite, keep(x_infinite, sign_of(x) | full_like(x, 1.)), keep(size != 0., x * factor / size))
    im[0] = select(one_infinite, keep(y_infinite, sign_of(y) | full_like(x, 1.)), keep(size != 0., y * factor / size))


cdef inline void complex_add_scaled(
    real a, real b, real c, real d, real alpha_re, real alpha_im, real* re, real* im
) noexcept nogil:
    complex_multiply(alpha_re, alpha_im, c, d, &c, &d)
    complex_add(a, b, c, d, re, im)


cdef inline void complex_subtract_scaled(
    real a, real b, real c, real d, real alpha_re, real alpha_im, real* re, real* im
) noexcept nogil:
    complex_add_scaled(a, b, c, d, -alpha_re, -alpha_im, re, im)


cdef inline void complex_add_scaled_product(
    real x, real y, real a, real b, real c, real d, real value_re, real value_im, real* re, real* im
) noexcept nogil:
    complex_multiply(a, b, c, d, &a, &b)
    complex_add_scaled(x, y, a, b, value_re, value_im, re, im)


cdef inline void complex_add_quotient(
    real x, real y, real a, real b, real c, real d, real* re, real* im
) noexcept nogil:
    complex_divide(a, b, c, d, &a, &b)
    complex_add(x, y, a, b, re, im)


cdef inline void complex_add_scaled_quotient(
    real x, real y, real a, real b, real c, real d, real value_re, real value_im, real* re, real* im
) noexcept nogil:
    complex_divide(a, b, c, d, &a, &b)
    complex_add_scaled(x, y, a, b, value_re, value_im, re, im)


cdef inline void complex_lerp(
    real a, real b, real c, real d, real weight_re, real weight_im, real* re, real* im
) noexcept nogil:
    cdef Mask near_start = weight_re < 0.5
    weight_re = select(near_start, weight_re, weight_re - 1.)
    complex_add_scaled(select(near_start, a, c), select(near_start, b, d), c - a, d - b, weight_re, weight_im, re, im)


cdef inline void complex_round_nearest(real x, real y, real* re, real* im) noexcept nogil:
    complex_identity(rint(x), rint(y), re, im)


cdef inline void complex_round_to_fraction(real x, real y, real scale, real* re, real* im) noexcept nogil:
    complex_identity(round_to_fraction(x, scale), round_to_fraction(y, scale), re, im)


cdef inline void complex_round_to_multiple(real x, real y, real step, real* re, real* im) noexcept nogil:
    complex_identity(round_to_multiple(x, step), round_to_multiple(y, step), re, im)


cdef inline void complex_replace_non_finite(
    real x, real y, real for_nan, real for_positive, real for_negative, real* re, real* im
) noexcept nogil:
    re[0] = replace_non_finite(x, for_nan, for_positive, for_negative)
    im[0] = replace_non_finite(y, for_nan, for_positive, for_negative)
