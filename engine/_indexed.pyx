"""The loop behind `op.at`: one element after another, so that an element named twice is updated twice."""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.string cimport memcpy

from engine._dispatch cimport LoopTable, Resolution
from engine._execution cimport check_guard, execute
from engine._geometry cimport lay_out
from engine._iterator cimport Options, build, hold, release
from engine._kernels.abi cimport COMPLEX32, COMPLEX128, Loop, Transfer
from engine._layout cimport Iter, Operand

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

ctypedef double[2] Item


cdef inline void cast(const Update* update, char* item, int source, int target) noexcept nogil:
    cdef Item converted
    if source != target:
        update.transfer.cast[source][target](<char*>converted, item, 1)
        memcpy(item, converted, sizeof(Item))


cdef inline void swap(const Update* update, char* item) noexcept nogil:
    cdef int parts = 2 if COMPLEX32 <= update.source.stored <= COMPLEX128 else 1
    if update.source.swapped:
        update.transfer.swap_bytes(item, parts, update.source.itemsize // parts)


cdef int update_each(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil:
    """Serves every op and dtype, by calling the vector loop on single elements."""
    cdef const Update* update = <const Update*>context
    cdef Item item, result
    cdef char* operands[3]
    cdef Py_ssize_t steps[3]
    cdef Py_ssize_t index
    cdef char* target
    cdef int status
    steps[:] = [sizeof(Item), 0, 0]
    operands[:] = [<char*>result, <char*>item, NULL]
    for index in range(n):
        target = update.base + (<const Py_ssize_t*>(data[0] + index * strides[0]))[0]
        if update.binary:
            operands[2] = data[1] + index * strides[1]
        memcpy(item, target, update.source.itemsize)
        swap(update, <char*>item)
        cast(update, <char*>item, update.source.stored, update.source.nominal)
        cast(update, <char*>item, update.source.nominal, update.source.compute)
        status = update.loop(operands, steps, 1, update.context)
        if status:
            return status
        cast(update, <char*>result, update.result.compute, update.result.nominal)
        cast(update, <char*>result, update.result.nominal, update.result.stored)
        swap(update, <char*>result)
        memcpy(target, result, update.source.itemsize)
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
        elif status := execute(&it, update_each, &update, resolution.grain, table.name):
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
