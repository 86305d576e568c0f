"""Shift and count the bits of integers."""
from engine._kernels.vec cimport *


cdef inline integer shift_stage(integer x, integer count, int stage, bint leftwards) noexcept nogil:
    if stage >= bit_width(x):
        return x
    return select((count & stage) == 0., x, x << stage if leftwards else x >> stage)


cdef inline integer shift_within(integer x, integer count, bint leftwards) noexcept nogil:
    """Lanes under 32 bits have no shift by a vector of counts, so they take one fixed shift per bit of the count."""
    if bit_width(x) >= 32:
        count = count & (bit_width(x) - 1)
        return x << count if leftwards else x >> count
    x = shift_stage(shift_stage(x, count, 1, leftwards), count, 2, leftwards)
    return shift_stage(shift_stage(x, count, 4, leftwards), count, 8, leftwards)


cdef inline Mask shifts_within(integer count) noexcept nogil:
    """A count that is negative, or as large as the width, shifts every bit out."""
    return (count & ~(bit_width(count) - 1)) == 0.


cdef inline natural left_shift(natural x, natural count) noexcept nogil:
    return keep(shifts_within(count), shift_within(x, count, True))


cdef inline integer right_shift(integer x, integer count) noexcept nogil:
    return select(shifts_within(count), shift_within(x, count, False), keep(x < 0., full_like(x, -1)))


cdef inline natural left_shift_by_scalar(natural x, natural count) noexcept nogil:
    return x << <int>lane(count, 0)


cdef inline integer right_shift_by_scalar(integer x, integer count) noexcept nogil:
    return x >> <int>lane(count, 0)


cdef inline natural count_ones(natural x) noexcept nogil:
    """Sums of bits in fields of 2, 4 and 8 bits, and then of the bytes."""
    cdef natural ones = full_like(x, 0x0101010101010101ULL)
    x = x - ((x >> 1) & (ones * 85.))
    x = (x & (ones * 51.)) + ((x >> 2) & (ones * 51.))
    x = (x + (x >> 4)) & (ones * 15.)
    if natural is u64:
        x = x + (x >> 32)
    if natural is u64 or natural is u32:
        x = x + (x >> 16)
    if natural is not u8:
        x = x + (x >> 8)
    return x & 127


cdef inline natural count_ones_of_magnitude(natural x) noexcept nogil:
    """For the bits of a signed integer."""
    return count_ones(select((x >> (bit_width(x) - 1)) == 0., x, -x))
