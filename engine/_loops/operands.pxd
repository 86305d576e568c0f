"""Define the iterator as a plain struct, which nogil code can read and copy."""
from cpython.object cimport PyObject

from engine._kernels.abi cimport Transfer


cdef enum:
    MAX_DIMS = 64
    MAX_OPERANDS = 32

cdef struct Operand:
    char* data
    PyObject* array  # owned; null for a Python scalar, and for an output until it is allocated
    int itemsize
    bint swapped
    # The DTypes in memory, after promotion, and in the loop. The last two differ for reduced floats.
    int stored, nominal, compute
    double scalar[2]  # where `data` points for a Python scalar

cdef struct Iter:
    int outputs, count  # operands are ordered outputs, inputs, and after those `count`, the mask if there is one
    bint masked
    bint meta  # some operand has no data
    bint serial  # outputs overlap themselves or each other, so the order of writing matters
    int ndim
    Py_ssize_t size
    const Transfer* transfer
    Operand operands[MAX_OPERANDS]
    # Dimension 0 is the innermost. Strides are in bytes, and 0 where an operand is broadcast.
    Py_ssize_t shape[MAX_DIMS]
    Py_ssize_t strides[MAX_DIMS][MAX_OPERANDS]


cdef inline Py_ssize_t magnitude(Py_ssize_t stride) noexcept nogil:
    return -stride if stride < 0 else stride
