"""Runs other people's loops and scalar functions as loops of the engine, and keeps the promises made to them."""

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
    scalar* out, const Guest* guest, char* const* data, const Py_ssize_t* strides, Py_ssize_t n
) noexcept nogil:
    cdef scalar x[4]
    cdef Py_ssize_t index
    cdef int position, inputs = guest.count - 1
    for index in range(n):
        for position in range(inputs):
            x[position] = (<scalar*>(data[1 + position] + index * strides[1 + position]))[0]
        if inputs == 1:
            out[index] = call(guest.function, x[0])
        elif inputs == 2:
            out[index] = call(guest.function, x[0], x[1])
        elif inputs == 3:
            out[index] = call(guest.function, x[0], x[1], x[2])
        else:
            out[index] = call(guest.function, x[0], x[1], x[2], x[3])
    return 0


cdef inline int run_aligned(
    const Guest* guest, char* const* data, const Py_ssize_t* strides, Py_ssize_t n
) noexcept nogil:
    cdef char* own[MAX_OPERANDS]  # the loop may advance them
    cdef int status
    if guest.loop:
        memcpy(own, data, guest.count * sizeof(char*))
        status = guest.loop(own, strides, n, guest.context)
        return status if 0 <= status <= HIGHEST_STATUS else HIGHEST_STATUS
    if guest.dtype == FLOAT64:
        return apply(<double*>data[0], guest, data, strides, n)
    if guest.dtype == FLOAT32:
        return apply(<float*>data[0], guest, data, strides, n)
    if guest.dtype == INT32:
        return apply(<int32_t*>data[0], guest, data, strides, n)
    return apply(<int64_t*>data[0], guest, data, strides, n)


cdef int run_through_copies(
    const Guest* guest, char* const* data, const Py_ssize_t* strides, Py_ssize_t n
) noexcept nogil:
    cdef double copies[MAX_OPERANDS][2 * ALIGNED_ITEMS]
    cdef char* aligned[MAX_OPERANDS]
    cdef Py_ssize_t count, size, start = 0
    cdef int index, status = 0
    while start < n and not status:
        count = min(n - start, <Py_ssize_t>ALIGNED_ITEMS)
        for index in range(guest.count):
            aligned[index] = <char*>copies[index]
            if index >= guest.outputs:
                size = count * strides[index] or guest.sizes[index]
                memcpy(aligned[index], data[index] + start * strides[index], size)
        status = run_aligned(guest, aligned, strides, count)
        for index in range(0 if status else guest.outputs):
            memcpy(data[index] + start * strides[index], aligned[index], count * guest.sizes[index])
        start += count
    return status


cdef int run_guest(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil:
    cdef const Guest* guest = <const Guest*>context
    cdef size_t misaligned = 0
    cdef int index
    if n <= 0:
        return 0
    for index in range(guest.count):
        misaligned |= <size_t>data[index] & (min(guest.sizes[index], 8) - 1)
    return run_through_copies(guest, data, strides, n) if misaligned else run_aligned(guest, data, strides, n)


@cython.final
cdef class UserLoop:
    """UserLoop(pointer, dtypes, outputs, error)

    The owner of a LoopSpec, for a `_pointers.Pointer`. `dtypes` come outputs first; `error(name, status)` gives an
    exception.
    """

    cdef Guest guest
    cdef object pointer
    cdef readonly object error

    def __cinit__(self, pointer, tuple dtypes, int outputs, error):
        self.pointer, self.error = pointer, error
        self.guest.outputs, self.guest.count, self.guest.dtype = outputs, len(dtypes), dtype_code(dtypes[0])
        for index, dtype in enumerate(dtypes):
            self.guest.sizes[index] = dtype.itemsize
        if pointer.scalars:
            self.guest.function = <void*><size_t>pointer.address
        else:
            self.guest.loop = <Loop><size_t>pointer.address
            self.guest.context = <void*><size_t>pointer.context

    @property
    def addresses(self):
        return <size_t>run_guest, <size_t>&self.guest, <size_t>&self.guest
