"""Compute dot products of several pairs of contiguous rows at once. A first argument gives the type of the lanes."""
from engine._kernels.vec cimport Vec


cdef extern from "engine/_kernels/vec/dots.h" namespace "vec" nogil:
    cdef struct RowPairs:
        const char* x
        const char* y
        Py_ssize_t x_step, y_step  # in bytes, from one pair to the next
        Py_ssize_t length  # of a row, in real or complex items

    # The result's first items are those of `count` pairs, from 1 up to half a vector's. The others repeat these.
    Vec[T] real_dots[T](Vec[T], RowPairs, Py_ssize_t count)
    Vec[T] complex_dots[T](Vec[T], RowPairs, Py_ssize_t count, bint conjugate_x)
    Vec[T] strided_dot[T](Vec[T], RowPairs)  # of one real pair, whose steps lead from item to item; in every lane
    Vec[T] swap_parts[T](Vec[T])  # of each complex item
    Vec[T] strided_complex_dot[T](Vec[T] like, RowPairs items, bint conjugate)  # the same, into the first two lanes
