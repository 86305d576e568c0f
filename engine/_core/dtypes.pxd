cimport numpy as cnp


cdef enum:
    NO_KERNEL = -1
    # Python scalars, numbered after the DTypes.
    WEAK_INT = 20
    WEAK_FLOAT = 21
    WEAK_COMPLEX = 22

cdef int dtype_code(cnp.dtype descr) except -2
cdef int code_named(str name) except -1
