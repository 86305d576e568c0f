"""What the formulas of reductions and scans are written with, beside the usual primitives. See reduce.h."""
from engine._kernels.reducer cimport Finish, Reducer
from engine._kernels.vec cimport Vec


cdef extern from "engine/_kernels/vec/reduce.h" namespace "vec" nogil:
    cdef cppclass Strip:
        Py_ssize_t count  # at least 1
        Py_ssize_t lanes  # if not 0, only so many are read
    Vec[T] item[T](Vec[T] like, Strip, Py_ssize_t index)
    Vec[double] four_items(Strip, Py_ssize_t index)
    Vec[T] unless_nan[T](Vec[T] x, Vec[T] number, Vec[T] other)  # selects by whether x is NaN
    Vec[T] least[T](Vec[T] like)  # -inf for floats
    Vec[T] greatest[T](Vec[T] like)

cdef extern from * nogil:
    Reducer ENGINE_REDUCER(...)
    Finish ENGINE_FINISH(...)
    Reducer ENGINE_SEARCH(...)
    Reducer ENGINE_SCAN(...)
