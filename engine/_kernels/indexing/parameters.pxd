"""Declare what the indexing kernels share with their callers."""

cdef enum:  # what a gather does with an index outside the axis
    RAISE, WRAP, CLIP

cdef enum:
    MASK_BLOCK = 32768  # elements of a mask in a work item
    COUNT_GRAIN = 8  # the fewest of those blocks that a thread counts

cdef struct Bounds:
    Py_ssize_t low, high  # inclusive, and `low` is 0 or less

cdef struct Step:  # an axis of a gather's output
    Py_ssize_t length, source, indices  # with its strides in the source and in the indices

cdef struct Gather:
    Py_ssize_t width, mode  # a work item is `width` bytes of the output
    Py_ssize_t n, stride, ndim  # the indexed axis, and the number of steps
    Step steps[64]  # from the innermost on

cdef struct Selection:
    size_t totals  # the address of an int64 for each block of the mask, and one more
    Py_ssize_t size, ndim
    Py_ssize_t shape[64]  # the shape that indices refer to; with no dimensions, values are selected
