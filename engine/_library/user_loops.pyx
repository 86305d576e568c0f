"""Adapt users' C loops and scalar functions to the `Loop` ABI: align their operands and clamp their statuses."""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from engine._core.dtypes cimport dtype_code
from engine._kernels.abi cimport FLOAT32, FLOAT64, INT32


cdef enum:
    HIGHEST_STATUS = 65535
    ALIGNED_ITEMS = 32  # at a time, where an array is not aligned

ctypedef fused scalar:
    float
    double
    int32_t
    int64_t

cdef extern from * nogil:
    """
    template <class T, class... Arguments>
    static inline T engine_call(void* function, T first, Arguments... more) {
        return ((T(*)(T, Arguments...))function)(first, more...);
    }
    """
    T call "engine_call"[T](void* function, T first, ...)


cdef inline int apply(
    scalar* out, const Callee* callee, char* const* data, const Py_ssize_t* strides, Py_ssize_t n
) noexcept nogil:
    cdef scalar x[4]
    cdef Py_ssize_t index
    cdef int position, inputs = callee.count - 1
    for index in range(n):
        for position in range(inputs):
            x[position] = (<scalar*>(data[1 + position] + index * strides[1 + position]))[0]
        if inputs == 1:
            out[index] = call(callee.function, x[0])
        elif inputs == 2:
            out[index] = call(callee.function, x[0], x[1])
        elif inputs == 3:
            out[index] = call(callee.function, x[0], x[1], x[2])
        else:
            out[index] = call(callee.function, x[0], x[1], x[2], x[3])
    return 0


cdef inline int run_aligned(
    const Callee* callee, char* const* data, const Py_ssize_t* strides, Py_ssize_t n
) noexcept nogil:
    cdef char* own[MAX_OPERANDS]  # the loop may advance them
    cdef int status
    if callee.loop:
        memcpy(own, data, callee.count * sizeof(char*))
        status = callee.loop(own, strides, n, callee.context)
        return status if 0 <= status <= HIGHEST_STATUS else HIGHEST_STATUS
    if callee.dtype == FLOAT64:
        return apply(<double*>data[0], callee, data, strides, n)
    if callee.dtype == FLOAT32:
        return apply(<float*>data[0], callee, data, strides, n)
    if callee.dtype == INT32:
        return apply(<int32_t*>data[0], callee, data, strides, n)
    return apply(<int64_t*>data[0], callee, data, strides, n)


cdef int run_through_copies(
    const Callee* callee, char* const* data, const Py_ssize_t* strides, Py_ssize_t n
) noexcept nogil:
    cdef double copies[MAX_OPERANDS][2 * ALIGNED_ITEMS]
    cdef char* aligned[MAX_OPERANDS]
    cdef Py_ssize_t count, size, start = 0
    cdef int index, status = 0
    while start < n and not status:
        count = min(n - start, <Py_ssize_t>ALIGNED_ITEMS)
        for index in range(callee.count):
            aligned[index] = <char*>copies[index]
            if index >= callee.outputs:
                size = count * strides[index] or callee.sizes[index]
                memcpy(aligned[index], data[index] + start * strides[index], size)
        status = run_aligned(callee, aligned, strides, count)
        for index in range(0 if status else callee.outputs):
            memcpy(data[index] + start * strides[index], aligned[index], count * callee.sizes[index])
        start += count
    return status


cdef int run_user_loop(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil:
    cdef const Callee* callee = <const Callee*>context
    cdef size_t misaligned = 0
    cdef int index
    if n <= 0:
        return 0
    for index in range(callee.count):
        misaligned |= <size_t>data[index] & (min(callee.sizes[index], 8) - 1)
    return run_through_copies(callee, data, strides, n) if misaligned else run_aligned(callee, data, strides, n)


@cython.final
cdef class UserLoop:
    """UserLoop(pointer, dtypes, outputs, error)

    The owner of a LoopSpec, for a `pointers.Pointer`. `dtypes` come outputs first; `error(name, status)` gives an
    exception.
    """

    cdef Callee callee
    cdef object pointer
    cdef readonly object error

    def __cinit__(self, pointer, tuple dtypes, int outputs, error):
        self.pointer, self.error = pointer, error
        self.callee.outputs, self.callee.count, self.callee.dtype = outputs, len(dtypes), dtype_code(dtypes[0])
        for index, dtype in enumerate(dtypes):
            self.callee.sizes[index] = dtype.itemsize
        if pointer.scalars:
            self.callee.function = <void*><size_t>pointer.address
        else:
            self.callee.loop = <Loop><size_t>pointer.address
            self.callee.context = <void*><size_t>pointer.context

    @property
    def addresses(self):
        return <size_t>run_user_loop, <size_t>&self.callee, <size_t>&self.callee
