"""Sort rows, or share the sort of one long row among threads. `_ops/sorting/sorting.py` drives these kernels."""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from engine._kernels.abi cimport FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, ITEMSIZES, UINT32
from engine._kernels.sorting._keys cimport CHUNK, is_plain_int64, load_keys, make_keys
from engine._kernels.sorting._ranks cimport (
    argsort_keys, bit_length, dropped_bits, packed, sort_values, span_of, trend_of, unpack,
)
from engine._kernels.sorting._rows cimport Row, work_array
from engine._kernels.sorting.parameters cimport BLOCK, DESCENDING, FAILED, Options, Span
from engine._kernels.task cimport Task, View, load_run
from engine._kernels.vec cimport Mask, f32, f64, i32, i64, lane_count, u32, u64
from engine._kernels.vec.access cimport load_first, load_like, spread_like
from engine._kernels.vec.compress cimport store_selected

ctypedef fused sortable:
    i32
    u32
    i64
    u64
    f32
    f64

ctypedef fused float_bits:
    uint32_t
    uint64_t

ctypedef fused small_bits:
    uint8_t
    uint16_t

cdef enum:
    WORTH_A_LOOK = 512  # the shortest row that is tested for being in order; see the Patterns benchmark


cdef inline void put_zeros(const Task* task, const View* source, float_bits* ordered) noexcept nogil:
    """Give the zeros of sorted floats the signs that they had in the input, in order. No other tie can be seen."""
    cdef float_bits chunk[CHUNK]
    cdef float_bits sign = <float_bits>1 << (8 * sizeof(float_bits) - 1), zeros, negative_zeros
    cdef float_bits infinity = sign - (<float_bits>1 << (23 if sizeof(float_bits) == 4 else 52))
    cdef Py_ssize_t n = source.shape[0], stride = source.strides[0], first = 0, count = n, half, done = 0, pending, i
    cdef int dtype = FLOAT32 if sizeof(float_bits) == 4 else FLOAT64
    cdef bint any_negative = False
    while count > 1:
        half = count // 2
        first += half if <float_bits>(ordered[first + half - 1] - sign - 1) < infinity else 0  # if it is below zero
        count -= half
    if first + 1 >= n or (ordered[first] | ordered[first + 1]) & ~sign:
        return
    pending = first  # the zeros from here to `first` are positive, and need writing only if any is negative
    while done < n:
        count = min(n - done, <Py_ssize_t>CHUNK)
        load_run(task, source, source.data + done * stride, stride, <char*>chunk, dtype, count)
        zeros = negative_zeros = 0
        for i in range(count):
            zeros += chunk[i] & ~sign == 0
            negative_zeros += chunk[i] == sign
        zeros = min(<Py_ssize_t>zeros, n - first)  # another thread may have changed the input
        if negative_zeros:
            half = 0
            for i in range(count):
                chunk[half] = chunk[i]
                half += chunk[i] & ~sign == 0
            memset(ordered + pending, 0, (first - pending) * sizeof(float_bits))
            memcpy(ordered + first, chunk, zeros * sizeof(float_bits))
            pending, any_negative = first + zeros, True
        first, done = first + zeros, done + count
    if any_negative:
        memset(ordered + pending, 0, (first - pending) * sizeof(float_bits))


cdef inline void restore_zeros(const Task* task, const View* source, char* ordered, int dtype) noexcept nogil:
    if dtype == FLOAT32:
        put_zeros(task, source, <uint32_t*>ordered)
    elif dtype == FLOAT64:
        put_zeros(task, source, <uint64_t*>ordered)


cdef inline void sort_by_counting(small_bits* elements, Py_ssize_t n, bint is_signed, int64_t* counts) noexcept nogil:
    cdef Py_ssize_t values = 1 << 8 * sizeof(small_bits), i, j
    cdef small_bits value
    memset(counts, 0, 8 * values)
    for i in range(n):
        counts[elements[i]] += 1
    for i in range(values):
        value = i + is_signed * values // 2
        for j in range(counts[value]):
            elements[j] = value
        elements += counts[value]


cdef inline int sort_row(const Row* row) noexcept nogil:
    """Copy a row that is in order or reversed, count one of 1- or 2-byte elements, and sort any other."""
    cdef Py_ssize_t size = ITEMSIZES[row.dtype]
    cdef View source = View(<char*>row.data, 1, size, row.dtype, False, &row.n, &size)
    cdef int dtype = row.options.made_dtype, trend = trend_of(row.task, &source) if row.n >= WORTH_A_LOOK else 0
    if trend < 0:
        load_run(row.task, &source, row.data + (row.n - 1) * size, -size, row.made, dtype, row.n)
    elif dtype == row.dtype:
        memcpy(row.made, row.data, row.n * size)
    else:
        row.task.transfer.cast[row.dtype][dtype](row.made, row.data, row.n)
    if not trend and ITEMSIZES[dtype] == 1:
        sort_by_counting(<uint8_t*>row.made, row.n, dtype == INT8, row.work)
    elif not trend and ITEMSIZES[dtype] == 2:
        sort_by_counting(<uint16_t*>row.made, row.n, dtype == INT16, row.work)
    elif not trend:
        sort_values(row.task, row.made, dtype, row.n)
    restore_zeros(row.task, &source, row.made, dtype)
    return 0


cdef inline int argsort_row(const Row* row) noexcept nogil:
    make_keys(row.task, row.data, row.dtype, row.work, row.n, row.options.style)
    argsort_keys(row.task, row.work, <int64_t*>row.made, row.n, work_array(row, 1), span_of(row.work, row.n))
    return 0


cdef inline Py_ssize_t divide(
    sortable* unused, const char* data, Py_ssize_t n, const char* pivot, char* lower, char* upper
) noexcept nogil:
    """Copy the elements below the pivot to `lower` and count them. Copy the others to `upper` unless it is null."""
    cdef sortable x
    cdef sortable pivots = spread_like(x, pivot)
    cdef Mask less
    cdef Py_ssize_t lanes = lane_count(x), size = sizeof(x) // lanes, done = 0, below = 0
    while done < n:
        x = load_like(x, data + done * size) if done + lanes <= n else load_first(pivots, data + done * size, n - done)
        less = x < pivots
        if upper:
            store_selected(x, ~less, upper + (done - below) * size)
        below += store_selected(x, less, lower + below * size)
        done += lanes
    return below


cdef inline int split(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Split a row at a pivot. Arrays: a contiguous target, or none to count; the row; the pivot; a count per block.

    Counting fills in each block's number of elements below the pivot. Moving expects their running total, from 0.
    """
    cdef const View* source = &task.arrays[1]
    cdef char* target = task.arrays[0].data
    cdef const char* pivot = task.arrays[2].data
    cdef int64_t* counts = <int64_t*>task.arrays[3].data
    cdef int dtype = task.arrays[2].dtype, size = ITEMSIZES[dtype]
    cdef char* lower = scratch + 9 * CHUNK
    cdef char* upper = scratch + 18 * CHUNK if target else NULL
    cdef const char* data
    cdef Py_ssize_t block, done, stop, count, below, low, high, step = BLOCK
    for block in range(begin, end):
        done, stop, low = block * step, min(source.shape[0], (block + 1) * step), counts[block] if target else 0
        high = counts[task.arrays[3].shape[0] - 1] + done - low if target else 0
        while done < stop:
            count, data = min(stop - done, <Py_ssize_t>CHUNK), source.data + done * source.strides[0]
            if source.dtype != dtype or source.swapped or source.strides[0] != size:
                load_run(task, source, data, source.strides[0], scratch, dtype, count)
                data = scratch
            if dtype == FLOAT64:
                below = divide(<f64*>NULL, data, count, pivot, lower, upper)
            elif dtype == FLOAT32:
                below = divide(<f32*>NULL, data, count, pivot, lower, upper)
            elif dtype == INT64:
                below = divide(<i64*>NULL, data, count, pivot, lower, upper)
            elif dtype == INT32:
                below = divide(<i32*>NULL, data, count, pivot, lower, upper)
            elif dtype == UINT32:
                below = divide(<u32*>NULL, data, count, pivot, lower, upper)
            else:
                below = divide(<u64*>NULL, data, count, pivot, lower, upper)
            if target:
                if max(low + below, high + count - below) > source.shape[0]:  # another thread changed the input
                    return FAILED
                memcpy(target + low * size, lower, below * size)
                memcpy(target + high * size, upper, (count - below) * size)
            low, high, done = low + below, high + count - below, done + count
        if not target:
            counts[block] = low
    return 0


cdef inline int sort_pieces(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Sort pieces of a row in place. Arrays: the contiguous row, and the int64 bounds of the pieces."""
    cdef const View* row = &task.arrays[0]
    cdef const int64_t* bounds = <const int64_t*>task.arrays[1].data
    cdef Py_ssize_t i
    for i in range(begin, end):
        sort_values(task, row.data + bounds[i] * row.itemsize, row.dtype, bounds[i + 1] - bounds[i])
    return 0


cdef inline int sign_zeros(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Restore the signs of zeros. Arrays: a sorted contiguous row, and its source."""
    restore_zeros(task, &task.arrays[1], task.arrays[0].data, task.arrays[0].dtype)
    return 0


cdef inline int spans(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Describe the keys of each block. Arrays: a Span per block; a 1-D source; its keys, if they are wanted."""
    cdef const View* source = &task.arrays[1]
    cdef int64_t* keys
    cdef Py_ssize_t block, count, step = BLOCK, style = (<const Options*>task.parameters).style
    for block in range(begin, end):
        count = min(step, source.shape[0] - block * step)
        keys = <int64_t*>task.arrays[2].data + block * step if task.arrays[2].data else <int64_t*>scratch
        if is_plain_int64(source) and not task.arrays[2].data and style != DESCENDING:
            keys = <int64_t*>source.data + block * step
        else:
            load_keys(task, source, block * step, keys, count, style)
        (<Span*>task.arrays[0].data)[block] = span_of(keys, count)
    return 0


cdef inline int order_keys(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Argsort a long row on one thread. Arrays: the positions, the keys, and one as long to work in."""
    argsort_keys(
        task, <const int64_t*>task.arrays[1].data, <int64_t*>task.arrays[0].data, task.arrays[0].shape[0],
        <int64_t*>task.arrays[2].data, (<const Options*>task.parameters).span,
    )
    return 0


cdef inline int pack_words(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Pack each key with its position. Arrays: the words and the keys."""
    cdef Span span = (<const Options*>task.parameters).span
    cdef int64_t* words = <int64_t*>task.arrays[0].data
    cdef const int64_t* keys = <const int64_t*>task.arrays[1].data
    cdef int bits = bit_length(task.arrays[0].shape[0] - 1), dropped = dropped_bits(span.low, span.high, bits)
    cdef Py_ssize_t i
    for i in range(begin, end):
        words[i] = packed(keys[i], i, span.low, dropped, bits)
    return 0


cdef inline int unpack_words(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Unpack positions. Arrays: the sorted words, the keys and the positions. Ties go with the piece they start in."""
    cdef Span span = (<const Options*>task.parameters).span
    cdef const int64_t* words = <const int64_t*>task.arrays[0].data
    cdef int bits = bit_length(task.arrays[0].shape[0] - 1), dropped = dropped_bits(span.low, span.high, bits)
    while dropped and 0 < begin < end and words[begin] >> bits == words[begin - 1] >> bits:
        begin += 1
    while dropped and begin < end < task.arrays[0].shape[0] and words[end] >> bits == words[end - 1] >> bits:
        end += 1
    unpack(
        task, <const int64_t*>task.arrays[1].data, words + begin, <int64_t*>task.arrays[2].data + begin, end - begin,
        dropped, bits,
    )
    return 0
