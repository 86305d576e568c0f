# cython: cdivision=True, freethreading_compatible=True
"""The RBF kernel, row by row on the engine's threads and with its vector kernels."""

from engine.capi cimport (
    Kernel, Reduction, check, exp_f64, find_kernel, find_reduction, import_engine, parallel_for, run_kernel,
    run_reduction,
)

import numpy as np

import_engine()

cdef Kernel multiply = find_kernel("multiply", "float64")
cdef Reduction total = find_reduction("sum", "float64")
cdef Kernel divide = find_kernel("divide", "float64")

cdef struct Problem:
    const double* x
    const double* y_transposed
    double* out
    Py_ssize_t columns, features
    double factor
    bint normalise


cdef int by_scalar(Kernel kernel, double* row, double scalar, Py_ssize_t n) noexcept nogil:
    cdef char* data[3]
    cdef Py_ssize_t strides[3]
    data[:] = [<char*>row, <char*>row, <char*>&scalar]
    strides[:] = [sizeof(double), sizeof(double), 0]
    return run_kernel(kernel, data, strides, n)


cdef int fill_rows(void* context, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef const Problem* problem = <const Problem*>context
    cdef Py_ssize_t i, j, k, n = problem.columns
    cdef const double* feature
    cdef double* row
    cdef double own, row_sum
    cdef int status = 0
    for i in range(begin, end):
        row = problem.out + i * n
        for k in range(problem.features):
            own, feature = problem.x[i * problem.features + k], problem.y_transposed + k * n
            for j in range(n):
                row[j] += (own - feature[j]) * (own - feature[j])
        status = status or by_scalar(multiply, row, problem.factor, n) or exp_f64(row, row, n)
        if problem.normalise:
            status = status or run_reduction(total, row, sizeof(double), n, &row_sum)
            status = status or by_scalar(divide, row, row_sum, n)
    return status


def rbf_kernel(x, y, double gamma, bint normalise=False):
    """exp(-gamma |x[i] - y[j]|^2) for all pairs of rows. With `normalise`, each row of the result sums to 1."""
    cdef const double[:, ::1] left = np.ascontiguousarray(x, float)
    cdef const double[:, ::1] right = np.ascontiguousarray(np.transpose(y), float)
    cdef Problem problem
    cdef int status
    if left.shape[1] != right.shape[0] or left.shape[1] == 0:
        raise ValueError(f"rbf_kernel: x has {left.shape[1]} features and y has {right.shape[0]}")
    result = np.zeros((left.shape[0], right.shape[1]))
    if result.size == 0:
        return result
    cdef double[:, ::1] out = result
    problem = Problem(&left[0, 0], &right[0, 0], &out[0, 0], out.shape[1], left.shape[1], -gamma, normalise)
    with nogil:
        status = parallel_for(0, out.shape[0], 1 + 8192 // problem.columns, fill_rows, &problem)
    check(status)
    return result
