"""Binary search and bins. `_ops/sorting/drivers.pyx` drives them."""

from cython cimport floating
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from engine._kernels.abi cimport FLOAT32, FLOAT64, INT32, INT64, UINT32
from engine._kernels.sorting._codes cimport ANY_EDGES, ASCENDING, ITSELF, SCALED
from engine._kernels.sorting._keys cimport is_dense_int64, make_keys
from engine._kernels.sorting._rows cimport FAILED
from engine._kernels.task cimport Task, View, item_at, load_run, store_run, swap_items
from engine._kernels.vec.compress cimport prefetch, read_int64

ctypedef fused scalar:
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

cdef struct Haystack:
    const char* data
    Py_ssize_t n, stride
    bint right


cdef inline void search_batch(Haystack hay, const scalar* needles, int64_t* found, Py_ssize_t count) noexcept nogil:
    """For aligned native items of the needles' type. A needle that is NaN finds 0."""
    cdef Py_ssize_t left = hay.n, half, i
    cdef const char* middle
    memset(found, 0, 8 * count)
    while left:
        half = (left + 1) // 2  # the answer is from found[i] to found[i] + left
        middle = hay.data + (half - 1) * hay.stride
        if hay.right:
            for i in range(count):
                found[i] += half & -<int64_t>((<const scalar*>(middle + found[i] * hay.stride))[0] <= needles[i])
        else:
            for i in range(count):
                found[i] += half & -<int64_t>((<const scalar*>(middle + found[i] * hay.stride))[0] < needles[i])
        left -= half


cdef inline void search_floats(Haystack hay, const floating* needles, int64_t* found, Py_ssize_t count) noexcept nogil:
    """NaN is the greatest value."""
    cdef floating infinity = INFINITY
    cdef int64_t place = hay.n
    cdef bint any_nan = False
    cdef Py_ssize_t i
    search_batch(hay, needles, found, count)
    for i in range(count):
        any_nan |= needles[i] != needles[i]
    if any_nan:
        if not hay.right:
            search_batch(Haystack(hay.data, hay.n, hay.stride, True), <const floating*>&infinity, &place, 1)
        for i in range(count):
            found[i] = place if needles[i] != needles[i] else found[i]


cdef inline void search_typed(
    Haystack hay, int dtype, const void* needles, int64_t* found, Py_ssize_t count
) noexcept nogil:
    if dtype == FLOAT64:
        search_floats(hay, <const double*>needles, found, count)
    elif dtype == FLOAT32:
        search_floats(hay, <const float*>needles, found, count)
    elif dtype == INT64:
        search_batch(hay, <const int64_t*>needles, found, count)
    elif dtype == INT32:
        search_batch(hay, <const int32_t*>needles, found, count)
    elif dtype == UINT32:
        search_batch(hay, <const uint32_t*>needles, found, count)
    else:
        search_batch(hay, <const uint64_t*>needles, found, count)


cdef inline int search_by_keys(
    const Task* task, Haystack hay, const char* sorter, const char* needles, int64_t* found, Py_ssize_t count
) noexcept nogil:
    """For any haystack: only the items that are met are cast. Fails on an entry of the sorter that is out of range."""
    cdef const View* stacks = &task.arrays[2]
    cdef int dtype = task.integers[2]
    cdef Py_ssize_t left = hay.n, step = task.arrays[3].strides[stacks.ndim - 1] if sorter else 0, half, at, i
    cdef Py_ssize_t offsets[BATCH]
    cdef int picks[BATCH]
    cdef int64_t wanted[BATCH]
    cdef int64_t keys[BATCH]
    cdef char met[8 * BATCH]
    cdef char converted[8 * BATCH]
    cdef const char* items = <char*>met if stacks.dtype == dtype else <char*>converted
    make_keys(task, needles, dtype, wanted, count, ASCENDING)
    for i in range(count):
        found[i], picks[i] = 0, i
    while left:
        half = (left + 1) // 2
        for i in range(count):
            at = read_int64(sorter + (found[i] + half - 1) * step) if sorter else found[i] + half - 1
            if <size_t>at >= <size_t>hay.n:
                return FAILED
            offsets[i] = at * hay.stride
        task.transfer.gather(met, hay.data, offsets, picks, count, stacks.itemsize)
        swap_items(task, stacks, met, count)
        if stacks.dtype != dtype:
            task.transfer.cast[stacks.dtype][dtype](converted, met, count)
        make_keys(task, items, dtype, keys, count, ASCENDING)
        for i in range(count):
            found[i] += half & -<int64_t>(keys[i] <= wanted[i] if hay.right else keys[i] < wanted[i])
        left -= half
    return 0


cdef inline int search(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Arrays, with the same leading axes: the output, the needles, the haystacks, and perhaps int64 sorters.

    An item is a needle. Integers: whether ties go right, whether to count from the end, the dtype of 4 or 8 bytes to
    compare in, and whether the haystacks are aligned and native, of that dtype, and without sorters.
    """
    cdef const View* out = &task.arrays[0]
    cdef const View* needles = &task.arrays[1]
    cdef const View* stacks = &task.arrays[2]
    cdef const View* sorters = &task.arrays[3]
    cdef int last = out.ndim - 1, dtype = task.integers[2]
    cdef Py_ssize_t row, column, count, i
    cdef int64_t found[BATCH]
    cdef int64_t batch[BATCH]
    cdef const char* sorter
    cdef Haystack hay = Haystack(NULL, stacks.shape[last], stacks.strides[last], task.integers[0])
    while begin < end:
        row, column = begin // out.shape[last], begin % out.shape[last]
        count = min(end - begin, out.shape[last] - column, <Py_ssize_t>BATCH)
        hay.data, sorter = item_at(stacks, row, last), item_at(sorters, row, last) if sorters.data else NULL
        load_run(
            task, needles, item_at(needles, row, last) + column * needles.strides[last], needles.strides[last],
            <char*>batch, dtype, count,
        )
        if task.integers[3]:
            search_typed(hay, dtype, batch, found, count)
        elif search_by_keys(task, hay, sorter, <const char*>batch, found, count):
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
    cdef double shrink = 2.0**-64 if high - low > 2.0**900 else 1  # so that no product overflows; it rounds nothing
    if task.integers[0] == ANY_EDGES:
        search_batch(Haystack(<const char*>(edges + 1), bins - 1, 8, True), x, found, n)
    elif task.integers[0] == SCALED:
        for i in range(n):
            guess = (x[i] - low) * (bins * shrink) / ((high - low) * shrink)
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
