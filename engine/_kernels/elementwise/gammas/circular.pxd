"""Functions of pi x. They take the nearest integer off x before multiplying by pi, so their zeros are exact."""
from engine._kernels.elementwise.complexes.algebra cimport complex_divide, plain_product
from engine._kernels.elementwise.elementary.exponential cimport expm1
from engine._kernels.elementwise.elementary.extended cimport exact_product, extended_product, extended_quotient
from engine._kernels.elementwise.elementary.long_series cimport long_series
from engine._kernels.elementwise.elementary.scaled cimport scaled_exp
from engine._kernels.elementwise.gammas._coefficients cimport *
from engine._kernels.vec cimport *
from engine._kernels.vec.piecewise cimport entries


cdef inline real sign_of_parity(real n) noexcept nogil:
    """-0 for an odd integer and +0 for an even one."""
    return keep(rint(n * 0.5) != n * 0.5, full_like(n, -0.))


cdef inline real sine_over_pi(real r) noexcept nogil:
    """sin(pi r) / pi, for |r| <= 1/2."""
    cdef real z = r * r
    return fma(r * z, polynomial(z, SINC), r)


cdef inline real times_pi(real x, real x_low, real* low) noexcept nogil:
    return extended_product(x, x_low, full_like(x, PI_1), full_like(x, PI_2), low)


cdef inline f64 long_sine_over_pi(f64 r, f64* low) noexcept nogil:
    """`sine_over_pi` to about 65 bits."""
    cdef f64 z_low, z = exact_product(r, r, &z_low)
    cdef f64 ratio = long_series(z, z_low, entries(SINC_SERIES), 12, 4, False, low)
    return extended_product(ratio, low[0], r, full_like(r, 0.), low)


cdef inline f64 long_cotangent(f64 r, f64* low) noexcept nogil:
    """pi cot(pi r) to about 65 bits, for a multiple of 2^-54 in (0, 1/2]."""
    cdef f64 sine_low, sine = out_of_line(r, long_sine_over_pi, &sine_low)
    cdef f64 cosine = out_of_line(0.5 - r, long_sine_over_pi, low)
    cosine = times_pi(cosine, low[0], low)
    return extended_quotient(cosine, low[0], sine, sine_low, low)


cdef inline real sinc(real x) noexcept nogil:
    cdef real n = rint(x)
    return select(x == 0., 1., (sine_over_pi(x - n) ^ sign_of_parity(n)) / x + 0.)


cdef inline real grown(real part, real t, real t_low) noexcept nogil:
    """Return part * exp(t + t_low), or the part itself if that is zero or NaN."""
    return select(abs(part) > 0., scaled_exp(t, t_low, abs(part)) | sign_of(part), part)


cdef inline void complex_sinc(real x, real y, real* re, real* im) noexcept nogil:
    """(sin(pi x) cosh(pi y) + i cos(pi x) sinh(pi y)) / (pi z), with exp(pi |y|) applied after the division.

    Within 1/2 of the origin that quotient's imaginary part cancels, and Taylor's series takes over.
    """
    cdef real n = rint(x), r = x - n, sign = sign_of_parity(n), t_low, t = times_pi(abs(y), full_like(x, 0.), &t_low)
    cdef real odd = out_of_line(t * -2., expm1[real]) * -0.5, a, b, square_re, square_im
    complex_divide(
        (sine_over_pi(r) ^ sign) * (1. - odd), (sine_over_pi(0.5 - abs(r)) ^ sign) * (odd ^ sign_of(y)), x, y, &a, &b
    )
    re[0] = out_of_line(a, grown[real], t, t_low)
    im[0] = out_of_line(b, grown[real], t, t_low)
    cdef Mask near = fma(x, x, y * y) < 0.25
    cdef int order
    if any_lane(near):
        square_re, square_im = (x - y) * (x + y), x * y * 2.
        a = b = full_like(x, 0.)
        for order in range(11, -1, -1):
            plain_product(a, b, square_re, square_im, &a, &b)
            a = a + entries(SINC_SERIES)[2 * order]
        re[0] = select(near, a, re[0])
        im[0] = select(near, b, im[0])
