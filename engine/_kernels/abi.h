// What the kernel modules and the iterator agree on. It holds no code, so every target may include it.
#pragma once
#include <stddef.h>

// Each is the upper-case name of its NumPy or ml_dtypes dtype.
enum DType {
    BOOL, INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64, FLOAT16, BFLOAT16, FLOAT32, FLOAT64,
    COMPLEX32, COMPLEX64, COMPLEX128, FLOAT8_E5M2, FLOAT8_E4M3FN, DTYPE_COUNT
};

constexpr int ITEMSIZES[DTYPE_COUNT] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8, 4, 8, 16, 1, 1};

// Computes n elements. Operands come outputs first; a stride is the item size or, for an input, 0.
// Returns 0 or a failure status, and leaves exactly the floating-point flags that its results call for.
typedef int (*Loop)(char* const* data, const ptrdiff_t* strides, ptrdiff_t n, void* context);

// The context of a generated loop is null, or these. They never change a result.
enum { READ_AHEAD_STREAMS = 3 };
struct Hints {
    bool stream;  // the outputs are too large to stay in the cache, so they may bypass it
    bool caller_fences;  // the stores that bypassed it
    // All null, or memory that the caller needs next. A loop that computes much and reads little fetches from each
    // address on as many bytes as it has in its own lanes.
    const char* ahead[READ_AHEAD_STREAMS];
};

typedef void (*Cast)(char* dst, const char* src, ptrdiff_t n);

// The data movement behind the iterator's buffers. No pointer needs to be aligned.
struct Transfer {
    Cast cast[DTYPE_COUNT][DTYPE_COUNT];  // [from][to], on dense data; null for most pairs with complex32 or float8
    void (*copy_2d)(char* dst, ptrdiff_t dst_col, ptrdiff_t dst_row, const char* src, ptrdiff_t src_col,
                    ptrdiff_t src_row, ptrdiff_t cols, ptrdiff_t rows, int itemsize);
    void (*gather)(char* dst, const char* src, const ptrdiff_t* offsets, const int* picks, ptrdiff_t n, int itemsize);
    void (*scatter)(char* dst, const char* src, const ptrdiff_t* offsets, const int* picks, ptrdiff_t n, int itemsize);
    // As gather and scatter, for the selected ones of n contiguous elements of up to 8 bytes. Null on most targets.
    void (*pack)(char* dst, const char* src, const char* mask, ptrdiff_t n, int itemsize);
    void (*unpack)(char* dst, const char* src, const char* mask, ptrdiff_t n, int itemsize);
    void (*swap_bytes)(char* data, ptrdiff_t n, int width);
    ptrdiff_t (*count_runs)(const char* mask, ptrdiff_t n, ptrdiff_t* selected);
    void (*list_selected)(const char* mask, ptrdiff_t n, int* picks);  // may write 8 entries too many
    ptrdiff_t (*find_run)(const char* mask, ptrdiff_t from, ptrdiff_t n, bool selected);  // n if there is none
};
