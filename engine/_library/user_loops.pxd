from engine._kernels.abi cimport Loop
from engine._loops.operands cimport MAX_OPERANDS


# The context of `run_user_loop`: a user's loop, or else a user's function of scalars.
cdef struct Callee:
    Loop loop
    void* context
    void* function
    int dtype  # of the function's arguments and result
    int outputs, count
    int sizes[MAX_OPERANDS]


cdef int run_user_loop(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* callee) noexcept nogil
