"""Sum elements. Floats are accumulated in float64, and leave exactly the flags that plain arithmetic would.

A sum's state is the rounded sum, by how much that exceeds the true one and, for `nanmean`, the number of elements.
A plain sum, which serves narrower floats, has only the first of these.
"""
from libc.math cimport HUGE_VAL, fabs
from libc.string cimport memcpy

from engine._kernels.reducer cimport Reducer, Tile
from engine._kernels.vec cimport *
from engine._kernels.vec.reduce cimport *


cdef inline real add_exactly(real a, real b, real* excess) noexcept nogil:
    """Add by Knuth's two-sum. An infinite sum has no excess, and inf - inf is kept from raising a flag."""
    cdef real total = a + b
    cdef Mask finite = abs(total) != INF
    cdef real kept = keep(finite, total), a_kept = keep(finite, a), b_part = kept - a_kept
    excess[0] = excess[0] + (((kept - b_part) - a_kept) + (b_part - keep(finite, b)))
    return total


cdef inline void plain_sum_identity(f64* state) noexcept nogil:
    state[0] = full_like(state[0], -0.)


cdef inline void sum_identity(f64* state) noexcept nogil:
    plain_sum_identity(state)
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
    """Add with the multipliers, because widening keeps the adders busy."""
    cdef Py_ssize_t index
    plain_sum_identity(state)
    for index in range(strip.count):
        state[0] = fma(item(state[0], strip, index), 1., state[0])


cdef inline void pairwise_sum_leaf(f64* state, Strip strip) noexcept nogil:
    """Add fours in float32 first, because widening each element takes longer than reading it from the L3 cache."""
    cdef Py_ssize_t index, grouped = 0 if strip.lanes else strip.count & -4
    plain_sum_identity(state)
    for index in range(0, grouped, 4):
        state[0] = state[0] + four_items(strip, index)
    for index in range(grouped, strip.count):
        state[0] = state[0] + item(state[0], strip, index)


cdef inline void plain_sum_merge(number* state, number* later) noexcept nogil:
    """Merge without the excess: integers have none, and float64 has digits to spare for a float32 result."""
    state[0] = state[0] + later[0]


cdef inline Mask plain_sum_finish(f64* state, double count, double zero) noexcept nogil:
    """Add the zero that the sum starts from. Only one that starts from -0 can be -0."""
    state[0] = state[0] + zero
    return no_lanes()


cdef inline Mask sum_finish(f64* state, double count, double zero) noexcept nogil:
    state[0] = state[0] - state[1]
    return plain_sum_finish(state, count, zero)


cdef inline Mask plain_mean_finish(f64* state, double count, double zero) noexcept nogil:
    state[0] = (state[0] + zero) / count
    return no_lanes()


cdef inline Mask mean_finish(f64* state, double count, double zero) noexcept nogil:
    state[0] = state[0] - state[1]
    return plain_mean_finish(state, count, zero)


cdef inline Mask norm_finish(f64* state, double count, double parameter) noexcept nogil:
    sum_finish(state, count, parameter)
    state[0] = sqrt(state[0])
    return no_lanes()


cdef inline void nansum_leaf(f64* state, Strip strip) noexcept nogil:
    cdef Py_ssize_t index
    cdef f64 x
    sum_identity(state)
    for index in range(strip.count):
        x = item(state[0], strip, index)
        state[0] = state[0] + unless_nan(x, x, full_like(x, 0.))


cdef inline void nanmean_identity(f64* state) noexcept nogil:
    sum_identity(state)
    state[2] = state[1]


cdef inline void nanmean_leaf(f64* state, Strip strip) noexcept nogil:
    cdef Py_ssize_t index
    cdef f64 x
    nanmean_identity(state)
    for index in range(strip.count):
        x = item(state[0], strip, index)
        state[0] = state[0] + unless_nan(x, x, full_like(x, 0.))
        state[2] = state[2] + unless_nan(x, full_like(x, 1.), full_like(x, 0.))


cdef inline void nanmean_merge(f64* state, f64* later) noexcept nogil:
    sum_merge(state, later)
    state[2] = state[2] + later[2]


cdef inline Mask nanmean_finish(f64* state, double count, double parameter) noexcept nogil:
    sum_finish(state, count, parameter)
    state[0] = state[0] / state[2]
    return state[2] == 0.


cdef inline f64 sum_step(f64* state, f64 x, f64 index) noexcept nogil:
    state[0] = add_exactly(state[0], x, &state[1])
    return state[0] - state[1]


cdef inline int running_sums_along(const Reducer* reducer, const Tile* tile) noexcept nogil:
    """Do `sum_step` along rows of float64 in scalars, where its chain takes a third of the time."""
    cdef double* totals = <double*>tile.states
    cdef double* excesses = <double*>(tile.states + tile.pitch)
    cdef double before, x, total, excess, part
    cdef const char* items
    cdef char* results
    cdef Py_ssize_t row, col, cols = tile.cols
    for row in range(tile.rows):
        items, results = tile.items + row * tile.row_stride, tile.emitted[0] + row * tile.emitted_strides[0]
        total, excess = (-0., 0.) if tile.fresh else (totals[row], excesses[row])
        for col in range(cols):
            memcpy(&x, items + 8 * col, 8)
            before, total = total, total + x
            if fabs(total) != HUGE_VAL:
                part = total - before
                excess += ((total - part) - before) + (part - x)
            x = total - excess
            memcpy(results + 8 * col, &x, 8)
        totals[row], excesses[row] = total, excess
    return 0


cdef inline number plain_sum_step(number* state, number x, number index) noexcept nogil:
    state[0] = state[0] + x
    return state[0]


cdef inline void exact_sum_leaf(f64* state, Strip strip) noexcept nogil:
    """Sum without loss, so that a scan's block continues the one before it: a sum of weights may not fall."""
    cdef Py_ssize_t index
    sum_identity(state)
    for index in range(strip.count):
        state[0] = add_exactly(state[0], item(state[0], strip, index), &state[1])


cdef inline void zero_identity(number* state) noexcept nogil:
    state[0] = full_like(state[0], 0.)


cdef inline void wrapping_sum_leaf(number* state, Strip strip) noexcept nogil:
    cdef Py_ssize_t index
    zero_identity(state)
    for index in range(strip.count):
        state[0] = state[0] + item(state[0], strip, index)
