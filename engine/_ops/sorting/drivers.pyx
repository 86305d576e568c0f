# cython: binding=False
"""How the kernels of the order family are called. The impls and `direct.pyx` share these, so they are compiled."""

cimport numpy as cnp
from libc.stdint cimport int64_t
from libc.string cimport memcpy

cimport engine._kernels.abi as abi
from engine._core.dtypes cimport dtype_code
from engine._dispatch.launch cimport launch
from engine._kernels.sorting._codes cimport COUNTED, FEW_VALUES, ITSELF, MERGED_FALLS, RAISE, Span
from engine._kernels.sorting._rows cimport OPTIONS, SLACK
from engine._ops.sorting.sorts cimport sort_for
from engine._ops.sorting.views cimport dense, dense_copy, viewed

from engine._dispatch.launch import kernel

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    cnp.dtype PyArray_PromoteTypes "(PyObject*)PyArray_PromoteTypes"(cnp.dtype, cnp.dtype)

cdef struct Step:  # an axis of a gather's output, with its strides in the source and in the indices
    Py_ssize_t length, source, index

cdef enum:
    MAX_OPTIONS = 3  # of a row kernel
    TOPK_SPARE = 160  # candidates beyond 2k: half of SORTED_WHOLE, a vector, and SLACK

constants = {
    "GRAIN": GRAIN, "PASS_GRAIN": PASS_GRAIN, "SEARCH_GRAIN": SEARCH_GRAIN, "CAST_PER_NEEDLE": CAST_PER_NEEDLE,
    "LONG_ROW": LONG_ROW, "COUNT_GRAIN_BLOCKS": COUNT_GRAIN_BLOCKS, "COUNTED": COUNTED, "FEW_VALUES": FEW_VALUES,
    "MERGED_FALLS": MERGED_FALLS, "SLACK": SLACK,
}

cdef cnp.dtype INDEX = cnp.PyArray_DescrFromType(cnp.NPY_INT64), INT32 = cnp.PyArray_DescrFromType(cnp.NPY_INT32)
cdef cnp.dtype FLOAT32 = cnp.PyArray_DescrFromType(cnp.NPY_FLOAT32)
cdef size_t SORT_INT32 = sort_for(INT32), SORT_INT64 = sort_for(INDEX)
cdef size_t SORT_FLOAT64 = sort_for(cnp.PyArray_DescrFromType(cnp.NPY_FLOAT64))
NO_ROWS = (SORT_INT32, SORT_INT64, SORT_FLOAT64, 0, 0, 0, 0)  # the first integers of a task without the row driver


cpdef size_t address_of(str name) except 0:
    return kernel("order", name)


cdef size_t SORT_ROWS = address_of("sort_rows"), TOPK_ROWS = address_of("topk_rows"), SPANS = address_of("spans")
cdef size_t SEARCH = address_of("search"), COUNT_BINS = address_of("count_bins"), CHECK = address_of("check_indices")
cdef size_t GATHER = address_of("gather"), COUNT = address_of("count_selected"), COMPRESS = address_of("compress")
cdef size_t TRIANGLE = address_of("triangle"), JOIN = address_of("join")


def sort_address(cnp.dtype descr):
    return sort_for(descr)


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
    str op, size_t address, cnp.ndarray out, cnp.ndarray rows, cnp.dtype made, Py_ssize_t work_arrays, tuple options,
    tuple more=(), Py_ssize_t work_length=0,
) except -1:
    """The other half of `_kernels/sorting/_rows.pxd`: run a row kernel, and return its status.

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
    cdef Py_ssize_t integers[<int>OPTIONS + <int>MAX_OPTIONS]
    cdef int i
    integers[:] = [SORT_INT32, SORT_INT64, SORT_FLOAT64, tile, dtype_code(made), made_offset, work_offset, 0, 0, 0]
    for i in range(min(len(options), <int>MAX_OPTIONS)):
        integers[<int>OPTIONS + i] = options[i]
    return launch(
        op, address, cnp.PyArray_SIZE(out) // results, GRAIN // longest, (out, rows) + more, integers,
        work_offset + 8 * work_arrays * ((work_length or n) + <int>SLACK),
    )


cdef cnp.dtype widened(cnp.dtype descr):
    """The native dtype of 4 or 8 bytes that holds a real one."""
    if descr.itemsize > 2:
        return cnp.PyArray_DescrFromType(descr.type_num)
    return FLOAT32 if dtype_code(descr) >= abi.FLOAT16 else INT32


cpdef cnp.dtype sorted_as(cnp.dtype descr, Py_ssize_t n):
    """Small integers stay so, to be counted, if a row has as many items as they have values."""
    cdef int code = dtype_code(descr)
    if code < abi.INT32 and n >= 1 << 8 * descr.itemsize:
        return cnp.PyArray_DescrFromType(cnp.NPY_UINT8 if code == abi.BOOL else descr.type_num)
    return widened(descr)


cpdef sort_rows(cnp.ndarray out, cnp.ndarray rows):
    cdef cnp.dtype made = sorted_as(rows.descr, rows.shape[rows.ndim - 1])
    if made.itemsize > 2:
        for_rows("sort", SORT_ROWS, out, rows, made, 0, (sort_for(made),))
    else:
        for_rows("sort", SORT_ROWS, out, rows, made, 1, (), (), 1 << 8 * made.itemsize)


cpdef top_rows(cnp.ndarray out, cnp.ndarray rows, int style):
    """The positions of the least keys of each row, as many as `out` has room for."""
    cdef Py_ssize_t room = min(2 * out.shape[out.ndim - 1], rows.shape[rows.ndim - 1]) + <int>TOPK_SPARE
    for_rows("topk", TOPK_ROWS, out, rows, INDEX, 3, (style, room), (), room)


cpdef tuple spans(str op, cnp.ndarray row, cnp.ndarray keys=None, int style=0):
    """The least and the greatest key of a 1-D array that is not empty, and how often the keys fall and rise."""
    cdef Py_ssize_t blocks = (row.shape[0] - 1) // PASS_GRAIN + 1, size = blocks * sizeof(Span) // 8, i
    cdef cnp.ndarray table = dense(INDEX, 1, &size)
    cdef Span* found = <Span*>table.data
    launch(op, SPANS, blocks, 1, (table, row, keys), [PASS_GRAIN, style], 8 * min(PASS_GRAIN, row.shape[0]))
    for i in range(1, blocks):
        found.low, found.high = min(found.low, found[i].low), max(found.high, found[i].high)
        found.falls += found[i].falls + (found[i].first < found[i - 1].last)
        found.rises += found[i].rises + (found[i].first > found[i - 1].last)
    return found.low, found.high, found.falls, found.rises


cdef cnp.dtype compared_as(cnp.dtype first, cnp.dtype second):
    """bfloat16 has no common dtype with some, so float32 stands for it."""
    first = FLOAT32 if dtype_code(first) == abi.BFLOAT16 else first
    second = FLOAT32 if dtype_code(second) == abi.BFLOAT16 else second
    return widened(PyArray_PromoteTypes(first, second))


cpdef int fill_searched(
    str op, cnp.ndarray out, cnp.ndarray stack, cnp.ndarray needles, cnp.ndarray sorter, bint right, bint flipped
) except -1:
    """The arrays have the same leading axes. Returns a status if an entry of the int64 sorter is out of range."""
    cdef cnp.dtype common = compared_as(stack.descr, needles.descr)
    cdef Py_ssize_t count = cnp.PyArray_SIZE(out), code = dtype_code(common)
    cdef bint ready = dtype_code(stack.descr) == code and cnp.PyArray_ISBEHAVED_RO(stack)
    if not ready and cnp.PyArray_SIZE(stack) // CAST_PER_NEEDLE <= count:
        stack, ready = dense_copy(stack, common), True
    return launch(
        op, SEARCH, count, SEARCH_GRAIN, (out, needles, stack, sorter), [right, flipped, code, ready and sorter is None]
    )


cpdef fill_counts(
    str op, cnp.ndarray out, cnp.ndarray x, cnp.ndarray weights, int binning, cnp.ndarray edges, double low, double high
):
    """`out` is dense, of float64 with weights and else of int64. The blocks do not depend on the threads."""
    cdef Py_ssize_t n = x.shape[0], bins = out.shape[0], block, i
    cdef Py_ssize_t blocks = max(1, min(n // max(<int>PASS_GRAIN, VALUES_PER_BIN * bins), <int>MAX_BINNED_BLOCKS))
    cdef bint in_place = blocks == 1 and binning == ITSELF and bins  # it has no strays
    cdef cnp.ndarray totals = viewed(out, 2, [1, bins], NULL) if in_place else dense(out.descr, 2, [blocks, bins + 1])
    cdef char* more
    launch(op, COUNT_BINS, blocks, 1, (totals, x, weights, edges), [binning, (n - 1) // blocks + 1], 8192, [low, high])
    if not in_place:
        memcpy(out.data, totals.data, 8 * bins)
    for block in range(1, blocks):
        more = totals.data + 8 * block * (bins + 1)
        for i in range(bins):
            if weights is None:
                (<int64_t*>out.data)[i] += (<int64_t*>more)[i]
            else:
                (<double*>out.data)[i] += (<double*>more)[i]


cpdef bint in_range(str op, cnp.ndarray indices, Py_ssize_t low, Py_ssize_t high) except -1:
    """For int64 indices that are dense in some order."""
    return not launch(op, CHECK, cnp.PyArray_SIZE(indices), 4 * PASS_GRAIN, (indices,), [low, high])


cdef int gather(
    str op, cnp.ndarray out, cnp.ndarray a, cnp.ndarray indices, int axis, int mode, int ndim, const Step* steps
) except -1:
    """The steps walk the dense `out` in C order. Neighbours that are one step or one item are merged."""
    cdef Py_ssize_t width = cnp.PyArray_ITEMSIZE(a), items = cnp.PyArray_SIZE(out)
    cdef Step inner = Step(1, 0, 0), step
    cdef Py_ssize_t integers[5 + 3 * 64]
    cdef Step* merged = <Step*>(integers + 5)
    cdef int dim, count = 0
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
            merged[count], inner, count = inner, step, count + 1
    merged[count] = inner
    integers[0], integers[1], integers[4] = width, mode, count + 1
    integers[2], integers[3] = a.shape[axis], a.strides[axis]
    return launch(op, GATHER, items, GATHER_GRAIN_BYTES // (width + 32), (out, a, indices), integers)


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
    gather(op, out, a, indices, axis, RAISE, a.ndim, steps)


cpdef cnp.ndarray count_selected(str op, cnp.ndarray mask):
    """The number of bytes of a dense 1-D mask that are not zero: before each block, and in all."""
    cdef Py_ssize_t blocks = (mask.shape[0] + PASS_GRAIN - 1) // PASS_GRAIN, size = blocks + 1, i
    cdef cnp.ndarray table = dense(INDEX, 1, &size)
    cdef int64_t* totals = <int64_t*>table.data
    cdef int64_t total = 0
    launch(op, COUNT, blocks, COUNT_GRAIN_BLOCKS, (table, mask), [PASS_GRAIN])
    for i in range(blocks):
        totals[i], total = total, total + totals[i]
    totals[blocks] = total
    return table


cpdef fill_selected(str op, cnp.ndarray mask, cnp.ndarray totals, tuple shape, tuple arrays):
    """The indices into that shape, an array per axis; or with no shape, an array of values from their 1-D source."""
    cdef Py_ssize_t integers[2 + 64]
    cdef int dim
    integers[0], integers[1] = PASS_GRAIN, len(shape)
    for dim in range(len(shape)):
        integers[2 + dim] = shape[dim]
    if launch(op, COMPRESS, totals.shape[0] - 1, 1, (totals, mask) + arrays, integers):
        raise RuntimeError(f"{op}: the array was changed during the call")


cpdef fill_triangle(str op, cnp.ndarray out, cnp.ndarray m, Py_ssize_t k, bint upper):
    """`out` is dense and not empty, and `m` has its shape and dtype."""
    cdef Py_ssize_t width = out.shape[out.ndim - 1]
    launch(op, TRIANGLE, cnp.PyArray_SIZE(out) // width, PASS_GRAIN // width, (out, m), [k, upper])


cdef cnp.ndarray fill_joined(
    str op, list pieces, int ndim, const Py_ssize_t* shape, Py_ssize_t rows, const Py_ssize_t* columns
):
    """A new array from pieces of one dtype, each dense or 1-D, as matrices side by side; None if one is too wide."""
    cdef cnp.ndarray piece = pieces[0]
    cdef Py_ssize_t count = len(pieces), size = piece.descr.itemsize, pitch = 0, widest = 0, step, tile, i
    cdef cnp.ndarray table = dense(INDEX, 2, [count + 1, 4])
    cdef Py_ssize_t* integers = <Py_ssize_t*>table.data
    cdef Py_ssize_t* layout = integers
    for i, piece in enumerate(pieces):
        if columns[i] > LARGEST_JOINED:
            return None
        layout, step = layout + 4, piece.strides[0] if piece.ndim == 1 else size
        layout[0], layout[1], layout[2], layout[3] = pitch, columns[i], step, columns[i] * step
        pitch, widest = pitch + columns[i] * size, max(widest, columns[i] * size)
    tile = max(1, min(rows, max(JOIN_TILE_BYTES // max(pitch, 1), 1 if pitch > 512 * count else 32)))
    if tile * widest > LARGEST_JOINED:
        return None
    made = dense(piece.descr, ndim, shape)
    integers[0], integers[1], integers[2], integers[3] = count, rows, tile, pitch
    if pitch:
        launch(
            op, JOIN, (rows + tile - 1) // tile * count, 8 * PASS_GRAIN * count // (tile * pitch), (made, *pieces),
            integers,
        )
    return made
