"""Adapt those of ndarray's methods that are not just an op with the array as its first argument.

An adapter gets the op and then the method's arguments. Like a rule in `_ops/differences.pyx`, it returns NumPy's
result or raises.
"""

cimport numpy as cnp

from engine._accelerate.route cimport is_plain_array
from engine._core cimport substitution
from engine._core.allocator cimport new_like
from engine._core.overlap cimport bounds_overlap, may_overlap_itself

import numpy as np

from engine._core import allocator
from engine._core.substitution import HandOver

cnp.import_array()

cdef dict ORDERS = {"C": cnp.NPY_CORDER, "F": cnp.NPY_FORTRANORDER, "A": cnp.NPY_ANYORDER, "K": cnp.NPY_KEEPORDER}


cpdef assign(copy, cnp.ndarray target, value):
    """Do `target[...] = value` with the op `copy`."""
    if not cnp.PyArray_CheckExact(value):
        if not cnp.PyArray_IsAnyScalar(value):
            raise HandOver("the value is no array")
        scalar, value = value, np.empty((), target.descr)
        with np.errstate(all="raise"):
            cnp.PyArray_CopyObject(<cnp.ndarray>value, scalar if target.descr.kind == b"c" else real(scalar))
    if bounds_overlap(target, <cnp.ndarray>value) or may_overlap_itself(target):
        raise HandOver("the source and the target overlap")  # as after `a[1:] += b`, which leaves NumPy nothing to do
    if cnp.PyArray_ISBOOL(target) and cnp.PyArray_ISBOOL(<cnp.ndarray>value):  # every byte is kept
        target, value = target.view(np.uint8), value.view(np.uint8)
    substitution.current().refuses_flags = True
    copy(value if cnp.PyArray_ISCOMPLEX(target) else real(value), out=target, casting="unsafe")


cdef object real(value):
    if type(value) is complex or getattr(value, "dtype", np.dtype(float)).kind == "c":
        raise HandOver("an imaginary part is discarded")
    return value


cdef object converted(copy, cnp.ndarray a, cnp.dtype dtype, order):
    made = new_like(a, ORDERS[order], dtype)
    if not is_plain_array(made):
        raise HandOver("no kernel takes the dtypes or options")
    assign(copy, made, a)
    return made


def astype(op, a, /, dtype, order="K", casting="unsafe", subok=True, copy=True):
    dtype = np.dtype(dtype)
    if (not copy and dtype == a.dtype) or not np.can_cast(a.dtype, dtype, casting) or type(copy) is not bool:
        raise HandOver("nothing is copied")
    return converted(op, a, dtype, order)


def copy(op, a, /, order="C"):
    return converted(op, a, a.dtype, order)


def flatten(op, a, /, order="C"):
    source = {"C": a, "F": a.T}[order]
    made = allocator.empty((a.size,), a.dtype)
    assign(op, made.reshape(source.shape), source)
    return made


def fill(op, a, value, /):
    if np.ndim(value):
        raise HandOver("the value is no scalar")
    assign(op, a, value)


def sort(op, a, /, axis=-1, kind=None, order=None, *, stable=None):
    if axis is None:
        raise HandOver("the engine refuses the arguments")
    op(a, axis, kind, order, stable=stable, out=a)


def clip(op, a, /, min=None, max=None, out=None):
    return op(a, min, max, out=out)


def compress(op, a, /, condition, axis=None, out=None):
    return op(condition, a, axis, out)


# For each method, its op and its adapter.
ADAPTERS = {
    "astype": ("_copyto", astype), "copy": ("_copyto", copy), "flatten": ("_copyto", flatten),
    "fill": ("_copyto", fill), "sort": ("sort", sort), "clip": ("clip", clip), "compress": ("compress", compress),
}
