"""LU, Cholesky and substitution for one large matrix, in panels of columns that threads give to a one-thread BLAS.

A factorisation is a series of steps. Each applies the panel that was factored last to all later ones, an item each,
and the first of those is factored at once, while the other threads are still updating. Matrices are dense, in Fortran
order, and of float64 or complex128. factoring.py drives the steps.
"""

from libc.string cimport memset

from engine._kernels.matrices._fortran cimport *
from engine._kernels.task cimport Task, View

cdef struct Step:
    Py_ssize_t width  # of a panel
    Py_ssize_t done  # columns that are factored
    Py_ssize_t factor, gemm, trsm, laswp, herk

cdef double[2] ONE = [1, 0]
cdef double[2] MINUS_ONE = [-1, 0]
cdef int FORWARDS = 1
cdef const char* N = b"N"
cdef const char* L = b"L"
cdef const char* U = b"U"
cdef const char* R = b"R"
cdef const char* C = b"C"


cdef inline char* at(const View* a, Py_ssize_t row, Py_ssize_t col) noexcept nogil:
    return a.data + (col * a.shape[0] + row) * a.itemsize


cdef int lu_step(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* _scratch) noexcept nogil:
    """Arrays: a, the exchanges. A zero pivot stays on the diagonal for the caller to find."""
    cdef const Step* step = <const Step*>task.integers
    cdef const View* a = &task.arrays[0]
    cdef int* exchanges = <int*>task.arrays[1].data
    cdef int n = a.shape[0], width = step.width, done = step.done, last = done - width, below = n - done
    cdef int first_row = last + 1, col, cols, info, k
    cdef Py_ssize_t item
    for item in range(begin, end):
        col = done + item * width
        cols = min(width, n - col)
        if done:
            (<Routine7>step.laswp)(&cols, at(a, 0, col), &n, &first_row, &done, exchanges, &FORWARDS)
            (<Routine11>step.trsm)(L, L, N, U, &width, &cols, ONE, at(a, last, last), &n, at(a, last, col), &n)
            (<Routine13>step.gemm)(
                N, N, &below, &cols, &width, MINUS_ONE, at(a, done, last), &n, at(a, last, col), &n, ONE,
                at(a, done, col), &n,
            )
        if item == 0:
            (<Routine6>step.factor)(&below, &cols, at(a, done, done), &n, exchanges + done, &info)
            for k in range(done, done + cols):
                exchanges[k] += done
    return 0


cdef int lu_finish(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* _scratch) noexcept nogil:
    """Gives each panel but the last the exchanges of the later ones."""
    cdef const Step* step = <const Step*>task.integers
    cdef const View* a = &task.arrays[0]
    cdef int n = a.shape[0], width = step.width, first_row
    cdef Py_ssize_t item
    for item in range(begin, end):
        first_row = (item + 1) * width + 1
        (<Routine7>step.laswp)(&width, at(a, 0, item * width), &n, &first_row, &n, task.arrays[1].data, &FORWARDS)
    return 0


cdef int cholesky_step(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* _scratch) noexcept nogil:
    """Works on the lower triangle of its one array, and zeroes the rest. Returns 1 if it is not positive definite."""
    cdef const Step* step = <const Step*>task.integers
    cdef const View* a = &task.arrays[0]
    cdef int n = a.shape[0], width = step.width, last = step.done - width, col, cols, below, info
    cdef Py_ssize_t item, k
    for item in range(begin, end):
        col = step.done + item * width
        cols = min(width, n - col)
        below = n - col - cols
        if step.done:
            (<Routine10>step.herk)(L, N, &cols, &width, MINUS_ONE, at(a, col, last), &n, ONE, at(a, col, col), &n)
            (<Routine13>step.gemm)(
                N, C, &below, &cols, &width, MINUS_ONE, at(a, col + cols, last), &n, at(a, col, last), &n, ONE,
                at(a, col + cols, col), &n,
            )
        if item == 0:
            (<Routine5>step.factor)(L, &cols, at(a, col, col), &n, &info)
            if info:
                return 1
            (<Routine11>step.trsm)(R, L, C, N, &below, &cols, ONE, at(a, col, col), &n, at(a, col + cols, col), &n)
            for k in range(col, col + cols):
                memset(at(a, 0, k), 0, k * a.itemsize)
    return 0


cdef int substitute(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* _scratch) noexcept nogil:
    """Arrays: x, the factors, the exchanges or none, and rows of trsm's three letters, one row for each sweep."""
    cdef const Step* step = <const Step*>task.integers
    cdef const View* x = &task.arrays[0]
    cdef const char* letters
    cdef int n = x.shape[0], cols
    cdef Py_ssize_t item, sweep
    cdef char* panel
    for item in range(begin, end):
        panel, cols = at(x, 0, item * step.width), min(step.width, x.shape[1] - item * step.width)
        if task.arrays[2].data:
            (<Routine7>step.laswp)(&cols, panel, &n, &FORWARDS, &n, task.arrays[2].data, &FORWARDS)
        for sweep in range(task.arrays[3].shape[0]):
            letters = task.arrays[3].data + 3 * sweep
            (<Routine11>step.trsm)(
                L, letters, letters + 1, letters + 2, &n, &cols, ONE, task.arrays[1].data, &n, panel, &n
            )
    return 0


LU_STEP = <size_t>&lu_step
LU_FINISH = <size_t>&lu_finish
CHOLESKY_STEP = <size_t>&cholesky_step
SUBSTITUTE = <size_t>&substitute
