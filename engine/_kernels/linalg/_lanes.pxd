"""Run on batches of tiny matrices, vectorised across the batch. The parameters are a Batch, and an item is a group."""

from engine._kernels.abi cimport COMPLEX64, FLOAT32, FLOAT64, UINT32, UINT64
from engine._kernels.linalg._blocks cimport failure
from engine._kernels.linalg._entries cimport *
from engine._kernels.linalg._factors cimport eliminate, factor_cholesky, substitute_back
from engine._kernels.linalg._groups cimport *
from engine._kernels.linalg._jacobi cimport diagonalise
from engine._kernels.linalg.parameters cimport REFUSED, Batch
from engine._kernels.task cimport Task, View
from engine._kernels.vec cimport *


cdef inline void multiply_group(factor* c, const Port* ports, const View* scalars) noexcept nogil:
    cdef factor* a = <factor*>ports[1].vectors
    cdef factor* b = <factor*>ports[2].vectors
    cdef factor* addend = <factor*>ports[3].vectors
    cdef Py_ssize_t m = ports[0].rows, n = ports[0].cols, depth = ports[1].cols, i, j, k
    cdef factor total, scalar
    for i in range(m):
        for j in range(n):
            total = constant(c, 0.)
            for k in range(depth):
                total = plus_product(total, a[i * depth + k], b[k * n + j])
            c[i * n + j] = total
    if scalars.shape[0] > 2:
        scalar = spread_scalar(c, scalars.data + 2 * scalars.itemsize)
        for k in range(m * n):
            c[k] = times(c[k], scalar)
    if addend:
        scalar = spread_scalar(c, scalars.data + 3 * scalars.itemsize)
        for i in range(m):
            for j in range(n):
                k = (i if ports[3].rows > 1 else 0) * ports[3].cols + (j if ports[3].cols > 1 else 0)
                c[i * n + j] = plus_product(c[i * n + j], addend[k], scalar)


cdef inline void cross_group(factor* c, const Port* ports) noexcept nogil:
    """Compute cross products without FMA, so that parallel vectors give exactly 0."""
    cdef factor* a = <factor*>ports[1].vectors
    cdef factor* b = <factor*>ports[2].vectors
    cdef int i
    for i in range(3):
        c[i] = minus(times(a[(i + 1) % 3], b[(i + 2) % 3]), times(a[(i + 2) % 3], b[(i + 1) % 3]))


cdef inline void combine_group(factor* c, const Task* task, const Port* ports) noexcept nogil:
    if task.arrays[4].data:
        multiply_group(c, ports, &task.arrays[4])
    else:
        cross_group(c, ports)


cdef inline int combine(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Multiply matrices, given the arrays of `multiply` in _tiles.pxd. Without scalars, cross rows of three entries."""
    cdef int dtype = (<const Batch*>task.parameters).dtype, index, count = 4 if task.arrays[3].data else 3
    cdef Port ports[4]
    cdef Group group
    cdef Py_ssize_t item
    ports[3].vectors = NULL
    for index in range(count):
        ports[index] = open_port(&task.arrays[index], dtype, &scratch, False)
    cdef char* c = ports[0].vectors
    for item in range(begin, end):
        group = group_at(task, item)
        for index in range(1, count):
            if item == begin or task.arrays[index].ndim > 2:  # else it is still there
                load_group(&ports[index], &group)
        if dtype == FLOAT64:
            combine_group(<f64*>c, task, ports)
        elif dtype == FLOAT32:
            combine_group(<f32*>c, task, ports)
        elif dtype == UINT32:
            combine_group(<u32*>c, task, ports)
        elif dtype == UINT64:
            combine_group(<u64*>c, task, ports)
        elif dtype == COMPLEX64:
            combine_group(<c64*>c, task, ports)
        else:
            combine_group(<c128*>c, task, ports)
        store_group(&ports[0], &group)
    return 0


cdef inline int first_failure(const Group* group, Mask failed) noexcept nogil:
    cdef f64 flags
    cdef int index = 0
    flags = keep(failed, full_like(flags, 1.))
    while not lane(flags, index):
        index += 1
    return failure(group.first + index, REFUSED)


cdef inline Mask solve_group(entry* a, entry* x, Py_ssize_t n, Py_ssize_t width, bint inverting) noexcept nogil:
    cdef Py_ssize_t k
    cdef Mask singular
    cdef Mask[1] odd
    if inverting:
        for k in range(n * n):
            x[k] = constant(a, 0.)
        for k in range(n):
            x[k * n + k] = constant(a, 1.)
    singular = eliminate(a, x, n, width, odd)
    substitute_back(a, x, n, width)
    return singular


cdef inline int solve(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Solve a x = b. The arrays are x, a, and b or none for the identity."""
    cdef int dtype = (<const Batch*>task.parameters).dtype
    cdef bint inverting = not task.arrays[2].data
    cdef Port x = open_port(&task.arrays[0], dtype, &scratch, False), b
    cdef Port a = open_port(&task.arrays[1], dtype, &scratch, False)
    cdef Group group
    cdef Mask singular
    cdef Py_ssize_t item
    if not inverting:
        b = open_port(&task.arrays[2], dtype, &scratch, False)
        b.vectors = x.vectors
    for item in range(begin, end):
        group = group_at(task, item)
        load_group(&a, &group)
        if not inverting:
            load_group(&b, &group)
        if dtype == FLOAT64:
            singular = solve_group(<f64*>a.vectors, <f64*>x.vectors, x.rows, x.cols, inverting)
        else:
            singular = solve_group(<c128*>a.vectors, <c128*>x.vectors, x.rows, x.cols, inverting)
        if any_lane(singular) and (<const Batch*>task.parameters).stops:
            return first_failure(&group, singular)
        store_group(&x, &group)
    return 0


cdef inline void pivots_group(entry* a, entry* pivots, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t k
    cdef Mask[1] odd
    eliminate(a, pivots, n, 0, odd)
    for k in range(n):
        pivots[k] = a[k * n + k]
    pivots[0] = chosen(odd[0], negated(pivots[0]), pivots[0])


cdef inline int pivots(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Fill the rows of the first array with numbers whose products are the determinants of the second."""
    cdef int dtype = (<const Batch*>task.parameters).dtype
    cdef Port out = open_port(&task.arrays[0], dtype, &scratch, False)
    cdef Port a = open_port(&task.arrays[1], dtype, &scratch, False)
    cdef Group group
    cdef Py_ssize_t item
    for item in range(begin, end):
        group = group_at(task, item)
        load_group(&a, &group)
        if dtype == FLOAT64:
            pivots_group(<f64*>a.vectors, <f64*>out.vectors, a.rows)
        else:
            pivots_group(<c128*>a.vectors, <c128*>out.vectors, a.rows)
        store_group(&out, &group)
    return 0


cdef inline int cholesky(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Fill the first array with the lower Cholesky factors of the second."""
    cdef int dtype = (<const Batch*>task.parameters).dtype
    cdef Port out = open_port(&task.arrays[0], dtype, &scratch, False)
    cdef Port a = open_port(&task.arrays[1], dtype, &scratch, True)
    cdef Group group
    cdef Mask indefinite
    cdef Py_ssize_t item
    for item in range(out.words):
        (<f64*>out.vectors)[item] = constant(<f64*>NULL, 0.)
    for item in range(begin, end):
        group = group_at(task, item)
        load_group(&a, &group)
        if dtype == FLOAT64:
            indefinite = factor_cholesky(<f64*>a.vectors, <f64*>out.vectors, a.rows)
        else:
            indefinite = factor_cholesky(<c128*>a.vectors, <c128*>out.vectors, a.rows)
        if any_lane(indefinite):
            return first_failure(&group, indefinite)
        store_group(&out, &group)
    return 0


cdef inline int eigh(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Diagonalise real symmetric matrices. The arrays are rows of eigenvalues, the eigenvectors or none, and a."""
    cdef Port values = open_port(&task.arrays[0], FLOAT64, &scratch, False), vectors
    cdef Port a = open_port(&task.arrays[2], FLOAT64, &scratch, True)
    cdef Group group
    cdef Py_ssize_t item
    vectors.vectors = NULL
    if task.arrays[1].data:
        vectors = open_port(&task.arrays[1], FLOAT64, &scratch, False)
    for item in range(begin, end):
        group = group_at(task, item)
        load_group(&a, &group)
        diagonalise(<f64*>a.vectors, <f64*>values.vectors, <f64*>vectors.vectors, a.rows)
        store_group(&values, &group)
        if vectors.vectors:
            store_group(&vectors, &group)
    return 0
