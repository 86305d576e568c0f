from engine._kernels.abi cimport Loop
from engine._loops.operands cimport Iter


cdef enum:
    NO_MEMORY = -1  # the status of a walk that got no buffers; a loop's own statuses are positive

cdef int for_each(const Iter* it, Loop loop, void* context, Py_ssize_t grain) noexcept nogil
