# cython: binding=False
"""How the kernels of the order family are called. The impls and `direct.pyx` share these, so they are compiled."""

cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int64_t

from engine._dtypes cimport dtype_code
from engine._kernels.abi cimport BFLOAT16, BOOL, FLOAT16
from engine._kernels.order._rows cimport SLACK
from engine._memory cimport new_array

import numpy as np

from engine._tasks import kernel, run

cnp.import_array()


cdef extern from *:
    """
    #define engine_sort_of(descr, kind) ((size_t)PyDataType_GetArrFuncs(descr)->sort[kind])
    """
    size_t engine_sort_of(cnp.dtype descr, int kind)
    object PyArray_NewFromDescr(
        PyTypeObject*, cnp.dtype, int, const Py_ssize_t*, const Py_ssize_t*, void*, int, PyObject*
    )
    PyTypeObject PyArray_Type

cdef struct Step:  # an axis of a gather's output, with its strides in the source and in the indices
    Py_ssize_t length, source, index

thresholds = {
    "GRAIN": GRAIN, "PASS_GRAIN": PASS_GRAIN, "SEARCH_GRAIN": SEARCH_GRAIN, "LONG_ROW": LONG_ROW,
    "RADIX_ROW": RADIX_ROW, "COUNT_GRAIN_BLOCKS": COUNT_GRAIN_BLOCKS,
}

cdef cnp.dtype INDEX = np.dtype(np.int64), FLOAT32 = np.dtype("f4"), INT32 = np.dtype("i4"), BYTE = np.dtype("u1")


cpdef size_t numpy_sort(cnp.dtype descr, bint stable=False) except 0:
    """The address of one of NumPy's own sorts, for a kernel to call without the GIL."""
    cdef size_t found = engine_sort_of(descr, cnp.NPY_MERGESORT if stable else cnp.NPY_QUICKSORT)
    if not found:
        raise RuntimeError(f"sort: this NumPy does not publish a sort for {descr}")
    return found


cdef object SORT_INT64 = numpy_sort(INDEX), SORT_FLOAT64 = numpy_sort(np.dtype("f8"))
NO_ROWS = (SORT_INT64, SORT_FLOAT64, 0, 0, 0, 0)  # the first integers of a task that sorts keys without the row driver


cdef cnp.ndarray dense(cnp.dtype descr, int ndim, const Py_ssize_t* shape):
    cdef double size = descr.itemsize
    cdef int dim
    for dim in range(ndim):
        size *= shape[dim]
    return new_array(descr, ndim, shape, NULL, <Py_ssize_t>min(size, 2.0**62))


cdef cnp.ndarray viewed(cnp.ndarray array, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides):
    Py_INCREF(array.descr)
    cdef cnp.ndarray view = PyArray_NewFromDescr(
        &PyArray_Type, array.descr, ndim, shape, strides, cnp.PyArray_DATA(array),
        cnp.PyArray_FLAGS(array) & cnp.NPY_ARRAY_WRITEABLE, NULL,
    )
    cnp.set_array_base(view, array)
    return view


cpdef cnp.ndarray as_rows(cnp.ndarray array, int axis):
    """A view with the axis last, and no axis of length 1 before it unless there is no other."""
    cdef Py_ssize_t shape[65]
    cdef Py_ssize_t strides[65]
    cdef int dim, ndim = 0
    shape[0], strides[0] = 1, 0
    for dim in range(array.ndim):
        if dim != axis and array.shape[dim] != 1:
            shape[ndim], strides[ndim] = array.shape[dim], array.strides[dim]
            ndim += 1
    ndim = max(ndim, 1)
    shape[ndim], strides[ndim] = array.shape[axis], array.strides[axis]
    return viewed(array, ndim + 1, shape, strides)


cpdef int for_rows(
    str op, address, cnp.ndarray out, cnp.ndarray rows, cnp.dtype made, Py_ssize_t work_arrays, tuple options,
    tuple more=(), Py_ssize_t work_length=0,
) except -1:
    """The other half of `_kernels/order/_rows.pxd`: run a row kernel, and return its status.

    It makes results of dtype `made`, and has that many arrays of int64 to work in, by default as long as a row.
    """
    if not cnp.PyArray_SIZE(out):
        return 0
    cdef Py_ssize_t last = rows.ndim - 1, n = rows.shape[last], results = out.shape[last]
    cdef Py_ssize_t size = cnp.PyArray_ITEMSIZE(rows), longest = max(n, results), made_offset = 0
    if longest > 2**54:  # a zero stride allows it
        raise MemoryError(f"{op}: no memory holds a row of {longest} items")
    cdef Py_ssize_t tile = max(1, TILE_ITEMS // longest, min(64 // size, LINE_TILE_ITEMS // longest))
    tile = min(tile, rows.shape[last - 1])
    if rows.strides[last] != size or cnp.PyArray_ISBYTESWAPPED(rows):
        made_offset = tile * n * size + 63 & -64
    cdef Py_ssize_t work_offset = made_offset + (tile * results * made.itemsize + 63 & -64)
    return run(
        op, address, cnp.PyArray_SIZE(out) // results, GRAIN // longest, (out, rows) + more,
        (SORT_INT64, SORT_FLOAT64, tile, dtype_code(made), made_offset, work_offset) + options,
        scratch=work_offset + 8 * work_arrays * ((work_length or n) + <int>SLACK),
    )


cdef object SORT_ROWS = kernel("order_tasks", "sort_rows"), SPANS = kernel("order_tasks", "spans")
cdef object CHECK = kernel("order_tasks", "check_indices"), GATHER = kernel("order_tasks", "gather")
cdef object COUNT = kernel("order_tasks", "count_selected"), COMPRESS = kernel("order_tasks", "compress")


cpdef cnp.dtype sorted_as(cnp.dtype descr, Py_ssize_t n):
    cdef int code = dtype_code(descr)
    if code == FLOAT16 or code == BFLOAT16:
        return FLOAT32
    if descr.itemsize <= 2 and n < RADIX_ROW:
        return INT32
    return BYTE if code == BOOL else cnp.PyArray_DescrFromType(descr.type_num)


cpdef sort_rows(cnp.ndarray out, cnp.ndarray rows):
    cdef cnp.dtype made = sorted_as(rows.descr, rows.shape[rows.ndim - 1])
    if for_rows("sort", SORT_ROWS, out, rows, made, 0, (numpy_sort(made, made.itemsize <= 2),)):
        raise MemoryError("sort: no memory is left for NumPy's radix sort")


cpdef tuple spans(str op, cnp.ndarray row, cnp.ndarray keys=None, int style=0):
    """The least and the greatest key of a 1-D array that is not empty, and whether the keys ascend."""
    cdef Py_ssize_t blocks = (row.shape[0] - 1) // PASS_GRAIN + 1, size = 3 * blocks, i
    cdef cnp.ndarray table = dense(INDEX, 1, &size)
    cdef int64_t* found = <int64_t*>table.data
    run(op, SPANS, blocks, 1, (table, row, keys), (PASS_GRAIN, style), scratch=8 * min(PASS_GRAIN, row.shape[0]))
    for i in range(3, size, 3):
        found[2] &= found[i + 2] and found[1] <= found[i]
        found[0], found[1] = min(found[0], found[i]), max(found[1], found[i + 1])
    return found[0], found[1], found[2] != 0


cpdef bint in_range(str op, cnp.ndarray indices, Py_ssize_t low, Py_ssize_t high) except -1:
    """For int64 indices that are dense in some order."""
    return not run(op, CHECK, cnp.PyArray_SIZE(indices), 4 * PASS_GRAIN, (indices,), (low, high))


cdef int gather(
    str op, cnp.ndarray out, cnp.ndarray a, cnp.ndarray indices, int axis, int mode, int ndim, const Step* steps
) except -1:
    """The steps walk the dense `out` in C order. Neighbours that are one step or one item are merged."""
    cdef Py_ssize_t width = cnp.PyArray_ITEMSIZE(a), items = cnp.PyArray_SIZE(out)
    cdef Step inner = Step(1, 0, 0), step
    cdef tuple dims = ()
    cdef int dim
    if not items:
        return 0
    for dim in range(ndim - 1, -1, -1):
        step = steps[dim]
        if step.length == 1:
            continue
        if inner.length == 1 and step.source == width and not step.index and step.length < items:
            width, items = width * step.length, items // step.length
        elif inner.length == 1:
            inner = step
        elif step.source == inner.length * inner.source and step.index == inner.length * inner.index:
            inner.length *= step.length
        else:
            dims, inner = dims + (inner.length, inner.source, inner.index), step
    dims += (inner.length, inner.source, inner.index)
    run(
        op, GATHER, items, GATHER_GRAIN_BYTES // (width + 32), (out, a, indices),
        (width, mode, a.shape[axis], a.strides[axis], len(dims) // 3) + dims,
    )


cpdef fill_taken(str op, cnp.ndarray out, cnp.ndarray a, cnp.ndarray indices, int axis, int mode):
    """`take` for int64 indices in C order."""
    cdef Step steps[64]
    cdef int dim
    for dim in range(a.ndim):
        steps[dim] = Step(a.shape[dim], a.strides[dim], 0)
    steps[axis] = Step(cnp.PyArray_SIZE(indices), 0, 8)
    gather(op, out, a, indices, axis, mode, a.ndim, steps)


cpdef fill_along(str op, cnp.ndarray out, cnp.ndarray a, cnp.ndarray indices, int axis):
    """`take_along_axis` for int64 indices that are known to be in range."""
    cdef Step steps[64]
    cdef int dim
    for dim in range(a.ndim):
        steps[dim] = Step(
            out.shape[dim], a.strides[dim] * (dim != axis and a.shape[dim] != 1),
            indices.strides[dim] * (indices.shape[dim] != 1),
        )
    gather(op, out, a, indices, axis, 0, a.ndim, steps)


cpdef cnp.ndarray count_selected(str op, cnp.ndarray mask):
    """The number of bytes of a dense 1-D mask that are not zero: before each block, and in all."""
    cdef Py_ssize_t blocks = (mask.shape[0] + PASS_GRAIN - 1) // PASS_GRAIN, size = blocks + 1, i
    cdef cnp.ndarray table = dense(INDEX, 1, &size)
    cdef int64_t* totals = <int64_t*>table.data
    cdef int64_t total = 0
    run(op, COUNT, blocks, COUNT_GRAIN_BLOCKS, (table, mask), (PASS_GRAIN,))
    for i in range(blocks):
        totals[i], total = total, total + totals[i]
    totals[blocks] = total
    return table


cpdef fill_selected(str op, cnp.ndarray mask, cnp.ndarray totals, tuple shape, tuple arrays):
    """The indices into that shape, an array per axis; or with no shape, an array of values from their 1-D source."""
    if run(op, COMPRESS, totals.shape[0] - 1, 1, (totals, mask) + arrays, (PASS_GRAIN, len(shape)) + shape):
        raise RuntimeError(f"{op}: the array was changed during the call")
