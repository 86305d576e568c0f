"""Route `a[index]` and `a[index] = value` on plain arrays: by mask, by index array, and assignment to a slice."""

from cpython.ref cimport Py_INCREF

from engine._accelerate.route cimport AUTOMATIC, Call
from engine._dispatch cimport profiling

import functools

from engine._accelerate import methods
from engine._accelerate.route import COPY_SIZE
from engine._core import registry

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    """
    #define engine_is_numpy_integer(value) PyArray_IsScalar(value, Integer)
    """
    bint is_numpy_integer "engine_is_numpy_integer"(object)
    int PySlice_Unpack(object, Py_ssize_t* start, Py_ssize_t* stop, Py_ssize_t* step)
    Py_ssize_t PySlice_AdjustIndices(Py_ssize_t length, Py_ssize_t* start, Py_ssize_t* stop, Py_ssize_t step)
    void Py_DecRef(PyObject*)
    PyObject** PySequence_Fast_ITEMS(object)

cdef Py_ssize_t LEAST = COPY_SIZE  # no route here has a lower threshold


def read(op, a, index, /):
    return op(a, index)


def write(op, a, index, value, /):
    op(a, index, value)


def write_slice(op, a, index, value, /):
    parts = index if type(index) is tuple else (index,)
    methods.assign(op, a[parts if any([part is ... for part in parts]) else (*parts, ...)], value)


cdef Route READ = Route("a[index]", read, functools.partial(registry.get, "_getitem"), read)
cdef Route WRITE = Route("a[index] = value", write, functools.partial(registry.get, "_setitem"), write)
cdef Route WRITE_SLICE = Route("a[slice] = value", write_slice, functools.partial(registry.get, "_copyto"), write_slice)


cdef inline bint is_index_array(object part) noexcept:
    return type(part) is list or (cnp.PyArray_Check(part) and (<cnp.ndarray>part).ndim > 0)


cdef bint has_index_array(object index) noexcept:
    if type(index) is not tuple:
        return is_index_array(index)
    for part in <tuple>index:
        if is_index_array(part):
            return True
    return False


cdef inline bint is_plain_bound(object bound) noexcept:
    return bound is None or type(bound) is int


cdef inline bint is_plain_slice(object part) noexcept:
    """Return whether reading the slice runs no code of the user's and cannot fail."""
    return type(part) is slice and is_plain_bound((<slice>part).start) and is_plain_bound((<slice>part).stop) and (
        (<slice>part).step is None or (type((<slice>part).step) is int and (<slice>part).step != 0)
    )


cdef Py_ssize_t selected_size(cnp.ndarray array, object index) noexcept:
    """Return about how many elements an index selects. A mask counts as all true. A rare kind of index gives 0."""
    cdef PyObject* single = <PyObject*>index
    cdef PyObject** parts = PySequence_Fast_ITEMS(index) if type(index) is tuple else &single
    cdef Py_ssize_t start, stop, step, length, count = len(<tuple>index) if type(index) is tuple else 1
    cdef int dim = 0, place, later
    cdef double size = 1, listed = 1
    for place in range(count):
        part = <object>parts[place]
        if part is ...:
            later = 0
            for start in range(place + 1, count):
                later += <object>parts[start] is not None
            while dim < array.ndim - later:
                size, dim = size * array.shape[dim], dim + 1
        elif part is None:
            continue
        elif dim >= array.ndim:
            return 0
        elif type(part) is int or is_numpy_integer(part):
            dim += 1
        elif is_plain_slice(part):
            PySlice_Unpack(part, &start, &stop, &step)
            size, dim = size * PySlice_AdjustIndices(array.shape[dim], &start, &stop, step), dim + 1
        elif type(part) is list:
            listed, dim = max(listed, len(<list>part)), dim + 1
        elif is_index_array(part):
            length = cnp.PyArray_SIZE(<cnp.ndarray>part)
            # The parts of an open mesh multiply.
            is_mesh = (<cnp.ndarray>part).ndim > 1 and length == (<cnp.ndarray>part).shape[min(dim, 1)]
            listed = listed * length if is_mesh else max(listed, length)
            dim += (<cnp.ndarray>part).ndim if cnp.PyArray_ISBOOL(<cnp.ndarray>part) else 1
        else:
            return 0
    while dim < array.ndim:
        size, dim = size * array.shape[dim], dim + 1
    return <Py_ssize_t>min(size * listed, 1e18)


cdef bint is_left_to_numpy(cnp.ndarray array, object index, Py_ssize_t min_size) noexcept:
    """Return True for the commonest small assignments, as in a loop over elements, at the least cost."""
    if type(index) is int and array.ndim == 1:
        return True
    cdef Py_ssize_t size = selected_size(array, index)
    return size < max(2, 0 if profiling.is_on else LEAST if min_size == AUTOMATIC else min_size)


cdef PyObject* call_subscript(const Call* call) noexcept:
    return (<Subscript>call.function)(call.args[0], call.args[1])


cdef PyObject* call_assignment(const Call* call) noexcept:
    if (<Assignment>call.function)(call.args[0], call.args[1], call.args[2]) < 0:
        return NULL
    Py_INCREF(None)
    return <PyObject*>None


cdef PyObject* get_item(cnp.ndarray array, object index, Subscript original, Py_ssize_t min_size) noexcept:
    """Return a new reference to `array[index]` for an index with an array, or null with an exception set."""
    cdef PyObject* args[2]
    cdef Call call
    args[:] = [<PyObject*>array, <PyObject*>index]
    call.args, call.given, call.names, call.size = args, 2, <PyObject*>NULL, selected_size(array, index)
    call.original, call.function = call_subscript, <void*>original
    return READ.call(&call, min_size)


cdef int set_item(cnp.ndarray array, object index, object value, Assignment original, Py_ssize_t min_size) noexcept:
    """Do `array[index] = value`, and return 0, or -1 with an exception set."""
    cdef PyObject* args[3]
    cdef Call call
    args[:] = [<PyObject*>array, <PyObject*>index, <PyObject*>value]
    call.args, call.given, call.names, call.size = args, 3, <PyObject*>NULL, selected_size(array, index)
    call.original, call.function = call_assignment, <void*>original
    cdef PyObject* result = (WRITE if has_index_array(index) else WRITE_SLICE).call(&call, min_size)
    Py_DecRef(result)
    return 0 if result else -1
