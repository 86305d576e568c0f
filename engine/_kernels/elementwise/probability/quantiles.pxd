"""The inverse error functions, from a table over q = 1 - |x| whose pieces shrink towards the singularity at 0."""
from engine._kernels.elementwise.elementary.logarithm cimport log
from engine._kernels.elementwise.probability._coefficients cimport *
from engine._kernels.vec cimport *
from engine._kernels.vec.piecewise cimport piecewise


cdef inline real erfcinv_far(real q) noexcept nogil:
    """Below the table, the inverse is a smooth function of log q. A negative q gives NaN."""
    return select(q == 0., INF, piecewise(-log(q), ERFCINV_FAR))


cdef inline real inverse_error(real x, real q) noexcept nogil:
    """erfinv x. Each of x and q is exact where it is the smaller, and the other's rounding does little harm."""
    cdef real result = x * piecewise(q, ERFINV)
    cdef Mask far = q < power_of_two(-14)
    if any_lane(far):
        if all_lanes(~far | (q == 0.)):
            return select(far, full_like(x, INF) | sign_of(x), result)
        return select(far, out_of_line(q, erfcinv_far[real]) | sign_of(x), result)
    return result


cdef inline real erfinv(real x) noexcept nogil:
    return inverse_error(x, 1. - abs(x))


cdef inline real erfcinv(real y) noexcept nogil:
    return inverse_error(1. - y, smaller(y, 2. - y))


cdef inline real ndtri(real p) noexcept nogil:
    cdef real y = p + p
    return inverse_error(y - 1., smaller(y, 2. - y)) * SQRT_TWO
