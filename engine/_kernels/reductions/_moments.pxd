"""Compute a variance in one pass over memory: two passes over each strip, and Chan's formula to merge them.

The mean is held as a shift, near the elements, and a small offset from it. So the difference of two means keeps its
digits however large they are.
"""
from engine._kernels.vec cimport *
from engine._kernels.vec.reduce cimport *


cdef enum:
    SQUARES, COUNT, SHIFT, OFFSET  # the fields; SQUARES is the sum of squared distances from the mean


cdef inline void moments_identity(f64* state) noexcept nogil:
    state[0] = state[1] = state[2] = state[3] = full_like(state[0], 0.)


cdef inline void moments_of(f64* state, Strip strip, bint skip_nan) noexcept nogil:
    cdef f64 x, total = full_like(state[0], 0.), squares = total, drift = total, count = total, divisor
    cdef Py_ssize_t index
    for index in range(strip.count):
        x = item(total, strip, index)
        total = total + (keep(x == x, x) if skip_nan else x)
        count = count + keep(x == x, full_like(x, 1.))
    count = count if skip_nan else full_like(total, <double>strip.count)
    divisor = larger(count, 1.)
    state[<int>SHIFT] = total / divisor
    for index in range(strip.count):
        x = item(total, strip, index)
        x = keep(x == x, x - state[<int>SHIFT]) if skip_nan else x - state[<int>SHIFT]
        drift = drift + x
        squares = fma(x, x, squares)
    state[<int>COUNT] = count
    state[<int>OFFSET] = drift / divisor
    state[<int>SQUARES] = squares - keep(squares != INF, drift) * state[<int>OFFSET]


cdef inline void moments_leaf(f64* state, Strip strip) noexcept nogil:
    moments_of(state, strip, False)


cdef inline void nan_moments_leaf(f64* state, Strip strip) noexcept nogil:
    moments_of(state, strip, True)


cdef inline void moments_merge(f64* state, f64* later) noexcept nogil:
    cdef f64 count = state[<int>COUNT] + later[<int>COUNT], share = later[<int>COUNT] / larger(count, 1.)
    cdef Mask empty = state[<int>COUNT] == 0.
    cdef f64 gap = (later[<int>SHIFT] - state[<int>SHIFT]) + (later[<int>OFFSET] - state[<int>OFFSET])
    gap = keep(~empty & (later[<int>COUNT] != 0.), gap)
    state[<int>SQUARES] = fma(gap * share, gap * state[<int>COUNT], state[<int>SQUARES] + later[<int>SQUARES])
    state[<int>SHIFT] = select(empty, later[<int>SHIFT], state[<int>SHIFT])
    state[<int>OFFSET] = select(empty, later[<int>OFFSET], fma(gap, share, state[<int>OFFSET]))
    state[<int>COUNT] = count


cdef inline Mask variance_finish(f64* state, double count, double ddof) noexcept nogil:
    cdef f64 freedom = state[<int>COUNT] - ddof
    state[0] = larger(state[<int>SQUARES], 0.) / larger(freedom, 0.)
    return freedom <= 0.


cdef inline Mask nan_variance_finish(f64* state, double count, double ddof) noexcept nogil:
    cdef Mask too_few = variance_finish(state, count, ddof)
    state[0] = select(too_few, QUIET_NAN, state[0])
    return too_few


cdef inline Mask deviation_finish(f64* state, double count, double ddof) noexcept nogil:
    cdef Mask too_few = variance_finish(state, count, ddof)
    state[0] = sqrt(state[0])
    return too_few


cdef inline Mask nan_deviation_finish(f64* state, double count, double ddof) noexcept nogil:
    cdef Mask too_few = nan_variance_finish(state, count, ddof)
    state[0] = sqrt(state[0])
    return too_few
