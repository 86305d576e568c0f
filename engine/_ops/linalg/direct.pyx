# cython: binding=False
"""Small calls on plain arrays, without Python between them and the kernels.

Each function has the signature of its op, and returns None for a call that it leaves to the op. It refuses nothing
itself, so every message has one home. The kernels that run here are short, and keep the GIL.
"""

cimport numpy as cnp
from libc.stdlib cimport free

from engine._core.allocator cimport allocate_scratch
from engine._core.cpu cimport find_loop, transfer
from engine._core.dtypes cimport dtype_code
from engine._core.fenv cimport take_flags
from engine._kernels.abi cimport COMPLEX64, COMPLEX128, FLOAT32, FLOAT64, INT32, INT64, ITEMSIZES, UINT32, UINT64
from engine._kernels.linalg._blocks cimport is_complex
from engine._kernels.linalg._plan cimport DOTS, ROWS, STRIPS, Plan, scratch_bytes
from engine._kernels.task cimport Task, TaskKernel, View
from engine._loops.execution cimport report_flags

import numpy as np
from numpy.linalg._linalg import SlogdetResult

from engine._core import allocator, registry
from engine._ops.linalg import _lapack, factoring, multiplying
from engine._core.arguments import NoKernel

cnp.import_array()

cdef enum:  # Product in asv_bench/benchmarks/linalg.py times these
    # Up to these multiply-adds and inner lengths NumPy has finished before the op would have begun, and its BLAS wakes
    # no thread. A multiply-add of integers or of complex numbers, or in a batch, counts as several.
    SMALL_WORK = 1 << 18
    SMALL_DEPTH = 10000
    INTEGER_COST = 8
    COMPLEX_COST = 65
    BATCH_COST = 16
    # Up to this side, and these multiply-adds times the item size, strips are over before a thread would have paid.
    SMALL_STRIPS_SIDE = 128
    SMALL_STRIPS_WORK = 1 << 23

cdef enum:
    MAX_ARRAYS = 5
    NO_FAILURE = 1 << 30

# The arrays of a call, each as a matrix. Those that are not set are absent.
cdef struct Operands:
    View views[MAX_ARRAYS]
    Py_ssize_t extents[MAX_ARRAYS][4]  # the shape and then the strides

cdef Py_ssize_t ROWS_SIDE = multiplying.ROWS_SIDE, STRIPS_COLUMNS = multiplying.STRIPS_COLUMNS
cdef Py_ssize_t LONE_SIDE = factoring.LONE_SIDE
cdef bint HAS_STRIPS = <size_t>find_loop("matrices", "last_method") == STRIPS
cdef object MATMUL = np.matmul, DOT = np.dot, INNER = np.inner, VDOT = np.vdot
cdef object VECTOR_NORM = registry.lookup("linalg.vector_norm"), MULTIPLY = registry.lookup("multiply")
cdef TaskKernel PRODUCT = <TaskKernel>find_loop("matrices", "multiply")
cdef TaskKernel SOLVE = <TaskKernel>find_loop("matrices", "solve")
cdef TaskKernel PIVOTS = <TaskKernel>find_loop("matrices", "pivots")
cdef TaskKernel CHOLESKY = <TaskKernel>find_loop("matrices", "cholesky")
cdef TaskKernel DETERMINANTS = <TaskKernel><size_t>_lapack.DETERMINANTS
cdef Py_ssize_t VECTOR_BYTES = <size_t>find_loop("matrices", "vector_bytes")


cdef int plain_dtype(value) except -2:
    """That of a native ndarray which is neither empty nor 0-d, or -1."""
    if not cnp.PyArray_CheckExact(value):
        return -1
    cdef cnp.ndarray array = <cnp.ndarray>value
    if array.ndim == 0 or cnp.PyArray_SIZE(array) == 0 or cnp.PyArray_ISBYTESWAPPED(array):
        return -1
    return dtype_code(array.descr)


cdef inline bint is_inexact(int dtype) noexcept:
    return dtype == FLOAT32 or dtype == FLOAT64 or is_complex(dtype)


cdef inline int rank(array) noexcept:
    return cnp.PyArray_NDIM(<cnp.ndarray>array) if cnp.PyArray_CheckExact(array) else -1


cdef cnp.ndarray new_array(int ndim, const Py_ssize_t* shape, int number):
    return cnp.PyArray_EMPTY(ndim, <cnp.npy_intp*>shape, number, False)


cdef inline object finished(cnp.ndarray made):
    return made if made.ndim else cnp.PyArray_ToScalar(cnp.PyArray_DATA(made), made)


cdef void set_dense(Operands* operands, int index, void* data, int dtype, Py_ssize_t rows, Py_ssize_t cols) noexcept:
    cdef Py_ssize_t* extents = operands.extents[index]
    extents[0], extents[1], extents[2], extents[3] = rows, cols, cols * ITEMSIZES[dtype], ITEMSIZES[dtype]
    operands.views[index] = View(<char*>data, 2, ITEMSIZES[dtype], dtype, False, extents, extents + 2)


cdef void set_array(Operands* operands, int index, cnp.ndarray array, int dtype, bint is_row=False) noexcept:
    """A vector is a column, or else a row."""
    cdef int dim
    set_dense(operands, index, cnp.PyArray_DATA(array), dtype, 1, 1)
    for dim in range(array.ndim):
        operands.extents[index][dim + is_row] = array.shape[dim]
        operands.extents[index][dim + is_row + 2] = array.strides[dim]


cdef inline void clear(Operands* operands) noexcept:
    cdef int index
    for index in range(MAX_ARRAYS):
        operands.views[index].data = NULL


cdef int run(TaskKernel kernel, const Operands* operands, const void* integers, size_t scratch) except -1:
    """One item. Afterwards the floating-point flags are the kernel's."""
    cdef Task task = Task(&operands.views[0], <const Py_ssize_t*>integers, NULL, transfer())
    cdef char* memory = allocate_scratch(scratch + 64)
    if memory == NULL:
        raise MemoryError
    take_flags()
    kernel(&task, 0, 1, memory + (-<size_t>memory & 63))
    free(memory)
    return 0


cdef int method_for(Py_ssize_t m, Py_ssize_t n, Py_ssize_t k, int dtype) noexcept:
    """The one that takes a product of real matrices as a single tile, or -1."""
    if max(m, n) <= ROWS_SIDE and k <= (SMALL_DEPTH if m * n == 1 else ROWS_SIDE):
        return DOTS if n == 1 else ROWS
    if HAS_STRIPS and is_inexact(dtype) and m > 1 and n >= STRIPS_COLUMNS and max(m, n, k) <= SMALL_STRIPS_SIDE:
        return STRIPS if m * n * k * ITEMSIZES[dtype] <= SMALL_STRIPS_WORK else -1
    return -1


cdef object multiplied(str op, cnp.ndarray a, cnp.ndarray b, int dtype):
    """Of real vectors and matrices, or None."""
    cdef Py_ssize_t m = a.shape[0] if a.ndim == 2 else 1, n = b.shape[1] if b.ndim == 2 else 1, k = b.shape[0]
    cdef int method = method_for(m, n, k, dtype)
    if a.shape[a.ndim - 1] != k or method < 0:
        return None
    cdef Py_ssize_t[2] shape = [m if a.ndim == 2 else n, n]
    cdef cnp.ndarray made = new_array(a.ndim + b.ndim - 2, shape, cnp.PyArray_TYPE(a))
    cdef Operands operands
    dtype = UINT32 if dtype == INT32 else UINT64 if dtype == INT64 else dtype
    cdef Plan plan = Plan(dtype, method, m, n, 1, 1, k, 1, False, False, 0, 0, 0)
    clear(&operands)
    set_dense(&operands, 0, cnp.PyArray_DATA(made), dtype, m, n)
    set_array(&operands, 1, a, dtype, a.ndim == 1)
    set_array(&operands, 2, b, dtype)
    set_dense(&operands, 4, NULL, dtype, 0, 1)  # one block without alpha and beta reads no scalar
    run(PRODUCT, &operands, &plan, scratch_bytes(&plan))
    if op != "vdot":  # NumPy's reports nothing
        report_flags(op)
    return finished(made)


cdef bint is_small(cnp.ndarray a, cnp.ndarray b, int dtype) noexcept:
    """Whether a product over the last axis of `a` is best left to NumPy."""
    cdef double k = a.shape[a.ndim - 1], work = <double>cnp.PyArray_SIZE(a) * cnp.PyArray_SIZE(b) / k
    work *= COMPLEX_COST if is_complex(dtype) else 1 if is_inexact(dtype) else INTEGER_COST
    if a.ndim > 2 or b.ndim > 2:  # NumPy's result is in C order if these are
        in_order = cnp.PyArray_IS_C_CONTIGUOUS(a) and cnp.PyArray_IS_C_CONTIGUOUS(b)
        return in_order and work * BATCH_COST <= k * SMALL_WORK
    return k <= SMALL_DEPTH and work * max(k, 8.) <= k * SMALL_WORK


cdef object by_the_impl(str op, a, b):
    """A product of two matrices of any size. Up to a side of some hundreds, the op's checks would still show."""
    made = allocator.empty((len(a), b.shape[1]), a.dtype)
    try:
        multiplying.multiply(op, made, a, b)
    except NoKernel:
        return None
    return made


cdef object product(str op, a, b, out, numpy_function, int most_axes):
    """The op is a matrix product for operands of up to `most_axes`. `numpy_function` takes other small ones."""
    cdef int dtype = plain_dtype(a)
    if not (is_inexact(dtype) or dtype == INT32 or dtype == INT64) or plain_dtype(b) != dtype:
        return None
    if out is not None and not (cnp.PyArray_CheckExact(out) and cnp.PyArray_ISWRITEABLE(<cnp.ndarray>out)):
        return None
    result = None
    if max(rank(a), rank(b)) <= most_axes and not is_complex(dtype):
        result = multiplied(op, <cnp.ndarray>a, <cnp.ndarray>b, dtype)
    if result is None and is_small(<cnp.ndarray>a, <cnp.ndarray>b, dtype):
        try:
            result = numpy_function(a, b)
        except ValueError:
            return None
    if result is None and out is None and rank(a) == rank(b) == most_axes == 2 and a.shape[1] == len(b):
        return by_the_impl(op, a, b)
    if result is None or out is None:
        return result
    if out.shape == result.shape and np.can_cast(result.dtype, out.dtype, "same_kind"):
        out[...] = result
        return out


def matmul(x1, x2, /, out=None, **keywords):
    return None if keywords else product("matmul", x1, x2, out, MATMUL, 2)


def linalg_matmul(x1, x2, /, *, out=None):
    return product("matmul", x1, x2, out, MATMUL, 2)


def mm(input, mat2, *, out=None):
    return product("mm", input, mat2, out, MATMUL, 2) if rank(input) == rank(mat2) == 2 else None


def mv(input, vec, *, out=None):
    return product("mv", input, vec, out, MATMUL, 2) if rank(input) == 2 and rank(vec) == 1 else None


def dot(a, b, out=None):
    return product("dot", a, b, out, DOT, 2)


def inner(a, b, /, *, out=None):
    return product("inner", a, b, out, INNER, 1)


def vdot(a, b, /, *, out=None):
    return product("vdot", a, b, out, VDOT, 1)


def outer(a, b, out=None):
    if out is None and rank(a) == rank(b) == 1 and is_inexact(plain_dtype(a)) and is_inexact(plain_dtype(b)):
        return MULTIPLY(a[:, None], b)


def norm(x, ord=None, axis=None, keepdims=False, *, out=None):
    cdef int dtype = plain_dtype(x)
    if ord is not None or keepdims is not False or out is not None or not is_inexact(dtype):
        return None
    if not is_complex(dtype):
        if axis is None:
            return VECTOR_NORM(x)
        return VECTOR_NORM(x, axis=axis) if type(axis) is int and -rank(x) <= axis < rank(x) else None
    if axis is None and cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>x):
        return VECTOR_NORM(x.view(x.real.dtype))


cdef int lone_dtype(a, out) except -2:
    """That of one square matrix which factoring.py would give to the lanes of a vector, or -1."""
    cdef int dtype = plain_dtype(a)
    if out is not None or rank(a) != 2 or not is_inexact(dtype):
        return -1
    return dtype if (<cnp.ndarray>a).shape[0] == (<cnp.ndarray>a).shape[1] <= LONE_SIDE else -1


cdef inline int in_double(int dtype) noexcept:
    return COMPLEX128 if is_complex(dtype) else FLOAT64


cdef bint factor(TaskKernel kernel, Operands* operands, int arrays) except -1:
    """Runs a kernel of _kernels/linalg/_lanes.pxd, where the failure follows the arrays. False if there is one."""
    cdef int index, dtype = in_double(operands.views[1].dtype)
    cdef Py_ssize_t failure = NO_FAILURE, entries = 0
    cdef Py_ssize_t[2] integers = [dtype, 1]
    for index in range(arrays):
        if operands.views[index].data:
            entries += operands.extents[index][0] * operands.extents[index][1]
    set_dense(operands, arrays, &failure, INT64, 1, 1)
    run(kernel, operands, integers, entries * (1 + is_complex(dtype)) * (2 * VECTOR_BYTES + 8) + 1024)
    return failure == NO_FAILURE


cdef cnp.ndarray begin(Operands* operands, cnp.ndarray like, cnp.ndarray a, int dtype):
    """Sets a new result, and the matrix."""
    cdef cnp.ndarray made = new_array(like.ndim, <Py_ssize_t*>like.shape, cnp.PyArray_TYPE(like))
    clear(operands)
    set_array(operands, 0, made, dtype)
    set_array(operands, 1, a, dtype)
    return made


def solve(a, b, *, out=None):
    cdef int dtype = lone_dtype(a, out)
    cdef Operands operands
    if dtype < 0 or plain_dtype(b) != dtype or rank(b) > 2 or len(b) != len(a):
        return None
    if cnp.PyArray_SIZE(<cnp.ndarray>b) <= len(a) * LONE_SIDE:
        made = begin(&operands, <cnp.ndarray>b, <cnp.ndarray>a, dtype)
        set_array(&operands, 2, <cnp.ndarray>b, dtype)
        return made if factor(SOLVE, &operands, 3) else None


def inv(a, *, out=None):
    cdef int dtype = lone_dtype(a, out)
    cdef Operands operands
    if dtype >= 0:
        made = begin(&operands, <cnp.ndarray>a, <cnp.ndarray>a, dtype)
        return made if factor(SOLVE, &operands, 3) else None


def cholesky(a, /, *, upper=False, out=None):
    cdef int dtype = lone_dtype(a, out)
    cdef Operands operands
    if dtype >= 0 and upper is False:
        made = begin(&operands, <cnp.ndarray>a, <cnp.ndarray>a, dtype)
        return made if factor(CHOLESKY, &operands, 2) else None


cdef object determinant(cnp.ndarray a, int dtype, cnp.ndarray logarithm):
    """With a 0-d array for the logarithm, it returns the sign."""
    cdef cnp.ndarray made = new_array(0, NULL, cnp.PyArray_TYPE(a))
    cdef cnp.ndarray pivots = new_array(1, <Py_ssize_t*>a.shape, cnp.NPY_CDOUBLE)
    cdef Operands operands
    clear(&operands)
    set_dense(&operands, 0, cnp.PyArray_DATA(pivots), in_double(dtype), 1, a.shape[0])
    set_array(&operands, 1, a, dtype)
    factor(PIVOTS, &operands, 2)
    clear(&operands)
    set_array(&operands, 0, made, dtype)
    if logarithm is not None:
        set_array(&operands, 1, logarithm, dtype_code(logarithm.descr))
    set_dense(&operands, 2, cnp.PyArray_DATA(pivots), in_double(dtype), 1, a.shape[0])
    run(DETERMINANTS, &operands, NULL, 0)
    if logarithm is None:
        report_flags("det")
    return finished(made)


def det(a, *, out=None):
    cdef int dtype = lone_dtype(a, out)
    return determinant(<cnp.ndarray>a, dtype, None) if dtype >= 0 else None


def slogdet(a, *, out=None):
    cdef int dtype = lone_dtype(a, out)
    if dtype >= 0:
        logarithm = new_array(0, NULL, cnp.NPY_FLOAT if dtype == FLOAT32 or dtype == COMPLEX64 else cnp.NPY_DOUBLE)
        sign = determinant(<cnp.ndarray>a, dtype, logarithm)
        return SlogdetResult(sign, finished(logarithm))
