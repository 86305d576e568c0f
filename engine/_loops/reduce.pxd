from engine._loops.grid cimport Grid


cdef enum:
    TOO_FEW = -3  # the status of a reduction that is done, but in which some result had too few elements
    SEGMENTS_AT_ONCE = 128  # a grid for segments has room for so many states

# Consecutive pieces of the reduced axis, each of which gives its own slice of the first output. The grid must be
# ordered. A segment that does not end after its start is that one element.
cdef struct Segments:
    const Py_ssize_t* starts
    Py_ssize_t count, output_stride


cdef int run_grid(const Grid* grid, Py_ssize_t grain, const Segments* segments=*) noexcept nogil
