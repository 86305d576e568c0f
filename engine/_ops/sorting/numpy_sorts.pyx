"""Note [NumPy's sorts]
The kernels call the quicksort in a dtype's `PyArray_ArrFuncs` without the GIL and without an array. For the six dtypes
here it is the vectorised one. It takes contiguous, aligned, native elements, puts NaN last, touches no Python object,
allocates nothing and returns 0; it may change the sign of a zero, which `put_zeros` mends. NumPy 2.1 to 2.5 fill the
slot, but NumPy's sorting is moving to array methods and the header allows an empty one, so `qsort` stands by.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport qsort

from engine._core.dtypes cimport dtype_code
from engine._kernels.abi cimport DTYPE_COUNT

cnp.import_array()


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


cdef inline int sort_without_numpy(sortable* elements, Py_ssize_t n, void* unused) noexcept nogil:
    qsort(elements, n, sizeof(sortable), <Comparison>compare[sortable])
    return 0


def addresses():
    """Return the address of a sort for each real dtype of 4 or 8 bytes, in a list that DType codes index."""
    found = [0] * DTYPE_COUNT
    for name, substitute in [
        ("i4", <size_t>sort_without_numpy[int32_t]), ("u4", <size_t>sort_without_numpy[uint32_t]),
        ("i8", <size_t>sort_without_numpy[int64_t]), ("u8", <size_t>sort_without_numpy[uint64_t]),
        ("f4", <size_t>sort_without_numpy[float]), ("f8", <size_t>sort_without_numpy[double]),
    ]:
        found[dtype_code(cnp.dtype(name))] = engine_quicksort_of(cnp.dtype(name)) or substitute
    return found
