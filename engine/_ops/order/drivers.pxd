cimport numpy as cnp


cdef enum:  # in items. asv_bench/benchmarks/order.py times them.
    GRAIN = 4096  # the least that a thread sorts or selects from
    PASS_GRAIN = 32768  # the least that a thread copies or scans, and the block of a pass that is split by blocks
    SEARCH_GRAIN = 1024  # the least needles that a thread looks for
    COUNT_GRAIN_BLOCKS = 8  # the least blocks of a mask that a thread counts
    GATHER_GRAIN_BYTES = 1 << 19  # the least that a thread gathers, with 32 bytes more for each lookup
    TILE_ITEMS = 4096  # rows that are not dense move this many at a time,
    LINE_TILE_ITEMS = 1 << 17  # or up to this many, if it takes more to use whole cache lines
    LONG_ROW = 65536  # from here on, rows that are too few for the threads are each shared among them
    RADIX_ROW = 256  # from here on, NumPy's radix sort beats sorting integers of 1 or 2 bytes as int32

cdef cnp.ndarray dense(cnp.dtype descr, int ndim, const Py_ssize_t* shape)
cdef cnp.ndarray viewed(cnp.ndarray array, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides)
cpdef cnp.ndarray as_rows(cnp.ndarray array, int axis)
cpdef int for_rows(
    str op, address, cnp.ndarray out, cnp.ndarray rows, cnp.dtype made, Py_ssize_t work_arrays, tuple options,
    tuple more=*, Py_ssize_t work_length=*,
) except -1
cpdef sort_rows(cnp.ndarray out, cnp.ndarray rows)
cpdef tuple spans(str op, cnp.ndarray row, cnp.ndarray keys=*, int style=*)
cpdef bint in_range(str op, cnp.ndarray indices, Py_ssize_t low, Py_ssize_t high) except -1
cpdef fill_taken(str op, cnp.ndarray out, cnp.ndarray a, cnp.ndarray indices, int axis, int mode)
cpdef fill_along(str op, cnp.ndarray out, cnp.ndarray a, cnp.ndarray indices, int axis)
cpdef cnp.ndarray count_selected(str op, cnp.ndarray mask)
cpdef fill_selected(str op, cnp.ndarray mask, cnp.ndarray totals, tuple shape, tuple arrays)
