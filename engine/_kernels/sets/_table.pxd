"""Keep distinct keys in a hash table, and number them in the order in which they come.

A bucket is one cache line: seven keys, and a word with a bit for each place that is taken. One vector comparison
searches it, and few keys overflow to the next bucket, so a search seldom mispredicts a branch. The hash has a seed that
differs between processes, so no fixed input is slow. No result depends on it.

A kernel's first four arrays hold tables, one in each row: the state, the buckets, the keys by number, and the numbers
by place or none. `_ops/sets/hashing.py` allocates them.
"""
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from engine._kernels.sets.parameters cimport BUCKET_COUNT, BUCKET_WORDS, KEY_COUNT, MAX_LOAD, Hashing
from engine._kernels.sorting._keys cimport CHUNK, encode, load_keys, wide_dtype
from engine._kernels.sorting.parameters cimport ASCENDING
from engine._kernels.task cimport Task, View, load_run
from engine._kernels.vec cimport full_like, lane_count, u64
from engine._kernels.vec.access cimport load_first, spread_like, store_to
from engine._kernels.vec.across cimport multiply_halves
from engine._kernels.vec.compress cimport prefetch, unlikely
from engine._kernels.vec.match cimport matching_words


cdef extern from * nogil:
    int trailing_zeros "__builtin_ctz"(unsigned)

cdef enum:
    TAKEN = 7  # the word of a bucket that has the bits
    FULL = 127
    AHEAD = 24  # keys, whose buckets are prefetched
    HOMES = <int>CHUNK + AHEAD
    GROWTH = 4

cdef struct Table:
    Py_ssize_t count, limit  # of keys
    Py_ssize_t buckets, max_buckets
    uint64_t seed
    int64_t* state
    int64_t* words
    int64_t* keys
    int32_t* numbers


cdef inline int64_t* row_of(const View* view, Py_ssize_t row) noexcept nogil:
    """Return a row of a matrix, or null if the matrix is absent."""
    return <int64_t*>(view.data + row * view.strides[0]) if view.data else NULL


cdef inline Table table_at(const Task* task, Py_ssize_t row) noexcept nogil:
    """Describe a table as its state has it. The first bucket's worth of words is spare, to align the others."""
    cdef int64_t* state = row_of(&task.arrays[0], row)
    cdef size_t start = <size_t>row_of(&task.arrays[1], row)
    return Table(
        state[<int>KEY_COUNT], task.arrays[2].shape[1], state[<int>BUCKET_COUNT],
        task.arrays[1].shape[1] // BUCKET_WORDS - 1, (<const Hashing*>task.parameters).seed, state,
        <int64_t*>(start + (-start & 63)), row_of(&task.arrays[2], row), <int32_t*>row_of(&task.arrays[3], row),
    )


cdef inline Py_ssize_t load_common_keys(
    const Task* task, const View* view, Py_ssize_t first, int64_t* keys, Py_ssize_t n
) noexcept nogil:
    """Make keys for part of a 1-D array in the dtype of the comparison, and return the number of NaNs."""
    cdef int dtype = (<const Hashing*>task.parameters).dtype
    if dtype == wide_dtype(view.dtype):
        return load_keys(task, view, first, keys, n, ASCENDING)
    load_run(task, view, view.data + first * view.strides[0], view.strides[0], <char*>keys, dtype, n)
    return encode(<char*>keys, dtype, keys, n, ASCENDING)


cdef inline void find_homes(const Table* table, const int64_t* keys, Py_ssize_t n, uint64_t* homes) noexcept nogil:
    """Find the first bucket to search for each key. `homes` has room for HOMES, and gets more for the prefetches.

    The hash multiplies 32-bit halves, which every instruction set does quickly.
    """
    cdef u64 x
    cdef u64 seed = spread_like(x, &table.seed), buckets = spread_like(x, &table.buckets)
    cdef Py_ssize_t done = 0
    while done < n:
        x = load_first(seed, keys + done, n - done) ^ seed
        x = multiply_halves(x, full_like(x, 0x9E3779B1ULL)) + multiply_halves(x >> 32, full_like(x, 0x85EBCA77ULL))
        x = multiply_halves(x ^ x >> 32, full_like(x, 0xC2B2AE3DULL))
        store_to(multiply_halves(x, buckets) >> 32, homes + done)
        done += lane_count(x)
    memset(homes + n, 0, 8 * AHEAD)


cdef inline unsigned search(const int64_t* words, Py_ssize_t buckets, int64_t key, Py_ssize_t* bucket) noexcept nogil:
    """Move `bucket` on to the one that has the key or room for it. Return the bit of the key's place there, or 0."""
    cdef const int64_t* line
    cdef unsigned hit
    while True:
        line = words + BUCKET_WORDS * bucket[0]
        hit = matching_words(line, key) & line[<int>TAKEN]
        if not unlikely(hit << 8 | line[<int>TAKEN] == FULL):
            return hit
        bucket[0] = bucket[0] + 1 if bucket[0] + 1 < buckets else 0


cdef inline unsigned place(Table* table, Py_ssize_t bucket, int64_t key, Py_ssize_t number) noexcept nogil:
    """Put a key in a bucket that has room, and return the bit of its place."""
    cdef int64_t* line = table.words + BUCKET_WORDS * bucket
    cdef int free = trailing_zeros(~line[<int>TAKEN])
    line[free], line[<int>TAKEN] = key, 2 * line[<int>TAKEN] + 1
    if table.numbers:
        table.numbers[BUCKET_WORDS * bucket + free] = number
    return 1U << free


cdef inline void rebuild(Table* table, Py_ssize_t buckets) noexcept nogil:
    """Spread the table's keys over so many buckets, or over as many as there is memory for."""
    cdef uint64_t homes[HOMES]
    cdef Py_ssize_t done = 0, count, bucket, i
    table.state[<int>BUCKET_COUNT] = table.buckets = min(buckets, table.max_buckets)
    for bucket in range(table.buckets):
        table.words[BUCKET_WORDS * bucket + TAKEN] = 0
    while done < table.count:
        count = min(table.count - done, <Py_ssize_t>CHUNK)
        find_homes(table, table.keys + done, count, homes)
        for i in range(count):
            prefetch(table.words + BUCKET_WORDS * homes[i + AHEAD])
            bucket = homes[i]
            search(table.words, table.buckets, table.keys[done + i], &bucket)
            place(table, bucket, table.keys[done + i], done + i)
        done += count


cdef inline Table new_table(const Task* task, Py_ssize_t row) noexcept nogil:
    cdef Table table = table_at(task, row)
    table.state[<int>KEY_COUNT] = table.count = 0
    rebuild(&table, (<const Hashing*>task.parameters).expected // (MAX_LOAD - 1) + 1)
    return table


cdef inline Py_ssize_t pass_keys_at_home(
    const Table* table, const int64_t* keys, const uint64_t* homes, int64_t* numbers, Py_ssize_t start, Py_ssize_t n
) noexcept nogil:
    """Return the place of the next key that is not in its first bucket, or n. Nearly all of the time is spent here."""
    cdef const int64_t* words = table.words
    cdef const int32_t* known = table.numbers
    cdef Py_ssize_t line, i
    cdef unsigned hit
    for i in range(start, n):
        prefetch(words + BUCKET_WORDS * homes[i + AHEAD])
        line = BUCKET_WORDS * homes[i]
        hit = matching_words(words + line, keys[i]) & words[line + TAKEN]
        if unlikely(hit == 0):
            return i
        if known:
            numbers[i] = known[line + trailing_zeros(hit)]
    return n


cdef inline bint insert(
    Table* table, const int64_t* keys, Py_ssize_t n, int64_t* numbers, int64_t* firsts, Py_ssize_t position
) noexcept nogil:
    """Add up to CHUNK keys, and return whether there was room. A table with numbers gives each key's in `numbers`.

    Unless it is null, `firsts` gets at the number of each new key its place among `keys`, counted from `position`.
    """
    cdef uint64_t homes[HOMES]
    cdef Py_ssize_t i = 0, bucket
    cdef unsigned hit
    find_homes(table, keys, n, homes)
    while (i := pass_keys_at_home(table, keys, homes, numbers, i, n)) < n:
        bucket = homes[i]
        hit = search(table.words, table.buckets, keys[i], &bucket)
        if not hit:
            if table.count == table.limit:
                return False
            if table.count >= MAX_LOAD * table.buckets:
                rebuild(table, GROWTH * table.buckets)
                find_homes(table, keys, n, homes)
                continue
            if firsts:
                firsts[table.count] = position + i
            hit = place(table, bucket, keys[i], table.count)
            table.keys[table.count] = keys[i]
            table.count += 1
        if table.numbers:
            numbers[i] = table.numbers[BUCKET_WORDS * bucket + trailing_zeros(hit)]
        i += 1
    table.state[<int>KEY_COUNT] = table.count
    return True
