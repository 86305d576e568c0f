from engine._fuse.graph cimport Window


cdef object record_read(Window window, array, index)
cdef bint record_assignment(Window window, target, value) except -1
cdef bint record_masked_write(Window window, target, mask, value) except -1
