cimport numpy as cnp

from engine._fuse.graph cimport Buffer, Node, Window


cdef list pending_in(Window window)
cdef int compute(Window window, list buffers, str reason) except -1
cdef int compute_one(Buffer buffer, str reason) except -1
cdef object reduce_now(Window window, Node source, row_op)
cdef bint is_worth_storing(Buffer buffer) except -1
cdef int settle_readers(Window window, cnp.ndarray array, str reason) except -1
cdef int write(Window window, cnp.ndarray target, Node source) except -1
cdef int bound_window(Window window) except -1
