"""The addresses of NumPy's own sorts, for kernels to call without the GIL."""

cimport numpy as cnp

cnp.import_array()


cdef extern from *:
    """
    #define engine_sort_of(descr, kind) ((size_t)PyDataType_GetArrFuncs(descr)->sort[kind])
    """
    size_t engine_sort_of(cnp.dtype descr, int kind)


def address(cnp.dtype descr not None, bint stable=False):
    found = engine_sort_of(descr, cnp.NPY_MERGESORT if stable else cnp.NPY_QUICKSORT)
    if not found:
        raise RuntimeError(f"sort: this NumPy does not publish a sort for {descr}")
    return found
