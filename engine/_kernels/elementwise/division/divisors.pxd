"""Greatest common divisors, by the binary algorithm. Narrower integers are loaded into 32-bit lanes."""
from engine._kernels.vec cimport *

ctypedef fused word:
    u32
    u64

ctypedef fused whole:
    i32
    u32
    i64
    u64


cdef inline word trailing_zeros(word x) noexcept nogil:
    """The exponent of the lowest set bit, once that is a float32; some valid shift count for 0."""
    cdef i32 like
    cdef f32 lowest_bit = to_float32(bits_as(like, x & -x))
    cdef u64 fields
    if word is u32:
        return ((unsigned_bits(lowest_bit) >> 23) + 1.) & 31  # the bias, 127, is -1 modulo 32 and 64
    else:
        fields = bits_as(x, unsigned_bits(lowest_bit) >> 23)
        return (fields + (fields >> 32) + 1. + keep((x << 32) == 0., full_like(x, 32))) & 63


cdef inline word binary_gcd(word a, word b) noexcept nogil:
    cdef word twos = trailing_zeros(a | b), low, difference
    a = select(a == 0., b, a)
    b = select(b == 0., a, b)
    a = a >> trailing_zeros(a)
    b = b >> trailing_zeros(b)
    while any_lane(a != b):  # both are odd, so their difference has a factor 2 to drop
        low = smaller(a, b)
        difference = larger(a, b) - low
        b = select(a == b, low, difference >> trailing_zeros(a - b))
        a = low
    return a << twos


cdef inline whole gcd(whole a, whole b) noexcept nogil:
    """The magnitude of the lowest integer does not fit, and stays the lowest integer, as in NumPy."""
    return bits_as(a, binary_gcd(unsigned_bits(abs(a)), unsigned_bits(abs(b))))


cdef inline whole lcm(whole a, whole b) noexcept nogil:
    cdef whole divisor = gcd(a, b)
    return abs(quotient(a, select(divisor == 0., 1., divisor))) * abs(b)
