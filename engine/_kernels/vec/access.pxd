"""For kernels that walk memory themselves. No address needs to be aligned; a first argument gives the type."""
from engine._kernels.vec cimport Mask, Vec


cdef extern from "engine/_kernels/vec/access.h" namespace "vec" nogil:
    Vec[T] load_like[T](Vec[T], const void* source)
    Vec[T] spread_like[T](Vec[T], const void* item)  # the one item in every lane
    void store_to[T](Vec[T], void* target)
    void stream_to[T](Vec[T], char* target)  # bypasses the cache; the target is a multiple of 16
    void end_streaming()
    # These two touch only the first n items, and take any n from 0 up. The other lanes keep the filler's values.
    Vec[T] load_first[T](Vec[T] filler, const void* source, Py_ssize_t n)
    void store_first[T](Vec[T], void* target, Py_ssize_t n)
    Mask first_lanes[T](Vec[T], Py_ssize_t n)
    Vec[T] lane_numbers[T](Vec[T])

    # The result stands in every lane. The last two say nothing useful if a lane is NaN.
    Vec[T] sum_of_lanes[T](Vec[T])
    Vec[T] least_of_lanes[T](Vec[T])
    Vec[T] greatest_of_lanes[T](Vec[T])
