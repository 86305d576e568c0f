"""Make random bits by Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3").

The generator is a keyed function of a counter, so any part of its stream can be made alone. Counter 32 b + c gives the
64-bit words 64 b + c and 64 b + 32 + c, whatever the width of a vector.
"""

from libc.stdint cimport uint64_t

from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport lane_numbers, store_to
from engine._kernels.vec.across cimport multiply_halves


cdef enum:
    ROUNDS = 10
    HALF_BLOCK = 32


cdef inline void fill_with_bits(uint64_t* words, Py_ssize_t first, Py_ssize_t n, const Py_ssize_t* key) noexcept nogil:
    """key[0:2] is Philox's key and key[2:4] the upper half of its counter.

    Each 32-bit word of the state is the low half of a lane. The upper halves hold what the products left there.
    """
    cdef u64 x0, x1, x2, x3, first_product, second_product
    cdef u64 keys[2 * ROUNDS]
    cdef Py_ssize_t block, at
    cdef int turn
    for turn in range(ROUNDS):
        keys[2 * turn] = full_like(x0, <uint64_t>key[0] + turn * 0x9E3779B9ULL)
        keys[2 * turn + 1] = full_like(x0, <uint64_t>key[1] + turn * 0xBB67AE85ULL)
    for block in range(0, n, 64):
        at = 0
        while at < HALF_BLOCK:
            x0 = lane_numbers(x0) + full_like(x0, (first + block) // 2 + at)
            x1, x2, x3 = x0 >> 32, full_like(x0, key[2]), full_like(x0, key[3])
            for turn in range(ROUNDS):
                first_product = multiply_halves(x0, full_like(x0, 0xD2511F53ULL))
                second_product = multiply_halves(x2, full_like(x0, 0xCD9E8D57ULL))
                x0 = (second_product >> 32) ^ (x1 ^ keys[2 * turn])
                x2 = (first_product >> 32) ^ (x3 ^ keys[2 * turn + 1])
                x1, x3 = second_product, first_product
            store_to((x0 & full_like(x0, 0xFFFFFFFFULL)) | (x1 << 32), words + block + at)
            store_to((x2 & full_like(x0, 0xFFFFFFFFULL)) | (x3 << 32), words + block + HALF_BLOCK + at)
            at += lane_count(x0)
