"""Move elements and blocks between an array of any layout and dtype and the dtype that a kernel computes in."""
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from engine._kernels.abi cimport FLOAT32, FLOAT64, ITEMSIZES
from engine._kernels.task cimport Task, View, load_run, store_run
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_like, store_to


cdef extern from "engine/_kernels/vec/transpose.h" namespace "vec" nogil:
    void transpose_block(
        char* target, Py_ssize_t target_row, const char* source, Py_ssize_t source_row, Py_ssize_t height,
        Py_ssize_t width, int size,
    )

cdef extern from "engine/_kernels/vec/pixels.h" namespace "vec" nogil:
    Vec[T] load_alternate[T](Vec[T], const char* source)  # elements 0, 2, 4 and so on; nothing past the last is read
    # The second half of the vector starts `gap` bytes after the first. Loads step by a `stride` of 1 or 2 elements, and
    # scale the gap by it.
    Vec[T] load_halves[T](Vec[T], const char* source, Py_ssize_t gap, Py_ssize_t stride)
    void store_halves[T](Vec[T], char* target, Py_ssize_t gap)
    Vec[T] load_bytes[T](Vec[T], const char* source)  # a uint8 per lane

cdef extern from * nogil:
    """
    // Without the asm, GCC finds that a function which only prefetches has no effect, and drops its calls.
    #define ENGINE_PREFETCH(address) do { __builtin_prefetch(address, 0, 2); asm volatile(""); } while (0)
    #define ENGINE_READ_ONCE(address) __atomic_load_n(address, __ATOMIC_RELAXED)
    #if __has_attribute(noipa)
    #define ENGINE_ONE_COPY __attribute__((noipa))
    #else
    #define ENGINE_ONE_COPY __attribute__((noinline))
    #endif
    """
    # The return type of a large function that is neither inlined nor cloned, which keeps the build short.
    ctypedef void one_copy "ENGINE_ONE_COPY void"
    void prefetch "ENGINE_PREFETCH"(const void*)  # into the second-level cache
    int64_t read_once "ENGINE_READ_ONCE"(const int64_t*)

# One axis of a block that lies both in an array and in a buffer. Steps are in bytes.
cdef struct Extent:
    Py_ssize_t count, in_array, in_buffer


cdef inline int dtype_of(real like) noexcept nogil:
    return FLOAT32 if bit_width(like) == 32 else FLOAT64


cdef inline Py_ssize_t ceiling(Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    """Return a / b rounded up, for b > 0 and an a of either sign."""
    return a if b == 1 else (a + b - 1) // b if a > 0 else a // b


cdef inline Py_ssize_t index_below(const int64_t* at, Py_ssize_t stop) noexcept nogil:
    """Return a caller's index if it lies in [0, stop), or else -1.

    The op has checked it, but another thread may have changed it since. So the value tested is the very one used.
    """
    cdef Py_ssize_t index = read_once(at)
    return index if <size_t>index < <size_t>stop else -1


cdef inline double read_element(const Task* task, const View* view, const char* at) noexcept nogil:
    cdef float single
    cdef double value
    if view.dtype == FLOAT32 and not view.swapped:
        memcpy(&single, at, 4)
        return single
    if view.dtype == FLOAT64 and not view.swapped:
        memcpy(&value, at, 8)
    else:
        load_run(task, view, at, view.itemsize, <char*>&value, FLOAT64, 1)
    return value


cdef inline void write_element(const Task* task, const View* view, char* at, double value) noexcept nogil:
    cdef float single = <float>value
    if view.dtype == FLOAT32:
        memcpy(at, &single, 4)
    elif view.dtype == FLOAT64:
        memcpy(at, &value, 8)
    else:
        task.transfer.cast[<int>FLOAT64][view.dtype](at, <char*>&value, 1)


cdef inline void spread(char* target, const char* element, Py_ssize_t size, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t index
    cdef float single
    cdef double wide
    if size == 4:
        single = (<const float*>element)[0]
        for index in range(n):
            (<float*>target)[index] = single
    else:
        wide = (<const double*>element)[0]
        for index in range(n):
            (<double*>target)[index] = wide


cdef inline void copy_ends(char* target, const char* source, Py_ssize_t n, Py_ssize_t piece) noexcept nogil:
    memcpy(target, source, piece)
    memcpy(target + n - piece, source + n - piece, piece)


cdef inline void copy_vectors(char* target, const char* source, Py_ssize_t n) noexcept nogil:
    """Copy n bytes, which fill a vector at least."""
    cdef f32 like
    cdef Py_ssize_t at = 0, last = n - sizeof(f32)
    while at < last:
        store_to(load_like(like, source + at), target + at)
        at += sizeof(f32)
    store_to(load_like(like, source + last), target + last)


cdef inline void copy_bytes(char* target, const char* source, Py_ssize_t n) noexcept nogil:
    """Copy n bytes inline, since the rows of an image are so short that a call of memcpy would cost more."""
    if n >= <Py_ssize_t>sizeof(f32):
        copy_vectors(target, source, n)
    elif n >= 64:
        copy_ends(target, source, n, 64)
    elif n >= 32:
        copy_ends(target, source, n, 32)
    elif n >= 16:
        copy_ends(target, source, n, 16)
    elif n >= 8:
        copy_ends(target, source, n, 8)
    elif n >= 4:
        copy_ends(target, source, n, 4)
    elif n >= 2:
        copy_ends(target, source, n, 2)
    elif n:
        target[0] = source[0]


cdef inline void copy_alternate(char* target, const char* source, Py_ssize_t n) noexcept nogil:
    """Copy every second element of 4 bytes, until the target has n bytes, which fill a vector at least."""
    cdef f32 like
    cdef Py_ssize_t at = 0, last = n - sizeof(f32)
    while at < last:
        store_to(load_alternate(like, source + 2 * at), target + at)
        at += sizeof(f32)
    store_to(load_alternate(like, source + 2 * last), target + last)


cdef inline void move_block(
    const Task* task, const View* view, char* array, char* buffer, int dtype, Extent outer, Extent middle,
    Extent inner, bint store,
) noexcept nogil:
    """Copy a block from the array to the buffer, where `inner` is contiguous, or back if `store`."""
    cdef Py_ssize_t size = ITEMSIZES[dtype], i
    cdef char* here
    cdef char* there
    if middle.in_array == inner.count * inner.in_array and middle.in_buffer == inner.count * size:
        inner.count *= middle.count
        middle.count = 1
    if outer.in_array == size and inner.in_array != size:  # the copy is a transposition of these two
        outer, middle = middle, outer
    if middle.count == 1:
        middle = outer
        outer.count = 1
    for i in range(outer.count):
        here, there = array + i * outer.in_array, buffer + i * outer.in_buffer
        if view.dtype != dtype or view.swapped:
            for _ in range(middle.count):
                if store:
                    store_run(task, view, here, inner.in_array, there, dtype, inner.count)
                else:
                    load_run(task, view, here, inner.in_array, there, dtype, inner.count)
                here += middle.in_array
                there += middle.in_buffer
        elif inner.in_array == size:
            for _ in range(middle.count):
                if store:
                    copy_bytes(here, there, inner.count * size)
                else:
                    copy_bytes(there, here, inner.count * size)
                here += middle.in_array
                there += middle.in_buffer
        elif middle.in_array == size and (size == 4 or size == 8):
            if store:
                transpose_block(here, inner.in_array, there, middle.in_buffer, middle.count, inner.count, size)
            else:
                transpose_block(there, middle.in_buffer, here, inner.in_array, inner.count, middle.count, size)
        elif size == 4 and inner.in_array == 8 and inner.count * 4 >= <Py_ssize_t>sizeof(f32) and not store:
            for _ in range(middle.count):
                copy_alternate(there, here, inner.count * 4)
                here += middle.in_array
                there += middle.in_buffer
        elif store:
            task.transfer.copy_2d(
                here, inner.in_array, middle.in_array, there, size, middle.in_buffer, inner.count, middle.count, size
            )
        else:
            task.transfer.copy_2d(
                there, size, middle.in_buffer, here, inner.in_array, middle.in_array, inner.count, middle.count, size
            )
