"""Exact remainders of floats, and the quotients that go with them."""
from libc.math cimport fmod

from engine._kernels.elementwise.elementary.extended cimport residual
from engine._kernels.vec cimport *


cdef inline double fmod_of_lane(double a, double b) noexcept nogil:
    return fmod(a, b)


cdef inline real real_fmod(real a, real b) noexcept nogil:
    """While the quotient is an exact integer, it is right or one too high, and a - quotient * b is exact."""
    cdef real size = abs(a), step = abs(b), steps = trunc(size / step)
    cdef real rest = residual(size, steps, step)
    cdef Mask hard = steps >= per_type(8388608., 4503599627370496.)
    rest = select(size < step, size, rest + keep(rest < 0., step)) | sign_of(a)
    if not HAS_FMA:  # the exact product is then made of parts, which can overflow and underflow
        hard = hard | (size > per_type(1e37, 1e307)) | (step < per_type(1e-30, 1e-290))
    if any_lane(hard):
        return patch_lanes(rest, hard, fmod_of_lane, a, b)
    return rest


cdef inline real real_floored_parts(real a, real b, real* rest) noexcept nogil:
    """Python's divmod: the remainder has the sign of b, and the quotient is the integer that fits it."""
    cdef real remainder = real_fmod(a, b)
    cdef Mask too_high = (remainder != 0.) & ((remainder < 0.) ^ (b < 0.))
    cdef real near = (a - remainder) / b - keep(too_high, full_like(a, 1.)), whole = floor(near)
    rest[0] = select(remainder == 0., sign_of(b), remainder + keep(too_high, b))
    whole = whole + keep(near - whole > 0.5, full_like(a, 1.))
    return select(b == 0., a / b, select(near == 0., sign_of(a ^ b), whole))


cdef inline real real_floored_quotient(real a, real b) noexcept nogil:
    cdef real rest
    return real_floored_parts(a, b, &rest)


cdef inline real real_floored_remainder(real a, real b) noexcept nogil:
    cdef real rest
    real_floored_parts(a, b, &rest)
    return rest


cdef inline real real_truncated_quotient(real a, real b) noexcept nogil:
    return trunc(a / b)
