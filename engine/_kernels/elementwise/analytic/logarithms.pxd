"""Logarithms, roots and powers."""
cimport engine._kernels.elementwise.analytic._c99 as c99
from engine._kernels.elementwise.analytic.exponentials cimport beyond_exp, from_polar
from engine._kernels.elementwise.complexes.algebra cimport *
from engine._kernels.elementwise.complexes.ordering cimport complex_choose
from engine._kernels.elementwise.elementary._coefficients cimport *
from engine._kernels.elementwise.elementary.arcs cimport atan2
from engine._kernels.elementwise.elementary.exponential cimport exp
from engine._kernels.elementwise.elementary.extended cimport exact_product, exact_sum, ordered_sum
from engine._kernels.elementwise.elementary.logarithm cimport log_extended
from engine._kernels.vec cimport *


cdef inline Mask squares_fit(real x, real y) noexcept nogil:
    """Where x^2 + y^2 and its rounding error are normal numbers."""
    cdef real size = abs(x) + abs(y)
    return (size > per_type(1e-12, 1e-140)) & (size < per_type(1e18, 1e150))


cdef inline real complex_angle(real x, real y) noexcept nogil:
    return out_of_line(y, atan2[real], x)


cdef inline real log_of_squares(real x, real x_low, real y) noexcept nogil:
    """log((x + x_low)^2 + y^2). Near the unit circle the rounding errors of the squares are most of it."""
    cdef real first_low, second_low, lost, first = exact_product(x, x, &first_low)
    cdef real total = exact_sum(first, exact_product(y, y, &second_low), &lost)
    first_low = exact_sum(first_low, second_low, &second_low)
    lost = exact_sum(fma(x, 2., x_low) * x_low + lost, first_low, &first_low)
    total = ordered_sum(total, lost, &lost)
    return log_extended(total, lost + (first_low + second_low), full_like(x, -0.))


cdef inline void log_of_sum(real x, real x_low, real y, real* re, real* im) noexcept nogil:
    re[0] = out_of_line(x, log_of_squares[real], x_low, y) * 0.5
    im[0] = complex_angle(x, y)
    c99.patch(re, im, ~squares_fit(x, y), c99.clog, x, y)


cdef inline void complex_log(real x, real y, real* re, real* im) noexcept nogil:
    log_of_sum(x, full_like(x, 0.), y, re, im)


cdef inline void complex_log2(real x, real y, real* re, real* im) noexcept nogil:
    complex_log(x, y, &x, &y)
    complex_identity(x * LOG2_E_1, y * LOG2_E_1, re, im)


cdef inline void complex_log10(real x, real y, real* re, real* im) noexcept nogil:
    complex_log(x, y, &x, &y)
    complex_identity(x * LOG10_E_1, y * LOG10_E_1, re, im)


cdef inline void complex_log1p(real x, real y, real* re, real* im) noexcept nogil:
    cdef real lost, moved = exact_sum(full_like(x, 1.), x, &lost)
    log_of_sum(moved, lost, y, re, im)


cdef inline void moderate_root(real x, real y, real* re, real* im) noexcept nogil:
    """The part that has no difference in it comes from |x| + |z|, and the other from y = 2 re im."""
    cdef real major = sqrt((abs(x) + sqrt(fma(x, x, y * y))) * 0.5), minor = abs(y) / (major + major)
    re[0] = select(x < 0., minor, major)
    im[0] = select(x < 0., major, minor) | sign_of(y)


cdef inline void complex_sqrt(real x, real y, real* re, real* im) noexcept nogil:
    moderate_root(x, y, re, im)
    c99.patch(re, im, ~squares_fit(x, y), c99.csqrt, x, y)


cdef inline void complex_reciprocal_root(real x, real y, real* re, real* im) noexcept nogil:
    complex_sqrt(x, y, &x, &y)
    one_over(x, y, re, im)


cdef inline void whole_power(real a, real b, real n, real* re, real* im) noexcept nogil:
    """Square and multiply, for whole n other than 0. The first factor is taken as it is, not multiplied by 1."""
    cdef real rest = abs(n), x = a, y = b, product_re, product_im
    cdef Mask odd, started = no_lanes()
    while True:
        odd = floor(rest * 0.5) != rest * 0.5
        complex_multiply(x, y, a, b, &product_re, &product_im)
        complex_choose(started, product_re, product_im, a, b, &product_re, &product_im)
        complex_choose(odd, product_re, product_im, x, y, &x, &y)
        started = started | odd
        rest = floor(rest * 0.5)
        if all_lanes(rest == 0.):
            break
        complex_square(a, b, &a, &b)
    complex_identity(x, y, re, im)
    if any_lane(n < 0.):
        one_over(x, y, &x, &y)
        complex_choose(n < 0., x, y, re[0], im[0], re, im)


cdef inline void complex_power(real a, real b, real c, real d, real* re, real* im) noexcept nogil:
    """exp(w log z). As in NumPy, small whole exponents multiply, z^0 is 1, and 0^w is 0 or, for Re w <= 0, NaN."""
    cdef Mask whole = (d == 0.) & (rint(c) == c) & (abs(c) < 100.), from_zero = (a == 0.) & (b == 0.), extreme
    cdef real x, y, zero = full_like(a, 0.), power_of_zero = keep(~(c > 0.), full_like(a, QUIET_NAN))
    complex_identity(a, b, re, im)
    if not all_lanes(whole):
        plain_product(out_of_line(a, log_of_squares[real], zero, b) * 0.5, complex_angle(a, b), c, d, &x, &y)
        from_polar(exp(x), y, re, im)
        extreme = ~squares_fit(a, b) | beyond_exp(larger(x, 0.), y)
        c99.patch(re, im, extreme & ~(whole | from_zero), c99.cpow, a, b, c, d)
    if any_lane(whole):
        whole_power(a, b, keep(whole, c), &x, &y)
        complex_choose(whole, x, y, re[0], im[0], re, im)
    complex_choose(from_zero, power_of_zero, power_of_zero, re[0], im[0], re, im)
    complex_choose((c == 0.) & (d == 0.), full_like(a, 1.), zero, re[0], im[0], re, im)
