"""Compute log(sum(exp(x))) as top + log1p(rest).

`top` is the greatest element, and `rest` sums exp(x - top) over the others.
The fields are top, rest and the excess of rest (see _sums.pxd). Leaving the 1 out keeps the digits of a tiny rest.
"""
from engine._kernels.elementwise.basic.selection cimport maximum
from engine._kernels.elementwise.elementary.exponential cimport exp, exp_is_normal
from engine._kernels.elementwise.elementary.logarithm cimport log1p
from engine._kernels.reductions._extremes cimport bounds_of
from engine._kernels.reductions._sums cimport add_exactly
from engine._kernels.vec cimport *
from engine._kernels.vec.reduce cimport *


cdef extern from * nogil:
    void unreachable "__builtin_unreachable"()


cdef inline real normal_exp(real x) noexcept nogil:
    """Return exp(x), which the caller knows to be normal. The compiler then drops the branch in `exp`."""
    if not all_lanes(exp_is_normal(x)):
        unreachable()
    return exp(x)


cdef inline void log_sum_identity(real* state) noexcept nogil:
    state[0] = least(state[0])
    state[1] = state[2] = full_like(state[0], 0.)


cdef inline void log_sum_leaf(real* state, Strip strip) noexcept nogil:
    """Sum the terms below the top apart from its ties. Usually none can underflow, and `exp` needs no test."""
    cdef real rest = full_like(state[0], 0.), ties = full_like(state[0], -1.), x, y
    cdef real bounds[2]
    cdef Mask below
    cdef Py_ssize_t index, done = 0
    bounds_of(&bounds[0], strip, False)
    state[0] = bounds[1]
    if all_lanes(exp_is_normal(bounds[0] - bounds[1])):
        for index in range(strip.count // 2):
            x, y = item(rest, strip, 2 * index) - state[0], item(rest, strip, 2 * index + 1) - state[0]
            rest = (rest + keep(x < 0., normal_exp(x))) + keep(y < 0., normal_exp(y))
            ties = ties + (keep(x == 0., full_like(x, 1.)) + keep(y == 0., full_like(x, 1.)))
        done = strip.count // 2 * 2
    for index in range(done, strip.count):
        x = item(rest, strip, index)
        below = x < state[0]
        rest = rest + keep(below, exp(keep(below, x - state[0])))
        ties = ties + keep(~below, full_like(x, 1.))
    state[1] = rest + ties
    state[2] = full_like(rest, 0.)


cdef inline void log_sum_merge(real* state, real* later) noexcept nogil:
    cdef Mask stays = state[0] >= later[0]
    cdef real weight = exp(keep(state[0] != later[0], -abs(state[0] - later[0])))
    cdef real lower = select(stays, later[1] - later[2], state[1] - state[2])
    state[0] = maximum(state[0], later[0])
    state[2] = select(stays, state[2], later[2])
    state[1] = add_exactly(select(stays, state[1], later[1]), fma(lower, weight, weight), &state[2])


cdef inline real log_of_sum(real* state) noexcept nogil:
    return log1p(state[1] - state[2])


cdef inline Mask log_sum_finish(real* state, double count, double parameter) noexcept nogil:
    state[0] = state[0] + log_of_sum(state)
    return no_lanes()


cdef inline Mask log_softmax_finish(real* state, double count, double parameter) noexcept nogil:
    state[1] = log_of_sum(state)
    return no_lanes()


cdef inline Mask softmax_finish(real* state, double count, double parameter) noexcept nogil:
    state[1] = select(abs(state[0]) < INF, (state[1] - state[2]) + 1., QUIET_NAN)
    return no_lanes()


cdef inline f64 log_sum_step(f64* state, f64 x, f64 index) noexcept nogil:
    cdef f64 single[3]
    log_sum_identity(&single[0])
    single[0] = x
    log_sum_merge(state, &single[0])
    return state[0] + log_of_sum(state)
