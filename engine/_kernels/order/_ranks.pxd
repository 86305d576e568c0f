"""Stable argsort and selection among keys. Both end in NumPy's sort, which bounds their work by n log n."""
from libc.math cimport sqrt
from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t, uint64_t
from libc.string cimport memcpy, memset

from engine._kernels.order._rows cimport SORT_FLOAT64, SORT_INT64, Sort
from engine._kernels.task cimport Task
from engine._kernels.vec cimport Mask, any_lane, i64, keep, lane_count, larger, no_lanes, smaller
from engine._kernels.vec.access cimport (
    greatest_of_lanes, least_of_lanes, load_like, spread_like, store_first, sum_of_lanes,
)
from engine._kernels.vec.compress cimport store_selected


cdef extern from * nogil:
    int leading_zeros "__builtin_clzll"(uint64_t)

cdef enum:  # the thresholds are timed by RowLengths in asv_bench/benchmarks/order.py
    INSERTED = 6  # the most keys that are sorted by insertion
    SORTED_WHOLE = 128  # the most keys that a selection sorts without narrowing them down
    COUNTED = 65536  # keys that span less than this, and than their number, are sorted by counting
    LARGEST_SAMPLE = 1024
    PACKED_BITS = 61

cdef struct Span:
    int64_t low, high
    bint ascending


cdef inline int bit_length(uint64_t x) noexcept nogil:
    return 64 - leading_zeros(x) if x else 0


cdef inline void sort_keys(const Task* task, int64_t* keys, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i, j
    if n > INSERTED:
        (<Sort>task.integers[SORT_INT64])(keys, n, NULL)
        return
    for i in range(1, n):
        for j in range(i, 0, -1):
            keys[j - 1], keys[j] = min(keys[j - 1], keys[j]), max(keys[j - 1], keys[j])


cdef inline Span span_of(const int64_t* keys, const int64_t* order, Py_ssize_t n) noexcept nogil:
    """Of n > 0 keys: the first ones, or those at the positions in `order`."""
    cdef int64_t low = keys[order[0] if order else 0], high = low, key, descents = 0
    cdef Py_ssize_t done = 1, i
    cdef i64 x, lows, highs
    cdef Mask falls = no_lanes()
    if not order and n > 4 * lane_count(x):
        lows = highs = spread_like(x, keys)
        while done + lane_count(x) <= n:
            x = load_like(x, keys + done)
            lows, highs, falls = smaller(lows, x), larger(highs, x), falls | (x < load_like(x, keys + done - 1))
            done += lane_count(x)
        store_first(least_of_lanes(lows), &low, 1)
        store_first(greatest_of_lanes(highs), &high, 1)
        descents = any_lane(falls)
    for i in range(done, n):
        key = keys[order[i] if order else i]
        descents += key < keys[order[i - 1] if order else i - 1]
        low, high = min(low, key), max(high, key)
    return Span(low, high, descents == 0)


# Note [Packed argsort]
# A key's leading bits and its position share one word, so that a plain sort of the words is a stable argsort. The
# words are made positive normal doubles, which vector units compare faster than integers. Words that agree in the
# leading bits are then sorted again, by the bits that were dropped. Each round uses 61 - log2(n) bits or more.

cdef inline int dropped_bits(int64_t low, int64_t high, int position_bits) noexcept nogil:
    return max(0, bit_length(<uint64_t>high - <uint64_t>low) + position_bits - <int>PACKED_BITS)


cdef inline int64_t packed(int64_t key, int64_t position, int64_t low, int dropped, int position_bits) noexcept nogil:
    return 1ULL << <int>PACKED_BITS | (<uint64_t>key - <uint64_t>low) >> dropped << position_bits | position


cdef inline void unpack(
    const Task* task, const int64_t* keys, const int64_t* words, int64_t* order, Py_ssize_t n, int dropped, int bits
) noexcept nogil:
    """Positions from sorted words, perhaps in place."""
    cdef int64_t mask = (1LL << bits) - 1, leading
    cdef Py_ssize_t i = 0, start
    if not dropped:
        for i in range(n):
            order[i] = words[i] & mask
        return
    while i < n:
        start, leading = i, words[i] >> bits
        while i < n and words[i] >> bits == leading:
            order[i] = words[i] & mask
            i += 1
        if i - start > 1:
            reorder(task, keys, order + start, i - start, bits)


cdef inline void reorder(const Task* task, const int64_t* keys, int64_t* order, Py_ssize_t n, int bits) noexcept nogil:
    """Sort ascending positions, each below 2^bits, by their keys."""
    cdef Span span = span_of(keys, order, n)
    cdef int dropped = dropped_bits(span.low, span.high, bits)
    cdef Py_ssize_t i
    if not span.ascending:
        for i in range(n):
            order[i] = packed(keys[order[i]], order[i], span.low, dropped, bits)
        sort_keys(task, order, n)
        unpack(task, keys, order, order, n, dropped, bits)


cdef inline void argsort_keys(
    const Task* task, const int64_t* keys, int64_t* order, Py_ssize_t n, int64_t* work
) noexcept nogil:
    """Stable, for n > 0. `work` has room for n items."""
    cdef Span span = span_of(keys, NULL, n)
    cdef int64_t low = span.low, total = 0, at
    cdef uint64_t width = <uint64_t>span.high - <uint64_t>low
    cdef int bits = bit_length(n - 1), dropped = dropped_bits(low, span.high, bits)
    cdef Py_ssize_t i, j
    if span.ascending:
        for i in range(n):
            order[i] = i
    elif n <= 2 * INSERTED:
        for i in range(n):
            at = 0
            for j in range(n):
                at += (keys[j] < keys[i]) | (keys[j] == keys[i]) & (j < i)
            order[at] = i
    elif width < <uint64_t>min(n, <Py_ssize_t>COUNTED):
        memset(work, 0, 8 * (width + 1))
        for i in range(n):
            work[keys[i] - low] += 1
        for i in range(<Py_ssize_t>width + 1):
            work[i], total = total, total + work[i]
        for i in range(n):
            at = work[keys[i] - low]
            work[keys[i] - low], order[at] = at + 1, i
    else:
        for i in range(n):
            order[i] = packed(keys[i], i, low, dropped, bits)
        (<Sort>task.integers[SORT_FLOAT64])(order, n, NULL)
        unpack(task, keys, order, order, n, dropped, bits)


cdef inline Py_ssize_t sample_position(Py_ssize_t number, Py_ssize_t step) noexcept nogil:
    """One position in each stretch of `step`, at an offset that follows no short period."""
    return number * step + <Py_ssize_t>(<uint64_t>(<unsigned>number * 2654435769U) * <uint64_t>step >> 32)


cdef inline Span bracket(const int64_t* sample, Py_ssize_t size, double fraction, double deviations) noexcept nogil:
    """Two keys of a sorted sample that are likely to enclose that quantile of all the keys."""
    cdef double margin = deviations * sqrt(size * fraction * (1 - fraction)) + 1
    cdef double first = fraction * size - margin, last = fraction * size + margin
    return Span(
        sample[<Py_ssize_t>first] if first >= 0 else INT64_MIN, sample[<Py_ssize_t>last] if last < size else INT64_MAX,
        False,
    )


cdef inline Py_ssize_t keep_between(
    const int64_t* keys, Py_ssize_t n, int64_t low, int64_t high, int64_t* kept, Py_ssize_t* below
) noexcept nogil:
    """Copy the keys from `low` to `high`, perhaps in place, and count those below."""
    cdef int64_t under = 0, one = 1, key
    cdef i64 x
    cdef i64 lows = spread_like(x, &low), highs = spread_like(x, &high), ones = spread_like(x, &one)
    cdef i64 counts = spread_like(x, &under)
    cdef Mask less
    cdef Py_ssize_t done = 0, count = 0, i
    while done + lane_count(x) <= n:
        x = load_like(x, keys + done)
        less = x < lows
        counts = counts + keep(less, ones)
        count += store_selected(x, ~(less | (x > highs)), kept + count)
        done += lane_count(x)
    store_first(sum_of_lanes(counts), &under, 1)
    for i in range(done, n):
        key = keys[i]
        kept[count] = key
        under += key < low
        count += (key >= low) & (key <= high)
    below[0] = under
    return count


cdef inline void select_keys(
    const Task* task, const int64_t* keys, Py_ssize_t n, Py_ssize_t rank, bint with_next, int64_t* work, int64_t* pair
) noexcept nogil:
    """The key of that rank, and the next or the same again. Samples narrow the keys down until few are left to sort."""
    cdef int64_t sample[LARGEST_SAMPLE]
    cdef const int64_t* left = keys
    cdef Py_ssize_t count = n, at = rank, before = 2 * n, size, step, below, i
    cdef Span span
    while SORTED_WHOLE < count < before - before // 8:
        size = min(<Py_ssize_t>LARGEST_SAMPLE, <Py_ssize_t>1 << (bit_length(count - 1) + 3) // 2)
        step = count // size
        for i in range(size):
            sample[i] = left[sample_position(i, step)]
        sort_keys(task, sample, size)
        span = bracket(sample, size, (at + 0.5) / count, 2.3)
        before, count = count, keep_between(left, count, span.low, span.high, work, &below)
        left, at = work, at - below
        if at < 0 or at + with_next >= count:  # the sample misled
            left, count, at = keys, n, rank
            break
        if span.low == span.high:
            pair[0] = pair[1] = span.low
            return
    if left != work:
        memcpy(work, left, 8 * count)
    sort_keys(task, work, count)
    pair[0], pair[1] = work[at], work[at + with_next]
