"""Find the positions of order statistics in rows. `_ops/sorting/selection.py` and `sorting.py` drive them."""

from libc.stdint cimport int64_t
from libc.string cimport memcpy

from engine._kernels.abi cimport FLOAT32, FLOAT64, ITEMSIZES
from engine._kernels.sorting._keys cimport CHUNK, make_keys
from engine._kernels.sorting._ranks cimport argsort_keys, select_keys, sort_keys, span_of
from engine._kernels.sorting._rows cimport Row, work_array
from engine._kernels.sorting.parameters cimport ASCENDING, DESCENDING, LOWER_MEDIAN, SLACK, SORTED_WHOLE, Options
from engine._kernels.task cimport Task, View
from engine._kernels.vec cimport any_lane, f32, f64, i64, lane_count, real
from engine._kernels.vec.access cimport lane_numbers, load_like, spread_like
from engine._kernels.vec.compress cimport store_selected

cdef enum:
    SPARSE = 64  # after this many times k elements, few vectors of a shuffled row hold one of the best k


cdef inline int64_t key_of_rank(
    const Task* task, const int64_t* keys, Py_ssize_t n, Py_ssize_t rank, int64_t* work, Py_ssize_t* below
) noexcept nogil:
    """Return the key of that rank, and count the keys below it."""
    cdef int64_t pair[2]
    cdef Py_ssize_t i, count = 0
    select_keys(task, keys, n, rank, False, work, pair)
    for i in range(n):
        count += keys[i] < pair[0]
    below[0] = count
    return pair[0]


cdef inline int rank_row(const Row* row) noexcept nogil:
    """Find the position that a stable sort would put at a rank."""
    cdef int64_t* keys = row.work
    cdef Py_ssize_t nans = make_keys(row.task, row.data, row.dtype, keys, row.n, ASCENDING)
    cdef Py_ssize_t rank = row.options.rank, below, i = -1
    if rank < 0:
        rank = row.n - nans if nans and rank == LOWER_MEDIAN else max(row.n - nans - 1, 0) // 2
    cdef int64_t key = key_of_rank(row.task, keys, row.n, rank, work_array(row, 1), &below)
    while below <= rank:
        i += 1
        below += keys[i] == key
    (<int64_t*>row.made)[0] = i
    return 0


cdef inline Py_ssize_t place_around(
    int64_t pivot, int64_t* keys, Py_ssize_t n, int64_t* order, int64_t* ties, int64_t* greater, bint is_first,
    bint is_last,
) noexcept nogil:
    """Append to `order` the positions of the keys below a pivot, and then those of its ties. Return their number.

    The others' positions collect in `greater`, from where all are read unless this is the first pivot. Unless it is the
    last, their keys collect in place too.
    """
    cdef int64_t done = 0, key, position
    cdef Py_ssize_t less = 0, same = 0, more = 0
    cdef i64 x, positions
    cdef i64 pivots = spread_like(x, &pivot)
    while done + lane_count(x) <= n:
        x = load_like(x, keys + done)
        positions = lane_numbers(x) + spread_like(x, &done) if is_first else load_like(x, greater + done)
        less += store_selected(positions, x < pivots, order + less)
        if not is_last:
            store_selected(x, x > pivots, keys + more)
        more += store_selected(positions, x > pivots, greater + more)
        if any_lane(x == pivots):
            same += store_selected(positions, x == pivots, ties + same)
        done += lane_count(x)
    while done < n:
        key, position = keys[done], done if is_first else greater[done]
        keys[more] = key
        order[less] = ties[same] = greater[more] = position
        less, same, more, done = less + (key < pivot), same + (key == pivot), more + (key > pivot), done + 1
    memcpy(order + less, ties, 8 * same)
    return less + same


cdef inline int argpartition_row(const Row* row) noexcept nogil:
    """Partition the positions at each of the ascending int64 ranks in a third array, among those that are left."""
    cdef const int64_t* ranks = <const int64_t*>row.task.arrays[2].data
    cdef Py_ssize_t count = row.task.arrays[2].shape[0], placed = 0, i
    cdef int64_t* keys = row.work
    cdef int64_t* ties = work_array(row, 1)
    cdef int64_t* greater = work_array(row, 2) if count > 1 else keys
    cdef int64_t* order = <int64_t*>row.made
    cdef int64_t pair[2]
    make_keys(row.task, row.data, row.dtype, keys, row.n, ASCENDING)
    for i in range(count):
        if ranks[i] >= placed:
            select_keys(row.task, keys, row.n - placed, ranks[i] - placed, False, ties, pair)
            placed += place_around(pair[0], keys, row.n - placed, order + placed, ties, greater, i == 0, i == count - 1)
    memcpy(order + placed, greater, 8 * (row.n - placed))
    return 0


cdef inline int64_t keep_least(const Row* row, Py_ssize_t count, Py_ssize_t room, Py_ssize_t* where) noexcept nogil:
    """Keep the least of `count` candidates, in order, and the earliest among ties.

    Return the greatest key that stays, and say `where` in the row it is.
    """
    cdef int64_t* keys = row.work
    cdef int64_t* positions = keys + room
    cdef Py_ssize_t below, kept = 0, i
    cdef int64_t bound = key_of_rank(row.task, keys, count, row.results - 1, positions + room, &below), key
    cdef Py_ssize_t ties = row.results - below
    for i in range(count):
        key = keys[i]
        keys[kept], positions[kept] = key, positions[i]
        ties -= key == bound
        if key == bound:
            where[0] = positions[i]
        kept += (key < bound) | (key == bound) & (ties >= 0)
    return bound


cdef inline Py_ssize_t skip_worse(real* unused, const Row* row, Py_ssize_t done, Py_ssize_t rival) noexcept nogil:
    """Pass the whole vectors of floats in which none can beat the one at `rival`. They need no keys."""
    cdef real x
    cdef Py_ssize_t size = sizeof(x) // lane_count(x)
    cdef real bounds = spread_like(x, row.data + rival * size)
    while done + lane_count(x) <= row.n:
        x = load_like(x, row.data + done * size)
        if any_lane(~(x <= bounds) if row.options.style == DESCENDING else ~(x >= bounds)):
            break
        done += lane_count(x)
    return done


cdef inline int topk_row(const Row* row) noexcept nogil:
    """Find the positions of the k least keys, in one pass that keeps those that beat the k-th best so far.

    There is room for more than 2k, so each selection is paid for by k new candidates.
    """
    cdef int64_t chunk[CHUNK + SLACK]
    cdef Py_ssize_t k = row.results, room = row.options.room, count = 0, done = 0, rival = 0, size, start, i
    cdef int64_t* keys = row.work
    cdef int64_t* positions = keys + room
    cdef int64_t* order = <int64_t*>row.made
    cdef int64_t bound = 0
    cdef bint bounded = False
    cdef i64 x
    while done < row.n:
        size = CHUNK
        if bounded and done > SPARSE * k and (row.dtype == FLOAT32 or row.dtype == FLOAT64):
            if row.dtype == FLOAT32:
                done = skip_worse(<f32*>NULL, row, done, rival)
            else:
                done = skip_worse(<f64*>NULL, row, done, rival)
            size = 2 * lane_count(x)
        size = min(row.n - done, size)
        make_keys(row.task, row.data + done * ITEMSIZES[row.dtype], row.dtype, chunk, size, row.options.style)
        start = 0
        while start < size:
            if not bounded or any_lane(load_like(x, chunk + start) < spread_like(x, &bound)):
                for i in range(start, min(start + lane_count(x), size)):
                    keys[count], positions[count] = chunk[i], done + i
                    count += (chunk[i] < bound) | (not bounded)
                if count >= 2 * k + SORTED_WHOLE // 2:
                    bound, bounded, count = keep_least(row, count, room, &rival), True, k
            start += lane_count(x)
        done += size
    if count > k:
        keep_least(row, count, room, &rival)
    argsort_keys(row.task, keys, order, k, positions + room, span_of(keys, k))
    for i in range(k):
        order[i] = positions[order[i]]
    return 0


cdef inline int topk_pieces(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Find the k best of each piece of a row. Arrays, both contiguous: k positions per piece, and the row."""
    cdef const View* source = &task.arrays[1]
    cdef Py_ssize_t pieces = task.arrays[0].shape[0], k = task.arrays[0].shape[1], piece, i
    cdef Py_ssize_t step = source.shape[0] // pieces
    cdef Row row = Row(task, <const Options*>task.parameters, 0, step, k, NULL, source.dtype, NULL, <int64_t*>scratch)
    for piece in range(begin, end):
        row.n = step if piece + 1 < pieces else source.shape[0] - piece * step
        row.data, row.made = source.data + piece * step * source.itemsize, task.arrays[0].data + 8 * k * piece
        topk_row(&row)
        for i in range(k):
            (<int64_t*>row.made)[i] += piece * step
    return 0


cdef inline int mode_row(const Row* row) noexcept nogil:
    """Find the last position of the least of the most frequent values."""
    cdef int64_t* keys = row.work
    cdef int64_t* ordered = work_array(row, 1)
    cdef Py_ssize_t run = 1, longest = 1, best = 0, i
    make_keys(row.task, row.data, row.dtype, keys, row.n, ASCENDING)
    memcpy(ordered, keys, 8 * row.n)
    sort_keys(row.task, ordered, row.n)
    for i in range(1, row.n):
        run = (run & -<Py_ssize_t>(ordered[i] == ordered[i - 1])) + 1
        if run > longest:
            longest, best = run, i
    i = row.n - 1
    while keys[i] != ordered[best]:
        i -= 1
    (<int64_t*>row.made)[0] = i
    return 0
