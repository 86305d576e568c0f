from cpython.object cimport PyObject

from engine._loops.for_each cimport Block
from engine._loops.operands cimport MAX_OPERANDS


cdef enum:
    MAX_VARIANTS = 12  # of one run; further layouts are interpreted

# See `Layout`.
cdef struct Key:
    unsigned scalars, powers_of_two, streamed
    bint has_columns, is_in_place

cdef struct Variant:
    Key key
    void (*function)(void* frame) noexcept nogil  # null if no code could be made
    Py_ssize_t frame_bytes
    unsigned uniform  # the outputs that depend on scalars alone, as bits

# Entries are only ever added, in a critical section on the launcher, so readers take no lock.
cdef struct Variants:
    PyObject* launcher
    int lanes, outputs, operands, count
    unsigned divisors[2]  # the operands that divide, as bits: of float32, and of float64
    Variant entries[MAX_VARIANTS]


cdef class Launcher:
    cdef Variants variants
    cdef object generate
    cdef list pages


cdef const Variant* launch(Variants* variants, const Block* block, unsigned streamed) noexcept nogil
