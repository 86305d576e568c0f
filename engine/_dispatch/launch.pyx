"""Run a kernel that is not elementwise on the engine's threads, now or as a step of a plan.

`_kernels/task.pxd` describes the kernel's side.
"""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdlib cimport free
from libc.string cimport memcpy

from engine._core.allocator cimport allocate_scratch
from engine._core.cpu cimport find_loop, transfer
from engine._core.dtypes cimport dtype_code
from engine._core.fenv cimport take_flags
from engine._core.plan cimport Plan, Step, Symbol
from engine._core.planning cimport layout_of, new_value, plan_among
from engine._kernels.task cimport Task, TaskKernel, View
from engine._loops.buffering cimport LINE
from engine._loops.execution cimport report_flags
from engine._loops.for_each cimport NO_MEMORY
from engine._loops.operands cimport MAX_DIMS
from engine._parallel.pool cimport parallel_for

import functools

from engine._core.plan import NeedsValues

cnp.import_array()

cdef enum:
    STACK_SCRATCH = 4096  # bytes
    STACK_VIEWS = 16
    FEW_VIEWS = 4  # whose shapes and strides fit the stack too
    BRIEF_SHARE = 8  # less than one such share of a grain is too little work to release the GIL for

cdef struct Job:
    Task task
    TaskKernel kernel
    Py_ssize_t items, grain, scratch_bytes


@functools.cache
def kernel(str module, str symbol):
    """Return the address of a kernel, from the `addresses` of a module in `_kernels/` as built for this CPU."""
    return <size_t>find_loop(module, symbol)


cdef int run_piece(void* context, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef const Job* job = <const Job*>context
    cdef char stack[STACK_SCRATCH + LINE]
    cdef char* memory = stack
    cdef int status
    if job.scratch_bytes > STACK_SCRATCH:
        memory = allocate_scratch(<size_t>job.scratch_bytes + LINE)
        if memory == NULL:
            return NO_MEMORY
    status = job.kernel(&job.task, begin, end, memory + (-<size_t>memory & (LINE - 1)))
    if job.scratch_bytes > STACK_SCRATCH:
        free(memory)
    return status


cdef int run_job(str name, const Job* job) except -1:
    cdef int status
    if 0 < job.items < job.grain // BRIEF_SHARE:
        status = run_piece(<void*>job, 0, job.items)
    else:
        with nogil:
            status = parallel_for(0, job.items, max(job.grain, 1), run_piece, <void*>job)
    if status == NO_MEMORY:
        raise MemoryError(f"{name}: no memory is left for {job.scratch_bytes} bytes of scratch space")
    return status


cdef bytes views_of(tuple arrays):
    """Return a View for each array or None, and then copies of their shapes and strides, which a thread could free."""
    cdef Py_ssize_t dims = 0
    cdef cnp.ndarray array
    for array in arrays:
        if array is not None:
            dtype_code(array.descr)  # the first time, this runs Python code, so other threads could change `dims`
    for array in arrays:
        dims += 0 if array is None else array.ndim
    cdef bytes memory = PyBytes_FromStringAndSize(NULL, len(arrays) * sizeof(View) + 16 * dims)
    describe(arrays, <View*><char*>memory, <Py_ssize_t*>(<View*><char*>memory + len(arrays)))
    return memory


cdef int describe(tuple arrays, View* views, Py_ssize_t* room) except -1:
    """Fill a View for each array or None. `room` takes the shapes and strides."""
    cdef Py_ssize_t index
    cdef cnp.ndarray array
    cdef int dim
    for index in range(len(arrays)):
        array = <cnp.ndarray>arrays[index]
        if array is None:
            views[index] = View(NULL, 0, 0, -1, False, NULL, NULL)
            continue
        for dim in range(array.ndim):
            room[dim], room[array.ndim + dim] = array.shape[dim], array.strides[dim]
        views[index] = View(
            array.data, array.ndim, cnp.PyArray_ITEMSIZE(array), dtype_code(array.descr),
            cnp.PyArray_ISBYTESWAPPED(array), room, room + array.ndim,
        )
        room += 2 * array.ndim
    return 0


cdef int launch_now(
    str name, size_t kernel, Py_ssize_t items, Py_ssize_t grain, tuple arrays, const void* parameters,
    Py_ssize_t scratch=0,
) except -1:
    """Run a kernel on ndarrays for a compiled caller, and return its status. Floating-point flags are not reported."""
    cdef View views[FEW_VIEWS]
    cdef Py_ssize_t room[2 * <int>MAX_DIMS * <int>FEW_VIEWS]
    cdef Job job = Job(Task(&views[0], parameters, transfer()), <TaskKernel>kernel, items, grain, scratch)
    if len(arrays) <= FEW_VIEWS:
        describe(arrays, views, room)
    else:
        memory = views_of(arrays)
        job.task.arrays = <View*><char*>memory
    return run_job(name, &job)


@cython.final
cdef class Launch(Step):
    cdef Job job
    cdef str name
    cdef tuple arrays  # symbols, constant ndarrays and None
    cdef bytes views, parameters
    cdef bint errstate
    cdef object hold

    cdef int run(self, list frame) except -1:
        frame.append(self.start(frame))
        return 0

    cdef int start(self, list frame) except -1:
        cdef View stack[STACK_VIEWS]
        cdef View* views = stack
        cdef Job job = self.job
        cdef Py_ssize_t index, count = len(self.arrays)
        cdef int status = 0
        if count > STACK_VIEWS:
            memory = PyBytes_FromStringAndSize(NULL, count * sizeof(View))
            views = <View*><char*>memory
        job.task.arrays = <View*>memcpy(views, <char*>self.views, count * sizeof(View))
        for index in range(count):
            array = self.arrays[index]
            if isinstance(array, Symbol):
                views[index].data = (<cnp.ndarray>frame[(<Symbol>array).slot]).data + (<Symbol>array).offset
        if self.errstate:
            take_flags()
        if self.hold is None:
            status = run_job(self.name, &job)
        else:
            with self.hold:
                status = run_job(self.name, &job)
        if self.errstate and not status:
            report_flags(self.name)
        return status


def run(
    str name, size_t kernel, Py_ssize_t items, Py_ssize_t grain, arrays, parameters=None, *,
    Py_ssize_t scratch=0, bint errstate=False, hold=None,
):
    """Call `kernel` on pieces of `range(items)`, and return its status. A thread gets `grain` items at least.

    `parameters` is a struct from the family's `parameters.pxd`. Each call of the kernel has `scratch` bytes to itself.
    With `errstate`, the floating-point flags that it leaves are reported as errors of the op `name`. `hold` is a
    context manager to enter around each run. On placeholders this records a step, and the status is a placeholder too.
    """
    cdef Launch step = Launch.__new__(Launch)
    step.name, step.arrays, step.errstate, step.hold = name, tuple(arrays), errstate, hold
    cdef Plan plan = plan_among(step.arrays)
    step.parameters = b"" if parameters is None else parameters.pack()
    step.views = views_of(tuple([None if array is None else layout_of(array) for array in step.arrays]))
    step.job = Job(Task(NULL, <char*>step.parameters, transfer()), <TaskKernel>kernel, items, grain, scratch)
    if plan is None:
        return step.start(None)
    for array in step.arrays:
        if cnp.PyArray_Check(array) and cnp.PyArray_ISWRITEABLE(<cnp.ndarray>array):
            raise NeedsValues(f"{name}: an array from planning goes to a kernel, and is not marked as constant")
    plan.capture(step.arrays)
    status = new_value(plan)
    plan.add(step, len(step.views) + len(step.parameters))
    return status
