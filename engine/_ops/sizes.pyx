"""Estimate from a call's arguments how many elements it works on, before any plan is made.

An entry of ops.yaml names one of the functions at the end as `size`. An estimate is 0 where the engine cannot gain even
with a plan. A wrong one costs only time, since such an op has NumPy's bits.
"""

cimport numpy as cnp
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.math cimport fabs

from engine._core.sharing cimport Section
from engine._dispatch.parser cimport Parser
from engine._dispatch.size cimport new_size

import numpy as np

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    """
    static inline double engine_number_of(PyObject* value, double otherwise) {
        if (value && PyLong_CheckExact(value)) {
            int overflow;
            return (double)PyLong_AsLongLongAndOverflow(value, &overflow);
        }
        bool is_real = value && (PyFloat_Check(value) || PyArray_IsScalar(value, Floating)
            || (PyArray_IsScalar(value, Integer) && !PyArray_IsScalar(value, Timedelta)));
        double number = is_real ? PyFloat_AsDouble(value) : otherwise;
        if (number == -1) PyErr_Clear();
        return number;
    }
    #define engine_is_array(value) ((value) && PyArray_CheckExact(value))
    #define engine_is_sequence(value) ((value) && (PyTuple_CheckExact(value) || PyList_CheckExact(value)))
    """
    double number_of "engine_number_of"(PyObject* value, double otherwise)
    bint is_array "engine_is_array"(PyObject*)
    bint is_sequence "engine_is_sequence"(PyObject*)
    Py_ssize_t length_of "Py_SIZE"(PyObject*)

cdef enum:
    # NumPy's function is compiled, and is done with fewer elements before a plan has started. The SmallCalls benchmark
    # in asv_bench/benchmarks/copies.py times both sides.
    MIN_COMPILED = 2048
    MIN_COUNTED = 512  # the same for `count_nonzero`, in floats; NumPy counts integers and bools in vectors
    START = 4  # the place of that keyword among the parameters of `arange`

cdef double MAX_SIZE = 1e18


cdef inline PyObject* given(PyObject** values, Py_ssize_t count, Py_ssize_t index) noexcept:
    return values[index] if index < count and values[index] != <PyObject*>None else <PyObject*>NULL


cdef inline Py_ssize_t bounded(double size) noexcept:
    return <Py_ssize_t>min(size, MAX_SIZE) if size >= 1 else 1


cdef inline Py_ssize_t elements_of(PyObject* value) noexcept:
    return cnp.PyArray_SIZE(<cnp.ndarray>value) if is_array(value) else 0


cdef double product_of(PyObject* value) noexcept:
    cdef double product = number_of(value, 1)
    cdef Py_ssize_t index
    cdef Section section
    if value and type(<object>value) is list:
        section.enter(<object>value)
    for index in range(length_of(value) if is_sequence(value) else 0):
        product *= number_of(PySequence_Fast_ITEMS(<object>value)[index], 1)
    return product


cdef inline Py_ssize_t elements_of_first(PyObject* values) noexcept:
    cdef Section section
    section.enter(<object>values)
    return elements_of(PySequence_Fast_ITEMS(<object>values)[0]) if length_of(values) else 0


cdef Py_ssize_t largest_operand(PyObject** values, Py_ssize_t count) noexcept:
    """Return the size of the largest array. A list counts as its first item, since converting numbers gains nothing."""
    cdef Py_ssize_t largest = 1, index
    cdef PyObject* value
    for index in range(count):
        value = values[index]
        largest = max(largest, elements_of_first(value) if is_sequence(value) else elements_of(value))
    return largest


cdef Py_ssize_t size_of_copy(PyObject** values, Py_ssize_t count) noexcept:
    """Return an array's size. Converting anything else already makes the copy."""
    return elements_of(given(values, count, 0))


cdef inline Py_ssize_t size_unless_kept(PyObject** values, Py_ssize_t count, int flag) noexcept:
    cdef Py_ssize_t size = size_of_copy(values, count)
    cdef PyObject* dtype = given(values, count, 1)
    if size < MIN_COMPILED:
        return 0
    if dtype == NULL or not cnp.PyArray_CHKFLAGS(<cnp.ndarray>values[0], flag):
        return 0 if cnp.PyArray_CHKFLAGS(<cnp.ndarray>values[0], flag) else size
    try:
        return 0 if (<cnp.ndarray>values[0]).descr == <object>dtype else size
    except Exception:
        return 0


cdef Py_ssize_t size_in_c_order(PyObject** values, Py_ssize_t count) noexcept:
    return size_unless_kept(values, count, cnp.NPY_ARRAY_C_CONTIGUOUS)


cdef Py_ssize_t size_in_fortran_order(PyObject** values, Py_ssize_t count) noexcept:
    return size_unless_kept(values, count, cnp.NPY_ARRAY_F_CONTIGUOUS)


cdef Py_ssize_t size_of_repeats(PyObject** values, Py_ssize_t count) noexcept:
    """Multiply by a count, or by a tuple of those as `tile` takes. A list may have a count for each element."""
    cdef PyObject* repeats = given(values, count, 1)
    cdef double factor = 1 if repeats and type(<object>repeats) is list else product_of(repeats)
    return bounded(factor * max(size_of_copy(values, count), 1))


cdef Py_ssize_t size_of_count(PyObject** values, Py_ssize_t count) noexcept:
    cdef Py_ssize_t size = size_of_copy(values, count)
    if size == 0 or given(values, count, 1):
        return size
    return size if size >= MIN_COUNTED * (1 if cnp.PyArray_TYPE(<cnp.ndarray>values[0]) >= cnp.NPY_FLOAT else 8) else 0


cdef Py_ssize_t size_of_shape(PyObject** values, Py_ssize_t count) noexcept:
    return bounded(product_of(given(values, count, 0)))


cdef Py_ssize_t length_of_range(PyObject** values, Py_ssize_t count) noexcept:
    cdef double start = number_of(given(values, count, 0), number_of(given(values, count, START), 0))
    cdef double span = fabs(number_of(given(values, count, 1), 0) - start)
    cdef double step = fabs(number_of(given(values, count, 2), 1))
    return bounded(span / step) if step > 0 and span / MIN_COMPILED >= step else 0


cdef Py_ssize_t number_of_samples(PyObject** values, Py_ssize_t count) noexcept:
    return bounded(number_of(given(values, count, 2), 1))


def operands(Parser parser):
    return new_size(largest_operand, parser)


def copied(Parser parser):
    return new_size(size_of_copy, parser)


def in_c_order(Parser parser):
    return new_size(size_in_c_order, parser)


def in_fortran_order(Parser parser):
    return new_size(size_in_fortran_order, parser)


def repeated(Parser parser):
    return new_size(size_of_repeats, parser)


def truths(Parser parser):
    """Return no estimate before NumPy 2.3, whose count is an int and not the engine's `intp`."""
    return new_size(size_of_count, parser) if type(np.count_nonzero(0)) is np.intp else None


def filled(Parser parser):
    return new_size(size_of_shape, parser)


def counted(Parser parser):
    return new_size(length_of_range, parser)


def spaced(Parser parser):
    return new_size(number_of_samples, parser)
