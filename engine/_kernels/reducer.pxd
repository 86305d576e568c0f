from engine._kernels.abi cimport Loop

ctypedef bint (*Finish)(char* states, Py_ssize_t pitch, Py_ssize_t n, double count, double parameter) noexcept nogil


cdef extern from "engine/_kernels/reducer.h" nogil:
    cdef struct Tile:
        const char* items
        Py_ssize_t row_stride, rows, cols
        char* states
        Py_ssize_t pitch
        bint fresh
        Py_ssize_t first, step
        char* emitted[2]
        Py_ssize_t emitted_strides[2]
        const Py_ssize_t* spans

    enum:
        DECIDED

    cdef struct Reducer:
        int (*along)(const Reducer*, const Tile*) noexcept nogil
        int (*across)(const Reducer*, const Tile*) noexcept nogil
        int (*merge)(const Reducer*, char* states, const char* later, Py_ssize_t pitch, Py_ssize_t n) noexcept nogil
        Finish finish
        int fields, input
        int results[2]
        bint indexed, scans, decides
        const Reducer* totals
        const Reducer* scaled
        Loop loop, loop_at, guard
        void* context
        const char* initial
        int (*along_spans)(const Reducer*, const Tile*) noexcept nogil
