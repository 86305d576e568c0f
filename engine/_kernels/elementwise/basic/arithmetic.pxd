"""Arithmetic. Integers wrap; each float operation rounds once, so every target gives NumPy's bits."""
from engine._kernels.vec cimport *


cdef inline number identity(number x) noexcept nogil:
    return x


cdef inline number add(number a, number b) noexcept nogil:
    return a + b


cdef inline number subtract(number a, number b) noexcept nogil:
    return a - b


cdef inline number multiply(number a, number b) noexcept nogil:
    return a * b


cdef inline real divide(real a, real b) noexcept nogil:
    return a / b


cdef inline number add_scaled(number a, number b, number alpha) noexcept nogil:
    return a + alpha * b


cdef inline Mask add_scaled_bool(Mask a, Mask b, Mask alpha) noexcept nogil:
    return a | (alpha & b)


cdef inline number subtract_scaled(number a, number b, number alpha) noexcept nogil:
    return a - alpha * b


cdef inline number add_product(number a, number b, number c) noexcept nogil:
    return a + b * c


cdef inline number add_scaled_product(number a, number b, number c, number value) noexcept nogil:
    return a + value * (b * c)


cdef inline real add_quotient(real a, real b, real c) noexcept nogil:
    return a + b / c


cdef inline real add_scaled_quotient(real a, real b, real c, real value) noexcept nogil:
    return a + value * (b / c)


cdef inline real interpolate(real start, real end, real weight) noexcept nogil:
    """From the nearer end, so that weights 0 and 1 give the ends exactly."""
    cdef Mask near_start = weight < 0.5
    return select(near_start, start, end) + select(near_start, weight, weight - 1.) * (end - start)


cdef inline real lerp(real start, real end, real weight) noexcept nogil:
    cdef real result = interpolate(start, end, weight)
    cdef Mask overflowed = ~(abs(result) < INF)
    if any_lane(overflowed):  # end - start may overflow although the result fits
        return select(overflowed, interpolate(start * 0.25, end * 0.25, weight) * 4., result)
    return result


cdef inline number negative(number x) noexcept nogil:
    return -x


cdef inline number absolute(number x) noexcept nogil:
    return abs(x)


cdef inline natural clear_sign(natural bits) noexcept nogil:
    return (bits << 1) >> 1


cdef inline number square(number x) noexcept nogil:
    return x * x


cdef inline real reciprocal(real x) noexcept nogil:
    return 1. / x


cdef inline real square_root(real x) noexcept nogil:
    return sqrt(x)


cdef inline real reciprocal_root(real x) noexcept nogil:
    return 1. / sqrt(x)


cdef inline real to_radians(real x) noexcept nogil:
    return x * 0.017453292519943295


cdef inline real to_degrees(real x) noexcept nogil:
    return x * 57.29577951308232
