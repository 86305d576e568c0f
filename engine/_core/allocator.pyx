"""Output allocation. Fresh pages cost more than arithmetic, so large outputs reuse the blocks of dead ones.

The cache is a NumPy memory handler that is in force only while the engine makes an output. The arrays are
ordinary ones that own their data, and give it back here when they die. The GIL guards the cache.
"""

cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_New
from cpython.ref cimport Py_INCREF
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memmove, memset, strcpy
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
        void* (*malloc)(void*, size_t) noexcept nogil
        void* (*calloc)(void*, size_t, size_t) noexcept nogil
        void* (*realloc)(void*, void*, size_t) noexcept nogil
        void (*free)(void*, void*, size_t) noexcept nogil
    ctypedef struct PyDataMem_Handler:
        char name[127]
        unsigned char version
        PyDataMemAllocator allocator
    object PyDataMem_SetHandler(object handler)
    void* PyDataMem_DefaultHandler
    object PyArray_NewFromDescr(void* kind, cnp.dtype, int, const Py_ssize_t*, const Py_ssize_t*, void*, int, void*)
    int PyArray_Type
    void engine_advise_huge_pages(void*, size_t) nogil

cdef enum:
    SMALLEST_CACHED = 1 << 17  # from here on, glibc's malloc may map and unmap pages on every call
    PAGE = 1 << 12
    HUGE_PAGE = 1 << 21
    MAX_BLOCKS = 64

# Stands just before a block's data, which starts a page: ahead of the inputs' loads modulo 4 KiB, a store
# would make them wait for an address that only looks the same.
cdef struct Header:
    size_t capacity

cdef char* blocks[MAX_BLOCKS]  # the longest unused first
cdef int block_count = 0
cdef size_t cached_bytes = 0
cdef size_t limit
cdef bint advises_huge_pages = os.environ.get("NUMPY_MADVISE_HUGEPAGE", "").strip() != "0"
cdef PyDataMem_Handler handler_struct


cdef inline Header* header(void* data) noexcept nogil:
    return <Header*>data - 1


cdef size_t size_class(size_t size) noexcept nogil:
    """Eight classes to each doubling, so that nearly equal sizes share blocks."""
    cdef size_t step = PAGE
    while step * 16 <= size:
        step *= 2
    return (size + step - 1) // step * step


cdef char* remove_block(int index) noexcept:
    global block_count, cached_bytes
    cdef char* data = blocks[index]
    block_count -= 1
    cached_bytes -= header(data).capacity
    memmove(&blocks[index], &blocks[index + 1], (block_count - index) * sizeof(char*))
    return data


cpdef Py_ssize_t empty_cache() noexcept:
    """Give the cached output blocks back to the system, and return how many bytes that was."""
    cdef size_t released = cached_bytes
    while block_count:
        free(remove_block(0) - PAGE)
    return released


cdef void* allocate(void* unused, size_t size) noexcept with gil:
    cdef size_t capacity = size_class(size)
    cdef size_t alignment = HUGE_PAGE if capacity >= 2 * HUGE_PAGE else PAGE
    cdef void* start
    cdef int index
    for index in reversed(range(block_count)):
        if header(blocks[index]).capacity == capacity:
            return remove_block(index)
    if capacity > limit:
        capacity = size  # it will never be cached
    while posix_memalign(&start, alignment, PAGE + capacity):
        if not empty_cache():
            return NULL
    if alignment == HUGE_PAGE and advises_huge_pages:
        engine_advise_huge_pages(start, PAGE + capacity)
    header(<char*>start + PAGE).capacity = capacity
    return <char*>start + PAGE


cdef void release(void* unused, void* data, size_t size) noexcept with gil:
    global block_count, cached_bytes
    if data == NULL:
        return
    cdef size_t capacity = header(data).capacity
    if capacity < SMALLEST_CACHED or capacity > limit or capacity != size_class(capacity):
        free(<char*>data - PAGE)
        return
    while block_count == MAX_BLOCKS or cached_bytes + capacity > limit:
        free(remove_block(0) - PAGE)
    blocks[block_count] = <char*>data
    block_count += 1
    cached_bytes += capacity


cdef void* allocate_zeros(void* unused, size_t count, size_t size) noexcept nogil:
    cdef void* data = allocate(NULL, count * size)  # NumPy has checked the product
    return memset(data, 0, count * size) if data else NULL


cdef void* reallocate(void* unused, void* data, size_t size) noexcept nogil:
    cdef void* moved = allocate(NULL, size)
    if moved and data:
        memcpy(moved, data, min(size, header(data).capacity))
        release(NULL, data, 0)
    return moved


cdef char* allocate_scratch(size_t size) noexcept nogil:
    """`malloc` that empties the cache before it gives up. Its caller may be a worker thread."""
    cdef void* data = malloc(size)
    return <char*>(data if data else allocate_after_emptying(size))


cdef void* allocate_after_emptying(size_t size) noexcept with gil:
    empty_cache()
    return malloc(size)


cdef inline object construct(cnp.dtype descr, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides):
    Py_INCREF(descr)
    return PyArray_NewFromDescr(&PyArray_Type, descr, ndim, shape, strides, NULL, 0, NULL)


cdef object new_array(cnp.dtype descr, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides, Py_ssize_t size):
    """An uninitialised array of `size` bytes. The strides are dense in some order, or null for C order."""
    if size < SMALLEST_CACHED or limit == 0:
        try:
            return construct(descr, ndim, shape, strides)
        except MemoryError:
            empty_cache()
            return construct(descr, ndim, shape, strides)
    previous = PyDataMem_SetHandler(handler)
    try:
        if <void*>previous != PyDataMem_DefaultHandler:  # the user wants another kind of memory
            PyDataMem_SetHandler(previous)
        return construct(descr, ndim, shape, strides)
    finally:
        PyDataMem_SetHandler(previous)


def empty(tuple shape, cnp.dtype descr):
    """An uninitialised output in C order."""
    cdef Py_ssize_t extents[64]
    if len(shape) > 64:
        raise ValueError(f"an array has at most 64 dimensions, not {len(shape)}")
    for dim, extent in enumerate(shape):
        extents[dim] = extent
    return new_array(descr, len(shape), extents, NULL, max(0, min(math.prod(shape) * descr.itemsize, sys.maxsize)))


def cache_info():
    """The bytes in the cache now, and the most that it may hold."""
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
