"""The functions that `engine/capi.pxd` declares. There is nothing here for Python code."""

from cpython.object cimport PyObject
from libc.stdint cimport INT32_MAX
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

cimport engine._parallel.pool as parallel
cimport engine._loops.for_each as looping
from engine._core.cpu cimport find_loop, transfer
from engine._core.dtypes cimport dtype_code
from engine._core.fenv cimport FE_INVALID, feclearexcept, feraiseexcept, fetestexcept, take_flags
from engine._dispatch.reduction cimport ReductionPlan
from engine._iterator cimport TensorIteratorBase
from engine._kernels cimport abi
from engine._library.user_loops cimport Callee, run_user_loop
from engine._loops.execution cimport execute, report_flags
from engine._loops.grid cimport Grid, cut_work, shape_tiles
from engine._loops.operands cimport MAX_OPERANDS, Iter
from engine._loops.reduce cimport TOO_FEW, run_grid
from engine._loops.resolution cimport Resolution
from engine._loops.strides cimport can_use_32bit_indexing, split

import numpy as np

from engine._core import arguments, registry, silence
from engine._library import pointers


cdef extern from "Python.h" nogil:
    const Py_ssize_t PY_SSIZE_T_MAX
    bint PyGILState_Check()

cdef extern from * nogil:
    enum:
        RELAXED "__ATOMIC_RELAXED"
    int atomic_or "__atomic_fetch_or"(int*, int, int)

cdef struct KernelHandle:
    abi.Loop loop, guard
    void* context
    const abi.Transfer* transfer
    int outputs, count
    bint converts  # some operand is a reduced float, which the loop takes as float32
    int nominal[MAX_OPERANDS]
    int compute[MAX_OPERANDS]
    PyObject* dtypes

cdef struct ReductionHandle:
    PyObject* plan
    const abi.Transfer* transfer
    int stored, result, outputs
    bint has_identity
    double identity[2]
    PyObject* dtype


cdef class Handle:
    cdef KernelHandle kernel
    cdef ReductionHandle reduction
    cdef object keeps_alive


cdef dict handles = {}


cdef int require_version(int version) except -1:
    if version > API_VERSION:
        raise ImportError(
            f"this module was built for version {version} of the engine's C API, but the installed engine has version "
            f"{API_VERSION}; upgrade ndarray-engine, or build the module again"
        )
    return 0


cdef int check(int status) except -1:
    if status == NO_MEMORY:
        raise MemoryError("engine: no memory is left for a kernel's buffers")
    if status == BAD_ARGUMENT:
        raise ValueError("engine: a handle or pointer is null, a count is negative, or a grain is below 1")
    if status == BAD_VALUE:
        raise ValueError("engine: the op refuses a value of its last input")
    if status == NO_ITEMS:
        raise ValueError("engine: the reduction has too few elements")
    if status:
        raise RuntimeError(f"engine: a loop failed with status {status}")
    return 0


cdef object op_of(str caller, object op):
    found = registry.get(op) if isinstance(op, str) and not op.startswith("_") else op
    if not hasattr(found, "_spec"):
        raise ValueError(f"{caller}: the engine has no op {op!r}; engine.ops() lists the names")
    return found


cdef Kernel find_kernel(object op, object dtypes) except NULL:
    cdef Handle handle = Handle()
    cdef KernelHandle* kernel = &handle.kernel
    cdef Resolution resolution
    spec = op_of("find_kernel", op)._spec
    if spec.kind != "elementwise":
        raise TypeError(f"find_kernel: {spec.short_name} is not an elementwise kernel")
    inputs = tuple(map(arguments.as_dtype, dtypes if isinstance(dtypes, (tuple, list)) else [dtypes] * spec.nin))
    loops = {loop.dtypes[:spec.nin]: loop for loop in spec.loop_specs()}
    names = tuple([dtype.name if dtype.isnative else dtype.str for dtype in inputs])
    if names not in loops:
        known = ", ".join([f"({', '.join(each)})" for each in loops])
        raise TypeError(f"find_kernel: {spec.short_name} has no loop for ({', '.join(names)}), only for {known}")
    resolution = Resolution(spec, loops[names], inputs)
    kernel.loop, kernel.guard, kernel.context = resolution.loop, resolution.guard, resolution.context
    kernel.transfer, kernel.outputs, kernel.count = transfer(), spec.nout, spec.nin + spec.nout
    for index in range(kernel.count):
        kernel.nominal[index], kernel.compute[index] = resolution.nominal[index], resolution.compute[index]
        kernel.converts |= kernel.nominal[index] != kernel.compute[index]
    kernel.dtypes, handle.keeps_alive = <PyObject*>resolution.dtypes, (resolution, spec)
    return &(<Handle>handles.setdefault((id(spec), names), handle)).kernel


cdef tuple kernel_dtypes(Kernel kernel):
    check(0 if kernel else BAD_ARGUMENT)
    return <tuple>kernel.dtypes


cdef int walk_operands(
    Kernel kernel, abi.Loop loop, int first, char** data, const Py_ssize_t* strides, Py_ssize_t n
) noexcept nogil:
    """Run a loop on the operands from `first` on, through the iterator's buffers."""
    cdef Iter it
    cdef int index
    it.outputs, it.count = max(kernel.outputs - first, 0), kernel.count - first
    it.masked, it.serial, it.transfer, it.ndim, it.size, it.shape[0] = False, True, kernel.transfer, 1, n, n
    for index in range(it.count):
        it.operands[index].data, it.strides[0][index] = data[first + index], strides[first + index]
        it.operands[index].stored = it.operands[index].nominal = kernel.nominal[first + index]
        it.operands[index].compute, it.operands[index].swapped = kernel.compute[first + index], False
        it.operands[index].itemsize = abi.ITEMSIZES[kernel.nominal[first + index]]
    return looping.for_each(&it, loop, kernel.context, n)


cdef int guard_last_input(Kernel kernel, char** data, const Py_ssize_t* strides, Py_ssize_t n) noexcept nogil:
    cdef int status, before = fetestexcept(FE_INVALID)
    feclearexcept(FE_INVALID)
    status = walk_operands(kernel, kernel.guard, kernel.count - 1, data, strides, n)
    status = status or (BAD_VALUE if fetestexcept(FE_INVALID) else 0)
    feclearexcept(FE_INVALID)
    feraiseexcept(before)
    return status


cdef int run_kernel(Kernel kernel, char** data, const Py_ssize_t* strides, Py_ssize_t n) noexcept nogil:
    cdef int index, status
    cdef bint is_contiguous = True
    if kernel == NULL or data == NULL or strides == NULL or n < 0:
        return BAD_ARGUMENT
    if kernel.guard:
        status = guard_last_input(kernel, data, strides, n)
        if status:
            return status
    for index in range(kernel.count):
        if strides[index] or index < kernel.outputs:
            is_contiguous &= strides[index] == abi.ITEMSIZES[kernel.nominal[index]]
    if is_contiguous and not kernel.converts:
        return kernel.loop(data, strides, n, kernel.context)
    return walk_operands(kernel, kernel.loop, 0, data, strides, n)


cdef Reduction find_reduction(object op, object dtype) except NULL:
    cdef Handle handle = Handle()
    cdef ReductionHandle* reduction = &handle.reduction
    cdef ReductionPlan plan = None
    op, dtype = op_of("find_reduction", op), arguments.as_dtype(dtype)
    has_reducer = "reducer" in op._spec.functions and "__self__" not in vars(op)
    if has_reducer and dtype.isnative and 0 <= dtype_code(dtype) <= abi.COMPLEX128:
        plan = op._spec.function("reducer")(dtype)
    if plan is None or plan.reducer.scans:
        raise TypeError(f"find_reduction: {op.__name__} is no reduction with a kernel for {dtype}")
    result = plan.results[len(plan.results) - 1]
    reduction.plan, reduction.transfer, reduction.dtype = <PyObject*>plan, transfer(), <PyObject*>result
    reduction.stored, reduction.result, reduction.outputs = dtype_code(dtype), dtype_code(result), len(plan.results)
    try:
        with np.errstate(all="ignore"), silence.ignored():
            of_nothing = op(np.empty(0, dtype))
        identity = of_nothing.tobytes()
        memcpy(reduction.identity, <const char*>identity, len(identity))
        reduction.has_identity = of_nothing == of_nothing  # a mean of no elements is NaN
    except ValueError:
        pass
    handle.keeps_alive = plan
    return &(<Handle>handles.setdefault((op, dtype), handle)).reduction


cdef object reduction_dtype(Reduction reduction):
    check(0 if reduction else BAD_ARGUMENT)
    return <object>reduction.dtype


cdef int run_reduction(
    Reduction reduction, const void* items, Py_ssize_t stride, Py_ssize_t n, void* result
) noexcept nogil:
    cdef Grid grid
    cdef Iter* it = &grid.it
    cdef int index, status
    if reduction == NULL or result == NULL or n < 0:
        return BAD_ARGUMENT
    if n == 0:
        memcpy(result, reduction.identity, abi.ITEMSIZES[reduction.result] if reduction.has_identity else 0)
        return 0 if reduction.has_identity else NO_ITEMS
    it.outputs, it.count, it.transfer = reduction.outputs, reduction.outputs + 1, reduction.transfer
    it.ndim, it.shape[0] = 1, n
    memset(it.operands, 0, it.count * sizeof(it.operands[0]))
    for index in range(it.count):
        it.strides[0][index] = stride if index == it.outputs else 0
        it.operands[index].stored = reduction.stored if index == it.outputs else reduction.result
        it.operands[index].itemsize = abi.ITEMSIZES[it.operands[index].stored]
    it.operands[it.outputs - 1].data, it.operands[it.outputs].data = <char*>result, <char*>items
    it.operands[it.outputs].nominal = (<ReductionPlan>reduction.plan).element_code
    grid.reducer, grid.parameter = &(<ReductionPlan>reduction.plan).reducer, 0
    grid.loop = NULL
    grid.ordered, grid.reduced[0], grid.weights[0], grid.count = False, True, 1, n
    shape_tiles(&grid, 1)
    cut_work(&grid)
    status = run_grid(&grid, PY_SSIZE_T_MAX // (2 * grid.blocks))
    return NO_ITEMS if status == TOO_FEW else status


cdef object build_iterator(object preset, tuple inputs, object out, object dtype):
    return TensorIteratorBase(preset, *inputs, out=out, dtype=dtype)


cdef Iter* iter_of(object iterator, int operand=0, int dim=0) except NULL:
    if type(iterator) is not TensorIteratorBase:
        raise TypeError(f"engine: an iterator comes from build_iterator, and {type(iterator).__name__} is none")
    cdef Iter* it = &(<TensorIteratorBase>iterator).it
    if not (0 <= operand < it.count and 0 <= dim < it.ndim):
        raise IndexError(f"engine: the iterator has {it.count} operands and {it.ndim} dimensions")
    return it


cdef Callee callee_for(const Iter* it, Loop loop, void* context) noexcept nogil:
    cdef Callee callee
    cdef int index
    callee.loop, callee.context, callee.outputs, callee.count = <abi.Loop>loop, context, it.outputs, it.count
    for index in range(it.count):
        callee.sizes[index] = abi.ITEMSIZES[it.operands[index].compute]
    return callee


cdef int for_each(object iterator, Loop loop, void* context, Py_ssize_t grain) except -1:
    """Over meta arrays there is nothing to do, so an op that is written with this takes them too."""
    cdef Iter* it = iter_of(iterator)
    cdef Callee callee = callee_for(it, loop, context)
    check(0 if loop and grain >= 1 else BAD_ARGUMENT)
    return 0 if it.meta else check(execute(it, run_user_loop, &callee, grain, "for_each"))


cdef int iterator_ndim(object iterator) except -1:
    return iter_of(iterator).ndim


cdef Py_ssize_t iterator_size(object iterator) except -1:
    return iter_of(iterator).size


cdef Py_ssize_t iterator_length(object iterator, int dim) except -1:
    return iter_of(iterator, 0, dim).shape[dim]


cdef Py_ssize_t iterator_stride(object iterator, int operand, int dim) except? -1:
    return iter_of(iterator, operand, dim).strides[dim][operand]


cdef char* iterator_data(object iterator, int operand) except? NULL:
    if iter_of(iterator, operand).meta:
        raise TypeError("iterator_data: meta arrays have no data")
    return iter_of(iterator).operands[operand].data


cdef object iterator_dtype(object iterator, int operand):
    cdef Iter* it = iter_of(iterator, operand)
    return iterator.dtypes[operand] if it.operands[operand].compute == it.operands[operand].nominal else np.dtype("f4")


cdef int iterator_fits_32bit(object iterator) except -1:
    iter_of(iterator)
    return iterator.can_use_32bit_indexing()


cdef list iterator_split_32bit(object iterator):
    iter_of(iterator)
    return iterator.with_32bit_indexing()


cdef object iterator_output(object iterator, int index):
    if not 0 <= index < iter_of(iterator).outputs:
        raise IndexError(f"iterator_output: the iterator has no output {index}")
    return iterator.outputs[index]


cdef IteratorHandle iterator_handle(object iterator) except NULL:
    return <IteratorHandle>iter_of(iterator)


cdef inline const Iter* behind(IteratorHandle handle) noexcept nogil:
    return <const Iter*>handle


cdef inline bint has(IteratorHandle handle, int operand, int dim) noexcept nogil:
    return handle != NULL and 0 <= operand < behind(handle).count and 0 <= dim < behind(handle).ndim


cdef int handle_operands(IteratorHandle handle) noexcept nogil:
    return behind(handle).count if handle else BAD_ARGUMENT


cdef int handle_outputs(IteratorHandle handle) noexcept nogil:
    return behind(handle).outputs if handle else BAD_ARGUMENT


cdef int handle_ndim(IteratorHandle handle) noexcept nogil:
    return behind(handle).ndim if handle else BAD_ARGUMENT


cdef Py_ssize_t handle_size(IteratorHandle handle) noexcept nogil:
    return behind(handle).size if handle else <Py_ssize_t>BAD_ARGUMENT


cdef Py_ssize_t handle_length(IteratorHandle handle, int dim) noexcept nogil:
    return behind(handle).shape[dim] if has(handle, 0, dim) else <Py_ssize_t>BAD_ARGUMENT


cdef Py_ssize_t handle_stride(IteratorHandle handle, int operand, int dim) noexcept nogil:
    return behind(handle).strides[dim][operand] if has(handle, operand, dim) else 0


cdef int handle_itemsize(IteratorHandle handle, int operand) noexcept nogil:
    return behind(handle).operands[operand].itemsize if has(handle, operand, 0) else BAD_ARGUMENT


cdef char* handle_data(IteratorHandle handle, int operand) noexcept nogil:
    return behind(handle).operands[operand].data if has(handle, operand, 0) and not behind(handle).meta else NULL


cdef int handle_fits_32bit(IteratorHandle handle) noexcept nogil:
    return <int>can_use_32bit_indexing(behind(handle), INT32_MAX) if handle else BAD_ARGUMENT


cdef int handle_split_32bit(IteratorHandle handle, PartBody body, void* context) noexcept nogil:
    if handle == NULL or body == NULL:
        return BAD_ARGUMENT
    if handle_fits_32bit(handle):
        return body(context, handle)
    cdef Iter* halves = <Iter*>malloc(2 * sizeof(Iter))  # too large for the stack of a recursion
    if halves == NULL:
        return NO_MEMORY
    halves[0] = behind(handle)[0]
    split(&halves[0], &halves[1])
    cdef int status = handle_split_32bit(<IteratorHandle>&halves[0], body, context)
    status = status or handle_split_32bit(<IteratorHandle>&halves[1], body, context)
    free(halves)
    return status


cdef int handle_for_each(IteratorHandle handle, Loop loop, void* context, Py_ssize_t grain, int* errors) noexcept nogil:
    if handle == NULL or loop == NULL or grain < 1:
        return BAD_ARGUMENT
    if behind(handle).meta:
        return 0
    cdef Callee callee = callee_for(behind(handle), loop, context)
    cdef int status, raised, earlier = take_flags()
    if not PyGILState_Check():
        status = looping.for_each(behind(handle), run_user_loop, &callee, grain)
    else:
        with gil:  # as in `parallel_for`
            with nogil:
                status = looping.for_each(behind(handle), run_user_loop, &callee, grain)
    raised = take_flags()
    if errors and raised:
        atomic_or(errors, raised, RELAXED)
    if earlier:
        feraiseexcept(earlier)
    return status


cdef int report_errors(str name, int errors) except -1:
    if name is None:
        raise TypeError("report_errors: name must be a string")
    take_flags()
    feraiseexcept(errors)
    return report_flags(name)


cdef int parallel_for(Py_ssize_t begin, Py_ssize_t end, Py_ssize_t grain, RangeBody body, void* context) noexcept nogil:
    if body == NULL or grain < 1 or (begin < end and not 0 < end - begin < PY_SSIZE_T_MAX // 2):
        return BAD_ARGUMENT
    if not PyGILState_Check():
        return parallel.insistent_parallel_for(begin, end, grain, body, context)
    with gil:  # a body that takes the GIL would otherwise wait for this thread for ever
        with nogil:
            return parallel.insistent_parallel_for(begin, end, grain, body, context)


cdef int thread_count() noexcept nogil:
    return parallel.thread_count()


cdef object wrap_loop(Loop loop, void* context):
    return pointers.Pointer(<size_t>loop, <size_t>context)


cdef object wrap_scalars(void* function, str dtype, int inputs):
    return pointers.Pointer(<size_t>function, 0, (np.dtype(dtype),) * (inputs + 1))


cdef object wrap_unary_f32(float (*function)(float) noexcept nogil):
    return wrap_scalars(<void*>function, "f4", 1)


cdef object wrap_unary_f64(double (*function)(double) noexcept nogil):
    return wrap_scalars(<void*>function, "f8", 1)


cdef object wrap_binary_f32(float (*function)(float, float) noexcept nogil):
    return wrap_scalars(<void*>function, "f4", 2)


cdef object wrap_binary_f64(double (*function)(double, double) noexcept nogil):
    return wrap_scalars(<void*>function, "f8", 2)


include "_generated/capi_bodies.pxi"
