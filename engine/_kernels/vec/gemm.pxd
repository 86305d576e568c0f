"""Compute c = alpha a b + beta c, a strip of columns at a time. A first argument gives the type of the entries."""
from engine._kernels.vec cimport Vec


cdef extern from "engine/_kernels/vec/gemm.h" namespace "vec" nogil:
    enum:
        BAND  # rows of c that are computed together

    cdef struct Product:
        char* c
        const char* a
        const char* b
        Py_ssize_t c_down, a_down, a_right, b_down  # in bytes; the rows of b and c are contiguous
        Py_ssize_t m, n, k  # c is m by n, where n comes from `strip_width`
        const char* alpha  # null for 1
        const char* beta  # null to leave c unread
        const Py_ssize_t* rows
        const Py_ssize_t* terms

    # How many of the remaining columns the next strip takes. All strips but the last are whole registers.
    Py_ssize_t strip_width[T](Vec[T], Py_ssize_t columns)
    void multiply_strip[T](Vec[T], const Product*)
    # Entry (i, j) of a lies rows[i] * a_down + terms[j] bytes on. Without `rows`, that of i is i.
    void multiply_listed_strip[T](Vec[T], const Product*)
