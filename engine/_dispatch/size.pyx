"""Apply an op's `size`, one of the estimates in `_ops/sizes.pyx`, to a call as it comes."""

cimport cython
cimport numpy as cnp

from engine._dispatch.parser cimport MAX_PARAMETERS

cnp.import_array()

cdef enum:
    MAX_CHECKED = 64  # items of a list


cdef inline bint is_simple(object value) noexcept:
    kind = type(value)
    return kind is int or cnp.PyArray_CheckExact(value) or kind is float or kind is str or kind is type or value is None


cdef bint is_plain(object value, int depth) except -1:
    """Return whether NumPy makes of an argument what the engine would. A long list is judged by its first items."""
    cdef Py_ssize_t index
    if type(value) is not tuple and type(value) is not list:
        return is_simple(value) or cnp.PyArray_CheckAnyScalar(value) or isinstance(value, cnp.dtype)
    for index in range(min(len(value), <Py_ssize_t>MAX_CHECKED) if depth < 2 else 0):
        if not is_plain(value[index], depth + 1):
            return False
    return True


@cython.final
cdef class Size:
    cdef Py_ssize_t of_call(self, PyObject** args, Py_ssize_t given, PyObject* names) noexcept:
        """Return how many elements a call works on, or -1 if an argument is not plain or fits no parameter."""
        cdef Py_ssize_t index
        if names:
            return with_checks(self, args, given, names)
        for index in range(given):
            if not is_simple(<object>args[index]):
                return with_checks(self, args, given, names)
        return self.estimate(args, given)


cdef Py_ssize_t with_checks(Size size, PyObject** args, Py_ssize_t given, PyObject* names) noexcept:
    cdef PyObject* values[MAX_PARAMETERS]
    cdef Py_ssize_t index
    try:
        for index in range(given + (len(<tuple>names) if names else 0)):
            if not is_plain(<object>args[index], 0):
                return -1
        if size.parser.bind(args, given, args + given, names, values) is not None:
            return -1
    except Exception:  # the op, or NumPy's function, will say what is wrong
        return -1
    return size.estimate(values, size.parser.declared)


cdef Size new_size(Estimate estimate, Parser parser):
    cdef Size made = Size.__new__(Size)
    made.estimate, made.parser = estimate, parser
    return made
