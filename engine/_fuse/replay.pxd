cimport cython


@cython.final
cdef class Replays:
    # Its one item is None, or the guards and a dict of tapes by key, with None for a key that cannot be replayed.
    cdef list known
    cdef int resets

    cdef object call(self, fused, tuple args)
    cdef int forget(self) except -1
