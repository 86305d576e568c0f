"""Find the first true or the first false bool. Any byte but 0 is true, so no true byte beats another."""
from libc.stdint cimport uint8_t

from engine._kernels.reducer cimport Reducer, Tile
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_first


cdef extern from "engine/_kernels/vec/reduce.h" nogil:
    Py_ssize_t first_set_byte "vec::first_set<uint8_t>"(Mask)


cdef inline Mask true_beats(number a, number b) noexcept nogil:
    return (a != 0.) & (b == 0.)


cdef inline Mask false_beats(number a, number b) noexcept nogil:
    return (a == 0.) & (b != 0.)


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
    return -1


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
