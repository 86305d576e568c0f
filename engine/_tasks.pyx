"""Runs a kernel that is not elementwise, on the engine's threads. `_kernels/task.pxd` is the kernel's side."""

cimport numpy as cnp
from libc.stdlib cimport free

from engine._dispatch cimport find_loop, transfer
from engine._dtypes cimport dtype_code
from engine._execution cimport report_flags
from engine._fenv cimport take_flags
from engine._kernels.task cimport Task, TaskKernel, View
from engine._memory cimport allocate_scratch
from engine._parallel cimport parallel_for
from engine._plan cimport LINE
from engine._walker cimport NO_MEMORY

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


cdef int describe(View* view, cnp.ndarray array) except -1:
    if array is None:
        view[0] = View(NULL, 0, 0, -1, False, NULL, NULL)
    else:
        view[0] = View(
            cnp.PyArray_BYTES(array), cnp.PyArray_NDIM(array), cnp.PyArray_ITEMSIZE(array), dtype_code(array.descr),
            cnp.PyArray_ISBYTESWAPPED(array), <Py_ssize_t*>cnp.PyArray_DIMS(array),
            <Py_ssize_t*>cnp.PyArray_STRIDES(array),
        )
    return 0


def run(
    str name, size_t kernel, Py_ssize_t items, Py_ssize_t grain, arrays, integers=(), reals=(), *,
    Py_ssize_t scratch=0, bint errstate=False,
):
    """Call `kernel` on pieces of `range(items)`, and return its status. A thread gets `grain` items at least.

    Each call of the kernel has `scratch` bytes to itself. With `errstate`, the floating-point flags that it leaves
    are reported as errors of the op `name`.
    """
    cdef tuple held = tuple(arrays), whole = tuple(integers), real = tuple(reals)
    cdef Job job
    cdef Py_ssize_t index
    cdef int status
    cdef View* views = <View*>allocate_scratch(1 + len(held) * sizeof(View) + (len(whole) + len(real)) * 8)
    if views == NULL:
        raise MemoryError(f"{name}: no memory is left for the kernel's arguments")
    cdef double* real_values = <double*>(views + len(held))
    cdef Py_ssize_t* whole_values = <Py_ssize_t*>(real_values + len(real))
    try:
        for index in range(len(held)):
            describe(&views[index], held[index])
        for index in range(len(whole)):
            whole_values[index] = whole[index]
        for index in range(len(real)):
            real_values[index] = real[index]
        job = Job(Task(views, whole_values, real_values, transfer()), <TaskKernel>kernel, max(scratch, 0))
        take_flags()
        with nogil:
            status = parallel_for(0, items, max(grain, 1), run_piece, &job)
    finally:
        free(views)
    if status == NO_MEMORY:
        raise MemoryError(f"{name}: no memory is left for {scratch} bytes of scratch space")
    if errstate and not status:
        report_flags(name)
    return status
