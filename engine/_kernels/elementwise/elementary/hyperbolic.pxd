"""The hyperbolic functions and their inverses."""
from engine._kernels.elementwise.basic.floats cimport add_bits, biased_rounder, exponent_bits, subtract_bits
from engine._kernels.elementwise.elementary._coefficients cimport *
from engine._kernels.elementwise.elementary.exponential cimport exp_parts, expm1_moderate, finish_exp, reduce_exp
from engine._kernels.elementwise.elementary.extended cimport *
from engine._kernels.elementwise.elementary.logarithm cimport assemble_log, log_extended, reduce_log1p
from engine._kernels.vec cimport *


cdef inline real half_exp(real x) noexcept nogil:
    cdef real rounded, low, high = exp_parts(x, full_like(x, -0.), &rounded, &low)
    return finish_exp(x, high + low, rounded + per_type(126., 1022.))  # the exponent's bias, less 1 to halve


cdef inline Mask sinh_is_moderate(real x) noexcept nogil:
    """Return where both exp(x) and exp(-x) are normal numbers, or NaN."""
    return ~(abs(x) > per_type(80., 700.))


cdef inline real sinh_and_cosh(real x, real* cosine) noexcept nogil:
    """By the addition theorems on |x| = n ln 2 + r: the functions of n ln 2 are (2^n -+ 2^-n) / 2."""
    cdef real size = abs(x), rounded, low, exact = reduce_exp(size, &rounded, &low), r = exact + low, z = r * r
    cdef real up = add_bits(full_like(x, 0.5), exponent_bits(rounded))
    cdef real down = subtract_bits(full_like(x, 0.5), exponent_bits(rounded))
    cdef real odd = fma(r * z, polynomial(z, SINH), low), even = z * polynomial(z, COSH)
    cdef real large, sinh_low, cosh_low
    cdef real whole_sinh = ordered_sum(up, -down, &sinh_low), whole_cosh = ordered_sum(up, down, &cosh_low)
    cdef real sine = whole_sinh + fma(whole_cosh, exact, fma(whole_sinh, even, fma(whole_cosh, odd, sinh_low)))
    cosine[0] = whole_cosh + fma(whole_sinh, exact, fma(whole_cosh, even, fma(whole_sinh, odd, cosh_low)))
    cdef Mask moderate = sinh_is_moderate(x)
    if not all_lanes(moderate):
        large = out_of_line(size, half_exp[real])
        sine = select(moderate, sine, large)
        cosine[0] = select(moderate, cosine[0], large)
    return sine ^ sign_of(x)


cdef inline real sinh(real x) noexcept nogil:
    cdef real cosine
    return sinh_and_cosh(x, &cosine)


cdef inline real cosh(real x) noexcept nogil:
    cdef real cosine
    sinh_and_cosh(x, &cosine)
    return cosine


cdef inline f32 tanh_by_addition(f32 x) noexcept nogil:
    """For x = n ln 2 / 2 + r >= 0 and t = tanh r, it is (2^n - 1 + (2^n + 1) t) / (2^n + 1 + (2^n - 1) t).

    n is rounded down, so no sum cancels. The numerator is the rounded denominator less 2 - 2 t, so that rounding
    drops out as the quotient nears 1.
    """
    cdef f32 biased = biased_rounder(x)
    cdef f32 rounded = fma(x - 0.17, LOG2_E_1 * 2., biased), power = exponent_bits(rounded)
    cdef f32 r = fma(rounded - biased, LN2_FULL_1 * -0.5, x)
    cdef f32 z = fma(r, r, power_of_two(-55))  # so that no power of a tiny r is subnormal, which is slow on Intel
    cdef f32 t = fma(r, z * polynomial(z, TANH), r)
    cdef f32 denominator = fma(power - 1., t, power + 1.)
    return fma(t, 2., denominator - 2.) / denominator


cdef inline f64 tanh_by_expm1(f64 x) noexcept nogil:
    """g / (g + 2) with g = expm1(2 x) >= 0, and one correction for the roundings of the sum and the quotient."""
    cdef f64 grown = expm1_moderate(x + x), ratio = grown / (grown + 2.)
    cdef f64 slope = larger(fma(ratio, -0.55, 0.5), 0.)  # 1 / (g + 2), but 0 where g is too large for the residual
    return fma(fma(-ratio, grown, fma(ratio, -2., grown)), slope, ratio)


cdef inline real tanh(real x) noexcept nogil:
    if real is f32:
        return tanh_by_addition(smaller(abs(x), 10.)) | sign_of(x)
    else:
        return tanh_by_expm1(smaller(abs(x), 20.)) | sign_of(x)


cdef inline real log_of_root_sum(real x, real offset) noexcept nogil:
    """log(x + sqrt(x^2 + offset)), with the argument in two parts: near 1 its low part is most of the result."""
    cdef real square_low, lost, root_low, square = exact_product(x, x, &square_low)
    square = exact_sum(square, offset, &lost)
    square = ordered_sum(square, square_low + lost, &square_low)
    cdef real root = extended_root(square, square_low, &root_low), total = exact_sum(x, root, &lost)
    cdef Mask large = x > 1e15  # the root is x, and the square may overflow
    cdef real result = log_extended(
        select(large, x * 0.25, total), keep(~large, lost + root_low), keep(large, full_like(x, 3.))
    )
    return select(x < INF, result, x)


cdef inline f32 asinh_by_log1p(f32 x) noexcept nogil:
    """Return log1p(x + x^2 / (1 + sqrt(1 + x^2))) for x >= 0, in which nothing cancels."""
    cdef f32 k, small, f = reduce_log1p(fma(x, x / (sqrt(fma(x, x, 1.)) + 1.), x), &k, &small)
    cdef f32 result = assemble_log(k, f, small)
    cdef Mask moderate = x < 1e15
    if all_lanes(moderate):
        return result
    return select(moderate, result, out_of_line(x, log_of_root_sum[f32], full_like(x, 1.)))


cdef inline real asinh(real x) noexcept nogil:
    if real is f32:
        return asinh_by_log1p(abs(x)) | sign_of(x)
    else:
        return select(abs(x) < 1e-8, x, log_of_root_sum(abs(x), full_like(x, 1.)) | sign_of(x))


cdef inline real acosh(real x) noexcept nogil:
    return select(x < 1., QUIET_NAN, log_of_root_sum(x, full_like(x, -1.)))


cdef inline real atanh(real x) noexcept nogil:
    """log((1 + |x|) / (1 - |x|)) / 2, with the quotient in two parts."""
    cdef real size = abs(x), one = full_like(x, 1.), above_low, below_low, low
    cdef real above = ordered_sum(one, size, &above_low), below = ordered_sum(one, -size, &below_low)
    cdef real ratio = extended_quotient(above, above_low, below, below_low, &low)
    cdef real result = select(size < per_type(2e-4, 1e-8), size, log_extended(ratio, low, full_like(x, -0.)) * 0.5)
    return select(size < 1., result, select(size == 1., INF, full_like(x, QUIET_NAN))) | sign_of(x)
