cimport numpy as cnp

from engine._kernels.reducer cimport Reducer
from engine._loops.resolution cimport Resolution


cdef class ReductionPlan:
    cdef Reducer reducer
    cdef int item_code
    cdef double parameter
    cdef Py_ssize_t grain
    cdef double initial[2]
    cdef Resolution resolution  # of a fold
    cdef readonly cnp.dtype item
    cdef readonly tuple results
