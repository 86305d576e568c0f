"""Binary search and bins. `_ops/order/searching.py` and `counting.py` drive them."""

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from engine._kernels.abi cimport FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32
from engine._kernels.order._keys cimport is_dense_int64
from engine._kernels.order._rows cimport FAILED
from engine._kernels.task cimport Task, View, item_at, load_run, store_run
from engine._kernels.vec.compress cimport prefetch, read_int64

ctypedef fused scalar:
    int8_t
    uint8_t
    int16_t
    uint16_t
    int32_t
    uint32_t
    int64_t
    uint64_t
    float
    double

cdef enum:
    BATCH = 64  # searches that advance in step, so that their cache misses overlap
    CACHED_BINS = 65536  # the totals of more are prefetched
    RUN = 512  # items that pass through the first-level cache together

cdef enum:  # how a value finds its bin; counting.py has the same order
    ITSELF, SCALED, EVEN_EDGES, ANY_EDGES

cdef struct Haystack:
    const char* data
    const char* sorter  # int64 positions, or null
    Py_ssize_t n, stride, sorter_stride
    bint right


cdef inline bint is_nan(scalar x) noexcept nogil:
    if scalar is float or scalar is double:
        return x != x
    else:
        return False


cdef inline int64_t goes_after(scalar needle, scalar item, bint right) noexcept nogil:
    """NaN is the greatest value."""
    if right:
        return (item <= needle) | is_nan(needle)
    return (item < needle) | is_nan(needle) & (not is_nan(item))


cdef inline int search_batch(Haystack hay, const scalar* needles, int64_t* found, Py_ssize_t count) noexcept nogil:
    """Fails on a position in the sorter that is out of range."""
    cdef Py_ssize_t left = hay.n, half, i, at
    cdef bint plain = not hay.sorter
    cdef const char* middle
    for i in range(count):
        found[i] = 0
        plain &= not is_nan(needles[i])
    while left:
        half = (left + 1) // 2  # the answer is from found[i] to found[i] + left
        middle = hay.data + (half - 1) * hay.stride
        if plain and hay.right:
            for i in range(count):
                found[i] += half & -<int64_t>((<const scalar*>(middle + found[i] * hay.stride))[0] <= needles[i])
        elif plain:
            for i in range(count):
                found[i] += half & -<int64_t>((<const scalar*>(middle + found[i] * hay.stride))[0] < needles[i])
        else:
            for i in range(count):
                at = found[i] + half - 1
                if hay.sorter:
                    at = read_int64(hay.sorter + at * hay.sorter_stride)
                    if <size_t>at >= <size_t>hay.n:
                        return FAILED
                found[i] += half & -goes_after(needles[i], (<const scalar*>(hay.data + at * hay.stride))[0], hay.right)
        left -= half
    return 0


cdef inline int search_typed(
    Haystack hay, int dtype, const void* needles, int64_t* found, Py_ssize_t count
) noexcept nogil:
    if dtype == FLOAT64:
        return search_batch(hay, <const double*>needles, found, count)
    if dtype == FLOAT32:
        return search_batch(hay, <const float*>needles, found, count)
    if dtype == INT64:
        return search_batch(hay, <const int64_t*>needles, found, count)
    if dtype == INT32:
        return search_batch(hay, <const int32_t*>needles, found, count)
    if dtype == INT16:
        return search_batch(hay, <const int16_t*>needles, found, count)
    if dtype == INT8:
        return search_batch(hay, <const int8_t*>needles, found, count)
    if dtype == UINT32:
        return search_batch(hay, <const uint32_t*>needles, found, count)
    if dtype == UINT16:
        return search_batch(hay, <const uint16_t*>needles, found, count)
    if dtype == UINT8:
        return search_batch(hay, <const uint8_t*>needles, found, count)
    return search_batch(hay, <const uint64_t*>needles, found, count)


cdef inline int search(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Arrays, with the same leading axes: the output, the needles, the aligned native haystacks, and perhaps sorters.

    An item is a needle. Integers: whether ties go right, and whether to count from the end.
    """
    cdef const View* out = &task.arrays[0]
    cdef const View* needles = &task.arrays[1]
    cdef const View* stacks = &task.arrays[2]
    cdef const View* sorters = &task.arrays[3]
    cdef int last = out.ndim - 1
    cdef Py_ssize_t row, column, count, i
    cdef int64_t found[BATCH]
    cdef int64_t batch[BATCH]
    cdef Haystack hay = Haystack(NULL, NULL, stacks.shape[last], stacks.strides[last], 0, task.integers[0])
    while begin < end:
        row, column = begin // out.shape[last], begin % out.shape[last]
        count = min(end - begin, out.shape[last] - column, <Py_ssize_t>BATCH)
        hay.data = item_at(stacks, row, last)
        if sorters.data:
            hay.sorter, hay.sorter_stride = item_at(sorters, row, last), sorters.strides[last]
        load_run(
            task, needles, item_at(needles, row, last) + column * needles.strides[last], needles.strides[last],
            <char*>batch, stacks.dtype, count,
        )
        if search_typed(hay, stacks.dtype, batch, found, count):
            return FAILED
        if task.integers[1]:
            for i in range(count):
                found[i] = hay.n - found[i]
        store_run(
            task, out, item_at(out, row, last) + column * out.strides[last], out.strides[last], <char*>found, INT64,
            count,
        )
        begin += count
    return 0


cdef inline void find_bins(const Task* task, const double* x, int64_t* found, Py_ssize_t n) noexcept nogil:
    """The last bin includes its right edge. Values outside, and NaN, get the number after the last bin's."""
    cdef const double* edges = <const double*>task.arrays[3].data
    cdef Py_ssize_t bins = task.arrays[0].shape[1] - 1, i, at
    cdef double low = task.reals[0], high = task.reals[1], scale = bins / (high - low), last = bins - 1, guess
    if task.integers[0] == ANY_EDGES:
        search_batch(Haystack(<const char*>(edges + 1), NULL, bins - 1, 8, 0, True), x, found, n)
    elif task.integers[0] == SCALED:
        for i in range(n):
            guess = (x[i] - low) * bins / (high - low)
            found[i] = <int64_t>(min(guess, last) if guess > 0 else 0.)
    else:
        for i in range(n):
            guess = (x[i] - low) * scale
            at = <int64_t>(min(guess, last) if guess > 0 else 0.)
            while x[i] < edges[at] and at > 0:
                at -= 1
            while x[i] >= edges[at + 1] and at < bins - 1:
                at += 1
            found[i] = at
    for i in range(n):
        found[i] = found[i] if (x[i] >= low) & (x[i] <= high) else bins


cdef inline int count_bins(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Arrays: a row of totals per block, whose last takes strays; 1-D values; weights or none; edges or none.

    Integers: the binning and the block size. Reals: the outer edges. Totals are float64 with weights, else int64.
    """
    cdef const View* x = &task.arrays[1]
    cdef const View* weights = &task.arrays[2]
    cdef double* values = <double*>scratch
    cdef int64_t* found = <int64_t*>scratch + <int>RUN
    cdef Py_ssize_t block, done, stop, count, i, step = task.integers[1]
    cdef uint64_t bins = task.arrays[0].shape[1] - 1
    cdef char* totals
    for block in range(begin, end):
        totals, done, stop = item_at(&task.arrays[0], block, 1), block * step, min(x.shape[0], (block + 1) * step)
        memset(totals, 0, 8 * (bins + 1))
        while done < stop:
            count = min(stop - done, <Py_ssize_t>RUN)
            if task.integers[0] == ITSELF and is_dense_int64(x):
                found = <int64_t*>x.data + done
            elif task.integers[0] == ITSELF:
                load_run(task, x, x.data + done * x.strides[0], x.strides[0], <char*>found, INT64, count)
            else:
                load_run(task, x, x.data + done * x.strides[0], x.strides[0], scratch, FLOAT64, count)
                find_bins(task, values, found, count)
            if bins > CACHED_BINS:
                for i in range(count):
                    prefetch(totals + 8 * found[i])
            if weights.data:
                load_run(
                    task, weights, weights.data + done * weights.strides[0], weights.strides[0], scratch, FLOAT64, count
                )
                for i in range(count):
                    (<double*>totals)[min(<uint64_t>found[i], bins)] += values[i]
            else:
                for i in range(count):
                    (<int64_t*>totals)[min(<uint64_t>found[i], bins)] += 1
            done += count
    return 0
