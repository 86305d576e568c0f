cimport cython
cimport numpy as cnp

from engine._fuse.graph cimport Node, Window


@cython.final
cdef class Launch:
    cdef object compiled  # or None where an op of rows.py reads an array
    cdef object row_op
    cdef list leaves  # the nodes that it reads, in the order of the call
    cdef list entries  # the node at each place of the structure
    cdef list outputs
    cdef tuple shape  # over which it iterates
    cdef bint is_rolled


@cython.final
cdef class Strips:
    cdef int axis
    cdef Py_ssize_t length, rows
    cdef list scratch  # the arrays that hold one strip at a time
    cdef dict scratch_by_buffer
    cdef object warning  # the first that has been raised as an error


cdef tuple count_stage(list roots)
cdef Launch plan_launch(Window window, list roots, row_op, tuple shape)
cdef Strips plan_strips(int axis, Py_ssize_t length, Py_ssize_t nbytes, Py_ssize_t min_rows, bint has_row_ops)
cdef cnp.ndarray new_scratch(Strips strips, cnp.ndarray model, tuple shape, cnp.dtype dtype)
cdef object call_once(Window window, Launch launch)
cdef int run_strips(Strips strips, list launches, cnp.ndarray delayed, bint wraps) except -1
