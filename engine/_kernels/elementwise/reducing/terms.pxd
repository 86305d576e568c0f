"""Compute the elementwise steps before and after a reduction."""
from engine._kernels.elementwise.complexes.ordering cimport complex_choose, complex_is_nan
from engine._kernels.elementwise.elementary.exponential cimport exp
from engine._kernels.elementwise.elementary.powers cimport hypot, power
from engine._kernels.vec cimport *


cdef inline Mask counts(real x, Mask selected, Mask skip_nan) noexcept nogil:
    return selected & ~(skip_nan & (x != x))


cdef inline Mask complex_counts(real x, real y, Mask selected, Mask skip_nan) noexcept nogil:
    return selected & ~(skip_nan & complex_is_nan(x, y))


cdef inline real fill_skipped(real x, real filler, Mask selected) noexcept nogil:
    return select(selected & (x == x), x, filler)


cdef inline void complex_fill_skipped(
    real x, real y, real a, real b, Mask selected, real* re, real* im
) noexcept nogil:
    complex_choose(selected & ~complex_is_nan(x, y), x, y, a, b, re, im)


cdef inline real squared_distance(real x, real mean, Mask selected, Mask skip_nan) noexcept nogil:
    cdef Mask counted = counts(x, selected, skip_nan)
    cdef real distance = keep(counted, x) - keep(counted, mean)
    return distance * distance


cdef inline real complex_squared_distance(
    real x, real y, real a, real b, Mask selected, Mask skip_nan
) noexcept nogil:
    cdef Mask counted = complex_counts(x, y, selected, skip_nan)
    return squared_distance(x, a, counted, no_lanes()) + squared_distance(y, b, counted, no_lanes())


cdef inline real softmax_of(real x, real top, real total) noexcept nogil:
    return exp(x - top) / total


cdef inline real log_softmax_of(real x, real top, real log_total) noexcept nogil:
    return (x - top) - log_total


cdef inline f64 magnitude_to_the(f64 x, f64 exponent) noexcept nogil:
    return out_of_line(abs(x), power[f64], exponent)


cdef inline f64 complex_magnitude_to_the(f64 x, f64 y, f64 exponent) noexcept nogil:
    return magnitude_to_the(hypot(x, y), exponent)


cdef inline f64 weighted_exponent(f64 x, f64 weight) noexcept nogil:
    """Return x, or -inf where a weight of 0 removes the term."""
    return select(weight == 0., -INF, x)


cdef inline f64 weighted_term(f64 x, f64 weight, f64 top, Mask of_top) noexcept nogil:
    cdef Mask tie = x == top
    return keep((weight != 0.) & ~(tie ^ of_top), weight * exp(keep(~tie, x - top)))
