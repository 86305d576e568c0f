"""Make and check the edges of bins, and count values in them."""

from cython cimport floating
from libc.math cimport INFINITY, fabs, isfinite
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from engine._kernels.abi cimport FLOAT32, FLOAT64, INT64
from engine._kernels.histogram.parameters cimport EDGES, ITSELF, MAX_AXES, Binning
from engine._kernels.sorting._keys cimport load_keys, value_of, wide_dtype
from engine._kernels.sorting._ranks cimport trend_of
from engine._kernels.sorting._search cimport Haystack, changes_sign, search_typed
from engine._kernels.sorting.parameters cimport ASCENDING, FAILED, Span
from engine._kernels.task cimport Task, View, item_at, load_run
from engine._kernels.vec cimport Mask, abs, any_lane, f64, floor, lane_count, select, signed_bits
from engine._kernels.vec.access cimport load_like, store_to
from engine._kernels.vec.compress cimport prefetch


cdef extern from * nogil:
    uint64_t compare_and_swap "__sync_val_compare_and_swap"(uint64_t*, uint64_t, uint64_t)

cdef enum:
    CACHED_BINS = 65536  # the totals of more are prefetched
    RUN = 512  # elements that pass through the first-level cache together


cdef inline int64_t* load_wide(
    const Task* task, const View* x, Py_ssize_t first, int64_t* room, int dtype, Py_ssize_t n
) noexcept nogil:
    """Return part of a 1-D array as a dtype of 8 bytes. It is copied to `room` unless it is laid out so already."""
    if x.dtype == dtype and x.strides[0] == 8 and not x.swapped and not <size_t>x.data & 7:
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


cdef inline void search_bins(
    const View* edges, int dtype, const int64_t* x, int64_t* found, Py_ssize_t n
) noexcept nogil:
    """Find bins by binary search, for values that were cast from `dtype` to that of the edges."""
    cdef const int64_t* last = <const int64_t*>edges.data + edges.shape[0] - 1
    cdef bint may_wrap = changes_sign(dtype, edges.dtype)
    cdef Py_ssize_t i
    search_typed(Haystack(edges.data, edges.shape[0], 8, True), edges.dtype, x, found, n)
    for i in range(n):
        if edges.dtype == FLOAT64:
            found[i] -= 1 + ((<const double*>x)[i] == (<const double*>last)[0])
        else:
            found[i] = -1 if may_wrap and x[i] < 0 else found[i] - 1 - (x[i] == last[0])


cdef inline void scale_to_bins(
    const double* ends, Py_ssize_t bins, const double* x, int64_t* found, Py_ssize_t n
) noexcept nogil:
    """Find bins by ATen's formula, which knows only the two ends of the range."""
    cdef double low = ends[0], high = ends[1], last = bins - 1, guess
    cdef double shrink = 2.0**-64 if high - low > 2.0**900 else 1  # so that no product overflows; it rounds nothing
    cdef Py_ssize_t i
    for i in range(n):
        guess = (x[i] - low) * (bins * shrink) / ((high - low) * shrink)
        found[i] = <int64_t>(min(guess, last) if guess > 0 else 0.)
    for i in range(n):
        found[i] = found[i] if (x[i] >= low) & (x[i] <= high) else bins


# Note [Guessed bins]
# The guess (x - low) * scale never falls as x rises, roundings included. So if the guess for every edge is within some
# margin of the edge's number, a guess that is further than that from an integer has the right bin as its floor. With a
# margin below a half, any other guess is off by one bin at most, which a look at two edges settles.

cdef inline double margin_of(const View* view) noexcept nogil:
    """Return the margin of Note [Guessed bins] for some edges. It is infinite if they allow no guess."""
    if view.dtype != FLOAT64:
        return INFINITY
    cdef const double* edges = <const double*>view.data
    cdef Py_ssize_t bins = view.shape[0] - 1, i
    cdef double scale = bins / (edges[bins] - edges[0]), margin = 0 if 0 < scale < INFINITY else INFINITY
    for i in range(bins + 1):
        margin = max(margin, fabs((edges[i] - edges[0]) * scale - i))
        if not margin < 0.5:
            return INFINITY
    return margin + 2.0**-50  # which covers the roundings of the test


cdef inline void settle_bins(const View* view, const double* x, int64_t* found, Py_ssize_t n) noexcept nogil:
    """Guess bins, and correct them by the edges on both sides."""
    cdef const double* edges = <const double*>view.data
    cdef Py_ssize_t bins = view.shape[0] - 1, at, i
    cdef double low = edges[0], high = edges[bins], scale = bins / (high - low), last = bins - 1, guess
    for i in range(n):
        guess = (x[i] - low) * scale
        found[i] = <int64_t>(min(guess, last) if guess > 0 else 0.)
    for i in range(n):
        at = found[i]
        found[i] = at + (x[i] >= edges[at + 1]) - (x[i] < edges[at])
    for i in range(n):
        found[i] = min(found[i], bins - 1) if x[i] <= high else bins


cdef inline void guess_bins(
    const View* view, double margin, const double* x, int64_t* found, Py_ssize_t n
) noexcept nogil:
    """Find bins as Note [Guessed bins] says. The memory after the values is fetched meanwhile."""
    cdef Py_ssize_t bins = view.shape[0] - 1, done = 0, line
    cdef double low = (<const double*>view.data)[0], high = (<const double*>view.data)[bins]
    cdef double scale = bins / (high - low)
    cdef f64 values, guess, whole
    cdef Mask inside
    while done + lane_count(values) <= n:
        for line in range((lane_count(values) + 7) // 8):
            prefetch(x + RUN + done + 8 * line)
        values = load_like(values, x + done)
        inside = (values >= low) & (values <= high)
        guess = (values - low) * scale
        whole = floor(guess)
        if any_lane(inside & (abs(guess - whole - 0.5) >= 0.5 - margin)):
            break  # values that lie on edges, such as integers, seldom come alone
        whole = select(inside, whole, <double>bins) + 2.0**52  # which puts the integer in the low bits
        store_to(signed_bits(whole) & 0xFFFFFFFFFFFFFLL, found + done)
        done += lane_count(values)
    settle_bins(view, x + done, found + done, n - done)


cdef inline const int64_t* find_bins(
    const Task* task, int axis, double margin, Py_ssize_t first, int64_t* found, Py_ssize_t n
) noexcept nogil:
    """Return the bins along one axis of up to RUN values, most often in `found`.

    The last bin includes its right edge, and a stray gets a number that is no bin's.
    """
    cdef const View* x = &task.arrays[2 + 2 * axis]
    cdef const View* edges = x + 1
    cdef int method = (<const Binning*>task.parameters).method
    cdef int64_t room[RUN]
    if method == ITSELF:
        return load_wide(task, x, first, found, INT64, n)
    cdef const int64_t* values = load_wide(task, x, first, room, edges.dtype, n)
    if method != EDGES:
        scale_to_bins(<const double*>edges.data, task.arrays[0].shape[1] - 1, <const double*>values, found, n)
    elif margin < 0.5:
        guess_bins(edges, margin, <const double*>values, found, n)
    else:
        search_bins(edges, x.dtype, values, found, n)
    return found


cdef inline void add_axis(
    int64_t* found, uint64_t bins, const int64_t* inner, uint64_t inner_bins, Py_ssize_t n
) noexcept nogil:
    """Number the bins of a grid in C order, from those along its outer axes and along the next one."""
    cdef Py_ssize_t i
    for i in range(n):
        found[i] = found[i] * inner_bins + inner[i] | -<int64_t>(
            (<uint64_t>found[i] >= bins) | (<uint64_t>inner[i] >= inner_bins)
        )


cdef inline int count_bins(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Add up each block of values by bin, in float64 with weights and else in int64.

    Arrays: totals, whose last takes strays, in a row per block; weights or none; and for each axis 1-D values, and
    edges of 8 bytes or none.
    """
    cdef const Binning* binning = <const Binning*>task.parameters
    cdef int64_t room[RUN]
    cdef int64_t numbers[RUN]
    cdef double margins[MAX_AXES]
    cdef const int64_t* found
    cdef const double* weights
    cdef char* totals
    cdef Py_ssize_t block, done, stop, count, outer, inner, i
    cdef uint64_t bins = task.arrays[0].shape[task.arrays[0].ndim - 1] - 1
    cdef int axis
    for axis in range(binning.axes):
        margins[axis] = margin_of(&task.arrays[3 + 2 * axis]) if binning.method == EDGES else INFINITY
    for block in range(begin, end):
        totals, done = item_at(&task.arrays[0], block, 1), block * binning.block
        stop = min(task.arrays[2].shape[0], done + binning.block)
        memset(totals, 0, 8 * (bins + 1))
        while done < stop:
            count, outer = min(stop - done, <Py_ssize_t>RUN), 1
            found = find_bins(task, 0, margins[0], done, numbers, count)
            for axis in range(1, binning.axes):
                outer, inner = outer * (task.arrays[1 + 2 * axis].shape[0] - 1), task.arrays[3 + 2 * axis].shape[0] - 1
                add_axis(numbers, outer, find_bins(task, axis, margins[axis], done, room, count), inner, count)
            if bins > CACHED_BINS:
                for i in range(count):
                    prefetch(totals + 8 * found[i])
            if task.arrays[1].data:
                weights = <const double*>load_wide(task, &task.arrays[1], done, room, FLOAT64, count)
                for i in range(count):
                    (<double*>totals)[min(<uint64_t>found[i], bins)] += weights[i]
            else:
                for i in range(count):
                    (<int64_t*>totals)[min(<uint64_t>found[i], bins)] += 1
            done += count
    return 0
