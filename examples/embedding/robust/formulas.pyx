# cython: freethreading_compatible=True
"""The Cauchy loss as a vector formula, and the root mean square as a reducer."""

from engine.vec cimport *

import engine


cdef inline real loss_and_weight(real residual, real scale, real* weight) noexcept nogil:
    cdef real square = (residual / scale) * (residual / scale)
    weight[0] = 1. / (1. + square)
    return 0.5 * scale * scale * log1p(square)


cauchy = engine.register_op(
    "robust.formulas.cauchy",
    loops(loss_and_weight[f32], loss_and_weight[f64]),
    doc="The Cauchy loss, and the weight under which least squares has its gradient.",
)


cdef inline void identity(f64* state) noexcept nogil:
    state[0] = full_like(state[0], 0.)


cdef inline void step(f64* state, f64 x) noexcept nogil:
    state[0] = fma(x, x, state[0])


cdef inline void merge(f64* state, f64* other) noexcept nogil:
    state[0] += other[0]


cdef inline f64 finish(f64* state, double count) noexcept nogil:
    return sqrt(state[0] / count)


rms = engine.register_reduction(
    "robust.formulas.rms", reducer(1, identity, step, merge, finish), doc="The root of the mean square."
)
