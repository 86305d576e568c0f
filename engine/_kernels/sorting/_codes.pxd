"""The numbers that the kernels and their compiled callers agree on. `drivers.constants` has some for Python."""
from libc.stdint cimport int64_t


cdef enum:  # how keys are made
    ASCENDING = 0  # -0.0 and 0.0 have one key
    DESCENDING = 1
    REVERSIBLE = 2  # ascending, with -0.0 before 0.0, so that a key gives its value back

cdef enum:  # in the order of METHODS in quantiles.py. The first five give a value of the data.
    INVERTED_CDF, CLOSEST_OBSERVATION, LOWER, HIGHER, NEAREST, AVERAGED_INVERTED_CDF, MIDPOINT, MEDIAN, LINEAR,
    INTERPOLATED_INVERTED_CDF, HAZEN, WEIBULL, MEDIAN_UNBIASED, NORMAL_UNBIASED

cdef enum:  # how a value finds its bin; counting.py has the same order
    ITSELF, SCALED, EVEN_EDGES, ANY_EDGES

cdef enum:  # what a gather does with an index outside the axis; the order of MODES in indexing.py
    RAISE, WRAP, CLIP

cdef enum:  # an argsort needs no sort below any of these; see RowLengths and Patterns in asv_bench/benchmarks/order.py
    COUNTED = 65536  # the width of the keys' range, which must also be less than their number
    FEW_VALUES = 32  # distinct keys
    MERGED_FALLS = 4  # falls from one key to the next

cdef struct Span:
    int64_t low, high, first, last
    Py_ssize_t falls, rises  # from one key to the next
