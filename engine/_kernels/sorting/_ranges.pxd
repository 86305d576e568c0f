"""Group the positions of one long row by ranges of keys. `_ops/sorting/ranges.py` drives these kernels.

The arrays are an int64 table with a row per block and a column per range; the 1-D source; the greatest key of each
range, ascending; and for `place_by_range` the contiguous output. A work item is a block.
"""
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from engine._kernels.sorting._keys cimport CHUNK, load_keys
from engine._kernels.sorting.parameters cimport ASCENDING, BLOCK, SLACK
from engine._kernels.task cimport Task
from engine._kernels.vec cimport Mask, i64, lane_count
from engine._kernels.vec.access cimport first_lanes, lane_numbers, load_like, spread_like
from engine._kernels.vec.compress cimport store_selected


cdef inline int count_up_to_limits(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Fill the table with how many keys of each block lie in each range or before it."""
    cdef int64_t keys[CHUNK]
    cdef const int64_t* limits = <const int64_t*>task.arrays[2].data
    cdef Py_ssize_t ranges = task.arrays[2].shape[0], start = begin * <Py_ssize_t>BLOCK, count, found, which, i
    cdef Py_ssize_t stop = min(end * <Py_ssize_t>BLOCK, task.arrays[1].shape[0])
    cdef int64_t* counts = <int64_t*>task.arrays[0].data
    memset(counts + begin * ranges, 0, 8 * (end - begin) * ranges)
    while start < stop:
        count = min(stop - start, <Py_ssize_t>CHUNK)
        load_keys(task, &task.arrays[1], start, keys, count, ASCENDING)
        for which in range(ranges):
            found = 0
            for i in range(count if which + 1 < ranges else 0):
                found += keys[i] <= limits[which]
            counts[start // <Py_ssize_t>BLOCK * ranges + which] += found if which + 1 < ranges else count
        start += count
    return 0


cdef inline Py_ssize_t list_range(
    const int64_t* keys, Py_ssize_t n, int64_t first, const int64_t* limit, bint is_least, int64_t* positions
) noexcept nogil:
    """List the positions, from `first` on, of the keys up to `limit[0]` and above the limit before it. Count them."""
    cdef int64_t step
    cdef Py_ssize_t done = 0, found = 0
    cdef i64 x
    cdef i64 highs = spread_like(x, limit), lows = spread_like(x, limit if is_least else limit - 1)
    cdef i64 places = lane_numbers(x) + spread_like(x, &first)
    cdef Mask outside
    step = lane_count(x)
    while done < n:
        x = load_like(x, keys + done)
        outside = x > highs if is_least else (x > highs) | ~(x > lows)
        if done + step > n:
            outside = outside | ~first_lanes(x, n - done)
        found += store_selected(places, ~outside, positions + found)
        places, done = places + spread_like(x, &step), done + step
    return found


cdef inline int place_by_range(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Write each block's positions in order. An entry of the table is a pair: where they start and stop in the output.

    The stop also holds if another thread has changed the source since it was counted.
    """
    cdef int64_t keys[CHUNK]
    cdef int64_t positions[CHUNK + SLACK]
    cdef const int64_t* limits = <const int64_t*>task.arrays[2].data
    cdef Py_ssize_t ranges = task.arrays[2].shape[0], start = begin * <Py_ssize_t>BLOCK, count, found, which
    cdef Py_ssize_t stop = min(end * <Py_ssize_t>BLOCK, task.arrays[1].shape[0])
    cdef int64_t* room
    while start < stop:
        count = min(stop - start, <Py_ssize_t>CHUNK)
        load_keys(task, &task.arrays[1], start, keys, count, ASCENDING)
        for which in range(ranges):
            room = <int64_t*>task.arrays[0].data + 2 * (start // <Py_ssize_t>BLOCK * ranges + which)
            if room[0] < room[1]:
                found = min(list_range(keys, count, start, limits + which, which == 0, positions), room[1] - room[0])
                memcpy(<int64_t*>task.arrays[3].data + room[0], positions, 8 * found)
                room[0] += found
        start += count
    return 0
