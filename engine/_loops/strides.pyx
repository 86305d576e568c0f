"""Compute the iterator's shape and strides: broadcasting, dimension order, output layout, coalescing and splitting.

Note [Output strides]
A new output is dense, with its dimensions ordered as those of the other operands are, so that all of them are
walked in the order of memory. Where operands disagree, C order wins. These are the strides of NumPy's order="K".
"""

cimport numpy as cnp
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF

from engine._core.allocator cimport new_array
from engine._core.meta_array cimport new_meta
from engine._loops.operands cimport MAX_DIMS, MAX_OPERANDS, Operand, magnitude

cnp.import_array()


cdef extern from "numpy/arrayobject.h" nogil:
    bint multiply_overflows "__builtin_mul_overflow"(Py_ssize_t, Py_ssize_t, Py_ssize_t*)
    int ndim_of "PyArray_NDIM"(cnp.PyArrayObject*)
    Py_ssize_t* shape_of "PyArray_DIMS"(cnp.PyArrayObject*)
    Py_ssize_t* strides_of "PyArray_STRIDES"(cnp.PyArrayObject*)
    int flags_of "PyArray_FLAGS"(cnp.PyArrayObject*)

cdef enum:
    C_DENSE = 1  # NPY_ARRAY_C_CONTIGUOUS
    F_DENSE = 2


cdef inline cnp.PyArrayObject* array_at(const Iter* it, int index) noexcept:
    return <cnp.PyArrayObject*>it.operands[index].array


cdef str describe_shapes(const Iter* it):
    shapes = []
    for index in [*range(it.outputs, it.count + it.masked), *range(it.outputs)]:
        role = "out " if index < it.outputs else "where " if index == it.count else ""
        if array_at(it, index):
            shapes.append(f"{role}{(<object>it.operands[index].array).shape}")
        elif index >= it.outputs:
            shapes.append("()")
    return " ".join(shapes)


cdef int broadcast(Iter* it, Shape* shape, str name) except -1:
    cdef cnp.PyArrayObject* array
    cdef Py_ssize_t extent
    cdef Py_ssize_t* merged
    cdef int index, dim
    cdef bint too_large = False
    shape.ndim = 0
    for index in range(it.count + it.masked):
        if array_at(it, index):
            shape.ndim = max(shape.ndim, ndim_of(array_at(it, index)))
    for dim in range(shape.ndim):
        shape.extents[dim] = 1
    for index in range(it.count + it.masked):
        array = array_at(it, index)
        for dim in range(ndim_of(array) if array else 0):
            extent = shape_of(array)[dim]
            merged = &shape.extents[shape.ndim - ndim_of(array) + dim]
            if merged[0] == 1:
                merged[0] = extent
            elif extent != 1 and extent != merged[0]:
                raise ValueError(f"{name}: operands could not be broadcast together with shapes {describe_shapes(it)}")
    for index in range(it.outputs):
        if array_at(it, index) and not has_shape(array_at(it, index), shape):
            raise ValueError(
                f"{name}: out has shape {(<object>it.operands[index].array).shape}, "
                f"but the operands broadcast to {shape_tuple(shape)}"
            )
    it.size = 1
    for dim in range(shape.ndim):
        too_large |= multiply_overflows(it.size, shape.extents[dim], &it.size)
    if too_large:
        raise ValueError(f"{name}: the broadcast shape {shape_tuple(shape)} is too large")
    return 0


cdef tuple shape_tuple(const Shape* shape):
    return tuple([shape.extents[dim] for dim in range(shape.ndim)])


cdef inline bint has_shape(cnp.PyArrayObject* array, const Shape* shape) noexcept:
    cdef int dim
    if ndim_of(array) != shape.ndim:
        return False
    for dim in range(shape.ndim):
        if shape_of(array)[dim] != shape.extents[dim]:
            return False
    return True


cdef inline int find_dense_shape(Iter* it, Shape* shape) noexcept:
    """Return the orders, of C_DENSE and F_DENSE, in which all operands but 0-d inputs are contiguous and of one shape.

    Unless that is 0, also set the shape and the size.
    """
    cdef cnp.PyArrayObject* array
    cdef int index, dim, orders = C_DENSE | F_DENSE
    shape.ndim, it.size = -1, 1
    for index in range(it.count + it.masked):
        array = array_at(it, index)
        if array == NULL or (ndim_of(array) == 0 and index >= it.outputs):
            continue
        orders &= flags_of(array)
        if shape.ndim < 0:
            shape.ndim = ndim_of(array)
            for dim in range(shape.ndim):
                shape.extents[dim] = shape_of(array)[dim]
                it.size *= shape.extents[dim]
        elif not has_shape(array, shape):
            return 0
    shape.ndim = max(shape.ndim, 0)
    return orders


cdef char resolve_any_order(const Iter* it) noexcept:
    cdef int index
    for index in range(it.count + it.masked):
        if array_at(it, index) and not flags_of(array_at(it, index)) & F_DENSE:
            return b"C"
    return b"F"


cdef Py_ssize_t stride_along(cnp.PyArrayObject* array, int axis, int ndim) noexcept:
    """Return an operand's stride along an axis of the broadcast shape, which has `ndim` axes."""
    if array == NULL:
        return 0
    axis -= ndim - ndim_of(array)
    return 0 if axis < 0 or shape_of(array)[axis] == 1 else strides_of(array)[axis]


cdef int compare_axes(const Iter* it, int axis, int other, int ndim) noexcept:
    """Return -1 if all operands that move along both axes have `axis` inside `other`, 0 if none so moves, else 1."""
    cdef Py_ssize_t stride, other_stride
    cdef int index, verdict = 0
    for index in range(it.count + it.masked):
        stride = stride_along(array_at(it, index), axis, ndim)
        other_stride = stride_along(array_at(it, index), other, ndim)
        if stride and other_stride:
            if magnitude(stride) >= magnitude(other_stride):
                return 1
            verdict = -1
    return verdict


cdef void sort_axes(const Iter* it, int* axes, int ndim) noexcept:
    """Order the axes by stride, with an insertion sort that skips pairs whose order no operand decides."""
    cdef int dim, before, place, axis, verdict
    for dim in range(1, ndim):
        axis, place = axes[dim], dim
        for before in reversed(range(dim)):
            verdict = compare_axes(it, axis, axes[before], ndim)
            if verdict > 0:
                break
            if verdict < 0:
                place = before
        for before in reversed(range(place, dim)):
            axes[before + 1] = axes[before]
        axes[place] = axis


cdef int allocate_outputs(Iter* it, const Shape* shape, const int* axes, tuple dtypes, str name) except -1:
    """Allocate the missing outputs; see Note [Output strides]. `axes` lists the axes from the innermost on."""
    cdef Py_ssize_t strides[MAX_DIMS]
    cdef Py_ssize_t size
    cdef Operand* operand
    cdef int index, dim
    for index in range(it.outputs):
        operand = &it.operands[index]
        if operand.array:
            continue
        size = operand.itemsize
        for dim in range(shape.ndim):
            strides[axes[dim]] = size
            if multiply_overflows(size, shape.extents[axes[dim]] or 1, &size):
                raise ValueError(f"{name}: a {dtypes[index]} result of shape {shape_tuple(shape)} is too large")
        if it.meta:
            array = new_meta(<cnp.dtype>dtypes[index], shape.ndim, shape.extents, strides).layout
        else:
            array = new_array(<cnp.dtype>dtypes[index], shape.ndim, shape.extents, strides, size)
        Py_INCREF(array)
        operand.array = <PyObject*>array
        operand.data = cnp.PyArray_BYTES(<cnp.ndarray>array)
    return 0


cdef void walk_forwards(Iter* it, int dim) noexcept:
    """Reverse a dimension if no operand moves forwards along it."""
    cdef int index
    for index in range(it.count + it.masked):
        if it.strides[dim][index] > 0:
            return
    for index in range(it.count + it.masked):
        it.operands[index].data += (it.shape[dim] - 1) * it.strides[dim][index]
        it.strides[dim][index] = -it.strides[dim][index]


cdef bint continues(const Iter* it, int inner, int outer) noexcept:
    cdef int index
    for index in range(it.count + it.masked):
        if it.strides[inner][index] * it.shape[inner] != it.strides[outer][index]:
            return False
    return True


cdef void coalesce(Iter* it, const Shape* shape, const int* axes) noexcept:
    """Fill in shape and strides, dropping dimensions of length 1 and merging those that continue one another."""
    cdef int dim, index
    it.ndim = 0
    for dim in range(shape.ndim):
        if shape.extents[axes[dim]] == 1:
            continue
        it.shape[it.ndim] = shape.extents[axes[dim]]
        for index in range(it.count + it.masked):
            it.strides[it.ndim][index] = stride_along(array_at(it, index), axes[dim], shape.ndim)
        if not it.serial:
            walk_forwards(it, it.ndim)
        if it.ndim and continues(it, it.ndim - 1, it.ndim):
            it.shape[it.ndim - 1] *= it.shape[it.ndim]
        else:
            it.ndim += 1


cdef void pair_tiled_dimension(Iter* it) noexcept:
    """If an operand is closest in memory along an outer dimension, make that dimension 1, to be tiled with 0."""
    cdef Py_ssize_t strides[MAX_OPERANDS]
    cdef Py_ssize_t extent
    cdef int index, dim, closest = 0
    for index in range(it.count):
        for dim in range(1, it.ndim):
            if 0 < magnitude(it.strides[dim][index]) < magnitude(it.strides[closest][index]):
                closest = dim
        if closest:
            break
    if closest > 1:
        extent, strides = it.shape[closest], it.strides[closest]
        for dim in reversed(range(1, closest)):
            it.shape[dim + 1], it.strides[dim + 1] = it.shape[dim], it.strides[dim]
        it.shape[1], it.strides[1] = extent, strides


cdef int lay_out(Iter* it, str name, tuple dtypes, char order) except -1:
    """Compute the shape and strides to iterate over, and allocate the missing outputs with `dtypes`."""
    cdef Shape shape
    cdef int axes[MAX_DIMS]
    cdef int dim, index, density
    density = find_dense_shape(it, &shape)
    if not density:
        broadcast(it, &shape, name)
    if order == b"A":
        order = resolve_any_order(it)
    elif order == b"K" and density:
        order = b"C" if density & C_DENSE else b"F"
    for dim in range(shape.ndim):
        axes[dim] = dim if order == b"F" else shape.ndim - 1 - dim
    if order == b"K":
        sort_axes(it, axes, shape.ndim)
    allocate_outputs(it, &shape, axes, dtypes, name)

    if it.size <= 1 or density & (F_DENSE if order == b"F" else C_DENSE):
        it.ndim, it.shape[0] = 1, it.size
        for index in range(it.count + it.masked):
            it.strides[0][index] = 0
            if index < it.outputs or (array_at(it, index) and ndim_of(array_at(it, index))):
                it.strides[0][index] = it.operands[index].itemsize
    else:
        coalesce(it, &shape, axes)
        if not it.serial:
            pair_tiled_dimension(it)
    return 0


cdef bint can_use_32bit_indexing(const Iter* it, Py_ssize_t limit) noexcept nogil:
    """Return whether the number of elements, and each byte offset from an operand's start, is at most `limit`."""
    cdef Py_ssize_t reach
    cdef int index, dim
    for index in range(it.count + it.masked if it.size else 0):
        reach = 0
        for dim in range(it.ndim):
            reach += (it.shape[dim] - 1) * magnitude(it.strides[dim][index])
        if reach > limit:
            return False
    return it.size <= limit


cdef void split(Iter* it, Iter* second) noexcept nogil:
    """Halve the dimension that reaches furthest: `it` keeps the first half. It has two elements or more."""
    cdef Py_ssize_t reach, longest = 0, half
    cdef int index, dim, chosen = 0
    for dim in range(it.ndim):
        for index in range(it.count + it.masked):
            reach = (it.shape[dim] - 1) * max(magnitude(it.strides[dim][index]), 1)
            if reach > longest:
                longest, chosen = reach, dim
    second[0] = it[0]
    half = it.shape[chosen] // 2
    it.size = it.size // it.shape[chosen] * half
    it.shape[chosen] = half
    second.size -= it.size
    second.shape[chosen] -= half
    for index in range(it.count + it.masked):
        second.operands[index].data += half * it.strides[chosen][index]
