"""J and Y. Their tables expand about each zero, so the error stays relative there."""
from engine._kernels.elementwise.bessel._coefficients cimport *
from engine._kernels.elementwise.bessel.series cimport second_kind_series
from engine._kernels.elementwise.elementary._coefficients cimport HALF_PI_1, HALF_PI_2
from engine._kernels.elementwise.elementary.extended cimport exact_sum, extended_quotient
from engine._kernels.elementwise.elementary.trigonometric cimport reduce_angle, sin_in_quadrant
from engine._kernels.vec cimport *
from engine._kernels.vec.piecewise cimport piecewise
from engine._kernels.vec.wide cimport in_float64


cdef inline f64 bessel_wave(f64 x, int order, bint first_kind) noexcept nogil:
    """J = modulus * cos(phase) and Y = modulus * sin(phase), for x >= 60.

    x itself is reduced by pi / 2, and pi / 4 and the phase's leading term are added in two parts. The phase is then
    right to 2^-70, which leaves the error relative to within 1e-6 of a zero.
    """
    cdef f64 rounded, low, lead_low, lost, more, zero = full_like(x, 0.), r = reduce_angle(x, &rounded, &low, True)
    cdef f64 bounded = smaller(x, 1e100), v = 1. / bounded, z = v * v
    cdef f64 lead = extended_quotient(full_like(x, 0.375 if order else -0.125), zero, bounded, zero, &lead_low)
    cdef f64 rest = polynomial(z, PHASE1) if order else polynomial(z, PHASE0)
    cdef Mask ahead = r + lead > 0.  # the nearer way to an odd multiple of pi / 4 is back
    cdef f64 eighth = select(ahead, full_like(x, -0.5), 0.5)
    r = exact_sum(exact_sum(r, eighth * HALF_PI_1, &lost), lead, &more)
    r = exact_sum(r, fma(v * z, rest, fma(eighth, HALF_PI_2, low + lost) + (more + lead_low)), &low)
    rounded = select(ahead, rounded, rounded - 1.) + <double>(first_kind - order)
    cdef f64 modulus = polynomial(z, MODULUS1) if order else polynomial(z, MODULUS0)
    return modulus / sqrt(x) * sin_in_quadrant(r, low, rounded)


cdef inline real with_far_lanes(real result, real x, int order, bint first_kind) noexcept nogil:
    cdef Mask far = x > ASYMPTOTIC_FROM
    if any_lane(far):
        return select(far, in_float64(larger(x, ASYMPTOTIC_FROM), bessel_wave, order, first_kind), result)
    return result


cdef inline real with_singular_lanes(real result, real x, int order) noexcept nogil:
    cdef Mask near = x < SERIES_TO
    if any_lane(near):
        return select(near, out_of_line(x, second_kind_series[real], order, -1., -0.6366197723675814), result)  # 2 / pi
    return result


cdef inline real bessel_j0(real x) noexcept nogil:
    return with_far_lanes(piecewise(abs(x), J0), abs(x), 0, True)


cdef inline real bessel_j1(real x) noexcept nogil:
    return with_far_lanes(piecewise(abs(x), J1), abs(x), 1, True) ^ sign_of(x)


cdef inline real bessel_y0(real x) noexcept nogil:
    return with_singular_lanes(with_far_lanes(piecewise(x, Y0), x, 0, False), x, 0)


cdef inline real bessel_y1(real x) noexcept nogil:
    return with_singular_lanes(with_far_lanes(piecewise(x, Y1), x, 1, False), x, 1)
