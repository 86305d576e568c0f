"""The inverse trigonometric and hyperbolic functions, by Kahan's formulas: no sum in them cancels."""
cimport engine._kernels.elementwise.analytic._c99 as c99
from engine._kernels.elementwise.analytic.logarithms cimport complex_angle, moderate_root, squares_fit
from engine._kernels.elementwise.elementary.extended cimport exact_product
from engine._kernels.elementwise.elementary.hyperbolic cimport asinh
from engine._kernels.elementwise.elementary.logarithm cimport log1p
from engine._kernels.vec cimport *


cdef inline Mask near_branch_point_or_far(real x, real y) noexcept nogil:
    return ~squares_fit(1. - abs(x), y) | ((abs(y) < per_type(1e-18, 1e-150)) & (y != 0.))


cdef inline real arc_parts(real x, real y, real* below, real* above, real* product) noexcept nogil:
    """From sqrt(1 - z) and sqrt(1 + z): their real parts, that of their product, and Im asin z."""
    cdef real below_im, above_im
    moderate_root(1. - x, -y, below, &below_im)
    moderate_root(x + 1., y, above, &above_im)
    product[0] = below[0] * above[0] - below_im * above_im
    return asinh(below[0] * above_im - below_im * above[0])


cdef inline void complex_asinh(real x, real y, real* re, real* im) noexcept nogil:
    """asin with the parts exchanged, going in and coming out."""
    cdef real below, above, product
    re[0] = out_of_line(y, arc_parts[real], x, &below, &above, &product)
    im[0] = complex_angle(product, y)
    c99.patch(re, im, near_branch_point_or_far(y, x), c99.casinh, x, y)


cdef inline void complex_asin(real x, real y, real* re, real* im) noexcept nogil:
    complex_asinh(y, x, im, re)


cdef inline void complex_acos(real x, real y, real* re, real* im) noexcept nogil:
    cdef real below, above, product
    im[0] = -out_of_line(x, arc_parts[real], y, &below, &above, &product)
    re[0] = complex_angle(above, below) * 2.
    c99.patch(re, im, near_branch_point_or_far(x, y), c99.cacos, x, y)


cdef inline void complex_acosh(real x, real y, real* re, real* im) noexcept nogil:
    """+-i acos z, whichever has the positive real part."""
    complex_acos(x, y, im, re)
    re[0] = abs(re[0])
    im[0] = im[0] | sign_of(y)


cdef inline void complex_atanh(real x, real y, real* re, real* im) noexcept nogil:
    cdef real gap = 1. - abs(x), large_low, small_low
    re[0] = log1p(abs(x) * 4. / fma(gap, gap, y * y)) * 0.25 | sign_of(x)
    cdef real large = larger(abs(x), abs(y)), small = smaller(abs(x), abs(y))
    large = exact_product(large, large, &large_low)
    small = exact_product(small, small, &small_low)
    im[0] = complex_angle(((1. - large) - small) - (large_low + small_low), y + y) * 0.5
    c99.patch(re, im, near_branch_point_or_far(x, y), c99.catanh, x, y)


cdef inline void complex_atan(real x, real y, real* re, real* im) noexcept nogil:
    """atanh with the parts exchanged."""
    complex_atanh(y, x, im, re)
