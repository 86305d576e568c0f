"""Multiply elements. Floats are accumulated in float64.

Where a plain product leaves the range of float64 on the way, the driver starts again with the scaled kernel. That
one keeps a power of two apart from the running product, so only its last step can overflow or underflow.
"""
from libc.math cimport ldexp
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from engine._kernels.elementwise.basic.floats cimport exponent_of, scale_moderate, two_to_the
from engine._kernels.reducer cimport Reducer, Tile
from engine._kernels.vec cimport *
from engine._kernels.vec.reduce cimport *


cdef enum:
    MODERATE = 250  # two factors whose exponents are within this are multiplied as they are
    DECISIVE = 1600  # beyond this exponent, any product of two moderate factors gives zero or infinity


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


cdef inline Mask is_moderate(f64 x) noexcept nogil:
    cdef f64 binade = x & full_like(x, INF)  # never NaN, so the comparisons raise no flag
    return (binade >= power_of_two(-MODERATE)) & (binade <= power_of_two(MODERATE))


cdef inline f64 take_exponent(f64 x, f64* exponent) noexcept nogil:
    cdef f64 binade = larger(smaller(x & full_like(x, INF), power_of_two(1023)), SMALLEST_NORMAL)
    exponent[0] = exponent[0] + exponent_of(binade)
    return x / binade


cdef inline bint multiply_scaled(f64* state, f64 x) noexcept nogil:
    """Multiply state[0] * 2^state[1] by x, and return whether the exponent may have changed."""
    if all_lanes(is_moderate(state[0]) & is_moderate(x)):
        state[0] = state[0] * x
        return False
    x = take_exponent(x, &state[1])
    state[0] = take_exponent(state[0], &state[1]) * x
    return True


cdef inline void scaled_identity(f64* state) noexcept nogil:
    state[0], state[1] = full_like(state[0], 1.), full_like(state[0], 0.)


cdef inline void scaled_leaf(f64* state, Strip strip) noexcept nogil:
    cdef Py_ssize_t index
    scaled_identity(state)
    for index in range(strip.count):
        multiply_scaled(state, item(state[0], strip, index))


cdef inline void scaled_merge(f64* state, f64* later) noexcept nogil:
    state[1] = state[1] + later[1]
    multiply_scaled(state, later[0])


cdef inline Mask scaled_finish(f64* state, double count, double parameter) noexcept nogil:
    state[0] = scale_moderate(state[0], state[1])
    return no_lanes()


cdef inline void scaled_scan_identity(f64* state) noexcept nogil:
    """Start a scan, whose last two fields are factors of the power of two."""
    scaled_identity(state)
    state[2] = state[3] = full_like(state[0], 1.)


cdef inline f64 scaled_step(f64* state, f64 x, f64 index) noexcept nogil:
    cdef f64 exponent
    if multiply_scaled(state, x):
        exponent = larger(smaller(state[1], <double>DECISIVE), -<double>DECISIVE)
        state[2], state[3] = two_to_the(floor(exponent * 0.5)), two_to_the(ceil(exponent * 0.5))
        # Multiplying by zero gives the same as a complete underflow, which costs Intel's CPUs a hundred cycles.
        state[2] = keep((exponent != -<double>DECISIVE) | (abs(state[0]) == INF), state[2])
    return state[0] * state[2] * state[3]


cdef inline Py_ssize_t take_complex_exponent(double* z) noexcept nogil:
    """Bring the larger part of z near 1 unless it is moderate, and return the exponent that was taken out."""
    cdef uint64_t bits[2]
    memcpy(bits, z, 16)
    cdef int exponent = <int>(max(bits[0] << 1, bits[1] << 1) >> 53) - 1023
    if -MODERATE <= exponent <= MODERATE or exponent == 1024 or (z[0] == 0 and z[1] == 0):
        return 0
    z[0], z[1] = ldexp(z[0], -exponent), ldexp(z[1], -exponent)
    return exponent


cdef inline void find_factors(Py_ssize_t exponent, double* factors) noexcept nogil:
    exponent = max(min(exponent, <Py_ssize_t>DECISIVE), -<Py_ssize_t>DECISIVE)
    factors[0], factors[1] = ldexp(1, exponent // 2), ldexp(1, exponent - exponent // 2)


cdef inline int scaled_complex_across(const Reducer* reducer, const Tile* tile) noexcept nogil:
    """Reduce or scan complex128 columns one by one. The fields are the scaled product and its exponent."""
    cdef double z[2]
    cdef double x[2]
    cdef double factors[2]
    cdef Py_ssize_t* exponents = <Py_ssize_t*>(tile.states + tile.pitch)
    cdef Py_ssize_t row, col, exponent, change
    for col in range(tile.cols):
        memcpy(z, (tile.items if tile.fresh else <const char*>tile.states) + 16 * col, 16)
        exponent = 0 if tile.fresh else exponents[col]
        find_factors(exponent, factors)
        for row in range(tile.rows):
            if row or not tile.fresh:
                memcpy(x, tile.items + row * tile.row_stride + 16 * col, 16)
                change = take_complex_exponent(z) + take_complex_exponent(x)
                z[0], z[1] = z[0] * x[0] - z[1] * x[1], z[0] * x[1] + z[1] * x[0]
                if change:
                    exponent += change
                    find_factors(exponent, factors)
            if reducer.scans:
                x[0], x[1] = z[0] * factors[0] * factors[1], z[1] * factors[0] * factors[1]
                memcpy(tile.emitted[0] + row * tile.emitted_strides[0] + 16 * col, x, 16)
        memcpy(tile.states + 16 * col, z, 16)
        exponents[col] = exponent
    return 0


cdef inline bint scaled_complex_finish(
    char* states, Py_ssize_t pitch, Py_ssize_t n, double count, double parameter
) noexcept nogil:
    cdef double factors[2]
    cdef Py_ssize_t part
    for part in range(2 * n):
        find_factors((<Py_ssize_t*>(states + pitch))[part // 2], factors)
        (<double*>states)[part] = (<double*>states)[part] * factors[0] * factors[1]
    return False
