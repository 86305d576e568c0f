"""Reduce bools, in which any byte but 0 is true. The compiler vectorises these loops."""
from libc.stdint cimport int64_t, uint8_t

from engine._kernels.reducer cimport DECIDED, Reducer, Tile


cdef inline int until_true(const Reducer* reducer, const Tile* tile) noexcept nogil:
    (<const Reducer*>reducer.context).along(reducer, tile)
    return DECIDED if tile.states[0] else 0


cdef inline int until_false(const Reducer* reducer, const Tile* tile) noexcept nogil:
    (<const Reducer*>reducer.context).along(reducer, tile)
    return 0 if tile.states[0] else DECIDED


cdef inline int count_along(const Reducer* reducer, const Tile* tile) noexcept nogil:
    cdef const uint8_t* items
    cdef Py_ssize_t row, start, index, cols = tile.cols
    cdef int64_t total
    cdef unsigned short run
    for row in range(tile.rows):
        items = <const uint8_t*>(tile.items + row * tile.row_stride)
        total = 0 if tile.fresh else (<int64_t*>tile.states)[row]
        for start in range(0, cols, 32768):  # what `run` can count
            run = 0
            for index in range(start, min(start + 32768, cols)):
                run += items[index] != 0
            total += run
        (<int64_t*>tile.states)[row] = total
    return 0


cdef inline int count_across(const Reducer* reducer, const Tile* tile) noexcept nogil:
    cdef uint8_t counted[1024]
    cdef const uint8_t* items
    cdef int64_t* totals
    cdef Py_ssize_t left, top, row, col, cols
    for left in range(0, tile.cols, 1024):
        cols, totals = min(tile.cols - left, 1024), <int64_t*>tile.states + left
        for col in range(cols if tile.fresh else 0):
            totals[col] = 0
        for top in range(0, tile.rows, 255):  # what a byte can count
            for col in range(cols):
                counted[col] = 0
            for row in range(top, min(top + 255, tile.rows)):
                items = <const uint8_t*>(tile.items + row * tile.row_stride + left)
                for col in range(cols):
                    counted[col] += items[col] != 0
            for col in range(cols):
                totals[col] += counted[col]
    return 0
