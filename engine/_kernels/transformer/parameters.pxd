"""Define the constants and the parameter structs that these kernels share with engine/_ops/nn."""

cdef enum:
    QUERY_BLOCK = 64  # queries of an item; whole vectors on every target
    ROW_BLOCK = 18  # the most queries of an item that has keys in its lanes; whole bands of the GEMM kernel
    KEY_TILE = 96  # keys whose scores are held at a time; whole bands of the GEMM kernel

cdef struct Attention:
    Py_ssize_t is_causal
    Py_ssize_t key_group, value_group  # heads of the query that share a head of the key, and of the value
    double scale, dropout
    double boost  # the factor of the weights that dropout keeps

cdef struct RowNorm:
    Py_ssize_t is_centred  # whether the mean is subtracted
    double eps
