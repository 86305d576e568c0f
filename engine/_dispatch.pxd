from engine._kernels.abi cimport Loop, Transfer
from engine._layout cimport MAX_OPERANDS


cdef class Resolution:
    cdef Loop loop, loop_at, guard
    cdef Py_ssize_t grain
    # Outputs first, as in the iterator.
    cdef int nominal[MAX_OPERANDS]
    cdef int compute[MAX_OPERANDS]
    cdef tuple dtypes
    cdef bint discards_imaginary
    cdef object spec


cdef class LoopTable:
    cdef readonly object spec
    cdef str name
    cdef int nin, nout
    cdef dict resolutions
    cdef long long last_key
    cdef Resolution last

    cdef Resolution resolve(self, tuple operands, tuple fixed, str casting)


cdef const Transfer* transfer() except NULL
cdef Loop find_loop(str family, str symbol) except NULL
