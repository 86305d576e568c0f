from cpython.object cimport PyObject

from engine._fuse.graph cimport Window


cdef int assign_in(Window window, array, PyObject* index, PyObject* value) except -1
