"""Multiply tiles. They are already small and laid out for GEMM, so unlike BLAS this copies neither operand again."""
from engine._kernels.nn._elements cimport ceiling
from engine._kernels.nn.parameters cimport PANEL_ROWS
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_like, spread_like, store_to


# Steps are in bytes.
cdef struct Matrix:
    char* data
    Py_ssize_t row_step, column_step

# A matrix whose entry (i, j) lies rows[i] * row_step + columns[j] bytes on. Without `rows`, that of i is i.
cdef struct Scattered:
    const char* data
    const Py_ssize_t* rows
    Py_ssize_t row_step
    const Py_ssize_t* columns

cdef enum:
    UNROLLED = 2  # terms in a turn of the loop; with more, GCC 12 spills some sums


cdef inline void add_to(real x, char* target) noexcept nogil:
    store_to(load_like(x, target) + x, target)


cdef inline Scattered scattered(Matrix a, Py_ssize_t n, Py_ssize_t* columns) noexcept nogil:
    """Describe `a` as a Scattered, with the offsets of its n columns stored in `columns`."""
    cdef Py_ssize_t column
    for column in range(n):
        columns[column] = column * a.column_step
    return Scattered(a.data, NULL, a.row_step, columns)


cdef inline void add_terms(real* sums, const char** rows, const Py_ssize_t* columns, Matrix* b, int n) noexcept nogil:
    cdef int term, row
    cdef real x = sums[0]
    for term in range(n):
        x = load_like(x, b.data)
        for row in range(PANEL_ROWS):
            sums[row] = fma(spread_like(x, rows[row] + columns[term]), x, sums[row])
        b.data += b.row_step


cdef inline void add_panel(
    real like, Matrix c, Scattered a, Matrix b, Py_ssize_t first, Py_ssize_t m, Py_ssize_t k
) noexcept nogil:
    """Add to one vector of each row of c from `first` on. With too few rows, the last is repeated and dropped."""
    cdef const char* rows[PANEL_ROWS]
    cdef real sums[PANEL_ROWS]
    cdef Py_ssize_t column, index
    cdef int row
    for row in range(PANEL_ROWS):
        index = min(first + row, m - 1)
        rows[row], sums[row] = a.data + (a.rows[index] if a.rows else index) * a.row_step, full_like(like, 0.)
    for column in range(k // UNROLLED):
        add_terms(&sums[0], &rows[0], a.columns + column * UNROLLED, &b, UNROLLED)
    for column in range(k - k % UNROLLED, k):
        add_terms(&sums[0], &rows[0], a.columns + column, &b, 1)
    for row in range(PANEL_ROWS):
        if first + row < m:
            add_to(sums[row], c.data + (first + row) * c.row_step)


cdef inline void add_product(
    real like, Matrix c, Scattered a, Matrix b, Py_ssize_t m, Py_ssize_t n, Py_ssize_t k
) noexcept nogil:
    """Add a b to c, which is m by n. The rows of b and c are contiguous, and have room for whole vectors.

    A strip of b, one vector wide, stays in the first-level cache while all of a passes.
    """
    cdef Py_ssize_t strip, panel
    for strip in range(ceiling(n, lane_count(like))):
        for panel in range(ceiling(m, PANEL_ROWS)):
            add_panel(
                like, Matrix(c.data + strip * sizeof(like), c.row_step, 0), a,
                Matrix(b.data + strip * sizeof(like), b.row_step, 0), panel * PANEL_ROWS, m, k,
            )
