from engine._kernels.abi cimport Loop
from engine._loops.operands cimport MAX_OPERANDS


# The context of `run_guest`: someone else's loop, or else their function of scalars.
cdef struct Guest:
    Loop loop
    void* context
    void* function
    int dtype  # of the function's arguments and result
    int outputs, count
    int sizes[MAX_OPERANDS]


cdef int run_guest(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* guest) noexcept nogil
