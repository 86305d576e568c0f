"""Products with a logarithm, in which a factor of 0 wins over an infinite logarithm."""
from engine._kernels.elementwise.elementary.logarithm cimport log, log1p
from engine._kernels.vec cimport *


cdef inline real entr(real x) noexcept nogil:
    cdef real result = -x * log(x)
    if all_lanes(x > 0.):
        return result
    return select(x < 0., -INF, keep(x != 0., result))


cdef inline real xlogy(real x, real y) noexcept nogil:
    return keep((x != 0.) | (y != y), x * log(y))


cdef inline real xlog1py(real x, real y) noexcept nogil:
    return keep((x != 0.) | (y != y), x * log1p(y))
