// Strided, transposed and indexed copies between arrays and the iterator's buffers.
#pragma once
#include "../abi.h"
#include "transpose.h"

namespace vec {
inline namespace ENGINE_TARGET {

template <int Size>
using Item = std::conditional_t<Size == 16, Native<uint64_t, 16>, Unsigned<Size>>;

template <int Size>
ENGINE_INLINE void copy_item(char* dst, const char* src) { write(dst, read<Item<Size>>(src)); }

template <int Size>
ENGINE_INLINE void copy_items(char* __restrict dst, ptrdiff_t dst_step, const char* __restrict src,
                              ptrdiff_t src_step, ptrdiff_t n) {
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < n; ++i) copy_item<Size>(dst + i * dst_step, src + i * src_step);
}

template <int Size, int DstStep, int SrcStep>
ENGINE_INLINE void copy_items(char* __restrict dst, const char* __restrict src, ptrdiff_t n) {
    for (ptrdiff_t i = 0; i < n; ++i) copy_item<Size>(dst + i * DstStep * Size, src + i * SrcStep * Size);
}

// The common steps are constants, so that the compiler turns their copies into shuffles.
template <int Size>
ENGINE_OUTLINE void copy_row(char* dst, ptrdiff_t dst_step, const char* src, ptrdiff_t src_step, ptrdiff_t n) {
    if (dst_step == Size) {
        if (src_step == Size) return (void)memcpy(dst, src, n * Size);
        if (src_step == 0) return copy_items<Size, 1, 0>(dst, src, n);
        if (src_step == -Size) return copy_items<Size, 1, -1>(dst, src, n);
        if (Size == 16) return copy_items<Size>(dst, Size, src, src_step, n);  // shuffles would be slower
        if (src_step == 2 * Size) return copy_items<Size, 1, 2>(dst, src, n);
        if (src_step == 3 * Size) return copy_items<Size, 1, 3>(dst, src, n);
    } else if (dst_step == -Size && src_step == Size) {
        return copy_items<Size, -1, 1>(dst, src, n);
    }
    copy_items<Size>(dst, dst_step, src, src_step, n);
}

// Writes each of n items three times in a row, as a column is broadcast over coordinates or colours.
template <int Size>
ENGINE_OUTLINE void copy_thrice(char* __restrict dst, const char* __restrict src, ptrdiff_t n) {
    for (ptrdiff_t i = 0; i < n; ++i)
        for (int k = 0; k < 3; ++k) copy_item<Size>(dst + (3 * i + k) * Size, src + i * Size);
}

// dst[j][i] = src[i][j] for i < height and j < width. It walks along a few source rows at a time and fetches
// the next few meanwhile, because the hardware prefetcher does not follow such short runs.
template <int Size>
void transpose(char* dst, ptrdiff_t dst_row, const char* src, ptrdiff_t src_row, ptrdiff_t height, ptrdiff_t width) {
    constexpr int N = 16 / Size, BAND = N < 8 ? 8 : N;
    const ptrdiff_t tall = height - height % BAND, wide = width - width % N;
    for (ptrdiff_t i = 0; i < tall; i += BAND) {
        for (ptrdiff_t j = 0; j < wide; j += N) {
            const char* const from = src + i * src_row + j * Size;
            if (j * Size % 64 == 0)
                for (int k = BAND; k < 2 * BAND; ++k) __builtin_prefetch(from + k * src_row, 0, 2);
            for (int k = 0; k < BAND; k += N)
                transpose_squares<Unsigned<Size>, 1>(dst + j * dst_row + (i + k) * Size, dst_row, from + k * src_row,
                                                     src_row);
        }
    }
    for (ptrdiff_t j = wide; j < width; ++j) copy_row<Size>(dst + j * dst_row, Size, src + j * Size, src_row, tall);
    for (ptrdiff_t i = tall; i < height; ++i) copy_row<Size>(dst + i * Size, dst_row, src + i * src_row, Size, width);
}

template <int Size>
void copy_2d(char* dst, ptrdiff_t dst_col, ptrdiff_t dst_row, const char* src, ptrdiff_t src_col, ptrdiff_t src_row,
             ptrdiff_t cols, ptrdiff_t rows) {
    constexpr ptrdiff_t SHORT = 8;  // below it, going down the columns makes fewer and longer runs
    if constexpr (Size < 16) {
        if (cols >= SHORT && rows >= SHORT) {
            if (dst_col == Size && src_row == Size && src_col != 0)
                return transpose<Size>(dst, dst_row, src, src_col, cols, rows);
            if (src_col == Size && dst_row == Size) return transpose<Size>(dst, dst_col, src, src_row, rows, cols);
        }
    }
    if (dst_col == Size && dst_row == cols * Size && cols < SHORT && rows > SHORT) {
        if (cols == 3 && src_col == 0 && src_row == Size) return copy_thrice<Size>(dst, src, rows);
        if (src_row == 0) {  // a repeated row: each copy doubles what is there
            copy_row<Size>(dst, Size, src, src_col, cols);
            for (ptrdiff_t done = 1; done < rows; done *= 2)
                memcpy(dst + done * dst_row, dst, (rows - done < done ? rows - done : done) * dst_row);
            return;
        }
    }
    if (cols < SHORT && rows > cols)
        for (; cols; --cols, dst += dst_col, src += src_col) copy_row<Size>(dst, dst_row, src, src_row, rows);
    else
        for (; rows; --rows, dst += dst_row, src += src_row) copy_row<Size>(dst, dst_col, src, src_col, cols);
}

template <class Action>
ENGINE_INLINE void with_size(int size, Action action) {
    switch (size) {
        case 1: return action(std::integral_constant<int, 1>());
        case 2: return action(std::integral_constant<int, 2>());
        case 4: return action(std::integral_constant<int, 4>());
        case 8: return action(std::integral_constant<int, 8>());
        default: return action(std::integral_constant<int, 16>());
    }
}

template <class T, class Swap>
ENGINE_INLINE void swap_each(char* data, ptrdiff_t n, Swap swap) {
    for (ptrdiff_t i = 0; i < n; ++i) write<T>(data + i * sizeof(T), swap(read<T>(data + i * sizeof(T))));
}

inline void add_copies(Transfer& transfer) {
    transfer.copy_2d = [](char* dst, ptrdiff_t dst_col, ptrdiff_t dst_row, const char* src, ptrdiff_t src_col,
                          ptrdiff_t src_row, ptrdiff_t cols, ptrdiff_t rows, int itemsize) {
        with_size(itemsize, [&](auto size) {
            copy_2d<size>(dst, dst_col, dst_row, src, src_col, src_row, cols, rows);
        });
    };
    transfer.gather = [](char* dst, const char* src, const ptrdiff_t* offsets, const int* picks, ptrdiff_t n,
                         int itemsize) {
        with_size(itemsize, [=](auto size) {
            for (ptrdiff_t i = 0; i < n; ++i) copy_item<size>(dst + i * size, src + offsets[picks[i]]);
        });
    };
    transfer.scatter = [](char* dst, const char* src, const ptrdiff_t* offsets, const int* picks, ptrdiff_t n,
                          int itemsize) {
        with_size(itemsize, [=](auto size) {
            for (ptrdiff_t i = 0; i < n; ++i) copy_item<size>(dst + offsets[picks[i]], src + i * size);
        });
    };
    transfer.swap_bytes = [](char* data, ptrdiff_t n, int width) {
        if (width == 2) swap_each<uint16_t>(data, n, [](uint16_t x) { return __builtin_bswap16(x); });
        if (width == 4) swap_each<uint32_t>(data, n, [](uint32_t x) { return __builtin_bswap32(x); });
        if (width == 8) swap_each<uint64_t>(data, n, [](uint64_t x) { return __builtin_bswap64(x); });
    };
}

}  // namespace ENGINE_TARGET
}  // namespace vec
