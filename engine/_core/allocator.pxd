cimport numpy as cnp


cdef object new_array(cnp.dtype descr, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides, Py_ssize_t size)
cdef char* allocate_scratch(size_t size) noexcept nogil
cpdef Py_ssize_t empty_cache() noexcept nogil
cdef object new_like(cnp.ndarray model, int order, cnp.dtype descr)
cpdef bint serve_numpy() except -1
cpdef int stop_serving_numpy() except -1
