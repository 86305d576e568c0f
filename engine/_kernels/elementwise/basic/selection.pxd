"""Formulas that choose among their inputs. At a tie, such as 0 and -0, the second input is chosen."""
from engine._kernels.vec cimport *


cdef inline number maximum(number a, number b) noexcept nogil:
    return select(a != a, a, larger(b, a)) if number in real else larger(b, a)


cdef inline number minimum(number a, number b) noexcept nogil:
    return select(a != a, a, smaller(b, a)) if number in real else smaller(b, a)


cdef inline real maximum_number(real a, real b) noexcept nogil:
    return select(b != b, a, larger(b, a))


cdef inline real minimum_number(real a, real b) noexcept nogil:
    return select(b != b, a, smaller(b, a))


cdef inline number clip(number x, number low, number high) noexcept nogil:
    return minimum(high, maximum(low, x))


cdef inline Mask choose_bool(Mask condition, Mask yes, Mask no) noexcept nogil:
    return (condition & yes) | (~condition & no)


cdef inline number sign(number x) noexcept nogil:
    return select(x > 0., 1., select(x < 0., -1., keep(x != 0., x)))


cdef inline real heaviside(real x, real at_zero) noexcept nogil:
    return select(x == 0., at_zero, select(x > 0., 1., keep(x != x, x)))


cdef inline real replace_non_finite(real x, real for_nan, real for_positive, real for_negative) noexcept nogil:
    return select(x != x, for_nan, select(x == INF, for_positive, select(x == -INF, for_negative, x)))


cdef inline real angle_of_real(real x) noexcept nogil:
    return select(x < 0., 3.141592653589793, keep(x != x, x))
