# Works on [begin, end) and returns 0, or a status that stops the other threads and is handed to the caller.
ctypedef int (*RangeBody)(void* context, Py_ssize_t begin, Py_ssize_t end) noexcept nogil

cdef int thread_count() noexcept nogil
cdef int parallel_for(Py_ssize_t begin, Py_ssize_t end, Py_ssize_t grain, RangeBody body, void* context) noexcept nogil
cdef int insistent_parallel_for(
    Py_ssize_t begin, Py_ssize_t end, Py_ssize_t grain, RangeBody body, void* context
) noexcept nogil
