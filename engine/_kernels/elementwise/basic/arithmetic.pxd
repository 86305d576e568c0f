"""Interpolate and convert angles. Each float operation rounds once, so every target gives NumPy's bits."""
from engine._kernels.vec cimport *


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


cdef inline natural clear_sign(natural bits) noexcept nogil:
    return (bits << 1) >> 1


cdef inline real to_radians(real x) noexcept nogil:
    return x * 0.017453292519943295


cdef inline real to_degrees(real x) noexcept nogil:
    return x * 57.29577951308232
