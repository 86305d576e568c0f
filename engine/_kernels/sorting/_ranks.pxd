"""Argsort keys stably, and select among them. Both end in the quicksort, which bounds their work by n log n."""
from libc.math cimport sqrt
from libc.stdint cimport INT64_MAX, INT64_MIN, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from engine._kernels.abi cimport INT32, INT64
from engine._kernels.sorting._keys cimport CHUNK, load_keys
from engine._kernels.sorting.parameters cimport (
    ASCENDING, COUNTED, FEW_VALUES, MERGED_FALLS, SORTED_WHOLE, Options, Span,
)
from engine._kernels.task cimport Task, View
from engine._kernels.vec cimport Mask, all_lanes, i64, keep, lane_count, larger, smaller
from engine._kernels.vec.access cimport (
    greatest_of_lanes, least_of_lanes, load_like, spread_like, store_first, store_to, sum_of_lanes,
)
from engine._kernels.vec.compress cimport store_selected


cdef extern from * nogil:
    int leading_zeros "__builtin_clzll"(uint64_t)

cdef enum:  # the thresholds are timed by RowLengths and Patterns in asv_bench/benchmarks/order.py
    COMPARED_IN_PAIRS = 8  # the most keys that are ranked by comparing each with each
    FIRST_LOOK = 16  # keys, which rule out nearly every row that is not in order
    PATTERNED = 256  # the fewest keys that are searched for runs or repeats
    MAX_SAMPLE = 1024
    PACKED_BITS = 63
    SLOT_BITS = 10  # few values in this many slots seldom collide

ctypedef void (*Arrange)(void*, const void*, Py_ssize_t, int, const int64_t*, Py_ssize_t, int) noexcept nogil

cdef struct Bracket:
    int64_t low, high


cdef inline int bit_length(uint64_t x) noexcept nogil:
    return 64 - leading_zeros(x) if x else 0


cdef inline void arrange_values(
    const Task* task, void* target, const void* source, int dtype, Py_ssize_t n, const int64_t* ranks, Py_ssize_t count
) noexcept nogil:
    """Call `arrange` of `_quicksort.pxd`, which is compiled into one module only."""
    cdef const Options* options = <const Options*>task.parameters
    (<Arrange>options.arrange)(target, source, n, dtype, ranks, count, options.patience)


cdef inline void sort_values(const Task* task, void* data, int dtype, Py_ssize_t n) noexcept nogil:
    """Sort contiguous, aligned elements of 4 or 8 bytes in place, with NaN last."""
    arrange_values(task, data, data, dtype, n, NULL, 0)


cdef inline void sort_keys(const Task* task, int64_t* keys, Py_ssize_t n) noexcept nogil:
    sort_values(task, keys, INT64, n)


cdef inline Span span_of(const int64_t* keys, Py_ssize_t n) noexcept nogil:
    """Describe n > 0 keys."""
    cdef int64_t low = keys[0], high = low, falls = 0, rises = 0, one = 1
    cdef Py_ssize_t done = 1
    cdef i64 x, before, lows, highs, fallen, risen
    if n > 4 * lane_count(x):
        lows = highs = spread_like(x, keys)
        fallen = risen = spread_like(x, &falls)
        while done + lane_count(x) <= n:
            x, before = load_like(x, keys + done), load_like(x, keys + done - 1)
            lows, highs = smaller(lows, x), larger(highs, x)
            fallen = fallen + keep(x < before, spread_like(x, &one))
            risen = risen + keep(x > before, spread_like(x, &one))
            done += lane_count(x)
        store_first(least_of_lanes(lows), &low, 1)
        store_first(greatest_of_lanes(highs), &high, 1)
        store_first(sum_of_lanes(fallen), &falls, 1)
        store_first(sum_of_lanes(risen), &rises, 1)
    while done < n:
        falls, rises = falls + (keys[done] < keys[done - 1]), rises + (keys[done] > keys[done - 1])
        low, high, done = min(low, keys[done]), max(high, keys[done]), done + 1
    return Span(low, high, keys[0], keys[n - 1], falls, rises)


cdef inline int trend_of(const Task* task, const View* row) noexcept nogil:
    """Return 1 if a 1-D array never falls, or else -1 if it never rises, or else 0."""
    cdef int64_t keys[CHUNK]
    cdef Py_ssize_t done = 0, count = min(row.shape[0], <Py_ssize_t>FIRST_LOOK), falls = 0, rises = 0
    cdef Span span
    while count > 1 and not (falls and rises):
        load_keys(task, row, done, keys, count, ASCENDING)
        span = span_of(keys, count)
        falls, rises, done = falls + span.falls, rises + span.rises, done + count - 1
        count = min(row.shape[0] - done, 4 * count, <Py_ssize_t>CHUNK)
    return 1 if not falls else -1 if not rises else 0


# Note [Packed argsort]
# A key's leading bits and its position share one word, so that a plain sort of the words is a stable argsort. Words
# that agree in the leading bits are then sorted again, by the bits that were dropped. Each round uses 63 - log2(n)
# bits or more.

cdef inline int dropped_bits(int64_t low, int64_t high, int position_bits) noexcept nogil:
    return max(0, bit_length(<uint64_t>high - <uint64_t>low) + position_bits - <int>PACKED_BITS)


cdef inline int64_t packed(int64_t key, int64_t position, int64_t low, int dropped, int position_bits) noexcept nogil:
    return (<uint64_t>key - <uint64_t>low) >> dropped << position_bits | position


cdef inline void unpack(
    const Task* task, const int64_t* keys, const int64_t* words, int64_t* order, Py_ssize_t n, int dropped, int bits
) noexcept nogil:
    """Extract positions from sorted words, perhaps in place. Whole vectors pass while no word ties with the next."""
    cdef int64_t mask = (1LL << bits) - 1, leading
    cdef Py_ssize_t i = 0, start
    cdef i64 x
    cdef i64 masks = spread_like(x, &mask)
    while i < n:
        while i + lane_count(x) < n:
            x = load_like(x, words + i)
            if dropped and not all_lanes((x ^ load_like(x, words + i + 1)) > masks):
                break
            store_to(x & masks, order + i)
            i += lane_count(x)
        start, leading = i, words[i] >> bits
        while i < n and words[i] >> bits == leading:
            order[i] = words[i] & mask
            i += 1
        if dropped and i - start > 1:
            reorder(task, keys, order + start, i - start, bits)


cdef inline void reorder(const Task* task, const int64_t* keys, int64_t* order, Py_ssize_t n, int bits) noexcept nogil:
    """Sort ascending positions, each below 2^bits, by their keys."""
    cdef int64_t low = keys[order[0]], high = low
    cdef bint falls = False
    cdef Py_ssize_t i
    for i in range(1, n):
        falls |= keys[order[i]] < high
        low, high = min(low, keys[order[i]]), max(high, keys[order[i]])
    cdef int dropped = dropped_bits(low, high, bits)
    if falls:
        for i in range(n):
            order[i] = packed(keys[order[i]], order[i], low, dropped, bits)
        sort_keys(task, order, n)
        unpack(task, keys, order, order, n, dropped, bits)


cdef inline void order_reversed(const int64_t* keys, int64_t* order, Py_ssize_t n, int64_t* starts) noexcept nogil:
    """Argsort keys that never rise. The runs of ties change places, and each keeps its own order."""
    cdef Py_ssize_t start = 0, stop = n, i
    starts[0] = 0
    for i in range(1, n):
        start = max(start, i & -<Py_ssize_t>(keys[i] != keys[i - 1]))
        starts[i] = start
    for i in range(n - 1, -1, -1):
        order[n - stop + i - starts[i]] = i
        stop += (i - stop) & -<Py_ssize_t>(starts[i] == i)


cdef inline void order_counted(
    const int64_t* keys, int64_t* order, Py_ssize_t n, int64_t low, Py_ssize_t values, int64_t* places
) noexcept nogil:
    """Argsort keys from `low` to `low + values - 1` by counting them."""
    cdef int64_t total = 0, at
    cdef Py_ssize_t i
    memset(places, 0, 8 * values)
    for i in range(n):
        places[keys[i] - low] += 1
    for i in range(values):
        places[i], total = total, total + places[i]
    for i in range(n):
        at = places[keys[i] - low]
        places[keys[i] - low], order[at] = at + 1, i


cdef inline bint rank_few_values(const int64_t* keys, Py_ssize_t n, int64_t* ranks) noexcept nogil:
    """Rank each key among the distinct ones. Return False when those reach FEW_VALUES, as most rows do at once."""
    cdef uint8_t slots[1 << SLOT_BITS]  # a hash table of places in `seen`, counted from 1
    cdef int64_t seen[FEW_VALUES]
    cdef int64_t rank_of[FEW_VALUES]
    cdef Py_ssize_t count = 1, slot, i, j
    memset(slots, 0, sizeof(slots))
    for i in range(n):
        slot = (<uint64_t>keys[i] ^ <uint64_t>keys[i] >> 32) * 0x9E3779B97F4A7C15ULL >> (64 - <int>SLOT_BITS)
        while slots[slot] and seen[slots[slot]] != keys[i]:
            slot = (slot + 1) % sizeof(slots)
        if not slots[slot]:
            if count == FEW_VALUES:
                return False
            slots[slot], seen[count], count = count, keys[i], count + 1
        ranks[i] = slots[slot]
    for i in range(1, count):
        rank_of[i] = 0
        for j in range(1, count):
            rank_of[i] += seen[j] < seen[i]
    for i in range(n):
        ranks[i] = rank_of[ranks[i]]
    return True


cdef inline Py_ssize_t end_of_run(const int64_t* words, Py_ssize_t start, Py_ssize_t n) noexcept nogil:
    while start + 1 < n and words[start] < words[start + 1]:
        start += 1
    return min(start + 1, n)


cdef inline void merge_runs(const int64_t* words, int64_t* merged, Py_ssize_t n) noexcept nogil:
    """Halve the number of ascending runs."""
    cdef Py_ssize_t left, right, middle, stop = 0, second
    while stop < n:
        left = stop
        right = middle = end_of_run(words, left, n)
        stop = end_of_run(words, middle, n)
        while left < middle and right < stop:
            second = words[right] < words[left]
            merged[left + right - middle] = min(words[left], words[right])
            left, right = left + 1 - second, right + second
        memcpy(merged + left + right - middle, words + left, 8 * (middle - left))
        memcpy(merged + right, words + right, 8 * (stop - right))


cdef inline void order_packed(
    const Task* task, const int64_t* keys, int64_t* order, Py_ssize_t n, int64_t* work, Span span
) noexcept nogil:
    cdef int bits = bit_length(n - 1), dropped = dropped_bits(span.low, span.high, bits)
    cdef int merges = bit_length(span.falls) if span.falls < MERGED_FALLS and n >= PATTERNED else 0
    cdef int64_t* words = work if merges % 2 else order
    cdef int64_t* spare = order if merges % 2 else work
    cdef int32_t* halves = <int32_t*>work
    cdef Py_ssize_t i
    if not merges and bit_length(<uint64_t>span.high - <uint64_t>span.low) + bits < 32:  # half words sort twice as fast
        for i in range(n):
            halves[i] = (keys[i] - span.low) << bits | i
        sort_values(task, halves, INT32, n)
        for i in range(n):
            order[i] = halves[i] & ((1U << bits) - 1)
        return
    for i in range(n):
        words[i] = packed(keys[i], i, span.low, dropped, bits)
    if not merges:
        sort_keys(task, words, n)
    for _ in range(merges):
        merge_runs(words, spare, n)
        words, spare = spare, words
    unpack(task, keys, order, order, n, dropped, bits)


cdef inline void argsort_keys(
    const Task* task, const int64_t* keys, int64_t* order, Py_ssize_t n, int64_t* work, Span span
) noexcept nogil:
    """Argsort n > 0 keys stably, given their span. `work` has room for n elements."""
    cdef uint64_t width = <uint64_t>span.high - <uint64_t>span.low
    cdef int64_t places[FEW_VALUES]
    cdef Py_ssize_t i, j, at, first = n - 1 if span.falls else 0, step = -1 if span.falls else 1
    if span.falls == 0 or span.falls == n - 1:
        for i in range(n):
            order[i] = first + i * step
    elif n <= COMPARED_IN_PAIRS:
        for i in range(n):
            at = 0
            for j in range(n):
                at += (keys[j] < keys[i]) | (keys[j] == keys[i]) & (j < i)
            order[at] = i
    elif not span.rises:
        order_reversed(keys, order, n, work)
    elif width < <uint64_t>min(n, <Py_ssize_t>COUNTED):
        order_counted(keys, order, n, span.low, width + 1, work)
    elif n >= PATTERNED and rank_few_values(keys, n, work):
        order_counted(work, order, n, 0, FEW_VALUES, places)
    else:
        order_packed(task, keys, order, n, work, span)


cdef inline Py_ssize_t sample_position(Py_ssize_t number, Py_ssize_t step) noexcept nogil:
    """Return one position in each stretch of `step`, at an offset that follows no short period."""
    return number * step + <Py_ssize_t>(<uint64_t>(<unsigned>number * 2654435769U) * <uint64_t>step >> 32)


cdef inline Bracket bracket(const int64_t* sample, Py_ssize_t size, double fraction, double deviations) noexcept nogil:
    """Return two keys of a sorted sample that are likely to enclose that quantile of all the keys."""
    cdef double margin = deviations * sqrt(size * fraction * (1 - fraction)) + 1
    cdef double first = fraction * size - margin, last = fraction * size + margin
    return Bracket(
        sample[<Py_ssize_t>first] if first >= 0 else INT64_MIN, sample[<Py_ssize_t>last] if last < size else INT64_MAX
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
    """Put the key of that rank, and the next or the same again, in `pair`. Samples narrow down the keys first."""
    cdef int64_t sample[MAX_SAMPLE]
    cdef const int64_t* left = keys
    cdef Py_ssize_t count = n, at = rank, before = 2 * n, size, step, below, i
    cdef Bracket span
    while SORTED_WHOLE < count < before - before // 8:
        size = min(<Py_ssize_t>MAX_SAMPLE, <Py_ssize_t>1 << (bit_length(count - 1) + 3) // 2)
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
    pair[0], pair[1] = at, at + 1
    arrange_values(task, work, left, INT64, count, pair, 1 + with_next)
    pair[0], pair[1] = work[at], work[at + with_next]
