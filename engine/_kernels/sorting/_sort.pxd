"""Sort, partition and argsort rows. `_ops/sorting/sorting.py` drives these kernels."""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from engine._kernels.abi cimport FLOAT32, FLOAT64, INT8, INT16, ITEMSIZES
from engine._kernels.sorting._keys cimport CHUNK, is_plain_int64, load_keys, make_keys
from engine._kernels.sorting._ranks cimport (
    argsort_keys, arrange_values, bit_length, dropped_bits, packed, span_of, trend_of, unpack,
)
from engine._kernels.sorting._rows cimport Row, work_array
from engine._kernels.sorting.parameters cimport BLOCK, DESCENDING, Options, Span
from engine._kernels.task cimport Task, View, load_run

ctypedef fused float_bits:
    uint32_t
    uint64_t

ctypedef fused small_bits:
    uint8_t
    uint16_t

cdef enum:
    WORTH_A_LOOK = 512  # the shortest row that is tested for being in order; see the Patterns benchmark


cdef inline void put_ties(
    const Task* task, const View* source, float_bits* ties, Py_ssize_t n, float_bits least, float_bits greatest
) noexcept nogil:
    """Refill n tied floats, unless all have the same bits, from the source's whose sizes lie within those bounds."""
    cdef float_bits chunk[CHUNK]
    cdef float_bits sizes = <float_bits>-1 >> 1, differences = 0
    cdef Py_ssize_t stride = source.strides[0], done = 0, count, found, i
    cdef int dtype = FLOAT32 if sizeof(float_bits) == 4 else FLOAT64
    for i in range(1, n):
        differences |= ties[i] ^ ties[0]
    while differences and n and done < source.shape[0]:
        count, found = min(source.shape[0] - done, <Py_ssize_t>CHUNK), 0
        load_run(task, source, source.data + done * stride, stride, <char*>chunk, dtype, count)
        for i in range(count):
            chunk[found] = chunk[i]
            found += <float_bits>((chunk[i] & sizes) - least) <= greatest - least
        found = min(found, n)  # another thread may have changed the input
        memcpy(ties, chunk, found * sizeof(float_bits))
        ties, n, done = ties + found, n - found, done + count


cdef inline void restore_float_ties(const Task* task, const View* source, float_bits* ordered) noexcept nogil:
    cdef float_bits sign = <float_bits>1 << (8 * sizeof(float_bits) - 1)
    cdef float_bits infinity = sign - (<float_bits>1 << (23 if sizeof(float_bits) == 4 else 52))
    cdef Py_ssize_t n = source.shape[0], first = 0, count = n, half, stop = n
    while count > 1:
        half = count // 2
        first += half if <float_bits>(ordered[first + half - 1] - sign - 1) < infinity else 0  # if it is below zero
        count -= half
    while first + count < n and not ordered[first + count] & ~sign:
        count += 1
    if count > 1:
        put_ties(task, source, ordered + first, count, <float_bits>0, <float_bits>0)
    while stop and ordered[stop - 1] & ~sign > infinity:
        stop -= 1
    if n - stop > 1:
        put_ties(task, source, ordered + stop, n - stop, <float_bits>(infinity + 1), <float_bits>(sign - 1))


cdef inline void restore_ties(const Task* task, const View* source, char* ordered, int dtype) noexcept nogil:
    """Give the zeros and the NaNs of a sorted row the order that they had in its source. No other tie can be seen."""
    if dtype == FLOAT32:
        restore_float_ties(task, source, <uint32_t*>ordered)
    elif dtype == FLOAT64:
        restore_float_ties(task, source, <uint64_t*>ordered)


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


cdef inline const char* in_made_dtype(const Row* row) noexcept nogil:
    """Return the row's elements in the dtype of the results: where they are, or cast into the results."""
    if row.options.made_dtype == row.dtype:
        return row.data
    row.task.transfer.cast[row.dtype][row.options.made_dtype](row.made, row.data, row.n)
    return row.made


cdef inline int sort_row(const Row* row) noexcept nogil:
    """Copy a row that is in order or reversed, count one of 1- or 2-byte elements, and sort any other."""
    cdef Py_ssize_t size = ITEMSIZES[row.dtype]
    cdef View source = View(<char*>row.data, 1, size, row.dtype, False, &row.n, &size)
    cdef int dtype = row.options.made_dtype, trend = trend_of(row.task, &source) if row.n >= WORTH_A_LOOK else 0
    if trend < 0:
        load_run(row.task, &source, row.data + (row.n - 1) * size, -size, row.made, dtype, row.n)
    elif trend or ITEMSIZES[dtype] <= 2:
        load_run(row.task, &source, row.data, size, row.made, dtype, row.n)
    if not trend and ITEMSIZES[dtype] == 1:
        sort_by_counting(<uint8_t*>row.made, row.n, dtype == INT8, row.work)
    elif not trend and ITEMSIZES[dtype] == 2:
        sort_by_counting(<uint16_t*>row.made, row.n, dtype == INT16, row.work)
    elif not trend:
        arrange_values(row.task, row.made, in_made_dtype(row), dtype, row.n, NULL, 0)
    if trend <= 0:
        restore_ties(row.task, &source, row.made, dtype)
    return 0


cdef inline int partition_row(const Row* row) noexcept nogil:
    """Partition a row at the ascending int64 ranks in a third array."""
    cdef const View* ranks = &row.task.arrays[2]
    arrange_values(
        row.task, row.made, in_made_dtype(row), row.options.made_dtype, row.n, <const int64_t*>ranks.data,
        ranks.shape[0],
    )
    return 0


cdef inline int argsort_row(const Row* row) noexcept nogil:
    make_keys(row.task, row.data, row.dtype, row.work, row.n, row.options.style)
    argsort_keys(row.task, row.work, <int64_t*>row.made, row.n, work_array(row, 1), span_of(row.work, row.n))
    return 0


cdef inline int order_ties(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Restore the order of zeros and NaNs. Arrays: a sorted contiguous row, and its source."""
    restore_ties(task, &task.arrays[1], task.arrays[0].data, task.arrays[0].dtype)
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


cdef inline int number_positions(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Argsort a row that is in order. The one array is the positions."""
    cdef int64_t* order = <int64_t*>task.arrays[0].data
    cdef Py_ssize_t i
    for i in range(begin, end):
        order[i] = i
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
