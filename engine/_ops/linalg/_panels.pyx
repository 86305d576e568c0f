"""Factor or solve with one large matrix, in panels of columns that the engine's threads give to a one-thread BLAS.

Matrices are contiguous, in Fortran order, and of float64 or complex128.

A factorisation applies each factored panel to every later one, and factors a panel as soon as it has had all earlier
ones, while the other threads are still updating. Threads take these jobs in order, by ticket. A job waits only for
those with earlier tickets, which running threads hold, so any number of threads gets through, with the same bits.
"""

from libc.string cimport memcmp, memset

from engine._kernels.linalg._fortran cimport *
from engine._kernels.linalg.parameters cimport FAILED, NEXT_TICKET, PROGRESS, Panels
from engine._kernels.task cimport Task, View


cdef extern from "<sched.h>" nogil:
    enum:
        ACQUIRE "__ATOMIC_ACQUIRE"
        RELEASE "__ATOMIC_RELEASE"
    Py_ssize_t atomic_add "__atomic_fetch_add"(Py_ssize_t*, Py_ssize_t, int)
    Py_ssize_t atomic_load "__atomic_load_n"(Py_ssize_t*, int)
    void atomic_store "__atomic_store_n"(Py_ssize_t*, Py_ssize_t, int)
    int sched_yield()

cdef extern from * nogil:
    """
    enum { BLOCK_ROWS = 8 };
    static void eliminate_block(int cols, const double* __restrict a, double* __restrict b, Py_ssize_t leading) {
        for (; cols; --cols, b += leading)
    #pragma GCC unroll 8
            for (int row = 1; row < BLOCK_ROWS; ++row)
    #pragma GCC unroll 8
                for (int k = 0; k < row; ++k) b[row] -= a[k * leading + row] * b[k];
    }
    """
    enum:
        BLOCK_ROWS  # of the triangles that halving ends with
    # Solves with one such block of LU's real lower factor. For so few rows, trsm spends most of its time on packing.
    void eliminate_block(int cols, const double* a, double* b, Py_ssize_t leading)

cdef enum:
    SUMMED_TERMS = 128  # by one gemm in a triangular solve; longer sums would lose more to rounding

cdef double[2] ONE = [1, 0]
cdef double[2] MINUS_ONE = [-1, 0]
cdef int FORWARDS = 1
cdef const char* N = b"N"
cdef const char* L = b"L"
cdef const char* R = b"R"
cdef const char* C = b"C"


cdef inline char* at(const View* a, Py_ssize_t row, Py_ssize_t col) noexcept nogil:
    return a.data + (col * a.shape[0] + row) * a.itemsize


cdef void solve_triangle(
    const Panels* setup, const char* letters, int n, int cols, const char* a, char* b, int leading, Py_ssize_t itemsize
) noexcept nogil:
    """Overwrite `b` with the solution of a triangular system. `letters` holds trsm's uplo, trans and diag.

    Halving the triangle leaves most of the work to gemm, which is faster than trsm.
    """
    if n == BLOCK_ROWS and itemsize == sizeof(double) and not memcmp(letters, b"LNU", 3):
        eliminate_block(cols, <const double*>a, <double*>b, leading)
        return
    if n <= BLOCK_ROWS:
        (<Routine11>setup.trsm)(L, letters, letters + 1, letters + 2, &n, &cols, ONE, a, &leading, b, &leading)
        return
    cdef int top = (n + BLOCK_ROWS) // (2 * BLOCK_ROWS) * BLOCK_ROWS
    cdef Py_ssize_t down = top * itemsize, across = down * leading
    cdef bint is_lower = letters[0] == L[0], is_plain = letters[1] == N[0]
    cdef int first = is_lower != is_plain, second = not first  # of the halves, in the order of solving
    cdef const char* corner = a + (down if is_lower else across)
    cdef Py_ssize_t step = itemsize * (leading if is_plain else 1), start = 0
    cdef int terms
    cdef int[2] rows = [top, n - top]
    solve_triangle(setup, letters, rows[first], cols, a + first * (down + across), b + first * down, leading, itemsize)
    while start < rows[first]:
        terms = min(rows[first] - start, <int>SUMMED_TERMS)
        (<Routine13>setup.gemm)(
            letters + 1, N, &rows[second], &cols, &terms, MINUS_ONE, corner + start * step, &leading,
            b + first * down + start * itemsize, &leading, ONE, b + second * down, &leading,
        )
        start += terms
    solve_triangle(
        setup, letters, rows[second], cols, a + second * (down + across), b + second * down, leading, itemsize
    )


# A job applies the panel that starts at column `source`, unless that is negative, to the one at `col`.
cdef int lu_job(const Task* task, int source, int col) noexcept nogil:
    """Do one job of LU. A zero pivot stays on the diagonal for the caller to find."""
    cdef const Panels* setup = <const Panels*>task.parameters
    cdef const View* a = &task.arrays[0]
    cdef int* exchanges = <int*>task.arrays[2].data
    cdef int n = a.shape[0], width = setup.width, done = source + width, below = n - done
    cdef int first_row = source + 1, cols = min(width, n - col), info, k
    if source >= 0:
        (<Routine7>setup.laswp)(&cols, at(a, 0, col), &n, &first_row, &done, exchanges, &FORWARDS)
        solve_triangle(setup, b"LNU", width, cols, at(a, source, source), at(a, source, col), n, a.itemsize)
        (<Routine13>setup.gemm)(
            N, N, &below, &cols, &width, MINUS_ONE, at(a, done, source), &n, at(a, source, col), &n, ONE,
            at(a, done, col), &n,
        )
    if col == done:
        (<Routine6>setup.factor)(&below, &cols, at(a, col, col), &n, exchanges + col, &info)
        for k in range(col, col + cols):
            exchanges[k] += col
    return 0


cdef int cholesky_job(const Task* task, int source, int col) noexcept nogil:
    """Do one job of Cholesky's method on the lower triangle, and zero the rest of a finished panel."""
    cdef const Panels* setup = <const Panels*>task.parameters
    cdef const View* a = &task.arrays[0]
    cdef int n = a.shape[0], width = setup.width, cols = min(width, n - col), below = n - col - cols, info = 0
    cdef Py_ssize_t k
    if source >= 0:
        (<Routine10>setup.herk)(L, N, &cols, &width, MINUS_ONE, at(a, col, source), &n, ONE, at(a, col, col), &n)
        (<Routine13>setup.gemm)(
            N, C, &below, &cols, &width, MINUS_ONE, at(a, col + cols, source), &n, at(a, col, source), &n, ONE,
            at(a, col + cols, col), &n,
        )
    if col == source + width:
        (<Routine5>setup.factor)(L, &cols, at(a, col, col), &n, &info)
        (<Routine11>setup.trsm)(R, L, C, N, &below, &cols, ONE, at(a, col, col), &n, at(a, col + cols, col), &n)
        for k in range(col, col + cols):
            memset(at(a, 0, k), 0, k * a.itemsize)
    return info


cdef bint wait_for(Py_ssize_t* shared, Py_ssize_t panel, Py_ssize_t jobs) noexcept nogil:
    """Wait until `jobs` jobs are done on a panel. Return False if a job has failed meanwhile."""
    while atomic_load(shared + PROGRESS + panel, ACQUIRE) < jobs:
        if atomic_load(shared + FAILED, ACQUIRE):
            return False
        sched_yield()
    return True


cdef int factor(const Task* task, Py_ssize_t _begin, Py_ssize_t _end, char* _scratch) noexcept nogil:
    """Factor a matrix in place. The arrays are that, what the threads share, which starts as zeros, and the exchanges.

    Without exchanges it takes Cholesky's method, and returns 1 if the matrix is not positive definite.
    """
    job = lu_job if task.arrays[2].data else cholesky_job
    cdef Py_ssize_t* shared = <Py_ssize_t*>task.arrays[1].data
    cdef Py_ssize_t width = (<const Panels*>task.parameters).width, panels = task.arrays[1].shape[0] - PROGRESS
    cdef Py_ssize_t ticket, source, panel
    while True:
        ticket, source, panel = atomic_add(shared + NEXT_TICKET, 1, ACQUIRE), -1, 0
        if ticket:  # ticket 0 only factors the first panel
            source, panel = 0, ticket
            while panel >= panels and source < panels:
                source += 1
                panel -= panels - 1 - source
            if panel >= panels or not (wait_for(shared, source, max(source, 1)) and wait_for(shared, panel, source)):
                return 0
        if job(task, source * width, panel * width):
            atomic_store(shared + FAILED, 1, RELEASE)
            return 1
        atomic_add(shared + PROGRESS + panel, 1, RELEASE)


cdef int lu_finish(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* _scratch) noexcept nogil:
    """Give each panel but the last the row exchanges of the later ones. The arrays are the factors and those."""
    cdef const Panels* setup = <const Panels*>task.parameters
    cdef const View* a = &task.arrays[0]
    cdef int n = a.shape[0], width = setup.width, first_row
    cdef Py_ssize_t item
    for item in range(begin, end):
        first_row = (item + 1) * width + 1
        (<Routine7>setup.laswp)(&width, at(a, 0, item * width), &n, &first_row, &n, task.arrays[1].data, &FORWARDS)
    return 0


cdef int substitute(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* _scratch) noexcept nogil:
    """Solve in place. The arrays are x, the factors, the exchanges or none, and trsm's three letters for each sweep."""
    cdef const Panels* setup = <const Panels*>task.parameters
    cdef const View* x = &task.arrays[0]
    cdef const char* factors = task.arrays[1].data
    cdef const char* letters
    cdef int n = x.shape[0], cols
    cdef Py_ssize_t item, sweep
    cdef char* panel
    for item in range(begin, end):
        panel, cols = at(x, 0, item * setup.width), min(setup.width, x.shape[1] - item * setup.width)
        if task.arrays[2].data:
            (<Routine7>setup.laswp)(&cols, panel, &n, &FORWARDS, &n, task.arrays[2].data, &FORWARDS)
        for sweep in range(task.arrays[3].shape[0]):
            letters = task.arrays[3].data + 3 * sweep
            if cols == 1:  # trsm would pack the whole triangle
                (<Routine8>setup.trsv)(letters, letters + 1, letters + 2, &n, factors, &n, panel, &FORWARDS)
            else:
                solve_triangle(setup, letters, n, cols, factors, panel, n, x.itemsize)
    return 0


FACTOR = <size_t>&factor
LU_FINISH = <size_t>&lu_finish
SUBSTITUTE = <size_t>&substitute
