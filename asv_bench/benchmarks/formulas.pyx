"""What embedding.py times: a user's vector formulas."""

from engine.vec cimport *

import engine


cdef inline real energy(real r, real depth, real width) noexcept nogil:
    cdef real decay = 1. - exp(-width * (r - 1.))
    return depth * decay * decay


cdef inline real logistic(real x) noexcept nogil:
    cdef real decay = exp(-abs(x))
    return select(x < 0., decay, 1.) / (decay + 1.)


cdef inline void start(f64* total) noexcept nogil:
    total[0] = full_like(total[0], 0.)


cdef inline void add(f64* total, f64 x) noexcept nogil:
    total[0] += x


cdef inline void add_total(f64* total, f64* other) noexcept nogil:
    total[0] += other[0]


cdef inline f64 divide(f64* total, double count) noexcept nogil:
    return total[0] / count


morse = engine.register_op("formulas.morse", loops(energy[f32], energy[f64]))
expit = engine.register_op("formulas.expit", silent_loops(logistic[f32], logistic[f64]))
arcsinh = engine.register_op("formulas.arcsinh", loops(asinh[f32], asinh[f64]))
mean = engine.register_reduction("formulas.mean", reducer(1, start, add, add_total, divide))
