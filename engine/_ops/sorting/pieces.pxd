"""The direct path of concatenate and the stack family: which calls it takes, and how it lays their pieces out."""

cimport numpy as cnp

from engine._core.dtypes cimport dtype_code
from engine._kernels.abi cimport BFLOAT16
from engine._ops.sorting.drivers cimport PASS_GRAIN, fill_joined
from engine._ops.sorting.views cimport dense, dense_copy, flat, is_dense, plain, position_of


cdef extern from "numpy/arrayobject.h":
    cnp.dtype PyArray_ResultType "(PyObject*)PyArray_ResultType"(Py_ssize_t, cnp.PyArrayObject**, Py_ssize_t, void*)
    cnp.PyArrayObject** items_of "(PyArrayObject**)PySequence_Fast_ITEMS"(list)

cdef enum Joining:
    CONCATENATE, STACK, HSTACK, VSTACK, DSTACK, COLUMN_STACK


cdef inline int padded(cnp.ndarray piece, Joining how, int axis, Py_ssize_t* shape) noexcept:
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


cdef inline bint joins_in_fortran_order(list pieces, int ndim) except -1:
    """All are in that order, and one is long in every axis, so that NumPy's result would be in it too."""
    cdef cnp.ndarray piece
    cdef bint decided = False, is_long
    cdef int dim
    for piece in pieces:
        if piece.ndim != ndim or not cnp.PyArray_IS_F_CONTIGUOUS(piece) or not cnp.PyArray_SIZE(piece):
            return False
        is_long = True
        for dim in range(ndim):
            is_long &= piece.shape[dim] > 1
        decided |= is_long
    return decided


cdef inline bint make_alike(list pieces) except -1:
    """Give the pieces one dtype, and make each dense or 1-D, unless that takes a large copy or changes the order."""
    cdef cnp.ndarray piece = pieces[0]
    cdef cnp.dtype descr = piece.descr
    cdef Py_ssize_t index
    cdef bint mixed = False, extended = False
    cdef int dim
    for piece in pieces:
        mixed |= piece.descr is not descr
        extended |= dtype_code(piece.descr) == BFLOAT16
    if mixed and extended:  # bfloat16 has no common dtype with some
        return False
    if mixed:
        descr = PyArray_ResultType(len(pieces), items_of(pieces), 0, NULL)
    for index, piece in enumerate(pieces):
        if piece.descr.type_num != descr.type_num or (piece.ndim > 1 and not is_dense(piece)):
            for dim in range(1, piece.ndim):
                if not piece.strides[dim - 1] >= piece.strides[dim] > 0 and not is_dense(piece):
                    return False
            if cnp.PyArray_SIZE(piece) > PASS_GRAIN:
                return False
            pieces[index] = dense_copy(piece, descr)
    return True


cdef inline cnp.ndarray side_by_side(str op, list pieces, Joining how, int dim):
    """Pieces that are alike, joined in C order; or None."""
    cdef Py_ssize_t shape[64]
    cdef Py_ssize_t other[64]
    cdef Py_ssize_t count = len(pieces), rows = 1, inner = 1, index
    cdef cnp.ndarray piece = pieces[0], columns = dense(cnp.PyArray_DescrFromType(cnp.NPY_INTP), 1, &count)
    cdef int ndim = padded(piece, how, dim, shape), i
    for i in range(ndim):
        rows, inner = rows * (shape[i] if i < dim else 1), inner * (shape[i] if i > dim else 1)
    shape[dim] = 0
    for index, piece in enumerate(pieces):
        if not cnp.PyArray_SIZE(piece) and piece.ndim > 1:  # its other lengths could overflow the sums
            return None
        if piece.ndim < dim * (how == STACK) or padded(piece, how, dim, other) != ndim:
            return None
        for i in range(ndim):
            if i != dim and other[i] != shape[i]:
                return None
        (<Py_ssize_t*>columns.data)[index] = other[dim] * inner
        shape[dim] += other[dim]
    return fill_joined(op, pieces, ndim, shape, rows, <Py_ssize_t*>columns.data)


cdef inline cnp.ndarray joined(str op, arrays, Joining how, axis):
    if (type(arrays) is not list and type(arrays) is not tuple) or not arrays:
        return None
    cdef list pieces = []
    cdef cnp.ndarray piece
    cdef Py_ssize_t shape[64]
    cdef bint flattens = axis is None and how == CONCATENATE
    for value in arrays:
        piece = plain(value, False)
        if flattens and piece is not None:
            piece = flat(piece) if piece.ndim else None  # Python's numbers promote weakly
        if piece is None or piece.ndim > 62:
            return None
        pieces.append(piece)
    piece = pieces[0]
    cdef int ndim = padded(piece, how, 0, shape)
    cdef Py_ssize_t index
    cdef int dim = 0 if flattens else position_of(axis, ndim) if how <= STACK else min(<int>axis, ndim - 1)
    if dim < 0:
        return None
    if ndim < 2 or not joins_in_fortran_order(pieces, ndim):
        return side_by_side(op, pieces, how, dim) if make_alike(pieces) else None
    for index in range(len(pieces)):
        pieces[index] = cnp.PyArray_Transpose(pieces[index], NULL)
    piece = side_by_side(op, pieces, CONCATENATE, ndim - 1 - dim) if make_alike(pieces) else None
    return None if piece is None else cnp.PyArray_Transpose(piece, NULL)
