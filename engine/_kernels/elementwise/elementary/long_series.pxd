"""Power series beyond float64's precision, for terms that cancel near a function's zeros."""
from engine._kernels.elementwise.elementary.extended cimport exact_sum, extended_product, ordered_fma
from engine._kernels.vec cimport *


cdef inline f64 long_series(
    f64 t, f64 t_low, const double* series, int terms, int long_terms, bint falls, f64* low
) noexcept nogil:
    """Sum a power series at t + t_low. Return the sum's high part, and store its low part in `low`.

    `series` holds each coefficient in two parts, and the first `long_terms` are summed in two parts.
    A series `falls` if each term is at least twice the sum of the later ones. That halves the work.
    """
    cdef f64 total = full_like(t, 0.), total_low = total, lost, small
    cdef int order
    for order in range(terms - 1, long_terms - 1, -1):
        total = fma(total, t, series[2 * order])
    for order in range(long_terms - 1, -1, -1):
        if falls:
            small = fma(total, t_low, series[2 * order + 1])
            total = ordered_fma(total, t, full_like(t, series[2 * order]), &lost)
            total_low = fma(total_low, t, lost + small)
        else:
            total = extended_product(total, total_low, t, t_low, &total_low)
            total = exact_sum(total, full_like(t, series[2 * order]), &lost)
            total_low = total_low + (lost + series[2 * order + 1])
    low[0] = total_low
    return total
