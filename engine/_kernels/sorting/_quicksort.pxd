"""Sort, select and split contiguous native elements of a real dtype of 4 or 8 bytes, with `quicksort.h`.

NaN comes last, and -0.0 before 0.0. A target must be aligned. The code is large, so only `order.pyx` holds it.
Other modules reach it through `Options.arrange`, as `sort_values` in `_ranks.pxd` does.
"""
from libc.stdint cimport int32_t, int64_t

from engine._kernels.abi cimport FLOAT32, FLOAT64, ITEMSIZES, UINT32, UINT64


cdef extern from "engine/_kernels/sorting/quicksort.h" namespace "vec::quicksort" nogil:
    cdef cppclass Order[T]:
        T key(T bits)
    cdef struct Ranks:
        const int64_t* first
        const int64_t* stop
    Order[T] order_of[T](bint is_float, bint is_unsigned)
    void arrange_typed "vec::quicksort::arrange"[T](T*, const void*, Py_ssize_t, Order[T], Ranks, int)
    Py_ssize_t split_typed "vec::quicksort::split"[T](T*, Py_ssize_t, T, Order[T])
    double aim_within "vec::quicksort::aim"(Ranks, Py_ssize_t start, Py_ssize_t n, int sample)


cdef inline Order[int32_t] narrow_order(int dtype) noexcept nogil:
    return order_of[int32_t](dtype == FLOAT32, dtype == UINT32)


cdef inline Order[int64_t] wide_order(int dtype) noexcept nogil:
    return order_of[int64_t](dtype == FLOAT64, dtype == UINT64)


cdef inline void arrange(
    void* target, const void* source, Py_ssize_t n, int dtype, const int64_t* ranks, Py_ssize_t count, int patience
) noexcept nogil:
    """Copy elements, perhaps in place, and sort them, or partition them at `count` ascending ranks if there are any."""
    if ITEMSIZES[dtype] == 4:
        arrange_typed[int32_t](<int32_t*>target, source, n, narrow_order(dtype), Ranks(ranks, ranks + count), patience)
    else:
        arrange_typed[int64_t](<int64_t*>target, source, n, wide_order(dtype), Ranks(ranks, ranks + count), patience)


cdef inline int64_t key_at(const char* data, Py_ssize_t index, int dtype) noexcept nogil:
    """Return the key by which an element is sorted and split."""
    if ITEMSIZES[dtype] == 4:
        return narrow_order(dtype).key((<const int32_t*>data)[index])
    return wide_order(dtype).key((<const int64_t*>data)[index])


cdef inline Py_ssize_t split(char* data, Py_ssize_t n, int dtype, int64_t limit) noexcept nogil:
    """Move the elements whose keys are below `limit` to the front, and count them."""
    if ITEMSIZES[dtype] == 4:
        return split_typed[int32_t](<int32_t*>data, n, limit, narrow_order(dtype))
    return split_typed[int64_t](<int64_t*>data, n, limit, wide_order(dtype))


cdef inline double aim(const int64_t* ranks, Py_ssize_t count, Py_ssize_t n, int sample) noexcept nogil:
    """Return the quantile of a sample at which to split n elements, so that a short side holds all the ranks."""
    return aim_within(Ranks(ranks, ranks + count), 0, n, sample)
