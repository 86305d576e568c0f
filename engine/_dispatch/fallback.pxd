cdef class Fallback:
    cdef object function, undispatched
    cdef str reason
    cdef Py_ssize_t calls

    cdef object take(self)
    cdef object take_plain(self)
