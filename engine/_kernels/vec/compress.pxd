"""Packing what a mask selects. The stores return how many items they kept, and may write all that they were given."""
from libc.stdint cimport int64_t, uint64_t

from engine._kernels.vec cimport Mask, Vec


cdef extern from "engine/_kernels/vec/compress.h" namespace "vec" nogil:
    Py_ssize_t store_selected[T](Vec[T], Mask, void* target)  # for lanes of 4 or 8 bytes
    int store_nonzero_positions(uint64_t eight_bytes, int first, int* target)  # the positions count from `first`
    int64_t read_int64 "vec::read<int64_t>"(const void* unaligned)

cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void*)
    bint unlikely(bint)  # Cython defines it
