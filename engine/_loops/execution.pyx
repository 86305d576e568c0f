"""Run an op's loop on a built iterator: release the GIL, check guards on values, and report floating-point errors."""

cimport numpy as cnp
from libc.string cimport memcpy

from engine._core cimport substitution
from engine._core.fenv cimport FE_DIVBYZERO, FE_INVALID, FE_OVERFLOW, FE_UNDERFLOW, take_flags
from engine._core.plan cimport ignored_flags
from engine._kernels.abi cimport Cast
from engine._loops.buffering cimport BUFFERED, CONTIGUOUS, LINE, ROWS, Path, choose_path, has_gaps, is_plain
from engine._loops.for_each cimport NO_MEMORY, for_each, next_rows, run_as_block
from engine._loops.operands cimport Operand
from engine._loops.resolution cimport GRAINS_KEEPING_GIL
from engine._parallel.pool cimport parallel_for

import numpy as np

from engine._core import promotion
from engine._core.substitution import HandOver

cnp.import_array()
cnp.import_umath()


cdef extern from "numpy/ufuncobject.h":
    int PyUFunc_GiveFloatingpointErrors(const char* name, int errors) except -1
    enum:
        NPY_FPE_DIVIDEBYZERO, NPY_FPE_OVERFLOW, NPY_FPE_UNDERFLOW, NPY_FPE_INVALID

cdef enum:
    STREAMED_BYTES = 1 << 25  # an output this large outgrows a last-level cache; see asv_bench/benchmarks/memory.py
    STREAMED_ROW_BYTES = 4096  # the ends of a row go through the cache
    READ_AHEAD_SIZE = 1 << 17  # fewer elements may be in a core's own cache; see asv_bench/benchmarks/layouts.py
    UNTILED_BYTES = 1 << 16  # a copy of this size needs neither tiles nor threads; see asv_bench/benchmarks/copies.py
    MIN_SHARED_ROWS = 64  # fewer would leave threads idle


cdef int walk(const Iter* it, Loop loop, void* context, Py_ssize_t grain, str name) except -1:
    """Run the loop and return its status. The floating-point flags are then those that it raised."""
    cdef int status
    take_flags()
    if it.size <= grain // GRAINS_KEEPING_GIL:
        status = for_each(it, loop, context, grain)
    else:
        with nogil:
            status = for_each(it, loop, context, grain)
    if status == NO_MEMORY:
        raise MemoryError(f"{name}: no memory is left for the iterator's buffers")
    return status


cdef int report_flags(str name) except -1:
    """Warn or raise for this thread's floating-point flags, as np.errstate asks."""
    cdef int flags = take_flags()
    flags = flags and flags & ~ignored_flags()
    if flags == 0:
        return 0
    if flags != FE_UNDERFLOW:  # which an op never reports in place of NumPy
        if substitution.current().refuses_flags:
            raise HandOver("a floating-point error occurs")
        substitution.current().has_reported = True
    return PyUFunc_GiveFloatingpointErrors(
        name.encode(),
        (NPY_FPE_DIVIDEBYZERO if flags & FE_DIVBYZERO else 0) | (NPY_FPE_OVERFLOW if flags & FE_OVERFLOW else 0)
        | (NPY_FPE_UNDERFLOW if flags & FE_UNDERFLOW else 0) | (NPY_FPE_INVALID if flags & FE_INVALID else 0),
    )


cdef int execute(const Iter* it, Loop loop, void* context, Py_ssize_t grain, str name) except -1:
    """Run the loop and return its status. If that is 0, floating-point errors are reported."""
    return walk(it, loop, context, grain, name) or report_flags(name)


cdef int check_guard(const Iter* it, Resolution resolution, str name) except -1:
    """Pass the last input through the loop's guard, which raises the invalid flag to refuse it."""
    cdef Iter last
    cdef int dim, index
    last.outputs, last.count, last.masked, last.serial, last.transfer = 0, 1, it.masked, False, it.transfer
    last.ndim, last.size = 0, min(it.size, 1)
    for index in range(1 + it.masked):
        last.operands[index] = it.operands[it.count - 1 + index]
    for dim in range(it.ndim):
        last.shape[last.ndim] = 1
        for index in range(1 + it.masked):
            last.strides[last.ndim][index] = it.strides[dim][it.count - 1 + index]
            if last.strides[last.ndim][index]:
                last.shape[last.ndim] = it.shape[dim]
        last.size *= last.shape[last.ndim]
        last.ndim += last.shape[last.ndim] > 1
    last.ndim = max(last.ndim, 1)
    walk(&last, resolution.guard, NULL, resolution.grain, name)
    if take_flags() & FE_INVALID:
        raise ValueError(f"{name}: {resolution.spec.guard_error}")
    return 0


cdef bint has_streamable_rows(const Iter* it) noexcept nogil:
    """Return whether the first output's rows are long, and all start at the same place in a cache line."""
    return it.ndim == 2 and it.shape[0] * it.strides[0][0] >= STREAMED_ROW_BYTES and it.strides[1][0] % LINE == 0


cdef bint should_stream(const Iter* it, Loop loop) noexcept nogil:
    """Return whether stores should bypass the cache. That saves reading each line, unless an input has just done so."""
    cdef int index
    if it.size < STREAMED_BYTES // it.operands[0].itemsize:
        return False
    cdef Path path = choose_path(it)
    if path == BUFFERED and it.ndim == 1 and loop != run_as_block and has_gaps(it):  # small boxes would fence too often
        for index in range(it.outputs):
            if not is_plain(&it.operands[index]) or it.strides[0][index] != it.operands[index].itemsize:
                return False  # the loop writes to a buffer, which is read again at once
    elif path != (ROWS if loop == run_as_block and has_streamable_rows(it) else CONTIGUOUS):
        return False
    for index in range(it.outputs, it.count):
        if it.operands[index].data == it.operands[0].data:
            return False
    return True


cdef int cast_run(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* cast) noexcept nogil:
    (<Cast>cast)(data[0], data[1], n)
    return 0


cdef int cast_directly(Iter* it, Py_ssize_t grain, str name) except -1:
    """Run a copy that has one cast with that cast as its loop, which saves the pass through a buffer."""
    cdef int index
    for index in range(2):
        it.operands[index].nominal = it.operands[index].compute = it.operands[index].stored
    return execute(it, cast_run, <void*>it.transfer.cast[it.operands[1].stored][it.operands[0].stored], grain, name)


cdef int copy_range(void* context, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    """Copy a part of the outermost of one or two dimensions."""
    cdef const Iter* it = <const Iter*>context
    cdef const Py_ssize_t* inner = it.strides[0]
    cdef const Py_ssize_t* outer = it.strides[it.ndim - 1]
    cdef Py_ssize_t cols = it.shape[0] if it.ndim == 2 else end - begin, rows = end - begin if it.ndim == 2 else 1
    it.transfer.copy_2d(
        it.operands[0].data + begin * outer[0], inner[0], outer[0], it.operands[1].data + begin * outer[1], inner[1],
        outer[1], cols, rows, it.operands[0].itemsize,
    )
    return 0


cdef bint is_direct_copy(const Iter* it, Py_ssize_t grain) noexcept nogil:
    """Return whether a cast changes no byte, and is better done without its loop, which would need buffers."""
    cdef const Operand* target = &it.operands[0]
    cdef const Operand* source = &it.operands[1]
    if it.ndim > 2 or it.masked or it.serial or not it.size or target.data == source.data:
        return False
    if not target.stored == target.nominal == source.nominal == source.stored or target.swapped != source.swapped:
        return False
    cdef Path path = choose_path(it)
    if path == CONTIGUOUS:  # a fill of bytes, which is a `memset`
        return target.itemsize == 1 and not it.strides[0][1] and it.size < STREAMED_BYTES
    if path == BUFFERED:
        return it.shape[it.ndim - 1] >= MIN_SHARED_ROWS or it.size // 2 < grain
    return path != ROWS and it.size <= UNTILED_BYTES // target.itemsize


cdef int copy_directly(const Iter* it, Py_ssize_t grain) except -1:
    cdef Py_ssize_t length = it.shape[it.ndim - 1]
    if it.size <= grain // GRAINS_KEEPING_GIL:
        return copy_range(<void*>it, 0, length)
    with nogil:
        return parallel_for(0, length, max(1, grain // (it.size // length)), copy_range, <void*>it)


cdef int compute(Iter* it, Resolution resolution, Py_ssize_t grain, str name) except -1:
    """Fill the outputs with the op's own loop."""
    cdef void* context = resolution.context
    if resolution.guard:
        check_guard(it, resolution, name)
    if resolution.only_casts and it.strides[0][1] and it.operands[0].stored != it.operands[1].stored and (
        resolution.nominal[0] in (it.operands[0].stored, it.operands[1].stored)
        and it.operands[0].data != it.operands[1].data
    ):
        return cast_directly(it, grain, name)
    if resolution.only_casts and is_direct_copy(it, grain):
        return copy_directly(it, grain)
    if it.size >= STREAMED_BYTES // 16 and should_stream(it, resolution.loop):
        context = resolution.streaming_context
    elif it.ndim > 1 and resolution.takes_hints and it.size >= READ_AHEAD_SIZE and choose_path(it) == ROWS:
        context = &next_rows
    cdef int status = execute(it, resolution.loop, context, grain, name)
    if status:
        raise resolution.error(name, status)
    return 0


cdef int call_python(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept with gil:
    """Call a Python function as a Loop. It gets copies, so that no array outlives the buffers."""
    function, dtypes, outputs, errors = <tuple>context
    cdef cnp.ndarray run
    cdef int index
    try:
        inputs = []
        for index in range(outputs, len(dtypes)):
            run = np.empty(n if strides[index] else 1, dtypes[index])
            memcpy(cnp.PyArray_DATA(run), data[index], cnp.PyArray_NBYTES(run))
            inputs.append(np.broadcast_to(run, n))
        results = function(*inputs)
        results = (results,) if outputs == 1 else tuple(results)
        if len(results) != outputs:
            raise ValueError(f"for_each: the function returned {len(results)} results, not {outputs}")
        for index in range(outputs):
            run = np.empty(n, dtypes[index])
            np.copyto(run, results[index])
            memcpy(data[index], cnp.PyArray_DATA(run), cnp.PyArray_NBYTES(run))
    except BaseException as error:
        errors.append(error)
        return 1
    return 0


cdef int compute_in_python(const Iter* it, Resolution resolution, Py_ssize_t grain, object function) except -1:
    """Fill the outputs with `function(*inputs)`, run by run."""
    cdef list errors = []
    cdef int nin = it.count - it.outputs
    cdef tuple computes = resolution.spec.computes
    cdef list dtypes = [promotion.dtype_named(name) for name in computes[nin:] + computes[:nin]]
    cdef tuple context = (function, dtypes, it.outputs, errors)  # Cython 3.3 hangs inferring this tuple's type
    if walk(it, call_python, <void*>context, grain, "for_each"):
        raise errors[0]
    return 0
