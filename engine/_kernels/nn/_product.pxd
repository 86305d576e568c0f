"""GEMM on tiles. They are already small and laid out for it, so unlike BLAS it copies neither operand again."""
from engine._kernels.nn._items cimport ceiling
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_like, spread_like, store_to


# Steps are in bytes.
cdef struct Matrix:
    char* data
    Py_ssize_t row_step, column_step

cdef enum:
    PANEL_ROWS = 6  # with two registers each, they leave three of AVX2's sixteen for the operands


cdef inline void add_to(real x, char* target) noexcept nogil:
    store_to(load_like(x, target) + x, target)


cdef inline void add_panel(real like, Matrix c, Matrix a, Matrix b, Py_ssize_t m, Py_ssize_t k) noexcept nogil:
    """One vector of each of the first rows of c. If there are too few, the last is computed again and dropped."""
    cdef const char* a1 = a.data + min(m - 1, 1) * a.row_step
    cdef const char* a2 = a.data + min(m - 1, 2) * a.row_step
    cdef const char* a3 = a.data + min(m - 1, 3) * a.row_step
    cdef const char* a4 = a.data + min(m - 1, 4) * a.row_step
    cdef const char* a5 = a.data + min(m - 1, 5) * a.row_step
    cdef real row, c0 = full_like(like, 0.), c1 = c0, c2 = c0, c3 = c0, c4 = c0, c5 = c0
    cdef Py_ssize_t at = 0
    for _ in range(k):
        row = load_like(like, b.data)
        c0 = fma(spread_like(like, a.data + at), row, c0)
        c1 = fma(spread_like(like, a1 + at), row, c1)
        c2 = fma(spread_like(like, a2 + at), row, c2)
        c3 = fma(spread_like(like, a3 + at), row, c3)
        c4 = fma(spread_like(like, a4 + at), row, c4)
        c5 = fma(spread_like(like, a5 + at), row, c5)
        at += a.column_step
        b.data += b.row_step
    add_to(c0, c.data)
    if m > 1:
        add_to(c1, c.data + c.row_step)
    if m > 2:
        add_to(c2, c.data + 2 * c.row_step)
    if m > 3:
        add_to(c3, c.data + 3 * c.row_step)
    if m > 4:
        add_to(c4, c.data + 4 * c.row_step)
    if m > 5:
        add_to(c5, c.data + 5 * c.row_step)


cdef inline void add_product(
    real like, Matrix c, Matrix a, Matrix b, Py_ssize_t m, Py_ssize_t n, Py_ssize_t k
) noexcept nogil:
    """c += a b, for c of m by n. The rows of b and c are dense, and have room for whole vectors.

    A strip of b, one vector wide, stays in the first-level cache while all of a passes.
    """
    cdef Py_ssize_t strip, panel, row
    for strip in range(ceiling(n, lane_count(like))):
        for panel in range(ceiling(m, PANEL_ROWS)):
            row = panel * PANEL_ROWS
            add_panel(
                like, Matrix(c.data + row * c.row_step + strip * sizeof(like), c.row_step, 0),
                Matrix(a.data + row * a.row_step, a.row_step, a.column_step),
                Matrix(b.data + strip * sizeof(like), b.row_step, 0), m - row, k,
            )
