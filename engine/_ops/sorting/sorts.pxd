"""Note [NumPy's sorts]
The kernels call the quicksort in a dtype's `PyArray_ArrFuncs` without the GIL and without an array. For the six dtypes
here it is the vectorised one. It takes dense, aligned, native items, puts NaN last, touches no Python object, allocates
nothing and returns 0; it may change the sign of a zero, which `put_zeros` mends. NumPy 2.1 to 2.5 fill the slot, but
NumPy's own sorting is moving to array methods and the header allows an empty one, so the C library's sort stands by.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport qsort

from engine._core.dtypes cimport dtype_code
from engine._kernels.abi cimport FLOAT32, FLOAT64, INT32, INT64, UINT32


cdef extern from *:
    """
    #define engine_quicksort_of(descr) ((size_t)PyDataType_GetArrFuncs(descr)->sort[NPY_QUICKSORT])
    """
    size_t engine_quicksort_of(cnp.dtype descr)

ctypedef int (*Comparison)(const void*, const void*) noexcept nogil

ctypedef fused sortable:
    int32_t
    uint32_t
    int64_t
    uint64_t
    float
    double


cdef inline int compare(const sortable* first, const sortable* second) noexcept nogil:
    cdef sortable a = first[0], b = second[0]
    if sortable is float or sortable is double:
        return (a > b) - (a < b) + (a != a) - (b != b)
    else:
        return (a > b) - (a < b)


cdef inline int sort_without_numpy(sortable* items, Py_ssize_t n, void* unused) noexcept nogil:
    qsort(items, n, sizeof(sortable), <Comparison>compare[sortable])
    return 0


cdef inline size_t sort_for(cnp.dtype descr) except 0:
    """The address of a `Sort` for a real dtype of 4 or 8 bytes."""
    cdef int code = dtype_code(descr)
    if engine_quicksort_of(descr):
        return engine_quicksort_of(descr)
    if code == FLOAT64:
        return <size_t>sort_without_numpy[double]
    if code == FLOAT32:
        return <size_t>sort_without_numpy[float]
    if code == INT64:
        return <size_t>sort_without_numpy[int64_t]
    if code == INT32:
        return <size_t>sort_without_numpy[int32_t]
    return <size_t>sort_without_numpy[uint32_t] if code == UINT32 else <size_t>sort_without_numpy[uint64_t]
