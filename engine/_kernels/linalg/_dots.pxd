"""Compute c = alpha a b + beta c for one column c, as dot products of several rows at a time.

Lanes past the end of the column repeat a real one, and so raise no floating-point flag of their own.
"""
from engine._kernels.abi cimport ITEMSIZES
from engine._kernels.linalg._blocks cimport Block, is_complex
from engine._kernels.linalg.parameters cimport Tiling
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport *
from engine._kernels.vec.across cimport multiply_add
from engine._kernels.vec.dots cimport RowPairs, complex_dots, real_dots, strided_complex_dot, strided_dot


cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void*, ...)

ctypedef fused summand:  # integers wrap, so unsigned types serve signed ones too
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


cdef inline void multiply_dots(
    summand zero, const Tiling* tiling, Block c, Block a, Block b, const char* alpha, const char* beta, int parts
) noexcept nogil:
    """Fill the contiguous column c from contiguous rows of a and columns of b. A complex entry has two `parts`."""
    cdef Py_ssize_t group = lane_count(zero) // (2 * parts), size = bit_width(zero) // 8 * parts, row = 0, n, line
    cdef summand totals
    cdef RowPairs pairs = RowPairs(a.data, b.data, a.down, b.right if b.cols > 1 else 0, a.cols)
    while row < c.rows:
        n = min(group, c.rows - row)
        for line in range((n * a.down + 63) // 64 if a.down * group <= tiling.ahead else 0):
            prefetch(pairs.x + tiling.ahead + 64 * line, 0, 2)
        totals = real_dots(zero, pairs, n) if parts == 1 else complex_dots(zero, pairs, n, tiling.conjugate)
        if beta:  # the other lanes would meet an entry of c that is not their own
            totals = keep(first_lanes(totals, n * parts), totals)
        finish(totals, c.data + row * size, n * parts, alpha, beta)
        pairs.x, pairs.y, row = pairs.x + n * pairs.x_step, pairs.y + n * pairs.y_step, row + n


cdef inline void multiply_column(
    summand zero, const Tiling* tiling, Block c, Block a, Block b, const char* alpha, const char* beta
) noexcept nogil:
    """Fill the column c. Only a single dot product may have strided factors.

    For complex entries, alpha is null, and beta is null or 1.
    """
    cdef bint is_strided = a.cols > 1 and not a.right == b.down == ITEMSIZES[tiling.dtype]
    cdef RowPairs items = RowPairs(a.data, b.data, a.right, b.down, a.cols)
    if not is_complex(tiling.dtype):
        if is_strided:
            finish(strided_dot(zero, items), c.data, 1, alpha, beta)
        else:
            multiply_dots(zero, tiling, c, a, b, alpha, beta, 1)
    elif summand is f32 or summand is f64:
        if is_strided:
            finish(strided_complex_dot(zero, items, tiling.conjugate), c.data, 2, NULL, beta)
        else:
            multiply_dots(zero, tiling, c, a, b, NULL, beta, 2)
