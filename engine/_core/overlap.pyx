"""Decide whether arrays share memory. An answer may err towards yes, which costs a copy, but never towards no."""

cimport numpy as cnp

from engine._core.allocator cimport empty_cache

import numpy as np

cnp.import_array()

# Steps that NumPy's exact solver may take; interleaved slices and record fields need a handful.
cdef object MAX_WORK = 1000
# The function without its `__array_function__` dispatcher, which is written in Python.
cdef object may_share_memory = getattr(np.may_share_memory, "__wrapped__", np.may_share_memory)


cdef inline void find_bounds(cnp.ndarray array, char** start, char** end) noexcept:
    cdef Py_ssize_t reach
    cdef int dim
    start[0] = cnp.PyArray_BYTES(array)
    end[0] = start[0] + cnp.PyArray_ITEMSIZE(array)
    for dim in range(cnp.PyArray_NDIM(array)):
        if cnp.PyArray_DIM(array, dim) == 0:
            end[0] = start[0] = NULL
            return
        reach = (cnp.PyArray_DIM(array, dim) - 1) * cnp.PyArray_STRIDE(array, dim)
        if reach < 0:
            start[0] += reach
        else:
            end[0] += reach


cdef bint bounds_overlap(cnp.ndarray a, cnp.ndarray b) noexcept:
    cdef char* bounds[4]
    find_bounds(a, &bounds[0], &bounds[1])
    find_bounds(b, &bounds[2], &bounds[3])
    return bounds[1] > bounds[2] and bounds[3] > bounds[0]


cpdef bint may_overlap(cnp.ndarray a, cnp.ndarray b) except -1:
    return bounds_overlap(a, b) and may_share_memory(a, b, MAX_WORK)


cpdef bint may_overlap_itself(cnp.ndarray array) noexcept:
    """Return False if each dimension steps over all that those with smaller strides reach, and else True."""
    cdef Py_ssize_t reach, stride, inner_stride
    cdef int dim, inner
    if cnp.PyArray_ISONESEGMENT(array):
        return False
    for dim in range(cnp.PyArray_NDIM(array)):
        stride, reach = abs(cnp.PyArray_STRIDE(array, dim)), cnp.PyArray_ITEMSIZE(array)
        for inner in range(cnp.PyArray_NDIM(array)):
            inner_stride = abs(cnp.PyArray_STRIDE(array, inner))
            if inner != dim and inner_stride <= stride:
                reach += (cnp.PyArray_DIM(array, inner) - 1) * inner_stride
        if cnp.PyArray_DIM(array, dim) > 1 and stride < reach:
            return True
    return False


cdef bint is_same_view(cnp.ndarray a, cnp.ndarray b) noexcept:
    """Return whether each element of `a` starts where the same element of `b` does."""
    cdef int dim
    if cnp.PyArray_BYTES(a) != cnp.PyArray_BYTES(b) or cnp.PyArray_NDIM(a) != cnp.PyArray_NDIM(b):
        return False
    for dim in range(cnp.PyArray_NDIM(a)):
        if cnp.PyArray_DIM(a, dim) != cnp.PyArray_DIM(b, dim):
            return False
        if cnp.PyArray_DIM(a, dim) > 1 and cnp.PyArray_STRIDE(a, dim) != cnp.PyArray_STRIDE(b, dim):
            return False
    return True


cpdef cnp.ndarray compact_copy(cnp.ndarray array):
    """Return a copy in which broadcast dimensions stay broadcast."""
    view = <object>array
    if 0 in view.strides:
        return np.broadcast_to(
            plain_copy(view[tuple([slice(None if stride else 1) for stride in view.strides])]), view.shape
        )
    return plain_copy(array)


cdef cnp.ndarray plain_copy(cnp.ndarray array):
    try:
        return cnp.PyArray_NewCopy(array, cnp.NPY_KEEPORDER)
    except MemoryError:
        empty_cache()
        return cnp.PyArray_NewCopy(array, cnp.NPY_KEEPORDER)
