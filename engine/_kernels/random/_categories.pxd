"""The scalar kernels of multinomial. Arrays have two axes, and all but the weights are contiguous."""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libcpp.algorithm cimport make_heap, pop_heap, push_heap, sort_heap
from libcpp.utility cimport pair

from engine._kernels.abi cimport FLOAT64
from engine._kernels.random.parameters cimport WeightCheck
from engine._kernels.task cimport Task, View, load_run

ctypedef pair[double, int64_t] Arrival


cdef inline int check_weights(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* _scratch) noexcept nogil:
    """Copy rows of weights to float64, and return 1 if one cannot be drawn from. Arrays: the copy, the weights."""
    cdef const View* weights = &task.arrays[1]
    cdef Py_ssize_t row, k, positive, n = weights.shape[1]
    cdef double* copy
    for row in range(begin, end):
        copy, positive = <double*>task.arrays[0].data + row * n, 0
        load_run(task, weights, weights.data + row * weights.strides[0], weights.strides[1], <char*>copy, FLOAT64, n)
        for k in range(n):
            if not 0 <= copy[k] < INFINITY:
                return 1
            positive += copy[k] > 0
        if positive < (<const WeightCheck*>task.parameters).min_positive:
            return 1
    return 0


cdef inline int accumulate(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* _scratch) noexcept nogil:
    """Replace rows of weights by running totals that end at 1. They are scaled first, so that no sum overflows."""
    cdef Py_ssize_t row, k, n = task.arrays[0].shape[1]
    cdef double* totals
    cdef double largest, total
    for row in range(begin, end):
        totals = <double*>task.arrays[0].data + row * n
        largest = total = 0
        for k in range(n):
            largest = max(largest, totals[k])
        for k in range(n):
            total += totals[k] / largest
            totals[k] = total
        for k in range(n):
            totals[k] /= total
    return 0


cdef inline int search(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* _scratch) noexcept nogil:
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


cdef inline int earliest(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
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
