"""For kernels whose lanes are separate problems, such as the matrices of a batch."""
from libc.stdint cimport uint64_t

from engine._kernels.vec cimport Vec


cdef extern from "engine/_kernels/vec/across.h" namespace "vec" nogil:
    const int REGISTER_BYTES
    # Lane l of vectors[i] is the item at starts[l] + offsets[i], for i below n.
    void gather_across[T](Vec[T]* vectors, char** starts, const Py_ssize_t* offsets, Py_ssize_t n)
    void scatter_across[T](Vec[T]* vectors, char** starts, const Py_ssize_t* offsets, Py_ssize_t n)
    Vec[T] multiply_add[T](Vec[T] a, Vec[T] b, Vec[T] c)  # `fma` that takes integers too
    Vec[uint64_t] multiply_halves(Vec[uint64_t], Vec[uint64_t])  # the 64-bit products of the lanes' low halves
