"""Declare what the kernels of the set ops share with their callers."""

cdef enum:
    BUCKET_WORDS = 8  # a cache line
    MAX_LOAD = 4  # keys per bucket, on average

cdef enum:  # the columns of a table's state
    KEY_COUNT, BUCKET_COUNT  # a bitmap has no buckets
    LEAST_KEY, KEY_RANGE  # of a bitmap
    STATE_WORDS

cdef struct Hashing:
    size_t seed
    Py_ssize_t expected  # distinct keys, which a new table has room for
    Py_ssize_t dtype  # of 8 bytes, in which values are compared
    Py_ssize_t part_size  # consecutive values that share a table
    Py_ssize_t equal_nan, invert

cdef struct Runs:
    Py_ssize_t equal_nan
