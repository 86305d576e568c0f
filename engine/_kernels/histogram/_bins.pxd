"""Make and check the edges of bins, and count values in them."""

from cython cimport floating
from libc.math cimport INFINITY, isfinite
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from engine._kernels.abi cimport FLOAT32, FLOAT64, INT64
from engine._kernels.histogram.parameters cimport ANY_EDGES, ITSELF, SCALED, Binning
from engine._kernels.sorting._keys cimport is_plain_int64, load_keys, value_of, wide_dtype
from engine._kernels.sorting._ranks cimport trend_of
from engine._kernels.sorting._search cimport Haystack, changes_sign, search_typed
from engine._kernels.sorting.parameters cimport ASCENDING, FAILED, Span
from engine._kernels.task cimport Task, View, item_at, load_run
from engine._kernels.vec.compress cimport prefetch


cdef extern from * nogil:
    uint64_t compare_and_swap "__sync_val_compare_and_swap"(uint64_t*, uint64_t, uint64_t)

cdef enum:
    CACHED_BINS = 65536  # the totals of more are prefetched
    RUN = 512  # elements that pass through the first-level cache together


cdef inline int64_t* load_wide(
    const Task* task, const View* x, Py_ssize_t first, int64_t* room, int dtype, Py_ssize_t n
) noexcept nogil:
    """Return part of a 1-D array as a dtype of 8 bytes. It is copied to `room` unless it is plain int64 already."""
    if dtype == INT64 and is_plain_int64(x):
        return <int64_t*>x.data + first
    load_run(task, x, x.data + first * x.strides[0], x.strides[0], <char*>room, dtype, n)
    return room


cdef inline int find_greatest(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Find the greatest of 1-D integers when they are seen as uint64, so that a negative one beats all others."""
    cdef uint64_t* result = <uint64_t*>(<const Binning*>task.parameters).greatest
    cdef int64_t room[RUN]
    cdef const int64_t* values
    cdef uint64_t greatest = 0, expected = 0, found
    cdef Py_ssize_t count, i
    while begin < end:
        count = min(end - begin, <Py_ssize_t>RUN)
        values = load_wide(task, &task.arrays[0], begin, room, INT64, count)
        for i in range(count):
            greatest = max(greatest, <uint64_t>values[i])
        begin += count
    while expected < greatest:
        found = compare_and_swap(result, expected, greatest)
        expected = greatest if found == expected else found
    return 0


cdef inline int space_evenly(floating* edges, Py_ssize_t bins, floating low, floating high) noexcept nogil:
    """Fill the edges with the roundings of `np.linspace`. Fail unless they are finite and rise strictly."""
    cdef floating step = (high - low) / <floating>bins
    cdef bint rises = isfinite(step)
    cdef Py_ssize_t i
    edges[bins] = high
    for i in range(bins - 1, -1, -1):
        edges[i] = <floating>i * step + low
        rises &= edges[i] < edges[i + 1]
    return 0 if rises else FAILED


cdef inline int even_edges(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Space edges over the range of values, or fail. Arrays: the edges, the spans of REVERSIBLE keys, the values."""
    cdef const View* edges = &task.arrays[0]
    cdef const Span* spans = <const Span*>task.arrays[1].data
    cdef Py_ssize_t least = spans.low, greatest = spans.high, i
    for i in range(task.arrays[1].shape[0]):
        least, greatest = min(least, spans[i].low), max(greatest, spans[i].high)
    cdef int wide = wide_dtype(task.arrays[2].dtype)
    cdef double low = value_of(least, wide), high = value_of(greatest, wide)
    if edges.dtype == FLOAT64:
        return space_evenly[double](<double*>edges.data, edges.shape[0] - 1, low, high)
    return space_evenly[float](<float*>edges.data, edges.shape[0] - 1, low, high) if edges.dtype == FLOAT32 else FAILED


cdef inline int check_edges(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Fail if a 1-D array ever falls, or holds NaN."""
    cdef int64_t last
    cdef bint has_nan = load_keys(task, &task.arrays[0], task.arrays[0].shape[0] - 1, &last, 1, ASCENDING)
    return FAILED if has_nan or trend_of(task, &task.arrays[0]) != 1 else 0


cdef inline void search_bins(const Task* task, const int64_t* x, int64_t* found, Py_ssize_t n) noexcept nogil:
    """Find bins by binary search, for values in the dtype of the edges. Strays get a number that is no bin's."""
    cdef const View* edges = &task.arrays[3]
    cdef const int64_t* last = <const int64_t*>edges.data + edges.shape[0] - 1
    cdef bint may_wrap = changes_sign(task.arrays[1].dtype, edges.dtype)
    cdef Py_ssize_t i
    search_typed(Haystack(edges.data, edges.shape[0], 8, True), edges.dtype, x, found, n)
    for i in range(n):
        if edges.dtype == FLOAT64:
            found[i] -= 1 + ((<const double*>x)[i] == (<const double*>last)[0])
        else:
            found[i] = -1 if may_wrap and x[i] < 0 else found[i] - 1 - (x[i] == last[0])


cdef inline void find_bins(const Task* task, const double* x, int64_t* found, Py_ssize_t n, int method) noexcept nogil:
    """Find the bin of each value. The last bin includes its right edge, and strays get a number that is no bin's."""
    cdef const double* edges = <const double*>task.arrays[3].data
    cdef Py_ssize_t bins = task.arrays[0].shape[1] - 1, i, at
    cdef double low = edges[0], high = edges[task.arrays[3].shape[0] - 1], scale = bins / (high - low), guess
    cdef double shrink = 2.0**-64 if high - low > 2.0**900 else 1  # so that no product overflows; it rounds nothing
    cdef double last = bins - 1
    if method == SCALED:
        for i in range(n):
            guess = (x[i] - low) * (bins * shrink) / ((high - low) * shrink)
            found[i] = <int64_t>(min(guess, last) if guess > 0 else 0.)
    elif method == ANY_EDGES or not 0 < scale < INFINITY:  # a guess could be far off
        search_bins(task, <const int64_t*>x, found, n)
        return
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
    """Add up each block of values by bin, in float64 with weights and else in int64.

    Arrays: totals, whose last takes strays, in a row per block; 1-D values; weights or none; edges of 8 bytes or none.
    """
    cdef const Binning* binning = <const Binning*>task.parameters
    cdef const View* x = &task.arrays[1]
    cdef int64_t room[RUN]
    cdef int64_t numbers[RUN]
    cdef const int64_t* found
    cdef char* totals
    cdef int dtype = INT64 if binning.method == ITSELF else task.arrays[3].dtype
    cdef Py_ssize_t block, done, stop, count, i
    cdef uint64_t bins = task.arrays[0].shape[task.arrays[0].ndim - 1] - 1
    for block in range(begin, end):
        totals, done = item_at(&task.arrays[0], block, 1), block * binning.block
        stop = min(x.shape[0], done + binning.block)
        memset(totals, 0, 8 * (bins + 1))
        while done < stop:
            count = min(stop - done, <Py_ssize_t>RUN)
            found = load_wide(task, x, done, &numbers[0] if binning.method == ITSELF else &room[0], dtype, count)
            if binning.method != ITSELF:
                find_bins(task, <const double*>found, numbers, count, binning.method)
                found = numbers
            if bins > CACHED_BINS:
                for i in range(count):
                    prefetch(totals + 8 * found[i])
            if task.arrays[2].data:
                load_wide(task, &task.arrays[2], done, room, FLOAT64, count)
                for i in range(count):
                    (<double*>totals)[min(<uint64_t>found[i], bins)] += (<const double*>room)[i]
            else:
                for i in range(count):
                    (<int64_t*>totals)[min(<uint64_t>found[i], bins)] += 1
            done += count
    return 0
