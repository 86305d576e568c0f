"""The scalar kernels of multinomial. Arrays have two axes, and all but the weights are dense."""

from libc.stdint cimport int64_t
from libcpp.algorithm cimport make_heap, pop_heap, push_heap, sort_heap
from libcpp.utility cimport pair

from engine._kernels.abi cimport FLOAT64
from engine._kernels.task cimport Task, View, load_run

ctypedef pair[double, int64_t] Arrival


cdef int accumulate(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* _scratch) noexcept nogil:
    """Arrays: running totals that end at 1, and the weights. They are scaled first, so that no sum overflows."""
    cdef const View* weights = &task.arrays[1]
    cdef Py_ssize_t row, k, n = weights.shape[1]
    cdef double* totals
    cdef double largest, total
    for row in range(begin, end):
        totals = <double*>task.arrays[0].data + row * n
        load_run(task, weights, weights.data + row * weights.strides[0], weights.strides[1], <char*>totals, FLOAT64, n)
        largest = total = 0
        for k in range(n):
            largest = max(largest, totals[k])
        for k in range(n):
            total += totals[k] / largest
            totals[k] = total
        for k in range(n):
            totals[k] /= total
    return 0


cdef int search(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* _scratch) noexcept nogil:
    """Arrays: out, draws from [0, 1), the totals. The first total above a draw is never that of a zero weight."""
    cdef Py_ssize_t item, first, left, half, n = task.arrays[2].shape[1]
    cdef const double* totals
    cdef double draw
    for item in range(begin, end):
        totals = <const double*>task.arrays[2].data + item // task.arrays[0].shape[1] * n
        draw, first, left = (<const double*>task.arrays[1].data)[item], 0, n
        while left > 1:
            half = left // 2
            first += half * (totals[first + half - 1] <= draw)
            left -= half
        (<int64_t*>task.arrays[0].data)[item] = first
    return 0


cdef int earliest(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Arrays: out, the times. A heap holds the earliest so far, with the latest of them on top."""
    cdef Py_ssize_t row, k, count = task.arrays[0].shape[1], n = task.arrays[1].shape[1]
    cdef Arrival* heap = <Arrival*>scratch
    cdef const double* times
    for row in range(begin, end):
        times = <const double*>task.arrays[1].data + row * n
        for k in range(count):
            heap[k].first, heap[k].second = times[k], k
        make_heap(heap, heap + count)
        for k in range(count, n):
            if times[k] < heap[0].first:
                pop_heap(heap, heap + count)
                heap[count - 1].first, heap[count - 1].second = times[k], k
                push_heap(heap, heap + count)
        sort_heap(heap, heap + count)
        for k in range(count):
            (<int64_t*>task.arrays[0].data)[row * count + k] = heap[k].second
    return 0


ACCUMULATE = <size_t>&accumulate
SEARCH = <size_t>&search
EARLIEST = <size_t>&earliest
