"""Evaluate a polynomial by Horner's rule. Each product is rounded before its sum, so the bits are NumPy's."""
from engine._kernels.statistics.parameters cimport BLOCK_VECTORS
from engine._kernels.task cimport Task
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport *


cdef inline void evaluate_block(real* _kind, const Task* task, Py_ssize_t first, Py_ssize_t n) noexcept nogil:
    """Fill n results. Lanes past the end repeat the first one, and so raise no floating-point flag of their own."""
    cdef real x[BLOCK_VECTORS]
    cdef real y[BLOCK_VECTORS]
    cdef real coefficient
    cdef Py_ssize_t lanes = lane_count(coefficient), size = sizeof(real) // lanes, term
    cdef const char* source = task.arrays[1].data + first * size
    cdef char* target = task.arrays[0].data + first * size
    cdef int index
    for index in range(BLOCK_VECTORS):
        x[index] = load_first(spread_like(x[0], source), source + index * sizeof(real), max(n - index * lanes, 0))
        y[index] = full_like(x[0], 0.)
    for term in range(task.arrays[2].shape[0]):
        coefficient = spread_like(x[0], task.arrays[2].data + term * task.arrays[2].strides[0])
        for index in range(BLOCK_VECTORS):
            y[index] = y[index] * x[index] + coefficient
    for index in range(BLOCK_VECTORS):
        store_first(y[index], target + index * sizeof(real), max(n - index * lanes, 0))


cdef inline int horner(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* _scratch) noexcept nogil:
    """Fill blocks of results. The arrays are those and x, contiguous or the same, and the coefficients."""
    cdef Py_ssize_t block, width = BLOCK_VECTORS * sizeof(f64) // task.arrays[0].itemsize
    for block in range(begin, end):
        if task.arrays[0].itemsize == 4:
            evaluate_block(<f32*>NULL, task, block * width, task.arrays[0].shape[0] - block * width)
        else:
            evaluate_block(<f64*>NULL, task, block * width, task.arrays[0].shape[0] - block * width)
    return 0
