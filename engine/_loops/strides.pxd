cimport numpy as cnp

from engine._loops.operands cimport MAX_DIMS, Iter


# The broadcast shape, in NumPy's order of dimensions.
cdef struct Shape:
    int ndim
    Py_ssize_t extents[MAX_DIMS]


cdef int broadcast(Iter* it, Shape* shape, str name) except -1
cdef Py_ssize_t stride_along(cnp.PyArrayObject* array, int axis, int ndim) noexcept
cdef int lay_out(Iter* it, str name, tuple dtypes, char order) except -1
cdef bint can_use_32bit_indexing(const Iter* it, Py_ssize_t limit) noexcept nogil
cdef void split(Iter* it, Iter* second) noexcept nogil
