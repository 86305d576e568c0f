cimport numpy as cnp

from engine._kernels.reducer cimport Reducer
from engine._loops.resolution cimport Resolution


cdef class ReductionPlan:
    cdef Reducer reducer
    cdef int element_code
    cdef Py_ssize_t grain
    cdef double initial[2]
    cdef Resolution resolution  # of a fold
    cdef readonly tuple results
    cdef readonly bint scans
    cdef readonly bint is_guarded  # a run may refuse values after it has written some results
    cdef public bint skips_nan
