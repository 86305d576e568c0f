"""Call the loop directly for small contiguous operands, where building an iterator would cost more than the work.

It knows only the dtype combinations that the full path has resolved for the op before, and declines whatever is
not plain, errors included. So it holds no rule of its own.
"""
cimport numpy as cnp
from cpython.object cimport Py_TYPE, PyObject
from cpython.ref cimport Py_INCREF

from engine._core.fenv cimport take_flags
from engine._core.sharing cimport Section, begin_read, is_unchanged, step_version
from engine._kernels.abi cimport FLOAT32, FLOAT64, INT64, ITEMSIZES
from engine._loops.execution cimport report_flags
from engine._loops.operands cimport Iter
from engine._loops.resolution cimport MAX_SHORTCUT_INPUTS, SHORTCUTS, LoopTable, Resolution, Shortcut


cdef extern from "numpy/arrayobject.h":
    """
    #include <numpy/arrayscalars.h>
    #define engine_scalar_value(scalar) ((char*)&PyArrayScalar_VAL(scalar, Double))
    """
    ctypedef struct Array "PyArrayObject_fields":
        char* data
        int nd
        Py_ssize_t* dimensions
        void* descr
        int flags
    int PyArray_Type, PyFloat_Type, PyLong_Type
    char* scalar_value "engine_scalar_value"(PyObject*)  # of one of NumPy's own numbers
    object PyArray_Scalar(void* data, cnp.dtype descr, void* base)
    double float_value "PyFloat_AS_DOUBLE"(PyObject*)
    long long PyLong_AsLongLongAndOverflow(PyObject*, int* overflow)
    object PyArray_NewFromDescr(void* kind, cnp.dtype, int, const Py_ssize_t*, const Py_ssize_t*, void*, int, void*)

cdef enum:
    # NumPy keeps its private flags, such as "warn on write", in the upper bits.
    PLAIN_OUTPUT_MASK = -65536 | 0x0400
    PLAIN_OUTPUT = 0x0400  # writeable

cdef union Scalar:
    double f64
    float f32
    long long i64
    double complex128[2]


cdef inline bint is_array(PyObject* value) noexcept:
    return <void*>Py_TYPE(<object>value) == &PyArray_Type


cdef inline void* kind_of(PyObject* value) noexcept:
    """Return an array's dtype object, or another value's type."""
    return (<Array*>value).descr if is_array(value) else <void*>Py_TYPE(<object>value)


cdef inline void remember(LoopTable table, Resolution resolution, const Iter* it, PyObject** inputs) noexcept:
    """Note a call that the full path has built without keywords, if it needed no cast."""
    cdef Section section
    cdef Shortcut known
    cdef cnp.dtype descr
    cdef int index
    if table.nout != 1 or table.nin > MAX_SHORTCUT_INPUTS or resolution.guard or it.size > resolution.small_size:
        return
    if resolution.nominal[0] != resolution.compute[0]:
        return
    for index in range(MAX_SHORTCUT_INPUTS):
        known.kinds[index] = kind_of(inputs[index]) if index < table.nin else NULL
    for index in range(table.nin):
        # Only objects that the resolution or Python keeps alive are remembered.
        descr = <cnp.dtype>resolution.dtypes[1 + index]
        if known.kinds[index] == <void*>descr or (
            known.kinds[index] == <void*>descr.typeobj and not cnp.PyTypeNum_ISUSERDEF(descr.type_num)
        ):
            if resolution.nominal[1 + index] != resolution.compute[1 + index]:
                return
        elif it.operands[1 + index].array or not (
            (known.kinds[index] == &PyFloat_Type and resolution.nominal[1 + index] in (FLOAT32, FLOAT64))
            or (known.kinds[index] == &PyLong_Type and resolution.nominal[1 + index] in (INT64, FLOAT64))
        ):
            return
    known.resolution = <PyObject*>resolution
    if find_shortcut(table, inputs) == NULL:
        section.enter(table)
        step_version(&table.version)
        for index in reversed(range(1, <int>SHORTCUTS)):
            table.shortcuts[index] = table.shortcuts[index - 1]
        table.shortcuts[0] = known
        step_version(&table.version)


cdef inline PyObject* find_shortcut(LoopTable table, PyObject** inputs) noexcept:
    cdef void* first = kind_of(inputs[0])
    cdef void* second = kind_of(inputs[1]) if table.nin > 1 else NULL
    cdef void* third = kind_of(inputs[2]) if table.nin > 2 else NULL
    cdef const Shortcut* known
    cdef PyObject* found
    cdef unsigned version = begin_read(&table.version)
    cdef int index
    for index in range(<int>SHORTCUTS):
        known = &table.shortcuts[index]
        if known.kinds[0] == first and known.kinds[1] == second and known.kinds[2] == third:
            found = known.resolution
            return found if is_unchanged(&table.version, version) else <PyObject*>NULL
    return NULL


cdef inline bint pack(Scalar* scalar, PyObject* value, int dtype) noexcept:
    cdef int overflow = 0
    if <void*>Py_TYPE(<object>value) == &PyLong_Type:
        scalar.i64 = PyLong_AsLongLongAndOverflow(value, &overflow)
        if dtype == FLOAT64:
            scalar.f64 = <double>scalar.i64
    elif dtype == FLOAT64:
        scalar.f64 = float_value(value)
    else:
        scalar.f32 = <float>float_value(value)
        overflow = not -3e38 < scalar.f32 < 3e38
    return not overflow


cdef inline bint same_shape(const Array* a, const Array* b) noexcept:
    cdef int dim
    if a.nd != b.nd:
        return False
    for dim in range(a.nd):
        if a.dimensions[dim] != b.dimensions[dim]:
            return False
    return True


cdef inline object try_shortcut(LoopTable table, PyObject** inputs, PyObject* out):
    """Return the call's result, or None if the full path has to take the call. `out` may be null."""
    cdef PyObject* found = find_shortcut(table, inputs)
    cdef const Array* model = NULL
    cdef char* data[1 + MAX_SHORTCUT_INPUTS]
    cdef Py_ssize_t strides[1 + MAX_SHORTCUT_INPUTS]
    cdef Scalar scalars[1 + MAX_SHORTCUT_INPUTS]
    cdef Py_ssize_t size = 1
    cdef int index, orders = cnp.NPY_ARRAY_C_CONTIGUOUS | cnp.NPY_ARRAY_F_CONTIGUOUS  # those that all arrays have
    if found == NULL:
        return None
    for index in range(table.nin):
        if not is_array(inputs[index]):
            data[1 + index], strides[1 + index] = <char*>&scalars[1 + index], 0
            if kind_of(inputs[index]) != &PyFloat_Type and kind_of(inputs[index]) != &PyLong_Type:
                data[1 + index] = scalar_value(inputs[index])
            elif not pack(&scalars[1 + index], inputs[index], (<Resolution>found).nominal[1 + index]):
                return None
            continue
        orders &= (<Array*>inputs[index]).flags
        if not orders:
            return None
        if model == NULL:
            model = <Array*>inputs[index]
        elif not same_shape(model, <Array*>inputs[index]):
            return None
        data[1 + index] = (<Array*>inputs[index]).data
        strides[1 + index] = ITEMSIZES[(<Resolution>found).nominal[1 + index]]
    cdef PyObject* descr = <PyObject*>(<Resolution>found).dtypes[0]
    strides[0] = ITEMSIZES[(<Resolution>found).nominal[0]]
    if model == NULL or model.nd == 0:
        data[0] = <char*>&scalars[0]
        if out or not run_dense(table, <Resolution>found, data, strides, 1, False):
            return None
        return PyArray_Scalar(data[0], <cnp.dtype>descr, NULL)
    for index in range(model.nd):
        size *= model.dimensions[index]
    if size > (<Resolution>found).small_size:
        return None

    if out == NULL:
        Py_INCREF(<object>descr)
        result = PyArray_NewFromDescr(
            &PyArray_Type, <cnp.dtype>descr, model.nd, model.dimensions, NULL, NULL,
            orders == cnp.NPY_ARRAY_F_CONTIGUOUS, NULL
        )
    elif kind_of(out) == descr and (<Array*>out).flags & PLAIN_OUTPUT_MASK == PLAIN_OUTPUT:
        result = <object>out
        if not (<Array*>out).flags & orders or not same_shape(model, <Array*>out):
            return None
    else:
        return None
    data[0] = (<Array*>result).data
    return result if run_dense(table, <Resolution>found, data, strides, size, out != NULL) else None


cdef inline bint run_dense(
    LoopTable table, Resolution resolution, char** data, const Py_ssize_t* strides, Py_ssize_t size, bint may_overlap
) except -1:
    """Run the loop on contiguous operands, and return whether the call is done.

    Reading the floating-point flags is slow, so they are not cleared beforehand unless an input gets overwritten. If
    any is set afterwards, the full path repeats the call and tells old flags from new.
    """
    cdef bint in_place = False
    cdef int index
    for index in range(1, 1 + table.nin if may_overlap else 1):
        if data[index] < data[0] + size * strides[0] and data[0] < data[index] + size * strides[index]:
            if data[index] != data[0] or strides[index] != strides[0]:
                return False
            in_place = True
    if in_place:
        take_flags()
    cdef int status = resolution.loop(data, strides, size, resolution.context)
    if status:
        raise MemoryError() if status < 0 else resolution.error(table.name, status)
    if in_place:
        report_flags(table.name)
    return in_place or resolution.silent or not take_flags()
