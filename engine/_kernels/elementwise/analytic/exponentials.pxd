"""exp, the hyperbolic functions and, by turning those a quarter round, the trigonometric ones."""
cimport engine._kernels.elementwise.analytic._c99 as c99
from engine._kernels.elementwise.complexes.algebra cimport complex_divide, complex_multiply
from engine._kernels.elementwise.elementary._coefficients cimport *
from engine._kernels.elementwise.elementary.exponential cimport exp, exp2, expm1
from engine._kernels.elementwise.elementary.extended cimport extended_product
from engine._kernels.elementwise.elementary.hyperbolic cimport sinh_and_cosh
from engine._kernels.elementwise.elementary.trigonometric cimport sin_and_cos
from engine._kernels.vec cimport *


cdef inline real turn(real angle, real* cosine) noexcept nogil:
    return out_of_line(angle, sin_and_cos[real], cosine)


cdef inline Mask beyond_exp(real x, real y) noexcept nogil:
    """Where exp |x| may overflow although its product with a sine does not, or y has no sine."""
    return ~((abs(x) < per_type(88., 709.)) & (abs(y) < INF))


cdef inline void from_polar(real size, real angle, real* re, real* im) noexcept nogil:
    cdef real cosine, sine = turn(angle, &cosine)
    re[0] = size * cosine
    im[0] = size * sine


cdef inline void complex_exp(real x, real y, real* re, real* im) noexcept nogil:
    from_polar(exp(x), y, re, im)
    c99.patch(re, im, beyond_exp(larger(x, 0.), y), c99.cexp, x, y)


cdef inline void complex_exp2(real x, real y, real* re, real* im) noexcept nogil:
    cdef real low, cosine, size = exp2(x), zero = full_like(x, 0.)
    cdef real angle = extended_product(y, zero, full_like(x, LN2_FULL_1), full_like(x, LN2_FULL_2), &low)
    cdef real sine = turn(angle, &cosine)
    low = keep(abs(low) < per_type(2e-4, 1e-8), low)  # beyond that, one term no longer corrects the angle
    re[0] = size * fma(-sine, low, cosine)
    im[0] = size * select(y == 0., y, fma(cosine, low, sine))
    c99.patch(re, im, beyond_exp(larger(x, 0.) * LN2_FULL_1, y), c99.cexp, x * LN2_FULL_1, angle)


cdef inline void complex_scale_by_power(real a, real b, real c, real d, real* re, real* im) noexcept nogil:
    complex_exp2(c, d, &c, &d)
    complex_multiply(a, b, c, d, re, im)


cdef inline void complex_expm1(real x, real y, real* re, real* im) noexcept nogil:
    """e^x cos y - 1 = expm1(x) cos y - (1 - cos y), and the last term is sin^2 y / (1 + cos y) where it is small."""
    cdef real cosine, sine = turn(y, &cosine)
    cdef Mask beyond = beyond_exp(larger(x, 0.), y)
    re[0] = expm1(x) * cosine - select(cosine > 0., sine * sine / (cosine + 1.), 1. - cosine)
    im[0] = exp(x) * sine
    c99.patch(re, im, beyond, c99.cexp, x, y)
    re[0] = select(beyond, re[0] - 1., re[0])


cdef inline void complex_sigmoid(real x, real y, real* re, real* im) noexcept nogil:
    """1 / (1 + e^-z) on the right and e^z / (1 + e^z) on the left, so that the exponential never overflows."""
    cdef Mask leftwards = x < 0.
    complex_exp(-abs(x), select(leftwards, y, -y), &x, &y)
    complex_divide(select(leftwards, x, 1.), keep(leftwards, y), x + 1., y, re, im)


cdef inline void complex_sinh(real x, real y, real* re, real* im) noexcept nogil:
    cdef real cosine, sine = turn(y, &cosine), even, odd = out_of_line(x, sinh_and_cosh[real], &even)
    re[0] = odd * cosine
    im[0] = even * sine
    c99.patch(re, im, beyond_exp(x, y), c99.csinh, x, y)


cdef inline void complex_cosh(real x, real y, real* re, real* im) noexcept nogil:
    cdef real cosine, sine = turn(y, &cosine), even, odd = out_of_line(x, sinh_and_cosh[real], &even)
    re[0] = even * cosine
    im[0] = odd * sine
    c99.patch(re, im, beyond_exp(x, y), c99.ccosh, x, y)


cdef inline void complex_tanh(real x, real y, real* re, real* im) noexcept nogil:
    """The denominator, sinh^2 x + cos^2 y, has no difference in it."""
    cdef real cosine, sine = turn(y, &cosine), even, odd = out_of_line(x, sinh_and_cosh[real], &even)
    cdef real denominator = fma(odd, odd, cosine * cosine)
    re[0] = odd * even / denominator
    im[0] = sine * cosine / denominator
    c99.patch(re, im, beyond_exp(x + x, y), c99.ctanh, x, y)


cdef inline void complex_sin(real x, real y, real* re, real* im) noexcept nogil:
    """-i sinh(iz). Beside a NaN, C99 leaves the sign of an infinity open, and NumPy's is +."""
    complex_sinh(-y, x, im, re)
    im[0] = select((re[0] != re[0]) & (abs(im[0]) == INF), INF, -im[0])


cdef inline void complex_cos(real x, real y, real* re, real* im) noexcept nogil:
    """cosh(iz)"""
    complex_cosh(-y, x, re, im)


cdef inline void complex_tan(real x, real y, real* re, real* im) noexcept nogil:
    """-i tanh(iz)"""
    complex_tanh(-y, x, im, re)
    im[0] = -im[0]
