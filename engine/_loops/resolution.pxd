from cpython.object cimport PyObject

from engine._kernels.abi cimport Loop
from engine._loops.operands cimport MAX_OPERANDS


cdef enum:
    GRAINS_KEEPING_GIL = 16  # releasing and taking the GIL costs about a sixteenth of a grain
    SHORTCUTS = 8
    MAX_SHORTCUT_INPUTS = 3

# See _dispatch/small_calls.pxd.
cdef struct Shortcut:
    void* kinds[MAX_SHORTCUT_INPUTS]
    PyObject* resolution


cdef class Resolution:
    cdef Loop loop, loop_at, guard
    cdef void* context  # of the loop
    cdef bint takes_hints  # as its context
    cdef void* streaming_context  # the same, for outputs that may bypass the cache
    cdef Py_ssize_t grain
    cdef Py_ssize_t small_size  # up to which a call keeps the GIL
    cdef bint silent  # the loop leaves no floating-point flag
    # Outputs first, as in the iterator.
    cdef int nominal[MAX_OPERANDS]
    cdef int compute[MAX_OPERANDS]
    cdef tuple dtypes
    cdef tuple scalar_dtypes  # what a Python scalar is rounded to
    cdef bint only_casts  # the loop is the identity
    cdef bint discards_imaginary
    cdef object spec
    cdef long long key  # its input dtypes, packed, once it has been a table's `last`

    cdef object error(self, str name, int status)


cdef class LoopTable:
    cdef readonly object spec
    cdef str name
    cdef int nin, nout
    cdef dict resolutions
    cdef PyObject* last  # the one of those that a call without keywords has used last, or null
    cdef Shortcut shortcuts[SHORTCUTS]
    cdef unsigned version  # of the shortcuts; see Note [Without the GIL] in _core/sharing.pxd

    cdef Resolution resolve(self, tuple operands, tuple fixed, str casting)
