"""Make a Reducer from any binary op's loop, for the ops and dtypes that have no reduction kernel.

No loop is ever given an output that overlaps an input at an offset, as it reads and writes whole vectors.
"""
from libc.string cimport memcpy

from engine._kernels.abi cimport ITEMSIZES
from engine._kernels.reducer cimport Reducer, Tile


cdef enum:
    RUN_BYTES = 2048


cdef inline int combine(
    const Reducer* reducer, char* out, const char* first, const char* second, Py_ssize_t n, bint one_first=False
) noexcept nogil:
    cdef char* data[3]
    cdef Py_ssize_t strides[3]
    cdef Py_ssize_t size = ITEMSIZES[reducer.input]
    data[0], data[1], data[2] = out, <char*>first, <char*>second
    strides[0], strides[1], strides[2] = size, 0 if one_first else size, size
    if reducer.guard and n:  # it refuses a second operand by raising the invalid flag
        reducer.guard(&data[2], &strides[2], n, NULL)
    return reducer.loop(data, strides, n, reducer.context) if n else 0


cdef inline int fold_across(const Reducer* reducer, const Tile* tile) noexcept nogil:
    cdef Py_ssize_t row, size = tile.cols * ITEMSIZES[reducer.input]
    cdef const char* items
    cdef int status = 0
    for row in range(tile.rows):
        items = tile.items + row * tile.row_stride
        if row or not tile.fresh:
            status = combine(reducer, tile.states, tile.states, items, tile.cols)
        elif reducer.initial:
            status = combine(reducer, tile.states, reducer.initial, items, tile.cols, True)
        else:
            memcpy(tile.states, items, size)
        if status:
            break
        if reducer.scans:
            memcpy(tile.emitted[0] + row * tile.emitted_strides[0], tile.states, size)
    return status


cdef inline int fold_along(const Reducer* reducer, const Tile* tile) noexcept nogil:
    """Fold each row with a commutative op: combine its runs, and then halve the result until one element is left."""
    cdef char run[RUN_BYTES]
    cdef Py_ssize_t row, start, n, half, size = ITEMSIZES[reducer.input]
    cdef const char* items
    cdef char* state
    cdef int status = 0
    for row in range(tile.rows):
        items, state = tile.items + row * tile.row_stride, tile.states + row * size
        start = n = min(tile.cols, RUN_BYTES // size)
        memcpy(run, items, n * size)
        while start < tile.cols:
            status = status or combine(reducer, run, run, items + start * size, min(n, tile.cols - start))
            start += n
        while n > 1:
            half = n // 2
            n -= half
            status = status or combine(reducer, run, run, run + n * size, half)
        if tile.fresh:
            memcpy(state, run, size)
        else:
            status = status or combine(reducer, state, state, run, 1)
    return status


cdef inline int fold_merge(
    const Reducer* reducer, char* states, const char* later, Py_ssize_t pitch, Py_ssize_t n
) noexcept nogil:
    return combine(reducer, states, states, later, n)


cdef inline int scan_along(const Reducer* reducer, const Tile* tile) noexcept nogil:
    """Scan each row with an associative op. In each round, an element takes in one twice as far back as before."""
    cdef char runs[2][RUN_BYTES]
    cdef Py_ssize_t row, start, n, distance, size = ITEMSIZES[reducer.input]
    cdef char* state
    cdef int turn, status = 0
    for row in range(tile.rows):
        state, start = tile.states + row * size, 0
        while start < tile.cols and not status:
            n, distance, turn = min(tile.cols - start, RUN_BYTES // max(size, 8)), 1, 0
            memcpy(runs[0], tile.items + row * tile.row_stride + start * size, n * size)
            if start or not tile.fresh:
                status = combine(reducer, runs[0], state, runs[0], 1)
            while distance < n:
                memcpy(runs[1 - turn], runs[turn], distance * size)
                status = status or combine(
                    reducer, runs[1 - turn] + distance * size, runs[turn], runs[turn] + distance * size, n - distance
                )
                distance, turn = 2 * distance, 1 - turn
            memcpy(tile.emitted[0] + row * tile.emitted_strides[0] + start * size, runs[turn], n * size)
            memcpy(state, runs[turn] + (n - 1) * size, size)
            start += n
    return status


cdef inline int along_in_turn(const Reducer* reducer, const Tile* tile) noexcept nogil:
    """Fold each row from the left with the loop of `op.at`, whose offsets are all 0."""
    cdef Py_ssize_t row, skipped, offset = 0, size = ITEMSIZES[reducer.input]
    cdef char* data[2]
    cdef Py_ssize_t strides[2]
    strides[0], strides[1], skipped = 0, size, tile.fresh and not reducer.initial
    for row in range(tile.rows):
        data[0], data[1] = <char*>&offset, <char*>tile.items + row * tile.row_stride
        if tile.fresh:
            memcpy(tile.states + row * size, <const char*>data[1] if skipped else reducer.initial, size)
        data[1] += skipped * size
        reducer.loop_at(data, strides, tile.cols - skipped, tile.states + row * size)
    return 0
