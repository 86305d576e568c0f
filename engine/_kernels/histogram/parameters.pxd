"""Declare what the histogram kernels share with their callers."""

cdef enum:  # how a value finds its bin: it is the bin's number, it is scaled to one, or it is compared with edges
    ITSELF, SCALED, EDGES

cdef enum:
    MAX_AXES = 32  # of a histogram

cdef struct Binning:
    Py_ssize_t method, axes
    Py_ssize_t block  # a work item is a block of that many values
    size_t greatest  # for `find_greatest`: the address of a uint64 that starts at 0
