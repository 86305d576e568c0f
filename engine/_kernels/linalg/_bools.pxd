"""Multiply matrices of bools by vectors. Each sum ends at about its first true term, and any byte but 0 is true."""
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from engine._kernels.linalg._blocks cimport Block, matrix_at, part_of
from engine._kernels.linalg.parameters cimport BOOL_ROWS
from engine._kernels.task cimport Task, View


cdef inline uint64_t true_bytes(const char* source) noexcept nogil:
    """Return eight bools as a word in which the top bit of each true byte is set, and no other bit."""
    cdef uint64_t word, low = 0x7f7f7f7f7f7f7f7fULL
    memcpy(&word, source, 8)
    return (((word & low) + low) | word) & ~low


cdef inline bint any_term(
    const char* x, Py_ssize_t x_step, const char* y, Py_ssize_t y_step, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t start = 0, term
    while x_step == y_step == 1 and start + 8 <= n:
        if true_bytes(x + start) & true_bytes(y + start):
            return True
        start += 8
    for term in range(start, n):
        if (x[term * x_step] != 0) & (y[term * y_step] != 0):
            return True
    return False


cdef inline void join_columns(char* found, Block a, Block b) noexcept nogil:
    """Join the contiguous columns of a that the column b selects, until every row has a true term."""
    cdef Py_ssize_t term, row
    cdef const char* column
    cdef char every
    memset(found, 0, a.rows)
    for term in range(a.cols):
        if b.data[term * b.down]:
            column, every = a.data + term * a.right, 1
            for row in range(a.rows):
                found[row] |= column[row] != 0
                every &= found[row]
            if every:
                return


cdef inline int multiply_bools(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Fill BOOL_ROWS entries of a column of out per item. b is one column, or has one for each row of a."""
    cdef const View* out = &task.arrays[0]
    cdef Py_ssize_t m = out.shape[out.ndim - 2], blocks = (m - 1) // BOOL_ROWS + 1, item, top, row
    cdef char found[BOOL_ROWS]
    cdef Block a, b, c
    for item in range(begin, end):
        c, top = matrix_at(out, out, item // blocks), item % blocks * BOOL_ROWS
        a, b = matrix_at(&task.arrays[1], out, item // blocks), matrix_at(&task.arrays[2], out, item // blocks)
        a = part_of(a, top, 0, min(m - top, <Py_ssize_t>BOOL_ROWS), a.cols)
        if a.down == 1 and not b.right:
            join_columns(found, a, b)
        else:
            for row in range(a.rows):
                found[row] = any_term(a.data + row * a.down, a.right, b.data + (top + row) * b.right, b.down, a.cols)
        task.transfer.copy_2d(c.data + top * c.down, c.down, 0, found, 1, 0, a.rows, 1, 1)
    return 0
