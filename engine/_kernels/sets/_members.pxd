"""Test values for membership of a set. `_ops/sets/membership.py` drives these kernels.

Arrays: one table, as `_table.pxd` describes it; 1-D values; and for `find_members` a contiguous bool for each value.
"""
from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t, uint64_t
from libc.string cimport memset

from engine._kernels.sets._table cimport (
    AHEAD, HOMES, Table, find_homes, insert, load_common_keys, new_table, search, table_at,
)
from engine._kernels.sets.parameters cimport BUCKET_COUNT, BUCKET_WORDS, KEY_RANGE, LEAST_KEY, Hashing
from engine._kernels.sorting._keys cimport CHUNK
from engine._kernels.task cimport Task, View
from engine._kernels.vec.compress cimport prefetch


cdef inline bint choose_bitmap(const Task* task, const Table* table) noexcept nogil:
    """Clear a bit for each key in the values' range and one for strays, if the memory of the buckets holds as many."""
    cdef const View* values = &task.arrays[4]
    cdef int64_t keys[CHUNK]
    cdef int64_t low = INT64_MAX, high = INT64_MIN
    cdef Py_ssize_t done = 0, count, i
    while done < values.shape[0]:
        count = min(values.shape[0] - done, <Py_ssize_t>CHUNK)
        load_common_keys(task, values, done, keys, count)
        for i in range(count):
            low, high = min(low, keys[i]), max(high, keys[i])
        if <uint64_t>(high - low) >= <uint64_t>(64 * BUCKET_WORDS * table.max_buckets - 1):
            return False
        done += count
    table.state[<int>BUCKET_COUNT], table.state[<int>LEAST_KEY], table.state[<int>KEY_RANGE] = 0, low, high - low + 1
    memset(table.words, 0, 8 * ((high - low + 1) // 64 + 1))
    return True


cdef inline int make_set(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Put one value or more in a bitmap if their range is narrow, and else in the hash table."""
    cdef const View* values = &task.arrays[4]
    cdef Table table = table_at(task, 0)
    cdef bint is_bitmap = choose_bitmap(task, &table)
    cdef int64_t keys[CHUNK]
    cdef Py_ssize_t done = 0, count, i
    cdef uint64_t low = table.state[<int>LEAST_KEY], width = table.state[<int>KEY_RANGE], bit
    if not is_bitmap:
        table = new_table(task, 0)
    while done < values.shape[0]:
        count = min(values.shape[0] - done, <Py_ssize_t>CHUNK)
        load_common_keys(task, values, done, keys, count)
        if is_bitmap:
            for i in range(count):
                bit = min(keys[i] - low, width - 1)  # another thread may have changed the values
                table.words[bit // 64] |= 1ULL << bit % 64
        else:
            insert(&table, keys, count, NULL, NULL, 0)
        done += count
    return 0


cdef inline int find_members(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Look each value up. NaN is in no set."""
    cdef Table table = table_at(task, 0)
    cdef const int64_t* words = table.words
    cdef int64_t keys[CHUNK]
    cdef uint64_t homes[HOMES]
    cdef char* out
    cdef char invert = (<const Hashing*>task.parameters).invert
    cdef Py_ssize_t buckets = table.buckets, count, nans, bucket, i
    cdef uint64_t low = table.state[<int>LEAST_KEY], width = table.state[<int>KEY_RANGE], bit
    while begin < end:
        count, out = min(end - begin, <Py_ssize_t>CHUNK), task.arrays[5].data + begin
        nans = load_common_keys(task, &task.arrays[4], begin, keys, count)
        if buckets:
            find_homes(&table, keys, count, homes)
            for i in range(count):
                prefetch(words + BUCKET_WORDS * homes[i + AHEAD])
                bucket = homes[i]
                out[i] = (search(words, buckets, keys[i], &bucket) != 0) ^ invert
        else:
            for i in range(count):
                bit = min(keys[i] - low, width)
                out[i] = (words[bit // 64] >> bit % 64 & 1) ^ invert
        for i in range(count if nans else 0):
            out[i] = invert if keys[i] == INT64_MAX else out[i]
        begin += count
    return 0
