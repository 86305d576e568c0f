"""Compare integers of both signs, and test floats."""
from engine._kernels.vec cimport *


# int64 beside uint64, which no dtype holds both of: a negative number is the smaller, and the rest is unsigned.
ctypedef fused left:
    i64
    u64

ctypedef fused right:
    i64
    u64


cdef inline Mask equal_mixed(left a, right b) noexcept nogil:
    return ~((a < 0.) | (b < 0.)) & (unsigned_bits(a) == unsigned_bits(b))


cdef inline Mask not_equal_mixed(left a, right b) noexcept nogil:
    return ~equal_mixed(a, b)


cdef inline Mask less_mixed(left a, right b) noexcept nogil:
    return (a < 0.) | (~(b < 0.) & (unsigned_bits(a) < unsigned_bits(b)))


cdef inline Mask less_equal_mixed(left a, right b) noexcept nogil:
    return (a < 0.) | (~(b < 0.) & (unsigned_bits(a) <= unsigned_bits(b)))


cdef inline Mask greater_mixed(left a, right b) noexcept nogil:
    return ~less_equal_mixed(a, b)


cdef inline Mask greater_equal_mixed(left a, right b) noexcept nogil:
    return ~less_mixed(a, b)


cdef inline Mask is_nan(real x) noexcept nogil:
    return x != x


cdef inline Mask is_finite(real x) noexcept nogil:
    return abs(x) < INF


cdef inline Mask is_close(real a, real b, real rtol, real atol, Mask equal_nan) noexcept nogil:
    cdef Mask within = (abs(a - b) <= atol + rtol * abs(b)) & is_finite(b)
    return within | (a == b) | (equal_nan & is_nan(a) & is_nan(b))
