cimport numpy as cnp


cdef enum:
    MAX_FRAMES = 16
    MAX_STACKS = 2  # an optimised Python may call a method from one place for a Tensor, and from another for a number
    MIN_REUSED_BYTES = 1 << 19  # below that, reading the C stack costs more than a fresh output does

# The C stack of an operator's method, up to the interpreter's loop, and the reference counts of temporary operands.
cdef struct Callers:
    void* addresses[MAX_FRAMES]
    int count
    Py_ssize_t references


cdef class Reuse:
    cdef object ufunc
    cdef bint is_reflected, is_learning
    cdef Callers expected[MAX_STACKS]
    cdef Callers seen
    cdef int stacks, depth  # how many are expected, and the most frames in one

    cdef int operand_to_overwrite(self, cnp.ndarray array, object other) except -1
    cdef bint can_hold_result(self, cnp.ndarray array, object other, bint is_left) except -1


cdef void pass_ownership(cnp.ndarray owner, cnp.ndarray view) noexcept
