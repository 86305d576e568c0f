"""Sums and products. Floats are accumulated in float64, and leave exactly the flags that plain arithmetic would.

A sum's state is the rounded sum, by how much that exceeds the true one and, if NaN is skipped, the number of items.
"""
from engine._kernels.vec cimport *
from engine._kernels.vec.reduce cimport *


cdef inline real add_exactly(real a, real b, real* excess) noexcept nogil:
    """Knuth's two-sum. An infinite sum has no excess, and inf - inf is kept from raising a flag."""
    cdef real total = a + b
    cdef Mask finite = abs(total) != INF
    cdef real kept = keep(finite, total), a_kept = keep(finite, a), b_part = kept - a_kept
    excess[0] = excess[0] + (((kept - b_part) - a_kept) + (b_part - keep(finite, b)))
    return total


cdef inline void sum_identity(f64* state) noexcept nogil:
    state[0] = full_like(state[0], -0.)
    state[1] = full_like(state[0], 0.)


cdef inline void sum_leaf(f64* state, Strip strip) noexcept nogil:
    cdef Py_ssize_t index
    sum_identity(state)
    for index in range(strip.count):
        state[0] = state[0] + item(state[0], strip, index)


cdef inline void squares_leaf(f64* state, Strip strip) noexcept nogil:
    cdef Py_ssize_t index
    cdef f64 x
    sum_identity(state)
    for index in range(strip.count):
        x = item(state[0], strip, index)
        state[0] = fma(x, x, state[0])


cdef inline void sum_merge(f64* state, f64* later) noexcept nogil:
    state[1] = state[1] + later[1]
    state[0] = add_exactly(state[0], later[0], &state[1])


cdef inline void widened_sum_leaf(f64* state, Strip strip) noexcept nogil:
    """Widening keeps the adders busy, so the multipliers add."""
    cdef Py_ssize_t index
    sum_identity(state)
    for index in range(strip.count):
        state[0] = fma(item(state[0], strip, index), 1., state[0])


cdef inline void pairwise_sum_leaf(f64* state, Strip strip) noexcept nogil:
    """Widening each float32 item takes longer than reading it from the L3 cache, so fours are added first."""
    cdef Py_ssize_t index, grouped = 0 if strip.lanes else strip.count & -4
    sum_identity(state)
    for index in range(0, grouped, 4):
        state[0] = state[0] + four_items(strip, index)
    for index in range(grouped, strip.count):
        state[0] = state[0] + item(state[0], strip, index)


cdef inline void widened_sum_merge(f64* state, f64* later) noexcept nogil:
    """float64 has digits to spare for a sum that ends as float32."""
    state[0] = state[0] + later[0]


cdef inline Mask sum_finish(f64* state, double count, double divisor) noexcept nogil:
    """A sum starts from +0, so it is never -0."""
    state[0] = (state[0] - state[1]) + 0.
    return no_lanes()


cdef inline Mask mean_finish(f64* state, double count, double parameter) noexcept nogil:
    sum_finish(state, count, parameter)
    state[0] = state[0] / count
    return no_lanes()


cdef inline Mask norm_finish(f64* state, double count, double parameter) noexcept nogil:
    sum_finish(state, count, parameter)
    state[0] = sqrt(state[0])
    return no_lanes()


cdef inline void nansum_identity(f64* state) noexcept nogil:
    sum_identity(state)
    state[2] = state[1]


cdef inline void nansum_leaf(f64* state, Strip strip) noexcept nogil:
    cdef Py_ssize_t index
    cdef f64 x
    nansum_identity(state)
    for index in range(strip.count):
        x = item(state[0], strip, index)
        state[0] = state[0] + keep(x == x, x)
        state[2] = state[2] + keep(x == x, full_like(x, 1.))


cdef inline void nansum_merge(f64* state, f64* later) noexcept nogil:
    sum_merge(state, later)
    state[2] = state[2] + later[2]


cdef inline Mask nanmean_finish(f64* state, double count, double parameter) noexcept nogil:
    sum_finish(state, count, parameter)
    state[0] = state[0] / state[2]
    return state[2] == 0.


cdef inline f64 sum_step(f64* state, f64 x, f64 index) noexcept nogil:
    state[0] = add_exactly(state[0], x, &state[1])
    return state[0] - state[1]


cdef inline f64 widened_sum_step(f64* state, f64 x, f64 index) noexcept nogil:
    state[0] = state[0] + x
    return state[0] - state[1]


cdef inline void exact_sum_leaf(f64* state, Strip strip) noexcept nogil:
    """For the start of a scan's block, which must continue the block before it: a sum of weights may not fall."""
    cdef Py_ssize_t index
    sum_identity(state)
    for index in range(strip.count):
        state[0] = add_exactly(state[0], item(state[0], strip, index), &state[1])


cdef inline void zero_identity(u64* state) noexcept nogil:
    state[0] = full_like(state[0], 0.)


cdef inline void wrapping_sum_leaf(u64* state, Strip strip) noexcept nogil:
    cdef Py_ssize_t index
    zero_identity(state)
    for index in range(strip.count):
        state[0] = state[0] + item(state[0], strip, index)


cdef inline void wrapping_sum_merge(u64* state, u64* later) noexcept nogil:
    state[0] = state[0] + later[0]


cdef inline u64 wrapping_sum_step(u64* state, u64 x, u64 index) noexcept nogil:
    state[0] = state[0] + x
    return state[0]


cdef inline void product_identity(number* state) noexcept nogil:
    state[0] = full_like(state[0], 1.)


cdef inline void product_leaf(number* state, Strip strip) noexcept nogil:
    cdef Py_ssize_t index
    state[0] = item(state[0], strip, 0)
    for index in range(1, strip.count):
        state[0] = state[0] * item(state[0], strip, index)


cdef inline void product_merge(number* state, number* later) noexcept nogil:
    state[0] = state[0] * later[0]


cdef inline number product_step(number* state, number x, number index) noexcept nogil:
    state[0] = state[0] * x
    return state[0]
