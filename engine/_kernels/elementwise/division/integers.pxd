"""Integer division as NumPy has it: by zero it gives 0 and a divide flag, and lowest / -1 wraps with an overflow."""
from engine._kernels.vec cimport *


cdef inline integer usable_divisor(integer a, integer b, bint for_quotient) noexcept nogil:
    """b, with 1 in the lanes where the instruction would trap."""
    cdef Mask zero = b == 0.
    cdef Mask wraps = (a == lowest(a)) & (b == full_like(b, -1)) if is_signed(a) else no_lanes()
    if any_lane(zero | wraps):
        raise_flags(FE_DIVBYZERO * any_lane(zero) + FE_OVERFLOW * (for_quotient and any_lane(wraps)))
        return select(zero | wraps, 1., b)
    return b


cdef inline integer truncated_quotient(integer a, integer b) noexcept nogil:
    return keep(b != 0., quotient(a, usable_divisor(a, b, True)))


cdef inline integer truncated_remainder(integer a, integer b) noexcept nogil:
    b = usable_divisor(a, b, False)
    return a - quotient(a, b) * b


cdef inline integer floor_parts(integer a, integer b, integer truncated, integer* rest) noexcept nogil:
    cdef integer remainder = a - truncated * b
    cdef Mask too_high = (remainder != 0.) & ((remainder ^ b) < 0.)
    rest[0] = remainder + keep(too_high, b)
    return truncated - keep(too_high, full_like(a, 1))


cdef inline integer floored_parts(integer a, integer b, integer* rest) noexcept nogil:
    cdef integer usable = usable_divisor(a, b, True)
    return keep(b != 0., floor_parts(a, usable, quotient(a, usable), rest))


cdef inline integer floored_quotient(integer a, integer b) noexcept nogil:
    cdef integer rest
    return floored_parts(a, b, &rest)


cdef inline integer floored_remainder(integer a, integer b) noexcept nogil:
    cdef integer rest
    b = usable_divisor(a, b, False)
    floor_parts(a, b, quotient(a, b), &rest)
    return rest


cdef inline Mask is_positive(integer b) noexcept nogil:
    return b > 0.


cdef inline Mask is_below_minus_one(integer b) noexcept nogil:
    return (b < 0.) & (b != full_like(b, -1))


cdef inline Mask never_traps(integer b) noexcept nogil:
    return is_positive(b) | is_below_minus_one(b)


cdef inline integer floored_quotient_by_positive(integer a, integer b, Divisor magnitude) noexcept nogil:
    """For negative a, floor(a / b) is ~(~a / b)."""
    cdef integer flip = keep(a < 0., full_like(b, -1))
    return unsigned_quotient(a ^ flip, magnitude) ^ flip


cdef inline integer floored_quotient_by_negative(integer a, integer b, Divisor magnitude) noexcept nogil:
    """floor(-a / -b), likewise; -a is right as an unsigned number even for the lowest a."""
    cdef integer flip = keep(a > 0., full_like(b, -1))
    return unsigned_quotient(-a ^ flip, magnitude) ^ flip


cdef inline integer truncated_quotient_by(integer a, integer b, Divisor magnitude) noexcept nogil:
    cdef integer flip = keep((a ^ b) < 0., full_like(a, -1))
    return (unsigned_quotient(abs(a), magnitude) ^ flip) - flip


cdef inline integer truncated_remainder_by(integer a, integer b, Divisor magnitude) noexcept nogil:
    return a - truncated_quotient_by(a, b, magnitude) * b


cdef inline integer floored_parts_by(integer a, integer b, Divisor magnitude, integer* rest) noexcept nogil:
    return floor_parts(a, b, truncated_quotient_by(a, b, magnitude), rest)


cdef inline integer floored_remainder_by(integer a, integer b, Divisor magnitude) noexcept nogil:
    cdef integer rest
    floored_parts_by(a, b, magnitude, &rest)
    return rest


cdef inline integer integer_reciprocal(integer x) noexcept nogil:
    if any_lane(x == 0.):
        raise_flags(FE_DIVBYZERO)
    return keep(abs(x) == 1., x)


cdef inline integer nearest_multiple(integer x, integer step) noexcept nogil:
    """For a positive step; a tie goes to the even multiple."""
    cdef integer rest, steps = floor_parts(x, step, quotient(x, step), &rest)
    cdef Mask up = (rest > step - rest) | ((rest == step - rest) & ((steps & 1) != 0.))
    return x - rest + keep(up, step)


cdef inline integer integer_power(integer base, integer exponent) noexcept nogil:
    """Square and multiply. The guard has kept negative exponents out."""
    cdef integer result = full_like(base, 1)
    while True:
        result = select((exponent & 1) == 0., result, result * base)
        exponent = exponent >> 1
        if all_lanes(exponent <= 0.):
            return result
        base = base * base


cdef inline void refuse_negative(integer exponent) noexcept nogil:
    if any_lane(exponent < 0.):
        raise_flags(FE_INVALID)
