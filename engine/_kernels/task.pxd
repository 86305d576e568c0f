"""What a kernel that is not elementwise is given, and how it reads and writes arrays of any layout and dtype.

Such a kernel does the items [begin, end) of some work, such as rows, matrices or tiles. `launch.run` shares
the items among threads. How they are shared depends on the thread count, so an item's result must not.
"""
from engine._kernels.abi cimport COMPLEX32, COMPLEX128, ITEMSIZES, Transfer


cdef struct View:
    char* data  # null for an absent array
    int ndim, itemsize
    int dtype  # a DType, or -1 if it has none
    bint swapped
    const Py_ssize_t* shape
    const Py_ssize_t* strides  # in bytes

cdef struct Task:
    const View* arrays
    const void* parameters  # a struct from the `parameters.pxd` of the kernel's family
    const Transfer* transfer

# Returns 0, or a positive status that stops the other threads. `scratch` starts a cache line, and is this call's own.
ctypedef int (*TaskKernel)(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil

cdef enum:
    STAGE_BYTES = 2048


cdef inline char* item_at(const View* view, Py_ssize_t index, int ndim) noexcept nogil:
    """The start of the subarray that is number `index`, in C order, along the first `ndim` axes."""
    cdef char* data = view.data
    cdef int dim
    for dim in range(ndim - 1, 0, -1):
        data += index % view.shape[dim] * view.strides[dim]
        index //= view.shape[dim]
    return data + index * view.strides[0] if ndim else data


cdef inline void swap_items(const Task* task, const View* view, char* data, Py_ssize_t n) noexcept nogil:
    cdef int parts = 2 if COMPLEX32 <= view.dtype <= COMPLEX128 else 1
    if view.swapped:
        task.transfer.swap_bytes(data, n * parts, view.itemsize // parts)


cdef inline void load_run(
    const Task* task, const View* view, const char* source, Py_ssize_t stride, char* dense, int dtype, Py_ssize_t n
) noexcept nogil:
    """Copy n items of an array, `stride` bytes apart, into dense native memory of `dtype`."""
    cdef char stage[STAGE_BYTES]
    cdef int size = view.itemsize
    cdef Py_ssize_t count
    if view.dtype == dtype:
        task.transfer.copy_2d(dense, size, 0, source, stride, 0, n, 1, size)
        swap_items(task, view, dense, n)
    elif stride == size and not view.swapped:
        task.transfer.cast[view.dtype][dtype](dense, source, n)
    else:
        while n > 0:
            count = min(n, STAGE_BYTES // size)
            task.transfer.copy_2d(stage, size, 0, source, stride, 0, count, 1, size)
            swap_items(task, view, stage, count)
            task.transfer.cast[view.dtype][dtype](dense, stage, count)
            source += count * stride
            dense += count * ITEMSIZES[dtype]
            n -= count


cdef inline void store_run(
    const Task* task, const View* view, char* target, Py_ssize_t stride, const char* dense, int dtype, Py_ssize_t n
) noexcept nogil:
    """The reverse of `load_run`, for an array in native byte order."""
    cdef char stage[STAGE_BYTES]
    cdef int size = view.itemsize
    cdef Py_ssize_t count
    if view.dtype == dtype:
        task.transfer.copy_2d(target, stride, 0, dense, size, 0, n, 1, size)
    elif stride == size:
        task.transfer.cast[dtype][view.dtype](target, dense, n)
    else:
        while n > 0:
            count = min(n, STAGE_BYTES // size)
            task.transfer.cast[dtype][view.dtype](stage, dense, count)
            task.transfer.copy_2d(target, stride, 0, stage, size, 0, count, 1, size)
            target += count * stride
            dense += count * ITEMSIZES[dtype]
            n -= count
