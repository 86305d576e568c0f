"""Find the least and the greatest element. NaN wins, except in the `nan` formulas, where it is the identity."""
from engine._kernels.elementwise.basic.selection cimport maximum, maximum_number, minimum, minimum_number
from engine._kernels.vec cimport *
from engine._kernels.vec.reduce cimport *


cdef inline void min_identity(number* state) noexcept nogil:
    state[0] = greatest(state[0])


cdef inline void max_identity(number* state) noexcept nogil:
    state[0] = least(state[0])


cdef inline void bounds_identity(number* state) noexcept nogil:
    state[0] = greatest(state[0])
    state[1] = least(state[0])


cdef inline void nan_identity(real* state) noexcept nogil:
    state[0] = full_like(state[0], QUIET_NAN)


cdef inline void bounds_of(number* bounds, Strip strip, bint skip_nan) noexcept nogil:
    """Find both bounds of a strip. The compiler drops the one that a caller leaves unread."""
    cdef Py_ssize_t index
    cdef number x, witness  # which is NaN where the result is
    bounds_identity(bounds)
    if number in real:
        witness = full_like(bounds[0], QUIET_NAN if skip_nan else 0.)
    for index in range(strip.count):
        x = item(bounds[0], strip, index)
        bounds[0] = smaller(bounds[0], x)
        bounds[1] = larger(bounds[1], x)
        if number in real:
            witness = unless_nan(x, x, witness) if skip_nan else unless_nan(x, witness, x)
    if number in real:
        bounds[0] = unless_nan(witness, bounds[0], full_like(witness, QUIET_NAN))
        bounds[1] = unless_nan(witness, bounds[1], full_like(witness, QUIET_NAN))


cdef inline void bounds_leaf(number* state, Strip strip) noexcept nogil:
    bounds_of(state, strip, False)


cdef inline void one_bound(number* state, Strip strip, int which, bint skip_nan) noexcept nogil:
    cdef number bounds[2]
    bounds_of(&bounds[0], strip, skip_nan)
    state[0] = bounds[which]


cdef inline void min_leaf(number* state, Strip strip) noexcept nogil:
    one_bound(state, strip, 0, False)


cdef inline void max_leaf(number* state, Strip strip) noexcept nogil:
    one_bound(state, strip, 1, False)


cdef inline void nanmin_leaf(real* state, Strip strip) noexcept nogil:
    one_bound(state, strip, 0, True)


cdef inline void nanmax_leaf(real* state, Strip strip) noexcept nogil:
    one_bound(state, strip, 1, True)


cdef inline void min_merge(number* state, number* later) noexcept nogil:
    state[0] = minimum(state[0], later[0])


cdef inline void max_merge(number* state, number* later) noexcept nogil:
    state[0] = maximum(state[0], later[0])


cdef inline void bounds_merge(number* state, number* later) noexcept nogil:
    min_merge(state, later)
    max_merge(state + 1, later + 1)


cdef inline void nanmin_merge(real* state, real* later) noexcept nogil:
    state[0] = minimum_number(state[0], later[0])


cdef inline void nanmax_merge(real* state, real* later) noexcept nogil:
    state[0] = maximum_number(state[0], later[0])


cdef inline Mask nan_finish(real* state, double count, double parameter) noexcept nogil:
    return state[0] != state[0]


cdef inline Mask min_beats(number a, number b) noexcept nogil:
    return ~(a >= b) & (b == b)


cdef inline Mask max_beats(number a, number b) noexcept nogil:
    return ~(a <= b) & (b == b)


cdef inline Mask nanmin_beats(real a, real b) noexcept nogil:
    return ~(a >= b) & (a == a)


cdef inline Mask nanmax_beats(real a, real b) noexcept nogil:
    return ~(a <= b) & (a == a)


# A running extreme's second field holds the bits of its index. Among equals the last one counts, as in ATen.

cdef inline void running_min_identity(number* state) noexcept nogil:
    state[0] = state[1] = greatest(state[0])


cdef inline void running_max_identity(number* state) noexcept nogil:
    state[0] = state[1] = least(state[0])


cdef inline number take_where(Mask taken, number* state, number x, number index) noexcept nogil:
    state[0] = select(taken, x, state[0])
    state[1] = select(taken, index, state[1])
    return state[0]


cdef inline number min_step(number* state, number x, number index) noexcept nogil:
    return take_where((x <= state[0]) | (x != x), state, x, index)


cdef inline number max_step(number* state, number x, number index) noexcept nogil:
    return take_where((x >= state[0]) | (x != x), state, x, index)


cdef inline f64 nanmin_step(f64* state, f64 x, f64 index) noexcept nogil:
    nanmin_merge(state, &x)
    return state[0]


cdef inline f64 nanmax_step(f64* state, f64 x, f64 index) noexcept nogil:
    nanmax_merge(state, &x)
    return state[0]
