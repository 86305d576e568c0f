"""Estimate from a call's arguments how many elements it works on, before any plan is made.

An entry of ops.yaml names one of these as `size`. A function returns 0 where the engine cannot gain even with a plan.
A wrong estimate costs only time, since such an op has NumPy's bits.
"""

cimport numpy as cnp
from libc.math cimport fabs

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    """
    #define engine_is_numpy_real(value) (PyArray_IsScalar(value, Integer) || PyArray_IsScalar(value, Floating))
    """
    bint is_numpy_real "engine_is_numpy_real"(object)

cdef enum:
    # NumPy's function is compiled, and is done with fewer elements before a plan has started. The SmallCalls benchmark
    # in asv_bench/benchmarks/copies.py times both sides.
    MIN_COMPILED = 2048

cdef double MAX_SIZE = 1e18


cdef inline Py_ssize_t bounded(double size) noexcept:
    return <Py_ssize_t>min(size, MAX_SIZE) if size >= 1 else 1


cdef inline double number_of(value) except? -1:
    """Return a real number's value, and 1 for anything else."""
    if type(value) is int:
        try:
            return value
        except OverflowError:
            return 1
    return value if type(value) is float or is_numpy_real(value) else 1


cdef double product_of(value) except? -1:
    cdef double product = 1
    if type(value) is not tuple and type(value) is not list:
        return number_of(value)
    for item in value:
        product *= number_of(item)
    return product


cdef Py_ssize_t elements_of(value, int depth=0) except -1:
    """Return an array's size. A list counts as its first array, since converting numbers gains nothing."""
    if (type(value) is tuple or type(value) is list) and len(value) and not depth:
        return elements_of(value[0], 1)
    return cnp.PyArray_SIZE(<cnp.ndarray>value) if cnp.PyArray_CheckExact(value) else 1


def operands(*args, **kwargs):
    """Return the size of the largest array."""
    cdef Py_ssize_t largest = 1
    for value in args:
        largest = max(largest, elements_of(value))
    for value in kwargs.values():
        largest = max(largest, elements_of(value))
    return largest


def copied(a=None, *args, **kwargs):
    """Return an array's size. Converting anything else already makes the copy."""
    return cnp.PyArray_SIZE(<cnp.ndarray>a) if cnp.PyArray_CheckExact(a) else 0


cdef Py_ssize_t reordered(a, dtype, int flag) except -1:
    if not cnp.PyArray_CheckExact(a) or cnp.PyArray_SIZE(<cnp.ndarray>a) < MIN_COMPILED:
        return 0
    cdef bint is_kept = cnp.PyArray_CHKFLAGS(<cnp.ndarray>a, flag) and (dtype is None or (<cnp.ndarray>a).descr == dtype)
    return 0 if is_kept else cnp.PyArray_SIZE(<cnp.ndarray>a)


def in_c_order(a=None, dtype=None, **kwargs):
    return reordered(a, dtype, cnp.NPY_ARRAY_C_CONTIGUOUS)


def in_fortran_order(a=None, dtype=None, **kwargs):
    return reordered(a, dtype, cnp.NPY_ARRAY_F_CONTIGUOUS)


def repeated(a=None, repeats=None, *args, A=None, reps=None, **kwargs):
    """Serve `repeat` and `tile`, whose parameters have different names."""
    cdef double count = product_of(repeats) * product_of(reps) if type(repeats) is not list else 1
    return bounded(count * elements_of(a) * elements_of(A))


def filled(shape=None, *args, **kwargs):
    return bounded(product_of(shape))


def counted(first=None, /, stop=None, step=None, *args, start=None, **kwargs):
    """Return the length of an `arange`."""
    start = first if start is None else start
    cdef double span = number_of(start) if stop is None else number_of(stop) - (0 if start is None else number_of(start))
    cdef double stride = fabs(number_of(step))
    return bounded(fabs(span) / stride) if stride > 0 and fabs(span) / MIN_COMPILED >= stride else 0


def spaced(start=None, stop=None, num=50, *args, **kwargs):
    return bounded(number_of(num))
