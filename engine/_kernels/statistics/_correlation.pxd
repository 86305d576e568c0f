"""Slide taps along a signal: out[i] is the sum over j of signal[i + j - overhang] * taps[j].

A lane computes one result. Near the ends, the taps that only some lanes of a block can use are added as dot products.
Padding the signal with zeros would instead turn an infinite tap into NaN.
"""
from libc.string cimport memset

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


cdef inline void fill_block(
    sample zero, char* out, const char* signal, const char* taps, Py_ssize_t size, Py_ssize_t count, bint is_complex
) noexcept nogil:
    cdef sample sums[BLOCK_VECTORS]
    cdef sample turned[BLOCK_VECTORS]
    cdef sample signs
    cdef Py_ssize_t start = 0, n
    cdef int index
    while start < count:
        n = min(count - start, <Py_ssize_t>TAPS_AT_ONCE)
        sum_taps(&sums[0], signal + start * size, taps + start * size, size, n)
        if sample is f32 or sample is f64:
            if is_complex:
                sum_taps(&turned[0], signal + start * size, taps + start * size + size // 2, size, n)
                signs = lane_numbers(zero) - swap_parts(lane_numbers(zero))  # -1 and 1 in turn
                for index in range(BLOCK_VECTORS):
                    sums[index] = fma(swap_parts(turned[index]), signs, sums[index])
        for index in range(BLOCK_VECTORS):
            if start:
                sums[index] = sums[index] + load_like(zero, out + index * sizeof(sample))
            store_to(sums[index], out + index * sizeof(sample))
        start += n


cdef inline void add_dot(sample zero, char* out, RowPairs pair, bint is_complex) noexcept nogil:
    cdef sample total
    if pair.length <= 0:
        return
    if is_complex and (sample is f32 or sample is f64):
        total = complex_dots(zero, pair, 1, False)
    else:
        total = real_dots(zero, pair, 1)
    store_first(total + load_first(zero, out, 1 + is_complex), out, 1 + is_complex)


cdef inline void correlate_blocks(sample* _kind, const Task* task, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef const char* signal = task.arrays[1].data
    cdef const char* taps = task.arrays[2].data
    cdef Py_ssize_t size = task.arrays[0].itemsize, width = BLOCK_VECTORS * sizeof(sample) // size
    cdef Py_ssize_t length = task.arrays[1].shape[0], count = task.arrays[2].shape[0]
    cdef Py_ssize_t block, n, start, low, high, index, at, first, stop
    cdef bint is_complex = task.arrays[0].dtype == COMPLEX64 or task.arrays[0].dtype == COMPLEX128
    cdef char* out
    cdef sample zero
    zero = full_like(zero, 0.)
    for block in range(begin, end):
        out, n = task.arrays[0].data + block * width * size, min(width, task.arrays[0].shape[0] - block * width)
        start = block * width - (<const Window*>task.parameters).overhang
        low, high = max(0, -start), min(count, length - (start + width - 1))  # the taps that every lane uses
        if n == width and low < high:
            fill_block(zero, out, signal + (start + low) * size, taps + low * size, size, high - low, is_complex)
        else:
            memset(out, 0, n * size)
            low = high = 0
        for index in range(2 * n if high - low < count else 0):  # for each result, the taps before those and after
            at = start + index // 2
            first, stop = max(-at, high if index % 2 else 0), min(count, length - at) if index % 2 else low
            add_dot(
                zero, out + index // 2 * size,
                RowPairs(signal + (at + first) * size, taps + first * size, 0, 0, stop - first), is_complex,
            )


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
