"""Define meta arrays, which have a shape, a dtype and strides, but no data."""

cimport numpy as cnp
from cpython.ref cimport Py_INCREF

import numpy as np

from engine._core import registry

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    object PyArray_NewFromDescr(void* kind, cnp.dtype, int, const Py_ssize_t*, const Py_ssize_t*, void*, int, void*)
    int PyArray_Type

cdef double nowhere[2]


cdef cnp.ndarray hollow(cnp.dtype descr, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides, bint writeable):
    Py_INCREF(descr)
    return PyArray_NewFromDescr(
        &PyArray_Type, descr, ndim, shape, strides, nowhere, cnp.NPY_ARRAY_WRITEABLE if writeable else 0, NULL
    )


cdef MetaArray wrap(cnp.ndarray layout):
    cdef MetaArray array = MetaArray.__new__(MetaArray, wrap_key)
    array.layout = layout
    return array


cdef MetaArray new_meta(cnp.dtype descr, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides):
    """Return a meta array laid out as `new_array` would do it, which gives an empty array zero strides."""
    cdef Py_ssize_t zeros[64]
    cdef int dim
    for dim in range(ndim):
        zeros[dim] = 0
        if shape[dim] == 0:
            strides = zeros
    return wrap(hollow(descr, ndim, shape, strides, True))


def from_layout(shape, dtype, strides=None, bint writeable=True):
    """Return a meta array with the given strides, or with those of a new array in C order."""
    cdef Py_ssize_t extents[64]
    cdef Py_ssize_t steps[64]
    cdef cnp.dtype descr = np.dtype(dtype)
    cdef int ndim = len(shape)
    if ndim > 64:
        raise ValueError(f"meta: an array has at most 64 dimensions, not {ndim}")
    if strides is not None and len(strides) != ndim:
        raise ValueError(f"meta: strides {tuple(strides)} do not fit shape {tuple(shape)}")
    for dim in range(ndim):
        extents[dim] = shape[dim]
        steps[dim] = 0 if strides is None else strides[dim]
    if strides is None:
        return new_meta(descr, ndim, extents, NULL)
    return wrap(hollow(descr, ndim, extents, steps, writeable))


def holds_meta(values):
    """Return whether there is a meta array among the values, or in the tuples and lists among them."""
    for value in values:
        if type(value) is MetaArray or (isinstance(value, (tuple, list)) and holds_meta(value)):
            return True
    return False


cdef object wrap_key = object()


cdef class MetaArray:
    """An array without data. Given one, an op checks its arguments and describes its result without computing it.

    Make one with `engine.meta.empty` or `engine.meta.like`.
    """

    def __cinit__(self, key=None):
        if key is not wrap_key:
            raise TypeError("make a MetaArray with engine.meta.empty or engine.meta.like")

    @property
    def shape(self):
        return (<object>self.layout).shape

    @property
    def strides(self):
        return (<object>self.layout).strides

    @property
    def dtype(self):
        return (<object>self.layout).dtype

    @property
    def ndim(self):
        return cnp.PyArray_NDIM(self.layout)

    @property
    def size(self):
        return cnp.PyArray_SIZE(self.layout)

    @property
    def itemsize(self):
        return cnp.PyArray_ITEMSIZE(self.layout)

    @property
    def nbytes(self):
        return cnp.PyArray_NBYTES(self.layout)

    @property
    def writeable(self):
        return cnp.PyArray_ISWRITEABLE(self.layout)

    @property
    def T(self):
        return wrap((<object>self.layout).T)

    def transpose(self, *axes):
        return wrap((<object>self.layout).transpose(*axes))

    def reshape(self, *shape):
        """Return a meta array of the new shape, with the strides of NumPy's view if it can make one, or of a copy."""
        try:
            return wrap((<object>self.layout).reshape(*shape, copy=False))
        except ValueError:
            return from_layout(np.broadcast_to(False, self.shape).reshape(*shape).shape, self.dtype)

    def __getitem__(self, index):
        parts = index if type(index) is tuple else (index,)
        if not all([part is None or part is ... or type(part) in (int, slice) for part in parts]):
            raise TypeError("a meta array takes only integers, slices, None and ... as indices")
        return wrap((<object>self.layout)[parts if any([part is ... for part in parts]) else (*parts, ...)])

    @property
    def real(self):
        return wrap((<object>self.layout).real) if cnp.PyArray_ISCOMPLEX(self.layout) else self

    @property
    def imag(self):
        if cnp.PyArray_ISCOMPLEX(self.layout):
            return wrap((<object>self.layout).imag)
        if cnp.PyArray_ISFORTRAN(self.layout):
            return self.T.imag.T
        return from_layout(self.shape, self.dtype, from_layout(self.shape, self.dtype).strides, False)

    def __len__(self):
        return len(self.layout)

    def __iter__(self):
        raise TypeError("a meta array has no data to iterate over")

    def __bool__(self):
        raise TypeError("a meta array has no data, so it is neither true nor false")

    def __array__(self, dtype=None, copy=None):
        raise TypeError("a meta array has no data to convert to an ndarray")

    def __array_ufunc__(self, ufunc, method, *inputs, **kwargs):
        op = registry.for_numpy(ufunc)
        return NotImplemented if op is None or method != "__call__" else op(*inputs, **kwargs)

    def __repr__(self):
        return f"MetaArray(shape={self.shape}, dtype={self.dtype}, strides={self.strides})"

    def __reduce__(self):
        raise TypeError("a meta array cannot be pickled; store its shape, dtype and strides")
