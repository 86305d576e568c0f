# cython: binding=False
"""The usual calls on plain arrays, without Python between them and the kernels.

Each function has the signature of its op, and returns None for a call that it leaves to the op's meta and impl. It
refuses nothing itself, so every message has one home.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from engine._core.dtypes cimport dtype_code
from engine._kernels.abi cimport BOOL, FLOAT16, FLOAT64, INT8, INT64
from engine._kernels.sorting._codes cimport ASCENDING, CLIP, DESCENDING, ITSELF, LINEAR, MEDIAN, RAISE, WRAP
from engine._ops.sorting.drivers cimport (
    LONG_ROW, PASS_GRAIN, as_rows, count_selected, fill_along, fill_counts, fill_searched, fill_selected, fill_taken,
    fill_triangle, for_rows, in_range, sort_rows, spans, top_rows,
)
from engine._ops.sorting.pieces cimport COLUMN_STACK, CONCATENATE, DSTACK, HSTACK, STACK, VSTACK, Joining, joined
from engine._ops.sorting.views cimport dense, dense_copy, flat, is_dense, plain, position_of, shaped_like, viewed

from engine._core.results import ValuesAndIndices
from engine._ops.sorting.drivers import address_of

cnp.import_array()

cdef enum:
    SMALL = PASS_GRAIN  # up to here, a copy on one thread costs less than the general path
    SMALL_DIAGONAL = 1024  # a longer one has a matrix that is worth clearing on threads
    LARGEST_NUMBER = 1 << 30  # of a diagonal or of bins

cdef cnp.dtype INDEX = cnp.PyArray_DescrFromType(cnp.NPY_INT64), MASK = cnp.PyArray_DescrFromType(cnp.NPY_BOOL)
cdef cnp.dtype DOUBLE = cnp.PyArray_DescrFromType(cnp.NPY_FLOAT64)
cdef size_t ARGSORT = address_of("argsort_rows"), ARGPARTITION = address_of("argpartition_rows")
cdef size_t QUANTILES = address_of("quantile_rows")


cdef bint is_small(cnp.ndarray array) noexcept:
    return array is not None and cnp.PyArray_SIZE(array) <= SMALL


cdef bint takes_a_copy(out) noexcept:
    """Whether `out` is absent, or so small that a new result may be copied into it."""
    return out is None or (cnp.PyArray_CheckExact(out) and is_small(<cnp.ndarray>out))


cdef object finished(cnp.ndarray made, out):
    """The op's result; or None if there is none, or `out` does not fit it exactly."""
    if made is None or out is None:
        return made if made is None or made.ndim else (<object>made)[()]
    cdef cnp.ndarray given = <cnp.ndarray>out
    if given.descr is made.descr and cnp.PyArray_ISWRITEABLE(given) and cnp.PyArray_SAMESHAPE(given, made):
        cnp.PyArray_CopyInto(given, made)
        return out


cdef cnp.ndarray to_order(a, axis, order, out, int* dim):
    """The array, flattened if the axis is None, unless it is empty; and the axis."""
    cdef cnp.ndarray array = plain(a, True) if order is None and takes_a_copy(out) else None
    array = flat(array) if axis is None else array
    if array is None or not cnp.PyArray_SIZE(array):
        return None
    dim[0] = 0 if axis is None else position_of(axis, array.ndim)
    return array if dim[0] >= 0 else None


cdef cnp.ndarray laid_out_like(cnp.ndarray array):
    if array.ndim == 1 or is_dense(array):
        return shaped_like(array, array.descr)
    return cnp.PyArray_NewCopy(array, cnp.NPY_KEEPORDER) if is_small(array) else None


cdef object sorted_along(cnp.ndarray array, int dim, out):
    cdef cnp.ndarray made = laid_out_like(array) if array.shape[dim] < LONG_ROW else None
    if made is not None:
        sort_rows(as_rows(made, dim), as_rows(array, dim))
    return finished(made, out)


cdef object arranged(str op, size_t address, cnp.ndarray array, int dim, option, out):
    cdef cnp.ndarray made = shaped_like(array, INDEX)
    for_rows(op, address, as_rows(made, dim), as_rows(array, dim), INDEX, 2, (option,))
    return finished(made, out)


cdef bint is_usual(kind, stable) except -1:
    return kind is None or (stable is None and type(kind) is str and kind in ("stable", "mergesort", "quicksort"))


def sort(a, axis=-1, kind=None, order=None, *, stable=None, out=None):
    cdef int dim = 0
    array = to_order(a, axis, order, out, &dim)
    if array is not None and is_usual(kind, stable):
        return sorted_along(array, dim, out)


def argsort(a, axis=-1, kind=None, order=None, *, stable=None, out=None):
    cdef int dim = 0
    cdef cnp.ndarray array = to_order(a, axis, order, out, &dim)
    if array is not None and array.shape[dim] < LONG_ROW and is_usual(kind, stable):
        return arranged("argsort", ARGSORT, array, dim, ASCENDING, out)


cdef Py_ssize_t rank_of(kth, kind, cnp.ndarray array, int dim) except -2:
    """Or -1."""
    cdef bint selects = array is not None and type(kind) is str and kind == "introselect"
    return position_of(kth, array.shape[dim]) if selects else -1


def partition(a, kth, axis=-1, kind="introselect", order=None, *, out=None):
    cdef int dim = 0
    cdef cnp.ndarray array = to_order(a, axis, order, out, &dim), made
    if type(kth) is list and kth and -1 not in [rank_of(each, kind, array, dim) for each in <list>kth]:
        return sorted_along(array, dim, out)
    if rank_of(kth, kind, array, dim) < 0:
        return None
    if array.descr.itemsize <= 2:
        return sorted_along(array, dim, out)
    if array.ndim == 1 or (is_dense(array) and cnp.PyArray_SIZE(array) < LONG_ROW):
        made = shaped_like(array, array.descr)
        cnp.PyArray_CopyInto(made, array)
        (<object>made).partition(kth, dim)
        return finished(made, out)


def argpartition(a, kth, axis=-1, kind="introselect", order=None, *, out=None):
    cdef int dim = 0
    array = to_order(a, axis, order, out, &dim)
    cdef Py_ssize_t rank = rank_of(kth, kind, array, dim)
    if rank >= 0:
        return arranged("argpartition", ARGPARTITION, array, dim, rank, out)


def topk(x, k, dim=None, largest=True, sorted=True, *, axis=None, out=None):
    cdef int along = 0, i
    cdef Py_ssize_t shape[64]
    if out is not None or (dim is not None and axis is not None) or type(k) is not int:
        return None
    cdef cnp.ndarray array = to_order(x, dim if dim is not None else -1 if axis is None else axis, None, None, &along)
    if array is not None and 0 < k < array.shape[along]:
        for i in range(array.ndim):
            shape[i] = k if i == along else array.shape[i]
        values, indices = dense(array.descr, array.ndim, shape), dense(INDEX, array.ndim, shape)
        top_rows(as_rows(indices, along), as_rows(array, along), DESCENDING if largest else ASCENDING)
        fill_along("topk", values, array, indices, along)
        return ValuesAndIndices(values, indices)


cdef cnp.ndarray fractions_of(q, double whole):
    """A new float64 array of at most one dimension, with values from 0 to 1; or None."""
    cdef cnp.ndarray given = plain(q, True)
    cdef int code = -1 if given is None else dtype_code(given.descr)
    cdef Py_ssize_t i
    if not (code == FLOAT64 or (code == INT64 and whole > 1)) or given.ndim > 1 or not cnp.PyArray_SIZE(given):
        return None
    given = dense_copy(given, DOUBLE)
    for i in range(cnp.PyArray_SIZE(given)):
        if not 0 <= (<double*>given.data)[i] <= whole:
            return None
        (<double*>given.data)[i] /= whole
    return given


cdef object quantiles(str op, a, q, double whole, axis, out, int method, keepdims):
    cdef int dim = 0, ndim, i
    cdef Py_ssize_t shape[65]
    cdef cnp.ndarray array = to_order(a, axis, None, out, &dim), fractions = fractions_of(q, whole), rows, made
    if not is_small(array) or fractions is None or keepdims is not False or dtype_code(array.descr) == BOOL:
        return None
    shape[0], ndim = cnp.PyArray_SIZE(fractions), 1
    for i in range(array.ndim):
        shape[ndim], ndim = array.shape[i], ndim + (i != dim)
    keeps_dtype = (type(q) is float or type(q) is int) and dtype_code(array.descr) >= FLOAT16
    made = dense(array.descr if keeps_dtype else DOUBLE, ndim - 1 + fractions.ndim, shape + 1 - fractions.ndim)
    rows = as_rows(viewed(made, ndim, shape, NULL), 0)
    for_rows(op, QUANTILES, rows, as_rows(array, dim), DOUBLE, 2, (method, False, False), (fractions,))
    return finished(made, out)


def median(a, axis=None, out=None, overwrite_input=False, keepdims=False):
    return quantiles("median", a, 0.5, 1, axis, out, MEDIAN, keepdims)


def quantile(a, q, axis=None, out=None, overwrite_input=False, method="linear", keepdims=False, *, weights=None):
    if weights is None and type(method) is str and method == "linear":
        return quantiles("quantile", a, q, 1, axis, out, LINEAR, keepdims)


def percentile(a, q, axis=None, out=None, overwrite_input=False, method="linear", keepdims=False, *, weights=None):
    if weights is None and type(method) is str and method == "linear":
        return quantiles("percentile", a, q, 100, axis, out, LINEAR, keepdims)


cdef object search(str op, cnp.ndarray stack, cnp.ndarray needles, bint right, out):
    cdef cnp.ndarray row = flat(needles), made
    if row is not None and takes_a_copy(out):
        made = shaped_like(needles, INDEX)
        fill_searched(op, flat(made), stack, row, None, right, False)
        return finished(made, out)


def searchsorted(a, v, side="left", sorter=None, *, out=None):
    cdef cnp.ndarray stack = plain(a, True)
    if stack is not None and stack.ndim == 1 and sorter is None and type(side) is str and side in ("left", "right"):
        return search("searchsorted", stack, plain(v, True), side == "right", out)


def digitize(x, bins, right=False, *, out=None):
    cdef cnp.ndarray stack = plain(bins, True)
    if stack is not None and stack.ndim == 1 and stack.shape[0] and not spans("digitize", stack)[2]:
        return search("digitize", stack, plain(x, True), not right, out)


def bincount(x, /, weights=None, minlength=0, *, out=None):
    cdef cnp.ndarray values = plain(x, True), shares = None if weights is None else plain(weights, True), made
    cdef int64_t low, high
    cdef Py_ssize_t bins
    if values is None or values.ndim != 1 or dtype_code(values.descr) > INT64 or out is not None:
        return None
    if weights is not None and (shares is None or shares.ndim != 1 or shares.shape[0] != values.shape[0]):
        return None
    if values.shape[0] and type(minlength) is int and 0 <= minlength < LARGEST_NUMBER:
        low, high = spans("bincount", values)[:2]
        if low >= 0 and high < LARGEST_NUMBER:
            bins = max(high + 1, <int64_t>minlength)
            made = dense(INDEX if shares is None else DOUBLE, 1, &bins)
            fill_counts("bincount", made, values, shares, ITSELF, None, 0, 0)
            return made


cdef cnp.ndarray checked(str op, value, Py_ssize_t n, bint negative, int mode):
    """Dense int64 indices, which are all in range if they are to raise; or None."""
    cdef cnp.ndarray indices = plain(value, True)
    if indices is None or not INT8 <= dtype_code(indices.descr) <= INT64 or not n:
        return None
    if dtype_code(indices.descr) != INT64 or not is_dense(indices):
        if not is_small(indices):
            return None
        indices = dense_copy(indices, INDEX)
    return indices if mode != RAISE or in_range(op, indices, -n if negative else 0, n - 1) else None


cdef object taken(str op, cnp.ndarray array, axis, value, bint negative, int mode, out):
    cdef int dim = position_of(axis, array.ndim) if array is not None and takes_a_copy(out) else -1, i
    cdef cnp.ndarray indices = checked(op, value, array.shape[dim], negative, mode) if dim >= 0 else None
    cdef Py_ssize_t shape[64]
    if indices is None or array.ndim + indices.ndim > 64 or not (negative or indices.ndim == 1):
        return None
    for i in range(array.ndim):
        shape[i if i <= dim else i + indices.ndim - 1] = array.shape[i]
    for i in range(indices.ndim):
        shape[dim + i] = indices.shape[i]
    cdef cnp.ndarray made = dense(array.descr, array.ndim + indices.ndim - 1, shape)
    fill_taken(op, made, array, indices, dim, mode)
    return finished(made, out)


def take(a, indices, axis=None, out=None, mode="raise"):
    cdef cnp.ndarray array = plain(a, False) if axis is not None else flat(plain(a, False))
    cdef int how = -1
    if type(mode) is str:
        how = RAISE if mode == "raise" else WRAP if mode == "wrap" else CLIP if mode == "clip" else -1
    if how >= 0:
        return taken("take", array, 0 if axis is None else axis, indices, True, how, out)


def index_select(x, dim=None, index=None, *, axis=None, out=None):
    if dim is None or axis is None:
        return taken("index_select", plain(x, False), axis if dim is None else dim, index, False, RAISE, out)


cdef object taken_along(str op, cnp.ndarray array, axis, value, bint negative, out):
    cdef int dim = position_of(axis, array.ndim) if array is not None and takes_a_copy(out) else -1, i
    cdef cnp.ndarray indices = checked(op, value, array.shape[dim], negative, RAISE) if dim >= 0 else None
    if indices is None or indices.ndim != array.ndim:
        return None
    for i in range(array.ndim):
        if i != dim and indices.shape[i] != array.shape[i]:
            return None
    cdef cnp.ndarray made = shaped_like(indices, array.descr)
    fill_along(op, made, array, indices, dim)
    return finished(made, out)


def take_along_axis(arr, indices, axis=-1, *, out=None):
    return taken_along("take_along_axis", plain(arr, False), axis, indices, True, out)


def gather(x, dim=None, index=None, *, sparse_grad=False, axis=None, out=None):
    if dim is None or axis is None:
        return taken_along("gather", plain(x, False), axis if dim is None else dim, index, False, out)


cdef object positions(str op, a, out, bint flattened, bint as_columns):
    """The indices of what is not zero: an array for each axis or for all as one, and perhaps these as columns."""
    cdef cnp.ndarray array = plain(a, True)
    cdef Py_ssize_t shape[2]
    if array is None or not array.ndim or out is not None:
        return None
    if array.descr.itemsize != 1 or not is_dense(array):
        if not is_small(array):
            return None
        array = dense_copy(array, MASK)
    cdef cnp.ndarray mask = flat(array), totals = count_selected(op, mask)
    cdef tuple lengths = (<object>(mask if flattened else array)).shape, outputs
    shape[0], shape[1] = len(lengths), (<int64_t*>totals.data)[totals.shape[0] - 1]
    made = dense(INDEX, 2, shape) if as_columns else None
    outputs = tuple([made[i] if as_columns else dense(INDEX, 1, shape + 1) for i in range(shape[0])])
    fill_selected(op, mask, totals, lengths, outputs)
    return made.T if as_columns else outputs[0] if flattened else outputs


def nonzero(a, *, out=None):
    return positions("nonzero", a, out, False, False)


def flatnonzero(a, *, out=None):
    return positions("flatnonzero", a, out, True, False)


def argwhere(a, *, out=None):
    return positions("argwhere", a, out, False, True)


def masked_select(x, mask, *, out=None):
    cdef cnp.ndarray array = plain(x, False), flags = plain(mask, False), totals
    if is_dense(array) and is_dense(flags) and dtype_code(flags.descr) == BOOL and out is None:
        if cnp.PyArray_SAMESHAPE(array, flags):
            flags = flat(flags)
            totals = count_selected("masked_select", flags)
            made = dense(array.descr, 1, <Py_ssize_t*>totals.data + totals.shape[0] - 1)
            fill_selected("masked_select", flags, totals, (), (made, flat(array)))
            return made


cdef bint is_diagonal(k) except -1:
    return type(k) is int and -LARGEST_NUMBER < k < LARGEST_NUMBER


cdef object triangle(str op, m, k, out, bint upper):
    cdef cnp.ndarray array = plain(m, False)
    if (is_dense(array) or is_small(array)) and array.ndim > 1 and cnp.PyArray_SIZE(array):
        if is_diagonal(k) and takes_a_copy(out):
            made = shaped_like(array, array.descr)
            fill_triangle(op, made, array, k, upper)
            return finished(made, out)


def tril(m, k=0, *, out=None):
    return triangle("tril", m, k, out, False)


def triu(m, k=0, *, out=None):
    return triangle("triu", m, k, out, True)


def diag(v, k=0):
    cdef cnp.ndarray array = plain(v, False) if is_diagonal(k) else None, made
    if array is None or array.ndim != 1:
        return (<object>array).diagonal(k) if array is not None and array.ndim == 2 else None
    cdef Py_ssize_t offset = k, side = array.shape[0] + abs(offset), size = array.descr.itemsize, i
    if side < SMALL_DIAGONAL:
        made = cnp.PyArray_ZEROS(2, [side, side], array.descr.type_num, 0)
        offset = offset if offset >= 0 else -offset * side
        for i in range(array.shape[0]):
            memcpy(made.data + (offset + i * (side + 1)) * size, array.data + i * array.strides[0], size)
        return made


cdef object join(str op, arrays, Joining how, axis, out, dtype, casting):
    if dtype is None and takes_a_copy(out) and type(casting) is str and casting == "same_kind":
        return finished(joined(op, arrays, how, axis), out)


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
