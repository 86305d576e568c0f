"""Declare what the sorting kernels share with their callers."""

cdef enum:  # styles of keys
    ASCENDING, DESCENDING  # -0.0 and 0.0 have one key
    REVERSIBLE  # ascending, with -0.0 before 0.0, so that a key gives its value back

cdef enum:  # methods of quantiles. The first five give a value of the data.
    INVERTED_CDF, CLOSEST_OBSERVATION, LOWER, HIGHER, NEAREST, AVERAGED_INVERTED_CDF, MIDPOINT, MEDIAN, LINEAR,
    INTERPOLATED_INVERTED_CDF, HAZEN, WEIBULL, MEDIAN_UNBIASED, NORMAL_UNBIASED

cdef enum:  # an argsort needs no sort below any of these; see RowLengths and Patterns in asv_bench/benchmarks/order.py
    COUNTED = 65536  # the width of the keys' range, which must also be less than their number
    FEW_VALUES = 32  # distinct keys
    MERGED_FALLS = 4  # falls from one key to the next

cdef enum:
    FAILED = 1  # a status: what failed depends on the kernel
    BLOCK = 32768  # elements in a work item of `spans` and `split_blocks`
    SLACK = 32  # elements after each work array, for the stores that write whole vectors
    SORTED_WHOLE = 128  # the most keys that a selection takes on without narrowing them down
    LOWER_MEDIAN = -1  # as a rank: the first NaN if there is one, and else the lower median
    LOWER_NANMEDIAN = -2  # as a rank: the lower median of the values that are not NaN

cdef struct Span:
    Py_ssize_t low, high, first, last  # keys
    Py_ssize_t falls, rises  # from one key to the next

cdef struct Options:  # of the kernels that sort or select; each reads only some
    size_t arrange  # the function of that name in `_quicksort.pxd`
    Py_ssize_t patience  # the bad splits after which the quicksort stops trusting its samples
    size_t function  # the RowFunction
    Py_ssize_t tile, made_dtype  # the rows that move together, and the dtype in which the function makes results
    Py_ssize_t made_offset, work_offset  # in bytes of scratch space
    Py_ssize_t style, rank, room  # for argsorts and selections; the room is for the candidates of topk
    Py_ssize_t method, skip_nan, is_float32_q, sample  # for quantiles; only a long row is sampled
    Py_ssize_t shift  # the bits of a key after its radix digit
    Span span  # of the keys of a long row

cdef struct Search:
    Py_ssize_t right, dtype  # whether ties go right, and the dtype of 4 or 8 bytes to compare in
    Py_ssize_t is_direct  # whether the haystacks are aligned and native, of that dtype, and without sorters
