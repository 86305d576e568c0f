"""Declare what the copying kernels share with their callers."""

cdef struct Band:
    Py_ssize_t first, last  # the diagonals that are kept
    Py_ssize_t row_stride, column_stride  # of the source

cdef struct Join:
    Py_ssize_t tile  # rows in a work item

cdef struct Placement:  # of a piece that is seen as a matrix
    Py_ssize_t offset, columns  # among the columns of the output
    Py_ssize_t row_stride, column_stride  # of the piece
