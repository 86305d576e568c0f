cimport cython


@cython.final
cdef class Replays:
    cdef dict tapes  # by key; None where the calls of a key cannot be replayed
    cdef list guards
    cdef int resets

    cdef object call(self, fused, tuple args)
    cdef bint guards_hold(self) except -1
    cdef object record(self, fused, tuple args, bytes key)
