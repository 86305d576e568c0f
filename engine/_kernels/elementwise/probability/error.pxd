"""erf, and the tails that are exp(-x^2) times the slowly varying erfcx."""
from engine._kernels.elementwise.elementary._coefficients cimport SQRT_HALF
from engine._kernels.elementwise.elementary.logarithm cimport log
from engine._kernels.elementwise.elementary.scaled cimport scaled_gaussian
from engine._kernels.elementwise.probability._coefficients cimport *
from engine._kernels.vec cimport *
from engine._kernels.vec.piecewise cimport piecewise


cdef inline real erf(real x) noexcept nogil:
    """It rounds to 1 from 4 on in float32, and from 6 on in float64."""
    if real is f32:
        return piecewise(smaller(abs(x), 4.), ERF_SHORT) | sign_of(x)
    else:
        return piecewise(smaller(abs(x), 6.), ERF) | sign_of(x)


cdef inline real erfcx_positive(real x) noexcept nogil:
    """A table up to 30, and an expansion in 1 / x^2 beyond."""
    cdef real result = piecewise(x, ERFCX)
    cdef Mask far = x > 30.
    if any_lane(far):
        return select(far, polynomial(1. / (x * x), ERFCX_FAR) / x, result)
    return result


cdef inline real erfcx(real x) noexcept nogil:
    cdef real result = erfcx_positive(abs(x))
    cdef Mask negative = x < 0.
    if any_lane(negative):
        return select(negative, scaled_gaussian(keep(negative, x), 1., full_like(x, 2.)) - result, result)
    return result


cdef inline real erfc(real x) noexcept nogil:
    """The tail underflows before the table ends."""
    cdef real tail = scaled_gaussian(x, -1., piecewise(abs(x), ERFCX))
    return select(x < 0., 2. - tail, tail)


cdef inline real ndtr(real x) noexcept nogil:
    """erfc(-x / sqrt 2) / 2. Only erfcx gets the rounded quotient, and it does not magnify the error."""
    cdef real tail = scaled_gaussian(x, -0.5, piecewise(abs(x) * SQRT_HALF, ERFCX) * 0.5)
    return select(x > 0., 1. - tail, tail)


cdef inline real log_ndtr_far(real x) noexcept nogil:
    """For x < -62."""
    cdef real y = x * -SQRT_HALF
    return fma(x * -0.5, x, log(polynomial(1. / (y * y), ERFCX_FAR) * 0.5 / y))


cdef inline real log_ndtr(real x) noexcept nogil:
    """A table on the left. On the right it is close to minus the tail, so a table times the Gaussian."""
    cdef Mask right = x > 0., far = x < -62.
    cdef real result = piecewise(-x, LOG_NDTR_LEFT)
    if any_lane(right):
        result = select(right, -scaled_gaussian(keep(right, x), -0.5, piecewise(x, LOG_NDTR_RIGHT)), result)
    if any_lane(far):
        return select(far, out_of_line(x, log_ndtr_far[real]), result)
    return result
