"""Find out whether an elementwise test holds everywhere, and stop at the first part where it does not."""

cimport numpy as cnp
from libc.string cimport memchr

from engine._core.registry import ops

cnp.import_array()

cdef enum:  # in elements; the Comparisons benchmark in asv_bench/benchmarks/copies.py times them
    MIN_PART = 1 << 14
    MAX_PART = 1 << 22
    GROWTH = 8
    MAX_SERIAL = 1 << 19  # flags that one thread searches

FIRST_PART = MIN_PART


cpdef bint is_all_true(flags) except -1:
    """Return whether a new array of bools, or a scalar one, has no false element."""
    if not cnp.PyArray_CheckExact(flags):
        return flags
    cdef cnp.ndarray array = flags
    if cnp.PyArray_SIZE(array) > MAX_SERIAL or not cnp.PyArray_ISONESEGMENT(array):
        return ops.all(array)
    return memchr(array.data, 0, cnp.PyArray_SIZE(array)) == NULL


cdef inline object part_of(object operand, object index):
    return operand[index] if cnp.PyArray_CheckExact(operand) else operand


cdef bint holds(object test, object a, object b, tuple options, Py_ssize_t* budget) except -1:
    cdef cnp.ndarray model = a if cnp.PyArray_CheckExact(a) else b
    cdef Py_ssize_t n = model.shape[0], row = cnp.PyArray_SIZE(model) // n, done = 0, rows
    while done < n:
        rows = budget[0] // row
        if rows:
            index = slice(done, done + rows)
            if not is_all_true(test(part_of(a, index), part_of(b, index), *options)):
                return False
            budget[0] = min(budget[0] * <int>GROWTH, <Py_ssize_t>MAX_PART)
        elif not holds(test, part_of(a, done), part_of(b, done), options, budget):
            return False
        done += max(rows, 1)
    return True


def holds_by_parts(test, a, b, tuple options):
    """Return whether `test(a, b, *options)` is true everywhere. The arrays have one shape, or one is a Python number.

    The parts grow, so the time is in proportion to the place of the first failure.
    """
    cdef Py_ssize_t budget = MIN_PART
    return holds(test, a, b, options, &budget)
