"""Run a program of LAPACK calls on each matrix of a batch, and multiply pivots to determinants.

programs.py writes the programs. The work is all LAPACK's or scalar, so one build serves every instruction set.
"""

from libc.math cimport INFINITY, M_LN2, fabs, frexp, hypot, isfinite, isnan, ldexp, log
from libc.string cimport memcpy, memset

from engine._kernels.abi cimport COMPLEX128, FLOAT64, ITEMSIZES
from engine._kernels.linalg._blocks cimport *
from engine._kernels.linalg._fortran cimport AnyRoutine
from engine._kernels.linalg.parameters cimport *
from engine._kernels.task cimport Task, View, item_at, store_run

cdef enum:
    SAFE_EXPONENT = 64  # of the largest entry that geev is given, up and down
    UNSCALED_EXPONENT = 456  # up to which geev leaves a matrix as it is


cdef int call(const Instruction* instruction, char* scratch) noexcept nogil:
    """Call a routine, and return why the matrix has failed, or 0."""
    cdef char* p[<int>MAX_ARGUMENTS]
    cdef int* info = <int*>(scratch + <int>INFO_OFFSET)
    cdef int* cause = <int*>(scratch + <int>CAUSE_OFFSET)
    cdef int index
    for index in range(MAX_ARGUMENTS):
        p[index] = scratch + instruction.offsets[index]
    info[0] = cause[0] = 0
    (<AnyRoutine>instruction.routine)(
        p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8], p[9], p[10], p[11], p[12], p[13], p[14], p[15]
    )
    return REFUSED if info[0] else cause[0]


cdef int run_program(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Run the instructions on each matrix. Once it has failed, its calls are skipped and NaN is stored.

    The arrays are the constants, the instructions, and those that they name, of which the first has the whole batch.
    """
    cdef const Instruction* instruction
    cdef const View* view
    cdef Py_ssize_t item, number, size
    cdef Block block
    cdef char* copy
    cdef int cause
    memcpy(scratch, task.arrays[0].data, task.arrays[0].shape[0])
    for item in range(begin, end):
        cause = 0
        for number in range(task.arrays[1].shape[0] // sizeof(Instruction)):
            instruction = <const Instruction*>task.arrays[1].data + number
            if instruction.kind == CALL:
                cause = cause or call(instruction, scratch)
                continue
            view, size = &task.arrays[2 + instruction.array], ITEMSIZES[instruction.dtype]
            block, copy = transposed(matrix_at(view, &task.arrays[2], item)), scratch + instruction.offsets[0]
            if block.rows and block.cols:
                if cause and instruction.kind == STORE:
                    memset(copy, 0xff, ((block.rows - 1) * instruction.leading + block.cols) * size)
                move_block(
                    task, view, block, copy, instruction.leading * size, instruction.dtype, instruction.kind == LOAD
                )
        if cause and cause != GIVES_NAN and (<const Batch*>task.parameters).stops:
            return failure(item, cause)
    return 0


# Programs call the next four routines as they call LAPACK's.
cdef void check_finite(const int* count, const double* values, const int* failing, int* cause) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(count[0]):
        if not isfinite(values[k]):
            if failing[0] == ANY_FAILS or (failing[0] == NAN_FAILS and isnan(values[k])):
                cause[0] = NOT_FINITE
                return
            cause[0] = GIVES_NAN


cdef void unpack_pairs(
    const int* side, const double* parts, const double* packed, double* values, double* vectors, const int* columns
) noexcept nogil:
    """Turn dgeev's results into complex numbers.

    `parts` has the real and then the imaginary parts. A conjugate pair of vectors is a real and an imaginary column.
    """
    cdef Py_ssize_t n = side[0], i, j, first
    cdef double sign
    for j in range(n):
        values[2 * j], values[2 * j + 1] = parts[j], parts[n + j]
    for j in range(columns[0]):
        sign = (parts[n + j] > 0) - (parts[n + j] < 0)
        first = j - (sign < 0)
        for i in range(n):
            vectors[2 * (j * n + i)] = packed[first * n + i]
            vectors[2 * (j * n + i) + 1] = sign * packed[(first + 1) * n + i] if sign else 0


cdef void scale_back(const int* count, double* values, const int* shift) noexcept nogil:
    """Multiply the values by 2 to the power of `shift`."""
    cdef Py_ssize_t k
    for k in range(count[0] if shift[0] else 0):
        values[k] = ldexp(values[k], shift[0])


cdef void scale_into_range(const int* count, double* values, int* shift) noexcept nogil:
    """Divide the values by the least power of two that brings the largest value to a safe size.

    Where small values would come near underflow by that, it goes only as far as geev would go itself.
    """
    cdef double largest = 0, smallest = 1e300
    cdef Py_ssize_t k
    cdef int exponent, lowest
    for k in range(count[0]):
        largest = max(largest, fabs(values[k]))
        smallest = min(smallest, fabs(values[k])) if values[k] else smallest
    frexp(largest, &exponent)
    frexp(smallest, &lowest)
    shift[0] = exponent - max(-<int>SAFE_EXPONENT, min(exponent, <int>SAFE_EXPONENT))
    if shift[0] > 0:
        shift[0] = max(min(shift[0], lowest + UNSCALED_EXPONENT), exponent - UNSCALED_EXPONENT, 0)
    exponent = -shift[0]
    scale_back(count, values, &exponent)


cdef extern from "<math.h>" nogil:
    bint is_less "__builtin_isless"(double, double)  # raises no flag for NaN


cdef inline void moderate(double* z, Py_ssize_t* exponent) noexcept nogil:
    """Move the exponent of z[0] + i z[1] aside if a product of two such numbers could leave the range."""
    cdef double size = fabs(z[1]) if is_less(fabs(z[0]), fabs(z[1])) else fabs(z[0])
    cdef int shift
    if (is_less(size, 1e-140) or is_less(1e140, size)) and isfinite(size):
        frexp(size, &shift)
        z[0], z[1] = ldexp(z[0], -shift), ldexp(z[1], -shift)
        exponent[0] += shift


cdef inline Py_ssize_t multiply_pivots(const Task* task, Py_ssize_t item, double* product) noexcept nogil:
    """Return the power of two by which product[0] + i product[1] must be multiplied to give the determinant."""
    cdef const View* pivots = &task.arrays[2]
    cdef Py_ssize_t k, n = pivots.shape[1], parts = pivots.itemsize // 8, exponent = 0
    cdef const double* row = <const double*>(pivots.data + item * pivots.strides[0])
    cdef const int* exchanges = <const int*>task.arrays[3].data
    cdef double z[2]
    cdef bint odd = False
    product[0], product[1] = 1, 0
    for k in range(n):
        z[0], z[1] = row[parts * k], row[2 * k + 1] if parts == 2 else 0.
        moderate(z, &exponent)
        if parts == 2:
            product[0], product[1] = product[0] * z[0] - product[1] * z[1], product[0] * z[1] + product[1] * z[0]
        else:
            product[0] *= z[0]
        moderate(product, &exponent)
        odd ^= exchanges != NULL and exchanges[item * n + k] != k + 1
    for k in range(2):
        product[k] = 0. + (-product[k] if odd else product[k])  # which turns -0 into 0
    return exponent


cdef inline void put(const Task* task, const View* view, Py_ssize_t item, const double* value) noexcept nogil:
    cdef char* target = item_at(view, item, view.ndim)
    if view.dtype == FLOAT64:
        memcpy(target, value, 8)
    else:
        store_run(task, view, target, view.itemsize, <char*>value, COMPLEX128 if is_complex(view.dtype) else FLOAT64, 1)


cdef int determinants(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* _scratch) noexcept nogil:
    """Fill the determinants, or their signs and logarithms, from contiguous rows of pivots and their exchanges or none.

    The fifth array has the powers of two by which the matrices were divided. Without it, return 1 for a pivot that is
    not finite, since the elimination may have overflowed.
    """
    cdef const Py_ssize_t* shifts = <const Py_ssize_t*>task.arrays[4].data
    cdef Py_ssize_t item, exponent
    cdef double z[2]
    cdef double size, logarithm
    for item in range(begin, end):
        exponent = multiply_pivots(task, item, z) + (shifts[item] if shifts else 0)
        if not (shifts or (isfinite(z[0]) and isfinite(z[1]))):
            return 1
        if task.arrays[1].data:
            size = hypot(z[0], z[1]) if z[1] != 0 else fabs(z[0])
            logarithm = log(size) + exponent * M_LN2 if size != 0 else -INFINITY
            if size == INFINITY and z[1] == 0:
                z[0] = -1 if z[0] < 0 else 1
            elif size != 0:
                z[0], z[1] = z[0] / size, z[1] / size
            put(task, &task.arrays[1], item, &logarithm)
        elif exponent:
            exponent = max(-5000, min(exponent, 5000))
            z[0], z[1] = ldexp(z[0], exponent), ldexp(z[1], exponent)
        put(task, &task.arrays[0], item, z)
    return 0


RUN_PROGRAM = <size_t>&run_program
CHECK_FINITE = <size_t>&check_finite
UNPACK_PAIRS = <size_t>&unpack_pairs
SCALE_INTO_RANGE = <size_t>&scale_into_range
SCALE_BACK = <size_t>&scale_back
DETERMINANTS = <size_t>&determinants
