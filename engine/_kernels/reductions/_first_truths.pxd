"""Find the first true or the first false bool. Any byte but 0 is true, so no true byte beats another."""
from libc.stdint cimport uint8_t

from engine._kernels.reducer cimport Reducer, Tile
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_first, load_like


cdef extern from "engine/_kernels/vec/reduce.h" nogil:
    Py_ssize_t first_set_byte "vec::first_set<uint8_t>"(Mask)


cdef inline Mask true_beats(number a, number b) noexcept nogil:
    return (a != 0.) & (b == 0.)


cdef inline Mask false_beats(number a, number b) noexcept nogil:
    return (a == 0.) & (b != 0.)


cdef inline bint four_vectors_hold(const char* items, bint wanted) noexcept nogil:
    cdef u8 extreme, x
    cdef Py_ssize_t index
    extreme = load_like(x, items)
    for index in range(1, 4):
        x = load_like(x, items + index * lane_count(x))
        extreme = larger(extreme, x) if wanted else smaller(extreme, x)
    return not all_lanes(extreme == 0.) if wanted else any_lane(extreme == 0.)


cdef inline Py_ssize_t find_truth(const char* items, Py_ssize_t n, bint wanted) noexcept nogil:
    """Return the place of the first of n bools that is `wanted`, or -1."""
    cdef u8 filler
    cdef Mask found
    cdef Py_ssize_t start = 0
    filler = full_like(filler, 0. if wanted else 1.)
    while start < n:
        found = load_first(filler, items + start, n - start) == 0.
        found = ~found if wanted else found
        if any_lane(found):
            return start + first_set_byte(found)
        start += lane_count(filler)
        while start + 4 * lane_count(filler) <= n and not four_vectors_hold(items + start, wanted):
            start += 4 * lane_count(filler)
    return -1


cdef inline int look_for_truth(const Tile* tile, bint wanted) noexcept nogil:
    """Set each row's state to `wanted` if the row holds such a bool, and read no further than the first."""
    cdef Py_ssize_t row
    for row in range(tile.rows):
        if tile.fresh or (tile.states[row] != 0) != wanted:
            tile.states[row] = (find_truth(tile.items + row * tile.row_stride, tile.cols, wanted) >= 0) == wanted
    return 0


cdef inline int any_along(const Reducer* reducer, const Tile* tile) noexcept nogil:
    return look_for_truth(tile, True)


cdef inline int all_along(const Reducer* reducer, const Tile* tile) noexcept nogil:
    return look_for_truth(tile, False)


cdef inline int search_truths(const Tile* tile, bint wanted) noexcept nogil:
    """Read each row only up to its first bool that is `wanted`."""
    cdef uint8_t* values = <uint8_t*>tile.states
    cdef Py_ssize_t* indices = <Py_ssize_t*>(tile.states + tile.pitch)
    cdef Py_ssize_t row, place, index
    cdef bint had
    for row in range(tile.rows):
        had = not tile.fresh and (values[row] != 0) == wanted
        if had and indices[row] < tile.first:
            continue
        place = find_truth(tile.items + row * tile.row_stride, tile.cols, wanted)
        index = tile.first + max(place, 0) * tile.step
        if tile.fresh or (index < indices[row] if had == (place >= 0) else place >= 0):
            values[row], indices[row] = (place >= 0) == wanted, index
    return 0


cdef inline int first_true_along(const Reducer* reducer, const Tile* tile) noexcept nogil:
    return search_truths(tile, True)


cdef inline int first_false_along(const Reducer* reducer, const Tile* tile) noexcept nogil:
    return search_truths(tile, False)
