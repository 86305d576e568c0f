"""Slide taps along a signal: out[i] is the sum over j of signal[i + j - overhang] * taps[j].

A lane computes one result, and near the ends the signal is padded with zeros. Those would turn an infinite tap into
NaN, so a padded block that has NaN is computed again as dot products, like a block with few results.
"""
from libc.string cimport memcpy, memset

from engine._kernels.abi cimport COMPLEX64, COMPLEX128, FLOAT32, FLOAT64
from engine._kernels.statistics.parameters cimport BLOCK_VECTORS, Window
from engine._kernels.task cimport Task
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport *
from engine._kernels.vec.across cimport multiply_add
from engine._kernels.vec.dots cimport RowPairs, complex_dots, real_dots, swap_parts

ctypedef fused sample:
    u32
    u64
    f32
    f64

cdef enum:
    TAPS_AT_ONCE = 256  # more are summed in runs of so many, which bounds the rounding error
    DOT_COST = 8  # of starting and finishing a dot product, in vectors of taps
    WINDOW_BYTES = 16 * TAPS_AT_ONCE + 128 * BLOCK_VECTORS  # for complex128, and the widest vectors

cdef struct Series:
    const char* signal
    const char* taps
    Py_ssize_t length, count  # of those two
    Py_ssize_t size  # of an item
    bint is_complex


cdef inline void sum_taps(
    sample* sums, const char* signal, const char* taps, Py_ssize_t size, Py_ssize_t count
) noexcept nogil:
    """Set a block of sums from `count` real taps. Both those and the signal's items are `size` bytes apart."""
    cdef Py_ssize_t at
    cdef int index
    cdef sample tap
    for index in range(BLOCK_VECTORS):
        sums[index] = full_like(sums[0], 0.)
    for at in range(count):
        tap = spread_like(sums[0], taps + at * size)
        for index in range(BLOCK_VECTORS):
            sums[index] = multiply_add(load_like(tap, signal + at * size + index * sizeof(sample)), tap, sums[index])


cdef inline const char* window(const Series* series, Py_ssize_t first, Py_ssize_t n, char* room) noexcept nogil:
    """Return n items of the signal from `first` on. If only some of them exist, those are put among zeros in `room`."""
    cdef Py_ssize_t low = max(first, 0), high = min(first + n, series.length), size = series.size
    if high - low == n:
        return series.signal + first * size
    memset(room, 0, n * size)
    memcpy(room + (low - first) * size, series.signal + low * size, (high - low) * size)
    return room


cdef inline bint fill_by_lanes(
    sample zero, const Series* series, char* out, Py_ssize_t start, Py_ssize_t n
) noexcept nogil:
    """Fill n results, whose first tap meets the signal from `start` on. Return False if the padding may have shown."""
    cdef sample totals[BLOCK_VECTORS]
    cdef sample sums[BLOCK_VECTORS]
    cdef sample signs
    cdef char room[WINDOW_BYTES]
    cdef Py_ssize_t size = series.size, width = BLOCK_VECTORS * sizeof(sample) // size, lanes = lane_count(zero), run
    cdef Py_ssize_t tap = max(0, 1 - n - start), stop = min(series.count, series.length - start)
    cdef const char* signal
    cdef bint is_padded = False
    cdef int index
    for index in range(BLOCK_VECTORS):
        totals[index] = zero
    while tap < stop:
        run = min(stop - tap, <Py_ssize_t>TAPS_AT_ONCE)
        signal = window(series, start + tap, run + width - 1, room)
        is_padded |= signal == &room[0]
        sum_taps(&sums[0], signal, series.taps + tap * size, size, run)
        for index in range(BLOCK_VECTORS):
            totals[index] = totals[index] + sums[index]
        if sample is f32 or sample is f64:
            if series.is_complex:
                sum_taps(&sums[0], signal, series.taps + tap * size + size // 2, size, run)
                signs = lane_numbers(zero) - swap_parts(lane_numbers(zero))  # -1 and 1 in turn
                for index in range(BLOCK_VECTORS):
                    totals[index] = fma(swap_parts(sums[index]), signs, totals[index])
        tap += run
    for index in range(BLOCK_VECTORS):
        if is_padded and any_lane(totals[index] != totals[index]):
            return False
        store_first(totals[index], out + index * sizeof(sample), max((n << series.is_complex) - index * lanes, 0))
    return True


cdef inline void fill_by_dot(sample zero, const Series* series, char* out, Py_ssize_t start) noexcept nogil:
    cdef Py_ssize_t tap = max(0, -start), stop = min(series.count, series.length - start), size = series.size
    cdef RowPairs pair = RowPairs(series.signal + (start + tap) * size, series.taps + tap * size, 0, 0, stop - tap)
    if series.is_complex and (sample is f32 or sample is f64):
        store_first(zero + complex_dots(zero, pair, 1, False), out, 2)
    else:
        store_first(real_dots(zero, pair, 1), out, 1)


cdef inline void correlate_blocks(sample* _kind, const Task* task, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef Series series = Series(
        task.arrays[1].data, task.arrays[2].data, task.arrays[1].shape[0], task.arrays[2].shape[0],
        task.arrays[0].itemsize, task.arrays[0].dtype == COMPLEX64 or task.arrays[0].dtype == COMPLEX128,
    )
    cdef Py_ssize_t width = BLOCK_VECTORS * sizeof(sample) // series.size, block, n, start, index
    cdef char* out
    cdef sample zero
    cdef bint has_few
    zero = full_like(zero, 0.)
    for block in range(begin, end):
        out, n = task.arrays[0].data + block * width * series.size, min(width, task.arrays[0].shape[0] - block * width)
        start = block * width - (<const Window*>task.parameters).overhang
        has_few = 2 * n * (series.count + DOT_COST * lane_count(zero)) < series.count * width
        if has_few or not fill_by_lanes(zero, &series, out, start, n):
            for index in range(n):
                fill_by_dot(zero, &series, out + index * series.size, start + index)


cdef inline int correlate(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* _scratch) noexcept nogil:
    """Fill blocks of results. The arrays are those, the signal and the taps, all contiguous and of one dtype."""
    cdef int dtype = task.arrays[0].dtype
    if dtype == FLOAT32 or dtype == COMPLEX64:
        correlate_blocks(<f32*>NULL, task, begin, end)
    elif dtype == FLOAT64 or dtype == COMPLEX128:
        correlate_blocks(<f64*>NULL, task, begin, end)
    elif task.arrays[0].itemsize == 4:
        correlate_blocks(<u32*>NULL, task, begin, end)
    else:
        correlate_blocks(<u64*>NULL, task, begin, end)
    return 0
