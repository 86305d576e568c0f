cdef enum:
    CHUNK = 512  # elements in a work item of `draw`
    DRAW_SCRATCH = 32 * CHUNK  # bytes
    THREAD_DRAWS = 8192  # that are worth a thread; see asv_bench/benchmarks/sampling.py

cdef enum Distribution:
    NORMAL, UNIFORM, BERNOULLI, EXPONENTIAL, LOGNORMAL
    UNIT_FLOAT32  # multiples of 2^-24 in [0, 1), which float32 holds exactly
    INTEGERS  # from the first parameter up to the second, less one; modulo 2^64

cdef struct Draw:
    Py_ssize_t distribution
    Py_ssize_t size  # of the result

cdef struct WeightCheck:
    Py_ssize_t min_positive  # weights in each row
