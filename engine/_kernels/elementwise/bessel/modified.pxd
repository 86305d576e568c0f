"""I and K. The tables hold them without their exponentials, which are applied last, so nothing overflows early."""
from engine._kernels.elementwise.bessel._coefficients cimport *
from engine._kernels.elementwise.bessel.series cimport second_kind_series
from engine._kernels.elementwise.elementary.scaled cimport scaled_exp
from engine._kernels.vec cimport *
from engine._kernels.vec.piecewise cimport piecewise


cdef inline real damped_i(real x, int order) noexcept nogil:
    """e^-x I(x), for x >= 0."""
    cdef real v, result = piecewise(x, I1E) if order else piecewise(x, I0E)
    cdef Mask far = x > ASYMPTOTIC_FROM
    if any_lane(far):
        v = 1. / x
        return select(far, (polynomial(v, I1E_FAR) if order else polynomial(v, I0E_FAR)) / sqrt(x), result)
    return result


cdef inline real growing_i(real x, int order) noexcept nogil:
    """I(x), for x >= 0. At inf it is NaN, as in SciPy, NumPy and PyTorch."""
    return scaled_exp(x + (x - x), full_like(x, -0.), damped_i(x, order))


cdef inline real bessel_i0e(real x) noexcept nogil:
    return damped_i(abs(x), 0)


cdef inline real bessel_i1e(real x) noexcept nogil:
    return damped_i(abs(x), 1) | sign_of(x)


cdef inline real bessel_i0(real x) noexcept nogil:
    return larger(growing_i(abs(x), 0), 1.)


cdef inline real bessel_i1(real x) noexcept nogil:
    return growing_i(abs(x), 1) | sign_of(x)


cdef inline real bessel_k(real x, int order, bint scaled) noexcept nogil:
    cdef real v, result = piecewise(x, K1E) if order else piecewise(x, K0E)
    cdef Mask far = x > ASYMPTOTIC_FROM, near = x < SERIES_TO
    if any_lane(far):
        v = 1. / x
        result = select(far, (polynomial(v, K1E_FAR) if order else polynomial(v, K0E_FAR)) / sqrt(x), result)
    if not scaled:
        result = scaled_exp(-x, full_like(x, -0.), result)
    if any_lane(near):
        v = out_of_line(x, second_kind_series[real], order, 1., 1.)
        return select(near, v * polynomial(x, EXP_SMALL) if scaled else v, result)
    return result


cdef inline real bessel_k0(real x) noexcept nogil:
    return bessel_k(x, 0, False)


cdef inline real bessel_k1(real x) noexcept nogil:
    return bessel_k(x, 1, False)


cdef inline real bessel_k0e(real x) noexcept nogil:
    return bessel_k(x, 0, True)


cdef inline real bessel_k1e(real x) noexcept nogil:
    return bessel_k(x, 1, True)


cdef inline real kaiser_sample(real index, real start, real last, real beta) noexcept nogil:
    """I0(beta s) / I0(beta) at n = start + index, where s^2 + u^2 = 1 and u runs from -1 to 1 as n does to `last`.

    The two exponentials join in exp(-beta u^2 / (1 + s)), which neither overflows nor cancels.
    """
    cdef real n = index + start, u = (n - (last - n)) / last, s = sqrt(n * (last - n)) * 2. / last
    cdef real ratio = out_of_line(beta * s, bessel_i0e[real]) / out_of_line(beta, bessel_i0e[real])
    return scaled_exp(-abs(beta) * (u * u) / (s + 1.), full_like(n, -0.), ratio)
