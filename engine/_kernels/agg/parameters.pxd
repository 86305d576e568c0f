"""Declare what the kernels of windows and groups share with their callers."""

cdef enum:  # the statistics; the first is for groups alone, and the last three for windows
    COUNT, SUM, MEAN, VAR, STD, MIN, MAX, MEDIAN, EXP_MEAN, FILL

cdef enum:
    MAX_FIELDS = 8  # numbers in the state of a statistic, or in the two that a piece of a long window carries

# The arrays have the shape (..., lines, steps). A work item is one segment of up to `width` lines or, with `along`,
# up to `width` segments of one line. Either way, each is a lane.
cdef struct Sweep:
    Py_ssize_t statistic
    Py_ssize_t width, along
    Py_ssize_t segment, segments  # the steps in a segment, and the segments in a line
    Py_ssize_t rows  # the steps in a tile
    Py_ssize_t window  # for groups, the number of labels
    double least  # the count or the weight that a result needs, or the limit of a fill
    double ddof, alpha
