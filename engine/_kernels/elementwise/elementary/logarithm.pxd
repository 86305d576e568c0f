"""Logarithms: x = 2^k (1 + f) with 1 + f in [sqrt(1/2), sqrt 2), and log(1 + f) = f + a small tail."""
from engine._kernels.elementwise.basic.floats cimport exponent_bits, split_normal, split_positive, subtract_bits
from engine._kernels.elementwise.elementary._coefficients cimport *
from engine._kernels.elementwise.elementary.extended cimport ordered_sum, product_plus
from engine._kernels.vec cimport *


cdef inline Mask log_is_ordinary(real x) noexcept nogil:
    """Find the lanes that hold a positive normal number or NaN, whose logarithm needs no special case."""
    return ~(x < SMALLEST_NORMAL) & ~(x > LARGEST)


cdef inline real reduce_log(real x, real* k) noexcept nogil:
    """f. Where the logarithm is not finite, f is finite and k is that logarithm.

    The low parts of ln 2 and log10 2 are positive, so an infinite k never meets one of the other sign.
    """
    cdef real f
    if all_lanes(log_is_ordinary(x)):
        f = split_normal(x, full_like(x, SQRT_HALF), k) - 1.
        k[0] = fma(x, 0., k[0])  # passes a NaN on
        return f
    f = split_positive(x, full_like(x, SQRT_HALF), k) - 1.
    cdef Mask finite = (x > 0.) & (x < INF)
    k[0] = select(finite, k[0], select(x == 0., -INF, select(x < 0., QUIET_NAN, x)))
    return keep(finite, f)


cdef inline real log_tail(real f, real small) noexcept nogil:
    """log(1 + f) - f + small. float64 uses the series in s = f / (2 + f), where 2 s = f - f^2 / 2 + s f^2 / 2."""
    cdef real s, z, half_square
    if real is f32:
        return fma(f * f, polynomial(f, LOG_DIRECT), small)
    else:
        s = f / (f + 2.)
        z = s * s
        half_square = f * 0.5 * f
        return fma(s, fma(z, polynomial(z, LOG), half_square), small) - half_square


cdef inline real assemble_log(real k, real f, real small) noexcept nogil:
    """k ln 2 + log(1 + f) + small."""
    return fma(k, LN2_1, f + log_tail(f, small))


cdef inline real log(real x) noexcept nogil:
    cdef real k, f = reduce_log(x, &k)
    return assemble_log(k, f, k * LN2_2)


cdef inline real log_in_base(real f, real factor, real factor_low, real small) noexcept nogil:
    return product_plus(f, factor, fma(log_tail(f, full_like(f, -0.)), factor, fma(f, factor_low, small)))


cdef inline real log2(real x) noexcept nogil:
    cdef real k, f = reduce_log(x, &k)
    return k + log_in_base(f, full_like(x, LOG2_E_1), full_like(x, LOG2_E_2), full_like(x, -0.))


cdef inline real log10(real x) noexcept nogil:
    cdef real k, f = reduce_log(x, &k)
    return fma(k, LOG10_2_1, log_in_base(f, full_like(x, LOG10_E_1), full_like(x, LOG10_E_2), k * LOG10_2_2))


cdef inline real reduce_log1p(real x, real* k, real* small) noexcept nogil:
    """f = x / 2^k + (1 / 2^k - 1) for x in (-1, inf), and the small terms of the logarithm.

    Unlike 1 + x, that sum is exact, except near f = -0.27, where the logarithm's slope is about 1.4.
    """
    split_normal(x + 1., full_like(x, SQRT_HALF), k)
    cdef real lost, shift = exponent_bits(k[0] + ROUNDER)
    cdef real f = ordered_sum(fma(subtract_bits(full_like(x, 4.), shift), 0.25, -1.), subtract_bits(x, shift), &lost)
    small[0] = fma(lost, 1.375, k[0] * LN2_2)
    return f


cdef inline Mask log1p_is_finite(real x) noexcept nogil:
    return (x > -1.) & (x < INF)


cdef inline real log1p(real x) noexcept nogil:
    """Return log(1 + x). A tiny float32 skips the series: its square would be subnormal, which is slow on Intel."""
    cdef Mask tiny = abs(x) < 1e-9 if real is f32 else no_lanes(), finite = log1p_is_finite(x)
    cdef real k, small, f = reduce_log1p(keep(~tiny, x), &k, &small)
    cdef real result = assemble_log(k, f, small)
    result = select(tiny, x, result) if real is f32 else result | sign_of(x)
    if all_lanes(finite):
        return result
    return select(finite, result, select(x == -1., -INF, select(x < -1., QUIET_NAN, x)))


cdef inline real log_extended(real x, real x_low, real doublings) noexcept nogil:
    """log((x + x_low) * 2^doublings), for a normal x below LARGEST / 2 and an x_low of a few of its ULPs."""
    cdef real k, f = split_normal(x, full_like(x, SQRT_HALF), &k) - 1.
    cdef real f_low = x_low * subtract_bits(full_like(x, 1.), exponent_bits(k + ROUNDER))
    cdef real slope = fma(fma(fma(f, -0.8, 1.), f, -1.), f, 1.)  # nearly 1 / (1 + f)
    k = k + doublings
    return assemble_log(k, f, fma(k, LN2_2, f_low * fma(f_low, -0.5, slope)))
