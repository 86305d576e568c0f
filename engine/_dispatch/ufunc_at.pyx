"""Run the loop behind `op.at`. An element that is named twice is updated twice, in the order of the indices."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from libc.string cimport memset

from engine._core.dtypes cimport dtype_code
from engine._core.fenv cimport take_flags
from engine._iterator cimport Options, build, release
from engine._kernels.abi cimport BOOL, COMPLEX32, COMPLEX64, COMPLEX128, ITEMSIZES, Loop, Transfer
from engine._loops.execution cimport report_flags
from engine._loops.operands cimport Iter, Operand
from engine._loops.resolution cimport LoopTable, Resolution

import numpy as np

from engine._core.arguments import NoKernel
from engine._core.promotion import dtype_named

cnp.import_array()


cdef extern from * nogil:
    """
    static inline Py_ssize_t engine_read_index(const char* from) {
        Py_ssize_t index;
        __builtin_memcpy(&index, from, sizeof index);
        return index;
    }
    static inline Py_ssize_t engine_scale_plain(
        Py_ssize_t* to, const char* from, Py_ssize_t step, Py_ssize_t n, size_t length, Py_ssize_t stride
    ) {
        _Pragma("GCC unroll 4") for (Py_ssize_t i = 0; i < n; ++i, from += step) {
            const size_t index = engine_read_index(from);
            if (__builtin_expect(index >= length, 0)) return i;
            to[i] = index * stride;
        }
        return n;
    }
    """
    Py_ssize_t read_index "engine_read_index"(const char* source)
    # Scales indices up to the first that is negative or too large, and counts them.
    Py_ssize_t scale_plain "engine_scale_plain"(
        Py_ssize_t* target, const char* source, Py_ssize_t step, Py_ssize_t n, size_t length, Py_ssize_t stride
    )

# The target array as the op's first input and as its output, each with its chain of casts.
cdef struct Target:
    char* base
    Loop loop
    void* context
    const Transfer* transfer
    Operand source, result
    bint binary

cdef enum:
    BATCH = 128  # asv_bench/benchmarks/layouts.py measures it
    HASH_BITS = 12

ctypedef double[2 * BATCH] Items


cdef inline char* cast(const Target* target, char* items, char* spare, int old, int new, int n) noexcept nogil:
    if old == new:
        return items
    target.transfer.cast[old][new](spare, items, n)
    return spare


cdef inline void swap(const Target* target, char* items, int n) noexcept nogil:
    cdef int parts = 2 if COMPLEX32 <= target.source.stored <= COMPLEX128 else 1
    if target.source.swapped:
        target.transfer.swap_bytes(items, n * parts, target.source.itemsize // parts)


cdef inline size_t hashed(Py_ssize_t offset) noexcept nogil:
    return <size_t>offset * 0x9e3779b97f4a7c15ULL >> (64 - HASH_BITS)


cdef inline int take_distinct(
    Py_ssize_t* offsets, const char* data, Py_ssize_t stride, Py_ssize_t most, char* seen
) noexcept nogil:
    """Copy offsets up to the first that may repeat one, and count them. `seen` is all zeros, before and after."""
    cdef int index, n = 0
    while n < most:
        offsets[n] = (<const Py_ssize_t*>(data + n * stride))[0]
        if seen[hashed(offsets[n])]:
            break
        seen[hashed(offsets[n])] = True
        n += 1
    for index in range(n):
        seen[hashed(offsets[index])] = False
    return n


cdef int update_batches(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil:
    """Serve any op and dtype, by calling the vector loop on runs of elements of which none is named twice."""
    cdef const Target* target = <const Target*>context
    cdef const Operand* source = &target.source
    cdef const Operand* result = &target.result
    cdef Items buffers[4]
    cdef Py_ssize_t offsets[BATCH]
    cdef int picks[BATCH]
    cdef char seen[1 << HASH_BITS]
    cdef char* operands[3]
    cdef char* items
    cdef Py_ssize_t steps[3]
    cdef Py_ssize_t start = 0
    cdef int count, status
    memset(seen, 0, sizeof(seen))
    for count in range(BATCH):
        picks[count] = count
    steps[:] = [ITEMSIZES[result.compute], ITEMSIZES[source.compute], strides[1] if target.binary else 0]
    while start < n:
        count = take_distinct(offsets, data[0] + start * strides[0], strides[0], min(n - start, <int>BATCH), seen)
        items = <char*>buffers[0]
        target.transfer.gather(items, target.base, offsets, picks, count, source.itemsize)
        swap(target, items, count)
        items = cast(target, items, <char*>buffers[1], source.stored, source.nominal, count)
        operands[0] = <char*>buffers[3]
        operands[1] = cast(target, items, <char*>buffers[2], source.nominal, source.compute, count)
        if target.binary:
            operands[2] = data[1] + start * strides[1]
        status = target.loop(operands, steps, count, target.context)
        if status:
            return status
        items = cast(target, operands[0], <char*>buffers[0], result.compute, result.nominal, count)
        items = cast(target, items, <char*>buffers[1], result.nominal, result.stored, count)
        swap(target, items, count)
        target.transfer.scatter(target.base, items, offsets, picks, count, source.itemsize)
        start += count
    return 0


cdef int update_bools(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil:
    """Serve a built-in op of two bools from its truth table, so that repeated indices cost nothing."""
    cdef const Target* target = <const Target*>context
    cdef char table[4]
    cdef char* operands[3]
    cdef Py_ssize_t steps[3]
    cdef char* base = target.base
    cdef const char* offsets = data[0]
    cdef const char* values = data[1]
    cdef Py_ssize_t index, offset, offset_step = strides[0], value_step = strides[1]
    operands[:], steps[:] = [<char*>table, b"\0\0\1\1", b"\0\1\0\1"], [1, 1, 1]
    target.loop(operands, steps, 4, target.context)
    for index in range(n):
        offset = read_index(offsets + index * offset_step)
        base[offset] = table[2 * (base[offset] != 0) + (values[index * value_step] != 0)]
    return 0


cdef int run_parts(
    Loop loop, char** data, const Py_ssize_t* strides, Py_ssize_t n, void* context, int part
) noexcept nogil:
    """Run the loop. Unless `part` is 0, run it on the imaginary parts too, which lie so many bytes on."""
    cdef char* piece[2]
    cdef Py_ssize_t start = 0
    if not part:
        return loop(data, strides, n, context)
    while start < n:  # in pieces whose elements stay in the cache
        piece[0], piece[1] = data[0] + start * strides[0], data[1] + start * strides[1]
        loop(piece, strides, min(n - start, <Py_ssize_t>BATCH), context)
        piece[1] += part
        loop(piece, strides, min(n - start, <Py_ssize_t>BATCH), <char*>context + part)
        start += BATCH
    return 0


def scale_indices(str name, cnp.ndarray offsets, cnp.ndarray indices, int axis, Py_ssize_t length, Py_ssize_t stride):
    """Check a row of intp indices along an axis, and fill the contiguous `offsets` with their distances in bytes."""
    cdef Py_ssize_t index, position = 0, count = cnp.PyArray_SIZE(offsets)
    if indices.ndim != 1 or indices.shape[0] != count or cnp.PyArray_ITEMSIZE(indices) != sizeof(index):
        raise RuntimeError(f"{name}: the indices were changed during the call")
    cdef Py_ssize_t step = indices.strides[0]
    cdef const char* source = indices.data
    cdef Py_ssize_t* target = <Py_ssize_t*>offsets.data
    while position < count:
        position += scale_plain(target + position, source + position * step, step, count - position, length, stride)
        if position == count:
            break
        index = read_index(source + position * step)
        if not -length <= index < length:
            raise IndexError(f"{name}: index {index} is out of bounds for axis {axis} with size {length}")
        target[position] = (index + length if index < 0 else index) * stride
        position += 1


@cython.final
cdef class Update:
    """Resolve an op's loop for updating an array of `dtype` in place, with or without values of a second operand."""

    cdef Target target
    cdef Resolution resolution
    cdef str name
    cdef bint has_truth_table
    cdef readonly tuple value_dtypes  # that the values are cast to in turn: the promoted one, and the loop's
    cdef readonly bint is_guarded
    cdef readonly bint takes_strides  # the op has a loop of its own for `at`

    def __cinit__(self, LoopTable table, cnp.dtype dtype, values=None):
        cdef Iter it
        nothing, unsafe = np.empty(0, dtype), "unsafe"
        cdef Options options = Options(NULL, NULL, NULL, <PyObject*>unsafe, NULL)
        cdef PyObject* operands[3]
        operands[:] = [<PyObject*>nothing, <PyObject*>nothing, <PyObject*>values]
        try:
            self.resolution = build(&it, table, &operands[1], operands, &options)
            if self.resolution is None:
                raise NoKernel(f"{table.name}.at: no kernel takes {dtype}")
            self.target = Target(
                NULL, self.resolution.loop, self.resolution.context, it.transfer, it.operands[1], it.operands[0],
                table.nin == 2,
            )
        finally:
            release(&it)
        self.name, self.is_guarded = table.name, self.resolution.guard != NULL
        self.takes_strides = (
            self.resolution.loop_at != NULL and self.target.source.stored == self.target.source.compute
            and not self.target.source.swapped
        )
        spec = self.resolution.spec
        self.has_truth_table = self.target.source.stored == BOOL and spec.dtypes == ("bool",) * 3 and spec.owner is None
        self.value_dtypes = tuple([dtype_named(names[table.nin - 1]) for names in (spec.dtypes, spec.computes)])

    def apply(self, cnp.ndarray array, cnp.ndarray offsets, cnp.ndarray values=None, bint by_parts=False):
        """Update `array` at contiguous, checked byte offsets. `values` is contiguous, or has one element.

        With `by_parts`, the arrays are complex and the loop is real. Where `takes_strides`, 1-D values have any stride.
        """
        cdef Target target = self.target
        cdef Loop loop = update_batches
        cdef void* context = &target
        cdef Py_ssize_t count = cnp.PyArray_SIZE(offsets)
        cdef char* data[2]
        cdef Py_ssize_t strides[2]
        cdef int status, part = target.source.itemsize if by_parts else 0
        target.base, data[0], strides[0] = array.data, offsets.data, sizeof(Py_ssize_t)
        if values is not None:
            if dtype_code(values.descr) != (COMPLEX64 + (part == 8) if part else self.resolution.compute[2]):
                raise RuntimeError(f"{self.name}.at: the values were changed during the call")
            data[1], strides[1] = values.data, cnp.PyArray_ITEMSIZE(values) * (cnp.PyArray_SIZE(values) > 1)
            if self.takes_strides and values.ndim == 1 and strides[1]:
                strides[1] = values.strides[0]
            elif not cnp.PyArray_IS_C_CONTIGUOUS(values):
                raise RuntimeError(f"{self.name}.at: the values were changed during the call")
        if self.takes_strides:
            loop, context = self.resolution.loop_at, target.base
        elif self.has_truth_table:
            loop = update_bools
        take_flags()
        if count <= self.resolution.small_size:
            status = run_parts(loop, data, strides, count, context, part)
        else:
            with nogil:
                status = run_parts(loop, data, strides, count, context, part)
        if status < 0:
            raise MemoryError(f"{self.name}.at: no memory is left for the loop's buffers")
        if status:
            raise self.resolution.error(self.name, status)
        report_flags(self.name)
