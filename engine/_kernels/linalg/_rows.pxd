"""Compute c = alpha a b + beta c, vectorised along rows. Integers wrap, so unsigned types serve signed ones too.

Lanes past the end of a row repeat a real one, and so raise no floating-point flag of their own.
"""
from engine._kernels.abi cimport ITEMSIZES
from engine._kernels.linalg._blocks cimport Block, is_complex
from engine._kernels.linalg.parameters cimport ROWS, Tiling
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport *
from engine._kernels.vec.across cimport multiply_add
from engine._kernels.vec.dots cimport RowPairs, complex_dots, real_dots, strided_dot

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
    summand zero, Block c, Block a, Block b, const char* alpha, const char* beta, int parts, bint conjugate
) noexcept nogil:
    """Fill the contiguous column c from contiguous rows of a and columns of b. A complex entry has two `parts`."""
    cdef Py_ssize_t group = lane_count(zero) // (2 * parts), size = bit_width(zero) // 8 * parts, row = 0, n
    cdef summand totals
    cdef RowPairs pairs = RowPairs(a.data, b.data, a.down, b.right if b.cols > 1 else 0, a.cols)
    while row < c.rows:
        n = min(group, c.rows - row)
        totals = real_dots(zero, pairs, n) if parts == 1 else complex_dots(zero, pairs, n, conjugate)
        if beta:  # the other lanes would meet an entry of c that is not their own
            totals = keep(first_lanes(totals, n * parts), totals)
        finish(totals, c.data + row * size, n * parts, alpha, beta)
        pairs.x, pairs.y, row = pairs.x + n * pairs.x_step, pairs.y + n * pairs.y_step, row + n


cdef inline void multiply_natively(
    summand* _kind, const Tiling* tiling, Block c, Block a, Block b, const char* alpha, const char* beta
) noexcept nogil:
    """Multiply by the tiling's method. Only one real dot product may have strided factors.

    For complex entries, alpha is null, and beta is null or 1.
    """
    cdef summand zero
    zero = full_like(zero, 0.)
    if tiling.method == ROWS:
        multiply_rows(zero, c, a, b, alpha, beta)
    elif a.cols > 1 and not a.right == b.down == ITEMSIZES[tiling.dtype]:
        finish(strided_dot(zero, RowPairs(a.data, b.data, a.right, b.down, a.cols)), c.data, 1, alpha, beta)
    elif not is_complex(tiling.dtype):
        multiply_dots(zero, c, a, b, alpha, beta, 1, False)
    elif summand is f32 or summand is f64:
        multiply_dots(zero, c, a, b, NULL, beta, 2, tiling.conjugate)
