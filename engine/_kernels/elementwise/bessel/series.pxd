"""Y and K near their singularity at 0."""
from engine._kernels.elementwise.bessel._coefficients cimport *
from engine._kernels.elementwise.elementary.logarithm cimport log
from engine._kernels.vec cimport *


cdef inline real second_kind_series(real x, int order, double sign, double scale) noexcept nogil:
    """scale * K(x) with sign 1, and scale * -pi / 2 Y(x) with sign -1, for x < 1/16. NaN for x < 0."""
    cdef real z = x * x * sign, logarithm = log(x)
    if order == 0:
        return fma(logarithm, polynomial(z, BESIDE_LOG0), polynomial(z, AFTER_LOG0)) * -scale
    cdef real rest = keep(x != 0., fma(logarithm, polynomial(z, BESIDE_LOG1), polynomial(z, AFTER_LOG1)))
    return fma(x * (sign * scale), rest, scale / abs(x))
