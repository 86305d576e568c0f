"""The regularised incomplete gamma functions P(a, x) and Q = 1 - P. float32 is computed in float64.

Each lane computes whichever is below about 1/2, mostly as exp(exponent) / factor = x^a e^-x / a! times a sum:

    a >= 12 and x / a in [0.30, 2.36]   Temme's uniform expansion
    x below the median, about a - 1/3   the power series of P
    x above it and above 3/4            Legendre's continued fraction of Q
    x above it and below 3/4            the alternating series of Q

Sums run from their far end, for accuracy, over a count that the lane's own arguments decide. Numerator and
denominator are carried apart, which saves a division in each step.
"""
from engine._kernels.elementwise.elementary.exponential cimport expm1
from engine._kernels.elementwise.elementary.extended cimport exact_sum, extended_product, extended_quotient
from engine._kernels.elementwise.elementary.scaled cimport scaled_exp
from engine._kernels.elementwise.gammas._coefficients cimport *
from engine._kernels.elementwise.gammas.stirling cimport log_of_ratio, stirling_factor
from engine._kernels.elementwise.probability.error cimport erfcx_positive
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport greatest_of_lanes
from engine._kernels.vec.piecewise cimport entries, piecewise
from engine._kernels.vec.wide cimport in_float64


cdef inline f64 lower_series(f64 a, f64 x, int terms) noexcept nogil:
    """1 + x / (a + 1) (1 + x / (a + 2) (1 + ...))"""
    cdef f64 top = full_like(x, 1.), bottom = top, k = full_like(x, terms)
    for _ in range(terms):
        bottom = bottom * (a + k)
        top = fma(top, x, bottom)
        k = k - 1.
    return top / bottom


cdef inline f64 upper_fraction(f64 a, f64 x, f64 depth) noexcept nogil:
    """a / t(0), where t(n) = x - a + 2 n + 1 - (n + 1) (n + 1 - a) / t(n + 1).

    Each lane starts at its `depth`, which is at most 136, rounded up to a multiple of 8.
    """
    cdef f64 top = full_like(x, 1.), bottom = top, n = full_like(x, 8.), base = (x - a) - 1.
    cdef Mask started
    while any_lane(depth > n):
        n = n + 8.
    while lane(n, 0) > 0.:
        started = depth > n
        top, bottom = select(started, top, 1.), keep(started, bottom)
        for _ in range(8):
            top, bottom = fma(fma(n, 2., base), top, n * (a - n) * bottom), top
            n = n - 1.
    return a * (bottom / top)


cdef inline f64 upper_series(f64 a, f64 x, f64 log_lead, int terms) noexcept nogil:
    """Q = 1 - lead - lead a sum((-x)^n / (n! (a + n)), n >= 1), where lead = x^a / a! is near 1."""
    cdef f64 total = full_like(x, 0.), excess = expm1(log_lead)
    cdef int n
    for n in range(terms, 0, -1):
        total = (1. / (a + <double>n) - total) * (x * (1. / n))
    return fma(a, fma(excess, total, total), -excess)


cdef inline f64 uniform_correction(f64 a, f64 eta, int terms) noexcept nogil:
    """The sum of b(n) eta^n for |eta| <= 1, where b(n) = TEMME[n + 1] + (n + 2) b(n + 2) / a."""
    cdef f64 v = 1. / a, total = full_like(a, 0.), following = total, after = total
    cdef int n
    for n in range(terms - 1, -1, -1):
        following, after = fma(v * <double>(n + 2), after, entries(TEMME)[n + 1]), following
        total = fma(total, eta, following)
    return total


cdef inline f64 exponent_at_peak(f64 a, f64 x, f64* low) noexcept nogil:
    """a (log(1 + m) - m) for |m| < 2^-20, where m = (x - a) / a. The general form would cancel too far."""
    cdef f64 zero = full_like(x, 0.), m = extended_quotient(x - a, zero, smaller(a, 1e300), zero, low)
    cdef f64 high = extended_product(m, low[0], (a - x) * 0.5, zero, low)
    low[0] = fma(high * m, fma(fma(m, -0.4, 0.5), m, -2. / 3.), low[0])
    return high


cdef inline f64 density_exponent(f64 a, f64 x, Mask small, f64* low, f64* log_lead) noexcept nogil:
    """a log(x / a) + a - x in two parts, and at least -1200. For a small a it is log_lead - x, and the factor 1."""
    cdef f64 power_low, rest_low, lost, offset = a
    cdef f64 power = out_of_line(x, log_of_ratio, select(small, 1., a), &power_low)
    power = extended_product(power, power_low, a, full_like(x, 0.), &power_low)
    if any_lane(small):
        offset = select(small, -piecewise(a, LOG_FACTORIAL), a)
    log_lead[0] = (power + offset) + power_low
    cdef f64 high = exact_sum(power, exact_sum(offset, -x, &rest_low), &lost)
    lost = lost + (power_low + rest_low)
    cdef Mask peak = (abs(x - a) < a * power_of_two(-20)) & ~small
    if any_lane(peak):
        high = select(peak, exponent_at_peak(a, x, &rest_low), high)
        lost = select(peak, rest_low, lost)
    return larger(full_like(x, -1200.), exact_sum(high, lost, low))  # an overflow above has left NaN


cdef inline f64 incomplete_gamma_inside(f64 a, f64 x, bint upper, bint for_float32) noexcept nogil:
    """For positive finite arguments. Outside Temme's region a < 2400, as the exponent is bounded."""
    cdef Mask small = a < 1.125
    cdef f64 low, log_lead, exponent = density_exponent(a, x, small, &low, &log_lead)
    cdef f64 factor = select(small, 1., stirling_factor(a)), total = full_like(x, 0.), root, sign, depth
    cdef Mask uniform = (a >= 12.) & (exponent >= a * -0.5), near_zero = small & (x < 0.75)
    cdef Mask series = ~uniform & ((near_zero & (log_lead < -0.7)) | (~small & (x < a - 1. / 3.)))
    cdef Mask fraction = ~(uniform | series | near_zero), alternating = near_zero & ~series
    if not all_lanes(~series):
        total = lower_series(a, x, 30 if for_float32 else 44)
    if not all_lanes(~fraction):
        depth = keep(fraction, 14. + 24. / x if for_float32 else 26. + 80. / x)
        depth = select(a == rint(a), smaller(depth, a), depth)  # the fraction ends there
        total = select(fraction, upper_fraction(a, smaller(x, 2e4), depth), total)
    total = total / factor
    if not all_lanes(~uniform):
        root, sign = sqrt(abs(exponent)), sign_of(x - a)
        depth = uniform_correction(a, (root * sqrt(2. / a)) ^ sign, 16 if for_float32 else 36) ^ sign
        total = select(uniform, fma(erfcx_positive(root), 0.5, depth / factor), total)
    cdef f64 tail = scaled_exp(exponent, low, total)
    if any_lane(alternating):
        tail = select(alternating, upper_series(a, x, keep(alternating, log_lead), 10 if for_float32 else 17), tail)
    cdef Mask is_lower = series | (uniform & (x < a))
    return select(is_lower if upper else ~is_lower, 1. - tail, tail)


cdef inline real incomplete_gamma(real a, real x, bint upper) noexcept nogil:
    """Where an argument is 0 or inf, P is 0 or 1 as x is below or above a, and NaN if they are equal."""
    cdef Mask inside = (a > 0.) & (a < INF) & (x > 0.) & (x < INF)
    cdef real result = a, inner_a = a, inner_x = x
    if not all_lanes(inside):  # values like the other lanes' seldom need a method that those do not
        inner_a = select(inside, a, greatest_of_lanes(keep(inside, a)))
        inner_x = select(inside, x, greatest_of_lanes(keep(inside, x)))
    if not all_lanes(~inside):
        result = in_float64(inner_a, incomplete_gamma_inside, inner_x, upper, real is f32)
    cdef real limit = keep(x < a if upper else x > a, full_like(x, 1.))
    return select(inside, result, select((a >= 0.) & (x >= 0.) & (a != x), limit, QUIET_NAN))


cdef inline real gammainc(real a, real x) noexcept nogil:
    return incomplete_gamma(a, x, False)


cdef inline real gammaincc(real a, real x) noexcept nogil:
    return incomplete_gamma(a, x, True)
