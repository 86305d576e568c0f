"""Exponentials: x = n ln 2 + r with |r| <= ln 2 / 2, a polynomial in r, and n added to the exponent.

`rounded` is n + ROUNDER throughout, and `biased` is that plus the bias of the exponent.
"""
from engine._kernels.elementwise.basic.floats cimport add_bits, biased_rounder, exponent_bits, scale_moderate
from engine._kernels.elementwise.elementary._coefficients cimport *
from engine._kernels.elementwise.elementary.extended cimport ordered_sum
from engine._kernels.vec cimport *


cdef inline real exp_normal_limit(real like) noexcept nogil:
    return full_like(like, per_type(86.5, 707.5))


cdef inline Mask exp_is_normal(real x) noexcept nogil:
    """Where exp(x) is surely a normal number."""
    return abs(x) < exp_normal_limit(x)


cdef inline Mask exp_is_ordinary(real x) noexcept nogil:
    """Find the lanes where exp(x) is a normal number or NaN. NaN often marks missing data, so it must be cheap."""
    return ~(abs(x) >= exp_normal_limit(x))


cdef inline Mask exp_is_quiet(real x) noexcept nogil:
    """Find the lanes where exp(x) raises no floating-point error, because x is ordinary or infinite."""
    cdef Mask ordinary = exp_is_ordinary(x)
    return ordinary if all_lanes(ordinary) else ordinary | (abs(x) == INF)


cdef inline Mask exp2_is_quiet(real x) noexcept nogil:
    return exp_is_quiet(x * LN2_FULL_1)


cdef inline real finish_exp(real x, real mantissa, real biased) noexcept nogil:
    """mantissa * 2^n, which is exp(x) but for a factor near 1.

    Far out of range the mantissa may be anything. It must be NaN where x is.
    """
    cdef Mask ordinary = exp_is_ordinary(x)
    if all_lanes(ordinary):
        return mantissa * exponent_bits(biased)
    # Making the lanes that underflow zero beforehand spares them the CPU's slow path for subnormal results.
    cdef Mask vanishes = x < per_type(-104., -746.)
    mantissa = keep(~vanishes, mantissa)
    if all_lanes(ordinary | vanishes):  # as in scores that are masked with -inf or -1e9
        return mantissa * keep(~vanishes, exponent_bits(biased))
    mantissa = select(x > per_type(100., 800.), INF, mantissa)
    return scale_moderate(mantissa, biased - biased_rounder(x))


cdef inline real reduce_exp(real x, real* rounded, real* low) noexcept nogil:
    """r as an exact part and a small correction."""
    rounded[0] = fma(x, LOG2_E_1, ROUNDER)
    cdef real n = rounded[0] - ROUNDER
    low[0] = n * -LN2_2
    return fma(n, -LN2_1, x)


cdef inline real exp(real x) noexcept nogil:
    cdef real biased = fma(x, LOG2_E_1, biased_rounder(x)), n = biased - biased_rounder(x)
    cdef real r = fma(n, -LN2_2, fma(n, -LN2_1, x))
    return finish_exp(x, fma(fma(polynomial(r, EXP), r, 1.), r, 1.), biased)


cdef inline real exp_parts(real x, real x_low, real* rounded, real* low) noexcept nogil:
    """exp(x + x_low) = (result + low) * 2^n, with an error of about a quarter of an ULP."""
    cdef real r_low, lost, exact = reduce_exp(x, rounded, &r_low)
    r_low = r_low + x_low
    cdef real r = exact + r_low, high = ordered_sum(full_like(x, 1.), exact, &lost)
    low[0] = fma(r * r, polynomial(r, EXPM1), lost + r_low)
    return high


cdef inline real exp2(real x) noexcept nogil:
    cdef real biased = x + biased_rounder(x), r = x - (biased - biased_rounder(x))
    return finish_exp(x * LN2_FULL_1, fma(polynomial(r, EXP2), r, 1.), biased)


cdef inline real expm1_moderate(real x) noexcept nogil:
    """2^n - 1 + 2^n r is exact wherever it cancels, so only the terms from r^2 on are rounded before the last sum."""
    cdef real rounded, r_low, exact = reduce_exp(x, &rounded, &r_low), r = exact + r_low
    cdef real power = add_bits(exponent_bits(rounded), full_like(x, 1.))
    return fma(power, fma(r * r, polynomial(r, EXPM1), r_low), fma(power, exact, power - 1.))


cdef inline real expm1(real x) noexcept nogil:
    cdef real result = expm1_moderate(x) | sign_of(x)
    cdef Mask far = abs(x) > per_type(16., 36.)  # 2^n - 1 is no longer exact
    if any_lane(far):
        return select(far, out_of_line(x, exp[real]) - 1., result)
    return result


cdef inline real sigmoid(real x) noexcept nogil:
    """Written with exp(-|x|), which cannot overflow, and keeps the subnormal results of the lower tail."""
    cdef real decay = exp(-abs(x))
    return select(x < 0., decay, 1.) / (decay + 1.)
