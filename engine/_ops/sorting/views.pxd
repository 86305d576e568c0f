"""New arrays and views for the compiled parts of the family, and the arguments that `direct.pyx` takes."""

cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject
from cpython.ref cimport Py_INCREF

from engine._core.allocator cimport new_array
from engine._core.dtypes cimport dtype_code
from engine._kernels.abi cimport COMPLEX32, COMPLEX64, COMPLEX128


cdef extern from "numpy/arrayobject.h":
    """
    #define engine_is_numpy_scalar(value) PyArray_IsScalar(value, Generic)
    """
    bint is_numpy_scalar "engine_is_numpy_scalar"(object)
    object PyArray_NewFromDescr(
        PyTypeObject*, cnp.dtype, int, const Py_ssize_t*, const Py_ssize_t*, void*, int, PyObject*
    )
    object PyArray_CastToType(cnp.ndarray, cnp.dtype, int is_fortran)
    PyTypeObject PyArray_Type


cdef inline cnp.ndarray dense(cnp.dtype descr, int ndim, const Py_ssize_t* shape):
    cdef double size = descr.itemsize
    cdef int dim
    for dim in range(ndim):
        size *= shape[dim]
    return new_array(descr, ndim, shape, NULL, <Py_ssize_t>min(size, 2.0**62))


cdef inline cnp.ndarray shaped_like(cnp.ndarray array, cnp.dtype descr):
    return dense(descr, array.ndim, <Py_ssize_t*>array.shape)


cdef inline cnp.ndarray dense_copy(cnp.ndarray array, cnp.dtype descr):
    Py_INCREF(descr)
    return PyArray_CastToType(array, descr, False)


cdef inline cnp.ndarray viewed(cnp.ndarray array, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides):
    Py_INCREF(array.descr)
    cdef cnp.ndarray view = PyArray_NewFromDescr(
        &PyArray_Type, array.descr, ndim, shape, strides, cnp.PyArray_DATA(array),
        cnp.PyArray_FLAGS(array) & cnp.NPY_ARRAY_WRITEABLE, NULL,
    )
    cnp.set_array_base(view, array)
    return view


cdef inline bint is_dense(cnp.ndarray array) noexcept:
    return array is not None and cnp.PyArray_IS_C_CONTIGUOUS(array)


cdef inline cnp.ndarray flat(cnp.ndarray array):
    """A 1-D view, or None if that is not plainly possible."""
    if array is None or array.ndim == 1:
        return array
    cdef Py_ssize_t size = cnp.PyArray_SIZE(array)
    return viewed(array, 1, &size, NULL) if is_dense(array) else None


cdef inline cnp.ndarray plain(value, bint ordered):
    """An aligned native array of a dtype with kernels, which is not complex if it is to be ordered; or None."""
    if not cnp.PyArray_CheckExact(value):
        first = (<list>value)[0] if type(value) is list and len(<list>value) else value
        if not (type(first) is float or type(first) is int or is_numpy_scalar(value)):
            return None
        value = cnp.PyArray_FROM_O(value)
    cdef cnp.ndarray array = <cnp.ndarray>value
    cdef int code = dtype_code(array.descr)
    if 0 <= code < COMPLEX32 or (not ordered and (code == COMPLEX64 or code == COMPLEX128)):
        return array if cnp.PyArray_ISALIGNED(array) and not cnp.PyArray_ISBYTESWAPPED(array) else None
    return None


cdef inline Py_ssize_t position_of(value, Py_ssize_t n) except -2:
    """An int from -n to n - 1, such as an axis, counted from 0; or -1."""
    if type(value) is not int or not -n <= value < n:
        return -1
    cdef Py_ssize_t position = value
    return position + n if position < 0 else position
