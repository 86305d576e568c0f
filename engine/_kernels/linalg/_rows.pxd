"""Compute c = alpha a b + beta c, vectorised along rows. Integers wrap, so unsigned types serve signed ones too.

Lanes past the end of a row repeat a real one, and so raise no floating-point flag of their own.
"""
from engine._kernels.linalg._blocks cimport Block
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport *
from engine._kernels.vec.across cimport multiply_add

ctypedef fused summand:
    u32
    u64
    f32
    f64


cdef inline summand load_some(summand like, const char* source, Py_ssize_t n) noexcept nogil:
    return load_like(like, source) if n >= lane_count(like) else load_first(spread_like(like, source), source, n)


cdef inline void finish(summand total, char* c, Py_ssize_t n, const char* alpha, const char* beta) noexcept nogil:
    """Store alpha total + beta c in c. A null alpha is 1, and a null beta leaves c unread."""
    if alpha:
        total = total * spread_like(total, alpha)
    if beta:
        total = multiply_add(load_some(total, c, n), spread_like(total, beta), total)
    store_first(total, c, n)


cdef inline void multiply_rows(
    summand zero, Block c, Block a, Block b, const char* alpha, const char* beta
) noexcept nogil:
    """Multiply four rows of a at a time, repeating the last one if need be. The rows of b and c are contiguous."""
    cdef Py_ssize_t size = bit_width(zero) // 8, col = 0, row, k, n, at, last = c.rows - 1
    cdef summand x, sum0, sum1, sum2, sum3
    cdef const char *a0
    cdef const char *a1
    cdef const char *a2
    cdef const char *a3
    cdef char* target
    while col < c.cols:
        n = c.cols - col
        for row in range(0, c.rows, 4):
            a0, a1 = a.data + row * a.down, a.data + min(row + 1, last) * a.down
            a2, a3 = a.data + min(row + 2, last) * a.down, a.data + min(row + 3, last) * a.down
            sum0 = sum1 = sum2 = sum3 = zero
            if row == last:
                for k in range(a.cols):
                    x = load_some(zero, b.data + k * b.down + col * size, n)
                    sum0 = multiply_add(spread_like(zero, a0 + k * a.right), x, sum0)
            else:
                for k in range(a.cols):
                    x, at = load_some(zero, b.data + k * b.down + col * size, n), k * a.right
                    sum0 = multiply_add(spread_like(zero, a0 + at), x, sum0)
                    sum1 = multiply_add(spread_like(zero, a1 + at), x, sum1)
                    sum2 = multiply_add(spread_like(zero, a2 + at), x, sum2)
                    sum3 = multiply_add(spread_like(zero, a3 + at), x, sum3)
            target = c.data + row * c.down + col * size
            finish(sum0, target, n, alpha, beta)
            if row + 1 <= last:
                finish(sum1, target + c.down, n, alpha, beta)
            if row + 2 <= last:
                finish(sum2, target + 2 * c.down, n, alpha, beta)
            if row + 3 <= last:
                finish(sum3, target + 3 * c.down, n, alpha, beta)
        col += lane_count(zero)


cdef inline void multiply_dots(
    summand zero, Block c, Block a, Block b, const char* alpha, const char* beta
) noexcept nogil:
    """Multiply by a b of one column. That column and the rows of a are contiguous."""
    cdef Py_ssize_t size = bit_width(zero) // 8, lanes = lane_count(zero), step = lanes * size, row, left
    cdef summand sum0, sum1, sum2, sum3
    cdef const char* x
    cdef const char* y
    for row in range(c.rows):
        x, y, left = a.data + row * a.down, b.data, a.cols
        sum0 = sum1 = sum2 = sum3 = zero
        while left >= 4 * lanes:
            sum0 = multiply_add(load_like(zero, x), load_like(zero, y), sum0)
            sum1 = multiply_add(load_like(zero, x + step), load_like(zero, y + step), sum1)
            sum2 = multiply_add(load_like(zero, x + 2 * step), load_like(zero, y + 2 * step), sum2)
            sum3 = multiply_add(load_like(zero, x + 3 * step), load_like(zero, y + 3 * step), sum3)
            x, y, left = x + 4 * step, y + 4 * step, left - 4 * lanes
        while left > 0:
            sum0 = multiply_add(load_first(zero, x, left), load_first(zero, y, left), sum0)
            x, y, left = x + step, y + step, left - lanes
        finish(sum_of_lanes((sum0 + sum1) + (sum2 + sum3)), c.data + row * c.down, 1, alpha, beta)


cdef inline void multiply_natively(
    summand* _kind, bint by_dots, Block c, Block a, Block b, const char* alpha, const char* beta
) noexcept nogil:
    cdef summand zero
    zero = full_like(zero, 0.)
    if by_dots:
        multiply_dots(zero, c, a, b, alpha, beta)
    else:
        multiply_rows(zero, c, a, b, alpha, beta)
