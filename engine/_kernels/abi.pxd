cdef extern from "engine/_kernels/abi.h" nogil:
    enum DType:
        BOOL, INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64, FLOAT16, BFLOAT16, FLOAT32, FLOAT64,
        COMPLEX32, COMPLEX64, COMPLEX128, FLOAT8_E5M2, FLOAT8_E4M3FN, DTYPE_COUNT

    const int ITEMSIZES[DTYPE_COUNT]

    ctypedef int (*Loop)(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil
    enum:
        READ_AHEAD_STREAMS
    struct Hints:
        bint stream, caller_fences
        const char* ahead[READ_AHEAD_STREAMS]

    ctypedef void (*Cast)(char* dst, const char* src, Py_ssize_t n) noexcept nogil

    cdef cppclass Transfer:
        Cast cast[DTYPE_COUNT][DTYPE_COUNT]
        void copy_2d(char* dst, Py_ssize_t dst_col, Py_ssize_t dst_row, const char* src, Py_ssize_t src_col,
                     Py_ssize_t src_row, Py_ssize_t cols, Py_ssize_t rows, int itemsize)
        void gather(char* dst, const char* src, const Py_ssize_t* offsets, const int* picks, Py_ssize_t n, int size)
        void scatter(char* dst, const char* src, const Py_ssize_t* offsets, const int* picks, Py_ssize_t n, int size)
        void (*pack)(char* dst, const char* src, const char* mask, Py_ssize_t n, int size) noexcept nogil
        void (*unpack)(char* dst, const char* src, const char* mask, Py_ssize_t n, int size) noexcept nogil
        void swap_bytes(char* data, Py_ssize_t n, int width)
        Py_ssize_t count_runs(const char* mask, Py_ssize_t n, Py_ssize_t* selected)
        void list_selected(const char* mask, Py_ssize_t n, int* picks)
        Py_ssize_t find_run(const char* mask, Py_ssize_t start, Py_ssize_t n, bint selected)
