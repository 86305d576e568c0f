"""Run a function that turns each row of an array into a row of results. `_ops/sorting/rows.py` is the other half.

The arrays are the output and the input, with the same leading axes, of which there is one at least. Rows that are not
contiguous are moved in tiles of neighbours, so that a column costs each cache line once.
"""
from libc.stdint cimport int64_t

from engine._kernels.abi cimport ITEMSIZES
from engine._kernels.sorting.parameters cimport SLACK, Options
from engine._kernels.task cimport Task, View, item_at, store_run, swap_items


cdef struct Row:
    const Task* task
    const Options* options
    Py_ssize_t index, n, results
    const char* data  # n contiguous elements of `dtype` in native byte order, perhaps unaligned
    int dtype
    char* made  # for the results, contiguous and aligned, of `made_dtype`
    int64_t* work

ctypedef int (*RowFunction)(const Row* row) noexcept nogil


cdef inline int64_t* work_array(const Row* row, int number) noexcept nogil:
    return row.work + number * (row.n + SLACK)


cdef inline int for_rows(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    cdef const View* out = &task.arrays[0]
    cdef const View* source = &task.arrays[1]
    cdef const Options* options = <const Options*>task.parameters
    cdef int outer = source.ndim - 1, made_dtype = options.made_dtype, size = source.itemsize, status
    cdef int made_size = ITEMSIZES[made_dtype]
    cdef Py_ssize_t n = source.shape[outer], results = out.shape[outer], run = source.shape[outer - 1]
    cdef Py_ssize_t count, i, pitch, made_pitch, out_pitch = out.strides[outer - 1], out_step = out.strides[outer]
    cdef char* data
    cdef char* target
    cdef char* made
    cdef Row row = Row(task, options, 0, n, results, NULL, source.dtype, NULL, <int64_t*>&scratch[options.work_offset])
    while begin < end:
        count = min(end - begin, run - begin % run, options.tile)
        data, pitch = item_at(source, begin, outer), source.strides[outer - 1]
        if source.swapped or source.strides[outer] != size:
            task.transfer.copy_2d(scratch, size, n * size, data, source.strides[outer], pitch, n, count, size)
            swap_items(task, source, scratch, n * count)
            data, pitch = scratch, n * size
        target = item_at(out, begin, outer)
        made, made_pitch = target, out_pitch
        if made_dtype != out.dtype or out_step != made_size or (<size_t>target | <size_t>out_pitch) & (made_size - 1):
            made, made_pitch = scratch + options.made_offset, results * made_size
        for i in range(count):
            row.index, row.data, row.made = begin + i, data + i * pitch, made + i * made_pitch
            status = (<RowFunction>options.function)(&row)
            if status:
                return status
        if made_dtype != out.dtype and results == 1:
            store_run(task, out, target, out_pitch, made, made_dtype, count)
        elif made_dtype != out.dtype:
            for i in range(count):
                store_run(task, out, target + i * out_pitch, out_step, made + i * made_pitch, made_dtype, results)
        elif made != target:
            task.transfer.copy_2d(target, out_step, out_pitch, made, made_size, made_pitch, results, count, made_size)
        begin += count
    return 0
