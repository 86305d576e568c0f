from cpython.object cimport PyObject

from engine._dispatch.parser cimport Parser


# An op with a `size` has NumPy's bits, so NumPy takes a key's calls until they have cost about as much as recording its
# plan. A call counts as its elements plus a fixed part; asv_bench/benchmarks/copies.py measures both.
cdef enum:
    CALL_WORK = 1 << 13
    PLAN_WORK = 1 << 19

# It gets the values of an op's first `count` parameters, with null for those that are not given.
ctypedef Py_ssize_t (*Estimate)(PyObject** values, Py_ssize_t count) noexcept


cdef class Size:
    cdef Estimate estimate
    cdef Parser parser

    cdef Py_ssize_t of_call(self, PyObject** args, Py_ssize_t given, PyObject* names) noexcept


cdef Size new_size(Estimate estimate, Parser parser)
