from cpython.object cimport PyObject
from libc.stdint cimport uint64_t

from engine._core.plan cimport Plan
from engine._dispatch.parser cimport Parser


cdef enum:
    INLINE_WORDS = 128
    # What a call's arguments hold that no key describes.
    HAS_SYMBOLS = 1  # an outer op is being recorded
    HAS_OTHERS = 2  # meta arrays, foreign arrays, or objects that cannot be compared
    HAS_LONG_LIST = 4  # of small arrays, whose plan would cost far more to record than to do without

cdef struct Key:
    uint64_t* words
    Py_ssize_t size, capacity
    uint64_t hash
    int finds
    uint64_t inline_words[INLINE_WORDS]


cdef list make_key(Key* key, object op, Parser parser, PyObject** values, list frame, Plan plan)
cdef void free_key(Key* key) noexcept
cdef bint was_seen(const Key* key) noexcept
cdef object find(const Key* key)
cdef int store(const Key* key, object action, Py_ssize_t nbytes, object keeps) except -1
