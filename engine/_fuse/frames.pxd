from cpython.object cimport PyObject

from engine._fuse.graph cimport Buffer, Window


cdef object search(Window window, others, list arrays)
cdef object site_in(Window window)
cdef bint is_foreign_frame(Window window) except -1
cdef bint is_literal(Window window, value) except -1
cdef tuple mode_in(Window window)
cdef tuple current_mode()
cdef object current_filters()
cdef void note_operands(Window window, PyObject** args, Py_ssize_t count) noexcept
cdef int count_dead(Window window) except -1
cdef bint is_needed(Buffer buffer) noexcept
