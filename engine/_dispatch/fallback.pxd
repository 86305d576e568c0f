cdef class Fallback:
    cdef object function
    cdef Py_ssize_t calls

    cdef object take(self)
