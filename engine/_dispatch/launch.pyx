"""Runs a kernel that is not elementwise, on the engine's threads. `_kernels/task.pxd` is the kernel's side."""

cimport numpy as cnp
from libc.stdlib cimport free

from engine._core.allocator cimport allocate_scratch
from engine._core.cpu cimport find_loop, transfer
from engine._core.dtypes cimport dtype_code
from engine._core.fenv cimport take_flags
from engine._kernels.task cimport Task, TaskKernel, View
from engine._loops.buffering cimport LINE
from engine._loops.execution cimport report_flags
from engine._loops.for_each cimport NO_MEMORY
from engine._parallel.pool cimport parallel_for

cnp.import_array()

cdef struct Job:
    Task task
    TaskKernel kernel
    Py_ssize_t scratch_bytes

cdef dict found = {}


def kernel(str family, str symbol):
    """The address of a kernel, from the `addresses` of `_kernels/<family>.pyx` as built for this CPU."""
    key = family, symbol
    if key not in found:
        found[key] = <size_t>find_loop(family, symbol)
    return found[key]


cdef int run_piece(void* context, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef const Job* job = <const Job*>context
    cdef char* memory = allocate_scratch(<size_t>job.scratch_bytes + LINE)
    cdef int status
    if memory == NULL:
        return NO_MEMORY
    status = job.kernel(&job.task, begin, end, memory + (-<size_t>memory & (LINE - 1)))
    free(memory)
    return status


cdef Py_ssize_t* describe(View* view, cnp.ndarray array, Py_ssize_t* room) except NULL:
    """Returns the room that is left. The shape and strides are copied, as `array.shape = ...` frees the array's own."""
    cdef int ndim, dim
    if array is None:
        view[0] = View(NULL, 0, 0, -1, False, NULL, NULL)
        return room
    ndim = cnp.PyArray_NDIM(array)
    for dim in range(ndim):
        room[dim], room[ndim + dim] = cnp.PyArray_DIM(array, dim), cnp.PyArray_STRIDE(array, dim)
    view[0] = View(
        cnp.PyArray_BYTES(array), ndim, cnp.PyArray_ITEMSIZE(array), dtype_code(array.descr),
        cnp.PyArray_ISBYTESWAPPED(array), room, room + ndim,
    )
    return room + 2 * ndim


cdef void* room_for_arguments(str name, size_t size) except NULL:
    cdef void* room = allocate_scratch(size + 1)
    if room == NULL:
        raise MemoryError(f"{name}: no memory is left for the kernel's arguments")
    return room


cdef int launch(
    str name, size_t kernel, Py_ssize_t items, Py_ssize_t grain, tuple arrays, Py_ssize_t* integers,
    Py_ssize_t scratch=0, double* reals=NULL,
) except -1:
    """`run` for compiled callers, without a report of floating-point flags."""
    cdef Job job = Job(Task(NULL, integers, reals, transfer()), <TaskKernel>kernel, max(scratch, 0))
    cdef Py_ssize_t index, dims = 0
    cdef cnp.ndarray array
    cdef int status
    for array in arrays:
        if array is not None:
            dtype_code(array.descr)  # the first time, this runs Python code, so other threads could change `dims`
    for array in arrays:
        dims += 0 if array is None else cnp.PyArray_NDIM(array)
    cdef View* views = <View*>room_for_arguments(name, len(arrays) * sizeof(View) + 16 * dims)
    cdef Py_ssize_t* room = <Py_ssize_t*>(views + len(arrays))
    try:
        for index in range(len(arrays)):
            room = describe(&views[index], <cnp.ndarray>arrays[index], room)
        job.task.arrays = views
        with nogil:
            status = parallel_for(0, items, max(grain, 1), run_piece, &job)
    finally:
        free(views)
    if status == NO_MEMORY:
        raise MemoryError(f"{name}: no memory is left for {scratch} bytes of scratch space")
    return status


def run(
    str name, size_t kernel, Py_ssize_t items, Py_ssize_t grain, arrays, integers=(), reals=(), *,
    Py_ssize_t scratch=0, bint errstate=False,
):
    """Call `kernel` on pieces of `range(items)`, and return its status. A thread gets `grain` items at least.

    Each call of the kernel has `scratch` bytes to itself. With `errstate`, the floating-point flags that it leaves
    are reported as errors of the op `name`.
    """
    cdef tuple whole = tuple(integers), real = tuple(reals)
    cdef Py_ssize_t index
    cdef int status
    cdef double* real_values = <double*>room_for_arguments(name, (len(whole) + len(real)) * 8)
    cdef Py_ssize_t* whole_values = <Py_ssize_t*>(real_values + len(real))
    try:
        for index in range(len(whole)):
            whole_values[index] = whole[index]
        for index in range(len(real)):
            real_values[index] = real[index]
        take_flags()
        status = launch(name, kernel, items, grain, tuple(arrays), whole_values, scratch, real_values)
    finally:
        free(real_values)
    if errstate and not status:
        report_flags(name)
    return status
