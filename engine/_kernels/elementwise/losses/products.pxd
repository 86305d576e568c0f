"""Multiply a loss by a weight, a probability or a gradient, where a factor of zero means that it does not count."""
from engine._kernels.vec cimport *


cdef inline real product_or_zero(real a, real b) noexcept nogil:
    """Return a * b, but 0 for zero times an infinity. A NaN factor still gives NaN."""
    cdef real product = a * b
    if all_lanes(product == product):
        return product
    return keep((product == product) | (a != a) | (b != b), product)
