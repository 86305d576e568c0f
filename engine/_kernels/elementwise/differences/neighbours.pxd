"""Combine neighbouring samples of a function, with the roundings of NumPy's separate steps."""
from engine._kernels.vec cimport *


cdef inline real slope(real after, real before, real distance) noexcept nogil:
    return (after - before) / distance


cdef inline real trapezium(real after, real before, real distance) noexcept nogil:
    return distance * (after + before) * .5
