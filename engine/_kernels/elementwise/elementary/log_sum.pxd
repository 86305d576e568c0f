"""log(e^a + e^b) and log2(2^a + 2^b), as high + log1p(e^(low - high)).

Where `high` is negative and the two terms cancel, the result is log1p(expm1(high) + exp(low)) instead, with the
sum taken in up to twice the precision of float64. That keeps the error bound until the terms agree to 48 bits.
Logarithms of probabilities cancel in a few bits all the time, so such lanes take a shorter way than `deep` ones.
"""
from engine._kernels.elementwise.basic.floats cimport scale, scale_moderate, two_to_the
from engine._kernels.elementwise.elementary._coefficients cimport *
from engine._kernels.elementwise.elementary.exponential cimport exp, exp2, exp_parts
from engine._kernels.elementwise.elementary.extended cimport exact_sum, extended_product, ordered_sum
from engine._kernels.elementwise.elementary.logarithm cimport log1p, log_tail, reduce_log1p
from engine._kernels.elementwise.elementary.long_series cimport long_series
from engine._kernels.vec cimport *
from engine._kernels.vec.piecewise cimport entries


cdef inline real in_nats(real x, real* low, bint binary) noexcept nogil:
    return extended_product(x, low[0], full_like(x, LN2_FULL_1), full_like(x, LN2_FULL_2), low) if binary else x


cdef inline real from_nats(real x, real* low, bint binary) noexcept nogil:
    return extended_product(x, low[0], full_like(x, LOG2_E_1), full_like(x, LOG2_E_2), low) if binary else x


cdef inline real log1p_parts(real x, real x_low, real* low) noexcept nogil:
    """log1p(x + x_low) for x in [-0.6, 1]."""
    cdef real k, small, lost, f = reduce_log1p(x, &k, &small), high = ordered_sum(k * LN2_1, f, &lost)
    return ordered_sum(high, log_tail(f, small + (x_low / (x + 1.) + lost)), low)


cdef inline f64 expm1_long(f64 x, bint binary, bint deep, f64* n, f64* low) noexcept nogil:
    """e^x or 2^x = 2^n (1 + result + low), by Taylor's series, to about 104 bits if `deep`, and else to 69."""
    cdef f64 r, r_low, ratio, ratio_low
    if binary:
        n[0] = rint(x)
        r_low = full_like(x, 0.)
        r = in_nats(x - n[0], &r_low, True)
    else:
        n[0] = rint(x * LOG2_E_1)
        r = exact_sum(fma(n[0], -LN2_LONG_1, x), n[0] * -LN2_LONG_2, &r_low)
        r = exact_sum(r, fma(n[0], -LN2_LONG_3, r_low), &r_low)
    if deep:
        ratio = long_series(r, r_low, entries(EXPM1_SERIES), 23, 13, True, &ratio_low)
    else:
        ratio = long_series(r, r_low, entries(EXPM1_SERIES), 16, 5, True, &ratio_low)
    return extended_product(ratio, ratio_low, r, r_low, low)


cdef inline f64 cancelling_log_sum(f64 high, f64 low, bint binary, bint deep) noexcept nogil:
    """For high in (-2, 0). Everything is scaled by 2^300, so that the low parts of tiny terms do not underflow."""
    cdef f64 n, m, first_low, second_low, lost, more, result_low, big = full_like(high, power_of_two(300))
    cdef f64 boost = select(high > -1e-200, big, 1.)  # expm1 is linear there
    cdef f64 first = expm1_long(high * boost, binary, deep, &n, &first_low), power = two_to_the(n)
    cdef f64 second = expm1_long(larger(low, -1100.), binary, deep, &m, &second_low)
    cdef f64 weight = power * (big / boost), other = scale_moderate(full_like(high, 1.), m + 300.)
    cdef f64 total = exact_sum((power - 1.) * big, other, &more)
    total = exact_sum(total, first * weight, &lost)
    more = more + lost
    total = exact_sum(total, second * other, &lost)
    total = exact_sum(total, (more + lost) + fma(first_low, weight, second_low * other), &lost)
    cdef Mask linear = abs(total) < 1.
    cdef f64 shrink = select(linear, power_of_two(-100), full_like(high, power_of_two(-300)))
    cdef f64 result = from_nats(log1p_parts(total * shrink, lost * shrink, &result_low), &result_low, binary)
    return (result + result_low) * (power_of_two(-300) / shrink)


cdef inline f64 plain_log_sum(f64 high, f64 low, bint binary) noexcept nogil:
    if binary:
        return fma(log1p(exp2(low - high)), LOG2_E_1, high)
    return high + log1p(exp(low - high))


cdef inline f64 wide_log_sum(f64 high, f64 low, bint binary, bint deep) noexcept nogil:
    return out_of_line(high, cancelling_log_sum, low, binary, True) if deep else plain_log_sum(high, low, binary)


cdef inline real longer_log_sum(real high, real low, bint binary, bint deep) noexcept nogil:
    """Compute the result in more precision. Unless the cancellation is `deep`, plain float64 serves float32."""
    if real is f32:
        return narrow(
            wide_log_sum(widen_low(high), widen_low(low), binary, deep),
            wide_log_sum(widen_high(high), widen_high(low), binary, deep),
        )
    else:
        return cancelling_log_sum(high, low, binary, deep)


cdef inline real sum_with_gap(real a, real b, bint binary, bint close) noexcept nogil:
    """Return the result. If the arguments are known to be `close`, and so finite, the steps for others are left out."""
    cdef real high = larger(a, b), low = smaller(b, a), gap_low, rounded, term_low, lost
    cdef real gap = exact_sum(low, -high, &gap_low)
    cdef Mask near = gap > -1200.
    if not close:
        gap, gap_low = select(near, gap, -1200.), keep(near, gap_low)
    gap = in_nats(gap, &gap_low, binary)
    cdef real term = exp_parts(gap, gap_low, &rounded, &term_low), n = rounded - ROUNDER
    term = ordered_sum(term, term_low, &term_low)
    # Below 2^-60 the logarithm is linear, so it is taken there and then scaled on down.
    cdef real early = n if close else larger(n, -60.), power = two_to_the(early)
    term = from_nats(log1p_parts(term * power, term_low * power, &term_low), &term_low, binary)
    if not close and any_lane(n < early):
        term = scale(term, n - early)
        term_low = scale(term_low, n - early)
    cdef real result = exact_sum(high, term, &lost)
    result = result + (lost + term_low)
    cdef Mask deep, cancels = (high < 0.) & (abs(result) < term)
    if any_lane(cancels):
        deep = cancels & (abs(result) < term * per_type(power_of_two(-18), power_of_two(-10)))
        if any_lane(cancels & ~deep):
            result = select(cancels, out_of_line(high, longer_log_sum[real], low, binary, False), result)
        if any_lane(deep):
            result = select(deep, out_of_line(high, longer_log_sum[real], low, binary, True), result)
    return result if close else select((a != a) | (b != b), a + b, select(abs(high) < INF, result, high))


cdef inline real any_log_sum(real a, real b, bint binary) noexcept nogil:
    return sum_with_gap(a, b, binary, False)


cdef inline real log_sum(real a, real b, bint binary) noexcept nogil:
    if all_lanes(abs(a - b) < 40.):
        return sum_with_gap(a, b, binary, True)
    return out_of_line(a, any_log_sum[real], b, binary)


cdef inline real logaddexp(real a, real b) noexcept nogil:
    return log_sum(a, b, False)


cdef inline real logaddexp2(real a, real b) noexcept nogil:
    return log_sum(a, b, True)
