"""Allocate arrays. Fresh pages cost more than arithmetic, so large arrays reuse the blocks of dead ones.

The cache is a NumPy memory handler. It is in force while the engine makes an output, and for NumPy's own arrays within
`accelerate`. The arrays are ordinary ones that own their data, and give it back here when they die. Small blocks, and
zeros, which the system makes lazily, come from NumPy's own handler.

A mutex of the system guards the cache, so that a worker can empty it without the GIL. To take the GIL, a worker needs
memory for a thread state, and Python ends the process if there is none.
"""

cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from cpython.ref cimport Py_INCREF
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memmove, strcpy
from posix.stdlib cimport posix_memalign

import math
import os
import sys

from engine._core import system

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    """
    #include <sys/mman.h>
    #ifdef MADV_HUGEPAGE
    #define engine_advise_huge_pages(start, size) madvise(start, size, MADV_HUGEPAGE)
    #else
    #define engine_advise_huge_pages(start, size)
    #endif
    """
    ctypedef struct PyDataMemAllocator:
        void* ctx
        void* (*malloc)(void*, size_t) noexcept nogil
        void* (*calloc)(void*, size_t, size_t) noexcept nogil
        void* (*realloc)(void*, void*, size_t) noexcept nogil
        void (*free)(void*, void*, size_t) noexcept nogil
    ctypedef struct PyDataMem_Handler:
        char name[127]
        unsigned char version
        PyDataMemAllocator allocator
    object PyDataMem_SetHandler(object handler)
    object PyDataMem_GetHandler()
    void* PyDataMem_DefaultHandler
    object PyArray_NewLikeArray(cnp.ndarray, cnp.NPY_ORDER, cnp.dtype, int subok)
    object PyArray_NewFromDescr(void* kind, cnp.dtype, int, const Py_ssize_t*, const Py_ssize_t*, void*, int, void*)
    int PyArray_Type
    void engine_advise_huge_pages(void*, size_t) nogil

cdef extern from "<pthread.h>" nogil:
    """
    static pthread_mutex_t engine_cache_mutex = PTHREAD_MUTEX_INITIALIZER;
    static void engine_lock_cache() { pthread_mutex_lock(&engine_cache_mutex); }
    static void engine_unlock_cache() { pthread_mutex_unlock(&engine_cache_mutex); }
    """
    ctypedef void (*ForkHandler)() noexcept
    void lock "engine_lock_cache"()
    void unlock "engine_unlock_cache"()
    int pthread_atfork(ForkHandler prepare, ForkHandler parent, ForkHandler child)

cdef enum:
    SMALLEST_CACHED = 1 << 17  # from here on, glibc's malloc may map and unmap pages on every call
    PAGE = 1 << 12
    HUGE_PAGE = 1 << 21
    MAX_BLOCKS = 64
    SPARE_BYTES = 1 << 25  # that the cache may hold beyond the most that has been in use at once

# Stands just before a block's data. That starts a page unless NumPy's handler made it: ahead of the inputs' loads
# modulo 4 KiB, a store would make them wait for an address that only looks the same.
cdef struct Header:
    size_t capacity, is_numpy_s

cdef char* blocks[MAX_BLOCKS]  # the longest unused first
cdef int block_count = 0
cdef size_t cached_bytes = 0, used_bytes = 0, peak_used_bytes = 0
cdef size_t limit
cdef bint advises_huge_pages = os.environ.get("NUMPY_MADVISE_HUGEPAGE", "").strip() != "0"
cdef PyDataMem_Handler handler_struct
cdef const PyDataMemAllocator* numpy_s = &(
    <PyDataMem_Handler*>PyCapsule_GetPointer(<object>PyDataMem_DefaultHandler, "mem_handler")
).allocator


cdef inline Header* header(void* data) noexcept nogil:
    return <Header*>data - 1


cdef size_t size_class(size_t size) noexcept nogil:
    """Round `size` up to a block size. There are eight to each doubling, so that nearly equal sizes share blocks."""
    cdef size_t step = PAGE
    while step * 16 <= size:
        step *= 2
    return (size + step - 1) // step * step


cdef char* remove_block(int index) noexcept nogil:
    global block_count, cached_bytes
    cdef char* data = blocks[index]
    block_count -= 1
    cached_bytes -= header(data).capacity
    memmove(&blocks[index], &blocks[index + 1], (block_count - index) * sizeof(char*))
    return data


cpdef Py_ssize_t empty_cache() noexcept nogil:
    """Give the cached output blocks back to the system, and return how many bytes that was."""
    global peak_used_bytes
    lock()
    cdef size_t released = cached_bytes
    peak_used_bytes = used_bytes
    while block_count:
        free(remove_block(0) - PAGE)
    unlock()
    return released


cdef char* reuse_block(size_t capacity) noexcept nogil:
    """Return a cached block of this size, or make room for a new one and return null. The caller holds the lock."""
    global used_bytes
    cdef int index
    for index in reversed(range(block_count)):
        if header(blocks[index]).capacity == capacity:
            used_bytes += capacity
            return remove_block(index)
    # Where sizes keep changing, as when an array grows, the old blocks would never be used again.
    while block_count and cached_bytes > max(peak_used_bytes, used_bytes + capacity) + SPARE_BYTES:
        free(remove_block(0) - PAGE)
    return NULL


cdef void* allocate_block(size_t size) noexcept nogil:
    global used_bytes, peak_used_bytes
    cdef size_t capacity = size_class(size) if size <= limit else size  # a larger one will never be cached
    cdef size_t alignment = HUGE_PAGE if capacity >= 2 * HUGE_PAGE else PAGE
    cdef void* start
    lock()
    cdef char* cached = reuse_block(capacity)
    unlock()
    if cached:
        return cached
    while posix_memalign(&start, alignment, PAGE + capacity):
        if not empty_cache():
            return NULL
    if alignment == HUGE_PAGE and advises_huge_pages:
        engine_advise_huge_pages(start, PAGE + capacity)
    lock()
    used_bytes += capacity
    peak_used_bytes = max(peak_used_bytes, used_bytes)
    unlock()
    header(<char*>start + PAGE)[0] = Header(capacity, False)
    return <char*>start + PAGE


cdef void release_block(void* data) noexcept nogil:
    global block_count, cached_bytes, used_bytes
    cdef size_t capacity = header(data).capacity
    cdef bint is_kept = capacity <= limit and capacity == size_class(capacity)
    lock()
    used_bytes -= capacity
    if is_kept:
        while block_count == MAX_BLOCKS or cached_bytes + capacity > limit:
            free(remove_block(0) - PAGE)
        blocks[block_count] = <char*>data
        block_count += 1
        cached_bytes += capacity
    unlock()
    if not is_kept:
        free(<char*>data - PAGE)


cdef inline void* with_header(void* start, size_t size) noexcept nogil:
    """Return the data of a block from NumPy's handler, or null if that has failed."""
    if start == NULL:
        return NULL
    (<Header*>start)[0] = Header(size, True)
    return <Header*>start + 1


cdef void* allocate(void* unused, size_t size) noexcept nogil:
    if size >= SMALLEST_CACHED:
        return allocate_block(size)
    return with_header(numpy_s.malloc(numpy_s.ctx, sizeof(Header) + size), size)


cdef void release(void* unused, void* data, size_t size) noexcept nogil:
    if data and header(data).is_numpy_s:
        numpy_s.free(numpy_s.ctx, header(data), sizeof(Header) + header(data).capacity)
    elif data:
        release_block(data)


cdef void* allocate_zeros(void* unused, size_t count, size_t size) noexcept nogil:
    size *= count  # NumPy has checked the product
    cdef void* start = numpy_s.calloc(numpy_s.ctx, sizeof(Header) + size, 1)
    if start == NULL and empty_cache():
        start = numpy_s.calloc(numpy_s.ctx, sizeof(Header) + size, 1)
    return with_header(start, size)


cdef void* reallocate(void* unused, void* data, size_t size) noexcept nogil:
    """Move the data to NumPy's handler, which can grow a block without copying it."""
    cdef bint is_numpy_s = data != NULL and header(data).is_numpy_s
    cdef void* start = numpy_s.realloc(numpy_s.ctx, header(data) if is_numpy_s else NULL, sizeof(Header) + size)
    if start and data and not is_numpy_s:
        memcpy(<Header*>start + 1, data, min(size, header(data).capacity))
        release_block(data)
    return with_header(start, size)


cdef char* allocate_scratch(size_t size) noexcept nogil:
    """Allocate as `malloc` does, but empty the cache before giving up. A worker thread may call this."""
    cdef void* data = malloc(size)
    if data == NULL:
        empty_cache()
        data = malloc(size)
    return <char*>data


cdef inline object construct(cnp.dtype descr, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides):
    Py_INCREF(descr)
    return PyArray_NewFromDescr(&PyArray_Type, descr, ndim, shape, strides, NULL, 0, NULL)


cdef object new_array(cnp.dtype descr, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides, Py_ssize_t size):
    """Return an uninitialised array of `size` bytes. `strides` is contiguous in some order, or null for C order."""
    if size < SMALLEST_CACHED or limit == 0:
        try:
            return construct(descr, ndim, shape, strides)
        except MemoryError:
            empty_cache()
            return construct(descr, ndim, shape, strides)
    cdef bint is_switched = serve_numpy()
    try:
        return construct(descr, ndim, shape, strides)
    finally:
        if is_switched:
            stop_serving_numpy()


cdef object new_like(cnp.ndarray model, int order, cnp.dtype descr):
    """Return an uninitialised array with the layout that NumPy gives a copy of `model` in that NPY_ORDER."""
    cdef bint is_switched = serve_numpy()
    try:
        Py_INCREF(descr)
        return PyArray_NewLikeArray(model, <cnp.NPY_ORDER>order, descr, False)
    finally:
        if is_switched:
            stop_serving_numpy()


cpdef bint serve_numpy() except -1:
    """Make the cache the handler of this thread or task, unless it has another than NumPy's. Return whether it did."""
    current = PyDataMem_GetHandler()
    if limit == 0 or <void*>current != PyDataMem_DefaultHandler:
        return False
    PyDataMem_SetHandler(handler)
    return True


cpdef int stop_serving_numpy() except -1:
    if PyDataMem_GetHandler() is handler:
        PyDataMem_SetHandler(<object>PyDataMem_DefaultHandler)
    return 0


def empty(tuple shape, cnp.dtype descr):
    """Return an uninitialised output in C order."""
    cdef Py_ssize_t extents[64]
    if len(shape) > 64:
        raise ValueError(f"an array has at most 64 dimensions, not {len(shape)}")
    for dim, extent in enumerate(shape):
        extents[dim] = extent
    return new_array(descr, len(shape), extents, NULL, max(0, min(math.prod(shape) * descr.itemsize, sys.maxsize)))


def cache_info():
    """Return the bytes that the cache holds now, and the most that it may hold."""
    return cached_bytes, limit


PAGE_ALIGNED_BYTES = SMALLEST_CACHED  # a new array of this size starts a page, unless the cache is off
requested = system.environment_integer("ENGINE_CACHE_BYTES", 0)
limit = min(1 << 30, system.usable_memory() // 16) if requested is None else min(requested, sys.maxsize)

strcpy(handler_struct.name, "engine_output_cache")
handler_struct.version = 1
handler_struct.allocator.malloc = allocate
handler_struct.allocator.calloc = allocate_zeros
handler_struct.allocator.realloc = reallocate
handler_struct.allocator.free = release
cdef object handler = PyCapsule_New(&handler_struct, "mem_handler", NULL)
pthread_atfork(lock, unlock, unlock)
