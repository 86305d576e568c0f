"""Comparing and choosing complex numbers: by real part, then by imaginary part, and never with a NaN in either."""
from engine._kernels.elementwise.complexes.algebra cimport complex_is_finite
from engine._kernels.elementwise.elementary.powers cimport hypot
from engine._kernels.vec cimport *


cdef inline Mask complex_is_nan(real x, real y) noexcept nogil:
    return (x != x) | (y != y)


cdef inline Mask complex_is_infinite(real x, real y) noexcept nogil:
    return (abs(x) == INF) | (abs(y) == INF)


cdef inline Mask complex_equal(real a, real b, real c, real d) noexcept nogil:
    return (a == c) & (b == d)


cdef inline Mask complex_not_equal(real a, real b, real c, real d) noexcept nogil:
    return (a != c) | (b != d)


cdef inline Mask complex_less(real a, real b, real c, real d) noexcept nogil:
    return ((a < c) & ~complex_is_nan(b, d)) | ((a == c) & (b < d))


cdef inline Mask complex_less_equal(real a, real b, real c, real d) noexcept nogil:
    return ((a < c) & ~complex_is_nan(b, d)) | ((a == c) & (b <= d))


cdef inline Mask complex_greater(real a, real b, real c, real d) noexcept nogil:
    return complex_less(c, d, a, b)


cdef inline Mask complex_greater_equal(real a, real b, real c, real d) noexcept nogil:
    return complex_less_equal(c, d, a, b)


cdef inline Mask complex_is_close(real a, real b, real c, real d, real rtol, real atol, Mask equal_nan) noexcept nogil:
    cdef Mask within = (hypot(a - c, b - d) <= atol + rtol * hypot(c, d)) & complex_is_finite(c, d)
    return within | complex_equal(a, b, c, d) | (equal_nan & complex_is_nan(a, b) & complex_is_nan(c, d))


cdef inline void complex_choose(Mask first, real a, real b, real c, real d, real* re, real* im) noexcept nogil:
    re[0] = select(first, a, c)
    im[0] = select(first, b, d)


cdef inline void complex_maximum(real a, real b, real c, real d, real* re, real* im) noexcept nogil:
    complex_choose(complex_is_nan(a, b) | complex_greater_equal(a, b, c, d), a, b, c, d, re, im)


cdef inline void complex_minimum(real a, real b, real c, real d, real* re, real* im) noexcept nogil:
    complex_choose(complex_is_nan(a, b) | complex_less_equal(a, b, c, d), a, b, c, d, re, im)


cdef inline void complex_maximum_number(real a, real b, real c, real d, real* re, real* im) noexcept nogil:
    complex_choose(complex_is_nan(c, d) | complex_greater_equal(a, b, c, d), a, b, c, d, re, im)


cdef inline void complex_minimum_number(real a, real b, real c, real d, real* re, real* im) noexcept nogil:
    complex_choose(complex_is_nan(c, d) | complex_less_equal(a, b, c, d), a, b, c, d, re, im)


cdef inline void complex_clip(real x, real y, real a, real b, real c, real d, real* re, real* im) noexcept nogil:
    complex_maximum(x, y, a, b, &x, &y)
    complex_minimum(x, y, c, d, re, im)
