cdef class Fallback:
    cdef object function
    cdef str reason
    cdef Py_ssize_t calls

    cdef object take(self)
