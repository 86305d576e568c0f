"""Search sorted arrays. `_ops/sorting/searching.py` drives these kernels."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from engine._kernels.abi cimport FLOAT32, FLOAT64, INT32, INT64, UINT32, UINT64
from engine._kernels.sorting._keys cimport make_keys
from engine._kernels.sorting._ranks cimport trend_of
from engine._kernels.sorting.parameters cimport ASCENDING, FAILED, Search
from engine._kernels.task cimport Task, View, item_at, load_run, store_run, swap_items
from engine._kernels.vec.compress cimport read_int64, unlikely


cdef extern from "engine/_kernels/sorting/window.h" namespace "vec" nogil:
    enum: WINDOW, HAS_WINDOWS
    Py_ssize_t count_before(...)  # a window, a needle and `ties`; Cython cannot give a template a fused type

ctypedef fused scalar:
    int32_t
    uint32_t
    int64_t
    uint64_t
    float
    double

cdef enum:
    BATCH = 64  # searches that advance in step, so that their cache misses overlap

cdef struct Haystack:
    const char* data
    Py_ssize_t n, stride
    bint right


cdef inline Py_ssize_t start_searches(
    Haystack hay, Py_ssize_t first, Py_ssize_t n, const scalar* needles, int64_t* found, Py_ssize_t count
) noexcept nogil:
    """Narrow down each search among the n elements from `first` on to a stretch, and return the stretches' length."""
    cdef scalar ends[WINDOW]
    cdef Py_ssize_t step = (n + <Py_ssize_t>WINDOW - 1) // <Py_ssize_t>WINDOW, i
    for i in range(WINDOW):
        ends[i] = (<const scalar*>(hay.data + (first + min((i + 1) * step, n) - 1) * hay.stride))[0]
    for i in range(count):
        found[i] = first + min(step * count_before(ends, needles[i], hay.right), n - step + 1)
    return step - 1


cdef inline void search_batch(Haystack hay, const scalar* needles, int64_t* found, Py_ssize_t count) noexcept nogil:
    """Search aligned native elements of the needles' type. NaN is the greatest value."""
    cdef Py_ssize_t left = hay.n, half, i
    cdef bint ends_in_window = HAS_WINDOWS and hay.stride == sizeof(scalar) and left >= WINDOW
    cdef Py_ssize_t window = <Py_ssize_t>WINDOW if ends_in_window else 0
    cdef const char* middle
    cdef scalar ends[2]
    cdef int64_t first = 0
    cdef bint ascends = count == BATCH and left > BATCH
    for i in range(1, count if ascends else 0):
        ascends &= needles[i - 1] <= needles[i]
    if ascends:  # the places of the first and the last needle enclose all others
        ends[0], ends[1] = needles[0], needles[count - 1]
        search_batch(hay, <const scalar*>ends, found, 2)
        first, left = found[0], max(0, found[1] - found[0])
    if HAS_WINDOWS and left > window and count >= WINDOW:
        left = start_searches(hay, first, left, needles, found, count)
    else:
        for i in range(count):
            found[i] = first
    while left > window:
        half = (left + 1) // 2  # the answer is from found[i] to found[i] + left
        middle = hay.data + (half - 1) * hay.stride
        if hay.right:
            for i in range(count):
                found[i] += half & -<int64_t>((<const scalar*>(middle + found[i] * hay.stride))[0] <= needles[i])
        else:
            for i in range(count):
                found[i] += half & -<int64_t>((<const scalar*>(middle + found[i] * hay.stride))[0] < needles[i])
        left -= half
    for i in range(count if left else 0):
        first = min(found[i], hay.n - window)
        found[i] = first + count_before(<const scalar*>hay.data + first, needles[i], hay.right)
    if scalar is float or scalar is double:
        first, ends[0] = hay.n if hay.right else -1, INFINITY
        for i in range(count):
            if unlikely(needles[i] != needles[i]):
                if first < 0:
                    search_batch(Haystack(hay.data, hay.n, hay.stride, True), <const scalar*>ends, &first, 1)
                found[i] = first


cdef inline void search_typed(
    Haystack hay, int dtype, const void* needles, int64_t* found, Py_ssize_t count
) noexcept nogil:
    if dtype == FLOAT64:
        search_batch(hay, <const double*>needles, found, count)
    elif dtype == FLOAT32:
        search_batch(hay, <const float*>needles, found, count)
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
    """Search any haystack, and cast only the elements that are met. Fail on a sorter's entry that is out of range."""
    cdef const View* stacks = &task.arrays[2]
    cdef int dtype = (<const Search*>task.parameters).dtype
    cdef Py_ssize_t left = hay.n, step = task.arrays[3].strides[stacks.ndim - 1] if sorter else 0, half, at, i
    cdef Py_ssize_t offsets[BATCH]
    cdef int picks[BATCH]
    cdef int64_t wanted[BATCH]
    cdef int64_t keys[BATCH]
    cdef char met[8 * BATCH]
    cdef char converted[8 * BATCH]
    cdef const char* values = <char*>met if stacks.dtype == dtype else <char*>converted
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
        make_keys(task, values, dtype, keys, count, ASCENDING)
        for i in range(count):
            found[i] += half & -<int64_t>(keys[i] <= wanted[i] if hay.right else keys[i] < wanted[i])
        left -= half
    return 0


cdef inline bint changes_sign(int source, int target) noexcept nogil:
    """Return whether a cast of integers to 8 bytes sets the top bit of just those that the target cannot hold."""
    return (source == UINT64 and target == INT64) or (source < UINT64 and target == UINT64)


cdef inline int find_direction(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Note whether a row descends, or fail if it is not monotonic. Arrays: a byte for the answer, and the row."""
    cdef int trend = trend_of(task, &task.arrays[1])
    task.arrays[0].data[0] = trend < 0
    return 0 if trend else FAILED


cdef inline int search(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Find the place of each needle. A work item is a needle.

    Arrays, with the same leading axes: the output, the needles, the haystacks, and perhaps int64 sorters. Then perhaps
    a byte that says whether the haystacks descend.
    """
    cdef const Search* options = <const Search*>task.parameters
    cdef const View* out = &task.arrays[0]
    cdef const View* needles = &task.arrays[1]
    cdef const View* stacks = &task.arrays[2]
    cdef const View* sorters = &task.arrays[3]
    cdef int last = out.ndim - 1, dtype = options.dtype
    cdef int descends = task.arrays[4].data[0] if task.arrays[4].data else 0
    cdef Py_ssize_t row, column, count, i
    cdef int64_t found[BATCH]
    cdef int64_t batch[BATCH]
    cdef const char* sorter
    cdef Haystack hay = Haystack(NULL, stacks.shape[last], stacks.strides[last] * (1 - 2 * descends), options.right)
    while begin < end:
        row, column = begin // out.shape[last], begin % out.shape[last]
        count = min(end - begin, out.shape[last] - column, <Py_ssize_t>BATCH)
        hay.data, sorter = item_at(stacks, row, last), item_at(sorters, row, last) if sorters.data else NULL
        hay.data -= descends * (hay.n - 1) * hay.stride
        load_run(
            task, needles, item_at(needles, row, last) + column * needles.strides[last], needles.strides[last],
            <char*>batch, dtype, count,
        )
        if options.is_direct:
            search_typed(hay, dtype, batch, found, count)
        elif search_by_keys(task, hay, sorter, <const char*>batch, found, count):
            return FAILED
        if changes_sign(needles.dtype, dtype):
            for i in range(count):
                found[i] = found[i] if batch[i] >= 0 else hay.n * (dtype == INT64)
        if descends:
            for i in range(count):
                found[i] = hay.n - found[i]
        store_run(
            task, out, item_at(out, row, last) + column * out.strides[last], out.strides[last], <char*>found, INT64,
            count,
        )
        begin += count
    return 0
