cimport numpy as cnp


cdef enum:  # in items. asv_bench/benchmarks/order.py times them.
    GRAIN = 4096  # the least that a thread sorts or selects from
    PASS_GRAIN = 32768  # the least that a thread copies or scans, and the block of a pass that is split by blocks
    SEARCH_GRAIN = 1024  # the least needles that a thread looks for
    CAST_PER_NEEDLE = 64  # a haystack of another dtype is cast whole if it has no more items than this for each needle
    COUNT_GRAIN_BLOCKS = 8  # the least blocks of a mask that a thread counts
    VALUES_PER_BIN = 8  # the least in a block of values to be binned, so that adding up the blocks costs little
    MAX_BINNED_BLOCKS = 64
    TILE_ITEMS = 4096  # rows that are not dense move this many at a time,
    LINE_TILE_ITEMS = 1 << 17  # or up to this many, if it takes more to use whole cache lines
    LONG_ROW = 65536  # from here on, rows that are too few for the threads are each shared among them

cdef enum:  # in bytes
    GATHER_GRAIN_BYTES = 1 << 19  # the least that a thread gathers, with 32 bytes more for each lookup
    JOIN_TILE_BYTES = 32768  # of the output, which the pieces fill together while it is in the cache
    LARGEST_JOINED = 1 << 22  # in a tile of one piece. The iterator shares a larger one among the threads.

cpdef cnp.ndarray as_rows(cnp.ndarray array, int axis)
cpdef int for_rows(
    str op, size_t address, cnp.ndarray out, cnp.ndarray rows, cnp.dtype made, Py_ssize_t work_arrays, tuple options,
    tuple more=*, Py_ssize_t work_length=*,
) except -1
cpdef sort_rows(cnp.ndarray out, cnp.ndarray rows)
cpdef top_rows(cnp.ndarray out, cnp.ndarray rows, int style)
cpdef tuple spans(str op, cnp.ndarray row, cnp.ndarray keys=*, int style=*)
cpdef int fill_searched(
    str op, cnp.ndarray out, cnp.ndarray stack, cnp.ndarray needles, cnp.ndarray sorter, bint right, bint flipped
) except -1
cpdef fill_counts(
    str op, cnp.ndarray out, cnp.ndarray x, cnp.ndarray weights, int binning, cnp.ndarray edges, double low, double high
)
cpdef bint in_range(str op, cnp.ndarray indices, Py_ssize_t low, Py_ssize_t high) except -1
cpdef fill_taken(str op, cnp.ndarray out, cnp.ndarray a, cnp.ndarray indices, int axis, int mode)
cpdef fill_along(str op, cnp.ndarray out, cnp.ndarray a, cnp.ndarray indices, int axis)
cpdef cnp.ndarray count_selected(str op, cnp.ndarray mask)
cpdef fill_selected(str op, cnp.ndarray mask, cnp.ndarray totals, tuple shape, tuple arrays)
cpdef fill_triangle(str op, cnp.ndarray out, cnp.ndarray m, Py_ssize_t k, bint upper)
cdef cnp.ndarray fill_joined(
    str op, list pieces, int ndim, const Py_ssize_t* shape, Py_ssize_t rows, const Py_ssize_t* columns
)
