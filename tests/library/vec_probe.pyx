# cython: freethreading_compatible=True
"""Formulas and reducers that use all of `engine.vec`, for tests/library/test_vec.py."""

from engine.vec cimport *

import engine


cdef inline real morse_energy(real r, real depth, real width) noexcept nogil:
    cdef real decay = 1. - exp(-width * (r - 1.))
    return depth * decay * decay


cdef inline real operators(real x, real y, Mask* inside, real* other) noexcept nogil:
    cdef real z = (2 + x) * (3. - y) / (0.5 * x + 1 / y) - -x / 4
    cdef Mask chosen = (x < y) & ~(x <= 0.25) | (x > 0.9) ^ (y >= x)
    z += x
    z -= 1.
    z *= y
    z /= 3
    chosen |= x == y
    chosen &= x != 0.5
    chosen ^= y > 0.75
    inside[0], other[0] = chosen, select(chosen, x, select(y > 0.5, 2., fma(x, full_like(x, 2.), y)))
    return z


cdef inline Mask from_the_left(real x, Mask* a, Mask* b, Mask* c, Mask* d, Mask* e) noexcept nogil:
    a[0], b[0], c[0], d[0], e[0] = 0.5 <= x, 0.5 > x, 0.5 >= x, 0.5 == x, 1 != x
    return 0.5 < x


cdef inline Mask is_far(real x) noexcept nogil:
    return abs(x) > 1.


cdef inline real root_or_zero(real x) noexcept nogil:
    if all_lanes(x >= 0.):
        return sqrt(x)
    return select(x < 0., 0., sqrt(x)) if any_lane(x < 0.) else sqrt(x)


cdef inline real quotient(real x, real y) noexcept nogil:
    return x / y


cdef inline real exponentials(real x, real* a, real* b, real* c, real* d, real* e, real* f) noexcept nogil:
    a[0], b[0], c[0], d[0], e[0], f[0] = exp2(x), expm1(x), sigmoid(x), sinh(x), cosh(x), tanh(x)
    return exp(x)


cdef inline real logarithms(real x, real* a, real* b, real* c, real* d, real* e, real* f) noexcept nogil:
    a[0], b[0], c[0], d[0], e[0], f[0] = log2(x), log10(x), log1p(x), asinh(x), acosh(x), atanh(x)
    return log(x)


cdef inline real angles(real x, real* a, real* b, real* c, real* d, real* e, real* f) noexcept nogil:
    a[0], b[0], c[0], d[0], e[0], f[0] = cos(x), tan(x), asin(x), acos(x), atan(x), cbrt(x)
    return sin(x)


cdef inline real errors(real x, real* a, real* b, real* c, real* d) noexcept nogil:
    a[0], b[0], c[0], d[0] = erfc(x), erfinv(x), ndtr(x), ndtri(x)
    return erf(x)


cdef inline real roundings(real x, real* a, real* b, real* c, real* d, real* e) noexcept nogil:
    a[0], b[0], c[0], d[0], e[0] = ceil(x), rint(x), trunc(x), abs(x), sqrt(x)
    return floor(x)


cdef inline real pairs(real x, real y, real* a, real* b, real* c) noexcept nogil:
    a[0], b[0], c[0] = hypot(x, y), power(x, y), logaddexp(x, y)
    return atan2(x, y)


cdef inline real choices(real x, real y, real* a, real* b) noexcept nogil:
    a[0], b[0] = minimum(x, y), copysign(x, y)
    return maximum(x, y)


cdef inline real length(real x, real y) noexcept nogil:
    return sqrt(x * x + y * y)


cdef inline void no_squares(f64* state) noexcept nogil:
    state[0] = full_like(state[0], 0.)


cdef inline void add_square(f64* state, f64 x) noexcept nogil:
    state[0] += x * x


cdef inline void add_squares(f64* state, f64* other) noexcept nogil:
    state[0] += other[0]


cdef inline f64 root_of_mean(f64* state, double count) noexcept nogil:
    return sqrt(state[0] / count)


# The state of the range of the logarithms, plus their sum: the least, the greatest and the sum.
cdef inline void no_logs(f64* state) noexcept nogil:
    state[0], state[1] = full_like(state[0], 1e300), full_like(state[0], -1e300)


cdef inline void add_log(f64* state, f64 x) noexcept nogil:
    cdef f64 y = log(x)
    state[0], state[1], state[2] = minimum(state[0], y), maximum(state[1], y), state[2] + y


cdef inline void add_logs(f64* state, f64* other) noexcept nogil:
    state[0], state[1], state[2] = minimum(state[0], other[0]), maximum(state[1], other[1]), state[2] + other[2]


cdef inline f64 range_and_sum(f64* state, double count) noexcept nogil:
    return state[1] - state[0] + state[2]


cdef extern from *:
    const int ENGINE_VECTOR_BYTES

VECTOR_BYTES = ENGINE_VECTOR_BYTES
LOOPS = {
    "operators": loops(operators[f32], operators[f64]), "is_far": loops(is_far[f32], is_far[f64]),
    "root_or_zero": loops(root_or_zero[f64]), "quotient": loops(quotient[f64]), "length": loops(length[f64]),
    "exponentials": loops(exponentials[f32], exponentials[f64]), "logarithms": loops(logarithms[f32], logarithms[f64]),
    "angles": loops(angles[f32], angles[f64]), "errors": loops(errors[f32], errors[f64]),
    "roundings": loops(roundings[f32], roundings[f64]), "pairs": loops(pairs[f32], pairs[f64]),
    "choices": loops(choices[f32], choices[f64]), "from_the_left": loops(from_the_left[f32], from_the_left[f64]),
    "silent_quotient": silent_loops(quotient[f64]),
}
RMS = reducer(1, no_squares, add_square, add_squares, root_of_mean)
morse = engine.register_op("vec_probe.morse", loops(morse_energy[f32], morse_energy[f64]))
rms = engine.register_reduction("vec_probe.rms", RMS, doc="The root of the mean square.")
log_spread = engine.register_reduction(
    "vec_probe.log_spread", reducer(3, no_logs, add_log, add_logs, range_and_sum), cost="moderate"
)
