"""Turn values into keys: int64 numbers in the same order, so that each algorithm is compiled once.

A signed integer is its own key. Every NaN has the greatest key.
"""
from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t, uint64_t
from libc.string cimport memcpy

from engine._kernels.abi cimport FLOAT16, FLOAT64, INT64, ITEMSIZES, UINT64
from engine._kernels.sorting.parameters cimport ASCENDING, DESCENDING, REVERSIBLE
from engine._kernels.task cimport Task, View, load_run, swap_items
from engine._kernels.vec.compress cimport read_int64

cdef enum:
    CHUNK = 1024  # elements that pass through the first-level cache together


cdef inline int wide_dtype(int dtype) noexcept nogil:
    """Return the dtype of 8 bytes that holds every value of a real dtype."""
    return FLOAT64 if dtype >= FLOAT16 else UINT64 if dtype == UINT64 else INT64


cdef inline bint is_plain_int64(const View* view) noexcept nogil:
    """Return whether a 1-D array is contiguous, aligned and native int64."""
    return view.dtype == INT64 and view.strides[0] == 8 and not view.swapped and not <size_t>view.data & 7


cdef inline Py_ssize_t encode(const char* wide, int dtype, int64_t* keys, Py_ssize_t n, int style) noexcept nogil:
    """Make keys for values of a wide dtype, perhaps in place, and return the number of NaNs."""
    cdef int64_t flip = -1 if style == DESCENDING else 0, merge = style != REVERSIBLE, bits, size, sign, is_nan
    cdef Py_ssize_t i, nans = 0
    if dtype != FLOAT64:
        flip ^= INT64_MIN if dtype == UINT64 else 0
        if flip or wide != <const char*>keys:
            for i in range(n):
                keys[i] = read_int64(wide + 8 * i) ^ flip
        return 0
    for i in range(n):
        bits = read_int64(wide + 8 * i)
        size, sign = bits & INT64_MAX, -<int64_t>(bits < 0)
        is_nan = -<int64_t>(size > 0x7ff0000000000000LL)
        nans -= is_nan
        keys[i] = (INT64_MAX if is_nan else (size ^ sign) + (sign & merge)) ^ flip
    return nans


cdef inline Py_ssize_t make_keys(
    const Task* task, const char* values, int dtype, int64_t* keys, Py_ssize_t n, int style
) noexcept nogil:
    cdef int wide = wide_dtype(dtype)
    cdef Py_ssize_t done = 0, count, nans = 0
    if dtype == wide:
        return encode(values, wide, keys, n, style)
    while done < n:
        count = min(n - done, <Py_ssize_t>CHUNK)
        task.transfer.cast[dtype][wide](<char*>(keys + done), values + done * ITEMSIZES[dtype], count)
        nans += encode(<char*>(keys + done), wide, keys + done, count, style)
        done += count
    return nans


cdef inline Py_ssize_t load_keys(
    const Task* task, const View* view, Py_ssize_t first, int64_t* keys, Py_ssize_t n, int style
) noexcept nogil:
    """Make keys for part of a 1-D array of any layout, and return the number of NaNs."""
    cdef const char* data = view.data + first * view.strides[0]
    if view.strides[0] == view.itemsize and not view.swapped:
        return make_keys(task, data, view.dtype, keys, n, style)
    load_run(task, view, data, view.strides[0], <char*>keys, wide_dtype(view.dtype), n)
    return encode(<char*>keys, wide_dtype(view.dtype), keys, n, style)


cdef inline void gather_keys(
    const Task* task, const View* view, const char* row, const int64_t* positions, int64_t* keys, Py_ssize_t n
) noexcept nogil:
    """Make ascending keys for some positions of a row along an array's last axis, perhaps in the positions' place."""
    cdef char values[8 * CHUNK]
    cdef Py_ssize_t stride = view.strides[view.ndim - 1], count, i
    while n > 0:
        count = min(n, <Py_ssize_t>CHUNK)
        if view.itemsize == 8:
            for i in range(count):
                memcpy(&values[8 * i], row + positions[i] * stride, 8)
        elif view.itemsize == 4:
            for i in range(count):
                memcpy(&values[4 * i], row + positions[i] * stride, 4)
        elif view.itemsize == 2:
            for i in range(count):
                memcpy(&values[2 * i], row + positions[i] * stride, 2)
        else:
            for i in range(count):
                values[i] = row[positions[i] * stride]
        swap_items(task, view, values, count)
        make_keys(task, values, view.dtype, keys, count, ASCENDING)
        positions, keys, n = positions + count, keys + count, n - count


cdef inline int64_t bits_of(int64_t key, int wide) noexcept nogil:
    """Return the value of a REVERSIBLE key, as the bits of its wide dtype."""
    if wide == FLOAT64:
        return key ^ INT64_MAX if key < 0 else key
    return key ^ INT64_MIN if wide == UINT64 else key


cdef inline double value_of(int64_t key, int wide) noexcept nogil:
    cdef int64_t bits = bits_of(key, wide)
    cdef double value
    if wide != FLOAT64:
        return <double><uint64_t>bits if wide == UINT64 else <double>bits
    memcpy(&value, &bits, 8)
    return value
