"""Declare what the kernels of convolution and polynomials share with their callers."""

cdef enum:
    BLOCK_VECTORS = 4  # of results in a work item; their chains of operations hide each other's latency

cdef struct Window:
    Py_ssize_t overhang  # how many taps of the first result lie before the signal
