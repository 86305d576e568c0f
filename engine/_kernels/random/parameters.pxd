cdef enum:
    CHUNK = 512  # elements in a work item of `draw`

cdef enum Distribution:
    NORMAL, UNIFORM, BERNOULLI, EXPONENTIAL

cdef struct Draw:
    Py_ssize_t distribution
    Py_ssize_t size  # of the result

cdef struct WeightCheck:
    Py_ssize_t min_positive  # weights in each row
