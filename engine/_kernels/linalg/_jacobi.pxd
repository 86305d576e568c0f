"""Find the eigenvalues and eigenvectors of a group of tiny symmetric matrices, by Jacobi's cyclic method.

Unlike the QR iteration it takes the same steps for every matrix. A lane whose entry is negligible turns by an angle
of exactly 0, so further sweeps for the sake of its neighbours do not change it.
"""
from engine._kernels.linalg._factors cimport exchange
from engine._kernels.vec cimport *

cdef enum:
    MAX_SWEEPS = 60  # convergence is quadratic, and takes fewer than 15


cdef inline Py_ssize_t packed_at(Py_ssize_t row, Py_ssize_t col) noexcept nogil:
    return row * (row + 1) // 2 + col


cdef inline void turn(f64* x, f64* y, f64 cosine, f64 sine) noexcept nogil:
    cdef f64 first = x[0], second = y[0]
    x[0] = fma(first, cosine, -(sine * second))
    y[0] = fma(second, cosine, sine * first)


cdef inline f64 inverse_power(f64 x) noexcept nogil:
    """Return the power of two that brings a finite x of at least SMALLEST_NORMAL to between 2 and 4."""
    cdef f64 exponent_bits = full_like(x, INF)
    return (x & exponent_bits) ^ exponent_bits


cdef inline bint annihilate(f64* a, f64* vectors, Py_ssize_t n, Py_ssize_t p, Py_ssize_t q) noexcept nogil:
    """Zero a[q, p], where p < q, by one rotation. Return whether any lane needed it.

    An entry is negligible below 2^-53 times the geometric mean of its two diagonal entries, which keeps the small
    eigenvalues of graded matrices. Squares could leave the range, so the test takes bits as logarithms, and the angle
    comes from entries that are scaled by a power of two.
    """
    cdef f64 off = a[packed_at(q, p)], upper = a[packed_at(p, p)], lower = a[packed_at(q, q)]
    cdef f64 mean = bits_as(off, (unsigned_bits(abs(upper)) + unsigned_bits(abs(lower))) >> 1)
    cdef Mask active = abs(off) > fma(mean, power_of_two(-53), SMALLEST_NORMAL)
    cdef Py_ssize_t k
    if not any_lane(active):
        return False
    cdef f64 half = (lower - upper) * 0.5, scale = inverse_power(larger(abs(half), abs(off)))
    cdef f64 x = half * scale, y = off * scale
    cdef f64 tangent = keep(active, y / (x + (sqrt(fma(x, x, y * y)) | sign_of(x))))
    cdef f64 cosine = 1. / sqrt(fma(tangent, tangent, 1.)), sine = tangent * cosine
    a[packed_at(p, p)] = fma(-tangent, off, upper)
    a[packed_at(q, q)] = fma(tangent, off, lower)
    a[packed_at(q, p)] = keep(~active, off)
    for k in range(p):
        turn(a + packed_at(p, k), a + packed_at(q, k), cosine, sine)
    for k in range(p + 1, q):
        turn(a + packed_at(k, p), a + packed_at(q, k), cosine, sine)
    for k in range(q + 1, n):
        turn(a + packed_at(k, p), a + packed_at(k, q), cosine, sine)
    for k in range(n if vectors else 0):
        turn(vectors + k * n + p, vectors + k * n + q, cosine, sine)
    return True


cdef inline Mask all_finite(f64* a, Py_ssize_t entries) noexcept nogil:
    cdef Mask finite = ~no_lanes()
    cdef Py_ssize_t k
    for k in range(entries):
        finite = finite & (abs(a[k]) < INF)
    return finite


cdef inline f64 normalise(f64* a, Py_ssize_t entries, Mask finite) noexcept nogil:
    """Scale the largest entry towards 2^1000, and return the factor that undoes it. Lanes not finite become 0."""
    cdef f64 largest = full_like(a[0], 1.), factor
    cdef Py_ssize_t k
    for k in range(entries):
        largest = larger(largest, abs(a[k]))
    factor = inverse_power(largest) * power_of_two(1000)
    for k in range(entries):
        a[k] = keep(finite, a[k] * factor)
    return 1. / factor


cdef inline void diagonalise(f64* a, f64* values, f64* vectors, Py_ssize_t n) noexcept nogil:
    """Diagonalise a packed lower triangle. The values ascend, `vectors` may be null, and NaN or inf gives all NaN."""
    cdef Mask finite = all_finite(a, packed_at(n, 0))
    cdef f64 scale = normalise(a, packed_at(n, 0), finite)
    cdef Py_ssize_t p, q, total, _sweep
    cdef bint turned
    for p in range(n if vectors else 0):
        for q in range(n):
            vectors[p * n + q] = select(finite, full_like(scale, <double>(p == q)), QUIET_NAN)
    for _sweep in range(MAX_SWEEPS):
        turned = False
        # This order is equivalent to row by row, but consecutive rotations share no index and so overlap in the CPU.
        for total in range(1, 2 * n - 2):
            for p in range(max(0, total - n + 1), (total + 1) // 2):
                turned |= annihilate(a, vectors, n, p, total - p)
        if not turned:
            break
    for p in range(n):
        values[p] = select(finite, a[packed_at(p, p)] * scale, QUIET_NAN)
    for p in range(n):
        for q in range(p + 1, n):
            if vectors:
                exchange(values[q] < values[p], vectors + p, vectors + q, n, n)
            exchange(values[q] < values[p], values + p, values + q, 1, 1)
