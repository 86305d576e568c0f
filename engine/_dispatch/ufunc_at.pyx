"""The loop behind `op.at`: an element that is named twice is updated twice, in the order of the indices."""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.string cimport memset

from engine._iterator cimport Options, build, hold, release
from engine._kernels.abi cimport COMPLEX32, COMPLEX128, ITEMSIZES, Loop, Transfer
from engine._loops.execution cimport check_guard, execute
from engine._loops.operands cimport Iter, Operand
from engine._loops.resolution cimport LoopTable, Resolution
from engine._loops.strides cimport lay_out

import numpy as np

cnp.import_array()

# The target array as the op's first input and as its output, each with its chain of casts.
cdef struct Update:
    char* base
    Loop loop
    void* context
    const Transfer* transfer
    Operand source, result
    bint binary

cdef enum:
    BATCH = 128  # asv_bench/benchmarks/layouts.py measures it
    HASH_BITS = 12

ctypedef double[2 * BATCH] Items


cdef inline char* cast(const Update* update, char* items, char* spare, int source, int target, int n) noexcept nogil:
    if source == target:
        return items
    update.transfer.cast[source][target](spare, items, n)
    return spare


cdef inline void swap(const Update* update, char* items, int n) noexcept nogil:
    cdef int parts = 2 if COMPLEX32 <= update.source.stored <= COMPLEX128 else 1
    if update.source.swapped:
        update.transfer.swap_bytes(items, n * parts, update.source.itemsize // parts)


cdef inline size_t hashed(Py_ssize_t offset) noexcept nogil:
    return <size_t>offset * 0x9e3779b97f4a7c15ULL >> (64 - HASH_BITS)


cdef inline int take_distinct(
    Py_ssize_t* offsets, const char* data, Py_ssize_t stride, Py_ssize_t most, char* seen
) noexcept nogil:
    """Copy offsets up to the first that may repeat one, and count them. `seen` is all zeros, before and after."""
    cdef int index, n = 0
    while n < most:
        offsets[n] = (<const Py_ssize_t*>(data + n * stride))[0]
        if seen[hashed(offsets[n])]:
            break
        seen[hashed(offsets[n])] = True
        n += 1
    for index in range(n):
        seen[hashed(offsets[index])] = False
    return n


cdef int update_batches(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil:
    """Serves every op and dtype, by calling the vector loop on runs of elements of which none is named twice."""
    cdef const Update* update = <const Update*>context
    cdef const Operand* source = &update.source
    cdef const Operand* result = &update.result
    cdef Items buffers[4]
    cdef Py_ssize_t offsets[BATCH]
    cdef int picks[BATCH]
    cdef char seen[1 << HASH_BITS]
    cdef char* operands[3]
    cdef char* items
    cdef Py_ssize_t steps[3]
    cdef Py_ssize_t start = 0
    cdef int count, status
    memset(seen, 0, sizeof(seen))
    for count in range(BATCH):
        picks[count] = count
    steps[:] = [ITEMSIZES[result.compute], ITEMSIZES[source.compute], strides[1] if update.binary else 0]
    while start < n:
        count = take_distinct(offsets, data[0] + start * strides[0], strides[0], min(n - start, <int>BATCH), seen)
        items = <char*>buffers[0]
        update.transfer.gather(items, update.base, offsets, picks, count, source.itemsize)
        swap(update, items, count)
        items = cast(update, items, <char*>buffers[1], source.stored, source.nominal, count)
        operands[0] = <char*>buffers[3]
        operands[1] = cast(update, items, <char*>buffers[2], source.nominal, source.compute, count)
        if update.binary:
            operands[2] = data[1] + start * strides[1]
        status = update.loop(operands, steps, count, update.context)
        if status:
            return status
        items = cast(update, operands[0], <char*>buffers[0], result.compute, result.nominal, count)
        items = cast(update, items, <char*>buffers[1], result.nominal, result.stored, count)
        swap(update, items, count)
        update.transfer.scatter(update.base, items, offsets, picks, count, source.itemsize)
        start += count
    return 0


def apply_at(LoopTable table, cnp.ndarray target, cnp.ndarray offsets, cnp.ndarray values=None):
    """Update `target` at byte `offsets`, which the caller has checked. False if no kernel takes the dtypes."""
    cdef Iter it
    cdef Update update
    cdef Resolution resolution
    cdef PyObject* operands[3]
    unsafe = "unsafe"
    cdef Options options = Options(NULL, NULL, NULL, <PyObject*>unsafe, NULL)
    # An ordinary call on no elements resolves the dtypes. Its iterator is then pointed at the real operands.
    nothing = np.empty(0, (<object>target).dtype)
    no_values = nothing if values is None else np.empty(0, (<object>values).dtype)
    operands[:] = [<PyObject*>nothing, <PyObject*>nothing, <PyObject*>no_values]
    try:
        resolution = build(&it, table, &operands[1], operands, &options)
        if resolution is None:
            return False
        update = Update(
            cnp.PyArray_BYTES(target), resolution.loop, resolution.context, it.transfer, it.operands[1], it.operands[0],
            values is not None,
        )
        point_at(&it, offsets, values)
        lay_out(&it, table.name, (), b"C")
        if resolution.guard:
            check_guard(&it, resolution, table.name)
        if resolution.loop_at and update.source.stored == update.source.compute and not update.source.swapped:
            execute(&it, resolution.loop_at, update.base, resolution.grain, table.name)
        elif status := execute(&it, update_batches, &update, resolution.grain, table.name):
            raise resolution.error(table.name, status)
        return True
    finally:
        release(&it)


cdef int point_at(Iter* it, cnp.ndarray offsets, cnp.ndarray values) except -1:
    """Make `it` a serial walk, without outputs, over the offsets and the values."""
    cdef Operand second = it.operands[it.count - 1]
    release(it)
    it.outputs, it.count, it.serial = 0, 1 if values is None else 2, True
    it.operands[0].array = it.operands[1].array = NULL
    hold(it, &it.operands[0], offsets)
    it.operands[0].nominal = it.operands[0].compute = it.operands[0].stored
    if values is not None:
        hold(it, &it.operands[1], values)
        it.operands[1].nominal, it.operands[1].compute = second.nominal, second.compute
    return 0
