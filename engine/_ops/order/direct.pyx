# cython: binding=False
"""The usual calls on plain arrays, without Python between them and the kernels.

Each function has the signature of its op, and returns None for a call that it leaves to the op's meta and impl. It
refuses nothing itself, so every message has one home.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t

from engine._dtypes cimport dtype_code
from engine._kernels.abi cimport BFLOAT16, BOOL, COMPLEX32, COMPLEX64, COMPLEX128, FLOAT32, FLOAT64, INT8, INT64, UINT64
from engine._ops.order.drivers cimport (
    LONG_ROW, PASS_GRAIN, SEARCH_GRAIN, as_rows, count_selected, dense, fill_along, fill_selected, fill_taken, for_rows,
    in_range, sort_rows, spans, viewed,
)

import numpy as np

from engine._tasks import kernel, run

cnp.import_array()

cdef enum:  # Joins in asv_bench/benchmarks/order.py times these
    JOIN_TILE_BYTES = 32768  # of the output, which the pieces fill together while it is in the cache
    LARGEST_JOINED = 1 << 22  # bytes in a tile of one piece. The iterator shares a larger one among the threads.

cdef enum:
    SMALL_DIAGONAL = 1024  # a longer one has a matrix that is worth clearing on threads

cdef enum Joining:
    CONCATENATE, STACK, HSTACK, VSTACK, DSTACK, COLUMN_STACK

cdef cnp.dtype INDEX = np.dtype(np.int64), MASK = np.dtype(bool), WEIGHT = np.dtype(np.float64)
cdef object GENERIC = np.generic
cdef object ARGSORT = kernel("order_tasks", "argsort_rows"), ARGPARTITION = kernel("order_tasks", "argpartition_rows")
cdef object SEARCH = kernel("order_tasks", "search"), COUNT_BINS = kernel("order_tasks", "count_bins")
cdef object JOIN = kernel("order_tasks", "join"), TRIANGLE = kernel("order_tasks", "triangle")


cdef cnp.ndarray plain(value, bint ordered=False):
    """An aligned native array of a dtype with kernels, which is not complex if it is to be ordered; or None."""
    if type(value) is float or type(value) is int or isinstance(value, GENERIC):
        value = cnp.PyArray_FROM_O(value)
    elif type(value) is list and value and (type(value[0]) is int or type(value[0]) is float):
        value = cnp.PyArray_FROM_O(value)
    elif not cnp.PyArray_CheckExact(value):
        return None
    cdef cnp.ndarray array = <cnp.ndarray>value
    cdef int code = dtype_code(array.descr)
    if 0 <= code < COMPLEX32 or (not ordered and (code == COMPLEX64 or code == COMPLEX128)):
        return array if cnp.PyArray_ISALIGNED(array) and not cnp.PyArray_ISBYTESWAPPED(array) else None
    return None


cdef inline bint is_dense(cnp.ndarray array) noexcept:
    return array is not None and cnp.PyArray_IS_C_CONTIGUOUS(array)


cdef int axis_of(axis, int ndim) except -2:
    """Or -1."""
    return (<int>axis + ndim) % ndim if type(axis) is int and -ndim <= axis < ndim else -1


cdef cnp.ndarray flat(cnp.ndarray array):
    cdef Py_ssize_t size = cnp.PyArray_SIZE(array)
    return array if array.ndim == 1 else viewed(array, 1, &size, NULL)


cdef inline cnp.ndarray shaped_like(cnp.ndarray array, cnp.dtype descr):
    return dense(descr, array.ndim, <Py_ssize_t*>array.shape)


cdef inline object finished(cnp.ndarray made):
    return made if made.ndim else (<object>made)[()]


cdef int axis_to_sort(cnp.ndarray array, axis, order, out) except -2:
    if not is_dense(array) or order is not None or out is not None or not cnp.PyArray_SIZE(array):
        return -1
    cdef int dim = axis_of(axis, array.ndim)
    return -1 if dim < 0 or array.shape[dim] >= LONG_ROW else dim


cdef bint is_usual(kind, stable) except -1:
    return kind is None or (stable is None and type(kind) is str and kind in ("stable", "mergesort", "quicksort"))


def sort(a, axis=-1, kind=None, order=None, *, stable=None, out=None):
    cdef cnp.ndarray array = plain(a, True), made
    cdef int dim = axis_to_sort(array, axis, order, out)
    if dim >= 0 and is_usual(kind, stable):
        made = shaped_like(array, array.descr)
        sort_rows(as_rows(made, dim), as_rows(array, dim))
        return made


cdef cnp.ndarray arranged(str op, address, cnp.ndarray array, int dim, option):
    cdef cnp.ndarray made = shaped_like(array, INDEX)
    for_rows(op, address, as_rows(made, dim), as_rows(array, dim), INDEX, 2, (option,))
    return made


def argsort(a, axis=-1, kind=None, order=None, *, stable=None, out=None):
    cdef cnp.ndarray array = plain(a, True)
    cdef int dim = axis_to_sort(array, axis, order, out)
    if dim >= 0 and is_usual(kind, stable):
        return arranged("argsort", ARGSORT, array, dim, 0)


cdef bint is_rank(kth, kind, cnp.ndarray array, int dim) except -1:
    return dim >= 0 and type(kth) is int and -array.shape[dim] <= kth < array.shape[dim] and kind == "introselect"


def partition(a, kth, axis=-1, kind="introselect", order=None, *, out=None):
    cdef cnp.ndarray array = plain(a, True)
    cdef int dim = axis_to_sort(array, axis, order, out)
    if is_rank(kth, kind, array, dim) and array.descr.itemsize > 2 and cnp.PyArray_SIZE(array) < LONG_ROW:
        made = cnp.PyArray_NewCopy(array, cnp.NPY_CORDER)
        made.partition(kth, dim)
        return made


def argpartition(a, kth, axis=-1, kind="introselect", order=None, *, out=None):
    cdef cnp.ndarray array = plain(a, True)
    cdef int dim = axis_to_sort(array, axis, order, out)
    if is_rank(kth, kind, array, dim):
        return arranged("argpartition", ARGPARTITION, array, dim, kth % array.shape[dim])


cdef object search(str op, cnp.ndarray stack, cnp.ndarray needles, bint right):
    cdef int code = dtype_code(stack.descr)
    if not (INT8 <= code <= UINT64 or code == FLOAT32 or code == FLOAT64) or not is_dense(needles):
        return None
    if code != dtype_code(needles.descr) and not cnp.PyArray_CanCastTo(needles.descr, stack.descr):
        return None
    cdef cnp.ndarray made = shaped_like(needles, INDEX)
    run(op, SEARCH, cnp.PyArray_SIZE(made), SEARCH_GRAIN, (flat(made), flat(needles), stack, None), (right, 0))
    return finished(made)


def searchsorted(a, v, side="left", sorter=None, *, out=None):
    cdef cnp.ndarray stack = plain(a, True)
    if stack is not None and stack.ndim == 1 and sorter is None and out is None and type(side) is str:
        if side == "left" or side == "right":
            return search("searchsorted", stack, plain(v, True), side == "right")


def digitize(x, bins, right=False, *, out=None):
    cdef cnp.ndarray stack = plain(bins, True)
    if stack is not None and stack.ndim == 1 and stack.shape[0] and out is None and spans("digitize", stack)[2]:
        return search("digitize", stack, plain(x, True), not right)


def bincount(x, /, weights=None, minlength=0, *, out=None):
    cdef cnp.ndarray values = plain(x), shares = None if weights is None else plain(weights, True), made
    cdef Py_ssize_t shape[2]
    if values is None or values.ndim != 1 or dtype_code(values.descr) > INT64 or out is not None:
        return None
    if weights is not None and (shares is None or shares.ndim != 1 or shares.shape[0] != values.shape[0]):
        return None
    if 0 < values.shape[0] < 2 * PASS_GRAIN and type(minlength) is int and 0 <= minlength < 1 << 30:
        low, high, _ = spans("bincount", values)
        if low >= 0 and high < 1 << 30:
            shape[0], shape[1] = 1, max(high + 1, minlength)
            made = dense(INDEX if shares is None else WEIGHT, 1, shape + 1)
            arrays = viewed(made, 2, shape, NULL), values, shares, None
            run("bincount", COUNT_BINS, 1, 1, arrays, (0, values.shape[0]), scratch=8192)
            return made


cdef cnp.ndarray checked(str op, value, Py_ssize_t n, bint negative):
    """Dense int64 indices that are all in range, or None."""
    cdef cnp.ndarray indices = plain(value)
    if indices is None or not INT8 <= dtype_code(indices.descr) <= INT64 or not n:
        return None
    if dtype_code(indices.descr) != INT64 or not is_dense(indices):
        if cnp.PyArray_SIZE(indices) > PASS_GRAIN:
            return None
        indices = (<object>indices).astype(INDEX, "C")
    return indices if in_range(op, indices, -n if negative else 0, n - 1) else None


cdef object taken(str op, cnp.ndarray array, int dim, value, bint negative):
    cdef cnp.ndarray indices = checked(op, value, array.shape[dim], negative) if dim >= 0 else None
    cdef Py_ssize_t shape[64]
    cdef int i
    if indices is None or array.ndim + indices.ndim > 64 or not (negative or indices.ndim == 1):
        return None
    for i in range(array.ndim):
        shape[i if i <= dim else i + indices.ndim - 1] = array.shape[i]
    for i in range(indices.ndim):
        shape[dim + i] = indices.shape[i]
    cdef cnp.ndarray made = dense(array.descr, array.ndim + indices.ndim - 1, shape)
    fill_taken(op, made, array, indices, dim, 0)
    return finished(made)


def take(a, indices, axis=None, out=None, mode="raise"):
    cdef cnp.ndarray array = plain(a)
    if array is not None and out is None and type(mode) is str and (mode == "raise" or mode == "wrap"):
        if axis is not None:
            return taken("take", array, axis_of(axis, array.ndim), indices, True)
        if array.ndim == 1 or is_dense(array):
            return taken("take", flat(array), 0, indices, True)


def index_select(x, dim=None, index=None, *, axis=None, out=None):
    cdef cnp.ndarray array = plain(x)
    if array is not None and out is None and (dim is None or axis is None):
        return taken("index_select", array, axis_of(axis if dim is None else dim, array.ndim), index, False)


cdef object taken_along(str op, cnp.ndarray array, axis, value, bint negative):
    cdef int dim = -1 if array is None else axis_of(axis, array.ndim), i
    cdef cnp.ndarray indices = checked(op, value, array.shape[dim], negative) if dim >= 0 else None
    if indices is None or indices.ndim != array.ndim:
        return None
    for i in range(array.ndim):
        if i != dim and indices.shape[i] != array.shape[i]:
            return None
    cdef cnp.ndarray made = shaped_like(indices, array.descr)
    fill_along(op, made, array, indices, dim)
    return made


def take_along_axis(arr, indices, axis=-1, *, out=None):
    if out is None:
        return taken_along("take_along_axis", plain(arr), axis, indices, True)


def gather(x, dim=None, index=None, *, sparse_grad=False, axis=None, out=None):
    if out is None and (dim is None or axis is None):
        return taken_along("gather", plain(x), axis if dim is None else dim, index, False)


cdef object positions(str op, a, out, bint flattened, bint joined):
    """The indices of what is not zero: an array for each axis or for all as one, and perhaps these as columns."""
    cdef cnp.ndarray array = plain(a, True)
    cdef Py_ssize_t shape[2]
    if array is None or not array.ndim or out is not None:
        return None
    if array.descr.itemsize != 1 or not is_dense(array):
        if cnp.PyArray_SIZE(array) > PASS_GRAIN:
            return None
        array = (<object>array).astype(MASK, "C")
    cdef cnp.ndarray mask = flat(array), totals = count_selected(op, mask)
    cdef tuple lengths = (<object>(mask if flattened else array)).shape, outputs
    shape[0], shape[1] = len(lengths), (<int64_t*>totals.data)[totals.shape[0] - 1]
    made = dense(INDEX, 2, shape) if joined else None
    outputs = tuple([made[i] if joined else dense(INDEX, 1, shape + 1) for i in range(shape[0])])
    fill_selected(op, mask, totals, lengths, outputs)
    return made.T if joined else outputs[0] if flattened else outputs


def nonzero(a, *, out=None):
    return positions("nonzero", a, out, False, False)


def flatnonzero(a, *, out=None):
    return positions("flatnonzero", a, out, True, False)


def argwhere(a, *, out=None):
    return positions("argwhere", a, out, False, True)


def masked_select(x, mask, *, out=None):
    cdef cnp.ndarray array = plain(x), flags = plain(mask), totals
    if is_dense(array) and is_dense(flags) and dtype_code(flags.descr) == BOOL and out is None:
        if cnp.PyArray_SAMESHAPE(array, flags):
            flags = flat(flags)
            totals = count_selected("masked_select", flags)
            made = dense(array.descr, 1, <Py_ssize_t*>totals.data + totals.shape[0] - 1)
            fill_selected("masked_select", flags, totals, (), (made, flat(array)))
            return made


cdef object triangle(str op, m, k, out, bint upper):
    cdef cnp.ndarray array = plain(m)
    if is_dense(array) and array.ndim > 1 and cnp.PyArray_SIZE(array) and out is None:
        if type(k) is int and abs(k) < 1 << 30:
            made, width = shaped_like(array, array.descr), array.shape[array.ndim - 1]
            run(op, TRIANGLE, cnp.PyArray_SIZE(array) // width, PASS_GRAIN // width, (made, array), (k, upper))
            return made


def tril(m, k=0, *, out=None):
    return triangle("tril", m, k, out, False)


def triu(m, k=0, *, out=None):
    return triangle("triu", m, k, out, True)


def diag(v, k=0):
    cdef cnp.ndarray array = plain(v), made
    cdef Py_ssize_t shape[2]
    cdef Py_ssize_t step
    if array is not None and type(k) is int and k == 0:
        if array.ndim == 2:
            return (<object>array).diagonal()
        if array.ndim == 1 and array.shape[0] < SMALL_DIAGONAL:
            shape[0] = shape[1] = array.shape[0]
            made = cnp.PyArray_ZEROS(2, <cnp.npy_intp*>shape, array.descr.type_num, 0)
            step = (shape[0] + 1) * array.descr.itemsize
            cnp.PyArray_CopyInto(viewed(made, 1, shape, &step), array)
            return made


cdef int padded(cnp.ndarray piece, Joining how, int axis, Py_ssize_t* shape) noexcept:
    """The shape that a piece is joined in, and its number of dimensions."""
    cdef int ndim = piece.ndim, i
    cdef int wanted = max(ndim, 3 if how == DSTACK else 2 if how >= VSTACK else 1 if how == HSTACK else 0)
    cdef int before = ndim == 1 and (how == VSTACK or how == DSTACK)
    shape[0] = shape[1] = shape[2] = 1
    for i in range(ndim):
        shape[i + before + (how == STACK and i >= axis)] = piece.shape[i]
    if how == STACK:
        shape[axis] = 1
    return wanted + (how == STACK)


cdef list gathered_pieces(arrays):
    """Arrays of one dtype, each dense or 1-D; or None. Small ones are copied to make them so."""
    cdef list pieces = [plain(value) for value in arrays]
    cdef cnp.ndarray piece
    cdef cnp.dtype descr = None
    cdef Py_ssize_t index
    cdef bint mixed = False, extended = False
    cdef int dim
    for piece in pieces:
        if piece is None or piece.ndim > 62:
            return None
        descr = piece.descr if descr is None else descr
        mixed |= piece.descr is not descr
        extended |= dtype_code(piece.descr) == BFLOAT16
    if mixed and extended:  # bfloat16 has no common dtype with some
        return None
    if mixed:
        descr = np.result_type(*{piece.descr for piece in pieces})
    for index, piece in enumerate(pieces):
        if piece.descr.type_num != descr.type_num or (piece.ndim > 1 and not is_dense(piece)):
            for dim in range(1, piece.ndim):
                if not piece.strides[dim - 1] >= piece.strides[dim] > 0 and not is_dense(piece):
                    return None  # the result may not be in C order
            if cnp.PyArray_SIZE(piece) > PASS_GRAIN:
                return None
            pieces[index] = (<object>piece).astype(descr, "C")
    return pieces


cdef object join(str op, arrays, Joining how, axis, out, dtype, casting):
    if (type(arrays) is not list and type(arrays) is not tuple) or not arrays or out is not None or dtype is not None:
        return None
    cdef list pieces = gathered_pieces(arrays) if casting == "same_kind" else None
    if pieces is None:
        return None
    cdef cnp.ndarray piece = pieces[0]
    cdef Py_ssize_t shape[64]
    cdef Py_ssize_t other[64]
    cdef int dim = axis_of(axis, piece.ndim + (how == STACK)) if how <= STACK else 0, ndim, i
    if dim < 0:
        return None
    ndim = padded(piece, how, dim, shape)
    dim = dim if how <= STACK else min(<int>axis, ndim - 1)
    cdef Py_ssize_t size = piece.descr.itemsize, rows = 1, inner = 1, pitch = 0, widest = 0, columns, step
    cdef list layouts = []
    for i in range(ndim):
        rows, inner = rows * (shape[i] if i < dim else 1), inner * (shape[i] if i > dim else 1)
    shape[dim] = 0
    for piece in pieces:
        if piece.ndim < dim * (how == STACK) or padded(piece, how, dim, other) != ndim:
            return None
        for i in range(ndim):
            if i != dim and other[i] != shape[i]:
                return None
        columns, step = other[dim] * inner, piece.strides[0] if piece.ndim == 1 else size
        if columns > LARGEST_JOINED:
            return None
        layouts += (pitch, columns, step, columns * step)
        shape[dim], pitch, widest = shape[dim] + other[dim], pitch + columns * size, max(widest, columns * size)
    cdef Py_ssize_t count = len(pieces), tile = max(JOIN_TILE_BYTES // max(pitch, 1), 1 if pitch > 512 * count else 32)
    tile = max(min(tile, rows), 1)
    if tile * widest > LARGEST_JOINED:
        return None
    made = dense(piece.descr, ndim, shape)
    if pitch:
        grain = 8 * PASS_GRAIN * count // (tile * pitch)
        run(op, JOIN, (rows + tile - 1) // tile * count, grain, [made] + pieces, [count, rows, tile, pitch] + layouts)
    return made


def concatenate(arrays, /, axis=0, out=None, *, dtype=None, casting="same_kind"):
    return join("concatenate", arrays, CONCATENATE, axis, out, dtype, casting)


def stack(arrays, axis=0, out=None, *, dtype=None, casting="same_kind"):
    return join("stack", arrays, STACK, axis, out, dtype, casting)


def hstack(tup, *, dtype=None, casting="same_kind"):
    return join("hstack", tup, HSTACK, 1, None, dtype, casting)


def vstack(tup, *, dtype=None, casting="same_kind"):
    return join("vstack", tup, VSTACK, 0, None, dtype, casting)


def dstack(tup):
    return join("dstack", tup, DSTACK, 2, None, None, "same_kind")


def column_stack(tup):
    return join("column_stack", tup, COLUMN_STACK, 1, None, None, "same_kind")
