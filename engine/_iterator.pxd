from cpython.object cimport PyObject

from engine._loops.operands cimport Iter, Operand
from engine._loops.resolution cimport LoopTable, Resolution


# A call's keywords. The references are borrowed, and null where the default holds.
cdef struct Options:
    PyObject* where
    PyObject* dtype
    PyObject* signature
    PyObject* casting
    PyObject* order


cdef class TensorIteratorBase:
    cdef Iter it
    cdef LoopTable table
    cdef Resolution resolution
    cdef TensorIteratorBase whole  # of a part from with_32bit_indexing: the owner of its operands
    cdef bint is_part


cdef Resolution build(Iter* it, LoopTable table, PyObject** inputs, PyObject** outs, const Options* options)
cdef Resolution take_operands(Iter* it, LoopTable table, PyObject** inputs, PyObject** outs, const Options* options)
cdef int hold(Iter* it, Operand* operand, object array) except -1
cdef void release(Iter* it) noexcept
cdef object output_at(const Iter* it, int index)
