"""Find the distinct values of a 1-D array, by hashing or from its sorted copy. `_ops/sets` drives these kernels."""

from libc.stdint cimport INT64_MAX, int64_t
from libc.string cimport memset

from engine._kernels.sets._table cimport Table, insert, new_table, row_of, table_at
from engine._kernels.sets.parameters cimport Hashing, Runs
from engine._kernels.sorting._keys cimport CHUNK, gather_keys, load_keys
from engine._kernels.sorting._ranks cimport sample_position, sort_keys
from engine._kernels.sorting.parameters cimport ASCENDING, FAILED
from engine._kernels.task cimport Task, View


cdef inline int estimate_distinct(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Estimate the number of distinct values, as Chao does, from those that a sample has once and twice.

    Arrays: int64 room for the sample, whose first element gets the estimate, and the values.
    """
    cdef const View* x = &task.arrays[1]
    cdef int64_t* sample = <int64_t*>task.arrays[0].data
    cdef Py_ssize_t size = task.arrays[0].shape[0], seen = 0, once = 0, twice = 0, start = 0, i
    for i in range(size):
        sample[i] = sample_position(i, x.shape[0] // size)
    gather_keys(task, x, x.data, sample, sample, size)
    sort_keys(task, sample, size)
    for i in range(1, size + 1):
        if i == size or sample[i] != sample[start]:
            seen, once, twice, start = seen + 1, once + (i - start == 1), twice + (i - start == 2), i
    sample[0] = seen + once * (once - 1) // (2 * twice + 2)
    return 0


cdef inline int collect(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Put each part of the values in a table of its own. Fail if one fills up, or at a NaN that equals no other.

    Arrays: the tables; by table and number, each key's first position and perhaps its count; the values; and perhaps
    an int64 for each value, which gets its key's number.
    """
    cdef const Hashing* hashing = <const Hashing*>task.parameters
    cdef const View* x = &task.arrays[6]
    cdef int64_t keys[CHUNK]
    cdef int64_t room[CHUNK]
    cdef int64_t* numbers
    cdef int64_t* counts
    cdef Py_ssize_t part, done, stop, count, known, i
    cdef Table table
    for part in range(begin, end):
        table, counts = new_table(task, part), row_of(&task.arrays[5], part)
        done, stop = part * hashing.part_size, min(x.shape[0], (part + 1) * hashing.part_size)
        while done < stop:
            count, known = min(stop - done, <Py_ssize_t>CHUNK), table.count
            numbers = <int64_t*>task.arrays[7].data + done if task.arrays[7].data else &room[0]
            if load_keys(task, x, done, keys, count, ASCENDING) and not hashing.equal_nan:
                return FAILED
            if not insert(&table, keys, count, numbers, row_of(&task.arrays[4], part), done):
                return FAILED
            if counts:
                memset(counts + known, 0, 8 * (table.count - known))
                for i in range(count):
                    counts[numbers[i]] += 1
            done += count
    return 0


cdef inline int merge_tables(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Add the other tables to the first, or fail if it fills up. The arrays are those of `collect`.

    If the tables have numbers, each key of the others is replaced by its number in the first.
    """
    cdef Table merged = table_at(task, 0), table
    cdef int64_t* firsts = row_of(&task.arrays[4], 0)
    cdef int64_t* counts = row_of(&task.arrays[5], 0)
    cdef int64_t numbers[CHUNK]
    cdef Py_ssize_t part, done, count, known, i
    for part in range(1, task.arrays[0].shape[0]):
        table, done = table_at(task, part), 0
        while done < table.count:
            count, known = min(table.count - done, <Py_ssize_t>CHUNK), merged.count
            if not insert(&merged, table.keys + done, count, numbers, firsts, done):
                return FAILED
            for i in range(known, merged.count):
                firsts[i] = row_of(&task.arrays[4], part)[firsts[i]]
            if counts:
                memset(counts + known, 0, 8 * (merged.count - known))
                for i in range(count):
                    counts[numbers[i]] += row_of(&task.arrays[5], part)[done + i]
            for i in range(count if merged.numbers else 0):
                table.keys[done + i] = numbers[i]
            done += count
    return 0


cdef inline int renumber(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Replace each int64 by the entry that it names in its part's row. Arrays: the numbers, and the rows."""
    cdef Py_ssize_t size = (<const Hashing*>task.parameters).part_size, stop, i
    cdef int64_t* numbers = <int64_t*>task.arrays[0].data
    cdef const int64_t* row
    while begin < end:
        row, stop = row_of(&task.arrays[1], begin // size), min(end, (begin // size + 1) * size)
        for i in range(begin, stop):
            numbers[i] = row[numbers[i]]
        begin = stop
    return 0


cdef inline int mark_runs(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Mark where each run of equal values starts, and the end of the last. Arrays: n + 1 bools, and n > 0 values."""
    cdef const View* x = &task.arrays[1]
    cdef char* starts = task.arrays[0].data
    cdef int64_t keys[CHUNK]
    cdef Py_ssize_t count, i
    cdef bint splits_nan
    if begin == 0:
        starts[0], starts[x.shape[0]], begin = True, True, 1
    while begin < end:
        count = min(end - begin, <Py_ssize_t>CHUNK - 1)
        splits_nan = load_keys(task, x, begin - 1, keys, count + 1, ASCENDING) != 0
        splits_nan &= not (<const Runs*>task.parameters).equal_nan
        for i in range(count):
            starts[begin + i] = (keys[i + 1] != keys[i]) | splits_nan & (keys[i] == INT64_MAX)
        begin += count
    return 0


cdef inline int scatter_ranks(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Give each value the number of its run. Arrays, all int64: those, the sorting order, and the runs begun so far."""
    cdef int64_t* inverse = <int64_t*>task.arrays[0].data
    cdef const int64_t* order = <const int64_t*>task.arrays[1].data
    cdef const int64_t* begun = <const int64_t*>task.arrays[2].data
    cdef Py_ssize_t i
    for i in range(begin, end):
        inverse[order[i]] = begun[i] - 1
    return 0
