"""Declare what the copying kernels share with their callers."""

cdef struct Band:
    Py_ssize_t first, last  # the diagonals that are kept
    Py_ssize_t row_stride, column_stride  # of the source

cdef struct Join:
    Py_ssize_t tile  # rows in a work item

cdef struct Placement:  # of a piece that is seen as a matrix
    Py_ssize_t offset, columns  # among the columns of the output
    Py_ssize_t row_stride, column_stride  # of the piece

cdef struct Repeat:
    Py_ssize_t width  # of a piece, in bytes
    Py_ssize_t n, total  # a row of `n` pieces becomes one of `total`

cdef struct Spacing:
    Py_ssize_t steps  # from the start to the stop
