"""Factor a group of tiny matrices. Each lane takes its own decisions, and never depends on the others."""
from engine._kernels.linalg._entries cimport *
from engine._kernels.vec cimport *


cdef inline void exchange(Mask mask, entry* x, entry* y, Py_ssize_t n, Py_ssize_t step) noexcept nogil:
    cdef Py_ssize_t index
    cdef entry first, second
    for index in range(n):
        first, second = x[index * step], y[index * step]
        x[index * step] = chosen(mask, second, first)
        y[index * step] = chosen(mask, first, second)


cdef inline void add_multiple(entry* row, entry* other, entry multiplier, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(n):
        row[index] = plus_product(row[index], multiplier, other[index])


cdef inline Mask eliminate(entry* a, entry* b, Py_ssize_t n, Py_ssize_t width, Mask* odd) noexcept nogil:
    """Do Gaussian elimination with LAPACK's partial pivoting, on a and the `width` columns of b.

    It leaves U in the upper triangle of a, and returns the lanes with a zero pivot. `odd` gets those that exchanged
    rows an odd number of times.
    """
    cdef Py_ssize_t k, i
    cdef f64 size, best, best_row
    cdef Mask better, zero, singular = no_lanes()
    cdef entry pivot, multiplier
    odd[0] = no_lanes()
    for k in range(n):
        best = pivot_size(a[k * n + k])
        best_row = full_like(best, 0.)
        for i in range(k + 1, n):
            size = pivot_size(a[i * n + k])
            better = size > best
            best, best_row = select(better, size, best), select(better, <double>i, best_row)
        if any_lane(best_row != 0.):
            odd[0] = odd[0] ^ (best_row != 0.)
            for i in range(k + 1, n):
                better = best_row == <double>i
                if any_lane(better):
                    exchange(better, a + k * n + k, a + i * n + k, n - k, 1)
                    exchange(better, b + k * width, b + i * width, width, 1)
        zero = best == 0.
        singular = singular | zero
        pivot = negated(chosen(zero, constant(a, 1.), a[k * n + k]))
        for i in range(k + 1, n):
            multiplier = divided(a[i * n + k], pivot)
            add_multiple(a + i * n + k + 1, a + k * n + k + 1, multiplier, n - k - 1)
            add_multiple(b + i * width, b + k * width, multiplier, width)
    return singular


cdef inline void substitute_back(entry* u, entry* b, Py_ssize_t n, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t i, k
    for i in range(n - 1, -1, -1):
        for k in range(i + 1, n):
            add_multiple(b + i * width, b + k * width, negated(u[i * n + k]), width)
        for k in range(width):
            b[i * width + k] = divided(b[i * width + k], u[i * n + i])


cdef inline Mask factor_cholesky(entry* packed, entry* lower, Py_ssize_t n) noexcept nogil:
    """Factor a packed lower triangle into that of the full matrix `lower`, and return the indefinite lanes.

    The entries of a column are independent of each other, so their sums overlap in the CPU.
    """
    cdef Py_ssize_t i, j, k
    cdef Mask indefinite = no_lanes()
    cdef f64 root, inverse
    cdef entry total
    for j in range(n):
        for i in range(j, n):
            total = packed[i * (i + 1) // 2 + j]
            for k in range(j):
                total = plus_product(total, negated(lower[i * n + k]), conjugated(lower[j * n + k]))
            if i == j:
                indefinite = indefinite | (real_part(total) <= 0.)
                root = sqrt(real_part(total))
                inverse = 1. / root
                lower[i * n + j] = from_real(lower, root)
            else:
                lower[i * n + j] = scaled(total, inverse)
    return indefinite
