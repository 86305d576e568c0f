"""Count what a mask selects, and allocate and fill the result. This is compiled since it runs at every call."""

cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t

from engine._core.allocator cimport new_array
from engine._dispatch.launch cimport launch_now
from engine._kernels.indexing.parameters cimport COUNT_GRAIN, MASK_BLOCK, Selection

from engine._dispatch.launch import kernel

cnp.import_array()

cdef size_t COUNT = kernel("moves", "count_selected"), COMPRESS = kernel("moves", "compress")
cdef cnp.dtype INDEX = cnp.PyArray_DescrFromType(cnp.NPY_INT64)


def select(str op, cnp.ndarray mask, tuple shape, str order, cnp.ndarray source):
    """Return a tuple with what a contiguous mask of bytes selects.

    That is the values of a 1-D `source`, if there is one. Else it is the indices into `shape`: as the columns of one
    matrix if its `order` is given, "C" or "F", and else as an array per axis.
    """
    cdef Selection selection
    cdef bint by_rows = order == "C"
    cdef Py_ssize_t ndim = len(shape), blocks = (cnp.PyArray_SIZE(mask) + MASK_BLOCK - 1) // MASK_BLOCK, n = 0, i
    cdef Py_ssize_t grain = 1 + MASK_BLOCK // (cnp.PyArray_SIZE(mask) + 1)
    cdef bytes memory = PyBytes_FromStringAndSize(NULL, 8 * (blocks + 1))
    cdef int64_t* totals = <int64_t*><char*>memory
    selection.totals, selection.size, selection.ndim = <size_t>totals, cnp.PyArray_SIZE(mask), ndim
    selection.block = MASK_BLOCK
    for i in range(ndim):
        selection.shape[i] = shape[i]
    launch_now(op, COUNT, blocks, COUNT_GRAIN * grain, (mask,), &selection)
    for i in range(blocks):
        totals[i], n = n, n + totals[i]
    totals[blocks] = n
    if source is not None:
        made = (new_array(source.descr, 1, &n, NULL, n * source.descr.itemsize),)
    elif order is None:
        made = tuple([new_array(INDEX, 1, &n, NULL, 8 * n) for _ in range(ndim)])
    else:
        made = (new_array(INDEX, 2, [n, ndim], [8 * ndim if by_rows else 8, 8 if by_rows else 8 * n], 8 * n * ndim),)
    views = (mask,) + made if source is None else (mask, made[0], source)
    if (ndim or source is not None) and launch_now(op, COMPRESS, blocks, grain, views, &selection):
        raise RuntimeError(f"{op}: the array was changed during the call")
    return made
