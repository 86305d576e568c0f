cimport numpy as cnp


cdef class MetaArray:
    # An ndarray whose data pointer leads nowhere. It must never reach Python code.
    cdef cnp.ndarray layout


cdef MetaArray wrap(cnp.ndarray layout)
cdef MetaArray new_meta(cnp.dtype descr, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides)
