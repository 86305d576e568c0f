cdef int launch_now(
    str name, size_t kernel, Py_ssize_t items, Py_ssize_t grain, tuple arrays, const void* parameters,
    Py_ssize_t scratch=*,
) except -1
