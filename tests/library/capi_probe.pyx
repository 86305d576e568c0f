# cython: language_level=3, boundscheck=False, freethreading_compatible=True
"""Thin wrappers, through which tests/library/test_capi.py calls the C API as a user's module does."""

from cython.parallel cimport prange
from libc.math cimport hypot

cimport engine.capi as capi

capi.import_engine()


cdef char* address(array):
    return <char*><size_t>array.ctypes.data


def run_kernel(op, dtypes, *arrays):
    cdef capi.Kernel kernel = capi.find_kernel(op, dtypes)
    cdef char* data[8]
    cdef Py_ssize_t strides[8]
    cdef Py_ssize_t n = len(arrays[0])
    cdef int status
    assert capi.kernel_dtypes(kernel) == tuple([array.dtype for array in arrays])
    for index, array in enumerate(arrays):
        data[index], strides[index] = address(array), array.strides[0]
    with nogil:
        status = capi.run_kernel(kernel, data, strides, n)
    capi.check(status)


def run_reduction(op, array, empty):
    cdef capi.Reduction reduction = capi.find_reduction(op, array.dtype)
    result = empty((), capi.reduction_dtype(reduction))
    capi.check(capi.run_reduction(reduction, address(array), array.strides[0], len(array), address(result)))
    return result


def typed_in_prange(double[:, ::1] x, float[:, ::1] y, unsigned char[:, ::1] below):
    cdef Py_ssize_t row, n = x.shape[1]
    for row in prange(x.shape[0], nogil=True, num_threads=3):
        capi.exp_f64(&x[row, 0], &x[row, 0], n)
        capi.erf_f64(&x[row, 0], &x[row, 0], n)
        capi.less_f32(&y[row, 0], &y[0, 0], &below[row, 0], n)


def misuse():
    cdef double x = 0
    return [
        capi.run_kernel(NULL, NULL, NULL, 1), capi.exp_f64(&x, &x, -1), capi.run_reduction(NULL, &x, 8, 1, &x),
        capi.parallel_for(0, 1, 0, mark, NULL), capi.parallel_for(0, 1, 1, NULL, NULL),
    ]


def require_version(int version):
    capi.require_version(version)


cdef int scaled_sum(char** data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil:
    if <size_t>data[0] % 8 or <size_t>data[1] % 8 or <size_t>data[2] % 8:
        return 9
    for _ in range(n):
        if (<double*>data[1])[0] < 0:
            return 7
        (<double*>data[0])[0] = (<double*>data[1])[0] + (<double*>data[2])[0] * (<double*>context)[0]
        for index in range(3):
            data[index] += strides[index]
    return 0


def iterate(a, b, double scale, out=None, preset="binary_float"):
    iterator = capi.build_iterator(preset, (a, b), out, "float64")
    for part in capi.iterator_split_32bit(iterator):
        capi.for_each(part, scaled_sum, &scale, 1000)
    return capi.iterator_output(iterator, 0)


def query(a, b, int operand):
    it = capi.build_iterator("binary", (a, b), None, None)
    dims = range(capi.iterator_ndim(it))
    return (
        capi.iterator_size(it), [capi.iterator_length(it, dim) for dim in dims],
        [capi.iterator_stride(it, operand, dim) for dim in dims], capi.iterator_dtype(it, operand),
        capi.iterator_fits_32bit(it), len(capi.iterator_split_32bit(it)),
    )


def iterate_by_handle(a, b, double scale, bint holds_gil):
    iterator = capi.build_iterator("binary_float", (a, b), None, "float64")
    cdef capi.IteratorHandle handle = capi.iterator_handle(iterator)
    cdef int status, errors = 0
    if holds_gil:
        status = capi.handle_for_each(handle, scaled_sum, &scale, 1000, NULL)
    else:
        with nogil:
            status = capi.handle_for_each(handle, scaled_sum, &scale, 1000, &errors)
    capi.check(status)
    capi.report_errors("by_handle", errors)
    return capi.iterator_output(iterator, 0)


def query_by_handle(a, b, int operand, int dim):
    iterator = capi.build_iterator("binary", (a, b), None, None)
    cdef capi.IteratorHandle handle = capi.iterator_handle(iterator)
    cdef Py_ssize_t found[9]
    with nogil:
        found[:] = [
            capi.handle_operands(handle), capi.handle_outputs(handle), capi.handle_ndim(handle),
            capi.handle_size(handle), capi.handle_length(handle, dim), capi.handle_stride(handle, operand, dim),
            capi.handle_itemsize(handle, operand), capi.handle_data(handle, operand) != NULL,
            capi.handle_fits_32bit(handle),
        ]
    return tuple(found)


cdef int note_part(void* context, capi.IteratorHandle part) noexcept with gil:
    parts, limit = <tuple>context
    parts.append((capi.handle_size(part), <size_t>capi.handle_data(part, 1)))
    return 5 * (len(parts) == limit)


def split_by_handle(iterator, limit):
    cdef capi.IteratorHandle handle = capi.iterator_handle(iterator)
    cdef tuple context = ([], limit)
    cdef int status
    with nogil:
        status = capi.handle_split_32bit(handle, note_part, <void*>context)
    return status, context[0]


def misuse_handle():
    iterator = capi.build_iterator("unary", (1.0,), None, None)
    cdef capi.IteratorHandle handle = capi.iterator_handle(iterator)
    return [
        capi.handle_operands(NULL), capi.handle_outputs(NULL), capi.handle_ndim(NULL), capi.handle_size(NULL),
        capi.handle_fits_32bit(NULL), capi.handle_split_32bit(handle, NULL, NULL),
        capi.handle_for_each(NULL, scaled_sum, NULL, 1, NULL), capi.handle_for_each(handle, NULL, NULL, 1, NULL),
        capi.handle_for_each(handle, scaled_sum, NULL, 0, NULL),
    ]


def data_of(a):
    return <size_t>capi.iterator_data(capi.build_iterator("unary", (a,), None, None), 1)


def size_of(anything):
    return capi.iterator_size(anything)


cdef int mark(void* counts, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    for index in range(begin, end):
        (<long*>counts)[index] += 1
    return 0


cdef int call_back(void* function, Py_ssize_t begin, Py_ssize_t end) noexcept with gil:
    return (<object>function)(begin, end) or 0


def parallel_for(Py_ssize_t begin, Py_ssize_t end, Py_ssize_t grain, function):
    return capi.parallel_for(begin, end, grain, call_back, <void*>function)


def thread_count():
    return capi.thread_count()


cdef double length(double x, double y) noexcept nogil:
    return hypot(x, y)


cdef float halve(float x) noexcept nogil:
    return x / 2


cdef double three = 3
POINTERS = {
    "length": capi.wrap_binary_f64(length), "halve": capi.wrap_unary_f32(halve),
    "scaled_sum": capi.wrap_loop(scaled_sum, &three),
}
