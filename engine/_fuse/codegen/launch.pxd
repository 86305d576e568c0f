from cpython.object cimport PyObject

from engine._loops.for_each cimport Block
from engine._loops.operands cimport MAX_OPERANDS


cdef enum:
    MAX_VARIANTS = 12  # of one run; further layouts are interpreted

cdef struct Variant:
    unsigned long long key
    void (*function)(void* frame) noexcept nogil  # null if no code could be made
    Py_ssize_t frame_bytes
    unsigned uniform  # the outputs that depend on scalars alone, as bits

# Entries are only ever added, under the GIL, so readers take no lock.
cdef struct Variants:
    PyObject* launcher
    int lanes, outputs, operands, count
    Variant entries[MAX_VARIANTS]


cdef class Launcher:
    cdef Variants variants
    cdef object generate
    cdef list pages


cdef const Variant* launch(Variants* variants, const Block* block, unsigned streamed) noexcept nogil
