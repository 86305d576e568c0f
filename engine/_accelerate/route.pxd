from cpython.object cimport PyObject

from engine._dispatch.size cimport Size


cdef enum:
    AUTOMATIC = -1  # as a `min_size`: each op's own threshold

# A call of one of NumPy's functions, methods or slots. All references are borrowed.
cdef struct Call:
    PyObject** args  # the keywords' values come last
    Py_ssize_t given
    PyObject* names
    Py_ssize_t size  # the elements that it works on, or -1 if its arguments tell
    PyObject* (*original)(const Call*) noexcept  # makes the call as NumPy would, and returns a new reference or null
    void* function  # these two are for `original`
    void* raw[4]


cdef class Route:
    cdef readonly str name
    cdef readonly object op
    cdef object function, find, adapter
    cdef object run, run_complex
    cdef Size size
    cdef bint is_loaded, is_elementwise, is_ufunc, is_scipy_s, refuses_flags, gains_when_small
    cdef bint is_exact
    cdef bint has_loop  # its op is elementwise itself, and no composite
    cdef Py_ssize_t min_size, positional, axis_place, out_place
    cdef frozenset keywords
    cdef bint is_lookup, picks_slices
    cdef Py_ssize_t min_bytes
    cdef size_t recent_keys[8]
    cdef int repeats[8]

    cdef PyObject* call(self, const Call* call, Py_ssize_t min_size) noexcept
    cdef PyObject* call_profiled(self, const Call* call, Py_ssize_t min_size) noexcept
    cdef object attempt(self, const Call* call, Py_ssize_t min_size)
    cdef object refusal(self, const Call* call, Py_ssize_t min_size, int* kinds)
    cdef object run_for(self, const Call* call)
    cdef Py_ssize_t work_in(self, const Call* call) noexcept
    cdef bint is_repeated(self, const Call* call) noexcept
    cdef bint has_op(self) except -1
    cdef int load(self) except -1
    cdef int read_signature(self) except -1


cdef bint is_plain_array(object value) noexcept
cdef PyObject* call_function(const Call* call) noexcept
