"""The compiled call path of a fused function: from its arguments to a schedule, and through that one's steps."""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.object cimport PyObject

from engine._core.dtypes cimport dtype_code
from engine._core.meta_array cimport MetaArray

from engine._fuse.ir import Retrace

cnp.import_array()


cdef extern from "Python.h":
    object PyObject_Vectorcall(object function, PyObject** args, size_t count, PyObject* keywords)
    int leading_zeros "__builtin_clzll"(unsigned long long)

cdef enum:
    KEY_BYTES = 512
    QUICK_INPUTS = 32
    # In a key, after the DTypes.
    PYTHON_INT = 100, PYTHON_FLOAT, PYTHON_COMPLEX


@cython.final
cdef class Schedule:
    """Schedule(graph, steps, values, results, writes_out)

    A step is (function, fallback, inputs, outputs, spent), the last three as slots. The slots hold the arguments, and
    then `values`. With `writes_out`, the last step gives the results and takes `out=`.
    """

    cdef list steps, values, results
    cdef object pack
    cdef bint writes_out
    cdef readonly object graph

    def __cinit__(self, graph, list steps, list values, list results, bint writes_out):
        self.graph, self.pack = graph, graph.pack
        self.steps, self.values, self.results, self.writes_out = steps, values, results, writes_out

    cpdef run(self, tuple arguments, out=None):
        """The function's result. With `out`, its arrays as a list, or None if they have been written to `out`."""
        cdef list slots = list(arguments), outputs
        cdef tuple step
        cdef Py_ssize_t index, last = len(self.steps) - 1 if out is not None and self.writes_out else -1
        slots.extend(self.values)
        for index in range(len(self.steps)):
            step = <tuple>self.steps[index]
            try:
                if index == last:
                    step[0](*[slots[slot] for slot in step[2]], out=out)
                    return None
                result = call(step[0], slots, <list>step[2])
            except (TypeError, OverflowError):
                if step[1] is None:
                    raise
                result = FAILED
            if result is FAILED:
                result = call(step[1], slots, <list>step[2])
            outputs = <list>step[3]
            if len(outputs) == 1:
                slots[<Py_ssize_t>outputs[0]] = result
            else:
                for slot, value in zip(outputs, result):
                    slots[<Py_ssize_t>slot] = value
            result = value = None
            for slot in <list>step[4]:
                slots[<Py_ssize_t>slot] = None
        if out is not None:
            return [slots[slot] for slot in self.results]
        return slots[<Py_ssize_t>self.results[0]] if self.pack is None else call(self.pack, slots, self.results)


cdef object FAILED = object()


cdef inline object call(object function, list slots, list inputs):
    cdef PyObject* values[QUICK_INPUTS]
    cdef Py_ssize_t index
    if len(inputs) > QUICK_INPUTS:
        return function(*[slots[slot] for slot in inputs])
    for index in range(len(inputs)):
        values[index] = <PyObject*>slots[<Py_ssize_t>inputs[index]]
    return PyObject_Vectorcall(function, values, len(inputs), NULL)


cpdef bytes key_of(tuple arguments):
    """What picks a schedule: dtypes, ranks and the bit length of each axis. None unless all arguments are plain."""
    cdef char key[KEY_BYTES]
    cdef int dim, code, length = 0
    cdef cnp.ndarray array
    for value in arguments:
        if length > KEY_BYTES - 66:
            return None
        kind = type(value)
        if kind is float or kind is int or kind is complex:
            key[length] = PYTHON_FLOAT if kind is float else PYTHON_INT if kind is int else PYTHON_COMPLEX
            length += 1
            continue
        if kind is MetaArray:
            array = (<MetaArray>value).layout
        elif cnp.PyArray_CheckExact(value):
            array = <cnp.ndarray>value
        elif cnp.PyArray_CheckScalar(value) and not cnp.PyArray_Check(value):
            array = cnp.PyArray_FROM_O(value)
        else:
            return None
        code = dtype_code(array.descr)
        if code < 0:
            return None
        key[length], key[length + 1] = code, cnp.PyArray_NDIM(array)
        length += 2
        for dim in range(cnp.PyArray_NDIM(array)):
            key[length] = 64 - leading_zeros(2 * <size_t>cnp.PyArray_DIM(array, dim) + 1)
            length += 1
    return PyBytes_FromStringAndSize(key, length)


cdef class Caller:
    """Serves positional calls on plain arrays and numbers from `_schedules`, and leaves the rest to `_call`."""

    cdef readonly dict _schedules  # by key, the candidates

    def __cinit__(self):
        self._schedules = {}

    def __call__(self, *args, **kwargs):
        candidates = None if len(kwargs) else self._schedules.get(key_of(args))
        if candidates is not None:
            try:
                return (<Schedule>(<tuple>candidates)[0]).run(args)
            except Retrace:
                pass
        return self._call(args, kwargs)
