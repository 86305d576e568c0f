from cpython.object cimport PyObject

from engine._dispatch.parser cimport Parser

# It gets the values of an op's first `count` parameters, with null for those that are not given.
ctypedef Py_ssize_t (*Estimate)(PyObject** values, Py_ssize_t count) noexcept


cdef class Size:
    cdef Estimate estimate
    cdef Parser parser

    cdef Py_ssize_t of_call(self, PyObject** args, Py_ssize_t given, PyObject* names) noexcept


cdef Size new_size(Estimate estimate, Parser parser)
